"""`DATA/lists.json`: the store when there is no Redis, and the last good copy when there is."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock

from sidecar.errors import UserError
from sidecar.lists.entries import Entries, Key, whitelisted

FORMAT = 1


class _Header(msgspec.Struct):
    format: int


class _Contents(_Header):
    entries: list[tuple[Key, dict[str, Any]]]


class FileStore:
    def __init__(self, data: Path) -> None:
        self._path = data / "lists.json"

    def revision(self) -> object:
        with self._explained("read"):
            try:
                status = self._path.stat()
            except FileNotFoundError:
                return None
            return status.st_ino, status.st_mtime_ns, status.st_size

    def read(self) -> Entries:
        if self.revision() is None:
            return {}
        with self._explained("read"):
            raw = self._path.read_bytes()
            if (found := msgspec.json.decode(raw, type=_Header).format) != FORMAT:
                raise UserError(f"{self._path} has format {found}, and this version reads format {FORMAT}")
            return dict(msgspec.json.decode(raw, type=_Contents).entries)

    def change(self, add: Entries, remove: Collection[Key]) -> None:
        with self._locked():
            entries = self.read() | add
            for key in remove:
                entries.pop(key, None)
            self._write(entries)

    def replace(self, entries: Entries) -> None:
        with self._locked():
            self._write(entries)

    def _write(self, entries: Entries) -> None:
        draft = self._path.with_suffix(".next")
        with draft.open("wb") as file:
            file.write(msgspec.json.encode(_Contents(FORMAT, sorted(entries.items()))))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._path)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._explained("write"):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._path.with_suffix(".lock")):
                yield

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(f"cannot {verb} {self._path}: {error.strerror}") from error
        except (ValueError, msgspec.DecodeError) as error:
            raise UserError(f"{self._path} is damaged: {error}") from error


def whitelist_terms(data: Path, index: str) -> list[str]:
    """The global terms and those of `index`. Empty if there is no file."""
    return whitelisted(FileStore(data).read(), [index])
