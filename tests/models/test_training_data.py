"""What the models are fed: weights, shared IDs, normalised scripts and synthetic typos."""

import math
import random

import pytest

from sidecar.models import scripts, shared_ids
from sidecar.models.catalog_task import CatalogTask, phrases
from sidecar.models.guide_task import GuideTask
from sidecar.models.presets import PRESETS
from sidecar.models.training_data import TrainingData, query_weights
from sidecar.models.typos import Priors, Typos, romanise

DAY = 86_400


def test_a_query_weighs_by_its_count_and_halves_in_90_days():
    weights = query_weights(
        [("new", 9, 100 * DAY), ("old", 4, 10 * DAY), ("old", 5, 10 * DAY), ("any", 9, None)]
    )
    assert weights == pytest.approx({"new": math.log(10), "old": math.log(10) / 2, "any": math.log(10)}, 1e-3)


@pytest.mark.parametrize(
    ("fields", "languages", "kinds"),
    [
        (["蓝牙耳机"] * 9 + ["iphone"], ["en", "zh"], ["guide"]),
        (["蓝牙耳机", "iphone"], ["en", "zh"], ["guide", "catalog"]),
        (["キーボード"], ["en", "ja"], ["catalog"]),
        (["wallet"], ["en"], ["catalog"]),
    ],
)
def test_the_scripts_choose_the_models(fields, languages, kinds):
    assert TrainingData(fields, {}, languages).kinds() == kinds


def test_a_polyphone_is_read_as_the_log_mostly_has_it():
    assert shared_ids.commonest_readings(["银行", "银行卡", "行走"])["行"] == "hang"
    assert shared_ids.commonest_readings(["银行", "旅行", "行走"])["行"] == "xing"


@pytest.mark.parametrize(
    ("view", "together", "apart"),
    [("phonetic", "蓝篮", "张脏"), ("fuzzy", "张脏", "蓝红"), ("visual", "己已", "蓝一")],
)
def test_shared_ids(view, together, apart):
    clusters = shared_ids.clusters(view, shared_ids.commonest_readings([]))
    assert [any(set(pair) <= set(each) for each in clusters) for pair in (together, apart)] == [True, False]


def test_held_out_queries_are_not_trained_on_and_popular_ones_are():
    queries = {f"耳机{n}": 1.0 + (n >= 1000) for n in range(2000)}
    task = GuideTask(TrainingData(["蓝牙"], queries, ["zh"]), PRESETS["guide"]["small"])
    assert {queries.get(text, 1) for text in task.held_out} == {1}
    assert task.weights.keys().isdisjoint(task.held_out)


@pytest.mark.parametrize(
    ("text", "script", "normalised"),
    [
        ("電気ポット", "mixed", "でんきぽっと"),
        ("写真", "kanji", "しゃしん"),
        ("ﾊﾞｯｸ・ｱｯﾌﾟ!", "katakana", "ばっくあっぷ"),
        ("しゃしん", "hiragana", "しゃしん"),
        ("ＶＰＮ 接続", "mixed", "vpnせつぞく"),
        ("Onna wa tsuyoi", "latin", "おんなはつよい"),
        ("Black+Decker (1/2-in.), drill", "latin", "black+decker 1/2-in drill"),
    ],
)
def test_scripts(text, script, normalised):
    assert (scripts.classify(text), scripts.normaliser(True)(text)) == (script, normalised)


def test_english_is_no_romaji_in_an_english_index():
    assert scripts.normaliser(False)("Tomato") == "tomato"


@pytest.mark.parametrize(
    ("slip", "meant", "typed"),
    [
        ("qwerty", "cat", "xat"),
        ("sound", "cat", "kat"),
        ("flick", "カメラ", "カミラ"),
        ("voicing", "バック", "バッグ"),
        ("kana size", "しゃしん", "しやしん"),
        ("conversion", "零", "霊"),
        ("deletion", "wallet", "walet"),
        ("repetition", "wallet", "waallet"),
        ("transposition", "wallet", "walelt"),
        ("space removal", "oak desk", "oakdesk"),
    ],
)
def test_each_kind_of_slip(slip, meant, typed):
    rng, make = random.Random(0), Typos("零霊").slips[slip]
    assert typed in {make(meant, rng) for _ in range(200)}


def test_digits_never_slip_and_romaji_varies():
    rng, typos = random.Random(0), Typos("")
    assert all("2400" in typos("model 2400 pro", rng) for _ in range(200))
    assert {"toukyou tawaa", "tokyotawa"} <= {romanise("東京タワー", rng) for _ in range(200)}


def test_priors_keep_to_their_context():
    rng = random.Random(0)
    priors = Priors([("まんか", "まんが", 5), ("recive", "receive", 1), ("sofa", "couch", 9)])
    assert [priors(text, rng) for text in ("おんがく", "えいが", "ceiling", "couch")] == [
        "おんかく", "えいが", "ciling", "couch",
    ]  # fmt: skip


def test_identity_pairs_and_real_pairs_are_mixed_in():
    dataset = TrainingData(["sofa bed"], {}, ["en"], [("couch bed", "sofa bed", 1)])
    task, rng = CatalogTask(dataset, PRESETS["catalog"]["small"]), random.Random(0)
    sources = [task.example("sofa bed", rng)[0] for _ in range(100)]
    assert task.model.tokens("sofa bed") in sources
    assert task.model.tokens("couch bed") in sources


def test_long_text_is_learnt_in_phrases():
    text = "Glacier Bay 24 in. Vanity in White with Composite Top"
    assert " ".join(phrases(text, random.Random(0))) == text.replace(".", "")
