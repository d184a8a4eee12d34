"""A tiny seeded data folder, and an embedder that needs no model."""

import gzip
import json
import random
from zlib import crc32

import numpy as np

from moorline.embed.embedder import FunctionEmbedder
from moorline.text.terms import terms

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


def _bag(texts):
    vectors = np.full((len(texts), 384), 0.01)
    for vector, text in zip(vectors, texts, strict=True):
        for term in terms(text):
            vector[crc32(term.encode()) % 384] += 1
    return vectors


EMBEDDER = FunctionEmbedder(_bag, "bag of terms")


def subject(rng):
    return ["".join(rng.sample(SYLLABLES, 3)) for _ in range(5)]


def sentence(words, rng):
    return "The {} is near the {} and the {}.".format(*rng.sample(words, 3))


def chat(rng, topics):
    """Four turns on each of some made-up subjects."""
    turns = []
    for _ in range(topics):
        words = subject(rng)
        for at in range(2):
            turns.append({"role": "user", "content": sentence(words, rng), "shift": at == 0})
            turns.append({"role": "assistant", "content": sentence(words, rng)})
    return turns


def recall_case(rng):
    subjects = [subject(rng) for _ in range(20)]
    history = [
        {"role": ("user", "assistant")[at % 2], "content": " ".join(words), "at": "2025-03-01"}
        for at, words in enumerate(subjects)
    ]
    probes = [
        {"question": "What about {} and {}?".format(*subjects[at]), "need": [at]}
        for at in rng.sample(range(20), 8)
    ]
    return {"history": history, "probes": probes}


def write(folder, name, cases):
    path = folder / f"{name}.jsonl.gz"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, cases)).encode()))


def fill(folder):
    rng = random.Random(0)
    for name in ("assistant", "crosswoz-zh", "kdconv-zh", "tiage"):
        write(folder, f"drift/{name}", [{"turns": chat(rng, 3)} for _ in range(4)])
    write(folder, "agents/tau-bench", [{"messages": chat(rng, 1)} for _ in range(4)])
    for name in ("longmemeval", "scenarios"):
        write(folder, f"recall/{name}", [recall_case(rng) for _ in range(2)])
