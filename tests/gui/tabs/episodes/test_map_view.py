from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QGraphicsSimpleTextItem

from episode_studio.gui import theme
from episode_studio.gui.tabs.episodes.map_points import axis_of
from episode_studio.gui.tabs.episodes.map_view import MapView
from episode_studio.model.settings import Quality
from tests.gui.driving import CHAIN, CONTROL, LEFT, PLAIN, Key, press, serial
from tests.gui.hands import save_figure, texts_of, turn_wheel
from tests.logs import log_of


@pytest.fixture
def view(with_result, shown, settle):
    with_result(log_of(CHAIN), k="2", min_fr=2)
    view = shown(MapView)
    view.restore_view({"across": "conf", "up": "size"})
    settle()
    return view


def at(plot, x, y):
    """The point of the widget for a value on each axis."""
    return plot.chart.point_of(x, y).toPoint()


def lasso(plot, corners):
    points = [at(plot, *corner) for corner in corners]
    QTest.mousePress(plot.chart.viewport(), LEFT, PLAIN, points[0])
    for point in points[1:]:
        QTest.mouseMove(plot.chart.viewport(), point)
    QTest.mouseRelease(plot.chart.viewport(), LEFT, PLAIN, points[-1])


def test_empty_it_says_what_to_do(shown, tmp_path):
    view = shown(MapView)
    QTest.mouseClick(view.plot, LEFT)
    press(view.plot, Key.Key_Right)
    save_figure(view, tmp_path / "map.png")
    assert "Open a log" in view.plot.message


def test_hovering_names_a_point_and_clicking_selects_it(view, state, settle):
    plot = view.plot
    QTest.mouseMove(plot.chart.viewport(), at(plot, 0.3, 2))
    QTest.mouseMove(plot.chart.viewport(), at(plot, 0.755, 2))
    assert state.episodes.result.pattern(plot.hovered) == serial("AB")
    assert "Confidence, conf: 0.750" in plot.tip_at(QPointF(at(plot, 0.75, 2)))
    QTest.mouseClick(plot.chart.viewport(), LEFT, PLAIN, at(plot, 0.75, 2))
    QTest.mouseClick(plot.chart.viewport(), LEFT, CONTROL, at(plot, 0.67, 3))
    settle()
    assert state.selection.patterns == (serial("AB"), serial("ABC"))
    assert plot.grab().toImage().pixelColor(at(plot, 0.75, 2)) == theme.series_colour(1)
    QTest.mouseClick(plot.chart.viewport(), LEFT, PLAIN, at(plot, 0.1, 2))
    assert state.selection.patterns == ()


def test_the_keys_step_through_the_points(view, state):
    press(view.plot, Key.Key_Left)
    assert state.selection.patterns == (serial("AB"),)
    press(view.plot, Key.Key_Up)
    assert state.selection.patterns == (serial("ABC"),)


@pytest.mark.parametrize("k", ["0.02", "0.05"])  # drawn as dots, and as a picture
def test_the_lasso_selects_the_shown_points_inside_it(with_result, shown, settle, k):
    state = with_result(k=k)
    state.work.edit("set", quality=Quality(min_conf_b=0.3))
    plot = shown(MapView).plot
    assert (plot.picture.shown.opacity is None) == (k == "0.02")
    lasso(plot, [(0.1, 0.1), (0.95, 0.1), (0.95, 0.95)])
    conf, coh = (
        state.episodes.result.columns[name][state.episodes.shown] for name in ("conf", "coh")
    )
    depth = np.min([conf - coh, 0.95 - conf, coh - 0.1], axis=0)
    assert set(state.episodes.shown[depth > 0.01]) <= set(state.selection.nodes)
    assert set(state.selection.nodes) <= set(state.episodes.shown[depth > -0.01])
    assert len(state.selection.patterns) > 20


def test_many_points_are_shaded_where_they_lie(with_result, shown):
    result = with_result(k="0.05").episodes.result
    plot = shown(MapView).plot
    assert plot.picture.shown.opacity is not None
    image, nodes = plot.grab().toImage(), plot.picture.shown.nodes[::25]
    points = zip(*(result.columns[name][nodes] for name in ("conf", "coh")), strict=True)
    assert np.mean([image.pixelColor(at(plot, x, y)).red() < 200 for x, y in points]) > 0.95


