"""`didyoumean build`"""

import time
from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.connection import ApiKey, ClusterCa, ClusterCert, ClusterKey
from sidecar.cli.options import DATA, INDEX, Cluster, Docs, Encoding, Fields, Json, Log, Pairs, QueryField
from sidecar.errors import UserError

app = typer.Typer()


@app.command()
def build(
    data: Annotated[Path, DATA],
    index: Annotated[str, INDEX],
    cluster: Cluster = None,
    field: Fields = None,
    docs: Docs = None,
    log: Log = None,
    encoding: Encoding = None,
    json: Json = False,
    api_key: ApiKey = None,
    cluster_ca: ClusterCa = None,
    cluster_cert: ClusterCert = None,
    cluster_key: ClusterKey = None,
    query_field: QueryField = None,
    pairs: Pairs = None,
) -> None:
    """Learn a snapshot from an index or a file. A running sidecar takes it up by itself."""
    import msgspec

    from sidecar.corpus import store
    from sidecar.corpus.build import build_snapshot
    from sidecar.files import read_documents
    from sidecar.logs.pairs import read_pairs
    from sidecar.logs.queries import read_queries

    started = time.monotonic()
    # A bad file fails before a long scan.
    queries = list(read_queries(log, encoding, query_field)) if log else []
    slips = [(typed, meant, count) for typed, meant, count in read_pairs(pairs, encoding)] if pairs else []
    if docs:  # first, since the cluster's address may come from the environment
        snapshot = build_snapshot(
            read_documents(docs, field or [], encoding), queries, None, str(docs), slips
        )
        with store.publishing(data, index) as folder:
            snapshot.save(folder)
    elif cluster:
        from sidecar.engine import cluster as engine
        from sidecar.engine.learning import publish_from_cluster
        from sidecar.engine.recipe import Recipe

        source = engine.Cluster.parse(cluster, api_key, cluster_ca, cluster_cert, cluster_key)
        snapshot = publish_from_cluster(data, source, Recipe(index, field or [], slips), queries)
    else:
        raise UserError("name the documents with --cluster URL or --docs FILE")
    facts, seconds = snapshot.facts, round(time.monotonic() - started, 1)
    if json:
        typer.echo(msgspec.json.encode({"index": index, **msgspec.to_builtins(facts), "seconds": seconds}))
    else:
        typer.echo(
            f"Built {index}: {facts.documents:,} documents ({', '.join(facts.languages)}) in {seconds} s"
        )
