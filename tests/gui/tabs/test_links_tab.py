import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from episode_studio.gui.tabs.links.view import LinksTab
from tests.gui.driving import (
    LEFT,
    PLAIN,
    Key,
    click,
    click_heading,
    click_row,
    column,
    press,
    retype,
)
from tests.gui.hands import drag, save_figure, turn_wheel
from tests.planted import noise
from tests.planted.links import Family, linked_log, planted_log

LINKS = [("pump", "flow", 0.8, 30), ("flow", "trip", 0.5, 60), ("pump", "heat", 0.3, 5)]
ALL = ["pump → flow", "flow → trip", "pump → heat"]


@pytest.fixture
def tab(with_log, shown):
    with_log(linked_log(LINKS, {"pump": 500, "flow": 100, "trip": 50, "heat": 50, "door": 300}))
    return shown(LinksTab, 690, 400)


def drawn(tab):
    rows = np.sort([arrow.row for arrow in tab.graph.drawing.layout.arrows])
    return tab.findings.titles(rows).to_list()


def on_screen(tab, x, y):
    return tab.graph.chart.getViewBox().mapViewToScene(QPointF(x, y))


def label_point(tab, name):
    box = next(box for box in tab.graph.drawing.layout.boxes if box.text == name)
    return on_screen(tab, box.x, box.y)


def click_graph(tab, point):
    QTest.mouseClick(tab.graph.chart.viewport(), LEFT, PLAIN, point.toPoint())


def type_in(field, text, settle):
    retype(field, text)
    field.completer().popup().hide()
    settle()


def test_a_clicked_arrow_selects_its_link_and_shows_its_delays(tab, state, settle, qtbot):
    assert column(tab.grid) == drawn(tab) == ALL
    qtbot.addWidget(tab.delays)
    tab.delays.show()
    arrow = next(arrow for arrow in tab.graph.drawing.layout.arrows if arrow.row == 1)
    point = on_screen(tab, *arrow.points[2])
    assert tab.graph.tip_at(point).startswith("flow sets off trip")
    click_graph(tab, point)
    settle()
    assert state.selection.first.name == "flow → trip"
    assert tab.grid.chosen.tolist() == list(tab.graph.chart.graph.chosen) == [1]
    assert len(state.selection.first.occurrences) == tab.findings.sizes[1]
    edges, background, linked = tab.delays.histogram.value.delays
    assert 40_000 < edges[linked.argmax()] < 70_000
    assert linked.sum() > 5 * background.sum() > 0
    assert "of a link" in tab.delays.tip_at(tab.delays.chart.point_of(60_000, 1))


def test_a_clicked_label_narrows_to_its_links_and_then_to_its_chains(tab, settle):
    assert tab.graph.tip_at(label_point(tab, "pump")).startswith("pump: 500 events, 500 spon")
    click_graph(tab, label_point(tab, "trip"))
    settle()
    assert column(tab.grid) == drawn(tab) == ["flow → trip"]
    assert tab.shown_rows().tolist() == [1]
    QTest.mouseClick(tab.chains, LEFT, PLAIN, QPointF(7, tab.chains.height() / 2).toPoint())
    settle()
    assert drawn(tab) == ALL[:2]
    click_graph(tab, label_point(tab, "trip"))
    settle()
    assert (drawn(tab), tab.shown_rows()) == (ALL, None)


def test_search_finds_parts_of_names(tab, settle):
    type_in(tab.first, "EA", settle)
    assert column(tab.grid) == drawn(tab) == ["pump → heat"]
    type_in(tab.first, "door", settle)
    assert (tab.graph.drawing, tab.grid.message) == (None, "No link has such a label.")
    tab.first.findChild(QToolButton).click()
    settle()
    assert drawn(tab) == ALL


def test_a_pair_that_is_no_link_is_explained(tab, state, settle):
    type_in(tab.first, "heat", settle)
    type_in(tab.second, "flow", settle)
    assert "both follow pump" in tab.answer.text()
    assert drawn(tab) == ["pump → flow", "pump → heat"]
    assert state.selection.first.name == "heat → flow (no link)"
    pairs = state.selection.first.occurrences.events.reshape(-1, 2)
    assert {tuple(state.log.label_names[n] for n in pair) for pair in state.log.labels[pairs]} == {
        ("heat", "flow")
    }
    type_in(tab.first, "pump", settle)
    assert state.selection.first.name == "pump → flow"


def test_a_root_shows_all_that_it_sets_off(tab, settle):
    click(tab.lists.buttons["roots"])
    assert column(tab.roots) == ["pump", "flow"]
    assert column(tab.roots, "sets_off") == [f"{root.sets_off:,}" for root in tab.findings.roots]
    click_row(tab.roots, "pump")
    settle()
    assert (tab.first.text(), drawn(tab)) == ("pump", ALL)


def test_sorting_the_table_leaves_the_graph_alone(tab, settle):
    drawing = tab.graph.drawing
    click_heading(tab.grid, "delay")
    settle()
    assert column(tab.grid) == [ALL[1], ALL[0], ALL[2]]
    assert tab.graph.drawing is drawing


def test_the_graph_zooms_pans_and_fits_again(tab):
    canvas, before = tab.graph.chart.viewport(), label_point(tab, "pump")
    scale = tab.graph.chart.magnification
    turn_wheel(canvas, before, 360)
    assert tab.graph.chart.magnification > 1.2 * scale
    drag(canvas, before.toPoint(), (before + QPointF(40, 20)).toPoint())
    assert (label_point(tab, "pump") - before - QPointF(40, 20)).manhattanLength() < 4
    QTest.mouseDClick(canvas, LEFT, PLAIN, canvas.rect().topLeft() + QPointF(3, 3).toPoint())
    assert (label_point(tab, "pump") - before).manhattanLength() < 1


def test_a_large_graph_starts_readable_and_the_slider_draws_more(with_log, shown, settle):
    with_log(planted_log(Family(labels=60, links=80), 1)[0])
    tab = shown(LinksTab, 690, 400)
    assert len(drawn(tab)) < 30 and tab.graph.chart.magnification >= 0.6
    weakest = column(tab.grid)[-1]
    tab.grid.scrollToBottom()
    click_row(tab.grid, weakest)
    settle()
    assert drawn(tab)[-1] == weakest
    press(tab.strength, Key.Key_End)
    settle()
    assert drawn(tab) == column(tab.grid)
    assert tab.drawn.text() == f"{len(tab.findings)} of {len(tab.findings)} drawn"


def test_the_view_is_restored_and_damage_is_ignored(tab, settle):
    view = {"first": "trip", "second": "", "chains": True, "drawn": 1}
    tab.restore_view(view)
    settle()
    assert (tab.saved_view(), column(tab.grid), drawn(tab)) == (view, ALL[:2], ALL[:1])
    tab.restore_view({"first": 3, "chains": "x", "drawn": -1})
    settle()
    assert drawn(tab) == ALL


def test_the_figure_is_the_graph(tab, tmp_path):
    save_figure(tab, tmp_path / "links.svg")
    text = (tmp_path / "links.svg").read_text()
    words = (">pump<", ">trip<", f"×{tab.findings.triggers[0]:.2g}<", "3 of 3 links")
    assert [word for word in words if word not in text] == []


def test_noise_says_that_nothing_was_found(with_log, shown):
    with_log(noise.noise_log("storms", 1))
    tab = shown(LinksTab)
    assert "No label was found to set off another." in tab.message.text()
    assert not tab.graph.isVisible()
