"""Charts that any analysis can use, as SVG."""

import textwrap
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np
import polars as pl

from episode_studio.drawing.bulk import bulk_range
from episode_studio.drawing.markup import Markup, tag
from episode_studio.drawing.plot import (
    AXES_HEIGHT,
    HALF,
    PAGE,
    PIXELS_A_MARK,
    Plot,
    colour_class,
    label_class,
    svg,
)
from episode_studio.drawing.titles import fitted
from episode_studio.events.arrays import Floats, Longs
from episode_studio.events.axis_marks import Ticks, duration_ticks, number_ticks, time_ticks
from episode_studio.events.clock import Clock
from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences
from episode_studio.model.columns import Column
from episode_studio.wording import counted

MOST_ALIGNED = 30
MOST_BARS = 12
_BAR_ROW, _LINE = 24, 15
_BARS_LEFT, _LONGEST_BAR, _TITLES_LEFT = 66, 120, 196
_TITLE_LINE = 90  # characters


def ranked_bars(titles: pl.Series, table: pl.DataFrame, column: Column, clock: Clock) -> Markup:
    """A bar for each row of a table, before its title."""
    values = table[column.name].fill_null(0)
    scale, top = _LONGEST_BAR / max([*values, 1]), _BAR_ROW
    shapes = [tag("text", column.full_title, x=_BARS_LEFT, y=14, class_="start")]
    for title, value, number in zip(titles, values, column.texts(table, clock), strict=True):
        shapes += [
            tag("text", number, x=_BARS_LEFT - 6, y=top + 12, class_="end"),
            tag("rect", x=_BARS_LEFT, y=top, width=value * scale, height=16, rx=2, class_="bars"),
        ]
        for line in textwrap.wrap(fitted(title, 2 * _TITLE_LINE - 10), _TITLE_LINE) or [""]:
            shapes.append(tag("text", line, x=_TITLES_LEFT, y=top + 12, class_="start strong"))
            top += _LINE
        top += _BAR_ROW - _LINE
    return svg(PAGE, top, column.full_title, shapes)


def lines(marks: Sequence[str], series: Mapping[str, Longs], across: str, up: str) -> Markup:
    """Counts at evenly spaced marks, on a logarithmic axis that has room for 0."""
    decades = len(str(max(int(values.max(initial=1)) for values in series.values())))
    plot, top = Plot(PAGE, 280, top=30), np.log1p(10.0**decades)
    shares = (np.arange(len(marks)) + 0.5) / max(len(marks), 1)
    shapes = []
    for index, (name, values) in enumerate(series.items()):
        colour, key_x = colour_class(index), plot.x(0) + 130 * index
        points = [
            (plot.x(x), plot.y(np.log1p(v) / top)) for x, v in zip(shares, values, strict=True)
        ]
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        shapes.append(tag("polyline", points=path, class_=f"line {colour}"))
        for x, y in [*points, (key_x + 4, 10)]:
            shapes.append(tag("circle", cx=x, cy=y, r=3.5, class_=colour))
        shapes.append(tag("text", name, x=key_x + 14, y=14, class_="start"))
    counts = [0, *(10**power for power in range(1, decades + 1))]
    heights = tuple((float(np.log1p(count) / top), f"{count:,}") for count in counts)
    return plot.svg(
        shapes, Ticks(tuple(zip(shares, marks, strict=True)), across), Ticks(heights, up)
    )


def over_time(log: EventLog, times: Longs, noun: str) -> Markup:
    """How many of the given times fall in each part of the bulk of the log."""
    first, last = bulk_range(log.times)
    inside = times[(times >= first) & (times <= last)]
    counts, low, high = _binned(inside - first, last - first, 120)
    marks = time_marks(log, first + low, first + high, len(times) - len(inside))
    return _histogram(counts, marks, noun, PAGE, 130)


def time_marks(log: EventLog, first: int | Fraction, last: int | Fraction, left_out: int) -> Ticks:
    """For an axis as wide as the page, whose title names its dates and counts what it omits."""
    marks = time_ticks(log.clock, Fraction(first), Fraction(last), PAGE / PIXELS_A_MARK)
    title = marks.title
    if marks.context:
        start, end = map(log.clock.time_text, bulk_range(log.times))
        title += f", {start} to {end}"
    if left_out:
        title += f" (not shown: {left_out:,} far outside this range)"
    return Ticks(marks.marks, title)


