"""An asked pattern with its numbers, each under its name."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from episode_studio.events.log import EventLog
from episode_studio.gui.widgets import paint
from episode_studio.gui.widgets.chips import LINE_HEIGHT, chips_of, draw_chips
from episode_studio.gui.widgets.columns import INDEXES, MEASURES, full_name, value_text
from episode_studio.gui.widgets.grid.rows import draw_share
from episode_studio.model.pattern import Pattern

_CHIPS_HEIGHT = 2 * LINE_HEIGHT
_WIDEST_TILE = 72


class AnswerCard(paint.Plot):
    def __init__(self) -> None:
        super().__init__()
        self.texts: dict[str, str] = {}  # by column
        self._shown: tuple[EventLog, Pattern, Mapping[str, float]] | None = None
        self.setFixedHeight(_CHIPS_HEIGHT + 2 * paint.LINE + 6)

    def show_values(self, log: EventLog, pattern: Pattern, values: Mapping[str, float]) -> None:
        self._shown = log, pattern, values
        self.texts = {name: value_text(name, v) for name, v in values.items() if name != "size"}
        if pattern.kind == "serial":
            self.texts |= {name: "n/a" for name in INDEXES if name not in values}
        self.setAccessibleName(", ".join(f"{full_name(n)} {t}" for n, t in self.texts.items()))
        self.update()

    def _tiles(self) -> dict[str, QRectF]:
        width = min(self.width() // max(len(self.texts), 1), _WIDEST_TILE)
        return {
            name: QRectF(place * width, _CHIPS_HEIGHT + 2, width - 4, paint.LINE)
            for place, name in enumerate(self.texts)
        }

    def tip_at(self, point: QPointF) -> str:
        for name, tile in self._tiles().items():
            if tile.adjusted(0, 0, 0, paint.LINE).contains(point):
                is_lacking = self.texts[name] == "n/a"
                meaning = "Unavailable for this count." if is_lacking else MEASURES[name].meaning
                return f"{full_name(name)}\n{meaning}"
        return ""

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if self._shown is None:
            return
        log, pattern, values = self._shown
        for name, tile in self._tiles().items():
            paint.draw_text(painter, tile, name, align=paint.CENTRE)
        painter.setFont(self.font())
        draw_chips(painter, QRectF(0, 0, rect.width(), _CHIPS_HEIGHT), log, chips_of(pattern))
        for name, tile in self._tiles().items():
            box = tile.translated(0, paint.LINE)
            if name in INDEXES and name in values:
                draw_share(painter, box, values[name])
            paint.draw_text(painter, box, self.texts[name], "text", paint.CENTRE)
