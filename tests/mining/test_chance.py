import math
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from episode_studio.events.clock import Clock
from episode_studio.events.generator import Model, generate
from episode_studio.job import Job
from episode_studio.mining.chance import significance
from episode_studio.mining.chance.copies import Copies
from episode_studio.mining.chance.meetings import meeting_sizes
from episode_studio.mining.chance.rhythms import Rhythms
from episode_studio.mining.chance.verdict import against_chance
from episode_studio.mining.mine import mine
from episode_studio.mining.queries.asking import ask
from episode_studio.mining.queries.occurrences import find_occurrences
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import CHANCE_COLUMNS, Quality, Search
from tests import simulations
from tests.logs import log_of_columns
from tests.mining.support import mined, rows
from tests.planted import noise


def alarms(logs, k):
    return sum(simulations.raises_an_alarm(log, k=k, max_size=2) for log in logs)


@pytest.mark.parametrize("family", noise.FAMILIES)
def test_independent_labels_raise_no_alarm(family):
    assert not any(
        alarms([noise.noise_log(family, seed)], k) for seed, k in enumerate((None, "20"))
    )


def two_shifts(rng):
    """A sparse log in which each hour has one half of the labels, or else the other."""
    hours = rng.integers(0, 600, 6000)
    labels = 2 * rng.integers(0, 2, 6000) + rng.integers(0, 2, 600)[hours]
    return zip(labels, 3600 * (hours + rng.random(6000)), 0 * hours, strict=True)


def three_lucky_meetings(rng):
    """Among steady events, three of the ten bursts of A and of B fall into step."""
    crowd = [("C", time, 0) for time in rng.uniform(0, 10_000, 10_000)]
    paces = rng.permutation([7, 8, 9, 10, 11, 12, 13, 14, 15, 16])
    a = np.arange(10)[:, None] * 1000 + np.arange(20) * paces[:, None]
    b = a + np.where(np.arange(10) < 3, 0.5, 500)[:, None]
    return [*crowd, *(("A", time, 0) for time in a.flat), *(("B", time, 0) for time in b.flat)]


def sizes_without_timers(track, leaders, followers, due, job):
    """No shift can bring back more occurrences than are due."""
    return meeting_sizes(track, leaders, followers, due + np.inf, job)


NO_BURSTS = property(lambda self: 0 * self.log.label_counts)
SAFEGUARDS = {
    "bursts": (three_lucky_meetings, "1", (Rhythms, "burst_gap", NO_BURSTS)),
    "timers": (noise.schedules, "20", (significance, "meeting_sizes", sizes_without_timers)),
    "shuffling": (noise.clumped_pair, "20", (Copies, "shuffled", Copies.shifted)),
    "shifting": (two_shifts, "20", (Copies, "shifted", Copies.shuffled)),
    "common lift": (noise.roll_calls, "20", (significance._StepTest, "_common_lift", lambda *_: 1)),
    "least lift": (noise.clumped_pair, "5000", (significance, "_LEAST_LIFT", 1)),
}


@pytest.mark.parametrize("safeguard", SAFEGUARDS)
def test_each_safeguard_stops_alarms_that_no_other_does(safeguard, monkeypatch):
    family, k, removal = SAFEGUARDS[safeguard]
    logs = [noise.log_of_seconds(family(np.random.default_rng(seed))) for seed in range(4)]
    assert alarms(logs, k) == 0
    monkeypatch.setattr(*removal)
    assert alarms(logs, k) > 0


@pytest.mark.parametrize("k", ["0.02", "0.03"])
def test_the_planted_chains_are_significant_and_little_else(k):
    seeds, strays = simulations.on_the_example(range(20), k=k, min_fr=20, max_size=4)
    assert seeds >= 18
    assert strays <= 0.05


@pytest.mark.parametrize("leader", ["chatter", "cycle"])
def test_a_real_follower_of_a_burst_or_in_a_cycle_is_found(leader):
    rng = np.random.default_rng(0)
    if leader == "chatter":
        starts = rng.uniform(0, noise.LENGTH, 40)
        leaders, causes = (starts[:, None] + np.arange(0, 50, 5)).ravel(), starts + 45
    else:
        leaders = causes = np.cumsum(300 * rng.uniform(0.99, 1.01, 300))
    followers = causes + rng.uniform(1, 2, len(causes))
    events = [*(("A", t, 0) for t in leaders), *(("B", t, 0) for t in followers)]
    log = noise.log_of_seconds([*events, *noise.steady(rng)])
    assert ("A", "B") in simulations.significant(log, k="2", max_size=2)


def test_an_unrelated_event_on_either_end_or_inside_earns_no_place():
    result = mine(generate(Model(length=60)), Search(k="0.03", min_fr=10, max_size=4, chance=True))
    values = {
        labels: result.values(result.find(Pattern.of("serial", labels)))
        for labels in ("LMN", "ALMN", "LMNA", "LAMN", "L")
    }
    assert values["LMN"]["p"] < 1e-6
    assert all(values[labels]["p"] > 0.05 for labels in ("ALMN", "LMNA", "LAMN"))
    assert values["ALMN"]["lift"] > 2
    assert math.isnan(values["L"]["p"])


def test_an_episode_has_the_same_values_whatever_else_is_sought():
    pattern, search = Pattern.of("serial", "EFGH"), {"k": "0.02", "chance": True}
    results = [
        mine(generate(), Search(**search, **options))
        for options in ({"min_fr": 45}, {"min_fr": 5}, {"top": 3}, {"starts_with": "E"})
    ]
    answers = [ask(result, Quality(), pattern).values for result in results]
    assert len({tuple(values[name] for name in CHANCE_COLUMNS) for values in answers}) == 1
    assert 0 < answers[0]["p"] < 0.05


