"""The rows of a table, kept as arrays: only a row that is on screen becomes a pattern or a rule."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from polars import DataFrame
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from episode_studio.events.log import EventLog
from episode_studio.gui import theme
from episode_studio.gui.widgets.chips import HEIGHT, READABLE, Chip, chips_of, draw_chips
from episode_studio.gui.widgets.paint import RIGHT, draw_text, smooth
from episode_studio.model.columns import COLUMNS, MISSING, Column
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import Pattern, Rule
from episode_studio.model.settings import SIGNIFICANCE_LEVEL

ITEM, STAR = "item", "star"  # the columns that hold no number

Array = NDArray[Any]
Item = Pattern | Rule | str

_SHARES = ("index", "percent")
_WIDEST = {"index": "0.000", "percent": "100%", "p": "<0.001"}
_DIMMED = 0.58


@dataclass(frozen=True, eq=False)
class Rows:
    """A row is known by its id, which indexes `columns` whatever the order of the rows.

    To draw a row otherwise, override `item_chips` or `draw_cell`, and for more columns `drawn`.
    """

    log: EventLog
    title: str  # of the column of patterns or rules
    ids: Array
    item: Callable[[int], Item]
    columns: Mapping[str, Array]
    marks: Marks | None = None  # with them, the first column holds stars
    declared: Mapping[str, Column] = field(default_factory=lambda: COLUMNS)
    places: Array | None = None  # by id, its index into `columns`, if that is not the id itself
    label_width: float = READABLE  # to which long labels may be cut, to save lines

    @staticmethod
    def of_table(
        log: EventLog, title: str, items: Sequence[Item], table: DataFrame, shown: Sequence[Column]
    ) -> Rows:
        columns = {each.name: table[each.name].cast(float).to_numpy() for each in shown}
        declared = {each.name: each for each in shown}
        return Rows(log, title, np.arange(len(items)), items.__getitem__, columns, None, declared)

    @property
    def drawn(self) -> Mapping[str, int]:
        """The further columns that `draw_cell` paints, by heading, with their widths."""
        return {}

    @property
    def lesser(self) -> tuple[str, ...]:
        """The columns that give way to long patterns, in turn. The inspector has them too."""
        return ("size", "expected", "conf_b", "coh") if "size" in self.columns else ()

    def spare_room(self, name: str) -> int:
        """By how much a column of pictures would be wider, if the patterns leave room."""
        return 0

    @property
    def names(self) -> tuple[str, ...]:
        numbers = (name for name in self.columns if name in self.declared)
        return (*([] if self.marks is None else [STAR]), ITEM, *numbers, *self.drawn)

    def heading(self, name: str) -> tuple[str, str]:
        """Plain words, and beneath them the symbol if that says something else."""
        if name not in self.declared:
            return {ITEM: self.title, STAR: "★"}.get(name, name), ""
        column = self.declared[name]
        if name in COLUMNS and column.full_title != column.title:
            return column.title.split()[0], name
        first, _, rest = column.title.partition(" ")
        return first, rest

    def full_heading(self, name: str) -> str:
        if name in self.declared:
            return self.declared[name].full_title
        return {ITEM: self.title, STAR: "Starred"}.get(name, name)

    def heading_tip(self, name: str) -> str:
        column = self.declared.get(name)
        return "" if column is None else f"{column.full_title}\n{column.meaning}"

    def widest_text(self, name: str) -> str:
        """No cell of this column of numbers is wider."""
        column = self.declared[name]
        if column.form == "duration" and (self.log.clock.unit or not len(self.columns[name])):
            return "88.8 min"
        if column.form in _WIDEST:
            return _WIDEST[column.form]
        values, least = self.columns[name], 0.01
        if column.form == "number":
            least = np.fmin.reduce(values, None, np.float64, where=values > 0, initial=0.1)
        largest = min(float(np.fmax.reduce(values, initial=0)), 1e12)
        longest = largest, 8.88 * 10 ** np.floor(np.log10(least))
        texts = (column.text({name: value}, self.log.clock) for value in longest)
        return "> " * bool(column.is_bound_without) + max(texts, key=len)

    def value(self, key: int, name: str) -> float:
        return float(self.columns[name][key if self.places is None else self.places[key]])

    def pattern(self, key: int) -> Pattern | None:
        """What takes the row's star."""
        item = self.item(key)
        return None if isinstance(item, str) else item.whole if isinstance(item, Rule) else item

    def chips(self, key: int) -> list[Chip]:
        names = self.marks.names if self.marks else None
        name = names.get(pattern) if names and (pattern := self.pattern(key)) else None
        return [*([Chip(f"{name}:")] if name else []), *self.item_chips(key)]

    def item_chips(self, key: int) -> list[Chip]:
        return chips_of(self.item(key))

    def is_dimmed(self, key: int) -> bool:
        """Whether chance explains the row."""
        return "p" in self.columns and self.value(key, "p") > SIGNIFICANCE_LEVEL

    def text(self, row: int, name: str) -> str:
        key = int(self.ids[row])
        if name == STAR:
            stars = self.marks and self.marks.stars
            return "starred" if stars and self.pattern(key) in stars else ""
        if name not in self.declared:
            return str(self.item(key)) if name == ITEM else ""
        column = self.declared[name]
        read = (each for each in (name, column.is_bound_without or "") if each in self.columns)
        return column.text({each: self.value(key, each) for each in read}, self.log.clock)

    def tip(self, row: int) -> str:
        texts = {name: self.text(row, name) for name in self.names if name in self.declared}
        values = [f"{self.full_heading(name)}: {text}" for name, text in texts.items() if text]
        verdict = ["Chance alone can explain it."] * self.is_dimmed(int(self.ids[row]))
        return "\n".join([self.text(row, ITEM), *values, *verdict])

    def draw_row(
        self, painter: QPainter, line: QRectF, row: int, widths: Mapping[str, int]
    ) -> None:
        painter.setOpacity(_DIMMED if self.is_dimmed(int(self.ids[row])) else 1)
        due = painter.clipBoundingRect() if painter.hasClipping() else line
        for name, cell in cells(line, widths):
            if cell.intersects(due):
                self.draw_cell(painter, cell, row, name)
        painter.setOpacity(1)

    def draw_cell(self, painter: QPainter, rect: QRectF, row: int, name: str) -> None:
        key = int(self.ids[row])
        if name == ITEM:
            draw_chips(painter, rect.adjusted(4, 0, -2, 0), self.log, self.chips(key))
        elif name == STAR:
            look = ("star", "star") if self.text(row, name) else ("star-outline", "disabled")
            draw_icon(painter, rect.adjusted(3, 0, 0, 0), *look)
        elif name in self.declared:
            if self.declared[name].form in _SHARES:
                draw_share(painter, rect.adjusted(3, 0, -3, 0), self.value(key, name))
            text = self.text(row, name)
            role = "muted" if text == MISSING or name in ("size", "expected") else "text"
            draw_text(painter, rect.adjusted(0, 0, -6, 0), text, role, RIGHT)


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
    with smooth(painter):
        painter.setPen(Qt.PenStyle.NoPen)
        for part, alpha in ((1.0, 18), (share, 70)):
            filled = track.adjusted(0, 0, (part - 1) * track.width(), 0)
            painter.setClipRect(filled, Qt.ClipOperation.IntersectClip)
            painter.setBrush(theme.colour("accent", alpha))
            painter.drawRoundedRect(track, 3, 3)


def draw_icon(painter: QPainter, rect: QRectF, name: str, role: str) -> None:
    box = QRectF(0, 0, 16, 16)
    box.moveCenter(rect.center())
    theme.icon(name, role).paint(painter, box.toRect())
