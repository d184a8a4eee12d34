"""What is known of a shortlisted passage without vectors: its words, its kind and its time."""

from math import log, log1p

import numpy as np

from moorline.recall.cues import QUESTION_CUES, STATEMENT_CUES, cue_bits, days_named
from moorline.recall.evidence import REACH, Evidence, Features, place
from moorline.recall.matching import gist

_DATED_PASSAGES = 24
_SAYS = [f"says {name}" for name in STATEMENT_CUES]
_ASKS = [f"asks {name}" for name in QUESTION_CUES]
_SAID_BITS = np.arange(len(_SAYS), dtype=np.int32)[:, None]


def word_features(evidence: Evidence) -> Features:
    return (
        _scores(evidence)
        | _ongoing(evidence)
        | _coverage(evidence)
        | _kind(evidence)
        | _time(evidence)
    )


def _scores(evidence: Evidence) -> Features:
    """BM25 here and nearby, and its echo."""
    chosen, match = evidence.chosen, evidence.match
    words, echoes = evidence.window(evidence.words), np.log1p(evidence.window(evidence.echo))
    return {
        "words": words[REACH],
        "words place": place(words[REACH]),
        "words score": np.log1p(match.scores[chosen]),
        "words top": log1p(match.top),
        "words mass": log1p(words[REACH] @ words[REACH]),
        "words before": words[REACH - 1],
        "words after": words[REACH + 1],
        "words two before": words[REACH - 2],
        "words two after": words[REACH + 2],
        "words shortly before": words[REACH - 4 : REACH - 2].max(axis=0),
        "words earlier": words[: REACH - 4].max(axis=0),
        "words later": words[REACH + 3 :].max(axis=0),
        "words around": words.sum(axis=0) / len(words),
        "words of sitting": evidence.by_sitting(np.maximum, evidence.words),
        "echo": echoes[REACH],
        "echo around": echoes.sum(axis=0) / len(echoes),
        "leader": (chosen == np.array(evidence.leaders)[:, None]).any(axis=0),
    }


def _ongoing(evidence: Evidence) -> Features:
    """A question that leaves its subject unsaid is likely to be about what was just discussed."""
    chosen = evidence.chosen
    sitting = evidence.by_sitting(np.maximum, evidence.ongoing)
    return {
        "hinted": float(bool(evidence.query.hint)),
        "just said": (chosen == evidence.view.recent[:, None]).any(axis=0),
        "ongoing": evidence.ongoing[chosen],
        "ongoing sitting": sitting,
        "ongoing document": sitting * evidence.view.material[chosen],
        "ongoing and matching": sitting * evidence.words[chosen],
        "ongoing match top": float((sitting * evidence.words[chosen]).max()),
    }


def _coverage(evidence: Evidence) -> Features:
    """How much of the query a passage holds, alone and with its neighbours."""
    coverage, weight = evidence.coverage, float(evidence.match.weights.sum())
    masks = evidence.window(coverage.masks)
    own, before = masks[REACH], np.bitwise_or.reduce(masks[REACH - 4 : REACH])
    after = np.bitwise_or.reduce(masks[REACH + 1 : REACH + 5])
    held, pair, with_before, with_after, around, new, sitting = coverage.weigh(
        np.array(
            [
                own,
                own | masks[REACH - 1],
                own | before,
                own | after,
                np.bitwise_or.reduce(masks),
                own & ~before,
                evidence.by_sitting(np.bitwise_or, coverage.masks),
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
        "held with later": with_after / asked,
        "held around": around / asked,
        "held around of most": around / max(float(around.max()), 0.5),
        "held first here": new / asked,
        "held in sitting": sitting / max(float(sitting.max()), 0.5),
        "asked": log1p(weight),
        "asked and known": float(coverage.weights.sum()) / asked,
    }


def _kind(evidence: Evidence) -> Features:
    view, chosen = evidence.view, evidence.chosen
    chat, spoken = ~view.material[chosen], evidence.spoken[chosen]
    said = chat * np.concatenate([part.index.cues(rows) for part, rows in view.rows(chosen)])
    asked = cue_bits(gist(evidence.query.text), QUESTION_CUES)
    return {
        **dict(zip(_SAYS, said >> _SAID_BITS & 1, strict=True)),
        **{name: asked >> bit & 1 for bit, name in enumerate(_ASKS)},
        "user": view.user[chosen],
        "material": ~chat,
        # A document's passages are as long as the splitter made them, which says nothing.
        "size": np.where(chat, np.log(np.minimum(np.maximum(view.tokens[chosen], 2), 600)), 4),
        "history": log(view.size),
        # Naming someone who seldom speaks says more than naming one of two.
        "named speaker": spoken * -log(max(np.count_nonzero(evidence.spoken) / view.size, 0.01)),
        "other speaker": ~spoken & chat & bool(evidence.names),
    }


def _time(evidence: Evidence) -> Features:
    view, chosen = evidence.view, evidence.chosen
    told = np.zeros(len(chosen), np.float32)
    if evidence.days:
        for at in np.argsort(-evidence.literal[chosen], stable=True)[:_DATED_PASSAGES]:
            entry, number = view.passage(chosen[at])
            if entry.at and not entry.material:
                start = entry.passages[number].start
                told[at] = any(
                    first <= end and begin <= last and last - first <= end - begin + 31
                    for first, last in days_named(entry.text[start : start + 400], entry.at.date())
                    for begin, end in evidence.days
                )
    timely = evidence.timely[chosen]
    # People bring their news when they come back after a pause.
    start = view.sitting_starts[evidence.sitting]
    resumed = (start > 0) & (view.thread[start] == view.thread[start - 1])
    return {
        "names a time": float(timely.any()),
        "said then": timely,
        "said then, no subject": timely * (1 - (timely * evidence.words[chosen]).max()),
        "tells of then": told,
        "after a pause": resumed / (1 + (chosen - start) / 3),
    }
