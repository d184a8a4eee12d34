"""Fitting the shift threshold to labelled turns."""

from collections.abc import Sequence

import numpy as np

from moorline.errors import InvalidInputError


def fit_threshold(scores: Sequence[float], labels: Sequence[bool]) -> float:
    """The threshold with the best F1, halfway between the two scores that it separates.

    Among equally good thresholds the highest wins, since it raises the fewest false alarms.
    """
    if len(scores) != len(labels):
        raise InvalidInputError(f"There are {len(scores)} scores but {len(labels)} labels.")
    if all(labels) or not any(labels):
        raise InvalidInputError(
            "A threshold needs turns labelled as shifts and turns that are not."
        )
    if not np.isfinite(scores).all():
        raise InvalidInputError("Every score must be a finite number.")
    values, group = np.unique(scores, return_inverse=True)
    flagged = np.bincount(group)[::-1].cumsum()
    caught = np.bincount(group, weights=np.asarray(labels, float))[::-1].cumsum()
    best = len(values) - 1 - int(np.argmax(caught / (flagged + caught[-1])))
    return float(values[best] + values[max(best - 1, 0)]) / 2
