"""The lines of a text file, gzipped or not, and the tally of those that had to be skipped."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import webencodings

from sidecar.errors import UserError
from sidecar.files.encodings import Encoding, Encodings, encoding_of

LONGEST_LINE = 10_000_000
"""In characters. It holds for a CSV row too."""
_SHOWN = 10


class BadLines:
    """A log may have a few. In any other file the first one is an error, as nothing may go missing."""

    def __init__(self, name: object, *, tolerated: bool = False) -> None:
        self.name, self.tolerated = name, tolerated
        self.count = 0
        self.first: list[tuple[int, str]] = []
        self.remarks: dict[str, str] = {}
        """What was ignored in lines that were otherwise good, by its subject."""

    def add(self, number: int, why: str) -> None:
        if not self.tolerated:
            raise UserError(f"{self.name}, line {number}: {why}") from None
        self.count += 1
        self.first = sorted([*self.first, (number, why)])[:_SHOWN]

    def summary(self) -> str:
        parts = list(self.remarks.values())
        if self.count:
            numbers = ", ".join(str(number) for number, _ in self.first) + ", …" * (self.count > _SHOWN)
            plural = "s" * (self.count > 1)
            why = "; ".join(list(dict.fromkeys(why for _, why in self.first))[:3])
            parts.insert(0, f"skipped {self.count:,} bad line{plural} ({numbers}): {why}")
        return "\n".join(f"{self.name}: {part}" for part in parts)

    def warn(self) -> None:
        if summary := self.summary():
            print(summary, file=sys.stderr)


def ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_lines(path: Path, encodings: Encodings, bad: BadLines) -> Iterator[str]:
    """Without their ends. A byte-order mark overrides `encodings`. A bad line comes as an empty one."""
    encoding = encoding_of(path, encodings)
    wrong_encoding = UserError(f"{path} is not {encoding.name} text: {encoding.hint}")
    newlines, rest = io.IncrementalNewlineDecoder(None, translate=True), ""
    seen = garbled = 0
    try:
        with path.open("rb") as raw:
            if raw.peek(4).startswith(b"PK\3\4"):
                raise UserError(f"{path} is a spreadsheet or a zip file: save it as CSV")
            file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
            blocks = _checked(iter(partial(file.read, 1 << 20), b""), encoding)
            chunks, _ = webencodings.iter_decode(
                blocks, encoding.label, "replace" if bad.tolerated else "strict"
            )
            for chunk in chain(chunks, [None]):
                text = rest + newlines.decode(chunk or "", final=chunk is None)
                lines = text.split("\n")
                rest = "" if chunk is None else lines.pop()
                if len(text) > LONGEST_LINE and max(map(len, [rest, *lines])) > LONGEST_LINE:
                    raise UserError(f"{path} has a line of over {LONGEST_LINE:,} characters")
                if "\0" in text and not bad.tolerated:
                    number = seen + text.count("\n", 0, text.index("\0")) + 1
                    bad.add(
                        number, "a NUL character (UTF-16 with no byte-order mark takes --encoding utf-16)"
                    )
                if bad.tolerated and ("\ufffd" in text or "\0" in text):
                    for i, line in enumerate(lines):
                        if "\ufffd" in line or "\0" in line:
                            bad.add(seen + i + 1, f"not {encoding.name} text ({encoding.hint})")
                            lines[i], garbled = "", garbled + 1
                    # Stray bytes are bad lines. When they are common, the encoding is wrong.
                    if garbled > (seen + len(lines)) / 10:
                        raise wrong_encoding
                seen += len(lines)
                yield from lines
    except UnicodeError:
        raise wrong_encoding from None
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def _checked(blocks: Iterator[bytes], encoding: Encoding) -> Iterator[bytes]:
    """Check the encoding on each block, up to the first one that is not all ASCII."""
    for block in blocks:
        encoding.refuse_if_utf8(block)
        yield block
        if not block.isascii():
            yield from blocks
