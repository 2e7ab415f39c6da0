"""Titles and typos that nothing was tuned to: words drawn by Zipf's law from the general word lists."""

import random
from itertools import accumulate

from wordfreq import top_n_list


def titles(language: str, count: int, seed: int = 0, most_words: int = 7) -> list[str]:
    words = [word for word in top_n_list(language, 200_000)[200:] if word.isalpha() and len(word) > 1]
    weights, rng = list(accumulate(1 / (rank + 20) for rank in range(len(words)))), random.Random(seed)
    space = " " if language == "en" else ""
    return [
        space.join(rng.choices(words, cum_weights=weights, k=rng.randint(3, most_words)))
        for _ in range(count)
    ]


def slipped(text: str) -> str:
    """Two letters swapped, or in Chinese and Japanese one character wrong."""
    middle = len(text) // 2
    if text.isascii():
        return text[: middle - 1] + text[middle] + text[middle - 1] + text[middle + 1 :]
    return text[:middle] + chr(ord(text[middle]) + 1) + text[middle + 1 :]


def typos(texts: list[str], count: int, seed: int = 0) -> list[str]:
    """Distinct slips in the openings of some of `texts`."""
    chosen = random.Random(seed).sample(texts, min(2 * count, len(texts)))
    openings = (" ".join(text.split()[:3]) if text.isascii() else text[:7] for text in chosen)
    return list(dict.fromkeys(slipped(text) for text in openings if len(text) > 3))[:count]
