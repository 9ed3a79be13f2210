"""The Summary tab's rows: each motif drawn with its delays, and under it any of its episodes."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, cast

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from episode_studio.events.arrays import Ints
from episode_studio.gui import theme
from episode_studio.gui.widgets.chips import THEN, Chip, chips_of
from episode_studio.gui.widgets.grid.findings import FindingRows
from episode_studio.gui.widgets.grid.rows import ITEM, draw_icon
from episode_studio.gui.widgets.paint import RIGHT, draw_text
from episode_studio.model.pattern import Pattern

if TYPE_CHECKING:
    from episode_studio.analyses.summary.findings import Summary
    from episode_studio.analyses.summary.motif import Motif
    from episode_studio.mining.result import Result

EPISODES = "Episodes"
_WHEN = "when"
_INDENT = Chip("     ")
_BAR_WIDTH, _BARS_HEIGHT = 2, 16


def series_of(summary: Summary, row: int) -> int:
    """The number of a motif's colour. All bursts share one, so that the other motifs stand out."""
    is_burst = summary.motifs[row].is_burst
    return sum(not motif.is_burst for motif in summary.motifs) if is_burst else row


def motif_chips(motif: Motif) -> list[Chip]:
    labels = [
        Chip(name, True, f" · {remark}" if remark else "", bool(is_optional))
        for name, remark, is_optional in zip(
            motif.names, motif.remarks, motif.is_optional, strict=True
        )
    ]
    chips: list[Chip] = []
    for step, delay in zip(motif.by_step(labels), ["", *motif.delay_texts], strict=True):
        chips += [Chip(f"{THEN} {delay}".strip())] if chips else []
        chips += step if len(step) == 1 else [Chip("{"), *step, Chip("}")]
    return chips


@dataclass(frozen=True, eq=False)
class MotifEpisodes:
    result: Result
    nodes: Mapping[int, Ints]  # by the motif's row, the longest episodes first


@dataclass(frozen=True, eq=False, kw_only=True)
class MotifRows(FindingRows):
    """An id beyond the findings' rows stands for an episode: it is their number plus the node."""

    episodes: MotifEpisodes | None = None
    unfolded: Collection[int] = field(default_factory=frozenset)

    @property
    def summary(self) -> Summary:
        return cast("Summary", self.run.findings)

    def with_episodes(self, episodes: MotifEpisodes | None, unfolded: Collection[int]) -> MotifRows:
        columns = {name: each for name, each in self.columns.items() if name != "events"}
        if episodes is None:
            return replace(self, columns=columns)
        ids = [self.ids[:0]]
        for place, row in enumerate(self.ids.tolist()):
            ids.append(self.ids[place : place + 1])
            if row in unfolded and row in episodes.nodes:
                ids.append(episodes.nodes[row] + len(self.summary))
        return replace(
            self, ids=np.concatenate(ids), columns=columns, episodes=episodes, unfolded=unfolded
        )

    def is_episode(self, key: int) -> bool:
        return key >= len(self.summary)

    def episode_count(self, key: int) -> int:
        return 0 if self.episodes is None else len(self.episodes.nodes.get(key, ()))

    @property
    def drawn(self) -> Mapping[str, int]:
        return {EPISODES: 58}

    def heading_tip(self, name: str) -> str:
        if name == EPISODES:
            return "The frequent episodes that it accounts for. Click a number to unfold them."
        if name == _WHEN:
            return "Its occurrences over the log's time. Sorts by the middle one."
        return super().heading_tip(name)

    def widest_text(self, name: str) -> str:
        return "8" * 10 if name == _WHEN else super().widest_text(name)

    def pattern(self, key: int) -> Pattern | None:
        if self.episodes is not None and self.is_episode(key):
            return self.episodes.result.pattern(key - len(self.summary))
        return super().pattern(key)

    def chips(self, key: int) -> list[Chip]:
        pattern = cast(Pattern, self.pattern(key))
        name = self.marks.names.get(pattern) if self.marks else None
        named = [Chip(f"{name}:")] if name else []
        if self.is_episode(key):
            return [_INDENT, *named, *chips_of(pattern)]
        return [*named, *motif_chips(self.summary.motifs[key])]

    def text(self, row: int, name: str) -> str:
        key = int(self.ids[row])
        if name == EPISODES:
            return f"{count:,}" if (count := self.episode_count(key)) else ""
        if not self.is_episode(key):
            is_title = name == ITEM
            return self.summary.titles(np.array([key]))[0] if is_title else super().text(row, name)
        if name == "count" and self.episodes is not None:
            return f"{self.episodes.result.tree.count[key - len(self.summary)]:,}"
        if name == ITEM:
            return str(self.pattern(key))
        return "" if name in self.declared else super().text(row, name)

    def draw_cell(self, painter: QPainter, rect: QRectF, row: int, name: str) -> None:
        key = int(self.ids[row])
        if name == EPISODES:
            if text := self.text(row, name):
                arrow = "chevron-down" if key in self.unfolded else "chevron-right"
                draw_icon(
                    painter,
                    QRectF(rect.right() - 20, rect.top(), 18, rect.height()),
                    arrow,
                    "accent",
                )
                draw_text(painter, rect.adjusted(0, 0, -20, 0), text, "accent", RIGHT)
        elif self.is_episode(key) and name in self.declared:
            draw_text(painter, rect.adjusted(0, 0, -6, 0), self.text(row, name), "muted", RIGHT)
        elif name == _WHEN:
            self._draw_bars(painter, rect.adjusted(6, 0, -4, 0), key)
        else:
            super().draw_cell(painter, rect, row, name)

    def _draw_bars(self, painter: QPainter, rect: QRectF, key: int) -> None:
        counts = self.summary.motifs[key].over_time(max(int(rect.width() // _BAR_WIDTH), 1))
        left, ground = round(rect.left()), round(rect.center().y() + _BARS_HEIGHT / 2)
        painter.fillRect(QRectF(left, ground, len(counts) * _BAR_WIDTH, 1), theme.colour("border"))
        colour = theme.series_colour(series_of(self.summary, key))
        heights = np.maximum(np.rint(counts / counts.max() * _BARS_HEIGHT), 2)
        for index in np.flatnonzero(counts).tolist():
            bar = QRectF(left + index * _BAR_WIDTH, ground, _BAR_WIDTH, -heights[index])
            painter.fillRect(bar.normalized(), colour)
