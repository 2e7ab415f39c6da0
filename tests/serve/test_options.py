"""Options from variables and a TOML file, and the settings of each index."""

import pytest
import typer
from support import Sidecar, match

from sidecar.cli.main import app
from sidecar.client import Client
from sidecar.lists.editor import Editor
from sidecar.lists.entries import ListKind, make_entry
from sidecar.serve.behaviour import Behaviour, Behaviours, Mode


def options_of(command):
    yield from (each for each in command.params if each.opts[0].startswith("--"))
    for inner in getattr(command, "commands", {}).values():
        yield from options_of(inner)


def test_every_option_is_also_a_variable():
    options = list(options_of(typer.main.get_command(app)))
    assert [each.envvar for each in options] == [
        "DIDYOUMEAN_" + each.opts[0][2:].upper().replace("-", "_") for each in options
    ]


def test_the_command_line_beats_a_variable_which_beats_the_file(tmp_path, monkeypatch):
    (config := tmp_path / "config.toml").write_text(
        'mode = ["codes-*=off", "shadow"]\npolicy = "careful"\nsuggester = "of_the_file"\nrefresh-seconds = 0'
    )
    monkeypatch.setenv("DIDYOUMEAN_CONFIG", str(config))
    monkeypatch.setenv("DIDYOUMEAN_POLICY", "balanced shop=strict")
    monkeypatch.setenv("DIDYOUMEAN_SUGGESTER", "of_the_variable")
    with Sidecar(tmp_path, "--suggester=own") as sidecar, Client(sidecar.grpc, timeout=30) as client:
        sidecar.wait_until_ready()
        shop = client.status("shop")
        assert (shop.mode, shop.policy, shop.suggester) == ("shadow", "strict", "own")
        assert client.status("codes-2").mode == "off"


def test_a_pattern_beats_a_bare_value_and_matches_any_name_of_the_index():
    behaviours = Behaviours.parse(mode=["live=replace", "shadow"])
    assert [behaviours.of(names).mode for names in (["shop-7", "live"], ["other"])] == [
        Mode.REPLACE,
        Mode.SHADOW,
    ]


@pytest.mark.parametrize(
    ("mode", "header", "expected"),
    [
        ("replace", "", "replace"),
        ("replace", "suggest", "suggest"),
        ("replace", "nonsense", "suggest"),
        ("suggest", "replace", "suggest"),
        ("shadow", "suggest", "shadow"),
        ("shadow", "test", "suggest"),
        ("off", "test", "off"),
    ],
)
def test_what_a_header_can_ask_for(mode, header, expected):
    assert Behaviour(Mode(mode)).asked(header).mode is Mode(expected)


@pytest.mark.parametrize("seed", "12")
def test_the_pin_of_the_name_searched_wins_whatever_the_hash_seed(engine, tmp_path, monkeypatch, seed):
    first, second = sorted(engine.index(["lamp", "desk", "sofa"]) for _ in range(2))
    aliases = [f"{name}-{first}" for name in "abcdef"]
    engine.ok("POST", "/_aliases", {"actions": [{"add": {"indices": [second, first], "aliases": aliases}}]})
    pins = [("", "sofa"), (second, "sofa"), (first, "desk"), *((alias, "lamp") for alias in aliases[1:])]
    entries = [make_entry(ListKind.PINNED, "thing", fix, scope=scope) for scope, fix in pins]
    Editor(None, tmp_path).add(entries, by="a test")
    monkeypatch.setenv("PYTHONHASHSEED", seed)
    expected = dict.fromkeys(aliases, "lamp") | {
        aliases[0]: "desk",
        first: "desk",
        f"{second},{first}": "sofa",
    }
    with Sidecar(tmp_path, "--cluster", engine.url, "--index", aliases[0]) as sidecar:
        sidecar.wait_until_ready()
        assert {name: sidecar.suggestions(name, match("thing"))[0] for name in expected} == expected
