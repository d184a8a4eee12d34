"""How the words of a query match every visible passage."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from moorline.recall.entries import Floats, Query, Voice
from moorline.recall.index import rarity, saturation
from moorline.recall.view import View
from moorline.text.terms import terms, words

_MOST_TERMS = 64  # One bit of a mask each.
_MOST_LOOKED_UP = 192
_READ_CHARACTERS = 2000
_HINT_WEIGHT = 0.4
_BITS = np.uint64(1) << np.arange(_MOST_TERMS, dtype=np.uint64)
_BYTE_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")


class Match:
    """BM25 for each position, and a mask of which of the weighted `terms` it holds."""

    def __init__(self, view: View, wanted: Mapping[str, float]) -> None:
        asked = sorted(wanted, key=wanted.__getitem__, reverse=True)[:_MOST_LOOKED_UP]
        numbers, positions, times = view.find(asked)
        holders = np.bincount(numbers, minlength=len(asked))
        # In a short history every word looks rare, or common: judge as if it were longer.
        rows = view.size + 30
        weights = rarity(np.maximum(holders, 1), rows) / np.log(rows)
        weights *= np.array([wanted[term] for term in asked])
        self.asked = float(weights.sum())
        """The weight of all the terms, of which a rare one has about 1."""

        kept = np.argsort(-weights * (holders > 0))[: min(np.count_nonzero(holders), _MOST_TERMS)]
        self.terms = [asked[number] for number in kept]
        self.weights = weights[kept]
        bits = np.zeros(len(asked), np.uint64)
        bits[kept] = _BITS[: len(kept)]
        self.masks = np.zeros(view.size, np.uint64)
        np.add.at(self.masks, positions, bits[numbers])
        lengths = view.length[positions] / max(view.length.mean(), 1)
        worth = weights[numbers] * saturation(times, lengths)
        self.scores = np.bincount(positions, worth, view.size).astype(np.float32)

        by_byte = np.pad(self.weights, (0, -len(kept) % 8)).reshape(-1, 8)
        self._weight_of_byte = (by_byte @ _BYTE_BITS.T).astype(np.float32)

    def weigh(self, masks: NDArray[np.uint64]) -> Floats:
        """The summed weight of the terms in each mask."""
        total = np.zeros(masks.shape, np.float32)
        for byte, table in enumerate(self._weight_of_byte):
            total += table[(masks >> np.uint64(8 * byte)).astype(np.uint8)]
        return total


def gist(text: str) -> str:
    """Both ends of a long message: the request stands before or after what was pasted."""
    half = _READ_CHARACTERS // 2
    return text if len(text) <= _READ_CHARACTERS else f"{text[:half]}\n{text[-half:]}"


def wanted_terms(query: Query) -> dict[str, float]:
    """The query's terms, weighted by how much each can say before any history is seen."""
    own, hinted = _specificity(gist(query.text)), _specificity(gist(query.hint))
    # However long the hint, it does not outweigh the question.
    share = max(sum(own.values()), 3) / max(sum(hinted.values()), 1)
    return {term: weight * min(_HINT_WEIGHT, share) for term, weight in hinted.items()} | own


def telling_terms(view: View, positions: list[int], known: Mapping[str, float]) -> dict[str, float]:
    """What the passages at `positions` say beyond the `known` terms, for a second search."""
    found: Counter[str] = Counter()
    for position in positions:
        entry, number = view.passage(position)
        found.update(dict.fromkeys(entry.passages[number].terms[:240].split(), 1))
    fresh = [term for term in found if len(term) > 1 and term not in known]
    return {term: float(found[term]) for term in fresh[:_MOST_TERMS]}


def ongoing_terms(view: View, query: Query) -> dict[str, float]:
    """What the conversation has lately been about. The user's newest words count most."""
    weights: dict[str, float] = {}
    for age, position in enumerate(view.recent[::-1].tolist()):
        entry, number = view.passage(position)
        weight = 0.8**age * (1 if entry.voice is Voice.USER else 0.5)
        for term in entry.passages[number].terms[:100].split():
            weights[term] = max(weight, weights.get(term, 0))
    return weights | dict.fromkeys(terms(gist(query.hint)), 1)


def _specificity(text: str) -> dict[str, float]:
    whole = set(words(text))
    weights = {}
    for term in terms(text):
        if term.isascii():
            weights[term] = min(0.5 + 0.1 * len(term), 1.1)
        elif len(term) == 1:
            weights[term] = 0.4
        else:
            weights[term] = 1.0 if term in whole else 0.5  # Two characters across a word's edge.
    return weights
