"""Take a tuning back."""

from pathlib import Path

from msgspec.structs import replace

from sidecar.corpus import store
from sidecar.errors import UserError
from sidecar.lists.editor import Editor
from sidecar.tuning.store import Tunings, TuningStore, read


def undo(data: Path, index: str, redis_url: str | None, by: str) -> str:
    """Says what is in force now."""

    def without_the_latest(tunings: Tunings) -> Tunings:
        if not tunings.kept:
            raise UserError(f"{index} has no tuning to take back")
        return replace(tunings, kept=tunings.kept[1:], is_paused=True)

    folder, tunings = store.index_folder(data, index), TuningStore(redis_url)
    tunings.sync(folder)
    without_the_latest(read(folder))  # before a folder is made for a mistyped name
    tunings.change(folder, without_the_latest)
    now = "the tuning before" if read(folder).in_force else "the ranker as it ships"
    Editor(redis_url, data).record("undo tuning", index, f"back to {now}", by)
    return f"{index} is back to {now}. It is not tuned by itself until you run didyoumean tune."
