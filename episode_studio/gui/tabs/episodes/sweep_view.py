"""Mines over a list of k, and shows how many patterns each combination of thresholds leaves."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QLineEdit,
    QPushButton,
    QSplitter,
    QTableWidget,
    QTableWidgetItem,
)

from episode_studio.errors import InputError
from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.tabs.base import Footer, ResultView, bar, why_no_patterns
from episode_studio.gui.tabs.episodes.sweep_plot import Counts, SweepPlot, line_colour
from episode_studio.gui.widgets import described, text_label
from episode_studio.gui.widgets.columns import INDEXES
from episode_studio.gui.widgets.paint import dot_icon
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.model.settings import PAPER_QUALITY, Quality, Search

if TYPE_CHECKING:
    from episode_studio.events.log import EventLog

MOST_KS = 50
# A comma is a decimal one in a list with semicolons, or after a lone 0.
_SPACES = r"\s+(?=[0-9.])"
_COMMAS = r"(?<!^0)(?<!\s0),|,(?![0-9])"
_STYLE = """
QHeaderView, QTableCornerButton::section { background: palette(base); border: 0; }
QHeaderView::section:vertical { border: 0; padding: 0 0 0 8px; }
QHeaderView::section:horizontal { border: 0; padding: 3px 0 3px 6px; }
"""
_INVITATION = (
    "Press Sweep to mine once for each k above, and see how the number of patterns grows with it."
)


def split_ks(text: str) -> list[str]:
    """`1s, 2s`, `1 s 2 s`, `0.1,0.2` and `0,1; 0,2` are each two values."""
    parts = text.split(";") if ";" in text else re.split(f"{_SPACES}|{_COMMAS}", text)
    ks = list(dict.fromkeys(filter(None, map(str.strip, parts))))
    if len(ks) > MOST_KS:
        raise InputError(f"A sweep takes at most {MOST_KS} values of k.")
    return ks


class SweepView(ResultView):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._swept: tuple[Search, Quality] | None = None
        self._error = ""
        self._sweeper = Worker(self)
        self.ks = described(QLineEdit(), "Values of k", "The largest gaps to try, with commas.")
        self.start = described(QPushButton("Sweep"), "Sweep", "Mine once for each k, or stop.")
        self.table = described(
            QTableWidget(),
            "Patterns by k",
            "Below the first row, the maximal patterns among those that pass the named thresholds.",
        )
        self.table.setTabKeyNavigation(False)
        self.table.setShowGrid(False)
        self.table.setFrameShape(QFrame.Shape.NoFrame)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.table.verticalHeader().setMinimumSectionSize(18)
        self.table.verticalHeader().setDefaultSectionSize(22)
        self.table.setStyleSheet(_STYLE)
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        header.setMinimumSectionSize(40)
        self.plot = described(SweepPlot(), "Plot of the sweep", "Click a k to mine with it.")
        self.summary = Footer()
        self._panes = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._panes.addWidget(self.table)
        self._panes.addWidget(self.plot)
        self._panes.setStretchFactor(1, 1)
        self.controls = bar(text_label("Largest gaps, k", "muted"), self.ks, self.start)
        self.setFocusProxy(self.ks)
        self.column.addWidget(self.controls)
        self.column.addWidget(self._panes, 1)
        self.column.addWidget(bar(self.summary))

        self.start.clicked.connect(self._start_or_stop)
        self.ks.returnPressed.connect(self._sweep)
        self.table.cellClicked.connect(self._adopt_cell)
        self.table.cellActivated.connect(self._adopt_cell)
        header.sectionClicked.connect(self._adopt)
        self.plot.clicked.connect(self._adopt)
        self._sweeper.busy_changed.connect(self.invalidate)
        self._sweeper.progress.connect(self._show_progress)
        state.log_changed.connect(self._forget)
        state.search_changed.connect(self.invalidate)
        theme.signals.changed.connect(self.invalidate)

    def saved_view(self) -> dict[str, Any]:
        return {"ks": self.ks.text()} if self.ks.isModified() else {}

    def restore_view(self, view: dict[str, Any]) -> None:
        self.ks.setText(str(view.get("ks", "")))
        self.ks.setModified("ks" in view)
        self.invalidate()

    def refresh(self) -> None:
        result, counts = self.state.result, self.plot.counts
        self.controls.setEnabled(result is not None)
        self.start.setText("Stop" if self._sweeper.busy else "Sweep")
        if result is not None and counts is None and not self.ks.isModified():
            from episode_studio.mining.sweep import usual_ks

            self.ks.setText(", ".join(usual_ks(result)))
        self.plot.message = why_no_patterns(self.state) if result is None else _INVITATION
        self.plot.current = self._place_in_use()
        self.plot.refresh()
        self.table.setVisible(counts is not None)
        if counts is not None:
            self._fill_table(counts)
        self.summary.say(self._error or self._summary(), "danger" if self._error else "muted")

    def _settings(self) -> tuple[Search, Quality]:
        """What a sweep started now would hold fixed."""
        least: dict[str, Any] = {
            key: getattr(self.state.quality, key) or getattr(PAPER_QUALITY, key)
            for key in (f"min_{index}" for index in INDEXES)
        }
        return replace(self.state.search, k=None), Quality(**least)

    def _summary(self) -> str:
        if self._sweeper.busy:
            return "Sweeping…"
        if self._swept is None or (counts := self.plot.counts) is None:
            return ""
        if self._swept != self._settings():
            return "The settings have changed since this sweep. Press Sweep again."
        bounds = [
            f"{index} ≥ {getattr(self._swept[1], f'min_{index}'):g}"
            for index in INDEXES
            if None not in counts.lines[index]
        ]
        cut = "" if all(counts.complete) else "* cut short: among those found"
        return " · ".join(filter(None, ["Click a k to use it", ", ".join(bounds), cut]))

    def _place_in_use(self) -> int | None:
        result, counts = self.state.result, self.plot.counts
        if result is None or counts is None:
            return None
        ticks = [result.log.clock.ticks_in(k) for k in counts.ks]
        return ticks.index(result.plan.k) if result.plan.k in ticks else None

    def _fill_table(self, counts: Counts) -> None:
        table = self.table
        table.setColumnCount(len(counts.ks))
        table.setRowCount(len(counts.lines))
        marked = zip(counts.ks, counts.complete, strict=True)
        table.setHorizontalHeaderLabels([k + "*" * (not is_whole) for k, is_whole in marked])
        for row, (name, line) in enumerate(counts.lines.items()):
            heading = QTableWidgetItem(dot_icon(line_colour(row)), name)
            table.setVerticalHeaderItem(row, heading)
            for column, count in enumerate(line):
                cell = QTableWidgetItem("n/a" if count is None else f"{count:,}")
                cell.setTextAlignment(table.horizontalHeader().defaultAlignment())
                if count is None:
                    cell.setForeground(theme.colour("disabled"))
                    cell.setToolTip("Unavailable for this way of counting")
                if column == self.plot.current:
                    cell.setBackground(theme.colour("selection"))
                table.setItem(row, column, cell)

    def _start_or_stop(self) -> None:
        if self._sweeper.busy:
            self._sweeper.cancel()
        else:
            self._sweep()

    def _sweep(self) -> None:
        if self.state.log is not None:
            settings, self._error = self._settings(), ""
            work = partial(_sweep, self.state.log, *settings, self.ks.text())
            self._sweeper.run(work, partial(self._show, settings), self._refuse)

    def _show_progress(self, stage: str, fraction: float | None) -> None:
        self.summary.say(f"Sweeping: {stage}" + ("" if fraction is None else f" ({fraction:.0%})"))

    def _show(self, settings: tuple[Search, Quality], counts: Counts) -> None:
        self._swept, self.plot.counts = settings, counts
        self.refresh()
        self.table.resizeColumnsToContents()
        names = self.table.verticalHeader().sizeHint().width()
        wanted = names + self.table.horizontalHeader().length() + 14
        self._panes.setSizes([wanted, max(self.width() - wanted, 1)])

    def _refuse(self, error: InputError) -> None:
        self._error = str(error)
        self.refresh()

    def _forget(self) -> None:
        self._swept, self.plot.counts, self._error = None, None, ""
        self._sweeper.cancel()
        self.plot.refresh()
        self.invalidate()

    def _adopt_cell(self, _row: int, column: int) -> None:
        self._adopt(column)

    def _adopt(self, place: int) -> None:
        if self.plot.counts is not None:
            self.state.set_search(replace(self.state.search, k=self.plot.counts.ks[place]))
            self.state.mine()


def _sweep(log: EventLog, search: Search, quality: Quality, typed: str, job: Job) -> Counts:
    from episode_studio.mining.sweep import sweep

    ks = sorted(split_ks(typed), key=lambda k: log.clock.ticks_in(k, "Each k"))
    lines = sweep(log, search, ks, quality, job).to_dict(as_series=False)
    return Counts(ks=lines.pop("k"), complete=lines.pop("complete"), lines=lines)
