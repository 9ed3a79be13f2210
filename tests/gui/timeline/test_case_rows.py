import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from episode_studio.errors import InputError
from episode_studio.events.source import Source, SourceFile
from episode_studio.gui.state.overlay import NO_OVERLAY
from episode_studio.gui.timeline import palette
from episode_studio.gui.timeline.cases.picture import paint_rows
from episode_studio.gui.timeline.cases.rows import CaseChoice, arrange
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.job import Job
from tests.logs import log_of, log_of_rows

ROWS = st.lists(
    st.tuples(st.sampled_from("ABC"), st.integers(0, 60), st.sampled_from("uvwxyz")),
    min_size=1,
    max_size=40,
)


def arranged(log, mask=None, **choice):
    return arrange(log, CaseChoice(**choice), mask, None, Job())


def listing(rows):
    names = rows.log.case_names.gather(rows.cases)
    return list(zip(names, rows.sorting.titles(rows.cases), strict=True))


def events_of(log, case):
    return range(*log.case_starts[case : case + 2])


def naive_row(log, case, choice, edges, width, colours):
    """A cell has its first event, or one that began just before, or one that lasts through it."""
    events = events_of(log, case)
    place = (lambda event: int(log.times[event])) if choice.by_time else (lambda event: event)
    anchor = next((e for e in events if log.label_names[log.labels[e]] == choice.anchor), events[0])
    columns = {e: math.floor(edges(place(e) - place(anchor))) for e in events}
    row = []
    for column in range(16):
        begun = [e for e in events if columns[e] <= column]
        lasting = [e for e in begun if edges(int(log.ends[e]) - place(anchor)) >= column + 1]
        if begun and column - columns[begun[-1]] < width:
            row.append(colours[next(e for e in begun if columns[e] == columns[begun[-1]])])
        elif choice.by_time and lasting:
            longest = max(reversed(lasting), key=lambda e: (e == begun[-1], log.ends[e]))
            row.append(colours[longest] + palette.LASTING)
        else:
            row.append(palette.BETWEEN * (choice.by_time and 0 < len(begun) < len(events)))
    return row


@settings(deadline=None)
@given(
    ROWS,
    st.sampled_from([0, 1_700_000_000 * 10**9]),
    st.booleans(),
    st.sampled_from([None, "B"]),
    st.integers(-100, 200).map(lambda quarters: Fraction(quarters, 4)),
    st.sampled_from([4.0, 16.0, 64.0]),
    st.integers(1, 3),
)
def test_cells_agree_with_placing_each_event_by_hand(
    rows, shift, by_time, anchor, start, span, width
):
    log = log_of_rows([(label, time + shift, case) for label, time, case in rows])
    log = replace(log, ends=log.times + np.arange(len(log)) ** 2 % 11)
    rows = arranged(log, by_time=by_time, anchor=anchor)
    picture = paint_rows(rows, NO_OVERLAY, (), np.arange(len(log.label_names), dtype=np.int32))
    cells = picture.cells(rows.cases, Viewport(start + rows.alignment.zero, span), 16, width)
    colours = [palette.number_of(int(label)) for label in log.labels]

    def column_of(offset):
        return (offset - start) * 16 / Fraction(span)

    expected = [naive_row(log, case, rows.choice, column_of, width, colours) for case in rows.cases]
    assert cells.tolist() == expected


@given(ROWS)
def test_a_variant_is_the_cases_with_the_same_labels_and_the_commonest_lead(rows):
    log = log_of_rows(rows)
    rows = arranged(log)
    spelled = [tuple(log.labels[events_of(log, case)]) for case in rows.cases]
    groups = np.split(np.arange(len(rows)), rows.group_starts[1:-1])
    assert all(len({spelled[row] for row in group}) == 1 for group in groups)
    assert [len(group) for group in groups] == sorted(Counter(spelled).values(), reverse=True)


@pytest.mark.parametrize(
    ("sort", "expected"),
    [
        ("variant", [("c0", "Variant 1"), ("c2", "Variant 1"), ("c1", "Variant 2")]),
        ("events", [("c0", "2 events"), ("c2", "2 events"), ("c1", "3 events")]),
        ("duration", [("c2", "1"), ("c1", "4"), ("c0", "90")]),
        ("start", [("c1", "3"), ("c0", "10"), ("c2", "50")]),
    ],
)
def test_each_sort_orders_and_titles_the_cases(sort, expected):
    assert listing(arranged(log_of("A10 B100 | B3 A5 A7 | A50 B51"), sort=sort)) == expected


def test_names_sort_as_numbers_do():
    log = log_of_rows([("A", 0, name) for name in ("p10", "p9", "p100")])
    assert [name for name, _ in listing(arranged(log, sort="name"))] == ["p9", "p10", "p100"]


def test_a_column_groups_by_first_value_with_numbers_in_order_and_blanks_last():
    log = log_of("A1 B2 | A1 B2 | A1 | A1 | A1")
    table = pl.DataFrame({"age": ["", "10", "9.5", "99", None, "n/a", "-2"]})
    log = replace(log, source=Source((SourceFile("test", table),)))
    titles = [title for _, title in listing(arranged(log, sort="column", column="age"))]
    assert titles == ["-2", "9.5", "10", "n/a", "(empty)"]


def test_only_a_case_that_is_wholly_explained_reads_zero_percent():
    log = log_of_rows([("A", time, case) for case in "xyz" for time in range(300)])
    is_left = np.arange(900) >= 599
    is_left[-1] = False
    assert listing(arranged(log, is_left, sort="unexplained")) == [
        ("z", "99% unexplained"),
        ("y", "1% unexplained"),
        ("x", "0% unexplained"),
    ]


def test_cases_without_the_anchor_come_last_and_are_a_group_of_their_own():
    rows = arranged(log_of("A1 C2 | A1 B5 | B1 B2"), anchor="B", sort="events")
    assert (rows.cases[-1], rows.anchored, rows.group_of(2)) == (0, 2, (2, 3))
    assert (rows.places_of(np.arange(6)) - rows.alignment.zero).tolist() == [0, 1, -1, 0, 0, 1]


def test_the_longest_cases_are_drawn_or_refused_but_never_wrap_around():
    log = log_of(f"A0 B{2**63 - 1} | B0 A{2**63 - 1}")
    rows = arranged(log, by_time=True)
    picture = paint_rows(rows, NO_OVERLAY, (), np.arange(2, dtype=np.int32))
    cells = picture.cells(rows.cases, rows.alignment.extent.whole, 4, 1)
    assert cells[0, [0, -1]].tolist() == [palette.number_of(0), palette.number_of(1)]
    with pytest.raises(InputError, match="too long"):
        arranged(log, by_time=True, anchor="B")
