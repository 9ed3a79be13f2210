"""How wide a grid's columns are, and how high its rows."""

from typing import NamedTuple

from PySide6.QtGui import QFontMetricsF

from episode_studio.events.arrays import Ints
from episode_studio.gui.widgets.chips import LINE_HEIGHT, Chip, chip_widths, chips_of, line_count
from episode_studio.gui.widgets.columns import INDEXES
from episode_studio.gui.widgets.grid.rows import ITEM, Listing

ROW_HEIGHT = 24
_MOST_LINES = 5
_PADDING = 7
_LEAST_ITEM_SHARE = 0.42  # of the width, if the patterns need it
_FOLDED_FIRST = ("size", "expected")  # the other columns tell them; after that the numbers scroll


class Measured(NamedTuple):
    """A pattern or a rule, with the width of each of its chips."""

    chips: list[Chip]
    widths: list[float]

    @property
    def width(self) -> float:
        return sum(self.widths) + _PADDING

    def height(self, room: float) -> int:
        lines = min(line_count(self.chips, self.widths, room - _PADDING), _MOST_LINES)
        return max(lines * LINE_HEIGHT + 4, ROW_HEIGHT)


def measure_items(listing: Listing, ids: Ints, metrics: QFontMetricsF) -> list[Measured]:
    items = (chips_of(listing.item(key)) for key in ids.tolist())
    return [Measured(chips, chip_widths(metrics, chips)) for chips in items]


def column_widths(
    listing: Listing, metrics: QFontMetricsF, room: float, item_width: float, kept: str | None
) -> dict[str, int]:
    """Leaves out the columns that give way to long patterns, but never `kept`."""
    widths = dict.fromkeys(listing.names, 24)
    for name in listing.columns:
        cell = metrics.horizontalAdvance(listing.widest_text(name)) + 10 * (name in INDEXES)
        widths[name] = int(max(cell, metrics.horizontalAdvance(name))) + 12
    widths[ITEM] = int(max(min(item_width, room * _LEAST_ITEM_SHARE), 60))
    for name in _FOLDED_FIRST:
        if name in widths and name != kept and sum(widths.values()) > room:
            del widths[name]
    widths[ITEM] += max(int(room) - sum(widths.values()), 0)
    return widths
