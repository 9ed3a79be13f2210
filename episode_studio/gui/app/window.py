"""The main window: its menus, its status bar, and the welcome page or the workspace."""

from __future__ import annotations

import threading
import traceback
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QByteArray, QMimeData, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from episode_studio.analyses import ANALYSES
from episode_studio.gui import worker
from episode_studio.gui.app.document import Document
from episode_studio.gui.app.handler_faults import guard_event_handlers
from episode_studio.gui.app.log_summary import LogSummary
from episode_studio.gui.app.menus import Menus, apply_chosen_theme
from episode_studio.gui.app.welcome import Welcome
from episode_studio.gui.dialogs import prompts
from episode_studio.gui.dialogs.fault import FaultDialog
from episode_studio.gui.state import State
from episode_studio.gui.state.kernel_loading import warm_kernels
from episode_studio.gui.tabs import VIEWS
from episode_studio.gui.widgets.progress import Progress
from episode_studio.gui.worker import Worker
from episode_studio.job import Job

if TYPE_CHECKING:
    from episode_studio.gui.app.exporter import Exporter
    from episode_studio.gui.app.workspace import Workspace

_MESSAGE_MS = 8_000
_USUAL_SIZE, _FRAME_SIZE = QSize(1440, 900), QSize(8, 40)


class MainWindow(QMainWindow):
    """It appears with the welcome page alone. The views are imported and built behind it."""

    warmed = Signal()  # the miner is loaded
    workspace: Workspace
    exporter: Exporter

    def __init__(self) -> None:
        guard_event_handlers()
        super().__init__()
        self.setAcceptDrops(True)
        apply_chosen_theme()
        self.is_ready = False  # whether `workspace` and `exporter` exist
        self._may_close = False
        self._was_laid_out = False
        self.state = State(self)
        self.document = Document(self.state, self, self._saved_view)
        self.welcome = Welcome(self.document)
        self.menus = Menus(self)
        self.summary = LogSummary(self.state)
        self.fault = FaultDialog(self)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)
        self._warmer, self._importer = Worker(self), Worker(self)
        self._builder = QTimer(self, singleShot=True, interval=0)
        self._building = self._get_ready()

        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addWidget(self.summary, 1)
        self.document.said.connect(self.say)
        self.document.changed.connect(self._show_document)
        self.document.applied.connect(self.show_then_and_now)
        self.summary.change.clicked.connect(self.document.change_columns)
        self.state.work.history_changed.connect(self._show_title)
        self._builder.timeout.connect(self._build_on)
        worker.courier.refused.connect(self._refuse)
        self._restore_geometry()
        self._show_document()
        self.welcome.open.setFocus()
        self._builder.start()

    def say(self, message: str) -> None:
        self.statusBar().showMessage(message, _MESSAGE_MS)

    def show_then_and_now(self) -> None:
        from episode_studio.gui.dialogs.then_and_now import ThenAndNow

        ThenAndNow(self.state, self).show()

    def show_fault(self, error: BaseException) -> None:
        traceback.print_exception(error)
        self.fault.add(error)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _files_in(event.mimeData()):
            event.acceptProposedAction()
            self.welcome.show_drag(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.welcome.show_drag(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.welcome.show_drag(False)
        self.document.open_paths(_files_in(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and self.is_ready and self.exporter.writer.busy:
            event.ignore()
            question = "An export is still running. Stop it and quit?\n\nIts file is not written."
            prompts.confirm(self, question, self._close_without_export)
            return
        if not self._may_close and self.document.is_unsaved:
            event.ignore()
            self.document.when_safe(self._close_now)
            return
        self._may_close = True
        QSettings().setValue("geometry", self.saveGeometry())
        if self.is_ready and self._was_laid_out:
            self.workspace.save_layout()
        self._builder.stop()
        self.hide()  # a job may take a moment to notice that it is cancelled
        worker.join_all()
        self.document.recovery.start(None)

    def _close_without_export(self) -> None:
        self.exporter.writer.cancel()
        self.close()

    def _close_now(self) -> None:
        self._may_close = True
        self.close()

    def _build_on(self) -> None:
        if next(self._building, "done") != "done":
            self._builder.start()

    def _get_ready(self) -> Iterator[None]:
        has_icons = threading.Event()  # another thread's imports would double the pauses below
        self._warmer.run(partial(warm_kernels, has_icons), lambda _: self.warmed.emit())
        # The icons' library makes PySide set up all its classes: slow, and not for another thread.
        for part in ("QtCore", "QtGui", "QtWidgets"):
            import_module(f"qtpy.{part}")
            yield
        for card in self.welcome.cards.values():
            card.draw_icon()
        for each in (self.document.opener, self.document.saver, self.state.prepared.worker):
            self.statusBar().addPermanentWidget(Progress(each, each.cancel, "Cancel this job"))
        has_icons.set()
        self._importer.run(_import_views, self._imported)

    def _imported(self, _: object) -> None:
        self._building = self._build()
        self._builder.start()

    def _build(self) -> Iterator[None]:
        from episode_studio.gui.app.exporter import Exporter
        from episode_studio.gui.app.workspace import Workspace

        guard_event_handlers()
        self.workspace = Workspace(self.state)
        self._pages.addWidget(self.workspace)
        yield from self.workspace.build()
        self.exporter = Exporter(self.state, self.document, self.workspace)
        writer = self.exporter.writer
        self.export_progress = Progress(writer, writer.cancel, "Cancel the export")
        self.statusBar().addPermanentWidget(self.export_progress)
        self.exporter.said.connect(self.say)
        self.workspace.tabs.export.clicked.connect(self.exporter.export)
        self.is_ready = True
        self.menus.add_views(self.workspace)
        self._show_document()

    def _saved_view(self) -> dict[str, Any]:
        return self.workspace.saved_view() if self.is_ready else self.state.project.view

    def _show_document(self) -> None:
        is_open = self.is_ready and self.document.origin is not None
        if is_open and self._pages.currentWidget() is self.welcome:
            self.workspace.timeline.setFocus()
            self._was_laid_out = True
        self._pages.setCurrentWidget(self.workspace if is_open else self.welcome)
        self._show_title()

    def _show_title(self) -> None:
        origin = self.document.origin
        name = "" if origin is None else f"{origin.title.replace('[*]', '[*][*]')}[*] – "
        self.setWindowTitle(f"{name}Episode Studio")
        self.setWindowModified(self.document.is_unsaved)

    def _refuse(self, message: str) -> None:
        if self.isVisible():
            prompts.tell(self, message)

    def _restore_geometry(self) -> None:
        saved = QSettings().value("geometry")
        if not (isinstance(saved, QByteArray) and self.restoreGeometry(saved)):
            size = _USUAL_SIZE.boundedTo(self.screen().availableSize() - _FRAME_SIZE)
            self.resize(size)
            if size != _USUAL_SIZE:  # its frame would hang over the edge of the screen
                self.setWindowState(Qt.WindowState.WindowMaximized)


def _import_views(job: Job) -> None:
    import_module("episode_studio.gui.app.exporter")
    for entry in VIEWS:
        view = import_module("episode_studio.gui.tabs.switcher").view_class(entry)
        _ = ANALYSES[view.analysis].analysis  # imported here, and not when its tab is first shown


def _files_in(dragged: QMimeData) -> list[str]:
    return [url.toLocalFile() for url in dragged.urls() if url.isLocalFile()]
