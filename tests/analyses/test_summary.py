"""The summary on logs with a known answer, and the properties that hold on any log."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import episode_studio as es
from episode_studio.analyses.summary import tables, texts
from episode_studio.analyses.summary.episodes import NO_MOTIF, motifs_of_episodes
from episode_studio.analyses.summary.findings import RESIDUE, Summary
from episode_studio.analyses.summary.recounting import recount
from episode_studio.analyses.summary.summarize import summarize
from episode_studio.errors import Cancelled
from episode_studio.events import threads
from episode_studio.events.generator import generate
from episode_studio.job import Job
from episode_studio.mining.mine import mine
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Search
from tests.logs import log_of, log_of_columns, log_of_rows
from tests.planted import motifs as planted
from tests.planted import noise
from tests.planted.motifs import chains_log

# Every label comes on every turn of one clock, which no test can tell from a real cycle.
CYCLES = {"noisy-timers", "timetables"}
SMALL_FLOOR = replace(planted.FAMILIES["plant-floor"], motifs=4, noise=2000, repeats=(20, 60))


def summary_of(log):
    return Summary(log, summarize(log, Job()))


def patterns(summary):
    return {str(motif.pattern) for motif in summary.motifs}


def every_row(summary):
    return np.arange(len(summary))


def motif(text):
    return Pattern("motif", tuple((label,) for label in text))


@cache
def example():
    return summary_of(generate())


@pytest.mark.parametrize(
    ("orders", "expected"),
    [
        ("ABC CBA", {"A → B → C", "C → B → A"}),
        ("ABC BCA CAB", {"A → B → C", "B → C → A", "C → A → B"}),
        ("ABCD ACBD", {"A → {B, C} → D"}),
        ("ABC ACB BAC BCA CAB CBA", {"{A, B, C}"}),
    ],
)
def test_distinct_orders_of_the_same_labels_are_motifs_of_their_own(orders, expected):
    rng = np.random.default_rng(1)
    times, labels = [rng.uniform(0, 1e8, 4000)], [rng.choice(list("ABCDUVWXYZ"), 4000)]
    for order in orders.split():
        waits = rng.uniform(1, 600, (200, len(order)))
        times.append((rng.uniform(0, 1e8, (200, 1)) + waits.cumsum(axis=1)).ravel())
        labels.append(np.tile(list(order), 200))
    log = log_of_columns(np.concatenate(times), np.concatenate(labels))
    assert patterns(summary_of(log)) == expected


def test_motifs_that_would_read_the_same_are_one():
    rng = np.random.default_rng(0)
    times, labels = [rng.uniform(0, 1e8, 2000)], [rng.choice(list("ABCDEUVWXYZ"), 2000)]
    for span, lead_of_a in (10, 1), (5000, -500):  # the other labels come in any order
        offsets = rng.uniform(0, span, (100, 5))
        offsets[:, 1] = offsets[:, 0] + lead_of_a
        times.append((rng.uniform(0, 1e8, (100, 1)) + offsets).ravel())
        labels.append(np.tile(list("ABCDE"), 100))
    (only,) = summary_of(log_of_columns(np.concatenate(times), np.concatenate(labels))).motifs
    assert (str(only.pattern), len(only)) == ("{A, B, C, D, E}", 200)


def test_the_example_gives_exactly_its_two_chains():
    summary = example()
    assert summary.titles(every_row(summary)).to_list() == ["E → F → G → H", "L → M → N"]
    assert summary.headline() == "2 motifs explain 44% of the events."
    assert all(
        0.008 < d < 0.012 for row in summary.frame(every_row(summary))["delays"] for d in row
    )
    assert "".join(summary.log.label_names[x] for x in summary.lane_order[:7]) == "EFGHLMN"


@pytest.mark.parametrize("family", planted.FAMILIES)
def test_planted_motifs_are_found_whole_and_alone(family):
    log, true = planted.planted_log(planted.FAMILIES[family], seed=101)
    assert planted.score(true, [each.pattern.steps for each in summarize(log, Job())]) >= 0.9


def test_noise_seldom_gives_a_motif_of_two_labels():
    families = noise.FAMILIES.keys() - CYCLES
    logs = [noise.noise_log(family, seed) for family in families for seed in (101, 102)]
    fooled = sum(any(not each.is_burst for each in summarize(log, Job())) for log in logs)
    assert fooled <= 0.05 * len(logs)


def test_it_says_so_when_nothing_stands_out():
    assert summary_of(noise.noise_log("steady", 0)).headline().startswith("Nothing stands out")
    bursts = summary_of(noise.noise_log("chatter", 0))
    assert len(bursts) == 8
    assert "nothing stands out between two labels" in bursts.headline()


def test_labels_drawn_afresh_for_each_crowded_moment_give_nothing():
    rng = np.random.default_rng(0)
    weights = 1 / np.arange(1, 61)
    times = np.cumsum(rng.integers(1, 10_000, 300)).repeat(100)
    log = log_of_columns(times, rng.choice(60, len(times), p=weights / weights.sum()))
    assert summarize(log, Job()) == []


@pytest.mark.parametrize("chains", [("ABCDE", "ABXYZ"), ("ABCD", "ABCE"), ("CDAB", "EFAB")])
def test_motifs_that_share_labels_stay_apart(chains):
    assert patterns(summary_of(chains_log(chains))) == {str(motif(chain)) for chain in chains}


def test_a_sharp_delay_is_found_among_many_other_events():
    log = chains_log(["ABC"], delay=2000, spread=0.001, noise=20_000, labels=20, times=100)
    assert patterns(summary_of(log)) == {"A → B → C"}


def test_a_job_that_a_timer_starts_is_a_motif():
    rng = np.random.default_rng(0)
    times = 3600 * np.arange(200)[:, None] + np.cumsum(rng.lognormal(3, 0.3, (200, 4)), axis=1)
    rows = [(label, time, 0) for row in times for label, time in zip("ABCD", row, strict=True)]
    (found,) = summarize(noise.log_of_seconds(rows), Job())
    assert (found.names, len(found) > 190) == (list("ABCD"), True)


def test_a_label_is_not_called_absent_where_it_only_comes_early():
    cases = ["S1 F2 G3 H4 I5 K6"] * 150 + ["S1 F2 H3 G4 I5 K6"] * 150 + ["S1 F2 G3 I4 H5 K6"] * 90
    assert summary_of(log_of("|".join(cases))).explained == 1


def test_a_cycle_keeps_its_neighbours_together():
    (found,) = summarize(log_of_columns(np.arange(700) * 10, list("ABCDEFG") * 100), Job())
    assert "".join(found.names) in "ABCDEFG" * 2
    assert len(found.names) == 7


def test_optional_repeating_and_simultaneous_labels():
    rng, rows = np.random.default_rng(0), []
    for number, start in enumerate(np.cumsum(rng.integers(2000, 90_000, 100))):
        rows += [("A", start, 0), ("B", start, 0)] + [("C", start + 50, 0)] * (number % 2)
        rows += [("D", start + 200 + 3 * ring, 0) for ring in range(4)]
    summary = summary_of(log_of_rows(rows))
    assert summary.titles(every_row(summary)).to_list() == ["{A, B} → C (50%) → D (×4)"]
    assert summary.frame(every_row(summary)).row(0, named=True) == {
        "steps": [["A", "B"], ["C"], ["D"]],
        "count": 100,
        "events": 650,
        "share": 1.0,
        "span": 209.0,
        "when": pytest.approx(0.5, abs=0.1),
        "delays": [50.0, 150.0],
        "present": [[1.0, 1.0], [0.5], [1.0]],
        "repeats": [[1.0, 1.0], [1.0], [4.0]],
    }
    assert summary.sentence(0, Job()) == (
        "In this motif, A and B are followed by C (in 50%) about 50 later, then D about 150 later. "
        "Its 100 occurrences hold 650 events, 100% of the log. "
        "Every label is there in 50 of the 100."
    )
    assert [len(each) for each in summary.motifs[0].variants(5)] == [50, 50]
    assert tables.labels(summary.motifs)["first"].to_list() == [1, 1, 0, 0]


def test_row_order_decides_the_steps_when_it_is_to_break_ties():
    rows = [(label, 100 * case, case) for case in range(40) for label in "BA"]
    rows += [("C", 0, case) for case in range(40, 80)]
    assert patterns(summary_of(log_of_rows(rows))) == {"{A, B}"}
    assert patterns(summary_of(log_of_rows(rows, ties="row-order"))) == {"B → A"}


def test_a_stray_time_does_not_stretch_when():
    rows = [(x, 10**9 + 1000 * n + d, 0) for n in range(50) for x, d in (("A", 0), ("B", 5))]
    summary = summary_of(log_of_rows([("C", 0, 0), *rows]))
    assert summary.values("when") == pytest.approx([0.5], abs=0.02)
    assert summary.motifs[0].over_time(5).tolist() == [10] * 5


def test_active_time_counts_an_overlap_once():
    log = log_of("|".join(["A0 B5 C30"] * 12))
    summary = summary_of(replace(log, ends=log.times + 10))
    assert summary.values("active").tolist() == [12 * (15 + 10)]


def odd_logs():
    yield from (planted.planted_log(SMALL_FLOOR, seed)[0] for seed in range(4))
    yield from (log_of("A1"), log_of("A1 A1 A1 A1"), log_of("A1 | B1 | A1 | B1 | A1 | B1"))
    yield log_of_columns([0, 1, 2, 3, 2**62, 2**62 + 1, 2**63 - 2, 2**63 - 1], list("ABABABAB"))
    yield log_of_columns(np.zeros(3000), np.arange(3000) % 1000)
    rng = np.random.default_rng(0)
    for _ in range(25):
        size, labels = rng.integers(5, 400), rng.integers(2, 8)
        cycle = np.where(rng.random(size) < 0.8, np.arange(size), rng.integers(99, size=size))
        gaps = rng.lognormal(rng.uniform(-1, 4), rng.uniform(0, 3), size).astype(int)
        cases = np.arange(size) // rng.choice([3, 20, 999])
        yield log_of_columns(gaps.cumsum(), cycle % labels, cases)


def test_no_event_serves_twice_and_every_count_is_that_of_the_occurrences():
    found = 0
    for log in odd_logs():
        summary = summary_of(log)
        uses = np.zeros(len(log), int)
        for row, cells in enumerate(summary.frame(every_row(summary)).to_dicts()):
            occurrences = summary.occurrences(row, Job())
            np.add.at(uses, occurrences.events, 1)
            assert (cells["count"], cells["events"]) == (len(occurrences), len(occurrences.events))
            assert (np.diff(occurrences.starts) >= 2).all()
            cases = log.cases_of(occurrences.events)
            assert (cases == log.cases_of(occurrences.firsts)[occurrences.owners]).all()
            for event, step in zip(occurrences.events, occurrences.steps, strict=True):
                assert log.label_names[log.labels[event]] in cells["steps"][step]
            assert summary.sentence(row, Job())
            found += 1
        assert uses.max() <= 1
        assert ((summary.owners == RESIDUE) == (uses == 0)).all()
        assert summary.totals()["explained"] == pytest.approx(uses.mean())
        made = {
            name: each.make(every_row(summary), Job()) for name, each in summary.tables().items()
        }
        left = made["residue"].height
        assert made["residue-by-label"]["residue"].sum() == left == (uses == 0).sum()
        assert made["residue-by-case"]["residue"].sum() == left
        assert sorted(summary.lane_order) == list(range(len(log.label_names)))
    assert found > 25


def test_row_order_and_threads_change_nothing(monkeypatch):
    rows, _ = planted.plant(SMALL_FLOOR, 7)
    first = summary_of(noise.log_of_seconds(rows))
    monkeypatch.setattr(threads, "_THREADS", 5)
    order = np.random.default_rng(0).permutation(len(rows))
    second = summary_of(noise.log_of_seconds([rows[index] for index in order]))
    assert len(first) >= 4
    assert first.frame(every_row(first)).equals(second.frame(every_row(second)))
    assert (first.owners == second.owners).all()


def test_a_cancel_at_any_report_ends_the_work():
    log, reports = chains_log(["ABC", "DEF"]), []
    summarize(log, Job(lambda stage, _: reports.append(stage)))
    assert len(set(reports)) >= 4
    for stage in set(reports):
        job = Job(lambda now, _, stage=stage: now == stage and job.cancel())  # noqa: B023
        with pytest.raises(Cancelled):
            summarize(log, job)


def test_episodes_go_to_the_motif_that_accounts_for_them():
    summary = example()
    result = mine(summary.log, Search(k="30ms", min_fr=5))
    rows = motifs_of_episodes(summary.motifs, result, Job())
    of = {text: rows[result.find(Pattern.of("serial", text))] for text in ("EFGH", "LN", "A")}
    assert of == {"EFGH": 0, "LN": 1, "A": NO_MOTIF}


def test_a_motif_is_found_in_another_log_whose_summary_lists_a_longer_one():
    log = chains_log(["ABCD"])
    (found,) = recount(log, [motif("ABC"), motif("CBA"), motif("XYZ")], None, Job())
    assert (found.pattern, len(found)) == (motif("ABC"), 60)


def test_the_delays_of_an_earlier_log_find_even_one_occurrence():
    earlier, log = chains_log(["ABC"]), chains_log(["ABC"], times=1, seed=1)
    assert recount(log, [motif("ABC")], None, Job()) == []
    assert [len(each) for each in recount(log, [motif("ABC")], earlier, Job())] == [1]


def public(data, *names, **roles):
    return summary_of(es.load([data / "logs" / name for name in names], **roles).events)


def test_pdm_leads_with_its_four_failures(data):
    summary = public(data, "PdM_errors.csv", "PdM_failures.csv", case="machineID")
    assert summary.titles(np.arange(4)).to_list() == [
        "{error2, error3} → comp2",
        "error5 → comp4",
        "error1 → comp1",
        "error4 → comp3",
    ]


def test_songbird_gives_its_two_sequences(data):
    summary = public(data, "songbird_spikes.txt", time="2", event="1")
    first, second = (set(each.names) for each in summary.motifs if not each.is_burst)
    assert min(len(first - second), len(second - first)) >= 8


def test_few_motifs_explain_the_turbine_log(data):
    summary = public(data, "wtphm_event_data.csv", time="time_on", event="code", case="turbine_num")
    assert len(summary) <= 30
    assert summary.explained >= 0.75


def test_a_step_that_only_the_rows_put_later_is_said_to_come_at_once():
    random = np.random.default_rng(0)
    starts = np.cumsum(random.integers(20, 2000, 200)).tolist()
    steps = (("A", 0), ("B", 0), ("C", 3))
    rows = [(label, start + delay, "") for start in starts for label, delay in steps]
    (found,) = summary_of(log_of_rows(rows, ties="row-order")).motifs
    assert "A is followed by B typically at once, then C about 3 later." in texts.sentence(found)
