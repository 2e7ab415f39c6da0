"""Learn a snapshot from documents and a query log."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, count
from typing import Any, NamedTuple

import marisa_trie
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from sidecar.corpus.corpus import Analysis, Facts
from sidecar.corpus.detection import by_frequent_words, documents_by_language
from sidecar.corpus.documents import FIELD_START, GLUED, IGNORED, SPACED, Documents, build_postings
from sidecar.corpus.lexicon import Lexicon, beginnings, build_lexicon
from sidecar.corpus.ngrams import PRIOR_TOKENS, build_ngrams
from sidecar.corpus.priors import Pair, build_priors
from sidecar.corpus.ragged import Lists, build_strings, lengths_of, ranges, starts_of
from sidecar.corpus.snapshot import Snapshot
from sidecar.corpus.synonyms import build_synonyms, single_words, stand_ins
from sidecar.corpus.texts import Logged, build_fields, build_queries
from sidecar.errors import UserError
from sidecar.kernels import Ints
from sidecar.languages import Languages, languages_of
from sidecar.languages.language import Key, Language
from sidecar.text.markup import without_markup
from sidecar.text.scripts import Script
from sidecar.text.tokens import pieces, script_of, tokenize

LONGEST_WORD = 64
"""Longer tokens (hashes, encoded data) are counted but never suggested."""
_HYPHENATED = re.compile(r"(?<![\w-])[^\W_]{1,20}(?:-[^\W_]{1,20}){1,2}(?![\w-])", re.ASCII)
_FIELD_MARK = _NO_TOKEN = -1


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
    if analysis.strips_html:
        documents = ([without_markup(field).strip() for field in texts] for texts in documents)
    fields = sorted(documents, key=lambda texts: sum(map(len, texts)))
    parts = _compounds(fields) if analysis.splits_katakana else {}
    queries = build_queries((each, 1, None) if isinstance(each, str) else each for each in log)
    logged = ([query] for query in queries.damped())
    more_words = {part for each in parts.values() for part in each} | single_words(analysis.synonyms)
    text = _tokenize([fields, logged], more_words)
    starts = text.starts[: len(fields) + 1]
    tokens = text.tokens[: starts[-1]]
    if not len(tokens):
        raise UserError(f"{source} holds no text to learn from")
    words = [spelling.lower() for spelling in text.spellings]
    scripts = [script_of(word) or Script.LATIN for word in words]
    owners = np.repeat(np.arange(len(fields), dtype=np.int32), np.diff(starts))
    counts = np.bincount(tokens, minlength=len(words))
    commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    spaced = [token for token in commonest if scripts[token].is_spaced]

    marked = documents_by_language(words, scripts, tokens, owners, len(fields))
    found = [*by_frequent_words([words[token] for token in spaced[:300] if words[token].isalpha()]), *marked]
    languages = languages_of(codes := tuple(dict.fromkeys(each.code for each in found)))
    term, stems = _terms(words, spaced, analysis, languages.first)
    synonyms = _synonym_tokens(analysis, text.ids, term, counts, stems)
    term[list(synonyms)] = term[list(synonyms.values())]
    part_terms, part_owners = _part_postings(parts, text.ids, tokens, owners)
    postings = build_postings(np.append(term[tokens], part_terms), np.append(owners, part_owners), len(words))
    spelt = [
        token
        for token in dict.fromkeys([*commonest, *np.unique(part_terms).tolist(), *synonyms])
        if scripts[token].is_word and len(words[token]) <= LONGEST_WORD
    ]
    own_fields = {
        each: [field for i in np.flatnonzero(own) for field in fields[i]] for each, own in marked.items()
    }
    keyed = [each.phrases(own) for each, own in own_fields.items()]
    phrases, lexicons = _phrases(text.ids, chain(*keyed, _hyphenated(fields, languages)))
    lexicons["words"] = build_lexicon((languages.spelling_key(words[token]), 0, token) for token in spelt)
    lexicons["sounds"] = build_lexicon(
        (languages.first.sound_key(words[token]), 0, token)
        for token in spelt
        if words[token].isalpha() and scripts[token].is_spaced
    )
    is_character = np.array([not script.is_word for script in scripts])
    groups = {
        each.name.lower(): (counts > 0) & [s is each for s in scripts] for each in Script if not each.is_word
    }
    for language, own in marked.items():
        groups[language.name] = is_character & (np.bincount(tokens[own[owners]], minlength=len(words)) > 0)
    vocabulary = {name: np.flatnonzero(group).astype(np.int32) for name, group in groups.items()}
    prior = np.array([*map(languages.log_probability, words, scripts, strict=True)], np.float32)
    for token, other in synonyms.items():  # A synonym is as likely to be meant as the documents' own word.
        prior[token] = np.logaddexp(prior[token], np.log(counts[other] / PRIOR_TOKENS))
    lexicons["synonyms"] = build_synonyms(analysis.synonyms)
    return Snapshot(
        Facts(len(fields), len(text.tokens), codes, replace(analysis, synonyms=())),
        {"trie": np.frombuffer(text.ids.tobytes(), np.uint8), **vocabulary},
        {**lexicons, "stems": stems, "priors": build_priors(pairs, text.ids)},
        Lists(
            starts_of(np.concatenate([np.ones(len(words), np.int32), lengths_of(phrases.values())])),
            np.array([*range(len(words)), *chain(*phrases.values())], np.int32),
        ),
        build_strings([*text.spellings, *phrases]),
        Documents(
            starts, tokens, np.append(text.before[: len(tokens)], np.uint8(FIELD_START)), term, *postings
        ),
        build_ngrams(text.tokens, text.before == FIELD_START, prior),
        build_fields(field for texts in fields for field in texts),
        queries,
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


def _terms(
    words: list[str], spaced: list[int], analysis: Analysis, language: Language
) -> tuple[Ints, Lexicon]:
    term = np.arange(len(words), dtype=np.int32)
    by_stem: dict[str, int] = {}
    if analysis.stems:
        for token in spaced:
            by_stem.setdefault(language.stem(words[token]), token)
        term[:] = [by_stem.get(language.stem(word), token) for token, word in enumerate(words)]
    if analysis.drops_stop_words:
        term[[token for token, word in enumerate(words) if word in language.stop_words]] = IGNORED
    return term, build_lexicon((stem, 0, token) for stem, token in by_stem.items())


def _synonym_tokens(
    analysis: Analysis, ids: Any, term: Ints, counts: NDArray[np.intp], stems: Lexicon
) -> dict[int, int]:
    def held(word: str) -> int | None:
        """The engine may give a synonym as its stem."""
        if word in ids and counts[term[ids[word]]] and term[ids[word]] != IGNORED:
            return int(term[ids[word]])
        return next((each.entry for each in beginnings(stems, word) if each.length == len(word)), None)

    return {ids[word]: token for word, token in stand_ins(analysis.synonyms, held, lambda t: -counts[t])}


def _compounds(fields: list[Sequence[str]]) -> dict[str, list[str]]:
    """The parts of each compound that a dictionary analyzer would cut up."""
    runs = {
        token._replace(start=0, end=0)
        for texts in fields
        for field in texts
        if not field.isascii()
        for token in tokenize(field)
        if not token.script.is_spaced and 4 <= len(token.text) <= LONGEST_WORD
    }
    parts = {run.text: [part for each in languages_of().all for part in each.parts(run)] for run in runs}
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


def _hyphenated(fields: list[Sequence[str]], languages: Languages) -> Iterator[tuple[str, list[Key]]]:
    """Each as the documents most often write it, under its letters alone: `t-shirt` under `tshirt`."""
    found = Counter(
        word for texts in fields for field in texts if "-" in field for word in _HYPHENATED.findall(field)
    )
    by_key = {
        languages.spelling_key(word.replace("-", "")): word for word, _ in reversed(found.most_common())
    }
    return ((word, [("hyphenated", key, 0)]) for key, word in by_key.items())


def _phrases(
    ids: Any, keyed: Iterable[tuple[str, Iterable[Key]]]
) -> tuple[dict[str, list[int]], dict[str, Lexicon]]:
    """The entries that follow the tokens, and the languages' lexicons."""
    phrases: dict[str, list[int]] = {}
    entries: dict[str, int] = {}
    values = defaultdict(list)
    token_of = cache(lambda piece: ids.get(piece.lower()) if script_of(piece) else _NO_TOKEN)
    for text, keys in keyed:
        parts = pieces(text)
        tokens = [token for token in map(token_of, parts) if token != _NO_TOKEN]
        if not tokens or None in tokens:  # a part of a token, which has no hits by itself
            continue
        entry = tokens[0] if len(parts) == 1 else entries.setdefault(text, len(ids) + len(entries))
        if len(parts) > 1:
            phrases[text] = tokens
        for name, key, cost in keys:
            values[name].append((key, cost, entry))
    return phrases, {name: build_lexicon(rows) for name, rows in values.items()}
