"""Generated slips of every kind that the corrector mends, and near misses that deserve silence."""

import random
import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial

import jaconv
import opencc
import wordfreq
from pypinyin import Style, lazy_pinyin
from rapidfuzz import process
from rapidfuzz.distance import OSA

from sidecar.languages import REGISTERED, english
from sidecar.languages.chinese import characters
from sidecar.languages.japanese import dictionary, kana

Slip = Callable[[str, random.Random], str]
"""It returns the text as it is where it does not apply."""

_ENGLISH = REGISTERED["en"]
HAN = "[\u4e00-\u9fff]"
_WORD = "(?<![a-zA-Z])[a-zA-Z]{4,}(?![a-zA-Z])"
_OKURIGANA = f"{HAN}(?:[ぁ-ゖ]{HAN}[ぁ-ゖ]?|{HAN}[ぁ-ゖ])"
_KATAKANA = "(?<![ァ-ヶー])[ァ-ヶー]{3,}"


def _somewhere(pattern: str, change: Callable[[str, random.Random], str]) -> Slip:
    """Change one of the places where `pattern` matches."""
    compiled = re.compile(pattern)

    def slip(text: str, rng: random.Random) -> str:
        places = [found for i in range(len(text)) if (found := compiled.match(text, i))]
        if not places:
            return text
        found = rng.choice(places)
        return text[: found.start()] + change(found[0], rng) + text[found.end() :]

    return slip


def _always(pattern: str, change: Callable[[str], str]) -> Slip:
    return _somewhere(pattern, lambda text, _: change(text))


def _one_of(pattern: str, others: Callable[[str], list[str]]) -> Slip:
    return _somewhere(
        pattern, lambda text, rng: rng.choice([each for each in others(text) if each != text] or [text])
    )


def _twice(first: Slip, second: Slip) -> Slip:
    return lambda text, rng: second(first(text, rng), rng)


def _grouped(items, key: Callable[[str], object]) -> Callable[[str], list[str]]:
    """From a text to the items that share its key."""

    @cache
    def groups() -> dict[object, list[str]]:
        found = defaultdict(list)
        for item in items():
            found[key(item)].append(item)
        return found

    return lambda text: groups().get(key(text), [])


@cache
def common_words(language: str) -> list[str]:
    """Without the rare tail of the list, where the popular misspellings are."""
    shape = {"en": "[a-z]{3,}", "zh": f"{HAN}{{2,4}}", "ja": f"[ァ-ヶー]{{3,}}|{HAN}{{2,3}}"}[language]
    return [word for word in wordfreq.top_n_list(language, 30_000) if re.fullmatch(shape, word)]


@cache
def is_word(language: str) -> Callable[[str], bool]:
    return set(common_words(language)).__contains__


def _pinyin(text: str) -> str:
    return "".join(lazy_pinyin(text))


def _kana(text: str) -> str:
    return kana.hiragana(dictionary.spoken(text))


def _romaji(text: str) -> str:
    return jaconv.kana2alphabet(_kana(text)).replace("-", "")


def _with_ime_on(word: str) -> str:
    shown = re.sub("[kstnhmrgzdbpjf]?[aiueo]", lambda keys: jaconv.alphabet2kana(keys[0]), word.lower())
    return jaconv.h2z(shown, ascii=True)


def _partners(pairs) -> dict[str, list[str]]:
    found = defaultdict(list)
    for typed, meant in pairs:
        found[meant].append(typed)
    return found


_KEYS = _partners([*english.keyboard_neighbours(), *english.sound_alikes(), *english.sound_alikes()])
_KANA = _partners([*kana.flick_neighbours(), *[*kana.voicing_pairs(), *kana.size_pairs()] * 3])
_RESPELLINGS = """
    ph>f c>k k>c ee>ea ea>ee ie>ei ei>ie ou>o au>o tion>sion ce>se x>ks kn>n wr>r ance>ence able>ible
""".split()
_LOANWORDS = """
    ー$> (?<=[リラタサ])$>ー ビ>ヴィ バ>ヴァ ヴ>ブ ウィ>ウイ ウェ>ウエ ー>イ ー>ウ イ>ー ィ>イ ア$>ヤ ッ>
""".split()


def _mistyped(word: str, rng: random.Random) -> str:
    """One letter of a word in Latin letters or kana."""
    i = rng.randrange(1 if rng.random() < 0.9 else 0, len(word))
    other = rng.choice(_KEYS.get(word[i].lower()) or _KANA.get(kana.hiragana(word[i])) or [word[i]])
    other = jaconv.hira2kata(other) if word[i] != kana.hiragana(word[i]) else other
    head, rest = word[:i], word[i + 1 :]
    swapped = head + rest[:1] + word[i] + rest[1:]
    return rng.choice(
        [head + rest] * 3
        + [head + other + rest] * 3
        + [swapped] * 2
        + [head + word[i] * 2 + rest, head + other + word[i:]]
    )


