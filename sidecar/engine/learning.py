"""Build and publish a snapshot of an index in a cluster."""

import time
from pathlib import Path

from msgspec.structs import replace

from sidecar.corpus import store
from sidecar.corpus.build import build_snapshot
from sidecar.corpus.snapshot import Snapshot
from sidecar.engine.analysis import probe_analysis
from sidecar.engine.cluster import Cluster
from sidecar.engine.recipe import Recipe, fingerprint
from sidecar.engine.scan import scan
from sidecar.logs.queries import read_queries


def publish_from_cluster(data: Path, cluster: Cluster, recipe: Recipe) -> Snapshot:
    began, index = time.monotonic(), recipe.index
    # A bad log fails before a long scan.
    queries = list(read_queries(Path(recipe.log), recipe.encoding)) if recipe.log else []
    before = fingerprint(cluster, index)  # so that a write during the scan counts as a change
    documents = list(scan(cluster, index, recipe.fields))
    snapshot = build_snapshot(documents, queries, probe_analysis(cluster, index, recipe.fields), source=index)
    with store.publishing(data, index) as folder:
        snapshot.save(folder)
        replace(recipe, fingerprint=before, seconds=time.monotonic() - began).save(folder)
    return snapshot
