"""How much each example counts, so that labels which were picked for their outcome do not mislead the fit.

Pins, blocks, complaints and retypings name only mistakes, and clicks only successes. Alone they would teach
that the ranker is always wrong, or always right. So they count only as far as the site's other queries stand
beside them.
"""

from collections.abc import Sequence

import numpy as np

from sidecar.tuning.batch import Batch, Vector
from sidecar.tuning.examples import Example
from sidecar.tuning.labels import Label, Source

_OTHERS_FOR_EACH = 3
"""The other queries that a one-sided label needs beside it."""
_SURE, _LEAST_SURE = 0.9, 5


def weights(examples: Sequence[Example]) -> Vector:
    """Of those that have candidates."""
    pairs = [each.label for each in examples if each.label and each.label.source is Source.PAIRS]
    as_meant = sum(each.is_as_meant for each in pairs)
    typos = len(pairs) - as_meant

    def fair_share(label: Label | None) -> float:
        """Real zero-hit searches have between a half and five that were typed as meant for each typo."""
        if label and label.source is Source.PAIRS:
            return min(5 * typos / as_meant if label.is_as_meant else 2 * as_meant / typos, 1)
        return float(label is not None and label.source is Source.VERDICTS)

    labels = [each.label for each in examples if each.answers]
    is_labelled, fair = np.array([*map(bool, labels)]), np.array([*map(fair_share, labels)])
    needed, others = _OTHERS_FOR_EACH * (is_labelled - fair).sum(), (~is_labelled).sum()
    cover = min((others + fair.sum()) / max(needed, 1), 1)
    return np.where(is_labelled, fair + (1 - fair) * cover, min(needed / max(others, 1), 1))


def doubted(examples: Sequence[Example], batch: Batch, held_out: Vector) -> set[Source]:
    """The sources that contradict much of what the ranker is sure of, in no pattern that a fit can find.

    Labels that were mixed up do so. `held_out` has the logits from fits that left each query out.
    """
    is_sure, agrees = batch.outcomes(batch.logits, _SURE)
    is_shown, is_right = batch.outcomes(held_out)
    sources, found = np.array([each.label.source if each.label else "" for each in examples]), set()
    for source in (Source.VERDICTS, Source.PAIRS):
        kept, dropped = (is_sure & (sources == source) & side for side in (agrees, ~agrees))
        if dropped.sum() >= max(_LEAST_SURE, kept.sum() / 2):
            told_apart = (
                kept.sum() >= _LEAST_SURE
                and is_right[kept].mean() - (is_shown & ~is_right)[dropped].mean() > 0.5
            )
            found |= set() if told_apart else {source}
    return found
