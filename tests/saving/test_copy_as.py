"""A copied command is right if running it gives what the project shows."""

import json
import os
import shlex
import subprocess
from dataclasses import fields, replace
from pathlib import Path

import polars as pl
import pytest

import episode_studio as es
from episode_studio.cli import main
from episode_studio.errors import InputError
from episode_studio.events.preparing import PREPARING, Preparation
from episode_studio.model import catalogue
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Listing, Quality, Search, Shape
from episode_studio.reading.flags import READING
from episode_studio.reading.options import ReadOptions
from episode_studio.run.project import Project
from episode_studio.saving import copy_as
from episode_studio.saving.copy_as import as_command, as_python
from episode_studio.saving.project_file import save_project
from tests.saving.examples import AWKWARD

pytestmark = pytest.mark.skipif(os.name != "posix", reason="runs the command in sh")


@pytest.fixture
def reproduced(capsys, tmp_path):
    def rows(project, saved_at=None):
        # A real shell splits the line; a function in the program's place hands the words back.
        line = as_command(project, project.mined_analysis, saved_at).replace(
            "episode-studio", "printf '%s\\0'", 1
        )
        shell = subprocess.run(["sh", "-c", line], capture_output=True, check=True, cwd=tmp_path)
        assert main([*shell.stdout.decode().split("\0")[:-1], "--format", "json"]) == 0
        *_, from_command = json.loads(capsys.readouterr().out).values()
        exec(as_python(project, project.mined_analysis, saved_at), names := {})
        assert names["result"].to_frame().to_dicts() == from_command
        return from_command

    return rows


