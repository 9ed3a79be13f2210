import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from episode_studio.gui import theme
from episode_studio.gui.timeline.lanes import LaneChoice
from episode_studio.model.pattern import Pattern, Rule
from tests.gui.hands import LEFT, choose, is_near, pixels_of, serial, texts_of, turn_wheel
from tests.logs import log_of, log_of_columns

Key = Qt.Key


def has_colour(timeline, point, colour, slack=12):
    patch = pixels_of(timeline.canvas)[point.y() - 1 : point.y() + 2, point.x() - 1 : point.x() + 2]
    return is_near(patch, colour, slack).any()


def is_linked(timeline, start, end, series=0):
    on_link = timeline.at(*start) + (timeline.at(*end) - timeline.at(*start)) / 4
    return has_colour(timeline, on_link, theme.series_colour(series), slack=110)


@pytest.fixture
def mined(timeline, with_result):
    with_result(log_of("C0 B10 C100 A200 B230 C300 A600 B640 C660 C2000"), k="40", min_fr=1)
    timeline.rest()
    return timeline


def test_occurrences_are_linked_in_their_colours_and_the_rest_is_dimmed(mined, state):
    assert has_colour(mined, mined.at("C", 300), theme.label_colour(state.log, 2))
    state.selection.select([serial("AB"), serial("CB")])
    mined.rest()
    assert {"A → B  (2)", "C → B  (1)"} <= set(mined.texts)
    assert is_linked(mined, ("A", 600), ("B", 640))
    assert not is_linked(mined, ("B", 230), ("A", 600))
    assert has_colour(mined, mined.at("C", 0), theme.series_colour(1))
    assert not has_colour(mined, mined.at("C", 300), theme.label_colour(state.log, 2))
    marked = is_near(pixels_of(mined.view.overview), theme.series_colour(0), 2).any(axis=0)
    assert marked[mined.at("A", 600).x() - 1 :][:3].any() and not marked[500:].any()
    state.selection.select([])
    mined.rest()
    assert has_colour(mined, mined.at("C", 300), theme.label_colour(state.log, 2))


def test_next_and_previous_zoom_to_each_occurrence(mined, state):
    state.selection.select([serial("AB")])
    mined.rest()
    assert mined.toolbar.counter.text() == "2 occurrences"
    QTest.mouseClick(mined.toolbar.buttons["Next occurrence"], LEFT)
    mined.rest()
    assert mined.toolbar.counter.text() == "1 of 2"
    assert mined.sees(200) and mined.sees(230) and not mined.sees(300)
    assert "30" in mined.texts
    mined.press(Key.Key_P)
    assert mined.toolbar.counter.text() == "2 of 2" and mined.sees(640)
    mined.press(Key.Key_F)
    assert mined.sees(200) and mined.sees(640) and not mined.sees(100)


def test_a_selection_is_brought_into_view_only_if_none_of_it_shows(mined, state):
    turn_wheel(mined.canvas, mined.at("C", 0), 120 * 10)
    state.selection.select([serial("CB")])
    mined.rest()
    assert mined.sees(0) and mined.sees(50)
    state.selection.select([serial("AB")])
    mined.rest()
    assert mined.sees(200) and mined.sees(640)


