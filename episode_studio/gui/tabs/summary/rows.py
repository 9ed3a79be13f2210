"""The Summary tab's rows: each motif drawn with its delays, and when it occurs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from episode_studio.gui import theme
from episode_studio.gui.widgets.chips import THEN, Chip
from episode_studio.gui.widgets.grid.findings import FindingRows
from episode_studio.gui.widgets.grid.rows import ITEM, draw_icon

if TYPE_CHECKING:
    from episode_studio.analyses.summary.findings import Summary
    from episode_studio.analyses.summary.motif import Motif

EPISODES = "Episodes"
_WHEN = "when"
_LEFT_TO_THE_INSPECTOR = ("events", "span")
_MOST_LABELS_WITH_REMARKS = 6
_BAR_WIDTH, _BARS_HEIGHT = 2, 16


def series_of(summary: Summary, row: int) -> int:
    """The number of a motif's colour. All bursts share one, so that the other motifs stand out."""
    is_burst = summary.motifs[row].is_burst
    return sum(not motif.is_burst for motif in summary.motifs) if is_burst else row


def motif_chips(motif: Motif) -> list[Chip]:
    """An optional label is only outlined. Numbers on every label would drown a long motif."""
    is_short = len(motif.labels) <= _MOST_LABELS_WITH_REMARKS
    remarks = [f" ({each})" if each else "" for each in motif.remarks]
    suffixes = remarks if is_short else ["+" * each for each in motif.is_repeating.tolist()]
    labels = [
        Chip(name, True, suffix, is_optional)
        for name, suffix, is_optional in zip(
            motif.names, suffixes, motif.is_optional.tolist(), strict=True
        )
    ]
    chips: list[Chip] = []
    for step, delay in zip(motif.by_step(labels), ["", *motif.delay_texts], strict=True):
        chips += [Chip(THEN, suffix=delay)] if chips else []
        chips += step if len(step) == 1 else [Chip("{"), *step, Chip("}")]
    return chips


def notation(summary: Summary) -> str:
    """How to read the marks that these motifs are drawn with."""
    chips = [chip for motif in summary.motifs for chip in motif_chips(motif)]
    repeats = [mark for mark in "×+" if any(mark in c.suffix for c in chips if c.is_label)]
    marks = {
        "over an arrow: typical delay": any(chip.suffix for chip in chips if chip.is_arrow),
        "{ }: together": Chip("{") in chips,
        "outlined: optional": any(chip.is_faint for chip in chips),
        f"{' or '.join(repeats)}: the label repeats": bool(repeats),
    }
    return "  ·  ".join(text for text, is_used in marks.items() if is_used)


@dataclass(frozen=True, eq=False, kw_only=True)
class MotifRows(FindingRows):
    label_width: float = 300  # motifs are few, and can take more lines

    @property
    def summary(self) -> Summary:
        return cast("Summary", self.run.findings)

    @property
    def names(self) -> tuple[str, ...]:
        has_no_time = self.log.clock.is_order and self.log.case_count > 1
        left_out = _LEFT_TO_THE_INSPECTOR + (_WHEN,) * has_no_time
        return tuple(name for name in super().names if name not in left_out)

    @property
    def lesser(self) -> tuple[str, ...]:
        return ("active",)

    def spare_room(self, name: str) -> int:
        are_short = all(len(motif.labels) <= 4 for motif in self.summary.motifs)
        return 160 if name == _WHEN and are_short else 0

    @property
    def drawn(self) -> Mapping[str, int]:
        return {EPISODES: 24}

    def heading(self, name: str) -> tuple[str, str]:
        return ("", "") if name == EPISODES else super().heading(name)

    def heading_tip(self, name: str) -> str:
        if name == _WHEN:
            return "Its occurrences over the log's time. Sorts by the middle one."
        return super().heading_tip(name)

    def widest_text(self, name: str) -> str:
        return "8" * 9 if name == _WHEN else super().widest_text(name)

    def item_chips(self, key: int) -> list[Chip]:
        return motif_chips(self.summary.motifs[key])

    def text(self, row: int, name: str) -> str:
        if name == ITEM:
            return str(self.summary.titles(self.ids[row : row + 1])[0])
        return super().text(row, name)

    def tip(self, row: int) -> str:
        return f"{super().tip(row)}\nDouble-click, or click the arrow, for its frequent episodes."

    def draw_cell(self, painter: QPainter, rect: QRectF, row: int, name: str) -> None:
        if name == EPISODES:
            draw_icon(painter, rect, "chevron-right", "accent")
        elif name == _WHEN:
            self._draw_bars(painter, rect.adjusted(6, 0, -4, 0), int(self.ids[row]))
        else:
            super().draw_cell(painter, rect, row, name)

    def _draw_bars(self, painter: QPainter, rect: QRectF, key: int) -> None:
        counts = self.summary.motifs[key].over_time(max(int(rect.width() // _BAR_WIDTH), 1))
        left, ground = round(rect.left()), round(rect.center().y() + _BARS_HEIGHT / 2)
        painter.fillRect(QRectF(left, ground, len(counts) * _BAR_WIDTH, 1), theme.colour("border"))
        series = series_of(self.summary, key)
        has_own = series < theme.SERIES_COUNT  # as in the timeline
        colour = theme.series_colour(series) if has_own else theme.colour("muted")
        heights = np.maximum(np.rint(counts / max(counts.max(), 1) * _BARS_HEIGHT), 2)
        for index in np.flatnonzero(counts).tolist():
            bar = QRectF(left + index * _BAR_WIDTH, ground, _BAR_WIDTH, -heights[index])
            painter.fillRect(bar.normalized(), colour)
