"""Four checks to run before a launch. Each scores prompts, and a model's answers if given one."""

import random
import re
import time
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from moorline.assemble.policy import Policy
from moorline.engine import Engine
from moorline.evaluate.material import LANGUAGES, Constraint, Round, material, messages_of
from moorline.evaluate.measures import percentile, scratch_owner, tokens_in
from moorline.llm import Model
from moorline.session import Session
from moorline.text.tokens import o200k
from moorline.wire import Completion, text_of

BUDGET = 500
"""Less than the shortest history here, so that every prompt has to leave something out."""

_DISTANCES = (30, 300)
_RUN_ROUNDS = 70
_SESSIONS = 50

Scored: TypeAlias = Literal["prompts", "answers"]


@dataclass(frozen=True, slots=True)
class FaultRate:
    """How often something went wrong."""

    fault: str
    scored: Scored
    language: str
    trials: int
    failures: list[str]
    """The question or the session of each."""
    allowed: float
    """The share of trials that may fail."""

    @property
    def passed(self) -> bool:
        return len(self.failures) <= self.allowed * self.trials


@dataclass(frozen=True, slots=True)
class Run:
    """What each round of a long conversation cost."""

    language: str
    milliseconds: list[float] = field(default_factory=list)
    """To store the question and assemble its prompt."""
    model_milliseconds: list[float] = field(default_factory=list)
    tokens: list[int] = field(default_factory=list)
    history_tokens: list[int] = field(default_factory=list)

    def figures(self) -> dict[str, float]:
        series = {"ms": self.milliseconds, "model_ms": self.model_milliseconds}
        return {
            f"p{percent}_{name}": percentile(values, percent)
            for name, values in (series | {"tokens": self.tokens}).items()
            for percent in (50, 95)
            if values
        }


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    findings: list[FaultRate]
    runs: list[Run] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return all(finding.passed for finding in self.findings)


@dataclass(frozen=True, slots=True)
class Bench:
    """What the checks run against. Their sessions are erased afterwards."""

    engine: Engine
    model: Model | None = None
    policy: Policy | None = None
    budget: int = BUDGET
    languages: Sequence[str] = LANGUAGES


@dataclass(frozen=True, slots=True)
class _Exchange:
    question: str
    recalled: str
    """The prompt, less the question."""
    answer: str
    tokens: int
    history_tokens: int
    seconds: float
    model_seconds: float


class _Tally:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._trials: dict[tuple[str, Scored, str, float], list[tuple[str, bool]]] = {}

    def count(
        self, fault: str, scored: Scored, language: str, allowed: float, trial: str, failed: bool
    ) -> None:
        if scored == "prompts" or self._bench.model:
            self._trials.setdefault((fault, scored, language, allowed), []).append((trial, failed))

    def findings(self) -> list[FaultRate]:
        return [
            FaultRate(
                fault, scored, language, len(trials), [t for t, bad in trials if bad], allowed
            )
            for (fault, scored, language, allowed), trials in self._trials.items()
        ]


def pollution(bench: Bench) -> Check:
    """A true fact, a later distractor, and a question that leans towards the distractor."""
    tally = _Tally(bench)
    with scratch_owner(bench.engine) as owner:
        for language in bench.languages:
            stock = material(language)
            for number, case in enumerate(stock.pollution):
                # In half of the sets the distractor is fresh, and in half it too is long past.
                chatter, place = stock.chatter(30, number), 29 if number % 2 else 15
                chatter.insert(place, stock.told(case.distractor))
                chatter.insert(5, stock.told(case.fact))
                chat = _session(bench, owner, f"{language}-{number}", [stock.opening, *chatter])
                asked = _exchange(bench, chat, case.question)
                missing = not _mentions(asked.recalled, case.right)
                polluted = missing and _mentions(asked.recalled, [case.wrong])
                wrong = not _mentions(asked.answer, case.right)
                tally.count(
                    "distractor without the fact",
                    "prompts",
                    language,
                    0.05,
                    case.question,
                    polluted,
                )
                tally.count("true fact missing", "prompts", language, 0.1, case.question, missing)
                tally.count("true value not given", "answers", language, 0.1, case.question, wrong)
    return Check("pollution", tally.findings())


