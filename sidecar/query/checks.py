"""Check queries: the caller's own search with the text replaced, made to return the fields that it searched.

They ask for `fields` rather than `_source` or highlights: it follows multi-fields and aliases, and analyses
nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from sidecar.cluster.connection import Json
from sidecar.correct.visibility import Premise
from sidecar.query.clauses import JsonPath, at, replaced
from sidecar.query.literal import INNER_HITS
from sidecar.query.suggest import CHECK_TAG
from sidecar.query.user_text import UserText
from sidecar.text.fold import normal
from sidecar.text.tokens import tokenize

_SIZES = (3, 50, 1000)
"""Hits for each attempt. Later attempts are for a word like `sheets`, most of whose hits say `sheet`."""
_MAX_INNER_HITS = 100  # the engine's default limit
_MAX_CLAUSES = 1024  # likewise
_REPLY_BUDGET = 4 << 20
"""A larger page is asked for only if the last one suggests that it will stay under this many bytes."""


@dataclass(frozen=True, slots=True)
class Attempt:
    body: bytes
    full_page: int = 0
    max_reply_bytes: int = 0


@dataclass(frozen=True, slots=True)
class Check:
    """It has the fields of the Check in proto/didyoumean/v1, which says how to run one."""

    word: str
    attempts: list[Attempt]
    fallback: Attempt


def check(search: Json, user_text: UserText, premise: Premise, text: str | None = None) -> Check:
    """Whether a search for `text` gives the caller a hit that proves the premise. Default: `premise.text`."""
    fields, word = _searched(user_text), premise.word
    is_alone = text is None or premise.in_a_row
    if premise.in_a_row:
        required, how = [premise.text], {"type": "phrase"}
    else:
        # Under OR, a hit has a lone word anyway.
        is_implied = not user_text.is_loose or premise.text == word or (is_alone and _is_one(premise.text))
        required, how = [] if is_implied else premise.text.split(), {"operator": "and"}
    text = user_text.words.swapped_for(premise.text) if text is None or is_alone else text
    if _is_wide(user_text, text):
        quick = thorough = _lean(search, user_text, text, required or [word], how)
    else:
        search = _requiring(rewritten(search, user_text, text), user_text, required, **how)
        quick = _steered(search, user_text, fields, text, word, rank=False)
        thorough = _steered(search, user_text, fields, text, word, rank=True)
    if is_alone and not word:
        only = Attempt(_counting(quick, premise.documents))
        return Check("", [only], only)
    fetched = _fetched(user_text)
    attempts: list[Attempt] = []
    for size, following in zip(_SIZES, [*_SIZES[1:], None], strict=True):
        body = _fetching(thorough if attempts else quick, fetched, size, ("fields", "stored_fields"))
        attempts.append(Attempt(body, size, _REPLY_BUDGET * size // following if following else 0))
    return Check(normal(word), attempts, Attempt(_fetching(thorough, fetched, _SIZES[1], ("stored_fields",))))


def rewritten(search: Json, user_text: UserText, text: str) -> Json:
    for (clause, _), own in zip(user_text.clauses, user_text.texts(text), strict=True):
        search = replaced(search, clause.text_path, own)
    return search


def with_any(search: Json, user_text: UserText, premises: Sequence[Premise]) -> bytes:
    """A search that finds nothing if none of the premises holds. Each is of typed words in a row."""
    words = [*dict.fromkeys(each.text for each in premises)]
    if len(words) == 1:
        return check(search, user_text, max(premises)._replace(in_a_row=True)).fallback.body
    search = rewritten(search, user_text, user_text.words.swapped_for(" ".join(words)))
    for clause, names in user_text.clauses:
        either = [_match(word, names, type="phrase", zero_terms_query="all") for word in words]
        search = _wrapped(search, clause.place.path, {"filter": {"bool": {"should": either}}})
    return _counting(search, 1 + sum(each.documents - 1 for each in set(premises)))


def with_all_words(search: Json, user_text: UserText) -> bytes:
    """A search for one document that has all the words as they were typed."""
    return _counting(_requiring(search, user_text, user_text.words.plain.split(), type="phrase"), 1)


def sample(search: Json, user_text: UserText, size: int) -> bytes:
    """A search for some documents that pass the filters, with the fields in which the text is looked for."""
    for clause, _ in user_text.clauses:
        search = replaced(search, clause.place.path, {"function_score": {"random_score": {}}})
    search = {key: value for key, value in search.items() if key != "min_score"}
    return _fetching(search, _fetched(user_text), size, ("fields",))


def _fetched(user_text: UserText) -> dict[tuple[JsonPath, ...], list[str]]:
    return {joins: user_text.schema.with_copied(names) for joins, names in _searched(user_text).items()}


def _is_one(text: str) -> bool:
    return len(tokenize(text)) == 1


def _is_wide(user_text: UserText, text: str) -> bool:
    """Whether a full check might pass the engine's limit on clauses, which counts each word in each field."""
    # A pattern also stands for fields that are not text.
    fields = sum(
        max(len(names), len(user_text.schema.fields) * any(e[:1] == "*" for e in clause.fields or "*"))
        for clause, names in user_text.clauses
    )
    return fields * (3 * len(tokenize(text)) + 4) > _MAX_CLAUSES


