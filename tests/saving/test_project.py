import io
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from episode_studio.errors import Cancelled, InputError
from episode_studio.job import Job
from episode_studio.run.project import Project
from episode_studio.saving.marks import marks_from_json, marks_to_json
from episode_studio.saving.migrations import from_format_1
from episode_studio.saving.project_file import open_project, save_project
from tests.logs import log_of
from tests.saving.examples import full_project, project_of_format_1

VERSION_1 = Path(__file__).with_name("version-1.episodes")


def assert_same(opened, saved):
    for name in {field.name for field in fields(Project)} - {"log", "other_inputs"}:
        assert getattr(opened, name) == getattr(saved, name), name
    np.testing.assert_array_equal(opened.log.ends, saved.log.ends)
    for name in ("times", "labels", "rows", "case_starts"):
        got, wanted = getattr(opened.log, name), getattr(saved.log, name)
        np.testing.assert_array_equal(got, wanted, strict=True)
        assert got.flags.writeable and got.flags.c_contiguous  # as the kernels were compiled for
    for name in ("label_names", "clock", "ties", "empty_cases"):
        assert getattr(opened.log, name) == getattr(saved.log, name)
    assert opened.log.case_names.to_list() == saved.log.case_names.to_list()
    for got, wanted in zip(opened.log.source.files, saved.log.source.files, strict=True):
        assert (got.name, got.time_columns) == (wanted.name, wanted.time_columns)
        assert_frame_equal(got.table, wanted.table)


def edited(tmp_path, member, change, project=None, compression=zipfile.ZIP_STORED):
    """A project whose checksums are right, but which someone has changed by hand."""
    save_project(project or full_project(), path := tmp_path / "edited.episodes")
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if change is None:
        del members[member]
    elif member.endswith(".json"):
        change(document := json.loads(members[member]))
        members[member] = json.dumps(document)
    else:
        change(pl.read_parquet(members[member])).write_parquet(content := io.BytesIO())
        members[member] = content.getvalue()
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("project", [full_project(), Project(log_of("A1"))])
def test_every_field_comes_back(tmp_path, project):
    save_project(project, tmp_path / "work.episodes")
    assert_same(open_project(tmp_path / "work.episodes"), project)


def test_the_example_sets_every_field():
    project = full_project()
    for settings in (project.preparation, project.search, project.quality, project.shape):
        assert all(value != vars(type(settings)())[name] for name, value in vars(settings).items())


def test_a_file_of_version_1_opens_for_good():
    assert_same(open_project(VERSION_1), project_of_format_1())


def test_a_file_of_version_2_opens_for_good():
    assert_same(open_project(VERSION_1.with_name("version-2.episodes")), full_project())


def test_the_tab_and_the_order_of_version_1_get_their_names():
    view = {"tab": 3, "table": {"order": ["item", False]}}
    from_format_1(document := {"settings": {"read_options": [], "view": view}})
    assert view["tab"] == "sweep"
    assert document["settings"]["analyses"] == {"episodes": {"sort": "pattern:asc"}}


def test_a_project_that_was_zipped_up_again_opens(tmp_path):
    path = edited(tmp_path, "project.json", len, compression=zipfile.ZIP_DEFLATED)
    assert_same(open_project(path), full_project())


def test_a_newer_file_is_refused_as_newer(tmp_path):
    path = edited(tmp_path, "project.json", lambda d: d.update(version=3, settings="other"))
    with pytest.raises(InputError, match=r"newer Episode Studio \(project format 3"):
        open_project(path)


@pytest.mark.parametrize("content", [b"", b"time,event\n1,A\n", VERSION_1.read_bytes()[:-30]])
def test_other_files_are_refused(tmp_path, content):
    (path := tmp_path / "other.episodes").write_bytes(content)
    with pytest.raises(InputError, match="damaged, or is not a project"):
        open_project(path)


def test_a_missing_file_is_not_called_damaged(tmp_path):
    with pytest.raises(InputError, match="Cannot open"):
        open_project(tmp_path / "none.episodes")


