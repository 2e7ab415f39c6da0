"""GUIDE (Yang et al.): Chinese characters, restored from IDs that homophones or look-alikes share.

篮牙 and 蓝牙 are both `lan ya` to the encoder, so a model that has learnt to restore ordinary text has learnt
to correct, with no labels. Each way of sharing IDs is a view. The views are one network, with IDs of their
own, and run as rows of one batch. They are fused by score gap: the view that gains most over the typed text.
"""

import math
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from sidecar.kernels import Floats
from sidecar.models.decoding import NEVER, as_gains, beam_search
from sidecar.models.model import TARGETS_A_ROW, Model, Proposal
from sidecar.models.presets import Preset
from sidecar.models.runtime import Program, Runtime
from sidecar.models.transformer import LONGEST, PAD, UNKNOWN, Transformer, padded

SLIPS = {"phonetic": 4.0, "fuzzy": 4.5, "visual": 8.0}
"""What a changed character costs in each view, in nats. Look-alikes are the rarer slip."""
LEAST_GAIN = -3.0
"""Proposals that the model doubts a little are still worth the ranker's look."""
FIRST = UNKNOWN + 1


def plain(text: str) -> str:
    """Case and width set aside, one character for each."""
    if len(whole := text.lower()) == len(text) and unicodedata.is_normalized("NFKC", whole):
        return whole
    return "".join([unicodedata.normalize("NFKC", char).lower()[0] for char in text])


class _Job(NamedTuple):
    """One text in one view."""

    place: int
    source: list[int]
    typed: list[int]
    slip: float


_Found = Iterator[tuple[_Job, list[int], float]]
"""Targets, each with its job and its gain."""


