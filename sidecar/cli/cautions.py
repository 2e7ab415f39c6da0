"""What a command says of entries that it has saved, but that may change nothing for users."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import typer

from sidecar.cli.editing import snapshots_in
from sidecar.errors import UserError
from sidecar.lists.editor import Editor
from sidecar.lists.entries import Entry, ListKind


def caution(editor: Editor, data: Path | None, entries: Sequence[Entry]) -> None:
    from sidecar.lists.cautions import MOST_SHOWN

    with suppress(UserError):  # The change is made, whatever is wrong with a snapshot.
        found = chain(_about_indices(data, entries), _about_pins(editor, data, entries))
        for line in islice(filter(None, found), MOST_SHOWN):
            typer.echo(line, err=True)


def _about_indices(data: Path | None, entries: Sequence[Entry]) -> Iterator[str]:
    if data and (scopes := sorted({entry.scope for entry in entries if entry.scope})):
        from sidecar.corpus import store
        from sidecar.lists.cautions import about_an_index

        known = {store.index_name(folder, scopes) for folder in store.index_folders(data)} - {""}
        yield from (about_an_index(scope, known) for scope in scopes if known and scope not in known)


def _about_pins(editor: Editor, data: Path | None, entries: Sequence[Entry]) -> Iterator[str]:
    if pins := [entry for entry in entries if entry.kind is ListKind.PINNED and entry.in_force]:
        from sidecar.correct.corrector import Corrector
        from sidecar.lists.cautions import MOST_PINS, about_a_pin
        from sidecar.lists.live import ActiveLists

        barring = ActiveLists()
        barring.replace(None, chain(*map(editor.entries, (ListKind.BLOCKED, ListKind.NEVER))), editor.store)
        pins = pins[:MOST_PINS]
        correctors = {
            each: [*map(Corrector, snapshots_in(data, each))] for each in {pin.scope for pin in pins}
        }
        yield from (about_a_pin(pin, barring.rules([pin.scope]), correctors[pin.scope]) for pin in pins)
