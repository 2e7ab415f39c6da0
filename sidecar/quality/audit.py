"""The weekly sample of corrections for a person to judge, and what follows from the verdicts."""

import random
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import islice

import msgspec
import regex
from msgspec.structs import replace
from rapidfuzz.distance import Postfix, Prefix

from sidecar.correct.suggestion import Policy
from sidecar.errors import UserError
from sidecar.lists.editor import Editor
from sidecar.lists.entries import ListKind, make_entry
from sidecar.quality.events import EmptySearch, ShownOffer, ShownPair
from sidecar.quality.journal import searches
from sidecar.quality.near_misses import most_telling
from sidecar.quality.precision import Precision, precision_of
from sidecar.quality.store import SAMPLES, VERDICTS, JournalStore
from sidecar.text.scripts import LETTER, UNSPACED

SIZE = 20
MOST_WRONG = 0.1
VERDICT_NAMES = ("right", "wrong", "unsure")

_SAMPLE, _NEAR_MISSES = range(1, SIZE + 1), range(SIZE + 1, SIZE + 201)
"""The numbers of a week's items."""
_WEEKS = SAMPLES.days // 7
_RUN = regex.compile(rf"[{UNSPACED}]+|(?:{LETTER}|\p{{M}})+", regex.V1)
_ADVICE = {
    Policy.BALANCED: "Tighten the setting before adding to the lists: serve with --policy careful.",
    Policy.CAREFUL: "Tighten the setting before adding to the lists: serve with --policy strict.",
    Policy.STRICT: "The policy is already strict: use --mode shadow or off where the wrong ones come from.",
}


class Item(ShownPair, frozen=True, kw_only=True):
    number: int
    """A near miss has one above `SIZE`."""
    first_hit: str
    policy: str
    term: str
    """What whitelisting would protect. Empty for a pinned correction, which beats the whitelist."""
    score: float = 0.0
    verdict: str = ""
    remedy: str = ""


class Audit(msgspec.Struct):
    week: str
    items: list[Item]
    judged: int
    wrong: int
    alert: bool
    recommendation: str
    precision: Precision | None
    near_misses: list[Item]
    """They were not shown, and count in none of the figures above."""


def sample(store: JournalStore, week: str = "") -> Audit:
    """This week's sample is drawn when first asked for, and filled up if it is short. Items never change."""
    week = _parse_week(week)
    audit = _read(store, week)
    waiting = sum(not each.verdict for each in audit.near_misses)
    if week != _week(0) or (len(audit.items) == SIZE and waiting):
        return audit
    recent = searches(store, 7)
    # Searches are drawn rather than distinct corrections, so a frequent one is judged more often.
    shown = [(each, each.offers[0]) for each in recent if each.offers]
    random.Random(week).shuffle(shown)
    drawn = [*_drawn(shown, audit.items, _SAMPLE, audit.items)]
    if not waiting:
        earlier = [each for kept in kept_weeks(store) for each in kept.near_misses]
        drawn += islice(_drawn(most_telling(recent), audit.near_misses, _NEAR_MISSES, earlier), SIZE)
    values = {f"{week}:{each.number}": msgspec.msgpack.encode(each) for each in drawn}
    store.delete(VERDICTS, store.put_new(SAMPLES, values))  # of an earlier item with the same number
    return _read(store, week)


def _drawn(
    offers: list[tuple[EmptySearch, ShownOffer]], items: list[Item], numbers: range, asked: list[Item]
) -> Iterator[Item]:
    """Distinct pairs that were not `asked`, for the numbers that `items` leave. Forgotten ones leave gaps."""
    seen, free = {each.key for each in asked}, sorted({*numbers} - {each.number for each in items})
    for search, offer in offers:
        pair = search.index, search.typed, offer.text
        if free and (key := ShownPair(*pair).key) not in seen:
            seen.add(key)
            term = "" if offer.reason == "pinned" else changed_term(*pair[1:])
            yield Item(
                *pair,
                number=free.pop(0),
                first_hit=search.first_hit,
                policy=search.policy,
                term=term,
                score=offer.score,
            )


def kept_weeks(store: JournalStore) -> Iterator[Audit]:
    """Newest first."""
    return (_read(store, _week(ago)) for ago in range(_WEEKS))


