"""What kind of thing a text says or asks, read from its wording in English and Chinese."""

import re
from datetime import date

from moorline.recall.entries import Entry
from moorline.text.dates import periods
from moorline.text.passages import Passage

_READ_CHARACTERS = 600
_LONG_TOKENS = 200
_EPOCH = date(1970, 1, 1).toordinal()
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")


class _Cue:
    """English words, and a pattern for what words cannot find: Chinese, digits, punctuation."""

    def __init__(self, words: str, pattern: str) -> None:
        self.words = frozenset(words.split())
        self.search = re.compile(pattern).search


_SELF = _Cue("i i'm i've i'd my mine we we're we've our", "我|咱|家里")
_YOU = _Cue("you your you're you've", "你|您")
_CODE = _Cue("", "```")

STATEMENT_CUES = {
    "self": _SELF,
    "you": _YOU,
    "code": _CODE,
    "asks": _Cue("", "[?？]"),
    "number": _Cue(
        "two three four five six seven eight nine ten twelve twice half",
        r"\d|[两二三四五六七八九十百千万半]",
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
    text = text.lower().replace("’", "'")
    words = set(_WORD.findall(text))
    return sum(
        1 << bit
        for bit, cue in enumerate(cues.values())
        if not cue.words.isdisjoint(words) or cue.search(text)
    )


def statement_bits(entry: Entry, passage: Passage) -> int:
    """A long text has every cue somewhere, so only code counts there."""
    text = entry.text[passage.start : passage.end]
    if passage.tokens > _LONG_TOKENS:
        return ("```" in text) << list(STATEMENT_CUES).index("code")
    return cue_bits(text[:_READ_CHARACTERS], STATEMENT_CUES)


def days_named(text: str, today: date) -> list[tuple[int, int]]:
    """The periods in `text`, as first and last days since the epoch."""
    return [(a.toordinal() - _EPOCH, b.toordinal() - _EPOCH) for a, b in periods(text, today)]
