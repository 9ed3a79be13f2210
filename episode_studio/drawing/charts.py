"""The report's figures, as inline SVG. Their colours and fonts come from its style sheet."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from episode_studio.drawing.markup import Markup, tag
from episode_studio.drawing.plot import AXES_HEIGHT, HALF, PAGE, PIXELS_A_MARK, Plot
from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.events.axis_marks import Ticks, duration_ticks, number_ticks, time_ticks
from episode_studio.events.log import EventLog

MOST_ALIGNED = 30


def over_time(log: EventLog, times: Longs, noun: str) -> Markup:
    """How many of the given times fall in each part of the log's span."""
    first, last = log.time_range
    counts, low, high = _binned(times - first, last - first, 120)
    marks = time_ticks(log.clock, first + low, first + high, PAGE / PIXELS_A_MARK)
    return _histogram(counts, marks, noun, PAGE, 130)


def gaps(log: EventLog, lengths: Longs, k: int | None) -> Markup:
    """How long the gaps between two steps were, on an axis that reaches k."""
    longest = int(lengths.max())
    reach = k if k is not None and k <= 20 * longest else longest  # a far k would hide the shape
    counts, low, high = _binned(lengths, max(reach, longest), 40)
    marks = duration_ticks(log.clock, float(low), float(high), HALF / PIXELS_A_MARK)
    title = _with_unit("Gap", marks)
    k_line = [] if k != reach else [(float((reach - low) / (high - low)), "k")]
    return _histogram(counts, Ticks(marks.marks, title), "Occurrences", HALF, 150, k_line)


def aligned(log: EventLog, occurrences: Ints, colours: dict[str, str]) -> Markup:
    """A line for each of an even sample of the occurrences, from the moment of its first event."""
    picks = np.linspace(0, len(occurrences) - 1, min(len(occurrences), MOST_ALIGNED))
    events = occurrences[picks.round().astype(np.int64)]
    times = log.times[events]
    since = times - times.min(axis=1, keepdims=True)
    order = np.argsort(since.max(axis=1), kind="stable")
    span = max(int(since.max()), 1)
    plot = Plot(PAGE, AXES_HEIGHT + max(7 * len(events), 70))
    shapes = []
    for place, row in enumerate(order):
        y, xs = plot.y(1 - (place + 0.5) / len(order)), [plot.x(t / span) for t in since[row]]
        shapes.append(tag("line", x1=min(xs), x2=max(xs), y1=y, y2=y, class_="link"))
        names = (log.label_names[label] for label in log.labels[events[row]])
        shapes += [
            tag("circle", cx=x, cy=y, r=3, class_=colours[name])
            for x, name in zip(xs, names, strict=True)
        ]
    marks = duration_ticks(log.clock, 0, span, PAGE / PIXELS_A_MARK)
    title = _with_unit("Time since the first event", marks)
    return plot.svg(shapes, Ticks(marks.marks, title), Ticks((), "Occurrences"))


def _with_unit(title: str, marks: Ticks) -> str:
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
