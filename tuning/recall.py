"""Refit the recall ranker's weights, and print cross-validated figures.

    uv run --group tuning python -m tuning.recall DATA_FOLDER

The folder holds recall cases as *.jsonl.gz, in the format that `moorline eval` reads.
"""

import argparse
import json
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from moorline.recall import FLOOR, Query
from moorline.recall.cues import QUESTION_CUES
from moorline.recall.entries import Floats
from moorline.recall.evidence import Evidence, Features
from moorline.recall.network import WEIGHTS, Network, tabulate
from moorline.recall.ranking import features_of
from moorline.recall.scoring import Scores, score, summary
from moorline.recall.view import View
from moorline.text.embedding import Embedder
from moorline.text.minilm import LocalEmbedder
from tuning.recall_cases import Probe, probes
from tuning.vector_cache import cached

BUDGETS = (800, 1700)
LINE_TOKENS, DAY_TOKENS = 4, 8
MEMBERS, UNITS, EPOCHS, PENALTY = 4, 24, 10, 0.02
NEGATIVE_WEIGHT = 0.1
VARIATION_WEIGHTS = {"": 1.0, "a day": 0.3, "a reply": 0.3, "no shared words": 0.3}
GATE_FEATURES = {
    *(f"asks {cue}" for cue in QUESTION_CUES),
    *("history", "material", "names a time", "asked", "asked and known", "held most", "words top"),
    *("hinted", "ongoing match top"),
    *("cosine top", "cosine usual", "telling top", "affinity top", "best chance", "all chances"),
}


@dataclass
class Example:
    """One question's shortlist: features, a label and a cost for each passage."""

    source: str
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
    view = View([*filter(None, [probe.before]), probe.scope])
    if probe.wordless:
        # As if it were asked in another language: its terms exist, and none is in the history.
        view.find = lambda terms: View.find(view, [f"{term}?" for term in terms])
    evidence = Evidence(Query(probe.question, vector, probe.now, probe.hint), view)
    chosen = evidence.chosen
    return Example(
        probe.source,
        probe.variation,
        probe.fold,
        len(probe.need),
        features_of(evidence),
        np.array(
            [
                scope == bool(probe.before) and tuple(at) in probe.need
                for scope, *at in zip(*view.locate(chosen), strict=True)
            ]
        ),
        view.embedded[chosen],
        view.tokens[chosen],
        np.nan_to_num(view.time[chosen]).astype(int),
    )


def fit(name: str, examples: list[Example]) -> dict[str, Network]:
    network = fit_passages([e for e in examples if e.needs])
    if name == "words":
        # A question that shares no words with its answer looks just like an unrelated one.
        examples = [
            e for e in examples if not e.needs or any(e.features["held around"][e.needed] > 0.15)
        ]
    return {name: network, f"{name} gate": fit_gate(examples, network)}


def fit_passages(examples: list[Example]) -> Network:
    """Several small networks, averaged by setting their hidden units side by side."""
    names = list(examples[0].features)
    table = np.concatenate([tabulate(e.features, names, len(e.needed)) for e in examples])
    needed = np.concatenate([e.needed for e in examples])
    # A large set counts for more than a small one, but not in proportion.
    sizes = Counter(e.source for e in examples if not e.variation)
    weights = np.concatenate(
        [
            np.where(e.needed, e.needs**-0.5, NEGATIVE_WEIGHT) * e.weight / sizes[e.source] ** 0.5
            for e in examples
        ]
    )
    # Each member sees every needed passage, the near misses, and its own sample of the rest.
    places = np.exp(
        table[:, names.index("first place" if "first place" in names else "words place")]
    )
    shares = np.where(needed, 1, np.clip(6 / places, 0.08, 1))
    likely = table[np.random.default_rng(0).random(len(table)) < shares]
    mean, spread = likely.mean(axis=0), np.maximum(likely.std(axis=0), 0.1)

    hidden, outputs = [], []
    for seed in range(MEMBERS):
        kept = np.random.default_rng(seed).random(len(table)) < shares
        member = MLPClassifier(
            (UNITS,),
            alpha=PENALTY,
            batch_size=512,
            learning_rate_init=0.003,
            max_iter=EPOCHS,
            random_state=seed,
        )
        seen = (weights / shares)[kept].astype(np.float32)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            member.fit((table[kept] - mean) / spread, needed[kept], seen / seen.mean())
        hidden.append(unscaled(member.coefs_[0], member.intercepts_[0], mean, spread))
        outputs.append(np.append(member.coefs_[1], member.intercepts_[1]) / MEMBERS)
    bias = sum(output[-1] for output in outputs) + np.log(NEGATIVE_WEIGHT)
    last = np.append([output[:-1] for output in outputs], bias)
    return Network(names, table.min(axis=0), table.max(axis=0), [np.hstack(hidden), last])


