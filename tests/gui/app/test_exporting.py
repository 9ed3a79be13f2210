import json
import shlex
import shutil
import time

import polars as pl
import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from episode_studio.cli import main
from episode_studio.saving.export import FORMATS
from tests.gui.driving import CONTROL, click_heading


@pytest.fixture
def at_file(user, tmp_path):
    assert main(["generate", "-o", str(tmp_path / "example.csv")]) == 0
    user.open(tmp_path / "example.csv")
    user.mine(k="20ms", min_fr="20")
    return user


def test_the_selected_the_starred_or_all_that_is_shown(at_example, tmp_path):
    user = at_example
    user.pick("L → M")
    user.press("Ctrl+D")
    user.pick("E → F")
    user.pick("F → G", modifier=CONTROL)
    click_heading(user.table, "conf")
    user.settle()
    for scope in ("selected", "starred", "shown"):
        user.export(tmp_path / f"{scope}.csv", scope)
    assert sorted(pl.read_csv(tmp_path / "selected.csv")["events"]) == ["E → F", "F → G"]
    assert pl.read_csv(tmp_path / "starred.csv")["events"].to_list() == ["L → M"]
    assert pl.read_csv(tmp_path / "shown.csv")["events"].to_list() == user.rows


def test_rules_and_occurrences(at_example, tmp_path):
    def rules(name):
        return sorted(pl.read_csv(tmp_path / name).select("pre", "post").rows())

    user = at_example
    user.pick("L → M → N")
    user.export(tmp_path / "of_pattern.csv", "selected", "rules")
    assert rules("of_pattern.csv") == [("L", "M → N"), ("L → M", "N")]
    user.export(tmp_path / "events.csv", "selected", "occurrences")
    assert pl.read_csv(tmp_path / "events.csv").height == len(
        user.state.selection.first.occurrences.events
    )
    user.export(tmp_path / "all.csv", "shown", "rules")
    user.press("Ctrl+3")
    user.pick("L ⇒ M → N", user.views["rules"].list)
    user.export(tmp_path / "picked.csv", "selected")
    assert rules("picked.csv") == [("L", "M → N")]
    user.export(tmp_path / "listed.csv", "shown")
    assert rules("listed.csv") == rules("all.csv")


def test_every_format_and_figure(at_example, tmp_path):
    user = at_example
    user.mine(min_fr="40")
    user.pick("L → M → N")
    for suffix, name in FORMATS.items():
        user.export(tmp_path / "chain", format=f"{name} ({suffix})")
        assert (tmp_path / f"chain{suffix}").stat().st_size > 0
        if user.dialog is not None:  # what the format had to leave out
            user.click("OK")
    for name in user.views.figures:
        user.save_figure(name, tmp_path / f"{name}.svg")
        assert "<text" in (tmp_path / f"{name}.svg").read_text()


def test_an_input_is_never_overwritten(at_file, tmp_path):
    user, before = at_file, (tmp_path / "example.csv").read_bytes()
    user.press("Ctrl+2")
    user.press("Ctrl+E")
    user.click("Export…")
    user.dialog.setOption(user.dialog.Option.DontConfirmOverwrite)
    user.name_file(tmp_path / "example.csv")
    assert isinstance(user.dialog, QMessageBox)
    assert "one of the input files" in user.dialog.text()
    assert (tmp_path / "example.csv").read_bytes() == before


def test_an_export_can_be_cancelled(at_example, tmp_path, qtbot, monkeypatch):
    def endless(file, export, suffix, job, *_):
        while True:
            job.check()

    user = at_example
    monkeypatch.setattr("episode_studio.saving.export.write_to", endless)
    user.press("Ctrl+E")
    user.click("Export…")
    user.name_file(tmp_path / "all.csv", wait=False)
    qtbot.waitUntil(user.window.export_progress.isVisible)
    user.click(user.window.export_progress.button)
    assert list(tmp_path.iterdir()) == []


