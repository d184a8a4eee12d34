"""Fits the recall ranker, and measures it on conversations that it has not seen."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np

from moorline.embed.embedder import Embedder
from moorline.recall import FLOOR, Query
from moorline.recall.cues import QUESTION_CUES
from moorline.recall.evidence import Evidence, Features
from moorline.recall.pool import Pool
from moorline.recall.ranking import Scores, features_of, score, summary
from moorline.text.weights import Network, Weights, tabulate
from tuning.recall_cases import Probe, as_labelled, probes
from tuning.sets import Data, DataError, objection
from tuning.training import Lessons, Recipe, train

PASSAGES = Recipe(
    members=4,
    units=16,
    epochs=16,
    batch=512,
    rate=0.006,
    input_dropout=0.05,
    hidden_dropout=0,
    decay=0,
    penalty=3e-4,
)
GATE = replace(PASSAGES, epochs=30, penalty=6e-3)
BUDGETS = (800, 1700)
LINE_TOKENS, DAY_TOKENS = 4, 8
NEGATIVE_WEIGHT = 0.1
VARIATION_WEIGHTS = {"": 1.0, "a day": 0.3, "a reply": 0.3, "no shared words": 0.3}
NEEDLESS_WEIGHT = 0.3
"""Of a question that needs nothing. It teaches that the best of a poor lot may be no use."""
# A gate that reads every feature is too sure of itself on a new kind of conversation.
GATE_FEATURES = [
    *(f"asks {cue}" for cue in QUESTION_CUES),
    *("history", "material", "names a time", "asked", "asked and known", "held most", "words top"),
    *("hinted", "ongoing match top"),
    *("cosine top", "cosine usual", "telling top", "affinity top", "best chance", "all chances"),
]


@dataclass
class Example:
    """One question's shortlist: features, a label and a cost for each passage."""

    source: str
    kind: str
    variation: str
    fold: int
    needs: int
    features: Features
    needed: np.ndarray
    embedded: np.ndarray
    tokens: np.ndarray
    days: np.ndarray

    @property
    def weight(self) -> float:
        return VARIATION_WEIGHTS.get(self.variation, 0.5)


def example(probe: Probe, embedder: Embedder | None) -> Example:
    vector = embedder.embed([probe.question])[0] if embedder else None
    pool = Pool([*filter(None, [probe.before]), probe.scope])
    if probe.wordless:
        # As if it were asked in another language: its terms exist, and none is in the history.
        pool.find = lambda terms: Pool.find(pool, [f"{term}?" for term in terms])
    evidence = Evidence(Query(probe.question, vector, probe.now, probe.hint), pool)
    chosen = evidence.chosen
    return Example(
        probe.source,
        probe.kind,
        probe.variation,
        probe.fold,
        len(probe.need),
        features_of(evidence),
        np.array(
            [
                scope == bool(probe.before) and tuple(at) in probe.need
                for scope, *at in zip(*pool.locate(chosen), strict=True)
            ]
        ),
        pool.embedded[chosen],
        pool.tokens[chosen],
        np.nan_to_num(pool.time[chosen]).astype(int),
    )


def fit(name: str, examples: list[Example], seed: int) -> dict[str, Network]:
    network = fit_passages(examples, seed)
    if name == "words":
        # A question that shares no words with its answer looks just like an unrelated one.
        examples = [
            e for e in examples if not e.needs or any(e.features["held around"][e.needed] > 0.15)
        ]
    return {name: network, f"{name} gate": fit_gate(examples, network, seed)}


def fit_passages(examples: list[Example], seed: int) -> Network:
    names = tuple(examples[0].features)
    table = np.concatenate([tabulate(e.features, names, len(e.needed)) for e in examples])
    needed = np.concatenate([e.needed for e in examples])
    # A large set counts for more than a small one, but not in proportion.
    sizes = Counter(e.source for e in examples if not e.variation)
    weights = np.concatenate(
        [
            np.where(e.needed, max(e.needs, 1) ** -0.5, NEGATIVE_WEIGHT)
            * (1 if e.needs else NEEDLESS_WEIGHT)
            * (e.weight / sizes[e.source] ** 0.5)
            for e in examples
        ]
    )
    # Each epoch sees every needed passage, the near misses, and a sample of the rest.
    places = table[:, names.index("first place" if "first place" in names else "words place")]
    shares = np.where(needed, 1, np.clip(6 / np.exp(places), 0.08, 1))
    network = fit_within_limits(
        Lessons(names, table, needed, weights, shares=shares), PASSAGES, seed
    )
    network.output[-1] += np.log(NEGATIVE_WEIGHT)
    return network


