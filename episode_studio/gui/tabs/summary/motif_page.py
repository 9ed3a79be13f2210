"""The inspector's page for a motif: its labels, its commonest variants, and its worst fits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from episode_studio.analyses.summary.columns import LABEL_COLUMNS
from episode_studio.events.arrays import Longs
from episode_studio.gui.state import State
from episode_studio.gui.widgets import column_in, described
from episode_studio.gui.widgets.chips import Chip
from episode_studio.gui.widgets.fields import Switch
from episode_studio.gui.widgets.grid.rows import Array, Rows
from episode_studio.gui.widgets.grid.view import Grid
from episode_studio.gui.worker import Worker
from episode_studio.model.columns import Column

if TYPE_CHECKING:
    from episode_studio.analyses.summary.findings import Summary
    from episode_studio.analyses.summary.motif import Motif

_MOST_ROWS = 30
_COLUMNS = {
    column.name: column
    for column in (
        *LABEL_COLUMNS,
        Column("count", "Count", "The occurrences that have just these labels.", "count"),
        Column("share", "Share", "Their share of all occurrences.", "percent"),
        Column("span", "Span", "The time from its first event to its last.", "duration"),
    )
}


@dataclass(frozen=True, eq=False, kw_only=True)
class _ChipRows(Rows):
    lines: Sequence[list[Chip]]
    occurrences: Sequence[Longs]  # by row: those that a click goes to, one after another

    def item_chips(self, key: int) -> list[Chip]:
        return self.lines[key]


class MotifPage(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._worker = state, Worker(self)
        self.switch = Switch(
            {
                "labels": ("Labels", "How often each label is present, and which comes first"),
                "variants": ("Variants", "The commonest sets of labels"),
                "worst": ("Worst fits", "The occurrences that are least like the motif"),
            }
        )
        tip = "Click a row to go to its next occurrence."
        self.grid = described(Grid(picks_many=False), "About the motif", tip)
        column = column_in(self, spacing=3, margins=(4, 4, 4, 0))
        column.addWidget(self.switch)
        column.addWidget(self.grid, 1)

        self.switch.edited.connect(self._refresh)
        self.grid.picked.connect(self._go_to)
        state.selection.located.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        self._worker.cancel()
        self.grid.show_rows(None)
        listed, item = self._state.analyses["summary"].listed, self._state.selection.first
        if self.isVisible() and listed is not None and item is not None:
            motifs, make = cast("Summary", listed.run.findings).motifs, _MAKERS[self.switch.value()]
            motif = next((each for each in motifs if each.occurrences is item.occurrences), None)
            if motif is not None:
                self._worker.run(lambda _: make(motif), self.grid.show_rows)

    def _go_to(self, ids: Longs) -> None:
        rows, selection = self.grid.rows, self._state.selection
        if isinstance(rows, _ChipRows) and len(ids):
            stops = rows.occurrences[ids[0]]
            later = stops[stops > (-1 if selection.current is None else selection.current)]
            selection.set_current(int(later[0] if len(later) else stops[0]))


def _labels(motif: Motif) -> Rows:
    lines = [[Chip(name, True)] for name in motif.names]
    having = [np.flatnonzero(column >= 0) for column in motif.firsts.T]
    values = (motif.steps + 1, motif.shares, motif.first_shares, motif.taken)
    names = ("step", "present", "first", "taken")
    return _rows(motif, "Label", lines, having, dict(zip(names, values, strict=True)))


def _variants(motif: Motif) -> Rows:
    groups = motif.variants(_MOST_ROWS)
    counts = np.array([len(group) for group in groups])
    lines = [_lacking(motif, group[0]) or [Chip("Every label")] for group in groups]
    return _rows(motif, "Variant", lines, groups, {"count": counts, "share": counts / len(motif)})


def _worst(motif: Motif) -> Rows:
    log, worst = motif.log, np.argsort(motif.scores, kind="stable")[:_MOST_ROWS]
    found = motif.occurrences.take(worst)
    places = log.describe(found.firsts).select("case", "time").rows()
    lines = [
        [Chip(f"Case {case}, {time}" if log.case_count > 1 else time), *_lacking(motif, index)]
        for index, (case, time) in zip(worst, places, strict=True)
    ]
    spans = (log.times[found.lasts] - log.times[found.firsts]) * float(log.clock.tick)
    return _rows(motif, "Occurrence", lines, list(worst[:, None]), {"span": spans})


def _lacking(motif: Motif, occurrence: int) -> list[Chip]:
    """The labels that it lacks or, if they are fewer, those that it has."""
    has = (motif.firsts[occurrence] >= 0).tolist()
    if all(has):
        return []
    has_few = 2 * sum(has) < len(has)
    named = (name for name, each in zip(motif.names, has, strict=True) if each == has_few)
    chips = (Chip(name, True, is_faint=not has_few) for name in named)
    return [Chip("only" if has_few else "without"), *chips]


def _rows(
    motif: Motif,
    title: str,
    lines: list[list[Chip]],
    occurrences: Sequence[Longs],
    columns: dict[str, Array],
) -> Rows:
    def text(row: int) -> str:
        return " ".join(chip.text for chip in lines[row])

    ids = np.arange(len(lines))
    return _ChipRows(
        motif.log, title, ids, text, columns, None, _COLUMNS, lines=lines, occurrences=occurrences
    )


_MAKERS = {"labels": _labels, "variants": _variants, "worst": _worst}
