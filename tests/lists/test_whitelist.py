from concurrent.futures import ThreadPoolExecutor

import pytest
from redis import Redis
from servers import free_port
from support import error_line, run

from sidecar.errors import UserError
from sidecar.lists.entries import Key, added_by_hand, whitelist_keys, whitelisted
from sidecar.lists.file import FileStore, whitelist_terms
from sidecar.lists.live import LiveLists
from sidecar.lists.redis import RedisStore
from sidecar.text.tokens import tokenize


@pytest.fixture(params=["--data", "--redis"])
def place(request, tmp_path):
    """The options that name a store, and that store."""
    if request.param == "--data":
        return ["--data", tmp_path / "new"], FileStore(tmp_path / "new")
    url = request.getfixturevalue("redis_url")
    return ["--redis", url], RedisStore(url)


def add(store, term, scope=""):
    store.change(added_by_hand(whitelist_keys([term], scope)), [])


def protects(live, term, *names):
    return bool(list(live.current.rules(names).whitelist.spans(tokenize(term))))


def test_add_list_remove(place):
    def whitelist(*arguments):
        result = run("whitelist", *arguments, *place[0])
        assert result.returncode == 0, result.stderr
        return result.stdout.splitlines()

    assert whitelist("list") == []
    whitelist("add", "walet", "篮牙", " Big  Co ")
    whitelist("add", "ketle", "--index", "shop")
    whitelist("remove", "walet", "absent")
    assert whitelist("list") == ["Big Co", "篮牙"]
    assert whitelist("list", "--index", "shop", "--json") == ['["Big Co", "ketle", "篮牙"]']


def test_lists_and_details_of_a_later_version_are_kept(place):
    store, later = place[1], {Key("pinned", "shop", "teh"): {"to": "the", "expires": 5}}
    store.change(later, [])
    add(store, "walet")
    assert later.items() <= store.read().items()
    assert whitelisted(store.read(), ["shop"]) == ["walet"]


def test_no_concurrent_change_is_lost(place):
    terms = [f"term{i:02}" for i in range(20)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda term: add(place[1], term), terms))
    assert whitelisted(place[1].read(), []) == terms


def test_a_sidecar_follows_changes(place, tmp_path):
    options, store = place
    live = LiveLists(FileStore(tmp_path / "new"), store if "--redis" in options else None)
    live.refresh()
    assert not protects(live, "walet")
    add(store, "walet")
    add(store, "ketle", "shop")
    live.refresh()
    assert [protects(live, "walet"), protects(live, "ketle"), protects(live, "ketle", "shop")] == [
        True,
        False,
        True,
    ]
    assert whitelist_terms(tmp_path / "new", "shop") == ["ketle", "walet"]
    store.change({}, whitelist_keys(["walet"], ""))
    live.refresh()
    assert not protects(live, "walet")


def test_the_last_good_copy_outlasts_a_dead_or_emptied_redis(redis_url, tmp_path):
    def started(url):
        return LiveLists(FileStore(tmp_path), RedisStore(url))

    dead = started(f"redis://127.0.0.1:{free_port()}")
    with pytest.raises(UserError):
        dead.refresh()
    assert dead.current is None
    add(RedisStore(redis_url), "walet")
    running = started(redis_url)
    running.refresh()
    with pytest.raises(UserError):
        dead.refresh()
    Redis.from_url(redis_url).flushall()
    for live in (running, restarted := started(redis_url)):
        live.refresh()
    assert all(protects(live, "walet") for live in (dead, running, restarted))


@pytest.mark.parametrize(("contents", "message"), [("{", "damaged"), ('{"format": 2}', "format 2")])
def test_a_file_that_cannot_be_read_is_never_overwritten(tmp_path, contents, message):
    (tmp_path / "lists.json").write_text(contents)
    assert message in error_line(run("whitelist", "add", "walet", "--data", tmp_path))
    assert (tmp_path / "lists.json").read_text() == contents


def test_refusals(tmp_path):
    assert "--redis URL or --data DIR" in error_line(run("whitelist", "list"))
    for term in (" ", "x" * 257):
        assert "1 to 256 characters" in error_line(run("whitelist", "add", term, "--data", tmp_path))
    line = error_line(run("whitelist", "list", "--redis", f"redis://:s3cret@127.0.0.1:{free_port()}"))
    assert "cannot use Redis" in line and "s3cret" not in line
