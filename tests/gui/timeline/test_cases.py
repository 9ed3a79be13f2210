import json

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from episode_studio.events.clock import Clock
from episode_studio.gui import theme
from tests.gui.hands import (
    LEFT,
    drag,
    is_near,
    pixels_of,
    serial,
    texts_of,
    turn_wheel,
)
from tests.logs import log_of, log_of_columns, log_of_rows

Key, Modifier = Qt.Key, Qt.KeyboardModifier
PATIENTS = "C0 A50 B60 | A1000 B1010 | A5000 B5030 | A7000 C7100 | A9000 B9020"


class Cases:
    def __init__(self, timeline):
        self.timeline, self.canvas = timeline, timeline.view.cases
        self.controls, self.bar = timeline.toolbar.cases, timeline.view.chosen_bar
        timeline.rest()
        QTest.mouseClick(timeline.toolbar.mode.buttons["cases"], LEFT)
        timeline.rest()

    @property
    def names(self):
        rows = self.canvas.picture.rows
        return rows.log.case_names.gather(rows.cases).to_list()

    @property
    def chosen(self):
        return self.canvas.picture.rows.log.case_names.filter(self.canvas.chosen).to_list()

    @property
    def texts(self):
        return texts_of(self.canvas)

    def pick(self, box, text):
        box.showPopup()
        view, index = box.view(), box.model().index(box.findText(text), 0)
        view.setCurrentIndex(index)
        QTest.keyClick(view, Key.Key_Return)
        self.timeline.rest()

    def at(self, name, place):
        """The middle of the event that is so far from where the cases are aligned."""
        frame = self.canvas.frame()
        rows = frame.picture.rows
        x = frame.x(rows.alignment.zero + place) + (
            1 if rows.choice.by_time else frame.step_width * 0.9
        )
        return QPoint(int(x), int(frame.y(self.names.index(name) + 0.5)))

    def shows(self, name, place, colour):
        point = self.at(name, place)
        return is_near(pixels_of(self.canvas)[point.y(), point.x()], colour)

    def shows_label(self, name, place, label):
        log = self.canvas.picture.rows.log
        return self.shows(name, place, theme.label_colour(log, log.label_index(label)))


@pytest.fixture
def cases(timeline, with_result):
    with_result(log_of(PATIENTS), k="30", min_fr=1)
    return Cases(timeline)


def test_cases_are_grouped_by_variant_and_aligned_at_their_start(cases):
    assert cases.names[:3] == ["c1", "c2", "c4"]
    assert {"Variant 1  (3)", "c1", "Event number"} <= set(cases.texts)
    assert cases.shows_label("c4", 0, "A") and cases.shows_label("c4", 1, "B")
    assert cases.shows_label("c0", 0, "C") and cases.shows("c4", 2, theme.colour("base"))


def test_cases_align_on_a_label_by_time(cases):
    cases.pick(cases.controls.scale, "By time")
    cases.pick(cases.controls.anchor, "From B")
    assert cases.shows_label("c2", -30, "A") and cases.shows_label("c0", -60, "C")
    assert cases.names[-1] == "c3" and "1 case without B, from the start" in cases.texts
    assert cases.canvas.tip_at(QPointF(cases.at("c2", -30))).startswith("A at 5000\nCase c2")


def test_a_pattern_keeps_its_colours_while_the_rest_fades(cases, state):
    state.selection.select([serial("AB")])
    cases.pick(cases.controls.sort, "Group by selected pattern")
    assert cases.shows_label("c0", 1, "A") and not cases.shows_label("c3", 0, "A")
    assert {"A → B  (in 4 cases)", "With the pattern  (4)"} <= set(cases.texts)
    state.selection.select([serial("C"), serial("B")])
    cases.timeline.rest()
    assert set(cases.names[:2]) == {"c0", "c3"}
    assert cases.shows("c3", 1, theme.series_colour(0))
    assert cases.shows("c1", 1, theme.series_colour(1))
    state.selection.clear()
    cases.timeline.rest()
    assert cases.controls.sort.currentText() == "Group by variant"


def test_stepping_follows_the_rows(cases, state):
    state.selection.select([serial("AB")])
    cases.timeline.rest()
    visited = []
    for _ in range(4):
        cases.timeline.press(Key.Key_N)
        visited.append(state.log.case_names[int(state.log.cases_of(cases.canvas.stop)[0])])
    assert visited == ["c1", "c2", "c4", "c0"]


def test_cases_sort_by_what_the_summary_leaves_unexplained(timeline, with_result):
    rows = [(label, 100 * n + at, f"p{n}") for n in range(60) for at, label in enumerate("ABC")]
    with_result(log_of_rows([*rows, ("X", 7, "odd"), ("Y", 900, "odd")]), k="5", min_fr=5)
    cases = Cases(timeline)
    cases.pick(cases.controls.sort, "Sort by unexplained share")
    assert cases.names[0] == "odd" and {"100% unexplained", "0% unexplained"} <= set(cases.texts)


def test_a_chosen_group_is_kept_or_left_out_and_that_can_be_undone(cases, state):
    title = QPoint(20, cases.at("c2", 0).y())
    QTest.mouseClick(cases.canvas, LEFT, pos=title)
    assert cases.chosen == ["c1", "c2", "c4"] and cases.bar.text.text() == "3 cases"
    QTest.mouseClick(cases.bar.leave_out, LEFT)
    cases.timeline.rest()
    assert sorted(cases.names) == ["c0", "c3"] and not cases.bar.isVisible()
    state.work.undo_stack.undo()
    cases.timeline.rest()
    drag(cases.canvas, title, QPoint(20, cases.at("c4", 0).y()))
    QTest.mouseClick(cases.bar.keep, LEFT)
    cases.timeline.rest()
    assert cases.names == ["c2", "c4"]


