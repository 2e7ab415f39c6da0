"""What must stay as typed: tokens shaped like identifiers."""

from collections.abc import Callable, Iterator

import regex

from sidecar.text.scripts import LETTER
from sidecar.text.tokens import Span

_WORD = rf"(?:{LETTER}|[\u0300-\u036f])+"
_CHUNK = regex.compile(
    rf"[a-zA-Z]+://\S+|(?<!\S)(?:--?|[/.$@]){_WORD}(?:[-/.]{_WORD})*|{_WORD}(?:(?:[-－.．@\\'’]|::){_WORD})*[+#＋＃]*",
    regex.V1,
)
_IDENTIFIER = regex.compile(r"[\d_＿.．@\\:/$+#＋＃]|^-|\p{Ll}\p{Lu}")
_CAPITALS = regex.compile(r"\p{Lu}{2,6}")


def identifier_spans(text: str, is_word: Callable[[str], bool]) -> Iterator[Span]:
    chunks = list(_CHUNK.finditer(text))
    caps_lock = sum(chunk[0].isupper() and chunk[0].isalpha() for chunk in chunks) > 1 and text.isupper()
    for chunk in chunks:
        parts = chunk[0].replace("－", "-").split("-")
        if (
            _IDENTIFIER.search(chunk[0])
            or (not caps_lock and any(map(_CAPITALS.fullmatch, parts)))
            or (len(parts) > 1 and all(map(is_word, parts)))  # my-service, but not wal-mounted
        ):
            yield chunk.span()
