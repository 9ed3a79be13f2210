"""Every pattern as a point, by two columns of the user's choice."""

from typing import Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox

from episode_studio.gui.state import State
from episode_studio.gui.tabs.base import MinedView
from episode_studio.gui.tabs.episodes.map_plot import MapPlot
from episode_studio.gui.widgets import Footer, bar, described, text_label
from episode_studio.model.columns import COLUMNS

# For each axis, the first of these that the result has.
_USUAL = {"across": ("conf", "fr", "sup"), "up": ("coh", "conf_b", "size")}


class MapView(MinedView):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._chosen: dict[str, object] = {}  # kept for the next result that has these columns
        self.boxes = {
            "across": described(QComboBox(), "Across", "What the horizontal axis shows."),
            "up": described(QComboBox(), "Up", "What the vertical axis shows."),
        }
        self.plot = described(
            MapPlot(state),
            "Map",
            "Click a point, or draw a lasso around several; Ctrl adds to the selection. "
            "Wheel to zoom, drag with the right button to pan, double-click to see it all.",
        )
        hint = Footer("Drag to lasso")
        across, up = text_label("Across", "muted"), text_label("Up", "muted")
        self.controls = bar(across, self.boxes["across"], up, self.boxes["up"], hint)
        self.column.addWidget(self.controls)
        self.column.addWidget(self.plot, 1)
        for box in self.boxes.values():
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.activated.connect(self._choose)
        state.selection.changed.connect(self.invalidate)

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        self.plot.paint_figure(painter, rect)

    def saved_view(self) -> dict[str, Any]:
        return dict(self._chosen)

    def restore_view(self, view: dict[str, Any]) -> None:
        self._chosen = {axis: view[axis] for axis in _USUAL if axis in view}
        self.invalidate()

    def refresh(self) -> None:
        result, reason = self.state.episodes.result, self.why_no_patterns()
        self.controls.setVisible(not reason)
        if result is None or reason:
            self.plot.show_message(reason)
            return
        names = list(result.columns)
        choice = None
        for axis, box in self.boxes.items():
            if names != [box.itemData(place) for place in range(box.count())]:
                box.clear()
                for name in names:
                    box.addItem(COLUMNS[name].full_title, name)
            wishes = [name for name in (self._chosen.get(axis), *_USUAL[axis]) if name in names]
            is_chosen_here = self._chosen.get("across") in names
            choice = next((n for n in wishes if is_chosen_here or n != choice), names[1])
            box.setCurrentIndex(box.findData(choice))
        self.plot.show_columns(result, *(box.currentData() for box in self.boxes.values()))

    def _choose(self) -> None:
        self._chosen = {axis: box.currentData() for axis, box in self.boxes.items()}
        self.refresh()
