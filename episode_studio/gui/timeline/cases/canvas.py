"""The rows of cases: what is on show, and how the mouse and the keys move and choose them."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent

from episode_studio.drawing.titles import shortened
from episode_studio.events.arrays import Bools, Ints
from episode_studio.gui.timeline import legends
from episode_studio.gui.timeline.cases import labelling, margin, painting
from episode_studio.gui.timeline.cases.frame import CaseFrame
from episode_studio.gui.timeline.cases.picture import Picture
from episode_studio.gui.timeline.cases.rows import CaseRows
from episode_studio.gui.timeline.frame import NAMED_HEIGHT, USUAL_HEIGHT
from episode_studio.gui.timeline.panning import CLICK_SLACK, NOTCH, PanningPlot, wheel_zoom
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.gui.widgets import paint

Key, Modifier = Qt.Key, Qt.KeyboardModifier

_READABLE_HEIGHT = USUAL_HEIGHT + 2
_GESTURES = (
    "Click a case or a group to choose it",
    "Wheel over the names for taller rows",
    "Double-click a case for its lanes",
)


@dataclass
class _Drag:
    origin: QPointF
    frame: CaseFrame
    kept: Bools | None  # the cases that stay chosen, if the drag chooses; None if it pans
    has_moved: bool = False


class CaseCanvas(PanningPlot):
    opened = Signal(int)  # a case, to be seen in the lanes

    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.first_row = 0.0
        self.row_height = 0.0  # as asked for; rows grow to fill the room, so 0 fits them all
        self.chosen: Bools = np.zeros(0, np.bool_)  # by case
        self.chosen_count = 0
        self.stop: Ints | None = None  # the occurrence that was stepped to
        self._drag: _Drag | None = None
        self.setAccessibleName("Timeline by case")
        self.setAccessibleDescription(". ".join(_GESTURES))

    @property
    def rows(self) -> CaseRows | None:
        return None if self.picture is None else self.picture.rows

    @property
    def is_choosing(self) -> bool:
        return self._drag is not None and self._drag.kept is not None

    def frame(self) -> CaseFrame | None:
        if self.picture is None:
            return None
        place = self.shown, self.area, self.first_row, self.row_height
        return CaseFrame.fitted(self.picture, *place)

    def show_picture(self, picture: Picture | None) -> None:
        before, self.picture, self._drag = self.rows, picture, None
        if picture is not None and picture.rows is not before:
            rows, self.first_row = picture.rows, 0
            self.wanted_gutter = margin.wanted_gutter(rows, self.font())
            if before is None or before.log is not rows.log:
                self.choose(np.zeros(len(rows), np.bool_))
            if rows.alignment.extent is not self.extent:
                self.extent = rows.alignment.extent
                self.move_to(self.extent.bulk)
        self.changed.emit()

    def choose(self, cases: Bools) -> None:
        self.chosen, self.chosen_count = cases, int(np.count_nonzero(cases))
        self.changed.emit()

    def choose_none(self) -> None:
        self.choose(np.zeros_like(self.chosen))

    def scroll_to(self, row: float) -> None:
        self.first_row = row
        if (frame := self.frame()) is not None:
            self.first_row = frame.first_row
        self.changed.emit()

    def fit_rows(self, fits_all: bool) -> None:
        """Otherwise rows and labels can be read, from the first chosen case on."""
        if not fits_all and self.picture is not None and not self.picture.rows.choice.by_time:
            rows = self.picture.rows
            span = self.area.width() / labelling.wanted_width(rows.log, self.font())
            if span < self.viewport.span:
                before = span / 2 if rows.choice.anchor else 0
                self.move_to(Viewport(rows.alignment.zero - Fraction(before), span), glide=True)
        self.row_height = 0 if fits_all else _READABLE_HEIGHT
        has_choice = self.picture is not None and self.chosen_count
        self.scroll_to(int(self._chosen_rows()[0]) if has_choice else self.first_row)

    def go_to(self, events: Ints) -> None:
        """Bring events of one case into view, in a row that can be read."""
        if (frame := self.frame()) is None:
            return
        rows = frame.picture.rows
        self._reveal(int(rows.rows[rows.log.cases_of(events[:1])[0]]))
        first, last = rows.places_of(np.array([events.min(), events.max()])).tolist()
        if first < self.viewport.start or last + 1 > self.viewport.end:
            around = Viewport.around(first, last + 1, 0.25)
            is_wider = around.span > self.viewport.span
            self.move_to(around if is_wider else self.viewport.centred(around.at(0.5)), glide=True)

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if (frame := self.frame()) is None:
            paint.draw_message(painter, rect, self.message)
            return
        if self.chosen_count:
            painting.draw_chosen(painter, frame, self.chosen)
        ticks, picture = frame.ticks(), frame.picture
        self.draw_axis(painter, ticks, ticks.context)
        painting.draw_events(painter, frame)
        margin.draw_margin(painter, frame, 0)
        if self.stop is not None:
            painting.draw_outline(painter, frame, self.stop)
        footer = self.footer
        if note := self.message or painting.sampling_note(frame, self.devicePixelRatioF()):
            paint.draw_text(painter, footer, note, align=paint.RIGHT)
            footer.adjust(0, 0, -paint.text_width(painter, note) - 12, 0)
        needed, optional = map(legends.entries, (picture.highlight_key, picture.colour_key))
        legends.draw_footer(painter, footer, needed, optional, _GESTURES)

    def tip_at(self, point: QPointF) -> str:
        frame = self.frame()
        if frame is None or (row := frame.row_at(point.y())) is None:
            return super().tip_at(point)
        rows = frame.picture.rows
        log, case = rows.log, int(rows.cases[row])
        lines = [f"Case {log.case_names[case]}"]
        if rows.choice.sort != "name":
            lines += margin.titles_of(rows, np.array([row]))
        if (event := frame.event_at(point)) is not None:
            about = log.describe(np.array([event])).row(0, named=True)
            lines.insert(0, f"{about['event']} at {about['time']}")
        return "\n".join(shortened(line, 120) for line in lines)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.scroll_to(self.first_row)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if (frame := self.frame()) is None:
            return
        turn, area = event.angleDelta(), frame.area
        if event.modifiers() & Modifier.ShiftModifier:
            pixels = 3 * USUAL_HEIGHT * (turn.y() or turn.x()) / NOTCH
            self.scroll_to(frame.first_row - pixels / frame.row_height)
        elif event.position().x() < area.left() or event.modifiers() & Modifier.ControlModifier:
            depth, wanted = event.position().y() - area.top(), frame.row_height * wheel_zoom(event)
            height = CaseFrame.fitted(frame.picture, self.shown, area, 0, wanted).row_height
            self.row_height = height if wanted * len(frame.picture.rows) > area.height() else 0
            self.scroll_to(frame.first_row + depth / frame.row_height - depth / height)
        else:
            self.follow_wheel(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (frame := self.frame()) is None or event.button() != Qt.MouseButton.LeftButton:
            return
        point, keys = event.position(), event.modifiers()
        chooses = point.x() < frame.area.left() or keys != Modifier.NoModifier
        kept = self.chosen if keys & Modifier.ControlModifier else np.zeros_like(self.chosen)
        self._drag = _Drag(point, frame, kept if chooses else None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (drag := self._drag) is None:
            return
        moved, frame = event.position() - drag.origin, drag.frame
        drag.has_moved |= moved.manhattanLength() > CLICK_SLACK
        if drag.has_moved and drag.kept is not None:
            ys = np.sort([drag.origin.y(), event.position().y()])
            depths = np.clip(ys - frame.area.top(), 0, frame.area.height())
            first, last = (frame.first_row + depths / frame.row_height).astype(int).tolist()
            self._choose_rows(first, last + 1, drag.kept)
        elif drag.has_moved:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.move_to(frame.viewport.panned(-moved.x() / frame.area.width()))
            self.scroll_to(frame.first_row - moved.y() / frame.row_height)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        self.unsetCursor()
        if drag is not None and not drag.has_moved:
            self._click(drag.frame, event.position(), drag.kept)
        self.changed.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (frame := self.frame()) and (row := frame.row_at(event.position().y())) is not None:
            self.opened.emit(int(frame.picture.rows.cases[row]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, frame = Key(event.key()), self.frame()
        page = max(len(frame.row_range) - 2, 1) if frame else 0
        steps = {Key.Key_Up: -1, Key.Key_Down: 1}
        if frame is not None and key in steps:
            has_shift = bool(event.modifiers() & Modifier.ShiftModifier)
            self._step_row(frame, steps[key], extends=has_shift)
        elif key in (Key.Key_PageUp, Key.Key_PageDown):
            self.scroll_to(self.first_row + (page if key == Key.Key_PageDown else -page))
        elif key in (Key.Key_Return, Key.Key_Enter) and self.chosen_count == 1:
            self.opened.emit(int(self.chosen.argmax()))
        elif key == Key.Key_Escape and self.chosen_count:
            self.choose_none()
        else:
            super().keyPressEvent(event)

    def _click(self, frame: CaseFrame, point: QPointF, kept: Bools | None) -> None:
        """Left of the events it takes a whole group, unless it is on the name of a case."""
        if self.is_on_strays(point):
            self.move_to(self.whole, glide=True)
        elif (row := frame.row_at(point.y())) is None:
            self.choose_none()
        else:
            rows, titles_end = frame.picture.rows, frame.area.left()
            if frame.row_height >= NAMED_HEIGHT:
                titles_end /= 2
            takes_group = rows.sorting.is_grouped and point.x() < titles_end
            first, stop = margin.group_at(frame, point.y(), row) if takes_group else (row, row + 1)
            self._choose_rows(first, stop, np.zeros_like(self.chosen) if kept is None else kept)

    def _choose_rows(self, first: int, stop: int, kept: Bools) -> None:
        """Rows that are all among `kept` are taken out of it instead."""
        assert self.picture is not None
        chosen, cases = kept.copy(), self.picture.rows.cases[first:stop]
        chosen[cases] = not kept[cases].all()
        self.choose(chosen)

    def _chosen_rows(self) -> Ints:
        assert self.picture is not None
        return np.flatnonzero(self.chosen[self.picture.rows.cases]).astype(np.int32)

    def _step_row(self, frame: CaseFrame, by: int, *, extends: bool) -> None:
        row = frame.row_range.start
        if self.chosen_count:
            row = int(self._chosen_rows()[-1 if by > 0 else 0]) + by
        if 0 <= row < len(frame.picture.rows):
            self._choose_rows(row, row + 1, self.chosen if extends else np.zeros_like(self.chosen))
            self._reveal(row)

    def _reveal(self, row: int) -> None:
        if (frame := self.frame()) is None:
            return
        if frame.row_height < NAMED_HEIGHT:
            self.row_height = _READABLE_HEIGHT
        elif frame.y(row) >= frame.area.top() and frame.y(row + 1) <= frame.area.bottom() + 1:
            return
        self.scroll_to(row - frame.area.height() // max(self.row_height, frame.row_height) // 2)
