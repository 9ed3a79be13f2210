from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from episode_studio.errors import InputError
from episode_studio.gui import theme
from episode_studio.gui.state.overlay import NO_OVERLAY, MarkedEvents, MarkedTime, Overlay
from episode_studio.gui.timeline import popups
from tests.gui.hands import LEFT, is_near, pixels_of, turn_wheel
from tests.logs import log_of, log_of_columns

Key = Qt.Key


def colour_near(timeline, label, tick):
    """The most telling of the pixels there: the one furthest from white."""
    point = timeline.at(label, tick)
    near = pixels_of(timeline.canvas)[point.y(), point.x() - 1 : point.x() + 3]
    return near[near.sum(axis=1).argmin()]


def is_grey(pixel):
    return np.ptp(pixel) < 20 and pixel.max() < 235


@pytest.fixture
def grouped(timeline, with_log):
    state = with_log(log_of("A0 B10 C100 B110 B300 A400 B410 D500"))
    groups = np.array([1, 1, 0, 0, -1, 1, 1, -1], np.int32)
    state.overlay.show(Overlay(groups, ("C → B", "A → B"), ("C", "B", "A", "B")))
    timeline.rest()
    return timeline


def test_events_have_their_motifs_colours_and_the_residue_is_grey(grouped, state):
    assert grouped.lanes == ["C", "B", "A", "D"]
    assert is_near(colour_near(grouped, "B", 110), theme.series_colour(0))
    assert is_near(colour_near(grouped, "B", 410), theme.series_colour(1))
    assert is_grey(colour_near(grouped, "B", 300))
    assert {"unexplained", "C → B", "A → B"} <= set(grouped.texts)
    grouped.select_events("A → B", [[0, 1], [5, 6]], colour=1)
    assert is_near(colour_near(grouped, "C", 100), theme.series_colour(0))
    grouped.select_events("", [])
    state.overlay.show(NO_OVERLAY)
    grouped.rest()
    assert grouped.lanes == ["B", "A", "C", "D"] and not is_grey(colour_near(grouped, "B", 300))


def test_pointing_at_an_event_names_its_motif(grouped, qtbot):
    for tick, words in ((110, "In C → B"), (300, "In no motif")):
        QTest.mouseMove(grouped.canvas, grouped.at("B", tick))
        qtbot.waitUntil(lambda words=words: words in QToolTip.text())
    assert "at 300" in QToolTip.text()


def test_the_labels_colours_are_one_click_away(grouped, state):
    QTest.mouseClick(grouped.toolbar.buttons["Colour by motif"], LEFT)
    grouped.rest()
    assert is_near(colour_near(grouped, "B", 300), theme.label_colour(state.log, 1))


def test_occurrences_may_lack_steps_and_come_in_any_order(grouped):
    grouped.select_events("ragged", [[6, -1, 5], [2, 3, 4]])
    assert "ragged  (2)" in grouped.texts
    grouped.press(Key.Key_N)
    assert grouped.canvas.stop.events.tolist() == [5, 6] and not grouped.sees(300)


def test_lanes_become_thin_so_that_a_long_motif_is_seen_whole(timeline, with_log):
    with_log(log_of_columns(range(60), [f"n{n}" for n in range(60)]))
    timeline.select_events("long", [list(range(40))])
    assert len(timeline.lanes) == 60 and 5 < len(set(timeline.lanes) & set(timeline.texts)) < 30
    timeline.press(Key.Key_T)
    assert set(timeline.lanes) <= set(timeline.texts)


