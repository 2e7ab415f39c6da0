"""Put together what is known about a searched name: its snapshots, lists, fields and behaviour."""

import time
from collections.abc import Sequence
from dataclasses import replace

from sidecar.corpus import store
from sidecar.errors import UserError
from sidecar.lists.live import LiveLists
from sidecar.models.driver import gpu_trouble
from sidecar.serve.behaviour import Mode, Trigger
from sidecar.serve.corrector.snapshots import Snapshots
from sidecar.serve.corrector.targets import Target, Targets
from sidecar.serve.scope import Scope
from sidecar.serve.settings import Settings
from sidecar.serve.v1 import didyoumean_pb2 as pb


class NotServed(UserError):
    def __init__(self, reason: str, *, loading: bool) -> None:
        super().__init__(reason)
        self.loading = loading


class Scopes:
    def __init__(self, settings: Settings, targets: Targets, snapshots: Snapshots, lists: LiveLists) -> None:
        self._settings, self._targets, self._snapshots, self._lists = settings, targets, snapshots, lists
        self.cluster = settings.cluster
        self.configured = [*settings.indices, *settings.behaviours.named()]

    async def find(self, index: str, patience: float, asked_mode: str = "") -> Scope:
        """`patience` is how many seconds to wait for the cluster's aliases and mapping of a new name."""
        if (lists := self._lists.current) is None:
            raise NotServed("the lists have not loaded", loading=True)
        target = await self._targets.find(index, patience)
        found = self._snapshots.find(target)
        if not found and target.behaviour.mode is not Mode.OFF:
            reason = f"no snapshot of {index or 'any index'} is loaded"
            raise NotServed(reason, loading=not self._snapshots.started)
        return Scope(
            [each.corrector for each in found.values()],
            replace(lists.rules([*target.names, *found]), codes=target.behaviour.codes),
            target.schema,
            target.behaviour.asked(asked_mode),
            list(found),
        )

    async def name(self, index: str, patience: float) -> str:
        """As `Scope.name`. Empty if searches on the index are not corrected."""
        return next(iter(self._snapshots.find(await self._targets.find(index, patience))), "")

    async def watched(self, searched: Sequence[str]) -> set[str]:
        """Which of these names, and of those in the options, are corrected even when a search has hits."""
        names: set[str] = set()
        for name in searched:
            if self._is_watched(await self._targets.find(name, patience=0)):
                names.add(name)
        for name in self.configured:
            if self._is_watched(target := await self._targets.find(name, patience=0)):
                names.update(target.names)
        return names

    async def status(self, index: str) -> pb.StatusResponse:
        target = await self._targets.find(index, patience=5)
        status = pb.StatusResponse(
            mode=target.behaviour.mode.value,
            policy=target.behaviour.policy.value,
            trigger=target.behaviour.trigger.value,
            suggester=target.behaviour.suggester,
            words_in_filter=target.behaviour.words_in_filter,
            redis=bool(self._settings.redis_url),
            lists_trouble=self._lists.problem,
            snapshot_troubles=self._snapshots.troubles(target),
            gpu_trouble=gpu_trouble(),
        )
        for name, loaded in self._snapshots.find(target).items():
            models, trouble = loaded.corrector.models, self._snapshots.models_trouble.get(loaded.folder)
            status.snapshots.add(
                name=name,
                documents=loaded.corrector.corpus.facts.documents,
                age_seconds=time.time() - store.made_at(loaded.version),
                device=models.device if models and not models.failed else "",
                model_calls=models.calls if models else 0,
                models_trouble=f"they failed on {models.device}" if models and models.failed else trouble,
                refresh_trouble=self._snapshots.build_trouble(loaded.folder),
            )
        return status

    def _is_watched(self, target: Target) -> bool:
        return target.behaviour.trigger is not Trigger.ZERO_HITS and bool(self._snapshots.find(target))
