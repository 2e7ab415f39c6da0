"""A made-up language, in this one file, gets corrections. Nothing in the sidecar names it."""

import pytest

from sidecar.corpus.build import build_snapshot
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.corrector import Corrector
from sidecar.languages import REGISTERED, costs, register
from sidecar.languages.language import Language, Numbers, Proposer
from sidecar.languages.slips import Fit, Kind, Option, pack

TO_LATIN = str.maketrans("ᚠᚢᚱᚲᚾᛁᛊᛏᛒᛖᛗᛚᛟᚨ", "furknistbemloa")


class FromLatin(Proposer):
    def propose(self, query):
        for token in query.tokens:
            found = self.vocabulary.similar("in_latin", token.text)
            options = (Option(each.entry, costs.RESPELT_WORD, Kind.SCRIPT, Fit.EXACT) for each in found)
            query.propose(token.start, token.end, pack(options))


class Dwarvish(Language):
    """It is written in runes, and often typed in Latin letters."""

    code, name = "x-dwarvish", "dwarvish"
    proposer = FromLatin
    alphabet = "".join(map(chr, TO_LATIN))
    numbers = Numbers(units=["ᛊᛏᛟᚾ", "ᛊᛏᛟᚱ"])

    def marks(self, token, script):
        return token[0] in self.alphabet

    def bands(self, size):
        return [[]] * 400 + [["ᛒᚨᚱᚢᚲ", "ᛗᛁᛏᚱᛁᛚ", "ᛗᛁᛏᚱᛁᚾ", "ᚠᛟᚱᚲ"]]

    def phrases(self, fields):
        words = {word for field in fields for word in field.split()}
        return [(word, [("in_latin", word.translate(TO_LATIN), 0)]) for word in sorted(words)]

    def confusions(self):
        return [([("ᛟ", "ᚨ")], costs.SOUND_ALIKE_LETTER)]


@pytest.fixture(scope="module")
def corrector(tmp_path_factory):
    register(Dwarvish())
    folder = tmp_path_factory.mktemp("snapshot")
    build_snapshot([["ᛗᛁᛏᚱᛁᛚ ᛒᚨᚱᚢᚲ"], ["ᚠᛟᚱᚲ 5 ᛊᛏᛟᚾ"]]).save(folder)
    yield Corrector(Snapshot.open(folder))
    del REGISTERED[Dwarvish.code]
    register()


def test_it_is_detected(corrector):
    assert Dwarvish.code in corrector.corpus.facts.languages


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("mitril baruk", ["ᛗᛁᛏᚱᛁᛚ ᛒᚨᚱᚢᚲ"]),  # by its lexicon and its proposer
        ("ᛗᛁᛏᚱᛁᛚ ᛒᛟᚱᚢᚲ", ["ᛗᛁᛏᚱᛁᛚ ᛒᚨᚱᚢᚲ"]),  # by a slip of its own
        ("ᛗᛁᛏᚱᛁᚾ", []),  # a word of its list that the index lacks
        ("ᚠᛟᚱᚲ 5 ᛊᛏᛟᚱ", []),  # another of its units
    ],
)
def test_it_is_corrected(corrector, query, first):
    assert [each.text for each in corrector.correct(query)[:1]] == first
