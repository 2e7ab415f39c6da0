"""Which of the candidates that were not shown are worth a verdict."""

import math
from collections import Counter
from collections.abc import Iterable

from sidecar.quality.events import EmptySearch, ShownOffer, ShownPair


def most_telling(searches: Iterable[EmptySearch]) -> list[tuple[EmptySearch, ShownOffer]]:
    """First those that the ranker was least sure about. Being typed often adds a little."""
    counts, found = Counter[object](), dict[object, tuple[EmptySearch, ShownOffer]]()
    for search in searches:
        if miss := search.near_miss:
            counts[key := ShownPair(search.index, search.typed, miss.text).key] += 1
            found.setdefault(key, (search, miss))

    def worth(key: object) -> float:
        score = found[key][1].score
        return score * (1 - score) * (3 + math.log(min(counts[key], 20)))

    return [found[key] for key in sorted(found, key=worth, reverse=True)]
