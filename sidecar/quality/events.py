"""What the journal holds. No record has a place for a user's id, an address, a filter or a credential."""

import time
from typing import Literal

import msgspec

from sidecar.correct.suggestion import suggestion_id
from sidecar.text.fold import normal

Action = Literal["accept", "click", "complaint"]


class ShownOffer(msgspec.Struct, frozen=True):
    text: str
    score: float = 0.0
    reason: str = ""


class EmptySearch(msgspec.Struct, frozen=True, kw_only=True):
    """A search that found nothing, and what came of it."""

    index: str
    typed: str
    offers: tuple[ShownOffer, ...] = ()
    """What passed its checks, best first."""
    mode: str = "suggest"
    """`suggest`, `replace` if the first offer's hits were returned, or `shadow` if the caller saw none."""
    first_hit: str = ""
    """The text of the first offer's first hit."""
    unchecked: int = 0
    """How many candidates failed their checks."""
    policy: str = "balanced"
    near_miss: ShownOffer | None = None
    """With no offers: the best candidate, if it fell a little short."""
    time: float = msgspec.field(default_factory=time.time)

    @property
    def outcome(self) -> str:
        if not self.offers:
            return "failed_checks" if self.unchecked else "silent"
        return {"replace": "replaced", "shadow": "shadowed"}.get(self.mode, "suggested")


class ShownPair(msgspec.Struct, frozen=True):
    """What a suggestion's id stands for."""

    index: str
    typed: str
    suggested: str

    @property
    def id(self) -> str:
        return suggestion_id(self.typed, self.suggested)

    @property
    def key(self) -> tuple[str, str, str]:
        """The same whatever the case, the width and the number of spaces."""
        return self.index, normal(self.typed), normal(self.suggested)


class Feedback(msgspec.Struct, frozen=True, kw_only=True):
    """A user took a suggestion, clicked a hit of the corrected search, or complained about it."""

    action: Action
    id: str
    position: int = 0
    """The position of the clicked hit."""
    first_position: int = 1
    """The number that the sender gives to the first hit: 0 or 1."""
    index: str = ""
    """Default: where the suggestion was last shown."""
    key: str = ""
    """Events with the same action, id, position and key count once. Only a digest of it is stored."""
    user: str = ""
    """Who did it. It is never stored."""
    time: float = msgspec.field(default_factory=time.time)


class Shown(ShownPair, frozen=True):
    is_pinned: bool = False


class NearMiss(ShownPair, frozen=True):
    """The best candidate for a search that got no suggestion."""

    score: float


class Vote(ShownPair, frozen=True):
    """A complaint, or a click on a hit of the corrected search."""

    time: float
    voter: int = -1
    """Tells apart those who voted on this pair. It has too few bits to name one, and differs by pair."""
    is_user: bool = False
    """Whether `voter` stands for a user, and not only for an event's key."""


class GivenPair(ShownPair, frozen=True):
    """From `tune --pairs` or `--log`. With two equal sides, the query was typed as meant."""

    source: str
