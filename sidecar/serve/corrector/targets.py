"""What a searched name stands for: its indices, their other names, and their fields."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import aiohttp
import msgspec
from yarl import URL

from sidecar.cluster.mapping import matches
from sidecar.cluster.schema import Schema
from sidecar.corpus import store
from sidecar.processes.log import log
from sidecar.serve.behaviour import Behaviour, Mode
from sidecar.serve.settings import Settings

_FRESH_SECONDS = 30
_RETRY_SECONDS = 5
_MAX_REMEMBERED = 1024
_MAX_LOOKUPS = 8


@dataclass(frozen=True, slots=True)
class Target:
    names: tuple[str, ...]
    """The names as searched, and then the indices behind them by name. An earlier one's pin wins."""
    choices: Sequence[Sequence[tuple[str, Path]]]
    """For each index: the names that a snapshot of it may have, with their folders, best first.

    An index whose mode is off is left out."""
    schema: Schema
    behaviour: Behaviour


class Targets:
    """Asks the cluster in the background. Only the first search on a name waits, and not for long."""

    def __init__(self, settings: Settings, session: aiohttp.ClientSession) -> None:
        self._data, self._served, self._cluster = settings.data, settings.indices, settings.cluster
        self._behaviours, self._session = settings.behaviours, session
        self._known: OrderedDict[str, tuple[float, Target]] = OrderedDict()
        self._lookups: dict[str, asyncio.Task[None]] = {}
        self._failing = False

    async def find(self, name: str, patience: float) -> Target:
        name = "*" if name in ("", "_all") else name
        if name in self._known:
            self._known.move_to_end(name)
        stale = name not in self._known or self._known[name][0] < time.monotonic()
        if stale and name not in self._lookups and len(self._lookups) < _MAX_LOOKUPS:
            self._lookups[name] = asyncio.create_task(self._look_up(name))
        if name not in self._known and name in self._lookups and patience > 0:
            await asyncio.wait([self._lookups[name]], timeout=patience)
        return self._known[name][1] if name in self._known else self._target(name, {})

    def forget(self) -> None:
        """Ask again about every name at its next search, as a new snapshot may mean a new mapping."""
        for name, (_, target) in self._known.items():
            self._known[name] = (0, target)

    async def _look_up(self, name: str) -> None:
        try:
            target = await asyncio.to_thread(self._target, name, await self._indices(name))
            lifetime, self._failing = _FRESH_SECONDS, False
        except Exception as error:
            if not self._failing:
                reason = getattr(error, "status", type(error).__name__)
                log.warning("cannot read the aliases and mapping of %r from the cluster (%s)", name, reason)
            target = self._known[name][1] if name in self._known else self._target(name, {})
            lifetime, self._failing = _RETRY_SECONDS, True
        finally:
            del self._lookups[name]
        self._known[name] = (time.monotonic() + lifetime, target)
        if len(self._known) > _MAX_REMEMBERED:
            self._known.popitem(last=False)

    async def _indices(self, name: str) -> dict[str, Any]:
        # A leading underscore would make the name an API, called with the sidecar's credentials.
        if self._cluster is None or name.startswith("_"):
            return {}
        path = f"/{quote(name, safe=',*')}?flat_settings=true&ignore_unavailable=true"
        url, headers = await asyncio.to_thread(self._cluster.prepare_get, path)
        async with self._session.get(
            URL(url, encoded=True),
            headers=headers,
            allow_redirects=False,
            raise_for_status=True,
            timeout=aiohttp.ClientTimeout(total=10),
        ) as reply:
            return msgspec.json.decode(await reply.read(), type=dict[str, Any])

    def _target(self, name: str, indices: Mapping[str, Any]) -> Target:
        parts = name.split(",")
        indices = dict(sorted(indices.items()))  # Nodes list them in no set order.
        others = {i: [*sorted(each["aliases"]), each.get("data_stream")] for i, each in indices.items()}
        if not indices:
            matched = [each for each in self._served if any(matches(part, each) for part in parts)]
            others = {index: [] for index in [*parts, *matched]}
        choices, behaviours = [], []
        for index, aliases in others.items():
            own = [index, *filter(None, aliases)]
            covering = [
                each for each in self._served if any(matches(p, n) for p in each.split(",") for n in own)
            ]
            best_first = dict.fromkeys([name, *(part for part in parts if part in own), *own, *covering])
            if (behaviour := self._behaviours.of([*own, *covering])).mode is not Mode.OFF:
                behaviours.append(behaviour)
                choices.append([(each, store.index_folder(self._data, each)) for each in best_first])
        schema = Schema.of(indices.values())
        return Target((*parts, *others), choices, schema, Behaviour.most_cautious(behaviours))
