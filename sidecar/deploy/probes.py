"""The searches that `doctor` sends: made-up typos, and the application's query with nonsense in it."""

from collections.abc import Iterator
from itertools import islice

import msgspec
import regex
from opensearchpy import OpenSearch

from sidecar.cluster.connection import MODE_HEADER, Json
from sidecar.cluster.schema import Schema
from sidecar.errors import UserError
from sidecar.query import checks
from sidecar.query.search import read_search
from sidecar.query.user_text import UserText, user_texts
from sidecar.text.scripts import UNBOUNDED

_PHRASE = regex.compile(rf"[{UNBOUNDED}]{{4,10}}|(?:\p{{L}}+ )?\b[A-Za-z][a-z]{{4,}}\b")
_MOST_PHRASES = 30
_NONSENSE = "zqxjvkwpyf"


class NoWords(UserError):
    pass


def phrases(client: OpenSearch, index: str, fields: list[str]) -> Iterator[tuple[str, str]]:
    """A few words in a row from some documents, each with its field."""
    body = {"size": 50, "_source": False, "fields": fields, "track_total_hits": False}
    for hit in _search(client, index, body, "off")["hits"]["hits"]:
        for field, values in hit.get("fields", {}).items():
            if field in fields and (found := _PHRASE.search(str(values[0]))):
                yield field, found[0]


def corrected_typo(client: OpenSearch, index: str, schema: Schema) -> tuple[str, str] | None:
    """A made-up typo and the suggestion that came back. The sidecar may rightly pass over some."""
    if not (found := list(islice(phrases(client, index, schema.searched(["*"], "")), _MOST_PHRASES))):
        raise NoWords(f"{index} has no words to make a typo from")
    for field, text in found:
        for typo in (text[:-3] + text[-2] + text[-3] + text[-1], text[:-2] + text[-3:]):
            reply = _search(client, index, {"query": {"match_phrase": {field: typo}}}, "test")
            for entries in reply.get("suggest", {}).values():
                return typo, entries[0]["options"][0]["text"]
    return None


def zero_hit_trouble(client: OpenSearch, index: str, schema: Schema, query: str) -> tuple[str, str] | None:
    """Why a typo in the application's query would go uncorrected: `never` or `or`, and what to change."""
    try:
        body = msgspec.json.decode(query, type=Json)
    except msgspec.DecodeError as error:
        raise UserError(f"--query must be a search's JSON body, or a file that holds one: {error}") from None
    body = body if "query" in body else {"query": body}
    _search(client, index, body, "off")  # The engine names any mistake in it best.
    if not (search := read_search(msgspec.json.encode(body), {})):
        return "never", "a search with `size: 0`, `slice`, `knn` or `retriever` is left alone"
    if not (found := user_texts(search.deciding, schema)):
        return "never", (
            "it has no text to correct: put the user's words in a `match`, `multi_match` or `query_string` "
            "on a text field, outside `filter` and `must_not`"
        )

    def has_hits(user_text: UserText, text: str) -> bool:
        tried = {**checks.rewritten(search.deciding, user_text, text), "size": 1, "_source": False}
        return bool(_search(client, index, tried, "off")["hits"]["hits"])

    user_text = found[0]
    if has_hits(user_text, _NONSENSE):
        return "never", (
            "it finds documents even for nonsense, so it never returns zero hits: move the text from "
            "`should` to `must`, or set `minimum_should_match: 1` on its `bool`"
        )
    fields = [field for _, searched in user_text.clauses for field in searched]
    words = [user_text.words.plain, *(text for _, text in islice(phrases(client, index, fields), 10))]
    if any(has_hits(user_text, f"{text.split()[0]} {_NONSENSE}") for text in words if text.strip()):
        return "or", (
            "one right word is enough for a hit, so most typos (and nearly all in Chinese) never return "
            f'zero hits: set `"operator": "and"`, or run `serve` with `--trigger {index}=all-words`'
        )
    return None


def _search(client: OpenSearch, index: str, body: Json, mode: str) -> Json:
    reply: Json = client.search(index=index, body=body, headers={MODE_HEADER: mode})
    return reply
