import numpy as np
import polars as pl
import pytest
from PySide6.QtTest import QTest

from episode_studio.events.preparing import Preparation
from episode_studio.gui.state import Selected
from episode_studio.gui.tabs.prediction.leads import SelectedAlerts
from episode_studio.gui.tabs.prediction.view import PredictionTab
from tests.gui.driving import CONTROL, Key, click, column, press, retype, serial
from tests.gui.tabs.choosing import offered, pick, written
from tests.planted.warnings import warned_log, warned_rows

WARNINGS = [["A"], ["B", "C"]]


@pytest.fixture
def tab(with_log, shown):
    with_log(warned_log(0, WARNINGS, reliability=0.9))
    return shown(PredictionTab, 690, 360)


def test_a_target_gives_rules_a_curve_and_marks_on_the_timeline(tab, state):
    assert "Choose the event" in tab.message.text()
    pick(tab.target, "fail")
    assert sorted(column(tab.grid)) == ["A", "B → C"]
    totals = tab.findings.totals()
    assert tab.curve.points[-1] == (2, totals["recall"], totals["precision"])
    assert "With 2 rules" in tab.curve.tip_at(tab.curve.chart.point_of(*tab.curve.points[-1][1:]))
    assert "warned of" in state.selection.first.sentence
    assert state.selection.first.lead_counts.sum() == len(tab.findings.scores[0].right)
    overlay = state.overlay.current
    assert [each.tick for each in overlay.times] == [tab.findings.split.tick]
    assert {each.name: len(each.events) for each in overlay.marked} == {
        "Right alerts": totals["alerts"] - totals["false_alerts"],
        "False alerts": totals["false_alerts"],
        "Missed targets": totals["targets"] - totals["warned"],
    }


def test_targets_are_searched_and_added(tab, state, settle):
    click(tab.target)
    QTest.keyClicks(tab.target.search, "FA")
    assert len(offered(tab.target)) == 1
    press(tab.target.search, Key.Key_Return)
    settle()
    pick(tab.target, "e3", CONTROL)
    assert tab.parameters.target == ("fail", "e3") and tab.target.popup.isVisible()
    pick(tab.target, "e3", CONTROL)
    assert tab.parameters.target == ("fail",)
    pick(tab.target, "e1")
    assert tab.parameters.target == ("e1",) and "nothing warns of “e1”" in tab.message.text()


def test_false_alerts_are_stepped_through(tab, state, settle):
    pick(tab.target, "fail")
    wrong = state.overlay.current.marked[1].events
    for place in range(2):
        click(tab.steppers["wrong"])
        settle()
        assert state.selection.stops[state.selection.current].tolist() == [wrong[place]]


def test_the_horizon_and_the_split_are_typed(tab, settle):
    pick(tab.target, "fail")
    retype(tab.horizon.number, "90s")
    retype(tab.split, "50%")
    settle()
    assert tab.findings.totals()["horizon"] == 90
    assert tab.findings.split.tick == pytest.approx(50_000_000, rel=0.01)
    retype(tab.split, "1%")
    settle()
    assert "Move “Split” later" in tab.message.text()


def test_starred_patterns_are_scored(tab, state, settle):
    pick(tab.target, "fail")
    state.work.toggle_stars([serial(["C", "fail"])])
    click(tab.only_starred)
    settle()
    assert column(tab.grid) == ["C → fail"]
    assert state.selection.first.sentence.startswith("C warned of")


def test_from_a_file_to_exported_alerts(user, tmp_path):
    user.open(written(tmp_path / "log.csv", warned_rows(np.random.default_rng(0), WARNINGS)))
    user.press("Ctrl+5")
    tab = user.views["predict"]
    pick(tab.target, "fail")
    user.export(tmp_path / "alerts.csv", "alerts")
    assert len(pl.read_csv(tmp_path / "alerts.csv")) == tab.findings.totals()["alerts"] > 50


def test_the_target_follows_its_label_when_that_is_renamed(with_log):
    work = with_log().work
    work.change_parameters("predict", target=("N",))
    work.set_preparation(Preparation(rename=(("N", "Stop"),)))
    assert work.project.parameters("predict").target == ("Stop",)
    work.undo_stack.undo()
    assert work.project.parameters("predict").target == ("N",)


def test_long_labels_do_not_make_the_table_scroll_sideways(with_log, shown):
    first, second = (f"Pressure in the {each} line is far below its set point" for each in "AB")
    with_log(warned_log(0, [[first, second]], reliability=0.9))
    tab = shown(PredictionTab, 690, 360)
    pick(tab.target, "fail")
    assert column(tab.grid) == [f"{first} → {second}"]
    assert tab.grid.horizontalScrollBar().maximum() == 0
    assert tab.grid.folded and not {"precision", "recall"} & set(tab.grid.folded)


def test_the_empty_tab_does_not_keep_another_tabs_row_beside_it(at_example):
    at_example.pick("L → M → N")
    at_example.press("Ctrl+5")
    assert not at_example.views.inspector.isVisible()


def test_each_bar_of_leads_spans_equally_many_ticks():
    item = SelectedAlerts.of(Selected("", None, ()), np.arange(1, 61), 60)
    assert set(item.lead_counts) == {3}
