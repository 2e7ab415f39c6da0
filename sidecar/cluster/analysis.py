"""Ask an index what its analyzers do, so that a snapshot can foresee which texts have hits."""

from collections.abc import Sequence
from contextlib import closing
from itertools import islice

from opensearchpy import OpenSearch, exceptions

from sidecar.cluster.connection import Cluster
from sidecar.cluster.mapping import mapped_fields, matches
from sidecar.corpus.corpus import Analysis

_MOST_FIELDS = 50
_PLURAL, _STOP_WORD, _HAN_WORD, _COMPOUND = "batteries", "the", "中国", "レーザープリンター"


def probe_analysis(cluster: Cluster, index: str, fields: Sequence[str] = ()) -> Analysis:
    """A feature counts if any text field has it. Expecting too many hits is safe, as each is checked."""
    found: list[Analysis] = []
    with closing(cluster.client()) as client:
        try:
            chosen = (
                (name, field)
                for name, each in client.indices.get_mapping(index=index).items()
                for field, spec in mapped_fields(each["mappings"]).items()
                if spec.is_text
                and any(matches(named, field) or field.startswith(named + ".") for named in fields or "*")
            )
            found += (_probe(client, *each) for each in islice(chosen, _MOST_FIELDS))
        except exceptions.OpenSearchException:
            pass  # a read-only role may not analyze: assume the standard analyzer
    return Analysis(
        stems=any(each.stems for each in found),
        drops_stop_words=any(each.drops_stop_words for each in found),
        splits_katakana=any(each.splits_katakana for each in found),
        joins_characters=any(each.joins_characters for each in found),
    )


def _probe(client: OpenSearch, index: str, field: str) -> Analysis:
    text = f"{_PLURAL} {_STOP_WORD} {_HAN_WORD} {_COMPOUND}"
    tokens = client.indices.analyze(index=index, body={"field": field, "text": text})["tokens"]
    terms, starts = {token["token"] for token in tokens}, {token["start_offset"] for token in tokens}
    return Analysis(
        stems=bool(terms & {"batteri", "battery"}) and _PLURAL not in terms,
        drops_stop_words=len(starts) > 1 and text.index(_STOP_WORD) not in starts,
        splits_katakana=max(starts, default=0) > text.index(_COMPOUND),
        joins_characters=_HAN_WORD in terms,
    )