def trend(store: JournalStore) -> list[Precision]:
    """Of each week that has a verdict of right or wrong, oldest first."""
    return [each.precision for each in kept_weeks(store) if each.precision][::-1]


def judge(
    store: JournalStore, editor: Editor, week: str, number: int, verdict: str, remedy: str, by: str
) -> Audit:
    """The lists are changed first, so that a remedy is never recorded without being in force."""
    if verdict not in VERDICT_NAMES:
        raise UserError("a verdict is right, wrong or unsure")
    if remedy not in ("", "block", "whitelist") or (remedy and verdict != "wrong"):
        raise UserError("a remedy is block or whitelist, and goes with the verdict wrong")
    week = _parse_week(week)
    audit = _read(store, week)
    item = next((each for each in [*audit.items, *audit.near_misses] if each.number == number), None)
    if item is None:
        raise UserError(f"the sample of {week} has no item {number}")
    if remedy == "whitelist" and not item.term:
        raise UserError("that correction is pinned, which beats the whitelist: block it, or remove the pin")
    if remedy:
        kind, term, to = (
            (ListKind.BLOCKED, item.typed, item.suggested)
            if remedy == "block"
            else (ListKind.WHITELIST, item.term, "")
        )
        note = f"judged wrong in {week}"
        entry = make_entry(kind, term, to, scope=item.index, source="audit", note=note)
        [listed] = editor.store.get([entry.id])
        editor.add([replace(entry, note=listed.note) if listed and listed.in_force else entry], by=by)
    store.put(VERDICTS, {f"{week}:{number}": msgspec.msgpack.encode([verdict, remedy or item.remedy])})
    return _read(store, week)


def latest_settled(store: JournalStore) -> Audit | None:
    """The latest sample that is fully judged. One with an alert stands until a later one is mostly right."""
    latest = None
    for audit in kept_weeks(store):
        if audit.alert:
            return audit
        if 0 < audit.judged == len(audit.items):
            latest, right = latest or audit, audit.precision.right if audit.precision else 0
            if 2 * right >= audit.judged and audit.wrong <= MOST_WRONG * audit.judged:
                break
    return latest


def changed_term(typed: str, suggested: str) -> str:
    """From the first changed word to the last. In CJK a word is the whole unspaced run."""
    runs, others = list(_RUN.finditer(typed)), _RUN.findall(suggested.lower())
    words = [run[0].lower() for run in runs]
    start = Prefix.similarity(words, others)
    end = len(words) - Postfix.similarity(words[start:], others[start:])
    return typed[runs[start].start() : runs[end - 1].end()] if start < end else typed


def _read(store: JournalStore, week: str) -> Audit:
    keys = [f"{week}:{number}" for number in (*_SAMPLE, *_NEAR_MISSES)]
    drawn, verdicts, items = store.get(SAMPLES, keys), store.get(VERDICTS, keys), []
    for key in filter(drawn.__contains__, keys):
        verdict, remedy = msgspec.msgpack.decode(verdicts[key]) if key in verdicts else ("", "")
        items.append(replace(msgspec.msgpack.decode(drawn[key], type=Item), verdict=verdict, remedy=remedy))
    items, near_misses = ([each for each in items if each.number in part] for part in (_SAMPLE, _NEAR_MISSES))
    wrong = [each for each in items if each.verdict == "wrong"]
    alert = len(wrong) > MOST_WRONG * SIZE  # also of a short sample, which may yet fill up
    policies = {each.policy for each in wrong}
    loosest = next((each for each in Policy if each.value in policies), Policy.BALANCED)
    judged = sum(bool(each.verdict) for each in items)
    precision = precision_of(week, sum(each.verdict == "right" for each in items), len(wrong))
    return Audit(week, items, judged, len(wrong), alert, _ADVICE[loosest] * alert, precision, near_misses)


def _week(weeks_ago: int) -> str:
    return f"{datetime.now(UTC) - timedelta(weeks=weeks_ago):%G-W%V}"


def _parse_week(text: str) -> str:
    try:
        return f"{date.fromisoformat(text.strip().upper()):%G-W%V}" if text else _week(0)
    except ValueError:
        raise UserError(f"a week is written like {_week(0)}, or as a date in it") from None
