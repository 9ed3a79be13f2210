from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QAccessible, QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from episode_studio.gui import theme, worker
from episode_studio.gui.tabs.episodes.table import PatternTable
from episode_studio.gui.widgets.grid.rows import Rows
from episode_studio.mining.result import Result
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Quality, Shape
from tests.gui.driving import (
    CHAIN,
    CONTROL,
    SHIFT,
    Key,
    click,
    click_heading,
    click_row,
    column,
    marked,
    press,
    retype,
    serial,
)
from tests.gui.hands import is_painted_afresh
from tests.logs import log_of, log_of_columns, log_of_rows

ALL = ["A → B → C", "A → B", "B → C", "A", "B", "C"]


@pytest.fixture
def table(with_result, shown):
    with_result(log_of(CHAIN), k="2", min_fr=2)
    return shown(PatternTable)


def test_new_rows_and_a_new_width_are_painted_once(table, state, qtbot, monkeypatch):
    painted, draw = [], Rows.draw_row
    qtbot.wait(20)
    monkeypatch.setattr(Rows, "draw_row", lambda *a: (painted.append(a[3]), draw(*a)))
    grid = table.grid
    for change in (lambda: grid.show_rows(grid.rows), lambda: table.resize(500, table.height())):
        painted.clear()
        change()
        QApplication.sendPostedEvents()  # as in the event loop, painting comes before timers
        qtbot.wait(20)
        assert painted == list(range(len(ALL)))


def test_it_says_what_to_do_at_each_stage(shown, state, with_log, with_result, settle):
    table = shown(PatternTable)
    assert "Open a log" in table.grid.message
    press(table.grid, Key.Key_Down)
    with_log()
    assert "Press Mine" in table.grid.message
    with_result(log_of(CHAIN), k="2", min_fr=50)
    assert "min_fr" in table.grid.message
    with_result(log_of(CHAIN), k="2", min_fr=2).work.change("quality", min_conf=0.99)
    settle()
    assert (column(table.grid), table.summary.text()) == ([], "0 of 6 pass")
    assert "No pattern passes. Loosen or clear conf." in table.grid.message
    state.work.edit("set", quality=Quality())
    state.work.edit("set", shape=Shape(min_size=9))
    settle()
    assert "filters" in table.grid.message


def test_it_lists_the_strongest_chains_first(table):
    assert column(table.grid) == ALL
    assert column(table.grid, "fr") == ["2", "3", "2", "4", "3", "2"]
    assert column(table.grid, "conf") == ["0.667", "0.750", "0.667", "–", "–", "–"]
    assert table.summary.text() == "6 of 6 pass"


def test_a_bar_is_as_long_as_its_index(table):
    cell = table.grid.visualRect(table.grid.model().index(1, table.grid.rows.names.index("conf")))
    image = table.grid.viewport().grab(cell.adjusted(3, 0, -3, 0)).toImage()
    reds = [image.pixelColor(x, 5).red() for x in range(image.width())]
    assert np.mean(np.array(reds) < 215) == pytest.approx(0.75, abs=0.06)


def test_every_column_sorts_both_ways_with_missing_values_last(with_result, shown, settle):
    state = with_result(chance=True)
    grid = shown(PatternTable, width=1200).grid
    assert list(grid.rows.columns)[-3:] == ["expected", "lift", "p"]
    for name, values in state.episodes.result.columns.items():
        for sign in (1, -1) if name == "p" else (-1, 1):
            click_heading(grid, name)
            settle()
            np.testing.assert_equal(
                sign * values[state.episodes.listed.run.findings.nodes[grid.ids]],
                np.sort(sign * values[state.episodes.shown]),
            )


def test_sorting_by_name_outlasts_a_threshold_and_keeps_the_selection(table, state, settle):
    click_row(table.grid, "B → C")
    click_heading(table.grid, "item")
    settle()
    assert column(table.grid) == ["A", "A → B", "A → B → C", "B", "B → C", "C"]
    state.work.edit("set", quality=Quality(min_conf=0.5))
    settle()
    assert column(table.grid) == ["A → B", "A → B → C", "B → C"]
    assert marked(table.grid) == ["B → C"]


