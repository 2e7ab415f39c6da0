"""The snapshots and models in use. Either is swapped for a newer one when that appears."""

import asyncio
import gc
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sidecar.corpus import learnt, store
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.corrector import Corrector
from sidecar.correct.rank.consult import open_models
from sidecar.errors import UserError
from sidecar.indexing.origin import Origin
from sidecar.indexing.state import BACKOFF_FACTOR, Loaded, Refusal, SnapshotState
from sidecar.processes.log import log
from sidecar.serve import metrics
from sidecar.serve.behaviour import Mode
from sidecar.serve.corrector.targets import Target
from sidecar.serve.corrector.thread_pool import GPU_THREADS, ThreadPool
from sidecar.serve.settings import Settings
from sidecar.tuning.store import read, revision_of

if TYPE_CHECKING:
    from sidecar.models.models import Models

MAX_PER_SEARCH = 4
_POLL_SECONDS = 0.5
_RETRY_SECONDS = 5


class Snapshots(SnapshotState):
    def __init__(self, settings: Settings, pool: ThreadPool, on_load: Callable[[], None]) -> None:
        """With no indices in the settings, every snapshot in the data folder is served."""
        self.started = self._replaced = False
        self._settings, self._pool, self._on_load = settings, pool, on_load
        named = {
            store.index_folder(settings.data, name): name
            for name in settings.indices
            if settings.behaviours.of([name]).mode is not Mode.OFF
        }
        super().__init__(named)
        self._models_tried: dict[Path, Path] = {}
        self._tuning_tried: dict[Path, int] = {}
        self._unreadable = ""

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

    def troubles(self, target: Target) -> list[str]:
        """Why an index of the target has no snapshot in use, or not its latest."""
        reasons = [self._unreadable]
        for choice in target.choices:
            for name, folder in choice:
                if refusal := self.refused.get(folder):
                    reasons.append(refusal.reason)
                is_lacking = refusal or (folder in self.named and folder not in self._loaded)
                if is_lacking and (trouble := self.build_trouble(folder)):
                    reasons.append(f"the snapshot of {name} cannot be built: {trouble}")
                if folder in self._loaded:
                    break
        return list(dict.fromkeys(filter(None, reasons)))

    def is_degraded(self) -> bool:
        is_missing = self.started and not self.named.keys() <= self._loaded.keys()
        return bool(self._unreadable or self.refused or is_missing)

    def has_none(self) -> bool:
        """Whether there should be something to serve, and there is nothing."""
        return self.is_degraded() and not self._loaded

    async def keep_current(self) -> None:
        """Runs until cancelled."""
        while True:
            for folder, version in (await asyncio.to_thread(self._versions)).items():
                await self._take_up(folder, version)
            for loaded in self.all():
                if self._tuning_tried.get(loaded.folder) != revision_of(loaded.folder):
                    await asyncio.to_thread(self._load_tuning, loaded)
                with suppress(UserError):
                    models = store.current_in(store.folder_for(loaded.folder, "model"))
                    if models and self._models_tried.get(loaded.folder) != models:
                        await self._load_models(loaded, models)
            self.started = self.started or all(map(self._is_settled, self.named))
            metrics.SNAPSHOTS_CURRENT.set(not self.is_degraded())
            await asyncio.sleep(_POLL_SECONDS)
            if self._replaced:
                self._replaced = False
                _let_go_of_the_replaced()

    def _is_settled(self, folder: Path) -> bool:
        """Whether start-up can stop waiting for the index: it is loaded, or its first build has failed."""
        return folder in self._loaded or not self._settings.cluster or bool(self.build_trouble(folder))

    def _on_disk(self) -> list[Path]:
        if self._settings.indices:
            return list(self.named)
        try:
            found, self._unreadable = store.index_folders(self._settings.data), ""
        except UserError as error:  # The snapshots that are loaded stay in use.
            if not self._unreadable:
                log.warning("%s", error, extra={"event": "snapshot_refused"})
            found, self._unreadable = [], str(error)
        return [*found, *self.refused]

    def _versions(self) -> dict[Path, Path | UserError | None]:
        found: dict[Path, Path | UserError | None] = {}
        for folder in self._on_disk():
            try:
                found[folder] = store.current_in(folder)
            except UserError as error:
                found[folder] = error
            if not found[folder] and folder in self.named and not self._settings.cluster:
                missing = f"no snapshot of {self.named[folder]} under {self._settings.data}"
                found[folder] = UserError(f"{missing}: run `didyoumean build`, or give --cluster")
        return found

    async def _take_up(self, folder: Path, version: Path | UserError | None) -> None:
        loaded, refusal, began = self._loaded.get(folder), self.refused.get(folder), time.monotonic()
        if isinstance(version, UserError):
            self._refuse(folder, Refusal(None, str(version), began))
        elif version is None or (loaded and loaded.version == version):
            self.refused.pop(folder, None)
        elif not refusal or refusal.version != version or refusal.until < began:
            try:
                await self._load(folder, version)
                self.refused.pop(folder, None)
            except Exception as error:
                pause = max(_RETRY_SECONDS, BACKOFF_FACTOR * (time.monotonic() - began))
                reason = f"not using {version}: {str(error) or repr(error)}"
                self._refuse(folder, Refusal(version, reason, time.monotonic() + pause))

    def _refuse(self, folder: Path, refusal: Refusal) -> None:
        if folder not in self.refused or self.refused[folder].reason != refusal.reason:
            log.warning("%s", refusal.reason, extra={"event": "snapshot_refused"})
        self.refused[folder] = refusal

    async def _load(self, folder: Path, version: Path) -> None:
        loaded = await asyncio.to_thread(self._open, folder, version)
        # On the pool's thread, so that the first indices to load do not all compile the kernels at once.
        await self._pool.run(loaded.corrector.warm_up, sheddable=False)
        if earlier := self._loaded.get(folder):
            loaded.corrector.models = earlier.corrector.models
            loaded.corrector.forest = earlier.corrector.forest
        else:
            await asyncio.to_thread(self._load_tuning, loaded)
        self._loaded[folder], self._replaced = loaded, self._replaced or earlier is not None
        self._on_load()
        metrics.SNAPSHOTS_LOADED.inc()
        log.info("using %s", version, extra={"event": "snapshot_loaded"})

    def _load_tuning(self, loaded: Loaded) -> None:
        self._tuning_tried[loaded.folder] = revision_of(loaded.folder)
        try:
            loaded.corrector.forest = read(loaded.folder).forest
        except UserError as error:
            log.warning("%s", error, extra={"event": "tuning_refused"})

    async def _load_models(self, loaded: Loaded, version: Path) -> None:
        self._models_tried[loaded.folder], trouble, earlier = version, "", loaded.corrector.models
        try:
            loaded.corrector.models = models = await asyncio.to_thread(_open_models, version)
            self._replaced |= earlier is not None
            self._pool.widen(GPU_THREADS if models.device == "cuda" else 1)
            log.info("using %s on %s", version, models.device, extra={"event": "models_loaded"})
        except Exception as error:
            trouble = str(error) or repr(error)
            log.warning("not using %s: %s", version, trouble, extra={"event": "models_refused"})
        self.models_trouble[loaded.folder] = trouble

    def _open(self, folder: Path, version: Path) -> Loaded:
        snapshot, names = Snapshot.open(version), list(self.named.values())
        learnt.migrate(folder)
        with suppress(UserError):  # A damaged origin file only stops the refresh, which reports it.
            names += [origin.index] if (origin := Origin.of(version)) else []
        return Loaded(folder, version, Corrector(snapshot), store.index_name(folder, names))


def _let_go_of_the_replaced() -> None:
    """Free old snapshots and models. They are in cycles, which gc.freeze keeps from being collected."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def _open_models(version: Path) -> Models:
    models = open_models(version)
    models.warm_up()
    if models.failed:
        raise UserError(f"they failed on {models.device}")
    return models
