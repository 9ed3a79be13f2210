"""Each kernel of the search for links, against a slow and obvious twin."""

import math
from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import minimize

from episode_studio.analyses.links import (
    delays,
    direction,
    faint,
    pairs,
    regression,
    screening,
    terms,
)
from episode_studio.analyses.links.series import Series
from episode_studio.job import Job
from tests.logs import log_of_columns

pytestmark = pytest.mark.parametrize("seed", range(8))


def random_series(rng):
    """Label 1 often follows label 0, and many events share their time."""
    times, cases = rng.integers(0, 600, 150), rng.integers(0, 2, 150)
    times[100:], cases[100:] = times[:50] + rng.integers(0, 6, 50), cases[:50]
    return Series.of(log_of_columns(times, np.repeat([0, 2, 1], 50), cases), Job())


def random_term(rng, cause=0):
    edges = np.sort(rng.choice(60, 6, replace=False))
    return terms.Term(cause, edges[:-1], edges[1:], rng.random(5)).only(np.arange(5) != 2)


def in_bins(causes, effects, term):
    """[effect, cause, bin]: whether the delay falls in the bin."""
    waits = (effects[:, None] - causes)[:, :, None]
    return (term.lows <= waits) & (waits < term.highs)


def test_chatter_is_cut_down_to_its_ends(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 12, 60)
    gaps = np.where(np.diff(np.repeat(np.arange(60), sizes), prepend=-1), 10_000, 1)
    labels = np.where(rng.random(len(gaps)) < 0.2, 2, np.repeat([0, 1] * 30, sizes))
    whole = Series.of(log_of_columns(np.cumsum(gaps), labels), Job())
    bursts = whole.bursts[np.argsort(whole.by_label)].tolist()
    kept = [at for at, burst in enumerate(bursts) if bursts[max(at - 1, 0) : at + 2] != [burst] * 3]
    cut, expected = (
        whole.without_chatter(),
        Series.of(log_of_columns(whole.times[kept], labels[kept]), Job()),
    )
    assert cut.events.tolist() == kept and len(kept) < len(labels)
    for field in ("times", "labels", "by_label", "starts", "label_times"):
        assert np.array_equal(getattr(cut, field), getattr(expected, field))


def test_delays_are_counted_in_their_cells(seed):
    rng = np.random.default_rng(seed)
    causes, effects = (np.sort(rng.integers(0, 4 ** (2 * seed + 2), 80)) for _ in range(2))
    edges = delays.FINE_EDGES[4 ** (2 * seed + 1) >= delays.FINE_EDGES][seed % 2 :]
    counts = delays.delay_counts(causes, effects, edges)
    assert (counts == np.histogram(effects[:, None] - causes, edges - 0.5)[0]).all()


