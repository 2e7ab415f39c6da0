import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
import servers
from redis import Redis

from sidecar.errors import UserError
from sidecar.languages import languages_of
from sidecar.lists.editor import Editor
from sidecar.lists.entries import EntryState, ListKind, make_entry
from sidecar.lists.file import FileStore
from sidecar.lists.live import LiveLists
from sidecar.lists.redis import Lost, RedisStore
from sidecar.text.tokens import tokenize


def terms(*names, **details):
    return [make_entry(ListKind.WHITELIST, name, **details) for name in names]


def listed(editor):
    return [entry.term for entry in editor.entries(ListKind.WHITELIST)]


def replica(folder, url):
    return LiveLists(FileStore(folder), RedisStore(url) if url else None)


def protects(live, term, *names):
    return bool(live.current.rules(names).whitelist.spans(tokenize(term)))


def refreshed(*replicas):
    for live in replicas:
        live.refresh()
    return replicas


def test_two_replicas_follow_every_list(editor, url, tmp_path):
    replicas = refreshed(
        replica(tmp_path / "data", url), replica(tmp_path / ("other" if url else "data"), url)
    )
    editor.add([*terms("walet"), *terms("ketle", scope="shop"), make_entry(ListKind.NEVER, "rival")])
    editor.add([make_entry(ListKind.PINNED, "teh", "the"), make_entry(ListKind.BLOCKED, "lamb", "lamp")])
    for live in refreshed(*replicas):
        rules = live.current.rules(["blog"])
        assert protects(live, "walet") and protects(live, "ketle", "shop") and not protects(live, "ketle")
        assert rules.pinned("teh", languages_of()).text == "the"
        assert rules.forbids("rivl", "rival") and rules.forbids("lamb", "lamp")
    editor.remove(
        [*terms("WALET"), make_entry(ListKind.PINNED, "teh"), make_entry(ListKind.BLOCKED, "lamb", "lamp")]
    )
    for live in refreshed(*replicas):
        rules = live.current.rules([])
        assert not (
            protects(live, "walet") or rules.pinned("teh", languages_of()) or rules.forbids("lamb", "lamp")
        )


def test_an_index_pin_beats_a_global_one(editor, url, tmp_path):
    editor.add(
        [make_entry(ListKind.PINNED, "teh", "the"), make_entry(ListKind.PINNED, "teh", "tea", scope="shop")]
    )
    [live] = refreshed(replica(tmp_path / "data", url))
    assert [live.current.rules([name]).pinned("teh", languages_of()).text for name in ("shop", "blog")] == [
        "tea",
        "the",
    ]


def test_a_change_is_applied_without_reading_the_rest(editor, url, tmp_path, monkeypatch):
    editor.add(terms(*(f"name{i}" for i in range(2500))))
    [live] = refreshed(replica(tmp_path / "data", url))
    for store in (FileStore, RedisStore):
        monkeypatch.delattr(store, "scan")
    editor.add(terms(*(f"other{i}" for i in range(2500))))
    editor.remove(terms("name7"))
    live.refresh()
    assert protects(live, "other2499") and protects(live, "name8") and not protects(live, "name7")


def test_a_replica_that_missed_more_than_the_feed_keeps_reloads(editor, url, tmp_path, monkeypatch):
    for module in ("file", "redis"):
        monkeypatch.setattr(f"sidecar.lists.{module}.KEPT_STEPS", 2)
    editor.add(terms("walet"))
    [live] = refreshed(replica(tmp_path / ("other" if url else "data"), url))
    editor.remove(terms("walet"))
    for term in ("ketle", "lmap", "chiar"):
        editor.add(terms(term))
    assert len(editor.store.steps(0, 100)) == 2
    live.refresh()
    assert protects(live, "ketle") and not protects(live, "walet")


def test_an_entry_lapses_with_no_change_to_the_store(editor, url, tmp_path, monkeypatch):
    later = time.time() + 3600
    editor.add([*terms("walet", expires=later), make_entry(ListKind.PINNED, "teh", "the", expires=later)])
    [live] = refreshed(replica(tmp_path / "data", url))
    assert protects(live, "walet")
    monkeypatch.setattr(time, "time", lambda: later + 1)
    assert not (protects(live, "walet") or live.current.rules([]).pinned("teh", languages_of()))
    assert listed(editor) == [] and editor.page(ListKind.WHITELIST).total == 0


def test_concurrent_edits_are_all_kept_and_logged(editor, url, tmp_path):
    names = [f"term{i:02}" for i in range(24)]
    live, done = replica(tmp_path / "data", url), Event()

    def keep_up():
        while not done.wait(0.002):
            live.refresh()

    with ThreadPoolExecutor(5) as pool:
        follower = pool.submit(keep_up)
        try:
            list(pool.map(lambda name: Editor(url, tmp_path / "data").add(terms(name), by=name), names))
        finally:
            done.set()
        follower.result()
    live.refresh()
    assert listed(editor) == sorted(change.by for change in editor.changes()) == names
    assert all(protects(live, name) for name in names)


def test_a_change_is_all_or_nothing_and_a_repeat_is_not_logged(editor):
    editor.add(terms("walet", scope="shop"), by="ann")
    editor.add(terms("walet", scope="shop"), by="bob")
    with pytest.raises(UserError, match="needs its fix"):
        editor.add([*terms("ketle"), make_entry(ListKind.PINNED, "teh")])
    [change] = editor.changes()
    assert (change.by, change.added, change.examples) == ("ann", 1, ("+ whitelist walet (shop)",))
    assert listed(editor) == ["walet"]


