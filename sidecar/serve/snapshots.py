"""The snapshots and models in use. A snapshot is built if missing, and either is swapped for a newer one."""

import asyncio
import gc
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sidecar.corpus import store
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.consult import open_models
from sidecar.correct.corrector import Corrector
from sidecar.engine.learning import publish_from_cluster
from sidecar.engine.recipe import Recipe
from sidecar.errors import UserError
from sidecar.serve import jobs, metrics
from sidecar.serve.behaviour import Mode
from sidecar.serve.log import log
from sidecar.serve.settings import Settings
from sidecar.serve.targets import Target
from sidecar.serve.worker import GPU_THREADS, Worker

if TYPE_CHECKING:
    from sidecar.models.models import Models

MAX_PER_SEARCH = 4
_POLL_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Loaded:
    version: Path
    corrector: Corrector
    name: str
    """Of the index. Empty if only its folder is known."""

    def models_version(self) -> Path | None:
        folder = self.version.parents[2] / "models" / self.version.parent.name
        with suppress(OSError, ValueError):
            return folder / (folder / "current").read_text()
        return None


class Snapshots:
    def __init__(self, settings: Settings, worker: Worker, on_load: Callable[[], None]) -> None:
        """With no indices in the settings, every snapshot in the data folder is served."""
        self.started = self._replaced = False
        self._settings, self._worker, self._on_load = settings, worker, on_load
        self._data, self._served = settings.data, settings.indices
        self._loaded: dict[Path, Loaded] = {}
        self._tried: dict[Path, Path] = {}
        self._building = asyncio.Lock()
        self.models_trouble: dict[Path, str] = {}
        """By a snapshot's folder: why its latest models were refused."""

    def all(self) -> list[Loaded]:
        return list(self._loaded.values())

    def find(self, target: Target) -> dict[str, Loaded]:
        """A snapshot for each index of the target that has one, by its name."""
        found = {}
        for choice in target.choices:
            for name, folder in choice:
                if loaded := self._loaded.get(folder):
                    found[name] = loaded
                    break
            if len(found) == MAX_PER_SEARCH:
                break
        return found

    async def provide(self, *, may_build: bool) -> None:
        """Raises UserError if a served name has no snapshot and none can be built."""
        async with asyncio.TaskGroup() as group:
            for name in self._served:
                if self._settings.behaviours.of([name]).mode is not Mode.OFF:
                    group.create_task(self._provide(name) if may_build else self._await(name))

    async def keep_current(self) -> None:
        """Runs until cancelled."""
        while True:
            for version in await asyncio.to_thread(self._versions):
                if self._tried.get(version.parent) != version:
                    try:
                        await self._load(version)
                    except Exception as error:
                        log.warning("not using %s: %s", version, error)
            for loaded in self.all():
                if (models := loaded.models_version()) and self._tried.get(models.parent) != models:
                    await self._load_models(loaded, models)
            self.started = True
            await asyncio.sleep(_POLL_SECONDS)
            if self._replaced:
                self._replaced = False
                _let_go_of_the_replaced()

    async def _provide(self, name: str) -> None:
        try:
            await self._load_current(name)
        except UserError:
            if self._settings.cluster is None:
                raise
            async with self._building:
                log.info("building a snapshot of %s", name)
                # One that is damaged, or of an older format, is built as it was before.
                version = store.current(self._data, name)
                recipe = (version and Recipe.of(version)) or Recipe(name, list(self._settings.fields))
                await jobs.run(partial(publish_from_cluster, self._data, self._settings.cluster, recipe))
            await self._load_current(name)

    async def _await(self, name: str) -> None:
        while store.index_folder(self._data, name) not in self._loaded:
            try:
                await self._load_current(name)
            except UserError:
                await asyncio.sleep(_POLL_SECONDS)

    async def _load_current(self, name: str) -> None:
        version = store.current(self._data, name)
        if version is None:
            raise UserError(
                f"no snapshot of {name} under {self._data}: run `didyoumean build`, or give --cluster"
            )
        await self._load(version)

    async def _load(self, version: Path) -> None:
        self._tried[version.parent] = version
        loaded = await asyncio.to_thread(self._open, version)
        # On the worker, so that the first indices to load do not all compile the kernels at once.
        await self._worker.run(loaded.corrector.warm_up, sheddable=False)
        if earlier := self._loaded.get(version.parent):
            loaded.corrector.models = earlier.corrector.models
        self._loaded[version.parent], self._replaced = loaded, self._replaced or earlier is not None
        self._on_load()
        metrics.SNAPSHOTS_LOADED.inc()
        log.info("using %s", version, extra={"event": "snapshot_loaded"})

    async def _load_models(self, loaded: Loaded, version: Path) -> None:
        self._tried[version.parent], trouble, earlier = version, "", loaded.corrector.models
        try:
            loaded.corrector.models = models = await asyncio.to_thread(_open_models, version)
            self._replaced |= earlier is not None
            self._worker.widen(GPU_THREADS if models.device == "cuda" else 1)
            log.info("using %s on %s", version, models.device, extra={"event": "models_loaded"})
        except Exception as error:
            trouble = str(error) or repr(error)
            log.warning("not using %s: %s", version, trouble, extra={"event": "models_refused"})
        self.models_trouble[loaded.version.parent] = trouble

    def _open(self, version: Path) -> Loaded:
        recipe = Recipe.of(version)
        names = [*self._served, recipe.index if recipe else version.parent.name.rpartition("-")[0]]
        name = next((each for each in names if store.index_folder(self._data, each) == version.parent), "")
        return Loaded(version, Corrector(Snapshot.open(version)), name)

    def _versions(self) -> list[Path]:
        try:
            if self._served:
                return [version for name in self._served if (version := store.current(self._data, name))]
            return [path.parent / path.read_text() for path in self._data.glob("snapshots/*/current")]
        except (UserError, OSError, ValueError):
            return []  # The data folder is unreadable just now. What is loaded serves on.


def made_at(version: Path) -> float:
    digits = version.name.removeprefix("v")
    return int(digits) / 1e9 if digits.isdecimal() else 0


def _let_go_of_the_replaced() -> None:
    """They have cycles, and may have been frozen, so their files and device memory would stay taken."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def _open_models(version: Path) -> "Models":
    models = open_models(version)
    models.warm_up()
    if models.failed:
        raise UserError(f"they failed on {models.device}")
    return models
