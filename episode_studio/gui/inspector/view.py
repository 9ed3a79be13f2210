"""The inspector: a summary of the selection above a tab for each way of looking at it."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QStackedLayout, QTabWidget, QVBoxLayout, QWidget

from episode_studio.gui import theme
from episode_studio.gui.inspector.aligned import AlignedPage
from episode_studio.gui.inspector.by_k import FrequencyPlot
from episode_studio.gui.inspector.event_rows import NO_LISTING, case_listing, event_listing
from episode_studio.gui.inspector.event_table import StopTable
from episode_studio.gui.inspector.exceptions import ExceptionsPage
from episode_studio.gui.inspector.gaps import GapsPlot
from episode_studio.gui.inspector.heading import Summary
from episode_studio.gui.state import State
from episode_studio.gui.widgets import empty_state
from episode_studio.gui.worker import Worker


class InspectorView(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._case_finder = state, Worker(self)
        self.message = empty_state()
        self.summary = Summary(state)
        self.aligned = AlignedPage(state)
        self.gaps = GapsPlot(state)
        self.rows = StopTable(state, "Occurrences", "Click a row to see it in the timeline.")
        self.cases = StopTable(state, "Cases", "Click a case to see it in the timeline.")
        self.exceptions = ExceptionsPage(state)
        self.by_k = FrequencyPlot(state)
        self.tabs = QTabWidget()
        self._lay_out()
        for signal in (state.selection_changed, state.result_changed):
            signal.connect(self._choose_page)
        state.occurrences_changed.connect(self._list_occurrences)
        self._choose_page()
        self._list_occurrences()

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        """The plot on show; under a table, the aligned occurrences."""
        charts = (plot for plot in (self.gaps, self.by_k) if plot.isVisible())
        next(charts, self.aligned.plot).paint_figure(painter, rect)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.summary.fit_into(self.height())

    def _lay_out(self) -> None:
        gaps = QScrollArea(widgetResizable=True)
        gaps.setFrameShape(QFrame.Shape.NoFrame)
        gaps.setWidget(self.gaps)
        gaps.setAccessibleName("Gaps")
        for page, name, tip in (
            (self.aligned, "Aligned", "All occurrences, lined up on one step"),
            (gaps, "Gaps", "How long each step took, against k"),
            (self.rows, "Rows", "The occurrences, with their rows of the file"),
            (self.cases, "Cases", "The cases that contain the pattern"),
            (self.exceptions, "Exceptions", "Where the pattern began and did not end"),
            (self.by_k, "By k", "The pattern's count at other values of k"),
        ):
            self.tabs.setTabToolTip(self.tabs.addTab(page, name), theme.plain(tip))
        self.tabs.tabBar().setStyleSheet("QTabBar::tab { padding: 4px 8px; }")
        self.tabs.tabBar().setAccessibleName("Inspector tabs")
        content = QWidget()
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addWidget(self.summary)
        column.addWidget(self.tabs, 1)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.message)
        self._pages.addWidget(content)

    def _choose_page(self) -> None:
        result = self._state.result
        first = "Mine a log, then select" if result is None else "Select"
        self.message.setText(f"{first} a pattern or a rule to see where and how it occurs.")
        self._pages.setCurrentIndex(bool(self._state.selection))
        if result is not None:
            self._offer_tab(self.cases, result.log.case_count > 1)
            self._offer_tab(self.exceptions, result.has_rules)

    def _offer_tab(self, page: QWidget, applies: bool) -> None:
        index = self.tabs.indexOf(page)
        if self.tabs.isTabVisible(index) != applies:  # a needless call makes Qt leave a hole
            self.tabs.setTabVisible(index, applies)

    def _list_occurrences(self) -> None:
        log, found = self._state.log, next(iter(self._state.occurrences), None)
        self._case_finder.cancel()
        self.cases.show_listing(NO_LISTING)
        if log is None or found is None:
            self.rows.show_listing(NO_LISTING)
        else:
            self.rows.show_listing(event_listing(log, found))
            self._case_finder.run(lambda _: case_listing(log, found), self.cases.show_listing)
