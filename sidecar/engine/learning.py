"""Build and publish a snapshot of an index in a cluster."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from sidecar.corpus import learnt, store
from sidecar.corpus.build import build_snapshot
from sidecar.corpus.learnt import NOTHING_NEW, Given, Learnt
from sidecar.corpus.snapshot import Snapshot
from sidecar.engine.analysis import probe_analysis
from sidecar.engine.cluster import Cluster
from sidecar.engine.recipe import Recipe, fingerprint
from sidecar.engine.scan import scan


class _Overtaken(Exception):
    pass


def publish_from_cluster(
    data: Path,
    cluster: Cluster,
    recipe: Recipe,
    given: Given = NOTHING_NEW,
    is_wanted: Callable[[], bool] = lambda: True,
) -> Snapshot:
    """`is_wanted` is asked once the index has been read, and no other build can publish."""
    began, index = time.monotonic(), recipe.index
    before = fingerprint(cluster, index)  # so that a write during the scan counts as a change
    documents = list(scan(cluster, index, recipe.fields))
    analysis = probe_analysis(cluster, index, recipe.fields)

    def build(known: Learnt) -> Snapshot:
        if not is_wanted():
            raise _Overtaken
        return build_snapshot(documents, known.log, analysis, index, known.pairs)

    def add_recipe(version: Path) -> None:
        replace(recipe, fingerprint=before, seconds=time.monotonic() - began).save(version)

    return learnt.publish(store.index_folder(data, index), build, given, add_recipe)


def replace_version(data: Path, cluster: Cluster, recipe: Recipe, version: Path | None) -> None:
    """A sidecar's own build. It gives way to one that ends first, which may have named other fields."""
    with suppress(_Overtaken):
        publish_from_cluster(
            data, cluster, recipe, is_wanted=lambda: store.current(data, recipe.index) == version
        )
