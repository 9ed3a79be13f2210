from dataclasses import replace
from datetime import UTC, datetime
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLabel

from episode_studio.events.clock import Clock
from episode_studio.events.occurrences import Occurrences
from episode_studio.events.source import Source, SourceFile
from episode_studio.gui import theme
from episode_studio.gui.inspector.view import InspectorView, Page
from episode_studio.gui.state import Selected
from episode_studio.model.pattern import Pattern, Rule
from tests.gui.driving import numbers
from tests.gui.hands import LEFT, is_near, pixels_of, serial, shown, texts_of
from tests.logs import log_of, log_of_columns

LOG = "A0 B8 C10 A100 B101 C104 A200 | A0 B3 C6 A50 A51 B52"


@pytest.fixture
def view(qtbot, state):
    return shown(qtbot, InspectorView(state), 380, 330)


@pytest.fixture
def inspect(view, state, with_result, settle):
    """`inspect(pattern, tab)` selects a pattern, by default in LOG at k = 10, and clicks a tab."""

    def select(pattern, tab="Aligned", log=None, **search):
        with_result(log or log_of(LOG), **(search or {"k": "10", "min_fr": 2}))
        state.selection.select([pattern])
        bar = view.tabs.tabBar()
        index = [bar.tabText(each) for each in range(bar.count())].index(tab)
        settle()
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
        settle()
        assert view.tabs.currentIndex() == index

    return select


def headers(table):
    model = table.model()
    return [model.headerData(n, Qt.Orientation.Horizontal) for n in range(model.columnCount())]


def column(table, name):
    model, place = table.model(), headers(table).index(name)
    return [model.index(row, place).data() for row in range(model.rowCount())]


def click_row(table, row):
    point = table.visualRect(table.model().index(row, 1)).center()
    QTest.mouseClick(table.viewport(), LEFT, pos=point)


def indexes(view):
    return numbers(view.heading.tiles)


def offsets(plot):
    """For each row of the aligned view, the time of each step."""
    times, rows, steps = plot.value.dots(np.arange(len(plot.value.order)))
    return [
        list(dict(sorted(zip(steps[rows == r], times[rows == r], strict=True))).values())
        for r in np.unique(rows)
    ]


def test_the_sentence_and_the_indexes(view, inspect):
    inspect(serial("AB"))
    assert view.heading.sentence.text() == (
        "A was followed by B within 10 in 5 of 6 times (83%). "
        "With no event used twice, fr is 4 (conf 67%)."
    )
    assert indexes(view) == {"fr": "4", "conf": "0.667", "coh": "1.000", "conf_b": "1.000"}


def test_a_rule_shows_its_own_confidence(view, state, inspect, settle):
    inspect(serial("ABC"))
    assert indexes(view)["conf"] == "0.750"
    state.selection.select_rule(Rule(serial("ABC"), 1))
    settle()
    assert (view.heading.title.text(), indexes(view)["conf"]) == ("A ⇒ B → C", "0.500")


@pytest.mark.parametrize("tab", ["Aligned", "Gaps", "Rows", "Cases", "Exceptions", "By k"])
@pytest.mark.parametrize(
    ("labels", "count", "words"),
    [("A", "6", "single step"), ("CA", "0", "does not occur"), ("AZ", "0", "does not occur")],
)
def test_every_tab_takes_one_step_or_no_occurrence(view, inspect, tab, labels, count, words):
    inspect(serial(labels), tab)
    view.grab()
    assert indexes(view)["fr"] == count
    assert words in texts_of(view.aligned.plot)[0]


def test_star_and_note_belong_to_the_pattern_and_can_be_undone(view, state, inspect):
    inspect(serial("AB"))
    QTest.mouseClick(view.heading.star, LEFT)
    QTest.mouseClick(view.heading.annotate, LEFT)
    QTest.keyClicks(view.heading.note, "ask <Ann>")
    assert (state.project.marks.stars, state.project.marks.notes) == (
        {serial("AB")},
        {serial("AB"): "ask <Ann>"},
    )
    state.selection.select([serial("BC")])
    assert not view.heading.note.isVisible() and view.heading.star.accessibleName() == "Star"
    state.selection.select([serial("AB"), serial("BC")])
    assert view.heading.note.isVisible() and view.heading.note.text() == "ask <Ann>"
    assert view.heading.others.text() == "and 1 more"
    state.work.undo_stack.undo()
    assert view.heading.note.text() == ""


def test_occurrences_align_on_the_clicked_step(view, state, inspect, settle):
    inspect(serial("ABC"))
    plot, steps = view.aligned.plot, view.aligned.steps

    def width_of(label):
        dots = is_near(pixels_of(plot), theme.label_colour(state.log, label))
        return np.ptp(np.flatnonzero(dots.any(axis=0)))

    assert width_of(0) < 9 < width_of(1)
    QTest.mouseClick(steps.viewport(), LEFT, pos=steps.visualItemRect(steps.item(1)).center())
    settle()
    assert width_of(1) < 9 < width_of(0)
    assert "Time from B" in texts_of(plot)
    assert offsets(plot) == [[-1, 0, 3], [-3, 0, 3], [-8, 0, 2]]
    QTest.mouseClick(plot.chart.viewport(), LEFT, pos=plot.chart.point_of(0, 0).toPoint())
    assert state.selection.current == 1
    QTest.keyClick(plot, Qt.Key.Key_Down)
    assert state.selection.current == 2


