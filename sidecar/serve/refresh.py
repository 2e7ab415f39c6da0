"""Build a snapshot again when its index has changed."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from sidecar.corpus import store
from sidecar.engine.cluster import Cluster
from sidecar.engine.learning import publish_from_cluster
from sidecar.engine.recipe import Recipe, fingerprint
from sidecar.serve import jobs
from sidecar.serve.log import log
from sidecar.serve.snapshots import Snapshots, made_at

_REST = 10
"""An index that never stops changing gets this many times its build's duration between builds."""


class Refresher:
    def __init__(self, data: Path, cluster: Cluster, snapshots: Snapshots) -> None:
        self._data, self._cluster, self._snapshots = data, cluster, snapshots
        self._failed: dict[Path, tuple[float, float]] = {}
        """When the last attempt to replace a version failed, and how long it had taken."""

    async def run(self, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            # Only the folders are held, so that a snapshot can go as soon as it is replaced.
            for version in [each.version for each in self._snapshots.all()]:
                ended, took = self._failed.get(version.parent, (0, 0))
                if (began := time.time()) - ended < _REST * took:
                    continue
                try:
                    await self._refresh(version)
                    _note(version, "")
                except Exception as error:
                    if not trouble_of(version):
                        log.warning("%s stays in use as it is: %s", version, error)
                    _note(version, str(error))
                    self._failed[version.parent] = (time.time(), time.time() - began)

    async def _refresh(self, version: Path) -> None:
        if (recipe := Recipe.of(version)) is None:
            return
        now = await asyncio.to_thread(fingerprint, self._cluster, recipe.index)
        rested = time.time() - made_at(version) > _REST * recipe.seconds
        if now == recipe.fingerprint or not (rested or now.indices != recipe.fingerprint.indices):
            return
        try:
            with FileLock(version.parent / "refreshing", blocking=False):
                if store.current(self._data, recipe.index) == version:
                    log.info("%s has changed, and its snapshot is being built again", recipe.index)
                    await jobs.run(partial(publish_from_cluster, self._data, self._cluster, recipe))
        except Timeout:
            pass  # Another replica is at it.


def trouble_of(version: Path) -> str:
    """Why it cannot be refreshed. That is in a file, as any worker may be asked, and only one refreshes."""
    with suppress(OSError):
        return (version / "trouble").read_text()
    return ""


def _note(version: Path, trouble: str) -> None:
    if trouble != trouble_of(version):
        with suppress(OSError):
            (version / "trouble").write_text(trouble)
