"""What vectors add to the evidence on a shortlisted passage."""

from math import sqrt

import numpy as np

from moorline.recall.entries import Floats
from moorline.recall.evidence import LEADERS, REACH, Evidence, Features, place
from moorline.recall.vectors import unpack
from moorline.text.embedding import Vectors

# The spread of vectors along one direction at which that direction's weight is halved.
_COMMON_VARIANCE = 0.01
_STEPS, _TINY = 6, 1e-12


def meaning_features(evidence: Evidence, vector: Vectors) -> Features:
    """The rows of passages that have no vectors hold nothing of use."""
    centres = evidence.view.centres(evidence.chosen)
    centred = centres - evidence.mean
    lengths = np.sqrt(np.vecdot(centred, centred) + _TINY)
    centred *= (evidence.view.embedded[evidence.chosen] / lengths)[:, None]
    return (
        _closeness(evidence, vector, centres, centred)
        | _neighbourhood(evidence)
        | _likeness(evidence, centred)
    )


def _closeness(evidence: Evidence, vector: Vectors, centres: Vectors, centred: Vectors) -> Features:
    view, chosen, mean = evidence.view, evidence.chosen, evidence.mean
    known = view.embedded[chosen]
    pieces, lengths, starts = unpack(view.pieces(chosen[known]), len(vector))

    def best_piece(direction: Vectors) -> Floats:
        best = np.zeros(len(known), np.float32)
        best[known] = np.maximum.reduceat(np.vecdot(pieces, direction) / lengths, starts)
        return best

    def rescaled(cosines: Floats) -> Floats:
        """On one scale for every embedder: 0 for unrelated texts, 1 for the same."""
        return (cosines - view.baseline) / (1 - view.baseline)

    cosine, best = rescaled(centres @ vector), rescaled(best_piece(vector))
    plain, spread = _unit(vector - mean), sqrt(1 - view.baseline)
    telling = _telling(plain, (evidence.sample - mean) / spread)
    along_telling = centred @ telling
    # What the question asks beyond its best match: "opening hours", once the name is found.
    leader = centres[evidence.words[chosen].argmax()]
    rest = _unit(vector - leader * (leader @ vector))
    return {
        "cosine": cosine,
        "cosine place": place(cosine),
        "cosine top": float(cosine.max()),
        "cosine usual": float(rescaled((evidence.sample @ vector).mean())),
        "best piece": best,
        "best piece below top": best - best.max(),
        "best piece place": place(best),
        "centred": centred @ plain,
        "centred piece": (best_piece(plain) - mean @ plain) / spread,
        "telling": along_telling,
        "telling place": place(along_telling),
        "telling top": float(along_telling.max()),
        "telling piece": (best_piece(telling) - mean @ telling) / spread,
        "the rest": centred @ rest,
        "typical": centred @ mean / spread,
    }


def _telling(direction: Vectors, sample: Vectors) -> Vectors:
    """`direction` with what the history often varies along played down, as BM25 does with words."""
    ridge = _COMMON_VARIANCE * (len(sample) + 20)
    # Conjugate gradients for (1 + covariance / ridge) x = direction. LAPACK would use threads.
    solution: Floats = 0 * direction
    residual: Floats = direction
    step: Floats = direction
    left = float(residual @ residual) + _TINY
    for _ in range(_STEPS):
        pushed = step + (sample @ step / ridge) @ sample
        stride = left / (float(step @ pushed) + _TINY)
        solution, residual = solution + stride * step, residual - stride * pushed
        before, left = left, float(residual @ residual) + _TINY
        step = residual + left / before * step
    return _unit(solution)


def _unit(vector: Floats) -> Vectors:
    return vector / sqrt(float(vector @ vector) + _TINY)


def _neighbourhood(evidence: Evidence) -> Features:
    affinity, top = evidence.window(evidence.affinity), float(evidence.affinity.max())
    first = evidence.first[evidence.chosen]
    return {
        "affinity": affinity[REACH],
        "affinity top": top,
        "affinity before": affinity[REACH - 1],
        "affinity after": affinity[REACH + 1],
        "affinity two before": affinity[REACH - 2],
        "affinity two after": affinity[REACH + 2],
        "affinity earlier": affinity[: REACH - 2].max(axis=0),
        "affinity later": affinity[REACH + 3 :].max(axis=0),
        "affinity around": affinity.sum(axis=0) / len(affinity),
        "affinity of sitting": evidence.by_sitting(np.maximum, evidence.affinity) - top,
        "first score": first - first.max(),
        "first place": place(first),
    }


def _likeness(evidence: Evidence, centred: Vectors) -> Features:
    """An update, or a second instance, may resemble the best matches more than the question."""
    first = evidence.first[evidence.chosen]
    leaders = (-first).argsort(stable=True)[:LEADERS]
    like = np.matvec(centred[leaders], centred)
    like[leaders, np.arange(len(leaders))] = 0.5
    earlier = leaders < np.arange(len(first))[:, None]
    consensus = _unit(np.exp(4 * (first - first.max())).astype(np.float32) @ centred)
    view, lately = evidence.view, np.zeros_like(consensus)
    if len(recent := view.recent[view.embedded[view.recent]]):
        lately = (view.centres(recent) - evidence.mean).sum(axis=0)
    return {
        "like the best": like[:, 0],
        "like the leaders": like.mean(axis=1),
        "like an earlier leader": (like * earlier).max(axis=1),
        "like the consensus": centred @ consensus,
        "like the last turns": centred @ _unit(lately),
    }
