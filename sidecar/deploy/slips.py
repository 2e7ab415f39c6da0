"""Try an application's query with slips in the index's own words, and count those that are corrected."""

import asyncio
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from opensearchpy import OpenSearch

from sidecar.client import Client
from sidecar.cluster.connection import MODE_HEADER, Json
from sidecar.correct.visibility import Trigger
from sidecar.languages import REGISTERED, languages_of
from sidecar.query import checks
from sidecar.query.literal import texts_in
from sidecar.query.user_text import UserText
from sidecar.serve.hook.rehearsal import Rehearsal, shown
from sidecar.text.fold import normal
from sidecar.text.markup import without_markup
from sidecar.text.tokens import Token, tokenize

_DOCUMENTS, _SLIPS = 40, 30
_EXCERPT = 400
"""Characters of a long text to draw words from."""


@dataclass
class Trial:
    slips: int = 0
    empty: int = 0
    corrected: Counter[Trigger] = field(default_factory=Counter)
    example: str = ""


def try_slips(client: OpenSearch, sidecar: Client, index: str, body: Json, text: UserText) -> Trial:
    """`body` has only what decides the hits. A slip counts if the words as they should be have hits."""
    sample = client.search(
        index=index, body=checks.sample(body, text, _DOCUMENTS), headers={MODE_HEADER: "off"}
    )
    trial = Trial()

    async def searched(words: str) -> Rehearsal:
        tried = {**checks.rewritten(body, text, text.words.swapped_for(words)), "size": 1, "_source": False}
        search = Rehearsal(client, index, tried, lambda request: asyncio.to_thread(sidecar.rescue, request))
        await search.search()
        return search

    async def run() -> None:
        found = list(islice(_slips(list(texts_in(sample))), 3 * _SLIPS))
        if _is_unspaced(text.words.plain):  # A manual in Chinese is half code, and its users' slips are not.
            found.sort(key=lambda each: not _is_unspaced(each[1]))
        for typed, meant in found:
            if trial.slips < _SLIPS and not (await searched(meant)).emptiness:
                search, right = await searched(typed), normal(text.words.swapped_for(meant))
                trial.slips += 1
                trial.empty += bool(search.emptiness)
                trial.example = trial.example or f"{typed} for {meant}"
                for trigger in Trigger:
                    trial.corrected[trigger] += [*map(normal, shown(await search.under(trigger))[:1])] == [
                        right
                    ]

    asyncio.run(run())
    return trial


def _slips(texts: list[str]) -> Iterator[tuple[str, str]]:
    """As typed and as meant: a word or two in a row, as people search."""
    rng, seen = random.Random(0), set[str]()
    for text in texts * 3:
        start = rng.randrange(max(len(text) - _EXCERPT, 1))
        tokens = tokenize(text := without_markup(text[start : start + 2 * _EXCERPT]))[bool(start) : _EXCERPT]
        marked = [
            each for each in languages_of().marking if any(each.marks(t.text, t.script) for t in tokens)
        ]
        language = (marked or [*REGISTERED.values()][:1])[-1]
        words = [tokens[each.start : each.stop] for each in languages_of((language.code,)).words(tokens)]
        for i in rng.sample(range(len(words)), len(words)):
            length = 2 if len(seen) % 3 or not words[i][0].script.is_word else 1
            own = [token for word in words[i : i + length] for token in word]
            wrong = rng.choice(own)
            if (
                _is_phrase(text, words[i : i + length])
                and (slip := language.mistyped(wrong, rng)) != wrong.text
            ):
                if (meant := text[own[0].start : own[-1].end]) not in seen:
                    seen.add(meant)
                    yield text[own[0].start : wrong.start] + slip + text[wrong.end : own[-1].end], meant
                break


def _is_unspaced(text: str) -> bool:
    return not all(token.script.is_spaced for token in tokenize(text))


def _is_phrase(text: str, words: list[list[Token]]) -> bool:
    spelt = [text[word[0].start : word[-1].end] for word in words]
    whole = text[words[0][0].start : words[-1][-1].end]
    is_plain = all(len(each) > 1 and each.isalpha() for each in spelt)
    return is_plain and len(whole) > 3 and whole in ("".join(spelt), " ".join(spelt))
