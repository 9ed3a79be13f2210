"""The Summary tab."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from episode_studio.events.arrays import Longs
from episode_studio.gui.inspector.view import Page
from episode_studio.gui.state import Selected, State
from episode_studio.gui.state.listed import Listed
from episode_studio.gui.state.overlay import NO_OVERLAY, Overlay
from episode_studio.gui.tabs.analysis_tab import AnalysisTab
from episode_studio.gui.tabs.summary.motif_page import MotifPage
from episode_studio.gui.tabs.summary.residue import ResiduePane
from episode_studio.gui.tabs.summary.rows import EPISODES, MotifEpisodes, MotifRows, series_of
from episode_studio.gui.widgets.fields import Switch
from episode_studio.gui.worker import Worker
from episode_studio.job import Job

if TYPE_CHECKING:
    from episode_studio.analyses.summary.findings import Summary
    from episode_studio.mining.result import Result

_MOTIFS = "motifs"


class SummaryTab(AnalysisTab):
    analysis = "summary"
    question = "What happens here? A few motifs that explain the log, each event counted once."
    row_title = "Motif"
    selects_first = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._episodes: MotifEpisodes | None = None
        self._sorted_for: tuple[object, object] = (None, None)  # the findings and the result's tree
        self._unfolded: frozenset[int] = frozenset()
        self._sorter = Worker(self)
        self.switch = Switch(
            {
                _MOTIFS: ("Motifs", "What explains the log"),
                "residue": ("Residue", "The events that no motif explains"),
            }
        )
        self.switch.set_value(_MOTIFS)
        self.residue = ResiduePane(state)
        self.residue.hide()
        self.panes.addWidget(self.residue)
        self.headline.parentWidget().layout().addWidget(self.switch)  # type: ignore[union-attr]
        self.page = MotifPage(state)
        tip = "The motif's labels, its commonest variants, and the occurrences that fit worst"
        self.pages.append(Page(self.page, "Motif", tip))

        self.switch.edited.connect(self._show_pane)
        self.grid.installEventFilter(self)
        self.grid.viewport().installEventFilter(self)
        state.episodes.result_changed.connect(self.invalidate)

    def refresh(self) -> None:
        super().refresh()
        self._sort_episodes()

    def make_rows(self, listed: Listed) -> MotifRows:
        rows = MotifRows.of(listed, self.row_title, self.state.project.marks)
        is_current = self._sorted_for == self._inputs(listed.run.findings)
        return rows.with_episodes(self._episodes if is_current else None, self._unfolded)

    def show_findings(self) -> None:
        self._unfolded = frozenset()
        self.switch.setVisible(bool(self.findings))
        self._show_pane(_MOTIFS)

    def selected(self, findings: Any, row: int, job: Job) -> Selected:
        item = super().selected(findings, row, job)
        values = {column: text for column, text in item.values.items() if column.name != "when"}
        return replace(item, values=values, colour=series_of(findings, row))

    def overlay(self, findings: Summary, job: Job) -> Overlay:
        if not findings.motifs:
            return NO_OVERLAY
        names = [str(motif.pattern) for motif in findings.motifs if not motif.is_burst]
        groups = np.minimum(findings.owners, len(names))
        names += ["Bursts of one label"] * (len(names) < len(findings))
        lanes = tuple(findings.log.label_names[label] for label in findings.lane_order)
        return Overlay(groups, tuple(names), lanes)

    def select_rows(self, rows: Longs) -> None:
        """Motifs or episodes, whichever was chosen last."""
        shown = self.grid.rows
        if not (len(rows) and isinstance(shown, MotifRows)):
            super().select_rows(rows)
        elif shown.is_episode(rows[-1]):
            rows = rows[rows >= len(shown.summary)]
            self.state.selection.select_nodes((rows - len(shown.summary)).astype(np.int32))
            self.grid.set_chosen(rows)
        else:
            super().select_rows(rows[rows < len(shown.summary)])

    def chosen_rows(self) -> Longs:
        rows = super().chosen_rows()
        return rows[rows < len(self.findings or ())]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        row = -1
        if isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.LeftButton:
            is_on_number = self.grid.name_at(event.position().x()) == EPISODES
            is_double = event.type() == QEvent.Type.MouseButtonDblClick
            if is_double or (is_on_number and event.type() == QEvent.Type.MouseButtonPress):
                row = self.grid.rowAt(int(event.position().y()))
        elif isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            row = self.grid.currentIndex().row() if event.type() == QEvent.Type.KeyPress else -1
        return row >= 0 and self._toggle(row)

    def _toggle(self, row: int) -> bool:
        shown, key = self.grid.rows, int(self.grid.ids[row])
        if not (isinstance(shown, MotifRows) and shown.episode_count(key)):
            return False
        self._unfolded ^= {key}
        self._show_again()
        self.grid.move_cursor(row, reveal=False)
        return True

    def _show_again(self) -> None:
        scrolled = self.grid.verticalScrollBar().value()
        self.invalidate()
        self.grid.verticalScrollBar().setValue(scrolled)

    def _show_pane(self, name: str) -> None:
        self.switch.set_value(name)
        self.grid.setVisible(name == _MOTIFS)
        self.residue.setVisible(name != _MOTIFS)
        self.residue.show_summary(None if name == _MOTIFS else self.findings)

    def _inputs(self, findings: object) -> tuple[object, object]:
        result = self.state.episodes.result
        return findings, None if result is None else result.tree

    def _sort_episodes(self) -> None:
        findings, result = self.findings, self.state.episodes.result
        if self._sorted_for != self._inputs(findings):
            self._sorted_for, self._episodes = self._inputs(findings), None
            self._sorter.cancel()
            if findings and result is not None and result.log is findings.log:
                self._sorter.run(partial(_by_motif, findings, result), self._take_episodes)

    def _take_episodes(self, episodes: MotifEpisodes) -> None:
        self._episodes = episodes
        self._show_again()


def _by_motif(summary: Summary, result: Result, job: Job) -> MotifEpisodes:
    # The miner is not loaded at start-up.
    from episode_studio.analyses.summary.episodes import NO_MOTIF, motifs_of_episodes

    rows, tree = motifs_of_episodes(summary.motifs, result, job), result.tree
    nodes = result.nodes[(tree.size[result.nodes] > 1) & (rows[result.nodes] != NO_MOTIF)]
    nodes = nodes[np.lexsort((-tree.count[nodes], -tree.size[nodes], rows[nodes]))]
    present, starts = np.unique(rows[nodes], return_index=True)
    return MotifEpisodes(
        result, dict(zip(present.tolist(), np.split(nodes, starts)[1:], strict=True))
    )
