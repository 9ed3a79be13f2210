"""Poisson regression in which the rate is a sum of columns, none with a negative weight."""

import math
from typing import NamedTuple

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Bools, Floats, Ints, Longs
from episode_studio.job import Job

_CLOSE_ENOUGH = 0.05  # in log-likelihood
_MOST_STEPS = 40
_WARM_UP_STEPS = 4
_DAMPING = 0.95  # a full step could leave an event without any rate


class Design(NamedTuple):
    """A sparse matrix with a row for each event, whose columns ascend within a row.

    Each column integrates to 1 over time, so its weight is the number of events it accounts for.
    """

    starts: Longs
    columns: Ints
    values: Floats


class Fit(NamedTuple):
    """Weights, with the log-likelihood there and its first two derivatives."""

    weights: Floats
    likelihood: float
    slope: Floats
    curvature: Floats  # negated, so it is positive


def fit_afresh(design: Design, width: int, job: Job) -> Fit:
    """The best weights. Expectation-maximisation gives a safe start for Newton's method."""
    weights = np.full(width, (len(design.starts) - 1) / width)
    for _ in range(_WARM_UP_STEPS):
        weights = weights * (1 + _measure(design, weights, job, curved=False).slope)
    return fit(design, weights, np.ones(width, np.bool_), job)


def fit(design: Design, weights: Floats, free: Bools, job: Job, enough: float = math.inf) -> Fit:
    """Improve the free weights until they are best, or until the likelihood is `enough`."""
    best = _measure(design, weights, job)
    for _ in range(_MOST_STEPS):
        if best.likelihood >= enough:
            break
        # Newton's method can at most double a rate that is far too low.
        starved = free & (best.slope > 1) & (best.weights * best.slope > 0.5)
        if starved.any():
            best = _measure(design, best.weights * (1 + best.slope), job)
            continue
        goal, gain = best_nearby(best, free)
        if gain < _CLOSE_ENOUGH:
            break
        for step in (_DAMPING, 0.5, 0.1, 0.01):
            trial = _measure(design, best.weights + step * (goal - best.weights), job)
            if trial.likelihood > best.likelihood:
                best = trial
                break
        else:
            break
    return best


def best_nearby(around: Fit, free: Bools) -> tuple[Floats, float]:
    """By the derivatives alone: the best weights if only the free may be positive, and the gain."""
    weights = around.weights.copy()
    return weights, _climb(weights, around.slope.copy(), around.curvature, free)


def rates(design: Design, weights: Floats) -> Floats:
    """The rate at each event."""
    result = np.empty(len(design.starts) - 1)
    _sum_rows(design, weights, result)
    return result


def _measure(design: Design, weights: Floats, job: Job, curved: bool = True) -> Fit:
    job.check()
    width = len(weights)
    slope, curvature = np.full(width, -1.0), np.zeros((width * curved, width))
    logs = _add_derivatives(
        design, weights, slope, curvature, np.empty(width, np.uint32), np.empty(width)
    )
    return Fit(weights, logs - weights.sum(), slope, curvature)


@inner_kernel
def _rate(design: Design, weights: Floats, row: int) -> float:
    rate = 0.0
    for entry in range(np.uint64(design.starts[row]), np.uint64(design.starts[row + 1])):
        rate += design.values[entry] * weights[np.uint32(design.columns[entry])]
    return rate


@kernel
def _sum_rows(design: Design, weights: Floats, result: Floats) -> None:
    for row in range(len(result)):
        result[row] = _rate(design, weights, row)


@kernel
def _add_derivatives(
    design: Design, weights: Floats, slope: Floats, curvature: Floats, columns: Ints, parts: Floats
) -> float:
    """Returns the sum of the rates' logarithms. Columns of weight 0 are out of the model."""
    logs = 0.0
    for row in range(len(design.starts) - 1):
        rate = _rate(design, weights, row)
        logs += math.log(rate)
        size, inverse = 0, 1 / rate
        for entry in range(np.uint64(design.starts[row]), np.uint64(design.starts[row + 1])):
            column = np.uint32(design.columns[entry])
            columns[size], parts[size] = column, design.values[entry] * inverse
            slope[column] += parts[size]
            size += weights[column] > 0
        for first in range(size if len(curvature) else 0):
            line, part = curvature[columns[first]], parts[first]
            for second in range(first + 1):
                line[columns[second]] += part * parts[second]
    for first in range(len(curvature)):
        for second in range(first):
            curvature[second, first] = curvature[first, second]
    return logs


@kernel
def _climb(weights: Floats, slope: Floats, curvature: Floats, free: Bools) -> float:
    """Maximises a quadratic, one weight at a time."""
    gain = 0.0
    for sweep in range(500):
        before = gain
        for column in range(len(weights)):
            bend = curvature[column, column]
            change = -weights[column]
            if free[column] and bend > 0:
                change = max(change, slope[column] / bend)
            if change != 0:
                gain += change * (slope[column] - 0.5 * change * bend)
                weights[column] += change
                line = curvature[column]
                for other in range(len(weights)):
                    slope[other] -= change * line[other]
        if sweep and gain - before < _CLOSE_ENOUGH / 50:
            break
    return gain
