"""What the commands on the lists and the journal share."""

import getpass
import socket
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from sidecar.cli.options import DataFolder, RedisUrl, option
from sidecar.cli.output import show
from sidecar.errors import UserError
from sidecar.lists.editor import Editor
from sidecar.lists.entries import EVERY_INDEX, Entry, ListChange, ListKind, make_entry
from sidecar.lists.history import LogLine, log_line
from sidecar.quality.location import open_store
from sidecar.quality.store import JournalStore

if TYPE_CHECKING:
    from sidecar.corpus.snapshot import Snapshot

ListScope = Annotated[str | None, option("index", "The index or alias that it is for. Default: all.", "NAME")]


class Stores(NamedTuple):
    """Where the lists and the journal are kept."""

    redis: RedisUrl = None
    data: DataFolder = None

    def editor(self) -> Editor:
        return Editor(self.redis, self.data)

    def journal(self, days: int | None = None) -> JournalStore:
        return open_store(self.redis, self.data, days=days, existing=True)


def named(
    kind: ListKind, terms: list[str], scope: str | None, paired: bool = False, **details: Any
) -> list[Entry]:
    if paired and len(terms) % 2:
        raise UserError(
            'give each term with its fix, in quotes if they have spaces: "lether bag" "leather bag"'
        )
    pairs = zip(terms[::2], terms[1::2], strict=True) if paired else ((term, "") for term in terms)
    return [make_entry(kind, *pair, scope=scope or EVERY_INDEX, **details) for pair in pairs]


def snapshots_in(data: Path | None, index: str) -> list[Snapshot]:
    """That of `index`, or all if it is empty."""
    from sidecar.corpus import store
    from sidecar.corpus.snapshot import Snapshot

    if data is None:
        return []
    folders = [store.index_folder(data, index)] if index else store.index_folders(data)
    return [Snapshot.open(version) for version in map(store.current_in, folders) if version]


def whoami() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return f"{getpass.getuser()}@{socket.gethostname()}"
    return socket.gethostname()


def report(change: ListChange, json: bool) -> None:
    show(log_line(change), [counts_of(change).capitalize() + "."], json)


def counts_of(change: ListChange | LogLine) -> str:
    counts = {verb: getattr(change, verb) for verb in ("added", "changed", "removed", "proposed")}
    return ", ".join(f"{verb} {count:,}" for verb, count in counts.items() if count) or "no change"
