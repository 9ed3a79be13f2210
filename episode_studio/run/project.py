"""A log with everything that the user has set and marked on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from episode_studio.analyses import ANALYSES
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import Preparation
from episode_studio.model.catalogue import LISTING, Switches
from episode_studio.model.marks import Marks
from episode_studio.model.settings import Heading, Listing, Quality, Search, Shape
from episode_studio.options import Group
from episode_studio.reading.load import Loaded
from episode_studio.reading.options import ReadOptions


@dataclass(frozen=True, eq=False)
class Project:
    """Everything needed to take up the work again.

    A setting that does not apply to the search is kept, and comes back with one to which it does.
    """

    log: EventLog  # as loaded, before preparation
    paths: tuple[str, ...] = ()
    read_options: tuple[ReadOptions, ...] = ()  # one for each path
    stamps: tuple[str, ...] = ()  # one for each path: `stamp_of` it, when it was read
    notices: tuple[str, ...] = ()  # what was guessed, skipped or paired in reading
    preparation: Preparation = field(default_factory=Preparation)
    search: Search = field(default_factory=Search)
    quality: Quality = field(default_factory=Quality)
    shape: Shape = field(default_factory=Shape)
    rules: bool = False  # mining lists the rules, not the patterns
    # For each analysis that was looked at, its own keywords and those of `Listing`, as JSON values.
    analyses: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    marks: Marks = field(default_factory=Marks)  # on the labels as prepared
    heading: Heading = field(default_factory=Heading)
    view: dict[str, Any] = field(default_factory=dict)  # JSON values that only the window reads
    # The rest is not saved.
    other_inputs: tuple[str, ...] = ()  # files besides `paths` that no export may overwrite
    earlier: "Project | None" = None  # the project that was applied to this log
    other_log: EventLog | None = None  # from a script, in place of the further files that it names

    @staticmethod
    def of(loaded: Loaded) -> "Project":
        paths = tuple(str(Path(path).absolute()) for path in loaded.paths)
        stamps = tuple(map(stamp_of, paths))
        return Project(loaded.log, paths, loaded.options, stamps, loaded.notices)

    @property
    def inputs(self) -> tuple[str, ...]:
        return (*self.paths, *self.other_inputs)

    @property
    def sources_are_unchanged(self) -> bool:
        """Whether reading the files again would give this log."""
        now = tuple(map(stamp_of, self.paths))
        return len(now) == len(self.read_options) > 0 and all(now) and now == self.stamps

    @property
    def switches(self) -> Switches:
        return Switches(self.search.kind == "parallel", self.rules)

    @property
    def mined_analysis(self) -> str:
        return "rules" if self.rules and self.search.kind != "parallel" else "episodes"

    def parameters(self, name: str) -> Any:
        """An analysis's own parameter object."""
        return ANALYSES[name].analysis.options.take(self.analyses.get(name, {}))

    def listing(self, name: str) -> Listing:
        return LISTING.take(self.analyses.get(name, {}))

    def with_parameters(self, name: str, parameters: Any) -> "Project":
        return self._with(name, ANALYSES[name].analysis.options, parameters)

    def with_listing(self, name: str, listing: Listing) -> "Project":
        return self._with(name, LISTING, listing)

    def reset(self) -> "Project":
        """With every setting of a run at its default. The events, as prepared, and marks stay."""
        return replace(
            self, search=Search(), quality=Quality(), shape=Shape(), rules=False, analyses={}
        )

    def _with(self, name: str, group: Group[Any], settings: Any) -> "Project":
        saved = self.analyses.get(name, {})
        keywords = {key: value for key, value in saved.items() if key not in group.keywords}
        for option, value in group.changed(settings).items():
            keywords[option.keyword] = option.typed(value) if option.is_repeatable else value
        return replace(self, analyses={**self.analyses, name: keywords})


def stamp_of(path: str) -> str:
    """A text that changes when the file does; empty if there is no such file."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return ""
    return f"{status.st_size} {status.st_mtime_ns}" if Path(path).is_file() else ""
