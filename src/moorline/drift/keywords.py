"""The few words that say what some texts are about, fit to show to a person."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from moorline.drift.cues import VAGUE_TERMS, reach
from moorline.text.terms import terms

_OPENING = 200
_LONGEST_WORD = 24
_TOKEN = re.compile(r"([\u4e00-\u9fff]+)|[^\W\u4e00-\u9fff]+(?:['’][a-z]+|\+\+|#)?|[.!?。！？\n]")
_SENTENCE_ENDS = frozenset(".!?。！？\n")
_BEFORE_NOUNS = frozenset(
    ("a", "an", "the", "my", "our", "your", "some", "of", "for", "about", "in", "on", "with")
)
_BEFORE_VERBS = frozenset(
    ("to", "i", "you", "we", "it", "can", "could", "will", "should", "please", "i'm", "been", "me")
)
# By the first letter of jieba's part of speech: nouns, idioms, abbreviations, verbs, adjectives.
_CHINESE_WEIGHTS = {"n": 1.5, "i": 1.3, "j": 1.3, "l": 1.1, "v": 1.1, "x": 0.9, "t": 0.8, "a": 0.6}


class _Word(NamedTuple):
    spelling: str
    start: int
    weight: float


def keywords(texts: Iterable[str], limit: int, known: Set[str] = frozenset()) -> list[str]:
    """Up to `limit` words whose terms are not `known`, in order, with neighbours as one phrase.

    Likely nouns, words that recur, and the first text count most.
    """
    scores: dict[str, float] = {}
    first: dict[str, tuple[int, _Word]] = {}
    for rank, text in enumerate(texts):
        seen = set()
        for word in _words(text):
            if word.weight and (key := _key(word.spelling)) and key not in known:
                share = (0.4 if rank else 1) * (0.3 if key in seen else 1)
                scores[key] = scores.get(key, 0) + share * word.weight
                first.setdefault(key, (rank, word))
                seen.add(key)
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
    phrases: list[str] = []
    end = None
    for rank, word in (first[key] for key in first if key in best):
        if end == (rank, word.start):
            phrases[-1] += word.spelling
        else:
            phrases.append(word.spelling)
        end = rank, word.start + len(word.spelling)
    return phrases


def _words(text: str) -> Iterator[_Word]:
    """The words of the opening of `text`. People name their subject early, so later ones fade."""
    previous, opening = ".", reach(text, _OPENING)
    for match in _TOKEN.finditer(text, 0, opening + _LONGEST_WORD):
        token, start = match[0], match.start()
        if start >= opening:
            return
        fading = 1 - start / opening / 2
        if match[1]:
            for spelling, weight in _chinese(token):
                yield _Word(spelling, start, weight * fading)
                start += len(spelling)
        elif len(token) > 1:
            yield _Word(token, start, _noun_likeness(token, previous) * fading)
        previous = token.lower()


def _chinese(run: str) -> Iterator[tuple[str, float]]:
    import rjieba  # Loads its dictionary, which English text never needs.

    tagged = rjieba.tag(run, hmm=False)
    for loose, group in groupby(tagged, lambda pair: len(pair[0]) == 1 and bool(_key(pair[0]))):
        pairs = list(group)
        if loose and len(pairs) > 1:  # Probably one word that the dictionary lacks.
            yield "".join(word for word, _ in pairs), 1.1
            continue
        for word, part in pairs:
            size = 1 + min(len(word), 4) / 20 if len(word) > 1 else 0.6 * part.startswith("n")
            yield word, _CHINESE_WEIGHTS.get(part[0], 0.3) * size


def _noun_likeness(word: str, previous: str) -> float:
    opens = previous in _SENTENCE_ENDS
    if not word[1:].islower() or (word[0].isupper() and not opens):
        return 1.8
    weight = 1 + min(len(word), 8) / 40
    if previous in _BEFORE_VERBS or word.endswith(("ly", "ed")):
        return weight * 0.6
    if previous in _BEFORE_NOUNS or _key(previous):
        weight *= 1.25
    return weight * 0.75 if word.endswith("ing") else weight


@lru_cache(maxsize=1 << 14)
def _key(word: str) -> str:
    """The search term that stands for `word`, or "" if it says nothing of a subject."""
    if len(word) > _LONGEST_WORD or not word[0].isalpha():
        return ""
    return next((term for term in terms(word)[:1] if term not in VAGUE_TERMS), "")
