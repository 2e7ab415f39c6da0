"""Why an entry that was saved may still change nothing for users."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from sidecar.correct.rules import Rules
from sidecar.lists.entries import Entry

if TYPE_CHECKING:
    from sidecar.correct.corrector import Corrector


MOST_PINS = 1000
"""How many of one change are looked into."""
MOST_SHOWN = 10


def about_an_index(scope: str, known: Collection[str]) -> str:
    """For a name that leads to no snapshot."""
    return (
        f"No index named {scope} is known here, only {', '.join(sorted(known)[:10]) or 'none'}. "
        "Unless it is an alias, the entry has no effect. For all indices, name none."
    )


def about_a_pin(pin: Entry, rules: Rules, correctors: Sequence[Corrector]) -> str:
    """Empty if users will see it. With no correctors, the fix is taken to have hits."""
    if rules.forbids(pin.term, pin.to):
        kinds = {ruling.kind for ruling in rules.objections(pin.term, pin.to)}
        why = "the pair is blocked" if "blocked" in kinds else "it holds a word that is never suggested"
        return f"Users will not see {pin}: {why}."
    if correctors and not any(each.has_hits(pin.to) for each in correctors):
        return f"Users will not see {pin} while no document matches {pin.to}."
    return ""
