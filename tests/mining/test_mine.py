import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import episode_studio as es
from episode_studio.errors import InputError
from episode_studio.events.generator import Model, generate
from episode_studio.job import Job
from episode_studio.mining.filters.quality import select
from episode_studio.mining.measures import cohesion
from episode_studio.mining.mine import mine
from episode_studio.mining.queries.occurrences import count, find_occurrences
from episode_studio.mining.rules import find_rules
from episode_studio.mining.search import depth_first
from episode_studio.mining.search import searcher as finding
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Quality, Search
from tests.logs import log_of, log_of_columns
from tests.mining.support import counts_by_labels, rows
from tests.planted import streams
from tests.reference import naive, papers_plan
from tests.simulations import CHAINS


def test_the_planted_chains_are_among_the_papers_patterns():
    papers = Quality(min_conf=0.8, min_coh=0.8, min_conf_b=0.5, maximal=True)
    results = [mine(generate(Model(seed=seed)), Search(k="0.02", min_fr=20)) for seed in range(20)]
    patterns = [{each.pattern(node).labels for node in select(each, papers)} for each in results]
    assert sum(each >= CHAINS for each in patterns) >= 18


@given(rows(), st.integers(0, 6), st.integers(0, 9))
def test_decimal_times_in_shuffled_rows(rows, k, seed):
    expected = naive.serial_episodes(naive.Log.of(rows, k=k), 1, 3)
    random.Random(seed).shuffle(rows)
    written = [(label, f"0.{time:02}", case) for label, time, case in rows]
    log = es.load(
        pl.DataFrame(written, ["e", "t", "c"], orient="row"), time="t", event="e", case="c"
    )
    found = es.mine(log, k=k / 100, min_fr=1, max_size=3).to_frame()
    assert {tuple(events): fr for events, fr in found.select("events", "fr").rows()} == expected


@pytest.mark.parametrize(("threads", "least_for_masks"), [(1, 0), (2, 0), (7, 0), (2, 10**6)])
def test_a_larger_log_agrees_with_the_papers_plan_on_any_threads(
    threads, least_for_masks, monkeypatch
):
    monkeypatch.setattr(cohesion, "_LEAST_FOR_MASKS", least_for_masks)
    monkeypatch.setattr(depth_first, "_TASK_WORK", 500)
    monkeypatch.setattr(cohesion, "_BLOCK", 1000)
    monkeypatch.setattr(cohesion, "_TASK_WORK", 1000)
    log = streams.usual(8_000, labels=6)
    result = mine(log, Search(k="3000", min_fr=25, max_size=6, threads=threads))
    assert len(result) > 500
    assert papers_plan.in_its_form(result) == papers_plan.mine(log, 3000, 25, 6)


