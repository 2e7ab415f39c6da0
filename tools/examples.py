"""What the ranker is trained on: a suite's own cases, and generated ones on many indices cut from it."""

import random
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix
from slips import NEAR_MISSES, SLIPS, common_words, is_word
from suites import Case, Suite, corrector_of, is_right

from sidecar.correct.corrector import Corrector
from sidecar.correct.rank import Features
from sidecar.correct.rules import Rules
from sidecar.correct.suggestion import Codes, Matching
from sidecar.text.tokens import tokenize

INDICES = [(4, 90), (10, 60), (40, 30), (200, 8), (1000, 3), (5000, 2), (25_000, 1)]
"""How many documents, and how many indices of that size."""
_CLAUSE = re.compile(r"\w[\w '.-]*\w")


class Example(NamedTuple):
    suite: str
    group: str
    """`real` on the whole suite, `moved` to another index, `cut` or `planted` from a pair, or `made`."""
    case: Case
    texts: list[str]
    keys: list[str]
    features: list[Features]
    right: list[bool]


def example(suite: str, group: str, case: Case, corrector: Corrector) -> Example:
    found = corrector.correction(case.query, case.matching, Rules(codes=case.codes)).candidates
    texts, keys = [each.text for each, _ in found], [each.key for each, _ in found]
    right = [is_right(case, text, corrector.corpus.facts.analysis.stems) for text in texts]
    return Example(suite, group, case, texts, keys, [features for _, features in found], right)


def examples(suite: Suite) -> Iterator[Example]:
    rng, whole = random.Random(0), suite.corrector()
    real = [example(suite.name, "real", case, whole) for case in suite.cases]
    yield from real
    yield from _made(suite, whole, suite.documents, [], 900, rng)
    for size, count in INDICES:
        for _ in range(count if size < len(suite.documents) * 0.7 else 0):
            yield from _on_a_smaller_index(suite, real, size, rng)


def cut_examples(suite: Suite, pairs: Iterable[tuple[str, str]]) -> Iterator[Example]:
    """Real queries and their fixes. Few fixes have hits as a whole, so a typo keeps as many words as do."""
    rng, corrector = random.Random(0), suite.corrector()
    for typed, meant in pairs:
        tokens = tokenize(meant)
        words = [
            (tokens[each[0]].start, tokens[each[-1]].end) for each in corrector.corpus.languages.words(tokens)
        ]
        spans = [
            (start, end) for i, (start, _) in enumerate(words) for _, end in words[i:] if end - start > 2
        ]
        if typed == meant:
            texts = {meant, *(meant[start:end] for start, end in rng.sample(spans, min(len(spans), 1)))}
            cases = [Case(text, (), "absent") for text in sorted(texts)]
        else:
            before = Prefix.similarity(typed, meant)
            after = Postfix.similarity(typed[before:], meant[before:])
            cases = [
                Case(typed[start : end + len(typed) - len(meant)], (meant[start:end],), "typo")
                for start, end in sorted(spans, key=lambda span: span[0] - span[1])
                if start <= before and end >= len(meant) - after and corrector.has_hits(meant[start:end])
            ][:1]
        for case in cases:
            if case.query and not corrector.has_hits(case.query):
                yield example(suite.name, "cut", case, corrector)


