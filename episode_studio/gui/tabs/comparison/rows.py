"""The table of differences, cut down to what fits beside the plot."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from episode_studio.gui.widgets.grid.findings import FindingRows
from episode_studio.gui.widgets.grid.rows import ITEM, STAR
from episode_studio.gui.widgets.paint import RIGHT, draw_text

CHANGE, INTERVAL = "Change", "95% interval"
_HEADINGS = {
    "rate_1": ("Rate", "side 1"),
    "rate_2": ("Rate", "side 2"),
    INTERVAL: ("Interval", "95%"),
    "p": ("p", ""),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class DifferenceRows(FindingRows):
    changes: list[str]  # by row of the findings

    @property
    def drawn(self) -> Mapping[str, int]:
        is_long = any("quicker on" in each for each in self.changes)
        return {CHANGE: 82 if is_long else 68, INTERVAL: 70}

    @property
    def names(self) -> tuple[str, ...]:
        stars = [] if self.marks is None else [STAR]
        return (*stars, ITEM, CHANGE, "rate_1", "rate_2", "ratio", INTERVAL, "p")

    @property
    def lesser(self) -> tuple[str, ...]:
        return INTERVAL, "p", "ratio"

    def heading(self, name: str) -> tuple[str, str]:
        return _HEADINGS.get(name) or super().heading(name)

    def text(self, row: int, name: str) -> str:
        key = int(self.ids[row])
        if name == CHANGE:
            return self.changes[key]
        if name == INTERVAL:
            low, high = (float(self.columns[end][key]) for end in ("low", "high"))
            if np.isnan(high):
                return f"> {_short(low, math.floor)}"
            return f"{_short(low, math.floor)}–{_short(high, math.ceil)}"
        return super().text(row, name)

    def tip(self, row: int) -> str:
        more = (f"{name}: {self.text(row, name)}" for name in self.drawn)
        return "\n".join([super().tip(row), *more])

    def draw_cell(self, painter: QPainter, rect: QRectF, row: int, name: str) -> None:
        if name == CHANGE:
            short = self.text(row, name).replace(" on side", " on").removesuffix(" frequent")
            draw_text(painter, rect.adjusted(0, 0, -4, 0), short, "text", RIGHT)
        elif name == INTERVAL:
            draw_text(painter, rect.adjusted(0, 0, -4, 0), self.text(row, name), align=RIGHT)
        else:
            super().draw_cell(painter, rect, row, name)


def _short(value: float, outwards: Callable[[float], int]) -> str:
    steps = 1 if value >= 10 else 10 if value >= 1 else 100
    return f"{outwards(value * steps) / steps:,g}"
