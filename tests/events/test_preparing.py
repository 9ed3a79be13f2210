import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from episode_studio.errors import InputError
from episode_studio.events.preparing import Preparation, prepare
from episode_studio.reading.load import load
from tests.logs import log_of, log_of_rows


def rows_of(log):
    described = log.describe(np.arange(len(log)))
    return list(zip(described["event"], log.times.tolist(), described["case"], strict=True))


def slowly_prepared(rows, preparation):
    new_names, kept = dict(preparation.rename), []
    for label, time, case in rows:
        is_in_range = int(preparation.start) <= time <= int(preparation.end)
        if (
            label not in preparation.leave_out
            and is_in_range
            and case in (preparation.cases or case)
        ):
            kept.append((case, time, new_names.get(label, label)))
    kept.sort()
    gap = -1 if preparation.collapse is None else int(preparation.collapse)
    return [
        (label, time, case)
        for index, (case, time, label) in enumerate(kept)
        if not any((c, name) == (case, label) and time - t <= gap for c, t, name in kept[:index])
    ]


@given(
    st.lists(
        st.tuples(st.sampled_from("ABC"), st.integers(0, 9), st.sampled_from("xy")), max_size=25
    ),
    st.builds(
        Preparation,
        leave_out=st.sampled_from([(), ("B",)]),
        start=st.sampled_from(["-1", "3"]),
        end=st.sampled_from(["5", "99"]),
        cases=st.sampled_from([(), ("x",)]),
        rename=st.sampled_from([(), (("A", "Z"),), (("A", "C"),), (("A", "B"), ("B", "A"))]),
        collapse=st.sampled_from([None, "0", "2"]),
    ),
)
def test_agrees_with_a_plain_version(rows, preparation):
    rows = [*rows, ("A", 4, "x"), ("B", 4, "x")]
    prepared = prepare(log_of_rows(rows), preparation)
    assert rows_of(prepared) == slowly_prepared(rows, preparation)
    assert list(prepared.label_names) == sorted({label for label, _, _ in rows_of(prepared)})
    assert prepared.case_names.to_list() == sorted({case for _, _, case in rows_of(prepared)})


ALARMS = pl.DataFrame(
    {
        "time": ["2026-01-01 10:00:00.25", "2026-01-01 23:59:59.75", "2026-01-02", "2026-01-03"],
        "event": ["A", "B", "A", "C"],
        "State": ["1", " 1", "0", None],
        "area": ["n", "s", "n", "n"],
    }
)


@pytest.mark.parametrize(
    ("steps", "rows"),
    [
        ({}, [0, 1, 2, 3]),
        ({"keep_rows": (("state", "1"),)}, [0, 1]),
        ({"keep_rows": (("State", "0"), ("State", ""))}, [2, 3]),
        ({"keep_rows": (("State", "1"), ("area", "n"))}, [0]),
        ({"end": "2026-01-01"}, [0, 1]),
        ({"start": "2026-01-01 10:00:00.251", "end": "2026-01-02T01:00+01:00"}, [1, 2]),
        ({"start": "20260102"}, [2, 3]),
        ({"collapse": "14h"}, [0, 1, 3]),
    ],
)
def test_steps_on_dates_and_other_columns(steps, rows):
    assert prepare(load([ALARMS]).log, Preparation(**steps)).rows.tolist() == rows


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ({"keep_rows": (("stat", "1"),)}, "no column 'stat'. Did you mean 'State'"),
        ({"keep_rows": (("State", "on"),)}, "No row has 'on'.*'1', '0'"),
        ({"leave_out": ("D",)}, "no event type 'D'"),
        ({"leave_out": ("A", "B", "C")}, "leaves no events"),
        ({"rename": (("A", " "),)}, "renamed to nothing"),
        ({"cases": ("m1",)}, "no case 'm1'"),
        ({"start": "2026"}, "Write a time as"),
        ({"collapse": "soon"}, "collapsing repeats"),
    ],
)
def test_mistakes_are_named(steps, message):
    with pytest.raises(InputError, match=message):
        prepare(load([ALARMS]).log, Preparation(**steps))


def test_renaming_keeps_the_order_of_rows_if_that_breaks_ties():
    log = prepare(log_of("A1 B1", ties="row-order"), Preparation(rename=(("A", "Z"),)))
    assert [label for label, _, _ in rows_of(log)] == ["Z", "B"]


@pytest.mark.parametrize(
    ("written", "start", "end"),
    [
        (["Dec 30 10:00", "Dec 31 10:00", "Jan 1 10:00", "Jan 2 10:00"], "12-31 09:00", "01-01"),
        (["Feb 28 10:00", "Feb 29 10:00", "Mar 1 10:00", "Mar 2 10:00"], "02-29", "03-01 10:00"),
        (["09:00:00", "10:00:00.5", "25:00:00", "25:00:01"], "10:00:00.5", "25:00"),
    ],
)
def test_times_without_a_year_or_a_date_are_typed_as_they_are_shown(written, start, end):
    log = load([pl.DataFrame({"time": written, "event": list("ABCD")})]).log
    assert prepare(log, Preparation(start=start, end=end)).label_names == ("B", "C")
    with pytest.raises(InputError, match="The log has no"):
        prepare(log, Preparation(start="2026-01-31"))
