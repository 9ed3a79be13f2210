"""Draws a pattern or a rule as its labels, each on a chip of its own colour."""

from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from episode_studio.drawing.titles import shortened, times_text
from episode_studio.events.log import EventLog
from episode_studio.gui import theme
from episode_studio.gui.widgets.paint import (
    CENTRE,
    draw_text,
    faded,
    fair_width,
    pen,
    plot_font,
    tinted,
)
from episode_studio.gui.widgets.stamp import Stamp
from episode_studio.model.pattern import Pattern, Rule

HEIGHT = 17
LINE_HEIGHT = HEIGHT + 2
THEN, IMPLIES = "→", "⇒"
_PADDING = 9
_GAP_WIDTH = 18
_SMALL_TEXT = 0.9  # the width of a delay's text, as a share of that of a label's
READABLE = 150  # a label no wider than this is never shortened, if a line can hold it
_SQUEEZES = (float("inf"), 240, 190, READABLE)  # widths to which labels are cut, in turn
_LONGEST_LABEL = 80  # characters that are measured and drawn


class Chip(NamedTuple):
    text: str
    is_label: bool = False
    suffix: str = ""  # follows a label on its chip, such as ×4, or stands above an arrow
    is_faint: bool = False  # a label that is only outlined

    @property
    def is_arrow(self) -> bool:
        return not self.is_label and self.text in (THEN, IMPLIES)


def chips_of(item: Pattern | Rule | str) -> list[Chip]:
    """A step that repeats stands once, as `A ×4`."""
    if isinstance(item, str):
        return [Chip(item)]
    pattern, cut = (item.whole, item.cut) if isinstance(item, Rule) else (item, 0)
    chips: list[Chip] = []
    for steps in filter(None, (pattern.steps[:cut], pattern.steps[cut:])):
        arrow = IMPLIES
        for step, run in groupby(steps):
            chips += [Chip(arrow)] if chips else []
            arrow, repeats = THEN, len(list(run))
            labels = [
                Chip(label, True, times_text(len(list(same)))) for label, same in groupby(step)
            ]
            if len(step) == 1:
                chips.append(Chip(step[0], True, times_text(repeats)))
            else:
                chips += [Chip("{"), *labels, Chip("}" + times_text(repeats))]
    return chips


def chip_widths(metrics: QFontMetricsF, chips: Sequence[Chip]) -> list[float]:
    def width(chip: Chip) -> float:
        if chip.is_arrow and chip.suffix:
            return _SMALL_TEXT * metrics.horizontalAdvance(chip.suffix) + _GAP_WIDTH
        text = shortened(chip.text, _LONGEST_LABEL) + chip.suffix
        return metrics.horizontalAdvance(text) + (_PADDING + 2 if chip.is_label else 4)

    return list(map(width, chips))


def line_count(chips: Sequence[Chip], widths: list[float], room: float, cut_to: float) -> int:
    """Long labels are cut to a width rather than given a third line, but none is left out."""
    if sum(widths) <= room:
        return 1
    whole, cut = (len(_wrapped(chips, widths, room, widest)) for widest in (room, cut_to))
    return max(cut, min(whole, 2))


