from datetime import UTC, datetime
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from episode_studio.events.axis_marks import duration_ticks, number_ticks, time_ticks
from episode_studio.events.clock import Clock

DATES = Clock(unit="s", is_date=True)


def second(text):
    return Fraction(int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()))


def labels(ticks):
    return [text for _, text in ticks.marks]


@given(st.integers(-(10**19), 10**19), st.integers(4, 10**12), st.integers(0, 9))
def test_a_number_stands_exactly_where_it_says(start, span, decimals):
    low, width = Fraction(start, 10**decimals), Fraction(span, 10**decimals)
    marks = number_ticks(low, low + width, 12).marks
    assert 1 <= len(marks) <= 13
    for share, text in marks:
        value = Fraction(text.replace(",", "").replace("−", "-"))
        assert float((value - low) / width) == share


@pytest.mark.parametrize(
    ("start", "end", "expected", "context"),
    [
        ("2014-12-20", "2015-04-10", ["2015", "Feb", "Mar", "Apr"], "2015"),
        ("1999-06-01", "2019-06-01", ["2000", "2005", "2010", "2015"], "2000"),
        ("2024-02-27", "2024-03-01", ["27 Feb", "28 Feb", "29 Feb", "1 Mar"], "27 Feb 2024"),
        ("2024-01-03", "2024-01-25", ["8 Jan", "15 Jan", "22 Jan"], "8 Jan 2024"),
        (
            "1969-12-31 17:00",
            "1970-01-01 13:00",
            ["18:00", "1 Jan", "06:00", "12:00"],
            "31 Dec 1969",
        ),
    ],
)
def test_dates_fall_on_the_calendar(start, end, expected, context):
    ticks = time_ticks(DATES, second(start), second(end), 5)
    assert (labels(ticks), ticks.context) == (expected, context)


def test_dates_end_where_the_calendar_does():
    assert labels(time_ticks(DATES, Fraction(-(10**12)), Fraction(10**12), 40))[-1] == "8000"


def test_the_title_gives_the_unit_and_no_mark_is_finer_than_a_tick():
    ticks = time_ticks(Clock(decimals=2, origin=100, unit="us"), Fraction(0), Fraction(2), 20)
    assert (labels(ticks), ticks.title) == (["1.00", "1.01", "1.02"], "Time (µs)")
    assert time_ticks(Clock(is_order=True), Fraction(0), Fraction(9), 5).title == "Position"


def test_durations_take_a_unit_that_suits_them():
    ticks = duration_ticks(DATES, -600, 3600, 4)
    assert (labels(ticks), ticks.title) == (["0", "20", "40", "60"], "min")


@pytest.mark.parametrize("lacks", ["year", "date"])
@pytest.mark.parametrize("days", [1, 4, 200])
def test_a_stand_in_year_is_never_shown(lacks, days):
    ticks = time_ticks(Clock(unit="s", is_date=True, lacks=lacks), 0, days * 86_400, 6)
    texts = [ticks.context, *(text for _, text in ticks.marks)]
    assert texts[1] in (("Day 1",) if lacks == "date" else ("1 Jan", "Jan"))
    assert not any("1970" in text for text in texts)
