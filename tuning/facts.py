"""Refit the fact classifier, or measure it on wordings that it has not seen.

    uv run --group tuning python -m tuning.facts DATA check|write|test

`check` cross-validates, `write` fits the shipped weights, and `test` runs all of fact extraction
on facts_held_out.txt. DATA is as for tuning.drift. docs/memory.md describes the method.
"""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from moorline import Engine
from moorline.drift.network import gram_weight
from moorline.embed.embedder import Embedder, Vectors
from moorline.embed.minilm import LocalEmbedder
from moorline.memory.claim import FACT_CATEGORIES, is_chinese
from moorline.memory.classifier import BUCKETS, THRESHOLD, WORTH_EMBEDDING, Weights, grams
from tuning.drift_training import Batch, blend, train
from tuning.facts_examples import Example, gather, labelled
from tuning.vector_cache import cached

FOLDS, MEMBERS, WIDTH = 4, 3, 32


def fit(examples: list[Example], vectors: Vectors) -> Weights:
    buckets = [grams(example.text) for example in examples]
    values = [gram_weight(row) for row in buckets for _ in row]
    starts = np.cumsum([0, *map(len, buckets)])
    rows = csr_array((values, np.concatenate(buckets), starts), (len(examples), BUCKETS))
    standing = np.array([example.standing for example in examples])
    importance = np.array([example.importance for example in examples])
    kinds = [FACT_CATEGORIES.index(example.label) for example in examples if example.standing]
    heads = (
        LogisticRegression(C=10, max_iter=500).fit(rows, standing, importance),
        LogisticRegression(C=10, max_iter=500).fit(rows[standing], kinds, importance[standing]),
    )
    meanings = Batch(vectors, csr_array((len(examples), 1)), standing, importance)
    return Weights(
        np.vstack([head.coef_ for head in heads]).T.round(2),
        np.concatenate([head.intercept_ for head in heads]),
        blend([(1 / MEMBERS, train(meanings, WIDTH, seed)) for seed in range(MEMBERS)]),
    )


def check(examples: list[Example], vectors: Vectors) -> None:
    """The share of each label's examples that are admitted, at several thresholds."""
    folds = np.array([crc32(example.origin.encode()) % FOLDS for example in examples])
    scores = np.zeros((len(examples), 2))
    for fold in range(FOLDS):
        rest = np.flatnonzero(folds != fold)
        fitted = fit([examples[at] for at in rest], vectors[rest])
        for at in np.flatnonzero(folds == fold):
            score, _ = fitted.by_words(examples[at].text)
            scores[at] = score, fitted.with_meaning(score, vectors[at]) * (score >= WORTH_EMBEDDING)
    labels = np.array([example.label for example in examples])
    thresholds = (0.4, THRESHOLD, 0.6, 0.7)
    print("words / words and meaning, at", *thresholds)
    for label in dict.fromkeys(labels):
        shares = ((scores[labels == label] >= at).mean(axis=0) for at in thresholds)
        print(f"{label:20}", *(f"{words:6.1%} /{both:6.1%} " for words, both in shares))


def test(embedder: Embedder | str) -> None:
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("action", choices=("check", "write", "test"))
    options = parser.parse_args()
    embedder = cached(LocalEmbedder())
    if options.action == "test":
        test("none")
        test(embedder)
        return
    examples = gather(options.data)
    vectors = embedder.embed([example.text for example in examples])
    if options.action == "check":
        check(examples, vectors)
    else:
        fit(examples, vectors).save()


if __name__ == "__main__":
    main()
