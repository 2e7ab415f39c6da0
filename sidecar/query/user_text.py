"""Find the text that the user typed in a search. A search may hold several texts that could be it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import islice, pairwise

from sidecar.cluster.connection import Json
from sidecar.cluster.mapping import matches
from sidecar.cluster.schema import Schema
from sidecar.correct.suggestion import Matching
from sidecar.correct.visibility import Prefixes, Reach
from sidecar.query.clauses import Clause, are_alternatives, text_clauses
from sidecar.query.limits import MAX_USER_TEXTS
from sidecar.query.syntax import WordSpan, escape, parse
from sidecar.query.words import PlainWords
from sidecar.text.tokens import tokenize

_ALL_OF = frozenset({"AND", "&&", "+"})
_MOST_TEXTS_READ = 32


@dataclass(frozen=True, slots=True)
class UserText:
    words: PlainWords
    matching: Matching
    clauses: Sequence[tuple[Clause, list[str]]]
    """Every clause that holds the text, with the fields in which it looks for these words."""
    schema: Schema
    word_by_word: bool = False
    """Whether each clause holds just one of the words, as Nextcloud's do."""

    @property
    def is_loose(self) -> bool:
        """Whether a hit may lack one of the words."""
        return any(clause.loose for clause, _ in self.clauses)

    @property
    def hits_have_every_word(self) -> bool:
        """Not so for Chinese, where a hit may have each character of a word, and not the word."""
        is_spaced = all(token.script.is_word for token in tokenize(self.words.typed))
        return not self.is_loose and (is_spaced or self.matching is Matching.PHRASE)

    @property
    def any_word_is_enough(self) -> bool:
        """Whether one word makes a hit. If so, zero hits show that the caller can see none of the words."""
        dialect = self.words.dialect
        return all(clause.matching is Matching.ANY_WORD for clause, _ in self.clauses) and not (
            dialect and _ALL_OF.intersection(parse(self.words.typed, dialect).rest)
        )

    @property
    def reach(self) -> Reach:
        fields = {name for _, names in self.clauses for name in names}
        by_query = [clause.prefix for clause, _ in self.clauses]
        if fields & self.schema.prefixed or (self.word_by_word and any(by_query)):
            prefixes = Prefixes.ANY
        else:
            prefixes = Prefixes.LAST if any(by_query) else Prefixes.NONE
        return Reach(
            prefixes,
            only_prefixes=all(
                clause.prefix or self.schema.prefixed.issuperset(names) for clause, names in self.clauses
            ),
            lenient=any(clause.lenient for clause, _ in self.clauses) or bool(fields & self.schema.lenient),
        )

    def texts(self, text: str) -> list[str]:
        """What each clause is to hold, if `text` takes the place of what was typed."""
        if not self.word_by_word:
            return [clause.written(text) for clause, _ in self.clauses]
        shares = _shares(self.words.typed.split(), text.split())
        return [
            clause.written(escape(words, dialect, quoted=False, starts_term=True) if dialect else words)
            for clause, _ in self.clauses
            for words, dialect in [(shares[clause.text], clause.dialect)]
        ]


def user_texts(search: Json, schema: Schema, words_in_filter: Sequence[str] = ()) -> list[UserText]:
    """The likeliest first. `words_in_filter` names the fields on which a filter holds the user's words."""
    texts = list(islice(_all_texts(search, schema, words_in_filter), _MOST_TEXTS_READ))
    found = list(islice(_joined(search, texts), MAX_USER_TEXTS))
    # With no mapping to tell `tenant: acme` from `title: walet`, neither is touched.
    distinct = {(each.words.typed, each.words.spans[0].field) for each in found}
    return found if schema.fields or len(distinct) == 1 else []


def fields_in_filter(search: Json, schema: Schema, named: Sequence[str]) -> list[str]:
    """Those besides the `named` on which a filter repeats the user's text, or holds the only text."""
    texts = list(_all_texts(search, schema, ["*"]))
    repeated = [each for each in texts if any(not clause.place.in_filter for clause, _ in each.clauses)]
    fields = {
        name
        for each in repeated or texts
        for clause, names in each.clauses
        for name in names
        if clause.place.in_filter and not _is_named(name, named)
    }
    return sorted(name for name in fields if not _is_named(name, list(fields - {name})))


