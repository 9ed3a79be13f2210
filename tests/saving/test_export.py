import csv
import io
import json
import re

import numpy as np
import openpyxl
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import episode_studio as es
from episode_studio.errors import Cancelled, InputError
from episode_studio.job import Job
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import Pattern, parse_pattern
from episode_studio.model.settings import Search
from episode_studio.run import running, tables
from episode_studio.run.project import Project
from episode_studio.saving import workbook
from episode_studio.saving.export import FORMATS, clipboard_text, write_export
from tests.logs import log_of, log_of_columns
from tests.saving.examples import AWKWARD

LOG = "A1 B2 C2 A5 B6 D20 | A1 B2 C2 | A1 D9"
SEARCHES = {
    "serial": Search(k="1", min_fr=2),
    "parallel": Search("parallel", k="1", min_fr=2),
    "sequences": Search("sequences", min_sup="2"),
}


def export_of(
    log=LOG, kind="serial", rules=False, search=None, patterns=None, stars=(), notes=None, inputs=()
):
    log, marks = log_of(log) if isinstance(log, str) else log, Marks(frozenset(stars), notes or {})
    project = Project(log, search=search or SEARCHES[kind], marks=marks, other_inputs=inputs)
    return running.run(project, "rules" if rules else "episodes", log, patterns=patterns)


def patterns_of(run):
    return [run.findings.pattern(row) for row in run.rows]


def awkward_export():
    log = log_of_columns([0] * len(AWKWARD), AWKWARD, AWKWARD)
    notes = {Pattern.of("serial", [label]): label for label in AWKWARD}
    return export_of(log, search=Search(k="1", min_fr=1), notes=notes)


@pytest.fixture
def written(tmp_path):
    def write(export, suffix, **options):
        write_export(export, tmp_path / f"out{suffix}", **options)
        return tmp_path / f"out{suffix}"

    return write


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def sheets(path):
    return {
        sheet.title: [list(row) for row in sheet.values] for sheet in openpyxl.load_workbook(path)
    }


def test_csv_of_episodes(written):
    assert csv_rows(written(export_of(), ".csv")) == [
        ["events", "size", "fr", "conf", "coh", "conf_b"],
        ["A", "1", "4", "", "", ""],
        ["B", "1", "3", "", "", ""],
        ["A → B", "2", "3", "0.75", "1.0", "1.0"],
        ["C", "1", "2", "", "", ""],
        ["D", "1", "2", "", "", ""],
        ["A → C", "2", "2", "0.5", "1.0", "1.0"],
    ]


def test_json_of_episodes(written):
    document = json.loads(written(export_of(), ".json").read_bytes())
    assert document["complete"] is True
    assert document["parameters"].items() >= {"k": "1", "min_fr": 2}.items()
    assert document["episodes"][1:3] == [
        {"events": ["B"], "fr": 3, "conf": None, "coh": None, "conf_b": None},
        {"events": ["A", "B"], "fr": 3, "conf": 0.75, "coh": 1.0, "conf_b": 1.0},
    ]


