import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from episode_studio.events.clock import Clock
from episode_studio.gui import theme
from tests.gui.hands import LEFT, drag, is_near, is_painted_afresh, pixels_of, texts_of, turn_wheel
from tests.logs import log_of, log_of_columns

Key = Qt.Key
SHIFT = Qt.KeyboardModifier.ShiftModifier
NANOSECOND_DATES = Clock(decimals=9, origin=1_700_000_000 * 10**9, unit="s", is_date=True)


@pytest.fixture
def small(timeline, with_result):
    with_result(log_of("A0 B10 A400 B430 C500 A900 B910 C1000"), k="30", min_fr=1)
    timeline.rest()
    return timeline


def test_empty_says_what_to_do_and_takes_any_input(timeline):
    assert timeline.view.message.isVisible()
    assert "Open a log" in timeline.view.message.text()
    drag(timeline.canvas, QPoint(50, 50), QPoint(90, 50))
    turn_wheel(timeline.canvas, QPoint(50, 50), 120)
    for key in (Key.Key_N, Key.Key_Down, Key.Key_Home, Key.Key_M, Key.Key_BracketRight):
        timeline.press(key)
    assert not any(action.isEnabled() for action in timeline.view.actions())


def test_closing_the_log_empties_the_view(small, state):
    state.open(None)
    assert small.view.message.isVisible()


def test_each_event_is_drawn_in_its_lane_and_colour(small, state):
    pixels = pixels_of(small.canvas)
    for label, tick, is_there in [("A", 400, True), ("B", 400, False), ("C", 500, True)]:
        point, colour = small.at(label, tick), theme.label_colour(state.log, "ABC".index(label))
        assert is_near(pixels[point.y(), point.x() - 1 : point.x() + 2], colour).any() == is_there


def test_a_burst_stands_taller_and_resolves_on_zoom(timeline, with_log):
    state = with_log(log_of_columns([0, *range(50_000, 50_200, 10), 100_000], ["A"] * 22))
    timeline.rest()
    colour = theme.label_colour(state.log, 0)

    def heights():
        return is_near(pixels_of(timeline.canvas), colour).sum(axis=0)[timeline.at("A", 0).x() :]

    assert heights().max() > 2 * heights()[:2].max() > 0
    turn_wheel(timeline.canvas, timeline.at("A", 50_100), 120 * 15)
    timeline.rest()
    drawn = is_near(pixels_of(timeline.canvas)[timeline.at("A", 0).y(), 100:], colour)
    assert (np.diff(drawn.astype(int)) == 1).sum() == 20


def test_the_wheel_zooms_at_the_cursor_and_dragging_pans(small):
    point, before = small.at("A", 400), small.canvas.shown.span
    turn_wheel(small.canvas, point, 360)
    small.rest()
    assert small.canvas.shown.span < before / 2
    assert abs(small.at("A", 400).x() - point.x()) <= 2
    point = small.at("A", 400)
    drag(small.canvas, point, point + QPoint(-120, 0))
    assert small.at("A", 400).x() == point.x() - 120
    turn_wheel(small.canvas, point, 0, sideways=120)
    assert small.at("A", 400).x() > point.x() - 120


def test_the_view_cannot_be_dragged_off_the_log(small):
    drag(small.canvas, QPoint(800, 100), QPoint(150, 100))
    turn_wheel(small.canvas, QPoint(400, 100), -1200)
    small.rest()
    assert small.canvas.shown == small.canvas.whole


def test_keys_zoom_pan_and_fit(small):
    for key in (Key.Key_Plus, Key.Key_W):
        small.press(key)
    assert small.canvas.shown.span == small.canvas.whole.span / 4
    x = small.at("C", 500).x()
    small.press(Key.Key_Right)
    assert small.at("C", 500).x() < x - 100
    small.press(Key.Key_Minus)
    assert small.canvas.shown.span == small.canvas.whole.span / 2
    small.press(Key.Key_Home)
    assert small.sees(0) and small.sees(1000)


def test_the_overview_moves_the_view(small):
    overview = small.view.overview
    turn_wheel(overview, overview.rect().center(), 120 * 7)
    QTest.mouseClick(overview, LEFT, pos=QPoint(int(overview.area.right()) - 30, 18))
    assert small.sees(1000) and not small.sees(500)
    held = overview.window_rect().center().toPoint()
    drag(overview, held, QPoint(int(overview.area.left()), 18))
    assert small.sees(0) and not small.sees(400)
    assert "A span of 127" in texts_of(overview)


