"""Documents: how much of what an answer cites is in the prompt? It needs no judge."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product, takewhile
from statistics import fmean, median

from moorline.assemble.policy import Policy
from moorline.engine import Engine
from moorline.evaluate.cases import DocumentCase
from moorline.evaluate.measures import letters, letters_in, scratch_owner, tokens_in
from moorline.text.terms import sentences
from moorline.text.tokens import o200k
from moorline.wire import SYSTEM_ROLES


@dataclass(frozen=True, slots=True)
class DocumentScore:
    method: str
    budget: int
    probes: int
    shown: float
    """The share of the cited text in the prompt, averaged. A prompt over budget scores zero."""
    median_tokens: float


def score_documents(
    engine: Engine,
    cases: Iterable[DocumentCase],
    budgets: Sequence[int] = (2000,),
    *,
    policies: Mapping[str, Policy] | None = None,
    progress: Callable[[], object] = lambda: None,
) -> list[DocumentScore]:
    """A score for each policy and budget. `progress` is called after each probe."""
    methods: Mapping[str, Policy | None] = policies or {"moorline": None}
    trials: dict[tuple[str, int], list[tuple[float, int]]] = {}
    for case in cases:
        with scratch_owner(engine) as owner:
            base = engine.knowledge("documents", owner=owner)
            for name, text in case.documents.items():
                base.add_document(f"{name}.txt", text)
            for number, probe in enumerate(case.probes):
                chat = engine.session(f"probe {number}", owner=owner, knowledge=base.name)
                chat.extend(probe.history)
                engine.wait()
                system = takewhile(lambda message: message["role"] in SYSTEM_ROLES, probe.history)
                exempt = tokens_in(system) + o200k(probe.question)
                cited = [case.documents[name] for name in dict.fromkeys(probe.need)]
                for (name, policy), budget in product(methods.items(), budgets):
                    prompt = chat.context(probe.question, budget=budget, policy=policy).messages
                    tokens = tokens_in(prompt) - exempt
                    share = share_shown(cited, letters_in(prompt)) if tokens <= budget else 0
                    trials.setdefault((name, budget), []).append((share, tokens))
                progress()
    return [
        DocumentScore(name, budget, len(own), fmean(s for s, _ in own), median(t for _, t in own))
        for (name, budget), own in trials.items()
    ]


def share_shown(documents: Iterable[str], prompt_letters: str) -> float:
    """A sentence counts by its length, and only if it is there whole."""
    said = [letters(text[start:end]) for text in documents for start, end in sentences(text)]
    total = sum(map(len, said))
    return sum(len(each) for each in said if each in prompt_letters) / total if total else 1.0
