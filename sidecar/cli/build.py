"""`didyoumean build`"""

import time
from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.connection import ApiKey, ClusterCa, ClusterCert, ClusterKey
from sidecar.cli.options import (
    DATA,
    INDEX,
    AsJson,
    ClusterUrl,
    Docs,
    EncodingNames,
    Fields,
    LogFile,
    PairsFile,
    QueryField,
    option,
)
from sidecar.errors import UserError

app = typer.Typer()


@app.command()
def build(
    data: Annotated[Path, DATA],
    index: Annotated[str, INDEX],
    cluster: ClusterUrl = None,
    field: Fields = None,
    docs: Docs = None,
    log: LogFile = None,
    encoding: EncodingNames = None,
    json: AsJson = False,
    api_key: ApiKey = None,
    cluster_ca: ClusterCa = None,
    cluster_cert: ClusterCert = None,
    cluster_key: ClusterKey = None,
    query_field: QueryField = None,
    pairs: PairsFile = None,
    drop_learnt: Annotated[
        bool, option("drop-learnt", "Do not keep the log and pairs of earlier builds.")
    ] = False,
) -> None:
    """Learn a snapshot from an index or a file. A running sidecar takes it up by itself."""
    import msgspec

    from sidecar.cli.sources import publish_from_file, read_given
    from sidecar.corpus.learnt import Given

    started = time.monotonic()
    given = read_given(log, pairs, encoding, query_field)  # A bad file fails before a long scan.
    if drop_learnt:
        given = Given(given.log or [], given.pairs or [])
    if docs:  # first, since the cluster's address may come from the environment
        snapshot = publish_from_file(data, index, docs, field or [], encoding, given)
    elif cluster:
        from sidecar.cluster import connection
        from sidecar.indexing.origin import Origin
        from sidecar.indexing.publish import publish_from_cluster

        source = connection.Cluster.parse(cluster, api_key, cluster_ca, cluster_cert, cluster_key)
        snapshot = publish_from_cluster(data, source, Origin(index, field or []), given)
    else:
        raise UserError("name the documents with --cluster URL or --docs FILE")
    facts, seconds = snapshot.facts, round(time.monotonic() - started, 1)
    if json:
        typer.echo(msgspec.json.encode({"index": index, **msgspec.to_builtins(facts), "seconds": seconds}))
    else:
        typer.echo(
            f"Built {index}: {facts.documents:,} documents ({', '.join(facts.languages)}) in {seconds} s"
        )
