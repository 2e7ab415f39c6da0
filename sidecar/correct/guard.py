"""What must stay as typed: whitelisted terms, and tokens shaped like identifiers."""

from collections.abc import Callable, Iterable, Iterator

import regex

from sidecar.text.fold import fold
from sidecar.text.tokens import LETTER, Script, Token, tokenize

Span = tuple[int, int]

_KANA = regex.compile(r".[ﾞﾟ\u3099\u309a]?")
_WORD = rf"(?:{LETTER}|[\u0300-\u036f])+"
_CHUNK = regex.compile(
    rf"[a-zA-Z]+://\S+|(?<!\S)(?:--?|[/.$@]){_WORD}(?:[-/.]{_WORD})*|{_WORD}(?:(?:[-－.．@\\'’]|::){_WORD})*[+#＋＃]*",
    regex.V1,
)
_IDENTIFIER = regex.compile(r"[\d_＿.．@\\:/$+#＋＃]|^-|\p{Ll}\p{Lu}")
_CAPITALS = regex.compile(r"\p{Lu}{2,6}")


def _units(tokens: list[Token]) -> Iterator[Token]:
    """Latin words and single CJK characters, folded: a term can stand inside a run of katakana."""
    for token in tokens:
        if token.script == Script.KATAKANA:
            for kana in _KANA.finditer(token.text):
                yield Token(fold(kana[0]), token.start + kana.start(), token.start + kana.end(), token.script)
        else:
            yield Token(fold(token.text), token.start, token.end, token.script)


class Whitelist:
    """Terms of one or more words, matched with case and width aside, at the same cost for any number."""

    def __init__(self, terms: Iterable[str] = ()) -> None:
        self._terms = frozenset(" ".join(unit.text for unit in _units(tokenize(term))) for term in terms) - {
            ""
        }
        self._lengths = sorted({term.count(" ") + 1 for term in self._terms})

    def spans(self, tokens: list[Token]) -> Iterator[Span]:
        units = list(_units(tokens)) if self._terms else []
        texts = [unit.text for unit in units]
        for length in self._lengths:
            for i in range(len(units) - length + 1):
                if " ".join(texts[i : i + length]) in self._terms:
                    yield units[i].start, units[i + length - 1].end


def identifier_spans(text: str, is_word: Callable[[str], bool]) -> Iterator[Span]:
    chunks = list(_CHUNK.finditer(text))
    caps_lock = sum(chunk[0].isupper() and chunk[0].isalpha() for chunk in chunks) > 1 and text.isupper()
    for chunk in chunks:
        parts = regex.split("[-－]", chunk[0])
        if (
            _IDENTIFIER.search(chunk[0])
            or (not caps_lock and any(map(_CAPITALS.fullmatch, parts)))
            or (len(parts) > 1 and all(map(is_word, parts)))  # my-service, but not wal-mounted
        ):
            yield chunk.span()
