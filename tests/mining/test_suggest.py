import numpy as np
import pytest
from hypothesis import given

from episode_studio.errors import InputError
from episode_studio.events.clock import Clock
from episode_studio.events.generator import Model, generate
from episode_studio.mining.mine import mine
from episode_studio.mining.suggestion.delays import _delays_within
from episode_studio.mining.suggestion.suggest import suggest
from episode_studio.model.settings import Search
from tests.logs import log_of, log_of_columns
from tests.mining.support import counts_by_labels, mined, rows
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


def test_given_settings_are_left_alone():
    search = Search(k="3", min_fr=2)
    assert suggest(log_of("A1 B2"), search) == (search, "")


@given(rows())
def test_any_log_gets_a_result_that_is_neither_empty_nor_cut(rows):
    result, _ = mined(rows)
    assert len(result) > 0
    assert result.complete


def test_times_at_the_edge_of_64_bits():
    log = log_of_columns([0, 1, 2**62, 2**63 - 1], list("ABAB"), clock=Clock(9, unit="s"))
    assert counts_by_labels(mine(log, Search(), significant=False))["A", "B"] >= 1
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
    tallied = _delays_within(result.track, np.arange(len(log), dtype=np.int32), edges)
    assert tallied.tolist() == expected.reshape(-1, 3).tolist()
