"""What a correction takes and gives."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

MAX_QUERY_LENGTH = 256
"""Longer text, in code points, is not corrected."""

MAX_SUGGESTIONS = 3


class Matching(Enum):
    """What the search demands of a document."""

    ALL_WORDS = "all_words"
    ANY_WORD = "any_word"
    PHRASE = "phrase"


class Codes(Enum):
    """Whether a slip in the letters of a code or a name is mended: `iphnoe15`, `sql_mdoe`."""

    KEEP = "keep"
    SUGGEST = "suggest"


class Policy(Enum):
    """How readily to suggest."""

    BALANCED = "balanced"
    CAREFUL = "careful"
    STRICT = "strict"


@dataclass(frozen=True, slots=True)
class Edit:
    """Replace `typed[start:end]`, counted in code points."""

    start: int
    end: int
    replacement: str


@dataclass(frozen=True, slots=True)
class Suggestion:
    text: str
    score: float
    """The probability that this is what was meant."""
    reason: str
    edits: tuple[Edit, ...]
    """In order, and never overlapping."""
    words: tuple[str, ...]
    """The changed words (in CJK, the words that hold the edits): a caller must be able to see each one."""
    low_risk: bool = False
    """Whether its hits may be shown in place of the empty page."""


def suggestion_id(typed: str, suggested: str) -> str:
    """The same wherever and whenever this fix is shown, so that a click needs no extra key in a reply."""
    return hashlib.sha256(f"{typed}\n{suggested}".encode(errors="replace")).hexdigest()[:16]


def apply_edits(typed: str, edits: Iterable[Edit]) -> str:
    parts, done = [], 0
    for edit in edits:
        parts += [typed[done : edit.start], edit.replacement]
        done = edit.end
    return "".join([*parts, typed[done:]])
