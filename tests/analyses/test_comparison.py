import json
import math
import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from episode_studio.analyses.base import Inputs
from episode_studio.analyses.comparison import ComparisonParameters, compare
from episode_studio.analyses.comparison.units import Units, _tail_evidence
from episode_studio.errors import Cancelled, InputError
from episode_studio.events.clock import Clock
from episode_studio.events.source import Source, SourceFile
from episode_studio.job import Job
from episode_studio.mining.queries.occurrences import count
from episode_studio.model.settings import Search
from episode_studio.reading.load import load
from episode_studio.reading.options import ReadOptions
from tests.logs import log_of, log_of_columns, log_of_rows
from tests.planted.noise import log_of_seconds
from tests.planted.sides import (
    BY_GROUP,
    BY_RETURN,
    EQUAL,
    LENGTH,
    REORDERED,
    background,
    chains,
    grouped,
    machines,
    names,
    patients,
)


def compared(log, parameters=BY_GROUP, job=None, **options):
    return compare(
        Inputs(log), ComparisonParameters(**options) if options else parameters, job or Job()
    )


def rows_of(found):
    rows = np.arange(len(found))
    return dict(zip(found.titles(rows), found.frame(rows).to_dicts(), strict=True))


def with_column(log, cells):
    table = log.source.files[0].table.with_columns(mode=pl.Series(cells))
    return replace(log, source=Source((SourceFile("test", table),)))


@pytest.mark.parametrize("seed", range(12))
def test_the_tail_is_near_that_of_all_ways_to_deal_the_units(seed):
    rng = np.random.default_rng(seed)
    first = int(rng.integers(5, 9))
    counts = rng.lognormal(0, 0.6, 16) + np.where(np.arange(16) < first, 1.5, 0)
    sums = np.array([counts[list(each)].sum() for each in combinations(range(16), first)])
    exact = np.mean(sums >= sums[0] - 1e-9)
    ours = math.exp(-_tail_evidence(counts, np.ones(16), first, 0, 0.0, np.empty(16)))
    assert exact / 2 < ours < max(exact * 20, 0.01)


@pytest.mark.parametrize("seed", range(10))
def test_the_best_evidence_of_a_label_is_that_of_dealing_all_its_units_to_one_side(seed):
    rng = np.random.default_rng(seed)
    log = log_of_columns(np.arange(24), np.arange(24) % 6)
    of_events = np.sort(rng.integers(12, size=24, dtype=np.int32))
    units = Units(of_events, np.ones(12), 5, None)
    for label, best in enumerate(units.best_evidence(log)):
        events = np.flatnonzero(log.labels == label).astype(np.int32)
        assert units.counts(events).tolist() == np.bincount(of_events[events], None, 12).tolist()
        held = len(set(of_events[events]))
        assert best == pytest.approx(math.log(math.comb(12, held) / math.comb(5, held)))


def test_labels_too_rare_to_differ_cost_the_others_nothing():
    rng = np.random.default_rng(0)
    rows = [row for case in names(40, 40) for row in background(rng, case, 50)]
    rows += [("A", 500, f"x{number}") for number in range(11)]
    rare = [(f"r{x}", 700, case) for x in range(60) for case in rng.choice(names(40, 40), 8, False)]
    assert list(rows_of(compared(grouped(rows + rare)))) == ["A"]


@pytest.mark.parametrize("seed", [9, 95])
def test_the_ends_of_a_reversed_chain_are_not_listed_as_a_delay(seed):
    assert len(compared(REORDERED["one case a side"][0](np.random.default_rng(seed)))) == 2


@pytest.mark.parametrize("name", EQUAL)
def test_equal_sides_do_not_differ(name):
    for seed in range(2):
        found = compared(*EQUAL[name](np.random.default_rng(seed)))
        assert len(found) == 0 and "No label or pattern differs" in found.headline()


