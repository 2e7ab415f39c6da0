"""What to tell an operator of a search that cannot be corrected as it is written."""

from collections.abc import Sequence

from sidecar.cluster.schema import Schema
from sidecar.query.search import read_search
from sidecar.query.user_text import UserText, fields_in_filter, user_texts


def read_text(body: bytes, schema: Schema, in_filter: Sequence[str], suggester: str) -> list[UserText] | str:
    """The texts that may be the user's, or why there is none."""
    if not (search := read_search(body, {})):
        return "a search with no query, with `size: 0`, or with a key such as `slice` or `knn` is left alone"
    if not search.may_show(suggester):
        return f"it has a suggester of its own named {suggester}: give `serve` another --suggester"
    return user_texts(search.deciding, schema, in_filter) or (
        "it has no text to correct: put the user's words in a `match`, `multi_match` or `query_string` "
        "on a text field, outside `filter` and `must_not`"
    )


def filter_advice(body: bytes, schema: Schema, in_filter: Sequence[str], index: str) -> str:
    """Empty unless a filter that is not named seems to hold the user's words."""
    search = read_search(body, {})
    if not (fields := search and fields_in_filter(search.deciding, schema, in_filter)):
        return ""
    options = " ".join(f"--words-in-filter {index}={field}" for field in fields)
    return (
        f"a filter on {', '.join(fields)} holds the text, so a check keeps the typo. "
        f"If those are the user's words and no access rule, run `serve` with `{options}`"
    )
