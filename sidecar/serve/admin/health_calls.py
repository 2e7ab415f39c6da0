"""The calls that say how each part of the sidecar is doing, and take an index's tuning back."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from sidecar.cluster.attachment import Attachment, Finding
from sidecar.cluster.connection import Cluster, is_up
from sidecar.cluster.failures import connected
from sidecar.cluster.survey import Survey
from sidecar.errors import UserError
from sidecar.quality.report import Tuned
from sidecar.quality.store import DAY
from sidecar.serve.admin.sample import Sample
from sidecar.serve.admin.served import Served, author
from sidecar.serve.admin.upkeep import Upkeep
from sidecar.serve.v1 import admin_pb2 as pb
from sidecar.serve.v1.didyoumean_pb2 import StatusResponse
from sidecar.tuning.store import gains
from sidecar.tuning.undo import undo

_PROBE_SECONDS = 5
"""How long a look at the cluster stands for, however many pages are open."""
_SURVEY_SECONDS = 30
"""The same for a look at its plugins, which takes a few requests for each index."""
_RECENT_DAYS = 7


class HealthCalls:
    def __init__(self, served: Served, upkeep: Upkeep) -> None:
        self._served, self._upkeep = served, upkeep
        self._sample = Sample.of(served.settings.data)
        self._probe: tuple[float, asyncio.Future[list[dict[str, Any]]]] | None = None
        self._survey: tuple[float, asyncio.Future[dict[str, list[Finding]]]] | None = None

    async def GetStatus(self, _: pb.GetStatusRequest) -> object:
        served, names = self._served, self._served.indices()
        nodes, lists_problem, searches, tunings, statuses = await asyncio.gather(
            self._nodes(),
            asyncio.to_thread(served.editor.problem),
            asyncio.to_thread(self._searches),
            asyncio.to_thread(gains, served.settings.data),
            asyncio.gather(*map(served.status, names)),
        )
        checks = await self._checks(names, [each["url"] for each in nodes if each["up"]])
        return {
            "indices": names,
            "lists_problem": lists_problem,
            "journal_problem": self._upkeep.problem,
            "redis": bool(served.settings.redis_url),
            "nodes": nodes,
            "health": [
                self._health(name, status, checks.get(name, []), searches, tunings)
                for name, status in zip(names, statuses, strict=True)
            ],
            "examples": self._sample.examples if self._sample else [],
        }

    async def UndoTuning(self, request: pb.UndoTuningRequest) -> object:
        settings = self._served.settings
        if request.index not in (
            tuned := [each.index for each in await asyncio.to_thread(gains, settings.data)]
        ):
            raise UserError(f"name an index that has a tuning: {', '.join(tuned) or 'none has'}")
        undoing = settings.data, request.index, settings.redis_url, author(request.by)
        return {"outcome": await asyncio.to_thread(undo, *undoing)}

    def _health(
        self,
        name: str,
        status: StatusResponse,
        checks: list[Finding],
        searches: Counter[tuple[str, int]],
        tunings: list[Tuned],
    ) -> object:
        snapshots = status.snapshots
        booked = {name, *(each.name for each in snapshots)}
        by_day = [sum(searches[each, days_ago] for each in booked) for days_ago in range(_RECENT_DAYS)]
        has_dried_up = status.mode != "off" and any(by_day) and not any(by_day[:2])
        if status.gpu_trouble:
            checks = [*checks, Finding("device", "warn", status.gpu_trouble)]
        return {
            "name": name,
            "mode": status.mode,
            "policy": status.policy,
            "trigger": status.trigger,
            "documents": sum(each.documents for each in snapshots) if snapshots else None,
            "age_seconds": max((each.age_seconds for each in snapshots), default=None),
            "device": next((each.device for each in snapshots if each.device), ""),
            "tuning": next((each for each in tunings if each.index in booked), None),
            "searches_today": by_day[0],
            "searches_yesterday": by_day[1],
            "last_search": max(self._upkeep.last_search.get(each, 0) for each in booked) or None,
            "checks": [*map(asdict, checks)],
            "troubles": [
                *_troubles(status, checks),
                *["no search has arrived today or yesterday"] * has_dried_up,
            ],
        }

    def _searches(self) -> Counter[tuple[str, int]]:
        """By index and days ago."""
        today, found = int(time.time() // DAY), Counter[tuple[str, int]]()
        with suppress(UserError):  # `journal_problem` tells
            counts = self._served.journal.store.counts(range(today + 1 - _RECENT_DAYS, today + 1))
            self._upkeep.notice(counts)
            for (day, index, figure), count in counts.items():
                found[index, today - day] += count * (figure == "searches")
        return found

    async def _nodes(self) -> list[dict[str, Any]]:
        if (cluster := self._served.settings.cluster) is None:
            return []
        if self._probe is None or self._probe[0] < time.monotonic():
            looks = [asyncio.to_thread(_node, cluster, url) for url in cluster.urls]
            self._probe = time.monotonic() + _PROBE_SECONDS, asyncio.gather(*looks)
        return await asyncio.shield(self._probe[1])

    async def _checks(self, names: list[str], up: list[str]) -> dict[str, list[Finding]]:
        if (cluster := self._served.settings.cluster) is None or not up:
            return {}
        if self._survey is None or self._survey[0] < time.monotonic():
            look = asyncio.to_thread(_attachments, replace(cluster, url=up[0], others=()), names)
            self._survey = time.monotonic() + _SURVEY_SECONDS, asyncio.ensure_future(look)
        return await asyncio.shield(self._survey[1])


def _attachments(cluster: Cluster, names: list[str]) -> dict[str, list[Finding]]:
    """As `doctor` finds them for someone who may be using the proxy."""
    found: dict[str, list[Finding]] = {}
    try:
        with connected(cluster, "", "list plugins, templates and pipelines", _PROBE_SECONDS) as client:
            survey = Survey(client)
            for name in names:
                if indices := survey.behind(name, ignore_unavailable="true"):
                    found[name] = list(Attachment(name, indices, by_proxy=True).findings(survey))
    except UserError as error:
        return {name: [Finding("plugin", "warn", str(error))] for name in names} | found
    return found


def _node(cluster: Cluster, url: str) -> dict[str, Any]:
    return {"url": url, "up": is_up(url, cluster.ssl())}


def _troubles(status: StatusResponse, checks: list[Finding]) -> Iterator[str]:
    if status.mode != "off":
        yield from (f"the plugin does not serve it: {each.detail}" for each in checks if each.state == "fail")
    yield from status.snapshot_troubles
    if not (status.snapshots or status.snapshot_troubles or status.mode == "off"):
        yield "it has no snapshot yet, so it gets no suggestions"
    for each in status.snapshots:
        if each.refresh_trouble:
            yield f"its snapshot cannot be refreshed: {each.refresh_trouble}"
        if each.models_trouble:
            yield f"its latest models are refused: {each.models_trouble}"
