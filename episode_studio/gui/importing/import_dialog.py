"""Shows how files will be read, lets the user change it, and loads them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMargins, QSize, Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QPushButton,
    QScrollArea,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from episode_studio.errors import InputError
from episode_studio.gui import theme
from episode_studio.gui.importing import memory
from episode_studio.gui.importing.banner import Banner
from episode_studio.gui.importing.options_form import OptionsForm
from episode_studio.gui.importing.rows_view import PreviewTables
from episode_studio.gui.importing.summary import Summary, summarise
from episode_studio.gui.widgets import described, text_label
from episode_studio.gui.widgets.progress import ProgressBar
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.reading.load import Loaded
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.preview import FilePreview, Previewer, load_for_review
from episode_studio.reading.problems import AmbiguousReading, BadRows, BadRowsError, Candidate
from episode_studio.wording import counted

# Smaller files are loaded while the user looks, which gives true counts and an instant Open.
EAGER_BYTES = 200_000_000
_MOST_NOTICES = 4
_SIZE, _MARGINS = QSize(1180, 700), QMargins(20, 30, 20, 30)


@dataclass(frozen=True)
class _Outcome:
    """A load of the first rows or of all, with the previews that those rows give."""

    previews: list[FilePreview]
    is_whole: bool
    result: Loaded | InputError
    summary: tuple[str, str] = ("", "")


class ImportDialog(QDialog):
    loaded = Signal(object)  # a Loaded, just before the dialog is accepted

    def __init__(
        self,
        paths: Sequence[str | os.PathLike[str]],
        parent: QWidget | None = None,
        options: Sequence[ReadOptions] = (),
    ) -> None:
        """With `options`, one for each path, it changes how an open log is read."""
        super().__init__(parent)
        self._paths = [str(path) for path in paths]
        self._options = [replace(each, skip_bad_rows=False) for each in options]
        self._options = self._options or [ReadOptions()] * len(paths)
        self._is_reopening = bool(options)
        self._previews = [FilePreview()] * len(paths)
        self._memory_keys: list[str | None] | None = None  # known after the first look
        self._previewer = Previewer()
        self._worker = Worker(self)
        self._whole: Loaded | None = None
        self._wants_open = False
        self._build()
        self._worker.progress.connect(self._show_progress)
        self._worker.busy_changed.connect(self._show_busy)
        self._refresh()

    def accept(self) -> None:
        """Open the log: now, or as soon as it is loaded without a surprise."""
        if self._whole is None:
            self._wants_open = True
            if not self._worker.busy:
                self._load(whole=True)
            return
        for key, options in zip(self._memory_keys or (), self._options, strict=True):
            if key is not None:
                memory.remember(key, options)
        self.loaded.emit(self._whole)
        super().accept()

    def done(self, result: int) -> None:
        self._worker.cancel()
        self._whole, self._previewer = None, Previewer()
        super().done(result)

    def _build(self) -> None:
        self.setWindowTitle("Change the columns" if self._is_reopening else "Open a log")
        self.tabs = described(
            QTabBar(expanding=False, drawBase=False), "Files", "These files become one log."
        )
        for index, path in enumerate(self._paths):
            self.tabs.addTab(Path(path).name.replace("&", "&&"))
            self.tabs.setTabToolTip(index, theme.plain(path))
        self.tabs.setElideMode(Qt.TextElideMode.ElideMiddle)
        self.tabs.currentChanged.connect(self._show_file)
        self.reset_button = described(
            QPushButton("Guess again", autoDefault=False),
            "Guess again",
            "Drop every change to this file's settings.",
        )
        self.reset_button.clicked.connect(lambda: self._change(ReadOptions()))
        self.note = text_label(role="muted")
        top = QHBoxLayout()
        top.addWidget(self.tabs, 1)
        top.addWidget(self.note)
        top.addWidget(self.reset_button)
        self.banner = Banner()
        self.banner.answered.connect(self._answer)
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.setContentsMargins(16, 10, 16, 14)
        layout.addLayout(top)
        layout.addLayout(self._middle(), 1)
        layout.addWidget(self.banner)
        layout.addLayout(self._bottom())
        self.resize(self.screen().availableSize().shrunkBy(_MARGINS).boundedTo(_SIZE))
        self.open_button.setDefault(True)
        self.open_button.setFocus()

    def _middle(self) -> QHBoxLayout:
        side = QScrollArea(self, widgetResizable=True)  # a later parent would style all anew
        self.form = OptionsForm(len(self._paths), side.viewport())
        self.form.changed.connect(self._change)
        self.form.present(ReadOptions(), FilePreview())
        side.setFrameShape(QFrame.Shape.NoFrame)
        side.setWidget(self.form)
        side.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        side.setFixedWidth(self.fontMetrics().averageCharWidth() * 24 + 170)
        self.tables = PreviewTables(self)
        self.notices = text_label(role="muted", wrap=True)
        right = QVBoxLayout()
        right.addWidget(self.tables, 1)
        right.addWidget(self.notices)
        row = QHBoxLayout()
        row.setSpacing(12)
        row.addWidget(side)
        row.addLayout(right, 1)
        return row

    def _bottom(self) -> QHBoxLayout:
        self.summary = Summary()
        self._stage = text_label(role="muted")
        self.progress = ProgressBar(140, 8)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.open_button = buttons.addButton("Open", QDialogButtonBox.ButtonRole.AcceptRole)
        # Or Enter would cancel whenever a disabled button hands its focus on.
        buttons.button(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        row = QHBoxLayout()
        row.setSpacing(12)
        row.addWidget(self.summary, 1)
        for widget in (self._stage, self.progress, buttons):
            row.addWidget(widget)
        return row

    def _change(self, options: ReadOptions) -> None:
        self._options[self.tabs.currentIndex()] = options
        # These two hold for the whole log.
        self._options = [
            replace(each, ties=options.ties, case_per_file=options.case_per_file)
            for each in self._options
        ]
        self.note.clear()
        self._wants_open = False
        self._refresh()

    def _answer(self, candidate: Candidate) -> None:
        """For the files that raise the same question, or for all if it is about the whole log."""
        offered = [
            [each.options for each in getattr(preview.error, "candidates", ())]
            for preview in self._previews
        ]
        asked = [candidate.options in each for each in offered]
        for index, options in enumerate(self._options):
            if asked[index] or not any(asked):
                self._options[index] = replace(options, **candidate.options)
        self._refresh()
        self.open_button.setFocus()

    def _refresh(self) -> None:
        self._whole = None
        self.open_button.setEnabled(True)
        look = partial(self._previewer.previews, self._paths, list(self._options))
        self._worker.run(look, self._show_previews)

    def _show_previews(self, previews: list[FilePreview]) -> None:
        if self._memory_keys is None:
            self._memory_keys = [memory.key_of(each.table) for each in previews]
            recalled = [memory.recall(key) if key else None for key in self._memory_keys]
            if any(recalled) and not self._is_reopening:
                self._options = [each or ReadOptions() for each in recalled]
                self.note.setText("Settings remembered from a file with the same header")
                self._refresh()
                return
        self._previews = previews
        self._show_file()
        self.banner.hide()
        self.notices.hide()
        self.open_button.setText("Open")
        self.summary.say()
        # A small file loads so soon that the counts of its first rows would only flicker.
        self._load(whole=_size_of(self._paths) < EAGER_BYTES // 25)

    def _show_file(self) -> None:
        index = self.tabs.currentIndex()
        preview, given = self._previews[index], self._options[index]
        self.form.present(given, preview)
        self.reset_button.setEnabled(given != ReadOptions())
        self.tables.present(preview)

    def _load(self, *, whole: bool) -> None:
        look = partial(self._previewer.previews, self._paths, list(self._options), whole=True)
        first = self._previews
        self._worker.run(
            lambda job: _outcome(look(job) if whole else first, job), self._show_outcome
        )

    def _show_outcome(self, outcome: _Outcome) -> None:
        result = outcome.result
        self.summary.say(*outcome.summary)
        if outcome.previews is not self._previews:
            self._previews = outcome.previews
            self._show_file()
        if not outcome.is_whole:
            # Rows further down may settle what the first ones leave open.
            is_open = isinstance(result, InputError)
            if is_open or self._wants_open or _size_of(self._paths) < EAGER_BYTES:
                self._load(whole=True)
        elif isinstance(result, InputError):
            self._show_error(result)
        else:
            self._show_loaded(result)

    def _show_loaded(self, loaded: Loaded) -> None:
        self._whole = loaded
        notices = loaded.notices[: -1 if loaded.skipped else None]  # the banner lists skipped rows
        self.notices.setText("\n".join(each[:400] for each in notices[:_MOST_NOTICES]))
        self.notices.setVisible(bool(notices))
        if loaded.skipped is not None:
            self._wants_open = False
            self._show_bad_rows(loaded.skipped, "You can open the log without them.")
            self.open_button.setText(f"Skip {counted(loaded.skipped.count, 'row')} and open")
        elif self._wants_open:
            self.accept()

    def _show_error(self, error: InputError) -> None:
        self._wants_open = False
        self.open_button.setEnabled(False)
        for index in [i for i, each in enumerate(self._previews) if each.error is error][:1]:
            self.tabs.setCurrentIndex(index)
        if isinstance(error, AmbiguousReading):
            self.banner.say(error.question, candidates=error.candidates)
            self.banner.buttons[0].setFocus()
        elif isinstance(error, BadRowsError):
            self._show_bad_rows(error.rows, "Check the columns, and how the times are written.")
        else:
            self.banner.say(str(error))

    def _show_bad_rows(self, rows: BadRows, advice: str) -> None:
        message = f"{rows.count:,} of {counted(rows.total, 'row')} cannot be read. {advice}"
        self.banner.say(message, rows.lines(rows.examples.height))

    def _show_busy(self, busy: bool) -> None:
        self._show_progress("", None)
        self.progress.setVisible(busy)

    def _show_progress(self, stage: str, fraction: float | None) -> None:
        self._stage.setText(self.fontMetrics().elidedText(stage, Qt.TextElideMode.ElideMiddle, 260))
        self.progress.show_fraction(fraction)


def _outcome(previews: list[FilePreview], job: Job) -> _Outcome:
    drafts = [each.draft for each in previews if each.draft is not None]
    is_whole = all(each.table.is_whole for each in drafts)
    if errors := [each.error for each in previews if each.error]:
        return _Outcome(previews, is_whole, errors[0])
    try:
        loaded = load_for_review(drafts, job)
    except InputError as error:
        return _Outcome(previews, is_whole, error)
    summary = summarise(loaded.log, "" if is_whole else " in the first rows")
    return _Outcome(previews, is_whole, loaded, summary)


def _size_of(paths: Sequence[str]) -> int:
    return sum(path.stat().st_size for path in map(Path, paths) if path.is_file())
