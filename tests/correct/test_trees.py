import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.correct.rank import TREES, factors, scored, trees
from sidecar.correct.rank.measures import DIRECTIONS, GROUPS, MEASURES

VALUES = st.lists(st.floats(-20, 20, width=32), min_size=len(MEASURES), max_size=len(MEASURES))


def score(measures):
    return scored(measures, (TREES,), trees.shipped()[1])


def test_the_shipped_trees_read_todays_measures_and_are_small():
    names, arrays = trees.shipped()
    assert names == list(MEASURES)
    assert sum(each.nbytes for each in arrays) < 500_000


@given(VALUES, st.integers(0, len(MEASURES) - 1))
def test_a_measure_with_a_direction_moves_the_score_only_that_way(values, i):
    measures = dict(zip(MEASURES, values, strict=True))
    more = measures | {list(MEASURES)[i]: values[i] + 3}
    assert (score(more).logit - score(measures).logit) * DIRECTIONS[i] >= -1e-6


@given(VALUES)
def test_the_moves_add_up_to_the_logit_and_are_told_in_words(values):
    forest = trees.shipped()[1]
    logit, moves = trees.evaluate(forest, np.array(values, np.float32))
    assert forest.value[forest.roots].sum() + moves.sum() == pytest.approx(logit, abs=1e-3)
    for words, move in factors(score(dict(zip(MEASURES, values, strict=True)))):
        assert words in [group.speaks_for if move > 0 else group.speaks_against for group in GROUPS]
