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
from sidecar.models.catalog_course import CatalogCourse
from sidecar.models.course import Course
from sidecar.models.fitting import Fitting, Progress, rank, ranks
from sidecar.models.guide_course import GuideCourse
from sidecar.models.material import Material
from sidecar.models.model import read_tensors
from sidecar.models.presets import PRESETS

_CHARACTERS_A_MINUTE = 2_000_000
"""More text than this would take too much of the time just to prepare."""


@dataclass(frozen=True)
class Plan:
    minutes: float
    """For all the models together, preparation included."""
    preset: str | None = None
    """By default `paper` with a GPU, and `small` without."""
    views: Sequence[str] = ("phonetic", "visual")
    spent: float = 0
    """The seconds that reading the material took."""


def train(
    data: Path,
    index: str,
    material: Material,
    plan: Plan,
    report: Callable[[str, Progress], None],
    clock: Callable[[], float] = time.monotonic,
) -> list[dict[str, Any]]:
    """Facts about each model. Under `torchrun`, the first rank alone writes, reports and returns them."""
    kinds, folder = material.kinds(), store.index_folder(data, index, "model")
    with _device() as device, _alone(folder, index):
        preset = plan.preset or ("paper" if device.type == "cuda" else "small")
        trained, facts, left = [], [], max(60 * plan.minutes - plan.spent, 30 * plan.minutes)
        for done, kind in enumerate(kinds):
            started, seconds = clock(), left / (len(kinds) - done)
            course = _course(kind, material, plan, preset)
            if not course.weights:
                continue
            checkpoint = store.checkpoints(folder) / f"{kind}.safetensors"
            fitting, about = _resume(course, checkpoint, device)
            resumed_at, preparing = fitting.progress.steps, clock() - started
            for due in fitting.run(max(seconds - preparing, seconds / 2), clock):
                if rank() == 0:
                    report(kind, fitting.progress)
                    if due:
                        fitting.save(checkpoint, about)
            left -= min(fitting.progress.seconds + preparing, seconds)
            if rank() == 0:
                course.model.net.cpu()
                trained.append(course.model)
                facts.append(
                    {"model": kind, "preset": preset, "device": device.type, "texts": len(course.weights)}
                    | {name: value for name, value in asdict(fitting.progress).items() if name != "share"}
                    | {"ranks": ranks(), "resumed_at_step": resumed_at}
                    | course.finish()
                )
        if rank() == 0:
            if not trained:
                raise UserError(f"{index} has no words for a model to learn")
            with store.new_version(folder) as version:
                for model in trained:
                    model.save(version / f"{model.kind}.safetensors")
            shutil.rmtree(store.checkpoints(folder))
    return facts


def _course(kind: str, material: Material, plan: Plan, name: str) -> Course[Any]:
    preset = PRESETS[kind][name]
    material = material.sample(
        min(preset.most_characters, int(max(plan.minutes, 0.2) * _CHARACTERS_A_MINUTE))
    )
    torch.manual_seed(0)
    return GuideCourse(material, preset, plan.views) if kind == "guide" else CatalogCourse(material, preset)


def _resume(course: Course[Any], checkpoint: Path, device: torch.device) -> tuple[Fitting, dict[str, str]]:
    """From the checkpoint, if it is of these very texts and settings. Also, what marks it as such."""
    digest = hashlib.sha256(ascii((course.model.preset, course.model.tables, course.weights)).encode())
    fitting, about = Fitting(course, device), {"digest": digest.hexdigest()}
    with suppress(UserError):  # none yet, or a damaged one
        tensors, saved = read_tensors(checkpoint)
        if saved.get("digest") == about["digest"]:
            fitting.restore(tensors, saved)
    if ranks() > 1:
        states: list[Any] = [None] * ranks()
        distributed.all_gather_object(states, (about, fitting.progress.steps))
        if any(state != states[0] for state in states):
            raise UserError(
                "the ranks see different snapshots, logs or checkpoints: give them one data folder"
            )
    return fitting, about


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