@pytest.mark.parametrize("kind", ["serial", "sequences"])
def test_a_cancel_keeps_only_true_numbers(kind, monkeypatch):
    monkeypatch.setattr(depth_first, "_TASK_WORK", 200)
    made = np.random.default_rng(0)
    log = log_of_columns(np.arange(900), made.integers(0, 4, 900), np.arange(900) // 15)
    options = {"k": "4", "min_fr": 3} if kind == "serial" else {"min_sup": "6"}
    settings = Search(kind=kind, max_size=5, threads=1, **options)
    whole = mine(log, settings)

    job, batches, record = Job(), iter(range(8)), finding.Finder.record

    def record_then_cancel(finder, patterns):
        if next(batches, None) is None:
            job.cancel()
        return record(finder, patterns)

    monkeypatch.setattr(finding.Finder, "record", record_then_cancel)
    partial = mine(log, settings, job)
    assert not partial.complete
    assert "cancelled" in partial.notices[0]
    assert 4 < len(partial) < len(whole)
    for node in partial.nodes:
        true_values = whole.values(whole.find(partial.pattern(node)))
        assert all(
            np.isnan(x) or x == true_values[name] for name, x in partial.values(node).items()
        )


def test_progress_is_reported():
    stages = []
    mine(generate(), Search(k="0.02", min_fr=20), Job(lambda stage, _: stages.append(stage)))
    assert {"Mining", "Counting cohesion"} <= set(stages)


def test_a_burst_with_no_way_out_is_not_searched_exponentially():
    times = [*np.arange(20_000) // 4, 10_001, 15_002]
    log = log_of_columns(times, [*"ABCD" * 5_000, "E", "F"])
    settings = Search(kind="parallel", k="5002")
    assert len(count(log, settings, Pattern.of("parallel", "AABBCCDDF"))) == 0
    assert len(count(log, settings, Pattern.of("parallel", "AABBCCDDEF"))) == 1
    assert len(count(log, settings, Pattern.of("parallel", "AABBCCDD"))) == 2_500


def test_a_parallel_episode_of_very_many_labels():
    labels = [f"L{number:03}" for number in range(90)]
    log = log_of_columns(np.arange(200), (labels * 3)[:200])
    assert len(count(log, Search(kind="parallel", k="2"), Pattern.of("parallel", labels))) == 2


def test_rules_have_a_limit_of_their_own():
    result = mine(log_of("A1 B2 C3 D4 E5"), Search(k="1", min_fr=1, limit=15))
    rules = find_rules(result, Quality())
    assert result.complete
    assert (len(rules), rules.complete) == (15, False)
    assert "min_conf" in rules.notices[0]


def test_a_rule_below_min_conf_prunes_its_subtree():
    result = mine(log_of("A1 B2 C3 D4 A10 A20"), Search(k="1", min_fr=1))
    assert find_rules(result, Quality()).visited == 10
    assert find_rules(result, Quality(min_conf=0.5)).visited == 8


def test_patterns_can_be_ranked_by_their_text():
    result = mine(log_of("A1 C2 A10 C11 B20 C21 A30 B31"), Search(k="1", min_fr=1))
    in_order = result.nodes[np.argsort(result.text_ranks[result.nodes])]
    assert result.texts(in_order).to_list() == sorted(result.texts(result.nodes))


def test_lift_is_there_when_only_some_sequences_are_sought():
    log = log_of("A1 B2 C2 | A1 B2 C2 | B1 C1 | A1")
    result = mine(log, Search(kind="sequences", min_sup="2", starts_with="A"))
    assert find_rules(result, Quality()).frame()["lift"].to_list() == [(2 / 3) / (3 / 4)] * 3


def test_a_label_that_the_log_lacks_has_no_occurrences():
    result = mine(log_of("A1 B2"), Search(k="1", min_fr=1))
    assert find_occurrences(result, Pattern.of("serial", "AZ")).shape == (0, 2)


@pytest.mark.parametrize(
    ("text", "options", "advice"),
    [
        ("A1 B2", {"k": "1", "min_fr": 5}, "the best pattern reaches 1. Lower min_fr"),
        ("A1 B2 A9 B20", {"k": "1", "min_fr": 2}, "pattern of 2 events reaches 1"),
        ("A1 B5", {"k": "1", "min_fr": 1}, "Raise k"),
        ("A1 B1", {"k": "1", "min_fr": 1}, "Order ties by row"),
        ("A1 | B2", {"k": "1", "min_fr": 1}, "case column"),
        ("A1 B2", {"k": "3", "min_gap": "2", "min_fr": 1}, "minimum gap"),
        ("A1 B2", {"k": "1", "min_fr": 1, "starts_with": "B", "ends_with": "A"}, "constraints"),
        ("A1 B2 C3", {"k": "1", "min_fr": 1, "max_size": 2}, "reach the max size of 2"),
        ("A1 B2 | C1", {"kind": "sequences", "min_sup": "100%"}, "Lower min_sup"),
    ],
)
def test_a_notice_names_the_setting_in_the_way(text, options, advice):
    result = mine(log_of(text), Search(**options))
    assert advice in result.notices[0]
    assert result.complete


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": "-1"}, "not negative"),
        ({"k": "30s"}, "no known unit"),
        ({"k": "1,000"}, "such as 0.5"),
        ({"min_fr": 0}, "min_fr must be"),
        ({"min_fr": 1.5}, "whole number"),
        ({"max_size": 5000}, "from 1 to 1,000"),
        ({"top": 3, "min_fr": 2}, "not both"),
        ({"k": "2", "min_gap": "2"}, "minimum gap"),
        ({"counting": "head"}, "needs a largest span"),
        ({"max_span": "3"}, "applies only to counting='head'"),
        ({"kind": "parallel", "min_gap": "1"}, "`parallel` cannot be used with `min_gap`"),
        ({"kind": "parallel", "chance": True}, "cannot be used with `chance`"),
        ({"kind": "sequences", "min_sup": "0.5"}, "such as 58 or 5%"),
        ({"starts_with": "Aa"}, "Did you mean 'A'"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        mine(log_of("A1 B2"), Search(**options))


@pytest.mark.parametrize(
    ("options", "quality", "message"),
    [
        ({"kind": "parallel"}, Quality(min_conf=0.5), "cannot be used with `min_conf`"),
        ({"min_gap": "0"}, Quality(min_coh=0.5), "no coh with a minimum gap"),
        ({"counting": "non-overlapped"}, Quality(where="coh > 0"), "no coh with non-overlapped"),
        ({"counting": "head", "max_span": "2"}, Quality(min_conf_b=0.5), "no conf_b with head"),
        ({}, Quality(min_conf=80), "from 0 to 1"),
    ],
)
def test_an_index_that_does_not_exist_is_refused(options, quality, message):
    result = mine(log_of("A1 B2"), Search(k="1", min_fr=1, **options))
    with pytest.raises(InputError, match=message):
        select(result, quality)


def test_a_threshold_is_compared_with_the_quotient():
    text = " ".join(f"A{10 * n}" + f" B{10 * n + 1}" * (n < 55) for n in range(100))
    result = mine(log_of(text), Search(k="1", min_fr=1))
    assert result.texts(select(result, Quality(min_conf=0.55))).to_list() == ["A → B"]


def test_a_percentage_rounds_up():
    result = mine(log_of("A1 B2 | A1 | C1"), Search(kind="sequences", min_sup="34%"))
    assert counts_by_labels(result) == {("A",): 2}


def test_long_episodes_of_many_labels_have_their_own_cohesion():
    labels = [f"L{number:03}" for number in range(300)]
    log = log_of_columns(np.arange(600), labels + labels[::-1])
    result = mine(log, Search(k="1", min_fr=1, max_size=12, starts_with="L280"))
    assert result.values(result.find(Pattern.of("serial", labels[280:292])))["coh"] == 0.5


def test_a_large_min_size_that_finds_nothing_starts_no_search_below_the_threshold(monkeypatch):
    monkeypatch.delattr(finding.Searcher, "find_top")
    search = Search(kind="parallel", k="20ms", min_fr=50, min_size=50, max_size=50)
    assert mine(generate(), search).notices == (
        "Nothing was found: no pattern of 50 events is frequent. Lower the min size or min_fr.",
    )


def test_head_frequency_sees_a_rare_label_at_the_far_end_of_a_long_span():
    labels = random.Random(0).choices("ABC", (500, 5, 1), k=4000)
    log = log_of_columns(range(len(labels)), labels)
    result = mine(log, Search(counting="head", max_span="600", min_fr=1, max_size=2))
    expected = {}
    for time, first in enumerate(labels):
        for each in [(first,), *((first, later) for later in set(labels[time + 1 : time + 601]))]:
            expected[each] = expected.get(each, 0) + 1
    assert counts_by_labels(result) == expected
