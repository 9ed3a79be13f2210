"""Input in any order, even while workers are busy, leaves every view true to the state."""

import random

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from episode_studio.gui.panels.quality import QualityPanel
from episode_studio.gui.tabs.episodes.ask_view import AskView
from episode_studio.gui.tabs.episodes.map_view import MapView
from episode_studio.gui.tabs.episodes.table import PatternTable
from episode_studio.gui.tabs.rules.view import RuleView
from episode_studio.mining.rules import find_rules
from episode_studio.model.settings import Search
from episode_studio.run.settings import in_force
from tests.gui.driving import CONTROL, LEFT, PLAIN, SHIFT, Key, click, press, slide

SEARCHES = [
    Search(k="0.02", min_fr=20),
    Search(k="0.01", min_fr=900),
    Search(k="0.03", min_fr=20, limit=200),
    Search(kind="parallel", k="0.01", min_fr=20),
    Search(kind="sequences", min_sup="1", max_size=2),
    Search(counting="head", max_span="0.02", min_fr=30),
]
KEYS = [Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_End, Key.Key_Escape]
KEYS += [Key.Key_A, Key.Key_S, Key.Key_Space, Key.Key_PageDown]


@pytest.mark.parametrize("seed", [1, 34])
def test_random_input(with_result, shown, settle, seed):
    state, pick = with_result(), random.Random(seed)
    views = table, rules, chart, ask, panel = [
        shown(each) for each in (PatternTable, RuleView, MapView, AskView, QualityPanel)
    ]
    grids = [table.grid, rules.tree, rules.list, ask.labels]
    clickable = [
        chart.plot.chart.viewport(),
        *(g.viewport() for g in grids),
        *(g.header.viewport() for g in grids),
    ]
    buttons = [table.only_starred, table.filters.no_repeats, ask.shorten, ask.take, ask.step]
    buttons += [panel.paper, panel.switches["maximal"]]

    def click_anywhere():
        widget = pick.choice(clickable)
        point = QPoint(pick.randint(1, widget.width() + 1), pick.randint(1, widget.height() + 1))
        if widget.isVisible():
            QTest.mouseClick(widget, LEFT, pick.choice([PLAIN, SHIFT, CONTROL]), point)

    def press_any():
        widget = pick.choice([*grids, chart.plot, rules.direction])
        if not widget.isVisible():
            return
        press(
            widget,
            pick.choice(KEYS[: 2 if widget is rules.direction else None]),
            pick.choice([PLAIN, CONTROL]),
        )

    actions = [
        *[click_anywhere, press_any] * 4,
        lambda: click(pick.choice(buttons)),
        lambda: slide(rules.slider, pick.random()),
        lambda: (state.work.edit("set", search=pick.choice(SEARCHES)), state.episodes.mine()),
        lambda: pick.choice(views).setVisible(pick.random() < 0.7),
        QApplication.processEvents,
        settle,
    ]
    for _ in range(250):
        pick.choice(actions)()
    state.work.change_listing("episodes", starred=False)
    for view in views:
        view.show()
    settle()
    nodes = state.episodes.listed.run.findings.nodes
    assert list(nodes[table.grid.ids]) == list(state.episodes.shown)
    assert set(nodes[table.grid.chosen]) == set(nodes) & set(state.selection.nodes)
    if state.episodes.result.has_rules and len(state.episodes.result):
        assert len(rules.list.ids) == len(
            find_rules(state.episodes.result, in_force(state.episodes.project).quality)
        )
