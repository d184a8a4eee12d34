"""Refit the drift networks, and measure them on conversations they have not seen.

    uv run --group tuning python -m tuning.drift DATA [--check] [--write]

DATA holds the labelled sets as *.jsonl.gz; docs/drift.md describes them and the method.
"""

import argparse
import gzip
import json
import random
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from moorline.drift import LOOKBACK, THRESHOLD, Turn
from moorline.drift.cues import read
from moorline.drift.features import Evidence, inputs
from moorline.drift.network import Network, Weights
from moorline.drift.turn import spoken
from moorline.drift.verdict import settled
from moorline.text.embedding import Embedder, Vectors
from moorline.text.minilm import LocalEmbedder
from moorline.recall import Entry, Index, encode
from moorline.text.passages import split
from moorline.text.tokens import o200k
from moorline.text.terms import terms
from tests.drift import chats

FOLDS = 4
RANK = 48
MEMBERS, WIDTH, DECAY, EPOCHS = 3, 48, 0.03, 12


@dataclass(frozen=True)
class Example:
    source: str
    fold: int
    history: Sequence[str]
    text: str
    shift: bool
    kind: str = ""
    unembedded: int = 0
    scored: bool = True


def conversations(folder: Path) -> dict[str, list[list[dict]]]:
    sets = {}
    for path in sorted(folder.glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            sets[path.name.split(".")[0]] = [json.loads(line)["turns"] for line in lines]
    return sets


def labelled(sets: dict[str, list[list[dict]]]) -> Iterator[Example]:
    for source, cases in sets.items():
        for number, turns in enumerate(cases):
            texts = [turn["content"] for turn in turns]
            for at, turn in enumerate(turns):
                if "shift" in turn:
                    history = texts[max(at - LOOKBACK, 0) : at]
                    yield Example(source, number % FOLDS, history, texts[at], turn["shift"])


def spliced(public: list[Example], rng: random.Random) -> Iterator[Example]:
    """The project's own chats, and their free-standing lines after the public histories."""
    for language in ("en", "zh"):
        for fold in range(FOLDS):
            part = chats.load(language).part(fold, FOLDS)
            source = f"chats-{language}"
            for probe in chats.probes(part, rng, rounds=3):
                yield Example(source, fold, probe.history, probe.text, probe.shift, probe.kind)
            hosts = [
                example
                for example in public
                if example.fold == fold and example.text.isascii() == (language == "en")
            ]
            lines = [(text, False, "generic follow-up") for text in part.follow_ups]
            lines += [(text, True, "abrupt question") for text in part.questions]
            lines += [(chats.announce(part, rng), True, "announced question") for _ in range(4)]
            for text, shift, kind in lines * 6:
                host = rng.choice(hosts)
                yield Example(f"{source}+{host.source}", fold, host.history, text, shift, kind)


def embedded(examples: list[Example], embedder: Embedder) -> tuple[dict[str, Turn], ...]:
    """Each text as a new message, and as the recall index holds it once it is stored."""
    asked = sorted({example.text for example in examples})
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
    return (
        {
            text: Turn("user", text, terms(text), vector)
            for text, vector in zip(asked, embedder.embed(asked), strict=True)
        },
        {
            entry.text: Turn(entry.role, entry.text, terms(entry.text), index.vector(slot))
            for slot, entry in enumerate(entries)
        },
    )


def degraded(examples: list[Example], rng: random.Random) -> Iterator[Example]:
    """Copies for training only: a young conversation, no replies, a reply not yet embedded."""
    for example in rng.sample(examples, len(examples) // 3):
        history = example.history
        change = rng.choice(
            [
                {"history": history[-rng.choice((2, 4)) :]},
                {"history": history[-2::-2][::-1] or history},
                {"unembedded": 1},
            ]
        )
        yield replace(example, scored=False, **change)


@dataclass
class Table:
    """The examples as arrays. `features` has a row for each example, settled by rule or not."""

    examples: list[Example]
    features: dict[Evidence, Vectors]
    ruled: np.ndarray

    def column(self, name: str) -> np.ndarray:
        return np.array([getattr(example, name) for example in self.examples])


def tabulate(
    examples: list[Example], asked: dict[str, Turn], stored: dict[str, Turn], basis: Vectors
) -> Table:
    kept, rows, ruled = [], [], []
    for example in examples:
        message = asked[example.text]
        turns = spoken([stored[text] for text in example.history])
        if example.unembedded:
            turns[0] = replace(turns[0], vector=None)
        wording = read(message.text)
        evidence, row = inputs(message, wording, turns, basis)
        if evidence == "minilm":
            kept.append(example)
            rows.append(row)
            ruled.append((settled(wording, turns) or [np.nan])[0])
    # Each kind of evidence extends the one before, so the poorer ones are prefixes of a row.
    widths = {
        "words": len(inputs(replace(message, vector=None), wording, [message], None)[1]),
        "vectors": len(inputs(message, wording, [message], None)[1]),
        "minilm": len(rows[0]),
    }
    matrix = np.array(rows)
    return Table(kept, {name: matrix[:, :width] for name, width in widths.items()}, np.array(ruled))


def importance(examples: list[Example]) -> np.ndarray:
    """Each source counts about the same, and its rare shifts are weighted up part of the way."""
    groups = [(example.source.partition("+")[0], example.shift) for example in examples]
    sizes = Counter(groups)
    weights = []
    for source, shift in groups:
        stays, shifts = sizes[source, False], sizes[source, True]
        balance = (stays / shifts) ** 0.5 if shift else 1
        if source.startswith("chats"):
            balance = 0.3 if shift else 0.6
        weights.append(balance / (stays + shifts) ** 0.5)
    return np.array(weights) / np.mean(weights)


def fit(table: Table, evidence: Evidence, chosen: np.ndarray) -> Network:
    """Several networks side by side in one, so that it gives the mean of their log odds."""
    chosen = chosen & np.isnan(table.ruled)
    features, shifts = table.features[evidence][chosen], table.column("shift")[chosen]
    weights = importance([table.examples[at] for at in np.flatnonzero(chosen)])
    scaler = StandardScaler().fit(features)
    hidden, output, bias = [], [], 0.0
    for seed in range(MEMBERS):
        member = MLPClassifier(
            (WIDTH,), alpha=DECAY, max_iter=EPOCHS, batch_size=256, random_state=seed,
            learning_rate_init=0.002,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            member.fit(scaler.transform(features), shifts, sample_weight=weights)
        first = member.coefs_[0] / scaler.scale_[:, None]
        hidden.append(np.vstack([first, member.intercepts_[0] - scaler.mean_ @ first]))
        output += list(member.coefs_[1][:, 0])
        bias += member.intercepts_[1][0]
    return Network(
        np.hstack(hidden).astype(np.float32), np.array([*output, bias], np.float32) / MEMBERS
    )


def held_out(table: Table, evidence: Evidence, splits: list[tuple[np.ndarray, np.ndarray]]):
    """Scores for each split's test rows, from a network fitted to its training rows."""
    scores = np.zeros(len(table.examples))
    for train, test in splits:
        network = fit(table, evidence, train)
        scores[test] = [network.probability(row) for row in table.features[evidence][test]]
    return np.where(np.isnan(table.ruled), scores, table.ruled)


def by_fold(table: Table) -> list[tuple[np.ndarray, np.ndarray]]:
    folds = table.column("fold")
    return [(folds != fold, folds == fold) for fold in range(FOLDS)]


def by_source(table: Table) -> list[tuple[np.ndarray, np.ndarray]]:
    sources = table.column("source")
    names = sorted({source.partition("+")[0] for source in sources})
    return [(np.char.find(sources, name) < 0, np.char.startswith(sources, name)) for name in names]


def report(title: str, table: Table, scores: np.ndarray) -> None:
    sources = np.array([source.partition("+")[0] for source in table.column("source")])
    scored, shifts, flagged = table.column("scored"), table.column("shift"), scores >= THRESHOLD
    cells = []
    for source in sorted(set(sources)):
        rows = scored & (sources == source)
        truth, said = shifts[rows], flagged[rows]
        f1 = 2 * (truth & said).sum() / (truth.sum() + said.sum())
        cells.append(f"{source} {f1:.3f} ({said[~truth].mean():.1%})")
    print(f"{title:28}", " | ".join(cells), flush=True)
