"""What the selection and the overlay ask to have drawn, in either mode of the timeline."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences
from episode_studio.gui.state import State
from episode_studio.gui.state.overlay import NO_OVERLAY, MarkedEvents
from episode_studio.gui.state.selection import Selection
from episode_studio.gui.timeline.links import Stop
from episode_studio.gui.timeline.scene import Highlight

_EXCEPTIONS = {  # the name in the legend, the colour, and what is said of the consequent
    "not_followed": ("not followed", "danger", "did not follow"),
    "already_counted": ("follower already counted", "good", "was already counted"),
}


class Highlighting(QObject):
    changed = Signal()

    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self._state, self._log = state, state.log
        self.selected: tuple[Highlight, ...] = ()
        self.marked: tuple[Highlight, ...] = ()
        self.overlay = NO_OVERLAY
        self.colours_groups = True  # otherwise events keep their labels' colours
        state.log_changed.connect(self._follow_log)
        state.selection.located.connect(self._follow_selection)
        state.overlay.changed.connect(self._follow_overlay)
        self._follow_overlay()
        self._follow_selection()

    @property
    def all(self) -> tuple[Highlight, ...]:
        names = {each.name for each in self.selected}
        return (*self.selected, *(each for each in self.marked if each.name not in names))

    @property
    def stop(self) -> Stop | None:
        selection, log = self._state.selection, self._state.log
        first, stops = selection.first, selection.stops
        highlight = next((each for each in self.selected if each.occurrences is stops), None)
        if highlight is None or selection.current is None or first is None or log is None:
            return None
        events = np.sort(highlight.occurrences[selection.current])
        if selection.rule is not None and selection.stepping != "occurrences":
            post = selection.rule.post
            remark = f"{post} {_EXCEPTIONS[selection.stepping][2]}"
            return Stop(highlight, events, (first.k or 0) * len(post.steps), remark)
        if first.k and not isinstance(highlight.look, int):
            return Stop(highlight, events, first.k, f"within {log.clock.duration_text(first.k)}")
        return Stop(highlight, events)

    def colour_groups(self, is_on: bool) -> None:
        self.colours_groups = is_on
        self._follow_overlay()

    def _follow_log(self) -> None:
        if self._state.log is not self._log:
            self._log = self._state.log
            self.selected, self.marked, self.overlay = (), (), NO_OVERLAY

    def _follow_selection(self) -> None:
        selection = self._state.selection
        # The old highlights stay while the new are being found, or the lanes would flash.
        if selection.items or selection.failure or not selection:
            roles = {each.name: each.look for each in self.marked}
            self.selected = tuple(
                replace(each, look=roles.get(each.name, each.look)) for each in _of(selection)
            )
            self.changed.emit()

    def _follow_overlay(self) -> None:
        overlay, log = self._state.overlay.current, self._state.log
        self.overlay = overlay if self.colours_groups else replace(overlay, groups=None)
        self.marked = () if log is None else tuple(_marked(log, each) for each in overlay.marked)
        self.changed.emit()


def _of(selection: Selection) -> list[Highlight]:
    """The occurrences of each selected finding, then the two kinds of exception to a rule."""
    highlights = []
    for place, each in enumerate(selection.items):
        series = place if each.colour is None else each.colour
        highlights.append(Highlight(each.name, each.labels, each.occurrences, series))
    if selection.rule is not None and selection.first is not None:
        for kind, found in selection.first.exceptions.items():
            name, role, _ = _EXCEPTIONS[kind]
            highlights.append(Highlight(name, selection.rule.pre.labels, found, role))
    return [each for each in highlights if isinstance(each.look, int) or len(each.occurrences)]


def _marked(log: EventLog, marked: MarkedEvents) -> Highlight:
    labels = np.flatnonzero(np.bincount(log.labels[marked.events]))
    names = tuple(log.label_names[label] for label in labels)
    return Highlight(marked.name, names, Occurrences.of_rows(marked.events[:, None]), marked.role)
