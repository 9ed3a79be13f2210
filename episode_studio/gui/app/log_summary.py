"""The status bar's line about the open log, with the columns that it was read from."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.widgets import Footer, push_button, row_in
from episode_studio.reading.notices import columns_in_use
from episode_studio.wording import counted


class LogSummary(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.text = Footer()
        self.change = push_button("Change columns…", "Read the files again in another way", "flat")
        self.change.setStyleSheet("padding: 0 6px")
        row = row_in(self, margins=(8, 0, 0, 0))
        row.addWidget(self.text, 1)
        row.addWidget(self.change)
        row.addStretch()
        self.text.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.text.setMinimumWidth(100)
        state.log_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        log, project = self._state.log, self._state.project
        self.change.setVisible(log is not None and bool(project.read_options))
        if log is None:
            self.text.say("")
            return
        of_all = f" of {len(project.log):,}" if len(log) < len(project.log) else ""
        parts = [f"{len(log):,}{of_all} events", counted(len(log.label_names), "type")]
        parts += [counted(log.case_count, "case")] * (log.case_count > 1)
        parts += ["ties in row order"] * (log.ties == "row-order")
        line = f"{' · '.join(parts)}      {columns_in_use(project.read_options)}".rstrip()
        self.text.say(line)
        self.text.setToolTip(theme.plain("\n".join([line, *project.notices])))