def _all_texts(search: Json, schema: Schema, words_in_filter: Sequence[str]) -> Iterator[UserText]:
    def searched(clause: Clause, field: str) -> list[str]:
        names = schema.searched([field] if field else clause.fields, clause.place.nested)
        is_users = not clause.place.in_filter or all(_is_named(name, words_in_filter) for name in names)
        return names if is_users else []

    by_text: dict[str, list[Clause]] = {}
    for clause in text_clauses(search, filters=bool(words_in_filter)):
        # In query-string syntax, the text itself may name a field.
        if not clause.place.in_filter or clause.dialect or searched(clause, ""):
            by_text.setdefault(clause.text, []).append(clause)
    for text, clauses in sorted(by_text.items(), key=lambda item: -len(item[1])):
        for words, matching in _words(text, clauses):
            field = words.spans[0].field
            if holding := [(clause, names) for clause in clauses if (names := searched(clause, field))]:
                yield UserText(words, matching, holding, schema)


def _is_named(field: str, named: Sequence[str]) -> bool:
    """A field's name covers its sub-fields."""
    return any(matches(name, field) or field.startswith(name + ".") for name in named)


def _joined(search: Json, texts: list[UserText]) -> Iterator[UserText]:
    """Single words that are each searched in the same way are one text, which the application has split."""
    groups: dict[object, list[UserText]] = {}
    for number, each in enumerate(texts):
        typed, way = each.words.typed, [(one.text_path[len(one.place.path)], *f) for one, f in each.clauses]
        is_word = typed.split() == [typed] == [each.words.plain]
        groups.setdefault(tuple(way) if is_word else number, []).append(each)
    for group in groups.values():
        if len(group) == 1:
            yield group[0]
            continue
        firsts = [each.clauses[0][0] for each in group]
        any_word = all(are_alternatives(search, *pair) for pair in pairwise(firsts))
        matching = Matching.ANY_WORD if any_word else Matching.ALL_WORDS
        text = " ".join([clause.text for clause in firsts])
        clauses = [
            (replace(clause, matching=matching, loose=clause.loose or any_word), names)
            for each in group
            for clause, names in each.clauses
        ]
        words = PlainWords(text, [WordSpan(0, len(text))])
        yield UserText(words, matching, clauses, group[0].schema, word_by_word=True)


def _shares(typed: list[str], new: list[str]) -> dict[str, str]:
    """By typed word, the new words in its place. A word that has none takes them all, and so adds nothing."""
    shares = dict.fromkeys(typed, " ".join(new))
    for _, i, j, k, m in SequenceMatcher(None, typed, new, autojunk=False).get_opcodes():
        if j - i == m - k:
            shares.update(zip(typed[i:j], new[k:m], strict=True))
        elif m > k:
            shares.update(dict.fromkeys(typed[i:j], " ".join(new[k:m])))
    return shares


def _words(text: str, clauses: list[Clause]) -> Iterator[tuple[PlainWords, Matching]]:
    # A filter is never optional, so it decides what a hit must have.
    modes = {each.matching for each in [each for each in clauses if each.place.in_filter] or clauses}
    loosest = next(mode for mode in (Matching.ANY_WORD, Matching.ALL_WORDS, Matching.PHRASE) if mode in modes)
    if dialect := next((clause.dialect for clause in clauses if clause.dialect), None):
        parsed = parse(text, dialect)
        for field in sorted({span.field for span in parsed.spans}):
            spans = [span for span in parsed.spans if span.field == field]
            yield PlainWords(text, spans, dialect), _matching(spans, parsed.rest, loosest)
    elif text.strip():
        yield PlainWords(text, [WordSpan(0, len(text))]), loosest


def _matching(spans: list[WordSpan], operators: Sequence[str], default: Matching) -> Matching:
    if len(spans) == 1 and spans[0].quoted:
        return Matching.ALL_WORDS if any(each.startswith("~") for each in operators) else Matching.PHRASE
    if {"OR", "||", "|"}.intersection(operators):
        return Matching.ANY_WORD
    return Matching.ALL_WORDS if _ALL_OF.intersection(operators) else default
