import pytest
from PySide6.QtTest import QTest

from episode_studio.gui.tabs.episodes.ask_view import AskView
from episode_studio.model.settings import Quality, Shape
from tests.gui.driving import (
    CHAIN,
    Key,
    click,
    click_row,
    numbers,
    occurrences,
    press,
    retype,
    serial,
)
from tests.logs import log_of


@pytest.fixture
def view(with_result, shown):
    with_result(log_of(CHAIN), k="2", min_fr=3)
    return shown(AskView)


def test_empty_it_says_what_to_do(shown, with_result):
    view = shown(AskView)
    assert "Open a log" in view.message.text()
    with_result()
    assert "Type any episode" in view.message.text()


def test_a_rare_episode_is_counted_explained_and_shown(view, state, settle):
    retype(view.edit, "A B C")
    settle()
    assert numbers(view.card) == {"fr": "2", "conf": "0.667", "coh": "1.000", "conf_b": "1.000"}
    assert view.verdict.text() == "Not in the table. Its fr is 2, below min_fr = 3."
    assert "2 of 3" in state.selection.first.sentence
    assert occurrences(state) == [[0, 1, 2], [3, 4, 5]]
    click(view.step)
    click(view.step)
    assert state.selection.current == 1
    state.selection.select([])
    click(view.step)
    settle()
    assert (state.selection.patterns, state.selection.current) == ((serial("ABC"),), 0)


def test_the_reason_follows_the_filters_without_taking_the_selection(view, state, settle):
    retype(view.edit, "A")
    settle()
    assert view.verdict.text() == "It is in the table."
    state.selection.select([serial("B")])
    state.work.edit("set", shape=Shape(min_size=2))
    settle()
    assert "filters hide it" in view.verdict.text()
    state.work.edit("set", quality=Quality(maximal=True))
    settle()
    assert "contained in A → B" in view.verdict.text()
    assert state.selection.patterns == (serial("B"),)
    state.work.edit("set", quality=Quality(min_conf=0.8))
    retype(view.edit, "A -> B")
    settle()
    assert "conf is 0.75, below 0.8" in view.verdict.text()


def test_typing_asks_after_a_pause(view, qtbot):
    QTest.keyClicks(view.edit, "C A")
    qtbot.waitUntil(lambda: "never occurs" in view.verdict.text())
    assert not view.step.isVisible()


def test_an_episode_is_clicked_together(view, state, settle):
    click_row(view.labels, "A")
    press(view.labels, Key.Key_Down)
    press(view.labels, Key.Key_Return)
    click_row(view.labels, "A")
    assert view.edit.text() == "A → B → A"
    click(view.shorten)
    settle()
    assert (state.selection.patterns, numbers(view.card)["fr"]) == ((serial("AB"),), "3")
    state.selection.select([serial("BC")])
    click(view.take)
    assert view.edit.text() == "B → C"


def test_a_mistake_is_named_and_nothing_typed_is_lost(view, settle):
    retype(view.edit, "A <i>Z")
    click_row(view.labels, "B")
    settle()
    assert view.edit.text() == "A <i>Z"
    assert (view.message.text(), view.card.isVisible()) == ("The log has no event '<i>Z'.", False)


def test_itemsets_and_parallel_episodes_are_clicked_together(with_result, shown, settle):
    log = log_of("A1 B2 C2 | A1 B2 C3")
    with_result(log, kind="sequences", min_sup="2")
    view = shown(AskView)
    click_row(view.labels, "A")
    click_row(view.labels, "B")
    click(view.together)
    click_row(view.labels, "C")
    settle()
    assert (view.edit.text(), numbers(view.card)["sup"]) == ("A → {B, C}", "1")
    with_result(log, kind="parallel", k="1", min_fr=1)
    retype(view.edit, "{B}")
    click_row(view.labels, "A")
    settle()
    assert (view.edit.text(), numbers(view.card)) == ("B, A", {"fr": "2"})


def test_a_step_of_simultaneous_labels_is_counted(with_result, shown, settle):
    state = with_result(log_of("A1 B1 C2 A11 C12 A21 B21 C22 A31 B32 C33"), k="1", min_fr=1)
    view = shown(AskView)
    retype(view.edit, "{A, B} -> C")
    settle()
    assert (numbers(view.card)["fr"], occurrences(state)) == ("2", [[0, 1, 2], [5, 6, 7]])
