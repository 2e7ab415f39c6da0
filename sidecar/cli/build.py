"""`didyoumean build`"""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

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
) -> None:
    """Learn a snapshot from an index or a file. A running sidecar takes it up by itself."""
    import msgspec

    from sidecar.corpus import store

    started = time.monotonic()
    snapshot = learn(docs, field or [], log, encoding, cluster, index)
    with store.publishing(data, index) as folder:
        snapshot.save(folder)
    facts, seconds = snapshot.facts, round(time.monotonic() - started, 1)
    if json:
        typer.echo(msgspec.json.encode({"index": index, **msgspec.to_builtins(facts), "seconds": seconds}))
    else:
        typer.echo(
            f"Built {index}: {facts.documents:,} documents ({', '.join(facts.languages)}) in {seconds} s"
        )


def learn(
    docs: Path | None,
    fields: list[str],
    log: Path | None,
    encoding: str,
    cluster: str | None = None,
    index: str = "",
) -> "Snapshot":
    """From the file if one is named, since the cluster's address may come from the environment."""
    from sidecar.corpus.build import build_snapshot
    from sidecar.files import read_documents
    from sidecar.logs.queries import read_queries

    queries = list(read_queries(log, encoding)) if log else []  # a bad log fails before a long scan
    if docs:
        return build_snapshot(read_documents(docs, fields, encoding), queries, source=str(docs))
    if not cluster:
        raise UserError("name the documents with --cluster URL or --docs FILE")

    from sidecar.engine.analysis import probe_analysis
    from sidecar.engine.scan import scan

    documents = list(scan(cluster, index, fields))
    return build_snapshot(documents, queries, probe_analysis(cluster, index, fields), source=index)
