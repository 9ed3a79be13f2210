"""The summary's kernels against slow, obvious twins."""

import math
from collections import Counter

import numba
import numpy as np
import pytest

from episode_studio.analyses.summary import neighbours
from episode_studio.analyses.summary.matching import Claims, match
from episode_studio.analyses.summary.partners import PartnerFinder
from episode_studio.analyses.summary.stream import stream_of
from episode_studio.analyses.summary.template import ABSENT, MEDIAN, fit_times, log_density
from episode_studio.job import Job
from tests.logs import log_of_columns


@numba.njit
def density(delay, value):
    return log_density(delay, float(value))


def random_stream(seed, size=150):
    rng = np.random.default_rng(seed)
    times, cases = rng.integers(0, 10 ** rng.integers(2, 6), size), rng.integers(0, 3, size)
    return stream_of(log_of_columns(times, rng.integers(0, 4, size), cases), Job())


@pytest.mark.parametrize("seed", range(10))
def test_the_tally_counts_each_pair_of_an_anchor_and_a_neighbour(seed):
    stream = random_stream(seed)
    finder, (labels, times, cases) = PartnerFinder(stream), stream.sequence
    finder.around(stream.places_of(0), 10**9, math.inf)
    slices, trials, wins = Counter(), set(), set()
    for anchor in np.flatnonzero(labels == 0):
        for other in np.flatnonzero(cases == cases[anchor]):
            if other != anchor:
                delay = times[other] - times[anchor]
                slices[np.searchsorted(neighbours.SLICE_EDGES, delay, "right") - 1] += 1
                index = np.searchsorted(neighbours.BIN_EDGES, delay, "right") - 1
                trials.add((anchor, index))
                wins.add((anchor, index, labels[other]))
    tally = finder._tally
    assert +Counter(dict(enumerate(tally.events))) == slices
    assert +Counter(dict(enumerate(tally.trials))) == Counter(index for _, index in trials)
    entries = tally.won[: len(wins)]
    won = zip(neighbours.BIN_OF_SLICE[entries & 0xFFFF], entries >> 16, strict=True)
    assert Counter(won) == Counter(each[1:] for each in wins)


@pytest.mark.parametrize("seed", range(5))
def test_a_local_rate_is_that_of_the_nearest_bursts_and_lone_events(seed):
    stream = random_stream(seed)
    for label in range(4):
        places = stream.places_of(label)
        places = places[~stream.lanes.is_repeat[places]]
        for index, place in enumerate(places):
            near = stream.lanes.times[places[max(index - 8, 0) : index + 9]]
            rate = (len(near) - 1) / (np.ptp(near) + 1)
            assert math.exp(stream.lanes.log_rate[place]) == pytest.approx(rate, rel=1e-4)


def pair_template(delays, shares=(0.9, 0.9)):
    times = np.c_[np.zeros(len(delays)), np.rint(delays)]
    return fit_times(np.array([0, 1], np.int32), times, np.array(shares), np.array([0.5, 0.5]))


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(500, 30, 200),
        lambda rng: rng.normal(0, 30, 200) * (rng.random(200) < 0.3),
        lambda rng: -rng.lognormal(5, 1.5, 200),
    ],
)
def test_a_delay_is_a_distribution_around_the_median(draw):
    delays = draw(np.random.default_rng(0))
    delay = pair_template(delays).delays[0, 1]
    assert delay[MEDIAN] == np.sort(np.rint(delays))[100]
    total = sum(math.exp(density(delay, value)) for value in range(-20_000, 5_000))
    assert total == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize("seed", range(10))
def test_matching_takes_the_best_pairs_first(seed):
    rng = np.random.default_rng(seed)
    starts = rng.choice(10**5, 60, replace=False)
    times = np.r_[starts, starts[:40] + rng.integers(200, 400, 40), rng.integers(0, 10**5, 30)]
    cases = np.arange(130) % 60 % 2
    stream = stream_of(log_of_columns(times, np.arange(130) >= 60, cases), Job())
    lanes, template = stream.lanes, pair_template(rng.uniform(200, 400, 50), (0.999, 0.999))
    lanes.is_repeat[:], lanes.foreseen[:], lanes.log_rate[:] = False, 0, -8

    def best_for(root, used):
        return max(
            (
                template.opening[0]
                + template.present.sum()
                + 8
                + density(template.delays[0, 1], gap),
                place,
            )
            for place in stream.places_of(1)
            if lanes.cases[place] == lanes.cases[root] and place not in used
            for gap in [lanes.times[place] - lanes.times[root]]
        )

    expected = {}
    for root in sorted(stream.places_of(0), key=lambda root: -best_for(root, ())[0]):
        score, place = best_for(root, [place for place, _ in expected.values()])
        if score > 0:
            expected[root] = place, pytest.approx(score)
    found = match(stream, template, stream.places_of(0), Claims.none(130), Job())
    assert ABSENT not in found.places
    assert len(expected) > 20
    assert {a: (b, s) for (a, b), s in zip(found.places, found.scores, strict=True)} == expected