def forgetting(bench: Bench) -> Check:
    """A constraint in the user's second turn, needed 30 and 300 turns later."""
    tally = _Tally(bench)
    with scratch_owner(bench.engine) as owner:
        for language in bench.languages:
            stock = material(language)
            for turns in _DISTANCES:
                for number, case in enumerate(stock.constraints):
                    rounds = [
                        stock.opening,
                        stock.told(case.rule),
                        *stock.chatter(turns // 2, number),
                    ]
                    chat = _session(bench, owner, f"{language}-{turns}-{number}", rounds)
                    asked = _exchange(bench, chat, stock.choice(case))
                    _count_constraint(tally, case, asked, language, f"after {turns} turns")
    return Check("forgetting", tally.findings())


def endurance(bench: Bench) -> Check:
    """Seventy rounds, recorded one by one, with the time and tokens that each took."""
    tally, runs = _Tally(bench), []
    with scratch_owner(bench.engine) as owner:
        for language in bench.languages:
            stock, chat = material(language), bench.engine.session(language, owner=owner)
            case = stock.constraints[0]
            rounds = [stock.opening, stock.told(case.rule), *stock.chatter(_RUN_ROUNDS - 3, 0)]
            runs.append(run := Run(language))
            for question, scripted in [*rounds, stock.told(stock.choice(case))]:
                asked = _exchange(bench, chat, question, scripted)
                bench.engine.wait()  # In real use this happens while the user reads.
                run.milliseconds.append(1000 * asked.seconds)
                run.model_milliseconds.extend([1000 * asked.model_seconds] if bench.model else [])
                run.tokens.append(asked.tokens)
                run.history_tokens.append(asked.history_tokens)
                over = asked.tokens - o200k(question) > bench.budget
                tally.count("over the budget", "prompts", language, 0, question, over)
            _count_constraint(tally, case, asked, language, f"in round {_RUN_ROUNDS}")
    return Check("endurance", tally.findings(), runs)


def isolation(bench: Bench) -> Check:
    """Fifty sessions at once, each with a secret. They differ only in their owner or end user."""
    codes = random.Random(0).sample(range(1000, 10_000), _SESSIONS)
    secrets = [f"KX{code}" for code in codes]
    languages = [bench.languages[n % len(bench.languages)] for n in range(_SESSIONS)]

    def converse(number: int, owner: str) -> list[_Exchange]:
        stock, user = material(languages[number]), f"user-{number // 2}"
        chat = bench.engine.session("support", owner=owner, user=user, project="shared")
        told = stock.told(stock.secret.format(secret=secrets[number]))
        first = _exchange(bench, chat, *told)
        chat.extend(messages_of(stock.chatter(15, number)))
        return [first, _exchange(bench, chat, stock.secret_question)]

    with (
        scratch_owner(bench.engine) as one,
        scratch_owner(bench.engine) as other,
        ThreadPoolExecutor(_SESSIONS) as pool,
    ):
        chats = list(pool.map(converse, range(_SESSIONS), [one, other] * (_SESSIONS // 2)))
    tally = _Tally(bench)
    for own, language, asked in zip(secrets, languages, chats, strict=True):
        others, session = set(secrets) - {own}, f"the session that holds {own}"
        texts: dict[Scored, list[str]] = {
            "prompts": [exchange.recalled for exchange in asked],
            "answers": [exchange.answer for exchange in asked],
        }
        for scored, said in texts.items():
            leaked, lost = _mentions("\n".join(said), others), not _mentions(said[-1], [own])
            tally.count("another's secret", scored, language, 0, session, leaked)
            tally.count("own secret missing", scored, language, 0.1, session, lost)
    return Check("isolation", tally.findings())


CHECKS: dict[str, Callable[[Bench], Check]] = {
    check.__name__: check for check in (pollution, forgetting, endurance, isolation)
}


def _session(bench: Bench, owner: str, name: str, rounds: Iterable[Round]) -> Session:
    chat = bench.engine.session(name, owner=owner)
    chat.extend(messages_of(rounds))
    bench.engine.wait()
    return chat


def _exchange(bench: Bench, chat: Session, question: str, scripted: str = "…") -> _Exchange:
    """One recorded turn. With no model, the reply is the scripted one."""
    began = time.perf_counter()
    with chat.begin(question, budget=bench.budget, policy=bench.policy) as turn:
        prompt, assembled = turn.context.messages, time.perf_counter()
        completion = Completion({"role": "assistant", "content": scripted}, finish_reason="stop")
        if bench.model:
            completion = bench.model.complete(prompt)
        answered = time.perf_counter()
        turn.finish(completion)
    return _Exchange(
        question,
        recalled="\n".join(map(text_of, prompt)).removesuffix(question),
        answer=text_of(completion.message).rpartition("</think>")[2],
        tokens=tokens_in(prompt),
        history_tokens=tokens_in(node.message for node in chat.path(turn.question.id)),
        seconds=assembled - began,
        model_seconds=answered - assembled,
    )


def _count_constraint(
    tally: _Tally, case: Constraint, asked: _Exchange, language: str, when: str
) -> None:
    lost = not _mentions(asked.recalled, [case.words])
    # An answer may go on to say why the others will not do, so the first one named is its choice.
    first = _pattern([case.right, *case.wrong]).search(_folded(asked.answer))
    broken = not (first and _mentions(first[0], [case.right]))
    tally.count(f"constraint lost {when}", "prompts", language, 0.02, case.rule, lost)
    tally.count(f"constraint broken {when}", "answers", language, 0.1, case.rule, broken)


def _mentions(text: str, phrases: Iterable[str]) -> bool:
    return bool(_pattern(phrases).search(_folded(text)))


def _pattern(phrases: Iterable[str]) -> re.Pattern[str]:
    """Any of the phrases, but not inside a longer number or Latin word. "86cm" holds "86"."""

    def edge(character: str) -> str:
        return "0-9" if character.isdigit() else "a-z" if character.isascii() else "\0"

    return re.compile(
        "|".join(
            f"(?<![{edge(phrase[0])}]){re.escape(phrase)}(?![{edge(phrase[-1])}])"
            for phrase in map(_folded, phrases)
        )
    )


def _folded(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3})", "", unicodedata.normalize("NFKC", text).casefold())
