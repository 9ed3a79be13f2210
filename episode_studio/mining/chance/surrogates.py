"""Copies of a log in which every event has moved at random by a few k, within its case."""

from dataclasses import replace

import numpy as np

from episode_studio.events.log import EventLog

_STRETCH = 8  # events move within stretches of this many k
_WIDEST = 1 << 62


class Surrogates:
    def __init__(self, log: EventLog, k: int) -> None:
        self._log = log
        earliest = log.time_range[0]
        # Events move in the steps that the log itself uses, so that ties stay as likely.
        self._grid = max(int(np.gcd.reduce(log.times - earliest)), 1)
        self._steps = (log.times - earliest) // self._grid
        self._width = min(_STRETCH * max(k // self._grid, 1), _WIDEST)
        starts, lengths = log.case_starts[:-1], np.diff(log.case_starts)
        self._since_case_began = self._steps - np.repeat(self._steps[starts], lengths)
        self._until_case_ends = np.repeat(self._steps[starts + lengths - 1], lengths) - self._steps
        # With one event at every step, as in a log without times, only the order is free.
        self._is_regular = np.array_equal(
            self._since_case_began, np.arange(len(log)) - np.repeat(starts, lengths)
        )

    def draw(self, random: np.random.Generator) -> EventLog:
        """A log fit for counting alone: its times start at 0 and its rows are not moved."""
        log = self._log
        place = (self._steps - random.integers(self._width)) % self._width
        back = np.minimum(place, self._since_case_began)
        begins = self._steps - back
        lengths = back + np.minimum(self._width - 1 - place, self._until_case_ends) + 1
        is_first = np.append(True, begins[1:] != begins[:-1])
        is_first[log.case_starts[:-1]] = True

        # One sort of packed numbers orders the events by stretch, then by their random place.
        label_bits = len(log.label_names).bit_length()
        place_bits = min(63 - len(log).bit_length() - label_bits, 31)
        keys = np.cumsum(is_first) << place_bits
        keys |= random.integers(1 << place_bits, size=len(log), dtype=np.int32)
        keys <<= label_bits
        keys |= log.labels
        keys.sort()
        labels = (keys & (1 << label_bits) - 1).astype(np.int32)
        if self._is_regular:
            return replace(log, labels=labels)
        fractions = (keys >> label_bits & (1 << place_bits) - 1) * 0.5**place_bits
        times = (begins + (fractions * lengths).astype(np.int64)) * self._grid
        return replace(log, labels=labels, times=times)
