"""What the models learn from, and how much each text counts."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sidecar.corpus.priors import Pair
from sidecar.corpus.texts import Logged
from sidecar.models import scripts
from sidecar.models.presets import DECAY

_DAY = 86_400
_FAIR_SHARE = 0.2


def query_weights(log: Sequence[Logged], decay: float = DECAY) -> dict[str, float]:
    """log(1 + count) · exp(-decay · age), with the second factor averaged over a query's searches.

    Age is in days before the log's last entry, and 0 without a date.
    """
    last = max((time for _, _, time in log if time is not None), default=0)
    counts: dict[str, float] = {}
    fresh: dict[str, float] = {}
    for text, count, time in log:
        age = 0 if time is None else (last - time) / _DAY
        counts[text] = counts.get(text, 0) + count
        fresh[text] = fresh.get(text, 0) + count * math.exp(-decay * age)
    return {
        text: math.log1p(count) * fresh[text] / count for text, count in counts.items() if fresh[text] > 0
    }


@dataclass(frozen=True)
class TrainingData:
    fields: Sequence[str]
    """The documents' distinct texts. Each counts as one search made today."""
    queries: dict[str, float]
    """With their `query_weights`."""
    languages: Sequence[str]
    pairs: Sequence[Pair] = ()

    def kinds(self) -> list[str]:
        """The models that the documents' scripts call for."""
        sample = self.fields[:: 1 + len(self.fields) // 5000]
        latin = sum(scripts.classify(text) == "latin" for text in sample) / max(len(sample), 1)
        chinese = "zh" in self.languages
        return ["guide"] * chinese + ["catalog"] * (
            not chinese or "ja" in self.languages or latin >= _FAIR_SHARE
        )

    def sample(self, characters: int) -> TrainingData:
        """About so many characters, up to half of them from the weightiest queries."""
        queries = _first(sorted(self.queries, key=lambda text: -self.queries[text]), characters // 2)
        shuffled = random.Random(0).sample(self.fields, len(self.fields))
        fields = _first(shuffled, characters - sum(map(len, queries)))
        return TrainingData(
            fields, {text: self.queries[text] for text in queries}, self.languages, self.pairs
        )

    def weighted(self) -> Iterable[tuple[str, float]]:
        yield from ((text, math.log(2)) for text in self.fields)
        yield from self.queries.items()

    def letters(self) -> Counter[str]:
        return Counter("".join([*self.fields, *self.queries]))


def _first(texts: list[str], characters: int) -> list[str]:
    taken = []
    for text in texts:
        if characters <= 0:
            break
        taken.append(text[:characters] if len(text) > max(characters, 1000) else text)
        characters -= len(text)
    return taken
