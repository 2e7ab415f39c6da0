"""Learn a snapshot from documents and a query log."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import marisa_trie
import numpy as np
from numpy.typing import NDArray

from sidecar.corpus.documents import FIELD_START, GLUED, IGNORED, SPACED, Documents, build_postings
from sidecar.corpus.letters import build_letters
from sidecar.corpus.lexicon import Lexicon, build_lexicon
from sidecar.corpus.ngrams import build_ngrams
from sidecar.corpus.priors import Pair, build_priors
from sidecar.corpus.ragged import build_strings, lengths_of, ranges, starts_of
from sidecar.corpus.reading import phrases_by_reading
from sidecar.corpus.snapshot import Analysis, Entries, Facts, Snapshot, Vocabulary
from sidecar.corpus.texts import Logged, build_fields, build_queries
from sidecar.errors import UserError
from sidecar.kernels import Ints
from sidecar.text import chinese, english, general, japanese
from sidecar.text.tokens import Script, pieces, script_of, tokenize

LONGEST_WORD = 40
"""Longer tokens (hashes, encoded data) are counted but never suggested."""
_FIELD_MARK = _NO_TOKEN = -1
Mask = NDArray[np.bool_]


class _Text(NamedTuple):
    """The documents, then the logged queries, as one stream of tokens."""

    ids: Any
    spellings: list[str]
    tokens: Ints
    before: NDArray[np.uint8]
    starts: Ints


def build_snapshot(
    documents: Iterable[Sequence[str]],
    log: Iterable[str | Logged] = (),
    analysis: Analysis | None = None,
    source: str = "the corpus",
    pairs: Iterable[Pair] = (),
) -> Snapshot:
    """`documents` holds each document's field texts. A logged query may be its text alone."""
    analysis = analysis or Analysis()
    fields = sorted(documents, key=lambda texts: sum(map(len, texts)))
    parts = _katakana_parts(fields) if analysis.splits_katakana else {}
    queries = build_queries((each, 1, None) if isinstance(each, str) else each for each in log)
    logged = ([query] for query in queries.damped())
    text = _tokenize([fields, logged], {part for each in parts.values() for part in each})
    starts = text.starts[: len(fields) + 1]
    tokens = text.tokens[: starts[-1]]
    if not len(tokens):
        raise UserError(f"{source} holds no text to learn from")
    words = [spelling.lower() for spelling in text.spellings]
    scripts = [*map(script_of, words)]
    owners = np.repeat(np.arange(len(fields), dtype=np.int32), np.diff(starts))
    counts = np.bincount(tokens, minlength=len(words))
    commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    latin = [token for token in commonest if scripts[token] == Script.LATIN]

    in_chinese, in_japanese = _languages(words, np.array(scripts, np.uint8), tokens, owners, len(fields))
    languages = (
        *general.latin_languages([words[token] for token in latin[:300] if words[token].isalpha()]),
        *["zh"] * bool(in_chinese.any()),
        *["ja"] * bool(in_japanese.any()),
    )
    term, stems = _terms(words, latin, analysis)
    part_terms, part_owners = _part_postings(parts, text.ids, tokens, owners)
    postings = build_postings(np.append(term[tokens], part_terms), np.append(owners, part_owners), len(words))
    spelt = [
        token
        for token in dict.fromkeys([*commonest, *np.unique(part_terms).tolist()])
        if scripts[token] >= Script.KATAKANA and len(words[token]) <= LONGEST_WORD
    ]
    japanese_fields = [field for i in np.flatnonzero(in_japanese) for field in fields[i]]
    phrases, readings = _phrases(text.ids, japanese_fields)
    titles = {field.strip() for field in japanese_fields if not field.isascii()}
    prior = [general.token_log_probability(*each, languages) for each in zip(words, scripts, strict=True)]
    is_han = np.array(scripts) == Script.HAN
    keys = [japanese.spelling_key(words[token]) for token in spelt]
    return Snapshot(
        Facts(len(fields), len(text.tokens), languages, analysis),
        Vocabulary(
            np.frombuffer(text.ids.tobytes(), np.uint8),
            np.flatnonzero(
                is_han & (np.bincount(tokens[in_chinese[owners]], minlength=len(words)) > 0)
            ).astype(np.int32),
            np.flatnonzero(is_han & (counts > 0)).astype(np.int32),
        ),
        Entries(
            starts_of(np.concatenate([np.ones(len(words), np.int32), lengths_of(phrases.values()), [0]])),
            np.array(
                [*range(len(words)), *(token for phrase in phrases.values() for token in phrase)], np.int32
            ),
        ),
        build_strings([*text.spellings, *phrases, ""]),
        Documents(
            starts, tokens, np.append(text.before[: len(tokens)], np.uint8(FIELD_START)), term, *postings
        ),
        build_ngrams(text.tokens, text.before == FIELD_START, np.array(prior, np.float32)),
        words=build_lexicon((key, 0, token) for key, token in zip(keys, spelt, strict=True)),
        sounds=build_lexicon(
            (english.sound_key(words[token]), 0, token)
            for token in spelt
            if words[token].isalpha() and scripts[token] == Script.LATIN
        ),
        stems=stems,
        readings=readings,
        titles=build_lexicon(
            (japanese.title_key(phrase), 0, entry)
            for entry, phrase in enumerate(phrases, len(words))
            if phrase in titles
        ),
        priors=build_priors(pairs, text.ids),
        letters=build_letters(general.spellings(languages)),
        fields=build_fields(field for texts in fields for field in texts),
        queries=queries,
    )


