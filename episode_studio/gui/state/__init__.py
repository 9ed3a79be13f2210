"""What the views share. They read its attributes, call its setters and follow its signals."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal

from episode_studio.errors import InputError
from episode_studio.events.arrays import Ints
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import Preparation
from episode_studio.gui import theme
from episode_studio.gui.state import steps
from episode_studio.gui.state.edits import Edit
from episode_studio.gui.state.selecting import MOST_HIGHLIGHTED, Selecting, Stepping
from episode_studio.gui.worker import Worker
from episode_studio.model.settings import Quality, Search, Shape
from episode_studio.reading.load import Loaded
from episode_studio.saving.project import Project

if TYPE_CHECKING:
    from episode_studio.mining.result import Result

__all__ = ["MOST_HIGHLIGHTED", "State", "Stepping"]

Settings = TypeVar("Settings", Search, Quality)

# Up to these sizes chance takes a moment, and is worked out without being asked for.
_QUICK_CHANCE_EVENTS = 200_000
_QUICK_CHANCE_PATTERNS = 20_000


class State(Selecting):
    """Whenever a signal is sent, all attributes agree with each other.

    `result` is None or was mined from `log`; `passing` and `shown` are nodes of `result`;
    `occurrences` are empty or belong to `selection` in `result`.
    """

    log_changed = Signal()  # loaded or log
    preparation_changed = Signal()  # the log follows once it has been prepared
    search_changed = Signal()  # search or is_stale
    result_changed = Signal()  # also when chance was added: `result.tree` then stays the same
    quality_changed = Signal()
    shape_changed = Signal()
    shown_changed = Signal()  # passing, shown or quality_error; follows every result_changed
    failure_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.loaded: Loaded | None = None
        self.preparation = Preparation()
        self.log: EventLog | None = None  # prepared
        self.search = Search()
        self.failure = ""  # why the last preparing or mining was refused
        self.shape = Shape()
        self.miner = Worker(self)  # prepares, mines and works out chance
        self._filter = Worker(self)
        self._prepared_with = self.preparation
        self._quality = Quality()
        self._newest: Result | None = None  # becomes `result` once it has been filtered
        self._newest_with: Search | None = None  # the search that gives `_newest`
        self._mined_with: Search | None = None  # and the one that gives `result`
        self._min_fr_is_suggested = False

    @property
    def is_stale(self) -> bool:
        """Whether the search or the preparation has changed since the result was mined."""
        settings = (self.search, self.preparation)
        return self.result is not None and settings != (self._mined_with, self._prepared_with)

    @property
    def is_working(self) -> bool:
        """Whether a result is on its way."""
        return self.miner.busy or self._newest is not self.result

    @property
    def lacks_chance(self) -> bool:
        """Whether the result could be compared with chance, and has not been."""
        result = self._newest
        return result is not None and result.search.kind == "serial" and "p" not in result.columns

    @property
    def quality(self) -> Quality:
        """As it was set, less what this result lacks; that comes back with a result that has it."""
        return steps.usable(self._quality, self.result)

    @property
    def passing(self) -> Ints:
        """The nodes that pass `quality`, the strongest first."""
        return self._filtered.passing

    @property
    def shown(self) -> Ints:
        """Those of `passing` that fit `shape`."""
        return self._filtered.shown

    @property
    def quality_error(self) -> str:
        """Why the quality cannot be applied, if so. Nothing passes meanwhile."""
        return self._filtered.error

    # The log

    def set_loaded(self, loaded: Loaded | None, search: Search | None = None) -> None:
        """Start afresh on another log, or on none."""
        self.preparation, self.search = Preparation(), search or Search()
        self._quality, self.shape = Quality(), Shape()
        self.stars, self.notes = frozenset(), {}
        self._begin(loaded)

    def set_project(self, project: Project) -> None:
        """Take up saved work. `mine` then prepares its log and finds its patterns again."""
        self.preparation, self.search = project.preparation, project.search
        self._quality, self.shape = project.quality, project.shape
        self.stars, self.notes = project.stars, project.notes
        self._begin(Loaded(project.log, project.paths, project.read_options, ()))

    def _begin(self, loaded: Loaded | None) -> None:
        self.loaded, self._min_fr_is_suggested = loaded, False
        if loaded is not None:
            theme.fix_label_colours(loaded.log)
        self._set_log(None if loaded is None else loaded.log, Preparation())
        self.miner.cancel()
        self.undo_stack.clear()
        for signal in (
            self.preparation_changed,
            self.shape_changed,
            self.stars_changed,
            self.notes_changed,
        ):
            signal.emit()

    def set_preparation(self, preparation: Preparation, text: str = "prepare the log") -> None:
        """Prepare the loaded log anew, then mine it. `text` names the step in the Edit menu."""
        if preparation != self.preparation:
            self.undo_stack.push(Edit(text, self._put_preparation, self.preparation, preparation))

    def _put_preparation(self, preparation: Preparation) -> None:
        self.preparation = preparation
        self._suggest_min_fr_again()
        self.mine()
        self.preparation_changed.emit()
        self.search_changed.emit()

    def _set_log(self, log: EventLog | None, preparation: Preparation) -> None:
        self.log, self._prepared_with = log, preparation
        self._filter.cancel()
        self._newest = None
        self._publish(steps.Filtered(), log_is_new=True)
        self._set_failure("")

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
            preparing = partial(steps.prepare, self.loaded.log, self.preparation)
            self.miner.run(preparing, self._prepared, self._set_failure)
            return
        mining = partial(steps.mine, self.log, self.search, self._wants_significant())
        self.miner.run(mining, partial(self._mined, self.search), self._set_failure)

    def suggest(self) -> None:
        """Mine with k and the threshold chosen from the data."""
        self.set_search(replace(self.search, k=None, min_fr=None, min_sup=None))
        self.mine()

    def _suggest_min_fr_again(self) -> None:
        if self._min_fr_is_suggested:
            self.search = replace(self.search, min_fr=None)

    def _prepared(self, log: EventLog) -> None:
        self._set_log(log, self.preparation)
        self.mine()

    def _mined(self, asked: Search, result: Result) -> None:
        found = result.search
        self._newest_with = replace(
            asked, k=found.k, min_fr=found.min_fr, min_sup=found.min_sup, max_span=found.max_span
        )
        if self.search == asked:
            self._min_fr_is_suggested |= asked.min_fr is None and found.min_fr is not None
            self.search = self._newest_with
        self._take(result)
        self.search_changed.emit()
        is_quick = (
            len(result.log) <= _QUICK_CHANCE_EVENTS and len(result.nodes) <= _QUICK_CHANCE_PATTERNS
        )
        if self._wants_significant() or (is_quick and result.complete):
            self.add_chance()

    def set_result(self, result: Result) -> None:
        """Show a result that was mined from `log` elsewhere, and adopt its search."""
        self.search = self._newest_with = result.search
        self._take(result)

    def add_chance(self) -> None:
        """Work out expected, lift and p for the result, if they exist for it and are missing."""
        if self._newest is not None and self.lacks_chance and not self.miner.busy:
            self.miner.run(partial(steps.add_chance, self._newest), self._take, self._set_failure)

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
        is_toggled = quality.significant != self._quality.significant
        self._quality = quality
        self.quality_changed.emit()
        self._refilter()
        if is_toggled and self._min_fr_is_suggested and self.search.kind == "serial":
            self._suggest_min_fr_again()  # chance weeds out so much that a lower one will do
            self.mine()
            self.search_changed.emit()
        elif is_toggled and quality.significant:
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
        self._filtered, self._mined_with = filtered, self._newest_with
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

    def _edit(
        self, text: str, put: Callable[[Settings], None], old: Settings, new: Settings
    ) -> None:
        changed = [
            key.name for key in fields(old) if getattr(old, key.name) != getattr(new, key.name)
        ]
        if changed:
            self.undo_stack.push(Edit(text, put, old, new, tuple(changed)))
