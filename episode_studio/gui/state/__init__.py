"""What the views share, as small models. Views read them, call them and follow their signals."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from episode_studio.analyses import ANALYSES
from episode_studio.events.log import EventLog
from episode_studio.gui import theme
from episode_studio.gui.state.analysis import AnalysisState
from episode_studio.gui.state.episodes import Episodes
from episode_studio.gui.state.overlay import NO_OVERLAY, Overlaid
from episode_studio.gui.state.prepared import Prepared
from episode_studio.gui.state.selected import Selected
from episode_studio.gui.state.selection import MOST_HIGHLIGHTED, Selection, Stepping
from episode_studio.gui.state.work import Work
from episode_studio.gui.worker import hold_new_jobs
from episode_studio.run.project import Project

__all__ = ["MOST_HIGHLIGHTED", "Selected", "State", "Stepping"]


class State(QObject):
    """Holds the models, and changes them together so that they agree whenever a view is told."""

    opened = Signal()  # another project, or none; follows log_changed
    log_changed = Signal()
    motif_wanted = Signal(int)  # a row of the summary, whose episodes are to be listed
    tab_wanted = Signal(str)  # any view can send it, with the name of an analysis

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.work = Work(self)
        self.prepared = Prepared(self.work, self)
        self.episodes = Episodes(self.work, self.prepared, self)
        self.analyses = {
            name: AnalysisState(name, self.work, self.prepared, self.episodes, self)
            for name in ANALYSES
        }
        self.selection = Selection(self.episodes, self)
        self.overlay = Overlaid(self)
        self.first_analysis = ""  # of those that the project came with
        self._is_opening = False
        self.work.preparation_changed.connect(self._follow_preparation)
        self.prepared.replaced.connect(self._follow_log)
        self.episodes.replaced.connect(self._follow_result)

    @property
    def log(self) -> EventLog | None:
        """As prepared. Every result, selection and overlay points into it."""
        return self.prepared.log

    @property
    def project(self) -> Project:
        return self.work.project

    def project_to_save(self) -> Project:
        """It gives the columns that are on screen, although chance was not asked for."""
        search = self.project.search
        chance = search.chance or self.episodes.has_chance
        return replace(self.project, search=replace(search, chance=chance))

    def open(self, project: Project | None, *, mines: bool = True) -> None:
        self._is_opening = True
        self.work.begin(project)
        self.first_analysis = next((name for name in ANALYSES if name in self.project.analyses), "")
        self.prepared.begin()
        if project is not None:
            theme.fix_label_colours(project.log)
        self._forget(is_other_file=True)
        if project is not None:
            self.work.look_at("episodes", "strength")
        if mines:
            self.episodes.mine()
        self._announce_log()
        self.work.announce()
        self._is_opening = False
        self.opened.emit()

    def _follow_preparation(self) -> None:
        if not self._is_opening:
            self.episodes.mine_afresh()

    def _follow_log(self) -> None:
        self._forget(is_other_file=False)
        self.episodes.mine()
        self._announce_log()

    def _forget(self, *, is_other_file: bool) -> None:
        hold_new_jobs()
        self.episodes.forget(is_other_file=is_other_file)
        self.selection.forget()
        self.overlay.current = NO_OVERLAY
        for analysis in self.analyses.values():
            analysis.forget()
        self.episodes.miner.cancel()

    def _announce_log(self) -> None:
        self.log_changed.emit()
        self.overlay.changed.emit()
        self._announce_result()
        self.selection.announce()
        for analysis in self.analyses.values():
            analysis.changed.emit()

    def _follow_result(self, counts_are_new: bool) -> None:
        is_affected = counts_are_new and self.selection.source is None
        if is_affected:
            self.selection.follow_result()
        self._announce_result()
        if is_affected:
            self.selection.announce()
        else:
            self.selection.measure_again()

    def _announce_result(self) -> None:
        episodes = self.episodes
        for signal in (episodes.result_changed, episodes.status_changed, episodes.shown_changed):
            signal.emit()
