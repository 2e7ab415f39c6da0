import pytest
from support import error_line, run
from typer.testing import CliRunner

from sidecar.cli.main import app
from sidecar.corpus.build import build_snapshot
from sidecar.correct.corrector import Corrector
from sidecar.errors import UserError
from sidecar.lists.file import FileStore
from sidecar.lists.live import LiveLists
from sidecar.lists.redis import RedisStore


def command(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).stdout


@pytest.fixture
def store(url, tmp_path):
    return ("--redis", url) if url else ("--data", tmp_path / "data")


def test_a_whitelisted_name_is_kept_while_its_neighbour_is_fixed(url, store, tmp_path):
    titles = ["Flicker leather wallet"] * 3 + ["Steel kettle", "Desk lamp", "Wireless mouse"]
    corrector = Corrector(build_snapshot([title] for title in titles))
    live = LiveLists(FileStore(tmp_path / "data"), RedisStore(url) if url else None)

    def best():
        live.refresh()
        rules = live.current.rules(["shop"])
        return (
            Corrector(corrector.corpus, hit_check=False).correct("flickr lether wallet", rules=rules)[0].text
        )

    assert best() == "flicker leather wallet"
    command("whitelist", "add", "Flickr", *store)
    assert best() == "flickr leather wallet"


@pytest.mark.parametrize("name", ["whitelist", "pinned", "blocked", "never-suggest"])
def test_export_and_import_round_trip(name, store, tmp_path):
    terms = ["=cmd|' /C calc'!A0", "Big, Co", "@home", "篮牙"]
    command(name, "add", *terms, "--note", "+1", "--expires", "30d", "--index", "shop", *store)
    command(name, "remove", *terms[: 2 if name == "blocked" else 1], *store)
    exported = command(name, "export", "--all", *store)
    assert ",'=cmd" in exported and ",'+1" in exported and ",=" not in exported
    (file := tmp_path / "export.csv").write_text(exported, encoding="utf-8")
    command(name, "import", file, "--data", tmp_path / "other")
    assert command(name, "export", "--all", "--data", tmp_path / "other") == exported


@pytest.mark.parametrize(
    "name, content",
    [
        ("terms.txt", "# our names\nBig, Co\r\n\r\n flickr \r\n"),
        ("terms.csv", 'Brands\n\nNote;Term;Count\n;Big, Co;1.250\nours;"flickr";0.0\n'),
        ("terms.json", '["Big, Co", "flickr"]'),
    ],
)
def test_import_takes_what_people_save(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode("utf-8-sig"))
    assert command("whitelist", "import", tmp_path / name, "--data", tmp_path) == "Added 2.\n"
    assert command("whitelist", "list", "--data", tmp_path) == "Big, Co\nflickr\n"


def test_one_bad_line_refuses_an_import(tmp_path):
    (file := tmp_path / "terms.txt").write_text("flickr\n" + "x" * 257)
    message = error_line(run("whitelist", "import", file, "--data", tmp_path))
    assert message.endswith("line 2: a term must have 1 to 256 characters")
    assert command("whitelist", "list", "--data", tmp_path) == ""


@pytest.mark.parametrize("expiry", ["soon", "60000", "2020-01-01", "01/02/2090"])
def test_an_unclear_or_past_expiry_is_refused(tmp_path, expiry):
    with pytest.raises(UserError, match="expiry"):
        command("whitelist", "add", "flickr", "--expires", expiry, "--data", tmp_path)


def test_a_list_prints_in_an_ascii_locale(tmp_path, monkeypatch):
    command("whitelist", "add", "篮牙", "--data", tmp_path)
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert run("whitelist", "list", "--data", tmp_path).stdout == "篮牙\n"


def test_harvest_code_from_cron(store, tmp_path):
    (tree := tmp_path / "shop").mkdir()
    (tree / "main.py").write_text("zorblax = 1")
    harvest = ["whitelist", "harvest-code", tree, *store]
    assert command(*harvest, "--dry-run") == "+ whitelist zorblax\tin main.py\nDry run: added 1.\n"
    assert command("whitelist", "list", *store) == ""
    assert command(*harvest).endswith(": added 1.\n") and command(*harvest).endswith(": no change.\n")
    (tree / "main.py").write_text("quorvex = 1")
    assert command(*harvest).endswith(": added 1, removed 1.\n")
    assert command("whitelist", "list", *store) == "quorvex\n"
    assert f"harvest code:{tree}: added 1, removed 1" in command("lists", "log", *store)


