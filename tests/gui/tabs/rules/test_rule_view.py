import pytest
from PySide6.QtTest import QTest

from episode_studio.gui.tabs.rules.view import RuleView
from episode_studio.gui.widgets import chips
from episode_studio.model.pattern import Rule
from episode_studio.model.settings import Quality
from tests.gui.driving import (
    CHAIN,
    CONTROL,
    Key,
    click,
    click_heading,
    click_row,
    column,
    marked,
    press,
    serial,
    slide,
)
from tests.gui.hands import save_figure
from tests.logs import log_of, log_of_columns


@pytest.fixture
def view(with_result, shown):
    with_result(log_of(CHAIN), k="2", min_fr=2)
    return shown(RuleView, width=1600)


def test_it_says_why_it_is_empty(shown, with_result, tmp_path):
    view = shown(RuleView)
    assert "Open a log" in view.tree.message
    save_figure(view, tmp_path / "empty.svg")
    with_result(log_of(CHAIN), kind="parallel", k="2", min_fr=2)
    assert "Parallel episodes have no rules" in view.tree.message
    with_result(log_of(CHAIN), k="2", min_fr=4)
    assert (column(view.tree), column(view.list)) == ([], [])
    assert "No pattern of two steps" in view.tree.message


def test_the_tree_opens_from_every_antecedent(view, settle):
    assert column(view.tree) == ["A", "A ⇒ B", "B", "B ⇒ C", "A → B", "A → B ⇒ C"]
    click_row(view.tree, "A ⇒ B", x=22)
    settle()
    settle()
    assert column(view.tree)[:3] == ["A", "A ⇒ B", "A ⇒ B → C"]
    assert column(view.tree, "fr")[:3] == ["4", "3", "2"]
    assert column(view.tree, "conf")[:3] == ["", "0.750", "0.500"]
    assert column(view.tree, "delay")[:3] == ["", "2", "1"]
    assert view.state.selection.patterns == ()


def test_keys_walk_open_and_close(view, state, settle):
    click_row(view.tree, "A")
    assert (state.selection.patterns, state.selection.rule) == ((serial("A"),), None)
    for key in (Key.Key_Down, Key.Key_Right, Key.Key_Down):
        press(view.tree, key)
        settle()
    assert state.selection.rule == Rule(serial("ABC"), 1)
    assert marked(view.list) == ["A ⇒ B → C"]
    for _ in range(4):
        press(view.tree, Key.Key_Left)
        settle()
    assert column(view.tree)[:2] == ["A", "B"]


def test_the_slider_prunes_tree_and_list(view, state, settle):
    assert view.summary.text() == "4 rules"
    slide(view.slider, 0.7)
    settle()
    assert view.least.text() == "Confidence ≥ 0.70"
    assert (column(view.tree), column(view.list)) == (["A", "A ⇒ B"], ["A ⇒ B"])
    slide(view.slider, 0.9)
    settle()
    assert "Loosen or clear conf" in view.tree.message


def test_a_long_rule_wraps_and_loses_no_step(
    with_result, shown, settle, monkeypatch, qtmodeltester
):
    names = [f"Pressure high in line {n}" for n in range(5)]
    with_result(log_of_columns([*range(5), *range(10, 15)], names * 2), k="1", min_fr=2)
    view = shown(RuleView, width=620)
    click(view.with_list)
    QTest.keyClicks(view.search, f"{names[0]}, {names[4]}")
    settle()
    view.list.scrollToTop()
    drawn = []
    monkeypatch.setattr(chips, "_draw_chip", lambda _, __, chip, ___: drawn.append(chip.text))
    view.list.grab()
    assert [text for text in drawn if text not in "→⇒"][:5] == names and "…" not in drawn
    qtmodeltester.check(view.list.model())


def test_a_search_opens_the_way_to_its_matches(view, settle):
    QTest.keyClicks(view.search, "c a")
    settle()
    assert column(view.tree) == ["A", "A ⇒ B", "A ⇒ B → C", "A → B", "A → B ⇒ C"]
    assert view.summary.text() == "2 of 4 rules fit the search"
    assert list(view.shown_rows()) == list(view.list.ids)
    assert column(view.list) == ["A → B ⇒ C", "A ⇒ B → C"]


