"""Mines over a list of k, and shows how many patterns each combination of thresholds leaves."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLineEdit

from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.gui.state import State
from episode_studio.gui.state.listed import Listed
from episode_studio.gui.tabs.analysis_tab import AnalysisTab
from episode_studio.gui.tabs.episodes.sweep_plot import SweepPlot, line_colour
from episode_studio.gui.widgets import Footer, bar, described, text_label
from episode_studio.gui.widgets.grid.findings import FindingRows
from episode_studio.gui.widgets.grid.view import NO_IDS
from episode_studio.gui.widgets.paint import draw_dot

_AROUND = "around the present k"
_KEY = "From conf on, a column counts the maximal patterns among those that pass its thresholds."
# A comma is a decimal one in a list with semicolons, or after a lone 0.
_SPACES = r"\s+(?=[0-9.])"
_COMMAS = r"(?<!^0)(?<!\s0),|,(?![0-9])"


def split_ks(text: str) -> list[str]:
    """`1s, 2s`, `1 s 2 s`, `0.1,0.2` and `0,1; 0,2` are each two values."""
    parts = text.split(";") if ";" in text else re.split(f"{_SPACES}|{_COMMAS}", text)
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


@dataclass(frozen=True, eq=False, kw_only=True)
class _SweepRows(FindingRows):
    """Each count has a dot in the colour of its line, so the table is the plot's legend."""

    def heading(self, name: str) -> tuple[str, str]:
        parts = super().heading(name)[0].split("+")
        return "+".join(parts[:-1] or parts), "+" + parts[-1] if parts[1:] else ""

    def widest_text(self, name: str) -> str:
        return "0" + super().widest_text(name)

    def draw_cell(self, painter: QPainter, rect: QRectF, row: int, name: str) -> None:
        if name in self.columns:
            colour = line_colour(list(self.columns).index(name))
            draw_dot(painter, rect.adjusted(rect.width() - 14, 0, 0, 0).center(), 3, colour)
            rect = rect.adjusted(0, 0, -8, 0)
        super().draw_cell(painter, rect, row, name)


class SweepView(AnalysisTab):
    analysis = "sweep"
    question = "Press Sweep to mine once for each k, and see how the number of patterns grows."
    row_title = "Gap, k"
    runs_unasked = False

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.ks = described(QLineEdit(), "Values of k", "The largest gaps to try, with commas.")
        self._key = bar(Footer(_KEY))
        self.plot = described(SweepPlot(), "Plot of the sweep", "Click a k to mine with it.")
        described(self.start, "Sweep", "Mine once for each k.").setText("Sweep")
        self.controls.addWidget(text_label("Largest gaps, k", "muted"))
        self.controls.addWidget(self.ks, 1)
        self.panes.addWidget(self.plot)
        self.panes.setSizes([6_000, 4_000])
        self.column.addWidget(self._key)
        self.setFocusProxy(self.ks)
        self.ks.textEdited.connect(self._read_ks)
        self.ks.returnPressed.connect(self.run)
        self.plot.clicked.connect(self._mine_with)

    def show_parameters(self) -> None:
        ks, sweep, result = self.parameters.k, self.findings, self.state.episodes.result
        if self._typed() != ks:
            self.ks.setText(("; " if "," in "".join(ks) else ", ").join(ks))
        self.ks.setPlaceholderText(", ".join(sweep.parameters.k if sweep else [_AROUND]))
        rows = NO_IDS
        if sweep and result:
            rows = np.flatnonzero(sweep.title_ranks() == result.resolved.k).astype(np.int32)
        self.plot.show_sweep(sweep, next(map(int, rows), None))
        self.grid.set_chosen(rows)
        self._key.setVisible(bool(sweep) and len(sweep.columns) > 2)

    def make_rows(self, listed: Listed) -> FindingRows:
        return _SweepRows.of(listed, self.row_title, self.state.project.marks)

    def select_rows(self, rows: Longs) -> None:
        if len(rows) == 1:
            self._mine_with(int(rows[0]))

    def chosen_rows(self) -> Longs:
        return np.empty(0, np.int64)  # the marked row is the k in use

    def _typed(self) -> tuple[str, ...]:
        ks, log = split_ks(self.ks.text()), self.state.log
        with suppress(InputError):  # the sweep says what is wrong
            ks = sorted(ks, key=log.clock.ticks_in) if log else ks
        return tuple(ks)

    def _read_ks(self) -> None:
        self.set_parameters(k=self._typed())

    def _mine_with(self, row: int) -> None:
        self.state.work.change("search", k=self.findings.parameters.k[row])
        self.state.episodes.mine()
