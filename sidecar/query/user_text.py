"""Find the text that the user typed in a search. A search may hold several texts that could be it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import regex

from sidecar.cluster.connection import Json
from sidecar.cluster.schema import Schema
from sidecar.correct.suggestion import Matching
from sidecar.query.clauses import Clause, text_clauses
from sidecar.query.limits import MAX_USER_TEXTS
from sidecar.query.syntax import WordSpan, parse
from sidecar.query.words import PlainWords
from sidecar.text.scripts import UNBOUNDED

_ALL_OF = frozenset({"AND", "&&", "+"})
_LAST_WORD = regex.compile(rf"(?r)\s*[^\s{UNBOUNDED}]+\Z")


@dataclass(frozen=True, slots=True)
class UserText:
    words: PlainWords
    matching: Matching
    clauses: Sequence[tuple[Clause, list[str]]]
    """Every clause that holds the text, with the fields in which it looks for these words."""
    schema: Schema

    @property
    def is_loose(self) -> bool:
        """Whether a hit may lack one of the words."""
        return any(clause.loose for clause, _ in self.clauses)

    @property
    def any_word_is_enough(self) -> bool:
        """Whether one word makes a hit. If so, zero hits show that the caller can see none of the words."""
        dialect = self.words.dialect
        return all(clause.matching is Matching.ANY_WORD for clause, _ in self.clauses) and not (
            dialect and _ALL_OF.intersection(parse(self.words.typed, dialect).rest)
        )


def user_texts(search: Json, schema: Schema) -> list[UserText]:
    """The likeliest first."""
    found = list(islice(_all_texts(search, schema), MAX_USER_TEXTS))
    # With no mapping to tell `tenant: acme` from `title: walet`, neither is touched.
    distinct = {(each.words.typed, each.words.spans[0].field) for each in found}
    return found if schema.fields or len(distinct) == 1 else []


def _all_texts(search: Json, schema: Schema) -> Iterator[UserText]:
    by_text: dict[str, list[Clause]] = {}
    for clause in text_clauses(search):
        by_text.setdefault(clause.text, []).append(clause)
    for text, clauses in sorted(by_text.items(), key=lambda item: -len(item[1])):
        for words, matching in _words(text, clauses):
            field = words.spans[0].field
            searched = [
                (clause, fields)
                for clause in clauses
                if (fields := schema.searched([field] if field else clause.fields, clause.place.nested))
            ]
            if searched:
                yield UserText(words, matching, searched, schema)


def _words(text: str, clauses: list[Clause]) -> Iterator[tuple[PlainWords, Matching]]:
    modes = {clause.matching for clause in clauses}
    loosest = next(mode for mode in (Matching.ANY_WORD, Matching.ALL_WORDS, Matching.PHRASE) if mode in modes)
    if dialect := next((clause.dialect for clause in clauses if clause.dialect), None):
        parsed = parse(text, dialect)
        for field in sorted({span.field for span in parsed.spans}):
            spans = [span for span in parsed.spans if span.field == field]
            yield PlainWords(text, spans, dialect), _matching(spans, parsed.rest, loosest)
        return
    unfinished = _LAST_WORD.match(text) if any(clause.prefix for clause in clauses) else None
    if unfinished and unfinished.start() > 0:
        yield PlainWords(text, [WordSpan(0, unfinished.start())]), loosest
    # Where a plain match stands beside the prefix query, the last word may well be finished and wrong.
    if text.strip() and not (unfinished and all(clause.prefix for clause in clauses)):
        yield PlainWords(text, [WordSpan(0, len(text))]), loosest


def _matching(spans: list[WordSpan], operators: Sequence[str], default: Matching) -> Matching:
    if len(spans) == 1 and spans[0].quoted:
        return Matching.ALL_WORDS if any(each.startswith("~") for each in operators) else Matching.PHRASE
    if {"OR", "||", "|"}.intersection(operators):
        return Matching.ANY_WORD
    return Matching.ALL_WORDS if _ALL_OF.intersection(operators) else default