def test_a_parallel_episode_aligns_by_label(view, inspect):
    search = {"kind": "parallel", "k": "5", "min_fr": 2}
    inspect(Pattern.of("parallel", "AB"), "Gaps", log_of("A0 B2 B20 A23"), **search)
    assert offsets(view.aligned.plot) == [[0, 2], [0, -3]]
    assert {"Event 1 → event 2", "median 2.5"} <= set(texts_of(view.gaps))
    assert not view.tabs.isTabVisible(view.tabs.indexOf(view.exceptions))


def test_each_gap_has_a_histogram_against_k(view, inspect):
    inspect(serial("ABC"), "Gaps")
    assert {"A → B", "B → C", "median 3", "dashed: k = 10"} <= set(texts_of(view.gaps))
    gaps = [np.repeat(np.arange(11), counts).tolist() for counts in view.gaps.gaps.value.counts]
    assert gaps == [[1, 3, 8], [2, 3, 3]]


def test_gaps_far_below_k_get_a_log_scale_and_names_stay_plain(view, inspect):
    times = [0, 2, 10_000, 10_020, 20_000, 20_020, 30_000, 30_200]
    log = log_of_columns(times, ["<b>x", "a & b"] * 4)
    inspect(serial(["<b>x", "a & b"]), "Gaps", log, k="5000", min_fr=2)
    assert {"Gap, log scale", "<b>x → a & b"} <= set(texts_of(view.gaps))
    bars = is_near(pixels_of(view.gaps), theme.series_colour(0)).any(axis=0)
    lefts = np.flatnonzero(np.diff(bars.astype(int)) == 1)
    assert len(lefts) == 3 and abs(np.diff(lefts, 2)[0]) < 12  # 2, 20 and 200 are evenly spaced
    theme.apply("dark")
    assert pixels_of(view.gaps).mean() < 60
    assert is_near(pixels_of(view.gaps), theme.series_colour(0)).any()


def test_on_a_log_scale_gaps_of_zero_have_their_own_bar(view, inspect):
    log = log_of("A0 B0 A5000 B5000 A10000 B10000 A20000 B20001 A30000 B30900")
    inspect(Pattern.of("parallel", "AB"), "Gaps", log, kind="parallel", k="1000", min_fr=2)
    gaps = view.gaps.gaps.value
    assert gaps.is_log and gaps.counts[0, :4].tolist() == [3, 0, 1, 0]


def test_rows_show_every_column_and_follow_the_timeline(view, state, inspect, qtmodeltester):
    log = log_of(LOG)
    table = pl.DataFrame({"Event": [f"<i>{n}" for n in range(len(log))], "empty": None})
    inspect(serial("AB"), "Rows", replace(log, source=Source((SourceFile("f", table),))))
    assert headers(view.rows) == ["#", "Case", "Event", "Gap", "Time", "Row", "Event", "empty"]
    assert column(view.rows, "Gap")[:4] == ["", "+8", "", "+1"]
    assert column(view.rows, "Row") == ["1", "2", "4", "5", "8", "9", "11", "13"]
    assert view.rows.model().index(2, 6).data() == "<i>3"
    click_row(view.rows, 3)
    assert state.selection.current == 1
    QTest.keyClick(view.rows, Qt.Key.Key_Down)
    assert state.selection.current == 2
    state.selection.step(1)
    assert view.rows.currentIndex().row() == 6
    qtmodeltester.check(view.rows.model())


