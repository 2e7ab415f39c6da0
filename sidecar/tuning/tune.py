"""Tune one index: gather its labels, hold a trial, and put the result in force if it has won."""

import random
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec
from msgspec.structs import replace

from sidecar.corpus import learnt, store
from sidecar.corpus.priors import Pair
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.corrector import Corrector
from sidecar.correct.rank import trees
from sidecar.errors import UserError
from sidecar.kernels import compile_kernels
from sidecar.lists.editor import Editor
from sidecar.quality.journal import searches
from sidecar.quality.report import Tuned
from sidecar.quality.store import SEARCHES, JournalStore
from sidecar.text.fold import normal
from sidecar.tuning.examples import Example, example
from sidecar.tuning.labels import LEAST_LABELS, Label, Source, labels_of, remember
from sidecar.tuning.store import Tuning, Tunings, TuningStore, read
from sidecar.tuning.trial import Trial, trial

_MOST_UNLABELLED = 3_000
_INTERPRETED = 30
"""Up to so many queries, compiling the kernels would take longer than it saves."""


class Outcome(msgspec.Struct):
    index: str
    sources: dict[str, int]
    """How many labels each gave."""
    labels: int
    """Those that could be used."""
    errors_untuned: int
    errors_before: int
    errors_after: int
    """On held-out labels: with the ranker as it ships, as it was in force, and as tuned now."""
    live: bool
    notes: list[str]


def tune(
    data: Path,
    index: str,
    journal: JournalStore,
    redis_url: str | None,
    by: str,
    given: Mapping[Source, list[Pair]],
) -> Outcome:
    if given and journal.days == 0:
        raise UserError("pairs and retypings are kept in the journal, and --journal-days 0 keeps no text")
    folder, editor, tunings = store.index_folder(data, index), Editor(redis_url, data), TuningStore(redis_url)
    if not (version := store.current_in(folder)):
        raise UserError(f"{data} holds no snapshot of {index}: make one with didyoumean build")
    with store.locked(store.folder_for(folder, "tuning"), "tune"):
        tunings.sync(folder)
        for source, pairs in given.items():
            remember(journal, index, pairs, source)
        before, labels = read(folder), labels_of(journal, editor, index, learnt.load(folder).pairs)
        examples = list(_examples(Corrector(Snapshot.open(version)), labels, _typed(journal, index)))
        names, base = trees.shipped()
        result = trial(examples, base, before.forest, before.in_force.held_out if before.in_force else {})
        after = replace(before, tried={each.digest for each in labels}, is_paused=False)
        after.kept = before.kept if before.in_force else []
        if result.forest is not None:
            gain = Tuned(index, time.time(), result.labels, result.untuned, result.tuned)
            arrays = [(each.dtype.str, each.tobytes()) for each in result.forest]
            after.kept = [Tuning(gain, names, arrays, result.held_out), *after.kept[:1]]

        def unless_overtaken(now: Tunings) -> Tunings:
            if (now.kept, now.is_paused) != (before.kept, before.is_paused):
                raise UserError(f"the tuning of {index} was changed meanwhile: tune again")
            return after

        tunings.change(folder, unless_overtaken)
    if is_live := result.forest is not None:
        text = f"errors on {result.labels:,} held-out labels from {result.in_force:,} to {result.tuned:,}"
        editor.record("tune", index, text, by)
    sources = Counter(each.source.value for each in labels)
    errors = result.untuned, result.in_force, result.tuned
    return Outcome(index, sources, result.labels, *errors, is_live, list(_notes(result)))


def _typed(journal: JournalStore, index: str) -> list[str]:
    """Each query once, however often it was typed."""
    found = searches(journal, SEARCHES.kept_days(journal.days), index)
    distinct = sorted({normal(each.typed): each.typed for each in found}.values())
    return random.Random(0).sample(distinct, min(len(distinct), _MOST_UNLABELLED))


def _examples(corrector: Corrector, labels: list[Label], typed: list[str]) -> Iterator[Example]:
    labelled = {normal(each.typed) for each in labels}
    others = [each for each in typed if labels and normal(each) not in labelled]
    if len(labels) + len(others) > _INTERPRETED:
        compile_kernels()
    yield from filter(None, (example(corrector, each.typed, each) for each in labels))
    yield from filter(None, (example(corrector, each) for each in others))


def _notes(result: Trial) -> Iterator[str]:
    for source in sorted(result.doubted):
        yield (
            f"The {source} were set aside: they contradict over a third of the fixes that the ranker "
            "is sure of, in no pattern that it can learn. Are they mixed up?"
        )
    if result.doubted and result.forest is None:
        return
    if result.labels < LEAST_LABELS:
        yield f"It needs {LEAST_LABELS} labelled queries that find nothing and have a candidate."
    elif result.weight < LEAST_LABELS:
        yield (
            "The labels are too one-sided. Add pairs of both kinds, typos and queries that were typed as "
            "meant, or tune when the journal has more searches."
        )
    elif result.forest is None:
        yield "The new tuning was not clearly better than what is in force."
