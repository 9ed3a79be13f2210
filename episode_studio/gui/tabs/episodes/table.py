"""The table of patterns, with its filters and stars."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker
from PySide6.QtGui import QPainter

from episode_studio.analyses.episodes import Episodes
from episode_studio.events.arrays import Longs
from episode_studio.gui.state import State
from episode_studio.gui.state.many_patterns import MOST_AS_OBJECTS
from episode_studio.gui.tabs.base import MinedView
from episode_studio.gui.tabs.episodes.by_motif import MotifBox
from episode_studio.gui.tabs.episodes.filter_bar import FilterBar
from episode_studio.gui.widgets import Footer, bar, described, icon_button, toggle_button
from episode_studio.gui.widgets.grid.findings import FindingRows, FindingsGrid
from episode_studio.gui.widgets.grid.view import NO_IDS
from episode_studio.model.columns import COLUMNS
from episode_studio.model.settings import Shape


class PatternTable(MinedView):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._is_picking = False
        self.filters = FilterBar(state)
        self.only_starred = toggle_button(
            "star-outline", "Starred", "List the starred patterns, also those no longer frequent."
        )
        self.grid = described(
            FindingsGrid(state, "episodes"),
            "Patterns",
            "Click a row to see where it occurs, with Ctrl or Shift for several. S stars them.",
        )
        self.summary, self.by_motif = Footer(), MotifBox(state)
        self.clear_filters = icon_button(
            "filter-remove-outline", "Clear the filters", "Empty all the filters of this row."
        )
        self.column.addWidget(
            bar(self.only_starred, self.filters, self.clear_filters, self.by_motif)
        )
        self.column.addWidget(self.grid, 1)
        self.column.addWidget(bar(self.summary))

        self.only_starred.toggled.connect(self._list_starred)
        self.clear_filters.clicked.connect(self.filters.clear)
        self.filters.problem_changed.connect(self._summarise)
        self.by_motif.changed.connect(self.invalidate)
        state.motif_wanted.connect(self.by_motif.choose)
        self.grid.fitted.connect(self._summarise)
        self.grid.picked.connect(self._select)
        state.selection.changed.connect(self._reveal_selection)
        state.selection.located.connect(self.grid.update_stripes)
        state.work.marks_changed.connect(self.invalidate)

    def restore_view(self, view: dict[str, Any]) -> None:
        self.by_motif.setCurrentIndex(view.get("by_motif") is True)

    def saved_view(self) -> dict[str, Any]:
        return {"by_motif": self.by_motif.is_on}

    def shown_rows(self) -> Longs | None:
        return self.grid.ids if self.by_motif.is_on else None

    def chosen_rows(self) -> Longs:
        return self.grid.chosen.astype(np.int64)

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        self.grid.paint_figure(painter, rect)

    def refresh(self) -> None:
        listed, project = self.episodes.listed, self.state.project
        is_starred = project.listing("episodes").starred
        with QSignalBlocker(self.only_starred):
            self.only_starred.setChecked(is_starred)
        self.only_starred.setEnabled(self.episodes.result is not None)
        for part in (self.filters, self.by_motif):
            part.setEnabled(self.episodes.result is not None and not is_starred)
        title = f"Starred {self.noun}" if is_starred else self.noun.capitalize()
        rows = None if listed is None else FindingRows.of(listed, title, project.marks)
        self.grid.show_findings(rows and self.by_motif.arranged(rows), self._why_empty(is_starred))
        self._mark_selection()
        self._summarise()

    def _why_empty(self, is_starred: bool) -> str:
        if is_starred and self.episodes.listed is not None:
            return "Nothing is starred. Go back to the whole table, and click a star or press S."
        reason = self.episodes.error or self.why_no_patterns() or self.episodes.why_empty
        return reason or f"No {self.noun} that passes belongs there. Choose another motif."

    def _list_starred(self, is_on: bool) -> None:
        self.state.work.change_listing("episodes", starred=is_on)

    def _summarise(self) -> None:
        problem = self.filters.problem
        self.clear_filters.setEnabled(bool(problem) or self.state.project.shape != Shape())
        self.summary.say(
            problem or " · ".join(self._summary_parts()), "danger" if problem else "muted"
        )

    def _summary_parts(self) -> Iterable[str]:
        episodes, project, listed = self.episodes, self.state.project, len(self.grid.ids)
        if (result := episodes.result) is None:
            return
        if self.only_starred.isChecked():
            yield f"{listed:,} starred"
            if others := len(project.marks.stars) - listed:
                yield f"{others:,} more under another kind of pattern"
        else:
            yield f"{episodes.passing:,} of {len(result):,} pass"
            if listed < episodes.passing:
                yield f"{listed:,} shown"
        if self.by_motif.status:
            yield self.by_motif.status
        if len(self.grid.chosen) > 1:
            yield f"{len(self.grid.chosen):,} selected"
        if not result.complete:
            quality = project.quality
            kept = "maximal" if quality.maximal else "closed" if quality.closed else ""
            yield f"{kept} among those found" if kept else "the search was cut short"
        if self.grid.folded:
            titles = (COLUMNS[name].title.lower() for name in self.grid.folded)
            yield f"widen to see {', '.join(titles)}"

    def _select(self, rows: Longs) -> None:
        if (listed := self.episodes.listed) is None:
            return
        self._is_picking = True
        if isinstance(findings := listed.run.findings, Episodes):
            self.state.selection.select_nodes(findings.nodes[rows])
        else:
            self.state.selection.select(filter(None, map(findings.pattern, rows.tolist())))
        self._is_picking = False

    def _mark_selection(self, reveal: bool = False) -> None:
        shown, selection = self.grid.rows, self.state.selection
        if not isinstance(shown, FindingRows) or selection.source or not selection:
            rows = NO_IDS
        elif isinstance(findings := shown.run.findings, Episodes):
            row_of = np.full(len(findings.result.tree), -1)
            row_of[findings.nodes] = np.arange(len(findings))
            rows = row_of[selection.nodes]
            rows = rows[rows >= 0]
        else:
            rows = findings.rows_of(selection.patterns[:MOST_AS_OBJECTS])[0]
        self.grid.set_chosen(rows, reveal=reveal)

    def _reveal_selection(self) -> None:
        if self.isVisible():
            if not self._is_picking:
                self._mark_selection(reveal=True)
            self._summarise()
        else:
            self.invalidate()
