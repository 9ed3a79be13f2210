import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.hands import LEFT, choose, serial, turn_wheel
from tests.logs import log_of, log_of_columns


@pytest.fixture
def many(timeline, with_result):
    with_result(log_of_columns(range(7000), [f"alarm {n}" for n in range(7000)]), k="1", min_fr=2)
    timeline.rest()
    return timeline


def from_lane_menu(timeline, label, text):
    point = QPoint(30, timeline.at(label, 0).y())
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point)
    QApplication.sendEvent(timeline.canvas, event)
    choose(timeline.view.lane_menu, text)


def from_toolbar(timeline, text):
    timeline.toolbar.lanes.menu().popup(QPoint())
    choose(timeline.toolbar.lanes.menu(), text)


def test_thousands_of_lanes_scroll_in_natural_order(many):
    assert many.lanes[:12] == [f"alarm {n}" for n in range(12)]
    turn_wheel(many.canvas, QPoint(20, 100), -120)
    assert many.lanes[0] == "alarm 3"
    many.press(Qt.Key.Key_Down)
    assert many.lanes[0] == "alarm 4"
    last = many.lanes[-1]
    many.press(Qt.Key.Key_PageDown)
    assert many.lanes[0] == last
    QTest.keyClick(many.view.scroll_bar, Qt.Key.Key_End)
    assert many.lanes[-1] == "alarm 6999"


def test_search_narrows_the_lanes_and_says_when_none_is_left(many):
    QTest.keyClicks(many.toolbar.search, "M 699")
    assert many.lanes == ["alarm 699", *(f"alarm 699{n}" for n in range(10))]
    QTest.keyClicks(many.toolbar.search, "(")
    assert any("No lane matches" in text for text in many.texts)


def test_pinned_lanes_stay_on_top_while_the_rest_scroll(many):
    QTest.keyClicks(many.toolbar.search, "4321")
    from_toolbar(many, "Pin the lanes found to the top")
    QTest.keyClick(many.toolbar.search, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClick(many.toolbar.search, Qt.Key.Key_Delete)
    turn_wheel(many.canvas, QPoint(20, 100), -1200)
    assert many.lanes[:2] == ["alarm 4321", "alarm 30"]
    from_lane_menu(many, "alarm 4321", "Unpin alarm 4321")
    assert "alarm 4321" not in many.lanes


def test_thin_lanes_show_many_more(many):
    before = len(many.lanes)
    QTest.mouseClick(many.toolbar.buttons["Thin rows, to see more"], LEFT)
    assert len(many.lanes) > 4 * before


def test_a_selection_brings_its_lanes_into_view(many, state):
    turn_wheel(many.canvas, QPoint(20, 100), -1200)
    state.selection.select([serial(["alarm 6000", "alarm 6001"])])
    many.rest()
    assert many.lanes[:3] == ["alarm 6000", "alarm 6001", "alarm 0"]


def test_the_lanes_of_a_long_pattern_shrink_to_fit(many, state):
    labels = [f"alarm {n}" for n in range(100, 119)]
    state.selection.select([serial(labels)])
    many.rest()
    assert many.lanes == labels and set(labels) <= set(many.texts)


def test_lanes_sort_hide_and_come_back(timeline, with_log):
    with_log(log_of_columns(range(6), ["C", "R&D", "R&D", "R&D", "A", "A"]))
    timeline.rest()
    assert timeline.lanes == ["R&D", "A", "C"]
    from_toolbar(timeline, "Sort by name")
    assert timeline.lanes == ["A", "C", "R&D"]
    from_toolbar(timeline, "Sort by first event")
    assert timeline.lanes == ["C", "R&D", "A"]
    from_lane_menu(timeline, "R&D", "Hide R&&D")
    assert timeline.lanes == ["C", "A"]
    from_toolbar(timeline, "Show hidden lanes (1)")
    assert timeline.lanes == ["C", "R&D", "A"]


def test_a_case_is_picked_by_typing_stepping_or_listing(timeline, with_log):
    with_log(log_of("A1 B2 | C50 C60 | A70"))
    timeline.rest()
    picker = timeline.toolbar.case
    QTest.keyClicks(picker, "C1")
    QTest.keyClick(picker.offering.popup(), Qt.Key.Key_Return)
    timeline.rest()
    assert (timeline.lanes, picker.text(), timeline.sees(1)) == (["C"], "c1", False)
    timeline.press(Qt.Key.Key_BracketRight)
    assert (timeline.lanes, picker.text()) == (["A"], "c2")
    timeline.press(Qt.Key.Key_C)
    assert (timeline.lanes, picker.placeholderText()) == (["A", "C", "B"], "All 3 cases")
    QTest.keyClick(picker, Qt.Key.Key_Down)
    popup = picker.offering.popup()
    first = popup.visualRect(popup.model().index(0, 0)).center()
    QTest.mouseClick(popup.viewport(), LEFT, pos=first)
    timeline.rest()
    assert timeline.lanes == ["A", "B"]


def test_the_view_is_saved_and_restored_with_a_project(timeline, with_log):
    log = log_of("A1 B2 | A0 B30 C50 D100")
    with_log(log)
    timeline.rest()
    from_lane_menu(timeline, "C", "Pin C to the top")
    from_lane_menu(timeline, "A", "Hide A")
    for key in (Qt.Key.Key_BracketLeft, Qt.Key.Key_Plus):
        timeline.press(key)
    saved = json.loads(json.dumps(timeline.view.saved_view()))
    with_log(log_of("A1 B2"))
    timeline.rest()
    assert timeline.lanes == ["A", "B"]
    with_log(log)
    timeline.view.restore_view(saved)
    timeline.rest()
    assert (timeline.lanes, timeline.toolbar.case.text()) == (["C", "B", "D"], "c1")
    assert timeline.sees(30) and not timeline.sees(100)
    for damaged in ({}, saved | {"pinned": 3}, saved | {"shown": ["x", None]}):
        timeline.view.restore_view(damaged)
    assert timeline.lanes == ["C", "B", "D"]


def test_of_very_many_lanes_the_busiest_come_first(timeline, with_log):
    with_log(log_of_columns(range(302), [*map(str, range(300)), "250", "250"]))
    timeline.rest()
    assert timeline.lanes[:3] == ["250", "0", "1"]
