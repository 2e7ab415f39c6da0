"""Erase a text from the journal, and from all that was learnt from query logs and pairs."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from sidecar.corpus import learnt, recovery, store
from sidecar.corpus.build import build_snapshot
from sidecar.corpus.learnt import Given, Learnt
from sidecar.corpus.snapshot import Snapshot
from sidecar.errors import UserError
from sidecar.indexing.origin import Origin
from sidecar.quality.store import GIVEN, SAMPLES, SHOWN, STREAMS, JournalStore
from sidecar.text.fold import encodable, normal

_TEXT_KEYS = ("typed", "suggested", "first_hit", "term", "offers", "near_miss", "text")


class TextsToForget:
    """Texts, which match anywhere in another, with case and width aside."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = [normal(encodable(text)) for text in texts]
        if any(len(text) < (3 if text.isascii() else 2) for text in self._texts):
            raise UserError("a text to forget needs 3 characters, or 2 in Chinese or Japanese")

    def is_in(self, value: object) -> bool:
        """Of a text, a row of a log or of pairs, or a record of the journal."""
        if isinstance(value, str):
            folded = normal(value)
            return any(text in folded for text in self._texts)
        if isinstance(value, dict):
            value = [value.get(key) for key in _TEXT_KEYS]
        return isinstance(value, list | tuple) and any(map(self.is_in, value))


class Forgotten(msgspec.Struct):
    """What was done for one index."""

    index: str
    queries: int = 0
    pairs: int = 0
    rebuilt: bool = False
    in_documents: bool = False
    """The index's own documents hold the text, and so its snapshot still does."""
    has_models: bool = False
    problem: str = ""


def forget_in_journal(journal: JournalStore, unwanted: TextsToForget) -> int:
    """How many records were erased. The counts stay."""

    def matches(value: bytes) -> bool:
        return unwanted.is_in(msgspec.msgpack.decode(value))

    erased = sum(journal.erase(stream, matches) for stream in STREAMS)
    for table in (SHOWN, SAMPLES, GIVEN):
        keys = [key for key, value in journal.items(table) if matches(value)]
        journal.delete(table, keys)
        erased += len(keys)
    journal.compact()
    return erased


def forget_in_indices(data: Path, unwanted: TextsToForget) -> list[Forgotten]:
    """One index that fails does not keep the others from being done."""
    with_learnt = (store.folder_for(each, "snapshot") for each in store.index_folders(data, "learnt"))
    results = []
    for folder in sorted({*store.index_folders(data), *with_learnt}):
        result = Forgotten(store.index_name(folder) or folder.name)
        try:
            with store.locked(folder):  # This waits for a build that is under way.
                if not (store.has_versions(folder) or store.folder_for(folder, "learnt").exists()):
                    continue
                _forget_in(folder, unwanted, result)
        except UserError as error:
            result.problem = str(error)
        results.append(result)
    return results


def _forget_in(folder: Path, unwanted: TextsToForget, result: Forgotten) -> None:
    before = learnt.load(folder)
    after = Learnt(
        [row for row in before.log if not unwanted.is_in(row)],
        [row for row in before.pairs if not unwanted.is_in(row)],
    )
    result.queries = len({row[0] for row in before.log} - {row[0] for row in after.log})
    result.pairs = len(before.pairs) - len(after.pairs)
    learnt.save(folder, after)
    store.remove_earlier_versions(folder)
    if store.current_in(models := store.folder_for(folder, "model")):
        store.remove_earlier_versions(models)
        result.has_models = True
    if not (version := store.current_in(folder)):
        return
    snapshot, origin = Snapshot.open(version), Origin.of(version)
    result.index = origin.index if origin else result.index
    result.in_documents = any(map(unwanted.is_in, snapshot.fields.all()))
    # The snapshot may hold more than is learnt now: the first release kept e-mail addresses.
    if after != before or unwanted.is_in([recovery.log([version]), recovery.pairs([version])]):
        documents, analysis = recovery.documents(snapshot), snapshot.facts.analysis
        learnt.publish(
            folder,
            lambda known: build_snapshot(documents, known.log, analysis, result.index, known.pairs),
            Given(*after),
            origin.save if origin else lambda _: None,
        )
        store.remove_earlier_versions(folder)
        result.rebuilt = True
