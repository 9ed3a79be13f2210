"""The pieces of evidence, cases or blocks of time, and the test that is made on them.

A count is tested against a reference, such as the time watched or the count of a shorter part.
Each unit has a residual: its count less what one common rate would give it. If the sides are
alike, it is chance on which side a residual falls, and the saddlepoint method gives the tail of
their sum however few or uneven they are.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from episode_studio.analyses.comparison.sides import Sides
from episode_studio.analyses.periods import independent_share, time_blocks
from episode_studio.compiling import kernel
from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.events.log import EventLog

_ENOUGH_CASES = 10  # on each side
_BLOCKS = 200  # on the shorter side
_MOST_UNITS = 2_000
_MOST_BLOCKS = 50_000
_Z_95 = 1.96


@dataclass(frozen=True, eq=False)
class Units:
    """Those of the first side come first."""

    of_events: Ints  # by event of the first side, then of the second
    sizes: Floats
    first_count: int
    cases: Longs | None  # by block, the case or side that it goes with; None if there are no blocks

    @staticmethod
    def of(sides: Sides) -> "Units":
        lengths = [spans.lengths for spans in sides.spans]
        fewest = min(int(np.count_nonzero(each)) for each in lengths)
        are_cases = sides.size == "cases" or fewest >= _ENOUGH_CASES
        times = [float(each.sum()) for each in lengths]
        length = np.inf if are_cases else max(min(times) / _BLOCKS, sum(times) / _MOST_BLOCKS, 1)
        # Very many cases are dealt into groups, of one size on both sides, to save time.
        group = max(min(sides.log.case_count // _MOST_UNITS, fewest // _BLOCKS), 1)
        units, cases = [], []
        sizes: list[Floats] = []
        for events, spans in zip(sides.events, sides.spans, strict=True):
            blocks, watched = time_blocks(sides.log, spans, length)
            blocks = np.maximum(blocks[events], 0)
            size: Floats | Longs = watched if sides.size == "time" else np.ones(len(watched))
            if sides.size == "events":
                size = np.bincount(blocks, minlength=len(watched))
            units.append(blocks // group + sum(len(each) for each in sizes))
            sizes.append(np.add.reduceat(size, np.arange(0, len(size), group), dtype=np.float64))
            if not are_cases:
                middles = np.cumsum(watched) - watched / 2
                cases.append(np.cumsum(spans.lengths).searchsorted(middles))
        owners = None
        if not are_cases:
            # How cases differ from each other is no matter if the same ones are on both sides.
            ours, theirs = (sides.log.case_names.filter(each > 0) for each in lengths)
            apart = 0 if ours.equals(theirs) else 1
            owners = np.append(cases[0] * apart, cases[1] * apart + sides.log.case_count)
        return Units(np.concatenate(units), np.concatenate(sizes), len(sizes[0]), owners)

    def counts(self, events: Ints) -> Floats:
        counts = np.zeros(len(self.sizes) + 1)
        _count(self.of_events, events, counts)
        return counts[:-1]

    @cached_property
    def event_counts(self) -> Floats:
        return self.counts(np.arange(len(self.of_events), dtype=np.int32))

    def best_evidence(self, log: EventLog) -> Floats:
        """By label, the evidence that it would give if all its units lay on the smaller side."""
        held, last = np.zeros(len(log.label_names), np.int64), np.full(len(log.label_names), -1)
        _count_units(self.of_events, log.labels, last, held)
        count = len(self.sizes)
        smaller = count * self.totals(self.sizes).min() / self.sizes.sum()
        drawn = np.arange(count)
        gains = np.log((count - drawn) / np.maximum(smaller - drawn, 0.5))
        return np.append(0, gains.cumsum())[held]

    def totals(self, values: Floats) -> Floats:
        return np.add.reduceat(values, [0, self.first_count])

    def evidence(self, counts: Floats, reference: Floats, side: int, needed: float) -> float:
        """Minus the log of the chance that this side has so high a rate, or 0 if plainly short."""
        residuals = np.empty(len(counts))
        evidence = _tail_evidence(counts, reference, self.first_count, side, needed, residuals)
        return evidence * self._worth(residuals) if evidence >= needed else 0.0

    def _worth(self, residuals: Floats) -> float:
        """Blocks are worth less as evidence if neighbours, or those of one case, are alike."""
        if self.cases is None:
            return 1.0
        parts = np.split(residuals, [self.first_count])
        centred = np.concatenate([part - part.mean() for part in parts])
        worth = independent_share(centred)
        by_case = np.add.reduceat(centred, np.flatnonzero(np.diff(self.cases, prepend=-1)))
        if len(by_case) > 2 and (between := float(by_case @ by_case)) > 0:
            worth = min(worth, float(centred @ centred) / between * (1 - 2 / len(by_case)))
        return worth

    def ratio_interval(self, counts: Floats) -> tuple[float, float]:
        """Wilson's 95% interval, on counts that are discounted for coming in clumps."""
        totals, sizes = self.totals(counts), self.totals(self.sizes)
        rates = np.repeat(totals / sizes, [self.first_count, len(counts) - self.first_count])
        residuals = counts - rates * self.sizes
        inverses = np.where(totals > 0, 1 / np.maximum(totals, 1), 0)
        clumping = float(self.totals(residuals**2) @ inverses**2 / inverses.sum())
        clumping = max(clumping / self._worth(residuals), 1 if totals.min() < 10 else 1e-6)
        trials, share = totals.sum() / clumping, totals[0] / totals.sum()
        middle = share + _Z_95**2 / (2 * trials)
        reach = _Z_95 * math.sqrt(share * (1 - share) / trials + (_Z_95 / (2 * trials)) ** 2)
        low, high = (end / (1 + _Z_95**2 / trials) for end in (middle - reach, middle + reach))
        scale = float(sizes[1] / sizes[0])
        return (
            scale * low / (1 - low) if totals[0] else 0.0,
            scale * high / (1 - high) if totals[1] else math.inf,
        )


