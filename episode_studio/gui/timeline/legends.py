"""The line under the events: what the colours stand for, and hints where there is room."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from episode_studio.errors import InputError
from episode_studio.events.axis_marks import Ticks
from episode_studio.gui.timeline import palette
from episode_studio.gui.widgets import paint
from episode_studio.gui.widgets.paint import LINE

Entry = tuple[QColor, str]

_DOT_AND_SPACE = 26  # as in `paint.draw_legend`
_WIDEST = 420  # pixels, while other entries wait for room
_LEAST_PLOT = 6 * LINE
_MORE = "and 999 more"


def entries(key: palette.Key) -> list[Entry]:
    return [(palette.colour_at(number), text) for number, text in key]


def draw_footer(
    painter: QPainter,
    rect: QRectF,
    needed: Sequence[Entry],
    optional: Sequence[Entry],
    hints: Sequence[str],
) -> None:
    """`needed` entries are shortened if they must be. `optional` ones, and then hints, are
    shown whole or not at all."""
    if optional:
        needed = _shortened(painter, needed, _WIDEST)
        optional = _shortened(painter, optional, _WIDEST / 2)
    room = rect.width() - sum(_width(painter, entry) for entry in needed)
    shown = 0
    for entry in optional:
        reserve = 0 if shown + 1 == len(optional) else paint.text_width(painter, _MORE)
        if _width(painter, entry) + reserve > room:
            break
        room, shown = room - _width(painter, entry), shown + 1
    paint.draw_legend(painter, rect, [*needed, *optional[:shown]])
    rest = QRectF(rect.right() - room, rect.top(), room, rect.height())
    if 0 < shown < len(optional):
        paint.draw_text(painter, rest, f"and {len(optional) - shown:,} more")
        return
    lines = ("   ·   ".join(hints[:count]) for count in range(len(hints), 0, -1))
    fitting = (line for line in lines if paint.text_width(painter, line) <= room)
    paint.draw_text(painter, rest, next(fitting, ""), align=paint.RIGHT)


def draw_above(painter: QPainter, rect: QRectF, legend: Sequence[Entry]) -> float:
    """For a figure: the whole legend, at the top. Returns its height."""
    height = paint.draw_whole_legend(painter, rect, legend)
    if legend and rect.height() - height < _LEAST_PLOT:
        raise InputError("The legend leaves no room. Make the figure larger, or its font smaller.")
    return height


def draw_axis_below(painter: QPainter, area: QRectF, ticks: Ticks) -> None:
    """For a figure: a line for the marks, and one for the title."""
    strip = QRectF(area.left() - LINE, area.bottom() + 2, area.width() + LINE, LINE)
    paint.draw_x_axis(painter, area, ticks, strip)
    paint.draw_text(painter, strip.translated(0, LINE), ticks.title, "text", paint.CENTRE)


def draw_notes(painter: QPainter, rect: QRectF, area: QRectF, notes: Sequence[str]) -> None:
    """For a figure: what it leaves out, if anything, below the axis."""
    line = QRectF(rect.left(), area.bottom() + 2 + 2 * LINE, rect.width(), LINE)
    paint.draw_text(painter, line, "   ·   ".join(filter(None, notes)))


def _shortened(painter: QPainter, entries: Sequence[Entry], width: float) -> list[Entry]:
    return [(colour, paint.title_within(width, text, painter.font())) for colour, text in entries]


def _width(painter: QPainter, entry: Entry) -> float:
    return paint.text_width(painter, entry[1]) + _DOT_AND_SPACE
