"""Build and publish a snapshot of an index in a cluster."""

import time
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from sidecar.corpus import store
from sidecar.corpus.build import build_snapshot
from sidecar.corpus.snapshot import Snapshot
from sidecar.corpus.texts import Logged
from sidecar.engine.analysis import probe_analysis
from sidecar.engine.cluster import Cluster
from sidecar.engine.recipe import Recipe, fingerprint
from sidecar.engine.scan import scan
from sidecar.errors import UserError


def publish_from_cluster(
    data: Path, cluster: Cluster, recipe: Recipe, queries: list[Logged] | None = None
) -> Snapshot:
    """With no `queries`, those of the snapshot before are kept: their log may be gone, or on another host."""
    began, index = time.monotonic(), recipe.index
    if queries is None and (version := store.current(data, index)):
        with suppress(UserError):  # it is damaged, and that is why this one is built
            queries = list(Snapshot.open(version).queries.rows())
    before = fingerprint(cluster, index)  # so that a write during the scan counts as a change
    documents = list(scan(cluster, index, recipe.fields))
    snapshot = build_snapshot(
        documents, queries or (), probe_analysis(cluster, index, recipe.fields), index, recipe.pairs
    )
    with store.publishing(data, index) as folder:
        snapshot.save(folder)
        replace(recipe, fingerprint=before, seconds=time.monotonic() - began).save(folder)
    return snapshot
