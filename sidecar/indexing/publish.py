"""Build and publish a snapshot of an index in a cluster."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from sidecar.cluster.analysis import probe_analysis
from sidecar.cluster.connection import Cluster
from sidecar.cluster.scan import scan
from sidecar.corpus import learnt, store
from sidecar.corpus.build import build_snapshot
from sidecar.corpus.learnt import NOTHING_NEW, Given, Learnt
from sidecar.corpus.snapshot import Snapshot
from sidecar.indexing.origin import Origin, fingerprint


class _Overtaken(Exception):
    pass


def publish_from_cluster(
    data: Path,
    cluster: Cluster,
    origin: Origin,
    given: Given = NOTHING_NEW,
    is_wanted: Callable[[], bool] = lambda: True,
) -> Snapshot:
    """`is_wanted` may cancel the build. It is called after the scan, with the index's folder locked."""
    began, index = time.monotonic(), origin.index
    before = fingerprint(cluster, index)  # so that a write during the scan counts as a change
    documents = list(scan(cluster, index, origin.fields))
    analysis = probe_analysis(cluster, index, origin.fields)

    def build(known: Learnt) -> Snapshot:
        if not is_wanted():
            raise _Overtaken
        return build_snapshot(documents, known.log, analysis, index, known.pairs)

    def add_origin(version: Path) -> None:
        replace(origin, fingerprint=before, seconds=time.monotonic() - began).save(version)

    return learnt.publish(store.index_folder(data, index), build, given, add_origin)


def replace_version(data: Path, cluster: Cluster, origin: Origin, version: Path | None) -> None:
    """A running sidecar's build. It is dropped if another, perhaps of other fields, is published first."""
    with suppress(_Overtaken):
        publish_from_cluster(
            data, cluster, origin, is_wanted=lambda: store.current(data, origin.index) == version
        )
