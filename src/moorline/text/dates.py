"""The days that a text names, in English or Chinese, read against the day it was written."""

import calendar
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from typing import TypeAlias

from moorline.text.terms import fold

Period: TypeAlias = tuple[date, date]
"""A first and a last day, both included."""

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_HAN_DIGITS = "一二三四五六七八九"
_HAN_NUMBER = rf"(?:(?<!\d)\d{{1,3}}|[{_HAN_DIGITS}十两几]{{1,3}})"
_COUNTS = {
    **dict(zip(("one", "two", "three", "four", "five", "six"), range(1, 7), strict=True)),
    **dict(zip(("seven", "eight", "nine", "ten", "eleven", "twelve"), range(7, 13), strict=True)),
    **{"a": 1, "couple of": 2, "few": 3, "several": 4, "两": 2, "几": 3},
}
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(filter(str.isascii, _COUNTS))})"
_UNIT = r"(?P<unit>day|weekend|week|month|year)s?\b"
_HAN_UNIT = r"个?(?P<unit>天|周末|周|星期|礼拜|月|年)"
_UNIT_DAYS = {
    **{"day": 1, "weekend": 7, "week": 7, "month": 30, "year": 365},
    **{"天": 1, "周末": 7, "周": 7, "星期": 7, "礼拜": 7, "月": 30, "年": 365},
}
_STEPS = {
    **{"last": -1, "this": 0, "next": 1, "上上": -2, "上": -1, "这": 0, "本": 0, "下": 1},
    **{"大前": -3, "前": -2, "昨": -1, "去": -1, "今": 0, "明": 1, "后": 2},
    **{"day before yesterday": -2, "yesterday": -1, "last night": -1, "today": 0, "tonight": 0},
    **{"this morning": 0, "tomorrow": 1},
}


def periods(text: str, today: date) -> list[Period]:
    """Each stretch of days that `text` names. A date with no year is the latest such date."""
    text = fold(text)
    found: list[Period] = []
    if not _ANY_DATE.search(text):
        return found
    for pattern, read in _FORMS:
        for match in pattern.finditer(text):
            with suppress(ValueError, OverflowError):  # February 30th names no day.
                found.append(read(match.groupdict(), today))
        text = pattern.sub("|", text)
    return found


def _calendar(parts: dict[str, str], today: date) -> Period:
    name = parts.get("month")
    if not name:
        return date(int(parts["year"]), 1, 1), date(int(parts["year"]), 12, 31)
    month = _MONTHS.index(name[:3]) // 4 + 1 if name.isascii() and name.isalpha() else _number(name)
    day = _number(parts["day"]) if parts.get("day") else None
    if parts.get("year"):
        year = int(parts["year"])
    elif parts.get("step"):
        year = today.year + _STEPS[parts["step"]]
    else:
        year = today.year - ((month, day or 1) > (today.month, today.day))
    if day is None:
        return _month(year, month)
    return date(year, month, day), date(year, month, day)


def _ago(parts: dict[str, str], today: date) -> Period:
    unit = _UNIT_DAYS[parts["unit"]]
    day = today - timedelta(unit * _number(parts["count"]))
    slack = timedelta(unit if parts["count"] in ("few", "several", "几") else unit // 2)
    return day - slack, day + slack


def _past(parts: dict[str, str], today: date) -> Period:
    return today - timedelta(_UNIT_DAYS[parts["unit"]] * _number(parts["count"] or "1")), today


def _weekday(parts: dict[str, str], today: date) -> Period:
    name, step = parts["weekday"], _STEPS.get(parts["step"])
    weekday = _WEEKDAYS.index(name) if name.isascii() else min("一二三四五六日天".index(name), 6)
    if step is None or parts["step"] == "last":
        day = today - timedelta((today.weekday() - weekday) % 7 or (7 if step else 0))
    else:
        day = today + timedelta(7 * step + weekday - today.weekday())
    return day, day


def _stepped(parts: dict[str, str], today: date) -> Period:
    step, unit = _STEPS[parts["step"]], parts.get("unit") or "day"
    match _UNIT_DAYS[unit]:
        case 1:
            return today + timedelta(step), today + timedelta(step)
        case 7:
            monday = today + timedelta(7 * step - today.weekday())
            return monday + timedelta(5 * (unit in ("weekend", "周末"))), monday + timedelta(6)
        case 30:
            year, month = divmod(today.year * 12 + today.month - 1 + step, 12)
            return _month(year, month + 1)
        case _:
            return date(today.year + step, 1, 1), date(today.year + step, 12, 31)


def _month(year: int, month: int) -> Period:
    return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])


def _number(word: str) -> int:
    if word.isdigit():
        return int(word)
    if word in _COUNTS:
        return _COUNTS[word]
    tens, ten, ones = word.rpartition("十")
    return (10 * (_HAN_DIGITS.index(tens) + 1) if ten else 0) + (
        _HAN_DIGITS.index(ones) + 1 if ones else 0
    )


_ANY_DATE = re.compile(
    rf"\d|day|night|morning|tomorrow|week|month|year|\b{_MONTH}|[天晚早周期拜月年]"
)

# Longer forms come first: each form consumes the words it reads.
_FORMS: list[tuple[re.Pattern[str], Callable[[dict[str, str], date], Period]]] = [
    (re.compile(pattern, re.ASCII), read)
    for pattern, read in (
        (rf"\b{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)", _calendar),
        (rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
        (rf"\b{_MONTH}\.? (?:the )?{_DAY}(?:,? ?{_YEAR})?", _calendar),
        (rf"\b{_MONTH},? (?:of )?{_YEAR}", _calendar),
        (rf"\b(?:in|of|during|since|last|early|late|mid)[ -]{_MONTH}", _calendar),
        (
            rf"(?:(?:{_YEAR} ?|(?P<step>[前去今明]))年 ?)?(?P<month>{_HAN_NUMBER}) ?月"
            rf"(?: ?(?P<day>{_HAN_NUMBER}) ?[日号])?",
            _calendar,
        ),
        (rf"\b(?:in|of|during|since) {_YEAR}", _calendar),
        (rf"\b{_YEAR} ?年", _calendar),
        (rf"\b{_COUNT} {_UNIT} (?:ago|back)\b", _ago),
        (rf"(?P<count>{_HAN_NUMBER}) ?{_HAN_UNIT}[以之]?前", _ago),
        (rf"\b(?:past|the last) (?:{_COUNT} )?{_UNIT}(?! of)", _past),
        (rf"(?:最近|过去|前|这) ?(?P<count>{_HAN_NUMBER}) ?{_HAN_UNIT}", _past),
        (rf"\b(?:(?P<step>last|this|next) )?(?P<weekday>{'|'.join(_WEEKDAYS)})\b", _weekday),
        (r"(?P<step>上上|[上这本下])?个?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天])", _weekday),
        (rf"\b(?P<step>last|this|next) {_UNIT}", _stepped),
        (r"(?P<step>上上|[上这本下])个?(?P<unit>周末|周|星期|礼拜|月)", _stepped),
        (r"(?P<step>大前|[前昨去今明后])(?P<unit>[天年])", _stepped),
        (r"(?P<step>[昨今明])[晚早]", _stepped),
        (
            r"\b(?P<step>(?:day before )?yesterday|last night|to(?:day|night|morrow)|this morning)",
            _stepped,
        ),
    )
]
