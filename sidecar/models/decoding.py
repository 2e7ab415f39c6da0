"""Scoring and beam search as functions of tensors alone, so that each can be captured as one CUDA graph."""

from collections.abc import Callable

import torch
from torch import Tensor

from sidecar.models.transformer import END, PAD, START, Memory, Transformer

NEVER = -1e9
"""The log-probability of what is ruled out. It is finite, so that sums and differences give no NaN."""


def likelihoods(net: Transformer, memory: Memory, targets: Tensor) -> Tensor:
    """[B, K]: the log-probability of each of `targets` [B, K, T]."""
    each = net.log_probabilities(net.follow(memory, targets)).gather(3, targets[..., None])[..., 0]
    return each.masked_fill(targets == PAD, 0).sum(2)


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