def test_nanoseconds_stay_exact_years_into_a_log(timeline, with_log):
    late = 3 * 10**17
    times = [0, late, late + 1, late + 3, 2 * late]
    with_log(log_of_columns(times, list("AABAA"), clock=NANOSECOND_DATES))
    timeline.rest()
    for _ in range(28):
        turn_wheel(timeline.canvas, timeline.at("A", late), 600)
        timeline.canvas.move_to(timeline.canvas.viewport)
    timeline.press(Key.Key_Minus)
    a, b, c = (timeline.at("A", tick).x() for tick in times[1:4])
    nanosecond = timeline.canvas.area.width() / 8
    assert (b - a, c - a) == pytest.approx((nanosecond, 3 * nanosecond), abs=1)
    assert "03:33:20.000000002" in timeline.texts
    drag(timeline.canvas, timeline.at("A", late), timeline.at("B", late + 1), SHIFT)
    assert "1 ns" in timeline.texts
    assert timeline.view.range_bar.text.text().endswith("to 2033-05-18 03:33:20.000000001")


def test_the_ruler_snaps_to_events(small):
    off = QPoint(4, 0)
    drag(small.canvas, small.at("A", 400) - off, small.at("C", 500) + off, SHIFT)
    assert small.canvas.range == (400, 500)
    assert small.view.range_bar.text.text() == "from 400\nto 500"
    small.press(Key.Key_Escape)
    assert not small.view.range_bar.isVisible()
    on_axis = [QPoint(small.at("A", tick).x() + 3, 8) for tick in (1000, 430)]
    drag(small.canvas, *on_axis)
    assert "570" in small.texts
    QTest.mouseClick(small.view.range_bar.zoom, LEFT)
    small.rest()
    assert small.sees(430) and not small.sees(390)


def test_the_ruler_button_makes_a_plain_drag_measure(small):
    QTest.mouseClick(small.toolbar.buttons["Measure or mark a range"], LEFT)
    drag(small.canvas, small.at("A", 400), small.at("B", 430))
    assert small.canvas.range == (400, 430)


@pytest.mark.parametrize("clock", [Clock(), NANOSECOND_DATES, Clock(decimals=3, origin=-700)])
def test_mining_only_a_range_can_be_undone(timeline, with_result, clock):
    k = "30" if clock == Clock() else "30ns" if clock.is_date else "0.03"
    state = with_result(log_of("A0 B10 A400 B430 C500 A900 B910", clock=clock), k=k, min_fr=1)
    timeline.rest()
    drag(timeline.canvas, timeline.at("A", 400), timeline.at("C", 500), SHIFT)
    QTest.mouseClick(timeline.view.range_bar.mine, LEFT)
    timeline.rest()
    assert state.episodes.result.log.times.tolist() == [400, 430, 500]
    assert timeline.sees(400) and not timeline.sees(900)
    state.work.undo_stack.undo()
    timeline.rest()
    assert len(state.episodes.result.log) == 7 and not timeline.toolbar.all_time.isVisible()
    state.work.undo_stack.redo()
    timeline.rest()
    QTest.mouseClick(timeline.toolbar.all_time, LEFT)
    timeline.rest()
    assert len(state.episodes.result.log) == 7


def test_a_range_without_events_is_refused_and_can_be_lifted(small, state):
    drag(small.canvas, small.at("A", 100), small.at("A", 300), SHIFT)
    QTest.mouseClick(small.view.range_bar.mine, LEFT)
    small.rest()
    assert "no events" in state.prepared.failure and small.toolbar.all_time.isVisible()
    QTest.mouseClick(small.toolbar.all_time, LEFT)
    small.rest()
    assert not state.prepared.failure and not small.toolbar.all_time.isVisible()


def test_a_range_can_be_marked_from_the_keyboard(small):
    small.press(Key.Key_Plus)
    small.press(Key.Key_M)
    assert small.canvas.range == (240, 760)
    assert small.view.range_bar.isVisible()


def test_a_log_of_one_moment_is_shown(timeline, with_log):
    with_log(log_of("A5 B5"))
    timeline.rest()
    timeline.press(Key.Key_Plus)
    assert timeline.sees(5) and "5" in timeline.texts


def test_moving_leaves_nothing_stale_on_the_screen(small):
    small.select_events("A → B", [[0, 1], [2, 3]])
    for key in (Key.Key_Plus, Key.Key_Right, Key.Key_N, Key.Key_Minus):
        small.press(key)
        assert is_painted_afresh(small.view)
