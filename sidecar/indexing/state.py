"""Which snapshots a running sidecar has in use, and why others are not. Keys are index folders."""

from dataclasses import dataclass
from pathlib import Path

from sidecar.corpus import store
from sidecar.correct.corrector import Corrector

BACKOFF_FACTOR = 10
"""A load or build that failed or must be repeated waits this many times as long as it took."""


@dataclass(frozen=True, slots=True)
class Loaded:
    folder: Path
    version: Path
    corrector: Corrector
    name: str
    """The index's name. Empty if only its folder is known."""


@dataclass(frozen=True, slots=True)
class Refusal:
    version: Path | None
    """None if the folder cannot be read, or holds no snapshot."""
    reason: str
    until: float
    """When to try again, since the cause may pass: a lack of memory, or a file system that hiccups."""


class SnapshotState:
    def __init__(self, named: dict[Path, str]) -> None:
        self.named = named
        """The indices that the options name."""
        self._loaded: dict[Path, Loaded] = {}
        self.refused: dict[Path, Refusal] = {}
        self.unbuilt: dict[Path, str] = {}
        """Why this process's last build failed."""
        self.models_trouble: dict[Path, str] = {}
        """Why the latest models were refused."""

    def all(self) -> list[Loaded]:
        return list(self._loaded.values())

    def folders(self) -> list[Path]:
        """The folders of all the indices that are served, or should be."""
        return list(dict.fromkeys([*self.named, *self.refused, *self._loaded]))

    def is_loaded(self, folder: Path) -> bool:
        return folder in self._loaded

    def build_trouble(self, folder: Path) -> str:
        return self.unbuilt.get(folder) or store.build_trouble(folder)
