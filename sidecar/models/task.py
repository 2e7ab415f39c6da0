"""A training task: a new model for some training data, and an endless supply of examples for it."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from torch import Tensor

from sidecar.models.model import Model
from sidecar.models.transformer import padded

Example = tuple[list[int], list[int]]
"""A source and its target."""
Batch = tuple[Tensor, Tensor]
MOST_HELD_OUT = 1000
_POOL = 4096


class Task[M: Model](ABC):
    model: M
    weights: dict[str, float]
    """The texts to learn. Each is drawn in proportion to its weight."""
    held_out: Sequence[str]
    most_epochs: int
    """Training on a small corpus stops after this many, before the time is up."""

    @abstractmethod
    def example(self, text: str, rng: random.Random) -> Example | None: ...

    def finish(self) -> dict[str, Any]:
        """Settle what depends on the trained weights, and report it."""
        return {}

    def validation_batches(self) -> list[Batch]:
        """The same examples every time, which no training batch was drawn from."""
        rng = random.Random("held out")
        return self._batches([self.example(text, rng) for text in self.held_out])

    def batches(self, rng: random.Random) -> Iterator[Batch]:
        texts, bounds = list(self.weights), list(accumulate(self.weights.values()))
        while True:
            drawn = rng.choices(texts, cum_weights=bounds, k=min(_POOL, 64 * len(texts)))
            batches = self._batches([self.example(text, rng) for text in drawn])
            yield from rng.sample(batches, len(batches))

    def _batches(self, examples: list[Example | None]) -> list[Batch]:
        """Examples of like length go together, so that little is padding."""
        groups: list[list[Example]] = [[]]
        for example in sorted(filter(None, examples), key=lambda each: max(map(len, each))):
            if len(groups[-1]) * max(map(len, example)) >= self.model.preset.batch_tokens:
                groups.append([])
            groups[-1].append(example)
        return [
            (padded([source for source, _ in group]), padded([target for _, target in group]))
            for group in groups
            if group
        ]
