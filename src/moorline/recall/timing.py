"""The days that a query names, and which passages were said around then."""

from datetime import date, timedelta
from typing import TypeAlias

import numpy as np

from moorline.recall.entries import Floats, Query
from moorline.recall.matching import gist
from moorline.recall.pool import Pool
from moorline.text.dates import periods

Days: TypeAlias = tuple[int, int]
"""A first and a last day since the epoch."""

_EPOCH = date(1970, 1, 1)
_MOST_PERIODS = 4


def days_named(text: str, today: date) -> list[Days]:
    return [((first - _EPOCH).days, (last - _EPOCH).days) for first, last in periods(text, today)]


def days_asked(query: Query, pool: Pool) -> tuple[list[Days], Floats]:
    """The query's periods, and how well each position's time fits one, less where many do."""
    timely = np.zeros(pool.size, np.float32)
    if not query.now:
        return [], timely
    text, today = gist(query.text), query.now.date()
    days = days_named(text, today)[:_MOST_PERIODS]
    # Nothing was said tomorrow, though a turn may tell of it.
    past = [period for period in days if period[0] <= (today - _EPOCH).days]
    if not past:
        return days, timely
    latest = float(np.fmax.reduce(pool.time))
    if all(first > latest > 0 for first, _ in past):
        # "In June", asked after a long absence, means a June that the history has seen.
        then = days_named(text, _EPOCH + timedelta(latest))[:_MOST_PERIODS]
        earlier = [each for each in then if any(_years_before(each, period) for period in past)]
        days, past = days + earlier, past + earlier
    for first, last in past:
        # Things are told after they happen more often than before.
        off = np.maximum((first - pool.time) / 2, (pool.time - last - 1) / 6)
        timely = np.fmax(timely, (1 - off.clip(0, 2) / 2) ** 2)
    return days, timely * (1 - float(timely.mean()))


def _years_before(earlier: Days, later: Days) -> bool:
    """Whether they are the same part of the calendar, in different years."""
    first, second = (_EPOCH + timedelta(period[0]) for period in (earlier, later))
    return first < second and (first.month, first.day) == (second.month, second.day)
