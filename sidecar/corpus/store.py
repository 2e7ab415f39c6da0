"""The layout of the data folder, and who may read it.

    snapshots/INDEX/VERSION/    the file `current` beside the versions names the one to use
    models/INDEX/VERSION/       the same. They outlive a rebuild.
    learnt/INDEX/               the query log and the pairs that each build learns from
    tunings/INDEX/              the ranker as fitted to the index. It outlives a rebuild too.

Elsewhere an index is known by its `folder` under `snapshots`, since its name cannot always be read back.
"""

import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from sidecar.errors import UserError
from sidecar.files.private import is_open, make_private, write_private

FolderKind = Literal["snapshot", "model", "learnt", "tuning"]

_TOPS: dict[FolderKind, str] = {
    "snapshot": "snapshots",
    "model": "models",
    "learnt": "learnt",
    "tuning": "tunings",
}
_PRIVATE_FILES = ("lists.sqlite", "journal.sqlite", "token")
_INDEX_FOLDER = re.compile(r"(.*)-[0-9a-f]{12}")


class Locked(UserError):
    """Another process holds a lock that this one would not wait for."""


def index_folder(data: Path, index: str, kind: FolderKind = "snapshot") -> Path:
    """Any name is safe: it is never more than one new folder under `data`."""
    digest = hashlib.sha256(index.encode(errors="surrogatepass")).hexdigest()[:12]
    return data / _TOPS[kind] / f"{re.sub(r'[^a-zA-Z0-9_-]', '_', index)[:64]}-{digest}"


def folder_for(folder: Path, kind: FolderKind) -> Path:
    """The same index's folder of another kind."""
    return folder.parents[1] / _TOPS[kind] / folder.name


def index_folders(data: Path, kind: FolderKind = "snapshot") -> list[Path]:
    try:
        return sorted(path for path in (data / _TOPS[kind]).iterdir() if _INDEX_FOLDER.fullmatch(path.name))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise UserError(f"cannot read {data / _TOPS[kind]}: {error.strerror}") from error


def index_name(folder: Path, guesses: Iterable[str] = ()) -> str:
    """Empty unless it is one of the guesses, or plain enough to be spelt out in the folder's name."""
    names = [*guesses, folder.name.rpartition("-")[0]]
    return next((name for name in names if index_folder(folder.parents[1], name).name == folder.name), "")


def current(data: Path, index: str, kind: FolderKind = "snapshot") -> Path | None:
    return current_in(index_folder(data, index, kind))


def current_in(folder: Path) -> Path | None:
    """The version to use, if there is one. Cheap enough to poll."""
    try:
        return folder / (folder / "current").read_text(errors="replace")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UserError(f"cannot read {folder}: {error.strerror}") from error


def versions(folder: Path) -> list[Path]:
    """All that are kept: the current one first, then the newest."""
    first = current_in(folder)
    return sorted(folder.glob("v*"), key=lambda version: (version == first, version), reverse=True)


def has_versions(folder: Path) -> bool:
    """A build that failed leaves a folder with none."""
    return any(folder.glob("v*"))


def made_at(version: Path) -> float:
    digits = version.name.removeprefix("v")
    return int(digits) / 1e9 if digits.isdecimal() else 0


def publishing(data: Path, index: str, kind: FolderKind = "snapshot") -> AbstractContextManager[Path]:
    return new_version(index_folder(data, index, kind))


@contextmanager
def new_version(folder: Path) -> Iterator[Path]:
    """An empty folder, which becomes the current version in one step if the block succeeds.

    The version before it stays, for readers that are opening it just then. Older ones are removed: a reader
    that still maps their files keeps them until it lets go.
    """
    with locked(folder):
        previous, version = current_in(folder), folder / f"v{time.time_ns()}"
        version.mkdir(0o700)
        try:
            yield version
            for path in version.iterdir():
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
            write_private(folder / "current", version.name.encode())
        finally:
            if current_in(folder) != version:
                shutil.rmtree(version, ignore_errors=True)
        for old in set(versions(folder)) - {version, previous}:
            shutil.rmtree(old, ignore_errors=True)
    protect(folder.parents[1])


def remove_earlier_versions(folder: Path) -> None:
    with locked(folder):
        for old in set(versions(folder)) - {current_in(folder)}:
            shutil.rmtree(old)


@contextmanager
def locked(folder: Path, task: str = "", *, wait: bool = True) -> Iterator[None]:
    """Be the one process that writes to the folder, or that does this task for it. A thread may nest it."""
    try:
        _create(folder)
        lock = FileLock(folder / (f"{task}.lock" if task else "lock"), mode=0o600, is_singleton=True)
        with lock.acquire(blocking=wait):
            yield
    except Timeout:
        raise Locked(f"another process is at work on {folder}") from None
    except OSError as error:
        raise UserError(f"cannot write to {folder}: {error.strerror}") from error


def checkpoints(folder: Path) -> Path:
    """Where a training that was cut short goes on from."""
    return folder_for(folder, "model") / "training"


def build_trouble(folder: Path) -> str:
    """Why the last build by a sidecar failed. It is in a file, as only one process of one replica builds."""
    with suppress(OSError):
        return (folder / "trouble").read_text(errors="replace")
    return ""


def note_build_trouble(folder: Path, trouble: str) -> None:
    if trouble != build_trouble(folder):
        with suppress(OSError, UserError):  # a full disk may be the very trouble
            _create(folder)
            write_private(folder / "trouble", trouble.encode(errors="replace"))


def protect(data: Path) -> list[Path]:
    """Close what an earlier release or a restored backup left open, and return what could not be closed.

    `data` itself is left as it is, since it may hold other things.
    """
    tops = [data / name for name in (*_TOPS.values(), *_PRIVATE_FILES)]
    for path in tops:
        make_private(path)
    for kind in _TOPS:
        with suppress(UserError, OSError):
            for folder in index_folders(data, kind):
                for path in [folder, *folder.rglob("*")]:
                    make_private(path)
    return list(filter(is_open, tops))


def _create(folder: Path) -> None:
    top = folder.parent
    top.mkdir(0o700, parents=True, exist_ok=True)
    make_private(top)
    # Root can write anywhere, but the sidecar could not read the result.
    if os.geteuid() == 0:
        with tempfile.TemporaryFile(dir=top) as probe:  # some file systems give all files one owner
            if (owner := top.stat().st_uid) != os.fstat(probe.fileno()).st_uid:
                raise UserError(f"{top} is private to the user with id {owner}: run this as that user")
    folder.mkdir(0o700, exist_ok=True)
