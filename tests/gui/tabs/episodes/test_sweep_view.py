import pytest
from PySide6.QtTest import QTest

from episode_studio.gui.tabs.episodes.sweep_view import SweepView, split_ks
from tests.gui.driving import (
    CHAIN,
    LEFT,
    PLAIN,
    Key,
    click,
    click_row,
    column,
    marked,
    press,
    retype,
)
from tests.logs import log_of


@pytest.fixture
def view(with_result, shown, settle):
    with_result(log_of(CHAIN), k="2", min_fr=2)
    view = shown(SweepView)
    retype(view.ks, "3, 1, 2")
    settle()
    return view


def test_it_waits_to_be_asked_and_offers_values_around_k(shown, with_result, settle):
    view = shown(SweepView)
    with_result()
    assert "Press Sweep" in view.message.text() and view.findings is None
    click(view.start)
    settle()
    assert marked(view.grid) == ["0.02"] == [column(view.grid)[view.plot.current]]
    assert len(view.grid.rows.columns) == 9


def test_it_counts_for_each_k_and_combination(view):
    assert column(view.grid) == ["1", "2", "3"]
    assert column(view.grid, "frequent") == ["4", "6", "7"]
    assert column(view.grid, "maximal") == ["2", "1", "1"]
    assert column(view.grid, "coh+conf_b") == ["1", "1", "1"]
    assert column(view.grid, "conf") == ["0", "0", "0"]


def test_a_click_or_a_key_adopts_that_k(view, state, settle):
    click_row(view.grid, "3")
    settle()
    assert (state.project.search.k, state.episodes.passing, view.plot.current) == ("3", 7, 2)
    press(view.grid, Key.Key_Up)
    settle()
    assert state.episodes.result.search.k == "2" and view.model.is_current
    QTest.mouseClick(
        view.plot.chart.viewport(), LEFT, PLAIN, view.plot.chart.point_of(0, 2).toPoint()
    )
    settle()
    assert (state.project.search.k, state.episodes.passing) == ("1", 4)


def test_other_settings_make_it_stale_and_a_missing_index_is_left_out(view, state, settle):
    state.work.change("search", counting="non-overlapped")
    state.episodes.mine()
    settle()
    assert "earlier settings" in view.headline.text()
    click(view.start)
    settle()
    assert "conf+coh" not in view.grid.rows.names and "conf" in view.grid.rows.names


def test_its_settings_are_saved_and_can_be_undone(view, state):
    assert state.project_to_save().parameters("sweep").k == ("1", "2", "3")
    state.work.undo_stack.undo()
    assert (view.ks.text(), view.start.isVisible()) == ("", True)


def test_a_cut_is_marked(with_result, shown, settle):
    with_result(limit=100)
    view = shown(SweepView)
    retype(view.ks, "0.001 0.03")
    settle()
    assert "cut short" in view.notices.text()


def test_a_bad_value_is_explained_in_place(view, settle):
    retype(view.ks, "1, soon")
    settle()
    assert "'soon'" in view.message.text()


def test_it_stops_and_forgets_another_log(view, with_log, settle):
    retype(view.ks, "5")
    click(view.progress.button)
    settle()
    assert (view.start.isVisible(), column(view.grid)) == (True, ["1", "2", "3"])
    with_log()
    assert (view.grid.isVisible(), view.ks.text()) == (False, "")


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
