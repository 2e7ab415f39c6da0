"""Train the models of an index when they are missing or old."""

import asyncio
import time
from functools import partial
from pathlib import Path

from sidecar.corpus import store
from sidecar.errors import UserError
from sidecar.indexing import background
from sidecar.indexing.schedule import AutoTrain, TrainingSchedule
from sidecar.indexing.state import SnapshotState
from sidecar.models.driver import driver_cuda, gpu_trouble
from sidecar.processes.log import log

_POLL_SECONDS = 1
_RETRY_SECONDS = 3600


async def keep_trained(snapshots: SnapshotState, data: Path, schedule: TrainingSchedule) -> None:
    """One index at a time. `train` itself keeps replicas from training the same one."""
    on_gpu = schedule.when is AutoTrain.GPU
    if schedule.when is AutoTrain.NEVER or (on_gpu and not await asyncio.to_thread(driver_cuda)):
        return
    not_before: dict[str, float] = {}
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        for name in [each.name for each in snapshots.all() if each.name]:
            if not_before.get(name, 0) > time.time():
                continue
            command = ["train", f"--data={data}", f"--index={name}", f"--minutes={schedule.minutes}"]
            command += ["--only-with-gpu"] * on_gpu
            try:
                before = store.current(data, name, "model")
                if before and not (
                    schedule.days and time.time() - store.made_at(before) > schedule.days * 86_400
                ):
                    continue
                log.info("training the models of %s", name, extra={"event": "training", "index": name})
                await background.run(partial(background.run_command, command))
                if store.current(data, name, "model") == before:
                    raise UserError(gpu_trouble() or "torch is not installed, or finds no GPU")
            except UserError as error:
                fields = {"event": "training_failed", "index": name}
                log.warning("the models of %s were not trained: %s", name, error, extra=fields)
                not_before[name] = time.time() + _RETRY_SECONDS
