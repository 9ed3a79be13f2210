"""Counts any pattern that is typed or clicked together, and says why the table lacks it."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QScrollArea, QVBoxLayout

from episode_studio.errors import InputError
from episode_studio.events.log import EventLog
from episode_studio.gui.state import State
from episode_studio.gui.tabs.base import MinedView
from episode_studio.gui.widgets import (
    bar,
    described,
    empty_state,
    icon_button,
    push_button,
    row_in,
    text_label,
)
from episode_studio.gui.widgets.grid.rows import Rows
from episode_studio.gui.widgets.grid.view import Grid
from episode_studio.gui.widgets.label_edit import LabelEdit
from episode_studio.gui.widgets.tiles import Tiles
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.mining.queries.asking import Answer, ask
from episode_studio.mining.result import Result
from episode_studio.model.columns import COLUMNS
from episode_studio.model.pattern import Pattern, label_text, parse_pattern
from episode_studio.run.project import Project
from episode_studio.run.settings import in_force

_TYPING_PAUSE_MS = 400


class Palette(Grid):
    """The log's labels, most frequent first."""

    label_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__(picks_many=False, wraps=False)

    def show_labels(self, log: EventLog) -> None:
        if self.rows is None or self.rows.log is not log:
            ids = log.labels_by_count

            def single(label: int) -> Pattern:
                return Pattern.of("serial", [log.label_names[label]])

            longest = max(log.label_names, key=len)[:50]
            self.setMaximumWidth(max(self.fontMetrics().horizontalAdvance(longest) + 36, 120))
            self.show_rows(Rows(log, "Click to add", ids, single, {}))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._add(self.rowAt(int(event.position().y())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._add(self.currentIndex().row())
        else:
            super().keyPressEvent(event)

    def _add(self, row: int) -> None:
        if self.rows is not None and row >= 0:
            self.move_cursor(row)
            self.label_clicked.emit(self.rows.log.label_names[self.ids[row]])


class AskView(MinedView):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.answer: Answer | None = None
        self._step_is_due = False
        self._asker = Worker(self)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self.edit = LabelEdit(
            state,
            "",
            "Pattern to ask about",
            "Events in order, with spaces or arrows between; in braces, at one time.",
        )
        self.together = described(
            QCheckBox("Same step"),
            "Same step",
            "A clicked event comes at the same time as the last, as in {A, B} → C.",
        )
        self.shorten = icon_button("backspace-outline", "Remove the last", "Remove the last event.")
        self.take = icon_button(
            "eyedropper-variant", "Take the selection", "Start from the selected pattern."
        )
        self.labels = described(Palette(), "Events", "Click an event, or press Enter, to add it.")
        self.message = empty_state()
        self.card = Tiles()
        self.verdict = text_label(role="heading", wrap=True)
        self.step = push_button("Go to its occurrences", "Zoom the timeline to the next one.")
        self._lay_out()

        self.edit.textChanged.connect(lambda: self._pause.start())
        self.edit.returnPressed.connect(self._ask_and_select)
        self._pause.timeout.connect(self._ask_and_select)
        self.labels.label_clicked.connect(self._add)
        self.shorten.clicked.connect(self._remove_last)
        self.take.clicked.connect(self._take_selection)
        self.step.clicked.connect(self._go_to_next)
        state.selection.located.connect(self._step_if_due)

    def _lay_out(self) -> None:
        page = QFrame()
        page.setBackgroundRole(self.labels.viewport().backgroundRole())
        column = QVBoxLayout(page)
        column.setContentsMargins(12, 8, 12, 8)
        column.addWidget(self.message, 1000)
        for widget in (self.card, self.verdict):
            column.addWidget(widget)
        column.addWidget(self.step, 0, Qt.AlignmentFlag.AlignLeft)
        column.addStretch(1)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setWidget(page)
        panes = row_in(spacing=1)
        panes.addWidget(self.labels, 1)
        panes.addWidget(scroller, 1)
        self.controls = bar(self.edit, self.together, self.shorten, self.take)
        self.column.addWidget(self.controls)
        self.column.addLayout(panes, 1)

    def saved_view(self) -> dict[str, Any]:
        return {"text": self.edit.text()}

    def restore_view(self, view: dict[str, Any]) -> None:
        self._write(str(view.get("text", "")))
        self.invalidate()

    def refresh(self) -> None:
        result = self.state.episodes.result
        self.controls.setEnabled(result is not None)
        self.labels.setVisible(result is not None)
        self.together.setVisible(result is not None and result.search.kind != "parallel")
        if result is None:
            self.labels.show_rows(None)
        else:
            self.labels.show_labels(result.log)
            labels = [result.log.label_names[label] for label in self.labels.ids[:2]]
            self.edit.setPlaceholderText(f"For example {Pattern.of(result.search.kind, labels)}")
        self._ask(selects=False)

    def _write(self, text: str) -> None:
        self.edit.setText(text)
        self._pause.stop()

    def _ask_and_select(self) -> None:
        self._pause.stop()
        self._ask(selects=True)

    def _ask(self, selects: bool) -> None:
        result, text = self.episodes.result, self.edit.text()
        if result is None:
            self._say(self.why_no_patterns())
        elif not text.strip():
            self._say(
                f"Type any {self.noun} above, or click it together from the events on the left. "
                "It need not be frequent."
            )
        else:
            work = partial(_answer, result, self.episodes.project, text)
            self._asker.run(work, partial(self._show, result, selects), self._say)

    def _say(self, message: str | InputError) -> None:
        self._asker.cancel()
        self.answer = None
        self.message.setText(str(message))
        self._reveal()

    def _reveal(self) -> None:
        self.message.setVisible(self.answer is None)
        for widget in (self.card, self.verdict):
            widget.setVisible(self.answer is not None)
        self.step.setVisible(self.answer is not None and len(self.answer.occurrences) > 0)

    def _show(self, result: Result, selects: bool, answer: Answer) -> None:
        self.answer, count = answer, len(answer.occurrences)
        columns = [COLUMNS[name] for name in answer.values if name != "size"]
        self.card.show_values(
            {each: each.text(answer.values, result.log.clock) for each in columns}
        )
        reason = answer.reason
        self.verdict.setText(f"Not in the table. {reason}" if reason else "It is in the table.")
        self.step.setText(f"Step through its {count:,} occurrences" if count > 1 else "Go to it")
        self._reveal()
        if selects:
            self.state.selection.select([answer.pattern])

    def _go_to_next(self) -> None:
        if self.answer is not None:
            self.state.selection.select([self.answer.pattern])
            self._step_is_due = True
            self._step_if_due()

    def _step_if_due(self) -> None:
        """The occurrences of a new selection arrive a moment later."""
        if self._step_is_due and self.state.selection.items:
            self._step_is_due = False
            self.state.selection.step(1)

    def _steps(self) -> list[tuple[str, ...]] | None:
        """Of what is typed, in the order typed; None if that cannot be read."""
        log, text = self.state.log, self.edit.text()
        if log is None or not text.strip():
            return []
        kind = self.episodes.project.search.kind if "{" in text else "sequences"
        try:
            return list(parse_pattern(text, kind, log.label_names).steps)
        except InputError:
            return None

    def _set_steps(self, steps: list[tuple[str, ...]]) -> None:
        is_parallel = self.episodes.project.search.kind == "parallel"
        names = (label_text(label) for step in steps for label in step)
        self._write(", ".join(names) if is_parallel else str(Pattern("sequences", tuple(steps))))
        self._ask_and_select()

    def _add(self, label: str) -> None:
        if (steps := self._steps()) is None:
            self._ask_and_select()  # says what is wrong, and loses nothing typed
            return
        joins = steps and self.together.isVisibleTo(self) and self.together.isChecked()
        self._set_steps([*steps[:-1], (*steps[-1], label)] if joins else [*steps, (label,)])

    def _remove_last(self) -> None:
        if steps := self._steps():
            self._set_steps([step for step in (*steps[:-1], steps[-1][:-1]) if step])

    def _take_selection(self) -> None:
        for pattern in self.state.selection.patterns[:1]:
            self._set_steps(list(pattern.steps))


def _answer(result: Result, project: Project, text: str, job: Job) -> Answer:
    used = in_force(replace(project, rules=False))
    pattern = parse_pattern(text, result.search.kind, result.log.label_names)
    return ask(result, used.quality, pattern, job, shape=used.shape)
