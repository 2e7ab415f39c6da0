"""Build a snapshot that is missing or cannot be loaded, and again when its index has changed."""

import asyncio
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from sidecar.cluster.connection import Cluster
from sidecar.corpus import store
from sidecar.errors import UserError
from sidecar.indexing import background
from sidecar.indexing.origin import Origin, fingerprint
from sidecar.indexing.publish import replace_version
from sidecar.indexing.state import BACKOFF_FACTOR, SnapshotState
from sidecar.processes.log import log

_POLL_SECONDS = 0.1
_RETRY_SECONDS = 2


class Refresher:
    def __init__(
        self, snapshots: SnapshotState, data: Path, cluster: Cluster, fields: Sequence[str], seconds: float
    ) -> None:
        """An index is looked at every `seconds`, or never if that is 0. `fields` are for a first build."""
        self._snapshots, self._data, self._cluster = snapshots, data, cluster
        self._fields, self._seconds = fields, seconds
        self._looked: dict[Path, float] = {}
        self._rest_until: dict[Path, float] = {}
        for folder in snapshots.named:
            store.note_build_trouble(folder, "")  # Clear the error that an earlier run left.

    async def run(self) -> None:
        """One index at a time, until cancelled."""
        while True:
            for folder in self._snapshots.folders():
                if self._is_due(folder):
                    await self._attend(folder)
            await asyncio.sleep(_POLL_SECONDS)

    def _is_due(self, folder: Path) -> bool:
        now = time.monotonic()
        if self._snapshots.is_loaded(folder) and folder not in self._snapshots.refused:
            pause, looked = self._seconds or math.inf, self._looked.setdefault(folder, now)
        else:
            pause, looked = _RETRY_SECONDS, self._looked.get(folder, -math.inf)
        return now >= max(looked + pause, self._rest_until.get(folder, 0))

    async def _attend(self, folder: Path) -> None:
        trouble = ""
        try:
            await self._build_if_needed(folder)
        except store.Locked:
            return  # Another replica is building it.
        except Exception as error:
            trouble = str(error) or repr(error)
            if trouble != self._snapshots.unbuilt.get(folder):
                name = store.index_name(folder, [*self._snapshots.named.values()]) or str(folder)
                effect = (
                    "keeps the snapshot in use"
                    if self._snapshots.is_loaded(folder)
                    else "gets no suggestions"
                )
                fields = {"event": "build_failed", "index": name}
                log.warning("%s %s until a build succeeds: %s", name, effect, trouble, extra=fields)
        finally:
            self._looked[folder] = time.monotonic()
        self._snapshots.unbuilt[folder] = trouble
        await asyncio.to_thread(store.note_build_trouble, folder, trouble)

    async def _build_if_needed(self, folder: Path) -> None:
        version, refusal = store.current_in(folder), self._snapshots.refused.get(folder)
        is_lacking = version is None or (refusal is not None and refusal.version == version)
        if not (is_lacking or self._snapshots.is_loaded(folder)):
            return  # It is being loaded.
        origin = Origin.of(version) if version and not is_lacking else self._last_origin(folder)
        if origin is None:
            return
        now = await asyncio.to_thread(fingerprint, self._cluster, origin.index)
        if version and not is_lacking:
            rested = time.time() - store.made_at(version) > BACKOFF_FACTOR * origin.seconds
            if now == origin.fingerprint or not (rested or now.indices != origin.fingerprint.indices):
                return
        with store.locked(folder, "refreshing", wait=False):
            if store.current_in(folder) != version:
                return
            changed = "%s has changed, and its snapshot is being built again"
            log.info("building a snapshot of %s" if is_lacking else changed, origin.index)
            began, rests = time.monotonic(), True
            try:
                await background.run(partial(replace_version, self._data, self._cluster, origin, version))
                rests = refusal is not None  # in case the new one is refused too
            finally:
                self._rest_until[folder] = time.monotonic() + rests * BACKOFF_FACTOR * (
                    time.monotonic() - began
                )

    def _last_origin(self, folder: Path) -> Origin | None:
        """A snapshot that is damaged, or of another format, is built as it was before."""
        for version in store.versions(folder):
            with suppress(UserError):
                if origin := Origin.of(version):
                    return origin
        if self._snapshots.is_loaded(folder) and store.has_versions(folder):
            return None  # It was built from a file, and the one in use is better than a guess.
        name = self._snapshots.named.get(folder)
        return Origin(name, list(self._fields)) if name else None