def test_chosen_cases_go_to_the_comparison(cases, state, qtbot):
    state.work.change_parameters("compare", split="50%")
    QTest.mouseClick(cases.canvas, LEFT, pos=cases.at("c1", 0))
    for name in ("c3", "c0", "c1"):
        QTest.mouseClick(cases.canvas, LEFT, Modifier.ControlModifier, cases.at(name, 0))
    with qtbot.waitSignal(state.tab_wanted) as wanted:
        QTest.mouseClick(cases.bar.compare, LEFT)
    parameters = state.project.parameters("compare")
    assert (wanted.args, parameters.chosen_cases) == (["compare"], ("c0", "c3"))
    assert parameters.split is None


def test_the_keys_choose_a_case_and_open_its_lanes(cases):
    for key in (Key.Key_Down, Key.Key_Down, Key.Key_Return):
        cases.timeline.press(key)
    assert cases.timeline.canvas.isVisible() and cases.timeline.toolbar.case.text() == "c2"
    cases.timeline.press(Key.Key_V)
    QTest.mouseDClick(cases.canvas, LEFT, pos=cases.at("c3", 0))
    cases.timeline.rest()
    assert cases.timeline.lanes == ["A", "C"]


@pytest.fixture
def crowd(timeline, with_log):
    with_log(log_of_columns(np.arange(40_000), ["A", "B"] * 20_000, np.arange(40_000) // 2))
    return Cases(timeline)


def test_a_crowd_says_how_many_are_drawn_and_opens_up_under_the_wheel(crowd):
    crowd.pick(crowd.controls.sort, "Sort by name")
    lines = int(crowd.canvas.area.height())
    assert f"{lines} of these 20,000 cases are drawn" in crowd.texts
    assert any(text.endswith("20,000 cases are drawn") for text in crowd.timeline.figure_texts())
    turn_wheel(crowd.canvas, QPoint(20, int(crowd.canvas.area.center().y())), 120 * 25)
    assert "10000" in crowd.texts and not any("drawn" in text for text in crowd.texts)
    assert any(text.startswith("Rows 9,9") for text in crowd.timeline.figure_texts())
    QTest.keyClick(crowd.timeline.view.scroll_bar, Key.Key_End)
    assert "19999" in crowd.texts
    crowd.timeline.press(Key.Key_T)
    assert len(crowd.canvas.frame().row_range) == 20_000


def test_a_title_among_thin_rows_chooses_its_own_group_however_small(timeline, with_log):
    rows = [(label, 0, f"c{n}") for n in range(1000) for label in ("A", f"B{n // 2}")]
    with_log(log_of_rows(rows))
    cases = Cases(timeline)
    QTest.mouseClick(cases.canvas, LEFT, pos=QPoint(30, int(cases.canvas.area.top()) + 7))
    assert "Variant 1  (2)" in cases.texts and cases.chosen == sorted(cases.names[:2])


def test_a_pattern_in_one_case_of_a_crowd_shows_in_the_margin(crowd, state):
    crowd.pick(crowd.controls.sort, "Sort by name")
    case = state.log.case_names.index_of("12345")
    crowd.timeline.select_events("rare", [[2 * case]])
    left = int(crowd.canvas.area.left())
    marked = is_near(pixels_of(crowd.canvas)[22:-22, left - 4], theme.colour("muted"))
    assert (np.flatnonzero(marked) + 22).tolist() == pytest.approx(
        [crowd.at("12345", 0).y()], abs=1
    )


def test_the_mode_and_its_settings_are_saved_with_a_project(cases, with_log):
    view = cases.timeline.view
    cases.pick(cases.controls.scale, "By time")
    cases.pick(cases.controls.anchor, "From B")
    cases.pick(cases.controls.sort, "Group by “event”")
    saved, names = json.loads(json.dumps(view.saved_view())), cases.names
    with_log(log_of("A1 | A2"))
    cases.timeline.rest()
    assert not cases.canvas.isVisible()
    view.restore_view(saved)
    cases.timeline.rest()
    assert cases.controls.anchor.currentText() == "From the start"
    with_log(log_of(PATIENTS))
    view.restore_view(saved)
    cases.timeline.rest()
    assert cases.names == names and cases.shows_label("c2", -30, "A")
    for damage in ({"sort": 3, "anchor": []}, {"row_height": "x"}, {"row_height": float("inf")}):
        view.restore_view(saved | {"cases": saved["cases"] | damage})
        cases.timeline.rest()
        assert "c0" in cases.texts


def test_a_log_of_one_case_has_only_lanes(cases, state, with_log):
    QTest.mouseClick(cases.canvas, LEFT, pos=cases.at("c1", 0))
    QTest.mouseClick(cases.bar.keep, LEFT)
    cases.timeline.rest()
    assert cases.timeline.canvas.isVisible() and not cases.timeline.toolbar.mode.isVisible()


@pytest.mark.parametrize(("text", "by_case"), [("A0 B1 | A0 C1", True), ("A0 B1", False)])
def test_cases_without_times_open_by_case(timeline, with_log, text, by_case):
    with_log(log_of(text, clock=Clock(is_order=True)))
    timeline.rest()
    assert timeline.view.modes.shows_cases == by_case
