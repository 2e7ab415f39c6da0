"""Check an installation from the cluster to the suggestion, and say what to do about each fault."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import grpc
import msgspec

from sidecar.client import Client, SidecarError
from sidecar.cluster.attachment import Attachment, Finding, State
from sidecar.cluster.connection import MODE_HEADER, Cluster, Json
from sidecar.cluster.failures import connected
from sidecar.cluster.schema import Schema
from sidecar.cluster.survey import Survey, listed
from sidecar.correct.visibility import Trigger
from sidecar.deploy import probes
from sidecar.deploy.slips import Trial, try_slips
from sidecar.errors import UserError
from sidecar.query.advice import filter_advice, read_text
from sidecar.query.search import read_search
from sidecar.serve.hook.rehearsal import search_body
from sidecar.serve.v1 import didyoumean_pb2 as pb

_Result = tuple[State, str]

_WRAPPED = "a wrapped client"
_OLD_SECONDS = 30 * 86_400
_ENOUGH, _WORTH_A_CHANGE = 0.5, 0.15
"""Shares of the slips that are corrected."""


class Doctor:
    def __init__(
        self, cluster: Cluster, index: str, sidecar: Client, proxy: Cluster, *, by_proxy: bool
    ) -> None:
        """Unless `by_proxy`, the proxy is tried only where the plugin is not attached."""
        self._cluster, self._index, self._sidecar, self._proxy = cluster, index, sidecar, proxy
        self._by_proxy, self._attached = by_proxy, False
        self._indices: dict[str, Json] = {}
        self._status = pb.StatusResponse()

    def findings(self, query: str | None) -> Iterator[Finding]:
        yield from _attempt("cluster", self._look_at_the_cluster)
        yield from _attempt("sidecar", self._ask_the_sidecar)
        if not self._indices or self._status.mode == "off":
            return
        for url in self._cluster.urls if self._attached else ():
            node = replace(self._cluster, url=url, others=())
            hook = f"the plugin at {url}" if self._cluster.others else "the plugin"
            yield from _attempt("typo", partial(self._send_a_typo, node, hook))
        if self._cluster.aws_region and not self._attached:  # A proxy cannot sign a caller's checks.
            yield from _attempt("typo", lambda: self._send_a_typo(self._cluster, _WRAPPED))
        elif self._by_proxy or not self._attached:
            yield from _attempt("typo", lambda: self._send_a_typo(self._proxy, "the proxy"))
        if query:
            yield from _attempt("query", lambda: self._try_the_query(query))

    def _look_at_the_cluster(self) -> Iterator[Finding]:
        with connected(self._cluster, self._index, f"read {self._index}", timeout=10) as client:
            survey = Survey(client)
            release, self._indices = " ".join(survey.release), survey.behind(self._index)
            if not self._indices:
                raise UserError(f"no index matches {self._index}")
            yield Finding("cluster", "ok", f"{release} at {self._cluster.url}, with {listed(self._indices)}")
        try:
            with connected(
                self._cluster, self._index, "list plugins, templates and pipelines", timeout=10
            ) as client:
                attachment = Attachment(self._index, self._indices, by_proxy=self._by_proxy)
                yield from attachment.findings(Survey(client))
                self._attached = attachment.is_attached
        except UserError as error:
            yield Finding("plugin", "warn", str(error))

    def _ask_the_sidecar(self) -> Iterator[Finding]:
        try:
            self._status = status = self._sidecar.status(self._index)
        except SidecarError as error:
            if error.code is grpc.StatusCode.UNAUTHENTICATED:
                raise UserError("the sidecar refused the token: give it with --token") from None
            raise UserError(
                f"no answer from {error.address}: start `didyoumean serve`, or name it with --grpc "
                "(and --sidecar-ca if it has TLS)"
            ) from None
        if status.mode == "off":
            yield Finding("sidecar", "warn", f"the mode of {self._index} is off")
            return
        yield Finding(
            "sidecar", "ok", f"mode {status.mode}, policy {status.policy}, trigger {status.trigger}"
        )
        if status.lists_trouble:
            yield Finding("redis" if status.redis else "lists", "fail", status.lists_trouble)
        else:
            yield Finding(
                "redis", "ok", "it answers" if status.redis else "none: the lists are in the data folder"
            )
        yield from (Finding("snapshot", "fail", trouble) for trouble in status.snapshot_troubles)
        if not (status.snapshots or status.snapshot_troubles):
            advice = f"run `serve` with --index {self._index}, or `didyoumean build`"
            yield Finding("snapshot", "fail", f"none of {self._index} is loaded: {advice}")
        if status.gpu_trouble:
            yield Finding("device", "warn", status.gpu_trouble)
        for snapshot in status.snapshots:
            yield Finding("snapshot", *_snapshot(snapshot))
            device = f"models on {snapshot.device}" if snapshot.device else "no models in use"
            if snapshot.models_trouble:
                yield Finding(
                    "device", "warn", f"{device}. The latest are refused: {snapshot.models_trouble}"
                )
            else:
                yield Finding("device", "ok", device)

    def _send_a_typo(self, address: Cluster, hook: str) -> Iterator[Finding]:
        with connected(address, self._index, f"search {self._index}", timeout=10) as client:
            if address is self._proxy and not client.ping():
                raise UserError(
                    f"no proxy answers at {address.url}: give `serve` a --cluster, or name it with --proxy"
                )
            hooked = self._sidecar.wrap(client, deadline=10) if hook == _WRAPPED else client
            try:
                corrected = probes.corrected_typo(hooked, self._index, Schema.of(self._indices.values()))
            except probes.NoWords as error:
                yield Finding("typo", "warn", str(error))
                return
        if corrected:
            yield Finding("typo", "ok", f"{corrected[0]} → {corrected[1]}, through {hook}")
        else:
            causes = (
                ""
                if address is self._proxy or hook == _WRAPPED
                else ": the node's log says if it cannot reach `didyoumean.sidecar`"
            )
            yield Finding("typo", "fail", f"no made-up typo was corrected through {hook}{causes}")

    def _try_the_query(self, query: str) -> Iterator[Finding]:
        index, status, schema = self._index, self._status, Schema.of(self._indices.values())
        body = msgspec.json.encode(search_body(query))
        with connected(self._cluster, index, "run the query") as client:
            # The engine names any mistake in it best.
            reply = client.search(index=index, body=body, headers={MODE_HEADER: "off"})
            if advice := filter_advice(body, schema, status.words_in_filter, index):
                raise UserError(advice)
            if isinstance(texts := read_text(body, schema, status.words_in_filter, status.suggester), str):
                raise UserError(texts)
            search = read_search(body, {})
            assert search
            never_empty = probes.finds_nonsense(client, index, search.deciding, texts[0])
            try:
                trial = try_slips(client, self._sidecar, index, search.deciding, texts[0])
            except SidecarError as error:
                raise UserError(f"its slips cannot be tried: {error}") from None
        state, detail = _judged(trial, Trigger(status.trigger or "zero-hits"), never_empty, index)
        yield Finding(
            "query",
            state,
            f"as given it {'has hits' if reply['hits']['hits'] else 'finds nothing'}. {detail}",
        )


def _judged(trial: Trial, own: Trigger, never_empty: bool, index: str) -> _Result:
    if not trial.slips:
        return (
            "warn",
            "No slip could be tried: its filters leave no document with words in the searched fields",
        )
    shares = {each: trial.corrected[each] / trial.slips for each in Trigger}
    detail = (
        f"Of {trial.slips} slips in the index's own words, such as {trial.example}, "
        f"{trial.empty / trial.slips:.0%} return zero hits. Corrected: "
    ) + ", ".join(f"{shares[each]:.0%} under {each.value}{' (in use)' * (each is own)}" for each in Trigger)
    better = next((each for each in Trigger if shares[each] > shares[own] + _WORTH_A_CHANGE), None)
    wider = f"run `serve` with `--trigger {index}={(better or Trigger.ALL_WORDS).value}`"
    if never_empty and own is Trigger.ZERO_HITS:
        return "fail", (
            f"{detail}. It finds documents even for nonsense: move the text from `should` to `must`, "
            f"set `minimum_should_match: 1` on its `bool`, or {wider}"
        )
    if better:
        return "warn", f"{detail}. A typo often has hits, so {wider}"
    if shares[own] < _ENOUGH:
        return "warn", f"{detail}. `didyoumean explain --cluster` says what drops the others"
    return "ok", detail


def _snapshot(snapshot: pb.SnapshotStatus) -> _Result:
    unit, size = next(
        (unit, size)
        for unit, size in [("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1)]
        if snapshot.age_seconds >= 2 * size or size == 1
    )
    age = f"{snapshot.age_seconds / size:.0f} {unit}"
    detail = f"{snapshot.name} has {snapshot.documents:,} documents, and is {age} old"
    if snapshot.refresh_trouble:
        return "warn", f"{detail}. It cannot be refreshed: {snapshot.refresh_trouble}"
    return "warn" if snapshot.age_seconds > _OLD_SECONDS else "ok", detail


def _attempt(check: str, look: Callable[[], Iterator[Finding]]) -> Iterator[Finding]:
    try:
        yield from look()
    except UserError as error:
        yield Finding(check, "fail", str(error))
