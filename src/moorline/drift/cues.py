"""What the wording of one turn says about its place in a conversation."""

import re
from collections import Counter
from dataclasses import dataclass

from moorline.drift.lexicon import PHRASES
from moorline.text.terms import fold, terms
from moorline.text.wordlists import STOP_WORDS

CUES = tuple(PHRASES)
# "In Spanish" steers a reply, but Spanish is a subject too.
VAGUE_TERMS = frozenset(
    term for cue in CUES if cue != "language" for term in terms(PHRASES[cue].replace("_", " "))
)

# People steer at the start or the end of a message; what lies between is material.
_EDGE = 160
_POINTING = ("pronoun", "person", "pointer")

_UNIT = re.compile(r"[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]+")
_CODE = re.compile(r"[{}=`\\]|\w\(|\w_\w|::|[a-z]Error|[a-z]Exception|\w/\w+/")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]|[《“「]")
_CLAUSE_END = re.compile(r"[,.!?;:。\n]+")


@dataclass(frozen=True, slots=True)
class SurfaceCues:
    units: list[str]
    """Folded words, and Chinese characters one by one."""
    cues: Counter[str]
    opening: str | None
    """The cue that the text starts with."""
    length: float
    """In words, of the edges that were read. A Chinese character counts as half."""
    substance: float
    """How many of those words are neither cues, stop words nor numbers."""
    antecedents: float | None
    """The substance before the first word that points at something, if there is such a word."""
    numbers: int
    names: int
    code: int
    clauses: int
    questions: int
    ends_asking: bool

    @property
    def looks_back(self) -> bool:
        """Whether it speaks of something said before the last exchange."""
        return "return" in self.cues or "memory" in self.cues


def edges(text: str) -> str:
    """`text` without its middle, if it is long."""
    edge = reach(text, _EDGE)
    return text if len(text) <= 2 * edge else f"{text[:edge]} {text[-edge:]}"


def reach(text: str, letters: int) -> int:
    """How many characters of `text` say about as much as that many `letters` of English."""
    opening = text[:letters]
    return letters * len(opening) // (len(opening.encode(errors="replace")) or 1)


def read(text: str) -> SurfaceCues:
    """Find the cues in `text`, the longest phrase first. The cost does not grow with its length."""
    text = edges(text)
    folded = fold(text).rstrip()
    units = _UNIT.findall(folded)
    cues: Counter[str] = Counter()
    opening = antecedents = None
    length = substance = 0.0
    numbers = matched_to = 0
    for at, unit in enumerate(units):
        size = _size(unit)
        length += size
        if at < matched_to:
            continue
        for phrase, cue in _BY_FIRST_UNIT.get(unit, ()):
            if units[at : at + len(phrase)] == phrase:
                matched_to = at + len(phrase)
                cues[cue] += 1
                opening = opening if at else cue
                if antecedents is None and cue in _POINTING:
                    antecedents = substance
                break
        else:
            if unit.isdigit():
                numbers += 1
            else:
                substance += size
    return SurfaceCues(
        units,
        cues,
        opening,
        length,
        substance,
        antecedents,
        numbers,
        names=len(_NAME.findall(text)),
        code=len(_CODE.findall(text)),
        clauses=len(_CLAUSE_END.findall(folded.rstrip(",.!?;:。 "))) + 1,
        questions=folded.count("?"),
        ends_asking=folded.endswith(("?", "吗", "呢")),
    )


def _size(unit: str) -> float:
    if unit.isascii():
        return 1.0
    # Kana, Thai and the like come as whole unspaced runs, so they are measured by their letters.
    return len(unit) / 2 if unit[0] >= "\u0e00" else 1.0


def _index() -> dict[str, list[tuple[list[str], str]]]:
    cue_of = dict.fromkeys(sorted(STOP_WORDS), "stop")
    cue_of |= {phrase: cue for cue, phrases in PHRASES.items() for phrase in phrases.split()}
    index: dict[str, list[tuple[list[str], str]]] = {}
    for phrase in sorted(cue_of, key=len, reverse=True):
        units = _UNIT.findall(phrase)
        index.setdefault(units[0], []).append((units, cue_of[phrase]))
    return index


_BY_FIRST_UNIT = _index()
