"""The models' sizes, and how each size is trained."""

from dataclasses import dataclass, replace

DECAY = 0.0077
"""The share of its weight that a logged query loses a day: a half-life of 90 days."""
VIEWS = ("phonetic", "fuzzy", "visual")
"""The ways in which GUIDE's characters can share an ID."""


@dataclass(frozen=True)
class Preset:
    width: int
    heads: int
    encoder_layers: int
    decoder_layers: int
    vocabulary: int
    """At most this many characters or BPE tokens."""
    beams: int
    pair_slots: int = 0
    """Hashed embeddings of neighbouring tokens: memory for words that costs a CPU no arithmetic."""
    dropout: float = 0.0
    label_smoothing: float = 0.0
    learning_rate: float = 4e-3
    batch_tokens: int = 1536
    most_characters: int = 8_000_000
    """Of a larger corpus, a sample is learnt."""


_PAPER = Preset(
    width=768, heads=12, encoder_layers=3, decoder_layers=3, vocabulary=12_000, beams=10, dropout=0.1,
    label_smoothing=0.1, learning_rate=5e-4, batch_tokens=5120, most_characters=100_000_000,
)  # fmt: skip

PRESETS = {
    "guide": {
        "small": Preset(128, 4, 2, 1, vocabulary=4096, beams=4, pair_slots=1 << 15),
        "paper": _PAPER,
        "paper-6": replace(_PAPER, encoder_layers=6, decoder_layers=6),
        "paper-12": replace(_PAPER, encoder_layers=12, decoder_layers=12),
    },
    "catalog": {
        "small": Preset(128, 4, 2, 2, vocabulary=768, beams=4, pair_slots=1 << 14),
        # Its paper has one size, which the deeper GUIDEs are paired with too.
        **dict.fromkeys(["paper", "paper-6", "paper-12"], replace(_PAPER, vocabulary=50_000, beams=4)),
    },
}
