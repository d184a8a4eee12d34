"""The amounts, days and times in a text, read closely enough to put one in another's place."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias, cast

from moorline.memory.grammars import pattern

Kind: TypeAlias = Literal["date", "clock", "amount"]

_UNITS = """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_WORDS = {word: value for value, word in enumerate(_UNITS.split(), 2)}
_WORDS |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)} | {"thousand": 1000}
_HAN_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10_000, "k": 1000, "w": 10_000, "m": 10**6}
_HAN = "[零一二两三四五六七八九十百千万]"
_COUNT = rf"(?:\d\d?|{_HAN}{{1,3}})"
_MONTH = r"""(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?
    |sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)"""
_FIGURE = pattern(
    rf"""(?a:(?P<date>
        \b{_MONTH}\.? \d\d?(?:st|nd|rd|th)?\b|\b\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}\b
        |\b\d{{4}}-\d\d-\d\d\b|(?<=the )(?P<ordinal>\d\d?(?:st|nd|rd|th))\b
        |\b(?:(?:next|this) )?(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|\btomorrow\b
        |\b(?-i:(?=[A-Z]))(?!may){_MONTH}\b
        |{_COUNT}月(?:{_COUNT}[日号]|[份底初])?|(?P<day>{_COUNT}[日号])(?!线)
        |(?:下下|[下这本])?个?(?:周|星期|礼拜)[一二三四五六日天末]|[明后]天)
    |(?P<clock>\b\d\d?(?::\d\d)? ?[ap]m\b|\b\d\d?:\d\d\b
        |(?:[上中下]午|[早晚]上)?(?!一点){_COUNT}点(?:半|\d\d分?)?)
    |(?P<amount>(?<![\w.-])\d+(?:,\d{{3}})*(?:\.\d+)*
        (?: ?[百千万](?:{_HAN}|\d(?!\d))?|[kwm]\b)?(?![\d-])
        |\b(?:{"|".join(_WORDS)})\b|(?<![第星])(?!千万|万一)(?:一(?=[百千万])|(?![一百千万]))
        {_HAN}{{1,12}}+(?![月点])))"""
)
_PARTS = re.compile(r"(\d+(?:\.\d+)?|[零一二两三四五六七八九])?\s?([十百千万kwm]?)")


@dataclass(frozen=True, slots=True)
class Figure:
    text: str
    start: int
    end: int
    kind: Kind
    lacks_month: bool

    @property
    def size(self) -> float:
        """An amount's value."""
        text = self.text.lower().replace(",", "")
        if text in _WORDS:
            return _WORDS[text]
        total, last = 0.0, 10
        for count, mark in filter(any, _PARTS.findall(text)):
            value = float(_HAN_DIGITS.get(count, count or 0))
            if mark == "万":
                total = (total + value or 1) * _SCALES[mark]
            else:  # The 二 of 一万二 counts in the next scale down.
                total += (value or 1) * _SCALES[mark] if mark else value * last / 10
            last = _SCALES.get(mark, 10)
        return total

    def equals(self, other: "Figure") -> bool:
        if self.kind == other.kind == "amount":
            return self.size == other.size
        return self.text.lower() == other.text.lower()

    def resembles(self, other: "Figure", factor: float) -> bool:
        """Whether it is of the same kind and, if an amount, within a factor of the other."""
        if self.kind == other.kind == "amount":
            return max(self.size, other.size) <= factor * min(self.size, other.size)
        return self.kind == other.kind

    def in_place_of(self, old: "Figure", text: str) -> str:
        """`text` with this figure for `old`. What this leaves out, such as the month, stays."""
        start, end = old.start, old.end
        if self.lacks_month and (
            day := re.search(
                rf"(?<![\d-])\d\d?(?:st|nd|rd|th|[日号]|\b)"
                rf"(?![\d月-])|(?<=月){_HAN}+[日号]",
                old.text,
            )
        ):
            start, end = old.start + day.start(), old.start + day.end()
        elif self.kind == "clock" and not re.search("[午上m]", self.text):
            start += 2 * (old.text[1:2] in ("午", "上"))
        return text[:start] + self.text + text[end:]


def figures_in(text: str) -> list[Figure]:
    return [
        Figure(
            found[0],
            *found.span(),
            cast(Kind, found.lastgroup),
            lacks_month=bool(found["ordinal"] or found["day"]),
        )
        for found in _FIGURE.finditer(text)
    ]


def without_figures(text: str) -> str:
    return _FIGURE.sub(" ", text)
