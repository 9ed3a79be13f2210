"""What pointing at an event tells: its source row on hover, and its patterns on a click."""

import html
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPoint, QTimer
from PySide6.QtWidgets import QMenu, QToolTip

from episode_studio.drawing.titles import shortened
from episode_studio.events.arrays import Ints
from episode_studio.events.log import EventLog
from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.state.overlay import NO_OVERLAY, Overlay
from episode_studio.gui.timeline.canvas import Canvas
from episode_studio.gui.timeline.lane_menu import menu_text
from episode_studio.gui.worker import Worker
from episode_studio.mining.queries.membership import patterns_at
from episode_studio.mining.result import Result

_HOVER_MS = 120
_TALLEST = 12  # cells; more are set in two columns
_MOST_CELLS = 48
_LONGEST_CELL = 60
_MOST_LISTED = 15
_CLEARANCE = QPoint(8, 6)  # so that the event stays in sight
_UNWRAPPED = "<style>p, td { white-space: pre }</style>"


def event_tip(log: EventLog, events: Ints, overlay: Overlay = NO_OVERLAY) -> str:
    """As markup: the first of events that share a lane and a time, and its row's filled cells."""
    about = log.describe(events[:1]).row(0, named=True)
    case = f", case {about['case']}" if log.case_count > 1 else ""
    lines = [f"<b>{_safe(about['event'])}</b> at {_safe(about['time'] + case)}"]
    if log.ends is not None and (length := int(log.ends[events[0]] - log.times[events[0]])):
        lines.append(f"Lasts {log.clock.duration_text(length)}")
    if overlay.groups is not None:
        group = overlay.groups[events[0]]
        lines.append(f"In {'no motif' if group < 0 else _safe(overlay.group_names[group])}")
    if len(events) > 1:
        lines.append(f"and {len(events) - 1:,} more at this time")
    lines.append(f"Row {about['row']:,} of {_safe(about['file'])}")
    row, muted = log.source.cells(log.rows[events[:1]]).row(0, named=True), theme.colour("muted")
    cells = [
        f'<td style="color: {muted.name()}">{_safe(column)}  </td><td>{_safe(value)}    </td>'
        for column, value in row.items()
        if value
    ]
    height = len(cells) if len(cells) <= _TALLEST else min((len(cells) + 1) // 2, _MOST_CELLS // 2)
    table = "".join(f"<tr>{''.join(cells[n:_MOST_CELLS:height])}</tr>" for n in range(height))
    rest = f"and {len(cells) - _MOST_CELLS:,} more columns" * (len(cells) > _MOST_CELLS)
    heading = "<br>".join(lines)
    return f"<html>{_UNWRAPPED}<p>{heading}</p><table>{table}</table>{rest}</html>"


def _safe(text: str) -> str:
    return html.escape(shortened(text, _LONGEST_CELL))


class Popups(QObject):
    def __init__(self, state: State, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._state, self._canvas = state, canvas
        self._reader, self._finder = Worker(self), Worker(self)
        self._delay = QTimer(self, singleShot=True, interval=_HOVER_MS)
        self._delay.timeout.connect(self._read_row)
        self.menu = QMenu(canvas)
        self.menu.setStyleSheet("QMenu::item:disabled { color: palette(placeholder-text); }")
        self.menu.aboutToHide.connect(self._finder.cancel)
        canvas.pointed.connect(self._hide_row)
        canvas.pointed.connect(self._delay.start)
        canvas.clicked.connect(self._list_patterns)
        state.episodes.shown_changed.connect(self.menu.hide)

    def _hide_row(self) -> None:
        self._delay.stop()
        self._reader.cancel()
        QToolTip.hideText()

    def _read_row(self) -> None:
        scene, events = self._canvas.scene, self._canvas.pointed_at
        if scene is not None and events is not None:
            show = partial(self._show, events)
            self._reader.run(lambda _: event_tip(scene.log, events, scene.overlay), show)

    def _show(self, events: Ints, tip: str) -> None:
        QToolTip.showText(self._place_of(events), tip, self._canvas, msecShowTime=60_000)

    def _place_of(self, events: Ints) -> QPoint:
        """On the screen. An event whose lane was scrolled away stands at the top."""
        frame = self._canvas.frame()
        assert frame is not None
        x, y = np.nan_to_num(frame.points(events[:1])[0]).tolist()
        x = max(x, frame.area.left())  # an event that lasts may have begun out of view
        return self._canvas.mapToGlobal(QPoint(round(x), round(y)) + _CLEARANCE)

    def _list_patterns(self, events: Ints) -> None:
        self._hide_row()
        result = self._state.episodes.result
        if result is None:
            self._fill("Mine first, to see the patterns that this event takes part in")
        else:
            self._fill("Looking for this event's patterns…")
            finding = partial(patterns_at, result, self._state.episodes.shown, int(events[0]))
            self._finder.run(finding, partial(self._found, result, int(events[0])))
        self.menu.popup(self._place_of(events))

    def _found(self, result: Result, event: int, nodes: Ints) -> None:
        selection = self._state.selection
        name = menu_text(result.log.label_names[result.log.labels[event]])
        if not len(nodes):
            self._fill(f"This {name} takes part in none of the patterns in the table")
            return
        self._fill(f"This {name} takes part in {len(nodes):,} of the patterns in the table")
        self.menu.addSeparator()
        for node in nodes[:_MOST_LISTED].tolist():
            text = f"{menu_text(str(result.pattern(node)))}\t{result.tree.count[node]:,}"
            self.menu.addAction(text, partial(selection.select, [result.pattern(node)]))
        if len(nodes) > _MOST_LISTED:
            self.menu.addAction(f"and {len(nodes) - _MOST_LISTED:,} more").setEnabled(False)
        if len(nodes) > 1:
            self.menu.addSeparator()
            self.menu.addAction("Select them all", partial(selection.select_nodes, nodes))
        self.menu.popup(self.menu.pos())  # again, so that the longer menu stays on the screen

    def _fill(self, heading: str) -> None:
        self.menu.clear()
        self.menu.addAction(heading).setEnabled(False)
