"""The query log and the pairs of an index. They are kept apart from its snapshots, and outlive them.

Documents can be read again from the index, but the files that these came from may be gone.
"""

import gzip
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from sidecar.corpus import recovery, store
from sidecar.corpus.priors import Pair
from sidecar.corpus.snapshot import Snapshot
from sidecar.corpus.texts import Logged, build_queries
from sidecar.errors import UserError
from sidecar.files.private import write_private
from sidecar.text.personal import is_personal


class Learnt(NamedTuple):
    log: list[Logged]
    pairs: list[Pair]


class Given(NamedTuple):
    """What a build brings, in place of what was learnt before. None keeps that."""

    log: list[Logged] | None = None
    pairs: list[Pair] | None = None


NOTHING_NEW = Given()


class _File[T](msgspec.Struct):
    format: Literal[1]
    rows: list[T]


_FILES: dict[str, Any] = {"log": _File[Logged], "pairs": _File[Pair]}


def storable_log(log: Iterable[Logged]) -> list[Logged]:
    return list(build_queries(log).rows())


def storable_pairs(pairs: Iterable[Pair]) -> list[Pair]:
    return [
        (typed, meant, count)
        for typed, meant, count in pairs
        if not (is_personal(typed) or is_personal(meant))
    ]


def load(folder: Path, given: Given = NOTHING_NEW) -> Learnt:
    """A part that has no file, as after the first release, is taken from the index's snapshots."""
    log = _read(folder, "log") if given.log is None else given.log
    pairs = _read(folder, "pairs") if given.pairs is None else given.pairs
    return Learnt(
        storable_log(recovery.log(store.versions(folder))) if log is None else log,
        storable_pairs(recovery.pairs(store.versions(folder))) if pairs is None else pairs,
    )


def save(folder: Path, learnt: Learnt) -> None:
    """The caller holds the lock on the index's folder."""
    with store.locked(store.folder_for(folder, "learnt")):
        for part, rows in learnt._asdict().items():
            write_private(_path(folder, part), gzip.compress(msgspec.json.encode(_File(1, rows)), 1))


def migrate(folder: Path) -> None:
    """Give them their files before anything can happen to the snapshot. A build under way does so itself."""
    with suppress(UserError, OSError):  # also a folder that is read-only
        if not all(_path(folder, part).exists() for part in _FILES):
            with store.locked(folder, wait=False):
                save(folder, load(folder))


def publish(
    folder: Path,
    build: Callable[[Learnt], Snapshot],
    given: Given = NOTHING_NEW,
    finish: Callable[[Path], None] = lambda _: None,
) -> Snapshot:
    """Build a snapshot with all that is learnt, and make it the current one. `finish` may add files to it.

    The lock is held from reading the log to publishing, so a slow build never undoes a later log or `forget`.
    """
    with store.locked(folder):
        learnt = load(folder, given)
        snapshot = build(learnt)
        with store.new_version(folder) as version:
            snapshot.save(version)
            finish(version)
            save(folder, learnt)
    return snapshot


def _path(folder: Path, part: str) -> Path:
    return store.folder_for(folder, "learnt") / f"{part}.json.gz"


def _read(folder: Path, part: str) -> list[Any] | None:
    path = _path(folder, part)
    try:
        rows: list[Any] = msgspec.json.decode(gzip.decompress(path.read_bytes()), type=_FILES[part]).rows
    except FileNotFoundError:
        return None
    except (OSError, EOFError, zlib.error, msgspec.DecodeError) as error:
        advice = f"build with --{part}, or delete it to go on with the snapshot's copy"
        raise UserError(f"cannot read {path} ({error}): {advice}") from error
    return rows
