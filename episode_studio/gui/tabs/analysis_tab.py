"""The shape of a tab for an analysis."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from episode_studio.analyses.base import Findings
from episode_studio.events.arrays import Longs
from episode_studio.gui.app.figures import Figure
from episode_studio.gui.inspector.view import Page
from episode_studio.gui.state import MOST_HIGHLIGHTED, Selected, State
from episode_studio.gui.state.listed import Listed
from episode_studio.gui.state.overlay import NO_OVERLAY, Overlay
from episode_studio.gui.tabs.base import View
from episode_studio.gui.widgets import (
    Footer,
    bar,
    column_in,
    described,
    empty_state,
    push_button,
    row_in,
    set_role,
    text_label,
    toggle_button,
)
from episode_studio.gui.widgets.grid.findings import FindingRows, FindingsGrid
from episode_studio.gui.widgets.grid.view import NO_IDS
from episode_studio.gui.widgets.paint import draw_message
from episode_studio.gui.widgets.progress import Progress
from episode_studio.gui.worker import Worker
from episode_studio.job import Job

_STALE = "These findings are from the earlier settings."


class AnalysisTab(View):
    """Runs its analysis while it is shown, and lists the rows. The parameters are undoable and
    saved; sorting, stars, export, copying and the selection need no code in a subclass.

    A subclass sets the attributes below, puts widgets in `controls` and perhaps a plot in
    `panes`, and overrides what it needs of the methods under "Hooks".
    """

    analysis: str  # its name in `ANALYSES`
    question: str  # one sentence for the empty tab: what it answers
    row_title: str  # heads the first column
    selects_first = False  # whether new findings arrive with their first row selected
    plots_without_rows = False  # whether its plot has something to show if no row stands out
    runs_unasked = True  # or else only at a press of the button

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.model = state.analyses[self.analysis]
        self.pages: list[Page] = []  # for the inspector, while rows of this tab are selected
        self._shown: Findings | None = None
        self._last_chosen: Longs | None = None  # selected again when the user comes back
        self._overlay, self._overlayer = NO_OVERLAY, Worker(self)
        self.headline, self.notices = text_label(wrap=True), Footer(lines=2)
        self.message = empty_state()
        self.headline.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.start = push_button("Run", "Run this analysis with the present settings", "primary")
        self.only_starred = toggle_button("star-outline", "Starred", "List only the starred rows.")
        self.progress = Progress(self.model.worker, self.model.stop, "Stop")
        tip = "Click a row to see where it occurs, with Ctrl or Shift for several."
        self.grid = described(FindingsGrid(state, self.analysis), self.row_title, tip)
        self.panes = QSplitter(childrenCollapsible=False, handleWidth=1)
        self.panes.addWidget(self.grid)
        self._lay_out()

        self.start.clicked.connect(self.run)
        self.only_starred.toggled.connect(self._list_starred)
        self.grid.picked.connect(self.select_rows)
        self.model.changed.connect(self.invalidate)
        state.selection.changed.connect(self._follow_selection)
        state.selection.located.connect(self.grid.update_stripes)
        state.log_changed.connect(self._forget)
        for signal in (
            state.work.analyses_changed,
            state.work.marks_changed,
            state.prepared.worker.busy_changed,
            state.episodes.shown_changed,
        ):
            signal.connect(self._follow_settings)

    # For subclasses to use

    @property
    def parameters(self) -> Any:
        """As the user set them. With the suggestions filled in, they are `findings.parameters`."""
        return self.state.project.parameters(self.analysis)

    @property
    def findings(self) -> Any:
        """Those on show, or None."""
        return self._shown

    def set_parameters(self, **changes: Any) -> None:
        self.state.work.change_parameters(self.analysis, **changes)

    def run(self) -> None:
        self.model.update(again=True)

    def select_rows(self, rows: Longs) -> None:
        """Rows of the findings: for the timeline, the inspector, stars and exports."""
        findings, keys = self._shown, [int(row) for row in rows]
        if findings is None or not keys:
            self.state.selection.clear()
            return
        self._last_chosen = np.array(keys)
        self.grid.set_chosen(self._last_chosen, reveal=True)
        patterns = filter(None, map(findings.pattern, keys))
        first_few = keys[:MOST_HIGHLIGHTED]
        self.state.selection.show(
            self.analysis,
            lambda job: [self.selected(findings, n, job) for n in first_few],
            patterns,
        )

    # Hooks

    def first_step(self) -> str:
        """What the user must do before the analysis can run, if anything."""
        return ""

    def show_parameters(self) -> None:
        """Make the controls show `parameters`. Called often, also after an undo or a new log."""

    def show_findings(self) -> None:
        """`findings` has become another, or None: redraw any plot."""

    def legend(self, findings: Any) -> str:
        """How to read what is drawn. It follows the notices."""
        return ""

    def make_rows(self, listed: Listed) -> FindingRows:
        """Return a subclass's `of` to draw the rows otherwise."""
        return FindingRows.of(listed, self.row_title, self.state.project.marks)

    def selected(self, findings: Any, row: int, job: Job) -> Selected:
        """In a worker. The occurrences must point into the state's log."""
        rows, found = np.array([row]), findings.occurrences(row, job)
        pattern, log = findings.pattern(row), findings.log
        numbers = findings.frame(rows).row(0, named=True)
        if pattern is not None:
            steps = pattern.steps
        else:
            labels = (log.labels[found.events[found.steps == n]] for n in np.unique(found.steps))
            steps = tuple(tuple(log.label_names[n] for n in np.unique(each)) for each in labels)
        values = {column: column.text(numbers, log.clock) for column in findings.columns}
        title, sentence = findings.titles(rows)[0], findings.sentence(row, job)
        return Selected(title, found, steps, pattern, sentence, values)

    def overlay(self, findings: Any, job: Job) -> Overlay:
        """In a worker: what lies over the timeline while this tab is on show."""
        return NO_OVERLAY

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        """The last of the panes that can paint a figure; at the least, the table."""
        if self.panes.isHidden():
            draw_message(painter, rect, self.message.text())
            return
        for place in reversed(range(self.panes.count())):
            if isinstance(pane := self.panes.widget(place), Figure):
                pane.paint_figure(painter, rect)
                return

    # The rest is the same for all

    def chosen_rows(self) -> Longs:
        return self.grid.chosen.astype(np.int64)

    def refresh(self) -> None:
        model, step = self.model, self.first_step() if self.state.log else ""
        if self.state.log is not None and not step and (self.runs_unasked or model.is_current):
            with QSignalBlocker(model):
                model.update()
        elif step:
            model.worker.cancel()
        listed = None if step else model.listed
        is_working = model.worker.busy or (model.is_waiting and self.state.episodes.is_working)
        can_start = not (step or is_working or model.is_waiting or model.is_current)
        self._controls.setEnabled(self.state.log is not None)
        self.start.setVisible(can_start and not (model.failure and self.runs_unasked))
        with QSignalBlocker(self.only_starred):
            self.only_starred.setChecked(self.state.project.listing(self.analysis).starred)
        rows = None if listed is None else self.make_rows(listed)
        self.only_starred.setVisible(self.only_starred.isChecked() or bool(rows and rows.marks))
        self.grid.show_findings(rows)
        self._say(listed, step or model.failure or "Working…" * is_working)
        self._take(None if listed is None else listed.run.findings)
        self.show_parameters()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.state.overlay.show(self._overlay)
        if not event.spontaneous() and self.state.log is not None and self.first_step():
            self.state.selection.clear()  # another tab's row would pass for this one's answer
        self._select_first()

    def hideEvent(self, event: QHideEvent) -> None:
        # The overlay stays if it is the whole window, or all the tabs, that went out of sight.
        if self.isHidden() and self.state.overlay.current is self._overlay:
            self.state.overlay.show(NO_OVERLAY)

    def _lay_out(self) -> None:
        self._controls = QWidget()
        self.controls = row_in(self._controls)
        top = QWidget()
        self.headline_row = row_in(top, margins=(8, 3, 8, 3))  # a subclass may add to it
        for widget in (self.headline, self.progress, self.only_starred):
            self.headline_row.addWidget(widget)
        self.headline.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._settings = bar(self._controls, self.start)
        self._empty = QWidget()
        column_in(self._empty).addWidget(self.message, alignment=Qt.AlignmentFlag.AlignVCenter)
        self._footer = bar(self.notices)
        for part in (self._settings, top, self.panes, self._empty, self._footer):
            self.column.addWidget(part, part in (self.panes, self._empty))

    def _say(self, listed: Listed | None, status: str) -> None:
        headline = "" if listed is None else listed.run.headline()
        notices = "" if listed is None else " ".join(listed.run.findings.notices)
        has_rows = listed is not None and (len(listed.run) > 0 or self.plots_without_rows)
        is_stale = listed is not None and not self.model.is_current
        self.headline.setText(_STALE if is_stale else headline * has_rows)
        set_role(self.headline, "warning" if is_stale else "")
        waiting = self.model.first_look or self.question, status
        lines = waiting if listed is None else (headline, notices)
        self.message.setText("\n\n".join(filter(None, lines)))
        has_failed = self.model.failure and not self.first_step()
        set_role(self.message, "danger" if has_failed else "")
        legend = self.legend(listed.run.findings) if listed is not None and has_rows else ""
        self.notices.say(f"{notices} {legend}".strip())
        self._footer.setVisible(has_rows and bool(self.notices.text()))
        self._settings.setVisible(self.controls.count() > 0 or not self.start.isHidden())
        self.panes.setVisible(has_rows)
        self._empty.setVisible(not has_rows)

    def _take(self, findings: Findings | None) -> None:
        if findings is self._shown:
            return
        self._shown, self._last_chosen = findings, None
        self._overlayer.cancel()
        if findings is None:
            self._lay_over(NO_OVERLAY)
        else:
            self._overlayer.run(partial(self.overlay, findings), self._lay_over)
        if self.state.selection.source == self.analysis:
            self.state.selection.clear()
        self.show_findings()
        self._select_first()

    def _select_first(self) -> None:
        is_elsewhere = self.state.selection.source != self.analysis
        if self.selects_first and is_elsewhere and self.isVisible() and len(self.grid.ids):
            self.select_rows(self.grid.ids[:1] if self._last_chosen is None else self._last_chosen)

    def _lay_over(self, overlay: Overlay) -> None:
        self._overlay = overlay
        if self.isVisible():
            self.state.overlay.show(overlay)

    def _forget(self) -> None:
        self.grid.show_findings(None)
        self._take(None)

    def _follow_settings(self, *_: object) -> None:
        self.invalidate()

    def _follow_selection(self) -> None:
        if self.state.selection.source != self.analysis:
            self.grid.set_chosen(NO_IDS)

    def _list_starred(self, is_on: bool) -> None:
        self.state.work.change_listing(self.analysis, starred=is_on)
