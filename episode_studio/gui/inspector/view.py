"""The inspector: the selection in words, above a page for each way of looking at it."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QTabWidget, QWidget

from episode_studio.gui import theme
from episode_studio.gui.app.figures import Figure
from episode_studio.gui.inspector.aligned import NOTHING_TO_ALIGN, AlignedPage
from episode_studio.gui.inspector.by_k import FrequencyPlot
from episode_studio.gui.inspector.event_rows import NO_ROWS, case_rows, event_rows
from episode_studio.gui.inspector.event_table import EventTable
from episode_studio.gui.inspector.exceptions import ExceptionsPage
from episode_studio.gui.inspector.gaps import GapsPlot
from episode_studio.gui.inspector.heading import Heading
from episode_studio.gui.inspector.when import WhenPlot
from episode_studio.gui.state import State
from episode_studio.gui.widgets import column_in
from episode_studio.gui.worker import Worker


class Page(NamedTuple):
    """A tab's own page in the inspector. If its widget has `paint_figure`, it can be saved."""

    widget: QWidget
    title: str
    tip: str
    leads: bool = False  # whether it comes before the usual pages, and is opened first


class InspectorView(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._case_finder = state, Worker(self)
        self._sources: dict[QWidget, str | None] = {}  # of the pages that only one source has
        self._source: str | None = ""  # none has been shown yet
        self._last_page: dict[str | None, QWidget] = {}
        self._left_aligned = False  # by itself, and so it goes back
        self.heading = Heading(state)
        self.aligned, self.gaps, self.when = AlignedPage(state), GapsPlot(state), WhenPlot(state)
        self.rows = EventTable(state, "Occurrences", "Click a row to see it in the timeline.")
        self.cases = EventTable(state, "Cases", "Click a case to see it in the timeline.")
        self.exceptions, self.by_k = ExceptionsPage(state), FrequencyPlot(state)
        self.tabs = QTabWidget(usesScrollButtons=True, elideMode=Qt.TextElideMode.ElideNone)
        self._lay_out()
        state.selection.changed.connect(self._offer_pages)
        state.selection.located.connect(self._list_occurrences)
        self.aligned.plot.alignment.changed.connect(self._follow_alignment)
        self._offer_pages()
        self._list_occurrences()

    def add_page(self, source: str | None, page: Page) -> None:
        """The page is offered while the selection is that analysis's, or the mining's."""
        self._sources[page.widget] = source
        self._insert(page)
        if page.leads:
            self._last_page[source] = page.widget
        self._offer_pages()

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        """The plot on show; under a table, the aligned occurrences."""
        page = self.gaps if self.gaps.isVisibleTo(self) else self.tabs.currentWidget()
        (page if isinstance(page, Figure) else self.aligned.plot).paint_figure(painter, rect)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.heading.fit_into(self.height())

    def _lay_out(self) -> None:
        gaps = QScrollArea(widgetResizable=True)
        gaps.setFrameShape(QFrame.Shape.NoFrame)
        gaps.setWidget(self.gaps)
        gaps.setAccessibleName("Gaps")
        for page in (
            Page(self.aligned, "Aligned", "All occurrences, lined up on one step"),
            Page(gaps, "Gaps", "How long each step took"),
            Page(self.when, "When", "By time of day and day of the week"),
            Page(self.rows, "Rows", "The occurrences, with their rows of the file"),
            Page(self.cases, "Cases", "The cases that contain the pattern"),
            Page(self.exceptions, "Exceptions", "Where the pattern began and did not end"),
            Page(self.by_k, "By k", "The pattern's count at other values of the largest gap"),
        ):
            self._insert(page)
        self._sources = {self.exceptions: None, self.by_k: None}
        self.tabs.tabBar().setStyleSheet("QTabBar::tab { padding: 4px 5px; }")
        self.tabs.tabBar().setAccessibleName("Inspector tabs")
        column = column_in(self, spacing=2)
        column.addWidget(self.heading)
        column.addWidget(self.tabs, 1)

    def _insert(self, page: Page) -> None:
        index = self.tabs.insertTab(0 if page.leads else -1, page.widget, page.title)
        self.tabs.setTabToolTip(index, theme.plain(page.tip))

    def _offer_pages(self) -> None:
        state, source = self._state, self._state.selection.source
        if not state.selection:
            return
        if source != self._source:
            self._pass_over_aligned(False)
            self._last_page[self._source] = self.tabs.currentWidget()
        offered = {page: owner == source for page, owner in self._sources.items()}
        if state.log is not None:
            offered |= {self.cases: state.log.case_count > 1, self.when: state.log.clock.is_date}
        if (result := state.episodes.result) is not None and not result.has_rules:
            offered[self.exceptions] = False
        for page, applies in offered.items():
            index = self.tabs.indexOf(page)
            if self.tabs.isTabVisible(index) != applies:  # a needless call makes Qt leave a hole
                self.tabs.setTabVisible(index, applies)
        if source != self._source:
            self._source, last = source, self._last_page.get(source, self.aligned)
            self.tabs.setCurrentWidget(last if offered.get(last, True) else self.aligned)

    def _follow_alignment(self) -> None:
        plot = self.aligned.plot
        if plot.value is not None or plot.message:
            self._pass_over_aligned(plot.message == NOTHING_TO_ALIGN)

    def _pass_over_aligned(self, is_empty: bool) -> None:
        """Where there is nothing to align, the rows are shown instead."""
        page = self.tabs.currentWidget()
        if is_empty and page is self.aligned:
            self._left_aligned = True
            self.tabs.setCurrentWidget(self.rows)
        elif self._left_aligned and not is_empty:
            self._left_aligned = False
            self.tabs.setCurrentWidget(self.aligned if page is self.rows else page)

    def _list_occurrences(self) -> None:
        log, item = self._state.log, self._state.selection.first
        self._case_finder.cancel()
        self.cases.show_rows(NO_ROWS)
        if log is None or item is None:
            self.rows.show_rows(NO_ROWS)
        else:
            self.rows.show_rows(event_rows(log, item.occurrences))
            self._case_finder.run(lambda _: case_rows(log, item.occurrences), self.cases.show_rows)
