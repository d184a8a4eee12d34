"""Which pieces of an entry are embedded, and how their vectors are stored.

A blob is a header (dimensions, passages, the embedder's baseline), one byte for each passage that
counts its vectors, then the vectors as signed bytes. Only their directions are kept.
"""

import struct
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from moorline.embed.embedder import Embedder, Vectors, unit
from moorline.recall.entries import Entry, Ints
from moorline.text.passages import Passage
from moorline.text.terms import sentences

_HEADER = struct.Struct("<IIf")

_SHORT_TOKENS = 100  # What the default embedder reads of one text, with room to spare.
_STRETCH_TOKENS = 50  # A longer stretch blurs the one fact that a question asks for.
_MOST_SENTENCES = 10

# Sentences with nothing in common. Their mean cosine is the embedder's idea of "unrelated".
_UNRELATED = (
    "The train to the coast leaves at noon.",
    "How do I sort a list in reverse?",
    "My sister is allergic to peanuts.",
    "Interest rates rose again last quarter.",
    "这部电影的导演是谁？",
    "明天可能会下大雨。",
    "合同第三条需要修改。",
    "我每天早上跑五公里。",
)
_baselines: dict[str, float] = {}


class Stored(NamedTuple):
    """A blob, opened. `passages` holds each passage's vectors, `dimensions` bytes apiece."""

    dimensions: int
    baseline: float
    passages: list[bytes]


def encode(entries: Sequence[Entry], embedder: Embedder) -> list[bytes]:
    """The vectors to store for each entry. A piece that several entries share is embedded once."""
    pieces = [[_pieces(entry, passage) for passage in entry.passages] for entry in entries]
    texts = list(dict.fromkeys(text for entry in pieces for passage in entry for text in passage))
    if not texts:
        return [_HEADER.pack(0, 0, 0)] * len(entries)
    vectors = embedder.embed(texts)
    peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
    packed = dict(zip(texts, np.rint(vectors * 127 / peaks).astype(np.int8), strict=True))
    baseline = _baseline(embedder)
    return [
        _HEADER.pack(vectors.shape[1], len(entry), baseline)
        + bytes(map(len, entry))
        + b"".join(packed[text].tobytes() for passage in entry for text in passage)
        for entry in pieces
    ]


def decode(blob: bytes) -> Stored:
    dimensions, count, baseline = _HEADER.unpack_from(blob)
    start = _HEADER.size + count
    passages = []
    for vectors in blob[_HEADER.size : start]:
        passages.append(blob[start : start + vectors * dimensions])
        start += vectors * dimensions
    return Stored(dimensions, baseline, passages)


def unpack(passages: Sequence[bytes], dimensions: int) -> tuple[Vectors, Vectors, Ints]:
    """All these passages' vectors, their lengths, and where each passage's first one is."""
    vectors = np.frombuffer(b"".join(passages), np.int8).reshape(-1, dimensions).astype(np.float32)
    counts = np.fromiter(map(len, passages), np.int64) // dimensions
    return vectors, np.sqrt(np.vecdot(vectors, vectors) + 1e-12), counts.cumsum() - counts


def centres(passages: Sequence[bytes], dimensions: int) -> Vectors:
    """One unit vector for each passage: the mean of its pieces."""
    vectors, lengths, firsts = unpack(passages, dimensions)
    vectors /= lengths[:, None]
    counts = np.diff(firsts, append=len(vectors))
    sums = vectors[firsts]
    for nth in range(1, counts.max()):
        longer = np.flatnonzero(counts > nth)
        sums[longer] += vectors[firsts[longer] + nth]
    return unit(sums)


def _pieces(entry: Entry, passage: Passage) -> list[str]:
    """A passage's opening first, then its parts.

    People mention things in passing, so their turns are embedded sentence by sentence. Material
    is covered in even stretches. A long reply says its subject at the start, and is most of a
    chat's text, so its opening stands for it.
    """
    text = entry.text[passage.start : passage.end]
    if passage.tokens <= _SHORT_TOKENS or entry.by_user:
        spans = sentences(text)
        step = -(-len(spans) // _MOST_SENTENCES) or 1
        groups = [spans[first : first + step] for first in range(0, len(spans), step)]
        parts = [text[group[0][0] : group[-1][1]] for group in groups]
        return [text, *parts] if len(parts) > 1 else [text]
    if not entry.material:
        return [text]
    count = min(-(-passage.tokens // _STRETCH_TOKENS), _MOST_SENTENCES)
    starts = [start for start, _ in sentences(text)]
    even = [len(text) * nth // count for nth in range(1, count)]
    cuts = {min(starts, key=lambda start: abs(start - cut), default=0) for cut in even}
    return [text[start:end] for start, end in pairwise(sorted({0, *cuts, len(text)}))]


def _baseline(embedder: Embedder) -> float:
    if embedder.name not in _baselines:
        vectors = embedder.embed(_UNRELATED)
        cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        _baselines[embedder.name] = min(float(cosines.mean()), 0.95)
    return _baselines[embedder.name]