@pytest.mark.parametrize("name", REORDERED)
def test_a_difference_of_order_comes_first_in_one_or_two_rows(name):
    draw, labels = REORDERED[name]
    found = compared(draw(np.random.default_rng(0)))
    assert len(found) in (1, 2)
    assert all(len({*found.pattern(row).labels} & {*labels}) > 1 for row in range(len(found)))


def test_a_chain_is_one_row_with_the_counts_of_the_miner():
    log = machines(np.random.default_rng(0), "ABC", "ABC", y_count=10)
    found = compared(log)
    ((title, row),) = rows_of(found).items()
    assert (title, row["change"]) == ("A → B → C", "more on side 1")
    assert set(row["variants"]) == {"A", "B", "C"} and row["p"] <= 0.05
    assert 1 < row["low"] < row["ratio"] < row["high"]
    assert row["ratio"] == pytest.approx(row["rate_1"] / row["rate_2"])
    counted = count(log, Search(k=found.parameters.k), found.pattern(0))
    assert found.occurrences(0, Job()).events.tolist() == counted.ravel().tolist()
    groups = log.case_names.gather(log.cases_of(counted[:, 0])).str.head(1).to_list()
    assert row["counts"] == [groups.count("x"), groups.count("y")]
    assert list(map(len, found.side_occurrences(0))) == row["counts"]
    assert json.loads(json.dumps(found.totals()))["sides"] == ["x", "y"]
    assert "; " in found.flat(np.arange(1))["variants"][0]
    assert ElementTree.fromstring(found.figure(np.arange(1), Job())).findall("circle")


