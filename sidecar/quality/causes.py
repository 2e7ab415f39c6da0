"""Why a query that got no suggestion finds nothing: a likely cause, from the snapshot and word lists."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from sidecar.correct.corrector import Corrector
from sidecar.correct.explain import Verdict, verdicts_of
from sidecar.correct.guard import Protection, protected_spans
from sidecar.correct.rules import Rules
from sidecar.correct.suggestion import Policy
from sidecar.errors import UserError
from sidecar.languages import languages_of
from sidecar.quality.journal import searches
from sidecar.quality.store import JournalStore
from sidecar.text.tokens import tokenize

MAX_QUERIES = 200
"""How many of the busiest queries are looked into."""
_LIKELY = 0.3
"""The score from which a candidate points to a misspelling."""
_KINDS = {
    "misspelling": ("Misspelling", "Pin the right correction if the query is busy."),
    "wording": ("Other wording", "Add a synonym to the index. No speller can help."),
    "missing": ("Missing content", "Add the document or product. No speller can help."),
    "filtered": ("Filtered out", "The words match, so look at the search's filters and fields."),
    "unknown": ("Unknown", "Build a snapshot of the index."),
}


class Diagnosis(NamedTuple):
    cause: str
    evidence: str


class Remaining(msgspec.Struct):
    index: str
    text: str
    count: int
    evidence: str


class Cause(msgspec.Struct):
    name: str
    title: str
    advice: str
    searches: int
    queries: list[Remaining]


class Causes(msgspec.Struct):
    searches: int
    causes: list[Cause]


IndexQuery = tuple[str, str]
"""An index and a text."""


def unrescued(store: JournalStore, days: int, index: str) -> Counter[IndexQuery]:
    if days < 1:
        raise UserError("the causes cover 1 day or more")
    found = searches(store, days, index)
    return Counter((each.index, each.typed) for each in found if each.typed and not each.offers)


def busiest(queries: Counter[IndexQuery]) -> list[IndexQuery]:
    return [query for query, _ in queries.most_common(MAX_QUERIES)]


def grouped(queries: Counter[IndexQuery], diagnoses: dict[IndexQuery, Diagnosis]) -> Causes:
    causes = []
    for name, (title, advice) in _KINDS.items():
        found = [
            Remaining(*query, queries[query], evidence)
            for query, (cause, evidence) in diagnoses.items()
            if cause == name
        ]
        if found:
            causes.append(Cause(name, title, advice, sum(each.count for each in found), found))
    return Causes(queries.total(), sorted(causes, key=lambda cause: -cause.searches))


def verdicts(correctors: Sequence[Corrector], rules: Rules, policy: Policy, text: str) -> list[Verdict]:
    """The candidates of all the correctors, with those that are shown first."""
    found = [each for corrector in correctors for each in verdicts_of(corrector, text, rules, policy)]
    best: dict[str, Verdict] = {}
    for verdict in sorted(found, key=lambda each: (not each.shown, -each.score)):
        best.setdefault(verdict.text, verdict)
    return list(best.values())


def diagnose(correctors: Sequence[Corrector], rules: Rules, text: str) -> Diagnosis:
    def found(words: Iterable[str]) -> bool:
        return any(corrector.has_hits(" ".join(words)) for corrector in correctors)

    if not (tokens := tokenize(text)):
        return Diagnosis("missing", "it holds no word")
    offered = [each for corrector in correctors for each in corrector.rescue(text, rules=rules)]
    if offered:
        return Diagnosis("misspelling", f"“{offered[0].text}” is likely, but was not shown")
    if found([text]):
        return Diagnosis("filtered", "a document holds all these words")
    meant = [
        *(span for span, level in protected_spans(text) if level > Protection.MENDABLE),
        *rules.whitelist.spans(tokens),
    ]
    languages = languages_of(
        tuple(sorted({code for each in correctors for code in each.corpus.facts.languages}))
    )
    spans = [(tokens[word[0]].start, tokens[word[-1]].end) for word in languages.words(tokens)]
    words = [text[start:end] for start, end in spans]
    absent = [i for i, word in enumerate(words) if not found([word])]
    for i in absent:
        if any(start < spans[i][1] and spans[i][0] < end for start, end in meant):
            return Diagnosis("missing", f"no document has the name or code “{words[i]}”")
    near = [
        each
        for each in verdicts(correctors, rules, Policy.BALANCED, text)
        if not rules.forbids(text, each.text)
    ]
    if near and near[0].score >= _LIKELY:
        return Diagnosis("misspelling", f"“{near[0].text}” is possible, but not sure enough")
    for i in absent:
        if not languages.is_common(words[i]):
            return Diagnosis("misspelling", f"“{words[i]}” is in no document, and is no common word")
    # The last word names the product. If the index has it, another word is probably a missing synonym.
    rest = [word for i, word in enumerate(words) if i not in absent]
    if absent and len(words) - 1 not in absent and found(rest):
        return Diagnosis("wording", f"“{' '.join(rest)}” has hits, but no document says “{words[absent[0]]}”")
    if absent:
        return Diagnosis("missing", f"no document mentions “{words[absent[-1]]}”")
    return Diagnosis("missing", "each word has hits, but no document holds them all")
