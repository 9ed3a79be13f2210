"""The parts of a plot drawn with QPainter, the same on the screen and in a saved figure."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import cast

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QHelpEvent,
    QIcon,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
)
from PySide6.QtWidgets import QToolTip, QWidget

from episode_studio.events.axis_marks import Ticks
from episode_studio.gui import theme

LEFT, CENTRE, RIGHT = (
    Qt.AlignmentFlag.AlignLeft,
    Qt.AlignmentFlag.AlignHCenter,
    Qt.AlignmentFlag.AlignRight,
)
_ON_ONE_LINE = Qt.AlignmentFlag.AlignVCenter.value | Qt.TextFlag.TextDontClip.value
LINE = 18  # the height of a line of text
MARK_WIDTH = 72  # the room that a mark of a horizontal axis wants


class Plot(QWidget):
    """A widget that paints itself with `draw` and explains the point under the mouse."""

    appeared = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.message = ""  # says why there is nothing to see
        theme.signals.changed.connect(self.update)

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        draw_message(painter, rect, self.message)

    def tip_at(self, point: QPointF) -> str:
        """Plain text to show in place of the widget's own tooltip, if any."""
        return ""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("base"))
            painter.setFont(plot_font(self.font()))
            self.draw(painter, QRectF(self.rect()))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            asked = cast(QHelpEvent, event)
            if tip := self.tip_at(QPointF(asked.pos())):
                QToolTip.showText(asked.globalPos(), theme.plain(tip), self)
                return True
        elif event.type() == QEvent.Type.Show:
            self.appeared.emit()
        return super().event(event)


def plot_font(font: QFont, *, bold: bool = False) -> QFont:
    """Sized in pixels, so that text takes the same room on every device."""
    font = QFont(font)
    font.setPixelSize(11)
    font.setBold(bold)
    return font


def pen(colour: QColor, width: float = 1, *, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(colour, width, style, Qt.PenCapStyle.FlatCap)


def faded(colour: QColor, opacity: float) -> QColor:
    colour = QColor(colour)
    colour.setAlphaF(opacity)
    return colour


def tinted(colour: QColor, strength: float) -> QColor:
    """Pale but opaque, so that a selected row's blue cannot turn it into another colour."""
    base, parts = theme.colour("base"), (QColor.red, QColor.green, QColor.blue)
    return QColor(*(round(of(base) + (of(colour) - of(base)) * strength) for of in parts))


@contextmanager
def smooth(painter: QPainter, clip: QRectF | None = None) -> Iterator[None]:
    """Paint antialiased, and within `clip`; afterwards the painter is as it was."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if clip is not None:
        painter.setClipRect(clip, Qt.ClipOperation.IntersectClip)
    yield
    painter.restore()


def text_width(painter: QPainter, text: str) -> float:
    return QFontMetricsF(painter.font()).horizontalAdvance(text) + 2


def shortened_to(width: float, text: str, font: QFont) -> str:
    """One line, without its middle if it is wider than `width`."""
    return _elided(width, text, QFont(font))  # a copy, since a key must never change


@lru_cache(4096)
def _elided(width: float, text: str, font: QFont) -> str:
    line = " ".join(text.splitlines())
    return QFontMetricsF(font).elidedText(line, Qt.TextElideMode.ElideMiddle, width)


def title_within(width: float, title: str, font: QFont) -> str:
    """Whole steps are left out of the middle before any label is cut."""
    steps, metrics = title.split(" → "), QFontMetricsF(font)
    for kept in range(len(steps) - 1, 1, -1):
        if metrics.horizontalAdvance(title) > width and "⇒" not in "".join(steps[1:-1]):
            title = " → ".join([*steps[: (kept + 1) // 2], "…", *steps[-(kept // 2) :]])
    return shortened_to(width, title, font)


def draw_text(
    painter: QPainter, rect: QRectF, text: str, role: str = "muted", align: Qt.AlignmentFlag = LEFT
) -> None:
    line = shortened_to(rect.width(), text, painter.font())
    painter.setPen(theme.colour(role))
    painter.drawText(rect, align.value | _ON_ONE_LINE, line)


def draw_message(painter: QPainter, rect: QRectF, text: str) -> None:
    """What a plot says when it has nothing to show."""
    painter.setPen(theme.colour("muted"))
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
    painter.drawText(rect.adjusted(16, 0, -16, 0), flags, text)


def draw_x_axis(painter: QPainter, area: QRectF, ticks: Ticks, strip: QRectF) -> None:
    """Grid lines across `area`, and their labels in `strip` where they fit."""
    for share, text in ticks.marks:
        x, width = round(area.left() + share * area.width()), text_width(painter, text)
        painter.setPen(pen(theme.colour("grid")))
        painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
        if strip.left() <= x - width / 2 and x + width / 2 <= strip.right():
            draw_text(painter, QRectF(x - width / 2, strip.top(), width, strip.height()), text)


def draw_dot(painter: QPainter, centre: QPointF, radius: float, colour: QColor) -> None:
    with smooth(painter):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawEllipse(centre, radius, radius)


def dot_icon(colour: QColor) -> QIcon:
    picture = QPixmap(40, 40)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        draw_dot(painter, QPointF(20, 20), 16, colour)
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon


def fair_width(widths: Sequence[float], room: float) -> float:
    """The width to which the widest parts must shrink for all of them to fit in `room`."""
    for done, width in enumerate(sorted(widths)):
        if width > (share := room / (len(widths) - done)):
            return share
        room -= width
    return max(widths, default=0)


def draw_legend(painter: QPainter, rect: QRectF, entries: Sequence[tuple[QColor, str]]) -> None:
    """Dots and names in one line. If room is short, the longest names give way."""
    widths = [text_width(painter, text) + 26 for _, text in entries]
    widest = fair_width(widths, rect.width())
    x = rect.left()
    for (colour, text), width in zip(entries, widths, strict=True):
        draw_dot(painter, QPointF(x + 4, rect.center().y()), 3.5, colour)
        box = QRectF(x + 12, rect.top(), min(width, widest) - 24, rect.height())
        draw_text(painter, box, text, "text")
        x += min(width, widest)


def draw_whole_legend(
    painter: QPainter, rect: QRectF, entries: Sequence[tuple[QColor, str]]
) -> float:
    """For a figure: on as many lines as the names need, from the top. Returns their height."""
    x, y = rect.left(), rect.top()
    for colour, text in entries:
        width = text_width(painter, text) + 26
        if x > rect.left() and x + width > rect.right():
            x, y = rect.left(), y + LINE
        draw_dot(painter, QPointF(x + 4, y + LINE / 2), 3.5, colour)
        box = QRectF(x + 12, y + (LINE - painter.fontMetrics().height()) / 2, rect.width() - 12, 0)
        flags = Qt.TextFlag.TextWordWrap | Qt.TextFlag.TextDontClip
        painter.setPen(theme.colour("text"))
        drawn = painter.drawText(box, flags, text)
        x, y = x + width, y + drawn.height() - painter.fontMetrics().height()
    return y + LINE - rect.top() if entries else 0
