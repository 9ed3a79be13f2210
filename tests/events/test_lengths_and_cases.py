"""The preparing steps that use ends or make and choose cases, against their slow twins."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from episode_studio.errors import InputError
from episode_studio.events.lengths import active_ticks
from episode_studio.events.preparing import Preparation
from episode_studio.run.preparing import prepare
from tests.logs import log_of, log_of_rows

ROWS = st.lists(
    st.tuples(
        st.sampled_from("ABC"), st.integers(0, 30), st.sampled_from(["x", "x !"]), st.integers(0, 6)
    ),
    min_size=1,
    max_size=25,
)


def lasting(rows):
    """From rows of (label, time, case, length)."""
    log = log_of_rows([row[:3] for row in rows])
    return replace(log, ends=log.times + np.array([row[3] for row in rows])[log.rows])


def rows_of(log):
    described = log.describe(np.arange(len(log)))
    return list(zip(described["case"], log.times, described["event"], log.ends, strict=True))


def assert_holds(log, expected):
    rows = rows_of(log)
    assert sorted(rows) == sorted(expected)
    assert [row[:3] for row in rows] == sorted(row[:3] for row in rows)


@given(ROWS)
def test_active_time_counts_overlaps_once(rows):
    log = lasting(rows)
    active = {(label, case, tick) for label, t, case, n in rows for tick in range(t, t + n)}
    expected = [sum(label == name for label, _, _ in active) for name in log.label_names]
    assert active_ticks(log).tolist() == expected


@given(ROWS)
def test_ends_follow_their_events_and_become_events(rows):
    log = lasting(rows)
    merged = tuple((name, "Z") for name in log.label_names if name != "B")
    expected = []
    for label, time, case, length in rows:
        name, end = dict(merged).get(label, label), time + length
        expected += [(case, time, name, end)] + [(case, end, f"{name} (end)", end)] * (length > 0)
    assert_holds(prepare(log, Preparation(rename=merged, ends_as_events=True)), expected)


@given(ROWS, st.integers(0, 8))
def test_cases_are_split_at_longer_pauses(rows, pause):
    def part(time, case):
        times = sorted(t for _, t, c, _ in rows if c == case and t <= time)
        return 1 + int((np.diff(times) > pause).sum())

    digits = len(str(max(part(time, case) for _, time, case, _ in rows)))
    expected = [(f"{c} #{part(t, c):0{digits}}", t, label, t + n) for label, t, c, n in rows]
    assert_holds(prepare(lasting(rows), Preparation(split_at=str(pause))), expected)


@pytest.mark.parametrize(
    ("steps", "cases"),
    [
        ({"keep_cases_with": ("C",)}, ["c1", "c2"]),
        ({"keep_cases_with": ("A", "C")}, ["c1"]),
        ({"leave_out_cases_with": ("C",)}, ["c0"]),
        ({"keep_cases_with": ("A -> B",)}, ["c0", "c1"]),
        ({"keep_cases_with": ("A -> B",), "pattern_gap": "2"}, ["c0"]),
        ({"keep_cases_with": ("B",), "leave_out_cases_with": ("A B",)}, ["c2"]),
    ],
)
def test_cases_are_chosen_by_a_label_or_a_pattern(steps, cases):
    log = log_of("A1 B2 | A1 C2 B9 | B1 C2")
    assert prepare(log, Preparation(**steps)).case_names.to_list() == cases


def test_empty_cases_count_until_cases_are_chosen():
    log = replace(log_of("A1 B2 | A1"), empty_cases=3)
    assert prepare(log, Preparation(leave_out=("B",))).all_case_count == 5
    assert prepare(log, Preparation(leave_out_cases_with=("B",))).all_case_count == 4
    assert prepare(log, Preparation(keep_cases_with=("B",))).all_case_count == 1


def test_a_log_without_ends_says_how_to_get_them():
    with pytest.raises(InputError, match=r"no ends.*end_time"):
        prepare(log_of("A1"), Preparation(ends_as_events=True))
