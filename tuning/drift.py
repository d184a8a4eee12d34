"""Fits the drift networks, and measures them on conversations that they have not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from moorline.drift import THRESHOLD, Turn
from moorline.drift.features import (
    BUCKETS,
    COLUMNS,
    DIRECTIONS,
    GROUPS,
    NAMES,
    Evidence,
    Features,
    describe,
)
from moorline.drift.turn import spoken
from moorline.drift.verdict import settled
from moorline.embed.embedder import Embedder, Vectors
from moorline.recall import Entry, Index, encode
from moorline.text.passages import split
from moorline.text.terms import terms
from moorline.text.tokens import o200k
from moorline.text.weights import Network, Weights
from tuning.drift_examples import FOLDS, Example, gather
from tuning.sets import Data
from tuning.training import Lessons, Recipe, blend, train

FULL, PLAIN = Recipe(members=3, units=80, buckets=BUCKETS), Recipe(members=1, units=24)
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

    def lessons(self, evidence: Evidence, chosen: np.ndarray) -> Lessons:
        """The chosen examples, less those that a rule settles."""
        kept = np.flatnonzero(chosen & np.isnan(self.ruled))
        importance = [
            IMPORTANCE.get(example.kind, IMPORTANCE[example.source])[example.shift]
            for example in self.examples
        ]
        return Lessons(
            NAMES[evidence],
            np.array([self.features[at].row(evidence) for at in kept]),
            self.column("shift")[kept],
            np.array(importance)[kept],
            [self.features[at].grams for at in kept],
        )


def tabulate(examples: list[Example], embedder: Embedder) -> Table:
    asked = as_asked(sorted({example.text for example in examples}), embedder)
    stored = as_stored(examples, embedder)
    spread = np.cov([turn.vector for turn in asked.values()], rowvar=False)
    basis = np.linalg.eigh(spread).eigenvectors[:, : -DIRECTIONS - 1 : -1].astype(np.float32)
    features, ruled = [], []
    for example in examples:
        message = asked[example.text]
        turns = spoken([stored[text] for text in example.history])
        if example.unembedded:
            turns[0] = replace(turns[0], vector=None)
        features.append(describe(message, turns, basis))
        ruled.append((settled(message, turns) or [np.nan])[0])
    return Table(examples, basis, features, np.array(ruled))


def fit(table: Table, evidence: Evidence, chosen: np.ndarray, seed: int) -> Network:
    lessons = table.lessons(evidence, chosen)
    related = [name in RELATEDNESS for name in GROUPS[evidence] for _ in COLUMNS[name]]
    plain = train(replace(lessons, rows=lessons.rows * related, grams=()), PLAIN, seed)
    return blend([(1 - RELATEDNESS_SHARE, train(lessons, FULL, seed)), (RELATEDNESS_SHARE, plain)])


def held_out(
    table: Table, evidence: Evidence, splits: list[tuple[np.ndarray, np.ndarray]], seed: int
) -> np.ndarray:
    """Scores for each split's test rows, from a network fitted to its training rows."""
    scores = table.ruled.copy()
    for training, test in splits:
        network = fit(table, evidence, training, seed)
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


def refit(data: Data, embedder: Embedder, seed: int) -> Weights:
    table = tabulate(gather(data), embedder)
    everything = np.ones(len(table.examples), bool)
    networks = {evidence: fit(table, evidence, everything, seed) for evidence in GROUPS}
    return Weights(networks, seed, data.fitted_on, arrays={"basis": table.basis})


def check(data: Data, embedder: Embedder, seed: int) -> None:
    table = tabulate(gather(data), embedder)
    for title, splits in (("cross-validated", by_fold), ("set left out", by_source)):
        for evidence in reversed(GROUPS):
            report(f"{evidence}, {title}", table, held_out(table, evidence, splits(table), seed))
