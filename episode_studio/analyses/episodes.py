"""The frequent episodes, or sequences, that pass the filters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from episode_studio.analyses.base import Analysis, Findings, Inputs
from episode_studio.drawing.charts import MOST_BARS, ranked_bars
from episode_studio.drawing.markup import Markup
from episode_studio.errors import InputError
from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.occurrences import Occurrences
from episode_studio.job import Job
from episode_studio.mining.filters.quality import narrow, select
from episode_studio.mining.queries.asking import values_of
from episode_studio.mining.queries.empty_lists import why_no_patterns
from episode_studio.mining.queries.occurrences import find_occurrences
from episode_studio.mining.queries.sentences import sentence
from episode_studio.mining.result import Result
from episode_studio.model.catalogue import MINING
from episode_studio.model.columns import COLUMNS
from episode_studio.model.kinds import method_of
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import SIGNIFICANCE_LEVEL, Quality
from episode_studio.options import Group
from episode_studio.wording import counted


@dataclass(frozen=True)
class NoParameters:
    """For an analysis that the search and its filters describe in full."""


class Mined(Findings):
    """Rows that come from a mined result."""

    def __init__(self, result: Result, names: Sequence[str], notices: Sequence[str] = ()) -> None:
        self.result, self.log, self.search = result, result.log, result.search
        self.method = method_of(result.search)
        self.noun = self.method.noun
        self.columns = [COLUMNS[name] for name in names]
        self.complete = result.complete
        self.notices = (*result.notices, *notices)

    def occurrences(self, row: int, job: Job) -> Occurrences:
        pattern = self.pattern(row)
        assert pattern is not None
        return Occurrences.of_rows(find_occurrences(self.result, pattern, job))

    def figure(self, rows: Longs, job: Job) -> Markup:
        rows, column = rows[:MOST_BARS], COLUMNS[self.method.count_name]
        return ranked_bars(self.titles(rows), self.flat(rows), column, self.log.clock)


class Episodes(Mined):
    """Row i is `nodes[i]` of the result, the most frequent first."""

    def __init__(self, result: Result, nodes: Ints, notices: Sequence[str] = ()) -> None:
        super().__init__(result, list(result.columns), notices)
        self.nodes = nodes

    def __len__(self) -> int:
        return len(self.nodes)

    def frame(self, rows: Longs) -> pl.DataFrame:
        return self.result.frame(self.nodes[rows])

    def titles(self, rows: Longs) -> pl.Series:
        return self.result.texts(self.nodes[rows])

    def flat(self, rows: Longs) -> pl.DataFrame:
        numbers = {name: column[self.nodes[rows]] for name, column in self.result.columns.items()}
        return pl.DataFrame({self.method.labels_key: self.titles(rows)} | numbers, nan_to_null=True)

    def pattern(self, row: int) -> Pattern:
        return self.result.pattern(int(self.nodes[row]))

    def sentence(self, row: int, job: Job) -> str:
        return sentence(
            self.result, self.pattern(row), self.result.values(int(self.nodes[row])), job
        )

    def headline(self) -> str:
        listed, frequent = counted(len(self), self.row_name), len(self.result)
        text = f"{listed}, of {frequent:,} frequent" if len(self) < frequent else listed
        if "p" not in self.result.columns or not len(self):
            return f"{text}."
        beyond = int((self.values("p") <= SIGNIFICANCE_LEVEL).sum())
        return f"{text}; {f'{beyond:,}' if beyond else 'none'} beyond chance."

    def values(self, name: str) -> NDArray[Any]:
        return self.result.columns[name][self.nodes]

    def title_ranks(self) -> Ints:
        return self.result.text_ranks[self.nodes]

    def strongest_first(self) -> Longs:
        return self._strongest_first

    @cached_property
    def _strongest_first(self) -> Longs:
        row_of = np.full(len(self.result.tree), -1, np.int32)
        row_of[self.nodes] = np.arange(len(self))
        rows = row_of[self.result.strongest_first]
        return rows[rows >= 0].astype(np.int64)

    def rows_of(self, patterns: Sequence[Pattern]) -> tuple[Longs, Longs]:
        return places_of(self.result, self.nodes, patterns)

    def occurring_events(self, rows: Longs, job: Job) -> int:
        return events_of(self.result, self.nodes[rows])


class ChosenEpisodes(Mined):
    """Patterns given by their labels, with their values by column; the most frequent first."""

    def __init__(
        self, result: Result, values: Mapping[Pattern, Mapping[str, float]], notices: Sequence[str]
    ) -> None:
        super().__init__(result, list(result.columns), notices)
        self._patterns = sorted(values, key=lambda p: (-values[p][result.count_name], str(p)))
        self._columns = {
            name: np.array([values[p].get(name, np.nan) for p in self._patterns], column.dtype)
            for name, column in result.columns.items()
        }

    def __len__(self) -> int:
        return len(self._patterns)

    def frame(self, rows: Longs) -> pl.DataFrame:
        model, key = self.result.frame([]), self.method.labels_key
        patterns = [self._patterns[row] for row in rows]
        # A list of labels cannot say that some of them share a step.
        has_steps = key == "itemsets" or any(
            each.kind == "serial" and len(each) > len(each.steps) for each in self._patterns
        )
        steps = pl.Series([list(map(list, p.steps)) for p in patterns], dtype=_STEPS)
        labels = pl.Series([list(p.labels) for p in patterns], dtype=_STEPS.inner)
        table = self.flat(rows).with_columns((steps if key == "itemsets" else labels).alias(key))
        table = pl.concat([model, table], how="diagonal").select(model.columns)
        return table.with_columns(steps=steps) if has_steps and key != "itemsets" else table

    def titles(self, rows: Longs) -> pl.Series:
        return pl.Series([str(self._patterns[row]) for row in rows], dtype=pl.String)

    def flat(self, rows: Longs) -> pl.DataFrame:
        numbers = {name: column[rows] for name, column in self._columns.items()}
        return pl.DataFrame({self.method.labels_key: self.titles(rows)} | numbers, nan_to_null=True)

    def pattern(self, row: int) -> Pattern:
        return self._patterns[row]

    def sentence(self, row: int, job: Job) -> str:
        values = {name: column[row].item() for name, column in self._columns.items()}
        return sentence(self.result, self._patterns[row], values, job)

    def values(self, name: str) -> NDArray[Any]:
        return self._columns[name]


_STEPS = pl.List(pl.List(pl.String))
_KINDS = {
    "serial": "serial episodes",
    "parallel": "parallel episodes",
    "sequences": "sequences",
    "motif": "the summary",
}


def places_of(result: Result, nodes: Ints, patterns: Sequence[Pattern]) -> tuple[Longs, Longs]:
    """`Findings.rows_of` for rows that are these nodes."""
    place_of = np.full(len(result.tree), -1, np.int64)
    for place, pattern in enumerate(patterns):
        if (node := result.find_any(pattern)) is not None:
            place_of[node] = place
    rows = np.flatnonzero(place_of[nodes] >= 0)
    return rows, place_of[nodes[rows]]


def events_of(result: Result, nodes: Ints) -> int:
    return int(result.tree.count[nodes].astype(np.int64) @ result.tree.size[nodes])


def filter_notices(result: Result, quality: Quality, why_empty: str) -> list[str]:
    """What a reader should know about the effect of the filters."""
    notices = []
    if not result.complete and (quality.maximal or quality.closed):
        notices.append(
            f"{'Maximal' if quality.maximal else 'Closed'} here means among those found."
        )
    if len(result) and why_empty:
        frequent = f"{counted(len(result), 'pattern')} {'is' if len(result) == 1 else 'are'}"
        advice = re.sub(r"^No \w+ passes\. ", "", why_empty)
        notices.append(f"{frequent} frequent, but nothing passes. {advice}")
    return notices


def of_this_kind(result: Result, patterns: Sequence[Pattern]) -> tuple[list[Pattern], list[str]]:
    """The patterns that the result can count, and a notice of the others."""
    countable = [pattern for pattern in patterns if pattern.kind == result.search.kind]
    kinds = sorted({_KINDS[each.kind] for each in patterns if each.kind != result.search.kind})
    cause = f"from another kind of mining ({', '.join(kinds)}). Run that kind again to list them."
    if len(countable) == len(patterns):
        return countable, []
    if not countable:
        raise InputError(f"The chosen patterns are {cause}")
    others = len(patterns) - len(countable)
    return countable, [f"Left out: {others:,} of the chosen patterns, which are {cause}"]


def find_episodes(inputs: Inputs, _: NoParameters, job: Job) -> Episodes:
    result = inputs.mined(job)
    nodes = narrow(result, select(result, inputs.quality, job), inputs.shape)
    why_empty = "" if len(nodes) else why_no_patterns(result, inputs.quality, inputs.shape, job)
    return Episodes(result, nodes, filter_notices(result, inputs.quality, why_empty))


def count_episodes(
    inputs: Inputs, _: NoParameters, patterns: Sequence[Pattern], job: Job
) -> ChosenEpisodes:
    """Those that are not frequent are counted on the spot."""
    result = inputs.mined(job)
    countable, notices = of_this_kind(result, patterns)
    values = {pattern: values_of(result, pattern, job) for pattern in countable}
    return ChosenEpisodes(result, values, notices)


NO_OPTIONS = Group.of("", NoParameters)
ANALYSIS = Analysis(NO_OPTIONS, find_episodes, MINING, count_episodes)
