"""Refill a Redis that came back empty, or older than it was, from a sidecar's last good copy."""

from contextlib import suppress

from sidecar.errors import UserError
from sidecar.lists.edit import ListEdit
from sidecar.lists.entries import ListChange
from sidecar.lists.file import FileStore
from sidecar.lists.history import RESTORE
from sidecar.lists.redis import Lost, RedisStore
from sidecar.lists.store import KEPT_CHANGES


def restore(redis: RedisStore, file: FileStore | None, by: str, force: bool) -> ListChange | None:
    """A merge, in which an entry's later version wins: Redis may have taken writes before the loss showed."""
    while True:
        copied = file.head() if file else None
        with suppress(Lost):
            redis.check_holds(copied)
        if not (missing := redis.missing()):
            return None
        for revision, host in [] if force else missing:
            if not copied or (revision.history == copied.history and revision.number > copied.number):
                raise UserError(
                    f"the sidecar on {host} has {'a newer' if copied else 'the'} copy: name its folder with "
                    "--data, or go on without it with --force"
                )
        head, edit = redis.head(), ListEdit()
        there = {entry.id: entry for entry in redis.scan()}
        for entry in file.scan() if file else []:
            if (old := there.get(entry.id)) is None or old.changed < entry.changed:
                edit.set(old, entry)
        logs = [*redis.changes(KEPT_CHANGES), *(file.changes(KEPT_CHANGES) if file else [])]
        log = [change for _, change in sorted({change.time: change for change in logs}.items(), reverse=True)]
        change = edit.summary(RESTORE, by)
        if redis.restore(head, edit.steps(None, change), copied, log):
            return change
