"""The event types of the log: their colours and counts, and leaving out, renaming and merging."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QTableView,
    QWidget,
)

from episode_studio.events.arrays import Floats, Longs
from episode_studio.events.lengths import active_ticks
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import Preparation
from episode_studio.gui import theme
from episode_studio.gui.dialogs.prompts import ask_text
from episode_studio.gui.state import State
from episode_studio.gui.widgets import (
    column_in,
    described,
    icon_button,
    push_button,
    row_in,
    text_label,
)
from episode_studio.gui.widgets.pattern_menu import add_label_actions
from episode_studio.gui.worker import Worker

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_NUMBER_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_NAME_FLAGS = _NUMBER_FLAGS | Qt.ItemFlag.ItemIsUserCheckable | Qt.ItemFlag.ItemIsEditable
_NUMBERS = {1: "Events", 2: "Time active, in all cases together"}  # by column
_NAME_ROOM = 205  # pixels, for a name and its numbers, in a side bar of the usual width


class EventTypes(QAbstractTableModel):
    """A row for each label as it was loaded, so that one that is left out can be put back."""

    def __init__(self, state: State, parent: QWidget) -> None:
        super().__init__(parent)
        self._state = state
        self._names: tuple[str, ...] = ()
        self._rows: Longs = np.empty(0, np.int64)
        self._active: Floats | None = None  # by label of the prepared log, if events have ends
        self.is_stacked = False  # whether rows have two lines, with the time below the count
        # Qt asks for seven roles of each cell at every repaint.
        self._cells: dict[tuple[int, int], dict[int, Any]] = {}
        self._read_preparation()
        state.log_changed.connect(self._time_labels)
        self._timer = Worker(self)
        for signal in (state.work.preparation_changed, state.log_changed, theme.signals.changed):
            signal.connect(self._read_preparation)

    def list_labels(self, names: tuple[str, ...], rows: Longs) -> None:
        self.beginResetModel()
        self._names, self._rows, self._cells = names, rows, {}
        self.endResetModel()

    def name(self, row: int) -> str:
        return self._names[int(self._rows[row])]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else 3

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _NUMBER_FLAGS if index.column() else _NAME_FLAGS

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if (place := (index.row(), index.column())) not in self._cells:
            self._cells[place] = self._cell(*place)
        return self._cells[place].get(role)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        names = [self.name(index.row())]
        if role == Role.CheckStateRole:
            self.leave_out(names, Qt.CheckState(value) == Qt.CheckState.Unchecked)
        else:
            self.rename(names, value)
        return True

    def leave_out(self, names: Iterable[str], is_out: bool) -> None:
        left_out = self._left_out.union(names) if is_out else self._left_out.difference(names)
        self._state.work.set_preparation(
            replace(self._state.project.preparation, leave_out=tuple(sorted(left_out))),
            "leave out event types" if is_out else "put back event types",
        )

    def rename(self, names: Iterable[str], new_name: str) -> None:
        """An empty name gives them their own names back."""
        pairs = self._new_names | {name: new_name.strip() or name for name in names}
        changed = tuple(sorted((old, new) for old, new in pairs.items() if old != new))
        preparation = replace(self._state.project.preparation, rename=changed)
        self._state.work.set_preparation(preparation, "rename event types")

    def _cell(self, row: int, column: int) -> dict[int, Any]:
        name, log = self.name(row), self._state.log
        new_name, is_out = self._new_names.get(name, name), name in self._left_out
        label = None if log is None or is_out else log.label_index(new_name)
        if column:
            columns = (1, 2) if self.is_stacked and self._active is not None else (column,)
            return {
                Role.DisplayRole: "\n".join(self._number(label, each) for each in columns),
                Role.ToolTipRole: "\n".join(_NUMBERS[each] for each in columns),
                Role.ForegroundRole: theme.colour("muted"),
                Role.TextAlignmentRole: Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
            }
        shown = name if new_name == name else f"{new_name} (was {name})"
        return {
            Role.DisplayRole: shown,
            Role.EditRole: new_name,
            Role.ToolTipRole: theme.plain(shown),
            Role.ForegroundRole: theme.colour("muted" if label is None else "text"),
            Role.CheckStateRole: Qt.CheckState.Unchecked if is_out else Qt.CheckState.Checked,
            Role.DecorationRole: (
                theme.colour("border")
                if log is None or label is None
                else theme.label_colour(log, label)
            ),
        }

    def _number(self, label: int | None, column: int) -> str:
        log, active = self._state.log, self._active
        if log is None or label is None or (column == 2 and (active is None or not active[label])):
            return "–"
        if column == 2 and active is not None:
            return log.clock.duration_text(float(active[label]))
        return f"{log.label_counts[label]:,}"

    def _time_labels(self) -> None:
        self._timer.cancel()
        self._active, log = None, self._state.log
        if log is not None and log.ends is not None:
            self._timer.run(lambda _: active_ticks(log), self._show_active)

    def _show_active(self, active: Floats) -> None:
        self._active = active
        self._read_preparation()

    def _read_preparation(self) -> None:
        preparation = self._state.project.preparation
        self._left_out, self._new_names = set(preparation.leave_out), dict(preparation.rename)
        self._cells = {}
        if self.rowCount():
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, 2))


class EventTypesPanel(QWidget):
    preparation_wanted = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._lister = Worker(self)
        self._listed: object = None
        self.model = EventTypes(state, self)
        self.search = QLineEdit(placeholderText="Find a type", clearButtonEnabled=True)
        described(self.search, "Find an event type", "List only the types whose name holds this")
        self.merge = icon_button("call-merge", "Rename or merge", "Give these types one new name")
        self.prepare = push_button("Prepare…", "Keep some rows, times or cases; collapse repeats")
        self.table = self._table()
        self.summary = text_label(role="warning", wrap=True)
        self.reset = icon_button("restore", "Use the whole log", "Take back every preparation")

        tools, prepared = row_in(spacing=4), row_in()
        for part in (self.search, self.merge, self.prepare):
            tools.addWidget(part)
        prepared.addWidget(self.summary, 1)
        prepared.addWidget(self.reset)
        column = column_in(self, spacing=5, margins=(10, 2, 10, 8))
        column.addLayout(tools)
        column.addLayout(prepared)
        column.addWidget(self.table, 1)

        self.search.textChanged.connect(self._list)
        self.merge.clicked.connect(self._ask_name)
        self.prepare.clicked.connect(self.preparation_wanted)
        use_whole_log = partial(state.work.set_preparation, Preparation(), "use the whole log")
        self.reset.clicked.connect(lambda: use_whole_log())
        self.table.selectionModel().selectionChanged.connect(self._show_tools)
        self.model.modelReset.connect(self._show_tools)
        state.log_changed.connect(self._show_log)
        state.work.preparation_changed.connect(self._show_tools)
        self._show_log()

    def _table(self) -> QTableView:
        table = QTableView(showGrid=False)
        table.setTabKeyNavigation(False)
        described(table, "Event types", "Untick a type to leave it out; double-click to rename it")
        table.setObjectName("types")
        table.setModel(self.model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setEditTriggers(
            QTableView.EditTrigger.DoubleClicked | QTableView.EditTrigger.EditKeyPressed
        )
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.setIconSize(QSize(10, 10))
        table.setMinimumHeight(92)
        table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        table.horizontalHeader().hide()
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.verticalHeader().hide()
        table.verticalHeader().setMinimumSectionSize(0)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(self._offer_menu)
        return table

    def _offer_menu(self, place: QPoint) -> None:
        names, log, menu = self._selected(), self._state.log, QMenu(self.table)
        if not names or log is None:
            return
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Leave out", partial(self.model.leave_out, names, True))
        menu.addAction("Put back", partial(self.model.leave_out, names, False))
        menu.addAction("Rename or merge…", self._ask_name)
        label = dict(self._state.project.preparation.rename).get(names[0], names[0])
        if len(names) == 1 and log.label_index(label) is not None:
            menu.addSeparator()
            add_label_actions(menu, self._state, label)
        menu.popup(self.table.mapToGlobal(place))

    def _selected(self) -> list[str]:
        selection = self.table.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        rows = {row for span in spans for row in range(span.top(), span.bottom() + 1)}
        return [self.model.name(row) for row in sorted(rows)]

    def _ask_name(self) -> None:
        if names := self._selected():
            question = "New name:" if len(names) == 1 else f"One name for {len(names):,} types:"
            ask_text(self, "Rename or merge", question, names[0], partial(self.model.rename, names))

    def _show_log(self) -> None:
        self.setEnabled(self._state.log is not None)
        if self._state.log is not None:
            self._fit_columns(self._state.log)
        if self._listed is not self._state.work.loaded:
            self._listed = self._state.work.loaded
            self.model.list_labels((), np.empty(0, np.int64))
            self.search.clear()
            self._list()
        self._show_tools()

    def _fit_columns(self, log: EventLog) -> None:
        """Where the commonest names are long, each row has two lines."""
        table, width = self.table, self.fontMetrics().horizontalAdvance
        longest = log.clock.duration_text(log.time_range[1] * log.case_count)
        count = width(f"{log.label_counts.max(initial=0):,}") + 10
        active = 0 if log.ends is None else max(width(longest), width("88.8 min")) + 10
        names = [width(log.label_names[label]) for label in log.labels_by_count[:9]]
        is_stacked = 2 * sum(name + count + active > _NAME_ROOM for name in names) > len(names)
        self.model.is_stacked = is_stacked
        table.setWordWrap(is_stacked)
        table.setColumnWidth(1, max(count, active) if is_stacked else count)
        table.setColumnWidth(2, active)
        table.setColumnHidden(2, is_stacked or not active)
        line = self.fontMetrics().height()
        table.verticalHeader().setDefaultSectionSize(line * (1 + is_stacked) + 6)

    def _list(self) -> None:
        self._lister.cancel()
        if self._state.work.loaded is not None:
            log, text = self._state.work.loaded, self.search.text()
            listed = partial(self.model.list_labels, log.label_names)
            self._lister.run(lambda _: _commonest_first(log, text), listed)

    def _show_tools(self) -> None:
        preparation = self._state.project.preparation
        self.merge.setEnabled(self.table.selectionModel().hasSelection())
        self.summary.setText(_summary(preparation))
        for part in (self.summary, self.reset):
            part.setVisible(preparation != Preparation())


def _commonest_first(log: EventLog, text: str) -> Longs:
    order = log.labels_by_count
    names = pl.Series(log.label_names, dtype=pl.String).str.to_lowercase()
    matches = names.str.contains(text.strip().lower(), literal=True).to_numpy()
    return np.compress(matches[order], order)


def _summary(preparation: Preparation) -> str:
    steps = {
        "some rows only": preparation.keep_rows,
        f"{len(preparation.leave_out):,} left out": preparation.leave_out,
        "a time range only": preparation.start or preparation.end,
        "some cases only": preparation.cases,
        f"{len(preparation.rename):,} renamed": preparation.rename,
        "repeats collapsed": preparation.collapse,
        "ends as events": preparation.ends_as_events,
        "cases split at pauses": preparation.split_at,
        "cases chosen by pattern": preparation.keep_cases_with or preparation.leave_out_cases_with,
        "the residue only": preparation.residue,
    }
    return f"Prepared: {', '.join(text for text, is_used in steps.items() if is_used)}."
