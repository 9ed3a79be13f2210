"""Whole tasks, from a file to an answer, with nothing but clicks and keys."""

import csv
import json

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from episode_studio.model.pattern import Pattern, Rule
from episode_studio.model.settings import Search
from episode_studio.run.project import Project
from episode_studio.saving.project_file import save_project
from tests.gui.driving import Key, column, press, retype
from tests.gui.hands import choose
from tests.logs import log_of

CHAINS = {"L → M → N", "E → F → G → H"}


def walk_from_file_to_export(user, path, roles, folder, k, min_fr):
    """Gives the number of episodes found, and the exported rows."""
    user.click("Open a log…")
    user.name_file(path)
    for role, name in roles.items():
        user.choose(f"{role} column 1", name)
    user.press("Return")
    assert user.views.timeline.canvas.scene.log is user.state.log
    user.click("More options")
    user.mine(k=k, min_fr=min_fr, max_size="6")
    found = len(user.rows)

    confidence = user.views.quality.thresholds["conf"]
    user.click(confidence.switch)
    retype(confidence.number, "0.3")
    user.settle()
    assert 0 < len(user.rows) < found
    best, fr = user.rows[0], int(column(user.table, "fr")[0].replace(",", ""))
    user.pick(best)
    assert len(user.state.selection.stops) == fr
    user.press("F3")
    assert user.views.timeline.toolbar.counter.text() == f"1 of {fr:,}"

    user.export(folder / "chosen.csv", "selected")
    with (folder / "chosen.csv").open(encoding="utf-8-sig") as file:
        assert [(row["events"], int(row["fr"])) for row in csv.DictReader(file)] == [(best, fr)]
    user.export(folder / "chosen.json", "selected", format="JSON (.json)")

    user.press("Ctrl+3")
    tree = user.views["rules"].tree
    user.pick(best.split(" → ")[0], tree)
    press(tree, Key.Key_Left)
    user.settle()
    folded = len(column(tree))
    press(tree, Key.Key_Right)
    user.settle()
    assert len(column(tree)) > folded
    press(tree, Key.Key_Down)
    user.settle()
    assert str(user.state.selection.rule).startswith(best.split(" → ")[0] + " ⇒ ")
    return found, json.loads((folder / "chosen.json").read_text())["episodes"]


def test_from_a_file_to_an_export(user, tmp_path):
    rows = [
        f"{100 * turn + delay},{alarm},{device},x"
        for device in ("north", "south")
        for turn in range(10)
        for delay, alarm in ((0, "leak"), (3, "low"), (50, "door"))
        if alarm != "low" or turn < 8
    ]
    path = tmp_path / "alarms.csv"
    path.write_text("\n".join(["when,what,where,other", *rows]))
    roles = {"Time": "when", "Event": "what", "Case": "where"}
    found, exported = walk_from_file_to_export(user, path, roles, tmp_path, "5", "10")
    assert (found, user.state.log.case_count) == (4, 2)
    assert [(each["events"], each["fr"], each["conf"]) for each in exported] == [
        (["leak", "low"], 16, 0.8)
    ]


def test_from_the_alarm_log_to_an_export(user, data, tmp_path):
    path = data / "logs" / "pcic_18V_Alarm.csv"
    roles = {"Time": "start_timestamp", "Event": "alarm_id", "Case": "device_id"}
    found, _ = walk_from_file_to_export(user, path, roles, tmp_path, "60", "50")
    result = user.state.episodes.result
    assert (found, result.columns["fr"][result.nodes].sum()) == (115, 55_805)


def test_from_an_spmf_file_to_a_highlighted_rule(user, tmp_path):
    path = tmp_path / "baskets.txt"
    path.write_text("1 2 -1 3 -1 -2\n1 2 -1 4 -1 3 -1 -2\n1 -1 3 -1 -2\n1 2 -1 4 -1 -2\n")
    user.open(path)
    assert user.views.mining.counted.buttons["cases"].isChecked()
    user.mine(min_sup="50%")
    assert user.views.mining.support.text() == "2 of 4 cases"
    user.press("Ctrl+3")
    user.pick("{1, 2} ⇒ 3", user.views["rules"].list)
    assert user.state.selection.rule == Rule(Pattern("sequences", (("1", "2"), ("3",))), 1)
    assert user.state.log.cases_of(user.state.selection.stops.firsts).tolist() == [0, 1]
    assert len(user.state.selection.first.exceptions["not_followed"]) == 1
    user.press("F3")
    assert user.views.timeline.toolbar.counter.text() == "1 of 2"


