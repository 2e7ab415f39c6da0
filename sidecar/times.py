"""Times as logs and spreadsheets write them. One with no zone is in UTC."""

import re
from datetime import UTC, datetime
from functools import lru_cache

_EPOCH = re.compile(r"\d{9,19}(?:\.\d+)?")
_SERIAL = re.compile(r"[3-6]\d{4}(?:\.\d+)?")
_SERIAL_OF_1970 = 25569
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b")


class AmbiguousDate(ValueError):
    pass


def parse_time(text: str) -> float:
    """Seconds since 1970. Raises ValueError."""
    if _EPOCH.fullmatch(text):
        seconds = float(text)
        while seconds >= 1e11:  # milliseconds, microseconds or nanoseconds
            seconds /= 1000
        return seconds
    try:
        return _seconds(datetime.fromisoformat(text))
    except ValueError:
        return _spelt_otherwise(text.strip())


def format_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def _seconds(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:  # CST is in China and in America
        raise AmbiguousDate(f"{name} is no certain time zone: write an offset, such as +08:00")
    return offset


@lru_cache(maxsize=1024)
def _spelt_otherwise(text: str) -> float:
    from dateutil import parser

    if _SERIAL.fullmatch(text):  # a spreadsheet's count of days
        return round((float(text) - _SERIAL_OF_1970) * 86400, 0)
    if (found := _YEAR_LAST.match(text)) and "." not in found[0]:
        first, second = int(found[1]), int(found[2])
        if first != second and max(first, second) <= 12:
            raise AmbiguousDate(f"{found[0]} could be day/month or month/day: write dates as YYYY-MM-DD")
    dashed = _YEAR_FIRST.sub(r"\1-\2-\3 ", text)
    try:
        # Two different defaults show whether the text leaves out a part of the date.
        moments = {
            parser.parse(dashed, default=datetime(year, day, day), dayfirst=bool(found), tzinfos=_zone)
            for year, day in ((2000, 1), (2004, 2))
        }
    except ArithmeticError, parser.ParserError:
        moments = set()
    if len(moments) != 1:
        raise ValueError(f"{text} is no date")
    return _seconds(moments.pop())
