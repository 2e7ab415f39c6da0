"""The answer to a query that a pin applies to."""

from dataclasses import replace
from typing import TYPE_CHECKING

from sidecar.correct.rules import Rules
from sidecar.correct.rules.pins import pinned_suggestion
from sidecar.correct.suggestion import Matching, Policy
from sidecar.correct.visibility import Answer, Offer, Premise, Visibility

if TYPE_CHECKING:
    from sidecar.correct.corrector import Corrector


def pinned_answer(
    corrector: Corrector,
    text: str,
    matching: Matching,
    rules: Rules,
    policy: Policy,
    visibility: Visibility | None,
) -> Answer | None:
    """None if no pin applies. A pin for the whole query is the last word. One inside it may not be enough."""
    languages = corrector.corpus.languages
    if not (pinned := rules.pinned(text, languages)):
        return None
    # A synonym need only have hits: no document may have it, and it tells of none.
    literal = [word for word in pinned.words if not corrector.corpus.is_synonym(word)]
    premises = [Premise("", word) if word in literal else Premise(word) for word in pinned.words or [""]]
    barred = rules.forbids(text, pinned.text) or (visibility and any(map(visibility.hides, premises)))
    if rules.pins_whole(text):
        return Answer([] if barred else [Offer(pinned, premises)], [])
    # A hook tries the pin as the caller. Going by the snapshot would tell of documents that are hidden.
    if not barred and (visibility or matching is Matching.ANY_WORD or corrector.has_hits(pinned.text)):
        return Answer([Offer(pinned, premises)], [])

    # The rest of the query may hold a slip too: `glod neckless`.
    after_the_pin = visibility and replace(visibility, sees_no_typed_word=False)
    rest = corrector.answer(pinned.text, matching, rules.unpinned(pinned.words), policy, after_the_pin)
    offers = []
    for more, its_premises, _ in rest.offers:
        both = replace(pinned_suggestion(text, more.text, languages), score=more.score, low_risk=False)
        needed = [*its_premises, *(Premise(more.text, word * (word in literal)) for word in pinned.words)]
        if not (rules.forbids(text, both.text) or (visibility and any(map(visibility.hides, needed)))):
            offers.append(Offer(both, needed))
    if offers:
        return Answer(offers, rest.premises)
    as_typed = corrector.answer(text, matching, rules.unpinned(), policy, visibility)
    return Answer(as_typed.offers, [*as_typed.premises, *rest.premises])