def test_lift_is_a_bound_where_no_copy_has_the_episode_and_has_few_digits_elsewhere():
    times = (np.arange(19)[:, None] ** 2 * 1000 + np.arange(7)).ravel()
    log = log_of_columns([*times, 10**6], [*"ABCDEFG" * 19, "Z"])
    result = mine(log, Search(k="1", min_fr=19, chance=True))
    whole, pair = (result.values(result.find(Pattern.of("serial", x))) for x in ("ABCDEFG", "AB"))
    assert (whole["expected"], whole["lift"]) == (0, 60)  # 19 over 3 in 10 copies, rounded down
    assert "never occurred in the random copies of the log (lift above 60)" in against_chance(whole)
    assert pair["lift"] == float(f"{19 / pair['expected']:.2g}")
    assert f"about {pair['expected']:g} (lift {pair['lift']:g})" in against_chance(pair)


def test_a_shuffled_log_without_times_has_no_pattern():
    labels = np.random.default_rng(0).choice(3, 50_000, p=[0.8, 0.15, 0.05])
    log = log_of_columns(np.arange(50_000), labels, clock=Clock(is_order=True))
    assert simulations.significant(log, k="1", min_fr=5, max_size=3) == set()


@pytest.mark.parametrize(
    "options", [{"counting": "non-overlapped"}, {"counting": "head", "max_span": "0.05"}]
)
def test_other_counts_can_be_tested(options):
    found = simulations.significant(generate(Model(length=20)), k="0.02", min_fr=20, **options)
    assert found >= simulations.CHAINS


def test_the_seed_alone_decides():
    def expected(**options):
        search = Search(k="0.02", min_fr=20, chance=True, **options)
        return mine(generate(), search).columns["expected"][14:].tolist()

    assert expected(threads=1) == expected(threads=3) != expected(seed=1)


@pytest.mark.parametrize("kind", [Copies.shifted, Copies.shuffled])
def test_copies_keep_each_case_its_span_its_labels_and_its_steps_of_time(kind):
    random = np.random.default_rng(0)
    times, labels, cases = random.integers(0, [[500], [4], [5]], (3, 300))
    log = log_of_columns(times * 60, labels, cases)
    copy = kind(Copies(log, 120), random)
    assert (copy.times % 60 == 0).all()
    assert (copy.labels != log.labels).any()
    assert np.abs(copy.times - log.times).max() < (8 * 120 if kind is Copies.shifted else 1)
    for case in map(slice, log.case_starts, log.case_starts[1:]):
        moved = copy.times[case]
        assert sorted(copy.labels[case]) == sorted(log.labels[case])
        assert moved.tolist() == sorted(moved)
        assert log.times[case][0] <= moved[0] <= moved[-1] <= log.times[case][-1]


@given(rows(most=40), st.booleans(), st.none() | st.integers(0, 2))
def test_meetings_are_the_counted_occurrences_grouped_by_their_bursts(rows, row_order, min_gap):
    result, _ = mined(rows, row_order, k=3, min_gap=min_gap, min_fr=1, max_size=1)
    log = result.log
    opens = Rhythms(log).opens_burst
    bursts = [opens[: e + 1][log.labels[: e + 1] == x].sum() for e, x in enumerate(log.labels)]
    for pair in np.argwhere(~np.eye(len(log.label_names), dtype=bool)).astype(np.int32):
        pattern = Pattern.of("serial", [log.label_names[label] for label in pair])
        meetings = [(bursts[a], bursts[b]) for a, b in find_occurrences(result, pattern)]
        sizes = np.array([len(list(same)) for _, same in groupby(meetings)] or [1])
        (size,) = sizes_without_timers(result.indexed, pair[:1], pair[1:], np.zeros(1), Job())
        assert size == pytest.approx((sizes**2).sum() / sizes.sum())


def test_two_timers_meet_once_in_each_case():
    turns = np.arange(50) * 100
    times, labels = np.tile([*turns, *(turns + 1)], 12), np.tile(np.repeat(["A", "B"], 50), 12)
    log = log_of_columns(times, labels, np.arange(1200) // 100)
    track = mine(log, Search(k="2", min_fr=5, max_size=1)).indexed
    pair = np.array([[0], [1]], np.int32)
    assert meeting_sizes(track, *pair, np.array([75.0]), Job()).tolist() == [50]
    assert ("A", "B") in simulations.significant(log, k="2", max_size=2)


@pytest.mark.parametrize(
    ("hits", "trials", "in_copies"), [(20, 50, 45), (30, 50, 150), (12, 1000, 20), (9, 9, 11)]
)
def test_the_tail_is_close_to_fishers_exact_test(hits, trials, in_copies):
    exact = hypergeom.sf(hits - 1, 11 * trials, hits + in_copies, trials)
    columns = (np.array([each], float) for each in (hits, trials, in_copies / trials / 10))
    (tail,) = significance._tail(*columns, copies=10)
    assert exact / 1.5 < tail < exact * 3


def test_a_label_outside_a_chain_does_not_seem_to_avoid_it():
    random = np.random.default_rng(0)
    starts = random.integers(0, 10**7, 3_000)
    times = [*(starts + 20 * step for step in range(4)), random.integers(0, 10**7, 10_000)]
    log = log_of_columns(np.concatenate(times), np.repeat(list("ABCDX"), list(map(len, times))))
    result = mine(log, Search(k="60", min_fr=5, max_size=2, chance=True))
    assert 0.6 < result.values(result.find(Pattern.of("serial", "XD")))["lift"] < 1.6