def fit_gate(examples: list[Example], passages: Network, seed: int) -> Network:
    """Whether a question needs anything at all."""
    summaries = [
        summary(e.features, passages.probabilities(e.features, len(e.needed)), GATE_FEATURES)
        for e in examples
    ]
    table = np.array([list(row.values()) for row in summaries], np.float32)
    needs, weights = np.array([(e.needs, e.weight) for e in examples]).T
    return fit_within_limits(Lessons(tuple(summaries[0]), table, needs > 0, weights), GATE, seed)


def fit_within_limits(lessons: Lessons, recipe: Recipe, seed: int) -> Network:
    limits = np.array([lessons.rows.min(axis=0), lessons.rows.max(axis=0)])
    return replace(train(lessons, recipe, seed), limits=limits)


def held_out(
    name: str, examples: list[Example], group: Callable[[Example], Hashable], seed: int
) -> list[Scores]:
    """Each example's scores from networks that saw nothing of its group."""
    fitted = {
        left_out: fit(name, [e for e in examples if group(e) != left_out], seed)
        for left_out in set(map(group, examples))
    }
    return [score(fitted[group(e)], e.features, e.embedded, e.tokens) for e in examples]


def holds(example: Example, scores: Scores, budget: int) -> bool:
    """Whether packing the hits in order, as assembly does, takes in every needed passage."""
    found, days = 0, {0}
    order = np.argsort(-scores.value)
    for at in order[scores.relevance[order] >= FLOOR].tolist():
        cost = example.tokens[at] + LINE_TOKENS + DAY_TOKENS * (example.days[at] not in days)
        if cost <= budget:
            budget -= cost
            days.add(example.days[at])
            found += example.needed[at]
    return found == example.needs


def report(title: str, examples: list[Example], scores: list[Scores]) -> None:
    rows = defaultdict(list)
    for e, scored in zip(examples, scores, strict=True):
        spent = (e.tokens + LINE_TOKENS)[scored.relevance >= FLOOR].sum()
        held = [holds(e, scored, budget) for budget in BUDGETS]
        rows[bool(e.variation), e.variation or e.source, ""].append([*held, spent, e.needs])
        if e.kind and not e.variation:
            rows[False, e.source, e.kind].append([*held, spent, e.needs])
    print(f"\n{title}\n{'':28}questions  held at {BUDGETS}  tokens above the floor: median, mean")
    for (_, source, kind), results in sorted(rows.items()):
        name = f"  {kind}" if kind else source
        *held, spent, needs = np.array(results).T
        shares = "".join(f"{100 * h.mean():8.1f}" if needs.any() else " " * 8 for h in held)
        print(
            f"{name:28}{len(results):9}{shares}{np.median(spent):10.0f}{spent.mean():8.0f}",
            flush=True,
        )


def gather(data: Data, embedder: Embedder) -> list[Probe]:
    names = [name for name in data.names("recall") if not objection(name)]
    if not names:
        raise DataError(f"{data.folder / 'recall'} holds no set that weights may be fitted on.")
    data.note_own(
        "tuning/recall_documents_*.txt",
        "tuning/recall_threads_*.txt",
        "tuning/unrelated_questions.txt",
    )
    return list(
        probes({name.removeprefix("recall/"): data.for_fitting(name) for name in names}, embedder)
    )


def examples_for(name: str, asked: list[Probe], embedder: Embedder) -> list[Example]:
    if name == "meaning":
        return [example(probe, embedder) for probe in asked]
    return [example(probe, None) for probe in asked if not probe.wordless]


def refit(data: Data, embedder: Embedder, seed: int) -> Weights:
    asked, networks = gather(data, embedder), {}
    for name in ("meaning", "words"):
        networks |= fit(name, examples_for(name, asked, embedder), seed)
    return Weights(networks, seed, data.fitted_on)


def check(data: Data, embedder: Embedder, seed: int) -> None:
    asked = gather(data, embedder)
    scored_only = [
        probe
        for name in filter(objection, data.names("recall"))
        for number, case in enumerate(data.for_scoring(name))
        for probe in as_labelled(name.removeprefix("recall/"), number, case, embedder)
    ]
    for name in ("meaning", "words"):
        examples = examples_for(name, asked, embedder)
        for unseen, group in (("conversations", lambda e: e.fold), ("sets", lambda e: e.source)):
            report(f"{name}: unseen {unseen}", examples, held_out(name, examples, group, seed))
        if others := examples_for(name, scored_only, embedder):
            fitted = fit(name, examples, seed)
            scores = [score(fitted, e.features, e.embedded, e.tokens) for e in others]
            report(f"{name}: sets that are never fitted on", others, scores)
