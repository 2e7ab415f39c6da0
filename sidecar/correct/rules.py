"""What the operator has decided for an index. It overrides whatever the ranker believes."""

from dataclasses import dataclass, field

from sidecar.correct.guard import Whitelist
from sidecar.correct.suggestion import Suggestion
from sidecar.text.obscene import is_obscene


@dataclass(frozen=True, slots=True)
class Rules:
    whitelist: Whitelist = field(default_factory=Whitelist)

    def pinned(self, typed: str) -> Suggestion | None:
        """A verified fix. It beats the ranker and the guard."""
        return None

    def forbids(self, typed: str, suggested: str) -> bool:
        """It beats everything."""
        return is_obscene(suggested)


NO_RULES = Rules()