def test_the_context_menu_sorts_without_a_mouse(table, settle):
    event = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(5, 5), QPoint(5, 5))
    QApplication.sendEvent(table.grid, event)
    menu, sorting = table.grid.findChildren(QMenu)
    next(action for action in sorting.actions() if action.text() == "Size").trigger()
    menu.close()
    settle()
    assert column(table.grid, "size") == ["3", "2", "2", "1", "1", "1"]


def test_clicks_and_keys_select(table, state):
    grid = table.grid
    click_row(grid, "A → B")
    assert state.selection.patterns == (serial("AB"),)
    click_row(grid, "A", CONTROL)
    assert state.selection.patterns == (serial("AB"), serial("A"))
    assert "2 selected" in table.summary.text()
    click_row(grid, "A → B", CONTROL)
    assert marked(grid) == ["A"]
    click_row(grid, "C")
    click_row(grid, "A", SHIFT)
    assert list(map(str, state.selection.patterns)) == ["C", "B", "A"]
    press(grid, Key.Key_End)
    press(grid, Key.Key_Up, SHIFT)
    assert marked(grid) == ["B", "C"]
    press(grid, Key.Key_Home, CONTROL)
    press(grid, Key.Key_Space, CONTROL)
    assert marked(grid) == ["A → B → C", "B", "C"]
    press(grid, Key.Key_Escape)
    assert state.selection.patterns == ()


def test_a_selection_from_elsewhere_comes_into_view_in_its_colour(with_result, shown, settle):
    state = with_result()
    grid = shown(PatternTable).grid
    state.selection.select_nodes(state.episodes.shown[[100, 101]])
    settle()
    assert 100 in grid.visible_rows()
    image = grid.viewport().grab().toImage()
    assert image.pixelColor(1, grid.rowViewportPosition(100) + 8) == theme.series_colour(0)


def test_selecting_all_makes_no_object_for_each(with_result, shown, settle, monkeypatch):
    state = with_result(k="0.05")
    table, made, pattern = shown(PatternTable), [], Result.pattern
    monkeypatch.setattr(Result, "pattern", lambda *args: made.append(1) or pattern(*args))
    press(table.grid, Key.Key_A, CONTROL)
    settle()
    assert (
        len(state.selection.patterns) == len(table.grid.chosen) == len(state.episodes.shown) > 5000
    )
    assert state.selection.patterns[7] == state.episodes.result.pattern(state.episodes.shown[7])
    assert len(made) < 500

    refusals = []
    worker.courier.refused.connect(note := lambda text: refusals.append(text))
    press(table.grid, Key.Key_S)
    worker.courier.refused.disconnect(note)
    assert (refusals, state.project.marks.stars) == (
        ["Star at most 2,000 patterns at a time."],
        frozenset(),
    )


def test_stars_by_click_and_by_key(table, state, settle):
    click_row(table.grid, "B → C", name="star")
    assert (state.project.marks.stars, state.selection.patterns) == ({serial("BC")}, ())
    click_row(table.grid, "C")
    press(table.grid, Key.Key_S)
    click_heading(table.grid, "star")
    settle()
    assert column(table.grid)[:2] == ["B → C", "C"]
    assert column(table.grid, "star") == ["starred"] * 2 + [""] * 4
    press(table.grid, Key.Key_S)
    assert state.project.marks.stars == {serial("BC")}


def test_the_starred_are_listed_even_when_no_longer_frequent(table, state, settle):
    click(table.only_starred)
    settle()
    assert column(table.grid) == []
    assert "Nothing is starred" in table.grid.message
    state.work.toggle_stars([serial("AB"), serial("ABC"), serial("AZ")])
    state.work.edit("set", search=replace(state.project.search, min_fr=3))
    state.episodes.mine()
    settle()
    assert column(table.grid) == ["A → B", "A → B → C", "A → Z"]
    assert column(table.grid, "fr") == ["3", "2", "0"]
    click_row(table.grid, "A → B → C")
    assert state.selection.patterns == (serial("ABC"),)
    assert marked(table.grid) == ["A → B → C"]
    click(table.only_starred)
    settle()
    assert column(table.grid) == ["A → B", "A", "B"]