@kernel
def _count(units: Ints, events: Ints, counts: Floats) -> None:
    for event in events:
        counts[units[event]] += 1


@kernel
def _count_units(units: Ints, labels: Ints, last: Longs, held: Longs) -> None:
    for event, label in enumerate(labels):
        held[label] += last[label] != units[event]
        last[label] = units[event]


@kernel
def _tail_evidence(
    counts: Floats, reference: Floats, first_count: int, side: int, needed: float, residuals: Floats
) -> float:
    """Units are weighted by 1 / (reference + its mean), so that no large one outvotes the rest."""
    total = present = 0.0
    for value in reference:
        total += value
        present += value > 0
    if present == 0:
        return 0.0
    usual = total / present
    count_sum = reference_sum = on_side = 0.0
    for unit in range(len(counts)):
        weight = 1 / (reference[unit] + usual)
        count_sum += weight * counts[unit]
        reference_sum += weight * reference[unit]
        on_side += weight * reference[unit] * ((unit >= first_count) == side)
    chance = on_side / reference_sum  # that a residual falls on the side
    observed = squares = largest = assumed = poisson = 0.0
    for unit in range(len(counts)):
        residual = counts[unit] - count_sum / reference_sum * reference[unit]
        residuals[unit] = residual = residual / (reference[unit] + usual)
        observed += residual * ((unit >= first_count) == side)
        squares += residual**2
        largest = max(largest, abs(residual))
        noise = reference[unit] / (reference[unit] + usual) ** 2
        assumed += noise * chance * (1 - chance)
        poisson += noise * (((unit >= first_count) == side) - chance) ** 2
    # Most sums are within a few deviations of nothing, and need no closer look.
    if (
        not 0 < chance < 1
        or observed <= 1e-9
        or observed**2 / squares < needed * chance * (1 - chance)
    ):
        return 0.0

    # Newton's method seeks the tilt that makes the observed sum the mean. Any tilt gives a bound.
    tilt = min(observed / (chance * (1 - chance) * squares), 1 / largest)
    best = sharpness = 0.0
    freedom = untilted = len(counts) * chance * (1 - chance)  # the variance of a side's size
    for _ in range(30):
        log_moment = mean = variance = spread = 0.0
        for residual in residuals:
            fall = math.exp(-abs(tilt * residual))
            on, off = (chance, (1 - chance) * fall) if residual > 0 else (chance * fall, 1 - chance)
            log_moment += max(tilt * residual, 0.0) + math.log(on + off)
            mean += residual * on / (on + off)
            spread += on * off / (on + off) ** 2
            variance += residual**2 * on * off / (on + off) ** 2
        gain = tilt * observed - log_moment - best
        if gain > 0:
            best, sharpness, freedom = best + gain, tilt * math.sqrt(variance), spread
        if abs(gain) < 1e-3 or variance == 0:
            break
        tilt = min(max(tilt + (observed - mean) / variance, tilt / 2), tilt * 4)
    # The tail lies below that bound by Mills' ratio, and above it because the sides' sizes are
    # fixed (Skovgaard's correction). Both are held to what a perfect separation gives.
    half = sharpness * math.sqrt(math.pi / 2)
    fixed_sizes = math.log(max(untilted / max(freedom, 1 / (2 * math.pi)), 1.0)) / 2
    # Where one side has the smaller units, plain counts vary more than their weights suppose.
    return (
        best * min(assumed / poisson, 1.0) + math.log(half + math.sqrt(half**2 + 1)) - fixed_sizes
    )
