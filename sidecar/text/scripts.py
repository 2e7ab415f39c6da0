"""Writing systems, and what each means for tokens and words."""

from enum import Enum

import regex


class Script(Enum):
    HAN = r"\p{Han}", False, False
    HIRAGANA = r"\p{Hiragana}", False, False
    KATAKANA = r"\p{Katakana}", True, False
    HANGUL = r"\p{Hangul}", True, True
    LATIN = r"[\p{L}--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ーｰﾞﾟ]]", True, True
    """With digits, and any other alphabet."""

    def __init__(self, letters: str, is_word: bool, is_spaced: bool) -> None:
        self.letters = letters
        self.is_word = is_word
        """Whether a token is a whole word. Otherwise each character is a token."""
        self.is_spaced = is_spaced
        """Whether spaces stand between its words."""
        self._letter = regex.compile(letters, regex.V1)

    def occurs_in(self, text: str) -> bool:
        return self._letter.search(text) is not None


UNSPACED = "".join([script.letters for script in Script if not script.is_spaced]) + "ーｰﾞﾟ"
"""The characters of the scripts without spaces, for a character class."""
UNBOUNDED = UNSPACED + Script.HANGUL.letters
"""Those whose words may touch others. Hangul has spaces, but its particles are attached to their words."""
LETTER = rf"[[\p{{L}}\p{{Nd}}\p{{Nl}}_]--[{UNSPACED}]]"
"""A letter or digit of a script with spaces."""