def column(**values):
    return lambda table: table.with_columns(
        pl.Series(name, cells, table.schema[name]) for name, cells in values.items()
    )


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        ("events.parquet", column(label=[0, 1, 2, 0]), "no label"),
        ("events.parquet", column(label=[0, 1, -1, 0]), "no label"),
        ("events.parquet", column(label=[0, 0, 0, 0]), "label has no events"),
        ("events.parquet", column(label=[1, 0, 0, 1]), "out of order"),
        ("events.parquet", column(label=[0, None, 0, 1]), "empty cells"),
        ("events.parquet", column(row=[0, 1, 2, 4]), "no source row"),
        ("events.parquet", column(row=[-1, 1, 2, 3]), "no source row"),
        ("events.parquet", column(time=[1, 1, 0, 1]), "out of order"),
        ("events.parquet", column(time=[1, 1, 2, -1]), "out of order"),
        ("events.parquet", lambda table: table.cast(pl.Float64), "wrong columns"),
        ("events.parquet", lambda table: table.clear(), "no events"),
        ("events.parquet", None, "is missing"),
        ("labels.parquet", column(name=["B", "A"]), "out of order"),
        ("labels.parquet", column(name=["A", "A"]), "repeated"),
        ("cases.parquet", column(end=[3, 5]), "do not add up"),
        ("cases.parquet", column(end=[4, 4]), "do not add up"),
        ("cases.parquet", column(end=[-(2**63), 4]), "do not add up"),
        ("cases.parquet", lambda table: table.clear(), "do not add up"),
        ("sources/1.parquet", lambda table: table.head(2), "no source row"),
        ("sources/1.parquet", lambda table: table.with_columns(a=[1]), "wrong columns"),
        ("project.json", lambda d: d["log"]["clock"].update(decimals=10**9), "clock"),
        ("project.json", lambda d: d["log"]["clock"].update(unit="week"), "clock"),
        ("project.json", lambda d: d["log"]["clock"].update(is_date=True), "clock"),
        ("project.json", lambda d: d["log"]["files"][0].update(time_columns=["x"]), "time column"),
        ("project.json", lambda d: d["log"].pop("ties"), "has no ties"),
        ("project.json", lambda d: d["settings"]["search"].update(min_fr="3"), "search.min_fr"),
        ("project.json", lambda d: d["settings"]["search"].update(min_fr=True), "search.min_fr"),
        ("project.json", lambda d: d["settings"]["search"].update(limit=10**30), "too large"),
        ("project.json", lambda d: d["settings"]["search"].update(kind="x"), "search.kind"),
        ("project.json", lambda d: d["settings"]["search"].update(x=1), "unknown entry"),
        ("project.json", lambda d: d["settings"].update(view=[]), "view"),
        ("project.json", lambda d: d["marks"].append({"kind": "serial", "steps": []}), "steps"),
        ("project.json", lambda d: d["log"].update(has_ends=True), "is missing"),
        ("project.json", lambda d: d["log"].update(empty_cases=-1), "empty cases"),
        ("project.json", lambda d: d["settings"].update(analyses={"sweep": 1}), "analyses.sweep"),
        ("project.json", lambda d: d.update(format="other"), "does not name the format"),
    ],
)
def test_a_hand_edited_file_never_reaches_a_kernel(tmp_path, member, change, cause):
    with pytest.raises(InputError, match=cause):
        open_project(edited(tmp_path, member, change, Project(log_of("A1 B1 A2 | B1"))))


def test_a_file_that_unpacks_to_far_more_than_its_size_is_refused(tmp_path):
    def pad(document):
        document["padding"] = " " * 40_000_000

    with pytest.raises(InputError, match="unpacks to more"):
        open_project(edited(tmp_path, "project.json", pad, compression=zipfile.ZIP_DEFLATED))


def test_saving_can_be_cancelled_and_never_replaces_a_source(tmp_path):
    (job := Job()).cancel()
    with pytest.raises(Cancelled):
        save_project(full_project(), tmp_path / "work.episodes", job)
    assert not list(tmp_path.iterdir())
    (source := tmp_path / "log.csv").write_text("time,event")
    with pytest.raises(InputError, match="input"):
        save_project(replace(full_project(), paths=(str(source),)), source)


def test_marks_pass_through_json():
    project = full_project()
    text = json.dumps(marks_to_json(project.marks))
    assert marks_from_json(json.loads(text)) == project.marks
    with pytest.raises(InputError, match="damaged"):
        marks_from_json([{"kind": "serial", "steps": [["A", "A"]]}])


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory of a process")
def test_fuzzed_files_are_opened_or_refused_within_caps(tmp_path):
    ended = subprocess.run(
        [sys.executable, "-m", "tests.saving.fuzzing", tmp_path, "1000"],
        capture_output=True,
        text=True,
        timeout=300,
        env=os.environ | {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"},
    )
    assert ended.returncode == 0, ended.stderr
    opened, refused = map(int, ended.stdout.split())
    assert opened > 50 and refused > 500
