"""The events that no motif explains, by label or by case."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QWidget

from episode_studio.analyses.summary.columns import RESIDUE_COLUMNS
from episode_studio.events.arrays import Longs
from episode_studio.events.occurrences import Occurrences
from episode_studio.gui.state import Selected, State
from episode_studio.gui.widgets import Footer, bar, column_in, described, push_button
from episode_studio.gui.widgets.fields import Switch
from episode_studio.gui.widgets.grid.rows import Item, Rows
from episode_studio.gui.widgets.grid.view import Grid
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.model.columns import percent_text
from episode_studio.model.pattern import Pattern
from episode_studio.wording import counted

if TYPE_CHECKING:
    from episode_studio.analyses.summary.findings import Summary


class ResiduePane(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._worker = state, Worker(self)
        self._summary: Summary | None = None
        self.switch = Switch(
            {
                "label": ("By label", "How much of each label no motif explains"),
                "case": ("By case", "How much of each case no motif explains"),
            }
        )
        self.total = Footer()
        self.mine = push_button("Mine the residue", "Keep only these events, and mine them")
        tip = "Click a row to see its unexplained events."
        self.grid = described(Grid(picks_many=False), "Residue", tip)
        self.grid.header.setSectionsClickable(True)
        column = column_in(self, spacing=0)
        column.addWidget(bar(self.switch, self.total, self.mine))
        column.addWidget(self.grid, 1)

        self.switch.edited.connect(self._list)
        self.mine.clicked.connect(self._mine)
        self.grid.picked.connect(self._select)
        self.grid.header.sectionClicked.connect(self._sort)

    def show_summary(self, summary: Summary | None) -> None:
        self._summary = summary
        has_cases = summary is not None and summary.log.case_count > 1
        self.switch.setVisible(has_cases)
        self._list(self.switch.value() if has_cases else "label")

    def _list(self, by: str) -> None:
        self.switch.set_value(by)
        self._worker.cancel()
        self.grid.show_rows(None)
        self.grid.header.order = ("residue", True)
        if self._summary is not None:
            self._worker.run(partial(_rows, self._summary, by), self._show)

    def _show(self, rows: Rows) -> None:
        left = int(rows.columns["residue"].sum())
        share = percent_text(left / len(rows.log))
        self.total.say(f"{counted(left, 'event')} in no motif, {share} of the log")
        self.mine.setVisible(left > 0 and not self._state.project.preparation.residue)
        self.grid.show_rows(rows, "The motifs explain every event.")

    def _sort(self, column: int) -> None:
        if (rows := self.grid.rows) is not None and (name := rows.names[column]) in rows.columns:
            descends = self.grid.header.order != (name, True)
            self.grid.header.order = (name, descends)
            order = np.argsort(rows.columns[name] * (-1 if descends else 1), kind="stable")
            self.grid.show_rows(replace(rows, ids=order))

    def _select(self, ids: Longs) -> None:
        if self._summary is None or self.grid.rows is None or not len(ids):
            self._state.selection.clear()
        else:
            find = partial(_selected, self._summary, self.grid.rows.item(int(ids[0])))
            self._state.selection.show("residue", find)

    def _mine(self) -> None:
        preparation = replace(self._state.project.preparation, residue=True)
        self._state.work.set_preparation(preparation, "keep the residue")
        self._state.tab_wanted.emit("episodes")


def _rows(summary: Summary, by: str, job: Job) -> Rows:
    table = summary.tables()[f"residue-by-{by}"].make(np.arange(len(summary)), job)
    items = table.to_series().to_list()
    if by == "label":
        items = [Pattern.of("serial", [name]) for name in items]
    return Rows.of_table(summary.log, by.capitalize(), items, table, RESIDUE_COLUMNS)


def _selected(summary: Summary, item: Item, job: Job) -> list[Selected]:
    """Each unexplained event of a label, or of the case of this name, as an occurrence."""
    log = summary.log
    if isinstance(item, Pattern):
        name, is_its = item.labels[0], log.labels == log.label_index(item.labels[0])
    else:
        name, is_its = f"case {item}", log.event_cases() == log.case_names.index_of(str(item))
    events = np.flatnonzero(is_its & (summary.owners < 0))
    labels = tuple(log.label_names[label] for label in np.unique(log.labels[events]))
    all_its = counted(int(is_its.sum()), "event")
    sentence = f"Of the {all_its} of {name}, the motifs leave {len(events):,} unexplained."
    found = Occurrences.of_rows(events[:, None].astype(np.int32))
    return [Selected(f"The residue of {name}", found, (labels,), sentence=sentence)]
