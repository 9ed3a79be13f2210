"""No star, note or source file is lost, and what was done to the data is said."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import openpyxl
import polars as pl
import pytest

import episode_studio as es
from episode_studio.cli import main
from episode_studio.events.preparing import Preparation
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Search
from episode_studio.run.preparing import with_preparation
from episode_studio.run.project import Project
from episode_studio.saving.project_file import open_project, save_project
from tests.logs import log_of

AB, BC, CA = (Pattern.of("serial", labels) for labels in ("AB", "BC", "CA"))
MINE = ["-k", "1", "--min-fr", "1"]


@pytest.fixture(autouse=True)
def in_a_folder_with_a_log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("log.csv").write_text("time,event\n1,A\n2,B\n3,C\n7,A\n8,B\n")


def project_with(*stars, **notes):
    texts = {Pattern.of("serial", labels): text for labels, text in notes.items()}
    return Project(log_of("A1 B2 C3 C4"), marks=Marks(frozenset(stars), texts))


def test_two_windows_keep_each_others_changes():
    opened = save_project(project_with(AB, CA, AB="old", CA="gone"), "work.episodes").marks
    first = project_with(AB, BC, CA, AB="first's", BC="new", CA="gone")
    second = project_with(AB, AB="second's")
    save_project(first, "work.episodes", since=opened)
    written = save_project(second, "work.episodes", since=opened).marks
    wanted = project_with(AB, BC, AB="second's\n\nfirst's", BC="new").marks
    assert written == open_project("work.episodes").marks == wanted


def test_mining_into_a_project_keeps_its_stars_and_notes():
    save_project(marked := project_with(AB, BC="why?"), "work.episodes")
    assert main(["mine", "log.csv", *MINE, "-o", "work.episodes"]) == 0
    assert open_project("work.episodes").marks == marked.marks


def test_a_file_that_cannot_be_read_is_not_saved_over():
    Path("work.episodes").write_text("from a later version, perhaps")
    with pytest.raises(es.InputError, match="left as it is"):
        save_project(project_with(), "work.episodes")


@pytest.mark.parametrize(("log", "project"), [("", ""), ("data/", ""), ("data/", "work/")])
def test_a_log_that_was_copied_with_its_project_is_not_overwritten(log, project):
    for folder in (log, project):
        Path("here", folder).mkdir(parents=True, exist_ok=True)
    shutil.copy("log.csv", f"here/{log}")
    assert main(["mine", f"here/{log}log.csv", *MINE, "-o", f"here/{project}p.episodes"]) == 0
    shutil.copytree("here", "there")
    assert main(["mine", f"there/{project}p.episodes", "-o", f"there/{log}log.csv"]) == 2
    assert Path(f"there/{log}log.csv").read_text() == Path("log.csv").read_text()


@pytest.mark.parametrize(
    ("renames", "stars", "notes"),
    [
        ([{"A": "X"}], {"XB", "BC"}, {"XB": "one", "CB": "two"}),
        ([{"A": "B", "B": "A"}], {"BA", "AC"}, {"BA": "one", "CA": "two"}),
        ([{"A": "C"}], {"CB", "BC"}, {"CB": "one\n\ntwo"}),
        ([{"A": "X"}, {"A": "Y"}, {}], {"AB", "BC"}, {"AB": "one", "CB": "two"}),
        ([{"A": "X", "C": "X"}, {}], {"CB", "BC"}, {"CB": "one\n\ntwo"}),
    ],
)
def test_marks_follow_renamed_and_merged_labels(renames, stars, notes):
    project = project_with(AB, BC, AB="one", CB="two")
    for pairs in renames:
        project = with_preparation(project, Preparation(rename=tuple(pairs.items())))
    assert project.marks == project_with(*(Pattern.of("serial", s) for s in stars), **notes).marks


def test_settings_follow_renamed_labels():
    steps = Preparation(keep_cases_with=("A B", "C"), leave_out_cases_with=("C -> A",))
    analyses = {
        "predict": {"target": ["A", "B"], "sort": "recall"},
        "compare": {"cases_with": "A", "k": "2"},
        "links": {"explain": ["B -> A"]},
    }
    old = replace(
        project_with(), preparation=steps, analyses=analyses, search=Search(ends_with="A")
    )
    new = with_preparation(old, replace(steps, rename=(("A", "x, y"),)))
    assert new.analyses == {
        "predict": {"target": ["x, y", "B"], "sort": "recall"},
        "compare": {"cases_with": "x, y", "k": "2"},
        "links": {"explain": ['B → "x, y"']},
    }
    assert new.search.ends_with == "x, y"
    assert new.preparation.keep_cases_with == ('"x, y" → B', "C")
    back = with_preparation(new, replace(new.preparation, rename=()))
    assert back.preparation.leave_out_cases_with == ("C → A",)
    assert back.parameters("predict") == old.parameters("predict")


def test_a_star_keeps_its_count_through_a_rename_on_the_command_line(capsys):
    save_project(project_with(AB), "work.episodes")
    assert (
        main(["mine", "work.episodes", *MINE, "--rename", "A=X", "--starred", "--format", "json"])
        == 0
    )
    (row,) = json.loads(capsys.readouterr().out)["episodes"]
    assert (row["events"], row["fr"]) == (["X", "B"], 1)


@pytest.mark.parametrize("suffix", [".json", ".parquet", ".txt", ".xlsx", ".html"])
def test_what_was_done_to_the_data_travels_with_a_project_and_its_exports(suffix):
    Path("bad.csv").write_text("time,event\n1,A\nsoon,B\n3,B\n4,C\n")
    log = es.load("bad.csv", time="time", skip_bad_rows=True, leave_out="C")
    assert any("kipped" in notice for notice in log.notices) and "3 events" in log.notices[-1]
    es.mine(log, k=5, min_fr=1).export("work.episodes")
    es.open_project("work.episodes").mine().export(path := Path(f"out{suffix}"))
    if suffix == ".xlsx":
        text = str(list(openpyxl.load_workbook(path)["Parameters"].values))
    else:
        text = str(pl.read_parquet_metadata(path)) if suffix == ".parquet" else path.read_text()
    assert "kipped" in text and "3 events were read" in text
