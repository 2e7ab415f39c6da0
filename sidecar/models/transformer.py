"""The encoder-decoder under both models.

Shapes: B sources of S tokens, K targets for each source, T tokens a target, D the width.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from sidecar.models.presets import Preset

PAD, START, END, UNKNOWN = range(4)
LONGEST = 32
"""The most tokens in a source or a target."""
_PAIRS_WITHHELD = 0.2

# cuDNN's attention makes a plan for each new shape, and batches come in hundreds of shapes.
torch.backends.cuda.enable_cudnn_sdp(False)

Cache = list[Tensor]
"""For each decoder layer, the keys and values of the steps so far: [2, B * K, heads, T, D / heads]."""


class Memory(NamedTuple):
    states: Tensor
    """[B, S, D]"""
    mask: Tensor
    """[B, 1, 1, S], false for padding."""
    keys_and_values: list[Tensor]
    """For each decoder layer. A source's targets all share them."""

    def first(self, count: int) -> Memory:
        if count == len(self.states):
            return self
        return Memory(self.states[:count], self.mask[:count], [kv[:, :count] for kv in self.keys_and_values])


def padded(lines: list[list[int]]) -> Tensor:
    length = max(map(len, lines))
    return torch.tensor([line + [PAD] * (length - len(line)) for line in lines])


