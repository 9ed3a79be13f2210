"""Paints a laid-out graph of links, on the screen and in a saved figure."""

from collections.abc import Collection

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPainterPath, QPainterPathStroker, QPolygonF

from episode_studio.analyses.links.findings import Links
from episode_studio.analyses.links.layout import BOX_HEIGHT, Arrow, Box, Layout, arrow_width
from episode_studio.gui import theme
from episode_studio.gui.widgets import paint

_NAME_SIZE, _CAPTION_SIZE = 13, 12  # in the layout's pixels
_LEAST_SIZE = 9  # on the screen; names stay this large as the graph shrinks
CAPTIONS_FROM = 0.5  # at a smaller scale they are left out
_LARGEST_FIT = 1.15  # a small graph is not blown up
_MOST_STAGGERED = 24  # names; among more, one that is moved aside could be taken for another's


def fitting_scale(layout: Layout, room: QRectF) -> float:
    """The largest at which all is in view, with the names that have stopped shrinking."""
    least = _LEAST_SIZE / _NAME_SIZE
    scales = [room.width() / layout.width, (room.height() - 8) / layout.height, _LARGEST_FIT]
    for box in layout.boxes:
        spare = max(room.width() - least * box.width - 8, room.width() / 2)
        scales.append(spare / max(abs(2 * box.x - layout.width), 1))
    return max(min(scales), 0.001)


class Drawing:
    def __init__(self, links: Links, layout: Layout) -> None:
        self.links, self.layout = links, layout
        self.bounds = QRectF(0, 0, layout.width, layout.height)
        self._names: list[tuple[QRectF, Box]] = []  # where they were last painted
        self._paths = [_path_of(arrow) for arrow in layout.arrows]

    def label_at(self, point: QPointF) -> int | None:
        places = [*self._names, *((_rect_of(box), box) for box in self.layout.boxes)]
        return next((box.label for rect, box in places if rect.contains(point)), None)

    def row_at(self, point: QPointF, slack: float) -> int | None:
        """The link whose line is nearest, within `slack`, or whose caption is there."""
        stroker = QPainterPathStroker()
        near = QRectF(point, point).adjusted(-slack, -slack, slack, slack)
        for width in (slack / 2, 2 * slack):
            stroker.setWidth(width)
            for arrow, path in zip(self.layout.arrows, self._paths, strict=True):
                is_near = path.boundingRect().adjusted(-1, -1, 1, 1).intersects(near)
                if is_near and stroker.createStroke(path).contains(point):
                    return arrow.row
        captions = ((arrow.row, QPointF(*arrow.caption_at) - point) for arrow in self.layout.arrows)
        return next((row for row, to in captions if abs(to.x()) < 32 and abs(to.y()) < 7), None)

    def paint(self, painter: QPainter, scale: float, chosen: Collection[int] = ()) -> None:
        """In the layout's coordinates, each of which is `scale` pixels of the screen."""
        arrows = sorted(
            zip(self.layout.arrows, self._paths, strict=True),
            key=lambda each: each[0].row in chosen,
        )
        with paint.smooth(painter):
            for arrow, path in arrows:
                is_chosen = arrow.row in chosen
                ink = theme.colour("accent") if is_chosen else theme.colour("disabled")
                width = arrow_width(self.links.shares[arrow.row]) + is_chosen
                painter.strokePath(path, paint.pen(ink, max(width, 0.7 / scale)))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(ink)
                painter.drawPolygon(QPolygonF([QPointF(*each) for each in arrow.head]))
            self._paint_boxes(painter, scale)
            for arrow, _ in arrows if scale >= CAPTIONS_FROM else ():
                rect = _room_for(painter, arrow.caption, QPointF(*arrow.caption_at), _CAPTION_SIZE)
                _write(painter, arrow.caption, rect, "accent" if arrow.row in chosen else "muted")

    def _paint_boxes(self, painter: QPainter, scale: float) -> None:
        """In a small graph a name outgrows its box. It then gives way to those before it."""
        size, boxes = max(_NAME_SIZE, _LEAST_SIZE / scale), self.layout.boxes
        steps = (0, -1, 1, -2, 2) if len(boxes) <= _MOST_STAGGERED else (0,)
        self._names = []
        for box in boxes:
            self._paint_box(painter, _rect_of(box), box.label, scale)
            rect = _rect_of(box).united(_room_for(painter, box.text, QPointF(box.x, box.y), size))
            for place in (rect.translated(0, 1.1 * step * rect.height()) for step in steps):
                if size == _NAME_SIZE or not any(place.intersects(each) for each, _ in self._names):
                    painter.drawLine(QPointF(box.x, box.y), place.center())
                    self._names.append((place, box))
                    break
        for rect, box in self._names:
            self._paint_box(painter, rect, box.label, scale)
            _write(painter, box.text, rect, "text")

    def _paint_box(self, painter: QPainter, rect: QRectF, label: int, scale: float) -> None:
        colour = theme.label_colour(self.links.log, label)
        painter.setPen(paint.pen(colour, max(1, 0.7 / scale)))
        painter.setBrush(paint.tinted(colour, 0.16))
        painter.drawRoundedRect(rect, 5, 5)


def _rect_of(box: Box) -> QRectF:
    return QRectF(box.x - box.width / 2, box.y - BOX_HEIGHT / 2, box.width, BOX_HEIGHT)


def _path_of(arrow: Arrow) -> QPainterPath:
    path = QPainterPath(QPointF(*arrow.points[0]))
    for curve in arrow.curves():
        path.cubicTo(*(QPointF(*point) for point in curve))
    return path


def _room_for(painter: QPainter, text: str, centre: QPointF, size: float) -> QRectF:
    """Also gives the painter a font of that size."""
    font = QFont(painter.font())
    font.setPixelSize(round(size))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that it scales evenly
    painter.setFont(font)
    rect = QRectF(0, 0, paint.text_width(painter, text) + size / 2, 1.3 * size)
    rect.moveCenter(centre)
    return rect


def _write(painter: QPainter, text: str, rect: QRectF, role: str) -> None:
    painter.setPen(theme.colour(role))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
