"""Ask an index what its analyzers do, so that a snapshot can foresee which texts have hits."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import accumulate, islice

from opensearchpy import OpenSearch, exceptions

from sidecar.cluster.analyzers import Analyzers
from sidecar.cluster.connection import Cluster, Json
from sidecar.cluster.mapping import Field, mapped_fields, matches
from sidecar.corpus.corpus import Analysis
from sidecar.languages import languages_of
from sidecar.text.fold import normal

_MOST_FIELDS = 50
_PLURAL, _STOP_WORD, _HAN_WORD, _COMPOUND = "batteries", "the", "中国", "レーザープリンター"
_MARKED_UP = "<p>ex&#116;ra</p>"
_MOST_EQUIVALENTS = 20
_WORDS_TRIED, _WORDS_AT_ONCE = 30_000, 1000
"""`_analyze` makes at most 10,000 tokens."""


def probe_analysis(cluster: Cluster, index: str, fields: Sequence[str] = ()) -> Analysis:
    """A feature counts if any text field has it. Expecting too many hits is safe, as each is checked."""
    found: list[Analysis] = []
    synonyms: dict[str, list[str]] = {}
    with closing(cluster.client()) as client:
        with suppress(
            exceptions.OpenSearchException
        ):  # A role may not analyze: assume the standard analyzer.
            chosen = (
                (name, field)
                for name, each in client.indices.get_mapping(index=index).items()
                for field in _by_analyzers(each["mappings"], fields)
            )
            found += (_probe(client, *each) for each in islice(chosen, _MOST_FIELDS))
        with suppress(exceptions.OpenSearchException):
            for word, equivalents in _synonyms(client, index):
                synonyms.setdefault(word, []).extend(equivalents)
    return Analysis(
        stems=any(each.stems for each in found),
        drops_stop_words=any(each.drops_stop_words for each in found),
        splits_katakana=any(each.splits_katakana for each in found),
        joins_characters=any(each.joins_characters for each in found),
        strips_html=any(each.strips_html for each in found),
        synonyms=tuple((word, *others[:_MOST_EQUIVALENTS]) for word, others in synonyms.items()),
    )


def _by_analyzers(mappings: Json, named: Sequence[str]) -> dict[str, Field]:
    """Of the text fields that are read, one for each pair of analyzers."""
    chosen = {
        spec.analyzers: (field, spec)
        for field, spec in mapped_fields(mappings).items()
        if spec.is_text and any(matches(name, field) or field.startswith(name + ".") for name in named or "*")
    }
    return dict(chosen.values())


def _synonyms(client: OpenSearch, index: str) -> Iterator[tuple[str, list[str]]]:
    """Each term of the synonym rules, with those that it stands for. Any field's rules count."""
    done: set[str] = set()
    for name, each in client.indices.get(index=index, params={"flat_settings": "true"}).items():
        analyzers = Analyzers(each["settings"])
        used = {one for spec in _by_analyzers(each["mappings"], ()).values() for one in spec.analyzers}
        for analyzer in sorted(used - done):
            done.add(analyzer)
            for rules in analyzers.synonym_rules(analyzer):
                yield from _tried(client, name, analyzer) if rules is None else _read(rules)


def _read(rules: list[str]) -> Iterator[tuple[str, list[str]]]:
    """`sofa, couch` and `tee => t-shirt` alike: which way a rule runs is left to the checks."""
    for line in (line for rule in rules for line in rule.splitlines() if not line.startswith("#")):
        terms = [*filter(None, (normal(term.replace("\\", "")) for term in re.split(r"=>|(?<!\\),", line)))]
        yield from ((term, [other for other in terms if other != term]) for term in terms)


def _tried(client: OpenSearch, index: str, analyzer: str) -> Iterator[tuple[str, list[str]]]:
    """Rules that cannot be read show in what the analyzer makes of common words."""
    common = (word for word in languages_of().first.frequent_words() if word.isascii() and word.isalpha())
    words = list(islice(common, _WORDS_TRIED))
    for start in range(0, len(words), _WORDS_AT_ONCE):
        batch = words[start : start + _WORDS_AT_ONCE]
        offsets = accumulate((len(word) + 1 for word in batch), initial=0)
        at = {(offset, offset + len(word)): word for offset, word in zip(offsets, batch, strict=False)}
        reply = client.indices.analyze(index=index, body={"analyzer": analyzer, "text": " ".join(batch)})
        for token in reply["tokens"]:
            if token["type"] == "SYNONYM" and (word := at.get((token["start_offset"], token["end_offset"]))):
                yield word, [token["token"]]


def _probe(client: OpenSearch, index: str, field: str) -> Analysis:
    text = f"{_PLURAL} {_STOP_WORD} {_HAN_WORD} {_COMPOUND}"
    tokens = client.indices.analyze(index=index, body={"field": field, "text": text})["tokens"]
    terms, starts = {token["token"] for token in tokens}, {token["start_offset"] for token in tokens}
    stripped = client.indices.analyze(index=index, body={"field": field, "text": _MARKED_UP})["tokens"]
    return Analysis(
        stems=bool(terms & {"batteri", "battery"}) and _PLURAL not in terms,
        drops_stop_words=len(starts) > 1 and text.index(_STOP_WORD) not in starts,
        splits_katakana=max(starts, default=0) > text.index(_COMPOUND),
        joins_characters=_HAN_WORD in terms,
        strips_html=any(token["token"] == "extra" for token in stripped),
    )
