"""How the catalog model learns: by mending synthetic typos in the catalog's phrases, and any real ones."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache

import regex

from sidecar.languages.japanese import dictionary
from sidecar.models import scripts
from sidecar.models.catalog import Catalog, train_tokenizer
from sidecar.models.presets import Preset
from sidecar.models.task import MOST_HELD_OUT, Example, Task
from sidecar.models.training_data import TrainingData
from sidecar.models.transformer import LONGEST
from sidecar.models.typos import Slip, Typos
from sidecar.text.scripts import Script

_IDENTITY = 0.2
_WHOLE = 32
"""A field of up to so many characters is a title, which people search for whole."""
_SENTENCE = regex.compile(r"[^\n、。，．！？：；（）「」『』]{1,200}")
_WORDS_A_PHRASE = (1, 2, 2, 3, 3, 4)


def phrases(text: str, rng: random.Random) -> Iterator[str]:
    """A title or a query whole, and longer text in runs of a few words."""
    if len(text) <= _WHOLE:
        yield text.strip()
        return
    latin = scripts.classify(text) == "latin"
    for sentence in [text] if latin else _SENTENCE.findall(text):
        words = scripts.latin_words(sentence) if latin else [word.text for word in dictionary.words(sentence)]
        start = 0
        while start < len(words):
            end = start + rng.choice(_WORDS_A_PHRASE)
            if len(phrase := (" " * latin).join(words[start:end]).strip()) <= _WHOLE:
                yield phrase
            start = end


class CatalogTask(Task[Catalog]):
    most_epochs = 300

    def __init__(
        self,
        dataset: TrainingData,
        preset: Preset,
        typos: Slip | None = None,
        normalise: Callable[[str], str] | None = None,
    ) -> None:
        in_japanese = "ja" in dataset.languages
        normalise = normalise or scripts.normaliser(in_japanese)
        self._normalise = lru_cache(1 << 18)(normalise)
        self._typos = typos or Typos("".join(c for c, _ in dataset.letters().most_common()), dataset.pairs)
        rng = random.Random(0)
        stocked = Counter(phrase for text in dataset.fields for phrase in phrases(text, rng))
        weights: dict[str, float] = defaultdict(float, {text: math.log1p(n) for text, n in stocked.items()})
        for text, weight in dataset.queries.items():
            weights[text] += weight
        self._real: dict[str, list[str]] = defaultdict(list)
        for typed, meant, count in dataset.pairs:
            self._real[meant].append(typed)
            weights[meant] += math.log1p(count)
        self.weights = {
            text: weight
            for text, weight in weights.items()
            if len(text) <= _WHOLE
            and (in_japanese or not Script.HAN.occurs_in(text))
            and len(self._normalise(text)) > 1
        }
        spellings: dict[str, str] = {}
        for text, _ in stocked.most_common():
            if text in self.weights:
                latin = scripts.classify(text) == "latin"
                for each in [text] * in_japanese + scripts.latin_words(text) * latin:
                    spellings.setdefault(self._normalise(each), each)
        # A tokenizer that had seen no romaji would spell it letter by letter, too long to fit.
        sample = rng.sample(list(self.weights), min(len(self.weights), 200_000))
        texts = [*sample, *(self._typos(text, rng) for text in sample[: len(sample) // 4])]
        tokenizer = train_tokenizer([*map(self._normalise, texts)], preset.vocabulary)
        self.model = Catalog(
            preset, {"tokenizer": tokenizer, "spellings": spellings, "japanese": in_japanese}
        )
        self.model.normalise = normalise
        # The phrases are what the model must know by heart. It is their typos that training never sees.
        self.held_out = sample[-MOST_HELD_OUT:]

    def example(self, text: str, rng: random.Random) -> Example | None:
        chance = rng.random()
        if chance < _IDENTITY:
            typed = text
        elif chance > 0.6 and text in self._real:
            typed = rng.choice(self._real[text])
        else:
            typed = self._typos(text, rng)
        source, target = (self.model.tokens(self._normalise(each)) for each in (typed, text))
        return (source, target) if max(len(source), len(target)) <= LONGEST else None
