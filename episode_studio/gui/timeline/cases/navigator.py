"""Keeps the case mode showing what the state holds. It does no work while it is out of sight."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from episode_studio.analyses.summary.findings import Summary
from episode_studio.events.log import EventLog
from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.state.overlay import Overlay
from episode_studio.gui.timeline.cases.canvas import CaseCanvas
from episode_studio.gui.timeline.cases.picture import Picture, holders_of, paint_rows
from episode_studio.gui.timeline.cases.rows import CaseChoice, CaseRows, arrange
from episode_studio.gui.timeline.highlights import Highlighting
from episode_studio.gui.timeline.scene import Highlight
from episode_studio.gui.worker import Worker
from episode_studio.job import Job


@dataclass(frozen=True)
class _Order:
    """All that the order of the rows follows from."""

    log: EventLog
    choice: CaseChoice
    summary: object = None
    pattern: Highlight | None = None


class CaseNavigator(QObject):
    choice_changed = Signal()

    def __init__(self, state: State, canvas: CaseCanvas, highlighting: Highlighting) -> None:
        super().__init__(canvas)
        self._state, self._canvas, self._highlighting = state, canvas, highlighting
        self._summary = state.analyses["summary"]
        self._builder = Worker(self)
        self.choice = CaseChoice()
        self._is_active = False
        self._order: _Order | None = None  # of the picture on show
        self._asked: tuple[_Order, Overlay, tuple[Highlight, ...]] | None = None
        for signal in (highlighting.changed, self._summary.changed):
            signal.connect(self._revise)
        state.log_changed.connect(self._forget)
        state.selection.current_changed.connect(self._follow_stop)

    def choose(self, choice: CaseChoice) -> None:
        self.choice = choice
        self._revise()
        self.choice_changed.emit()

    def set_active(self, is_active: bool) -> None:
        self._is_active = is_active
        self._revise()
        self._follow_stop()

    def step(self, by: int) -> None:
        """Through the occurrences in the order of the rows."""
        selection, picture = self._state.selection, self._canvas.picture
        if picture is None or not selection.stops:
            return
        firsts, rows = selection.stops.firsts, picture.rows
        places = rows.rows[rows.log.cases_of(firsts)] * len(rows.log) + firsts
        order = np.argsort(places, kind="stable")
        current = selection.current
        place = min(by, 0) if current is None else int((order == current).argmax()) + by
        selection.set_current(int(order[place % len(order)]))

    @property
    def in_force(self) -> CaseChoice:
        """The choice, less what this log or this selection cannot give."""
        choice, log = self.choice, self._state.log
        if log is not None and choice.anchor and log.label_index(choice.anchor) is None:
            choice = replace(choice, anchor=None)
        lacks_column = log is None or choice.column not in log.source.column_names
        lacks = {"column": lacks_column, "pattern": not self._highlighting.selected}
        return replace(choice, sort="variant") if lacks.get(choice.sort) else choice

    def _forget(self) -> None:
        if self._asked is not None and self._asked[0].log is not self._state.log:
            self._builder.cancel()
            self._order = self._asked = self._canvas.stop = None
            self._canvas.show_picture(None)
        self._revise()

    def _revise(self) -> None:
        if not self._is_active or (log := self._state.log) is None:
            return
        order, highlighting = _Order(log, self.in_force), self._highlighting
        self._canvas.message = "" if self._canvas.picture else "Laying out the cases…"
        if order.choice.sort == "pattern":
            order = replace(order, pattern=highlighting.selected[0])
        elif order.choice.sort == "unexplained":
            self._summary.update()
            if self._summary.listed is None:
                self._canvas.message = self._summary.failure or "By variant until it is summarized"
                order = _Order(log, replace(order.choice, sort="variant"))
            else:
                order = replace(order, summary=self._summary.listed.run.findings)
        self._canvas.update()
        if (asked := (order, highlighting.overlay, highlighting.all)) != self._asked:
            self._asked, before = asked, self._canvas.rows
            building = partial(_build, *asked, before, order == self._order)
            self._builder.run(building, partial(self._show, order))

    def _show(self, order: _Order, picture: Picture) -> None:
        is_first, self._order = self._canvas.picture is None, order
        self._canvas.show_picture(picture)
        if is_first:
            self._revise()
        self._follow_stop()
        self.choice_changed.emit()

    def _follow_stop(self) -> None:
        stop = self._highlighting.stop if self._is_active else None
        self._canvas.stop = None if stop is None else stop.events
        if stop is not None:
            self._canvas.go_to(stop.events)
        self._canvas.update()


def _build(
    order: _Order,
    overlay: Overlay,
    highlights: tuple[Highlight, ...],
    rows: CaseRows | None,
    do_rows_hold: bool,
    job: Job,
) -> Picture:
    if rows is None or not do_rows_hold:
        mask = None if order.pattern is None else holders_of(order.log, order.pattern)
        if isinstance(order.summary, Summary):
            mask = order.summary.owners < 0
        rows = arrange(order.log, order.choice, mask, rows, job)
    job.check()
    return paint_rows(rows, overlay, highlights, theme.label_series(order.log))
