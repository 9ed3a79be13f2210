"""What pointing at an event tells: its source row on hover, and its patterns on a click."""

from functools import partial

from PySide6.QtCore import QObject, QPoint, QTimer
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QToolTip

from episode_studio.events.arrays import Ints
from episode_studio.events.log import EventLog
from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.timeline.canvas import Canvas
from episode_studio.gui.timeline.lane_menu import menu_text
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.mining.result import Result

_HOVER_MS = 120
_MOST_CELLS = 16
_LONGEST_CELL = 80
_MOST_LISTED = 20


def event_text(log: EventLog, events: Ints) -> str:
    """The first of events that share a lane and a time, with the filled cells of its row."""
    about = log.describe(events[:1]).row(0, named=True)
    case = f", case {about['case']}" if log.case_count > 1 else ""
    lines = [f"{about['event']} at {about['time']}{case}"]
    if len(events) > 1:
        lines.append(f"and {len(events) - 1:,} more at this time")
    lines += ["", f"Row {about['row']:,} of {about['file']}"]
    row = log.source.cells(log.rows[events[:1]]).row(0, named=True)
    cells = [f"{column}: {value}" for column, value in row.items() if value]
    lines += cells[:_MOST_CELLS]
    if len(cells) > _MOST_CELLS:
        lines.append(f"and {len(cells) - _MOST_CELLS} more columns")
    return "\n".join(s if len(s) <= _LONGEST_CELL else s[:_LONGEST_CELL] + "…" for s in lines)


class Popups(QObject):
    def __init__(self, state: State, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._state, self._canvas = state, canvas
        self._reader, self._finder = Worker(self), Worker(self)
        self._pointed: Ints | None = None
        self._delay = QTimer(self, singleShot=True, interval=_HOVER_MS)
        self._delay.timeout.connect(self._read_row)
        self.menu = QMenu(canvas)
        self.menu.aboutToHide.connect(self._finder.cancel)
        canvas.pointed.connect(self._point)
        canvas.clicked.connect(self._list_patterns)
        state.shown_changed.connect(self.menu.hide)

    def _point(self, events: Ints | None) -> None:
        self._pointed = events
        self._reader.cancel()
        QToolTip.hideText()
        self._delay.start()

    def _read_row(self) -> None:
        scene, events = self._canvas.scene, self._pointed
        if scene is not None and events is not None:
            self._reader.run(lambda _: event_text(scene.log, events), self._show_row)

    def _show_row(self, text: str) -> None:
        unwrapped = theme.plain(text).replace("pre-wrap", "pre", 1)
        QToolTip.showText(QCursor.pos(), unwrapped, self._canvas, msecShowTime=60_000)

    def _list_patterns(self, events: Ints, place: QPoint) -> None:
        self._point(None)
        result = self._state.result
        if result is None:
            self._fill("Mine first, to see the patterns that this event takes part in")
        else:
            self._fill("Looking for this event's patterns…")
            finding = partial(_patterns_at, result, self._state.shown, int(events[0]))
            self._finder.run(finding, partial(self._found, result, int(events[0])))
        self.menu.popup(self._canvas.mapToGlobal(place))

    def _found(self, result: Result, event: int, nodes: Ints) -> None:
        name = menu_text(result.log.label_names[result.log.labels[event]])
        if not len(nodes):
            self._fill(f"This {name} takes part in none of the patterns in the table")
            return
        self._fill(f"This {name} takes part in {len(nodes):,} of the patterns in the table")
        self.menu.addSeparator()
        for node in nodes[:_MOST_LISTED].tolist():
            text = f"{menu_text(str(result.pattern(node)))}\t{result.tree.count[node]:,}"
            self.menu.addAction(text, partial(self._state.select, [result.pattern(node)]))
        if len(nodes) > 1:
            self.menu.addSeparator()
            self.menu.addAction("Select them all", partial(self._state.select_nodes, nodes))
        self.menu.popup(self.menu.pos())  # again, so that the longer menu stays on the screen

    def _fill(self, heading: str) -> None:
        self.menu.clear()
        self.menu.addAction(heading).setEnabled(False)


def _patterns_at(result: Result, nodes: Ints, event: int, job: Job) -> Ints:
    from episode_studio.mining.membership import patterns_at  # not loaded at start-up

    return patterns_at(result, nodes, event, job)
