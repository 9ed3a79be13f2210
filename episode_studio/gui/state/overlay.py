"""What the tab on show lays over the timeline, whatever is selected."""

from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from episode_studio.events.arrays import Ints


class MarkedTime(NamedTuple):
    name: str
    tick: int


class MarkedEvents(NamedTuple):
    name: str
    events: Ints
    role: str  # a colour of the theme, such as "good" or "danger"


@dataclass(frozen=True, eq=False)
class Overlay:
    """Events are positions in the state's log. Group g has `theme.series_colour(g)`."""

    groups: Ints | None = None  # by event; -1 for an event in no group, which is grey
    group_names: tuple[str, ...] = ()
    lane_order: tuple[str, ...] = ()  # labels; the others follow these
    times: tuple[MarkedTime, ...] = ()
    marked: tuple[MarkedEvents, ...] = ()


NO_OVERLAY = Overlay()


class Overlaid(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.current = NO_OVERLAY

    def show(self, overlay: Overlay) -> None:
        if overlay is not self.current:
            self.current = overlay
            self.changed.emit()
