"""What is known about the indices of one call, and its correctors' joint answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sidecar.cluster.schema import Schema
from sidecar.correct.corrector import Corrector
from sidecar.correct.rules import Rules
from sidecar.correct.suggestion import MAX_SUGGESTIONS, Matching
from sidecar.correct.visibility import Answer, Offer, Visibility
from sidecar.serve.behaviour import Behaviour


@dataclass(frozen=True, slots=True)
class Scope:
    correctors: Sequence[Corrector]
    rules: Rules
    schema: Schema
    behaviour: Behaviour = field(default_factory=Behaviour)
    name: str = ""
    """The first snapshot's name. The journal uses it, so that all the aliases of an index count as one."""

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
        return Answer([*best.values()][:MAX_SUGGESTIONS], [p for each in answers for p in each.premises])
