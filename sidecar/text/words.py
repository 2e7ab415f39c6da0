"""The one word cutter. A word is a range of tokens: one token, or several where each is a character."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise
from typing import Protocol

from sidecar.text.scripts import Script

Segmentation = tuple[float, tuple[int, ...]]
"""The log-probability of a run of characters, and where each of its words ends."""


class Written(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def script(self) -> Script: ...


def cut_words(
    tokens: Sequence[Written],
    touching: Sequence[bool],
    segment: Callable[[str], Segmentation],
    log_probability: Callable[[str, Script], float],
) -> tuple[float, list[range]]:
    """The tokens' log-probability as words, and the words."""
    total, words, start = 0.0, [], 0
    ends: tuple[int, ...]
    for end in range(1, len(tokens) + 1):
        if tokens[start].script.is_word:
            probability, ends = log_probability(tokens[start].text.lower(), tokens[start].script), (1,)
        elif end == len(tokens) or tokens[end].script.is_word or not touching[end]:
            probability, ends = segment("".join([token.text[0] for token in tokens[start:end]]))
        else:
            continue
        words += [range(start + first, start + last) for first, last in pairwise((0, *ends))]
        total, start = total + probability, end
    return total, words


def words_holding(
    changed: Collection[int], tokens: Sequence[Written], words: Sequence[range], joined: Sequence[bool]
) -> Iterator[str]:
    """The words with changed tokens. A check must find each in a document that the caller can see.

    Any document has a lone character, so finding one proves nothing. It is likely part of a name that the
    word lists lack, and takes in up to two `joined` characters on each side.
    """
    for word in words:
        if any(k in changed for k in word):
            start, end = word.start, word.stop
            if len(word) == 1 and not tokens[start].script.is_word:
                while start > max(word.start - 2, 0) and joined[start]:
                    start -= 1
                while end < min(word.stop + 2, len(tokens)) and joined[end]:
                    end += 1
            yield "".join([token.text for token in tokens[start:end]])
