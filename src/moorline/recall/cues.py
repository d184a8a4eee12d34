"""What kind of thing a text says or asks, read from its wording in English and Chinese."""

import re
from zlib import crc32

from moorline.recall.entries import Entry
from moorline.text.passages import Passage

SKETCH_TERMS = 32

_READ_CHARACTERS = 600
_LONG_TOKENS = 200
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")


class _Cue:
    """English words, a pattern for Chinese, and one for what words cannot find."""

    def __init__(self, words: str = "", chinese: str = "", pattern: str = "") -> None:
        self._words = frozenset(words.split())
        self._patterns = [re.compile(pattern)] if pattern else []
        self._all_patterns = [*self._patterns, re.compile(chinese)] if chinese else self._patterns

    def is_in(self, text: str, words: set[str]) -> bool:
        if not self._words.isdisjoint(words):
            return True
        patterns = self._patterns if text.isascii() else self._all_patterns
        return bool(patterns) and any(pattern.search(text) for pattern in patterns)


_SELF = _Cue("i i'm i've i'd my mine we we're we've our", "我|咱|家里")
_YOU = _Cue("you your you're you've", "你|您")

STATEMENT_CUES = {
    "self": _SELF,
    "you": _YOU,
    "code": _Cue(pattern="```"),
    "asks": _Cue(chinese="？", pattern=r"\?"),
    "number": _Cue(
        "two three four five six seven eight nine ten twelve twice half",
        "[两二三四五六七八九十百千万半]",
        r"\d",
    ),
    "stance": _Cue(
        "prefer prefers preference avoid dislike hate refuse allergic allergy aversion strictly "
        "strict intolerant never only must always can't cannot won't don't not no favorite "
        "favourite",
        "喜欢|讨厌|过敏|必须|不能|不要|不想|不吃|不许|只|从不|一律|受不了|以后|千万|别",
    ),
    "change": _Cue(
        "now instead changed switched moved actually update updated anymore turns longer new "
        "decided agreed",
        "改|换|变|刚|现在|不再|提前|推迟|取消|决定|定在|最后|通知",
    ),
    "event": _Cue(
        "yesterday ago last recently today just got went bought started finished since been",
        "昨|上周|上个|去年|今天|最近|刚|已经",
    ),
    "deed": _Cue(
        chinese="我[^，。？]{0,8}[了过]",
        pattern=r"(?:I|We|we)(?:'ve| have)?(?: (?:just|also|even|\w+ly))? (?:\w+ed|went|got|had"
        r"|took|made|bought|saw|met|did|was|were|been|found|won|ran|began|read|spent|lost|gave)\b",
    ),
    "time": _Cue(
        "yesterday tomorrow ago weekend week weeks month months year years monday tuesday "
        "wednesday thursday friday saturday sunday january february march april june july august "
        "september october november december",
        r"[昨今明前][天晚年]|[上下]个?[周月]|\d[年月号日点]",
    ),
    "name": _Cue(chinese="[“《]", pattern=r' (?:(?<=[a-z] )[A-Z][a-z]|"\w)'),
}

QUESTION_CUES = {
    "self": _SELF,
    "you": _YOU,
    "when": _Cue("when date long ago days weeks months", "什么时候|几号|哪天|多久|几点|几天|哪年"),
    "amount": _Cue("many much total often", "多少|几|多久"),
    "past": _Cue(
        "did was were had earlier before previous remind mentioned said told wrote gave pasted",
        "之前|上次|刚才|来着|说过|提过|那段|那个|那笔|当时|记得|[贴给写]过",
    ),
    "leans": _Cue("it its that they them there those one ones and also", "它|他|她|那|这|呢|也|还"),
    "advice": _Cue(
        "recommend suggest suggestions recommendations should best good tips ideas help",
        "推荐|建议|哪个好|合适|怎么办|帮我",
    ),
}


def cue_bits(text: str, cues: dict[str, _Cue]) -> int:
    text = text.replace("’", "'")
    words = set(_WORD.findall(text.lower()))
    return sum(1 << bit for bit, cue in enumerate(cues.values()) if cue.is_in(text, words))


def statement_bits(entry: Entry, passage: Passage) -> int:
    """A long text has every cue somewhere, so only code counts there."""
    text = entry.text[passage.start : passage.end]
    if passage.tokens > _LONG_TOKENS:
        return ("```" in text) << list(STATEMENT_CUES).index("code")
    return cue_bits(text[:_READ_CHARACTERS], STATEMENT_CUES)


def sketch(passage: Passage) -> list[int]:
    """A passage's first terms as distinct 16-bit codes, none of which is zero."""
    opening = passage.terms.encode(errors="replace").split(maxsplit=SKETCH_TERMS)[:SKETCH_TERMS]
    return list({crc32(term) % 0xFFFF + 1 for term in opening})