class _Layer(nn.Module):
    def __init__(self, preset: Preset, decodes: bool) -> None:
        super().__init__()
        width, self.heads, self.dropout = preset.width, preset.heads, preset.dropout
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2 + decodes))
        self.self_qkv, self.self_out = _linear(width, 3 * width), _linear(width, width)
        self.ffn_in, self.ffn_out = _linear(width, 4 * width), _linear(4 * width, width)
        if decodes:
            self.cross_q, self.cross_kv = _linear(width, width), _linear(width, 2 * width)
            self.cross_out = _linear(width, width)

    def split(self, x: Tensor, parts: int) -> Tensor:
        """[N, T, parts * D] → [parts, N, heads, T, D / heads]"""
        return x.view(*x.shape[:2], parts, self.heads, -1).permute(2, 0, 3, 1, 4)

    def encode(self, x: Tensor, mask: Tensor) -> Tensor:
        query, key, value = self.split(self.self_qkv(self.norms[0](x)), 3).unbind()
        return self._feed_forward(self._residual(x, self.self_out, _attention(query, key, value, mask)))

    def decode(
        self, x: Tensor, past: Tensor | None, encoder_kv: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Whole targets, or one more token after `past`."""
        query, present = self.split(self.self_qkv(self.norms[0](x)), 3).split_with_sizes([1, 2])
        if past is not None:
            present = torch.cat([past, present], 3)
        key, value = present.unbind()
        x = self._residual(x, self.self_out, _attention(query.squeeze(0), key, value, causal=past is None))
        query = self.split(self.cross_q(self.norms[1](x)).view(len(mask), -1, x.shape[2]), 1).squeeze(0)
        key, value = encoder_kv.unbind()
        x = self._residual(x, self.cross_out, _attention(query, key, value, mask).view(x.shape))
        return self._feed_forward(x), present

    def _feed_forward(self, x: Tensor) -> Tensor:
        return self._residual(x, self.ffn_out, functional.relu(self.ffn_in(self.norms[-1](x))))

    def _residual(self, x: Tensor, projection: nn.Linear, update: Tensor) -> Tensor:
        update = projection(update)
        return x + (functional.dropout(update, self.dropout) if self.training and self.dropout else update)


def _linear(inputs: int, outputs: int) -> nn.Linear:
    return nn.Linear(inputs, outputs, bias=False)


def _attention(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None = None, causal: bool = False) -> Tensor:
    found: Tensor
    if q.is_cpu and q.dtype == torch.bfloat16:  # on lines this short, the fused kernel takes half of a step
        allowed = torch.ones(q.shape[2], k.shape[2], dtype=torch.bool).tril() if causal else mask
        weights = q @ k.mT * q.shape[3] ** -0.5
        found = (weights if allowed is None else weights.where(allowed, -1e4)).softmax(3) @ v
    else:
        found = functional.scaled_dot_product_attention(q, k, v, mask, is_causal=causal)
    return found.transpose(1, 2).contiguous().flatten(2)


class Transformer(nn.Module):
    def __init__(self, preset: Preset, targets: int, shared_ids: int = 0) -> None:
        """With `shared_ids`, sources have that many symbols of their own, and one for each target token."""
        super().__init__()
        width, self.preset, self.aligned = preset.width, preset, bool(shared_ids)
        self.tokens = nn.Embedding(targets, width)
        self.ids = nn.Embedding(shared_ids, width) if shared_ids else None
        self.pairs = nn.Embedding(preset.pair_slots, width) if preset.pair_slots else None
        self.places = nn.Embedding(LONGEST, width)
        self.neighbours = _linear(3 * width, width)
        self.encoder = nn.ModuleList(_Layer(preset, False) for _ in range(preset.encoder_layers))
        self.decoder = nn.ModuleList(_Layer(preset, True) for _ in range(preset.decoder_layers))
        self.encoded, self.decoded = nn.LayerNorm(width), nn.LayerNorm(width)
        self.bias = nn.Parameter(torch.zeros(targets))
        for table in filter(None, (self.tokens, self.ids, self.pairs, self.places)):
            nn.init.normal_(table.weight, std=0.01 if table is self.pairs else 0.5 * width**-0.5)
        self._scale = width**0.5

    def encode(self, source: Tensor) -> Memory:
        """`source` is [B, S]. Padding at its end changes no result."""
        real = source != PAD
        x = (self.ids or self.tokens)(source) * real[..., None]
        if self.pairs:
            slots = (
                source * 40_503 + functional.pad(source, (1, 0))[:, :-1] * 9_973
            ) % self.preset.pair_slots
            # Some are withheld in training, or the model would rely on them and fail at every unseen pair.
            known = real & (torch.rand_like(x[..., 0]) >= _PAIRS_WITHHELD) if self.training else real
            x = x + self.pairs(slots) * known[..., None]
        around = functional.pad(x, (0, 0, 1, 1))
        x = x + self.neighbours(torch.cat([around[:, :-2], x, around[:, 2:]], 2))
        x = (x + self.places.weight[: source.shape[1]]) * self._scale
        # The first place is never masked, so that a row of nothing but padding gives no NaN.
        mask = functional.pad(real[:, 1:], (1, 0), value=True)[:, None, None]
        for layer in _layers(self.encoder):
            x = layer.encode(x, mask)
        x = self.encoded(x)
        return Memory(x, mask, [layer.split(layer.cross_kv(x), 2) for layer in _layers(self.decoder)])

    def decode(self, memory: Memory, previous: Tensor, cache: Cache | None = None) -> tuple[Tensor, Cache]:
        """The states [B, K, T, D] that follow the tokens `previous` [B, K, T]. After a `cache`, T is 1."""
        start = cache[0].shape[3] if cache else 0
        places = slice(start, start + previous.shape[2])
        x = (self.tokens(previous) + self.places.weight[places]) * self._scale
        if self.aligned:
            x = x + memory.states[:, None, places]
        x, grown = x.flatten(0, 1), []
        for i, layer in enumerate(_layers(self.decoder)):
            x, present = layer.decode(x, cache[i] if cache else None, memory.keys_and_values[i], memory.mask)
            grown.append(present)
        return self.decoded(x).view(*previous.shape, -1), grown

    def follow(self, memory: Memory, targets: Tensor) -> Tensor:
        """The state before each token of `targets` [B, K, T], all in one pass."""
        return self.decode(memory, functional.pad(targets[..., :-1], (1, 0), value=START))[0]

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.tokens.weight, self.bias)

    def log_probabilities(self, states: Tensor) -> Tensor:
        return self.logits(states).log_softmax(-1, dtype=torch.float32)

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """The training loss a token. An aligned model learns to answer from its encoder alone, too."""
        memory = self.encode(source)
        heads = [self.follow(memory, target[:, None])[:, 0], *[memory.states] * self.aligned]
        return functional.cross_entropy(
            self.logits(torch.cat(heads)).flatten(0, 1),
            target.repeat(len(heads), 1).flatten(),
            ignore_index=PAD,
            label_smoothing=self.preset.label_smoothing * self.training,
        )


def _layers(layers: nn.ModuleList) -> list[_Layer]:
    return [layer for layer in layers if isinstance(layer, _Layer)]
