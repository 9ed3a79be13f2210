"""Which case is in which row, and where its events lie along it. Built in a worker."""

from dataclasses import dataclass

import numpy as np

from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools, Longs
from episode_studio.events.clock import LONGEST_GAP
from episode_studio.events.log import EventLog
from episode_studio.gui.timeline.cases import sorting
from episode_studio.gui.timeline.cases.sorting import Sort, Sorting
from episode_studio.gui.timeline.extent import Extent
from episode_studio.job import Job


@dataclass(frozen=True)
class CaseChoice:
    """What the user asked of the rows. It names a label and a column, so it outlives a log."""

    by_time: bool = False  # otherwise by order, in which every event is one step
    anchor: str | None = None  # the label whose first event a case is aligned on; None: its start
    sort: Sort = "variant"
    column: str | None = None  # for that sort


@dataclass(frozen=True, eq=False)
class Alignment:
    """An event lies at `places[event] - shifts[its case]`, which is never negative."""

    places: Longs
    shifts: Longs
    zero: int  # where the cases are aligned
    last: int  # the furthest that any reaches
    lacks_anchor: Bools  # by case; these are aligned on their start
    extent: Extent


@dataclass(frozen=True, eq=False)
class CaseRows:
    log: EventLog
    choice: CaseChoice
    alignment: Alignment
    sorting: Sorting
    cases: Longs  # by row
    rows: Longs  # by case
    group_starts: Longs  # the rows at which the key changes, and the number of rows
    anchored: int  # the number of rows above those that lack the anchor

    def __len__(self) -> int:
        return len(self.cases)

    def group_of(self, row: int) -> tuple[int, int]:
        """Its first row, and the row after its last."""
        group = int(self.group_starts.searchsorted(row, side="right"))
        return int(self.group_starts[group - 1]), int(self.group_starts[group])

    def places_of(self, events: Longs) -> Longs:
        return self.alignment.places[events] - self.alignment.shifts[self.log.cases_of(events)]


def align(log: EventLog, choice: CaseChoice) -> Alignment:
    starts, sizes = log.case_starts[:-1], np.diff(log.case_starts)
    anchors = starts
    if choice.anchor is not None:
        anchors = sorting.first_events(log, log.labels == log.label_index(choice.anchor))
    lacks_anchor = anchors < 0
    places = log.times if choice.by_time else np.arange(len(log))
    origins = places[np.where(lacks_anchor, starts, anchors)]
    zero = int((origins - places[starts]).max())
    shifts = origins - zero
    reaches = places + 1 if not choice.by_time else places if log.ends is None else log.ends
    last = zero + int((np.maximum.reduceat(reaches, starts) - origins).max())
    if last > LONGEST_GAP:
        raise InputError(f"The cases are too long to align on {choice.anchor} by time.")
    extent = Extent.of(places - np.repeat(shifts, sizes), last)
    return Alignment(places, shifts, zero, last, lacks_anchor, extent)


def arrange(
    log: EventLog, choice: CaseChoice, mask: Bools | None, before: CaseRows | None, job: Job
) -> CaseRows:
    """`mask` marks the unexplained events, or the cases with the pattern, for those two sorts.
    The alignment of `before` is kept if it still holds."""
    wanted = log, choice.by_time, choice.anchor
    if before is not None and (before.log, before.choice.by_time, before.choice.anchor) == wanted:
        alignment = before.alignment
    else:
        alignment = align(log, choice)
    job.check()
    chosen = _sorting(log, choice, mask)
    job.check()
    # Within a group, cases that look alike stand together.
    likeness: Sort = "duration" if choice.by_time else "variant"
    alike = chosen if likeness == choice.sort else _PLAIN_SORTS[likeness](log)
    job.check()
    cases = np.lexsort((alike.keys, chosen.keys, alignment.lacks_anchor))
    rows = np.empty_like(cases)
    rows[cases] = np.arange(len(cases))
    changes = (np.diff(chosen.keys[cases]) != 0) | np.diff(alignment.lacks_anchor[cases])
    group_starts = np.flatnonzero(np.r_[True, changes, True])
    anchored = len(cases) - int(alignment.lacks_anchor.sum())
    return CaseRows(log, choice, alignment, chosen, cases, rows, group_starts, anchored)


_PLAIN_SORTS = {
    "variant": sorting.by_variant,
    "events": sorting.by_events,
    "duration": sorting.by_duration,
    "start": sorting.by_start,
    "name": sorting.by_name,
}


def _sorting(log: EventLog, choice: CaseChoice, mask: Bools | None) -> Sorting:
    if choice.sort == "column" and choice.column is not None:
        return sorting.by_column(log, choice.column)
    if mask is None:
        return _PLAIN_SORTS[choice.sort](log)
    is_by_pattern = choice.sort == "pattern"
    return sorting.by_pattern(mask) if is_by_pattern else sorting.by_unexplained(log, mask)
