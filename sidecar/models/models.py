"""An index's models, as the corrector uses them."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch

from sidecar.errors import UserError
from sidecar.languages import REGISTERED
from sidecar.models import scripts
from sidecar.models.catalog import Catalog
from sidecar.models.guide import Guide
from sidecar.models.model import Model, Proposal
from sidecar.models.runtime import Runtime, best_device
from sidecar.text.scripts import Script
from sidecar.text.tokens import tokenize

KINDS: dict[str, type[Model]] = {"guide": Guide, "catalog": Catalog}
_log = logging.getLogger(__name__)


class Scores(NamedTuple):
    model: str
    """`guide` or `catalog`."""
    typed: float
    """The log-probability that the text was meant as typed."""
    candidates: list[float]
    """The same for each candidate. NaN where the model cannot tell, as for GUIDE with another length."""


class Models:
    """For any number of threads. Calls block, so keep them off an event loop."""

    def __init__(self, models: Sequence[Model], runtime: Runtime) -> None:
        self.calls = 0
        self.failed = False
        """After an error on the device. From then on there are no scores and no proposals."""
        self.device = runtime.device.type
        self.searches = self.device == "cuda"
        """Whether to decode for proposals. That would take a CPU longer than all the rest of a correction."""
        self._models, self._runtime = {model.kind: model for model in models}, runtime
        for model in models:
            if isinstance(model, Catalog):
                model.normalise = scripts.normaliser(model.tables["japanese"])
            self._guarded(model.serve_on, runtime)

    @classmethod
    def open(cls, folder: Path) -> Models:
        """`folder` is from `store.current`. Raises `UserError`, naming the file, if one is not fit to use."""
        paths = {kind: folder / f"{kind}.safetensors" for kind in KINDS}
        # The work is too small to share, and the other cores have workers of their own.
        torch.set_num_threads(1)
        models = [KINDS[kind].load(path) for kind, path in paths.items() if path.exists()]
        if not models:
            raise UserError(f"{folder} holds no model: train it again")
        try:
            return cls(models, Runtime(best_device()))
        except RuntimeError as error:
            raise UserError(f"cannot use the GPU for {folder}: {str(error).splitlines()[0]}") from error

    def warm_up(self) -> None:
        """Capture the CUDA graphs and load the dictionary, so that no query waits for either."""
        for model in self._models.values():
            self._guarded(self._runtime.warm_up, model.programs())
            self._guarded(model.score, "写真", [])

    def score(self, typed: str, candidates: Sequence[str]) -> Scores | None:
        """In one pass. None if there is no model for such a text."""
        model = self._model_for(typed)
        scores = model and self._guarded(model.score, typed, candidates)
        return Scores(model.kind, scores[0], scores[1:]) if model and scores else None

    def propose(self, typed: str) -> list[Proposal]:
        """Best first. Nothing is protected and nothing is checked for hits."""
        model = self._model_for(typed)
        proposals = model and self._guarded(model.propose if self.searches else model.draft, [typed])
        return proposals[0] if proposals else []

    def _model_for(self, text: str) -> Model | None:
        guide, catalog = self._models.get("guide"), self._models.get("catalog")
        japanese = any(REGISTERED["ja"].marks(token.text, token.script) for token in tokenize(text))
        chinese = Script.HAN.occurs_in(text) and not (catalog and japanese)
        model = None if self.failed else guide if guide and chinese else catalog
        self.calls += model is not None
        return model

    def _guarded[T](self, work: Callable[..., T], *arguments: object) -> T | None:
        """A device that has failed once cannot be trusted again, and the snapshot does well enough alone."""
        try:
            return None if self.failed else work(*arguments)
        except RuntimeError:  # all of torch's errors, running out of memory included
            self.failed = True
            _log.exception("the models failed on %s: going on with the snapshot alone", self.device)
            return None