def test_the_split_and_the_alerts_are_marked_and_stepped_through(timeline, with_log):
    state = with_log(log_of("W0 F10 W500 F510 W700 W800 F1000"))
    marked = [("right alerts", [2], "good"), ("wrong alerts", [4, 5], "danger")]
    marked = tuple(MarkedEvents(name, np.array(at, np.int32), role) for name, at, role in marked)
    state.overlay.show(Overlay(times=(MarkedTime("split", 400),), marked=marked))
    timeline.rest()
    assert {"split", "right alerts  (1)", "wrong alerts  (2)"} <= set(timeline.texts)
    point = timeline.at("W", 700)
    around = pixels_of(timeline.canvas)[point.y(), point.x() - 5 : point.x() + 6]
    assert is_near(around, theme.colour("danger"), 60).any()
    timeline.select_events("wrong alerts", [[4], [5]], k=30)
    timeline.press(Key.Key_P)
    assert timeline.toolbar.counter.text() == "2 of 2 wrong alerts"
    assert timeline.sees(830) and not timeline.sees(700) and "within 30" in timeline.texts
    assert timeline.texts.count("wrong alerts  (2)") == 1


def test_an_event_that_lasts_is_a_bar_even_if_it_began_out_of_view(timeline, with_log):
    log = log_of("A0 A100 B500 B900")
    with_log(replace(log, ends=np.array([600, 110, 500, 2000])))
    timeline.rest()
    assert timeline.sees(2000)
    assert colour_near(timeline, "A", 400).sum() < 600 < 700 < colour_near(timeline, "A", 700).sum()
    turn_wheel(timeline.canvas, timeline.at("A", 400), 120 * 8)
    timeline.rest()
    assert not timeline.sees(100) and colour_near(timeline, "A", 400).sum() < 600
    QTest.mouseMove(timeline.canvas, timeline.at("A", 400))
    assert "Lasts 600" in popups.event_tip(timeline.canvas.scene.log, timeline.canvas.pointed_at)


def test_the_view_opens_on_the_bulk_and_counts_the_strays(timeline, with_log):
    times = [0, 5, 9, *range(10**6, 10**6 + 500), 10**7]
    with_log(log_of_columns(times, ["A"] * len(times)))
    timeline.rest()
    assert timeline.canvas.shown.span < 600
    assert {"‹ 3 earlier events", "1 later event ›"} <= set(timeline.texts)
    assert "4 events beyond the axis" in timeline.figure_texts()
    QTest.mouseClick(timeline.canvas, LEFT, pos=QPoint(int(timeline.canvas.area.left()) + 9, 10))
    timeline.rest()
    assert timeline.sees(0) and timeline.sees(10**7)
    assert not any("earlier" in text for text in timeline.texts)
    timeline.press(Key.Key_Home)
    assert timeline.canvas.shown.span < 600
    timeline.press(Key.Key_Home)
    assert timeline.sees(0)


def test_one_event_that_lasts_far_beyond_the_rest_does_not_squeeze_them(timeline, with_log):
    log = log_of_columns(range(500), ["A"] * 500)
    with_log(replace(log, ends=np.where(log.times == 400, 5000, log.times)))
    timeline.rest()
    assert timeline.sees(499) and timeline.canvas.shown.span < 600
    timeline.press(Key.Key_Home)
    assert timeline.sees(5000)


def test_a_name_of_thirty_letters_is_not_cut(timeline, with_log):
    name = "Emergency room registration 12"
    with_log(log_of_columns(range(2000), [name] * 2000))
    timeline.view.resize(640, 300)
    timeline.rest()
    assert timeline.canvas.area.left() >= timeline.canvas.wanted_gutter - 1


def test_a_figure_says_which_lanes_it_leaves_out_and_has_the_whole_legend(timeline, with_log):
    state = with_log(log_of_columns(range(90), [f"n{n}" for n in range(90)]))
    names = tuple(f"motif number {n}" for n in range(15))
    state.overlay.show(Overlay(np.arange(90, dtype=np.int32) % 15, names))
    timeline.rest()
    texts = timeline.figure_texts()
    drawn = len([text for text in texts if text in state.log.label_names])
    assert f"{drawn} of 90 event types are shown" in texts
    assert {*names[:12], "3 further motifs"} <= set(texts)
    state.overlay.show(Overlay(np.zeros(90, np.int32), ("a long name " * 400,)))
    timeline.rest()
    with pytest.raises(InputError, match="legend leaves no room"):
        timeline.figure_texts()
