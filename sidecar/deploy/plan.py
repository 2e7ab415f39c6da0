"""Changes to a cluster, which can be shown before they are made."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sidecar.cluster.connection import Json
from sidecar.cluster.survey import Survey


@dataclass(frozen=True, slots=True)
class Change:
    what: str
    method: str
    path: str
    body: Json | None = None


@dataclass(slots=True)
class Plan:
    changes: list[Change] = field(default_factory=list)
    """In an order that keeps searches working if it is cut short."""
    notes: list[str] = field(default_factory=list)

    def carry_out(self, survey: Survey) -> Iterator[Change]:
        for change in self.changes:
            survey.request(change.method, change.path, change.body)
            yield change
