"""The searches that `doctor` sends: made-up typos, and the application's query with nonsense in it."""

from collections.abc import Iterator
from itertools import islice

import regex
from opensearchpy import OpenSearch

from sidecar.cluster.connection import MODE_HEADER, Json
from sidecar.cluster.schema import Schema
from sidecar.errors import UserError
from sidecar.query import checks
from sidecar.query.user_text import UserText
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


def finds_nonsense(client: OpenSearch, index: str, search: Json, user_text: UserText) -> bool:
    tried = checks.rewritten(search, user_text, user_text.words.swapped_for(_NONSENSE))
    return bool(_search(client, index, {**tried, "size": 1, "_source": False}, "off")["hits"]["hits"])


def _search(client: OpenSearch, index: str, body: Json, mode: str) -> Json:
    reply: Json = client.search(index=index, body=body, headers={MODE_HEADER: mode})
    return reply
