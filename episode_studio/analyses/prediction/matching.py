"""Where a rule raises its alerts."""

from typing import NamedTuple

import numpy as np

from episode_studio.analyses.base import Steps
from episode_studio.compiling import kernel
from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.mining.chance.rhythms import Rhythms


class AlertRule(NamedTuple):
    """Steps that follow each other, all within so many ticks. A step's labels have no order."""

    steps: Steps
    within: int

    @property
    def size(self) -> int:
        return sum(map(len, self.steps))


class Matches(NamedTuple):
    """For each case and time at which an occurrence ends, the shortest that does."""

    events: Longs  # [occurrence, label of the steps]
    alerts: Longs  # the last event of each
    spans: Longs

    def within(self, ticks: int) -> "Matches":
        kept = np.flatnonzero(self.spans <= ticks)
        return Matches(self.events.take(kept, axis=0), self.alerts[kept], self.spans[kept])


class Matcher:
    def __init__(self, log: EventLog) -> None:
        self.log = log
        self.cases = log.event_cases()
        self._by_label = Rhythms(log).by_label
        self._label_starts = np.append(0, np.cumsum(log.label_counts))
        is_new = np.append(True, log.times[1:] != log.times[:-1])
        is_new[log.case_starts[:-1]] = True
        # A moment is the events of one case and time.
        self.moments: Ints = np.cumsum(is_new, dtype=np.int32) - 1

    def match(self, steps: Steps) -> Matches:
        starts = self._label_starts
        ends = np.concatenate([self._by_label[starts[x] : starts[x + 1]] for x in steps[-1]])
        if len(steps[-1]) > 1:
            ends.sort(kind="stable")
        columns = [
            (starts[label], starts[label + 1], starts[label], step[place:].count(label), place == 0)
            for step in steps
            for place, label in enumerate(step)
        ]
        found = Matches(
            np.empty((len(ends), len(columns)), np.int64), *np.empty((2, len(ends)), np.int64)
        )
        arrays = self.log.times, self.cases, self.moments, self._by_label
        count = _match(*arrays, ends, np.array(columns), self.log.ties == "simultaneous", found)
        return Matches(*(each[:count] for each in found))


# For each label of a rule: its range in `by_label`, how far that has been passed, how many of its
# latest events the step takes, and whether it opens its step.
_BEGIN, _END, _PASSED, _TAKEN, _OPENS = range(5)


@kernel
def _match(
    times: Longs,
    cases: Ints,
    moments: Ints,
    by_label: Ints,
    ends: Ints,
    columns: Longs,
    ties_are_simultaneous: bool,
    found: Matches,
) -> int:
    """Going back from each end, the latest event that fits leaves most room for the rest."""
    count = 0
    for index, alert in enumerate(ends):
        if index + 1 < len(ends) and moments[ends[index + 1]] == moments[alert]:
            continue
        earliest, bound, bounding_moment = alert, alert + 1, -1
        for column in range(len(columns) - 1, -1, -1):
            passed = columns[column, _PASSED]
            while (
                passed < columns[column, _END]
                and by_label[passed] < bound
                and (bounding_moment < 0 or moments[by_label[passed]] < bounding_moment)
            ):
                passed += 1
            columns[column, _PASSED] = passed
            place = passed - columns[column, _TAKEN]
            if place < columns[column, _BEGIN] or cases[by_label[place]] != cases[alert]:
                break
            found.events[count, column] = by_label[place]
            earliest = min(earliest, by_label[place])
            if columns[column, _OPENS] and column:
                bound, bounding_moment = (
                    earliest,
                    moments[earliest] if ties_are_simultaneous else -1,
                )
        else:
            found.alerts[count], found.spans[count] = alert, times[alert] - times[earliest]
            count += 1
    return count
