"""Arranges the table of episodes by the motifs of the summary."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox

from episode_studio.analyses.episodes import Episodes
from episode_studio.analyses.summary.episodes import NO_MOTIF, motifs_of_episodes
from episode_studio.analyses.summary.findings import Summary
from episode_studio.drawing.titles import fitted
from episode_studio.events.arrays import Ints
from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.widgets import described, paint
from episode_studio.gui.widgets.grid.findings import FindingRows
from episode_studio.gui.worker import Worker
from episode_studio.model.columns import MISSING

_UNGROUPED, _GROUPED = -3, -2  # the other choices are a motif's row, or NO_MOTIF
_COLUMN = "Motif"


@dataclass(frozen=True, eq=False, kw_only=True)
class _MotifRows(FindingRows):
    motifs: Ints  # by row of the findings

    @property
    def drawn(self) -> dict[str, int]:
        return {_COLUMN: 48}

    def text(self, row: int, name: str) -> str:
        if name != _COLUMN:
            return super().text(row, name)
        motif = int(self.motifs[self.ids[row]])
        return MISSING if motif == NO_MOTIF else str(motif + 1)

    def draw_row(
        self, painter: QPainter, line: QRectF, row: int, widths: Mapping[str, int]
    ) -> None:
        super().draw_row(painter, line, row, widths)
        if row and self.motifs[self.ids[row]] != self.motifs[self.ids[row - 1]]:
            painter.fillRect(line.adjusted(0, 0, 0, 1 - line.height()), theme.colour("muted"))

    def draw_cell(self, painter: QPainter, rect: QRectF, row: int, name: str) -> None:
        if name != _COLUMN:
            super().draw_cell(painter, rect, row, name)
            return
        if (motif := int(self.motifs[self.ids[row]])) != NO_MOTIF:
            centre = QPointF(rect.left() + 16, rect.center().y())
            paint.draw_dot(painter, centre, 4, theme.series_colour(motif))
        paint.draw_text(
            painter, rect.adjusted(0, 0, -6, 0), self.text(row, name), "text", paint.RIGHT
        )


class MotifBox(QComboBox):
    changed = Signal()  # the choice, or what is known of the motifs

    def __init__(self, state: State) -> None:
        super().__init__(minimumContentsLength=10)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        described(self, "By motif", "Group the episodes by the summary's motif that holds them.")
        self._episodes, self._summary = state.episodes, state.analyses["summary"]
        self._worker = Worker(self)
        self._listed: Summary | None = None
        self._known: tuple[object, object] = (None, None)  # the summary and tree behind `_by_node`
        self._by_node: Ints | None = None
        self._list_motifs()
        self.currentIndexChanged.connect(self.changed)
        self._summary.changed.connect(self._follow_summary)

    @property
    def is_on(self) -> bool:
        return bool(self.currentData() != _UNGROUPED)

    @property
    def status(self) -> str:
        """Why the rows are not yet arranged."""
        if not self.is_on or self._by_node is not None:
            return ""
        return self._summary.failure or "sorting by motif…"

    def choose(self, motif: int | None) -> None:
        self.setCurrentIndex(0 if motif is None else self.findData(motif))

    def arranged(self, rows: FindingRows) -> FindingRows:
        """The rows as chosen or, until the motifs are known, as they are."""
        findings, choice = rows.run.findings, self.currentData()
        if not self.is_on or not isinstance(findings, Episodes):
            return rows
        self._summary.update()
        if self._known != (self._listed, findings.result.tree):
            self._known, self._by_node = (self._listed, findings.result.tree), None
            self._worker.cancel()
            if self._listed is not None:
                sorting = partial(motifs_of_episodes, self._listed.motifs, findings.result)
                self._worker.run(sorting, self._take)
        if self._by_node is None:
            return rows
        motifs = self._by_node[findings.nodes]
        if choice == _GROUPED:  # as an unsigned number, NO_MOTIF comes last
            ids = rows.ids[np.argsort(motifs[rows.ids].astype(np.uint16), kind="stable")]
        else:
            ids = rows.ids[motifs[rows.ids] == choice]
        return _MotifRows(**vars(replace(rows, ids=ids)), motifs=motifs)

    def _take(self, by_node: Ints) -> None:
        self._by_node = by_node
        self.changed.emit()

    def _follow_summary(self) -> None:
        listed = self._summary.listed
        summary = None if listed is None else listed.run.findings
        if summary is not self._listed:
            self._listed = summary if isinstance(summary, Summary) else None
            self._list_motifs()
            self.changed.emit()

    def _list_motifs(self) -> None:
        """A chosen motif means nothing in another summary, but the grouping stays."""
        was_on = self.count() > 0 and self.is_on
        with QSignalBlocker(self):
            self.clear()
            self.addItem("Not grouped", _UNGROUPED)
            self.addItem("By motif", _GROUPED)
            if self._listed is not None:
                for row, title in enumerate(self._listed.titles(np.arange(len(self._listed)))):
                    icon = paint.dot_icon(theme.series_colour(row))
                    self.addItem(icon, f"{row + 1}: {fitted(title, 70)}", row)
                self.addItem("In no motif", NO_MOTIF)
            self.setCurrentIndex(int(was_on))
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
