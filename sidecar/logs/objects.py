"""JSON objects as searches or events: an application's own log, or User Behavior Insights (UBI)."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from sidecar.files.lines import BadLines
from sidecar.files.objects import flatten
from sidecar.logs.columns import converter
from sidecar.logs.records import Event, LoggedSearch
from sidecar.times import parse_time

_MAX_DEPTH = 4
_EVENT_KEYS = ("action_name", "query_id", "user_query", "timestamp", "event_attributes.position.ordinal")


def read_objects(
    values: Iterable[tuple[int, Any]], bad: BadLines, name: str | None
) -> Iterator[LoggedSearch | Event]:
    convert_for = lru_cache(256)(partial(converter, bad=bad, text_name=name))
    for number, value in values:
        if isinstance(value, str):
            yield LoggedSearch(value)
        elif not isinstance(value, dict):
            bad.add(number, "expected an object")
        elif "action_name" in value:
            yield _event(value)
        elif value:
            if "query_id" in value and str(value.get("query")).lstrip().startswith("{"):
                del value["query"]  # UBI keeps the query DSL there
                value.setdefault("user_query", "")
            leaves = _leaves(value) if dict in map(type, value.values()) else value
            try:
                if (convert := convert_for(tuple(leaves))) is None:
                    raise ValueError(f"no key named {name or 'query'}")
                yield convert([*leaves.values()])
            except (ValueError, RecursionError) as error:
                bad.add(number, str(error))


def _leaves(value: dict[str, Any], prefix: str = "", depth: int = 0) -> dict[str, Any]:
    """Unlike `flatten` it keeps lists, since an empty one means no hits."""
    leaves = {}
    for key, inner in value.items():
        if not isinstance(inner, dict):
            leaves[prefix + key] = inner
        elif depth < _MAX_DEPTH:
            leaves |= _leaves(inner, f"{prefix}{key}.", depth + 1)
    return leaves


def _event(value: dict[str, Any]) -> Event:
    fields = flatten(value)
    action, query_id, text, when, position = (fields.get(name, [""])[0] for name in _EVENT_KEYS)
    event = Event(action.lower(), query_id, text, None, None, fields)
    with suppress(ValueError):
        event.position = int(position)
    with suppress(ValueError):
        event.time = parse_time(when)
    return event
