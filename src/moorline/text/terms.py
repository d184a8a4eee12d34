"""Search terms and sentence boundaries, for Chinese as much as English."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

import Stemmer

from moorline.text.wordlists import IRREGULAR_FORMS, STOP_WORDS

_LONGEST_TERM = 64

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
# Thai, Lao, Burmese, Khmer, kana and Hangul: no segmenter here, so pairs of letters stand in.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\uac00-\ud7af"
# Accents and Indic vowel signs, which `\w` would cut a word at.
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"
_TOKEN = re.compile(
    f"[{_HAN}]+|[{_UNSPACED}]+|(?:[^\\W{_HAN}{_UNSPACED}]|[{_MARKS}])+(?:'[a-z]+|\\.[0-9]+)?"
)
_ASCII_TOKEN = re.compile(r"[a-z0-9_]+(?:'[a-z]+|\.[0-9]+)?")
_CAMEL_JOINT = re.compile(r"[A-Z](?<=[a-z]{2}[A-Z])(?=[a-z])")
_ASCII_WORD = re.compile("[A-Za-z]+")
_IS_HAN = re.compile(f"[{_HAN}]").match
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match

_SENTENCE_END = re.compile(
    r"""[。！？；][。！？”’」』）]*|[.!?]["'”’)\]]{0,3}(?=\s)|[!?](?=[\u4e00-\u9fff])|\n"""
)
_NOT_AN_END = re.compile(
    r"(?:\b(?:mrs?|ms|dr|prof|st|vs|e\.g|i\.e|[ap]\.m|u\.s)|(?<![^\n])\s*\d{1,2})\.\Z", re.I
)


def fold(text: str) -> str:
    """One spelling for full-width forms, letter case and curly apostrophes."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def terms(text: str) -> list[str]:
    """What `text` is searched by, with repeats. No term holds whitespace.

    English words are stemmed, and identifiers also give their parts. Chinese gives its words and
    every pair of adjacent characters, so a name is found however the segmenter cuts it. Stop words
    are left out.
    """
    folded = fold(text)
    pattern = _ASCII_TOKEN if folded.isascii() else _TOKEN
    found: list[str] = []
    for token in pattern.findall(folded):
        found += _word_terms(token) if len(token) <= _LONGEST_TERM else _token_terms(token)
    if _CAMEL_JOINT.search(text):
        for name in filter(_CAMEL_JOINT.search, _ASCII_WORD.findall(text)):
            found += terms(_CAMEL_JOINT.sub(r" \g<0>", name))
    return found


def words(text: str) -> list[str]:
    """The content words of `text`, folded but not stemmed: terms fit to show to a person."""
    found: list[str] = []
    for token in _TOKEN.findall(fold(text)):
        found += _segment(token) if _IS_HAN(token) else [token]
    return [word for word in found if word not in STOP_WORDS]


def sentences(text: str) -> list[tuple[int, int]]:
    """The (start, end) offsets of each sentence or line, without the whitespace around it."""
    ends = [
        match.end()
        for match in _SENTENCE_END.finditer(text)
        if match[0] != "." or not _NOT_AN_END.search(text, max(match.end() - 8, 0), match.end())
    ]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        piece = text[start:end].lstrip()
        if piece:
            spans.append((end - len(piece), end - len(piece) + len(piece.rstrip())))
    return spans


def _token_terms(token: str) -> tuple[str, ...]:
    if _IS_HAN(token):
        return tuple(_chinese_terms(token))
    if _IS_UNSPACED(token):
        return tuple(_pairs(token)) or (token,)
    if token in STOP_WORDS or token.endswith("n't"):
        return ()
    word = token.partition("'")[0].strip("_")[:_LONGEST_TERM]
    if "_" in word:
        return (word, *(term for part in word.split("_") for term in _word_terms(part)))
    if not word or word in STOP_WORDS:
        return ()
    # A stemmer may not be shared between threads, and a new one costs under a microsecond.
    return (Stemmer.Stemmer("english", 0).stemWord(IRREGULAR_FORMS.get(word, word)),)


_word_terms = lru_cache(maxsize=1 << 16)(_token_terms)


def _chinese_terms(run: str) -> Iterator[str]:
    for stopped, group in groupby(_segment(run), STOP_WORDS.__contains__):
        if not stopped:
            stretch = list(group)
            yield from (word for word in stretch if len(word) != 2)
            yield from _pairs("".join(stretch))


def _segment(run: str) -> list[str]:
    import rjieba  # Loads its dictionary, which English text never needs.

    # Guessing unknown words (the HMM) would cut one name differently in different sentences.
    return rjieba.cut(run, hmm=False)


def _pairs(letters: str) -> Iterator[str]:
    return map(str.__add__, letters, letters[1:])
