"""Whitelist terms and pins from a query log. Popular typos are frequent too, so a term needs evidence."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
import regex
from msgspec.structs import replace
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from sidecar.corpus.corpus import Corpus
from sidecar.corpus.priors import Pair
from sidecar.errors import UserError
from sidecar.lists.entries import Entry, EntryState, ListKind, make_entry
from sidecar.lists.harvest.hits import doubts_about_hits
from sidecar.lists.harvest.words import is_ordinary
from sidecar.logs.history import History
from sidecar.text.scripts import UNSPACED
from sidecar.text.tokens import tokenize

MAX_PROPOSALS = 1000
"""Of terms, and of pins: nobody reviews more."""
_SHORT_TERM = regex.compile(
    rf"(?=.*\p{{L}})(?:[{UNSPACED}\w]{{2,8}}|\w[[\w.+#-]--[{UNSPACED}]]{{1,23}})", regex.V1
)
_FAR_BUSIER = 10
_CLEAR_WINNER = 2 / 3


def entries_from(
    history: History,
    pairs: list[Pair],
    scope: str,
    source: str,
    min_users: int,
    min_count: int,
    snapshots: Sequence[Corpus] = (),
) -> Iterator[Entry]:
    pins = list(islice(_pins(pairs, min_users), MAX_PROPOSALS))
    for each in [*_terms(history, pairs, min_users, min_count, snapshots), *pins]:
        with suppress(UserError):  # a query may be anything, and an entry may not
            entry = make_entry(each.kind, each.term, each.to, scope=scope, source=source, note=each.note)
            yield replace(entry, state=each.state, count=each.count)


def _pins(pairs: list[Pair], min_users: int) -> Iterator[Entry]:
    tries: Counter[str] = Counter()
    for typed, _, users in pairs:
        tries[typed] += users
    for typed, meant, users in pairs:
        if users >= max(min_users, _CLEAR_WINNER * tries[typed]):
            note = f"{users:,} users found nothing, retyped it so, and clicked"
            yield Entry(ListKind.PINNED, "", typed, meant, state=EntryState.PROPOSED, count=users, note=note)


def _terms(
    history: History, pairs: list[Pair], min_users: int, min_count: int, snapshots: Sequence[Corpus]
) -> Iterator[Entry]:
    texts, as_typed = history.texts, ~history.corrected
    searches: Counter[str] = Counter()
    for text, count in zip(texts, _searches(history, np.ones_like(as_typed)).tolist(), strict=True):
        for word in text.split():
            searches[word] += count
    # Only a search for the term alone is evidence for it: `wireles mouse` has hits under OR.
    clicked = as_typed & history.clicked & (history.hits != 0)
    matched = clicked | (as_typed & (history.hits > 0))
    by_clicks, by_hits = _users(history, clicked), _users(history, matched)
    mostly_fails = _searches(history, (history.hits == 0) | history.corrected) > _searches(history, matched)
    proven: dict[str, int] = {}
    doubts = {typed: f"users retyped it as {meant}" for typed, meant, users in pairs[::-1] if users > 1}
    for i in np.flatnonzero(by_hits >= min_users).tolist():
        if _is_term(term := texts[i]):
            # For a term of several tokens only clicks count: `篮牙` matches any text with `牙`.
            users = int(by_hits[i] if len(tokenize(term)) == 1 else by_clicks[i])
            if mostly_fails[i]:
                doubts.setdefault(term, "most searches for it found nothing or were corrected")
            if users >= min_users:
                proven[term] = users
    # A query that mostly finds nothing cannot be the real source of another term's hits.
    finding = searches - Counter({texts[i]: searches[texts[i]] for i in np.flatnonzero(mostly_fails)})
    doubts = doubts_about_hits(proven, finding, snapshots) | _near_busier(proven, searches) | doubts
    for term, users in proven.items():
        if term not in doubts:
            note = f"{users:,} users searched for it alone, with hits or clicks"
            yield Entry(
                ListKind.WHITELIST, "", term, "", state=EntryState.ACTIVE, count=searches[term], note=note
            )
    # On the whitelist, a word that users themselves replace would stop the very fix that they are after.
    replaced = _replaced_words(pairs)
    unproven = (
        (term, count)
        for term, count in searches.most_common()
        if (term in doubts if term in proven else count >= min_count and _is_term(term))
        and replaced[term] < min_users
    )
    for term, count in islice(unproven, MAX_PROPOSALS):
        note = f"in {count:,} searches, but {doubts.get(term, 'nothing shows that it was meant')}"
        yield Entry(ListKind.WHITELIST, "", term, "", state=EntryState.PROPOSED, count=count, note=note)


def _replaced_words(pairs: list[Pair]) -> Counter[str]:
    """For each word, how many users left it out when they retyped a query."""
    replaced: Counter[str] = Counter()
    for typed, meant, users in pairs:
        replaced.update(dict.fromkeys(set(typed.split()) - set(meant.split()), users))
    return replaced


def _is_term(text: str) -> bool:
    return bool(_SHORT_TERM.fullmatch(text)) and not text.endswith((".", "-")) and not is_ordinary(text)


def _searches(history: History, chosen: NDArray[np.bool_]) -> NDArray[np.int64]:
    return np.bincount(history.text[chosen], history.count[chosen], len(history.texts)).astype(np.int64)


def _users(history: History, chosen: NDArray[np.bool_]) -> NDArray[np.int64]:
    """For each text, how many distinct users made the chosen searches."""
    named = chosen & (history.user != 0)
    # Sorting is many times faster than np.unique here.
    visits = np.sort(history.text[named].astype(np.int64) << 32 | history.user[named] & 0xFFFFFFFF)
    users = np.bincount(visits[np.diff(visits, prepend=-1) != 0] >> 32, minlength=len(history.texts))
    reported = chosen & (history.users > 0)
    np.maximum.at(users, history.text[reported], history.users[reported])
    return users


def _near_busier(terms: Collection[str], searches: Counter[str]) -> dict[str, str]:
    """Doubt each term that is one slip from a busier one, since documents hold typos too."""

    def shortened(word: str) -> list[str]:
        return [word, *(word[:i] + word[i + 1 :] for i in range(len(word)))]

    needed = {
        term: searches[term] * (_FAR_BUSIER if len(tokenize(term)) == 1 else 1)
        for term in terms
        if term.isalpha() and len(term) > (3 if term.isascii() else 1)
    }
    near, doubts, least = defaultdict(list), {}, min(needed.values(), default=None)
    for term in needed:
        for key in shortened(term):
            near[key].append(term)
    for word, count in searches.items():
        for key in shortened(word) if least and count > least else ():
            for term in near.get(key, ()):
                if count > needed[term] and OSA.distance(term, word) == 1:
                    doubts[term] = f"it is one slip from the busier {word}"
    return doubts