@pytest.fixture
def example(tmp_path):
    table = es.generate().events.source.files[0].table
    table.with_columns(unit=pl.int_range(pl.len()) // 30).write_csv(tmp_path / "it's; a log.csv")
    return es.load(tmp_path / "it's; a log.csv", time="time_s", event="event", case="unit").project


@pytest.mark.parametrize(
    "changes",
    [
        {"search": Search(k="20ms", min_fr=20), "quality": Quality(0.8, 0.8, 0.5, maximal=True)},
        {"search": Search(k="0.02", min_fr=20), "quality": Quality(0.9, 0.99, any=True)},
        {"search": Search(k="0.02", min_fr=20), "shape": Shape(9), "rules": True},
        {"search": Search(k="0.02", min_fr=20), "quality": Quality(significant=True)},
        {"search": Search("parallel", "0.01", 20, max_size=3, no_repeats=True)},
        {"search": Search(counting="head", max_span="0.02", top=9, min_size=2, starts_with="E")},
        {"search": Search("sequences", "0.02", min_sup="50%"), "quality": Quality(closed=True)},
        {
            "search": Search(k="0.02", min_fr=10, min_gap="1ms", counting="non-overlapped"),
            "quality": Quality(where="fr > 12 and not size = 2"),
            "shape": Shape(2, 5, ("F", "G"), "E", "H", True),
            "preparation": Preparation(leave_out=("A",), start="0.5", end="4.5", collapse="1ms"),
        },
    ],
)
def test_the_copy_lists_what_the_project_does(example, reproduced, tmp_path, changes):
    project = replace(example, **changes)
    save_project(project, tmp_path / "work.episodes")
    shown = es.open_project(tmp_path / "work.episodes").mine().to_frame().to_dicts()
    assert shown and reproduced(project) == shown


def test_no_label_is_taken_for_shell_syntax_or_a_flag(tmp_path, reproduced):
    labels = [*AWKWARD, *(f"{label}!" for label in AWKWARD), "stays"]
    table = pl.DataFrame({"-t": range(len(labels)), "e=": labels, "x y": "=1"})
    table.write_parquet(path := tmp_path / "-$(log).parquet")
    project = replace(
        es.load(path, time="-t", event="e=").project,
        preparation=Preparation(
            keep_rows=(("x y", "=1"),),
            leave_out=AWKWARD,
            rename=tuple((f"{label}!", f"{label}=new") for label in AWKWARD),
        ),
        search=Search(k="1", min_fr=1, max_size=1),
    )
    found = {row["events"][0] for row in reproduced(project)}
    assert found == {"stays", *(f"{label}=new" for label in AWKWARD)}
    assert list(tmp_path.iterdir()) == [path]


def test_each_file_keeps_its_own_options(tmp_path, reproduced):
    (first := tmp_path / "a.csv").write_text("t,x,y\n1,A,no\n")
    (second := tmp_path / "b.csv").write_text("t,x,y\n2,no,B\n")
    log = es.load([first, second], time="t", event="x", for_file={second: {"event": "y"}})
    project = replace(log.project, search=Search(k="1", min_fr=1, min_size=2))
    assert [row["events"] for row in reproduced(project)] == [["A", "B"]]


def test_events_without_a_source_file_come_from_the_saved_project(tmp_path, reproduced):
    saved = Project(es.generate().events, search=Search(k="0.01", min_fr=5, no_repeats=True))
    saved = replace(saved, preparation=Preparation(leave_out=("E",)), quality=Quality(maximal=True))
    with pytest.raises(InputError, match="Save a project first"):
        as_command(saved, "episodes")
    save_project(saved, path := tmp_path / "work.episodes")
    changed_since = Project(saved.log, search=Search(k="0.02", min_fr=20))
    shown = es.mine(es.generate(), k=0.02, min_fr=20).to_frame().to_dicts()
    assert reproduced(changed_since, path) == shown


def test_defaults_are_left_out(example):
    project = replace(example, read_options=(ReadOptions(),), search=Search(k="30s", min_fr=20))
    path = shlex.quote(project.paths[0])
    assert as_command(project, "episodes") == f"episode-studio mine {path} -k 30s --min-fr 20"


def test_powershell_gets_its_own_quotes():
    words = ["--min-fr", "it's; ls", "a,b", "‘x", "$y"]
    quoted = ["--min-fr", "'it''s; ls'", "'a,b'", "'‘‘x'", "'$y'"]
    assert copy_as.powershell_line(words) == " ".join(quoted)


def test_what_powershell_5_would_mangle_is_passed_on_as_it_stands():
    line = copy_as.powershell_line(["mine", 'say "hi"', "", "C:\\a b\\", 'x\\"y'])
    assert line == r'''--% "mine" "say ""hi""" "" "C:\a b\\" "x\\""y"'''
    with pytest.raises(InputError, match="Copy as Python"):
        copy_as.powershell_line(['"%PATH%"'])


def test_a_changed_source_is_not_named(example, reproduced, tmp_path):
    project = replace(example, search=Search(k="20ms", min_fr=20))
    shown = reproduced(project)
    save_project(project, saved_at := tmp_path / "work.episodes")
    source = Path(project.paths[0])
    source.write_text("".join(source.read_text().splitlines(keepends=True)[:500]))
    with pytest.raises(InputError, match="changed"):
        as_command(project, "episodes")
    assert reproduced(project, saved_at) == shown


def test_the_order_and_the_stars_are_copied(example, reproduced, tmp_path):
    stars = frozenset(Pattern.of("serial", labels) for labels in ("LM", "ABC", "EFG"))
    project = replace(example, search=Search(k="20ms", min_fr=20), marks=Marks(stars))
    project = project.with_listing("episodes", Listing("size:desc", starred=True))
    save_project(project, saved_at := tmp_path / "work.episodes")
    assert ["".join(row["events"]) for row in reproduced(project, saved_at)] == ["EFG", "ABC", "LM"]


def test_a_sweep_is_copied(example, capsys):
    project = replace(example, search=Search(min_fr=30), analyses={"sweep": {"k": ["5ms", "9ms"]}})
    assert main([*shlex.split(as_command(project, "sweep"))[1:], "--format", "json"]) == 0
    rows = json.loads(capsys.readouterr().out)["sweep"]
    exec(as_python(project, "sweep"), names := {})
    assert names["result"].to_dicts() == rows
    assert [(row["k"], row["min_fr"]) for row in rows] == [("5ms", 30), ("9ms", 30)]


@pytest.mark.parametrize(
    "group", [READING, PREPARING, catalogue.SEARCH, catalogue.QUALITY, catalogue.SHAPE]
)
def test_every_field_is_an_option(group):
    assert {option.field for option in group.options} == {f.name for f in fields(group.owner)} - {
        "kind"
    }
