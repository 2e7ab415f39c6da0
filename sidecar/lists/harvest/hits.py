"""Whether a term's hits are its own. A stemmer, fuzziness or OR gives a misspelling hits and clicks too."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from string import ascii_lowercase

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from sidecar.corpus.corpus import Corpus
from sidecar.languages import languages_of
from sidecar.lists.harvest.words import is_ordinary
from sidecar.text.tokens import tokenize

_LETTERS = re.compile(r"[a-z]{3,}")


def doubts_about_hits(
    terms: Collection[str], searches: Counter[str], snapshots: Sequence[Corpus]
) -> dict[str, str]:
    """For each term whose hits may be another word's, why. `searches` counts the log's words."""
    if snapshots:
        absent = (term for term in terms if not any(_holds(each, term) for each in snapshots))
        return dict.fromkeys(absent, "no document holds it as it was typed")
    english = languages_of().first
    ordinary = [word for word in english.words if word.isascii() and is_ordinary(word)]
    stems = {english.stem(word): word for word in reversed(ordinary)}
    busiest, doubts = searches.most_common(), {}
    words, counts = [word for word, _ in busiest], np.array([-count for _, count in busiest])
    for term in terms:
        if not term.isascii() or len(tokenize(term)) > 1:
            doubts[term] = "a part of it may have matched, and there is no snapshot to tell"
            continue
        rivals = words[: np.searchsorted(counts, -searches[term] / 2, "right")]
        likely = [
            _commoner_neighbour(word) or stems.get(english.stem(word)) or _fuzzy_match(word, ordinary)
            for word in _LETTERS.findall(term)
            if not is_ordinary(word)
        ]
        if other := next(filter(None, likely), "") or _fuzzy_match(term, rivals):
            doubts[term] = f"its hits may be those of {other}"
    return doubts


def _holds(corpus: Corpus, term: str) -> bool:
    """Whether a document has the term's very tokens, in a row."""
    tokens = tokenize(term)
    ids = [corpus.token(token.text.lower()) for token in tokens]
    if not all(map(corpus.holds, ids)):
        return False
    if (
        len(ids) == 1 and tokens[0].script.is_word
    ):  # The documents that hold its stem may be too many to read.
        return ids[0] in [
            each.entry for each in corpus.similar("words", corpus.languages.spelling_key(tokens[0].text))
        ]
    evidence = corpus.evidence(ids)
    return evidence.edges is not None and evidence.forms == ids


def _commoner_neighbour(word: str) -> str:
    """The commonest English word one slip away, however rare, if it is commoner than this one."""
    listed, cuts = languages_of().first.words, [(word[:i], word[i:]) for i in range(len(word) + 1)]
    near = [word, *(a + b[1::-1] + b[2:] for a, b in cuts), *(a + b[1:] for a, b in cuts)]
    near += [a + letter + rest for a, b in cuts for rest in (b, b[1:]) for letter in ascii_lowercase]
    best = max(near, key=lambda each: listed.get(each, -np.inf))
    return best if best != word else ""


def _fuzzy_match(word: str, others: list[str]) -> str:
    """The nearest other word that the engines' `fuzziness: AUTO` would match."""
    found = process.extract(word, others, scorer=OSA.distance, score_cutoff=1 + (len(word) > 5), limit=2)
    return next((other for other, _, _ in found if other != word), "")
