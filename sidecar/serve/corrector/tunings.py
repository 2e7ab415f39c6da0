"""Tune each index when enough is new, and pass tunings between replicas."""

import asyncio
import time
from functools import partial

from sidecar.errors import UserError
from sidecar.indexing import background
from sidecar.indexing.state import BACKOFF_FACTOR, SnapshotState
from sidecar.processes.log import log
from sidecar.serve.settings import Settings
from sidecar.tuning.due import is_due, tune_by_itself
from sidecar.tuning.store import TuningStore

_SYNC_SECONDS = 1
_LOOK_SECONDS = 5
_RETRY_SECONDS = 600


async def keep_in_step(snapshots: SnapshotState, settings: Settings) -> None:
    """While Redis is down, the tunings in the data folder stay in force."""
    tunings, trouble = TuningStore(settings.redis_url), ""

    def sync_all() -> str:
        troubles = [""]
        for folder in snapshots.folders():
            try:
                tunings.sync(folder)
            except UserError as error:
                troubles.append(str(error))
        return troubles[-1]

    while settings.redis_url:
        if (found := await asyncio.to_thread(sync_all)) and not trouble:
            log.warning("tunings are not shared: %s", found, extra={"event": "tuning_refused"})
        trouble = found
        await asyncio.sleep(_SYNC_SECONDS)


async def keep_tuned(snapshots: SnapshotState, settings: Settings) -> None:
    """Looking for new labels and tuning each take at most a tenth of the time."""
    not_before: dict[str, float] = {}
    places = settings.redis_url, settings.journal_days
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        for name in [each.name for each in snapshots.all() if each.name]:
            if not_before.get(name, 0) > (began := time.monotonic()):
                continue
            try:
                if await asyncio.to_thread(is_due, settings.data, name, *places):
                    log.info("tuning %s", name, extra={"event": "tuning", "index": name})
                    await background.run(partial(tune_by_itself, settings.data, name, *places))
                pause = BACKOFF_FACTOR * (time.monotonic() - began) * len(snapshots.all())
            except Exception as error:
                fields = {"event": "tuning_failed", "index": name}
                log.warning("%s was not tuned: %s", name, error, extra=fields)
                pause = _RETRY_SECONDS
            not_before[name] = time.monotonic() + pause
