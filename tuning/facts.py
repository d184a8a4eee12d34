"""Fits the fact classifier, and measures it on wordings that it has not seen."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

import numpy as np

from moorline import Engine
from moorline.embed.embedder import Embedder, Vectors
from moorline.memory.claim import FACT_CATEGORIES, is_chinese
from moorline.memory.classifier import (
    BUCKETS,
    NAMES,
    THRESHOLD,
    WORTH_EMBEDDING,
    by_words,
    grams,
    with_meaning,
)
from moorline.text.weights import Network, Weights
from tuning.facts_examples import Example, gather, labelled
from tuning.sets import Data
from tuning.training import Lessons, Recipe, train

FOLDS = 4
WORDS = Recipe(members=1, units=0, rate=0.02, decay=0, buckets=BUCKETS, bucket_penalty=7e-6)
MEANING = Recipe(members=3, units=32)


def fit(examples: list[Example], vectors: Vectors, seed: int) -> dict[str, Network]:
    facts = [example for example in examples if example.standing]
    standing = np.array([example.standing for example in examples])
    importance = np.array([example.importance for example in examples])
    heads = [
        fit_words(examples, standing, seed),
        *(fit_words(facts, [e.label == kind for e in facts], seed) for kind in FACT_CATEGORIES),
    ]
    return {
        "words": Network(
            NAMES["words"],
            np.column_stack([head.output for head in heads]),
            # Rounding costs nothing in accuracy, and lets the file compress.
            buckets=np.column_stack([head.buckets for head in heads]).round(2),
        ),
        "meaning": train(Lessons(NAMES["meaning"], vectors, standing, importance), MEANING, seed),
    }


def fit_words(examples: list[Example], labels: Sequence[bool], seed: int) -> Network:
    lessons = Lessons(
        NAMES["words"],
        np.empty((len(examples), 0), np.float32),
        np.array(labels),
        np.array([example.importance for example in examples]),
        [grams(example.text) for example in examples],
    )
    return train(lessons, WORDS, seed)


def cross_validate(examples: list[Example], vectors: Vectors, seed: int) -> None:
    """The share of each label's examples that are admitted, at several thresholds."""
    folds = np.array([crc32(example.origin.encode()) % FOLDS for example in examples])
    scores = np.zeros((len(examples), 2))
    for fold in range(FOLDS):
        rest = np.flatnonzero(folds != fold)
        fitted = Weights(fit([examples[at] for at in rest], vectors[rest], seed), seed, {})
        for at in np.flatnonzero(folds == fold):
            score, _ = by_words(fitted, examples[at].text)
            scores[at] = (
                score,
                with_meaning(fitted, score, vectors[at]) * (score >= WORTH_EMBEDDING),
            )
    labels = np.array([example.label for example in examples])
    thresholds = (0.4, THRESHOLD, 0.6, 0.7)
    print("words / words and meaning, at", *thresholds)
    for label in dict.fromkeys(labels):
        shares = ((scores[labels == label] >= at).mean(axis=0) for at in thresholds)
        print(f"{label:20}", *(f"{words:6.1%} /{both:6.1%} " for words, both in shares))


def score_shipped(embedder: Embedder | str) -> None:
    """All of fact extraction, with the shipped weights, on messages that are never fitted on."""
    admitted: Counter[tuple[str, str]] = Counter()
    seen: Counter[tuple[str, str]] = Counter()
    with TemporaryDirectory() as folder, Engine(Path(folder, "db"), embedder=embedder) as engine:
        for number, (label, text) in enumerate(labelled("facts_held_out.txt")):
            chat = engine.session(str(number))
            chat.add("user", text)
            engine.wait()
            kind = label, "zh" if is_chinese(text) else "en"
            seen[kind] += 1
            admitted[kind] += bool(chat.memory.facts())
    print(*(f"{' '.join(kind)}: {admitted[kind]}/{seen[kind]}" for kind in seen), sep=", ")


def refit(data: Data, embedder: Embedder, seed: int) -> Weights:
    examples = gather(data)
    vectors = embedder.embed([example.text for example in examples])
    return Weights(fit(examples, vectors, seed), seed, data.fitted_on)


def check(data: Data, embedder: Embedder, seed: int) -> None:
    examples = gather(data)
    cross_validate(examples, embedder.embed([example.text for example in examples]), seed)
    print("shipped weights on facts_held_out.txt, by words and then with meaning")
    score_shipped("none")
    score_shipped(embedder)
