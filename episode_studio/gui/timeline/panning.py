"""What both modes of the timeline share: a horizontal axis that pans, zooms and glides."""

from PySide6.QtCore import (
    QEasingCurve,
    QLineF,
    QPointF,
    QRect,
    QRectF,
    Qt,
    QVariantAnimation,
    Signal,
)
from PySide6.QtGui import QPainter, QPaintEvent, QRegion, QWheelEvent

from episode_studio.events.axis_marks import Ticks
from episode_studio.gui import theme
from episode_studio.gui.timeline.extent import NO_EXTENT, Extent
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.gui.widgets import paint
from episode_studio.wording import counted

AXIS_HEIGHT = 22
NOTCH = 120  # of a mouse wheel
CLICK_SLACK = 4  # pixels

_GLIDE_MS = 180
_NARROWEST_GUTTER = 108
_AMPLE_GUTTER = 290  # holds a name of thirty letters and its count


def wheel_zoom(event: QWheelEvent) -> float:
    return float(1.35 ** (event.angleDelta().y() / NOTCH))


def gutter_within(wanted: float, width: float) -> int:
    """The room left of the events. Long names are cut only where they would crowd these."""
    return int(min(max(wanted, _NARROWEST_GUTTER), max(_AMPLE_GUTTER, width * 0.3), width * 0.6))


class PanningPlot(paint.Plot):
    changed = Signal()  # anything that is on show

    def __init__(self) -> None:
        super().__init__()
        self.extent: Extent = NO_EXTENT
        self.viewport = Viewport()  # where the view is, or is gliding to
        self.shown = self.viewport
        self.wanted_gutter = 0.0
        self._stray_tags: list[QRectF] = []
        self._glide_from = self.viewport
        self._glide = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_GLIDE_MS)
        self._glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._glide.valueChanged.connect(self._glided)
        self.are_names_due, self._is_moving = True, False
        self.changed.connect(self._repaint)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(260, 90)

    @property
    def whole(self) -> Viewport:
        return self.extent.whole

    @property
    def area(self) -> QRectF:
        """Where the events are drawn."""
        gutter = gutter_within(self.wanted_gutter, self.width())
        return QRectF(self.rect()).adjusted(gutter, AXIS_HEIGHT, 0, -paint.LINE - 2)

    @property
    def gutter(self) -> QRect:
        area = self.area.toRect()
        return QRect(0, area.top(), area.left() - 2, area.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        self.are_names_due = event.region().intersects(self.gutter)
        super().paintEvent(event)

    def move_to(self, viewport: Viewport, *, glide: bool = False) -> None:
        self._glide.stop()
        self.viewport, self._glide_from = viewport.within(self.whole), self.shown
        if glide and self.isVisible():
            self._glide.start()
        else:
            self._glided(1.0)

    def pan(self, share: float) -> None:
        self.move_to(self.viewport.panned(share), glide=True)

    def zoom(self, factor: float) -> None:
        self.move_to(self.viewport.zoomed(factor, 0.5, self.whole), glide=True)

    def fit_all(self) -> None:
        """The bulk of the events first; from there, the strays as well."""
        bulk = self.extent.bulk.within(self.whole)
        self.move_to(self.whole if self.viewport == bulk else bulk, glide=True)

    def follow_wheel(self, event: QWheelEvent) -> None:
        turn, area = event.angleDelta(), self.area
        if abs(turn.x()) > abs(turn.y()):
            self.move_to(self.viewport.panned(-0.1 * turn.x() / NOTCH))
        else:
            share = (event.position().x() - area.left()) / area.width()
            zoomed = self.viewport.zoomed(wheel_zoom(event), share, self.whole)
            self.move_to(zoomed, glide=abs(turn.y()) >= NOTCH)

    def is_on_strays(self, point: QPointF) -> bool:
        return any(tag.contains(point) for tag in self._stray_tags)

    def tip_at(self, point: QPointF) -> str:
        return "These lie far from the rest. Click to see them too." * self.is_on_strays(point)

    @property
    def footer(self) -> QRectF:
        return QRectF(6, self.area.bottom() + 1, self.width() - 16, paint.LINE)

    def draw_axis(self, painter: QPainter, ticks: Ticks, corner: str) -> None:
        """Above the events. A tag at either end counts the strays that lie beyond it."""
        area = self.area
        strip = QRectF(area.left(), 0, area.width(), AXIS_HEIGHT)
        before, after = self.extent.strays_beyond(self.shown)
        self._stray_tags = []
        if before:
            centre = QPointF(strip.left(), strip.center().y())
            text = f"‹ {counted(before, 'earlier event')}"
            self._stray_tags.append(draw_tag(painter, centre, text, strip, "warning"))
            strip.setLeft(self._stray_tags[-1].right() + 4)
        if after:
            centre = QPointF(strip.right(), strip.center().y())
            text, within = f"{counted(after, 'later event')} ›", strip.adjusted(0, 0, -2, 0)
            self._stray_tags.append(draw_tag(painter, centre, text, within, "warning"))
            strip.setRight(self._stray_tags[-1].left() - 4)
        paint.draw_x_axis(painter, area, ticks, strip)
        paint.draw_text(painter, QRectF(8, 0, area.left() - 12, AXIS_HEIGHT), corner, "text")
        painter.setPen(paint.pen(theme.colour("accent" if self.hasFocus() else "border")))
        painter.drawLine(QLineF(0, area.top() - 1, area.right(), area.top() - 1))

    def _glided(self, progress: float) -> None:
        arrived = progress >= 1
        self.shown = self.viewport if arrived else self._glide_from.towards(self.viewport, progress)
        self._is_moving = True
        self.changed.emit()
        self._is_moving = False

    def _repaint(self) -> None:
        """A move along the axis leaves the names left of the events as they are."""
        names = QRegion(self.gutter) if self._is_moving else QRegion()
        self.update(QRegion(self.rect()) - names)


def stray_note(extent: Extent, shown: Viewport) -> str:
    count = sum(extent.strays_beyond(shown))
    return f"{counted(count, 'event')} beyond the axis" if count else ""


def draw_tag(
    painter: QPainter, centre: QPointF, text: str, within: QRectF, role: str = "text"
) -> QRectF:
    """A short text on a plate, moved as needed to stay inside `within`. Returns the plate."""
    width = min(paint.text_width(painter, text) + 10, within.width())
    left = min(max(centre.x() - width / 2, within.left()), within.right() - width)
    plate = QRectF(left, centre.y() - 8, width, 16)
    with paint.smooth(painter):
        painter.setPen(paint.pen(theme.colour("border")))
        painter.setBrush(theme.colour("warning_base" if role == "warning" else "base"))
        painter.drawRoundedRect(plate, 4, 4)
    paint.draw_text(painter, plate, text, role, paint.CENTRE)
    return plate
