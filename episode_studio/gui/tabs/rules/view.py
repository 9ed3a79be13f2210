"""The rules of a result: the tree, the flat list beside it, and the controls that prune both."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QComboBox, QSplitter

from episode_studio.analyses.rules import RuleFindings
from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.gui import theme
from episode_studio.gui.state import MOST_HIGHLIGHTED, State
from episode_studio.gui.state.listed import Listed
from episode_studio.gui.tabs.base import MinedView
from episode_studio.gui.tabs.rules.tree import RuleTree
from episode_studio.gui.widgets import Footer, bar, described, text_label, toggle_button
from episode_studio.gui.widgets.grid.findings import FindingRows, FindingsGrid
from episode_studio.gui.widgets.grid.view import NO_IDS
from episode_studio.gui.widgets.label_edit import LabelEdit
from episode_studio.gui.widgets.threshold import STEPS, ShareSlider
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.mining.queries.label_search import matching
from episode_studio.mining.queries.rule_tree import Question
from episode_studio.model.columns import COLUMNS
from episode_studio.run.settings import in_force
from episode_studio.wording import counted

_DIRECTION_TIP = "Start from an antecedent and see what follows, or from an outcome and look back."
_ROOM_FOR_BOTH = 1600  # the window's width; in less, the list takes the tree's place


@dataclass(frozen=True, eq=False, kw_only=True)
class _RuleRows(FindingRows):
    def is_dimmed(self, key: int) -> bool:
        assert isinstance(self.run.findings, RuleFindings)
        rules = self.run.findings.rules
        return bool(rules.result.is_at_chance[rules.whole[key]])


class RuleView(MinedView):
    analysis = "rules"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._model = state.analyses["rules"]
        self._is_picking = False
        self._wants_list: bool | None = None  # None: if there is room for both
        self._searcher = Worker(self)
        self.direction = described(QComboBox(), "Direction", _DIRECTION_TIP)
        self.direction.addItems(["What follows", "What leads to it"])
        self.search = LabelEdit(
            state, "Search", "Search the rules", "Keep the rules with all these events or words."
        )
        self.least = text_label()
        self.slider = described(ShareSlider(), "Least confidence", "Prune the branches below this.")
        self.slider.setFixedWidth(120)
        self.with_list = toggle_button(
            "format-list-bulleted", "List", "Show the flat list of rules."
        )
        self.tree, self.list = RuleTree(state), FindingsGrid(state, "rules")
        described(self.tree, "Rule tree", "Click a rule to see it. Left and Right fold it.")
        described(self.list, "Rules", "Click a rule to see it, or a heading to sort.")
        self.summary = Footer()
        panes = QSplitter(childrenCollapsible=False, handleWidth=1)
        for pane in (self.tree, self.list):
            panes.addWidget(pane)
        panes.setSizes([5_000, 5_000])
        self.controls = bar(self.direction, self.search, self.least, self.slider, self.with_list)
        self.column.addWidget(self.controls)
        self.column.addWidget(panes, 1)
        self.column.addWidget(bar(self.summary))

        self.direction.currentIndexChanged.connect(self.invalidate)
        self.search.textChanged.connect(self.invalidate)
        self.slider.valueChanged.connect(self._prune)
        self.with_list.clicked.connect(self._toggle_list)
        self.list.picked.connect(self._select)
        self._model.changed.connect(self._list_rules)
        for signal in (state.work.analyses_changed, state.work.marks_changed):
            signal.connect(self.invalidate)
        state.work.quality_changed.connect(self._show_least)
        state.selection.changed.connect(self._mark_selection)

    def shown_rows(self) -> Longs | None:
        return self.list.ids if self.search.text().strip() and self._findings else None

    def chosen_rows(self) -> Longs:
        return self.list.chosen.astype(np.int64)

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        (self.list if self.tree.isHidden() else self.tree).paint_figure(painter, rect)

    def saved_view(self) -> dict[str, Any]:
        return {
            "backward": self.direction.currentIndex() == 1,
            "search": self.search.text(),
            "list": self._wants_list,
        }

    def restore_view(self, view: dict[str, Any]) -> None:
        self.direction.setCurrentIndex(view.get("backward") is True)
        self.search.setText(str(view.get("search", "")))
        self._wants_list = view["list"] if isinstance(view.get("list"), bool) else None
        self._share_room()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_room()

    def refresh(self) -> None:
        result = self.episodes.result
        self._show_least()
        self.controls.setEnabled(result is not None and result.has_rules)
        reason = self.why_no_patterns()
        if result is not None and not result.has_rules:
            reason = "Parallel episodes have no rules. Mine serial ones to see them."
        if result is None or reason:
            self.tree.clear(reason)
            self._show_list(None)
            return
        can_turn = "conf_b" in result.columns
        tip = _DIRECTION_TIP if can_turn else "This way of counting cannot look back."
        self.direction.setToolTip(theme.plain(tip))
        self.direction.setEnabled(can_turn)
        if not can_turn:
            self.direction.setCurrentIndex(0)
        try:
            quality = in_force(replace(self.episodes.project, rules=True)).quality
        except InputError as error:
            self.tree.clear(str(error))
        else:
            unset: dict[str, Any] = {f"min_{self._index}": None}
            search, backward = self.search.text().strip(), self._index == "conf_b"
            question = Question(result, replace(quality, **unset), search, backward)
            self.tree.ask(question, getattr(quality, f"min_{self._index}") or 0)
        self._model.update()
        self._list_rules()

    @property
    def _findings(self) -> RuleFindings | None:
        rows = self.list.rows
        findings = rows.run.findings if isinstance(rows, FindingRows) else None
        return findings if isinstance(findings, RuleFindings) else None

    @property
    def _index(self) -> str:
        """The index that the slider bounds."""
        result = self.episodes.result
        can_turn = result is None or "conf_b" in result.columns
        return "conf_b" if can_turn and self.direction.currentIndex() == 1 else "conf"

    def _toggle_list(self, is_on: bool) -> None:
        self._wants_list = is_on
        self._share_room()

    def _share_room(self) -> None:
        has_room = self.window().width() >= _ROOM_FOR_BOTH
        wanted = has_room if self._wants_list is None else self._wants_list
        with QSignalBlocker(self.with_list):
            self.with_list.setChecked(wanted)
        shows_list = wanted and len(self.list.ids) > 0  # the tree says why there is no rule
        self.list.setVisible(shows_list)
        self.tree.setVisible(has_room or not shows_list)

    def _show_least(self) -> None:
        least = getattr(self.state.project.quality, f"min_{self._index}")
        self.least.setText(f"{COLUMNS[self._index].title} ≥ {least or 0:.2f}")
        self.slider.show_share(least)

    def _prune(self, steps: int) -> None:
        self.state.work.change("quality", **{f"min_{self._index}": steps / STEPS or None})

    def _list_rules(self) -> None:
        listed = self._model.listed
        if self._model.worker.busy:
            return  # the earlier rows stay for a moment
        if listed is None or not self._model.is_current:
            self._show_list(None)
        elif search := self.search.text().strip():
            self._searcher.run(partial(_searched, listed, search), self._show_list)
        else:
            self._show_list(listed)

    def _show_list(self, listed: Listed | None) -> None:
        self._searcher.cancel()
        marks = self.state.project.marks
        self.list.show_findings(_RuleRows.of(listed, "Rule", marks) if listed else None)
        self._mark_selection()
        self._share_room()
        if listed is None:
            self.summary.say("")
            return
        findings = listed.run.findings
        count, shown = counted(len(findings), "rule"), len(listed.run)
        parts = [count if shown == len(findings) else f"{shown:,} of {count} fit the search"]
        if not findings.complete:
            parts.append("among the patterns found before the search was cut short")
        assert isinstance(findings, RuleFindings)
        self.summary.say(" · ".join([*parts, *findings.rules.notices]))

    def _select(self, rows: Longs) -> None:
        """The inspector follows the first rule; the timeline shows the first few."""
        if self._findings is not None:
            rules = [self._findings.rule(row) for row in rows[:MOST_HIGHLIGHTED].tolist()]
            self._is_picking = True
            wholes = dict.fromkeys(rule.whole for rule in rules)
            self.state.selection.select(wholes, next(iter(rules), None))
            self._is_picking = False

    def _mark_selection(self) -> None:
        findings, rule, chosen = self._findings, self.state.selection.rule, self.list.chosen
        if self._is_picking:
            return
        if findings is None or rule is None:
            self.list.set_chosen(NO_IDS)
        elif not len(chosen) or findings.rule(int(chosen[0])) != rule:
            rules = findings.rules
            pre, whole = map(rules.result.find_any, (rule.pre, rule.whole))
            rows = np.flatnonzero((rules.pre == pre) & (rules.whole == whole))
            self.list.set_chosen(rows, reveal=True)


def _searched(listed: Listed, search: str, job: Job) -> Listed:
    run = listed.run
    assert isinstance(run.findings, RuleFindings)
    rules = run.findings.rules
    fits = matching(rules.result, search)[rules.whole[run.rows]]
    return replace(listed, run=run.take(run.rows[fits]))