def test_cells_are_merged_cheapest_first(seed):
    rng = np.random.default_rng(seed)
    edges = np.cumsum(rng.integers(1, 9, 61))
    exposures = rng.uniform(1, 2, 60)
    counts = rng.poisson(exposures * rng.lognormal(1, 2, 60 // (1 + seed % 3)).repeat(1 + seed % 3))
    bins = list(zip(edges[:-1].tolist(), counts.tolist(), exposures.tolist(), strict=True))

    def fit(_, count, exposure):
        return count and count * math.log(count / exposure)

    def joined(a, b):
        return a[0], a[1] + b[1], a[2] + b[2]

    while len(bins) > 1:
        losses = [(fit(*a) + fit(*b) - fit(*joined(a, b)), b[0]) for a, b in pairwise(bins)]
        losses = [loss if loss < 4 else 4 + (loss - 4) / edge for loss, edge in losses]
        if min(losses) >= 4 and len(bins) <= 16:
            break
        at = int(np.argmin(losses))
        bins[at : at + 2] = [joined(*bins[at : at + 2])]
    merged = delays.merge_cells(edges, counts, exposures)
    assert np.column_stack([merged[0][:-1], *merged[1:]]) == pytest.approx(np.array(bins))


def test_neighbours_are_counted_on_both_sides(seed):
    series, edges = random_series(np.random.default_rng(seed)), delays.COARSE_EDGES[:12]
    near = screening._Neighbours(
        np.zeros(3, np.int32), np.zeros(4, np.int32), np.ones((4, 2, 12), np.int32)
    )
    screening._count_neighbours(
        series.times, series.labels, series.places_of(1), edges[-1], 999, near
    )
    for label in (0, 2):
        waits = (series.times_of(1)[:, None] - series.times_of(label)).ravel()
        for side, chosen in enumerate((waits[waits >= 0], -waits[waits < 0])):
            assert (
                near.counts[near.slots[label], side, :-1] == np.histogram(chosen, edges - 0.5)[0]
            ).all()


def test_the_best_band_is_the_best_of_all_that_stand_out(seed):
    rng, edges = np.random.default_rng(seed), delays.COARSE_EDGES[:13]
    counts = rng.poisson(
        np.diff(edges) * rng.lognormal(-1, 1, (6, 2, 12)) ** rng.integers(0, 3, (6, 1, 1))
    )
    found = screening._Verdicts.blank(6)
    screening._judge(counts.astype(np.int32), edges, 50, 5.0, np.zeros(13), found)

    def excess(count, expected):
        return count * math.log(count / expected) - count + expected if count > expected else 0

    def lead(count, other, ratio):
        z = (count - ratio * other) / math.sqrt(ratio * (count + other))
        return z * abs(z) - math.log(count + other)

    for row, (before, after) in enumerate(counts):
        total, others, scores = counts[row].sum(), np.delete(counts, row, 0).sum(axis=(0, 1)), [0]
        for first, last in ((a, b) for a in range(1, 12) for b in range(a + 1, 13) if before[a]):
            count, mirrored, width = (
                before[first:last].sum(),
                after[first:last].sum(),
                edges[last] - edges[first],
            )
            even = total * width / (2 * edges[-1] - 1)
            as_others = max(even, total * others[first:last].sum() / (2 * others.sum() + 1))
            rival = max(mirrored, even)
            mean = (count + rival) / 2
            contrast = count * math.log(count / mean) + rival * math.log(rival / mean)
            closer = before[:first].sum() + after[1:first].sum()
            stands_out = excess(count, as_others) > 2.5 or (count > rival and contrast > 5)
            is_directed = (
                lead(count, mirrored, 1) >= 2
                or lead(count, closer, width / (2 * edges[first] - 1)) >= 12
            )
            if count >= 3 and excess(count, even) > 5 and stands_out and is_directed:
                scores.append(excess(count, even))
        assert found.scores[row] == pytest.approx(max(scores))
    assert found.scores.any()


def dense(design, width):
    matrix = np.zeros((len(design.starts) - 1, width))
    rows = np.repeat(np.arange(len(matrix)), np.diff(design.starts))
    matrix[rows, design.columns[: len(rows)]] = design.values[: len(rows)]
    return matrix


def random_design(rng):
    series = random_series(rng)
    own, edges = terms.own_past(series, 1), np.array([0, 1, 4, 16, 64])[rng.integers(2) :]
    activity = terms.Activity(edges, series.times[series.labels != 2])
    both = [random_term(rng, 0)._replace(is_rigid=True), random_term(rng, 2)]
    rows = np.arange(0, 50, rng.integers(1, 3))
    return series, own, activity, both, rows, *terms.design_of(series, 1, rows, own, activity, both)


def test_each_column_counts_the_events_at_its_delays(seed):
    series, own, activity, both, rows, design, owners = random_design(np.random.default_rng(seed))
    effects, others = series.times_of(1)[rows], series.times_of(2)
    columns = [np.full(len(rows), 1 / (2 * series.longest_case))]
    columns += [(own.bins[rows] == index) / time for index, time in enumerate(own.exposures)]
    distances = abs(effects[:, None] - others)
    for low, high in pairwise(activity.edges):
        width = sum(low <= abs(delay) < high for delay in range(-99, 99))
        columns.append(((low <= distances) & (distances < high)).sum(axis=1) / 50 / width)
    for term in both:
        counts = in_bins(series.times_of(term.cause), effects, term).sum(axis=1)
        widths = term.highs - term.lows
        if term.is_rigid:
            columns.append(counts @ term.heights / 50 / (term.heights @ widths))
        else:
            columns += list((counts / 50 / widths).T)
    assert dense(design, len(owners)) == pytest.approx(np.array(columns).T)


def test_the_fit_is_as_good_as_that_of_a_general_optimiser(seed):
    *_, design, owners = random_design(np.random.default_rng(seed))
    matrix, start = dense(design, len(owners)), np.ones(len(owners))

    def loss(weights):
        return weights.sum() - np.log(matrix @ weights).sum()

    best = minimize(loss, start, bounds=[(1e-9, None)] * len(start))
    fit = regression.fit_afresh(design, len(owners), Job())
    assert fit.weights.min() >= 0
    assert -fit.likelihood == pytest.approx(loss(fit.weights))
    assert -fit.likelihood == pytest.approx(best.fun, abs=0.1)
    assert regression.rates(design, fit.weights) == pytest.approx(matrix @ fit.weights)


def test_each_block_of_time_votes_once(seed):
    rng = np.random.default_rng(seed)
    series, term = random_series(rng), random_term(rng)
    causes = direction.Events(series.times_of(0), np.cumsum(rng.random(50) < 0.3))
    effects = direction.Events(series.times_of(1), np.cumsum(rng.random(50) < 0.3))
    trial = direction.Trial(causes, effects, rng.random(50))
    for rival in (term.mirrored(), term.shifted(-20), term.shifted(70)):
        own, rivals = (
            np.cumsum(in_bins(causes.times, effects.times, each).sum(axis=1) * term.heights, axis=1)
            for each in (term, rival)
        )
        leads = []
        for each, high in enumerate(term.highs):
            votes, block, meeting = [], None, None
            for row in np.flatnonzero(own[:, each] != rivals[:, each]):
                time, a, b = effects.times[row], own[row, each], rivals[row, each]
                now = effects.bursts[row], causes.bursts[max((causes.times <= time).sum() - 1, 0)]
                if time // (2 * high) != block and now != meeting:
                    votes, block = [*votes, 0], time // (2 * high)
                votes[-1] += (a - b) / (a + b + trial.other_rates[row])
                meeting = now
            votes = np.clip(votes, -1, 1)
            squares = 1 + (votes**2).sum()
            leads.append(votes.sum() * abs(votes.sum()) / squares - math.log(squares))
        assert direction._leads(trial, term, rival) == pytest.approx(leads)


def test_an_effect_is_traced_to_the_cause_that_adds_most(seed):
    rng = np.random.default_rng(seed)
    series, term = random_series(rng), random_term(rng)
    causes, effects = series.times_of(0), series.times_of(1)
    added, likeliest = pairs.trace(causes, term, effects)
    each = in_bins(causes, effects, term) @ term.heights
    assert added == pytest.approx(each.sum(axis=1))
    assert (each[np.arange(50), likeliest] == each.max(axis=1)).all()


def test_the_rough_fit_of_one_column_is_near_the_best(seed):
    ratios = np.random.default_rng(seed).lognormal(-2, 1, 40)
    weights = np.arange(0, 40, 0.01)
    gains = np.log1p(weights[:, None] * ratios).sum(axis=1) - weights
    assert faint._fit_one(ratios) == pytest.approx((gains.max(), weights[gains.argmax()]), rel=0.01)


def test_every_link_has_the_same_say_in_the_usual_delays(seed):
    rng = np.random.default_rng(seed)
    both, waits = [random_term(rng), random_term(rng)], np.arange(1, 256)
    by_delay = sum(
        in_bins(np.zeros(1), waits, term)[:, 0] @ term.heights / term.triggers() for term in both
    )
    usual = faint.usual_delays(both, 256)
    assert faint.usual_delays(both, 11).highs.max(initial=0) <= 11  # or it could join two cases
    spanned = by_delay[: usual.highs[-1] - 1].sum()
    for low, high, height in zip(usual.lows, usual.highs, usual.heights, strict=True):
        assert height == pytest.approx(by_delay[low - 1 : high - 1].mean() / spanned)
    assert spanned >= 0.95 * by_delay.sum()
