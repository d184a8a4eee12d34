"""Refit the recall ranker's weights, and print cross-validated figures.

    uv run --group tuning python -m tuning.recall DATA_FOLDER

The folder holds recall cases as *.jsonl.gz, in the format that `moorline eval` reads.
"""

import argparse
import json
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from moorline.recall import FLOOR, Query
from moorline.recall.entries import Floats
from moorline.recall.evidence import Evidence
from moorline.recall.network import WEIGHTS, Network, tabulate
from moorline.recall.ranking import LINE_TOKENS, worth
from moorline.recall.view import View
from moorline.text.embedding import Embedder
from moorline.text.minilm import LocalEmbedder
from tuning.recall_cases import Probe, probes

BUDGETS = (820, 1700)
DAY_TOKENS = 8
MEMBERS, UNITS, EPOCHS, PENALTY = 3, 24, 12, 0.02
VARIATION_WEIGHTS = {"": 1.0, "a day": 0.1, "a reply": 0.3, "no shared words": 0.3}


@dataclass
class Example:
    """One question's shortlist: a row of features, a label and a cost for each passage."""

    source: str
    variation: str
    kind: str
    fold: int
    needs: int
    features: list[str]
    table: Floats
    needed: np.ndarray
    tokens: np.ndarray
    days: np.ndarray


def example(probe: Probe, embedder: Embedder | None) -> Example:
    vector = embedder.embed([probe.question])[0] if embedder else None
    view = View([probe.scope])
    if probe.wordless:
        # As if it were asked in another language: its terms exist, and none is in the history.
        view.find = lambda terms: View.find(view, [f"{term}?" for term in terms])
    evidence = Evidence(Query(probe.question, vector, probe.now), view)
    features = evidence.word_features() | (evidence.meaning_features() if embedder else {})
    chosen = evidence.chosen
    return Example(
        probe.source,
        probe.variation,
        probe.kind,
        probe.fold,
        len(probe.need),
        list(features),
        tabulate(features, list(features), len(chosen)),
        np.array([(slot, passage) in probe.need for _, slot, passage in view.locate(chosen)]),
        view.tokens[chosen],
        np.nan_to_num(view.time[chosen]).astype(int),
    )


def fit(examples: list[Example]) -> Network:
    """Several small networks, averaged by setting their hidden units side by side."""
    sizes = Counter(e.source for e in examples if not e.variation)
    # A large set counts for more than a small one, but not in proportion.
    shares = {source: (max(sizes.values()) / size) ** 0.5 for source, size in sizes.items()}
    weights = np.concatenate(
        [
            np.full(len(e.needed), VARIATION_WEIGHTS.get(e.variation, 0.5) * shares[e.source])
            for e in examples
        ]
    )
    table = np.concatenate([e.table for e in examples])
    needed = np.concatenate([e.needed for e in examples])
    mean, spread = table.mean(axis=0), np.maximum(table.std(axis=0), 0.1)

    members, kept_share = [], 0.15
    for seed in range(MEMBERS):
        # Each member sees every needed passage and its own sample of the rest.
        kept = needed | (np.random.default_rng(seed).random(len(needed)) < kept_share)
        member = MLPClassifier(
            (UNITS,),
            alpha=PENALTY,
            batch_size=512,
            learning_rate_init=0.002,
            max_iter=EPOCHS,
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            sample_weights = (weights[kept] / weights.mean()).astype(np.float32)
            member.fit((table[kept] - mean) / spread, needed[kept], sample_weight=sample_weights)
        members.append(member)

    hidden = np.hstack([member.coefs_[0] for member in members]) / spread[:, None]
    return Network(
        examples[0].features,
        table.min(axis=0),
        table.max(axis=0),
        hidden,
        np.hstack([member.intercepts_[0] for member in members]) - mean @ hidden,
        np.hstack([member.coefs_[1][:, 0] for member in members]) / MEMBERS,
        np.mean([member.intercepts_[1] for member in members]) + np.log(kept_share),
    )


def held_out(examples: list[Example], group: Callable[[Example], Hashable]) -> list[Floats]:
    """Each example's scores from a network that saw nothing of its group."""
    fitted = {
        left_out: fit([e for e in examples if group(e) != left_out])
        for left_out in set(map(group, examples))
    }
    return [fitted[group(e)](e.table) for e in examples]


def holds(example: Example, scores: Floats, budget: int) -> bool:
    """Whether packing the hits in order, as assembly does, takes in every needed passage."""
    found, days = 0, {0}
    for at in np.argsort(-worth(scores, example.tokens)):
        cost = example.tokens[at] + LINE_TOKENS + DAY_TOKENS * (example.days[at] not in days)
        if scores[at] >= FLOOR and cost <= budget:
            budget -= cost
            days.add(example.days[at])
            found += example.needed[at]
    return found == example.needs


def report(title: str, examples: list[Example], scores: Iterable[Floats]) -> None:
    rows = defaultdict(list)
    for e, scored in zip(examples, scores, strict=True):
        spent = (e.tokens + LINE_TOKENS)[scored >= FLOOR].sum()
        held = [holds(e, scored, budget) for budget in BUDGETS]
        rows[bool(e.variation), e.variation or e.source].append([*held, spent, e.needs])
    print(f"\n{title}\n{'':24}questions  held at {BUDGETS}  median tokens above the floor")
    for (_, name), results in sorted(rows.items()):
        *held, spent, needs = np.array(results).T
        shares = "".join(f"{100 * h.mean():8.1f}" if needs.any() else " " * 8 for h in held)
        print(f"{name:24}{len(results):9}{shares}{np.median(spent):10.0f}")


def save(fitted: dict[str, Network]) -> None:
    def rounded(values: Floats) -> object:
        return np.asarray(values, float).round(4).tolist()

    plain = {
        name: {key: v if key == "features" else rounded(v) for key, v in vars(network).items()}
        for name, network in fitted.items()
    }
    WEIGHTS.write_text(json.dumps(plain, separators=(",", ":")) + "\n")


def main(folder: Path, embedder: Embedder) -> None:
    everything = list(probes(folder, embedder))
    if not everything:
        raise SystemExit(f"{folder} holds no *.jsonl.gz files.")
    fitted = {}
    for name, used in (("meaning", embedder), ("words", None)):
        examples = [example(p, used) for p in everything if used or not p.wordless]
        report(f"{name}: unseen conversations", examples, held_out(examples, lambda e: e.fold))
        report(f"{name}: unseen sets", examples, held_out(examples, lambda e: e.source))
        fitted[name] = fit(examples)
    save(fitted)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Refit the recall ranker's weights.")
    parser.add_argument("folder", type=Path, help="a folder of recall cases (*.jsonl.gz)")
    main(parser.parse_args().folder, LocalEmbedder())
