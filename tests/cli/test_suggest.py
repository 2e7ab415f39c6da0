"""`suggest`, `build` from a file and `demo`, run as users run them."""

import json
import subprocess
import sys

import pytest
from support import COMMAND, error_line, run


@pytest.fixture
def docs(tmp_path):
    path = tmp_path / "docs.txt"
    path.write_text("Leather wallet\nCarton tape\nCartoon sticker\n无线蓝牙耳机\n", encoding="utf-8")
    return path


def piped(text, *arguments):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], input=text, capture_output=True, check=True
    ).stdout.decode()


def test_json_has_a_line_for_every_query(docs):
    output = piped(
        "\ufeff😀 walet\r\n\ncarton\n蓝牙机耳\n".encode() + b"\xff\n", "suggest", "--docs", docs, "--json"
    )
    first, blank, has_hits, swapped, stray = map(json.loads, output.splitlines())
    [suggestion] = first["suggestions"]
    assert 0.5 < suggestion.pop("score") <= 1
    edits = [{"start": 2, "end": 7, "replacement": "wallet"}]
    assert suggestion == {"text": "😀 wallet", "reason": "spelling", "edits": edits}
    assert blank["suggestions"] == has_hits["suggestions"] == stray["suggestions"] == []
    assert swapped["suggestions"][0]["text"] == "蓝牙耳机"


def test_a_built_snapshot_outlives_a_bad_file_and_follows_the_whitelist(docs, tmp_path):
    place = ["--data", tmp_path, "--index", "shop"]
    assert json.loads(run("build", *place, "--docs", docs, "--json").stdout)["documents"] == 4
    for contents, cause in [(b"", "no documents"), (b"\xc0\xaf", "--encoding")]:
        docs.write_bytes(contents)
        assert cause in error_line(run("build", *place, "--docs", docs))
    assert "→ wallet" in run("suggest", *place, "walet").stdout
    run("whitelist", "add", "walet", *place)
    assert run("suggest", *place, "walet").stdout == "walet\t(no suggestion)\n"


def test_options_come_from_a_file_and_from_variables(docs, tmp_path, monkeypatch):
    config = tmp_path / "didyoumean.toml"
    config.write_text(f"docs = '{docs}'\n")
    monkeypatch.setenv("DIDYOUMEAN_JSON", "1")
    assert json.loads(run("--config", config, "suggest", "walet").stdout)["suggestions"]
    config.write_text("dcos = 'x'\n")
    assert "no command has an option named dcos" in error_line(run("--config", config, "suggest", "x"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--docs FILE"),
        (["--docs", "absent.txt"], "absent.txt"),
        (["--data", "absent", "--index", "a"], "no snapshot"),
    ],
)
def test_missing_input(arguments, cause):
    assert cause in error_line(run("suggest", *arguments, "walet"))


def test_the_demo_corrects_its_examples_and_then_the_users():
    answers = dict(line.split("\t", 1) for line in piped(b"keybord\n", "demo").splitlines() if "\t" in line)
    assert answers.pop("wireless mouse") == "(has hits)"
    assert answers.pop("mallet") == answers.pop("QF-7318") == "(no suggestion)"
    assert answers["keybord"].startswith("→ keyboard")
    assert all(answer.startswith("→") for answer in answers.values())


def test_a_slip_that_users_make_is_known_in_other_queries(tmp_path):
    docs, pairs = tmp_path / "docs.txt", tmp_path / "pairs.tsv"
    docs.write_text("Brown bureau\nOak bureau\n", encoding="utf-8")
    pairs.write_text("brown byooro\tbrown bureau\t4\n", encoding="utf-8")
    place = ["--data", tmp_path, "--index", "shop"]
    for more, answer in [([], "(no suggestion)"), (["--pairs", pairs], "→ oak bureau")]:
        run("build", *place, "--docs", docs, *more)
        assert answer in run("suggest", *place, "oak byooro").stdout


def test_help_loads_no_heavy_library():
    code = "import sys, sidecar.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "torch", "grpc", "aiohttp", "opensearchpy", "redis"}.intersection(loaded.split())