def gaps(log: EventLog, lengths: Longs, k: int | None) -> Markup:
    """How long the gaps between two steps were, on an axis that reaches k."""
    longest = int(lengths.max())
    reach = k if k is not None and k <= 20 * longest else longest  # a far k would hide the shape
    counts, low, high = _binned(lengths, max(reach, longest), 40)
    marks = duration_ticks(log.clock, float(low), float(high), HALF / PIXELS_A_MARK)
    title = axis_title("Gap", marks)
    k_line = [] if k != reach else [(float((reach - low) / (high - low)), "k")]
    return _histogram(counts, Ticks(marks.marks, title), "Occurrences", HALF, 150, k_line)


def aligned(log: EventLog, occurrences: Occurrences) -> Markup:
    """A line for each of an even sample of the occurrences, from the moment of its first event."""
    picks = np.linspace(0, len(occurrences) - 1, min(len(occurrences), MOST_ALIGNED))
    sample = occurrences.take(picks.round().astype(np.int64))
    starts = log.times[sample.firsts]
    lengths = log.times[sample.lasts] - starts
    span = max(bulk_range(lengths)[1], 1)
    plot = Plot(PAGE, AXES_HEIGHT + max(7 * len(sample), 70))
    shapes = []
    for place, row in enumerate(np.argsort(lengths, kind="stable")):
        y, end = plot.y(1 - (place + 0.5) / len(sample)), plot.x(min(lengths[row] / span, 1.02))
        shapes.append(tag("line", x1=plot.x(0), x2=end, y1=y, y2=y, class_="link"))
        for event in sample[row]:
            if (since := log.times[event] - starts[row]) <= span:
                colour = label_class(log, log.labels[event])
                shapes.append(tag("circle", cx=plot.x(since / span), cy=y, r=3, class_=colour))
    marks = duration_ticks(log.clock, 0, span, PAGE / PIXELS_A_MARK)
    title = axis_title("Time since the first event", marks)
    if longer := int((lengths > span).sum()):
        title += f"; the axis ends before {counted(longer, 'longer occurrence')}"
    return plot.svg(shapes, Ticks(marks.marks, title), Ticks((), "Occurrences"))


def axis_title(title: str, marks: Ticks) -> str:
    return f"{title} ({marks.title})" if marks.title else title


def _binned(values: Longs, last: int, most: int) -> tuple[Longs, Fraction, Fraction]:
    """Counts of the ticks 0 to `last`, and the axis's ends. Each bin has equally many ticks."""
    width = last // most + 1
    # Times in whole minutes, say, would fill bins of 90 seconds unevenly.
    if 0 < (grain := int(np.gcd.reduce(values[:10_000]))) < width:
        width += -width % grain
    counts = np.bincount(values // width, minlength=last // width + 1)
    return counts, Fraction(-1, 2), len(counts) * width - Fraction(1, 2)


def _histogram(
    counts: Longs,
    marks: Ticks,
    noun: str,
    width: int,
    height: int,
    lines: Sequence[tuple[float, str]] = (),
) -> Markup:
    plot, top = Plot(width, height), max(int(counts.max()), 1)
    edges: Floats = np.linspace(0, 1, len(counts) + 1)
    bars = "".join(
        f"M{plot.x(left) + 0.5:.1f} {plot.y(0):.1f}V{min(plot.y(count / top), plot.y(0) - 1):.1f}"
        f"H{plot.x(right) - 0.5:.1f}V{plot.y(0):.1f}"
        for left, right, count in zip(edges, edges[1:], counts, strict=False)
        if count
    )
    shapes = [tag("path", d=bars, class_="bars")]
    for share, name in lines:
        x = plot.x(share)
        shapes.append(tag("line", x1=x, x2=x, y1=plot.y(0), y2=plot.y(1), class_="limit"))
        shapes.append(tag("text", name, x=x + 9, y=plot.y(1) + 9))
    return plot.svg(shapes, marks, Ticks(number_ticks(0, top, 4, Fraction(1)).marks, noun))
