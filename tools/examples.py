"""What the ranker is fitted on: a suite's cases, slips of kinds that the suites lack, and small indices."""

import json
import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import jaconv
import opencc
import wordfreq
from pypinyin import lazy_pinyin
from rapidfuzz import process
from rapidfuzz.distance import OSA
from suites import Case, Suite, is_right

from sidecar.corpus.build import build_snapshot
from sidecar.correct.corrector import Corrector
from sidecar.correct.rank.features import Features
from sidecar.correct.suggestion import Matching
from sidecar.languages.japanese import dictionary, kana
from sidecar.text.tokens import tokenize

MADE_PER_KIND = 50
SMALL_INDICES = 200
Slip = Callable[[str, random.Random], str]


class Example(NamedTuple):
    suite: str
    group: str
    """`real`, `made`, `small` or `written`."""
    case: Case
    texts: list[str]
    answers: list[str]
    features: list[Features]
    right: list[bool]


def _somewhere(pattern: str, change: Callable[[str], str]) -> Slip:
    """Change one of the places where `pattern` matches."""

    def slip(text: str, rng: random.Random) -> str:
        places = [found for i in range(len(text)) if (found := re.compile(pattern).match(text, i))]
        if not places:
            return text
        found = rng.choice(places)
        return text[: found.start()] + change(found[0]) + text[found.end() :]

    return slip


def _pinyin(text: str) -> str:
    return "".join(lazy_pinyin(text))


def _kana(text: str) -> str:
    return kana.hiragana(dictionary.spoken(text))


def _with_ime_on(word: str) -> str:
    shown = re.sub("[kstnhmrgzdbpjf]?[aiueo]", lambda keys: jaconv.alphabet2kana(keys[0]), word.lower())
    return jaconv.h2z(shown, ascii=True)


@cache
def _by_reading() -> dict[str, list[str]]:
    words = defaultdict(list)
    for word in wordfreq.top_n_list("ja", 30_000):
        if re.fullmatch(f"{_HAN}{{2}}", word):
            words[_kana(word)].append(word)
    return words


def _misconverted(word: str) -> str:
    return next((other for other in _by_reading()[_kana(word)] if other != word), word)


@cache
def _by_pinyin() -> dict[str, list[str]]:
    chars = defaultdict(list)
    for char in dict.fromkeys("".join(wordfreq.top_n_list("zh", 8000))):
        chars[_pinyin(char)].append(char)
    return chars


def _homophone(text: str, rng: random.Random) -> str:
    """One that makes no other word."""
    typed = _somewhere(_HAN, lambda char: rng.choice(_by_pinyin()[_pinyin(char)] or [char]))(text, rng)
    return text if typed in _common_words("zh") else typed


def _halves_swapped(text: str) -> str:
    return " ".join(text.split()[::-1]) if " " in text else text[2:] + text[:2]


