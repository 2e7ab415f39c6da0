"""Where an index's tuning is kept: in the data folder, and in Redis for replicas with other folders."""

import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from sidecar.corpus import store
from sidecar.correct.rank import trees
from sidecar.errors import UserError
from sidecar.files.private import write_private
from sidecar.quality.report import Tuned

_PREFIX = "didyoumean:{tunings}:v1:"


class Tuning(msgspec.Struct):
    """It holds numbers only, and no query."""

    gain: Tuned
    measures: list[str]
    """The names of those that its trees read."""
    arrays: list[tuple[str, bytes]]
    """Of its trees, each with its type."""
    held_out: dict[int, tuple[float, int]]
    """By digest, each label's loss and errors when it was left out of the fit."""


class Tunings(msgspec.Struct):
    format: Literal[1] = 1
    kept: list[Tuning] = []
    """The one in force, if any, and the one before it."""
    tried: set[int] = set()
    """The digests of the labels at the last attempt."""
    is_paused: bool = False
    """After an undo, `serve` does not tune until a command has."""

    @property
    def in_force(self) -> Tuning | None:
        """None also if it reads other measures than this release computes."""
        return self.kept[0] if self.kept and self.kept[0].measures == trees.shipped()[0] else None

    @property
    def forest(self) -> trees.Trees:
        if not (tuning := self.in_force):
            return trees.shipped()[1]
        return trees.Trees(*(np.frombuffer(data, kind).copy() for kind, data in tuning.arrays))


class TuningStore:
    """Of the two copies, the one with the higher revision wins, so either can restore the other."""

    def __init__(self, redis_url: str | None) -> None:
        self._redis: Any = None
        if redis_url:
            from sidecar.lists.redis import connect

            self._redis = connect(redis_url, timeout=5)

    def sync(self, folder: Path) -> None:
        """Cheap if the copies agree."""
        if not self._redis:
            return
        from sidecar.lists.redis import explained

        key = _PREFIX + folder.name
        with explained():
            if int(self._redis.hget(key, "revision") or 0) == revision_of(folder):
                return
            with store.locked(store.folder_for(folder, "tuning")):
                revision, content = self._redis.hmget(key, "revision", "content")
                if int(revision or 0) > revision_of(folder):
                    _decoded(content, f"the key {key} in Redis")
                    write_private(path_of(folder), content)
                else:
                    read(folder)  # A damaged file is not passed on.
                    mine = {"revision": revision_of(folder), "content": path_of(folder).read_bytes()}
                    self._redis.hset(key, mapping=mine)

    def change(self, folder: Path, changed: Callable[[Tunings], Tunings]) -> None:
        with store.locked(store.folder_for(folder, "tuning")):
            self.sync(folder)
            revision = max(revision_of(folder) + 1, time.time_ns())
            content = revision.to_bytes(8) + zlib.compress(msgspec.msgpack.encode(changed(read(folder))))
            write_private(path_of(folder), content)
            self.sync(folder)


def path_of(folder: Path) -> Path:
    return store.folder_for(folder, "tuning") / "tunings"


def read(folder: Path) -> Tunings:
    try:
        return _decoded(path_of(folder).read_bytes(), path_of(folder))
    except FileNotFoundError:
        return Tunings()
    except OSError as error:
        raise UserError(f"cannot read {path_of(folder)}: {error.strerror}") from error


def gains(data: Path) -> list[Tuned]:
    """Of each tuning that is in force."""
    found = []
    for folder in store.index_folders(data, "tuning"):
        with suppress(UserError):  # It is not in force either, and the log says why.
            found += [tuning.gain] if (tuning := read(folder).in_force) else []
    return found


def revision_of(folder: Path) -> int:
    """It stands in the first eight bytes."""
    with suppress(OSError), path_of(folder).open("rb") as file:
        return int.from_bytes(file.read(8))
    return 0


def _decoded(content: bytes, place: object) -> Tunings:
    try:
        return msgspec.msgpack.decode(zlib.decompress(content[8:]), type=Tunings)
    except (zlib.error, msgspec.DecodeError) as error:
        raise UserError(f"cannot read the tuning in {place} ({error}): delete it, and tune again") from error
