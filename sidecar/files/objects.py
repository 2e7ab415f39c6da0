"""JSON Lines, or one JSON array of records."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import msgspec

from sidecar.errors import UserError
from sidecar.files.lines import BadLines

LARGEST_ARRAY = 200_000_000
"""In characters. An array has to be read whole."""


def read_values(lines: Iterator[str], bad: BadLines, *, wrapped: bool = False) -> Iterator[tuple[int, Any]]:
    """Each record with its line number. `wrapped` lets a lone object hold them: `{"products": […]}`."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line and not line.isspace())
    if (first := next(filled, None)) is None:
        return
    second = next(filled, None)
    numbered = chain([first], [second] if second else [], filled)
    if _spans_lines(first[1]) or (wrapped and not second):
        yield from ((first[0], record) for record in _records(_whole(numbered, bad)))
        return
    for number, line in numbered:
        try:
            value = msgspec.json.decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            bad.add(number, "expected one JSON value on each line" + ("" if bad.tolerated else f" ({error})"))
            continue
        if isinstance(value, list):
            yield from ((number, _document(record)) for record in value)
        else:
            yield number, _document(value)


def _spans_lines(first: str) -> bool:
    with suppress(msgspec.DecodeError, RecursionError):
        msgspec.json.decode(first)
        return False
    return first.strip() == "{" or first.lstrip().startswith("[") or first.rstrip().endswith("[")


def _whole(lines: Iterator[tuple[int, str]], bad: BadLines) -> Any:
    parts, size = [], 0
    for _, line in lines:
        parts.append(line)
        if (size := size + len(line)) > LARGEST_ARRAY:
            raise UserError(f"{bad.name} is too large for one JSON value: put a record on each line")
    try:
        return msgspec.json.decode("\n".join(parts))
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"{bad.name} is neither one JSON value nor one on each line ({error})") from None


def _records(value: Any) -> Iterator[Any]:
    if isinstance(value, dict) and isinstance(value.get("hits"), dict):  # a saved search response
        value = value["hits"]
    if isinstance(value, dict):
        held = [
            each for each in value.values() if isinstance(each, list) and each and isinstance(each[0], dict)
        ]
        value = held[0] if len(held) == 1 else value
    return map(_document, value if isinstance(value, list) else [value])


def _document(value: Any) -> Any:
    """A dump of an index wraps each document, and a bulk file puts an action before it."""
    if isinstance(value, dict):
        if "_source" in value:
            return value["_source"]
        action = value.get("index", value.get("create")) if len(value) == 1 else None
        if isinstance(action, dict) and all(key.startswith("_") or key == "routing" for key in action):
            return {}
    return value


def flatten(value: object) -> dict[str, list[str]]:
    """Texts and numbers by their lower-case dotted name. A bare value has the name ""."""
    record: dict[str, list[str]] = {}
    waiting = [("", value)]
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, str | int | float):
            if not isinstance(value, bool):
                record.setdefault(name, []).append(str(value))
        elif isinstance(value, dict):
            prefix = f"{name}." if name else ""
            waiting += [(prefix + key.lower(), inner) for key, inner in reversed(value.items())]
        elif isinstance(value, list):
            waiting += [(name, inner) for inner in reversed(value)]
    return record
