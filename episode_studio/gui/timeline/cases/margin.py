"""Paints what stands beside the rows of cases: their names, their groups and their shares."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from episode_studio.events.arrays import Longs
from episode_studio.gui import theme
from episode_studio.gui.timeline import palette
from episode_studio.gui.timeline.cases.frame import CaseFrame
from episode_studio.gui.timeline.cases.rows import CaseRows
from episode_studio.gui.timeline.frame import NAMED_HEIGHT
from episode_studio.gui.timeline.panning import draw_tag
from episode_studio.gui.widgets import paint
from episode_studio.wording import counted

_STRIP = 14  # left of the events, for the share of the cases that have the selected pattern
_TITLE_HEIGHT = 14
_MEASURED = 60


def wanted_gutter(rows: CaseRows, font: QFont) -> float:
    """Room for a case's name and its group's title, judging by some of the rows."""
    metrics = QFontMetricsF(paint.plot_font(font))
    some = np.linspace(0, len(rows) - 1, _MEASURED).astype(np.int64)
    names = rows.log.case_names.gather(rows.cases[some]).to_list()
    titles = [""] if rows.choice.sort == "name" else titles_of(rows, some)
    widest = (max(metrics.horizontalAdvance(x[:60]) for x in each) for each in (names, titles))
    return sum(widest) + _STRIP + 28


def draw_margin(painter: QPainter, frame: CaseFrame, left: float) -> None:
    """Names and titles between `left` and the events, and lines around the groups."""
    rows, area = frame.picture.rows, frame.area
    painter.save()
    painter.setClipRect(QRectF(left, area.top(), area.right() - left, area.height()))
    line = QRectF(left + 8, 0, area.left() - left - 10 - _STRIP, _TITLE_HEIGHT)
    titled = _titled_rows(frame)
    titles = dict(zip(titled, titles_of(rows, np.array(titled, np.int64)), strict=True))
    large = [row for row in titled if _is_large_group(frame, row)]
    if frame.row_height >= NAMED_HEIGHT:
        _draw_names(painter, frame, line, {} if rows.choice.sort == "name" else titles)
    else:
        for row, title in titles.items():
            role = "muted" if rows.sorting.is_grouped and row not in large else "text"
            paint.draw_text(painter, line.translated(0, max(frame.y(row), area.top())), title, role)
    painter.setPen(paint.pen(theme.colour("border")))
    painter.drawLine(QLineF(area.left() - 1, area.top(), area.left() - 1, area.bottom()))
    for y in {round(frame.y(edge)) - 1 for row in large for edge in rows.group_of(row)}:
        if y < area.bottom() - 2:
            painter.drawLine(QLineF(left, max(y, 0), area.right(), max(y, 0)))
    _draw_holders(painter, frame)
    if rows.anchored < frame.row_range.stop:
        _draw_unanchored(painter, frame, left)
    painter.restore()


def _draw_names(painter: QPainter, frame: CaseFrame, line: QRectF, titles: dict[int, str]) -> None:
    rows, shown = frame.picture.rows, frame.row_range
    names = rows.log.case_names.gather(rows.cases[shown.start : shown.stop])
    for row, name in zip(shown, names, strict=True):
        box = line.translated(0, frame.y(row + 0.5) - line.height() / 2)
        if row in titles:
            room = max(box.width() - paint.text_width(painter, name) - 6, box.width() / 2)
            taken = min(paint.text_width(painter, titles[row]), room)
            title_box = QRectF(box.left(), box.top(), taken, box.height())
            paint.draw_text(painter, title_box, titles[row], "text")
            box.setLeft(title_box.right() + 4)
        paint.draw_text(painter, box, name, align=paint.RIGHT)


def _is_large_group(frame: CaseFrame, row: int) -> bool:
    first, stop = frame.picture.rows.group_of(row)
    height = frame.row_height
    has_room = height >= NAMED_HEIGHT or (stop - first) * height >= _TITLE_HEIGHT
    return frame.picture.rows.sorting.is_grouped and has_room


def titles_of(rows: CaseRows, some: Longs) -> list[str]:
    titles = rows.sorting.titles(rows.cases[some])
    if not rows.sorting.is_grouped:
        return titles
    groups = rows.group_starts.searchsorted(some, side="right")
    sizes = rows.group_starts[groups] - rows.group_starts[groups - 1]
    return [f"{title}  ({size:,})" for title, size in zip(titles, sizes.tolist(), strict=True)]


def group_at(frame: CaseFrame, y: float, row: int) -> tuple[int, int]:
    """That of the title at this height, which may be taller than its group; or else of `row`."""
    if frame.row_height < NAMED_HEIGHT:
        titled = _titled_rows(frame)
        row = next((each for each in titled if 0 <= y - frame.y(each) < _TITLE_HEIGHT), row)
    return frame.picture.rows.group_of(row)


def _titled_rows(frame: CaseFrame) -> list[int]:
    """The first row on show of each group that has room for a title; where the groups are
    thinner, or there are none, a row every so often."""
    rows, shown = frame.picture.rows, frame.row_range
    if frame.row_height >= NAMED_HEIGHT:
        if not rows.sorting.is_grouped:
            return list(shown)
        low, high = rows.group_starts.searchsorted([shown.start + 1, shown.stop])
        return [shown.start, *rows.group_starts[low:high].tolist()]
    least = math.ceil(_TITLE_HEIGHT / frame.row_height)
    divide = min(max(rows.anchored, shown.start), shown.stop)
    return _spaced(rows, shown.start, divide, least) + _spaced(rows, divide, shown.stop, least)


def _spaced(rows: CaseRows, row: int, end: int, least: int) -> list[int]:
    titled = []
    while row + least <= end:
        titled.append(row)
        if (stop := rows.group_of(row)[1]) - row >= least:
            row = stop
        else:  # a large group close below must not lose its title to a small one
            start, stop = rows.group_of(min(row + 2 * least, end - 1))
            row = max(start, row + least) if stop - start >= least else row + 2 * least
    return titled


def _draw_holders(painter: QPainter, frame: CaseFrame) -> None:
    """Every case counts here, also those that are too many to be drawn."""
    picture, area = frame.picture, frame.area
    if picture.holders is None:
        return
    depths = np.arange(int(area.height()) + 1) + 0.5
    bounds = np.minimum(frame.first_row + depths / frame.row_height, len(picture.rows)).astype(int)
    bounds[0] = frame.row_range.start
    lows = bounds[:-1]
    highs = np.minimum(np.maximum(bounds[1:], lows + 1), len(picture.rows))
    shares = (picture.holders[highs] - picture.holders[lows]) / np.maximum(highs - lows, 1)
    width = _STRIP - 6
    is_filled = np.arange(width)[::-1] < np.ceil(shares * width)[:, None]
    cells = (is_filled * picture.highlight_key[0][0]).astype(np.uint8)
    strip = QRectF(area.left() - width - 3, area.top(), width, len(cells))
    palette.draw_cells(painter, strip, cells)


def _draw_unanchored(painter: QPainter, frame: CaseFrame, left: float) -> None:
    rows, area = frame.picture.rows, frame.area
    y = round(frame.y(rows.anchored))
    painter.setPen(paint.pen(theme.colour("text")))
    painter.drawLine(QLineF(left, y, area.right(), y))
    count, anchor = counted(len(rows) - rows.anchored, "case"), rows.choice.anchor
    centre = QPointF(area.right(), min(max(y, area.top()) + 12, area.bottom() - 9))
    text = f"{count} without {anchor}, from the start"
    draw_tag(painter, centre, text, area.adjusted(0, 0, -4, 0))
