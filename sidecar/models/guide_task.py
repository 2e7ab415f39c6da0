"""How GUIDE learns: by restoring ordinary text from its shared IDs."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import regex

from sidecar.models import shared_ids
from sidecar.models.guide import FIRST, Guide, plain
from sidecar.models.presets import Preset
from sidecar.models.task import MOST_HELD_OUT, Example, Task
from sidecar.models.training_data import TrainingData
from sidecar.models.transformer import LONGEST, UNKNOWN
from sidecar.text.scripts import Script

_CLAUSE = regex.compile(
    rf".{{1,{LONGEST}}}$|.{{8,{LONGEST}}}(?<=[\p{{P}}\s])|.{{1,{LONGEST}}}", regex.MULTILINE
)
_READING_SAMPLE = 30_000
_NOISE = 0.08
"""The share of IDs that are masked or wrong, as they are after a slip that belongs to another view."""
_FIRST_VIEW = 0.5
_AS_GOOD = 0.01


class GuideTask(Task[Guide]):
    most_epochs = 40

    def __init__(
        self, dataset: TrainingData, preset: Preset, views: Sequence[str] = ("phonetic", "visual")
    ) -> None:
        self.weights = defaultdict(float)
        for text, weight in dataset.weighted():
            for clause in _CLAUSE.findall(plain(text)):
                if Script.HAN.occurs_in(clause):
                    self.weights[clause] += weight
        counts = Counter("".join(self.weights))
        readings = shared_ids.commonest_readings(list(dataset.queries or self.weights)[:_READING_SAMPLE])
        tables = {
            "characters": "".join(char for char, _ in counts.most_common(preset.vocabulary - FIRST)),
            "views": {view: shared_ids.clusters(view, readings) for view in views},
            "one_pass": True,
        }
        self.model = Guide(preset, tables)
        self.held_out = self._hold_out(dataset)

    def _hold_out(self, dataset: TrainingData) -> list[str]:
        """Queries, where there are enough, and never the popular ones: the model must know those."""
        queries = [text for text in dict.fromkeys(map(plain, dataset.queries)) if text in self.weights]
        texts = queries if len(queries) >= 10 * MOST_HELD_OUT else list(self.weights)
        rarer = sorted(texts, key=self.weights.__getitem__)[: len(texts) // 2]
        held_out = random.Random(0).sample(rarer, min(MOST_HELD_OUT, len(texts) // 50))
        if len(held_out) < 20:  # too few to validate on, and a corpus this small can spare none
            return texts[:MOST_HELD_OUT]
        for text in held_out:
            del self.weights[text]
        return held_out

    def example(self, text: str, rng: random.Random) -> Example:
        views = self.model.views
        view = views[0] if rng.random() < _FIRST_VIEW else rng.choice(views)
        source = [view.get(char, UNKNOWN) for char in text]
        for place in range(len(text)):
            if (chance := rng.random()) < _NOISE:
                other = rng.choice(self.model.tables["characters"][:1500])
                source[place] = UNKNOWN if chance < _NOISE / 2 else view[other]
        return source, self.model.tokens(text)

    def finish(self) -> dict[str, Any]:
        """Serve in one pass if that mends held-out queries as well as beam search does."""
        rng, model = random.Random(0), self.model
        known = set(model.tables["characters"])
        clusters = [sorted(known.intersection(each)) for each in next(iter(model.tables["views"].values()))]
        cluster_of = {char: each for each in clusters for char in each}
        meant = self.held_out[:300]
        typed = []
        for text in meant:
            i = rng.randrange(len(text))
            typed.append(text[:i] + rng.choice(cluster_of.get(text[i], [text[i]])) + text[i + 1 :])
        accuracy = {}
        for name in ("one_pass", "beam"):
            model.tables["one_pass"] = name == "one_pass"
            accuracy[name] = sum(map(str.__eq__, model.correct(typed), meant, strict=True)) / len(meant)
        model.tables["one_pass"] = accuracy["one_pass"] >= accuracy["beam"] - _AS_GOOD
        return {f"{name}_accuracy": round(share, 3) for name, share in accuracy.items()}
