"""Events that last: end times, durations, and rows that are paired."""

import random
import re
from collections import defaultdict

import numpy as np
import polars as pl
import pytest

from episode_studio.errors import InputError
from episode_studio.reading.load import load
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.problems import AmbiguousReading


def lengths(loaded):
    """In the log's unit, in the order of the rows."""
    log = loaded.log
    return [float(each * log.clock.tick) for each in (log.ends - log.times)[log.rows.argsort()]]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("start,end,event\n1,3,A\n5,5.25,B\n9,,A\n", [2, 0.25, 0]),
        ("onset,duration,event\n1,0.5,A\n5,n/a,B\n9,2,A\n", [0.5, 0, 2]),
        ("time_ms,duration_s,event\n10,2,A\n50,0.0005,B\n", [2000, 0.5]),
        ("time,duration (min),event\n2026-01-25 10:00,1.5,A\n2026-01-25 11:00,2,B\n", [90, 120]),
        ("time,duration,event\n2026-01-25 10:00,1 days 00:00:01,A\n", [86_401]),
        ("Date,Start,End,Event\n25.1.2026,23:50,00:10,A\n26.1.2026,8:00,8:01,B\n", [1200, 60]),
        (
            "Start date,Start time,End date,End time,Event\n"
            "2026-01-25,23:00,2026-01-26,01:00,A\n2026-01-27,10:00,2026-01-27,10:01,B\n",
            [7200, 60],
        ),
        (  # only the starts tell that the month comes first
            "start,end,event\n01/31/2026 23:00,02/01/2026 00:00,A\n"
            "02/03/2026 10:00,02/03/2026 10:01,B\n",
            [3600, 60],
        ),
        ("start,end,event\n2026-01-25,2026-01-26,A\n2026-01-27,9999-12-31,B\n", [86_400, 0]),
    ],
)
def test_an_end_or_a_duration_gives_the_length(content, expected, read):
    loaded = read(content)
    assert lengths(loaded) == expected
    assert ("got no length" in loaded.notices[-1]) == (0 in expected)
    assert read(content, no_end=True).log.ends is None


def test_a_number_beside_dates_is_a_duration_only_if_named(read):
    content = "time,duration,event\n2026-01-25 10:00,3,A\n"
    assert read(content).log.ends is None
    assert lengths(read(content, duration="duration")) == [3]
    with pytest.raises(InputError, match="not both dates"):
        read(content, end_time="duration")


def test_whole_hours_beside_their_minutes_are_not_the_length(read):
    top = "time,event,dur_hours,dur_minutes\n"
    content = top + "2026-01-25 10:00,A,0,11\n2026-01-25 12:00,B,2,5\n2026-01-25 13:00,A,NA,NA\n"
    assert read(content).log.ends is None
    twice = "time,event,duration_s,duration_min\n2026-01-25 10:00,A,905,15\n2026-01-25 12:00,B,61,1"
    assert lengths(read(twice)) == [905, 61]
    assert lengths(read(top + "2026-01-25 10:00,A,0.5,30\n2026-01-25 12:00,B,2,120\n")) == [
        1800,
        7200,
    ]


def alarms(states, count=40):
    rows = [
        (100 * alarm + step, state, f"Pump {'abc'[alarm % 3]} stuck")
        for alarm in range(count)
        for step, state in enumerate(states)
    ]
    return pl.DataFrame(rows, ["time", "state", "alarm"], orient="row")


@pytest.mark.parametrize("is_newest_first", [False, True])
@pytest.mark.parametrize(
    ("states", "length"),
    [
        (["on", "off"], 1),
        ([1, 0], 1),
        (["start", "suspend", "resume", "complete"], 3),
        (["Raised", "Cleared", "Acknowledged"], 1),
        (["UNACK_ALM", "ACK_ALM", "ACK_RTN"], 2),
        (["Raised", "Acknowledged", "Cleared", "Reset"], 2),
        (["K", "Q", "G"], 2),
        (["not cleared", "cleared"], 1),
        (["Active, not acknowledged", "Cleared, not acknowledged"], 1),
        (["present", "not present"], 1),
        (["未恢复", "已恢复"], 1),
    ],
)
def test_rows_that_go_round_are_one_event(states, length, is_newest_first):
    frame = alarms(states).sort("time", descending=is_newest_first)
    assert lengths(load([frame])) == [length] * 40
    assert len(load([frame], ReadOptions(no_state=True)).log) == frame.height
    assert len(load([frame], ReadOptions(event=("alarm", "state"))).log) == frame.height


