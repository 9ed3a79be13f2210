from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from episode_studio.gui.panels.quality import QualityPanel
from episode_studio.model.settings import PAPER_QUALITY, Quality
from tests.gui.driving import CHAIN, LEFT, PLAIN, Key, click, press, retype, slide
from tests.logs import log_of


@pytest.fixture
def panel(with_result, shown):
    with_result(log_of(CHAIN), k="2", min_fr=2)
    return shown(QualityPanel, 270, 240)


def passing(state):
    return state.episodes.result.texts(state.episodes.shown).to_list()


def test_without_a_result_it_is_disabled(shown):
    panel = shown(QualityPanel)
    assert (panel.isEnabled(), panel.count.text()) == (False, "Nothing mined yet")


def test_thresholds_start_off_and_carry_their_histograms(panel):
    assert panel.count.text() == "6 of 6 pass"
    assert [each.number.text() for each in panel.thresholds.values()] == ["off"] * 3
    counts = panel.thresholds["conf"].slider.counts
    assert {place: n for place, n in enumerate(counts) if n} == {16: 2, 18: 1}
    assert panel.thresholds["coh"].slider.counts[-1] == 3
    assert panel.minimumSizeHint().width() <= 250


def test_a_drag_filters_live_and_is_one_step_to_undo(panel, state, settle):
    conf = panel.thresholds["conf"]
    QTest.mousePress(conf.slider, LEFT, PLAIN, QPoint(round(conf.slider.x_of(0.5)), 10))
    settle()
    assert panel.count.text() == "3 of 6 pass"
    QTest.mouseMove(conf.slider, end := QPoint(round(conf.slider.x_of(0.7)), 10))
    settle()
    assert (panel.count.text(), conf.number.text()) == ("1 of 6 pass", "0.70")
    QTest.mouseRelease(conf.slider, LEFT, PLAIN, end)
    press(conf.slider, Key.Key_Right)
    assert state.project.quality == Quality(min_conf=0.71)
    state.work.undo_stack.undo()
    assert (state.project.quality, conf.switch.isChecked()) == (Quality(), False)


@pytest.mark.parametrize(("text", "value"), [("0.75", 0.75), ("0,755", 0.755), ("0", None)])
def test_a_threshold_is_typed(panel, state, text, value):
    retype(panel.thresholds["conf"].number, text)
    assert state.project.quality.min_conf == value


def test_the_switch_brings_back_the_last_value(panel, state):
    threshold = panel.thresholds["conf_b"]
    click(threshold.switch)
    assert state.project.quality.min_conf_b == 0.5
    slide(threshold.slider, 0.9)
    click(threshold.switch)
    assert state.project.quality.min_conf_b is None
    click(threshold.switch)
    assert state.project.quality.min_conf_b == 0.9


def test_the_papers_thresholds_all_or_any_and_maximal(panel, state, settle):
    click(panel.paper)
    settle()
    assert (state.project.quality, panel.count.text()) == (PAPER_QUALITY, "0 of 6 pass")
    press(panel.joining, Key.Key_Down)
    settle()
    assert passing(state) == ["A → B → C", "A → B", "B → C"]
    click(panel.switches["maximal"])
    settle()
    assert passing(state) == ["A → B → C"]
    click(panel.paper)
    click(panel.paper)
    assert state.project.quality == Quality(maximal=True)


def test_a_bad_condition_is_explained_and_the_last_good_one_stays(panel, state, settle):
    retype(panel.condition, "size = 2 and not conf < 0.7")
    settle()
    assert (passing(state), panel.error.isVisible()) == (["A → B"], False)
    retype(panel.condition, "conf >")
    settle()
    assert (passing(state), panel.error.isVisible()) == (["A → B"], True)
    assert "after “>”" in panel.error.text()
    retype(panel.condition, "")
    settle()
    assert (len(passing(state)), panel.error.isVisible()) == (6, False)
    state.work.edit("set", quality=Quality(where="sup > 3"))
    assert panel.condition.text() == "sup > 3"
    retype(panel.condition, "sup > 2")
    assert state.project.quality.where == "sup > 2"


def test_a_condition_applies_after_a_pause(panel, state, qtbot):
    QTest.keyClicks(panel.condition, "fr > 3")
    qtbot.waitUntil(lambda: panel.count.text() == "1 of 6 pass")


@pytest.mark.parametrize("by_condition", [False, True])
def test_chance_is_worked_out_when_it_is_asked_for(with_result, shown, settle, by_condition):
    state = with_result()
    panel = shown(QualityPanel)
    if by_condition:
        retype(panel.condition, "p <= 0.05")
    else:
        click(panel.switches["significant"])
    settle()
    assert "L → M → N" in passing(state)
    assert "A" not in passing(state)
    assert not panel.error.isVisible()


def test_an_index_that_a_count_lacks_is_unavailable(with_result, shown):
    state = with_result(log_of(CHAIN), counting="head", max_span="3", min_fr=2)
    panel = shown(QualityPanel)
    assert [name for name, each in panel.thresholds.items() if each.isVisible()] == ["conf"]
    assert (
        panel.no_indexes.text()
        == "Unavailable for this way of counting: cohesion, backward confidence."
    )
    click(panel.paper)
    assert (state.project.quality.min_conf, panel.paper.isChecked()) == (0.8, True)
    retype(panel.condition, "coh > 0.5")
    assert panel.error.text() == "There is no coh with head counting."


def test_closed_is_for_sequences_and_parallel_has_no_indexes(with_result, shown, settle):
    state = with_result(log_of("A1 B2 | A1 B2 | A1"), kind="sequences", min_sup="2")
    panel = shown(QualityPanel)
    click(panel.switches["closed"])
    settle()
    assert passing(state) == ["A → B", "A"]
    state.work.edit(
        "set", search=replace(state.project.search, kind="parallel", k="1", min_fr=1, min_sup=None)
    )
    state.episodes.mine()
    settle()
    assert not any(each.isVisible() for each in panel.thresholds.values())
    assert not panel.switches["closed"].isVisible()
    assert "Unavailable for parallel episodes" in panel.no_indexes.text()


def test_a_condition_on_chance_holds_for_the_next_result_too(with_result, shown, settle):
    state = with_result()
    panel = shown(QualityPanel)
    retype(panel.condition, "lift > 3")
    settle()
    before = passing(state)
    state.episodes.mine()
    settle()
    assert passing(state) == before != []
