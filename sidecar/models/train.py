"""Train the models that an index calls for, and publish them."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import distributed

from sidecar.corpus import store
from sidecar.errors import UserError
from sidecar.models.catalog_task import CatalogTask
from sidecar.models.guide_task import GuideTask
from sidecar.models.model import read_tensors
from sidecar.models.presets import PRESETS
from sidecar.models.runtime import Runtime
from sidecar.models.task import Task
from sidecar.models.trainer import Progress, Trainer, rank, ranks
from sidecar.models.training_data import TrainingData

_CHARACTERS_A_MINUTE = 2_000_000
"""More text than this would take too much of the time just to prepare."""


@dataclass(frozen=True)
class TrainingOptions:
    minutes: float
    """For all the models together, preparation included."""
    preset: str | None = None
    """By default `paper` with a GPU, and `small` without."""
    views: Sequence[str] = ("phonetic", "visual")
    spent: float = 0
    """The seconds that loading the training data took."""


def train(
    data: Path,
    index: str,
    dataset: TrainingData,
    options: TrainingOptions,
    report: Callable[[str, Progress], None],
    clock: Callable[[], float] = time.monotonic,
) -> list[dict[str, Any]]:
    """Facts about each model. Under `torchrun`, the first rank alone writes, reports and returns them."""
    kinds, folder = dataset.kinds(), store.index_folder(data, index, "model")
    with _device() as device, _alone(folder, index):
        preset = options.preset or ("paper" if device.type == "cuda" else "small")
        trained, facts, left = [], [], max(60 * options.minutes - options.spent, 30 * options.minutes)
        for done, kind in enumerate(kinds):
            started, seconds = clock(), left / (len(kinds) - done)
            task = _task(kind, dataset, options, preset)
            if not task.weights:
                continue
            checkpoint = store.checkpoints(folder) / f"{kind}.safetensors"
            trainer, about = _resume(task, checkpoint, device)
            resumed_at, preparing = trainer.progress.steps, clock() - started
            for due in trainer.run(max(seconds - preparing, seconds / 2), clock):
                if rank() == 0:
                    report(kind, trainer.progress)
                    if due:
                        trainer.save(checkpoint, about)
            left -= min(trainer.progress.seconds + preparing, seconds)
            if rank() == 0:
                trained.append(task.model)
                facts.append(
                    {"model": kind, "preset": preset, "device": device.type, "texts": len(task.weights)}
                    | {name: value for name, value in asdict(trainer.progress).items() if name != "share"}
                    | {"ranks": ranks(), "resumed_at_step": resumed_at}
                    | _finish(task, device)
                )
        if rank() == 0:
            if not trained:
                raise UserError(f"{index} has no words for a model to learn")
            with store.new_version(folder) as version:
                for model in trained:
                    model.save(version / f"{model.kind}.safetensors")
            shutil.rmtree(store.checkpoints(folder))
    return facts


def _task(kind: str, dataset: TrainingData, options: TrainingOptions, name: str) -> Task[Any]:
    preset = PRESETS[kind][name]
    dataset = dataset.sample(
        min(preset.most_characters, int(max(options.minutes, 0.2) * _CHARACTERS_A_MINUTE))
    )
    torch.manual_seed(0)
    return GuideTask(dataset, preset, options.views) if kind == "guide" else CatalogTask(dataset, preset)


def _finish(task: Task[Any], device: torch.device) -> dict[str, Any]:
    """The model is tried as it will serve, and keeps its weights in full precision."""
    weights = task.model.net.cpu().state_dict()
    task.model.serve_on(Runtime(device))
    facts = task.finish()
    task.model.serve_on(Runtime(torch.device("cpu"))).net.load_state_dict(weights)
    return facts


def _resume(task: Task[Any], checkpoint: Path, device: torch.device) -> tuple[Trainer, dict[str, str]]:
    """From the checkpoint, if it is of these very texts and settings. Also, what marks it as such."""
    digest = hashlib.sha256(ascii((task.model.preset, task.model.tables, task.weights)).encode())
    trainer, about = Trainer(task, device), {"digest": digest.hexdigest()}
    with suppress(UserError):  # none yet, or a damaged one
        tensors, saved = read_tensors(checkpoint)
        if saved.get("digest") == about["digest"]:
            trainer.restore(tensors, saved)
    if ranks() > 1:
        states: list[Any] = [None] * ranks()
        distributed.all_gather_object(states, (about, trainer.progress.steps))
        if any(state != states[0] for state in states):
            raise UserError(
                "the ranks see different snapshots, logs or checkpoints: give them one data folder"
            )
    return trainer, about


@contextmanager
def _device() -> Iterator[torch.device]:
    cuda = torch.cuda.is_available()
    device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0))) if cuda else torch.device("cpu")
    if cuda:
        torch.cuda.set_device(device)
    with ExitStack() as stack:
        if distributed.is_torchelastic_launched():
            distributed.init_process_group("nccl" if cuda else "gloo")
            stack.callback(distributed.destroy_process_group)
        yield device


@contextmanager
def _alone(folder: Path, index: str) -> Iterator[None]:
    try:
        with store.locked(folder, "training", wait=False) if rank() == 0 else nullcontext():
            if rank() == 0:
                store.checkpoints(folder).mkdir(0o700, exist_ok=True)
            yield
    except store.Locked:
        raise UserError(f"another process is training the models of {index}") from None
