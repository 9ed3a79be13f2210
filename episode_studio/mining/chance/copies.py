"""Copies of a log in which no label knows of another, though each keeps its case and local rate.

No one copy can keep both the rhythm of each label and the clumps of the log as a whole. So there
are two kinds, and a finding has to stand out from both. They are the interval jitter of
Amarasingham et al. (J. Neurophysiol. 107, 2012), applied to a label's events together, and its
counterpart for labels.
"""

from dataclasses import replace

import numpy as np

from episode_studio.events.arrays import Bools, Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.mining.chance.rhythms import clock_step

STRETCH = 8  # events move within stretches of this many k
NEIGHBOURS = 64  # labels are shuffled among about this many events, or a stretch if it has more
_WIDEST = 1 << 62


class Copies:
    """The copies are for counting alone: their rows mean nothing, and ties are in any order."""

    def __init__(self, log: EventLog, k: int) -> None:
        """`k`, in ticks, is the longest delay that the copies should break up."""
        self._log = replace(log, ends=None)
        # Events move in the steps that the log itself uses, so that ties stay as likely.
        self._step = clock_step(log)
        self._steps = (log.times - log.time_range[0]) // self._step
        self._width = min(STRETCH * max(k // self._step, 1), _WIDEST)
        starts, lengths = log.case_starts[:-1], np.diff(log.case_starts)
        self._since_case_began = self._steps - np.repeat(self._steps[starts], lengths)
        self._until_case_ends = np.repeat(self._steps[starts + lengths - 1], lengths) - self._steps
        self._label_bits = len(log.label_names).bit_length()
        self._place_bits = min(63 - len(log).bit_length() - self._label_bits, 31)

    def shifted(self, random: np.random.Generator) -> EventLog:
        """In each stretch, a label's events all move by one random time, and wrap round.

        This keeps bursts and timers, and breaks up clumps.
        """
        log = self._log
        into, is_first = self._cut(random)
        back = np.minimum(into, self._since_case_began)
        lengths = back + np.minimum(self._width - 1 - into, self._until_case_ends) + 1
        stretches = np.cumsum(is_first, dtype=np.int64)
        # The product of two random numbers serves as one for each pair of a stretch and a label.
        shifts = random.integers(1 << 32, size=stretches[-1] + 1, dtype=np.uint32)[stretches]
        shifts *= random.integers(1 << 32, size=len(log.label_names), dtype=np.uint32)[log.labels]
        whole = 1 << self._place_bits
        places = (back / lengths * whole).astype(np.int64) + (shifts >> 32 - self._place_bits)
        labels, places = self._reordered(stretches, places & whole - 1)
        moves = (places / whole * lengths).astype(np.int64) - back
        return replace(log, labels=labels, times=log.times + moves * self._step)

    def shuffled(self, random: np.random.Generator) -> EventLog:
        """The times stay, and neighbouring events trade their labels.

        This keeps clumps and storms, and breaks up bursts and timers.
        """
        log = self._log
        _, is_first = self._cut(random)
        firsts = np.flatnonzero(is_first)
        is_first[firsts[1:]] = np.diff((firsts + random.integers(NEIGHBOURS)) // NEIGHBOURS) > 0
        is_first[log.case_starts[:-1]] = True
        places = random.integers(1 << self._place_bits, size=len(log), dtype=np.int32)
        return replace(log, labels=self._reordered(np.cumsum(is_first), places)[0])

    def _cut(self, random: np.random.Generator) -> tuple[Longs, Bools]:
        """By event, how many steps it is into its stretch, and whether it is the first there."""
        moved = self._steps - random.integers(self._width)
        stretches = moved // self._width
        is_first = np.append(True, stretches[1:] != stretches[:-1])
        is_first[self._log.case_starts[:-1]] = True
        return moved - stretches * self._width, is_first

    def _reordered(self, groups: Longs, places: Longs | Ints) -> tuple[Ints, Longs]:
        """The labels and places in the order of group, then place: one sort of packed numbers."""
        keys = groups << self._place_bits
        keys |= places
        keys <<= self._label_bits
        keys |= self._log.labels
        keys.sort()
        labels = (keys & (1 << self._label_bits) - 1).astype(np.int32)
        return labels, keys >> self._label_bits & (1 << self._place_bits) - 1
