"""The rows with their colours: all that the case mode looks up while it paints."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from episode_studio.drawing.case_cells import Layer, Style, fill_cells
from episode_studio.events.arrays import Bools, Bytes, Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.gui.state.overlay import Overlay
from episode_studio.gui.timeline import palette
from episode_studio.gui.timeline.cases.rows import CaseRows
from episode_studio.gui.timeline.lane_index import longest_so_far
from episode_studio.gui.timeline.palette import Key
from episode_studio.gui.timeline.scene import Highlight
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.wording import counted

_NO_ENDS = np.empty(0, np.int64), np.empty(0, np.int32)


@dataclass(frozen=True, eq=False)
class Picture:
    rows: CaseRows
    events: Layer
    highlighted: Layer
    highlights: tuple[Highlight, ...]
    holders: Longs | None  # by row, how many rows above it have the first highlight
    highlight_key: Key
    colour_key: Key

    def cells(self, cases: Longs, viewport: Viewport, columns: int, width: int) -> Bytes:
        """A row for each case, in which an event is `width` columns wide."""
        alignment, per_column = self.rows.alignment, viewport.span / columns
        # An event just left of the view reaches into it.
        wider = Viewport(viewport.at(-width / columns), viewport.span + width * per_column)
        edges = wider.column_edges(columns + width, alignment.last)
        cells = np.zeros((len(cases), columns + width), np.uint8)
        shifts, between = alignment.shifts[cases], palette.BETWEEN * self.rows.choice.by_time
        fill_cells(cells, cases, shifts, edges, self.events, Style(width, between, palette.LASTING))
        if self.highlights:
            over = np.zeros_like(cells)
            fill_cells(
                over, cases, shifts, edges, self.highlighted, Style(width, 0, palette.LASTING)
            )
            np.copyto(cells, over, where=over > 0)
        return cells[:, width:]


def holders_of(log: EventLog, highlight: Highlight) -> Bools:
    """By case, whether it has an occurrence."""
    found = highlight.occurrences
    return np.bincount(log.cases_of(found.events[found.starts[:-1]]), minlength=log.case_count) > 0


def paint_rows(
    rows: CaseRows, overlay: Overlay, highlights: Sequence[Highlight], label_series: Ints
) -> Picture:
    """Events have the colours of the overlay's groups, or else of their labels.

    One highlight keeps these colours while the rest fade. Several need the colours for
    themselves, so the rest is grey.
    """
    log = rows.log
    colour_key: Key = ()
    if overlay.groups is not None:
        colours = palette.numbers_of(overlay.groups)
        colour_key = palette.group_key(overlay.group_names, {each.name for each in highlights})
    elif len(highlights) > 1:
        colours = np.full(len(log), palette.GREY, np.uint8)
    else:
        by_label, colour_key = _label_colours(log, label_series)
        colours = by_label[log.labels]
    keeps_colours = overlay.groups is None and len(highlights) == 1

    strong, holders = np.zeros(len(log), np.uint8), None
    highlight_key: list[tuple[int, str]] = []
    for highlight in reversed(highlights):
        events, number = highlight.occurrences.events, palette.number_of(highlight.look)
        strong[events] = colours[events] if keeps_colours else number
        holds = holders_of(log, highlight)
        text = f"{highlight.name}  (in {counted(int(holds.sum()), 'case')})"
        highlight_key.insert(0, (palette.number_of("muted") if keeps_colours else number, text))
        holders = np.r_[0, np.cumsum(holds[rows.cases])]
    if highlights:
        colours += palette.FADED
    marked = np.flatnonzero(strong)
    picture = Picture(
        rows,
        _layer(rows, log.case_starts, slice(None), colours),
        _layer(rows, marked.searchsorted(log.case_starts), marked, strong),
        tuple(highlights),
        holders,
        tuple(highlight_key),
        colour_key,
    )
    picture.cells(rows.cases[:1], Viewport(), 1, 1)  # the kernel loads here, off the GUI thread
    return picture


def _label_colours(log: EventLog, label_series: Ints) -> tuple[Bytes, Key]:
    """Colour is all that tells labels apart here, so each colour goes to one label alone."""
    _, firsts = np.unique(label_series[log.labels_by_count], return_index=True)
    coloured = log.labels_by_count[np.sort(firsts)]
    series = np.full(len(log.label_names), -1, np.int32)
    series[coloured] = label_series[coloured]
    numbers = palette.numbers_of(series)
    key = [(int(numbers[label]), log.label_names[label]) for label in coloured]
    if others := len(series) - len(coloured):
        key.append((palette.GREY, counted(others, "other type")))
    return numbers, tuple(key)


def _layer(rows: CaseRows, starts: Longs, events: Longs | slice, colours: Bytes) -> Layer:
    ends, longest = _NO_ENDS
    if rows.choice.by_time and rows.log.ends is not None:
        ends = rows.log.ends[events]
        longest = longest_so_far(ends, starts)
    # Arrays that cannot be written to would be another type to the compiler.
    starts, places, ends = (
        np.require(each, None, "W") for each in (starts, rows.alignment.places[events], ends)
    )
    return Layer(starts, places, colours[events], ends, longest)
