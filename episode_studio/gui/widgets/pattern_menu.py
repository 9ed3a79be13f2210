"""What can be done with the selected pattern, or with a label, for any context menu."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu

from episode_studio.gui.state import State
from episode_studio.model.pattern import Pattern

NO_SIDES = {"by": None, "split": None, "cases_with": None, "chosen_cases": (), "against": ()}


def add_pattern_actions(menu: QMenu, state: State) -> None:
    patterns = state.selection.patterns
    if not patterns or state.log is None:
        return
    menu.addAction("Star or unstar", partial(state.work.toggle_stars, patterns))
    # The preparation looks for steps in order, with each step's labels at one time.
    first = patterns[0]
    is_plain = first.kind == "sequences" or len(first) == len(first.steps)
    if len(patterns) == 1 and is_plain and state.log.case_count > 1:
        keep = partial(choose_cases, state, first)
        menu.addAction("Keep only the cases that have it", partial(keep, keeps=True))
        menu.addAction("Leave out the cases that have it", partial(keep, keeps=False))
    menu.addSeparator()


def add_label_actions(menu: QMenu, state: State, label: str) -> None:
    def ask(analysis: str, **parameters: Any) -> None:
        state.work.change_parameters(analysis, **parameters)
        state.tab_wanted.emit(analysis)

    menu.addAction("Predict this", partial(ask, "predict", target=(label,)))
    if state.log is not None and state.log.case_count > 1:
        sides = NO_SIDES | {"cases_with": label}
        menu.addAction("Compare the cases that have this", partial(ask, "compare", **sides))
        keep = partial(choose_cases, state, Pattern.of("serial", [label]))
        menu.addAction("Keep only the cases that have this", partial(keep, keeps=True))
        menu.addAction("Leave out the cases that have this", partial(keep, keeps=False))


def choose_cases(state: State, pattern: Pattern, *, keeps: bool) -> None:
    """All such patterns share one largest gap: that of the mining when the first was chosen."""
    old, result = state.project.preparation, state.episodes.result
    gap = old.pattern_gap
    chosen_before = (*old.keep_cases_with, *old.leave_out_cases_with)
    if len(pattern.steps) > 1 and not any("→" in text for text in chosen_before):
        gap = result.search.k if result is not None and state.selection.source is None else None
    field = "keep_cases_with" if keeps else "leave_out_cases_with"
    change: dict[str, Any] = {field: (*getattr(old, field), str(pattern)), "pattern_gap": gap}
    state.work.set_preparation(replace(old, **change), "keep cases" if keeps else "leave out cases")
