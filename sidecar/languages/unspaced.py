"""What the languages without spaces have in common."""

import math
from collections import defaultdict
from functools import cached_property, lru_cache

from sidecar.languages.language import UNLISTED, Language
from sidecar.text.scripts import Script
from sidecar.text.words import Segmentation

_CHARACTERS_PER_WORD = 1.6


class UnspacedLanguage(Language):
    longest_word: int

    @cached_property
    def _characters(self) -> dict[str, float]:
        shares: dict[str, float] = defaultdict(float)
        for i, band in enumerate(self.bands("small")):
            for char in "".join(band):
                shares[char] += 10 ** (-i / 100) / _CHARACTERS_PER_WORD
        return {char: math.log(share) for char, share in shares.items()}

    def log_probability(self, token: str, script: Script) -> float | None:
        return None if script.is_word else self._characters.get(self.listed_form(token))

    @lru_cache(maxsize=1 << 12)  # noqa: B019 - a language lasts as long as the process
    def segment(self, run: str) -> Segmentation:
        words, text = self.words, "".join([self.listed_form(char)[0] for char in run])
        best, starts = [0.0], [0]
        for end in range(1, len(text) + 1):
            top, top_start = best[-1] + words.get(text[end - 1], UNLISTED), end - 1
            for start in range(max(end - self.longest_word, 0), end - 1):
                found = words.get(text[start:end])
                if found is not None and best[start] + found > top:
                    top, top_start = best[start] + found, start
            best.append(top)
            starts.append(top_start)
        if best[-1] < UNLISTED + 3 and self.is_in_dictionary(run):
            return UNLISTED + 3, (len(run),)
        ends = [len(text)]
        while starts[ends[-1]]:
            ends.append(starts[ends[-1]])
        return best[-1], tuple(reversed(ends))

    def is_in_dictionary(self, run: str) -> bool:
        """Whether it is a term or a name that the word list may lack."""
        return False
