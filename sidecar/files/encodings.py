"""Which encoding `--encoding [FILE=]NAME` gives a file."""

import codecs
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import webencodings

from sidecar.errors import UserError

Encodings = str | Sequence[str] | None
"""The values of the option."""

# Other tools' names, and GB18030 for the two older encodings that it contains.
_LABELS = {"utf-8-sig": "utf-8", "cp932": "sjis"} | dict.fromkeys(["cp936", "gbk", "gb2312"], "gb18030")
_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE


class Encoding(NamedTuple):
    path: Path
    name: str
    """As it was given."""
    is_shared: bool
    """It was given for all files, so it may have been meant for another."""

    @property
    def label(self) -> str:
        return _LABELS.get(self.name.lower(), self.name)

    @property
    def is_utf16(self) -> bool:
        return bool(webencodings.lookup(self.label).name.startswith("utf-16"))

    @property
    def hint(self) -> str:
        return f"name its encoding, as in --encoding {self.path.name}=gb18030 or shift_jis"

    def refuse_if_utf8(self, start: bytes) -> None:
        """Most UTF-8 decodes without an error as GB18030 or UTF-16 too, but to nonsense."""
        if not self.is_shared or start.startswith(_MARKS) or webencodings.lookup(self.label).name == "utf-8":
            return
        text = codecs.utf_8_decode(start, "replace")[0]
        beyond_ascii, invalid = len(text) - len(text.encode("ascii", "ignore")), text.count("\ufffd")
        if "\0" not in text and (beyond_ascii > 4 * invalid or (self.is_utf16 and not invalid)):
            raise UserError(
                f"{self.path} looks like UTF-8, which --encoding {self.name} would garble: "
                f"name each file that is {self.name}, as in --encoding FILE={self.name}"
            )


def encoding_of(path: Path, given: Encodings) -> Encoding:
    """A value that names the file beats one that names none, and a later one beats an earlier."""
    found = Encoding(path, "utf-8", True)
    for value in [given] if isinstance(given, str) else given or ():
        pattern, _, name = value.rpartition("=")
        each = Encoding(path, name.strip(), not pattern)
        if webencodings.lookup(each.label) is None:
            raise UserError(f"no encoding is named {name}")
        if _names(pattern, path) if pattern else found.is_shared:
            found = each
    return found


def _names(pattern: str, path: Path) -> bool:
    """By its path, or by the end of it with wildcards: `*.log`."""
    named = Path(pattern).expanduser()
    return named.resolve() == path.resolve() or (bool(named.parts) and path.absolute().match(str(named)))
