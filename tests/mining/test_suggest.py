from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from episode_studio.errors import InputError
from episode_studio.events.clock import Clock
from episode_studio.events.generator import Model, generate
from episode_studio.mining.filters.quality import select
from episode_studio.mining.mine import mine
from episode_studio.mining.suggestion import suggest as suggesting
from episode_studio.mining.suggestion import threshold
from episode_studio.mining.suggestion.delays import _delays_within, time_scales
from episode_studio.mining.suggestion.suggest import suggest
from episode_studio.model.settings import Quality, Search
from tests.logs import log_of, log_of_columns
from tests.mining.support import any_search, counts_by_labels, mined, rows
from tests.planted.noise import noise_log
from tests.simulations import CHAINS


@pytest.mark.parametrize("seed", range(20))
def test_the_example_shows_both_chains_unaided(seed):
    result = mine(generate(Model(seed=seed)), Search())
    assert counts_by_labels(result).keys() >= CHAINS
    assert len(result) < 1000
    assert f"k = {result.search.k}" in result.notices[0]


def test_k_covers_the_tail_of_the_delays():
    random = np.random.default_rng(0)
    causes, noise = random.integers(0, 10**7, (2, 2000))
    delays = random.exponential(100, 2000).astype(int) + 1
    log = log_of_columns([*causes, *(causes + delays), *noise], np.repeat(list("ABC"), 2000))
    k = int(suggest(log, Search()).search.k)
    assert (delays <= k).mean() > 0.85
    assert k <= 1000


def log_of_two_scales(seed):
    """A → B after about 10 ticks, and less often C → D after about 3,000."""
    random = np.random.default_rng(seed)
    a, c, noise = (random.integers(0, 10**8, count) for count in (600, 400, 2000))
    b, d = a + random.integers(5, 15, 600), c + random.integers(2000, 4000, 400)
    labels = np.repeat(list("ABCDE"), [600, 600, 400, 400, 2000])
    return log_of_columns(np.concatenate([a, b, c, d, noise]), labels)


@pytest.mark.parametrize("seed", range(3))
def test_each_time_scale_is_offered_and_the_main_one_suggested(seed):
    log = log_of_two_scales(seed)
    suggested, standing_out = time_scales(log)
    assert (suggested.text, [gap.text for gap in standing_out]) == ("15", ["15", "5000"])
    assert "other time scales: 5000" in suggest(log, Search()).reason


@pytest.mark.parametrize("family", ["steady", "chatter", "timers", "schedules", "storms"])
def test_no_delay_stands_out_among_independent_labels(family):
    assert time_scales(noise_log(family, 0)).standing_out == ()


def test_k_stays_short_where_many_events_share_each_time():
    random = np.random.default_rng(0)
    moments = np.cumsum(random.integers(1, 1000, 200))
    log = log_of_columns(moments.repeat(100), random.integers(0, 50, 20_000))
    assert (np.diff(moments) <= time_scales(log).suggested.ticks).mean() < 0.2


def test_given_settings_are_left_alone():
    search = Search(k="3", min_fr=2)
    assert suggest(log_of("A1 B2"), search) == (search, "")


@given(rows())
def test_the_threshold_is_never_1_and_keeps_some_of_what_repeats(rows):
    for kind in ("serial", "parallel", "sequences")[: 2 + (len({row[2] for row in rows}) > 1)]:
        result, _ = mined(rows, kind=kind)
        lowest = {"min_sup": "2"} if kind == "sequences" else {"min_fr": 2}
        repeated = mine(result.log, replace(result.search, **lowest))
        assert result.complete
        assert result.resolved.min_count >= 2
        assert min(result.tree.depth, 2) == min(repeated.tree.depth, 2)


@pytest.mark.parametrize(("kind", "max_size"), [("sequences", None), ("parallel", 6)])
def test_a_count_that_all_patterns_share_is_the_threshold(kind, max_size):
    steps = np.tile(np.arange(12), 20)
    log = log_of_columns(steps, steps, np.arange(240) // 12)
    result = mine(log, Search(kind=kind, k="12", max_size=max_size))
    assert result.resolved.min_count == 20
    assert len(result) > 2000


def test_a_large_log_gets_the_threshold_that_it_would_without_a_sample(monkeypatch):
    random = np.random.default_rng(0)
    log = log_of_columns(np.arange(100_000), random.integers(0, 40, 100_000))
    guided = suggest(log, Search(k="2"))
    monkeypatch.setattr(threshold, "_LARGE_LOG", 10**9)
    assert guided == suggest(log, Search(k="2"))


def test_only_significant_keeps_every_row_that_was_significant():
    def p_by_labels(significant):
        result = mine(generate(Model(length=1.5)), Search(chance=True), significant=significant)
        nodes = select(result, Quality(significant=True))
        return {result.pattern(node).labels: result.columns["p"][node] for node in nodes}

    assert {}.items() < p_by_labels(False).items() <= p_by_labels(True).items()


def test_times_at_the_edge_of_64_bits():
    log = log_of_columns([0, 1, 2**62, 2**63 - 1], list("ABAB"), clock=Clock(9, unit="s"))
    assert counts_by_labels(mine(log, Search(), significant=False))["A",] == 2
    result = mine(log, Search(k="1e30", min_fr=1, chance=True))
    assert counts_by_labels(result)["A", "B"] == 2


def test_cases_cannot_be_counted_in_a_single_case():
    with pytest.raises(InputError, match="single case"):
        suggest(log_of("A1 B2"), Search(kind="sequences"))


@given(rows())
def test_the_delays_are_tallied_as_a_double_loop_would(rows):
    result, twin = mined(rows, k=1, min_fr=1, max_size=1)
    edges, log = np.array([1, 3, 7]), result.log
    order = [log.label_names[i] for i in np.argsort(-log.label_counts, kind="stable")]
    expected = np.zeros((len(order), len(order), 3))
    for first, (leader, _, _) in enumerate(twin.events):
        for second, (follower, _, _) in enumerate(twin.events):
            if twin.is_after(first, second):
                expected[order.index(leader), order.index(follower)] += (
                    twin.gap(first, second) <= edges
                )
    tallied = _delays_within(result.indexed, np.arange(len(log), dtype=np.int32), edges)
    assert tallied.tolist() == expected.tolist()


@settings(max_examples=60)
@given(
    rows(most=40),
    any_search(),
    st.sampled_from([{}, {"min_size": 3}, {"limit": 5}, {"no_repeats": True}, {"max_size": 1}]),
    st.sampled_from([None, "starts_with", "ends_with"]),
)
def test_patterns_found_while_suggesting_are_those_of_the_suggestion(rows, options, more, edge):
    options = {"max_size": 4, "threads": 1} | options | more | {"min_fr": None, "min_sup": None}
    if edge and options.get("kind") != "parallel":
        options[edge] = rows[0][0]
    with patch.object(suggesting, "_BROWSABLE", 8):
        result, _ = mined([*rows, ("A", 0, "other"), ("A", 1, "another")], **options)
    again = mine(result.log, result.search)
    assert result.frame(result.nodes).equals(again.frame(again.nodes))
    assert (result.complete, result.notices[1:]) == (again.complete, again.notices)
