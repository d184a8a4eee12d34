"""What vectors add to the evidence on a shortlisted passage."""

from math import sqrt

import numpy as np

from moorline.embed.embedder import Vectors
from moorline.recall.entries import Floats
from moorline.recall.evidence import REACH, Evidence, Features, place
from moorline.recall.vectors import unpack


def meaning_features(evidence: Evidence, vector: Vectors) -> Features:
    """The rows of passages that have no vectors hold nothing of use."""
    return _closeness(evidence, vector) | _neighbourhood(evidence)


def _closeness(evidence: Evidence, vector: Vectors) -> Features:
    """How close a passage's nearest sentence or stretch comes."""
    pool, chosen, mean = evidence.pool, evidence.chosen, evidence.mean
    known = pool.embedded[chosen]
    pieces, lengths, starts = unpack(pool.pieces(chosen[known]), len(vector))

    def nearest(direction: Vectors) -> Floats:
        best = np.zeros(len(known), np.float32)
        best[known] = np.maximum.reduceat(np.vecdot(pieces, direction) / lengths, starts)
        return best

    # On one scale for every embedder: 0 for unrelated texts, 1 for the same.
    scale = 1 - pool.baseline
    cosine = (nearest(vector) - pool.baseline) / scale
    direction = evidence.direction
    length = sqrt(scale * float(direction @ direction)) + 1e-9
    telling = (nearest(direction) - mean @ direction) / length
    top = float(telling.max())
    return {
        "cosine": cosine,
        "cosine top": float(cosine.max()),
        "cosine usual": (float(mean @ vector) - pool.baseline) / scale,
        "telling": telling,
        "telling below top": telling - top,
        "telling place": place(telling),
        "telling top": top,
    }


def _neighbourhood(evidence: Evidence) -> Features:
    affinity, top = evidence.window(evidence.affinity), float(evidence.affinity.max())
    first = evidence.first[evidence.chosen]
    return {
        "affinity": affinity[REACH],
        "affinity top": top,
        "affinity before": affinity[REACH - 1],
        "affinity after": affinity[REACH + 1],
        "affinity two before": affinity[REACH - 2],
        "affinity earlier": affinity[: REACH - 2].max(axis=0),
        "affinity later": affinity[REACH + 2 :].max(axis=0),
        "affinity of sitting": evidence.best_in_sitting(evidence.affinity) - top,
        "first score": first - first.max(),
        "first place": place(first),
    }