_HAN = "[\u4e00-\u9fff]"
_WORD = "(?<![a-zA-Z])[a-zA-Z]{4,}"
_KATAKANA = "(?<![ァ-ヶー])[ァ-ヶー]{3,}"
_WIDE = _somewhere(_WORD, lambda word: jaconv.h2z(word, ascii=True))
_ORDER = _somewhere(r"^(\w+ \w+|\w{4,5})$", _halves_swapped)
_SLIPS: dict[str, dict[str, Slip]] = {
    "zh": {
        "homophone": _homophone,
        "pinyin": _somewhere(f"^{_HAN}{{2,6}}$", _pinyin),
        "spaced pinyin": _somewhere(f"^{_HAN}{{2,6}}$", lambda text: " ".join(lazy_pinyin(text))),
        "fuzzy pinyin": _somewhere(
            f"^{_HAN}{{3,6}}$", lambda text: re.sub("(?<=[zcs])h|(?<=[ie]n)g", "", _pinyin(text), count=1)
        ),
        "half pinyin": _somewhere(f"(?<={_HAN}){_HAN}{{1,2}}$", _pinyin),
        "initials": _somewhere(
            f"^{_HAN}{{3,5}}$", lambda text: "".join(each[0] for each in lazy_pinyin(text))
        ),
        "traditional": _somewhere("^.+", opencc.OpenCC("s2t").convert),
        "missing": _somewhere(f"(?<={_HAN}){_HAN}(?={_HAN}{{2}})", lambda _: ""),
        "extra": _somewhere(
            f"(?<={_HAN}){_HAN}(?={_HAN})", lambda char: char + "的了是一人大子"[ord(char) % 7]
        ),
        "swap": _somewhere(f"{_HAN}{{2}}", lambda pair: pair[::-1]),
        "order": _ORDER,
    },
    "ja": {
        "hiragana": _somewhere(_KATAKANA, kana.hiragana),
        "long vowel": _somewhere("(?<=[ァ-ヶ]{2})ー|(?<=ー[ァ-ヶ])ー", lambda _: ""),
        "half width": _somewhere(_KATAKANA, jaconv.z2h),
        "kana": _somewhere(f"^[^a-zA-Z]*{_HAN}[^a-zA-Z]*$", _kana),
        "romaji": _somewhere(
            "^[^a-zA-Z]{2,12}$", lambda text: jaconv.kana2alphabet(_kana(text)).replace("-", "")
        ),
        "conversion": _somewhere(f"(?<!{_HAN}){_HAN}{{2}}", _misconverted),
        "ime": _somewhere(_WORD, _with_ime_on),
        "wide": _WIDE,
    },
    "en": {
        "joined": _somewhere("^[a-z]{3,}( [a-z]{3,}){1,2}$", lambda text: text.replace(" ", "")),
        "split": _somewhere("(?<![a-z])[a-z]{8,}", lambda word: f"{word[:4]} {word[4:]}"),
        "wide": _WIDE,
        "order": _ORDER,
    },
}


def made_cases(suite: Suite, corrector: Corrector, rng: random.Random) -> Iterator[Case]:
    """Each slip is made in queries that have hits, and in as many that have none and deserve silence."""
    # Besides the suite's own queries, which are often whole titles, a word or a compound from anywhere.
    text = "\n".join(rng.sample(suite.documents, min(len(suite.documents), 20_000)))
    common = [*_common_words(suite.name[:2])]
    if suite.name.startswith("ja"):
        common += [word for words in _by_reading().values() for word in words]
    common = rng.sample(common, 3000)
    compounds = [found[0] for found in re.finditer(f"(?<!{_HAN}){_HAN}{{3,4}}(?!{_HAN})", text)]
    words = {
        True: [word for word in common if word in text][:400]
        + rng.sample(compounds, min(len(compounds), 200)),
        False: [word for word in common if not corrector.has_hits(word)][:600],
    }
    for kind, slip in _SLIPS.get(suite.name[:2], {}).items():
        matching = Matching.PHRASE if kind == "order" else Matching.ALL_WORDS
        for wanted in (True, False):
            meant = [
                case.right[0] if wanted else case.query for case in suite.cases if bool(case.right) == wanted
            ]
            for texts in (meant, words[wanted]):
                pairs = [(typed, each) for each in texts if (typed := slip(each, rng)) != each]
                for typed, each in rng.sample(pairs, min(MADE_PER_KIND, len(pairs))):
                    if kind != "conversion" or len(typed) > 2:  # one real word for another is no typo
                        yield Case(typed, (each,) if wanted else (), kind, matching)
    # English words that happen to read as pinyin or romaji: `women`, `date`.
    english = (
        word for word in rng.sample([*_common_words("en")][:8000], 3000) if not corrector.has_hits(word)
    )
    for word in islice(
        (word for word in english if corrector.correction(word).candidates), 2 * MADE_PER_KIND
    ):
        yield Case(word, (), "real word")
    # What a phrase query or a word-based analyzer misses, though it is spelt as meant.
    scattered = [
        query for query in suite.log if corrector.has_hits(query) and corrector.correction(query).candidates
    ]
    for query in rng.sample(scattered, min(5 * MADE_PER_KIND, len(scattered))):
        yield Case(query, (), "scattered", rng.choice([Matching.ALL_WORDS, Matching.PHRASE]))