def test_a_threshold_is_drawn_and_greys_what_fails(view, state, settle):
    def ink():
        image, point = view.plot.grab().toImage(), at(view.plot, 0.7, 2.5)
        return sum(
            image.pixelColor(point + QPoint(dx, dy)).red() < 99
            for dy in range(12)
            for dx in (-1, 0, 1)
        )

    assert ink() == 0
    state.work.edit("set", quality=Quality(min_conf=0.7))
    settle()
    assert ink() > 4
    assert (len(view.plot.picture.shown.nodes), len(view.plot.picture.hidden.nodes)) == (1, 2)


def test_the_axes_are_chosen_among_what_exists(view, with_result, settle, tmp_path):
    press(view.boxes["up"], Key.Key_Down)
    settle()
    save_figure(view, tmp_path / "map.svg")
    drawing = (tmp_path / "map.svg").read_text(encoding="utf-8")
    assert all(text in drawing for text in ("Confidence, conf", "Frequency, fr", "3 in the table"))
    with_result(log_of(CHAIN), kind="parallel", k="2", min_fr=2)
    assert [box.currentData() for box in view.boxes.values()] == ["fr", "size"]


@pytest.mark.parametrize(
    "values", [[0, 1e-300, 1], [0, 0], [5], [1, np.inf], [np.nan], [3, 4e9], [0.04, 1]]
)
def test_any_values_fit_on_an_axis_with_marks(values):
    values = np.array(values, float)
    axis = axis_of("lift", values)
    (low, high), places = axis.ends, axis.places(values[np.isfinite(values)])
    assert ((places >= low) & (places <= high)).all()
    assert 2 <= len(axis.marks_between(low, high, 6)) <= 9


def test_the_wheel_zooms_about_the_mouse_and_a_double_click_shows_all(view, state, settle):
    plot, chart = view.plot, view.plot.chart
    whole, apart = chart.viewRect(), at(plot, 0.75, 2).x() - at(plot, 0.667, 2).x()
    turn_wheel(chart.viewport(), at(plot, 0.7, 2), 600)
    settle()
    assert at(plot, 0.75, 2).x() - at(plot, 0.667, 2).x() > 2 * apart
    QTest.mouseClick(chart.viewport(), LEFT, PLAIN, at(plot, 2 / 3, 2))
    settle()
    assert state.selection.patterns == (serial("BC"),) and chart.viewRect() != whole
    QTest.mouseDClick(chart.viewport(), LEFT, PLAIN, at(plot, 0.7, 2.1))
    assert chart.viewRect() == whole


@pytest.mark.parametrize("axis", ["across", "up"])
def test_over_the_marks_of_an_axis_the_wheel_zooms_only_that_axis(view, axis):
    chart, is_across = view.plot.chart, axis == "across"
    whole, beside = chart.viewRect(), QPoint(30, 6) if is_across else QPoint(-6, -30)
    turn_wheel(chart.viewport(), chart.area.bottomLeft().toPoint() + beside, 240)
    part = chart.viewRect()
    shares = part.width() / whole.width(), part.height() / whole.height()
    assert shares == pytest.approx((0.55, 1) if is_across else (1, 0.55), abs=0.01)


def test_the_longer_marks_of_a_zoomed_axis_have_room(view, settle):
    view.restore_view({"across": "size", "up": "conf"})
    settle()
    chart = view.plot.chart
    turn_wheel(chart.viewport(), chart.area.center().toPoint(), 120 * 20)
    settle()
    longest = max((text for text in texts_of(view.plot) if text.startswith("0.")), key=len)
    assert len(longest) >= 5 and chart.area.left() - 5 > chart.text_width(longest) + 8


@pytest.mark.parametrize("width", [240, 330, 900])
def test_the_legend_covers_no_other_text(view, settle, width):
    view.plot.setFixedWidth(width)
    settle()
    assert {"3 in the table", "3 without a value", "1.0"} <= set(texts_of(view.plot))
    items = view.plot.chart.scene().items()
    boxes = [it.sceneBoundingRect() for it in items if isinstance(it, QGraphicsSimpleTextItem)]
    assert all(view.plot.chart.sceneRect().contains(box) for box in boxes)
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))


def test_the_legend_counts_the_patterns_that_cannot_be_placed(view):
    assert {"3 in the table", "3 without a value"} <= set(texts_of(view.plot))
