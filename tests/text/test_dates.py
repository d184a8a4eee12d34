from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moorline.text.dates import periods

WEDNESDAY = date(2024, 5, 15)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("on 2023-07-09", "2023-07-09", "2023-07-09"),
        ("9 July, 2022", "2022-07-09", "2022-07-09"),
        ("JULY 9TH 2022", "2022-07-09", "2022-07-09"),
        ("the 3rd of June", "2023-06-03", "2023-06-03"),
        ("in February", "2024-02-01", "2024-02-29"),
        ("during 2021", "2021-01-01", "2021-12-31"),
        ("yesterday", "2024-05-14", "2024-05-14"),
        ("the day before yesterday", "2024-05-13", "2024-05-13"),
        ("last Wednesday", "2024-05-08", "2024-05-08"),
        ("last week", "2024-05-06", "2024-05-12"),
        ("last weekend", "2024-05-11", "2024-05-12"),
        ("two weeks ago", "2024-04-28", "2024-05-04"),
        ("the past 3 days", "2024-05-12", "2024-05-15"),
        ("２０２３年７月９日", "2023-07-09", "2023-07-09"),
        ("去年十二月", "2023-12-01", "2023-12-31"),
        ("三月二十一号", "2024-03-21", "2024-03-21"),
        ("上个月", "2024-04-01", "2024-04-30"),
        ("上周五", "2024-05-10", "2024-05-10"),
        ("三天前", "2024-05-12", "2024-05-12"),
        ("大前天", "2024-05-12", "2024-05-12"),
        ("昨晚", "2024-05-14", "2024-05-14"),
    ],
)
def test_reads_a_period_against_the_day_it_was_written(text, first, last):
    assert periods(text, WEDNESDAY) == [(date.fromisoformat(first), date.fromisoformat(last))]


@pytest.mark.parametrize("text", ["You may march on", "port 2023", "February 30", "三个月的房租"])
def test_lookalikes_name_no_period(text):
    assert periods(text, WEDNESDAY) == []


PARTS = [
    "last ",
    "week",
    " ago",
    "999 ",
    "year",
    "May ",
    "0",
    "31",
    "十",
    "几",
    "月",
    "年",
    "前",
    "周",
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=6).map("".join), st.dates())
def test_a_period_never_ends_before_it_starts(text, today):
    assert all(first <= last for first, last in periods(text, today))
