"""Every hand-set cost of a slip, in tenths of a nat: the less likely, the dearer."""

# One letter or kana of a word
WRONG_LETTER = 110
RHYMING_KANA = 90
NEIGHBOURING_KEY = 75
SOUND_ALIKE_LETTER = 70
LONG_VOWEL = 55
VOICING = 45
KANA_SIZE = 35
SWAPPED_LETTERS = 60
DOUBLING = 45
"""A letter doubled, or a double one typed once."""
AT_START = 25
"""Added to a slip in the first letter, which people seldom get wrong."""

# One letter left out, and one too many
ANY_LETTER = 75, 95
VOWEL = 60, 75
LENGTH_MARK = 45, 55
APOSTROPHE = 20, 30

# A whole word
RESPELT_WORD = 20
"""Only its width, its accents or its kind of kana differ."""
SOUND_ALIKE_WORD = 110
PLURAL = 15
INFLECTION = 30
VARIANT_WORD = 30
UNLISTED_VARIANT = 25
"""Added for katakana that sounds like another spelling, where the dictionary does not say that it is one."""
REPEATED_SYLLABLE = 90
ABBREVIATION = 120
ANY_SHORT_WORD = 150
"""One of up to three letters that is wrong, missing or extra."""
SPLIT = 25
"""For each of the words that were run together."""
JOIN = 40
WORD_ORDER = 40
SEEN_ONCE = 45
"""A slip that one of the index's users made. It falls as more make it..."""
SEEN_OFTEN = 21
"""...down to this."""
DOUBT = 100
"""For keeping a rare word, in the search that supposes it hidden from the caller."""

# One character
VARIANT_CHARACTER = 10
RARE_VARIANT = 30
HOMOPHONE = 45
FUZZY_HOMOPHONE = 62
MISTYPED_PINYIN = 85
UNLIKE_SHAPE = 135
"""Less the two characters' likeness in percent..."""
SAME_SHAPE = 25
"""...down to this."""
SHAPE_AND_SOUND = -15
"""Added to a homophone that also looks alike."""
UNFINISHED_CHARACTER = 70
ANY_CHARACTER = 115
MISSING_CHARACTER = 80
EXTRA_CHARACTER = 90
SWAPPED_CHARACTER = 30
SHORTER = 40
"""Held against a text with a token less, which is likelier for that alone."""

# Typed by sound
PINYIN = 10
FUZZY_PINYIN = 40
INITIAL = 20
READING = 20
OTHER_READING = 20
"""Added for a reading that the dictionary has, but did not choose for the context."""
CONVERSION = 45
SAME_CONSONANTS = 200
"""All that a foreign word shares with its katakana."""
INPUT_MODE = 20
ALL_KANA_INPUT_MODE = 60

# Bounds on a search for near keys
LIKELY_SLIP = 80
"""Covers a neighbouring key, a missing letter or a swap, but not any wrong letter."""
ONE_SLIP = WRONG_LETTER + AT_START
EACH_FURTHER_LETTER = 25
"""What the bound on the opening of a key grows by."""


def word_bound(length: int) -> int:
    """What a word of this length may have suffered: one slip up to four letters, two from five."""
    return min(30 * length + 20, 230)


def reading_bound(length: int) -> int:
    """What a reading of this many romaji letters may differ by: the dictionary misreads one name in five."""
    return 0 if length < 6 else min(16 * length, 420)
