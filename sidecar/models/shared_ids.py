"""GUIDE's views: the clusters of characters that share an ID."""

import gzip
from collections import Counter, defaultdict
from collections.abc import Iterable
from importlib.resources import files

from sidecar.languages.chinese import characters

_HAN = [chr(point) for point in range(0x4E00, 0xA000)]


def commonest_readings(texts: Iterable[str]) -> dict[str, str]:
    """Each Han character's toneless pinyin. A polyphone gets its commonest reading in `texts`."""
    from pypinyin.phrases_dict import phrases_dict

    readings = {char: found for char in _HAN if (found := characters.readings(char))}
    usual = {char: min(found, key=found.__getitem__) for char, found in readings.items()}
    text = "\n".join(texts)
    chars = Counter(text)
    words = Counter(
        word for size in (2, 3, 4) for i in range(len(text)) if (word := text[i : i + size]) in phrases_dict
    )
    # Outside the dictionary's words, a character is taken to have its usual reading.
    counts = {char: Counter({usual[char]: count}) for char, count in chars.items() if char in usual}
    for word, count in words.items():
        for char, spoken in zip(word, phrases_dict[word], strict=False):
            if char in counts:
                counts[char][usual[char]] -= count
                counts[char][characters.toneless(spoken[0])] += count
    return usual | {char: each.most_common(1)[0][0] for char, each in counts.items()}


def clusters(view: str, readings: dict[str, str]) -> list[str]:
    if view == "visual":
        table = files("sidecar.models").joinpath("data/visual_ids.txt.gz").read_bytes()
        return gzip.decompress(table).decode().split()
    by_sound: dict[str, str] = defaultdict(str)
    for char, reading in readings.items():
        by_sound[characters.fuzzy(reading) if view == "fuzzy" else reading] += char
    return list(by_sound.values())
