"""A quantity stays as typed, whoever proposes another, and its neighbours are still mended."""

from types import SimpleNamespace

import pytest

from sidecar.corpus.build import build_snapshot
from sidecar.correct.corrector import Corrector
from sidecar.correct.suggestion import Matching

OTHER_QUANTITY = [
    ("levothyroxine 50 mg", "levothyroxine 50 mcg"),
    ("levothyroxine 50 mgc", "levothyroxine 50 mcg"),
    ("levothyroxine 50 meg", "levothyroxine 50 mcg"),
    ("biotin 50 milligrams", "biotin 50 micrograms"),
    ("syrup two oz", "syrup two fl"),
    ("ｓｙｒｕｐ ５ ｍｌ", "syrup 5 mg"),
    ("henry viii biography", "henry vii biography"),
    ("henry vix biography", "henry vii biography"),
    ("bowl xlii highlights", "bowl xlix highlights"),
    ("cotton shirt xxl", "cotton shirt xl"),
    ("cotton shirt xxs", "cotton shirt xxl"),
    ("sixteen candles", "sixty candles"),
    ("thirteenth floor", "thirtieth floor"),
    ("第三章 安全规范", "第二章 安全规范"),
    ("第三章安全规范", "第十三章安全规范"),
    ("第章安全规范", "第二章安全规范"),
    ("第三章安全规范", "第三节安全规范"),
    ("disizhang", "第十章"),
    ("四念级数学课本", "三年级数学课本"),
    ("东北大米5千克装", "东北大米5毫克装"),
    ("东北大米五斤装", "东北大米五升装"),
    ("星际探险队四", "星际探险队"),
    ("星の旅人 第Ⅲ部", "星の旅人 第Ⅱ部"),
    ("星の旅人Ⅴ", "星の旅人Ⅹ"),
    ("ほしのたびびとだいさんかん", "星の旅人第二巻"),
    ("さくらまちごちょうめ", "桜町1丁目"),
    ("小麦粉 5キロ", "小麦粉 5ミリ"),
    ("小麦粉 5ミリグラム", "小麦粉 5キログラム"),
]


def corrector(*titles, models=None):
    return Corrector(build_snapshot([title] for title in titles), models)


@pytest.mark.parametrize("matching", Matching)
@pytest.mark.parametrize(("query", "title"), OTHER_QUANTITY)
def test_no_candidate_has_another_quantity(query, title, matching):
    """A model that proposes the title stands beside the snapshot's own proposers."""
    models = SimpleNamespace(propose=lambda _: [SimpleNamespace(text=title)], score=lambda *_: None)
    found = corrector(title, "蓝牙耳机", models=models).correction(query, matching).candidates
    assert title.lower() not in [each.text.lower() for each, _ in found]


def test_number_words_are_known_in_the_index_s_own_language():
    german = corrector("Sechzig Kerzen für die Küche", "Der große Staubsauger mit Beutel")
    assert german.correction("sechzehn kerzen").candidates == []


@pytest.mark.parametrize(
    ("query", "title", "low_risk"),
    [
        ("cottn shirt xxl", "cotton shirt xxl", True),
        ("第三章安全归范", "第三章安全规范", True),
        ("sixten candles", "sixteen candles", False),
        ("bucket 5 gallan", "bucket 5 gallon", False),
        ("disanzhang", "第三章", False),
        ("xi yi ji", "洗衣机", False),
        ("皮肤千燥护理", "皮肤干燥护理", False),
        ("さくらまちごちょうめ", "桜町5丁目", False),
        ("ＶＰＮ guide", "VPN guide", False),
    ],
)
def test_what_is_mended_and_what_may_replace_the_query(query, title, low_risk):
    first = corrector(title).correct(query)[0]
    assert (first.text, first.low_risk) == (title, low_risk)
