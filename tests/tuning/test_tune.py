"""Tuning from pairs, lists and verdicts, and what keeps bad labels from doing harm."""

import json
import random

import pytest
from plurals import KNOWN, TITLES, UNSEEN, fix, plural, typo
from support import error_line, open_to_others, run, stored_bytes

from sidecar.cli.local import Local
from sidecar.cli.sources import publish_from_file
from sidecar.corpus import store
from sidecar.errors import UserError
from sidecar.lists.editor import Editor
from sidecar.lists.entries import ListKind, make_entry
from sidecar.quality import audit
from sidecar.quality.events import EmptySearch, ShownOffer
from sidecar.quality.forgetting import TextsToForget, forget_in_journal
from sidecar.quality.journal import Journal
from sidecar.quality.location import open_store
from sidecar.tuning.due import is_due
from sidecar.tuning.labels import Label, Source, labels_of
from sidecar.tuning.store import TuningStore, path_of, read
from sidecar.tuning.tune import tune
from sidecar.tuning.undo import undo

TYPOS = [(typo(noun), fix(noun), 1) for noun in KNOWN[:40]]
AS_MEANT = [(plural(noun), plural(noun), 1) for noun in KNOWN[40:80]]


def build(data):
    data.mkdir(exist_ok=True)
    (docs := data.parent / "docs.txt").write_text("\n".join(TITLES))
    publish_from_file(data, "shop", docs)
    return data


@pytest.fixture
def data(tmp_path):
    return build(tmp_path / "data")


def tuned(data, pairs=None, redis=None):
    return tune(data, "shop", open_store(redis, data), redis, "test", {Source.PAIRS: pairs} if pairs else {})


def mended(data):
    """How many of 20 unseen typos, and of 20 unseen plurals."""
    corrector, rules = Local(data=data, index="shop").open()
    return tuple(
        sum(bool(corrector.correct(slip(n), rules=rules)) for n in UNSEEN) for slip in (typo, plural)
    )


def search(data, texts):
    journal = Journal(open_store(None, data))
    for text in texts:
        journal.record(EmptySearch(index="shop", typed=text))
    journal.flush()


def test_pairs_teach_other_queries_outlive_a_rebuild_and_can_be_taken_back(data, tmp_path):
    assert mended(data) == (20, 20)
    (pairs := tmp_path / "pairs.tsv").write_text("".join(f"{a}\t{b}\n" for a, b, _ in TYPOS + AS_MEANT))
    at = ["--data", data, "--index", "shop"]
    outcome = json.loads(run("tune", *at, "--pairs", pairs, "--json").stdout)
    assert outcome["live"] and outcome["errors_after"] < 5 < 35 < outcome["errors_before"]
    assert mended(build(data)) == (20, 0) and not open_to_others(data)
    assert "shop was tuned on" in run("report", *at).stdout
    assert not tuned(data).live
    assert "the ranker as it ships" in run("tune", *at, "--undo").stdout
    assert mended(data) == (20, 20)
    assert [each.action for each in Editor(None, data).changes()] == ["undo tuning", "tune"]
    assert "no tuning" in error_line(run("tune", *at, "--undo"))


@pytest.mark.parametrize("shift", [0, 1])
def test_shuffled_labels_change_nothing(data, shift):
    """At random a typo is labelled as meant, or with its own fix or another's."""
    rng = random.Random(0)
    shuffled = [(typo(n), rng.choice([typo(n), fix(KNOWN[i - shift])]), 1) for i, n in enumerate(KNOWN)]
    outcome = tuned(data, shuffled)
    assert not outcome.live and "set aside" in outcome.notes[0]
    assert tuned(data, TYPOS + AS_MEANT).sources == {"pairs": 80}


def test_blocks_alone_teach_nothing_and_beside_traffic_only_their_own_kind(data):
    Editor(None, data).add([make_entry(ListKind.BLOCKED, plural(noun), fix(noun)) for noun in KNOWN[:40]])
    outcome = tuned(data)
    assert not outcome.live and "one-sided" in outcome.notes[0]
    search(data, map(typo, KNOWN))
    assert tuned(data).live and mended(data) == (20, 0)


def test_a_few_mistakes_do_not_silence_a_kind_that_is_mostly_right(data):
    Editor(None, data).add([make_entry(ListKind.BLOCKED, typo(noun), fix(noun)) for noun in KNOWN[:25]])
    search(data, map(typo, KNOWN))
    tuned(data)
    assert mended(data)[0] == 20


def test_a_list_beats_the_tuning(data):
    tuned(data, TYPOS + AS_MEANT)
    pin, block = (plural(UNSEEN[0]), fix(UNSEEN[0])), (typo(UNSEEN[0]), fix(UNSEEN[0]))
    Editor(None, data).add([make_entry(ListKind.PINNED, *pin), make_entry(ListKind.BLOCKED, *block)])
    corrector, rules = Local(data=data, index="shop").open()
    offered = [[each.text for each in corrector.correct(typed, rules=rules)] for typed, _ in (pin, block)]
    assert offered[0] == [pin[1]] and block[1] not in offered[1]


def test_redis_carries_a_tuning_and_its_undoing_to_another_folder(data, tmp_path, redis_url):
    other = build(tmp_path / "other")
    assert tuned(data, TYPOS + AS_MEANT, redis_url).live
    TuningStore(redis_url).sync(store.index_folder(other, "shop"))
    assert mended(other) == (20, 0)
    undo(other, "shop", redis_url, "test")
    TuningStore(redis_url).sync(store.index_folder(data, "shop"))
    assert mended(data) == (20, 20)


def test_it_is_due_when_enough_is_new_and_not_after_an_undo(data):
    def pin(nouns):
        Editor(None, data).add([make_entry(ListKind.PINNED, typo(noun), fix(noun)) for noun in nouns])
        return is_due(data, "shop", None, None)

    tuned(data, TYPOS + AS_MEANT)
    assert [pin(KNOWN[100:119]), pin(KNOWN[119:120])] == [False, True]
    undo(data, "shop", None, "test")
    assert not pin(KNOWN[120:])


def test_the_most_trusted_source_labels_a_query(data):
    journal, editor = Journal(open_store(None, data)), Editor(None, data)
    journal.record(EmptySearch(index="shop", typed="Cup", near_miss=ShownOffer("cap", 0.4)))
    journal.flush()
    [near_miss] = audit.sample(journal.store).near_misses
    audit.judge(journal.store, editor, "", near_miss.number, "wrong", "", "test")
    editor.add(
        [make_entry(ListKind.PINNED, "wlt", "wallet"), make_entry(ListKind.PINNED, "a", "b", scope="x")]
    )
    tuned(data, [("cup", "cap", 1), ("cup", "cub", 1), ("wlt", "wilt", 1), ("ann@example.com", "ann", 1)])
    assert labels_of(journal.store, editor, "shop") == [
        Label("Cup", Source.VERDICTS, ("cub",), ("cap",)),
        Label("wlt", Source.LISTS, ("wallet",)),
    ]


def test_forget_erases_the_given_pairs_and_a_tuning_holds_no_text(data):
    tuned(data, [*TYPOS, *AS_MEANT, ("quixby zelda", "quixby zelda", 1)])
    assert forget_in_journal(open_store(None, data), TextsToForget(["quixby"])) == 1
    assert b"quixby" not in stored_bytes(data) + repr(read(store.index_folder(data, "shop"))).encode()


def test_a_damaged_tuning_is_refused_by_name(data):
    tuned(data, TYPOS + AS_MEANT)
    path = path_of(store.index_folder(data, "shop"))
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(UserError, match=path.parent.name):
        tuned(data)