def test_copies_reproduce_what_is_on_screen(at_file, capsys):
    user, clipboard = at_file, QApplication.clipboard()
    user.click("Maximal")
    user.type("Largest gap, k", "99")  # not mined, so not what is on screen
    user.table.setFocus()
    user.press("Ctrl+C")
    assert [line.split("\t")[0] for line in clipboard.text().splitlines()[1:]] == user.rows

    user.press("Ctrl+Shift+C")
    capsys.readouterr()
    assert main([*shlex.split(clipboard.text())[1:], "--format", "json"]) == 0
    listed = json.loads(capsys.readouterr().out)["episodes"]
    assert [" → ".join(each["events"]) for each in listed] == user.rows

    user.press("Ctrl+Shift+P")
    names = {}
    exec(clipboard.text(), names)
    assert names["result"].to_frame()["events"].to_list() == [each["events"] for each in listed]


@pytest.mark.parametrize(("answer", "stays"), [("No", True), ("Yes", False)])
def test_quitting_in_mid_export_asks_first(at_example, answer, stays):
    def endless(job):
        while True:
            time.sleep(0.001)
            job.check()

    user = at_example
    user.state.work.undo_stack.setClean()
    user.window.exporter.writer.run(endless, print)
    user.window.close()
    assert "export is still running" in user.dialog.text()
    user.click(answer, wait=False)
    assert user.window.isVisible() == user.window.exporter.writer.busy == stays


def test_features_and_exceptions(user, tmp_path):
    user.click("Pump alarms")
    user.pick("Oil low → Vibration")
    user.export(tmp_path / "features.csv", "selected", "features")
    counts = pl.read_csv(tmp_path / "features.csv")["Oil low → Vibration"]
    assert (len(counts), counts.sum()) == (12, len(user.state.selection.stops))
    user.press("Ctrl+3")
    user.pick("Oil low ⇒ Vibration", user.views["rules"].tree)
    user.export(tmp_path / "exceptions.csv", "selected", "exceptions")
    not_followed = user.state.selection.first.exceptions["not_followed"]
    assert pl.read_csv(tmp_path / "exceptions.csv").height == len(not_followed) > 0

    page = user.views.inspector.exceptions
    user.views.inspector.tabs.setCurrentWidget(page)
    page.table.setFocus()
    user.press("Ctrl+C")
    heading, *lines = QApplication.clipboard().text().splitlines()
    assert heading.split("\t")[:3] == ["#", "Case", "Event"] and len(lines) == len(not_followed)


def test_a_report_opens_with_the_title_and_the_conclusion(at_example, tmp_path):
    user = at_example
    user.press("Ctrl+E")
    user.choose("Format", "HTML report (.html)")
    user.type("Title", "Line <4>")
    user.type(user.dialog.conclusion, "Check valve L.")
    user.click("Export…")
    user.name_file(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8").partition("<body")[2]
    assert page.index("Line &lt;4&gt;") < page.index("Check valve L.") < page.index("<svg")
    assert user.state.project_to_save().heading.title == "Line <4>"


def test_a_copy_does_not_name_a_source_that_has_changed(at_file, tmp_path):
    with (tmp_path / "example.csv").open("a") as file:
        file.write("99,A\n")
    at_file.table.setFocus()
    at_file.press("Ctrl+Shift+C")
    assert "changed or gone" in at_file.dialog.text()


def test_a_log_that_was_copied_with_its_project_is_not_overwritten(at_file, tmp_path):
    user, copy = at_file, tmp_path / "copy"
    user.press("Ctrl+S")
    user.name_file(tmp_path / "work.episodes")
    copy.mkdir()
    for name in ("work.episodes", "example.csv"):
        shutil.copy(tmp_path / name, copy)
    user.drop(copy / "work.episodes")
    user.press("Ctrl+E")
    user.click("Export…")
    user.dialog.setOption(user.dialog.Option.DontConfirmOverwrite)
    user.name_file(copy / "example.csv")
    assert "one of the input files" in user.dialog.text()