@pytest.mark.parametrize(
    ("field", "text", "expected"),
    [
        ("contains", "C, A", ["A → B → C"]),
        ("starts_with", "B", ["B → C", "B"]),
        ("ends_with", "B", ["A → B", "B"]),
        ("min_size", "2", ["A → B → C", "A → B", "B → C"]),
        ("max_size", "1", ["A", "B", "C"]),
    ],
)
def test_a_filter_narrows_until_it_is_cleared(table, settle, field, text, expected):
    retype(table.filters.edits.get(field) or getattr(table.filters, field), text)
    settle()
    assert column(table.grid) == expected
    assert table.summary.text() == f"6 of 6 pass · {len(expected)} shown"
    click(table.clear_filters)
    settle()
    assert column(table.grid) == ALL


def test_repeats_can_be_hidden(with_result, shown, settle):
    with_result(log_of("A1 A2 B3"), k="1", min_fr=1)
    table = shown(PatternTable)
    assert "A → A" in column(table.grid)
    click(table.filters.no_repeats)
    settle()
    assert column(table.grid) == ["A → B", "A", "B"]


def test_a_label_is_completed_and_a_wrong_one_is_named(with_result, shown, settle):
    with_result(log_of_rows([("pump, hot", 1, "c"), ("valve", 2, "c")]), k="1", min_fr=1)
    table = shown(PatternTable)
    edit = table.filters.edits["contains"]
    edit.setFocus()
    QTest.keyClicks(edit, "HOTX")
    assert table.summary.text() == "The log has no event 'HOTX'."
    press(edit, Key.Key_Backspace)
    assert table.summary.text() == "3 of 3 pass"
    press(edit.offerer.popup(), Key.Key_Down)
    press(edit.offerer.popup(), Key.Key_Return)
    settle()
    assert column(table.grid) == ['"pump, hot" → valve', '"pump, hot"']


def test_a_label_stays_text_in_a_tooltip(with_result, shown):
    with_result(log_of_rows([("<b>x</b>", 1, "c")]), k="1", min_fr=1)
    assert "&lt;b&gt;x" in shown(PatternTable).grid.model().index(0, 1).data(3)


@pytest.mark.parametrize(
    ("search", "row", "lacking"),
    [
        ({"kind": "parallel", "k": "2", "min_fr": 2}, "{A, B, C}", "conf"),
        ({"kind": "sequences", "min_sup": "2"}, "A → {B, C}", "coh"),
        ({"counting": "head", "max_span": "3", "min_fr": 2}, "A → C", "conf_b"),
        ({"counting": "non-overlapped", "k": "2", "min_fr": 2}, "A → B", "coh"),
    ],
)
def test_other_ways_of_counting_show_only_what_exists(with_result, shown, search, row, lacking):
    state = with_result(log_of("A1 B2 C2 | A1 B3 C3"), **search)
    table = shown(PatternTable)
    click_row(table.grid, row)
    assert str(state.selection.patterns[0]) == row
    assert lacking not in table.grid.rows.names


def test_maximal_is_qualified_when_the_search_was_cut_short(with_result, shown, settle):
    with_result(limit=40).work.change("quality", maximal=True)
    assert "maximal among those found" in shown(PatternTable).summary.text()


def test_a_filter_and_an_order_are_work_that_can_be_undone(table, state, settle):
    retype(table.filters.edits["contains"], "C")
    assert not state.work.undo_stack.isClean()
    click_heading(table.grid, "item")
    settle()
    assert column(table.grid) == ["A → B → C", "B → C", "C"]
    for _ in range(2):
        state.work.undo_stack.undo()
    settle()
    assert (column(table.grid), table.filters.edits["contains"].text()) == (ALL, "")


