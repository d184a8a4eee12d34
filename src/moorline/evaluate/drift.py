"""Drift: are topic shifts noticed, with no sight of what comes after them?"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from moorline.assemble.policy import Policy
from moorline.drift.threshold import fit_threshold
from moorline.engine import Engine
from moorline.evaluate.cases import DriftCase
from moorline.evaluate.measures import scratch_owner
from moorline.wire import text_of


@dataclass(frozen=True, slots=True)
class Verdict:
    case: str
    text: str
    shift: bool
    """The label."""
    flagged: bool
    score: float


@dataclass(frozen=True, slots=True)
class DriftScore:
    turns: int
    shifts: int
    f1: float
    precision: float
    recall: float
    false_alarms: float
    """The share of turns that stay on the topic but were flagged."""


@dataclass(frozen=True, slots=True)
class Calibration:
    threshold: float
    before: DriftScore
    after: DriftScore
    """On the turns that the threshold was fitted to, so somewhat flattering."""


def score_drift(
    engine: Engine,
    cases: Iterable[DriftCase],
    *,
    policy: Policy | None = None,
    progress: Callable[[], object] = lambda: None,
) -> list[Verdict]:
    """The verdict on each labelled turn, before it is added. `progress` follows each case."""
    verdicts = []
    with scratch_owner(engine) as owner:
        for number, case in enumerate(cases):
            if embedder := engine.runtime.services.embedder:
                embedder.wait()
            chat = engine.session(str(number), owner=owner)
            for turn in case.turns:
                if "shift" in turn:
                    text = text_of(turn)
                    drift = chat.context(text, policy=policy).drift if policy else chat.drift(text)
                    verdicts.append(
                        Verdict(case.id, text, turn["shift"], drift.shifted, drift.score)
                    )
                chat.extend([{key: value for key, value in turn.items() if key != "shift"}])
            progress()
    return verdicts


def drift_score(verdicts: Sequence[Verdict]) -> DriftScore:
    shifts = sum(verdict.shift for verdict in verdicts)
    flagged = sum(verdict.flagged for verdict in verdicts)
    caught = sum(verdict.shift and verdict.flagged for verdict in verdicts)
    return DriftScore(
        turns=len(verdicts),
        shifts=shifts,
        f1=2 * caught / (shifts + flagged or 1),
        precision=caught / (flagged or 1),
        recall=caught / (shifts or 1),
        false_alarms=(flagged - caught) / (len(verdicts) - shifts or 1),
    )


def calibrate(verdicts: Sequence[Verdict]) -> Calibration:
    """The threshold with the best F1 on these turns."""
    # A score of zero is never a shift, whatever the threshold, and a policy reads zero as unset.
    fitted = fit_threshold([v.score for v in verdicts], [v.shift for v in verdicts])
    threshold = max(round(fitted, 4), 0.0001)
    refitted = [replace(verdict, flagged=verdict.score >= threshold) for verdict in verdicts]
    return Calibration(threshold, drift_score(verdicts), drift_score(refitted))
