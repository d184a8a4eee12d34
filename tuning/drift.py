"""Refit the drift networks, or measure them on conversations they have not seen.

    uv run --group tuning python -m tuning.drift DATA check|write

docs/drift.md describes DATA and the method.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from moorline.drift import THRESHOLD, Turn
from moorline.drift.features import BUCKETS, GROUPS, Evidence, Features, describe
from moorline.drift.network import Network, Weights, gram_weight
from moorline.drift.turn import spoken
from moorline.drift.verdict import settled
from moorline.embed.embedder import Embedder, Vectors
from moorline.embed.minilm import LocalEmbedder
from moorline.recall import Entry, Index, encode
from moorline.text.passages import split
from moorline.text.terms import terms
from moorline.text.tokens import o200k
from tuning.drift_examples import FOLDS, Example, gather
from tuning.drift_training import Batch, blend, train
from tuning.vector_cache import USUAL_FILE, cached

RANK = 48
# One member of each network sees only how the message relates to the turns before it. Style differs
# from one kind of conversation to the next, and this is the part that carries over.
RELATEDNESS, RELATEDNESS_SHARE = ("overlap", "ratios", "cosines"), 0.2
# What a stay and a shift count for, by kind or else by source. A false alarm in an assistant chat
# costs the user context, while shifts in small talk are too subtle to catch without some.
IMPORTANCE = {
    "clipped": (0.5, 0.5),
    "restated": (0.6, 0.6),
    "transplanted": (0.6, 0.6),
    "assistant": (3, 0.9),
    "chats-en": (1, 0.8),
    "chats-zh": (1, 0.8),
    "crosswoz-zh": (0.7, 0.7),
    "kdconv-zh": (0.7, 0.5),
    "tau-bench": (0.5, 0.5),
    "tiage": (1, 2.8),
}


def as_asked(texts: Sequence[str], embedder: Embedder) -> dict[str, Turn]:
    return {
        text: Turn("user", text, terms(text), vector)
        for text, vector in zip(texts, embedder.embed(texts), strict=True)
    }


def as_stored(examples: list[Example], embedder: Embedder) -> dict[str, Turn]:
    """Each earlier turn, with the vector that the recall index holds for it."""
    roles = {
        text: "user" if back % 2 else "assistant"
        for example in reversed(examples)
        for back, text in enumerate(reversed(example.history))
    }
    entries = [
        Entry(text, tuple(split(text, "message", o200k)), role) for text, role in roles.items()
    ]
    index = Index()
    index.put(enumerate(entries))
    for slot, blob in enumerate(encode(entries, embedder)):
        index.attach(slot, blob)
    return {
        entry.text: Turn(entry.role, entry.text, terms(entry.text), index.vector(slot))
        for slot, entry in enumerate(entries)
    }


@dataclass
class Table:
    examples: list[Example]
    basis: Vectors
    features: list[Features]
    ruled: np.ndarray
    """The score of each example that a rule settles, and NaN for the others."""

    def column(self, name: str) -> np.ndarray:
        return np.array([getattr(example, name) for example in self.examples])

    def batch(self, evidence: Evidence) -> Batch:
        grams = [features.grams for features in self.features]
        sizes = [len(buckets) for buckets in grams]
        values = np.repeat(np.array(list(map(gram_weight, grams)), np.float32), sizes)
        importance = [
            IMPORTANCE.get(example.kind, IMPORTANCE[example.source])[example.shift]
            for example in self.examples
        ]
        return Batch(
            np.array([features.row(evidence) for features in self.features]),
            csr_array(
                (values, np.concatenate(grams), np.cumsum([0, *sizes])), (len(grams), BUCKETS)
            ),
            self.column("shift").astype(np.float32),
            np.array(importance, np.float32),
        )


def tabulate(examples: list[Example], embedder: Embedder) -> Table:
    asked = as_asked(sorted({example.text for example in examples}), embedder)
    stored = as_stored(examples, embedder)
    spread = np.cov([turn.vector for turn in asked.values()], rowvar=False)
    basis = np.linalg.eigh(spread).eigenvectors[:, : -RANK - 1 : -1].astype(np.float32)
    features, ruled = [], []
    for example in examples:
        message = asked[example.text]
        turns = spoken([stored[text] for text in example.history])
        if example.unembedded:
            turns[0] = replace(turns[0], vector=None)
        features.append(describe(message, turns, basis))
        ruled.append((settled(message, turns) or [np.nan])[0])
    return Table(examples, basis, features, np.array(ruled))


def fit(table: Table, evidence: Evidence, chosen: np.ndarray) -> Network:
    data = table.batch(evidence)[chosen & np.isnan(table.ruled)]
    groups = table.features[0].groups
    related = [name in RELATEDNESS for name in GROUPS[evidence] for _ in groups[name]]
    plain = replace(data, rows=data.rows * related, grams=data.grams * 0)
    full = [((1 - RELATEDNESS_SHARE) / 3, train(data, 80, seed)) for seed in range(3)]
    return blend([*full, (RELATEDNESS_SHARE, train(plain, 24, 0))])


def held_out(
    table: Table, evidence: Evidence, splits: list[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """Scores for each split's test rows, from a network fitted to its training rows."""
    scores = table.ruled.copy()
    for training, test in splits:
        network = fit(table, evidence, training)
        for at in np.flatnonzero(test & np.isnan(table.ruled)):
            features = table.features[at]
            scores[at] = network.probability(features.row(evidence), features.grams)
    return scores


def by_fold(table: Table) -> list[tuple[np.ndarray, np.ndarray]]:
    folds = table.column("fold")
    return [(folds != fold, folds == fold) for fold in range(FOLDS)]


def by_source(table: Table) -> list[tuple[np.ndarray, np.ndarray]]:
    sources, hosts = table.column("source"), table.column("host")
    return [((sources != name) & (hosts != name), sources == name) for name in np.unique(sources)]


def report(title: str, table: Table, scores: np.ndarray) -> None:
    """F1 and false alarms for each set."""
    sources, scored, shifts = map(table.column, ("source", "scored", "shift"))
    print(title)
    for source in np.unique(sources):
        rows = scored & (sources == source)
        truth, said = shifts[rows], scores[rows] >= THRESHOLD
        f1 = f"{2 * (truth & said).sum() / (truth.sum() + said.sum()):.3f}" if truth.any() else "-"
        print(f"  {source:12} {f1:5} {said[~truth].mean():5.1%} of {rows.sum()} turns", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("action", choices=["check", "write"])
    parser.add_argument("--cache", type=Path, default=USUAL_FILE)
    options = parser.parse_args()
    table = tabulate(gather(options.data), cached(LocalEmbedder(), options.cache))
    if options.action == "write":
        everything = np.ones(len(table.examples), bool)
        Weights(table.basis, {name: fit(table, name, everything) for name in GROUPS}).save()
        return
    for title, splits in (("cross-validated", by_fold), ("set left out", by_source)):
        for evidence in reversed(GROUPS):
            report(f"{evidence}, {title}", table, held_out(table, evidence, splits(table)))


if __name__ == "__main__":
    main()
