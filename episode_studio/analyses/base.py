"""The shape of an analysis. Its command, exports, report section and saved settings follow."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from episode_studio.drawing.markup import Markup
from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences, occurrence_table
from episode_studio.job import Job
from episode_studio.mining import mine as mining
from episode_studio.mining.result import Result
from episode_studio.model.columns import Column
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import Pattern, unknown_label
from episode_studio.model.settings import Quality, Search, Shape
from episode_studio.options import Group
from episode_studio.wording import counted

Parameters = TypeVar("Parameters")
Steps = tuple[tuple[int, ...], ...]  # of label numbers
# Makes a table of events, and also gives the position of each in the log.
WithEvents = Callable[[Longs, Job], tuple[pl.DataFrame, Ints | Longs]]


def label_called(log: EventLog, name: str) -> int:
    if (label := log.label_index(name)) is None:
        raise unknown_label(name, log.label_names)
    return label


def occurrences_of(steps: Steps, events: Ints | Longs) -> Occurrences:
    """From an array [occurrence, label of the steps]."""
    found = Occurrences.of_rows(events.astype(np.int32))
    step_of = np.repeat(np.arange(len(steps), dtype=np.int32), [len(step) for step in steps])
    return Occurrences(found.events, found.starts, step_of[found.steps])


@dataclass(eq=False)
class Inputs:
    """What an analysis may draw on, besides its own parameters."""

    log: EventLog  # prepared
    search: Search = field(default_factory=Search)
    quality: Quality = field(default_factory=Quality)
    shape: Shape = field(default_factory=Shape)
    marks: Marks = field(default_factory=Marks)
    # Reads other files as the log was read, and prepares them alike; also gives what to say of it.
    read_alike: Callable[[Sequence[Any], Job], tuple[EventLog, Sequence[str]]] | None = None
    result: Result | None = None  # of `search`, once it has been mined
    earlier: EventLog | None = None  # for `recount`: the log of a project that was applied to this

    def mined(self, job: Job) -> Result:
        if self.result is None:
            significant = self.quality.significant
            self.result = mining.mine(self.log, self.search, job, significant=significant)
            job.check()
        return self.result


class Table(NamedTuple):
    """A further table, without lists in its cells. `make` is given the rows that are listed."""

    title: str
    make: Callable[[Longs, Job], pl.DataFrame]
    is_short: bool = True  # so that a workbook and a report hold it unasked
    columns: Sequence[Column] = ()  # those of its numbers that have a form and a meaning
    with_events: WithEvents | None = None  # if each of its rows is an event

    @staticmethod
    def of(title: str, with_events: WithEvents) -> "Table":
        return Table(title, lambda rows, job: with_events(rows, job)[0], False, (), with_events)

    @staticmethod
    def of_events(title: str, log: EventLog, find: Callable[[Longs, Job], Ints | Longs]) -> "Table":
        return Table.of(title, lambda rows, job: (log.describe(found := find(rows, job)), found))

    @staticmethod
    def of_occurrences(
        title: str, findings: "Findings", find: Callable[[int, Job], Occurrences]
    ) -> "Table":
        """A row for each event of what `find` gives for each listed row."""

        def make(rows: Longs, job: Job) -> tuple[pl.DataFrame, Ints]:
            found = []
            for done, row in enumerate(rows.tolist()):
                job.check()
                job.report(f"Finding {title.lower()}", done / len(rows))
                found.append(find(row, job))
            events = np.concatenate([np.empty(0, np.int32), *(each.events for each in found)])
            return occurrence_table(findings.log, found, findings.titles(rows)), events

        return Table.of(title, make)


class Findings(ABC):
    """The rows that an analysis gives, in its own order. A row is known by its index."""

    noun: str  # in the plural: the rows' key in JSON
    columns: Sequence[Column]  # the numbers that tables show, each a column of `frame`
    word_columns: tuple[str, ...] = ()  # further columns of `flat` that tables show, as text
    log: EventLog  # that `occurrences` point into
    notices: tuple[str, ...] = ()
    complete: bool = True
    parameters: Any = None  # as they were used, if a suggestion has filled some in
    search: Search | None = None  # likewise, if the rows come from mining

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def frame(self, rows: Longs) -> pl.DataFrame:
        """These rows, perhaps none, under their JSON keys. Durations are in the log's unit."""

    @abstractmethod
    def titles(self, rows: Longs) -> pl.Series:
        """What each of these rows is about, in a notation such as `A → {B, C}`."""

    @abstractmethod
    def sentence(self, row: int, job: Job) -> str:
        """The row in plain words."""

    @property
    def row_name(self) -> str:
        """The heading above the titles."""
        return self.noun.removesuffix("s")

    def headline(self) -> str:
        """All rows in one sentence, which says so if nothing stands out."""
        return f"{counted(len(self), self.row_name)}."

    def totals(self) -> dict[str, Any]:
        """The JSON values that stand beside the rows."""
        return {}

    def tables(self) -> dict[str, Table]:
        return {}

    def pattern(self, row: int) -> Pattern | None:
        """What a star, a note or a name on this row is attached to."""
        return None

    def occurrences(self, row: int, job: Job) -> Occurrences:
        return Occurrences.of_rows(np.empty((0, 1), np.int32))

    def figure(self, rows: Longs, job: Job) -> Markup | None:
        """The main figure, as an `svg` element."""
        return None

    # The rest follows from the above. Findings of very many rows do it more quickly themselves.

    def flat(self, rows: Longs) -> pl.DataFrame:
        """These rows for a spreadsheet, with no list in any cell."""
        numbers = self.frame(rows).select(column.name for column in self.columns)
        return self.titles(rows).alias(self.row_name).to_frame().hstack(numbers)

    def values(self, name: str) -> NDArray[Any]:
        """A column by row, with NaN where a value is missing."""
        return self.frame(np.arange(len(self)))[name].cast(pl.Float64).to_numpy()

    def title_ranks(self) -> NDArray[Any]:
        """By row, a number that sorts as its title does."""
        return self.titles(np.arange(len(self))).rank("min").to_numpy()

    def strongest_first(self) -> Longs:
        return np.arange(len(self))

    def rows_of(self, patterns: Sequence[Pattern]) -> tuple[Longs, Longs]:
        """The rows whose pattern is among these, and for each of them which one it is."""
        places: dict[Pattern | None, int] = {each: place for place, each in enumerate(patterns)}
        found = np.array([places.get(self.pattern(row), -1) for row in range(len(self))], np.int64)
        return np.flatnonzero(found >= 0), found[found >= 0]

    def occurring_events(self, rows: Longs, job: Job) -> int:
        """The number of events in all occurrences of these rows."""
        return sum(len(self.occurrences(row, job).events) for row in rows.tolist())


@dataclass(frozen=True)
class Analysis(Generic[Parameters]):
    options: Group[Parameters]  # over a frozen dataclass whose fields all have defaults
    find: Callable[[Inputs, Parameters, Job], Findings]
    # The options of `Search`, `Quality` and `Shape` that it reads from its inputs.
    shares: tuple[Group[Any], ...] = ()
    # Gives rows for chosen patterns, such as the starred, whether or not `find` would list them.
    recount: Callable[[Inputs, Parameters, Sequence[Pattern], Job], Findings] | None = None
