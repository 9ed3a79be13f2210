"""Pick a target, and read the rules that warn of it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtWidgets import QPushButton

from episode_studio.events.arrays import Ints
from episode_studio.events.occurrences import Occurrences
from episode_studio.gui.inspector.view import Page
from episode_studio.gui.state import Selected, State
from episode_studio.gui.state.listed import Listed
from episode_studio.gui.state.overlay import MarkedEvents, MarkedTime, Overlay
from episode_studio.gui.tabs.analysis_tab import AnalysisTab
from episode_studio.gui.tabs.prediction.curve import Curve
from episode_studio.gui.tabs.prediction.leads import LeadsPage, SelectedAlerts
from episode_studio.gui.widgets import Footer, bar, described, push_button, text_label
from episode_studio.gui.widgets.fields import SuggestedDuration, TextField
from episode_studio.gui.widgets.grid.findings import FindingRows
from episode_studio.gui.widgets.picker import Choice, Picker, section, toggled
from episode_studio.job import Job
from episode_studio.wording import counted

if TYPE_CHECKING:
    from episode_studio.analyses.prediction.findings import Prediction


class _Outcome(NamedTuple):
    noun: str
    role: str
    meaning: str

    @property
    def name(self) -> str:
        return f"{self.noun.capitalize()}s"


_OUTCOMES = {
    "right": _Outcome("right alert", "good", "A target followed within the horizon."),
    "wrong": _Outcome("false alert", "danger", "No target followed within the horizon."),
    "missed": _Outcome("missed target", "text", "No alert of the later part came in time."),
}


class _WarningRows(FindingRows):
    @property
    def names(self) -> tuple[str, ...]:
        is_empty = np.isnan(self.columns["within"]).all()  # a single label takes no time
        return tuple(name for name in super().names if name != "within" or not is_empty)

    @property
    def lesser(self) -> tuple[str, ...]:
        return "within", "alerts", "lead"


class PredictionTab(AnalysisTab):
    analysis = "predict"
    question = (
        "What warns of an event? Rules are chosen on the earlier part of the log, and scored on "
        "the later part."
    )
    row_title = "Warning"
    selects_first = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._stepped: str | None = None  # the outcome whose first event is awaited
        tip = "The event to be warned of."
        self.target = Picker("Target", "Choose an event", tip, "targets", self._targets)
        tip = "An alert is right if a target follows this soon. Leave it empty for a suggestion."
        self.horizon = SuggestedDuration("Horizon", tip)
        tip = "Rules are chosen before this point and scored after it: 70%, or a time."
        self.split = TextField("Split", tip, "70%")
        self.split.setMaximumWidth(140)
        for title, control in (
            ("Warn of", self.target),
            ("Horizon", self.horizon),
            ("Split", self.split),
        ):
            self.controls.addWidget(text_label(title))
            self.controls.addWidget(control)
            self.controls.addSpacing(8)
        self.controls.addStretch(1)
        self.curve = Curve()
        self.panes.addWidget(self.curve)
        self.panes.setSizes([660, 340])
        tip = "How long before their targets the right alerts came"
        self.pages.append(Page(LeadsPage(state), "Leads", tip, leads=True))
        self.steppers: dict[str, QPushButton] = {}
        for key, outcome in _OUTCOMES.items():
            tip = f"{outcome.meaning} Each click goes to the next on the timeline."
            self.steppers[key] = push_button(outcome.name, tip)
            self.steppers[key].clicked.connect(partial(self._step, key))
        self._stepping = bar(text_label("Step through"), *self.steppers.values(), Footer())
        self.column.insertWidget(self.column.indexOf(self.panes) + 1, self._stepping)
        self._stepping.hide()
        described(self.only_starred, "Starred", "Score the starred episodes, motifs and rules.")

        self.horizon.edited.connect(lambda value: self.set_parameters(horizon=value))
        self.split.editingFinished.connect(self._set_split)
        state.selection.located.connect(self._go_to_first)

    def first_step(self) -> str:
        return "" if self.parameters.target else "Choose the event to be warned of, above."

    def show_parameters(self) -> None:
        log, parameters, findings = self.state.log, self.parameters, self.findings
        self.target.show_choice(", ".join(parameters.target))
        suggested = None if findings is None else findings.parameters.horizon
        self.horizon.show_setting(parameters.horizon, suggested, log)
        if not self.split.isModified():
            self.split.set_value(parameters.split)
        if self.state.project.marks.stars and parameters.target:
            self.only_starred.show()

    def make_rows(self, listed: Listed) -> FindingRows:
        return _WarningRows.of(listed, self.row_title, self.state.project.marks)

    def show_findings(self) -> None:
        findings: Prediction | None = self.findings
        self.curve.show_findings(findings)
        self._stepping.setVisible(bool(findings))
        for key, events in _marked(findings).items() if findings else ():
            self.steppers[key].setText(counted(len(events), _OUTCOMES[key].noun))
            self.steppers[key].setEnabled(len(events) > 0)

    def selected(self, findings: Prediction, row: int, job: Job) -> Selected:
        item = replace(super().selected(findings, row, job), steps=findings.steps(row))
        return SelectedAlerts.of(item, findings.scores[row].leads, findings.horizon)

    def overlay(self, findings: Prediction, job: Job) -> Overlay:
        marked = (
            MarkedEvents(_OUTCOMES[key].name, events, _OUTCOMES[key].role)
            for key, events in _marked(findings).items()
        )
        labels = (x for row in range(len(findings)) for step in findings.steps(row) for x in step)
        tick = findings.split.tick
        return Overlay(
            lane_order=tuple(dict.fromkeys((*findings.parameters.target, *labels))),
            times=(MarkedTime("Split", tick),) if tick > findings.log.time_range[0] else (),
            marked=tuple(marked) if len(findings) else (),
        )

    def _targets(self, search: str) -> Iterator[Choice]:
        log, picked = self.state.log, self.parameters.target
        assert log is not None
        choices = (
            Choice(f"{name}  ({count:,})", partial(self._pick_target, name), name in picked)
            for name, count in zip(log.label_names, log.label_counts.tolist(), strict=True)
            if search.casefold() in name.casefold()
        )
        return section("", choices, "")

    def _pick_target(self, name: str, adds: bool) -> None:
        self.set_parameters(target=toggled(self.parameters.target, name, adds))

    def _set_split(self) -> None:
        self.split.setModified(False)
        self.set_parameters(split=self.split.value() or self.split.placeholderText())

    def _step(self, key: str) -> None:
        selection, outcome, findings = self.state.selection, _OUTCOMES[key], self.findings
        if selection.first is not None and selection.first.name == outcome.name:
            selection.step(1)
            return
        self.grid.set_chosen(np.empty(0, np.int64))
        self._stepped = outcome.name
        selection.show(self.analysis, lambda job: [_selected_outcome(findings, key)])

    def _go_to_first(self) -> None:
        first = self.state.selection.first
        if first is not None and first.name == self._stepped:
            self._stepped = None
            self.state.selection.step(1)


def _marked(findings: Prediction) -> dict[str, Ints]:
    marked = findings.marked_events(findings.together)
    return {key: events.astype(np.int32) for key, events in marked.items()}


def _selected_outcome(findings: Prediction, key: str) -> Selected:
    log, outcome, events = findings.log, _OUTCOMES[key], _marked(findings)[key]
    labels = tuple(log.label_names[label] for label in np.unique(log.labels[events]))
    sentence = f"{counted(len(events), outcome.noun)} of all rules together. {outcome.meaning}"
    occurrences = Occurrences.of_rows(events[:, None])
    horizon = None if key == "missed" else findings.horizon
    item = Selected(outcome.name, occurrences, (labels,), sentence=sentence, k=horizon)
    if key == "right":
        return SelectedAlerts.of(item, findings.together.leads, findings.horizon)
    return item