def test_a_longer_pattern_is_found_through_a_sample_of_a_large_log():
    """Every pair is equally common on both sides; only what follows `0 → 1` tells them apart."""
    rng = np.random.default_rng(0)
    cases = rng.integers(4, 10, (40_000, 4))
    opens, is_later = rng.random(40_000) < 0.5, np.arange(40_000) >= 20_000
    cases[:, 0], cases[:, 1] = np.where(opens, 0, 10), 1
    cases[:, 2] = np.where(rng.random(40_000) < np.where(opens == is_later, 0.6, 0.4), 2, 3)
    log = log_of_columns(np.arange(cases.size), cases.ravel(), np.arange(cases.size) // 4)
    found = compared(log, split="50%", k="1")
    assert len(found) and all(len(found.pattern(row)) > 2 for row in range(len(found)))


def test_patterns_that_their_labels_explain_are_not_listed():
    rng, rows = np.random.default_rng(0), []
    for case in names(20, 20):
        rows += background(rng, case, 300, 10_000)
        for label in "AB":
            rows += chains(rng, case, label, rng.poisson(120 if case[0] == "x" else 30), 10_000)
    assert set(rows_of(compared(grouped(rows), by="group", k="30s"))) == {"A", "B"}


def test_a_side_that_is_busier_in_everything_is_told_in_the_headline_alone():
    rng = np.random.default_rng(0)
    rows = [
        row
        for case in names(20, 20)
        for row in background(rng, case, 200 if case[0] == "x" else 100)
    ]
    found = compared(grouped(rows))
    assert len(found) == 0
    assert re.search(r"has 7.2\d events per case per hour; .* has 3.6\d", found.headline())


def test_a_chain_that_has_become_slower_is_shown():
    found = compared(
        machines(np.random.default_rng(0), "AB", "AB", x_delay=16), by="group", k="1min"
    )
    assert rows_of(found)["A → B"]["change"] == "quicker on side 2" and len(found) == 1
    assert "typically takes" in found.sentence(0, Job())
    slow, quick = (np.median(each) / 1000 for each in found.durations(0, Job()))
    assert slow == pytest.approx(16, abs=2) and quick == pytest.approx(10, abs=2)


def test_new_and_gone_after_a_split():
    rng = np.random.default_rng(0)
    rows = background(rng, 0, 2000) + chains(rng, 0, ["old"], 60, LENGTH * 0.7)
    rows += chains(rng, 0, "AB", 40, LENGTH * 0.25, start=LENGTH * 0.75)
    found = rows_of(compared(log_of_seconds(rows), split="75000"))
    assert {title: (row["change"], row["counts"]) for title, row in found.items()} == {
        "old": ("gone", [60, 0]),
        "A → B": ("new", [0, 40]),
    }
    assert found["old"]["high"] is None and found["A → B"]["low"] == 0
    assert found["old"]["rate_1"] == pytest.approx(60 / 75_000 * 3600, rel=0.01)


def test_a_label_is_gone_though_one_machine_had_most_of_it():
    rng, rows = np.random.default_rng(0), []
    for case, often in enumerate((150, 10)):
        rows += background(rng, case, 1000) + chains(rng, case, ["old"], often, LENGTH * 0.49)
    assert rows_of(compared(log_of_seconds(rows), split="50%"))["old"]["change"] == "gone"


def test_cases_with_a_label_count_only_up_to_it():
    rng = np.random.default_rng(0)

    def changed(number, labels):
        returns = number % 3 == 0
        if rng.random() < (0.7 if returns else 0.1):
            labels.insert(2, "fever")
        return f"p{number}", labels + ["return", "aftermath"] * returns

    assert list(rows_of(compared(patients(rng, changed), BY_RETURN))) == ["fever"]


def test_chosen_cases_against_the_others():
    log = machines(np.random.default_rng(0), "AB", "AB", 2, y_count=0)
    chosen, by_group = compared(log, chosen_cases=("x0", "x1")), compared(log)
    assert rows_of(chosen) == rows_of(by_group) and list(rows_of(chosen)) == ["A → B"]


def test_another_log_with_other_labels_and_another_clock():
    rng = np.random.default_rng(0)
    ours = log_of_seconds(background(rng, 0, 1000) + chains(rng, 0, "z", 50))
    labels, times, _ = zip(
        *background(rng, 0, 2000, 2 * LENGTH), *chains(rng, 0, "a", 80, 2 * LENGTH), strict=True
    )
    theirs = log_of_columns(times, labels, clock=Clock(origin=-500, unit="s"))
    inputs = Inputs(ours, read_alike=lambda paths, job: (theirs, ["Read."]))
    found = compare(inputs, ComparisonParameters(against=("other",)), Job())
    assert {title: row["counts"] for title, row in rows_of(found).items()} == {
        "z": [50, 0],
        "a": [0, 80],
    }
    assert rows_of(found)["a"]["rate_2"] == pytest.approx(80 / (2 * LENGTH) * 3600, rel=0.01)
    for row in range(2):
        events = found.occurrences(row, Job()).events
        assert set(found.log.source.cells(found.log.rows[events])["event"]) == {
            str(found.pattern(row))
        }
    inputs.read_alike = lambda paths, job: (log_of("A1 B2"), [])
    with pytest.raises(InputError, match="different kinds of time"):
        compare(inputs, ComparisonParameters(against=("other",)), Job())


def test_a_value_on_one_row_holds_for_its_case():
    log = with_column(log_of("A1 B2 | A1 B2 C3 | A1"), ["x", "", "", "y", "", ""])
    found = compared(log, by="MODE")
    assert found.totals()["events"] == [2, 3]
    assert "Left out, for having no mode: 1 case." in found.notices


def test_a_column_that_changes_within_a_case_sorts_its_rows():
    rng = np.random.default_rng(0)
    rows = background(rng, 0, 3000) + [("A", 1000 * turn + 50, 0) for turn in range(100)]
    cells = ["night" if time % 1000 < 250 else "day" for _, time, _ in rows]
    found = compared(with_column(log_of_seconds(rows), cells), by="mode=night")
    assert str(found.pattern(0)) == "A" and rows_of(found)["A"]["counts"] == [100, 0]
    assert rows_of(found)["A"]["rate_1"] == pytest.approx(100 * 100 / cells.count("night"))
    assert found.totals()["events"] == [cells.count("night"), cells.count("day")]
    assert "changes within a case" in found.notices[0]


def test_row_order_changes_nothing():
    rng, rows = np.random.default_rng(0), []
    for case in names(3, 3):
        rows += background(rng, case, 200) + chains(rng, case, "AB" if case[0] == "x" else "BA", 30)
    first, second = (
        rows_of(compared(grouped(each)))
        for each in (rows, [rows[i] for i in rng.permutation(len(rows))])
    )
    assert first and first == second


def test_the_number_of_threads_changes_nothing(monkeypatch):
    log, found = machines(np.random.default_rng(0), "ABCD", "ACBD"), []
    for cores in (1, 5):
        monkeypatch.setattr(
            "episode_studio.mining.resolved_search.usable_cores", lambda cores=cores: cores
        )
        found.append(rows_of(compared(log, by="group", k="5min")))
    assert found[0] and found[0] == found[1]


@pytest.mark.parametrize("seed", range(25))
def test_tiny_logs_are_compared_or_refused(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(1, 40)
    columns = (rng.choice(list("ABC"), size), rng.integers(rng.integers(1, 30), size=size))
    log = log_of_rows(zip(*columns, rng.integers(rng.integers(1, 20), size=size), strict=True))
    for options in ({"split": "50%"}, {"cases_with": "A"}, {"by": "case=0"}, {"by": "event=A"}):
        try:
            found = compared(log, **options)
        except InputError as error:
            assert str(error).endswith((".", "?"))
        else:
            assert min(found.totals()["events"]) > 0 and "nan" not in found.headline()
            assert "nan" not in found.figure(np.arange(len(found)), Job())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": "1"}, "exactly one of"),
        ({"by": "case", "split": "50%"}, "exactly one of"),
        ({"by": "cas"}, "Did you mean 'case'"),
        ({"by": "case"}, "has 3 values"),
        ({"by": "case=c9"}, "No event has 'c9'"),
        ({"by": "mode"}, "holds only 'x'"),
        ({"split": "0"}, "no events before"),
        ({"cases_with": "A"}, "Every case has 'A'"),
        ({"cases_with": "C"}, "opens every case"),
        ({"cases_with": "D"}, "no event 'D'"),
        ({"chosen_cases": ("c7",)}, "no case 'c7'"),
        ({"chosen_cases": ("c0", "c1", "c2")}, "Every case is chosen"),
    ],
)
def test_a_refusal_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        compared(with_column(log_of("A1 B2 | C1 A2 | A3"), ["x"] * 5), **options)


def test_stray_dates_change_no_rate_and_make_no_side():
    rows = background(np.random.default_rng(0), 0, 2000, start=100 * LENGTH)
    log = log_of_seconds([*rows, ("e0", 0, 0), ("e1", 5, 0)])
    assert compared(log, split="50%").label_rates().sum(axis=1) == pytest.approx([72, 72], rel=0.1)
    with pytest.raises(InputError, match="only a few stray times"):
        compared(log, split="1000")


def test_it_can_be_cancelled():
    job = Job(lambda stage, _: stage == "Comparing the patterns" and job.cancel())
    with pytest.raises(Cancelled):
        compared(machines(np.random.default_rng(0), "AB", "BA"), job=job)


def test_real_logs(data):
    sepsis = load([data / "logs/sepsis.csv"], ReadOptions()).log
    found = rows_of(compared(sepsis, cases_with="Return ER"))
    assert found["Release A"]["counts"] == [277, 394]
    turbines = compared(
        load([data / "logs/wtphm_event_data.csv"], ReadOptions()).log, by="turbine_num"
    )
    assert rows_of(turbines)["138"]["counts"] == [42, 0]
