"""What is known about the indices of one call, and its correctors' joint answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sidecar.cluster.schema import Schema
from sidecar.correct.corrector import Corrector
from sidecar.correct.rules import Rules
from sidecar.correct.suggestion import MAX_SUGGESTIONS, Matching
from sidecar.correct.visibility import Answer, Offer, Visibility
from sidecar.quality.events import NearMiss
from sidecar.serve.behaviour import Behaviour


@dataclass(frozen=True, slots=True)
class Scope:
    correctors: Sequence[Corrector]
    rules: Rules
    schema: Schema
    behaviour: Behaviour = field(default_factory=Behaviour)
    names: Sequence[str] = ()
    """Of each corrector's snapshot. The journal uses them, so that an index's aliases count as one."""
    found_in: dict[str, str] = field(default_factory=dict)
    """By the text of each offer so far, the snapshot that it came from."""
    near_misses: list[NearMiss] = field(default_factory=list)

    @property
    def name(self) -> str:
        return next(iter(self.names), "")

    @property
    def is_quick(self) -> bool:
        """Whether it has no model. Correcting from a snapshot takes bounded time, but a GPU may hang."""
        return all(each.models is None for each in self.correctors)

    def answer(self, text: str, matching: Matching, visibility: Visibility | None = None) -> Answer:
        answers = [
            each.answer(text, matching, self.rules, self.behaviour.policy, visibility)
            for each in self.correctors
        ]
        best: dict[str, Offer] = {}
        for offer in sorted([o for each in answers for o in each.offers], key=lambda o: -o.suggestion.score):
            best.setdefault(offer.suggestion.text, offer)
        for name, answer in zip(self.names, answers, strict=False):
            self.found_in.update(
                {o.suggestion.text: name for o in answer.offers if best[o.suggestion.text] is o}
            )
            if answer.near_miss:
                self.near_misses.append(NearMiss(name, text, *answer.near_miss))
        return Answer([*best.values()][:MAX_SUGGESTIONS], [p for each in answers for p in each.premises])
