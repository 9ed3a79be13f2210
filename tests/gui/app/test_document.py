"""Projects, prompts and recovery: nothing is lost."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMessageBox

from episode_studio.events.preparing import Preparation
from episode_studio.gui.app.origin import recent
from episode_studio.gui.app.recovery import leftovers
from episode_studio.gui.dialogs.then_and_now import ThenAndNow
from episode_studio.saving.project_file import open_project, save_project
from tests.gui.driving import column, serial
from tests.gui.user import wait_until

CHAIN = serial("LMN")


def star_and_note(user):
    user.pick(str(CHAIN))
    user.press("Ctrl+D")
    user.click("Write a note")
    user.type(user.views.inspector.heading.note, "ask Q")
    user.table.setFocus()
    user.settle()


def test_stars_and_notes_outlive_the_result_and_can_be_undone(at_example):
    user = at_example
    star_and_note(user)
    user.mine(min_fr="100")
    assert str(CHAIN) not in user.rows
    assert (user.state.project.marks.stars, user.state.project.marks.notes) == (
        {CHAIN},
        {CHAIN: "ask Q"},
    )
    user.table.setFocus()
    for _ in range(2):
        user.press("Ctrl+Z")
    assert (user.state.project.marks.stars, user.state.project.marks.notes) == ({CHAIN}, {})
    assert user.window.menus.actions["undo"].text() == "&Undo: star"
    user.press("Ctrl+Y")
    assert user.state.project.marks.notes == {CHAIN: "ask Q"}


def test_a_project_brings_back_the_work_and_the_view(at_example, new_user, tmp_path):
    user = at_example
    user.state.work.set_preparation(Preparation(leave_out=("A",)))
    user.click("Maximal")
    user.click("Only significant")
    star_and_note(user)
    user.type("Find lanes", "M")
    rows = user.rows
    user.press("Ctrl+3")
    user.pick("L ⇒ M → N", user.views["rules"].list)
    user.press("Ctrl+S")
    user.name_file(tmp_path / "work")
    assert not user.window.isWindowModified()
    user.press("Ctrl+Q")

    again = new_user()
    again.click("Open work.episodes")
    for name in ("search", "quality", "preparation", "marks"):
        assert getattr(again.state.project, name) == getattr(user.state.project_to_save(), name)
    assert again.state.selection.rule == user.state.selection.rule is not None
    assert again.views["rules"].isVisible()
    assert again.find("Find lanes").text() == "M"
    again.press("Ctrl+2")
    assert again.rows == rows
    assert not again.window.isWindowModified()


def test_closing_with_unsaved_work_asks_first(at_example, tmp_path):
    user = at_example
    star_and_note(user)
    user.press("Ctrl+Q")
    user.click("Cancel")
    assert user.window.isVisible()
    user.press("Ctrl+Q")
    user.click("Save")
    user.name_file(tmp_path / "work.episodes")
    assert not user.window.isVisible()
    assert open_project(tmp_path / "work.episodes").marks.notes == {CHAIN: "ask Q"}
    assert leftovers() == []


def test_opening_another_log_asks_first(at_example):
    user = at_example
    star_and_note(user)
    user.menu("examples", "Pump alarms")
    assert user.state.project.marks.stars
    user.click(user.dialog.button(QMessageBox.StandardButton.Discard))
    assert (user.state.log.case_count, user.state.project.marks.stars) == (12, frozenset())
    user.press("Ctrl+W")
    assert user.window.welcome.isVisible()


def test_a_failed_save_keeps_the_window_and_the_work(at_example, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    user = at_example
    star_and_note(user)
    monkeypatch.setattr("os.fsync", full_disk)
    user.press("Ctrl+Q")
    user.click("Save")
    user.name_file(tmp_path / "work.episodes")
    assert "No space left" in user.dialog.text()
    assert user.window.isVisible()
    assert user.window.isWindowModified()


def test_a_damaged_project_is_refused_and_a_damaged_view_passed_over(at_example, tmp_path):
    user, path = at_example, tmp_path / "work.episodes"
    view = {"tab": "x", "selection": 3, "timeline": {"shown": []}, "episodes": [], "map": {"x": 1}}
    save_project(replace(user.state.project, view=view), path)
    user.state.work.undo_stack.setClean()
    user.drop(path)
    assert str(CHAIN) in user.rows
    path.write_bytes(path.read_bytes()[:500])
    user.drop(path)
    assert "is damaged" in user.dialog.text()
    assert str(CHAIN) in user.rows
    assert [origin.title for origin in recent()] == ["work.episodes"]


CRASH = """
import os, sys
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from episode_studio.gui.app.origin import Origin
from episode_studio.gui.app.recovery import Recovery
from episode_studio.gui.state import State
from episode_studio.model.pattern import Pattern