def test_a_screen_reader_can_tell_which_rows_are_selected(table):
    click_row(table.grid, "A → B")
    click_row(table.grid, "A", CONTROL)
    cells = QAccessible.queryAccessibleInterface(table.grid)
    named = (cells.child(n) for n in range(cells.childCount()))
    spoken = {cell.text(QAccessible.Text.Name) for cell in named if cell.state().selected}
    assert spoken & set(ALL) == {"A → B", "A"}


def test_repeats_are_written_once(with_result, shown):
    with_result(log_of("A1 A2 A3 A4 B5"), k="1", min_fr=1)
    rows = shown(PatternTable).grid.rows
    key = next(key for key in rows.ids.tolist() if len(rows.item(key)) == 5)
    assert "".join(chip.text + chip.suffix for chip in rows.chips(key)) == "A ×4→B"


def test_rows_at_chance_level_are_dimmed_and_last(with_result, shown):
    with_result(chance=True)
    rows = shown(PatternTable).grid.rows
    dimmed = [rows.is_dimmed(key) for key in rows.ids.tolist() if len(rows.item(key)) > 1]
    assert dimmed == sorted(dimmed) and 0 < sum(dimmed) < len(dimmed)


def test_episodes_are_grouped_by_motif_and_one_motif_unfolds(with_result, shown, settle):
    state, table = with_result(), shown(PatternTable)
    everything = column(table.grid)
    press(table.by_motif, Key.Key_Down)
    settle()
    motifs = column(table.grid, "Motif")
    assert [key for key, _ in groupby(motifs)] == ["1", "2", "–"]
    assert sorted(column(table.grid)) == sorted(everything)
    of_chain = motifs[column(table.grid).index("L → M → N")]
    state.motif_wanted.emit(int(of_chain) - 1)
    assert {"L → M → N", "L → M"} <= set(column(table.grid))
    assert {label for row in column(table.grid) for label in row.split(" → ")} == set("LMN")


def test_long_patterns_take_two_lines_and_the_least_columns_give_way(with_result, shown, settle):
    rows = [(f"A long name for event {n % 4}", n, "c") for n in range(12)]
    with_result(log_of_rows(rows), k="1", min_fr=2, max_size=3, chance=True)
    table = shown(PatternTable, width=690)
    sizes = column(table.grid, "size")
    assert [table.grid.rowHeight(sizes.index(size)) for size in "13"] == [24, 42]
    assert not table.grid.horizontalScrollBar().isVisible()
    folded = "size, cohesion, backward confidence, expected"
    assert f"widen to see {folded}" in table.summary.text()
    table.grid.sort_by("size")
    settle()
    assert "size" not in table.grid.folded
    table.resize(1300, 330)
    settle()
    assert (table.grid.folded, table.grid.rowHeight(0)) == ([], 24)


def test_choosing_rows_leaves_nothing_stale_on_the_screen(table, settle):
    click_row(table.grid, "A → B")
    down, space = Key.Key_Down, Key.Key_Space
    for keys in ((down,), (down, CONTROL), (space, CONTROL), (Key.Key_A, CONTROL), (Key.Key_Up,)):
        press(table.grid, *keys)
        settle()
        assert is_painted_afresh(table)


def test_rows_get_their_height_as_they_come_into_view(with_result, shown, settle):
    names = [f"A rather long name for an event, number {number}" for number in range(4)]
    labels = np.random.default_rng(0).choice(names, 400)
    with_result(log_of_columns(range(400), labels), k="3", min_fr=1, max_size=3)
    grid = shown(PatternTable).grid
    press(grid, Key.Key_End)
    settle()
    last = len(grid.ids) - 1
    assert grid.rowHeight(last) < grid.rowHeight(0)  # a single event, and three
    assert 0 <= grid.rowViewportPosition(last) <= grid.viewport().height() - grid.rowHeight(last)


def test_the_count_that_passes_is_right_after_stars_of_another_kind(table, state, settle):
    state.work.change("shape", min_size=2)
    state.work.toggle_stars([Pattern.of("parallel", "AB")])
    for _ in range(2):
        click(table.only_starred)
        settle()
    assert table.summary.text().startswith("6 of 6 pass · 3 shown")
