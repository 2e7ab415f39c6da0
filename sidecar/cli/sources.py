"""The files that a snapshot is made from: documents, a query log and pairs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from sidecar.corpus import learnt, store
from sidecar.corpus.build import build_snapshot
from sidecar.corpus.learnt import NOTHING_NEW, Given, Learnt
from sidecar.corpus.snapshot import Snapshot
from sidecar.files import read_documents
from sidecar.files.encodings import Encodings
from sidecar.logs.pairs import read_pairs
from sidecar.logs.read import read_queries


def read_given(
    log: Path | None, pairs: Path | None, encoding: Encodings, query_field: str | None = None
) -> Given:
    return Given(
        learnt.storable_log(read_queries(log, encoding, query_field)) if log else None,
        learnt.storable_pairs(read_pairs(pairs, encoding)) if pairs else None,
    )


def snapshot_from_file(
    docs: Path, fields: Sequence[str] = (), encoding: Encodings = None, known: Learnt | Given = NOTHING_NEW
) -> Snapshot:
    documents = read_documents(docs, fields, encoding)
    return build_snapshot(documents, known.log or (), None, str(docs), known.pairs or ())


def publish_from_file(
    data: Path,
    index: str,
    docs: Path,
    fields: Sequence[str] = (),
    encoding: Encodings = None,
    given: Given = NOTHING_NEW,
) -> Snapshot:
    build = partial(snapshot_from_file, docs, fields, encoding)
    return learnt.publish(store.index_folder(data, index), build, given)
