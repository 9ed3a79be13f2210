"""Logs kept by hand, in which a day or a case is written only when it changes."""

import random
from datetime import datetime, timedelta
from itertools import groupby

import openpyxl
import pytest

from episode_studio.errors import InputError
from episode_studio.reading.formats import raw_log, text_file, text_table

draw = random.Random(0)
DAYS = [datetime(2026, 3, 14) + timedelta(days=day) for day in (0, 1, 5, 6, 30)]
ROWS = [
    (day + timedelta(minutes=minute), draw.choice(["Door open", "Jam", "Low oil level"]))
    for day in DAYS
    for minute in sorted(draw.sample(range(400, 1200), 30))
]
EVENTS = [(f"{time:%F %T}", label) for time, label in ROWS]


def by_day():
    return groupby(ROWS, lambda row: row[0].date())


@pytest.mark.parametrize("is_long", [False, True])
@pytest.mark.parametrize(
    ("top", "heading", "line"),
    [
        ("", "{:%F}", "{:%H:%M} {}"),
        ("My notes\n", "\n## {:%d %B %Y}", "- {:%H:%M} {}"),
        ("", "=== {:%A %d.%m.%Y} ===\r", "{:%T} - {}\r"),
        ("", "--- Day changed {:%a %b %d %Y}", "{:%T} {}"),
        ("", "Date: {:%F}", "[{:%T}] INFO {}"),
        ("Time,Event\n", "{:%F},", "{:%H:%M},{}"),
    ],
)
def test_a_heading_gives_the_day_of_the_times_below(
    top, heading, line, is_long, events, monkeypatch
):
    if is_long:
        monkeypatch.setattr(text_file, "HEAD_BYTES", 2000)
        monkeypatch.setattr(raw_log, "BLOCK_BYTES", 300)
        monkeypatch.setattr(text_table, "BLOCK_BYTES", 300)
    parts = ([heading.format(day), *(line.format(*row) for row in rows)] for day, rows in by_day())
    assert events(top + "\n".join(each for part in parts for each in part)) == EVENTS


def test_a_single_date_in_a_title_gives_no_day(events):
    assert events("Printed 2026-03-14\ntime,event\n10:00,a\n11:00,b\n")[0] == ("10:00:00", "a")


@pytest.mark.parametrize("mark", ["", '""""'])
def test_a_day_holds_for_the_rows_below(mark, read, events):
    content = "Date,Time,Event\n" + "".join(
        f"{mark if place else day},{time:%H:%M},{label}\n"
        for day, rows in by_day()
        for place, (time, label) in enumerate(rows)
    )
    assert events(content) == EVENTS
    assert "filled 145 cells of Date from the row above" in read(content).notices[0]


def test_so_do_a_case_and_a_day_in_a_workbook(events, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Machine", "Date", "Time", "Event"])
    for at, (time, label) in enumerate(ROWS):
        machine, day = None if at % 90 else f"M{at}", None if at % 30 else time.date()
        book.active.append([machine, day, time.time(), label])
    book.save(tmp_path / "log.xlsx")
    expected = [(*each, "M0" if at < 90 else "M90") for at, each in enumerate(EVENTS)]
    assert events(tmp_path / "log.xlsx") == expected


def test_blanks_among_days_that_repeat_are_reported(read):
    lines = (
        f"{'' if at % 3 == 2 else time.date()},{time:%H:%M},{label}\n"
        for at, (time, label) in enumerate(ROWS)
    )
    with pytest.raises(InputError, match="50 of 150 rows cannot be read"):
        read("Date,Time,Event\n" + "".join(lines))
