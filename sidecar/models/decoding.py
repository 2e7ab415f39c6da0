"""Scoring and beam search as functions of tensors alone, so that each can be captured as one CUDA graph."""

import math
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sidecar.models.transformer import END, PAD, START, Memory, Transformer

NEVER = -1e9
"""The log-probability of what is ruled out. It is finite, so that sums and differences give no NaN."""
_MOST_LOGITS = 1 << 25
"""How many a GPU holds at once, whatever the batch and the vocabulary."""


def likelihoods(net: Transformer, memory: Memory, targets: Tensor) -> Tensor:
    """[B, K]: the log-probability of each of `targets` [B, K, T]."""
    states = net.follow(memory, targets)
    if states.is_cpu:  # a graph cannot have shapes that depend on values
        distinct, places = _distinct_states(targets.numpy())
        each = net.log_probabilities(states.flatten(0, 2)[distinct])[places, targets]
    else:
        each = _in_parts(net, states, targets)
    return each.masked_fill(targets == PAD, 0).sum(2)


def _in_parts(net: Transformer, states: Tensor, targets: Tensor) -> Tensor:
    """[B, K, T]: the log-probability of each token of `targets`."""
    count = math.ceil(targets.numel() * len(net.bias) / _MOST_LOGITS)
    parts = zip(states.flatten(0, 2).chunk(count), targets.reshape(-1, 1).chunk(count), strict=True)
    found = [net.log_probabilities(part).gather(1, tokens) for part, tokens in parts]
    return torch.cat(found).view(targets.shape)


def _distinct_states(targets: NDArray[np.int64]) -> tuple[Tensor, Tensor]:
    """The flat indices of the states worth a softmax, and [B, K, T]: which of them stands for each state.

    Softmax over the vocabulary is most of a CPU's work, and until a target parts from its source's first
    target, their states are the same.
    """
    states = np.arange(targets.size).reshape(targets.shape)
    parted = np.zeros(targets.shape, bool)
    np.logical_or.accumulate(targets[..., :-1] != targets[:, :1, :-1], 2, out=parted[..., 1:])
    needed = np.where(parted, states, states[:, :1]) * (targets != PAD)
    distinct, places = np.unique(needed, return_inverse=True)
    return torch.from_numpy(distinct), torch.from_numpy(places.reshape(targets.shape))


def beam_search(
    net: Transformer, memory: Memory, lengths: Tensor, bias: Callable[[int], Tensor] | None = None
) -> Tensor:
    """[B, K, 1 + S]: the score and then the tokens of each source's best targets, best first.

    A target stops at `END` or after `lengths` [B] tokens. `bias(step)` [B, V] is added to that step's scores.
    """
    (batch, steps, _), beams, device = memory.states.shape, net.preset.beams, lengths.device
    scores = ((torch.arange(beams, device=device) > 0) * NEVER).expand(batch, beams)
    tokens = torch.full((batch, beams, 1), START, device=device)
    done = (lengths == 0)[:, None].expand(batch, beams)
    first_beams = torch.arange(batch, device=device)[:, None] * beams
    only_pad = (torch.arange(len(net.bias), device=device) != PAD) * NEVER
    cache = None
    for step in range(steps):
        states, cache = net.decode(memory, tokens[..., -1:], cache)
        following = net.log_probabilities(states[:, :, 0])
        if bias:
            following = following + bias(step)[:, None]
        # Each beam's best first: far fewer to sort than all beams' whole vocabularies together.
        following, choices = torch.where(done[..., None], only_pad, following).topk(beams)
        scores, best = (scores[..., None] + following).flatten(1).topk(beams)
        parents, chosen = (best // beams + first_beams).flatten(), choices.flatten(1).gather(1, best)
        kept = tokens.flatten(0, 1).index_select(0, parents).view(batch, beams, -1)
        tokens = torch.cat([kept, chosen[..., None]], 2)
        done = (chosen == END) | (chosen == PAD) | (lengths <= step + 1)[:, None]
        if done.is_cpu and done.all():  # a graph cannot look at its values
            break
        cache = [layer.index_select(1, parents) for layer in cache]
    found = torch.nn.functional.pad(tokens[..., 1:], (0, steps + 1 - tokens.shape[2]))
    return torch.cat([scores[..., None], found.float()], 2)


def as_gains(net: Transformer, memory: Memory, beams: Tensor, typed: Tensor) -> Tensor:
    """`beams`, with each score less that of the text as typed, [B, S]."""
    return torch.cat(
        [beams[..., :1] - likelihoods(net, memory, typed[:, None])[..., None], beams[..., 1:]], 2
    )
