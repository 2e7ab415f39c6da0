"""`didyoumean build`"""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sidecar.cli.connection import ApiKey, ClusterCa, ClusterCert, ClusterKey
from sidecar.cli.options import DATA, INDEX, Cluster, Docs, Encoding, Fields, Json, Log
from sidecar.errors import UserError

if TYPE_CHECKING:
    from sidecar.corpus.snapshot import Snapshot

app = typer.Typer()


@app.command()
def build(
    data: Annotated[Path, DATA],
    index: Annotated[str, INDEX],
    cluster: Cluster = None,
    field: Fields = None,
    docs: Docs = None,
    log: Log = None,
    encoding: Encoding = "utf-8",
    json: Json = False,
    api_key: ApiKey = None,
    cluster_ca: ClusterCa = None,
    cluster_cert: ClusterCert = None,
    cluster_key: ClusterKey = None,
) -> None:
    """Learn a snapshot from an index or a file. A running sidecar takes it up by itself."""
    import msgspec

    from sidecar.corpus import store

    started = time.monotonic()
    if docs:  # first, since the cluster's address may come from the environment
        snapshot = learn(docs, field or [], log, encoding)
        with store.publishing(data, index) as folder:
            snapshot.save(folder)
    elif cluster:
        from sidecar.engine import cluster as engine
        from sidecar.engine.learning import publish_from_cluster
        from sidecar.engine.recipe import Recipe

        source = engine.Cluster.parse(cluster, api_key, cluster_ca, cluster_cert, cluster_key)
        recipe = Recipe(index, field or [], str(log.absolute()) if log else None, encoding)
        snapshot = publish_from_cluster(data, source, recipe)
    else:
        raise UserError("name the documents with --cluster URL or --docs FILE")
    facts, seconds = snapshot.facts, round(time.monotonic() - started, 1)
    if json:
        typer.echo(msgspec.json.encode({"index": index, **msgspec.to_builtins(facts), "seconds": seconds}))
    else:
        typer.echo(
            f"Built {index}: {facts.documents:,} documents ({', '.join(facts.languages)}) in {seconds} s"
        )


def learn(docs: Path, fields: list[str], log: Path | None, encoding: str) -> "Snapshot":
    from sidecar.corpus.build import build_snapshot
    from sidecar.files import read_documents
    from sidecar.logs.queries import read_queries

    queries = list(read_queries(log, encoding)) if log else []
    return build_snapshot(read_documents(docs, fields, encoding), queries, source=str(docs))
