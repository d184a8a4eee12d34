"""Recall: is the evidence for a question in its prompt, within the budget? It needs no judge."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import fmean, median

from moorline.assemble.policy import Policy
from moorline.engine import Engine
from moorline.evaluate.cases import Probe, RecallCase
from moorline.evaluate.measures import last_rounds, letters, letters_in, loaded, tokens_in
from moorline.text.tokens import o200k
from moorline.wire import SYSTEM_ROLES, Message

BASELINES = ("no history", "last ten rounds", "newest first", "everything")


@dataclass(frozen=True, slots=True)
class Trial:
    """One question, put to one method at one budget."""

    case: str
    number: int
    """The probe's place among all that were scored together."""
    question: str
    kind: str
    method: str
    budget: int
    shown: bool
    """Whether every needed turn is in the prompt, whole."""
    tokens: int
    """The prompt's, less the question's and those of a system prompt that opens the history."""
    seconds: float

    @property
    def holds(self) -> bool:
        return self.shown and self.tokens <= self.budget


@dataclass(frozen=True, slots=True)
class RecallScore:
    method: str
    budget: int
    probes: int
    held: float
    """The share of probes whose evidence was shown within the budget."""
    shown: float
    """The same at any size, which differs for a baseline that ignores the budget."""
    median_tokens: float
    kinds: dict[str, float]
    """`held`, for each kind of probe."""


def score_recall(
    engine: Engine,
    cases: Iterable[RecallCase],
    budgets: Sequence[int] = (2000,),
    *,
    policies: Mapping[str, Policy] | None = None,
    baselines: bool = True,
    progress: Callable[[], object] = lambda: None,
) -> list[Trial]:
    """Try each probe at each budget. By default the one method is the engine's policy, "moorline".

    A history is loaded once, and erased afterwards. `progress` is called after each probe.
    """
    methods: Mapping[str, Policy | None] = policies or {"moorline": None}
    trials: list[Trial] = []
    number = 0
    for case in cases:
        system = list(takewhile(lambda message: message["role"] in SYSTEM_ROLES, case.history))
        simple = list(_baselines(system, case.history[len(system) :], budgets)) if baselines else []
        with loaded(engine, case.history) as chat:
            for probe in case.probes:
                asked = _Asked(case, probe, number)
                exempt = tokens_in(system) + o200k(probe.question)
                for name, policy in methods.items():
                    for budget in budgets:
                        began = time.perf_counter()
                        prompt = chat.context(probe.question, budget=budget, policy=policy).messages
                        seconds = time.perf_counter() - began
                        text, tokens = letters_in(prompt), tokens_in(prompt) - exempt
                        trials.append(asked.trial(name, budget, text, tokens, seconds))
                trials += [
                    asked.trial(name, budget, text + letters(probe.question), tokens)
                    for name, budget, text, tokens in simple
                ]
                number += 1
                progress()
    return trials


def summarise(trials: Iterable[Trial]) -> list[RecallScore]:
    """A score for each method and budget, in the order in which they were tried."""
    groups: dict[tuple[str, int], list[Trial]] = {}
    for trial in trials:
        groups.setdefault((trial.method, trial.budget), []).append(trial)
    return [
        RecallScore(
            method,
            budget,
            probes=len(group),
            held=fmean(trial.holds for trial in group),
            shown=fmean(trial.shown for trial in group),
            median_tokens=median(trial.tokens for trial in group),
            kinds={
                kind: fmean(trial.holds for trial in group if trial.kind == kind)
                for kind in sorted({trial.kind for trial in group})
            },
        )
        for (method, budget), group in groups.items()
    ]


class _Asked:
    def __init__(self, case: RecallCase, probe: Probe, number: int) -> None:
        self._names = case.id, number, probe.question, probe.kind
        self._needed = [letters_in([case.history[index]]) for index in probe.need]

    def trial(self, method: str, budget: int, text: str, tokens: int, seconds: float = 0) -> Trial:
        shown = all(turn in text for turn in self._needed)
        return Trial(*self._names, method, budget, shown, tokens, seconds)


def _baselines(
    system: Sequence[Message], turns: Sequence[Message], budgets: Sequence[int]
) -> Iterator[tuple[str, int, str, int]]:
    """Each one's name, budget, text and tokens. All of them send the system prompt."""
    texts, costs = [letters_in([turn]) for turn in turns], [tokens_in([turn]) for turn in turns]
    every = range(len(turns))
    for budget in budgets:
        chosen = (
            (),
            every[len(turns) - len(last_rounds(turns)) :],
            _newest_first(costs, budget),
            every,
        )
        for name, sent in zip(BASELINES, chosen, strict=True):
            text = letters_in(system) + "".join(texts[index] for index in sent)
            yield name, budget, text, sum(costs[index] for index in sent)


def _newest_first(costs: Sequence[int], budget: int) -> list[int]:
    """Spends the whole budget: a turn that does not fit is passed over for older ones."""
    sent = []
    for index in reversed(range(len(costs))):
        if costs[index] <= budget:
            budget -= costs[index]
            sent.append(index)
    return sent[::-1]
