"""The rows of a table, kept as arrays: only a row that is on screen becomes a pattern or a rule."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from episode_studio.events.arrays import Ints
from episode_studio.events.log import EventLog
from episode_studio.gui import theme
from episode_studio.gui.widgets.chips import HEIGHT, chips_of, draw_chips
from episode_studio.gui.widgets.columns import INDEXES, MEASURES, full_name, value_text
from episode_studio.gui.widgets.paint import RIGHT, draw_text, smooth
from episode_studio.model.pattern import Pattern, Rule

ITEM, STAR = "item", "star"  # the columns that hold no number

Array = NDArray[Any]
Ranks = Mapping[str, Callable[[], Array]]


@dataclass(frozen=True, eq=False)
class Listing:
    """A row is known by its id, which indexes `columns` whatever the order of the rows."""

    log: EventLog
    title: str  # of the column of patterns or rules
    ids: Ints
    item: Callable[[int], Pattern | Rule]
    columns: Mapping[str, Array]
    # What ITEM and STAR are sorted by, for every id; called in a worker.
    ranks: Ranks = field(default_factory=dict)
    stars: frozenset[Pattern] | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return (*([] if self.stars is None else [STAR]), ITEM, *self.columns)

    def heading(self, name: str) -> str:
        return {ITEM: self.title, STAR: "★"}.get(name, name)

    def full_heading(self, name: str) -> str:
        return {ITEM: self.title, STAR: "Starred"}.get(name) or full_name(name)

    def heading_tip(self, name: str) -> str:
        return f"{full_name(name)}\n{MEASURES[name].meaning}" if name in MEASURES else ""

    def widest_text(self, name: str) -> str:
        """No cell of this column of numbers is wider."""
        if name in (*INDEXES, "p"):
            return value_text(name, 0)
        largest = np.fmax.reduce(self.columns[name], initial=0)
        return max(value_text(name, min(float(largest), 1e9)), value_text(name, 1), key=len)

    def text(self, row: int, name: str) -> str:
        key = int(self.ids[row])
        if name == STAR:
            return "starred" if self.stars and self.item(key) in self.stars else ""
        if name == ITEM:
            return str(self.item(key))
        return value_text(name, float(self.columns[name][key]))

    def tip(self, row: int) -> str:
        values = (
            f"{full_name(name)}: {self.text(row, name)}"
            for name in self.columns
            if self.text(row, name)
        )
        return "\n".join([self.text(row, ITEM), *values])

    def draw_row(
        self, painter: QPainter, line: QRectF, row: int, widths: Mapping[str, int]
    ) -> None:
        for name, cell in cells(line, widths):
            self.draw_cell(painter, cell, row, name)

    def draw_cell(self, painter: QPainter, rect: QRectF, row: int, name: str) -> None:
        key = int(self.ids[row])
        if name == ITEM:
            draw_chips(painter, rect.adjusted(4, 0, -2, 0), self.log, chips_of(self.item(key)))
        elif name == STAR:
            look = ("star", "star") if self.text(row, name) else ("star-outline", "disabled")
            draw_icon(painter, rect.adjusted(3, 0, 0, 0), *look)
        else:
            if name in INDEXES:
                draw_share(painter, rect.adjusted(3, 0, -3, 0), float(self.columns[name][key]))
            text = self.text(row, name)
            role = "muted" if text == "–" or name in ("size", "expected") else "text"
            draw_text(painter, rect.adjusted(0, 0, -6, 0), text, role, RIGHT)

    def sorted_by(self, name: str, descending: bool) -> Self:
        """Ties keep their order, and missing values come last either way."""
        values = (self.ranks[name]() if name in self.ranks else self.columns[name])[self.ids]
        keys = values.astype(np.float64)
        return replace(self, ids=self.ids[np.argsort(-keys if descending else keys, kind="stable")])


def cells(line: QRectF, widths: Mapping[str, int]) -> Iterator[tuple[str, QRectF]]:
    x = line.left()
    for name, width in widths.items():
        yield name, QRectF(x, line.top(), width, line.height())
        x += width


def draw_share(painter: QPainter, rect: QRectF, share: float) -> None:
    """A bar for a value from 0 to 1, pale enough to write on."""
    if np.isnan(share):
        return
    track = QRectF(rect.left(), round(rect.center().y() - HEIGHT / 2), rect.width(), HEIGHT)
    for part, alpha in ((1.0, 18), (share, 70)):
        with smooth(painter, QRectF(track.left(), track.top(), track.width() * part, HEIGHT)):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("accent", alpha))
            painter.drawRoundedRect(track, 3, 3)


def draw_icon(painter: QPainter, rect: QRectF, name: str, role: str) -> None:
    box = QRectF(0, 0, 16, 16)
    box.moveCenter(rect.center())
    theme.icon(name, role).paint(painter, box.toRect())
