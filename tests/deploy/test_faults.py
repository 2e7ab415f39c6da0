"""The short form of benchmarks/faults.py."""

import sys
from contextlib import ExitStack

import pytest
from faults import FAULTS, Rig

LEFT_OUT = ["nothing", "a sidecar stopped", "a flood of typos"]
if sys.platform != "linux":  # They set another process's limits.
    LEFT_OUT += ["a full disk", "input past the limits"]
SHORT = [name for name in FAULTS if name not in LEFT_OUT]


@pytest.fixture(scope="module")
def rig(node, tmp_path_factory):
    with ExitStack() as running:
        yield Rig(node, tmp_path_factory.mktemp("data"), running, deadline_ms=1000)


@pytest.mark.parametrize("name", SHORT)
def test_no_search_fails_and_all_recovers(rig, name):
    samples, _ = rig.undergo(FAULTS[name], 0.2)
    assert samples and all(each.answered for each in samples)
