"""The catalog seq2seq (Garg et al.): Japanese and Latin text, rewritten token by token into a catalog's.

It reads and writes normalised text (see `scripts.py`), and a table leads back to the documents' spelling.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from torch import Tensor

from sidecar.models.decoding import NEVER, as_gains, beam_search
from sidecar.models.model import Model, Proposal
from sidecar.models.presets import Preset
from sidecar.models.runtime import Program
from sidecar.models.transformer import END, LONGEST, PAD, Transformer

ROOM = 3
"""How many tokens longer than its source a proposal may be."""


def train_tokenizer(texts: list[str], size: int) -> str:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        min_frequency=2,
        special_tokens=["<pad>", "<start>", "<end>", "<unknown>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return str(tokenizer.to_str())


class Catalog(Model):
    """Its tables: a `tokenizer`, the documents' `spellings`, and whether they are in `japanese`."""

    kind = "catalog"

    def __init__(self, preset: Preset, tables: dict[str, Any]) -> None:
        super().__init__(preset, tables)
        self.normalise: Callable[[str], str] = str.lower
        """To be replaced by what the training text went through, which needs a dictionary."""
        self._tokenizer = Tokenizer.from_str(tables["tokenizer"])
        self._tokenizer.encode_special_tokens = True  # a query that spells one out is only text
        self.net = Transformer(preset, self._tokenizer.get_vocab_size())
        self._beam = Program(self._search, 1)

    def programs(self) -> list[Program]:
        return [self._scoring, self._beam]

    def tokens(self, normalised: str) -> list[int]:
        return [*self._tokenizer.encode(normalised).ids, END]

    def score(self, typed: str, candidates: Sequence[str]) -> list[float]:
        texts = [tuple(self.tokens(self.normalise(text))) for text in (typed, *candidates)]
        if not 1 < len(texts[0]) <= LONGEST:
            return [math.nan] * len(texts)
        targets = list(dict.fromkeys(text for text in texts if len(text) <= LONGEST))
        scores = dict(zip(targets, self._score([(list(texts[0]), [*map(list, targets)])])[0], strict=True))
        return [scores.get(text, math.nan) for text in texts]

    def propose(self, texts: Sequence[str]) -> list[list[Proposal]]:
        sources = {i: self.tokens(self.normalise(text)) for i, text in enumerate(texts)}
        rows = {i: [each + [PAD] * ROOM] for i, each in sources.items() if 1 < len(each) <= LONGEST - ROOM}
        proposals: list[list[Proposal]] = [[] for _ in texts]
        for i, beams in zip(rows, self.runtime.run(self._beam, list(rows.values())), strict=True):
            gains: dict[str, float] = {}
            for gain, *tokens in beams.tolist():
                if gain > NEVER / 2 and END in tokens:
                    text = self._spelling(self._tokenizer.decode([int(token) for token in tokens]).strip())
                    if text and text.lower() != texts[i].lower():
                        gains.setdefault(text, 0.0 if tokens[: len(sources[i])] == sources[i] else gain)
            proposals[i] = [*map(Proposal._make, gains.items())]
        return proposals

    def _spelling(self, normalised: str) -> str | None:
        """As the documents have it, or nothing for what the model has made up."""
        spellings: dict[str, str] = self.tables["spellings"]
        if normalised in spellings:
            return spellings[normalised]
        words = [spellings.get(word, "") for word in normalised.split()]
        return " ".join(words) if all(words) else None

    def _search(self, rows: Tensor) -> Tensor:
        source = rows[:, 0]
        memory, lengths = self.net.encode(source), (source != PAD).sum(1)
        beams = beam_search(self.net, memory, lengths + ROOM * (lengths > 0))
        return as_gains(self.net, memory, beams, source)
