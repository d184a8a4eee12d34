"""Times as people and programs write them."""

import re
from datetime import UTC, datetime

from moorline.errors import InvalidInputError

_CHINESE_DATE = re.compile(r"(\d{4})\s*年\s*(\d{1,2})\s*月\s*(\d{1,2})\s*[日号]")
_EPOCH = re.compile(r"\d{9,13}(\.\d+)?")
_YEAR_FIRST = re.compile(r"\d{4}\D")
_MILLISECONDS_FROM = 1e11  # as seconds, this would be the year 5138


def now() -> datetime:
    return datetime.now().astimezone()


def parse_time(value: object) -> datetime:
    """Read a datetime, a Unix time or a written date. One with no zone is taken as UTC."""
    try:
        moment = _read(value)
    except InvalidInputError:
        raise
    except (ValueError, OverflowError, OSError):
        raise InvalidInputError(
            f"{str(value)[:60]!r} is not a time; write it like 2025-03-14T09:30:00"
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _read(value: object) -> datetime:
    if isinstance(value, datetime):
        return value
    text = str(value).strip()
    if type(value) in (int, float) or _EPOCH.fullmatch(text):
        seconds = float(text)
        return datetime.fromtimestamp(seconds / (1e3 if seconds > _MILLISECONDS_FROM else 1), UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _read_written(_CHINESE_DATE.sub(r"\1-\2-\3 ", text[:100]))


def _read_written(text: str) -> datetime:
    from dateutil import parser

    # Two readings agree only if the text gives the whole date and its order is plain.
    one = parser.parse(text, default=datetime(2000, 1, 1))
    other = parser.parse(text, default=datetime(2004, 3, 3), dayfirst=not _YEAR_FIRST.match(text))
    if one != other:
        raise InvalidInputError(
            f"the date {text!r} could be {one:%Y-%m-%d} or {other:%Y-%m-%d}; write it as YYYY-MM-DD"
        )
    return one
