"""What a running sidecar keeps up by itself: snapshots that follow their index, and models."""

import json
import re
import sys
from pathlib import Path

import pytest
from servers import wait_for
from shop import FIXED, RIGHT, TYPO, open_shop
from support import Sidecar, match

from sidecar.client import Client
from sidecar.corpus import store


def test_a_snapshot_follows_its_index_and_an_alias_that_moves(engine, tmp_path):
    old, new = engine.index(["Leather wallet"]), engine.index(["Linen curtain"])
    alias = engine.alias(old, "live")
    with Sidecar(tmp_path, "--cluster", engine.url, "--index", alias, "--refresh-seconds", 0.2) as sidecar:
        sidecar.wait_until_ready()
        engine.ok("POST", f"/{old}/_doc?refresh", {"title": "Copper kettle"})
        wait_for(lambda: sidecar.suggestions(alias, match("copper ketle")) == ["copper kettle"])
        moves = [{"remove": {"index": old, "alias": alias}}, {"add": {"index": new, "alias": alias}}]
        engine.ok("POST", "/_aliases", {"actions": moves})
        wait_for(lambda: sidecar.suggestions(alias, match("linen curtian")) == ["linen curtain"])
        assert sidecar.log.count("is being built again") == 2
        if sys.platform == "linux":
            maps = Path(f"/proc/{sidecar.pid('corrector 1')}/maps")
            wait_for(lambda: len(set(re.findall(r"/snapshots/.*/(v\d+)/", maps.read_text()))) == 1, 10)


@pytest.fixture(scope="module")
def trained(engine, tmp_path_factory):
    """A sidecar that has trained models by itself, its index, and a way to see what it uses."""
    index, options = open_shop(engine), ["--auto-train=always", "--train-minutes=0.03", "--log-format=json"]
    with (
        Sidecar(
            tmp_path_factory.mktemp("data"), "--cluster", engine.url, "--index", index, *options
        ) as sidecar,
        Client(sidecar.grpc, timeout=30) as client,
    ):
        sidecar.wait_until_ready()
        assert sidecar.suggestions(index, TYPO["query"]) == FIXED
        wait_for(lambda: client.status(index).snapshots[0].device or "not trained" in sidecar.log, 300)
        yield sidecar, index, lambda: client.status(index).snapshots[0]


def test_a_model_is_called_for_a_zero_hit_search_and_not_for_one_with_hits(trained):
    sidecar, index, status = trained
    before = status().model_calls
    assert sidecar.ok("POST", f"/{index}/_search", RIGHT)["hits"]["hits"]
    assert status().model_calls == before
    assert not sidecar.ok("POST", f"/{index}/_search", {"query": match("woolen blnk")})["hits"]["hits"]
    assert status().model_calls > before


def test_a_corrupt_model_is_refused_by_name_and_the_last_one_serves_on(trained):
    sidecar, index, status = trained
    with store.publishing(sidecar.data, index, "model") as folder:
        (folder / "catalog.safetensors").write_bytes(b"cut short")
    wait_for(lambda: status().models_trouble)
    assert str(folder / "catalog.safetensors") in status().models_trouble
    assert status().device and sidecar.suggestions(index, TYPO["query"]) == FIXED


def test_the_json_log_tells_what_happened(trained):
    events = [json.loads(line).get("event") for line in trained[0].log.splitlines()]
    assert {"ready", "snapshot_loaded", "training", "models_loaded"} <= set(events)
    assert events.count("training") == 1


def test_old_models_are_trained_again(engine, trained):
    first, index, _ = trained
    old = store.current(first.data, index, "model")
    with Sidecar(first.data, "--auto-train=always", "--train-minutes=0.01", "--retrain-days=1e-6"):
        wait_for(lambda: store.current(first.data, index, "model") != old, 300)
