"""What every kind of log is read into. None means that the log does not say."""

import msgspec


class LoggedSearch(msgspec.Struct, gc=False):
    text: str
    count: int = 1
    """Above 1 in a report with a row for each distinct query."""
    time: float | None = None
    """Seconds since 1970."""
    hits: int | None = None
    user: str = ""
    """A user, session or address. It is for telling users apart, and must not be stored."""
    clicks: int | None = None
    users: int | None = None
    """Distinct users, in a report."""
    corrected: bool = False
    """Whether the hits and clicks are those of a correction rather than of `text`."""
    id: str = ""
    """UBI's `query_id`, by which events refer to it."""


class Event(msgspec.Struct, gc=False):
    """A User Behavior Insights event."""

    action: str
    """In lower case, such as `click`."""
    query_id: str
    text: str
    """`user_query`, if the event repeats it."""
    time: float | None
    position: int | None
    """`event_attributes.position.ordinal`."""
    fields: dict[str, list[str]]
    """All of it, by lower-case dotted name, such as `event_attributes.object.object_id`."""