app = QApplication(["episode-studio"])
app.setOrganizationName("episode-studio")
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
state = State()
recovery = Recovery(state, state)
recovery.start(Origin(example="chains"))
state.work.toggle_stars([Pattern.of("serial", "LMN")])
state.work.write("notes", Pattern.of("serial", "LMN"), "ask Q")
recovery.finish()
os._exit(9)
"""


def test_stars_and_notes_are_recovered_after_a_crash(new_user):
    home = Path(QSettings().fileName()).parents[1]
    crash = subprocess.run([sys.executable, "-c", CRASH, home], cwd=Path(__file__).parents[3])
    assert crash.returncode == 9
    user = new_user()
    user.click("Recover")
    assert (user.state.project.marks.stars, user.state.project.marks.notes) == (
        {CHAIN},
        {CHAIN: "ask Q"},
    )
    assert user.window.isWindowModified()


def test_marks_are_kept_as_they_change_but_not_offered_to_another_window(at_example):
    folder = Path(QSettings().fileName()).parent / "recovery"
    star_and_note(at_example)
    wait_until(lambda: any("ask Q" in path.read_text() for path in folder.glob("[!.]*.json")))
    assert leftovers() == []


def save_as(user, path):
    user.press("Ctrl+Shift+S")
    user.name_file(path)


def test_a_name_with_a_dot_does_not_replace_a_project_unasked(at_example, tmp_path):
    user, path = at_example, tmp_path / "line_k0.5.episodes"
    path.write_text("earlier work")
    save_as(user, tmp_path / "line_k0.5")
    assert "line_k0.5.episodes already exists" in user.dialog.text()
    user.click("No")
    assert path.read_text() == "earlier work"
    save_as(user, tmp_path / "line_k0.5")
    user.click("Yes")
    assert open_project(path).search.k == "20ms"


def test_two_windows_on_one_project_keep_each_others_marks(at_example, new_user, tmp_path):
    first, second, path = at_example, new_user(), tmp_path / "work.episodes"
    star_and_note(first)
    save_as(first, path)
    second.drop(path)
    for user, row in ((first, "E → F"), (first, str(CHAIN)), (second, "F → G")):
        user.pick(row)
        user.press("Ctrl+D")
        user.press("Ctrl+S")
    assert open_project(path).marks.stars == {serial("EF"), serial("FG")}
    assert second.state.project.marks == open_project(path).marks
    assert not second.window.isWindowModified()


def test_stars_and_notes_follow_a_renamed_label_and_come_back(at_example):
    user, renamed = at_example, serial(["Leak", "M", "N"])
    star_and_note(user)
    user.views.event_types.model.rename(["L"], "Leak")
    user.settle()
    user.click("Starred")
    assert user.rows == [str(renamed)] and column(user.table, "fr") != ["0"]
    assert user.state.project.marks.notes == {renamed: "ask Q"}
    for _ in range(2):
        user.press("Ctrl+Z")
    assert user.state.project.marks.stars == {CHAIN}


def write_log(path, turns, header="time,alarm,kind"):
    events = ((0, "leak", "wet"), (3, "low", "dry"), (50, "door", "dry"))
    rows = [f"{100 * n + n * n + d},{a},{k}" for n in range(turns) for d, a, k in events]
    path.write_text("\n".join([header, *rows]))
    return path


def apply_to(user, path):
    user.window.menus.actions["apply"].trigger()
    user.name_file(path)


def test_saved_work_is_applied_to_new_data_and_shown_then_and_now(user, tmp_path):
    user.open(write_log(tmp_path / "may.csv", 10))
    user.mine(k="5", min_fr="2")
    user.pick("leak → low")
    user.press("Ctrl+D")
    save_as(user, tmp_path / "may.episodes")
    saved = (tmp_path / "may.episodes").read_bytes()
    apply_to(user, write_log(tmp_path / "bad.csv", 3, "time,code,kind"))
    assert "alarm" in user.dialog.text()
    user.click("OK")
    apply_to(user, write_log(tmp_path / "june.csv", 25))
    grid = user.window.findChild(ThenAndNow).grid
    assert [column(grid, name) for name in ("item", "then", "now")] == [
        ["leak → low"],
        ["10"],
        ["25"],
    ]
    assert (user.state.project.search.k, len(user.state.log)) == ("5", 75)
    assert user.window.isWindowModified() and user.window.document.project_path is None
    assert (tmp_path / "may.episodes").read_bytes() == saved


def test_the_columns_are_named_and_can_be_changed_without_losing_work(user, tmp_path):
    user.open(write_log(tmp_path / "may.csv", 10))
    assert "Event: alarm" in user.window.summary.text.text()
    user.mine(k="5")
    user.pick("leak → low")
    user.press("Ctrl+D")
    user.click("Change columns…")
    user.choose("Event column 1", "kind")
    user.press("Return")
    assert "Event: kind" in user.window.summary.text.text() and "wet → dry" in user.rows
    assert user.state.project.marks.stars == {serial(["leak", "low"])}
    assert user.state.project.search.k == "5" and user.window.isWindowModified()
