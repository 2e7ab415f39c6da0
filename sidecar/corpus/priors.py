"""The slips that an index's own users make, from pairs of a typed and a meant query."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

from rapidfuzz.distance import Levenshtein

from sidecar.corpus.lexicon import Lexicon, build_lexicon
from sidecar.languages.costs import SEEN_OFTEN, SEEN_ONCE
from sidecar.text.tokens import tokenize

Pair = tuple[str, str, int]
"""What was typed, what was meant, and by how many."""


def build_priors(pairs: Iterable[Pair], token_ids: Any) -> Lexicon:
    """From a typed token, in lower case, to each token that was put in its place."""
    counts: Counter[tuple[str, int]] = Counter()
    for before, after, count in pairs:
        typed, meant = ([token.text.lower() for token in tokenize(text)] for text in (before, after))
        for step in Levenshtein.editops(typed, meant) if len(typed) == len(meant) else ():
            if step.tag == "replace" and (token := token_ids.get(meant[step.dest_pos])) is not None:
                counts[typed[step.src_pos], token] += count
    return build_lexicon(
        (typed, max(round(SEEN_ONCE - 10 * math.log(count)), SEEN_OFTEN), token)
        for (typed, token), count in (+counts).items()
    )
