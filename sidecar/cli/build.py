"""`didyoumean build`"""

import time
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from sidecar.cli import options
from sidecar.cli.commands import Commands
from sidecar.cli.options import option
from sidecar.cli.output import print_json
from sidecar.cluster.connection import Cluster
from sidecar.errors import UserError

app = Commands()


@app.command()
def build(
    data: Annotated[Path, options.DATA],
    index: Annotated[str, options.INDEX],
    cluster: options.ClusterUrl = None,
    field: options.Fields = None,
    docs: options.Docs = None,
    log: options.LogFile = None,
    encoding: options.EncodingNames = None,
    json: options.AsJson = False,
    access: options.ClusterAccess = options.URL_ONLY,
    query_field: options.QueryField = None,
    pairs: options.PairsFile = None,
    drop_learnt: Annotated[
        bool, option("drop-learnt", "Do not keep the log and pairs of earlier builds.")
    ] = False,
) -> None:
    """Learn a snapshot from an index or a file. A running sidecar takes it up by itself."""
    from sidecar.cli.sources import publish_from_file, read_given
    from sidecar.corpus.learnt import Given

    started = time.monotonic()
    given = read_given(log, pairs, encoding, query_field)  # A bad file fails before a long scan.
    if drop_learnt:
        given = Given(given.log or [], given.pairs or [])
    if docs:  # first, since the cluster's address may come from the environment
        snapshot = publish_from_file(data, index, docs, field or [], encoding, given)
    elif cluster:
        from sidecar.indexing.origin import Origin
        from sidecar.indexing.publish import publish_from_cluster

        source = Cluster.parse(cluster, *access)
        snapshot = publish_from_cluster(data, source, Origin(index, field or []), given)
    else:
        raise UserError("name the documents with --cluster URL or --docs FILE")
    facts, seconds = snapshot.facts, round(time.monotonic() - started, 1)
    if json:
        print_json({"index": index, **msgspec.to_builtins(facts), "seconds": seconds})
    else:
        typer.echo(
            f"Built {index}: {facts.documents:,} documents ({', '.join(facts.languages)}) in {seconds} s"
        )
