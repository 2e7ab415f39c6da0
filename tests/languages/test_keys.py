import pytest

from sidecar.languages.chinese import characters
from sidecar.languages.japanese import kana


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
    assert len(set(map(kana.sounds, spellings.split()))) == 1


def test_long_vowels_are_set_aside_only_in_the_key():
    assert kana.sound_key("とうきょう") == kana.sound_key("tōkyō") == kana.sound_key("tokyo")
    assert kana.sounds("ビール") != kana.sounds("ビル")


@pytest.mark.parametrize(
    ("shown", "keys"),
    [
        ("どｃけｒ", "docker"),
        ("へっぉ", "hello"),
        ("ふぃぇ", "file"),
        ("めてょｄ", "method"),
        ("でぇて", "delete"),
    ],
)
def test_keys_typed_with_the_ime_on(shown, keys):
    assert keys in kana.keystrokes(shown)


def test_chinese_tables():
    assert {"diao", "tiao"} <= characters.readings("调").keys()
    assert characters.fuzzy("zhing") == characters.fuzzy("zin") != characters.fuzzy("cin")
    assert len(set(map(characters.common_form, "发發髮発"))) == 1
    assert "己" in characters.lookalikes("已")
