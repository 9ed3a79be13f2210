"""The rules of a result: the tree, the flat list beside it, and the controls that prune both."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QSplitter

from episode_studio.events.arrays import Ints, Longs
from episode_studio.gui import theme
from episode_studio.gui.state import MOST_HIGHLIGHTED, State
from episode_studio.gui.tabs.base import (
    Footer,
    ResultView,
    bar,
    toggle_button,
    why_no_patterns,
)
from episode_studio.gui.tabs.rules.branches import Question, matching
from episode_studio.gui.tabs.rules.tree import RuleTree
from episode_studio.gui.widgets import described, text_label
from episode_studio.gui.widgets.grid.rows import ITEM, Listing
from episode_studio.gui.widgets.grid.sortable import SortedGrid
from episode_studio.gui.widgets.grid.view import NO_IDS
from episode_studio.gui.widgets.label_edit import LabelEdit
from episode_studio.gui.widgets.threshold import STEPS, ShareSlider
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.model.settings import Quality

if TYPE_CHECKING:
    from episode_studio.mining.result import Result
    from episode_studio.mining.rules import Rules

_DIRECTION_TIP = "Start from an antecedent and see what follows, or from an outcome and look back."


@dataclass(frozen=True, eq=False, kw_only=True)
class RuleListing(Listing):
    rules: Rules


class RuleView(ResultView):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._is_picking = False
        self._finder = Worker(self)
        self.direction = described(QComboBox(), "Direction", _DIRECTION_TIP)
        self.direction.addItems(["What follows", "What leads to it"])
        self.search = LabelEdit(
            state, "Search", "Search the rules", "Keep the rules with all these events or words."
        )
        self.least = text_label()
        self.least.setMinimumWidth(self.least.fontMetrics().horizontalAdvance("conf_b ≥ 0.00"))
        self.slider = described(
            ShareSlider(), "Least confidence", "Prune the branches whose confidence is below this."
        )
        self.slider.setFixedWidth(120)
        self.with_list = toggle_button("dock-right", "List", "Show the flat list beside the tree.")
        self.with_list.setChecked(True)
        self.tree = described(
            RuleTree(state),
            "Rule tree",
            "Click a rule to see it. Left and Right close and open it.",
        )
        self.list = described(
            SortedGrid(), "Rules", "Click a rule to see it, or a heading to sort."
        )
        self.summary = Footer()
        panes = QSplitter(childrenCollapsible=False, handleWidth=1)
        for pane in (self.tree, self.list):
            panes.addWidget(pane)
        panes.setSizes([10_800, 9_200])
        controls = self.direction, self.search, self.least, self.slider, self.with_list
        self.controls = bar(*controls)
        self.column.addWidget(self.controls)
        self.column.addWidget(panes, 1)
        self.column.addWidget(bar(self.summary))

        self.direction.currentIndexChanged.connect(self.invalidate)
        self.search.textChanged.connect(self.invalidate)
        self.slider.valueChanged.connect(self._prune)
        self.with_list.toggled.connect(self.list.setVisible)
        self.list.picked.connect(self._select)
        self.list.listed.connect(self._mark_selection)
        state.quality_changed.connect(self._show_least)
        state.selection_changed.connect(self._mark_selection)

    def shown_rules(self) -> Rules | None:
        """The rules of the list, in its order."""
        return None if self._rules is None else self._rules.take(self.list.ids)

    def selected_rules(self) -> Rules | None:
        return None if self._rules is None else self._rules.take(self.list.chosen)

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        self.tree.paint_figure(painter, rect)

    def saved_view(self) -> dict[str, Any]:
        return {
            "backward": self.direction.currentIndex() == 1,
            "search": self.search.text(),
            "order": self.list.saved_order(),
            "with_list": self.with_list.isChecked(),
        }

    def restore_view(self, view: dict[str, Any]) -> None:
        self.direction.setCurrentIndex(view.get("backward") is True)
        self.search.setText(str(view.get("search", "")))
        self.list.restore_order(view.get("order"))
        self.with_list.setChecked(view.get("with_list") is not False)

    @property
    def _rules(self) -> Rules | None:
        listing = self.list.listing
        return listing.rules if isinstance(listing, RuleListing) else None

    @property
    def _index(self) -> str:
        """The index that the slider bounds."""
        result = self.state.result
        can_turn = result is None or "conf_b" in result.columns
        return "conf_b" if can_turn and self.direction.currentIndex() == 1 else "conf"

    def invalidate(self) -> None:
        if not self.isVisible() or (self._rules and self._rules.result is not self.state.result):
            self._clear_list()  # so that rules of the past are never picked or exported
        super().invalidate()

    def refresh(self) -> None:
        state, result = self.state, self.state.result
        self._show_least()
        self.controls.setEnabled(result is not None and result.has_rules)
        reason = why_no_patterns(state) or state.quality_error
        if result is not None and not result.has_rules:
            reason = "Rules are unavailable for parallel episodes. Mine serial ones to see them."
        self.list.setVisible(self.with_list.isChecked() and not reason)
        if result is None or reason:
            self.tree.clear(reason)
            self._clear_list()
            return
        can_turn = "conf_b" in result.columns
        tip = (
            _DIRECTION_TIP if can_turn else "Looking back is unavailable for this way of counting."
        )
        self.direction.setToolTip(theme.plain(tip))
        self.direction.setEnabled(can_turn)
        if not can_turn:
            self.direction.setCurrentIndex(0)
        key, search = f"min_{self._index}", self.search.text().strip()
        unset: dict[str, Any] = {key: None}
        quality = replace(state.quality, **unset)
        question = Question(result, quality, search, self._index == "conf_b")
        self.tree.ask(question, getattr(state.quality, key) or 0, self._why_empty())
        self._finder.run(partial(_find, result, state.quality, search), self._show_rules)

    def _why_empty(self) -> str:
        if self.search.text().strip():
            return "No rule fits the search. Change it, or lower the slider."
        if self.state.quality != Quality():
            return "No rule passes. Lower the slider, or a condition under Quality."
        return "No pattern has two steps. Mine with a larger gap or a lower minimum count."

    def _show_least(self) -> None:
        least = getattr(self.state.quality, f"min_{self._index}")
        self.least.setText(f"{self._index} ≥ {least or 0:.2f}")
        self.slider.show_share(least)

    def _prune(self, steps: int) -> None:
        change: dict[str, Any] = {f"min_{self._index}": steps / STEPS or None}
        self.state.set_quality(replace(self.state.quality, **change))

    def _clear_list(self) -> None:
        self._finder.cancel()
        self.list.set_listing(None)
        self.summary.say("")

    def _show_rules(self, found: tuple[Rules, Ints]) -> None:
        rules, ids = found
        ranks = {ITEM: partial(_text_ranks, rules)}
        listing = RuleListing(
            rules.result.log, "Rule", ids, rules.rule, rules.columns, ranks, rules=rules
        )
        self.list.set_listing(listing, "No rules")
        count = f"{len(rules):,} rule{'s' * (len(rules) != 1)}"
        parts = [count if len(ids) == len(rules) else f"{len(ids):,} of {count} fit the search"]
        if not rules.result.complete:
            parts.append("among the patterns found before the search was cut short")
        self.summary.say(" · ".join([*parts, *rules.notices]))

    def _select(self, ids: Ints) -> None:
        """The inspector follows the first rule; the timeline shows the first few."""
        if self._rules is not None:
            rules = [self._rules.rule(key) for key in ids[:MOST_HIGHLIGHTED].tolist()]
            self._is_picking = True
            self.state.select(dict.fromkeys(rule.whole for rule in rules), next(iter(rules), None))
            self._is_picking = False

    def _mark_selection(self) -> None:
        rules, rule, chosen = self._rules, self.state.rule, self.list.chosen
        if self._is_picking:
            return
        if rules is None or rule is None:
            self.list.set_chosen(NO_IDS)
        elif not len(chosen) or rules.rule(int(chosen[0])) != rule:
            pre, whole = map(rules.result.find_any, (rule.pre, rule.whole))
            ids = np.flatnonzero((rules.pre == pre) & (rules.whole == whole)).astype(np.int32)
            self.list.set_chosen(ids, reveal=True)


def _find(result: Result, quality: Quality, search: str, job: Job) -> tuple[Rules, Ints]:
    from episode_studio.mining.rules import find_rules

    rules = find_rules(result, quality, job)
    return rules, np.flatnonzero(matching(result, search)[rules.whole]).astype(np.int32)


def _text_ranks(rules: Rules) -> Longs:
    ranks = rules.result.text_ranks.astype(np.int64)
    return ranks[rules.pre] * len(ranks) + ranks[rules.whole]
