"""Pins words such as "last week" to the calendar, so that a memory stays true as time passes."""

import re
from datetime import date

from moorline.memory.claim import is_chinese
from moorline.text.dates import periods
from moorline.text.patterns import lazy

_COUNT = r"(?:\d{1,3}|a|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_HAN_COUNT = r"(?:\d{1,3}|[一二两三四五六七八九十]{1,3})"
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_EXACT = lazy(
    rf"""\b(?:(?:day\ before\ )?yesterday|today|tonight|(?<!after\ )tomorrow|last\ night
    |(?<!the\ )(?:last|this|next)\ (?:weekend|week|month|year)|last\ {_WEEKDAY}
    |{_COUNT}\ (?:day|week|month|year)s?\ ago)\b(?!['’])
    |(?:上上|[上这本下])个?(?:(?:周|星期|礼拜)[一二三四五六日天]|周末|周|星期|礼拜|月
    (?![\d底初中末]))
    |(?<![以之])(?:大前|[前昨今明]|(?<!大)后)天|[昨今明]晚|[去今明]年(?![\d一二三四五六七八九十])
    |{_HAN_COUNT}个?(?:天|周|星期|月|年)[以之]?前""",
    re.I | re.X,
)
# These could point either way, or name no exact days, so the reader is given the day itself.
_LOOSE = lazy(
    rf"""(?<!every\ )\b(?:{_WEEKDAY}|ago|recently|tomorrow
    |(?:last|this|next)\ (?:spring|summer|autumn|fall|winter|quarter)
    |in\ {_COUNT}\ (?:day|week|month|year)s?|end\ of\ the\ (?:week|month|year))\b
    |(?<!每)(?<!每个)(?:周|星期|礼拜)[一二三四五六日天]|[月年][底初末]|最近|[去今明]年|[上下这]个?月
    |(?:{_HAN_COUNT}|[几半])个?(?:天|周|星期|月|年)[以之]?[前后]""",
    re.I | re.X,
)
_PINNED = lazy(r" ?[(（](?:said on )?\d{4}(?:-\d\d){0,2}(?:(?: to |至)[\d-]{10}|所说)?[)）]")


def dated(text: str, said_on: date) -> str:
    """`text` with the days that its relative dates meant when it was said."""
    chinese = is_chinese(text)

    def pin(words: re.Match[str]) -> str:
        for first, last in periods(words[0], said_on):
            days = _written(first, last, "至" if chinese else " to ")
            return f"{words[0]}（{days}）" if chinese else f"{words[0]} ({days})"
        return words[0]

    pinned = _EXACT.sub(pin, text)
    if not _LOOSE.search(_EXACT.sub("", text)):
        return pinned
    return f"{pinned}（{said_on}所说）" if chinese else f"{pinned} (said on {said_on})"


def undated(text: str) -> str:
    return _PINNED.sub("", text)


def _written(first: date, last: date, to: str) -> str:
    days = (last - first).days
    if days > 360:
        return str((first + (last - first) / 2).year)
    if days > 26:
        return f"{first + (last - first) / 2:%Y-%m}"
    return f"{first}{to}{last}" if days else str(first)
