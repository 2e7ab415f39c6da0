"""Access logs in the combined or common format, as nginx and Apache write them. They tell no hits."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from urllib.parse import unquote_to_bytes

import webencodings

from sidecar.files.encodings import Encoding
from sidecar.files.lines import BadLines
from sidecar.logs.records import LoggedSearch

LINE = re.compile(r'(\S+) \S+ .*?\[(\d\d/\w{3}/\d{4}):(\d\d):(\d\d):(\d\d) ([-+]\d{4})\] "([^"]*)" (\d{3}) ')
_PARAMETERS = "q query search keyword keywords search_query term text s k wd kw".split()
_CHECKED_BYTES = 1 << 16
_ROBOT = re.compile(r"[bB]ot[/;-]|[sS]pider|[cC]rawler")


def read_requests(
    lines: Iterable[str], bad: BadLines, encoding: Encoding, parameter: str | None
) -> Iterator[LoggedSearch]:
    """The successful requests that carry a query, by others than robots."""
    names = [parameter] if parameter else _PARAMETERS
    assignment = re.compile(rf"[?&]({'|'.join(map(re.escape, names))})=([^&]+)")
    label = "utf-8" if encoding.is_utf16 else encoding.label  # of the bytes behind %E8, not of the file
    escaped = bytearray()
    for number, line in enumerate(lines, 1):
        if (found := LINE.match(line)) is None:
            if line.strip():
                bad.add(number, "not in the combined log format")
            continue
        address, day, hour, minute, second, zone, request, status = found.groups()
        if "?" not in request or status >= "400":
            continue
        values = dict(assignment.findall(request.rsplit(" ", 1)[0]))
        value = next(filter(None, map(values.get, names)), None)
        if value is None or _is_robot(line[found.end() :]):
            continue
        raw = _unescaped(value)
        if len(escaped) < _CHECKED_BYTES and not (raw.isascii() or encoding.is_utf16):
            escaped += raw + b"\n"
        try:
            text = str(webencodings.decode(raw, label, "strict")[0])
            when = _midnight(day, zone) + int(hour) * 3600 + int(minute) * 60 + int(second)
        except UnicodeError:
            bad.add(number, f"the query is not {encoding.name} text ({encoding.hint})")
        except ValueError:
            bad.add(number, "no valid date")
        else:
            yield LoggedSearch(text, time=when, user=address)
    if escaped:
        encoding.refuse_if_utf8(bytes(escaped))


def _is_robot(rest: str) -> bool:
    """By the user agent alone: the referrer may be a search for `spiderman`."""
    quoted = rest.split('"', 4)
    return len(quoted) > 3 and _is_robots_agent(quoted[3])


@lru_cache(maxsize=4096)
def _is_robots_agent(agent: str) -> bool:
    return bool(_ROBOT.search(agent))


@lru_cache(maxsize=1 << 16)
def _unescaped(value: str) -> bytes:
    return unquote_to_bytes(value.replace("+", " ").replace("\\x", "%"))  # nginx writes raw bytes as \xE8


@lru_cache(maxsize=64)
def _midnight(day: str, zone: str) -> float:
    return datetime.strptime(day + zone, "%d/%b/%Y%z").timestamp()