def _by_rules(rules: list[str]) -> Callable[[str], list[str]]:
    return lambda word: [re.sub(*rule.split(">"), word, count=1) for rule in rules]


def _no_word(
    language: str, change: Callable[[str, random.Random], str]
) -> Callable[[str, random.Random], str]:
    return lambda word, rng: word if is_word(language)(typed := change(word, rng)) else typed


def _halves_swapped(text: str) -> str:
    return " ".join(text.split()[::-1]) if " " in text else text[2:] + text[:2]


def _frequent_characters() -> list[str]:
    return list(dict.fromkeys("".join(common_words("zh")[:9000])))


def _japanese_words() -> list[str]:
    return [
        word for word in wordfreq.top_n_list("ja", 60_000) if len(word) > 2 and dictionary.normal_forms(word)
    ]


_homophones = _grouped(_frequent_characters, _pinyin)
_fuzzy_homophones = _grouped(_frequent_characters, lambda char: characters.fuzzy(_pinyin(char)))
_homophone_words = _grouped(lambda: common_words("zh"), _pinyin)
_conversions = _grouped(lambda: [w for w in common_words("ja") if re.match(HAN, w)], _kana)
_sound_alikes = _grouped(lambda: common_words("en")[:15_000], _ENGLISH.sound_key)
_spellings = _grouped(
    lambda: [*_japanese_words(), *filter(dictionary.normal_forms, common_words("en")[:8000])],
    lambda word: dictionary.normal_forms(word)[:1],
)


def _near(language: str, word: str) -> list[str]:
    """Common words one slip away. To an index that stems, or to a user, `wallets` is `wallet`."""
    found = process.extract(
        word.lower(), common_words(language), scorer=OSA.distance, score_cutoff=1, limit=12
    )
    stem = _ENGLISH.stem
    return [
        other
        for other, _, _ in found
        if stem(other) != stem(word.lower()) and other.rstrip("ー") != word.rstrip("ー")
    ]


def _same_sound(word: str) -> list[str]:
    return [other for other in _sound_alikes(word) if OSA.distance(other, word) <= 2 and other[0] == word[0]]


def _other_sound(language: str, sound: Callable[[str], str]) -> Callable[[str], list[str]]:
    """Words that share all but one character with a word, and sound otherwise."""
    return lambda word: [
        other
        for other in (_near(language, word) if is_word(language)(word) else ())
        if len(other) == len(word) and sound(other) != sound(word)
    ]


def _in_two(word: str) -> list[str]:
    cuts = [(word[:i], word[i:]) for i in range(3, len(word) - 2)]
    return [gap.join(cut) for cut in cuts if all(map(is_word("en"), cut)) for gap in "  -"]


def _rare_variants(char: str) -> list[str]:
    return [other for other in characters.variants(char) if other.encode("cp932", "ignore")]


