"""What both models are, and the file that holds one."""

import json
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from sidecar.errors import UserError
from sidecar.models.decoding import likelihoods
from sidecar.models.presets import Preset
from sidecar.models.runtime import Program, Runtime
from sidecar.models.transformer import Memory, Transformer

FORMAT = 1
TARGETS_A_ROW = 8
_STORED_AS = {
    "self_qkv": "attend", "self_out": "mix", "ffn_in": "widen", "ffn_out": "narrow",
    "cross_q": "ask", "cross_kv": "recall", "cross_out": "mix_recalled",
}  # fmt: skip
"""What a file calls the projections of a Transformer layer."""
_READ_AS = {stored: name for name, stored in _STORED_AS.items()}


class Proposal(NamedTuple):
    text: str
    gain: float
    """How much likelier it is than the text as typed, in nats. From 0 up, the model alone would correct."""


class Model(ABC):
    """A network, with the tables that turn text into its tokens and back. All it knows is in one file."""

    kind: ClassVar[str]
    net: Transformer

    def __init__(self, preset: Preset, tables: dict[str, Any]) -> None:
        self.preset, self.tables = preset, tables
        self.runtime = Runtime(torch.device("cpu"))
        self._scoring = Program(self._likelihoods, 1 + TARGETS_A_ROW)
        self._encoded: tuple[Tensor, Memory] | None = None

    @abstractmethod
    def propose(self, texts: Sequence[str]) -> list[list[Proposal]]:
        """For each text, other texts that may have been meant, best first."""

    def draft(self, texts: Sequence[str]) -> list[list[Proposal]]:
        """As much of `propose` as one pass of the encoder gives: none, unless targets are aligned."""
        return [[] for _ in texts]

    @abstractmethod
    def score(self, typed: str, candidates: Sequence[str]) -> list[float]:
        """The log-probability that `typed` was meant, then that each candidate was. NaN: it cannot tell."""

    @abstractmethod
    def programs(self) -> list[Program]:
        """Those that `propose` and `score` run."""

    def correct(self, texts: Sequence[str]) -> list[str]:
        """What the model alone makes of each text, with no snapshot and no ranker."""
        return [
            found[0].text if found and found[0].gain >= 0 else text
            for text, found in zip(texts, self.propose(texts), strict=True)
        ]

    def serve_on(self, runtime: Runtime) -> Self:
        self.runtime, self._encoded = runtime, None
        self.net.eval().to(runtime.device, torch.bfloat16 if runtime.device.type == "cuda" else torch.float32)
        return self

    def _likelihoods(self, rows: Tensor) -> Tensor:
        return likelihoods(self.net, self._encode(rows[:, 0]), rows[:, 1:])

    def _encode(self, sources: Tensor) -> Memory:
        """A query's proposals and then its scores start from the same sources, which a CPU encodes once."""
        if not sources.is_cpu:
            return self.net.encode(sources)
        if not self._encoded or not torch.equal(sources, self._encoded[0][: len(sources)]):
            self._encoded = sources, self.net.encode(sources)
        return self._encoded[1].first(len(sources))

    def _score(self, jobs: Sequence[tuple[list[int], list[list[int]]]]) -> list[list[float]]:
        """For each source and its targets, the targets' log-probabilities: all in one pass."""
        rows = [
            (job, [source, *targets[start : start + TARGETS_A_ROW]])
            for job, (source, targets) in enumerate(jobs)
            for start in range(0, len(targets), TARGETS_A_ROW)
        ]
        scores: list[list[float]] = [[] for _ in jobs]
        for (job, row), found in zip(
            rows, self.runtime.run(self._scoring, [row for _, row in rows]), strict=True
        ):
            scores[job] += found[: len(row) - 1].tolist()
        return scores

    def save(self, path: Path) -> None:
        about = {"kind": self.kind, "preset": asdict(self.preset), "tables": self.tables}
        write_tensors(path, self.net.state_dict(), about)

    @classmethod
    def load(cls, path: Path) -> Self:
        weights, about = read_tensors(path)
        try:
            if about["kind"] != cls.kind:
                raise ValueError(f"it holds a {about['kind']} model")
            model = cls(Preset(**about["preset"]), about["tables"])
            if _shapes(weights) != _shapes(model.net.state_dict()):
                raise ValueError("its weights do not fit its tables")
        except (KeyError, TypeError, ValueError) as error:
            raise UserError(f"{path} is not a {cls.kind} model ({error}): train it again") from error
        model.net.load_state_dict(weights)
        model.net.eval()
        return model


def _shapes(tensors: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in tensors.items()}


def write_tensors(path: Path, tensors: dict[str, Tensor], about: dict[str, Any]) -> None:
    """In one step, so that a kill leaves the old file or the new one."""
    tensors = {
        _renamed(name, _STORED_AS): tensor.detach().cpu().contiguous() for name, tensor in tensors.items()
    }
    tensors["about"] = torch.frombuffer(
        bytearray(zlib.compress(json.dumps(about).encode(), 1)), dtype=torch.uint8
    )
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(save(tensors, {"format": str(FORMAT), "checksum": _checksum(tensors)}))
    unfinished.replace(path)


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safe_open(path, "pt") as file:
            metadata, names = file.metadata() or {}, file.keys()
            if metadata.get("format") != str(FORMAT):
                raise ValueError(f"its format is {metadata.get('format')}, and this release reads {FORMAT}")
            tensors = {name: file.get_tensor(name) for name in names}
        if metadata.get("checksum") != _checksum(tensors):
            raise ValueError("it is damaged")
        about = json.loads(zlib.decompress(tensors.pop("about").numpy().data))
        return {_renamed(name, _READ_AS): tensor for name, tensor in tensors.items()}, about
    except (OSError, SafetensorError, KeyError, ValueError, zlib.error) as error:
        raise UserError(f"cannot use {path} ({error}): train it again") from error


def _renamed(name: str, parts: dict[str, str]) -> str:
    return ".".join(parts.get(part, part) for part in name.split("."))


def _checksum(tensors: dict[str, Tensor]) -> str:
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].flatten().view(torch.uint8).numpy().data, checksum)
    return f"{checksum:08x}"
