"""From an answer to the journal. Only the hook learns what was shown, so the answer carries a receipt.

The receipt holds all that the journal needs, so the hook may report to any worker or replica.
"""

import msgspec
from msgspec.structs import replace

from sidecar.quality.events import EmptySearch, ShownOffer
from sidecar.quality.journal import Journal
from sidecar.serve.behaviour import Mode
from sidecar.serve.corrector.answers import failed_offers
from sidecar.serve.scope import Scope
from sidecar.serve.v1 import didyoumean_pb2 as pb


class _Receipt(msgspec.Struct):
    search: EmptySearch
    had_hits: bool


def issue(journal: Journal, request: pb.RescueRequest, response: pb.RescueResponse, scope: Scope) -> None:
    """Give the response its receipt. One with nothing to check is recorded now, as no hook will report it."""
    if not (response.text and scope.behaviour.recorded):
        return
    suggestions = (each.suggestion for each in response.candidates)
    first = next((each.suggestion.text for each in response.candidates), "")
    near = max(scope.near_misses, key=lambda each: each.score, default=None)
    # A text with operators or escapes is corrected without them, and a near miss is of that plain text.
    near = near if near and near.typed == response.text and not first else None
    search = EmptySearch(
        index=near.index if near else scope.found_in.get(first) or [*scope.found_in.values(), scope.name][0],
        typed=response.text,
        offers=tuple(ShownOffer(each.text, each.score, each.reason) for each in suggestions),
        mode="shadow" if scope.behaviour.mode is Mode.SHADOW else "suggest",
        policy=scope.behaviour.policy.value,
        near_miss=ShownOffer(near.suggested, round(near.score, 2)) if near else None,
        unchecked=failed_offers(request),
    )
    if search.offers or response.premises:
        response.receipt = msgspec.msgpack.encode(_Receipt(search, request.has_hits))
    elif not request.has_hits:
        journal.record(search)


def redeem(journal: Journal, outcome: pb.Outcome) -> None:
    try:
        receipt = msgspec.msgpack.decode(outcome.receipt, type=_Receipt)
    except msgspec.DecodeError, UnicodeError:
        return  # A search in the mode `test` gets no receipt.
    search = receipt.search
    shown = tuple(offer for position, offer in enumerate(search.offers) if position in outcome.passed)
    if receipt.had_hits:
        if not shown:
            return
        journal.count(search.index, searches=0, empty=1)  # The hook saw hits, and so did not count it.
    mode = "replace" if outcome.replaced else search.mode
    unchecked = search.unchecked + len(search.offers) - len(shown)
    journal.record(replace(search, offers=shown, mode=mode, first_hit=outcome.first_hit, unchecked=unchecked))
