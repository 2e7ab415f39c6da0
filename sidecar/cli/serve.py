"""`didyoumean serve`."""

from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.options import DATA, Cluster, option
from sidecar.cli.whitelist import Redis
from sidecar.errors import UserError

app = typer.Typer()


@app.command()
def serve(
    data: Annotated[Path, DATA],
    cluster: Cluster = None,
    index: Annotated[
        list[str] | None, option("index", "An index or alias to serve. Default: all with a snapshot.", "NAME")
    ] = None,
    redis: Redis = None,
    grpc: Annotated[str, option("grpc", "Where gRPC listens.", "HOST:PORT")] = "127.0.0.1:50051",
    proxy: Annotated[
        str, option("proxy", "Where the proxy listens, given a cluster.", "HOST:PORT")
    ] = "127.0.0.1:9201",
    admin: Annotated[
        str, option("admin", "Where /healthz, /readyz and /metrics are.", "HOST:PORT")
    ] = "127.0.0.1:9202",
    deadline_ms: Annotated[
        int, option("deadline-ms", "The most that a correction and its checks may add to a search.", "N")
    ] = 500,
) -> None:
    """Run the sidecar, and a proxy in front of the cluster."""
    from sidecar.serve import app
    from sidecar.serve.address import Address
    from sidecar.serve.settings import Settings

    if not 1 <= deadline_ms <= 60_000:
        raise UserError("--deadline-ms must be from 1 to 60000")
    app.serve(
        Settings(
            data=data,
            indices=list(dict.fromkeys(index or [])),
            cluster_url=cluster,
            redis_url=redis,
            grpc=Address.parse(grpc),
            proxy=Address.parse(proxy),
            admin=Address.parse(admin),
            deadline=deadline_ms / 1000,
        )
    )
