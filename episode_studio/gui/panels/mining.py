"""The mining panel: what to search for, with the rarer settings folded away."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from episode_studio.errors import InputError
from episode_studio.gui.panels.counting import CountingChoice
from episode_studio.gui.panels.section import Section
from episode_studio.gui.panels.time_scales import TimeScaleButtons
from episode_studio.gui.state import State
from episode_studio.gui.widgets import described, push_button, row_in, text_label
from episode_studio.gui.widgets.fields import (
    CountField,
    DurationField,
    LabelField,
    Switch,
    TextField,
)
from episode_studio.mining.resolved_search import support_count
from episode_studio.model.kinds import method_of, why_not
from episode_studio.model.pattern import Kind
from episode_studio.model.settings import CountingName, Search

_USUAL_TOP = 100
_FOLDED = ("max_size", "min_gap", "starts_with", "ends_with", "no_repeats", "counting")
_OF_ORDER = ("min_gap", "starts_with", "ends_with")
_COUNTED = {
    "occurrences": ("Occurrences", "Count every time that a pattern happens"),
    "cases": ("Cases", "Count the cases, such as patients, that hold a pattern"),
}
_ORDERS = {
    "serial": ("Serial", "Events follow each other in a fixed order"),
    "parallel": ("Parallel", "Events come close together, in any order"),
}
_FIELDS = {  # a field of Search: its editor, its name, its tooltip
    "k": (DurationField, "Largest gap, k", "The longest wait from one event to the next"),
    "min_fr": (CountField, "At least, min_fr", "Keep the patterns that occur this often or more"),
    "min_sup": (TextField, "At least, min_sup", "A number of cases, or a percentage such as 5%"),
    "top": (CountField, "How many", "Keep this many of the most frequent patterns, and their ties"),
    "min_size": (CountField, "Min size", "Only patterns with this many events or more compete"),
    "max_span": (DurationField, "Largest span", "The longest time from first to last event"),
    "max_size": (CountField, "Max size", "The most events in one pattern"),
    "min_gap": (DurationField, "Minimum gap", "Each event must wait longer than this"),
    "starts_with": (LabelField, "Starts with", "Search only for patterns that start with this"),
    "ends_with": (LabelField, "Ends with", "Search only for patterns that end with this"),
}


class MiningPanel(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._other_count = Search()  # occurrences and cases each keep their own k and threshold
        self.counted, self.order = Switch(_COUNTED), Switch(_ORDERS)
        self.keep = described(QComboBox(), "Keep", "Choose by a threshold, or take the top few")
        self.keep.addItems(["All that are frequent", "The top N"])
        self.fields: dict[str, Any] = {
            key: editor(name, tip) for key, (editor, name, tip) in _FIELDS.items()
        }
        self.scales = TimeScaleButtons(state)
        self.support = text_label(role="muted", wrap=True)
        self.counting = CountingChoice()
        self.no_repeats = described(
            QCheckBox("No repeated label"), "No repeated label", "Each event type at most once"
        )
        self.suggest = push_button("Suggest", "Choose k and the threshold from the data, and mine")
        self.mine = push_button("Mine", "Find the frequent patterns (Ctrl+Return)", "primary")
        self._lay_out()
        self._connect()
        self._show_log()

    def _lay_out(self) -> None:
        rare = QWidget()
        self._main, self._rare = QFormLayout(self), QFormLayout(rare)
        for form in (self._main, self._rare):
            form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
            form.setVerticalSpacing(5)
        self._main.setContentsMargins(10, 2, 10, 8)
        self._rare.setContentsMargins(0, 2, 0, 4)
        self._main.addRow("Count", self.counted)
        self._main.addRow("Order", self.order)
        self._add_fields(self._main, "k")
        self._main.addRow("Time scales", self.scales)
        self._add_fields(self._main, "max_span", "min_fr", "min_sup", "top", "min_size")
        self._main.addRow("", self.support)
        self._rare.addRow("Keep", self.keep)
        self._add_fields(self._rare, "max_size", "min_gap", "starts_with", "ends_with")
        self._rare.addRow(self.no_repeats)
        self._counting_title = text_label("Counting", "heading")
        self._rare.addRow(self._counting_title)
        self._rare.addRow(self.counting)
        self.more = Section("More options", rare, "fold")
        self.more.header.setChecked(False)
        buttons = row_in(margins=(0, 3, 0, 0))
        buttons.addWidget(self.suggest, 1)
        buttons.addWidget(self.mine, 2)
        self._main.addRow(buttons)
        self._main.addRow(self.more)

    def _add_fields(self, form: QFormLayout, *keys: str) -> None:
        for key in keys:
            form.addRow(_FIELDS[key][1], self.fields[key])

    def _connect(self) -> None:
        state = self._state
        for key, field in self.fields.items():
            field.edited.connect(partial(self._set, key))
        for line in self.findChildren(QLineEdit):
            line.returnPressed.connect(self.mine.click)
        self.scales.chosen.connect(self._mine_at)
        self.scales.changed.connect(self._show_search)
        self.counted.edited.connect(self._set_counted)
        self.order.edited.connect(self._set_order)
        self.keep.activated.connect(self._set_top)
        self.counting.edited.connect(self._set_counting)
        self.no_repeats.clicked.connect(lambda is_on: self._set("no_repeats", is_on))
        self.suggest.clicked.connect(state.episodes.suggest)
        self.mine.clicked.connect(state.episodes.mine)
        for button in (self.suggest, self.mine):
            button.clicked.connect(lambda: state.tab_wanted.emit("episodes"))
        state.log_changed.connect(self._show_log)
        state.work.search_changed.connect(self._show_search)

    def _set(self, key: str, value: Any) -> None:
        if value is None and key in ("top", "min_size"):
            return  # emptied on the way to another number
        self._state.work.change("search", **{key: value})

    def _set_search(self, search: Search) -> None:
        self._state.work.change("search", **vars(search))

    def _mine_at(self, k: str) -> None:
        self._state.work.change("search", k=k)
        self._state.episodes.mine_afresh()
        self._state.tab_wanted.emit("episodes")

    def _set_counted(self, counted: str) -> None:
        search, by_case = self._state.project.search, counted == "cases"
        if by_case != (search.kind == "sequences"):
            search = _with_counting(search, "non-redundant")
            other, self._other_count = self._other_count, search
            if search.top is not None:
                other = replace(other, min_fr=None, min_sup=None)
            min_fr, min_sup = (None, other.min_sup) if by_case else (other.min_fr, None)
            search = replace(search, k=other.k, min_fr=min_fr, min_sup=min_sup)
            self._set_search(_with_kind(search, "sequences" if by_case else "serial"))

    def _set_order(self, kind: Kind) -> None:
        self._set_search(_with_kind(self._state.project.search, kind))

    def _set_top(self, is_top: int) -> None:
        search = self._state.project.search
        if bool(is_top) != (search.top is not None):
            top, min_size = (_USUAL_TOP, 2) if is_top else (None, 1)
            self._set_search(replace(search, top=top, min_size=min_size, min_fr=None, min_sup=None))

    def _set_counting(self, counting: CountingName) -> None:
        self._set_search(_with_counting(self._state.project.search, counting))

    def _show_log(self) -> None:
        log = self._state.log
        self.setEnabled(log is not None)
        if not self._state.work.undo_stack.count():
            self._other_count = Search()
        for field in self.fields.values():
            if isinstance(field, DurationField):
                field.set_log_unit(None if log is None else log.clock.unit)
            elif isinstance(field, LabelField):
                field.offer(() if log is None else log.label_names)
        self._show_search()

    def _show_search(self) -> None:
        search = self._state.project.search
        by_case, is_serial = search.kind == "sequences", search.kind == "serial"
        is_top, is_head = search.top is not None, search.counting == "head"
        for key, field in self.fields.items():
            field.set_value(getattr(search, key))
        self.counted.set_value("cases" if by_case else "occurrences")
        log = self._state.log
        self.counted.buttons["cases"].setEnabled(by_case or log is None or log.case_count > 1)
        self.order.set_value("parallel" if search.kind == "parallel" else "serial")
        self.keep.setCurrentIndex(is_top)
        self.counting.set_value(search.counting)
        self.no_repeats.setChecked(search.no_repeats)
        self.support.setText(self._support_text())

        fields = self.fields
        fields["k"].number.setPlaceholderText("no limit" if by_case or is_head else "suggest")
        fields["max_span"].number.setPlaceholderText("no limit" if by_case else "suggest")
        fields["min_gap"].number.setPlaceholderText("none")
        fields["min_fr"].setPlaceholderText("suggest")
        fields["min_sup"].setPlaceholderText("suggest")
        fields["max_size"].setPlaceholderText(str(method_of(search).default_max_size or "no limit"))
        for form, part, is_shown in (
            (self._main, self.order, not by_case),
            (self._main, self.scales, len(self.scales.gaps) > 1),
            (self._main, fields["max_span"], not why_not(search, "max_span")),
            (self._main, fields["min_fr"], not by_case and not is_top),
            (self._main, fields["min_sup"], by_case and not is_top),
            (self._main, self.support, by_case and bool(self.support.text())),
            (self._main, fields["top"], is_top),
            (self._main, fields["min_size"], is_top or search.min_size > 1),
            *((self._rare, fields[key], not why_not(search, key)) for key in _OF_ORDER),
            (self._rare, self._counting_title, is_serial),
            (self._rare, self.counting, is_serial),
        ):
            form.setRowVisible(part, is_shown)
        in_use = sum(getattr(search, key) != getattr(Search(), key) for key in _FOLDED)
        self.more.header.setText(f"More options ({in_use} set)" if in_use else "More options")

    def _support_text(self) -> str:
        log, min_sup = self._state.log, self._state.project.search.min_sup
        if log is None or min_sup is None:
            return ""
        try:
            count = support_count(min_sup, log.all_case_count)
        except InputError:
            return "such as 58 or 5%"
        return f"{count:,} of {log.all_case_count:,} cases"


def _with_counting(search: Search, counting: CountingName) -> Search:
    """Head counting is bounded by a span and the others by k, so each starts from the other."""
    if counting == search.counting:
        return search
    if counting == "head":
        return replace(search, counting=counting, k=None, max_span=search.k)
    return replace(search, counting=counting, k=search.k or search.max_span, max_span=None)


def _with_kind(search: Search, kind: Kind) -> Search:
    """What does not apply to this kind is kept, and comes back with one to which it does."""
    counting = search.counting if kind == "serial" else "non-redundant"
    return replace(_with_counting(search, counting), kind=kind)
