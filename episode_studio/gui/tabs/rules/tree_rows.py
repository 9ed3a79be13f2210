"""The rows of the rule tree, as a grid shows them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from episode_studio.gui import theme
from episode_studio.gui.widgets.chips import IMPLIES, THEN, Chip, chips_of, draw_chips
from episode_studio.gui.widgets.grid.rows import ITEM, Rows
from episode_studio.gui.widgets.paint import pen, smooth
from episode_studio.mining.queries.rule_tree import Outline, Question, rule_at
from episode_studio.mining.result import Result
from episode_studio.model.pattern import Pattern, Rule

DELAY = "delay"
INDENT = 12
HANDLE_WIDTH = 18


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeRows(Rows):
    """Its ids are the rows of the outline."""

    result: Result
    outline: Outline
    backward: bool
    delays: dict[int, float | None]  # by node; filled in as they are worked out

    def is_dimmed(self, key: int) -> bool:
        return bool(self.result.is_at_chance[self.outline.node[key]])

    def text(self, row: int, name: str) -> str:
        if not self.outline.depth[row] and name not in (ITEM, self.result.count_name):
            return ""
        if name != DELAY:
            return super().text(row, name)
        if (node := int(self.outline.node[row])) not in self.delays:
            return "…"
        delay = self.delays[node]
        return "–" if delay is None else self.log.clock.duration_text(delay)

    def draw_row(
        self, painter: QPainter, line: QRectF, row: int, widths: Mapping[str, int]
    ) -> None:
        if not self.outline.depth[row]:  # a top has only a count, so its pattern takes the rest
            count = self.result.count_name
            widths = {ITEM: sum(widths.values()) - widths[count], count: widths[count]}
        super().draw_row(painter, line, row, widths)

    def draw_cell(self, painter: QPainter, rect: QRectF, row: int, name: str) -> None:
        if name != ITEM:
            super().draw_cell(painter, rect, row, name)
            return
        rect = rect.adjusted(INDENT * int(self.outline.depth[row]), 0, -2, 0)
        if self.outline.can_open[row]:
            x, y = rect.left() + 11, rect.center().y()
            is_open = self.outline.is_open[row]
            corners = ((-4, -2), (0, 2), (4, -2)) if is_open else ((-2, -4), (2, 0), (-2, 4))
            with smooth(painter):
                painter.setPen(pen(theme.colour("muted"), 1.3))
                painter.drawPolyline([QPointF(x + dx, y + dy) for dx, dy in corners])
        draw_chips(painter, rect.adjusted(HANDLE_WIDTH, 0, 0, 0), self.log, self._chips(row))

    def _chips(self, row: int) -> list[Chip]:
        """A top's whole pattern, or the one step that a rule adds to the row above it."""
        pattern = self.result.pattern(int(self.outline.node[row]))
        if not (depth := self.outline.depth[row]):
            return chips_of(pattern)
        step = chips_of(Pattern(pattern.kind, (pattern.steps[0 if self.backward else -1],)))
        arrow = Chip(IMPLIES if depth == 1 else THEN)
        return [*step, arrow] if self.backward else [arrow, *step]


def tree_rows(question: Question, outline: Outline, delays: dict[int, float | None]) -> TreeRows:
    result, backward = question.result, question.backward

    def item(row: int) -> Pattern | Rule:
        place = outline.place(row)
        return rule_at(question, place) if outline.depth[row] else result.pattern(place[0])

    counts = result.tree.count[outline.node]
    shares = np.where(outline.depth > 0, counts / result.tree.count[outline.top], np.nan)
    return TreeRows(
        result.log,
        "What leads to it" if backward else "What follows",
        np.arange(len(counts), dtype=np.int32),
        item,
        {"conf_b" if backward else "conf": shares, DELAY: np.empty(0), result.count_name: counts},
        result=result,
        outline=outline,
        backward=backward,
        delays=delays,
    )