class Guide(Model):
    """Its tables: its `characters`, the clusters of its `views`, and whether it is `one_pass`."""

    kind = "guide"

    def __init__(self, preset: Preset, tables: dict[str, Any]) -> None:
        super().__init__(preset, tables)
        self._characters: str = " " * FIRST + tables["characters"]
        self._tokens = {char: token for token, char in enumerate(self._characters) if token >= FIRST}
        # A character in no cluster has its token's number for an ID, and nothing can take its place.
        self.views: list[dict[str, int]] = []
        self._slips = [SLIPS[view] for view in tables["views"]]
        members: list[list[int]] = [[]] * len(self._characters)
        slips = [0.0] * len(members)
        for slip, clusters in zip(self._slips, tables["views"].values(), strict=True):
            shared = {char: i for i, cluster in enumerate(clusters, len(members)) for char in cluster}
            self.views.append(self._tokens | shared)
            members += [[self._tokens[c] for c in cluster if c in self._tokens] for cluster in clusters]
            slips += [slip] * len(clusters)
        self.net = Transformer(preset, len(self._characters), len(members))
        self._members, self._slip_of = padded([*members, [PAD, PAD]]), torch.tensor(slips)
        self._beam, self._one_pass = Program(self._search, 2), Program(self._best_changes, 2)

    def serve_on(self, runtime: Runtime) -> Self:
        self._members, self._slip_of = self._members.to(runtime.device), self._slip_of.to(runtime.device)
        return super().serve_on(runtime)

    def programs(self) -> list[Program]:
        return [self._scoring, self._one_pass if self.tables["one_pass"] else self._beam]

    def tokens(self, text: str) -> list[int]:
        return [self._tokens.get(char, UNKNOWN) for char in plain(text)]

    def sources(self, text: str) -> list[list[int]]:
        text = plain(text)
        return [[view.get(char, UNKNOWN) for char in text] for view in self.views]

    def score(self, typed: str, candidates: Sequence[str]) -> list[float]:
        if not 0 < len(typed) <= LONGEST:
            return [math.nan] * (1 + len(candidates))
        tokens = {text: self.tokens(text) for text in (typed, *candidates) if len(text) == len(typed)}
        sources = {text: self.sources(text) for text in tokens}
        # The first view judges every text, and each other view only those that it cannot tell from `typed`.
        judged = {
            view: texts
            for view, source in enumerate(sources[typed])
            if len(texts := [text for text in tokens if not view or sources[text][view] == source]) > 1
            or not view
        }
        found = self._score([(sources[typed][v], [tokens[text] for text in judged[v]]) for v in judged])
        fused: dict[str, float] = {}
        for (view, texts), scores in zip(judged.items(), found, strict=True):
            for text, score in zip(texts, scores, strict=True):
                handicap = (self._slips[view] - self._slips[0]) * _changed(tokens[text], tokens[typed])
                fused[text] = max(found[0][0] + score - scores[0] - handicap, fused.get(text, -math.inf))
        return [fused.get(text, math.nan) for text in (typed, *candidates)]

    def propose(self, texts: Sequence[str]) -> list[list[Proposal]]:
        return self._fused(texts, self._by_one_pass if self.tables["one_pass"] else self._by_beam)

    def draft(self, texts: Sequence[str]) -> list[list[Proposal]]:
        return self._fused(texts, self._by_encoder)

    def _fused(self, texts: Sequence[str], search: Callable[[list[_Job]], _Found]) -> list[list[Proposal]]:
        jobs = [
            _Job(i, source, tokens, slip)
            for i, text in enumerate(texts)
            if 0 < len(text) <= LONGEST and (tokens := self.tokens(text))
            for source, slip in zip(self.sources(text), self._slips, strict=True)
        ]
        gains: list[dict[str, float]] = [{} for _ in texts]
        for job, target, gain in search(jobs):
            if gain > LEAST_GAIN and target != job.typed:
                places = zip(texts[job.place], job.typed, target, strict=True)
                text = "".join([char if old == new else self._characters[new] for char, old, new in places])
                gains[job.place][text] = max(gain, gains[job.place].get(text, gain))
        return [sorted(map(Proposal._make, each.items()), key=lambda p: -p.gain) for each in gains]

    def _by_beam(self, jobs: list[_Job]) -> _Found:
        found = self.runtime.run(self._beam, [(job.source, job.typed) for job in jobs])
        for job, beams in zip(jobs, found, strict=True):
            for gain, *tokens in beams[:, : 1 + len(job.typed)].tolist():
                yield job, [*map(int, tokens)], gain

    def _by_encoder(self, jobs: list[_Job]) -> _Found:
        changes = self.runtime.run(self._one_pass, [(job.source, job.typed) for job in jobs])
        for job, each in zip(jobs, changes, strict=True):
            for gain, draft in _drafts(job.typed, each):
                yield job, draft, gain

    def _by_one_pass(self, jobs: list[_Job]) -> _Found:
        """The encoder drafts whole targets. If there are any, the decoder judges them side by side."""
        drafted = [
            (job, [draft for _, draft, _ in found])
            for job, found in groupby(self._by_encoder(jobs), itemgetter(0))
        ]
        scores = self._score([(job.source, [job.typed, *drafts]) for job, drafts in drafted])
        for (job, drafts), (as_typed, *others) in zip(drafted, scores, strict=True):
            for draft, score in zip(drafts, others, strict=True):
                yield job, draft, score - as_typed - job.slip * _changed(draft, job.typed)

    def _others(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """[B, S, M], twice: the tokens in each typed character's cluster, and what choosing each costs."""
        members = self._members[rows[:, 0]]
        allowed = (members != PAD) & (members != rows[:, 1, :, None])
        return members, torch.where(allowed, -self._slip_of[rows[:, 0], None], NEVER)

    def _search(self, rows: Tensor) -> Tensor:
        typed, memory, (members, costs) = rows[:, 1], self.net.encode(rows[:, 0]), self._others(rows)
        never = costs.new_full((len(rows), len(self._characters)), NEVER)

        def inside_the_cluster(step: int) -> Tensor:
            return never.scatter(1, members[:, step], costs[:, step]).scatter(1, typed[:, step, None], 0.0)

        beams = beam_search(self.net, memory, (typed != PAD).sum(1), inside_the_cluster)
        return as_gains(self.net, memory, beams, typed)

    def _best_changes(self, rows: Tensor) -> Tensor:
        """[B, S, 2, 2]: for each place, the gains of its two best other characters, and their tokens."""
        logits, (members, costs) = self.net.logits(self._encode(rows[:, 0]).states), self._others(rows)
        gains, best = (logits.gather(2, members) + costs - logits.gather(2, rows[:, 1, :, None])).topk(2)
        return torch.stack([gains, members.gather(2, best).float()], 2)


def _changed(target: list[int], typed: list[int]) -> int:
    return sum(map(int.__ne__, target, typed, strict=True))


def _drafts(typed: list[int], changes: Floats) -> list[tuple[float, list[int]]]:
    """The likeliest combinations of the changes that the encoder favours, each after its gain."""
    drafts = [(0.0, typed)]
    for place in np.flatnonzero(changes[: len(typed), 0, 0] > LEAST_GAIN).tolist():
        drafts += [
            (total + gain, [*draft[:place], int(token), *draft[place + 1 :]])
            for gain, token in changes[place].T.tolist()
            if gain > LEAST_GAIN
            for total, draft in drafts
        ]
        drafts = sorted(drafts, reverse=True)[: TARGETS_A_ROW - 1]
    return [(total, draft) for total, draft in drafts if total > LEAST_GAIN and draft is not typed]