def test_turned_around_it_shows_what_leads_to_an_outcome(view, state, settle):
    press(view.direction, Key.Key_Down)
    settle()
    assert column(view.tree)[:4] == ["B", "A ⇒ B", "C", "B ⇒ C"]
    click_row(view.tree, "B ⇒ C", x=22)
    settle()
    settle()
    click_row(view.tree, "A → B ⇒ C")
    assert state.selection.rule == Rule(serial("ABC"), 2)
    assert column(view.tree, "conf_b")[2:5] == ["", "1.000", "1.000"]
    assert column(view.tree, "delay")[2:5] == ["", "1", "2"]
    slide(view.slider, 0.5)
    assert state.project.quality == Quality(min_conf_b=0.5)


def test_head_counting_cannot_be_turned_around(with_result, shown):
    with_result(log_of(CHAIN), counting="head", max_span="3", min_fr=2)
    view = shown(RuleView)
    assert not view.direction.isEnabled()
    assert "A ⇒ C" in column(view.tree)


def test_the_list_sorts_and_selects_and_the_tree_follows(view, state, settle):
    click_heading(view.list, "item")
    settle()
    assert column(view.list) == ["A ⇒ B", "A ⇒ B → C", "A → B ⇒ C", "B ⇒ C"]
    click_row(view.list, "A ⇒ B → C")
    settle()
    assert state.selection.rule == Rule(serial("ABC"), 1)
    assert marked(view.tree) == ["A ⇒ B → C"]
    click_row(view.list, "B ⇒ C", CONTROL)
    assert state.selection.patterns == (serial("ABC"), serial("BC"))
    assert marked(view.list) == ["A ⇒ B → C", "B ⇒ C"]
    click(view.with_list)
    assert not view.list.isVisible()


def test_a_search_for_a_rare_label_names_the_threshold(with_result, shown, settle):
    with_result(log_of("A1 B2 Z3 | A1 B2 | A1 B2"), kind="sequences", min_sup="2")
    view = shown(RuleView)
    QTest.keyClicks(view.search, "Z")
    settle()
    assert (
        view.tree.message == "Z has sup 1, and a pattern needs 2. Mine again with a lower min_sup."
    )


def test_a_step_of_a_sequence_is_a_whole_itemset(with_result, shown):
    with_result(log_of("A1 B2 C2 | A1 B2 C2 | A1"), kind="sequences", min_sup="2")
    view = shown(RuleView)
    assert column(view.tree) == ["A", "A ⇒ B", "A ⇒ C", "A ⇒ {B, C}"]
    assert column(view.list, "lift") == ["1"] * 3


def test_the_figure_names_what_it_shows(view, settle, tmp_path):
    settle()
    save_figure(view, tmp_path / "tree.svg")
    drawing = (tmp_path / "tree.svg").read_text(encoding="utf-8")
    assert all(text in drawing for text in ("What follows", ">0.750<", "Rows 1–6 of 6"))


def test_the_view_is_saved(view, shown, settle):
    press(view.direction, Key.Key_Down)
    QTest.keyClicks(view.search, "C")
    other = shown(RuleView)
    other.restore_view(view.saved_view())
    settle()
    assert column(other.tree) == column(view.tree)
    assert column(other.tree)[0] == "C"


def test_a_search_does_not_outlive_its_file(view, with_result):
    QTest.keyClicks(view.search, "C")
    with_result(log_of("X1 Y2"), k="1", min_fr=1)
    assert column(view.list) == ["X ⇒ Y"]


def test_the_heading_names_an_antecedent_that_has_scrolled_away(with_result, shown, settle):
    with_result()
    tree = shown(RuleView).tree
    assert tree.header.context == ""
    press(tree.verticalScrollBar(), Key.Key_Down)
    settle()
    assert tree.header.context == f"{column(tree)[0]} ⇒ …"


def test_a_branch_folds_after_a_selection_that_came_and_went(view, state, settle):
    view.tree.set_open(0, False)
    settle()
    folded = column(view.tree)
    state.selection.select_rule(Rule(serial("ABC"), 1))
    state.selection.clear()
    settle()
    assert column(view.tree) != folded
    click_row(view.tree, "A")
    press(view.tree, Key.Key_Left)
    settle()
    assert "⇒" not in column(view.tree)[1]
