"""Gathers the variants of one difference into a row, and shows a chain of labels as the chain."""

import numpy as np

from episode_studio.analyses.base import Steps
from episode_studio.analyses.comparison.searching import Difference
from episode_studio.analyses.comparison.tallies import Pool, Tally
from episode_studio.events.arrays import Bools, Ints
from episode_studio.job import Job

_MOST_ROWS = 30
_MOST = 0.5  # of a surplus
_KEPT_BY_A_CHAIN = 0.7  # of the surplus of the difference that it stands for
_LONGEST_CHAIN = 6
_MOST_FOLDED = 150
_SAMPLE = 500  # events, from which a share or a median is taken


class _Group:
    """A difference with its variants, and the events that they hold or lie near."""

    def __init__(self, pool: Pool, leader: Difference, gap: int) -> None:
        self._pool, self._gap = pool, gap
        self.leader = leader
        self.variants: list[Tally] = []
        self._holds: Bools = np.zeros(len(pool.log), np.bool_)
        self._holds[leader.tally.events] = True
        self._anchors = np.sort(leader.tally.lasts)

    def _covers(self, tally: Tally) -> bool:
        """Whether most of its surplus is in the group's events, or beside them."""
        leader = self.leader.tally
        if tally.side != leader.side:
            return False
        # A pattern of a common label may differ in a way of its own.
        extends_label = len(leader.labels) == 1 and leader.labels[0] in tally.labels
        if extends_label and tally.surplus < _MOST * leader.surplus:
            return False
        events = tally.events[:: len(tally.events) // _SAMPLE + 1]
        shares_an_event = np.logical_or.reduce(self._holds[events], axis=1)
        if self._part_of_surplus(tally, events, shares_an_event) >= _MOST:
            return True
        part = self._part_of_surplus(tally, events, self._is_near(events[:, -1]))
        return part >= _MOST and part >= _MOST + (1 - _MOST) * self._usually_near(tally)

    def absorbs(self, tally: Tally) -> bool:
        """Take it in, if it is a variant."""
        # A pair seems quicker on one side if the group's events add slow ones to the other.
        views = [tally, self._pool.slower(tally)] if tally.unhurried else [tally]
        if not any(map(self._covers, views)):
            return False
        self.variants.append(tally)
        self._holds[tally.events] = True
        self._anchors = np.sort(np.append(self._anchors, tally.lasts), kind="stable")
        return True

    def _part_of_surplus(self, tally: Tally, events: Ints, marks: Bools) -> float:
        pool = self._pool
        rates = pool.side_counts(events[marks, -1]) / pool.sizes * len(tally.events) / len(events)
        return float(rates[tally.side] - rates[1 - tally.side]) / max(tally.surplus, 1e-300)

    def _is_near(self, events: Ints) -> Bools:
        return np.abs(self._pool.offsets(events, self._anchors)) <= self._gap

    def _usually_near(self, tally: Tally) -> float:
        """The share of that side's other events that lie near the group's."""
        pool = self._pool
        begin, end = (pool.first_count, len(pool.log)) if tally.side else (0, pool.first_count)
        events = np.arange(begin, end, (end - begin) // _SAMPLE + 1, dtype=np.int32)
        events = events[~self._holds[events] & ~np.isin(pool.log.labels[events], tally.labels)]
        return float(self._is_near(events).mean()) if len(events) else 0.0

    def row(self) -> Difference:
        """The longest chain of the group's labels that keeps most of the leader's surplus."""
        pool, row = self._pool, self.leader
        # What differs at any gap needs no gap to describe it.
        same = (each for each in self.variants if each.steps == row.tally.steps)
        leader = next((each for each in same if each.gap is None), row.tally)
        row = row._replace(tally=leader)
        # A longer variant may hold labels that are only the difference's surroundings.
        links = (each for each in self.variants if len(each.labels) <= 2)
        others = dict.fromkeys(
            label
            for each in links
            if leader.gap is not None or each.gap in (None, 0)
            for label in each.labels
            if label not in leader.labels
        )
        # A label that fails may yet fit once the one between has been placed.
        for label in [] if leader.unhurried else list(others)[: 2 * _LONGEST_CHAIN] * 2:
            if label in row.tally.labels:
                continue
            if len(row.tally.labels) == _LONGEST_CHAIN:
                break
            gap = leader.gap if len(leader.steps) > 1 else self._gap
            chain = pool.tally(self._with_label(row.tally, label), gap)
            if chain.side == leader.side and chain.surplus >= _KEPT_BY_A_CHAIN * leader.surplus:
                evidence = pool.evidence(chain, row.needed, of_rate_alone=True)
                if evidence >= row.needed:
                    row = row._replace(tally=chain, evidence=min(evidence, self.leader.evidence))
        shown = {row.tally.steps}
        variants = {
            each.steps: each for each in (leader, *self.variants) if each.steps not in shown
        }
        return row._replace(variants=tuple(variants.values()))

    def _with_label(self, tally: Tally, label: int) -> Steps:
        """The label at the place among the steps where it usually comes, on the higher side."""
        pool, steps = self._pool, tally.steps
        events = tally.events[(tally.events[:, -1] >= pool.first_count) == tally.side]
        events = events[:: len(events) // _SAMPLE + 1]
        firsts = np.cumsum([0, *map(len, steps[:-1])])
        for place, column in enumerate(firsts):
            offset = np.median(np.sign(pool.offsets(events[:, column], pool.events_of(label))))
            if offset < 0:
                return (*steps[:place], (label,), *steps[place:])
            if offset == 0 and pool.log.ties == "simultaneous":
                return (*steps[:place], tuple(sorted((*steps[place], label))), *steps[place + 1 :])
        return (*steps, (label,))


def fold(
    pool: Pool, differences: list[Difference], gap: int, job: Job
) -> tuple[list[Difference], int]:
    """The rows, and how many differences are left beyond the most that are listed."""
    groups: list[_Group] = []
    # A pair whose count differs may also seem quicker; the count is the plainer account.
    left = sorted(differences[:_MOST_FOLDED], key=lambda each: each.tally.unhurried is not None)
    while left and len(groups) < _MOST_ROWS:
        groups.append(group := _Group(pool, left.pop(0), gap))
        taken = None
        while taken != len(group.variants):
            job.check()
            taken = len(group.variants)
            left = [each for each in left if not group.absorbs(each.tally)]
    beyond = len(left) + len(differences[_MOST_FOLDED:])
    rows = {(row.tally.steps, row.tally.side): row for row in map(_Group.row, reversed(groups))}
    return sorted(
        rows.values(), key=lambda row: (row.correction - row.evidence, row.tally.steps)
    ), beyond
