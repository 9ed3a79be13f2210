"""The places where a rule's antecedent occurred without its consequent."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QComboBox, QPushButton, QWidget

from episode_studio.events.occurrences import Occurrences
from episode_studio.gui.inspector.event_rows import NO_ROWS, event_rows
from episode_studio.gui.inspector.event_table import EventTable
from episode_studio.gui.state import State, Stepping
from episode_studio.gui.widgets import (
    column_in,
    described,
    empty_state,
    icon_button,
    push_button,
    row_in,
)
from episode_studio.model.pattern import Pattern, Rule

_FIT = QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
_KINDS: dict[Stepping, tuple[str, str]] = {
    "not_followed": ("not followed", "The antecedent occurred, and the consequent did not follow."),
    "already_counted": (
        "already counted",
        "The consequent did follow, but its events were counted for another occurrence.",
    ),
}


class ExceptionsPage(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._selection = state, state.selection
        self._kind: Stepping = "not_followed"
        self.cuts = QComboBox(sizeAdjustPolicy=_FIT, minimumContentsLength=8)
        described(self.cuts, "Rule", "Where the pattern is cut into antecedent and consequent.")
        self.show_button = push_button("Show the exceptions", "Select this rule, and mark them.")
        self.kinds = {kind: QPushButton() for kind in _KINDS}
        self.previous = icon_button("chevron-left", "Previous exception", "Previous exception")
        self.next = icon_button("chevron-right", "Next exception", "Next exception")
        self.table = EventTable(state, "Exceptions", "Click a row to see it in the timeline.")
        self.message = empty_state()
        self.message.setMargin(6)
        self._lay_out()

        for kind, button in self.kinds.items():
            described(button, _KINDS[kind][0].capitalize(), _KINDS[kind][1])
            button.setCheckable(True)
            button.clicked.connect(partial(self._choose_kind, kind))
        self.cuts.activated.connect(self._select_rule)
        self.show_button.clicked.connect(self._select_rule)
        self.previous.clicked.connect(partial(self._step, -1))
        self.next.clicked.connect(partial(self._step, 1))
        state.selection.located.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        self._bar = QWidget()
        row = row_in(self._bar, spacing=3)
        for button in self.kinds.values():
            button.setStyleSheet("padding: 3px 7px")
            row.addWidget(button)
        row.addStretch()
        row.addWidget(self.previous)
        row.addWidget(self.next)
        column = column_in(self, spacing=3, margins=(4, 4, 4, 2))
        for part in (self.cuts, self.show_button, self._bar):
            column.addWidget(part)
        column.addWidget(self.message, 1)
        column.addWidget(self.table, 1)

    def _refresh(self) -> None:
        rule, pattern = self._selection.rule, next(iter(self._selection.patterns), None)
        rules = [Rule(pattern, cut) for cut in range(1, len(pattern.steps))] if pattern else []
        self.cuts.clear()
        self.cuts.addItems([_around_the_cut(each) for each in rules])
        self.cuts.setCurrentIndex((rule.cut if rule else len(rules)) - 1)
        self.cuts.setVisible(len(rules) > (rule is not None))
        self.show_button.setVisible(bool(rules) and rule is None)
        self._bar.setVisible(bool(self._exceptions))
        self._kind = "not_followed"
        self._show_kind()
        if not rules:
            self.message.setText("Only a pattern of two or more steps, in order, makes a rule.")
        elif rule is None:
            self.message.setText(
                "Exceptions are where the part before ⇒ occurred, but not the rest."
            )

    @property
    def _exceptions(self) -> Mapping[str, Occurrences]:
        return {} if self._selection.first is None else self._selection.first.exceptions

    def _show_kind(self) -> None:
        log, exceptions, listing = self._state.log, self._exceptions, NO_ROWS
        self.message.clear()
        if log is not None and exceptions:
            listing = event_rows(log, exceptions[self._kind])
            for kind, button in self.kinds.items():
                button.setText(f"{len(exceptions[kind]):,} {_KINDS[kind][0]}")
                button.setChecked(kind == self._kind)
            self.message.setText("There are none of this kind.")
        self.table.show_rows(listing, self._kind)
        self.table.setVisible(listing.length > 0)
        self.message.setVisible(listing.length == 0)
        for arrow in (self.previous, self.next):
            arrow.setEnabled(listing.length > 0)

    def _select_rule(self) -> None:
        self._selection.select_rule(Rule(self._selection.patterns[0], self.cuts.currentIndex() + 1))

    def _choose_kind(self, kind: Stepping) -> None:
        self._kind = kind
        self._show_kind()
        self._selection.set_current(0, kind)

    def _step(self, by: int) -> None:
        if self._selection.stepping == self._kind:
            self._selection.step(by)
        else:
            self._selection.set_current(min(by, 0), self._kind)


def _around_the_cut(rule: Rule) -> str:
    """The box is narrow, and the cut is all that its rules differ in."""
    steps, cut = rule.whole.steps, rule.cut
    middle = Rule(Pattern(rule.whole.kind, steps[cut - 1 : cut + 1]), 1)
    return f"{'… ' * (cut > 1)}{middle}{' …' * (cut + 1 < len(steps))}"
