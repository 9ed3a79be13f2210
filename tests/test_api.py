import io
import json
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

import episode_studio as es
from episode_studio.cli import main
from tests.planted.sides import LENGTH
from tests.planted.warnings import warned_rows

COLUMNS = {
    "when": [datetime(2026, 1, 31, 9, minute) for minute in (0, 1, 10, 11, 12, 0, 30)],
    "what": list("ABABCAB"),
    "who": list("xxxxxyy"),
}


@pytest.fixture
def log():
    return es.load(pl.DataFrame(COLUMNS), time="when", event="what", case="who")


def counts(found):
    return {"".join(events): fr for events, fr in found.to_frame().select("events", "fr").rows()}


def test_pandas_polars_and_files_give_the_same_log(log, tmp_path):
    pl.DataFrame(COLUMNS).write_csv(tmp_path / "log.csv")
    spelt = ("written_time", "file")
    for source in (pd.DataFrame(COLUMNS), tmp_path / "log.csv", [str(tmp_path / "log.csv")]):
        other = es.load(source, time=1, event=["what"], case="who")
        assert len(other) == 7
        assert other.to_frame().drop(spelt).equals(log.to_frame().drop(spelt))


@pytest.mark.parametrize(
    "k", ["1min", "60s", timedelta(minutes=1), pd.Timedelta(60, "s"), np.timedelta64(1, "m")]
)
def test_a_gap_may_be_given_in_many_ways(log, k):
    assert counts(es.mine(log, k=k, min_fr=np.int64(2))) == {"A": 3, "B": 3, "AB": 2}


def test_a_number_is_taken_as_it_was_typed():
    log = es.load(pl.DataFrame({"time": ["0.04", "0.07"], "event": ["A", "B"]}))
    assert [es.count(log, ["A", "B"], k=k).fr for k in (0.03, np.float32(0.03), 3e-5)] == [1, 1, 0]


def test_a_gap_keeps_its_nanoseconds():
    log = es.load(pl.DataFrame({"time": [0, 500], "event": ["A", "B"]}), time_unit="ns")
    assert [es.count(log, "A B", k=pd.Timedelta(k, "ns")).fr for k in (499, 500)] == [0, 1]


def test_the_frame_has_the_keys_of_the_json(log, tmp_path):
    for found, key in [
        (es.mine(log, k="1min", min_fr=1), "episodes"),
        (es.mine(log, k="1min", min_fr=1, parallel=True), "episodes"),
        (es.mine(log, k="1min", min_fr=1, rules=True), "rules"),
        (es.mine_sequences(log, min_sup=2), "patterns"),
    ]:
        found.export(tmp_path / "out.json")
        rows = json.loads((tmp_path / "out.json").read_bytes())[key]
        assert rows and found.to_frame().to_dicts() == rows
        assert len(found) == len(rows) and found.complete
        assert f"{len(rows)} {key}" in repr(found)


def test_occurrences_by_row_labels_or_text(log):
    found = es.mine(log, k="1min", min_fr=2)
    for pattern in (2, -1, ["A", "B"], "A -> B"):
        assert found.occurrences(pattern)["row"].to_list() == [1, 2, 3, 4]
    assert found.occurrences("A B C")["row"].to_list() == [3, 4, 5]
    cases = es.mine_sequences(log, min_sup="100%").occurrences([["A"], ["B"]])["case"]
    assert cases.to_list() == ["x", "x", "y", "y"]


def test_preparing_steps_add_up(log):
    merged = es.prepare(log, rename={"C": "B"}, keep_rows={"who": ["x"]})
    later = es.prepare(merged, start=datetime(2026, 1, 31, 9, 1), collapse=timedelta(minutes=1))
    assert "".join(merged.to_frame()["event"]) == "ABABB"
    assert later.to_frame()["row"].to_list() == [2, 3, 4]
    assert len(log) == 7


def test_a_limit_is_reported(log):
    found = es.mine(log, k="1h", min_fr=1, limit=4)
    assert not found.complete and "limit" in found.notices[-1]


def test_sweep_and_generate():
    log = es.generate(rates={"A": 50}, chains=[["A", "B"]], seed=2)
    table = es.sweep(log, k=[0.001, timedelta(milliseconds=20)], min_fr=100)
    assert table["frequent"].to_list() == [
        len(es.mine(log, k=k, min_fr=100)) for k in (0.001, 0.02)
    ]


