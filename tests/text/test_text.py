import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.text import chinese, japanese
from sidecar.text.tokens import pieces, script_of, tokenize


@given(st.text(st.sampled_from("ab1_.' -蓝あアーﾊﾞ\u3099\u0301😀İ") | st.characters(), max_size=20))
def test_documents_and_queries_are_cut_alike(text):
    tokens = tokenize(text)
    assert "".join(pieces(text)) == text
    assert [piece for piece in pieces(text) if script_of(piece)] == [token.text for token in tokens]
    assert all(text[token.start : token.end] == token.text for token in tokens)


@pytest.mark.parametrize(
    "text", ["Node.js 3.5 it's a_b wi-fi", "USB风扇2个", "電子レンジの使い方 ﾊﾞｯｸ サーバー"]
)
def test_tokens_are_the_standard_analyzers(engine, text):
    analyzed = engine.ok("POST", "/_analyze", {"text": text})["tokens"]
    assert [token.text.lower() for token in tokenize(text)] == [token["token"] for token in analyzed]


@pytest.mark.parametrize(
    "spellings",
    [
        "しゃしん シャシン shashin syasin",
        "まっちゃ matcha mattya",
        "ふじ fuji huzi",
        "しんぶん shimbun",
        "ざっし zasshi",
    ],
)
def test_kana_and_both_romaji_systems_sound_the_same(spellings):
    assert len(set(map(japanese.sounds, spellings.split()))) == 1


def test_long_vowels_are_set_aside_only_in_the_key():
    assert japanese.sound_key("とうきょう") == japanese.sound_key("tōkyō") == japanese.sound_key("tokyo")
    assert japanese.sounds("ビール") != japanese.sounds("ビル")


@pytest.mark.parametrize(("shown", "keys"), [("どｃけｒ", "docker"), ("へっぉ", "hello"), ("ふぃぇ", "file")])
def test_keys_typed_with_the_ime_on(shown, keys):
    assert keys in japanese.keystrokes(shown)


def test_chinese_tables():
    assert {"diao", "tiao"} <= chinese.readings("调").keys()
    assert chinese.fuzzy("zhing") == chinese.fuzzy("zin") != chinese.fuzzy("cin")
    assert len(set(map(chinese.common_form, "发發髮発"))) == 1
    assert "己" in chinese.lookalikes("已")
