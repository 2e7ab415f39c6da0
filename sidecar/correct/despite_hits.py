"""Under a wider trigger, mend the words that the caller can see in no document, or in very few.

The suspect words are first all supposed unseen. If even that gives no fix, nothing is checked. Otherwise the
hook finds out which of them the caller does see, and asks again.
"""

from collections.abc import Sequence
from dataclasses import replace

from sidecar.correct.asked import Asked
from sidecar.correct.correction import touches
from sidecar.correct.suspects import FAR_MORE, Suspect
from sidecar.correct.visibility import Answer, Offer, Premise, Trigger, Visibility
from sidecar.text.tokens import Span

_MOST_PARTS = 6


def answer_despite_hits(asked: Asked, visibility: Visibility) -> Answer:
    finder = asked.corrector.suspects
    if not (suspects := list(finder.of(asked.text, asked.tokens, visibility.reach))):
        return Answer([], [])
    # Hits are counted in steps, each a check: at least 1, at least 2, at least 4.
    most = finder.well_known if visibility.trigger is Trigger.FEW_HITS else 1
    steps = [1 << power for power in range(most.bit_length())]
    unseen: dict[Suspect, Premise] = {}
    open_steps: dict[Suspect, list[Premise]] = {}
    for each in suspects:
        open_steps[each] = []
        for premise in (each.premise._replace(documents=step) for step in steps):
            if premise.documents > each.documents or visibility.hides(premise):
                unseen[each] = premise
                break
            open_steps[each].append(premise)
    # Where the fix for a word proves not to be called for, the others are mended without it.
    absent = [each for each, premise in unseen.items() if premise.documents == 1]
    premises: list[Premise] = []
    for supposed in dict.fromkeys(map(tuple, [suspects, unseen, absent])):
        answer = _supposing_unseen(asked, visibility, supposed)
        touched = [each for each in supposed if any(_changes(o, _span(asked, each)) for o in answer.offers)]
        premises += [premise for each in touched for premise in open_steps[each]]
        if all(each in unseen for each in touched):
            offers = [
                _with_counts(asked, offer, {each: unseen[each] for each in touched})
                for offer in answer.offers
            ]
            offers = [each for each in offers if all(_may_hold(asked, visibility, p) for p in each.premises)]
            if offers or not answer.offers:
                return Answer(offers, [*premises, *answer.premises])
    return Answer([], premises)


def _supposing_unseen(asked: Asked, visibility: Visibility, suspects: Sequence[Suspect]) -> Answer:
    """A fix that one document holds in full comes first. Failing that, each part is mended by itself."""
    if not suspects:
        return Answer([], [])

    def without(unseen: Sequence[Suspect]) -> Visibility:
        keys = [each.premise._replace(in_a_row=True).key for each in unseen]
        return replace(visibility, failed={*visibility.failed, *keys})

    only, tokens = [_span(asked, each) for each in suspects], asked.tokens
    # An unseen token could not stay beside the fix. The answer's own premises ask about those that matter.
    tried = [asked.answer(without([each for each in suspects if len(each.places) > 1]), only=only)]
    if tried[0].offers:
        return tried[0]
    mended: list[Answer] = []
    done, parts = 0, [part for each in suspects for part in each.parts if len(part) < max(len(tokens), 2)]
    for part in list(dict.fromkeys(parts))[:_MOST_PARTS]:
        if part.start >= done:
            answer = asked.answer(without(suspects), tokens[part.start : part.stop], only)
            (mended if answer.offers else tried).append(answer)
            done = part.stop if answer.offers else done
    return asked.joined(mended, *tried)


def _with_counts(asked: Asked, offer: Offer, unseen: dict[Suspect, Premise]) -> Offer:
    typed = [premise for each, premise in unseen.items() if _changes(offer, _span(asked, each))]
    needed = FAR_MORE * max([each.documents - 1 for each in typed], default=0)
    more = [Premise(word, in_a_row=True, documents=needed) for word in offer.suggestion.words if needed]
    return Offer(offer.suggestion, [*offer.premises, *more], typed)


def _may_hold(asked: Asked, visibility: Visibility, premise: Premise) -> bool:
    if premise.documents == 1:
        return True
    held = asked.corrector.suspects.count(premise.text, premise.documents)
    return held == premise.documents and not visibility.hides(premise)


def _span(asked: Asked, suspect: Suspect) -> Span:
    return asked.tokens[suspect.places[0]].start, asked.tokens[suspect.places[-1]].end


def _changes(offer: Offer, span: Span) -> bool:
    return any(touches(edit, span) for edit in offer.suggestion.edits)