def _lean(search: Json, user_text: UserText, text: str, required: list[str], how: dict[str, str]) -> Json:
    """With about as many clauses as the caller's own search. Where any word will do, one stands for all."""
    if not (user_text.any_word_is_enough and (tokens := tokenize(required[0]))):
        return _requiring(rewritten(search, user_text, text), user_text, required * ("type" in how), **how)
    search = rewritten(search, user_text, user_text.words.swapped_for(tokens[0].text))
    return _requiring(search, user_text, [each for each in required if each != tokens[0].text], **how)


def _counting(search: Json, documents: int) -> bytes:
    """A body whose page is empty unless there are so many hits."""
    return _fetching({**search, "from": documents - 1} if documents > 1 else search, {}, 1, ())


def _searched(user_text: UserText) -> dict[tuple[JsonPath, ...], list[str]]:
    """The fields, by the nested queries around their clauses."""
    fields: dict[tuple[JsonPath, ...], list[str]] = {}
    for clause, searched in user_text.clauses:
        known = fields.setdefault(clause.place.joins, [])
        known += [name for name in searched if name not in known]
    return fields


def _requiring(search: Json, user_text: UserText, words: list[str], **how: str) -> Json:
    """Add a filter for each word, as a hit for `red kettle` may have the two words in different fields."""
    fields = _searched(user_text)
    for clause, _ in user_text.clauses if words else ():
        names = fields[clause.place.joins]
        each = [_match(word, names, zero_terms_query="all", **how) for word in words]
        search = _wrapped(search, clause.place.path, {"filter": each})
    return search


def _wrapped(search: Json, path: JsonPath, extra: Json) -> Json:
    wrapped: Json = replaced(search, path, {"bool": {"must": at(search, path), **extra}})
    return wrapped


def _steered(
    search: Json,
    user_text: UserText,
    fields: dict[tuple[JsonPath, ...], list[str]],
    text: str,
    word: str,
    *,
    rank: bool,
) -> Json:
    """Narrow each clause to hits that may hold the word, and perhaps put the likeliest first."""
    for clause, _ in user_text.clauses if word else ():
        names, extra = fields[clause.place.joins], {}
        if clause.loose:
            # A dictionary analyzer may cut the word otherwise alone than it does in the whole text.
            either = [_match(each, names, operator="and", zero_terms_query="all") for each in (word, text)]
            extra["filter"] = {"bool": {"should": either}}
        # A scoring clause could lift a hit over `min_score`.
        if rank and not clause.place.scored:
            # Adjacent characters, and a sub-field that does not stem, both favour the literal word.
            both = [*names, *(f"{name}.*" for name in names)]
            extra["should"] = _match(word, both, type="phrase", tie_breaker=1, boost=100)
        if extra:
            search = _wrapped(search, clause.place.path, extra)
    return search


def _match(text: str, fields: list[str], **options: object) -> Json:
    return {"multi_match": {"query": text, "fields": fields, "lenient": True, **options}}


def _fetching(
    search: Json, fields: dict[tuple[JsonPath, ...], list[str]], size: int, ways: tuple[str, ...]
) -> bytes:
    """A check's body. Nested fields come as inner hits: the caller's filters may hide the other objects."""

    def fetch(joins: tuple[JsonPath, ...]) -> Json:
        return {"_source": False, **(dict.fromkeys(ways, fields[joins]) if joins in fields else {})}

    levels = dict.fromkeys(joins[: depth + 1] for joins in fields for depth in range(len(joins)))
    for number, joins in enumerate(levels):
        inner = {"name": f"{INNER_HITS}-{number}", "size": min(size, _MAX_INNER_HITS), **fetch(joins)}
        search = replaced(search, (*joins[-1], "inner_hits"), inner)
    return msgspec.json.encode(
        {**search, **fetch(()), "size": size, "track_total_hits": False, "stats": [CHECK_TAG]}
    )
