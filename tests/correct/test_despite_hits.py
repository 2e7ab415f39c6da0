"""The wider triggers, with the corpus standing in for the engine."""

import pytest

from sidecar.corpus.build import build_snapshot
from sidecar.correct.corrector import Corrector
from sidecar.correct.suggestion import Matching
from sidecar.correct.visibility import Prefixes, Reach, Trigger, Visibility

TITLES = ["Copper kettle", "Garden hose reel", "Mechanical keyboard", "Key ring", "Samsung Galaxy case"]
CORRECTOR = Corrector(build_snapshot([title] for title in TITLES))


@pytest.mark.parametrize("trigger", [Trigger.ALL_WORDS, Trigger.FEW_HITS])
@pytest.mark.parametrize(
    ("typed", "prefixes", "fixed"),
    [
        ("copper kettel reel", Prefixes.NONE, ["copper kettle reel"]),
        ("mechanical key board", Prefixes.NONE, ["mechanical keyboard"]),
        ("garden nose reel", Prefixes.NONE, ["garden hose reel"]),
        ("copper hose", Prefixes.NONE, []),
        ("samsng galax", Prefixes.NONE, ["samsung galaxy"]),
        ("samsng galax", Prefixes.LAST, ["samsung galax"]),
    ],
)
def test_only_words_that_stand_nowhere_change(trigger, typed, prefixes, fixed):
    visibility = Visibility(reach=Reach(prefixes), trigger=trigger)
    answer = CORRECTOR.answer(typed, Matching.ANY_WORD, visibility=visibility)
    assert [offer.suggestion.text for offer in answer.offers[:1]] == fixed
