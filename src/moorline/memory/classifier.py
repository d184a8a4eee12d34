"""Judges whether a statement is a standing one, whatever its wording."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations, pairwise
from pathlib import Path
from zlib import crc32

import numpy as np

from moorline.embed.embedder import Embedder, Vectors
from moorline.embed.minilm import LocalEmbedder
from moorline.errors import ModelError
from moorline.memory.claim import FACT_CATEGORIES
from moorline.memory.grammars.word_classes import CLASSES_OF
from moorline.text.terms import fold
from moorline.text.weights import Weights, read_weights

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
BUCKETS = 1 << 16
THRESHOLD = 0.5
WORTH_EMBEDDING = 0.04
"""A statement that scores less on its words alone is dismissed, which spares embedding most."""

NAMES = {
    # It gives the log odds of a standing statement, then of each category.
    "words": (
        f"{BUCKETS} buckets",
        *(f"class {name}" for name in sorted(set().union(*CLASSES_OF.values()))),
        *(f"odds of {name}" for name in ("standing", *FACT_CATEGORIES)),
    ),
    "meaning": tuple(f"minilm {dimension}" for dimension in range(384)),
}

_TOKEN = re.compile(r"[a-z]+(?:['-][a-z]+)?|\d+|[^\s.。!]")
_STEM = 6
_NO_COLUMNS = np.empty(0, np.float32)


@cache
def weights() -> Weights:
    return read_weights(WEIGHTS_FILE, NAMES)


def by_words(fitted: Weights, text: str) -> tuple[float, str]:
    """The probability that `text` is standing, and its category if it is."""
    odds = fitted.networks["words"].log_odds(_NO_COLUMNS, grams(text))
    return float(1 + np.tanh(odds[0] / 2)) / 2, FACT_CATEGORIES[odds[1:].argmax()]


def with_meaning(fitted: Weights, by_words: float, vector: Vectors) -> float:
    """The probability whose log odds are the mean of the two judges'."""
    by_meaning = fitted.networks["meaning"].probability(vector)
    standing, passing = by_words * by_meaning, (1 - by_words) * (1 - by_meaning)
    return float(standing**0.5 / (standing**0.5 + passing**0.5 or 1))


def categories(texts: Sequence[str], embedder: Embedder | None) -> dict[str, str]:
    """The category of each text that is standing. It may embed, so never call it under a lock."""
    judged = {text: by_words(weights(), text) for text in texts}
    scores = {text: score for text, (score, _) in judged.items() if score >= WORTH_EMBEDDING}
    if scores and embedder and embedder.name == LocalEmbedder.name and embedder.ready:
        with suppress(ModelError):
            for text, vector in zip(list(scores), embedder.embed(list(scores)), strict=True):
                scores[text] = with_meaning(weights(), scores[text], vector)
    return {text: judged[text][1] for text, score in scores.items() if score >= THRESHOLD}


def grams(text: str) -> list[int]:
    """The buckets of a text's words (characters, in Chinese), their classes, and pairs of both."""
    tokens = ["0" if token.isdigit() else token for token in _TOKEN.findall(fold(text))]
    stems = ["^", *(token[:_STEM] for token in tokens), "$"]
    found = {*stems, *map(" ".join, pairwise(stems)), f"length {len(tokens).bit_length()}"}
    classes: list[str] = []
    for at, token in enumerate(tokens):
        spans = (1,) if token.isascii() else (1, 2, 3)
        for word in dict.fromkeys("".join(tokens[at : at + span]) for span in spans):
            for name in CLASSES_OF.get(word, ()):
                classes.append(name)
                found.add(f"{stems[at]} {name}")
    found.update(classes, map(">".join, pairwise(["^", *classes])))
    found.update(map("&".join, combinations(sorted(set(classes)), 2)))
    return sorted({crc32(gram.encode(errors="replace")) % BUCKETS for gram in found})