def test_a_point_among_starts_and_stops_is_an_event_by_itself(read):
    rounds = [("groom", "START"), ("peck", "POINT"), ("groom", "POINT"), ("groom", "STOP")] * 5
    rows = (f"{time},{name},{state}\n" for time, (name, state) in enumerate(rounds))
    log = read("Time,Behavior,Status\n" + "".join(rows)).log
    assert (log.ends - log.times).tolist() == [3, 0, 0] * 5


def test_unknown_states_under_an_unknown_heading_are_asked_about():
    frame = alarms(["K", "Q", "G"]).rename({"state": "helyzet"})
    with pytest.raises(AmbiguousReading) as caught:
        load([frame])
    logs = (load([frame], ReadOptions(**each.options)).log for each in caught.value.candidates)
    assert list(map(len, logs)) == [40, 120]


def test_states_that_do_not_alternate_pair_nothing():
    states = random.Random(0).choices(["on", "off"], k=400)
    assert len(load([alarms("x", 400).with_columns(state=pl.Series(states))]).log) == 400


def slow_pairs(rows):
    """The length of the event of each row that is one."""
    events, keys = {}, defaultdict(list)
    started = {label for _, label, _, state in rows if state == "on"}
    for row, (_, label, case, state) in enumerate(rows):
        if state in ("on", None) or label not in started:
            events[row] = 0
        if state in ("on", "off"):
            keys[label, case].append(row)
    for own in keys.values():
        own.sort(key=lambda row: rows[row][0])
        is_on = [rows[row][3] == "on" for row in own]
        depths = np.cumsum([1 if each else -1 for each in is_on])
        if depths.min() >= 0 and depths[-1] == 0:
            ons, offs = ([r for r in own if rows[r][3] == state] for state in ("on", "off"))
            pairs = zip(ons, offs, strict=True)
        else:
            pairs = (own[i : i + 2] for i in range(len(own)) if is_on[i : i + 2] == [True, False])
        events |= {on: rows[off][0] - rows[on][0] for on, off in pairs}
    return events


@pytest.mark.parametrize("seed", range(40))
def test_pairing_agrees_with_its_slow_twin_and_accounts_for_every_row(seed):
    draw = random.Random(seed)
    rows = [
        (time, draw.choice("AB"), draw.choice("xy"), draw.choice(["on", "on", "off", "ack", None]))
        for time in draw.sample(range(100), draw.randrange(2, 30))
    ] + [(100, "C", "x", "on"), (101, "C", "x", "off")]
    frame = pl.DataFrame(rows, ["time", "event", "case", "state"], orient="row")
    loaded = load([frame], ReadOptions(("time",), ("event",), ("case",), state=("state",)))
    log = loaded.log
    assert dict(zip(log.rows, log.ends - log.times, strict=True)) == slow_pairs(rows)
    counts = re.findall(r"(\d+) (pair|row)", loaded.notices[-1])
    assert sum(int(count) * (1 + (noun == "pair")) for count, noun in counts) == len(rows)


def test_a_completion_without_a_start_is_an_event_and_a_clearing_is_reported(read):
    content = "time,event,state\n1,A,{0}\n2,A,start\n3,A,{0}\n"
    assert lengths(read(content.format("complete"), state="state")) == [0, 1]
    loaded = read(content.format("cleared"), state="state")
    assert lengths(loaded) == [1]
    assert "1 row left out, as the start is not in the file" in loaded.notices[-1]


def test_a_rare_retry_does_not_make_states_of_outcomes(read):
    outcomes = [
        ("success", "failed", "success") if row % 9 == 0 else ("success",) for row in range(300)
    ]
    rows = [(case // 3, case % 3, each) for case, own in enumerate(outcomes) for each in own]
    lines = (f"{time},{case},job {job},{each}\n" for time, (case, job, each) in enumerate(rows))
    assert len(read("time,case,event,status\n" + "".join(lines)).log) == len(rows)


def test_numbers_that_alternate_under_an_unknown_heading_pair_nothing(read):
    rows = (f"{time},{'AB'[time // 2 % 2]},{1 + time % 2}\n" for time in range(80))
    assert len(read("time,event,dose\n" + "".join(rows)).log) == 80


def test_a_flag_that_seldom_changes_pairs_nothing(read):
    flags = [("true", "false") if case % 30 == 0 else ("false",) for case in range(300)]
    rows = [(case, each) for case, own in enumerate(flags) for each in own]
    lines = (f"{n},{case // 3},{'ABC'[case % 3]},{flag}\n" for n, (case, flag) in enumerate(rows))
    assert len(read("time,case,event,red\n" + "".join(lines)).log) == len(rows)


def test_a_time_of_completion_has_no_end(read):
    rows = (f"{10 * row},{'AB'[row % 2]},{10 * row + row % 7}\n" for row in range(30))
    assert read("complete time,event,finished\n" + "".join(rows)).log.ends is None
