"""Logs kept by hand, in which the day is written only when it changes."""

import random
from datetime import datetime, timedelta
from itertools import groupby

import openpyxl
import pytest

from episode_studio.errors import InputError
from episode_studio.reading.formats import text_file, text_table
from episode_studio.reading.formats.logs import shapes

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
        monkeypatch.setattr(shapes, "BLOCK_BYTES", 300)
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


def test_so_it_does_in_a_workbook(events, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Machine", "Date", "Time", "Event"])
    for at, (time, label) in enumerate(ROWS):
        machine, day = f"M{at // 90 * 90}", None if at % 30 else time.date()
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


@pytest.mark.parametrize("banner", ["App 2.1.10 started", "Built Jan 5 2021"])
def test_a_date_that_never_changes_is_no_day(banner, events):
    parts = (f"{banner}\n" + "".join(f"1{at}:0{n}:00 INFO up\n" for n in range(5)) for at in "012")
    assert events("".join(parts))[0] == ("10:00:00", "up")


def test_a_heading_may_have_a_remark_but_a_note_is_no_heading(events):
    content = "## 1st March 2026\n10:00:00 INFO a\n  see 2026-06-30\n11:00:00 INFO b\n"
    times = [time for time, _ in events(content + "## 02 March 2026 (ill)\n09:00:00 INFO a\n")]
    assert times == ["2026-03-01 10:00:00", "2026-03-01 11:00:00", "2026-03-02 09:00:00"]


def test_midnight_under_one_heading_is_named(read):
    content = "2026-03-01\n23:40 - a\n00:20 - b\n2026-03-02\n23:10 - a\n"
    with pytest.raises(InputError, match="Midnight passes under the heading 2026-03-01"):
        read(content)


@pytest.mark.parametrize(("heading", "spelling"), [("Date", "%F %T"), ("Due date", "%j%H%M")])
def test_a_date_that_is_not_the_time_stays_blank(heading, spelling, read):
    rows = enumerate(ROWS)
    lines = (f"{'' if at % 30 else time.date()},{time:{spelling}},{e}\n" for at, (time, e) in rows)
    log = read(f"{heading},Time,Event\n" + "".join(lines), time="Time").log
    assert log.source.files[0].table[heading].null_count() == 145
