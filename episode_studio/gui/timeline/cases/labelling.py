"""Writes each event's label in its cell, where cases are laid out by order and there is room."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QStaticText

from episode_studio.events.log import EventLog
from episode_studio.gui import theme
from episode_studio.gui.timeline import palette
from episode_studio.gui.timeline.cases.frame import CaseFrame
from episode_studio.gui.timeline.frame import NAMED_HEIGHT
from episode_studio.gui.widgets import paint

_NARROWEST = 24
_WIDEST = 130  # a label that needs more is long, and may be shortened
_PADDING = 8
_MOST_NAMED = 700
_MEASURED = 12


def wanted_width(log: EventLog, font: QFont) -> float:
    """Of a cell in which the commonest labels can be read."""
    metrics = QFontMetricsF(paint.plot_font(font))
    names = (log.label_names[label][:60] for label in log.labels_by_count[:_MEASURED])
    widest = max(map(metrics.horizontalAdvance, names)) + _PADDING + 1
    return min(max(widest, _NARROWEST), _WIDEST) + 1


def name_events(painter: QPainter, frame: CaseFrame) -> None:
    if frame.step_width < _NARROWEST or frame.row_height <= NAMED_HEIGHT:
        return
    picture, shown = frame.picture, frame.row_range
    rows, log, step = picture.rows, picture.rows.log, frame.step_width
    places = np.arange(max(math.floor(frame.viewport.start), 0), math.ceil(frame.viewport.end))
    cases = rows.cases[shown.start : shown.stop, None]
    events = places + rows.alignment.shifts[cases]
    starts, stops = log.case_starts[cases], log.case_starts[cases + 1]
    lines, columns = np.nonzero((events >= starts) & (events < stops))
    if len(lines) > _MOST_NAMED:
        return
    events, font = events[lines, columns], painter.font()
    is_strong = picture.events.colours[events] < palette.FADED
    if len(marked := picture.highlighted.places):  # by order, an event's place is its number
        is_strong |= marked[np.minimum(marked.searchsorted(events), len(marked) - 1)] == events
    is_strong &= picture.events.colours[events] % palette.FADED != palette.GREY
    xs = frame.area.left() + frame.viewport.shares(places)[columns] * frame.area.width() + 4
    top = frame.y(shown.start + 0.5) - QFontMetricsF(font).height() / 2 - 0.5
    ys, labels, font_key = top + lines * frame.row_height, log.labels[events], font.toString()
    texts = {n: _cell_text(log.label_names[n], int(step), font_key) for n in set(labels.tolist())}
    for role, wanted in (("on_accent", is_strong), ("text", ~is_strong)):
        painter.setPen(theme.colour(role))
        for x, y, label in zip(*(each[wanted].tolist() for each in (xs, ys, labels)), strict=True):
            painter.drawStaticText(round(x), round(y), texts[label])


@lru_cache(512)
def _cell_text(name: str, width: int, font_key: str) -> QStaticText:
    font = QFont()
    font.fromString(font_key)
    fitted = paint.shortened_to(width - _PADDING, name, font)
    text = QStaticText(fitted if fitted == name or width >= _WIDEST else "")
    text.setTextFormat(Qt.TextFormat.PlainText)
    return text
