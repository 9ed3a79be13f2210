"""What the views share. They read its attributes, call its setters and follow its signals."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Literal, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from episode_studio.errors import InputError
from episode_studio.events.arrays import Ints
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import Preparation, prepare
from episode_studio.gui import steps, theme
from episode_studio.gui.edits import Edit
from episode_studio.gui.selection import MOST_AS_OBJECTS, ManyPatterns
from episode_studio.gui.worker import Worker, courier
from episode_studio.mining.settings import Quality, Search, Shape

if TYPE_CHECKING:
    from episode_studio.mining.exceptions import Exceptions
    from episode_studio.mining.pattern import Pattern, Rule
    from episode_studio.mining.result import Result
    from episode_studio.reading.load import Loaded

Stepping = Literal["occurrences", "not_followed", "already_counted"]
Settings = TypeVar("Settings", Search, Quality)

MOST_HIGHLIGHTED = 8  # of the selected patterns; there are as many colours
MOST_STARRED_AT_ONCE = 2_000
# Up to these sizes chance takes a moment, and is worked out without being asked for.
_QUICK_CHANCE_EVENTS = 200_000
_QUICK_CHANCE_PATTERNS = 20_000


class State(QObject):
    """Whenever a signal is sent, all attributes agree with each other.

    `result` is None or was mined from `log`; `passing` and `shown` are nodes of `result`;
    `occurrences` are empty or belong to `selection` in `result`.
    """

    log_changed = Signal()  # loaded, preparation or log
    search_changed = Signal()  # search or is_stale
    result_changed = Signal()  # also when chance was added: `result.tree` then stays the same
    quality_changed = Signal()
    shape_changed = Signal()
    shown_changed = Signal()  # passing, shown or quality_error; follows every result_changed
    selection_changed = Signal()  # selection or rule
    occurrences_changed = Signal()  # occurrences or exceptions
    current_changed = Signal()  # stepping or current
    stars_changed = Signal()
    notes_changed = Signal()
    failure_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.loaded: Loaded | None = None
        self.preparation = Preparation()
        self.log: EventLog | None = None  # prepared
        self.search = Search()
        self.failure = ""  # why the last preparing or mining was refused
        self.shape = Shape()
        self.selection: Sequence[Pattern] = ()  # a tuple, or ManyPatterns
        self.rule: Rule | None = None
        self.occurrences: tuple[Ints, ...] = ()  # of selection[:MOST_HIGHLIGHTED], once found
        self.exceptions: Exceptions | None = None  # of the rule, once found
        self.stepping: Stepping = "occurrences"
        self.current: int | None = None  # a row of `stops`
        self.stars: frozenset[Pattern] = frozenset()
        self.notes: Mapping[Pattern, str] = {}
        self.undo_stack = QUndoStack(self)
        self.miner = Worker(self)  # prepares, mines and works out chance
        self._filter, self._locator = Worker(self), Worker(self)
        self._prepared_with = self.preparation
        self._quality = Quality()
        self._filtered = steps.Filtered()
        self._newest: Result | None = None  # becomes `result` once it has been filtered
        self._mined_with: Search | None = None
        self._min_fr_is_suggested = False

    @property
    def result(self) -> Result | None:
        return self._filtered.result

    @property
    def is_stale(self) -> bool:
        """Whether the search has changed since the result was mined."""
        return self.result is not None and self.search != self._mined_with

    @property
    def quality(self) -> Quality:
        """As it was set, less what this result lacks; that comes back with a result that has it."""
        return steps.usable(self._quality, self.result)

    @property
    def passing(self) -> Ints:
        """The nodes that pass `quality`, most frequent first."""
        return self._filtered.passing

    @property
    def shown(self) -> Ints:
        """Those of `passing` that fit `shape`."""
        return self._filtered.shown

    @property
    def quality_error(self) -> str:
        """Why the quality cannot be applied, if so. Nothing passes meanwhile."""
        return self._filtered.error

    @property
    def stops(self) -> Ints | None:
        """What next and previous step through, a row of events each: the occurrences of the
        first selected pattern, or one kind of exception to the rule."""
        if self.stepping != "occurrences" and self.exceptions is not None:
            exceptions: Ints = getattr(self.exceptions, self.stepping)
            return exceptions
        return self.occurrences[0] if self.occurrences else None

    # The log

    def set_loaded(self, loaded: Loaded | None) -> None:
        """Start afresh on another log, or on none."""
        self.miner.cancel()
        if loaded is not None:
            theme.fix_label_colours(loaded.log)
        self.loaded, self.preparation = loaded, Preparation()
        self.search, self._quality, self.shape = Search(), Quality(), Shape()
        self.stars, self.notes = frozenset(), {}
        self.undo_stack.clear()
        self._set_log(None if loaded is None else loaded.log)
        for signal in (self.shape_changed, self.stars_changed, self.notes_changed):
            signal.emit()

    def set_preparation(self, preparation: Preparation, text: str = "prepare the log") -> None:
        """Prepare the loaded log anew, then mine it. `text` names the step in the Edit menu."""
        if preparation != self.preparation:
            self.undo_stack.push(Edit(text, self._put_preparation, self.preparation, preparation))

    def _put_preparation(self, preparation: Preparation) -> None:
        self.preparation = preparation
        self.mine()

    def _set_log(self, log: EventLog | None) -> None:
        self.log, self._prepared_with = log, self.preparation
        self._filter.cancel()
        self._newest = None
        self._set_failure("")
        self._publish(steps.Filtered(), log_is_new=True)

    # Mining

    def set_search(self, search: Search) -> None:
        self._edit("change the search", self._put_search, self.search, search)

    def _put_search(self, search: Search) -> None:
        self._min_fr_is_suggested &= search.min_fr == self.search.min_fr
        self.search = search
        self._set_failure("")
        self.search_changed.emit()

    def mine(self) -> None:
        """Mine in the worker. Whatever the search leaves open is suggested, and filled in."""
        if self.loaded is None or self.log is None:
            return
        self._set_failure("")
        if self.preparation != self._prepared_with:
            preparing = partial(prepare, self.loaded.log, self.preparation)
            self.miner.run(preparing, self._prepared, self._set_failure)
            return
        mining = partial(steps.mine, self.log, self.search, self._wants_significant())
        self.miner.run(mining, partial(self._mined, self.search), self._set_failure)

    def _prepared(self, log: EventLog) -> None:
        self._set_log(log)
        self.mine()

    def _mined(self, asked: Search, result: Result) -> None:
        found = result.search
        self._mined_with = replace(
            asked, k=found.k, min_fr=found.min_fr, min_sup=found.min_sup, max_span=found.max_span
        )
        if self.search == asked:
            self._min_fr_is_suggested |= asked.min_fr is None and found.min_fr is not None
            self.search = self._mined_with
        self._take(result)
        is_quick = (
            len(result.log) <= _QUICK_CHANCE_EVENTS and len(result.nodes) <= _QUICK_CHANCE_PATTERNS
        )
        if self._wants_significant() or (is_quick and result.complete):
            self.add_chance()

    def set_result(self, result: Result) -> None:
        """Show a result that was mined from `log` elsewhere, and adopt its search."""
        self.search = self._mined_with = result.search
        self._take(result)

    def add_chance(self) -> None:
        """Work out expected, lift and p for the result, if they exist for it and are missing."""
        result = self._newest
        if result is None or result.search.kind != "serial" or "p" in result.columns:
            return
        if not self.miner.busy:
            self.miner.run(partial(steps.add_chance, result), self._take, self._set_failure)

    def _take(self, result: Result) -> None:
        self._newest = result
        self._refilter()

    def _wants_significant(self) -> bool:
        return self._quality.significant and self.search.kind == "serial"

    def _set_failure(self, failure: InputError | str) -> None:
        if str(failure) != self.failure:
            self.failure = str(failure)
            self.failure_changed.emit()

    # Filtering

    def set_quality(self, quality: Quality) -> None:
        if quality != self.quality:
            self._edit("change the quality", self._put_quality, self._quality, quality)

    def _put_quality(self, quality: Quality) -> None:
        is_newly_significant = quality.significant and not self._quality.significant
        self._quality = quality
        self.quality_changed.emit()
        self._refilter()
        if is_newly_significant and self._min_fr_is_suggested and self._wants_significant():
            self.search = replace(self.search, min_fr=None)
            self.search_changed.emit()
            self.mine()
        elif is_newly_significant:
            self.add_chance()

    def set_shape(self, shape: Shape) -> None:
        if shape != self.shape:
            self.shape = shape
            self.shape_changed.emit()
            self._refilter()

    def _refilter(self) -> None:
        if (result := self._newest) is not None:
            quality = steps.usable(self._quality, result)
            filtering = partial(steps.filter_result, result, quality, self.shape, self._filtered)
            self._filter.run(filtering, self._publish)

    def _publish(self, filtered: steps.Filtered, log_is_new: bool = False) -> None:
        old, new = self.result, filtered.result
        self._filtered = filtered
        counts_are_new = old is None or new is None or old.tree is not new.tree
        if counts_are_new:
            self._keep_what_can_be_selected()
        if log_is_new:
            self.log_changed.emit()
        if new is not old or log_is_new:
            for signal in (self.result_changed, self.search_changed, self.quality_changed):
                signal.emit()
        self.shown_changed.emit()
        if counts_are_new:
            self._announce_selection()

    # The selection

    def select(self, patterns: Iterable[Pattern], rule: Rule | None = None) -> None:
        """Select patterns, frequent or not. With a rule, the first of them is its whole."""
        selection = patterns if isinstance(patterns, ManyPatterns) else tuple(patterns)
        if self.result is not None and (selection, rule) != (self.selection, self.rule):
            self._hold(selection, rule)
            self._announce_selection()

    def select_rule(self, rule: Rule) -> None:
        self.select([rule.whole], rule)

    def select_nodes(self, nodes: Ints) -> None:
        """Select nodes of the result, however many."""
        if self.result is not None:
            patterns = ManyPatterns(self.result, nodes)
            self.select(patterns if len(nodes) > MOST_AS_OBJECTS else patterns[:])

    @property
    def selected_nodes(self) -> Ints:
        """The nodes of those selected patterns that the result has."""
        if isinstance(self.selection, ManyPatterns):
            return self.selection.nodes
        found = map(self.result.find, self.selection) if self.result is not None else ()
        return np.array([node for node in found if node is not None], np.int32)

    def set_current(self, index: int | None, stepping: Stepping | None = None) -> None:
        """Go to a row of `stops`, after changing what is stepped through if that is given."""
        self.stepping = stepping or self.stepping
        stops = self.stops
        self.current = (
            None if index is None or stops is None or not len(stops) else index % len(stops)
        )
        self.current_changed.emit()

    def step(self, by: int) -> None:
        """Go to the next (1) or previous (-1) row of `stops`, around the ends."""
        self.set_current(min(by, 0) if self.current is None else self.current + by)

    def _hold(self, selection: Sequence[Pattern], rule: Rule | None) -> None:
        self._locator.cancel()
        self.selection, self.rule = selection, rule
        self.occurrences, self.exceptions = (), None
        self.stepping, self.current = "occurrences", None

    def _keep_what_can_be_selected(self) -> None:
        result = self.result
        if result is None or any(each.kind != result.search.kind for each in self.selection[:1]):
            self._hold((), None)
        elif isinstance(self.selection, ManyPatterns):  # its nodes are the old result's
            self._hold(self.selection[:MOST_HIGHLIGHTED], None)
        else:
            self._hold(self.selection, self.rule)

    def _announce_selection(self) -> None:
        if self.result is not None and self.selection:
            highlighted = tuple(self.selection[:MOST_HIGHLIGHTED])
            self._locator.run(
                partial(steps.locate, self.result, highlighted, self.rule), self._located
            )
        for signal in (self.selection_changed, self.occurrences_changed, self.current_changed):
            signal.emit()

    def _located(self, found: tuple[tuple[Ints, ...], Exceptions | None]) -> None:
        self.occurrences, self.exceptions = found
        self.occurrences_changed.emit()

    # Stars and notes

    def toggle_stars(self, patterns: Iterable[Pattern]) -> None:
        """Star the patterns or, if all of them are starred, unstar them."""
        chosen = frozenset(islice(patterns, MOST_STARRED_AT_ONCE + 1))
        if len(chosen) > MOST_STARRED_AT_ONCE:
            courier.refused.emit(f"Star at most {MOST_STARRED_AT_ONCE:,} patterns at a time.")
        elif chosen:
            text, stars = (
                ("unstar", self.stars - chosen)
                if chosen <= self.stars
                else ("star", self.stars | chosen)
            )
            self.undo_stack.push(Edit(text, self._put_stars, self.stars, stars))

    def _put_stars(self, stars: frozenset[Pattern]) -> None:
        self.stars = stars
        self.stars_changed.emit()

    def set_note(self, pattern: Pattern, text: str) -> None:
        """Call it at each keystroke if need be: they make one undoable step."""
        notes = {key: note for key, note in {**self.notes, pattern: text}.items() if note}
        if notes != self.notes:
            self.undo_stack.push(Edit("write a note", self._put_notes, self.notes, notes, pattern))

    def _put_notes(self, notes: Mapping[Pattern, str]) -> None:
        self.notes = notes
        self.notes_changed.emit()

    def _edit(
        self, text: str, put: Callable[[Settings], None], old: Settings, new: Settings
    ) -> None:
        changed = [
            key.name for key in fields(old) if getattr(old, key.name) != getattr(new, key.name)
        ]
        if changed:
            self.undo_stack.push(Edit(text, put, old, new, tuple(changed)))
