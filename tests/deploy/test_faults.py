"""The short form of benchmarks/faults.py."""

from contextlib import ExitStack

import pytest
from faults import FAULTS, Rig

SHORT = [name for name in FAULTS if name not in ("nothing", "a sidecar stopped", "a flood of typos")]


@pytest.fixture(scope="module")
def rig(node, tmp_path_factory):
    with ExitStack() as running:
        yield Rig(node, tmp_path_factory.mktemp("data"), running, deadline_ms=1000)


@pytest.mark.parametrize("name", SHORT)
def test_no_search_fails_and_all_recovers(rig, name):
    samples, _ = rig.undergo(FAULTS[name], 0.2)
    assert samples and all(each.answered for each in samples)
