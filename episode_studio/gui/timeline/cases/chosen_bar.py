"""Floats over the rows while cases are chosen, and offers what can be done with them."""

from dataclasses import replace

from episode_studio.events.arrays import Bools
from episode_studio.gui.state import State
from episode_studio.gui.timeline.cases.canvas import CaseCanvas
from episode_studio.gui.timeline.floating_bar import FloatingBar
from episode_studio.gui.widgets import icon_button, push_button
from episode_studio.wording import counted


class ChosenBar(FloatingBar):
    def __init__(self, state: State, canvas: CaseCanvas) -> None:
        compare = push_button(
            "Compare with the rest", "Find what sets these cases apart.", "primary"
        )
        keep = push_button("Keep only", "Leave out all other cases, and mine again.")
        leave_out = push_button("Leave out", "Leave out these cases, and mine again.")
        clear = icon_button("close", "Choose no case", "Choose no case (Esc)")
        super().__init__(canvas, compare, keep, leave_out, clear)
        self.compare, self.keep, self.leave_out, self.clear = compare, keep, leave_out, clear
        self._state, self._canvas = state, canvas
        self.compare.clicked.connect(self._compare)
        keep.clicked.connect(lambda: self._keep(canvas.chosen, "keep the chosen cases"))
        leave_out.clicked.connect(lambda: self._keep(~canvas.chosen, "leave out the chosen cases"))
        self.clear.clicked.connect(canvas.choose_none)
        self.clear.clicked.connect(canvas.setFocus)
        canvas.changed.connect(self._follow)

    def _follow(self) -> None:
        canvas, count = self._canvas, self._canvas.chosen_count
        if canvas.picture is None or not count or canvas.is_choosing:
            self.hide()
            return
        self.text.setText(counted(count, "case"))
        for button in (self.compare, self.keep, self.leave_out):
            button.setEnabled(count < len(canvas.chosen))
        # Cases are kept by the names that they have before they are split at pauses.
        for button in (self.keep, self.leave_out):
            button.setVisible(self._state.prepared.preparation.split_at is None)
        self.show_in(canvas.area, canvas.area.right())

    def _names(self, cases: Bools) -> tuple[str, ...]:
        assert self._state.log is not None
        return tuple(self._state.log.case_names.filter(cases).to_list())

    def _keep(self, cases: Bools, text: str) -> None:
        work = self._state.work
        work.set_preparation(replace(work.project.preparation, cases=self._names(cases)), text)

    def _compare(self) -> None:
        sides: dict[str, object] = {"by": None, "split": None, "cases_with": None, "against": ()}
        chosen = self._names(self._canvas.chosen)
        self._state.work.change_parameters("compare", chosen_cases=chosen, **sides)
        self._state.tab_wanted.emit("compare")