def planted_examples(suite: Suite, pairs: list[tuple[str, str]]) -> Iterator[Example]:
    """The same whole, where each fix is a title."""
    rng = random.Random(0)
    titles = [meant for typed, meant in pairs if typed != meant]
    corrector = corrector_of(titles + rng.sample(suite.documents, len(suite.documents) // 5), [], False)
    for typed, meant in pairs:
        if not corrector.has_hits(typed):
            case = Case(typed, (), "absent") if typed == meant else Case(typed, (meant,), "typo")
            yield example(suite.name, "planted", case, corrector)


def _on_a_smaller_index(
    suite: Suite, real: list[Example], size: int, rng: random.Random
) -> Iterator[Example]:
    """It holds what each typo meant, and for some other queries the very document that tempts most."""
    cases = min(8 + 2 * size, 300) + size // 25
    chosen, documents = rng.sample(real, min(cases // 4, len(real), size)), rng.sample(suite.documents, size)
    if rng.random() < 0.5:  # as titles
        documents = [rng.choice(_CLAUSE.findall(each) or [each])[:60] for each in documents]
    for each in chosen:
        for text in each.case.right[:1] or each.texts[: rng.random() < 0.2]:
            documents += suite.holding(text)
    stocked, withheld = documents, rng.sample(suite.documents, min(4 * cases, len(suite.documents)))
    if size >= 200 and rng.random() < 0.3:  # as long pages
        documents = ["\n".join(documents[i :: size // 20]) for i in range(size // 20)]
    stems = suite.language == "en" and rng.random() < 0.4
    corrector = corrector_of(
        documents, rng.sample(suite.log, min(size, len(suite.log))) * (rng.random() < 0.3), stems
    )
    for each in chosen:
        if not corrector.has_hits(each.case.query) and each.case.right[:1] != ("",):
            yield from _fair(example(suite.name, "moved", each.case, corrector))
    yield from _made(suite, corrector, stocked, withheld, cases, rng)


def _made(
    suite: Suite,
    corrector: Corrector,
    stocked: list[str],
    withheld: list[str],
    count: int,
    rng: random.Random,
) -> Iterator[Example]:
    """For each slip of a stocked phrase there are several queries that deserve silence."""
    slips, absent = SLIPS[suite.language], [case.query for case in suite.cases if not case.right]

    def phrase(documents: list[str]) -> str:
        return _phrase(corrector, rng.choice(documents), rng)

    def unstocked() -> str:
        return phrase(withheld) if withheld else rng.choice(absent)

    def slipped(source) -> tuple[str, str, str]:
        for _ in range(8):
            [kind] = rng.choices([*slips], [weight for weight, _ in slips.values()])
            if (typed := slips[kind][1](meant := source(), rng)) != meant:
                break
        return typed, meant, kind

    def cases() -> Iterator[Case]:
        typed, meant, kind = slipped(lambda: phrase(stocked))
        if kind in ("inflection", "spelling") or not is_word(suite.language)(typed):
            yield Case(typed, (meant,), kind)
        typed, meant, kind = slipped(unstocked)
        if not corrector.has_hits(meant) and rng.random() < 0.5:
            yield Case(typed, (), kind)
        for _ in range(2 if withheld else 0):
            yield Case(unstocked(), (), "unstocked")
        yield Case(rng.choice(common_words(rng.choice([suite.language] * 3 + ["en"]))), (), "common word")
        for most in (1, 2, 16):
            meant = _phrase(corrector, rng.choice(stocked), rng, most)
            yield Case(rng.choice(NEAR_MISSES[suite.language])(meant, rng), (), "near miss")

    for case in (case for _ in range(count) for case in cases()):
        in_a_row = case.kind == "order" or rng.random() < (0.5 if case.kind in ("swap", "missing") else 0.05)
        codes = Codes.SUGGEST if case.kind in ("code", "digit") or rng.random() < 0.3 else Codes.KEEP
        if case.query not in case.right and (in_a_row or not corrector.has_hits(case.query)):
            case = case._replace(matching=Matching.PHRASE if in_a_row else Matching.ALL_WORDS, codes=codes)
            yield from _fair(example(suite.name, "made", case, corrector))


def _fair(found: Example) -> Iterator[Example]:
    """Not a query that is taken for unstocked, though the index has it in another form or script."""
    forms = ("inflection", "variant", "script", "width", "same_letters")
    same = (each.measures["exact"] and any(map(each.measures.get, forms)) for each in found.features)
    if found.features and (any(found.right) or not any(same)):
        yield found


def _phrase(corrector: Corrector, document: str, rng: random.Random, most: int = 16) -> str:
    """A short document whole, or a few words in a row, as a user would type them."""
    clause = rng.choice(_CLAUSE.findall(document[:5000]) or ["0"])[:200]
    tokens = tokenize(clause)
    if (
        len(clause) == len(document)
        and len(tokens) <= min(6 if clause.isascii() else 16, most)
        and rng.random() < 0.3
    ):
        return clause
    words = corrector.corpus.languages.words(tokens)
    size = min(rng.choice([1, 1, 2, 2, 2, 3, 3, 4]), len(words), most)
    start = rng.randrange(len(words) - size + 1)
    text = (
        clause[tokens[words[start][0]].start : tokens[words[start + size - 1][-1]].end] if words else clause
    )
    return text if re.search("[a-z][A-Z]|_", text) else text.lower()
