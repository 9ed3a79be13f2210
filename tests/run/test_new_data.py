import json
from dataclasses import replace
from pathlib import Path

import pytest

import episode_studio as es
from episode_studio.cli import main
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import Pattern
from episode_studio.saving.project_file import open_project, save_project

TRIP = Pattern.of("serial", ["Hot", "Trip"])


def write(name, month, labels, heading="when;what;other;unit"):
    rows = (
        f"{day:02}/{month:02}/2026;{label};x{day % 2};m1" for day, label in enumerate(labels, 1)
    )
    Path(name).write_text("\n".join([heading, *rows]))


@pytest.fixture(autouse=True)
def january(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("jan.csv", 1, ["hot", "Trip", "Test", "hot", "Trip", "Reset"])
    write("feb.csv", 2, ["hot", "Trip", "hot", "Reset", "hot", "Reset", "hot", "hot"])
    roles = {"time": "when", "event": "what", "case": "unit", "time_format": "day-first"}
    log = es.load("jan.csv", **roles, leave_out="Test", rename={"hot": "Hot"}, end="2026-01-31")
    project = es.mine(log, k="1d", min_fr=2, min_size=2).project
    marks = Marks(frozenset({TRIP, Pattern.of("sequences", ["Trip", "Reset"])}), {TRIP: "Costly"})
    save_project(replace(project, marks=marks), "jan.episodes")


def test_the_saved_work_applies_to_a_new_file(capsys):
    before = Path("jan.episodes").read_bytes()
    assert main(["mine", "jan.episodes", "--on", "feb.csv", "--format", "json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert ["Hot", "Reset"] in [row["events"] for row in document["episodes"]]
    changes = [[row[key] for key in ("pattern", "then", "now")] for row in document["then_and_now"]]
    assert changes == [["Trip → Reset", 1, 0], ["Hot → Trip", 2, 1]]
    assert document["then_and_now"][1]["conf_now"] == 0.2
    assert any("time range" in notice for notice in document["notices"])
    assert main(["mine", "jan.episodes", "--on", "feb.csv", "-o", "jan.episodes"]) == 2
    assert Path("jan.episodes").read_bytes() == before


def test_a_project_of_the_new_data_keeps_the_marks():
    es.open_project("jan.episodes").on("feb.csv").mine().export("feb.episodes")
    project = open_project("feb.episodes")
    assert len(project.log) == 8 and project.marks.notes == {TRIP: "Costly"}


def test_every_column_that_the_new_file_lacks_is_named():
    write("odd.csv", 2, ["hot", "Trip"], "when;alarm;other;machine")
    with pytest.raises(es.InputError, match=r"(?s)what.*unit"):
        es.open_project("jan.episodes").on("odd.csv")


def test_new_files_need_a_project(capsys):
    assert main(["mine", "jan.csv", "--on", "feb.csv"]) == 2
    assert "--on applies a project" in capsys.readouterr().err
