"""Gradient-boosted trees, as plain arrays. tools/train_ranker.py makes them."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidecar.kernels import Floats, Ints, Kernel, helper

LEAF = -1


class Trees(NamedTuple):
    """All but `roots` are by node."""

    roots: Ints
    measure: Ints
    """The one that it tests, or `LEAF`."""
    threshold: Floats
    left: Ints
    """The child for a value up to the threshold. The other child follows it."""
    value: Floats
    """Its share of the logit. That of an inner node is the mean of its leaves'."""


@cache
def shipped() -> tuple[list[str], Trees]:
    """With the names of the measures, in the order in which the trees number them."""
    with files("sidecar.correct.rank").joinpath("trees.npz").open("rb") as file, np.load(file) as arrays:
        return arrays["names"].tolist(), Trees(*(arrays[name] for name in Trees._fields))


def leaves_of(trees: Trees, measures: NDArray[np.float32]) -> Ints:
    """For many candidates at once: by candidate and tree, the leaf that it reaches."""
    leaves = np.empty((len(measures), len(trees.roots)), np.int32)
    _descend(trees, measures, leaves)
    return leaves


@helper
def _child(trees: Trees, node: int, measures: Floats) -> int:
    return int(trees.left[node]) + int(measures[trees.measure[node]] > trees.threshold[node])


@Kernel
def _descend(trees: Trees, measures: Floats, leaves: Ints) -> None:
    for i in range(len(measures)):
        for tree, root in enumerate(trees.roots):
            node = int(root)
            while trees.measure[node] != LEAF:
                node = _child(trees, node, measures[i])
            leaves[i, tree] = node


@Kernel
def evaluate(trees: Trees, measures: Floats) -> tuple[float, NDArray[np.float64]]:
    """The logit, and by measure how far the tests on it moved the logit."""
    total, moves = 0.0, np.zeros(len(measures))
    for root in trees.roots:
        node = int(root)
        while trees.measure[node] != LEAF:
            child = _child(trees, node, measures)
            moves[trees.measure[node]] += trees.value[child] - trees.value[node]
            node = child
        total += float(trees.value[node])
    return total, moves
