import json

from support import error_line, run

PAIRS = [
    ("walet", "wallet"),  # fixed
    ("篮牙耳机", "蓝牙耳机"),  # fixed
    ("leahter", "feather"),  # fixed wrongly
    ("篮牙耳机多少钱", "蓝牙耳机多少钱"),  # the fix has no hits
    ("wallet", "Wallet"),  # passed through
    ("kettel", "kettel"),  # changed, though it was right
]


def test_figures_with_and_without_the_hit_check(tmp_path):
    docs, pairs, place = (
        tmp_path / "docs.txt",
        tmp_path / "pairs.tsv",
        ["--data", tmp_path, "--index", "shop"],
    )
    docs.write_text("Leather wallet\nCopper kettle\n无线蓝牙耳机\n", encoding="utf-8")
    pairs.write_text("".join(f"{typed}\t{right}\n" for typed, right in PAIRS), encoding="utf-8")
    assert "no snapshot" in error_line(run("eval", pairs, *place))
    run("build", *place, "--docs", docs)
    report = json.loads(run("eval", pairs, *place, "--json").stdout)
    assert [report[name] for name in ("precision", "recall", "f1", "exact_match", "pass_through")] == [
        0.5
    ] * 5
    assert report["cer"] == round((1 + 1 + 2) / 36, 4)
    assert {script: row["recall"] for script, row in report["by_script"].items()} == {
        "han": 0.5,
        "latin": 0.5,
    }
    assert report["worst"][-1]["typed"] == "篮牙耳机多少钱"
    assert json.loads(run("eval", pairs, *place, "--json", "--no-hit-check").stdout)["recall"] == 0.75
    assert "wanted feather\tgot leather" in run("eval", pairs, *place).stdout
