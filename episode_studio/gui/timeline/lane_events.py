"""Paints the events of each lane: bars for their numbers, and spans for those that last."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from episode_studio.events.arrays import Longs
from episode_studio.gui import theme
from episode_studio.gui.timeline import bars, links, palette
from episode_studio.gui.timeline.frame import Frame
from episode_studio.gui.timeline.links import Stop
from episode_studio.gui.timeline.scene import Groups, heights_in_lane

_MOST_DOTS = 700  # beyond this, links are a blur: highlights are bars, and a sample is linked


def draw_events(painter: QPainter, frame: Frame, stop: Stop | None) -> bool:
    """Returns whether the occurrences were few enough for all to be drawn with their links."""
    scene = frame.scene
    columns = bars.columns_of(painter, frame.area.width())
    edges = frame.viewport.column_edges(columns, scene.events.index.last)
    peaks = [_draw_lane(painter, frame, row, edges) for row in range(len(frame.labels))]

    seen = [chains.seen_in(frame.viewport) for chains in scene.chains]
    dots = sum(c.event_count(s) for s, c in zip(seen, scene.chains, strict=True))
    are_all_linked = dots <= _MOST_DOTS
    # The fewest come last, so that the others do not bury them.
    for chains, indexes in sorted(zip(scene.chains, seen, strict=True), key=lambda p: -len(p[1])):
        if are_all_linked:
            links.draw_chains(painter, frame, chains, indexes, dim=stop is not None)
        else:
            links.draw_sample(painter, frame, chains, indexes)
    if not are_all_linked:
        _draw_marks(painter, frame, edges, peaks)
    if stop is not None:
        _draw_stop(painter, frame, stop)
    return are_all_linked


def _draw_lane(painter: QPainter, frame: Frame, row: int, edges: Longs) -> int:
    """Returns the number of events in its busiest column."""
    scene, label, rect = frame.scene, int(frame.labels[row]), _bar_rect(frame, row)
    index, groups = scene.events.index, scene.groups
    before = index.before(label, edges)
    counts = before[1:] - before[:-1]
    peak = int(counts.max())
    own = palette.GREY
    if groups is None and not scene.chains:
        own = palette.number_of(int(theme.label_series(scene.log)[label]))
    if (lasting := index.lasting(label, before, edges)) is not None:
        colours = np.uint8(own) if groups is None else groups.colours[lasting]
        bars.draw_spans(painter, rect, (lasting >= 0) * (colours + palette.LASTING))
    if peak and groups is None:
        bars.draw_bars(painter, rect, counts, peak, palette.colour_at(own))
    elif peak and groups is not None:
        _draw_groups(painter, rect, groups, before, peak)
    return peak


def _draw_groups(painter: QPainter, rect: QRectF, groups: Groups, before: Longs, peak: int) -> None:
    """A column's events that are in any group have the colour of the middle one of them."""
    grouped = groups.grouped_before[before]
    counts = np.diff(grouped)
    used = np.flatnonzero(counts)
    colours = np.zeros(len(counts), np.uint8)
    colours[used] = groups.grouped_colours[grouped[used] + counts[used] // 2]
    bars.draw_bars_on_grey(painter, rect, counts, np.diff(before), peak, colours)


def _bar_rect(frame: Frame, row: int) -> QRectF:
    lane = frame.lane_rect(row)
    inset = int(lane.height() * 0.16)
    return lane.adjusted(0, inset, 0, -inset)


def _draw_marks(painter: QPainter, frame: Frame, edges: Longs, peaks: list[int]) -> None:
    """Highlights that share a lane each take a band of it."""
    present = np.array([chains.marks.counts[frame.labels] > 0 for chains in frame.scene.chains])
    for row in np.flatnonzero(present.any(axis=0)).tolist():
        rect, sharing = _bar_rect(frame, row), np.flatnonzero(present[:, row]).tolist()
        bands = np.rint(np.linspace(rect.top(), rect.bottom(), len(sharing) + 1)).tolist()
        for number, top, bottom in zip(sharing, bands, bands[1:], strict=False):
            chains = frame.scene.chains[number]
            counts = np.diff(chains.marks.before(frame.labels[row], edges))
            band = QRectF(rect.left(), top, rect.width(), bottom - top)
            bars.draw_bars(painter, band, counts, peaks[row], chains.highlight.colour)


def _draw_stop(painter: QPainter, frame: Frame, stop: Stop) -> None:
    """Only if its chain is in the scene, and at the height that the chain has there."""
    scene, start = frame.scene, frame.scene.log.times[stop.events[0]]
    for chains in scene.chains:
        if chains.highlight is stop.highlight:
            low, high = (chains.starts.searchsorted(start, side) for side in ("left", "right"))
            firsts = chains.occurrences.events[chains.occurrences.starts[low:high]]
            for chain in low + np.flatnonzero(firsts == stop.events[0])[:1]:
                height = float(heights_in_lane(chain)) if scene.mixes_cases else 0.0
                links.draw_stop(painter, frame, stop, height)