def test_a_million_rows_are_read_only_where_they_show(view, state, inspect, monkeypatch):
    read, cells = [], Source.cells
    monkeypatch.setattr(Source, "cells", lambda *given: read.extend(given[1]) or cells(*given))
    log = log_of_columns(np.arange(10**6), pl.Series(np.arange(10**6) % 2))
    inspect(serial("01"), "Rows", log, k="1", min_fr=500_000)
    click_row(view.rows, 0)
    QTest.keyClick(view.rows, Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
    view.grab()
    assert view.rows.model().index(10**6 - 1, 4).data() == "1000000"
    assert state.selection.current == 499_999 and len(read) < 500
    assert "1,498 of 500,000 occurrences" in texts_of(view.aligned.plot)
    assert is_near(pixels_of(view.aligned.plot), theme.label_colour(log, 1)).any()


def test_the_cases_that_contain_a_sequence(view, state, inspect):
    log, pattern = log_of("A1 B1 C5 | A1 C2 | D1 A2 B2 C3"), (("A", "B"), ("C",))
    inspect(Pattern("sequences", pattern), "Cases", log, kind="sequences", min_sup="2")
    assert column(view.cases, "2 of 3 cases") == ["c0", "c2"]
    assert column(view.cases, "Events") == ["3", "4"]
    assert offsets(view.aligned.plot) == [[0, 1], [0, 4]]
    click_row(view.cases, 1)
    assert state.selection.current == 1


def test_exceptions_are_told_apart_and_stepped_through(view, state, inspect, settle):
    inspect(serial("AB"), "Exceptions")
    page = view.exceptions
    QTest.mouseClick(page.show_button, LEFT)
    settle()
    assert [each.text() for each in page.kinds.values()] == ["1 not followed", "1 already counted"]
    assert column(page.table, "Time") == ["200"]
    QTest.mouseClick(page.next, LEFT)
    assert (state.selection.stepping, state.selection.current) == ("not_followed", 0)
    QTest.mouseClick(page.kinds["already_counted"], LEFT)
    assert (state.selection.stepping, column(page.table, "Time")) == ("already_counted", ["51"])


def test_the_cut_of_a_rule_can_be_moved(view, state, inspect, settle):
    inspect(serial("ABC"), "Exceptions")
    assert view.exceptions.cuts.currentText() == "… B ⇒ C"
    QTest.keyClick(view.exceptions.cuts, Qt.Key.Key_Up)
    assert view.exceptions.cuts.currentText() == "A ⇒ B …"
    settle()
    assert str(state.selection.rule) == "A ⇒ B → C"
    assert column(view.exceptions.table, "Time") == ["200", "50", "51"]


def test_a_few_long_waits_do_not_flatten_the_aligned_view(view, inspect):
    waits = [*range(1, 98), 50_000, 60_000, 70_000]
    times = [t for n, wait in enumerate(waits) for t in (n * 10**6, n * 10**6 + wait)]
    inspect(serial("AB"), log=log_of_columns(times, ["A", "B"] * 100), k="100000", min_fr=2)
    chart = view.aligned.plot.chart
    assert chart.viewRect().right() < 200 and "3 cut off at the edge" in texts_of(view.aligned.plot)
    QTest.mouseDClick(chart.viewport(), LEFT)
    assert chart.viewRect().right() > 70_000


@pytest.mark.parametrize("decimals", [-2, 0, 3, 9])
def test_time_of_day_and_weekday_are_those_of_the_calendar(view, inspect, decimals):
    seconds = np.sort(np.random.default_rng(0).integers(0, 40_000, 300)) * 100
    start, per_second = 1_700_000_000, Fraction(10) ** decimals
    clock = Clock(decimals, int(start * per_second), "s", is_date=True)
    log = log_of_columns([int(int(s) * per_second) for s in seconds], ["A"] * 300, clock=clock)
    inspect(serial("A"), "When", log, k="100s", min_fr=1, max_size=1)
    expected = np.zeros((7, 24), int)
    for moment in (datetime.fromtimestamp(start + int(s), UTC) for s in seconds):
        expected[moment.weekday(), moment.hour] += 1
    assert view.when.counts.value[0].tolist() == expected.tolist()


def test_ragged_occurrences_of_any_finding_are_shown(view, state, inspect, settle):
    inspect(serial("AB"), "Gaps")
    found = Occurrences.of_rows(np.array([[3, 4, 5], [0, -1, 2], [-1, 8, 9]], np.int32))
    page = Page(QLabel(), "Own", "Its own page")
    view.add_page("summary", page)
    state.selection.show("summary", lambda _: [Selected("M", found, (("A",), ("B",), ("C",)))])
    settle()
    titles = [view.tabs.tabText(n) for n in range(view.tabs.count()) if view.tabs.isTabVisible(n)]
    assert titles == ["Aligned", "Gaps", "Rows", "Cases", "Own"]
    assert offsets(view.aligned.plot) == [[-3, 0], [-4, -3, 0], [-10, 0]]  # C is always there
    view.tabs.setCurrentIndex(1)
    settle()
    assert view.gaps.gaps.value.medians == [1, 3]
    assert column(view.rows, "#") == ["1", "", "", "2", "", "3", ""]


def test_frequency_against_k(view, inspect):
    inspect(serial("AB"), "By k")
    curve = dict(zip(*(each.tolist() for each in view.by_k.curve.value), strict=True))
    assert (curve[1], curve[5], curve[10]) == (2, 3, 4)
    assert "dashed: k = 10, min_fr = 2" in texts_of(view.by_k)
    assert view.by_k.tip_at(QPointF(0, 50)) == "fr = 2 at k = 1"


def test_long_names_leave_nothing_clipped(view, inspect, settle):
    names = [f"<b>Pressure in the {n} boiler feed line is high" for n in ("north", "south", "east")]
    log = log_of_columns(range(60), names * 20, ["x"] * 30 + ["y"] * 30)
    inspect(serial(names), "Exceptions", log, k="1", min_fr=20, chance=True)
    QTest.mouseClick(view.exceptions.show_button, LEFT)
    settle()
    assert view.size().toTuple() == (380, 330)
    assert view.tabs.tabBar().sizeHint().width() <= 380 and view.tabs.height() >= 170
    assert view.heading.sentence.textFormat() == Qt.TextFormat.PlainText
    for part in view.findChildren(QAbstractButton) + view.findChildren(QLabel):
        if part.isVisible() and part not in (view.heading.title, view.exceptions.message):
            assert part.width() >= part.minimumSizeHint().width(), part.text()