@pytest.mark.parametrize(
    ("kind", "rules", "key", "text", "spmf"),
    [
        ("serial", False, "episodes", ["A → B"], "1 -1 2 -1 #SUP: 3"),
        ("serial", True, "rules", ["A", "B"], "1 ==> 2 #SUP: 3 #CONF: 0.75"),
        ("parallel", False, "episodes", ["{A, B, C}"], "1 2 3 -1 #SUP: 2"),
        ("sequences", False, "patterns", ["A → {B, C}"], "1 -1 2 3 -1 #SUP: 2"),
        ("sequences", True, "rules", ["A", "{B, C}"], f"1 ==> 2 3 #SUP: 2 #CONF: {2 / 3}"),
    ],
)
def test_all_formats_agree_for_every_kind(written, monkeypatch, kind, rules, key, text, spmf):
    monkeypatch.setattr(running, "_PIECE", 2)
    export = export_of(kind=kind, rules=rules)
    frame = export.table()
    assert json.loads(written(export, ".json").read_bytes())[key] == frame.to_dicts()
    assert_frame_equal(pl.read_parquet(written(export, ".parquet")), frame)

    table = pl.read_csv(written(export, ".csv"))
    assert text in [list(row[: len(text)]) for row in table.rows()]
    assert (
        table[export.findings.result.count_name].to_list()
        == frame[export.findings.result.count_name].to_list()
    )
    assert_frame_equal(pl.read_csv(io.StringIO(clipboard_text(export)), separator="\t"), table)
    header, *cells = sheets(written(export, ".xlsx"))["Rules" if rules else "Patterns"]
    assert header == table.columns
    assert cells == [pytest.approx(list(row)) for row in table.rows()]

    lines = written(export, ".txt").read_text().splitlines()
    assert lines[:2] == ["@CONVERTED_FROM_TEXT", "@ITEM=1=A"]
    assert spmf in lines and len(lines) == 5 + frame.height


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("rules", [False, True])
def test_an_empty_result_is_a_proper_file(written, suffix, rules):
    path = written(export_of(rules=rules, search=Search(k="1", min_fr=99)), suffix)
    is_empty = {
        ".csv": lambda: len(csv_rows(path)) == 1,
        ".json": lambda: json.loads(path.read_bytes())["rules" if rules else "episodes"] == [],
        ".parquet": lambda: pl.read_parquet(path).is_empty(),
        ".txt": lambda: "#SUP" not in path.read_text(),
        ".xlsx": lambda: len(sheets(path)["Occurrences"]) == 1,
        ".svg": lambda: 'bars"' not in path.read_text(encoding="utf-8"),
        ".html": lambda: "Nothing was found" in path.read_text(encoding="utf-8"),
    }
    assert is_empty[suffix]()


def test_spmf_keeps_labels_that_are_numbers_already(written):
    export = export_of(log_of_columns([1, 2], ["10", "7"]), search=Search(k="1", min_fr=1))
    assert written(export, ".txt").read_text().splitlines()[-1] == "10 -1 7 -1 #SUP: 1"


def test_occurrences_carry_case_written_time_file_and_row(tmp_path, written):
    (source := tmp_path / "ward.csv").write_text(
        "patient,when,what\n"
        "NA,2026-01-31T10:00:30+01:00,B\n"
        "p2,2026-01-31T10:00:00+01:00,A\n"
        "NA,2026-01-31T10:00:00+01:00,A\n"
    )
    log = es.load(source, time="when", event="what", case="patient").events
    export = export_of(log, search=Search(k="1min", min_fr=1, min_size=2))
    header = ["pattern", "occurrence", "step", "event", "case", "time", "file", "row"]
    rows = [
        ["A → B", 1, 1, "A", "NA", "2026-01-31T10:00:00+01:00", "ward.csv", 3],
        ["A → B", 1, 2, "B", "NA", "2026-01-31T10:00:30+01:00", "ward.csv", 1],
    ]
    dicts = [dict(zip(header, row, strict=True)) for row in rows]
    assert pl.read_csv(written(export, ".csv", table="occurrences")).to_dicts() == dicts
    assert pl.read_parquet(written(export, ".parquet", table="occurrences")).to_dicts() == dicts
    assert (
        json.loads(written(export, ".json", table="occurrences").read_bytes())["occurrences"]
        == dicts
    )
    book = sheets(written(export, ".xlsx"))
    assert book["Occurrences"] == [header, *rows]
    assert ["Largest gap, k", "1min"] in book["Parameters"]


def test_occurrences_are_the_same_in_small_pieces(written, monkeypatch):
    whole = csv_rows(written(export_of(), ".csv", table="occurrences"))
    assert len(whole) == 1 + 4 + 3 + 2 * 3 + 2 + 2 + 2 * 2
    monkeypatch.setattr(tables, "_EVENTS_A_PIECE", 5)
    assert csv_rows(written(export_of(), ".csv", table="occurrences")) == whole


