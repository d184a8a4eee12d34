"""What is known of a shortlisted passage without vectors: its words, its kind and its time."""

import numpy as np

from moorline.recall.cues import QUESTION_CUES, STATEMENT_CUES, cue_bits, days_named
from moorline.recall.entries import Voice
from moorline.recall.evidence import LEADERS, REACH, Evidence, Features, place
from moorline.recall.matching import Match, gist, telling_terms

_DATED_PASSAGES = 24


def word_features(evidence: Evidence) -> Features:
    return (
        _scores(evidence)
        | _ongoing(evidence)
        | _coverage(evidence)
        | _kind(evidence)
        | _time(evidence)
    )


def _scores(evidence: Evidence) -> Features:
    """BM25 here and nearby, and its echo: a search for what the best matches go on to say."""
    view, chosen, match = evidence.view, evidence.chosen, evidence.match
    words = evidence.window(evidence.words)
    leaders = chosen[np.argsort(-words[REACH], stable=True)[:LEADERS]]
    leaders = leaders[evidence.words[leaders] > 0]
    echo = Match(view, telling_terms(view, leaders.tolist(), evidence.wanted)).scores
    echo[leaders] = 0
    echoes = np.log1p(evidence.window(echo))
    return {
        "words": words[REACH],
        "words place": place(words[REACH]),
        "words score": np.log1p(match.scores[chosen]),
        "words top": float(np.log1p(match.scores.max())),
        "words mass": float(np.log1p(np.square(words[REACH]).sum())),
        "words before": words[REACH - 1],
        "words after": words[REACH + 1],
        "words two before": words[REACH - 2],
        "words two after": words[REACH + 2],
        "words shortly before": words[REACH - 4 : REACH - 2].max(axis=0),
        "words earlier": words[: REACH - 4].max(axis=0),
        "words later": words[REACH + 3 :].max(axis=0),
        "words around": words.mean(axis=0),
        "words of sitting": evidence.by_sitting(np.maximum, evidence.words),
        "echo": echoes[REACH],
        "echo around": echoes.mean(axis=0),
        "leader": (chosen == leaders[:, None]).any(axis=0),
    }


def _ongoing(evidence: Evidence) -> Features:
    """A question that leaves its subject unsaid is likely to be about what was just discussed."""
    chosen, top = evidence.chosen, max(float(evidence.ongoing.max()), 1)
    sitting = evidence.by_sitting(np.maximum, evidence.ongoing) / top
    return {
        "hinted": float(bool(evidence.query.hint)),
        "just said": (chosen == evidence.view.recent[:, None]).any(axis=0),
        "ongoing": evidence.ongoing[chosen] / top,
        "ongoing sitting": sitting,
        "ongoing document": sitting * (evidence.view.voice[chosen] == Voice.MATERIAL),
        "ongoing and matching": sitting * evidence.words[chosen],
        "ongoing match top": float((sitting * evidence.words[chosen]).max()),
    }


def _coverage(evidence: Evidence) -> Features:
    """How much of the query a passage holds, alone and with its neighbours."""
    match = evidence.match
    masks = evidence.window(match.masks)
    own, before = masks[REACH], np.bitwise_or.reduce(masks[REACH - 4 : REACH])
    after = np.bitwise_or.reduce(masks[REACH + 1 : REACH + 5])
    held, pair, with_before, with_after, around, new, sitting = match.weigh(
        np.stack(
            [
                own,
                own | masks[REACH - 1],
                own | before,
                own | after,
                np.bitwise_or.reduce(masks),
                own & ~before,
                evidence.by_sitting(np.bitwise_or, match.masks),
            ]
        )
    )
    asked, most = max(match.asked, 0.5), max(float(held.max()), 0.5)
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
        "asked": float(np.log1p(match.asked)),
        "asked and known": float(match.weights.sum()) / asked,
    }


def _kind(evidence: Evidence) -> Features:
    view, chosen = evidence.view, evidence.chosen
    voice, spoken = view.voice[chosen], evidence.spoken[chosen]
    chat = voice != Voice.MATERIAL
    said = chat * np.concatenate([part.index.cues(rows) for part, rows in view.rows(chosen)])
    asked = cue_bits(gist(evidence.query.text), QUESTION_CUES)
    return {
        **{f"says {name}": said >> bit & 1 for bit, name in enumerate(STATEMENT_CUES)},
        **{f"asks {name}": asked >> bit & 1 for bit, name in enumerate(QUESTION_CUES)},
        "user": voice == Voice.USER,
        "material": ~chat,
        # A document's passages are as long as the splitter made them, which says nothing.
        "size": np.where(chat, np.log(view.tokens[chosen].clip(2, 600)), 4),
        "history": float(np.log(view.size)),
        # Naming someone who seldom speaks says more than naming one of two.
        "named speaker": spoken * -np.log(max(evidence.spoken.mean(), 0.01)),
        "other speaker": ~spoken & chat & bool(evidence.names),
    }


def _time(evidence: Evidence) -> Features:
    view, chosen = evidence.view, evidence.chosen
    told = np.zeros(len(chosen), np.float32)
    if evidence.days:
        for at in np.argsort(-evidence.first[chosen], stable=True)[:_DATED_PASSAGES]:
            entry, number = view.passage(chosen[at])
            if entry.at and entry.voice is not Voice.MATERIAL:
                start = entry.passages[number].start
                told[at] = any(
                    first <= end and begin <= last and last - first <= end - begin + 31
                    for first, last in days_named(entry.text[start : start + 400], entry.at.date())
                    for begin, end in evidence.days
                )
    timely = evidence.timely[chosen]
    # People bring their news when they come back after a pause.
    start = view.sitting_starts[view.sitting[chosen]]
    resumed = (start > 0) & (view.thread[start] == view.thread[start - 1])
    return {
        "names a time": float(timely.any()),
        "said then": timely,
        "said then, no subject": timely * (1 - (timely * evidence.words[chosen]).max()),
        "tells of then": told,
        "after a pause": resumed / (1 + (chosen - start) / 3),
    }
