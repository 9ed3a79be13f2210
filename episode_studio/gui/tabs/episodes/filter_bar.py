"""The filters above the table, which narrow it by the look of its patterns."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from episode_studio.errors import InputError
from episode_studio.gui.state import State
from episode_studio.gui.widgets import described, row_in, text_label, toggle_button
from episode_studio.gui.widgets.label_edit import LabelEdit
from episode_studio.model.pattern import label_text, parse_pattern
from episode_studio.model.settings import Shape

_FIELDS = {
    "contains": ("Contains", "Keep the patterns that hold all these events, in any order."),
    "starts_with": ("Starts with", "Keep the patterns that begin with this event."),
    "ends_with": ("Ends with", "Keep the patterns that end with this event."),
}


class FilterBar(QWidget):
    problem_changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._problems: dict[str, str] = {}
        self.edits = {
            key: LabelEdit(state, name, name, tip) for key, (name, tip) in _FIELDS.items()
        }
        self.min_size = _size_box(1, "Smallest size", "Hide patterns of fewer events than this.")
        self.max_size = _size_box(0, "Largest size", "Hide patterns of more events than this.")
        self.max_size.setSpecialValueText("any")
        self.no_repeats = toggle_button(
            "repeat-off", "No repeated label", "Hide the patterns in which a label is repeated."
        )
        row = row_in(self)
        for key, edit in self.edits.items():
            row.addWidget(edit, 1)
            edit.textChanged.connect(partial(self._typed, key))
            edit.editingFinished.connect(partial(self._apply, key, True))
        sizes = text_label("Size", "muted"), self.min_size, text_label("–", "muted"), self.max_size
        for widget in (*sizes, self.no_repeats):
            row.addWidget(widget)
        self.min_size.valueChanged.connect(self._adjusted)
        self.max_size.valueChanged.connect(self._adjusted)
        self.no_repeats.toggled.connect(self._adjusted)
        state.work.shape_changed.connect(self._show_shape)
        state.episodes.result_changed.connect(self._enable)
        self._show_shape()
        self._enable()

    @property
    def problem(self) -> str:
        """Why something that is typed is not being applied."""
        return next(iter(self._problems.values()), "")

    def clear(self) -> None:
        self._problems.clear()
        for edit in self.edits.values():
            with QSignalBlocker(edit):
                edit.clear()
        self.problem_changed.emit()
        self._state.work.edit("clear the filters", shape=Shape())

    def _labels(self, key: str) -> tuple[str, ...]:
        text, log = self.edits[key].text(), self._state.log
        if log is None or not text.strip():
            return ()
        labels = parse_pattern(text, "serial", log.label_names).labels
        if key != "contains" and len(labels) > 1:
            raise InputError(f"“{_FIELDS[key][0]}” takes one event.")
        return labels

    def _typed(self, key: str, _text: str) -> None:
        self._apply(key, complains=not self.edits[key].offers())

    def _apply(self, key: str, complains: bool) -> None:
        self._problems.pop(key, None)
        try:
            labels = self._labels(key)
        except InputError as error:
            if complains:
                self._problems[key] = str(error)
        else:
            value: Any = labels if key == "contains" else next(iter(labels), None)
            self._state.work.change("shape", **{key: value})
        self.problem_changed.emit()

    def _adjusted(self) -> None:
        self._state.work.change(
            "shape",
            min_size=self.min_size.value(),
            max_size=self.max_size.value() or None,
            no_repeats=self.no_repeats.isChecked(),
        )

    def _show_shape(self) -> None:
        shape = self._state.project.shape
        with QSignalBlocker(self.min_size), QSignalBlocker(self.max_size):
            self.min_size.setValue(shape.min_size)
            self.max_size.setValue(shape.max_size or 0)
        with QSignalBlocker(self.no_repeats):
            self.no_repeats.setChecked(shape.no_repeats)
        for key, edit in self.edits.items():
            value = getattr(shape, key)
            labels = (value,) if isinstance(value, str) else value or ()
            try:
                is_typed = self._labels(key) == labels
            except InputError:
                is_typed = False
            if not is_typed:
                with QSignalBlocker(edit):
                    edit.setText(", ".join(map(label_text, labels)))
                self._problems.pop(key, None)
        self.problem_changed.emit()

    def _enable(self) -> None:
        result = self._state.episodes.result
        for key in ("starts_with", "ends_with"):  # a parallel episode has no order
            has_order = result is None or result.search.kind != "parallel"
            self.edits[key].setEnabled(has_order)


def _size_box(least: int, name: str, tip: str) -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=999)
    box.setKeyboardTracking(False)
    box.setFixedWidth(50)
    return described(box, name, tip)
