"""Entries from a file or a paste that comes in a request."""

import tempfile
from pathlib import Path
from typing import Any

from sidecar.errors import UserError
from sidecar.files import OBJECTS, TABLES
from sidecar.lists.entries import Entry, ListKind
from sidecar.lists.exchange import read_entries

MAX_LINES = 50_000


def read_upload(name: str, content: bytes, kind: ListKind, **options: Any) -> list[Entry]:
    """`name` is the file's, or empty for cells pasted from a spreadsheet. `options` are `read_entries`'s."""
    label, ending = name or "the paste", Path(name).suffix.lower()
    if content.startswith(b"\x1f\x8b"):
        raise UserError(f"{label} is compressed: unpack it, or run didyoumean {kind} import")
    if not name:
        content, ending = _pasted(content, kind)
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        raise UserError(f"{label} has over {MAX_LINES:,} lines: run didyoumean {kind} import")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload" + (ending if ending in (*TABLES, *OBJECTS) else ".txt"))
        path.write_bytes(content)
        try:
            entries = read_entries(path, kind, **options)
        except UserError as error:
            said = str(error).replace(f", as in --encoding {path.name}=", ", such as ")
            raise UserError(said.replace(str(path), label)) from None
    if not entries:
        raise UserError(f"{label} holds no entries")
    return entries


def _pasted(content: bytes, kind: ListKind) -> tuple[bytes, str]:
    """With the ending that tells its format. A spreadsheet puts tabs between the cells of a row."""
    if not kind.has_pairs and len(content.strip().splitlines()) == 1:
        return content.replace(b"\t", b"\n"), ".txt"
    return content, ".tsv" if b"\t" in content.strip() else ".txt"
