"""How wide a grid's columns are, and how high its rows."""

from typing import NamedTuple

from PySide6.QtGui import QFontMetricsF, QGuiApplication

from episode_studio.gui.widgets.chips import LINE_HEIGHT, Chip, chip_widths, line_count
from episode_studio.gui.widgets.grid.rows import ITEM, Array, Rows
from episode_studio.gui.widgets.paint import plot_font

ROW_HEIGHT = 24
_MOST_LINES = 5
_PADDING = 7
_LEAST_ITEM_SHARE = 0.55  # of the width, if the patterns need it
_LEAST_ITEM_WIDTH = 130  # below it, the numbers scroll
_AMPLE_ITEM_WIDTH = 860  # above it, short patterns would stand too far from their numbers


class Measured(NamedTuple):
    """A pattern or a rule, with the width of each of its chips."""

    chips: list[Chip]
    widths: list[float]
    cut_to: float

    @property
    def width(self) -> float:
        return sum(self.widths) + _PADDING

    def height(self, room: float) -> int:
        lines = min(line_count(self.chips, self.widths, room - _PADDING, self.cut_to), _MOST_LINES)
        return max(lines * LINE_HEIGHT + 4, ROW_HEIGHT)


def measure_items(rows: Rows, ids: Array, metrics: QFontMetricsF) -> list[Measured]:
    items = (rows.chips(key) for key in ids.tolist())
    return [Measured(chips, chip_widths(metrics, chips), rows.label_width) for chips in items]


def column_widths(
    rows: Rows, metrics: QFontMetricsF, room: float, item_width: float, kept: str | None
) -> dict[str, int]:
    """Leaves out the columns that give way to long patterns, but never `kept`."""
    widths = dict.fromkeys(rows.names, 24)
    small = QFontMetricsF(plot_font(QGuiApplication.font()))
    for name in widths.keys() & rows.columns.keys():
        cell = metrics.horizontalAdvance(rows.widest_text(name)) + 4
        widths[name] = int(max(cell, *map(small.horizontalAdvance, rows.heading(name)))) + 12
    widths |= rows.drawn
    wanted = item_width * (1.5 if len(rows.ids) > 20 else 1)  # among many, some are longer
    widths[ITEM] = int(max(min(wanted, room * _LEAST_ITEM_SHARE), 80))
    for name in rows.lesser:
        if name in widths and name != kept and sum(widths.values()) > room:
            del widths[name]
    for name in widths:
        numbers = sum(widths.values()) - widths[ITEM]
        spare = room - numbers - max(item_width + _PADDING, room * _LEAST_ITEM_SHARE)
        widths[name] += int(max(min(rows.spare_room(name), spare), 0))
    least, most = min(widths[ITEM], _LEAST_ITEM_WIDTH), max(int(3 * item_width), _AMPLE_ITEM_WIDTH)
    widths[ITEM] = min(max(widths[ITEM] + int(room) - sum(widths.values()), least), most)
    return widths
