"""The window, the API and `mine PROJECT` list the same rows, in the same order."""

import csv
import random
import shlex

import pytest
from PySide6.QtWidgets import QApplication

from episode_studio.cli import main
from episode_studio.model.settings import Search
from episode_studio.run.project import Project
from episode_studio.saving.project_file import save_project
from tests.gui.driving import column, retype
from tests.logs import log_of_rows


@pytest.fixture
def at_file(user, tmp_path):
    pick = random.Random(0)
    rows = [(pick.choice("ABCDE"), pick.randrange(300), f"c{n % 6}") for n in range(240)]
    rows += [(x, t + d, f"c{t % 6}") for t in range(0, 300, 7) for d, x in enumerate("ABC")]
    lines = (f"{time},{label},{case}" for label, time, case in rows)
    (tmp_path / "log.csv").write_text("\n".join(["time,event,case", *lines]))
    user.open(tmp_path / "log.csv")
    user.click("More options")
    user.mine(k="4", min_fr="3", max_size="3")
    return user


def change_something(user, pick):
    """Whatever is on screen: a setting that a later kind lacks is left behind."""
    views, filters = user.views, user.views["episodes"].filters
    mining, quality = views.mining, views.quality
    buttons = [*mining.order.buttons.values(), *mining.counted.buttons.values(), mining.no_repeats]
    buttons += [*mining.counting.buttons.values(), *quality.switches.values(), quality.joining]
    fields = {
        **{each.number: ["0.1", "0.3", "0"] for each in quality.thresholds.values()},
        quality.condition: ["size > 1", "conf > 0.2", "lift > 1.1", ""],
        filters.edits["contains"]: ["A", ""],
        filters.edits["ends_with"]: ["C", ""],
        mining.fields["min_gap"].number: ["1", ""],
    }
    control = pick.choice([each for each in (*buttons, *fields) if each.isVisible()])
    if control in fields:
        retype(control, pick.choice(fields[control]))
    elif control is quality.joining:
        user.choose("All or any", pick.choice(["Meet all", "Meet any"]))
    else:
        user.click(control)
    user.click(mining.mine)


def listed_by(command, capsys):
    capsys.readouterr()
    assert main([*command, "--format", "csv"]) == 0
    return capsys.readouterr().out.splitlines()


@pytest.mark.parametrize("seed", range(3))
def test_random_settings(at_file, tmp_path, capsys, seed):
    user, pick, clipboard = at_file, random.Random(seed), QApplication.clipboard()
    user.press("Ctrl+S")
    user.name_file(path := tmp_path / "work.episodes")
    seen = 0
    for _ in range(6):
        user.press("Ctrl+2")
        for _ in range(3):
            change_something(user, pick)
        grid = user.table
        if user.state.episodes.result.has_rules and pick.random() < 0.4:
            user.press("Ctrl+3")
            grid = user.views["rules"].list
        grid.sort_by(pick.choice([None, *grid.rows.names]))
        user.settle()
        user.press("Ctrl+S")
        seen += len(on_screen := column(grid))

        user.views.timeline.setFocus()
        user.press("Ctrl+Shift+P")
        exec(clipboard.text(), names := {})
        names["result"].export(tmp_path / "api.csv")
        from_api = (tmp_path / "api.csv").read_text(encoding="utf-8-sig").splitlines()
        user.press("Ctrl+C")
        copied = list(csv.reader(clipboard.text().splitlines(), delimiter="\t"))
        user.press("Ctrl+Shift+C")
        for command in (["mine", str(path)], shlex.split(clipboard.text())[1:]):
            assert listed_by(command, capsys) == from_api
        assert list(csv.reader(from_api)) == copied
        parts = 1 if grid is user.views["episodes"].grid else 2
        assert [" ⇒ ".join(row[:parts]) for row in copied[1:]] == on_screen
    assert seen > 20


def test_a_project_of_rules_stays_one(user, tmp_path, capsys):
    log, path = log_of_rows([("A", 1, "c"), ("B", 2, "c")]), tmp_path / "rules.episodes"
    save_project(Project(log, search=Search(k="1", min_fr=1), rules=True), path)
    user.drop(path)
    assert user.views["rules"].isVisible()
    user.press("Ctrl+S")
    assert listed_by(["mine", str(path)], capsys)[1].startswith("A,B,")
