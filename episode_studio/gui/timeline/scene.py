"""All that the timeline looks up while it paints, built in a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PySide6.QtGui import QColor

from episode_studio.events.arrays import Bytes, Floats, Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences
from episode_studio.gui.state.overlay import NO_OVERLAY, Overlay
from episode_studio.gui.timeline import palette
from episode_studio.gui.timeline.extent import Extent
from episode_studio.gui.timeline.lane_index import LaneIndex, profiles
from episode_studio.gui.timeline.lanes import LaneNames, label_indexes
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.job import Job

_MOST_COUNTED = 2_000
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True, eq=False)
class Highlight:
    """Occurrences to draw in one colour: a selected pattern's, or a rule's exceptions."""

    name: str
    labels: tuple[str, ...]
    occurrences: Occurrences
    look: palette.Look

    @property
    def colour(self) -> QColor:
        return palette.colour_of(self.look)


@dataclass(frozen=True, eq=False)
class Chains:
    """The occurrences of a highlight that lie in the scene, in order of their start."""

    highlight: Highlight
    occurrences: Occurrences  # each with its events in order
    starts: Longs
    ends: Longs
    reach: Longs  # the latest end so far, which finds long chains that began out of view
    marks: LaneIndex
    profiles: dict[Viewport, Longs]

    def event_count(self, chains: Longs) -> int:
        """Of very many it is an estimate, which is all that a frame has time for."""
        starts = self.occurrences.starts
        if len(chains) > _MOST_COUNTED:
            return len(chains) * int(starts[-1]) // len(self.occurrences)
        return int((starts[chains + 1] - starts[chains]).sum())

    def seen_in(self, viewport: Viewport) -> Longs:
        first, last = viewport.whole_ticks(self.marks.last + 1)
        low = int(self.reach.searchsorted(first))
        high = int(self.starts.searchsorted(last, side="right"))
        return low + np.flatnonzero(self.ends[low:high] >= first)


def heights_in_lane(chains: Longs) -> Floats:
    """From -1 to 1. Neighbours in time lie far apart, so links of two cases do not meet."""
    heights: Floats = (chains * _GOLDEN + 0.5) % 1 * 2 - 1
    return heights


@dataclass(frozen=True, eq=False)
class Events:
    """The events of one case, or of all."""

    case: int | None
    index: LaneIndex
    extent: Extent
    profiles: dict[Viewport, Longs]


@dataclass(frozen=True, eq=False)
class Groups:
    """The overlay's colours, by the places of a `LaneIndex`."""

    colours: Bytes  # grey for an event in no group
    grouped_before: Ints  # how many of the events before each place are in a group
    grouped_colours: Bytes  # of those alone


@dataclass(frozen=True, eq=False)
class Scene:
    log: EventLog
    names: LaneNames
    everything: Events
    events: Events
    chains: tuple[Chains, ...] = ()
    overlay: Overlay = NO_OVERLAY
    groups: Groups | None = None

    @property
    def mixes_cases(self) -> bool:
        return self.events.case is None and self.log.case_count > 1

    @cached_property
    def selected_labels(self) -> list[int]:
        return label_indexes(self.log, (n for each in self.chains for n in each.highlight.labels))

    @cached_property
    def labels_by_motif(self) -> Ints:
        return np.array(label_indexes(self.log, self.overlay.lane_order), np.int32)


def bare_scene(log: EventLog) -> Scene:
    everything = _events(log, None)
    return Scene(log, LaneNames.of(log), everything, everything)


def revised(
    scene: Scene, case: int | None, highlights: Sequence[Highlight], overlay: Overlay, job: Job
) -> Scene:
    """The scene for this case, highlights and overlay, keeping what still holds."""
    if case != scene.events.case:
        events = scene.everything if case is None else _events(scene.log, case)
        scene = replace(scene, events=events, chains=(), overlay=NO_OVERLAY, groups=None)
    if overlay is not scene.overlay:
        scene = replace(scene, overlay=overlay, groups=_groups(scene.events, overlay))
    ready = {chains.highlight: chains for chains in scene.chains}
    chains = []
    for highlight in highlights:
        job.check()
        chains.append(ready.get(highlight) or _chains(scene.log, scene.events, highlight))
    return replace(scene, chains=tuple(chains))


def _positions(log: EventLog, case: int | None) -> tuple[int, int]:
    if case is None:
        return 0, len(log)
    return int(log.case_starts[case]), int(log.case_starts[case + 1])


def _events(log: EventLog, case: int | None) -> Events:
    index = LaneIndex.of(log, slice(*_positions(log, case)))
    extent = Extent.of(index.times, index.last)
    return Events(case, index, extent, profiles(index.times, extent))


def _groups(events: Events, overlay: Overlay) -> Groups | None:
    if overlay.groups is None:
        return None
    colours = palette.numbers_of(overlay.groups[events.index.events])
    is_grouped = colours != palette.GREY
    before = np.zeros(len(colours) + 1, np.int32)
    np.cumsum(is_grouped, out=before[1:])
    return Groups(colours, before, colours[is_grouped])


def _chains(log: EventLog, events: Events, highlight: Highlight) -> Chains:
    (low, high), firsts = _positions(log, events.case), highlight.occurrences.firsts
    wanted = np.flatnonzero((firsts >= low) & (firsts < high))
    by_start = wanted[np.argsort(log.times[firsts[wanted]], kind="stable")]
    inside = highlight.occurrences.take(by_start)
    if ((np.diff(inside.events) < 0) & (np.diff(inside.owners) == 0)).any():
        order = np.lexsort((inside.events, inside.owners))
        inside = Occurrences(inside.events[order], inside.starts, inside.steps[order])
    starts, ends = log.times[inside.firsts], log.times[inside.lasts]
    marks = LaneIndex.of(log, inside.events)
    reach = np.maximum.accumulate(ends)
    return Chains(highlight, inside, starts, ends, reach, marks, profiles(starts, events.extent))