@cache
def _common_words(language: str) -> dict[str, str]:
    """Each with the form in which it is compared: Chinese by sound, the others by spelling."""
    words = wordfreq.top_n_list(language, 30_000)
    if language == "zh":
        return {word: _pinyin(word) for word in words if len(word) > 1}
    return {word: word for word in words if re.fullmatch("[a-z]{4,}|[ァ-ヶー]{3,}", word)}


def real_neighbours(language: str, documents: list[str], rng: random.Random) -> Iterator[str]:
    """Common words one slip from a word of the documents, which are no typos: `mallet` for `wallet`."""
    common, text = _common_words(language), " ".join(documents).lower()
    held = (
        {text[i : i + 2] for i in range(len(text))} if language == "zh" else {t.text for t in tokenize(text)}
    )
    words = sorted(held & common.keys())
    for word in rng.sample(words, min(len(words), 8)):
        near = process.extract(common[word], common, scorer=OSA.distance, score_cutoff=int(language != "zh"))
        # To an index that stems, or for a user, `wallets` is `wallet`.
        yield from [other for _, _, other in near if word not in other and other not in word]


def written_examples() -> Iterator[Example]:
    """The tests' own cases, on indices too small to have statistics."""
    tests = Path(__file__).parents[1] / "tests"
    indices = tomllib.loads((tests / "correct/languages.toml").read_text(encoding="utf-8"))["index"]
    rows = [(each["documents"], *pair, "match") for each in indices for pair in each["queries"].items()]
    cases = map(json.loads, (tests / "cases.jsonl").read_text(encoding="utf-8").splitlines())
    rows += [(each["docs"], each["query"], each["first"], each["search"]) for each in cases]
    for documents, group in groupby(rows, lambda row: row[0]):
        corrector = Corrector(build_snapshot([document] for document in documents))
        for _, query, first, search in group:
            matching = Matching.PHRASE if search == "match_phrase" else Matching.ALL_WORDS
            if search != "query_string":  # its operators are taken out before the corrector sees it
                case = Case(query, (first,) if first else (), "written", matching)
                yield example("written", "written", case, corrector)


def example(suite: str, group: str, case: Case, judge: Corrector) -> Example:
    found = judge.correction(case.query, case.matching).candidates
    texts, answers = [each.text for each, _ in found], [each.key for each, _ in found]
    right = [is_right(case, text, judge.corpus.facts.analysis.stems) for text in texts]
    return Example(suite, group, case, texts, answers, [features for _, features in found], right)


def _holding(documents: list[str], text: str) -> list[str]:
    """The first with all the text's tokens."""
    wanted = [token.text.lower() for token in tokenize(text)]
    return [*islice((each for each in documents if all(word in each.lower() for word in wanted)), 1)]


def examples(suite: Suite) -> Iterator[Example]:
    rng, corrector = random.Random(0), suite.corrector()

    whole = [example(suite.name, "real", case, corrector) for case in suite.cases]
    whole += [example(suite.name, "made", case, corrector) for case in made_cases(suite, corrector, rng)]
    yield from whole

    # A small index holds what each typo meant, and for some other queries the very document that tempts most.
    by_length = sorted(suite.documents, key=len)
    for _ in range(min(SMALL_INDICES, len(whole) // 10)):
        chosen = rng.sample(whole[: len(suite.cases)], 5) + rng.sample(whole[len(suite.cases) :], 7)
        documents = rng.sample(by_length, rng.choice([1, 3, 30, 200]))
        for each in chosen:
            for text in each.case.right[:1] or each.texts[: rng.random() < 0.2]:
                documents += _holding(by_length, text)
        small = suite.corrector(documents)
        yield from (example(suite.name, "small", each.case, small) for each in chosen)
        words = [word for word in real_neighbours(suite.name[:2], documents, rng) if not small.has_hits(word)]
        real = [example(suite.name, "small", Case(word, (), "real word"), small) for word in words]
        yield from sorted(real, key=lambda e: min([f.measures["cost"] for f in e.features], default=99))[:3]
