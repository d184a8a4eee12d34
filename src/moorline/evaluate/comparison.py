"""A/B: two methods on the same probes."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

from moorline.evaluate.recall import Trial


@dataclass(frozen=True, slots=True)
class Comparison:
    first: str
    second: str
    budget: int
    only_first: list[str]
    """The questions that held under the first method alone."""
    only_second: list[str]
    p_value: float
    """McNemar's exact test: the chance of a split this uneven between equally good methods."""


def compare(trials: Sequence[Trial], first: str, second: str) -> list[Comparison]:
    """One comparison for each budget."""
    held = {(t.method, t.budget, t.number) for t in trials if t.holds}

    def only(method: str, rival: str, budget: int) -> list[str]:
        won = (t for t in trials if t.holds and (t.method, t.budget) == (method, budget))
        return [t.question for t in won if (rival, budget, t.number) not in held]

    comparisons = []
    for budget in dict.fromkeys(trial.budget for trial in trials):
        wins, losses = only(first, second, budget), only(second, first, budget)
        split, fewer = len(wins) + len(losses), min(len(wins), len(losses))
        p_value = min(2 * sum(comb(split, k) for k in range(fewer + 1)) / 2**split, 1.0)
        comparisons.append(Comparison(first, second, budget, wins, losses, p_value))
    return comparisons
