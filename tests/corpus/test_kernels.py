"""The hot loops against plain definitions, and compiled against interpreted."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from sidecar.corpus.documents import Documents, build_postings, intersect
from sidecar.corpus.lexicon import beginnings, build_lexicon, similar
from sidecar.corpus.ngrams import ORDER, build_ngrams, log_probabilities, longest_ngrams
from sidecar.languages import languages_of
from sidecar.languages.costs import ONE_SLIP

LETTERS = languages_of().letter_costs
WORDS = st.text("abeアー", min_size=1, max_size=6)
TOKENS = st.lists(st.integers(0, 4), min_size=1, max_size=5)


@given(st.lists(WORDS, max_size=20), WORDS)
def test_the_lexicon_finds_every_key_within_one_slip(keys, typed):
    lexicon = build_lexicon((key, 0, i) for i, key in enumerate(keys))

    def found(rows):
        return {keys[row[0]] for row in rows}

    assert found(similar(lexicon, LETTERS, typed)) == {typed} & set(keys)
    assert found(beginnings(lexicon, typed)) == {key for key in keys if typed.startswith(key)}
    assert found(similar(lexicon, LETTERS, typed, ONE_SLIP)) >= {
        key for key in keys if OSA.distance(key, typed) <= 1
    }


@given(st.lists(TOKENS, min_size=1, max_size=30), TOKENS)
def test_documents_that_hold_all_tokens(texts, wanted):
    tokens = np.concatenate(texts).astype(np.int32)
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), list(map(len, texts)))
    documents = Documents(None, None, None, np.arange(5), *build_postings(tokens, owners, 5))
    expected = [i for i, text in enumerate(texts) if set(wanted) <= set(text)]
    found = np.empty(99, np.int32)
    count = intersect(documents, np.array(wanted, np.int32), np.empty(10, np.int32), found)
    assert found[:count].tolist() == expected


@given(st.lists(TOKENS, min_size=1, max_size=10), TOKENS)
def test_ngram_probabilities_add_up_to_one(texts, context):
    opens = np.concatenate([np.arange(len(text)) == 0 for text in texts])
    model = build_ngrams(np.concatenate(texts).astype(np.int32), opens, np.log(np.full(5, 0.2, np.float32)))
    following = [log_probabilities(model, np.array([*context, token], np.int32))[-1] for token in range(5)]
    assert np.exp(following).sum() == pytest.approx(1, abs=1e-4)


@given(st.lists(TOKENS, min_size=1, max_size=10), TOKENS)
def test_the_longest_ngrams_are_those_of_the_texts(texts, typed):
    opens = np.concatenate([np.arange(len(text)) == 0 for text in texts])
    model = build_ngrams(np.concatenate(texts).astype(np.int32), opens, np.log(np.full(5, 0.2, np.float32)))
    seen = [text[i : i + n] for text in texts for i in range(len(text)) for n in range(2, ORDER + 1)]
    expected = [
        max([1, *(j - i for j in range(i, len(typed) + 1) if typed[i:j] in seen)]) for i in range(len(typed))
    ]
    assert longest_ngrams(model, np.array(typed, np.int32)).tolist() == expected


def test_compiled_kernels_agree_with_plain_ones_and_warming_up_reaches_them_all():
    script = """
import json
from importlib.resources import files
from sidecar import kernels
from sidecar.cli.demo import EXAMPLES
from sidecar.corpus.build import build_snapshot
from sidecar.correct.corrector import Corrector
from sidecar.correct.explain import verdicts_of

titles = files("sidecar.cli").joinpath("catalog.txt").read_text(encoding="utf-8").splitlines()
def answers(corrector):
    return [[(v.text, round(v.score, 3)) for v in verdicts_of(corrector, query)] for query in EXAMPLES]
snapshot = build_snapshot([title] for title in titles)
plain = answers(Corrector(snapshot))
Corrector(build_snapshot([["one"]])).warm_up()
warmed = [len(each.run.signatures) for each in kernels._kernels]
compiled = answers(Corrector(snapshot))
print(json.dumps([plain, compiled, warmed, [len(each.run.signatures) for each in kernels._kernels]]))
"""
    plain, compiled, warmed, used = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert compiled == plain
    assert warmed == used


def test_among_very_many_titles_only_the_opening_must_be_exact(monkeypatch):
    monkeypatch.setattr("sidecar.corpus.lexicon.CROWDED", 0)
    lexicon = build_lexicon([("gingatetudonoyoru", 0, 7)])
    found = {
        typed: [bool(similar(lexicon, LETTERS, typed, 300, titles=titles)) for titles in (False, True)]
        for typed in ("gingatetidonoyori", "pingatetudonoyoru")
    }
    assert found == {"gingatetidonoyori": [True, True], "pingatetudonoyoru": [True, False]}