def test_a_project_passes_between_the_fronts(log, tmp_path, capsys):
    found = es.mine_sequences(log, min_sup=1, k="1min", maximal=True)
    found.export(path := tmp_path / "work.episodes")
    saved = es.open_project(path)
    assert saved.mine().to_frame().equals(found.to_frame())
    assert len(saved.mine(maximal=False)) > len(found)
    assert (len(saved.log), saved.stars, saved.notes) == (7, frozenset(), {})
    assert main(["mine", str(path), "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["patterns"] == found.to_frame().to_dicts()


def test_an_export_never_overwrites_the_source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(COLUMNS).write_csv("log.csv")
    log = es.prepare(es.load("log.csv", time="when", event="what", leave_out="C"), leave_out="B")
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(es.InputError, match="input"):
        es.mine(log, k="1min", min_fr=1).export(tmp_path / "log.csv")


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"minfr": 2}, "Did you mean min_fr?"),
        ({"min_fr": 2.5}, "whole number"),
        ({"min_fr": True}, "got True"),
        ({"k": [1]}, "text or a number"),
        ({"k": timedelta(seconds=-1)}, "not negative"),
        ({"maximal": "no"}, "True or False"),
        ({"rules": "no"}, "True or False"),
        ({"parallel": "no"}, "True or False"),
        ({"parallel": True, "rules": True}, "cannot be used with"),
    ],
)
def test_bad_keywords_are_named(log, keywords, cause):
    with pytest.raises(es.InputError, match=cause):
        es.mine(log, **keywords)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda log: es.mine(log, 1, 1).occurrences(10**6), "no row"),
        (lambda log: es.count(log, None, 1), "at least one label"),
        (lambda _: es.load(io.StringIO("time,event")), "not an open file"),
        (lambda _: es.generate(rates=[1, 2]), "A=6"),
        (lambda _: es.generate(chains=["A", "B"]), "two labels"),
    ],
)
def test_bad_arguments_are_named(log, call, cause):
    with pytest.raises(es.InputError, match=cause):
        call(log)


def test_a_misspelt_label_counts_zero_and_is_named_whole():
    frame = pl.DataFrame({"time": [1, 2], "event": ["ER Triage", "Lab"]})
    for episode in ("ER Triag -> Lab", ["ER Triag", "Lab"]):
        counted = es.count(frame, episode, k=1)
        assert (counted.fr, counted.occurrences, counted.to_frame().height) == (0, [], 0)
        assert counted.notices == ("The log has no event 'ER Triag'. Did you mean 'ER Triage'?",)


def test_nothing_is_printed_away_from_a_terminal(log, capsys):
    es.mine(log)
    assert capsys.readouterr() == ("", "")


def test_the_public_names():
    assert all(callable(getattr(es, name)) for name in es.__all__)
    assert not hasattr(es, "other")


def test_frames_carry_typed_times_and_the_other_columns():
    frame = pl.DataFrame(COLUMNS | {"cost": list("1234567"), "row": list("abcdefg")})
    log = es.load(frame, time="when", event="what", case="who")
    for table in (
        log.to_frame(),
        es.mine(log, "1min", 2).occurrences("A B"),
        es.count(log, "A B", "1min").to_frame(),
    ):
        assert table["time"][1] == datetime(2026, 1, 31, 9, 1, tzinfo=UTC)
        assert (table["cost"][1], table["source_row"][1], table["row"][1]) == ("2", "b", 2)
    assert es.generate().to_frame()["time"].dtype == pl.Float64


def test_every_further_table_of_events_is_such_a_frame():
    rows = warned_rows(np.random.default_rng(0), [["A"]], reliability=0.8, until=0.9 * LENGTH)
    frame = pl.DataFrame(rows, ["what", "when", "who"], orient="row").with_row_index("line", 1)
    frame = frame.with_columns(pl.col("when").mul(1000).cast(pl.Int64).cast(pl.Datetime("ms")))
    log, seen = es.load(frame, time="when", event="what", case="who"), set()
    for found in (es.predict(log, "fail"), es.summarize(log), es.mine(log, 60, 60, rules=True)):
        for name in found.table_names:
            if "row" in (table := found.table(name)).columns:
                seen.add(name)
                assert len(table) and (table["line"].cast(pl.Int64) == table["row"]).all()
                times = table["time"].dt.replace_time_zone(None)
                assert times.to_list() == frame["when"].gather(table["row"] - 1).to_list()
    assert seen == {"alerts", "missed", "residue", "exceptions", "occurrences"}


def test_a_notebook_shows_labels_as_text():
    log = es.load([["<b>A</b>", "B"], ["<b>A</b>", "B"]])
    for page in (log._repr_html_(), es.mine(log, 1, 2)._repr_html_()):
        assert "&lt;b&gt;A&lt;/b&gt;" in page and "<table>" in page


def test_rows_that_are_chosen_by_their_state_are_not_paired():
    states = ["start", "complete"] * 6
    frame = pl.DataFrame({"time": range(12), "event": list("AABBCC" * 2), "lifecycle": states})
    assert len(es.load(frame)) == 6
    assert es.load(frame, keep_rows={"lifecycle": "complete"}).to_frame()["time"].to_list() == [
        *range(1, 12, 2)
    ]


def test_a_rule_in_text_is_cut_at_its_arrow():
    found = es.mine([["A", "B", "C"], ["A", "B"], ["A"]], k=1, min_fr=1, rules=True)
    assert found.exceptions("A ⇒ B → C")["case"].to_list() == ["2", "3"]
    assert found.exceptions("A → B → C")["case"].to_list() == ["2", "2"]
    with pytest.raises(es.InputError, match="no row 'A'"):
        found.sentence("A")