def test_stars_that_are_no_longer_frequent_export_with_true_counts(tmp_path, written):
    frequent, rare, gone = (Pattern.of("serial", labels) for labels in ("AB", "AC", "AZ"))
    stars = [frequent, rare, gone, Pattern.of("parallel", "AB")]
    export = export_of(
        search=Search(k="1", min_fr=3), patterns=stars, stars=set(stars), notes={rare: "Why?"}
    )
    write_export(export, path := tmp_path / "stars.json")
    assert "another kind" in json.loads(path.read_bytes())["notices"][-1]
    rows = json.loads(path.read_bytes())["episodes"]
    assert [(row["events"], row["fr"], row["conf"], row["note"]) for row in rows] == [
        (["A", "B"], 3, 0.75, None),
        (["A", "C"], 2, 0.5, "Why?"),
        (["A", "Z"], 0, None, None),
    ]
    assert all(row["starred"] for row in rows)
    assert written(export, ".txt").read_text().endswith("1 -1 5 -1 #SUP: 0\n")
    assert len(sheets(written(export, ".xlsx"))["Occurrences"]) == 1 + 2 * (3 + 2)
    assert "A → Z" in written(export, ".html").read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", SEARCHES)
def test_patterns_export_as_their_nodes_do(written, kind):
    export = export_of(kind=kind)
    by_pattern = export_of(kind=kind, patterns=patterns_of(export))
    export, by_pattern = export.sorted_by("pattern"), by_pattern.sorted_by("pattern")
    order = [patterns_of(by_pattern).index(each) for each in patterns_of(export)]
    by_pattern = by_pattern.take(by_pattern.rows[order])
    for suffix in (".csv", ".json"):
        assert written(by_pattern, suffix).read_bytes() == written(export, suffix).read_bytes()


def test_json_and_parquet_return_text_unchanged(written):
    export = awkward_export()
    wanted = sorted(([label], label) for label in AWKWARD)
    rows = json.loads(written(export, ".json").read_bytes())["episodes"]
    assert [(row["events"], row["note"]) for row in rows] == wanted
    assert pl.read_parquet(written(export, ".parquet")).select("events", "note").rows() == wanted


def test_no_cell_of_csv_or_the_clipboard_is_a_formula(written):
    export = awkward_export()
    pasted = list(csv.reader(io.StringIO(clipboard_text(export), newline=""), delimiter="\t"))
    assert pasted == csv_rows(written(export, ".csv"))
    for row, label in zip(pasted[1:], sorted(AWKWARD), strict=True):
        assert parse_pattern(row[0].removeprefix("'"), "serial", AWKWARD).labels == (label,)
        assert row[-1].removeprefix("'") == label
    every_row = pasted + csv_rows(written(export, ".csv", table="occurrences"))
    assert not [cell for row in every_row for cell in row if cell.startswith(tuple("=+-@"))]


def test_negative_numbers_stay_numbers_in_csv(written):
    export = export_of(log_of_columns([1, 2], ["-1.5", "-1+1"]), search=Search(k="0", min_fr=1))
    assert [row[0] for row in csv_rows(written(export, ".csv"))[1:]] == ["'-1+1", "-1.5"]


def test_workbook_cells_are_text(written):
    book = openpyxl.load_workbook(written(awkward_export(), ".xlsx"))
    cells = book["Occurrences"]["D"][1:]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    # Workbooks spell a control code as _x001B_, which openpyxl leaves as it is.
    assert [cell.value.replace("_x001B_", "\x1b") for cell in cells] == sorted(AWKWARD)


def test_a_label_cannot_add_a_line_to_spmf_text(written):
    lines = written(awkward_export(), ".txt").read_text(encoding="utf-8").splitlines()
    assert all(re.fullmatch(r"@ITEM=\d+=.+|\d+ -1 #SUP: 1", line) for line in lines[1:])
    assert len(lines) == 1 + 2 * len(AWKWARD)


