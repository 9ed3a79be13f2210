"""Each starred pattern in the earlier data and in the new."""

import polars as pl
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from episode_studio.gui.state import State
from episode_studio.gui.widgets import column_in, described, text_label
from episode_studio.gui.widgets.grid.rows import Rows
from episode_studio.gui.widgets.grid.view import Grid
from episode_studio.gui.widgets.progress import Progress
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.run.preparing import prepare
from episode_studio.run.project import Project
from episode_studio.run.then_and_now import COLUMNS, then_and_now


class ThenAndNow(QDialog):
    """It stays open beside the window, where a click on a row shows it in the new data."""

    def __init__(self, state: State, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Then and now")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._state, self._worker, project = state, Worker(self), state.project
        self._stars = [each for each in project.marks.patterns if each in project.marks.stars]
        assert project.earlier is not None
        then, now = (
            ", ".join(f.name for f in p.log.source.files) for p in (project.earlier, project)
        )
        about = f"Your stars then, in {then}, and now, in {now}. Rates are for each 1,000 events."
        self.grid = described(Grid(picks_many=False), "Then and now", "Click a row to see it.")
        self.grid.show_rows(None, "Counting…" if self._stars else "Nothing is starred.")
        column = column_in(self, margins=(12, 10, 12, 10))
        column.addWidget(text_label(" ".join([about, *project.notices]), wrap=True))
        column.addWidget(self.grid, 1)
        column.addWidget(Progress(self._worker, self.reject, "Stop, and close this"))
        self.resize(1000, 360)
        self.grid.picked.connect(self._select)
        self.finished.connect(self._worker.cancel)
        state.opened.connect(self.reject)
        if self._stars:
            self._worker.run(lambda job: _table(project, job), self._show, self._refuse)

    def _show(self, table: pl.DataFrame) -> None:
        log = self._state.log or self._state.project.log
        self.grid.show_rows(Rows.of_table(log, "Starred", self._stars, table, COLUMNS))

    def _refuse(self, error: Exception) -> None:
        self.grid.show_rows(None, str(error))

    def _select(self) -> None:
        result = self._state.episodes.result
        chosen = (self._stars[row] for row in self.grid.chosen)
        self._state.selection.select(p for p in chosen if result and p.kind == result.search.kind)


def _table(project: Project, job: Job) -> pl.DataFrame:
    return then_and_now(project, prepare(project.log, project.preparation, job), job)