def fit_gate(examples: list[Example], passages: Network) -> Network:
    """Whether a question needs anything at all."""
    summaries = [
        summary(e.features, passages(e.features, len(e.needed)), sorted(GATE_FEATURES))
        for e in examples
    ]
    names = list(summaries[0])
    table = np.array([[row[name] for name in names] for row in summaries])
    mean, spread = table.mean(axis=0), np.maximum(table.std(axis=0), 0.1)
    model = LogisticRegression().fit(
        (table - mean) / spread, [e.needs > 0 for e in examples], [e.weight for e in examples]
    )
    layer = unscaled(model.coef_.T, model.intercept_, mean, spread)[:, 0]
    return Network(names, table.min(axis=0), table.max(axis=0), [layer])


def unscaled(matrix: Floats, bias: Floats, mean: Floats, spread: Floats) -> Floats:
    """A layer fitted on standardised features, as one that reads them as they are."""
    matrix = matrix / spread[:, None]
    return np.vstack([matrix, bias - mean @ matrix])


def held_out(
    name: str, examples: list[Example], group: Callable[[Example], Hashable]
) -> list[Scores]:
    """Each example's scores from networks that saw nothing of its group."""
    fitted = {
        left_out: fit(name, [e for e in examples if group(e) != left_out])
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
        rows[bool(e.variation), e.variation or e.source].append([*held, spent, e.needs])
    print(f"\n{title}\n{'':24}questions  held at {BUDGETS}  median tokens above the floor")
    for (_, name), results in sorted(rows.items()):
        *held, spent, needs = np.array(results).T
        shares = "".join(f"{100 * h.mean():8.1f}" if needs.any() else " " * 8 for h in held)
        print(f"{name:24}{len(results):9}{shares}{np.median(spent):10.0f}", flush=True)


def save(fitted: dict[str, Network]) -> None:
    plain = {name: vars(network) for name, network in fitted.items()}
    text = json.dumps(
        plain, separators=(",", ":"), default=lambda array: array.astype(float).round(4).tolist()
    )
    WEIGHTS.write_text(text + "\n")


def main(folder: Path, embedder: Embedder) -> None:
    if not any(folder.glob("*.jsonl.gz")):
        raise SystemExit(f"{folder} holds no *.jsonl.gz files.")
    everything = list(probes(folder, embedder))
    fitted = {}
    for name, used in (("meaning", embedder), ("words", None)):
        examples = [example(p, used) for p in everything if used or not p.wordless]
        for unseen, group in (("conversations", lambda e: e.fold), ("sets", lambda e: e.source)):
            report(f"{name}: unseen {unseen}", examples, held_out(name, examples, group))
        fitted |= fit(name, examples)
    save(fitted)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Refit the recall ranker's weights.")
    parser.add_argument("folder", type=Path, help="a folder of recall cases (*.jsonl.gz)")
    main(parser.parse_args().folder, cached(LocalEmbedder()))
