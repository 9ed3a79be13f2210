"""Pick two sides, and read what differs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from episode_studio.drawing.bulk import bulk_range
from episode_studio.events.log import EventLog
from episode_studio.gui.dialogs.prompts import ask_files
from episode_studio.gui.inspector.view import Page
from episode_studio.gui.state import Selected, State
from episode_studio.gui.state.kernel_loading import wait_for_kernels
from episode_studio.gui.state.listed import Listed
from episode_studio.gui.state.overlay import MarkedTime, Overlay
from episode_studio.gui.tabs.analysis_tab import AnalysisTab
from episode_studio.gui.tabs.comparison.both_sides import (
    BothSides,
    BothSidesPage,
    SelectedDifference,
)
from episode_studio.gui.tabs.comparison.rates import RatesPlot
from episode_studio.gui.tabs.comparison.rows import DifferenceRows
from episode_studio.gui.widgets import text_label
from episode_studio.gui.widgets.fields import SuggestedDuration, TextField
from episode_studio.gui.widgets.pattern_menu import NO_SIDES
from episode_studio.gui.widgets.picker import MOST_LISTED, Choice, Picker, section, toggled
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.wording import counted

if TYPE_CHECKING:
    from episode_studio.analyses.comparison.findings import Comparison
    from episode_studio.analyses.comparison.offers import Offer

_TILES = ("count_1", "count_2", "ratio", "p")  # the sentence has the rates


class ComparisonTab(AnalysisTab):
    analysis = "compare"
    question = "What differs between two groups of cases, two periods or two files?"
    row_title = "Difference"
    selects_first = plots_without_rows = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._offers: dict[str, list[Offer]] = {}
        self._offered_for: EventLog | None = None
        self._offerer = Worker(self)
        tip = "How to divide the log in two."
        self.sides = Picker("Sides", "Choose the sides", tip, "cases", self._choices)
        self.split = TextField("Split", "Where the later side begins: 50%, or a time.", "50%")
        self.split.setMaximumWidth(140)
        tip = "The largest gap from one step of a pattern to the next. Empty, it is suggested."
        self.gap = SuggestedDuration("Largest gap of a difference", tip)
        for widget in (text_label("Compare"), self.sides, self.split):
            self.controls.addWidget(widget)
        self.controls.addStretch(1)
        self.controls.addWidget(text_label("Largest gap"))
        self.controls.addWidget(self.gap)
        self.plot = RatesPlot()
        self.panes.addWidget(self.plot)
        self.panes.setSizes([660, 340])
        self.page = BothSidesPage(state)
        tip = "Its occurrences and its delays on both sides"
        self.pages.append(Page(self.page, "Sides", tip, leads=True))

        self.split.editingFinished.connect(self._set_split)
        self.gap.edited.connect(lambda value: self.set_parameters(k=value))
        self.plot.picked.connect(self.select_rows)
        state.selection.located.connect(self._mark_chosen)

    def first_step(self) -> str:
        return "" if self._sides_text() else "Choose the two sides, above."

    def show_parameters(self) -> None:
        log, parameters, findings = self.state.log, self.parameters, self.findings
        self.sides.show_choice(self._sides_text())
        self.split.setVisible(parameters.split is not None)
        if not self.split.isModified():
            self.split.set_value(parameters.split)
        suggested = None if findings is None else findings.parameters.k
        self.gap.show_setting(parameters.k, suggested, log)
        self.grid.setVisible(bool(findings))
        if log is not None and log is not self._offered_for:
            self._offers, self._offered_for = {}, log
            self._offerer.run(partial(_find_offers, log), self._take_offers)

    def show_findings(self) -> None:
        self.plot.show_findings(self.findings)

    def make_rows(self, listed: Listed) -> DifferenceRows:
        findings = listed.run.findings
        changes = findings.frame(np.arange(len(findings)))["change"].to_list()
        rows = DifferenceRows.of(listed, self.row_title, self.state.project.marks, changes=changes)
        return replace(rows, log=listed.run.log)  # so that labels keep their colours

    def selected(self, findings: Comparison, row: int, job: Job) -> Selected:
        item, log = super().selected(findings, row, job), findings.log
        first, second = findings.side_occurrences(row)
        times = [log.times[each.firsts] for each in (first, second)]
        sides = BothSides.of(log.clock, bulk_range(log.times), times, findings.durations(row, job))
        values = {column: text for column, text in item.values.items() if column.name in _TILES}
        item = replace(item, k=findings.gap(row), values=values)
        if findings.parameters.against:  # the timeline holds only the first side
            item = replace(item, occurrences=first)
        return SelectedDifference(**vars(item), both_sides=sides)

    def overlay(self, findings: Comparison, job: Job) -> Overlay:
        tick = findings.sides.split_tick
        labels = (label for row in range(len(findings)) for label in findings.pattern(row).labels)
        times = () if tick is None else (MarkedTime("Split", tick),)
        return Overlay(lane_order=tuple(dict.fromkeys(labels)), times=times)

    def _sides_text(self) -> str:
        parameters = self.parameters
        if parameters.against:
            return "Against " + ", ".join(Path(path).name for path in parameters.against)
        if cases := parameters.chosen_cases:
            chosen = f"Case {cases[0]}" if len(cases) == 1 else counted(len(cases), "case")
            return f"{chosen} against the others"
        if parameters.cases_with is not None:
            return f"Cases with {parameters.cases_with}"
        if parameters.split is not None:
            return "Before and after"
        return "" if parameters.by is None else f"By {parameters.by}"

    def _choices(self, search: str) -> Iterator[Choice]:
        log, parameters = self.state.log, replace(self.parameters, k=None)
        assert log is not None
        yield from section("", [Choice("Against another file…", self._ask_files)], search)
        for heading, offers in self._offers.items():
            choices = (
                Choice(text, partial(self._pick_offer, sides), sides == parameters)
                for text, sides in offers
            )
            yield from section(heading, choices, search)
        names = log.case_names
        found = names.filter(names.str.to_lowercase().str.contains(search.lower(), literal=True))
        choices = (
            Choice(f"Case {name}", partial(self._pick_case, name), name in parameters.chosen_cases)
            for name in found.head(MOST_LISTED * (log.case_count > 1))
        )
        yield from section("Chosen cases against the others", choices, "")

    def _take_offers(self, offers: dict[str, list[Offer]]) -> None:
        self._offers = offers
        if self.sides.popup.isVisible():
            self.sides.refill()

    def _set_sides(self, **way: Any) -> None:
        self.set_parameters(**NO_SIDES | way)

    def _pick_offer(self, sides: object, adds: bool) -> None:
        self._set_sides(**{name: getattr(sides, name) for name in NO_SIDES})

    def _pick_case(self, name: str, adds: bool) -> None:
        self._set_sides(chosen_cases=toggled(self.parameters.chosen_cases, name, adds))

    def _ask_files(self, adds: bool) -> None:
        ask_files(self, "Compare with", lambda paths: self._set_sides(against=tuple(paths)))

    def _set_split(self) -> None:
        if self.split.isModified():
            self.split.setModified(False)
            self._set_sides(split=self.split.value() or self.split.placeholderText())

    def _mark_chosen(self) -> None:
        if self.findings is not None:
            self.plot.show_chosen(self.chosen_rows())


def _find_offers(log: EventLog, job: Job) -> dict[str, list[Offer]]:
    wait_for_kernels(job)
    from episode_studio.analyses.comparison.offers import offers_for

    return offers_for(log, job)
