"""The Summary tab."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu, QSizePolicy

from episode_studio.gui.inspector.view import Page
from episode_studio.gui.state import Selected, State
from episode_studio.gui.state.listed import Listed
from episode_studio.gui.state.overlay import NO_OVERLAY, Overlay
from episode_studio.gui.tabs.analysis_tab import AnalysisTab
from episode_studio.gui.tabs.summary.motif_page import MotifPage
from episode_studio.gui.tabs.summary.residue import ResiduePane
from episode_studio.gui.tabs.summary.rows import EPISODES, MotifRows, notation, series_of
from episode_studio.gui.widgets.fields import Switch
from episode_studio.gui.widgets.grid.rows import ITEM
from episode_studio.job import Job

if TYPE_CHECKING:
    from episode_studio.analyses.summary.findings import Summary

_MOTIFS = "motifs"
_UNFOLDS_AT = {EPISODES: QEvent.Type.MouseButtonPress, ITEM: QEvent.Type.MouseButtonDblClick}


class SummaryTab(AnalysisTab):
    analysis = "summary"
    question = "What happens here? A few motifs that explain the log, each event counted once."
    row_title = "Motif"
    selects_first = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.switch = Switch(
            {
                _MOTIFS: ("Motifs", "What explains the log"),
                "residue": ("Residue", "The events that no motif explains"),
            }
        )
        self.switch.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.residue = ResiduePane(state)
        self.residue.hide()
        self.panes.addWidget(self.residue)
        self.headline_row.addWidget(self.switch)
        self.page = MotifPage(state)
        tip = "The motif's labels, its commonest variants, and the occurrences that fit worst"
        self.pages.append(Page(self.page, "Motif", tip))

        self.switch.edited.connect(self._show_pane)
        self.switch.edited.connect(self.invalidate)
        self.grid.installEventFilter(self)
        self.grid.viewport().installEventFilter(self)
        self.grid.menu_opening.connect(self._offer_episodes)

    def make_rows(self, listed: Listed) -> MotifRows:
        return MotifRows.of(listed, self.row_title, self.state.project.marks)

    def show_findings(self) -> None:
        self.switch.setVisible(bool(self.findings))
        self._show_pane(_MOTIFS)

    def legend(self, findings: Summary) -> str:
        return notation(findings) if self.residue.isHidden() else ""

    def selected(self, findings: Any, row: int, job: Job) -> Selected:
        item = super().selected(findings, row, job)
        values = {column: text for column, text in item.values.items() if column.name != "when"}
        return replace(item, name=str(item.pattern), values=values, colour=series_of(findings, row))

    def overlay(self, findings: Summary, job: Job) -> Overlay:
        if not findings.motifs:
            return NO_OVERLAY
        names = [str(motif.pattern) for motif in findings.motifs if not motif.is_burst]
        groups = np.minimum(findings.owners, len(names))
        names += ["Bursts of one label"] * (len(names) < len(findings))
        lanes = tuple(findings.log.label_names[label] for label in findings.lane_order)
        return Overlay(groups, tuple(names), lanes)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A double click, a click on a row's arrow, or Enter unfolds a motif."""
        row, kind = -1, event.type()
        if isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.LeftButton:
            if _UNFOLDS_AT.get(self.grid.name_at(event.position().x()) or "") == kind:
                row = self.grid.rowAt(int(event.position().y()))
        elif isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            row = self.grid.currentIndex().row() if kind == QEvent.Type.KeyPress else -1
        if row >= 0:
            self.state.motif_wanted.emit(int(self.grid.ids[row]))
        return row >= 0

    def _offer_episodes(self, menu: QMenu) -> None:
        for row in self.chosen_rows()[:1].tolist():
            menu.addAction("Show its episodes", partial(self.state.motif_wanted.emit, row))

    def _show_pane(self, name: str) -> None:
        self.switch.set_value(name)
        self.grid.setVisible(name == _MOTIFS)
        self.residue.setVisible(name != _MOTIFS)
        self.residue.show_summary(None if name == _MOTIFS else self.findings)