def test_pages_and_search(editor):
    editor.add([*terms(*(f"Name{i:02}" for i in range(30))), *terms("50%_off", "篮牙", scope="named")])
    editor.add([make_entry(ListKind.PINNED, "teh", "Kettle")])
    editor.remove(terms("name29"))

    def page(kind=ListKind.WHITELIST, **options):
        entries, total = editor.page(kind, **options)
        return [entry.term for entry in entries], total

    assert page(offset=10, limit=2) == (["Name10", "Name11"], 31)
    assert page(offset=99) == ([], 31)
    assert page(search="ＮＡＭＥ2", limit=1) == (["Name20"], 9)
    assert page(search="%_") == (["50%_off"], 1)
    assert page(search="named") == page(search="white") == page(search="' OR 1 --") == ([], 0)
    assert page(scope="named") == page(None, scope="named") == (["50%_off", "篮牙"], 2)
    assert page(ListKind.PINNED, search="kettle") == (["teh"], 1)
    assert page(state=EntryState.REMOVED) == (["Name29"], 1)


def test_redis_restarts_empty(tmp_path):
    port = servers.free_port()
    url = f"redis://127.0.0.1:{port}"
    one, two, admin = replica(tmp_path / "one", url), replica(tmp_path / "two", url), Editor(url, None)
    with pytest.raises(UserError, match="cannot use Redis"):
        one.refresh()
    assert one.current is None
    with servers.redis(port):
        admin.add(terms("walet", "lmap"), by="ann")
        refreshed(two)
        admin.remove(terms("lmap"))
        refreshed(one)
    restarted = replica(tmp_path / "one", url)
    with pytest.raises(UserError, match="cannot use Redis"):
        restarted.refresh()
    assert protects(restarted, "walet") and listed(Editor(url, tmp_path / "one")) == ["walet"]
    with servers.redis(port):
        admin.add(terms("ketle"))  # before any sidecar has noticed
        newcomer = replica(tmp_path / "new", url)
        for live in (one, two, newcomer):
            with pytest.raises(Lost):
                live.refresh()
        assert newcomer.current is None and protects(one, "walet") and "lists restore" in one.problem
        with pytest.raises(Lost):
            admin.add(terms("chiar"))
        with pytest.raises(UserError, match="has a newer copy"):
            Editor(url, tmp_path / "two").restore()
        assert Editor(url, tmp_path / "one").restore().added == 1
        assert Editor(url, tmp_path / "one").restore() is None
        admin.add(terms("chiar"))
        assert listed(admin) == ["chiar", "ketle", "walet"]
        assert [change.action for change in admin.changes()] == ["add", "restore", "add", "remove", "add"]
        for live in refreshed(one, two, newcomer):
            assert all(protects(live, term) for term in listed(admin))
            assert not protects(live, "lmap") and not live.problem


@pytest.mark.parametrize("written_since", [0, 1, 3])
def test_redis_comes_back_older_than_it_was(redis_url, tmp_path, written_since):
    client, admin, live = Redis.from_url(redis_url), Editor(redis_url, tmp_path), replica(tmp_path, redis_url)
    admin.add(terms("walet", "lmap"))
    saved = {key: client.dump(key) for key in client.keys()}  # noqa: SIM118
    admin.remove(terms("lmap"))
    live.refresh()
    client.flushall()
    for key, dump in saved.items():
        client.restore(key, 0, dump)
    new = [f"new{i}" for i in range(written_since)]
    for name in new:
        Editor(redis_url, None).add(terms(name))
    with pytest.raises(Lost):
        live.refresh()
    admin.restore()
    live.refresh()
    assert listed(admin) == [*new, "walet"] and not protects(live, "lmap")


def test_a_copy_can_be_given_up(redis_url, tmp_path):
    Editor(None, tmp_path).add(terms("stale"))
    Editor(redis_url, None).add(terms("walet"))
    live = replica(tmp_path, redis_url)
    with pytest.raises(Lost):
        live.refresh()
    with pytest.raises(UserError, match="--force"):
        Editor(redis_url, None).restore()
    Editor(redis_url, None).restore(force=True)
    live.refresh()
    assert protects(live, "walet") and not protects(live, "stale")


def test_a_change_is_in_a_copy_before_it_is_called_done(redis_url, tmp_path, monkeypatch):
    monkeypatch.setattr("sidecar.lists.redis._SAVE_SECONDS", 120)
    [live] = refreshed(replica(tmp_path, redis_url))
    with ThreadPoolExecutor() as pool:
        adding = pool.submit(Editor(redis_url, None).add, terms("walet"))
        servers.wait_for(RedisStore(redis_url).head)
        assert not adding.done()
        live.refresh()
    assert listed(Editor(None, tmp_path)) == ["walet"]


def test_a_copy_is_not_edited_until_it_is_detached(redis_url, tmp_path):
    refreshed(replica(tmp_path, redis_url))
    with pytest.raises(UserError, match="is a copy"):
        Editor(None, tmp_path).add(terms("walet"))
    FileStore(tmp_path).detach()
    assert Editor(None, tmp_path).add(terms("walet")).added == 1


def test_redis_is_followed_when_the_copy_is_damaged(redis_url, tmp_path):
    (tmp_path / "lists.sqlite").write_text("no database" * 20)
    Editor(redis_url, None).add(terms("walet"))
    live = replica(tmp_path, redis_url)
    with pytest.raises(UserError, match="damaged"):
        live.refresh()
    assert protects(live, "walet")


def test_a_file_of_a_later_format_is_never_overwritten(tmp_path):
    path = tmp_path / "lists.sqlite"
    db = sqlite3.connect(path)
    db.execute("PRAGMA user_version = 2")
    db.close()
    before = path.read_bytes()
    with pytest.raises(UserError, match="format 2"):
        Editor(None, tmp_path).add(terms("walet"))
    assert path.read_bytes() == before
