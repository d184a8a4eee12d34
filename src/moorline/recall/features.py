"""What is known of a shortlisted passage: its words, kind and time, and then its meaning."""

from math import log, log1p, sqrt

import numpy as np
from numpy.typing import NDArray

from moorline.embed.embedder import Vectors
from moorline.recall.cues import QUESTION_CUES, STATEMENT_CUES, cue_bits
from moorline.recall.entries import Floats
from moorline.recall.evidence import REACH, Evidence, Features, place
from moorline.recall.matching import days_named, gist
from moorline.recall.vectors import unpack

_DATED_PASSAGES, _LEADERS = 24, 3
_SAYS = [f"says {name}" for name in STATEMENT_CUES]
_ASKS = [f"asks {name}" for name in QUESTION_CUES]
_SAID_BITS = np.arange(len(_SAYS), dtype=np.int32)[:, None]


def word_features(evidence: Evidence) -> Features:
    cues, sketches = evidence.pool.readings(evidence.chosen)
    return (
        _scores(evidence)
        | _content(evidence, sketches)
        | _ongoing(evidence)
        | _coverage(evidence)
        | _kind(evidence, cues)
        | _time(evidence)
    )


def _scores(evidence: Evidence) -> Features:
    """BM25 here and nearby."""
    match, words = evidence.match, evidence.window(evidence.words)
    return {
        "words": words[REACH],
        "words place": place(words[REACH]),
        "words score": np.log1p(match.scores[evidence.chosen]),
        "words top": log1p(match.top),
        "words mass": log1p(words[REACH] @ words[REACH]),
        "words before": words[REACH - 1],
        "words after": words[REACH + 1],
        "words two before": words[REACH - 2],
        "words shortly before": words[REACH - 4 : REACH - 2].max(axis=0),
        "words of sitting": evidence.best_in_sitting(evidence.words),
    }


def _content(evidence: Evidence, sketches: NDArray[np.uint16]) -> Features:
    """How much a passage says that the other candidates do not, and whether the best matches do.

    The first tells news from pleasantries. The second is a further hop from the question.
    """
    pool, chosen = evidence.pool, evidence.chosen
    rows, columns = sketches.nonzero()
    codes = sketches[rows, columns].astype(np.intp)
    counts = np.zeros(1 << 16, np.uint16)
    np.add.at(counts, codes, np.uint16(1))
    rare = 1 - np.log(counts[codes], dtype=np.float32) / log(len(chosen) + 30)
    rarity = np.bincount(rows, rare, len(chosen))

    words = evidence.words[chosen]
    leaders = (-words).argsort(stable=True)[:_LEADERS]
    leaders = leaders[words[leaders] > 0]
    counts[codes] = 0
    for leader in leaders.tolist():
        counts[sketches[leader]] += 1
    echo = np.bincount(rows, rare * counts[codes], len(chosen))
    echo[leaders] = 0
    leads = np.zeros(len(chosen), np.bool_)
    leads[leaders] = True
    return {
        "rarity": np.log1p(rarity),
        "rarity of each": rarity / (np.bincount(rows, minlength=len(chosen)) + 1),
        "density": pool.length[chosen] / (pool.tokens[chosen] + 2),
        "echo": np.log1p(echo),
        "leader": leads,
    }


def _ongoing(evidence: Evidence) -> Features:
    """A question that leaves its subject unsaid is likely to be about what was just discussed."""
    chosen = evidence.chosen
    sitting = evidence.best_in_sitting(evidence.ongoing)
    return {
        "hinted": float(bool(evidence.query.hint)),
        "just said": (chosen == evidence.pool.recent[:, None]).any(axis=0),
        "ongoing": evidence.ongoing[chosen],
        "ongoing sitting": sitting,
        "ongoing document": sitting * evidence.pool.material[chosen],
        "ongoing and matching": sitting * evidence.words[chosen],
        "ongoing match top": float((sitting * evidence.words[chosen]).max()),
    }


def _coverage(evidence: Evidence) -> Features:
    """How much of the query a passage holds, alone and with its neighbours."""
    coverage, weight = evidence.coverage, float(evidence.match.weights.sum())
    masks = evidence.window(coverage.masks)
    own, before = masks[REACH], np.bitwise_or.reduce(masks[REACH - 4 : REACH])
    held, pair, with_before, around, new = coverage.weigh(
        np.array(
            [
                own,
                own | masks[REACH - 1],
                own | before,
                np.bitwise_or.reduce(masks),
                own & ~before,
            ]
        )
    )
    asked, most = max(weight, 0.5), max(float(held.max()), 0.5)
    return {
        "held": held / asked,
        "held of most": held / most,
        "held most": most / asked,
        "held with previous": pair / asked,
        "held with earlier": with_before / asked,
        "held around": around / asked,
        "held around of most": around / max(float(around.max()), 0.5),
        "held first here": new / asked,
        "asked": log1p(weight),
        "asked and known": float(coverage.weights.sum()) / asked,
    }


def _kind(evidence: Evidence, cues: NDArray[np.int32]) -> Features:
    pool, chosen = evidence.pool, evidence.chosen
    chat, spoken = ~pool.material[chosen], evidence.spoken[chosen]
    said = chat * cues
    asked = cue_bits(gist(evidence.query.text), QUESTION_CUES)
    return {
        **dict(zip(_SAYS, said >> _SAID_BITS & 1, strict=True)),
        **{name: asked >> bit & 1 for bit, name in enumerate(_ASKS)},
        "user": pool.user[chosen],
        "material": ~chat,
        # A document's passages are as long as the splitter made them, which says nothing.
        "size": np.where(chat, np.log(np.minimum(np.maximum(pool.tokens[chosen], 2), 600)), 4),
        "history": log(pool.size),
        # Naming someone who seldom speaks says more than naming one of two.
        "named speaker": spoken * -log(max(np.count_nonzero(evidence.spoken) / pool.size, 0.01)),
        "other speaker": ~spoken & chat & bool(evidence.names),
    }


def _time(evidence: Evidence) -> Features:
    pool, chosen = evidence.pool, evidence.chosen
    told = np.zeros(len(chosen), np.float32)
    if evidence.days:
        for at in np.argsort(-evidence.literal[chosen], stable=True)[:_DATED_PASSAGES]:
            entry, number = pool.passage(chosen[at])
            if entry.at and not entry.material:
                start = entry.passages[number].start
                told[at] = any(
                    first <= end and begin <= last and last - first <= end - begin + 31
                    for first, last in days_named(entry.text[start : start + 400], entry.at.date())
                    for begin, end in evidence.days
                )
    timely = evidence.timely[chosen]
    # People bring their news when they come back after a pause.
    start = pool.sitting_starts[evidence.sitting]
    resumed = (start > 0) & (pool.thread[start] == pool.thread[start - 1])
    return {
        "names a time": float(timely.max()),
        "said then": timely,
        "said then, no subject": timely * (1 - (timely * evidence.words[chosen]).max()),
        "tells of then": told,
        "after a pause": resumed / (1 + (chosen - start) / 3),
    }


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
