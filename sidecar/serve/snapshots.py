"""The snapshots in use, each with its corrector. Built if missing, swapped when a new one appears."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from sidecar.corpus import store
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.corrector import Corrector
from sidecar.errors import UserError
from sidecar.serve import metrics
from sidecar.serve.building import build
from sidecar.serve.log import log
from sidecar.serve.targets import Target
from sidecar.serve.worker import Worker

MAX_PER_SEARCH = 4
_POLL_SECONDS = 0.5


class Snapshots:
    def __init__(self, data: Path, served: Sequence[str], cluster_url: str | None, worker: Worker) -> None:
        """With no `served` names, every snapshot under `data` is served."""
        self.started = False
        self._data, self._served, self._cluster_url, self._worker = data, served, cluster_url, worker
        self._correctors: dict[Path, Corrector] = {}
        self._tried: dict[Path, Path] = {}
        self._building = asyncio.Lock()

    def find(self, target: Target) -> dict[str, Corrector]:
        """A corrector for each index of the target that has one, by the name of its snapshot."""
        found = {}
        for choice in target.choices:
            for name, folder in choice:
                if corrector := self._correctors.get(folder):
                    found[name] = corrector
                    break
            if len(found) == MAX_PER_SEARCH:
                break
        return found

    async def keep_current(self) -> None:
        """Runs until cancelled. Raises UserError if a served name has no snapshot and none can be built."""
        async with asyncio.TaskGroup() as group:
            for name in self._served:
                group.create_task(self._provide(name))
        while True:
            for version in await asyncio.to_thread(self._versions):
                if self._tried.get(version.parent) != version:
                    try:
                        await self._load(version)
                    except Exception as error:
                        log.warning("not using %s: %s", version, error)
            self.started = True
            await asyncio.sleep(_POLL_SECONDS)

    async def _provide(self, name: str) -> None:
        try:
            await self._load_current(name)
        except UserError:
            if self._cluster_url is None:
                raise
            async with self._building:
                log.info("building a snapshot of %s", name)
                await build(self._data, name, self._cluster_url)
            await self._load_current(name)

    async def _load_current(self, name: str) -> None:
        version = store.current(self._data, name)
        if version is None:
            raise UserError(
                f"no snapshot of {name} under {self._data}: run `didyoumean build`, or give --cluster"
            )
        await self._load(version)

    async def _load(self, version: Path) -> None:
        self._tried[version.parent] = version
        corrector = await asyncio.to_thread(lambda: Corrector(Snapshot.open(version)))
        # On the worker, as correctors share word lists and tokenizers that are for one thread at a time.
        await self._worker.run(corrector.warm_up, sheddable=False)
        self._correctors[version.parent] = corrector
        metrics.SNAPSHOTS_LOADED.inc()
        log.info("using %s", version)

    def _versions(self) -> list[Path]:
        try:
            if self._served:
                return [version for name in self._served if (version := store.current(self._data, name))]
            return [path.parent / path.read_text() for path in self._data.glob("snapshots/*/current")]
        except (UserError, OSError, ValueError):
            return []  # The data folder is unreadable just now. What is loaded serves on.
