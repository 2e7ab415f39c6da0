"""What must stay as typed: whitelisted terms, and tokens shaped like identifiers."""

from collections.abc import Callable, Iterable, Iterator

import regex

from sidecar.correct.terms import Terms
from sidecar.text.tokens import LETTER, Token

Span = tuple[int, int]

_WORD = rf"(?:{LETTER}|[\u0300-\u036f])+"
_CHUNK = regex.compile(
    rf"[a-zA-Z]+://\S+|(?<!\S)(?:--?|[/.$@]){_WORD}(?:[-/.]{_WORD})*|{_WORD}(?:(?:[-－.．@\\'’]|::){_WORD})*[+#＋＃]*",
    regex.V1,
)
_IDENTIFIER = regex.compile(r"[\d_＿.．@\\:/$+#＋＃]|^-|\p{Ll}\p{Lu}")
_CAPITALS = regex.compile(r"\p{Lu}{2,6}")


class Whitelist:
    """These terms, and those of `lists`, which their owner may go on changing."""

    def __init__(self, terms: Iterable[str] = (), lists: Iterable[Terms] = ()) -> None:
        self._lists = [Terms(terms), *lists]

    def spans(self, tokens: list[Token]) -> list[Span]:
        return [span for terms in self._lists for span in terms.spans(tokens)]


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
