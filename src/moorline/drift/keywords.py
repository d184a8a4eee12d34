"""The few words that say what some texts are about, fit to show to a person."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from moorline.drift.cues import VAGUE_TERMS, edges
from moorline.text.terms import fold, terms, words

_LONGEST_WORD = 24
_OPENING = 200
_HAN_GAP = re.compile(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")


def keywords(texts: Iterable[str], limit: int) -> str:
    """Up to `limit` words, in order of appearance. Words used again and early texts count most."""
    scores: dict[str, float] = {}
    spellings: dict[str, str] = {}
    for rank, text in enumerate(texts):
        uses: Counter[str] = Counter()
        for key, spelling in _candidates(text[:_OPENING] if rank else edges(text)):
            uses[key] += 1
            spellings.setdefault(key, spelling)
        for key, count in uses.items():
            weight = (1.5 if count > 1 else 1) * (0.6 if rank else 1)
            scores[key] = scores.get(key, 0) + weight * _specificity(spellings[key])
    best = set(sorted(scores, key=scores.__getitem__, reverse=True)[:limit])
    return _HAN_GAP.sub("", " ".join(spellings[key] for key in scores if key in best))


def _candidates(text: str) -> Iterator[tuple[str, str]]:
    """Each content word's search term, and the word as it was written."""
    folded = fold(text)
    written = text if len(folded) == len(text) else folded
    at = 0
    for word in words(text):
        at = folded.find(word, at) + len(word)
        if key := _key(word):
            yield key, written[at - len(word) : at]


@lru_cache(maxsize=1 << 14)
def _key(word: str) -> str:
    if len(word) > _LONGEST_WORD or not word[0].isalpha() or (word.isascii() and len(word) < 2):
        return ""
    return next((term for term in terms(word) if term not in VAGUE_TERMS), "")


def _specificity(word: str) -> float:
    """Longer words and names tend to say more."""
    if word.isascii():
        return 1 + min(len(word), 8) / 20 + 0.3 * (not word.islower())
    return 0.5 if len(word) == 1 else 1 + min(len(word), 4) / 8