@pytest.mark.parametrize("rules", [False, True])
@pytest.mark.parametrize("rows", [1, 4, 6])
def test_a_table_too_long_for_a_sheet_goes_on_in_further_ones(written, monkeypatch, rules, rows):
    whole = sheets(written(export_of(rules=rules), ".xlsx"))
    monkeypatch.setattr(workbook, "SHEET_ROWS", rows)
    monkeypatch.setattr(workbook, "MOST_SHEETS", 100)
    monkeypatch.setattr(tables, "_EVENTS_A_PIECE", 5)
    book = sheets(written(export_of(rules=rules), ".xlsx"))
    for name, (header, *table) in whole.items():
        parts = [part for title, part in book.items() if title.startswith(name)]
        assert parts == [[header, *table[row : row + rows]] for row in range(0, len(table), rows)]


def test_past_its_last_sheet_a_workbook_says_what_is_left_out_or_refuses(tmp_path, monkeypatch):
    path = tmp_path / "long.xlsx"
    monkeypatch.setattr(workbook, "SHEET_ROWS", 1)
    with pytest.raises(InputError, match="episodes need 6 rows, and a workbook takes 4"):
        write_export(export_of(), path)
    monkeypatch.setattr(workbook, "SHEET_ROWS", 4)
    with pytest.raises(InputError, match="occurrences need 21 rows"):
        write_export(export_of(), path, table="occurrences")
    assert list(tmp_path.iterdir()) == []
    (omission,) = write_export(export_of(), path)
    assert "All occurrences are left out" in omission
    assert sheets(path)["Occurrences"] == [["notice"], [omission]]


@pytest.mark.parametrize("kind", SEARCHES)
def test_the_rows_of_occurrences_are_known_beforehand(kind):
    export = export_of(kind=kind)
    asked = [*patterns_of(export), Pattern.of(kind, "BAZ")]
    for run in (export, export_of(kind=kind, patterns=asked)):
        table = pl.concat(tables.pieces(run, "occurrences", Job()))
        assert run.findings.occurring_events(run.rows, Job()) == table.height > 0


def test_a_text_too_long_for_a_cell_is_refused(written):
    with pytest.raises(InputError, match="32,767 characters"):
        written(export_of(notes={Pattern.of("serial", "A"): "x" * 40_000}), ".xlsx")


def test_an_incomplete_result_says_so(written):
    export = export_of(search=Search(k="1", min_fr=1, limit=5))
    assert json.loads(written(export, ".json").read_bytes())["complete"] is False
    assert "Cut short" in written(export, ".txt").read_text()
    assert dict(sheets(written(export, ".xlsx"))["Parameters"])["Complete search"].startswith("no")
    metadata = pl.read_parquet_metadata(written(export, ".parquet"))
    assert json.loads(metadata["episode_studio"])["complete"] is False


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_cancel_or_an_input_leaves_the_old_file(tmp_path, suffix):
    (path := tmp_path / f"old{suffix}").write_text("old")
    job = Job(lambda *_: job.cancel())
    with pytest.raises(Cancelled):
        write_export(export_of(), path, job)
    with pytest.raises(InputError, match="input"):
        write_export(export_of(inputs=[path]), path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_an_unknown_extension_is_refused(written):
    with pytest.raises(InputError, match=r"end its name in \.csv"):
        written(export_of(), ".doc")
    with pytest.raises(InputError, match="occurrences"):
        written(export_of(), ".txt", table="occurrences")


def test_a_selection_keeps_its_order(written):
    export = export_of()
    rows = csv_rows(written(export.take(np.flip(export.rows[:3])), ".csv"))
    assert [row[0] for row in rows[1:]] == ["A → B", "B", "A"]


def test_no_heading_of_csv_is_a_formula(tmp_path):
    log = log_of_columns([0, 1, 2], ["=1+1", "'=1+1", "B"])
    found = running.run(Project(log, search=Search(k="1", min_fr=1, max_size=1)), "episodes", log)
    write_export(found, tmp_path / "features.csv", table="features")
    headings = next(csv.reader((tmp_path / "features.csv").read_text("utf-8-sig").splitlines()))
    assert sorted(headings) == ["''=1+1", "'=1+1", "B", "case"]
