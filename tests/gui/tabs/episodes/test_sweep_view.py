from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from episode_studio.gui.tabs.episodes.sweep_view import SweepView, split_ks
from tests.gui.driving import CHAIN, LEFT, PLAIN, Key, click, press, retype
from tests.logs import log_of


@pytest.fixture
def view(with_result, shown, settle):
    with_result(log_of(CHAIN), k="2", min_fr=2)
    view = shown(SweepView)
    retype(view.ks, "3, 1, 2")
    settle()
    return view


def cells(view):
    table = view.table
    return {
        table.verticalHeaderItem(row).text(): " ".join(
            table.item(row, column).text() for column in range(table.columnCount())
        )
        for row in range(table.rowCount())
    }


def test_it_offers_values_around_k_once_there_is_a_result(shown, with_result, settle):
    view = shown(SweepView)
    assert ("Open a log" in view.plot.message, view.start.isEnabled()) == (True, False)
    with_result()
    assert "Press Sweep" in view.plot.message
    click(view.start)
    settle()
    assert view.plot.counts.ks[view.plot.current] == "0.02"
    assert len(cells(view)) == 9


def test_it_counts_for_each_k_and_combination(view):
    assert view.plot.counts.ks == ["1", "2", "3"]
    assert cells(view)["frequent"] == "4 6 7"
    assert cells(view)["maximal"] == "2 1 1"
    assert cells(view)["coh+conf_b"] == "1 1 1"
    assert cells(view)["conf"] == "0 0 0"
    assert "conf ≥ 0.8, coh ≥ 0.8, conf_b ≥ 0.5" in view.summary.text()


def test_a_click_or_enter_adopts_that_k(view, state, settle):
    cell = view.table.visualItemRect(view.table.item(0, 2))
    QTest.mouseClick(view.table.viewport(), LEFT, PLAIN, cell.center())
    settle()
    assert (state.project.search.k, state.episodes.passing, view.plot.current) == ("3", 7, 2)
    press(view.table, Key.Key_Left)
    press(view.table, Key.Key_Return)
    settle()
    assert state.episodes.result.search.k == "2"
    QTest.mouseClick(view.plot, LEFT, PLAIN, QPoint(int(view.plot.chart.area.left()) + 5, 80))
    settle()
    assert (state.project.search.k, state.episodes.passing) == ("1", 4)


def test_other_settings_make_it_stale_and_a_missing_index_is_marked(view, state, settle):
    state.work.edit("set", search=replace(state.project.search, counting="non-overlapped"))
    assert "have changed" in view.summary.text()
    click(view.start)
    settle()
    assert cells(view)["conf+coh"] == "n/a n/a n/a"


def test_a_cut_is_marked(with_result, shown, settle):
    with_result(limit=100)
    view = shown(SweepView)
    retype(view.ks, "0.001 0.03")
    settle()
    assert [view.table.horizontalHeaderItem(n).text() for n in (0, 1)] == ["0.001", "0.03*"]
    assert "cut short" in view.summary.text()


@pytest.mark.parametrize(
    ("text", "message"),
    [("1, soon", "'soon'"), ("", "at least one"), (" ".join(map(str, range(1, 99))), "at most")],
)
def test_bad_values_are_explained_in_place(view, settle, text, message):
    retype(view.ks, text)
    settle()
    assert message in view.summary.text()
    assert cells(view)["frequent"] == "4 6 7"


def test_it_stops_and_forgets_another_log(view, with_log, settle):
    retype(view.ks, "5")
    assert view.start.text() == "Stop"
    click(view.start)
    settle()
    assert (view.start.text(), view.plot.counts.ks) == ("Sweep", ["1", "2", "3"])
    with_log()
    assert not view.table.isVisible()


@pytest.mark.parametrize(
    ("text", "ks"),
    [
        ("1 s 2 min", ["1 s", "2 min"]),
        ("1s,2s,", ["1s", "2s"]),
        ("0.1,0.2", ["0.1", "0.2"]),
        ("10,20", ["10", "20"]),
        ("0,1; 1,5", ["0,1", "1,5"]),
        ("0,1 0,2", ["0,1", "0,2"]),
    ],
)
def test_lists_as_people_type_them(text, ks):
    assert split_ks(text) == ks
