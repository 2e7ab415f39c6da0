"""The weekly sample of corrections for a person to judge, and what follows from the verdicts."""

import random
from datetime import UTC, date, datetime, timedelta

import msgspec
import regex
from msgspec.structs import replace
from rapidfuzz.distance import Postfix, Prefix

from sidecar.correct.suggestion import Policy
from sidecar.errors import UserError
from sidecar.lists.editor import Editor
from sidecar.lists.entries import ListKind, make_entry
from sidecar.quality.journal import searches
from sidecar.quality.store import SAMPLES, VERDICTS, JournalStore
from sidecar.text.scripts import LETTER, UNSPACED

SIZE = 20
MOST_WRONG = 0.1
VERDICT_NAMES = ("right", "wrong", "unsure")

_RUN = regex.compile(rf"[{UNSPACED}]+|(?:{LETTER}|\p{{M}})+", regex.V1)
_ADVICE = {
    Policy.BALANCED: "Tighten the setting before adding to the lists: serve with --policy careful.",
    Policy.CAREFUL: "Tighten the setting before adding to the lists: serve with --policy strict.",
    Policy.STRICT: "The policy is already strict: use --mode shadow or off where the wrong ones come from.",
}


class Item(msgspec.Struct, frozen=True):
    number: int
    index: str
    typed: str
    suggested: str
    first_hit: str
    policy: str
    term: str
    """What whitelisting would protect. Empty for a pinned correction, which beats the whitelist."""
    verdict: str = ""
    remedy: str = ""


class Audit(msgspec.Struct):
    week: str
    items: list[Item]
    judged: int
    wrong: int
    alert: bool
    recommendation: str


def sample(store: JournalStore, week: str = "") -> Audit:
    """This week's sample is drawn when first asked for, and filled up if it is short. Items never change."""
    week = _parse_week(week)
    audit = _read(store, week)
    if week != _week(0) or len(audit.items) == SIZE:
        return audit
    # Searches are drawn rather than distinct corrections, so a frequent one is judged more often.
    shown = [each for each in searches(store, 7) if each.offers]
    random.Random(week).shuffle(shown)
    items = {(each.index, each.typed, each.suggested): each for each in audit.items}
    # Items that expired or were forgotten leave gaps.
    numbers = iter(sorted({*range(1, SIZE + 1)} - {each.number for each in audit.items}))
    for search in shown:
        if len(items) == SIZE:
            break
        pair = search.index, search.typed, search.offers[0].text
        if pair not in items:
            term = "" if search.offers[0].reason == "pinned" else changed_term(*pair[1:])
            items[pair] = Item(next(numbers), *pair, search.first_hit, search.policy, term)
    drawn = {f"{week}:{each.number}": msgspec.msgpack.encode(each) for each in items.values()}
    store.delete(VERDICTS, store.put_new(SAMPLES, drawn))  # of an earlier item with the same number
    return _read(store, week)


def judge(
    store: JournalStore, editor: Editor, week: str, number: int, verdict: str, remedy: str, by: str
) -> Audit:
    """The lists are changed first, so that a remedy is never recorded without being in force."""
    if verdict not in VERDICT_NAMES:
        raise UserError("a verdict is right, wrong or unsure")
    if remedy not in ("", "block", "whitelist") or (remedy and verdict != "wrong"):
        raise UserError("a remedy is block or whitelist, and goes with the verdict wrong")
    week = _parse_week(week)
    item = next((each for each in _read(store, week).items if each.number == number), None)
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
        editor.add([make_entry(kind, term, to, scope=item.index, source="audit", note=note)], by=by)
    store.put(VERDICTS, {f"{week}:{number}": msgspec.msgpack.encode([verdict, remedy or item.remedy])})
    return _read(store, week)


def latest_settled(store: JournalStore) -> Audit | None:
    """The latest sample that is fully judged or has an alert, so that an alert outlasts its week."""
    for weeks_ago in range(SAMPLES.days // 7):
        audit = _read(store, _week(weeks_ago))
        if audit.alert or 0 < audit.judged == len(audit.items):
            return audit
    return None


def changed_term(typed: str, suggested: str) -> str:
    """From the first changed word to the last. In CJK a word is the whole unspaced run."""
    runs, others = list(_RUN.finditer(typed)), _RUN.findall(suggested.lower())
    words = [run[0].lower() for run in runs]
    start = Prefix.similarity(words, others)
    end = len(words) - Postfix.similarity(words[start:], others[start:])
    return typed[runs[start].start() : runs[end - 1].end()] if start < end else typed


def _read(store: JournalStore, week: str) -> Audit:
    keys = [f"{week}:{number}" for number in range(1, SIZE + 1)]
    drawn, verdicts, items = store.get(SAMPLES, keys), store.get(VERDICTS, keys), []
    for key in filter(drawn.__contains__, keys):
        verdict, remedy = msgspec.msgpack.decode(verdicts[key]) if key in verdicts else ("", "")
        items.append(replace(msgspec.msgpack.decode(drawn[key], type=Item), verdict=verdict, remedy=remedy))
    wrong = [each for each in items if each.verdict == "wrong"]
    alert = len(wrong) > MOST_WRONG * len(items)
    policies = {each.policy for each in wrong}
    loosest = next((each for each in Policy if each.value in policies), Policy.BALANCED)
    judged = sum(bool(each.verdict) for each in items)
    return Audit(week, items, judged, len(wrong), alert, _ADVICE[loosest] if alert else "")


def _week(weeks_ago: int) -> str:
    return f"{datetime.now(UTC) - timedelta(weeks=weeks_ago):%G-W%V}"


def _parse_week(text: str) -> str:
    try:
        return f"{date.fromisoformat(text.strip().upper()):%G-W%V}" if text else _week(0)
    except ValueError:
        raise UserError(f"a week is written like {_week(0)}, or as a date in it") from None