_TYPO = _somewhere(_WORD, _no_word("en", _mistyped))
_WIDE = _always(_WORD, lambda word: jaconv.h2z(word, ascii=True))
_ORDER = _always(r"^(\w+ \w+|\w{4,5})$", _halves_swapped)
_HOMOPHONE = _one_of(HAN, _homophones)
_PINYIN = _always(f"{HAN}{{2,6}}$", _pinyin)
_CODE = r"(?<![\w.])(?=\w*(?:_|[a-z][A-Z]|[a-z]\d))\w{6,}"
_IN_ANY_LANGUAGE: dict[str, tuple[float, Slip]] = {
    "code": (1.5, _somewhere(_CODE, lambda code, rng: _somewhere("[a-zA-Z]{3,}", _mistyped)(code, rng))),
    "code spacing": (8, _always(r"(?<=[a-zA-Z]{2}) (?=\d+\b)|(?<=\d) (?=[a-zA-Z]{1,3}\b)", lambda _: "")),
    "split code": (2, _always(r"(?<=[a-zA-Z]{2})(?=\d)|(?<=\d)(?=[a-zA-Z])", lambda _: " ")),
    "wide": (0.4, _WIDE),
    "order": (0.4, _ORDER),
}
SLIPS: dict[str, dict[str, tuple[float, Slip]]] = {
    "zh": {
        "homophone": (7, _HOMOPHONE),
        "two homophones": (1.5, _twice(_HOMOPHONE, _HOMOPHONE)),
        "fuzzy homophone": (2, _one_of(HAN, _fuzzy_homophones)),
        "shape": (2, _one_of(HAN, lambda char: [*characters.lookalikes(char)][:4])),
        "stroke": (0.3, _one_of(f"(?<={HAN}{{2}}){HAN}$", lambda _: [*"丶丨丿乛亻氵讠扌"])),
        "pinyin": (2, _always(f"^{HAN}{{2,6}}$", _pinyin)),
        "spaced pinyin": (0.7, _always(f"^{HAN}{{2,6}}$", lambda text: " ".join(lazy_pinyin(text)))),
        "fuzzy pinyin": (0.7, _twice(_PINYIN, _always("(?<=[zcs])h|(?<=[ie]n)g", lambda _: ""))),
        "half pinyin": (1, _always(f"(?<=\\w){HAN}{{1,3}}$", _pinyin)),
        "zhuyin": (0.5, _always(f"{HAN}{{1,3}}$", lambda text: "".join(lazy_pinyin(text, Style.BOPOMOFO)))),
        "initials": (1, _always(f"^{HAN}{{3,5}}$", lambda text: "".join(e[0] for e in lazy_pinyin(text)))),
        "traditional": (1, _always("^.+", opencc.OpenCC("s2t").convert)),
        "missing": (1, _always(f"(?<={HAN}{{2}}){HAN}(?={HAN}{{2}})", lambda _: "")),
        "extra": (0.7, _one_of(f"(?<={HAN}){HAN}(?={HAN}{{2}})", lambda c: [c + e for e in f"的了是{c}"])),
        "swap": (1, _always(f"{HAN}{{2}}", lambda pair: pair[::-1])),
        "typo": (2, _TYPO),
        **_IN_ANY_LANGUAGE,
    },
    "ja": {
        "katakana": (6, _somewhere(_KATAKANA, _no_word("ja", _mistyped))),
        "hiragana slip": (1.5, _somewhere("[ぁ-ゖ]{4,}", _mistyped)),
        "hiragana": (1, _always(_KATAKANA, kana.hiragana)),
        "in katakana": (0.5, _always(f"^[ぁ-ゖ{HAN[1:-1]}]{{3,}}$", dictionary.spoken)),
        "loanword": (3, _one_of(_KATAKANA, _by_rules(_LOANWORDS))),
        "spelling": (5, _one_of(f"{_KATAKANA}|{_WORD}|{_OKURIGANA}", _spellings)),
        "rare variant": (0.7, _one_of(HAN, _rare_variants)),
        "half width": (0.5, _always(_KATAKANA, jaconv.z2h)),
        "kana": (2, _always(f"^[^a-zA-Z]*{HAN}[^a-zA-Z]*$", _kana)),
        "half kana": (0.7, _always(f"(?<=\\w){HAN}{{2}}$", _kana)),
        "romaji": (2, _always("^[^a-zA-Z]{2,12}$", _romaji)),
        "conversion": (4, _one_of(f"(?<!{HAN}){HAN}{{2}}(?=\\w.| .)|(?<={HAN}){HAN}{{2}}$", _conversions)),
        "ime": (1.5, _always(_WORD, _with_ime_on)),
        "typo": (2, _TYPO),
        **_IN_ANY_LANGUAGE,
    },
    "en": {
        "typo": (9, _TYPO),
        "two typos": (2, _twice(_TYPO, _TYPO)),
        "respelt": (2, _somewhere(_WORD, _no_word("en", _one_of("^.+", _by_rules(_RESPELLINGS))))),
        "another word": (1.5, _one_of(f"(?<=\\w ){_WORD}|{_WORD}(?= \\w)", _same_sound)),
        "a near word": (2.5, _one_of(f"(?<=\\w ){_WORD}|{_WORD}(?= \\w)", partial(_near, "en"))),
        "inflection": (3, _one_of(_WORD, lambda w: [*filter(is_word("en"), _ENGLISH.inflections(w))])),
        "joined": (1.5, _always("(?<=[a-z]{3}) (?=[a-z]{3})", lambda _: "")),
        "joined typo": (0.5, _twice(_TYPO, _always("(?<=[a-z]{4}) (?=[a-z]{4})", lambda _: ""))),
        "split": (3, _one_of("(?<![a-z])[a-z]{6,}", _in_two)),
        "hyphen": (4, _always("(?<=[a-z])-(?=[a-z]{2})", lambda _: "")),
        "apostrophe": (2, _one_of("(?<=[a-z])'(?=[a-z])", lambda _: ["", " "])),
        "accent": (0.3, _one_of("[aeou]", lambda vowel: [f"{vowel}\u0301"])),
        "digit": (0.3, _one_of("(?<=[a-z])[io](?=[a-z]{3})", lambda _: [*"1089"])),
        **_IN_ANY_LANGUAGE,
    },
}  # fmt: skip
"""By language and kind, each with how often it is tried."""

NEAR_MISSES: dict[str, list[Slip]] = {
    "zh": [
        _one_of(f"^{HAN}{{2}}$", _homophone_words),
        _one_of(f"{HAN}{{2}}", _other_sound("zh", _pinyin)),
    ],
    "ja": [
        _one_of(f"^{HAN}{{2}}$", _conversions),
        _one_of(_KATAKANA, lambda word: _near("ja", word)),
        _one_of(f"^{HAN}{{2}}|{HAN}{{2}}$", _other_sound("ja", _kana)),
    ],
    "en": [
        _one_of("^[a-z]{3,}$", lambda word: _near("en", word)),
        _one_of("^[a-z]{3,}$", _sound_alikes),
    ],
}  # fmt: skip
"""Another real word in the place of a stocked one: `mallet` for `wallet`."""
