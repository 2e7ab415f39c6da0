"""When a running sidecar tunes by itself."""

from pathlib import Path

from sidecar.corpus import store
from sidecar.lists.editor import Editor
from sidecar.quality.location import open_store
from sidecar.tuning.labels import LEAST_LABELS, labels_of
from sidecar.tuning.store import read

_NEW_SHARE = 0.1


def is_due(data: Path, index: str, redis_url: str | None, journal_days: int | None) -> bool:
    """Whether enough labels are new since the last attempt, or a new release cannot use the tuning."""
    tunings = read(store.index_folder(data, index))
    if tunings.is_paused:
        return False
    journal = open_store(redis_url, data, days=journal_days)
    digests = {each.digest for each in labels_of(journal, Editor(redis_url, data), index)}
    is_outdated = bool(tunings.kept) and not tunings.in_force
    return is_outdated or len(digests - tunings.tried) >= max(LEAST_LABELS, _NEW_SHARE * len(digests))


def tune_by_itself(data: Path, index: str, redis_url: str | None, journal_days: int | None) -> None:
    """A job for a process of its own. Only that one imports the optimiser."""
    from sidecar.tuning.tune import tune

    with store.locked(store.index_folder(data, index, "tuning"), "tune"):
        if is_due(data, index, redis_url, journal_days):  # Another replica may have been first.
            tune(data, index, open_store(redis_url, data, days=journal_days), redis_url, "serve", {})