def test_harvest_logs_and_review(store, tmp_path):
    visit = "{0},wireles,0,0\n{0},wireless,9,1\n{0},zephyrix,2,0\n"
    (log := tmp_path / "log.csv").write_text("user,query,hits,clicks\n" + "".join(map(visit.format, "abcde")))
    command("whitelist", "harvest-logs", log, "--write-pairs", tmp_path / "pairs.tsv", *store)
    assert command("whitelist", "list", *store) == "zephyrix\n"
    assert (tmp_path / "pairs.tsv").read_text() == "typed\tmeant\tcount\nwireles\twireless\t5\n"
    [proposal] = command("review", "list", *store).splitlines()
    assert proposal.startswith("pinned\twireles → wireless")
    command("review", "approve", "wireles", "--pin", *store)
    assert command("whitelist", "harvest-logs", log, *store).endswith(": no change.\n")
    assert command("pinned", "list", *store) == "wireles\twireless\n"
    assert command("review", "list", *store) == ""


def test_an_emptied_log_retires_nothing(tmp_path):
    (log := tmp_path / "log.csv").write_text("query,users,hits\nzephyrix,9,2\n")
    command("whitelist", "harvest-logs", log, "--data", tmp_path)
    log.write_text("")
    with pytest.raises(UserError, match="holds no queries"):
        command("whitelist", "harvest-logs", log, "--data", tmp_path)
    assert command("whitelist", "list", "--data", tmp_path) == "zephyrix\n"


@pytest.mark.parametrize("scope", [[], ["--index", "shop"]])
def test_a_harvest_asks_the_snapshot_and_takes_a_misspelling_back(tmp_path, scope):
    (log := tmp_path / "log.csv").write_text("query,users,hits\nfixtur,9,2\nzephyrixx,9,2\n")
    (docs := tmp_path / "docs.txt").write_text("Fixtur album\nZephyrix lamp\n")
    harvest, where = ["whitelist", "harvest-logs", log], ["--data", tmp_path, *scope]
    command(*harvest, *where)
    assert command("whitelist", "list", *where) == "zephyrixx\n"
    command("build", "--docs", docs, "--data", tmp_path, "--index", "shop")
    command(*harvest, *where)
    assert command("whitelist", "list", *where) == "fixtur\n"
    assert "no document holds it" in command("review", "list", *where)


def test_a_pin_holds_anywhere_until_that_is_taken_off(tmp_path):
    (docs := tmp_path / "docs.txt").write_text("Gold necklace\nNeckless sweater\n")
    where = ["--data", tmp_path, "--index", "shop"]
    command("build", "--docs", docs, *where)
    command("pinned", "add", "choker", "necklace", "--anywhere", *where)
    command("pinned", "add", "choker", "necklace", "--note", "slang", *where)
    assert "gold necklace" in command("suggest", "gold choker", *where)
    (file := tmp_path / "pins.csv").write_text(command("pinned", "export", *where), encoding="utf-8")
    command("pinned", "add", "choker", "necklace", "--no-anywhere", *where)
    assert "gold necklace" not in command("suggest", "gold choker", *where)
    assert command("pinned", "import", file, *where) == "Changed 1.\n"
    assert "gold necklace" in command("suggest", "gold choker", *where)


def test_a_command_warns_of_an_entry_that_users_will_not_see(tmp_path):
    def warning(*arguments):
        return CliRunner().invoke(app, [*arguments, "--data", str(tmp_path)]).stderr

    (docs := tmp_path / "docs.txt").write_text("Leather wallet\n")
    command("build", "--docs", docs, "--data", tmp_path, "--index", "shop")
    assert "No index named Shop is known here, only shop" in warning("whitelist", "add", "a1", "--index=Shop")
    assert warning("blocked", "add", "wlt", "wallet") == warning("pinned", "add", "purse", "wallet") == ""
    assert "the pair is blocked" in warning("pinned", "add", "wlt", "wallet", "--index=shop")
    assert "no document matches couch" in warning("pinned", "add", "sofa", "couch")
    assert "purse → wallet was already listed" in warning("pinned", "add", "PURSE", "leather wallet")


def test_the_log_has_old_and_new_values_and_an_id_to_undo_by(store):
    command("pinned", "add", "wlt", "wallet", *store)
    command("pinned", "add", "wlt", "walnut", *store)
    logged = command("lists", "log", "--search", "walnut", *store)
    assert "fix: wallet → walnut" in logged
    assert command("lists", "undo", logged.splitlines()[0].split()[-1], *store) == "Changed 1.\n"
    assert command("pinned", "list", *store) == "wlt\twallet\n"