def _tokenize(sources: Iterable[Iterable[Sequence[str]]], more_words: set[str]) -> _Text:
    numbers: dict[str, int] = defaultdict(count().__next__)
    stream, ends = array("i"), [0]
    for source in sources:
        for texts in source:
            for field in texts:
                stream.append(_FIELD_MARK)
                stream.extend(map(numbers.__getitem__, pieces(field)))
            ends.append(len(stream))
    forms = [*numbers, *sorted(more_words - numbers.keys())]
    found = np.frombuffer(stream, np.int32)
    ids = marisa_trie.Trie([form.lower() for form in forms if script_of(form)])
    # The last place is the field mark's.
    token_of = np.array([*(ids[form.lower()] if script_of(form) else -1 for form in forms), -1], np.int32)
    spellings = [""] * len(ids)
    for form in np.argsort(np.bincount(found[found >= 0], minlength=len(forms)), kind="stable").tolist():
        if token_of[form] >= 0:
            spellings[token_of[form]] = forms[form]
    where = np.flatnonzero(token_of[found] >= 0)
    before = np.where(np.diff(where, prepend=-1) > 1, np.uint8(SPACED), np.uint8(GLUED))
    opening = np.searchsorted(where, np.flatnonzero(found == _FIELD_MARK))
    before[opening[opening < len(where)]] = FIELD_START
    return _Text(
        ids, spellings, token_of[found[where]], before, np.searchsorted(where, ends).astype(np.int32)
    )


def _languages(
    words: list[str], scripts: NDArray[np.uint8], tokens: Ints, owners: Ints, size: int
) -> tuple[Mask, Mask]:
    """Which documents are Chinese, and which Japanese.

    Kana, or a character that only one of the two uses, decides. Any other document counts for each language
    that has a fair share of the decided ones.
    """

    def documents_with(marked: Mask) -> Mask:
        return np.bincount(owners[marked[tokens]], minlength=size) > 0

    is_han = scripts == Script.HAN
    only_zh, only_ja = np.zeros_like(is_han), (scripts == Script.HIRAGANA) | (scripts == Script.KATAKANA)
    for token in np.flatnonzero(is_han):
        only_zh[token], only_ja[token] = (
            chinese.only_chinese(words[token]),
            japanese.only_japanese(words[token]),
        )
    ja = documents_with(only_ja)
    zh = documents_with(only_zh) & ~ja
    undecided, decided = ~(ja | zh), (ja | zh).sum()
    if not decided:
        return documents_with(is_han), documents_with(is_han)
    # A stray の in a Chinese shop does not make it bilingual.
    zh, ja = (
        (sure | (undecided & (sure.sum() >= 0.2 * decided))) & (sure.sum() >= 0.005 * decided)
        for sure in (zh, ja)
    )
    return zh, ja


def _terms(words: list[str], latin: list[int], analysis: Analysis) -> tuple[Ints, Lexicon]:
    term = np.arange(len(words), dtype=np.int32)
    by_stem: dict[str, int] = {}
    if analysis.stems:
        for token in latin:
            by_stem.setdefault(english.stem(words[token]), token)
        term[:] = [by_stem.get(english.stem(word), token) for token, word in enumerate(words)]
    if analysis.drops_stop_words:
        term[[token for token, word in enumerate(words) if word in english.STOP_WORDS]] = IGNORED
    return term, build_lexicon((stem, 0, token) for stem, token in by_stem.items())


def _katakana_parts(fields: list[Sequence[str]]) -> dict[str, list[str]]:
    """レーザープリンター → レーザー, プリンター."""
    runs = {
        token.text
        for texts in fields
        for field in texts
        if not field.isascii()
        for token in tokenize(field)
        if token.script == Script.KATAKANA and 4 <= len(token.text) <= LONGEST_WORD
    }
    parts = {
        run: [part.text for word in japanese.words(run) for part in word.parts or [word]]
        for run in sorted(runs)
    }
    return {run: [part for part in each if script_of(part)] for run, each in parts.items() if len(each) > 1}


def _part_postings(parts: dict[str, list[str]], ids: Any, tokens: Ints, owners: Ints) -> tuple[Ints, Ints]:
    """A document that holds a compound holds its parts."""
    by_token = sorted((ids[run], [ids[part] for part in each]) for run, each in parts.items())
    lengths = np.zeros(len(ids), np.int32)
    lengths[[token for token, _ in by_token]] = [len(each) for _, each in by_token]
    flat = np.array([part for _, each in by_token for part in each], np.int32)
    where = np.flatnonzero(lengths[tokens])
    compounds = tokens[where]
    return flat[ranges(starts_of(lengths)[compounds], lengths[compounds])], np.repeat(
        owners[where], lengths[compounds]
    )


def _phrases(ids: Any, japanese_fields: Iterable[str]) -> tuple[dict[str, list[int]], Lexicon]:
    """The entries that follow the tokens, and the lexicon of readings."""
    phrases: dict[str, list[int]] = {}
    values = []
    token_of = cache(lambda piece: ids.get(piece.lower()) if script_of(piece) else _NO_TOKEN)
    for text, keys in phrases_by_reading(japanese_fields):
        parts = pieces(text)
        tokens = [token for token in map(token_of, parts) if token != _NO_TOKEN]
        if not tokens or None in tokens:  # a part of a katakana run, which has no hits by itself
            continue
        if len(parts) == 1:
            entry = tokens[0]
        else:
            entry = len(ids) + len(phrases)
            phrases[text] = tokens
        values += [(key, cost, entry) for key, cost in keys]
    return phrases, build_lexicon(values)