def test_a_link_is_drawn_when_both_its_ends_are_far_out_of_view(timeline, with_result):
    state = with_result(log_of(f"A0 B{10**15}"), k=str(10**15), min_fr=1)
    state.selection.select([serial("AB")])
    timeline.rest()
    turn_wheel(timeline.canvas, timeline.at("A", 10**15 // 2), 120 * 90)
    timeline.rest()
    tick = round(timeline.canvas.shown.at(0.5))
    between = (timeline.at("A", tick) + timeline.at("B", tick)) / 2
    assert has_colour(timeline, between, theme.series_colour(0), slack=110)


def test_crowded_occurrences_become_bars_and_a_sample_until_zoomed(timeline, with_result):
    state = with_result(log_of_columns(np.arange(4000), ["A", "B"] * 2000), k="1", min_fr=2000)
    state.selection.select([serial("AB")])
    timeline.rest()
    assert "A sample is linked; zoom in for all" in timeline.texts
    assert has_colour(timeline, timeline.at("B", 2000), theme.series_colour(0))
    assert is_linked(timeline, ("A", 2048), ("B", 2049))
    turn_wheel(timeline.canvas, timeline.at("A", 2000), 120 * 10)
    timeline.rest()
    assert "A sample is linked; zoom in for all" not in timeline.texts


def test_chains_of_two_cases_do_not_meet_and_carry_their_names(timeline, with_result):
    state = with_result(log_of("B0 A30 A50 | A50 A70 B100"), k="20", min_fr=2)
    state.selection.select([serial("AA")])
    timeline.rest()
    column = pixels_of(timeline.canvas)[22:120, timeline.at("A", 50).x()]
    in_dot = is_near(column, theme.series_colour(0)).astype(int)
    assert (np.diff(in_dot) == 1).sum() == 2
    assert {"c0", "c1"} <= set(timeline.texts)


def test_stepping_shows_the_case_alone_until_the_selection_changes(timeline, with_result):
    state = with_result(log_of("A10 B20 | A12 C15 B21 | A30 B35"), k="10", min_fr=2)
    state.selection.select([serial("AB")])
    timeline.rest()
    timeline.press(Key.Key_N)
    assert "Case c0" in timeline.texts and timeline.lanes == ["A", "B"]
    timeline.press(Key.Key_N)
    assert "Case c1" in timeline.texts and timeline.lanes == ["A", "B", "C"]
    assert timeline.toolbar.case.text() == "c1" and "Case c1" in texts_of(timeline.view.overview)
    state.selection.select([serial("A")])
    timeline.rest()
    assert "All 3 cases" in texts_of(timeline.view.overview)
    timeline.press(Key.Key_BracketLeft)
    timeline.press(Key.Key_N)
    assert timeline.toolbar.counter.text() == "3 of 3"


def test_a_parallel_episode_is_linked_in_the_order_it_happened(timeline, with_result):
    state = with_result(log_of("A0 B10 B50 A60"), kind="parallel", k="10", min_fr=2)
    state.selection.select([Pattern.of("parallel", "AB")])
    timeline.rest()
    assert is_linked(timeline, ("A", 0), ("B", 10)) and is_linked(timeline, ("B", 50), ("A", 60))


def test_a_sequence_links_the_events_of_an_itemset(timeline, with_result):
    state = with_result(log_of("A1 B1 C9 | A2 B2 C3"), kind="sequences", min_sup="2")
    state.selection.select([Pattern("sequences", (("A", "B"), ("C",)))])
    timeline.rest()
    timeline.press(Key.Key_N)
    assert is_linked(timeline, ("A", 1), ("B", 1)) and is_linked(timeline, ("B", 1), ("C", 9))


def test_a_rule_shows_both_kinds_of_exception(timeline, with_result):
    state = with_result(log_of("A1 A2 B3 A50 C99"), k="2", min_fr=1)
    state.selection.select_rule(Rule(serial("AB"), 1))
    timeline.rest()
    legend = {"A ⇒ B  (1)", "not followed  (1)", "follower already counted  (1)"}
    assert legend <= set(timeline.texts)
    state.selection.set_current(0, "not_followed")
    timeline.rest()
    assert timeline.toolbar.counter.text() == "1 of 1 not followed"
    assert "B did not follow" in timeline.texts and timeline.sees(50) and timeline.sees(52)
    state.selection.set_current(0, "already_counted")
    timeline.rest()
    assert "B was already counted" in timeline.texts and not timeline.sees(50)


def test_a_pattern_that_never_occurs_has_nothing_to_step_to(mined, state):
    state.selection.select([serial(["A", "gone"])])
    mined.rest()
    assert mined.toolbar.counter.text() == "0 occurrences"
    assert not mined.toolbar.buttons["Next occurrence"].isEnabled()
    assert "A → gone  (0)" in mined.texts


def test_hovering_shows_the_source_row_as_plain_text(timeline, with_log, qtbot):
    with_log(log_of_columns([0, 50, 50, 100], ["A", "<b>x</b>", "<b>x</b>", "A"], list("pqrq")))
    timeline.rest()
    QTest.mouseMove(timeline.canvas, timeline.at("<b>x</b>", 50))
    qtbot.waitUntil(QToolTip.isVisible)
    lines = QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText().splitlines()
    assert lines[:2] == ["<b>x</b> at 50, case q", "and 1 more at this time"]
    assert " ".join(" ".join(lines[2:]).split()) == "Row 2 of test event <b>x</b> case q"
    QTest.mouseMove(timeline.canvas, timeline.at("A", 50))
    qtbot.waitUntil(lambda: not QToolTip.isVisible())


def test_clicking_an_event_lists_its_episodes(mined, state):
    QTest.mouseClick(mined.canvas, LEFT, pos=mined.at("B", 640))
    mined.rest()
    menu = mined.view.popups.menu
    listed = {action.text().split("\t")[0] for action in menu.actions() if "\t" in action.text()}
    assert listed == {"B", "A → B", "B → C", "A → B → C"}
    choose(menu, "A → B → C")
    assert state.selection.patterns == (serial("ABC"),)


def test_the_keys_point_at_events_and_list_their_episodes(mined, state, qtbot):
    def point(key):
        QTest.keyClick(mined.canvas, key, Qt.KeyboardModifier.ShiftModifier)

    assert mined.lanes == ["C", "B", "A"]
    mined.canvas.choose(LaneChoice(sort="name"))
    turn_wheel(mined.canvas, mined.at("A", 200), 120 * 8)
    mined.rest()
    assert not mined.sees(600)
    for _ in range(3):  # the lane's last event is the second
        point(Key.Key_Right)
    assert mined.sees(600)
    point(Key.Key_Down)
    qtbot.waitUntil(lambda: "<b>B</b> at 640" in QToolTip.text())
    mined.press(Key.Key_Return)
    choose(mined.view.popups.menu, "B → C")
    assert state.selection.patterns == (serial("BC"),)


def test_clicking_before_mining_says_to_mine(timeline, with_log):
    with_log(log_of("A1 B9"))
    timeline.rest()
    QTest.mouseClick(timeline.canvas, LEFT, pos=timeline.at("A", 1))
    assert timeline.view.popups.menu.actions()[0].text().startswith("Mine first")
