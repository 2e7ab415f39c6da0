"""`didyoumean serve`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli import options
from sidecar.cli.commands import Commands
from sidecar.cli.options import option
from sidecar.cluster.connection import Cluster
from sidecar.errors import UserError
from sidecar.indexing.schedule import AutoTrain, TrainingSchedule
from sidecar.processes.log import FORMAT_VARIABLE
from sidecar.quality.store import check_days
from sidecar.serve.address import Address
from sidecar.serve.behaviour import Behaviours
from sidecar.serve.settings import Settings
from sidecar.tls import Tls

app = Commands()

_Many = list[str] | None


@app.command()
def serve(
    data: Annotated[Path, options.DATA],
    cluster: options.ClusterUrl = None,
    index: Annotated[
        _Many, option("index", "An index or alias to serve. Default: all with a snapshot.", "NAME")
    ] = None,
    field: options.Fields = None,
    redis: options.RedisUrl = None,
    mode: Annotated[
        _Many, option("mode", "suggest (the default), replace, shadow or off.", "[INDEX=]MODE")
    ] = None,
    policy: Annotated[
        _Many, option("policy", "balanced (the default), careful or strict.", "[INDEX=]POLICY")
    ] = None,
    codes: Annotated[
        _Many, option("codes", "keep (the default), or suggest: mend slips in codes too.", "[INDEX=]CODES")
    ] = None,
    trigger: Annotated[
        _Many, option("trigger", "zero-hits (the default), all-words or few-hits.", "[INDEX=]TRIGGER")
    ] = None,
    words_in_filter: Annotated[
        _Many, option("words-in-filter", "A field on which a filter holds the user's words.", "[INDEX=]FIELD")
    ] = None,
    suggester: Annotated[
        _Many, option("suggester", "The key in `suggest`. Default: did_you_mean.", "[INDEX=]NAME")
    ] = None,
    grpc: Annotated[str, option("grpc", "Where gRPC listens.", "HOST:PORT")] = "127.0.0.1:50051",
    proxy: Annotated[
        str, option("proxy", "Where the proxy listens, given a cluster.", "HOST:PORT")
    ] = "127.0.0.1:9201",
    admin: Annotated[
        str, option("admin", "Where the admin page, /healthz, /readyz and /metrics are.", "HOST:PORT")
    ] = "127.0.0.1:9202",
    deadline_ms: Annotated[
        int, option("deadline-ms", "The most that a correction and its checks may add to a search.", "N")
    ] = 500,
    workers: Annotated[int, option("workers", "Processes that correct. Each uses one core.", "N")] = 1,
    refresh_seconds: Annotated[
        float, option("refresh-seconds", "How often to see if an index has changed. 0 for never.", "N")
    ] = 60,
    auto_train: Annotated[
        str, option("auto-train", "Train missing and old models: with a gpu, always or never.", "WHEN")
    ] = "gpu",
    retrain_days: Annotated[float, option("retrain-days", "When models are old. 0 for never.", "N")] = 7,
    train_minutes: Annotated[float, option("train-minutes", "The most time for one training.", "N")] = 20,
    journal_days: options.JournalDays = None,
    token: options.SidecarToken = None,
    tls_cert: Annotated[Path | None, option("tls-cert", "A certificate for the listeners.", "PEM")] = None,
    tls_key: Annotated[
        Path | None, option("tls-key", "Its key, if that is a file of its own.", "PEM")
    ] = None,
    tls_client_ca: Annotated[
        Path | None, option("tls-client-ca", "Demand client certificates from this CA.", "PEM")
    ] = None,
    access: options.ClusterAccess = options.URL_ONLY,
    proxy_cert: Annotated[
        Path | None,
        option("proxy-cert", "A client certificate for the traffic that the proxy forwards.", "PEM"),
    ] = None,
    proxy_key: Annotated[
        Path | None, option("proxy-key", "Its key, if that is a file of its own.", "PEM")
    ] = None,
    log_format: Annotated[str, option("log-format", "text or json.", "FORMAT")] = "text",
) -> None:
    """Run the sidecar, and a proxy in front of the cluster."""
    from sidecar.serve.supervisor.supervise import supervise

    if not 1 <= deadline_ms <= 60_000:
        raise UserError("--deadline-ms must be from 1 to 60000")
    if not 1 <= workers <= 128:
        raise UserError("--workers must be from 1 to 128")
    if not (refresh_seconds == 0 or 0.1 <= refresh_seconds <= 1e7):
        raise UserError("--refresh-seconds must be 0, or from 0.1 to 10000000")
    if auto_train not in [each.value for each in AutoTrain]:
        raise UserError("--auto-train takes gpu, always or never")
    if not (0 <= retrain_days <= 3650 and 0 < train_minutes <= 10_000):
        raise UserError("--retrain-days must be from 0 to 3650, and --train-minutes above 0 and up to 10000")
    check_days(journal_days)
    os.environ[FORMAT_VARIABLE] = log_format
    settings = Settings(
        data=data,
        indices=list(dict.fromkeys(index or [])),
        fields=field or [],
        cluster=Cluster.parse(cluster, *access) if cluster else None,
        redis_url=redis,
        grpc=Address.parse(grpc),
        proxy=Address.parse(proxy),
        admin=Address.parse(admin),
        deadline=deadline_ms / 1000,
        behaviours=Behaviours.parse(
            mode=mode,
            policy=policy,
            codes=codes,
            trigger=trigger,
            suggester=suggester,
            words_in_filter=words_in_filter,
        ),
        token=token or "",
        tls=Tls(tls_client_ca, tls_cert, tls_key),
        proxy_tls=Tls(access.ca, proxy_cert, proxy_key),
        workers=workers,
        refresh_seconds=refresh_seconds,
        training=TrainingSchedule(AutoTrain(auto_train), retrain_days, train_minutes),
        journal_days=journal_days,
    )
    if not supervise(settings):
        raise typer.Exit(1)