def test_one_click_gives_a_first_result_and_says_why(user):
    user.click("Two chains in noise")
    assert set(user.rows) >= CHAINS
    assert "Suggested k" in user.notice
    assert user.views.mining.fields["min_fr"].text() == str(
        user.state.episodes.result.resolved.min_count
    )
    assert not user.state.episodes.is_stale
    assert not user.window.isWindowModified()


def test_finding_nothing_names_the_setting_in_the_way(at_example):
    user = at_example
    user.mine(min_fr="5000")
    assert "min_fr" in user.notice
    assert user.views.tabs.notices.property("role") == "warning"
    user.click("Suggest settings")
    assert set(user.rows) >= CHAINS


def test_chance_leaves_the_planted_chains(at_example):
    user = at_example
    assert "p" in user.table.rows.names
    user.click("Only significant")
    user.click("Maximal")
    assert set(user.rows) == CHAINS
    assert user.state.project.search.min_fr == 20
    user.pick("L → M → N")
    assert "significant" in user.views.inspector.heading.sentence.text()


def test_only_significant_hides_rows_and_changes_none(user):
    user.click("Pump alarms")
    before, result = (
        dict(zip(user.rows, column(user.table, "p"), strict=True)),
        user.state.episodes.result,
    )
    user.click("Only significant")
    assert user.state.episodes.result is result
    assert dict(zip(user.rows, column(user.table, "p"), strict=True)).items() < before.items()


@pytest.mark.parametrize(
    ("entry", "left"), [("Keep only", ["c0", "c2"]), ("Leave out", ["c1", "c3"])]
)
def test_cases_are_kept_or_left_out_by_a_pattern(user, tmp_path, entry, left):
    log = log_of("A1 B2 | A1 B9 | A1 B3 C4 | B1 A2")
    save_project(Project(log, search=Search(k="2", min_fr=1)), tmp_path / "cases.episodes")
    user.drop(tmp_path / "cases.episodes")
    user.pick("A → B")
    QApplication.sendEvent(
        user.table, QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(), QPoint())
    )
    choose(QApplication.activePopupWidget(), f"{entry} the cases that have it")
    user.settle()
    assert user.state.log.case_names.to_list() == left
    user.press("Ctrl+Z")
    assert user.state.log.case_count == 4


def test_the_tutorial_leaves_the_two_planted_faults(user):
    for name in ("Pump alarms", "Only significant", "Maximal"):
        user.click(name)
    assert user.rows == [
        "Oil low → Vibration → Motor hot → Pump tripped",
        "Filter clogged → Flow low",
    ]


def test_chance_waits_to_be_asked_on_a_large_log(user, monkeypatch):
    monkeypatch.setattr("episode_studio.run.running._QUICK_CHANCE_EVENTS", 100)
    user.click("Two chains in noise")
    assert "p" not in user.table.rows.names
    user.click("Compare with chance")
    assert "p" in user.table.rows.names


def test_a_sweep_hands_its_k_to_the_panel(at_example):
    user = at_example
    user.press("Ctrl+Shift+K")
    retype(user.views["sweep"].ks, "10ms, 30ms")
    user.settle()
    user.pick("10ms", user.views["sweep"].grid)
    k = user.views.mining.fields["k"]
    assert (k.number.text(), k.unit.currentText()) == ("10", "ms")
    assert user.state.episodes.result.resolved.k == 10_000


def test_asking_says_why_an_episode_is_missing(at_example):
    user = at_example
    user.press("Ctrl+K")
    retype(user.views["ask"].edit, "A B")
    user.settle()
    assert "below min_fr = 20" in user.views["ask"].verdict.text()
    assert user.state.selection.patterns == (Pattern.of("serial", "AB"),)


def test_a_generated_chain_is_found(user):
    user.click("Generate your own")
    for name, text in {"Labels": "x, y, z, w", "Other rates": "x = 9", "Length": "1min"}.items():
        user.type(name, text)
    user.type(user.dialog.chains, "x -> y -> z")
    user.click("Generate")
    assert user.state.log.label_names == ("w", "x", "y", "z")
    assert "x → y → z" in user.rows
    user.press("Ctrl+G")
    assert user.find("Other rates").text() == "x=9"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("Reliability", "2", "between 0 and 1"),
        ("Rate, per second", "often", "must be a number"),
        ("Other rates", "E", "E=12"),
        ("Length", "9999d", "the limit is"),
        ("Seed", "-1", "whole number"),
    ],
)
def test_the_generator_explains_a_bad_model(user, name, text, cause):
    user.press("Ctrl+G")
    user.type(name, text)
    user.click("Generate")
    assert cause in user.dialog.problem.text()


def test_the_first_screen_leads_with_the_planted_chains(user):
    user.click("Two chains in noise")
    assert {"E → F → G → H", "L → M → N"} <= set(user.rows[:6])
    assert "→" not in user.rows[-1]
