"""Whether a message stays on the topic, starts a new one, or goes back to an earlier one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from moorline.drift.features import NAMES, describe
from moorline.drift.topics import Topic, label, resumed
from moorline.drift.turn import Turn, leading, spoken, subjects
from moorline.embed.minilm import MODEL
from moorline.text.weights import Weights, read_weights

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
THRESHOLD = 0.5
_FAILURE = re.compile(r"^(?:Traceback \(|[\w.]{2,80}(?:Error|Exception): )", re.MULTILINE)
_OPENING = 2000


@dataclass(frozen=True, slots=True)
class Drift:
    verdict: Literal["stay", "new", "back"]
    score: float
    """The probability of a shift."""
    topic: str | None = None
    """The id of the topic returned to."""
    label: str | None = None
    """That topic's label, or one for the new topic."""
    reason: str = ""

    @property
    def shifted(self) -> bool:
        """Whether the message leaves the current topic."""
        return self.verdict != "stay"


def judge(
    message: Turn,
    recent: Sequence[Turn],
    earlier: Iterable[Topic] = (),
    threshold: float = THRESHOLD,
    *,
    embedder: str = MODEL,
) -> Drift:
    """Judge `message` against the `recent` turns before it, oldest first.

    `earlier` topics only tell "back" from "new", and are read only when there is a shift.
    `embedder` names the model behind the vectors, since some weights fit the default one only.
    """
    turns = spoken(recent)
    score, reason = settled(message, turns) or _estimate(message, turns, embedder)
    if score == 0 or score < threshold:
        return Drift("stay", score, reason=reason)
    if topic := resumed(message, list(earlier), announced=message.wording.looks_back):
        return Drift("back", score, topic.id, topic.label, f"{reason}; it fits an earlier topic")
    return Drift("new", score, None, label([message.text]) or None, reason)


def settled(message: Turn, turns: Sequence[Turn]) -> tuple[float, str] | None:
    """The score and reason in the plain cases, which need no weights."""
    wording = message.wording
    if not any(turn.subject for turn in turns):
        return 0.0, "there is no topic to leave yet"
    if wording.opening == "return":
        named = leading(message, 2)
        if named and all(turn.subject.isdisjoint(named) for turn in turns[:2]):
            # Short of certain: it may go back to an earlier point of the same topic.
            return 0.7, "it goes back to something that the last exchange does not mention"
    if _FAILURE.search(message.text[:_OPENING]) and any(t.wording.code for t in turns[:2]):
        return 0.0, "it reports an error, just after code"
    if wording.substance:
        return None
    if "switch" in wording.cues and wording.antecedents is None:
        return 1.0, "it announces a change of topic"
    return 0.0, "it names no subject of its own"


@cache
def weights() -> Weights:
    return read_weights(WEIGHTS_FILE, NAMES)


def _estimate(message: Turn, turns: Sequence[Turn], embedder: str) -> tuple[float, str]:
    fitted = weights()
    features = describe(message, turns, fitted.arrays["basis"] if embedder == MODEL else None)
    evidence = features.evidence
    score = fitted.networks[evidence].probability(features.row(evidence), features.grams)
    said = message.subject
    repeated = said & subjects(turns[:2])
    means = "wording alone" if evidence == "words" else "meaning and wording"
    return score, f"by {means}: {len(repeated)} of its {len(said)} terms are in the last exchange"