def draw_chips(painter: QPainter, rect: QRectF, log: EventLog, chips: Sequence[Chip]) -> None:
    """On as many lines as they need and `rect` holds; after that the longest labels give way."""
    widths, stamp = chip_widths(QFontMetricsF(painter.font()), chips), Stamp(painter)
    most = max(int(rect.height() // LINE_HEIGHT), 1)
    starts = [0]
    for widest in _SQUEEZES if sum(widths) > rect.width() else ():
        if len(starts := _wrapped(chips, widths, rect.width(), widest)) <= most:
            break
    edges = [*starts[:most], len(chips)]
    top = round(rect.center().y() - (len(edges) - 1) * LINE_HEIGHT / 2) + 1
    for line in map(slice, edges, edges[1:]):
        x = rect.left()
        for chip, width in _fitted(chips[line], widths[line], rect.width()):
            label = log.label_index(chip.text) if chip.is_label else None
            series = None if label is None else int(theme.label_series(log)[label])
            stamp(x, top, width, HEIGHT, _draw_chip, chip, series)
            x += width
        top += LINE_HEIGHT


def _wrapped(chips: Sequence[Chip], widths: list[float], room: float, widest: float) -> list[int]:
    """Where lines start: before an arrow, or within a set that no line can hold."""
    lefts = [0, *accumulate(min(width, widest) for width in widths)]
    arrows = [place for place, chip in enumerate(chips) if chip.is_arrow]
    breaks: list[int] = []
    for start, end in pairwise([0, *arrows, len(chips)]):
        within = range(start + 1, end) if lefts[end] - lefts[start] > room else ()
        breaks += [start] * bool(start)
        breaks += [at for at in within if chips[at].is_label and chips[at - 1].is_label]
    starts = [0]
    for place, end in pairwise([*breaks, len(chips)]):
        if lefts[end] - lefts[starts[-1]] > room:
            starts.append(place)
    return starts


def _fitted(chips: Sequence[Chip], widths: list[float], room: float) -> list[tuple[Chip, float]]:
    """The chips of one line, each with the width that is left for it."""
    widest = max(fair_width(widths, room), min(READABLE, room - 2 * _GAP_WIDTH))
    parts = [(chip, min(width, widest)) for chip, width in zip(chips, widths, strict=True)]
    excess = sum(width for _, width in parts) - room
    return _without_middle(parts, excess + _GAP_WIDTH) if excess > 1 else parts


def _without_middle(parts: list[tuple[Chip, float]], excess: float) -> list[tuple[Chip, float]]:
    """How a pattern starts and ends says the most."""
    start = end = len(parts) // 2
    while excess > 0 and end - start < len(parts):
        if start > len(parts) - end:
            start -= 1
            excess -= parts[start][1]
        else:
            excess -= parts[end][1]
            end += 1
    cut = [part for part in parts[start:end] if part[0] == Chip(IMPLIES)]
    return [*parts[:start], (Chip("…"), _GAP_WIDTH), *cut, *parts[end:]]


def _draw_chip(painter: QPainter, rect: QRectF, chip: Chip, series: int | None) -> None:
    if chip.is_label:
        colour = theme.colour("disabled") if series is None else theme.series_colour(series)
        _draw_label(painter, rect.adjusted(1, 0, -1, 0), chip, colour)
    elif chip.suffix:
        _draw_delay(painter, rect.adjusted(3, 0, -3, 0), chip.suffix)
    else:
        draw_text(painter, rect, chip.text, "text" if chip.text == IMPLIES else "muted", CENTRE)


def _draw_delay(painter: QPainter, rect: QRectF, delay: str) -> None:
    """Small, and above its arrow, so that it is not taken for a label that is a number."""
    painter.setFont(plot_font(painter.font()))
    draw_text(painter, rect.adjusted(-3, -2, 0, -5), delay, align=CENTRE)
    tip = QPointF(rect.right(), rect.bottom() - 3.5)
    for start in (QPointF(rect.width(), 0), QPointF(4, 2.5), QPointF(4, -2.5)):
        painter.drawLine(tip - start, tip)


def _draw_label(painter: QPainter, rect: QRectF, chip: Chip, colour: QColor) -> None:
    if chip.is_faint:
        painter.setPen(pen(faded(colour, 0.7), dashed=True))
        painter.setBrush(Qt.BrushStyle.NoBrush)
    else:
        painter.setPen(theme.colour("base"))  # sets a blue chip off from a selected row
        painter.setBrush(tinted(colour, 0.28 if theme.is_dark() else 0.2))
    painter.drawRoundedRect(rect, 4, 4)
    text = shortened(chip.text, _LONGEST_LABEL) + chip.suffix
    draw_text(painter, rect.adjusted(3, 0, -3, 0), text, "text", CENTRE)
