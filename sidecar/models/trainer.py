"""The training loop: on a time budget, resumable, on one process or on all that `torchrun` starts."""

import math
import os
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from sidecar.models.model import write_tensors
from sidecar.models.task import Batch, Task
from sidecar.models.transformer import PAD

_WARM_UP = 0.02
_VALIDATIONS = 12
_SAVE_EVERY = 30.0
_FEWEST_EXAMPLES = 30_000


@dataclass
class Progress:
    share: float = 0.0
    """How much of the run is done: by the clock, or by epochs if those end it sooner."""
    seconds: float = 0.0
    steps: int = 0
    examples: int = 0
    loss: float = math.inf
    """The best on the held-out queries so far."""


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def ranks() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


class _Batches(IterableDataset[Batch]):
    def __init__(self, task: Task[Any], seed: str) -> None:
        self._task, self._seed = task, seed

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        return self._task.batches(random.Random(f"{self._seed} {worker and worker.id}"))


class Trainer:
    def __init__(self, task: Task[Any], device: torch.device) -> None:
        self.progress = Progress()
        self._task, self._device = task, device
        self._net: nn.Module = task.model.net.to(device)
        self._best: dict[str, Tensor] = {}
        self._validation = task.validation_batches()
        # Muon, which is for matrices between hidden layers, learns as much as AdamW from far fewer examples.
        matrices = [module.weight for module in self._net.modules() if isinstance(module, nn.Linear)]
        others = [each for each in self._net.parameters() if all(each is not matrix for matrix in matrices)]
        self._optimizers = [
            torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.05, fused=True),
        ]
        # A CPU without instructions for bf16 is many times slower with it.
        self._bf16 = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()

    def save(self, path: Path, about: dict[str, Any]) -> None:
        tensors = {f"now/{name}": tensor for name, tensor in self._net.state_dict().items()}
        tensors |= {f"best/{name}": tensor for name, tensor in self._best.items()}
        for i, optimizer in enumerate(self._optimizers):
            for parameter, state in optimizer.state_dict()["state"].items():
                tensors |= {f"{i}/{parameter}/{name}": tensor for name, tensor in state.items()}
        write_tensors(path, tensors, about | {"progress": asdict(self.progress)})

    def restore(self, tensors: dict[str, Tensor], about: dict[str, Any]) -> None:
        def under(prefix: str) -> dict[str, Tensor]:
            return {
                name.removeprefix(prefix): each for name, each in tensors.items() if name.startswith(prefix)
            }

        self._net.load_state_dict(under("now/"))
        self._best, self.progress = under("best/"), Progress(**about["progress"])
        for i, optimizer in enumerate(self._optimizers):
            state = {n: under(f"{i}/{n}/") for n in range(len(optimizer.param_groups[0]["params"]))}
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})

    def run(self, seconds: float, clock: Callable[[], float] = time.monotonic) -> Iterator[bool]:
        """Train until `progress.seconds` reaches `seconds`. After each step, yields whether to `save` now.

        At the end the model has the weights that did best on the held-out queries.
        """
        progress, task = self.progress, self._task
        net = nn.parallel.DistributedDataParallel(self._net) if ranks() > 1 else self._net
        enough = max(task.most_epochs * len(task.weights), _FEWEST_EXAMPLES)
        # A GPU takes examples faster than one process can make them.
        workers = (
            min(8, (os.cpu_count() or 1) // torch.cuda.device_count()) if self._device.type == "cuda" else 0
        )
        # They are forked, since a task holds a dictionary and caches that cannot be pickled.
        batches = DataLoader(
            _Batches(task, f"{rank()} {progress.steps}"),
            None,
            num_workers=workers,
            multiprocessing_context="fork" if workers else None,
        )
        seconds = self._summed(seconds / ranks())[0]  # each rank took its own time to prepare
        # A large model's checkpoint takes seconds to write.
        pause = _SAVE_EVERY if self._device.type == "cuda" else min(_SAVE_EVERY, seconds / _VALIDATIONS)
        started, saved = clock() - progress.seconds, progress.seconds
        for source, target in batches:
            self._step(net, source, target)
            # All ranks go by the same count and the same clock, and so stop at the same step.
            examples, progress.seconds = self._summed(len(source), (clock() - started) / ranks())
            before, progress.steps = progress.share, progress.steps + 1
            progress.examples += int(examples)
            progress.share = min(max(progress.seconds / max(seconds, 1e-3), progress.examples / enough), 1)
            if progress.share == 1 or int(progress.share * _VALIDATIONS) > int(before * _VALIDATIONS):
                self._validate()
            if due := progress.seconds - saved >= pause:
                saved = progress.seconds
            yield due
            if progress.share == 1:
                break
        self._net.load_state_dict(self._best)
        self._net.eval()

    def _summed(self, *values: float) -> list[float]:
        """Over the ranks. One rank alone does not wait for its device."""
        if ranks() == 1:
            return list(values)
        totals = torch.tensor(values, dtype=torch.float64, device=self._device)
        distributed.all_reduce(totals)
        return totals.tolist()

    def _loss(self, net: nn.Module, source: Tensor, target: Tensor) -> Tensor:
        with torch.autocast(self._device.type, torch.bfloat16, self._bf16):
            loss: Tensor = net(source.to(self._device), target.to(self._device))
        return loss

    def _step(self, net: nn.Module, source: Tensor, target: Tensor) -> None:
        share = self.progress.share
        rate = min(max(share / _WARM_UP, 0.1), (1 + math.cos(math.pi * share)) / 2)
        self._loss(net.train(), source, target).backward()  # type: ignore[no-untyped-call]
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = rate * self._task.model.preset.learning_rate
            optimizer.step()
            optimizer.zero_grad()

    @torch.no_grad()
    def _validate(self) -> None:
        sizes = [int((target != PAD).sum()) for _, target in self._validation]
        losses = [float(self._loss(self._net.eval(), *batch)) for batch in self._validation]
        loss = math.sumprod(losses, sizes) / max(sum(sizes), 1)
        if loss < self.progress.loss or not self._best:
            self.progress.loss = loss
            self._best = {
                name: tensor.to("cpu", copy=True) for name, tensor in self._net.state_dict().items()
            }
