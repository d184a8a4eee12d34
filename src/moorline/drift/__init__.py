"""Topic shifts and follow-ups, judged without a language model."""

from moorline.drift.followup import resolve
from moorline.drift.threshold import fit_threshold
from moorline.drift.topics import Topic, label, profile
from moorline.drift.turn import LOOKBACK, Turn
from moorline.drift.verdict import THRESHOLD, Drift, judge

__all__ = [
    "LOOKBACK",
    "THRESHOLD",
    "Drift",
    "Topic",
    "Turn",
    "fit_threshold",
    "judge",
    "label",
    "profile",
    "resolve",
]
