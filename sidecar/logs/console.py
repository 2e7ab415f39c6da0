"""A log as `docker logs`, `docker compose logs` and `kubectl logs` print it, or as their files hold it."""

import re
from contextlib import suppress

import msgspec

_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_PREFIX = re.compile(
    r"(?:[\w.@-]+ +\| |\[pod/\S+\] )?"  # the container
    r"(?:\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[-+]\d\d:\d\d) (?:std(?:out|err) F )?)?"
)


class _Stored(msgspec.Struct):
    log: str
    stream: str


def as_written(line: str) -> str:
    """The line as the program in the container wrote it."""
    if line.startswith('{"log":'):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(line, type=_Stored).log.rstrip("\r\n")
    return _PREFIX.sub("", _COLOUR.sub("", line), 1)
