import math

import numpy as np
import pytest

from episode_studio.events.clock import Clock
from episode_studio.events.generator import Model, generate
from episode_studio.mining.chance.significance import _binomial_tail
from episode_studio.mining.chance.surrogates import Surrogates
from episode_studio.mining.mine import mine
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Search
from tests import simulations
from tests.logs import log_of_columns


@pytest.mark.parametrize("k", [None, "10min"])
def test_independent_labels_seldom_raise_an_alarm(k):
    assert simulations.false_alarms(range(10), k=k, min_fr=10, max_size=3) <= 1


@pytest.mark.parametrize("k", ["0.02", "0.03"])
def test_the_planted_chains_are_significant_and_little_else(k):
    seeds, strays = simulations.on_the_example(range(20), k=k, min_fr=20)
    assert seeds >= 18
    assert strays <= 0.05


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


def test_bursts_that_meet_by_chance_are_no_pattern():
    alarms = 0
    for seed in range(10):
        random = np.random.default_rng(seed)
        starts, labels = random.integers(0, 300_000, 400), random.integers(0, 8, 400)
        times = (starts[:, None] + random.integers(0, 30, (400, 10))).ravel()
        log = log_of_columns(times, labels.repeat(10))
        found = simulations.significant(log, k="60", min_fr=5, max_size=2)
        alarms += any(first != second for first, second in found)
    assert alarms <= 1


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


def test_copies_keep_each_case_its_span_its_labels_and_its_steps_of_time():
    random = np.random.default_rng(0)
    columns = (
        random.integers(0, 500, 300) * 60,
        random.integers(0, 4, 300),
        random.integers(0, 5, 300),
    )
    log = log_of_columns(*columns)
    copy = Surrogates(log, 120).draw(random)
    moved = copy.times + log.time_range[0]
    assert (moved % 60 == 0).all()
    assert 0 < np.abs(moved - log.times).max() < 8 * 120
    for case in map(slice, log.case_starts, log.case_starts[1:]):
        assert sorted(copy.labels[case]) == sorted(log.labels[case])
        assert moved[case].tolist() == sorted(moved[case])
        assert log.times[case][0] <= moved[case][0] <= moved[case][-1] <= log.times[case][-1]


@pytest.mark.parametrize(
    ("hits", "trials", "rate"), [(30, 50, 0.3), (12, 1000, 0.002), (9, 40, 0.2)]
)
def test_the_tail_is_close_to_the_exact_binomial(hits, trials, rate):
    exact = sum(
        math.comb(trials, n) * rate**n * (1 - rate) ** (trials - n) for n in range(hits, trials + 1)
    )
    (tail,) = _binomial_tail(*(np.array([each]) for each in (hits, trials, rate, 1.0)))
    assert tail == pytest.approx(exact, rel=0.1)
