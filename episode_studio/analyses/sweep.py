"""How the numbers of patterns change with k."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from episode_studio.analyses.base import Analysis, Findings, Inputs
from episode_studio.drawing.charts import lines
from episode_studio.drawing.markup import Markup
from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.mining import sweep as sweeping
from episode_studio.mining.mine import mine
from episode_studio.mining.suggestion.suggest import suggest
from episode_studio.model.catalogue import PARALLEL, SEARCH, THRESHOLDS
from episode_studio.model.columns import Column
from episode_studio.model.kinds import method_of
from episode_studio.model.settings import Search
from episode_studio.options import Group
from episode_studio.wording import counted, is_command, setting

MOST_GAPS = 1_000


@dataclass(frozen=True)
class Gaps:
    k: tuple[str, ...] = ()  # none: round values around the suggested one


_COLUMNS = (
    Column("frequent", "Frequent", "The number of frequent patterns.", "count"),
    Column("maximal", "Maximal", "Those that lie within no other frequent pattern.", "count"),
    *(
        Column(mix, mix, f"The maximal ones among those that pass on {names}.", "count")
        for mix in sweeping.COMBINATIONS
        for names in [mix.replace("+", " and ")]
    ),
)


class Sweep(Findings):
    noun, row_name = "sweep", "gap"
    search: Search

    def __init__(self, log: EventLog, search: Search, table: pl.DataFrame, reason: str) -> None:
        self.log, self.search, self.parameters = log, search, Gaps(tuple(table["k"]))
        self.columns = [each for each in _COLUMNS if not table[each.name].has_nulls()]
        self.complete = bool(table["complete"].all())
        self._threshold = method_of(search).threshold_name
        self._table = table.with_columns(
            pl.lit(getattr(search, self._threshold)).alias(self._threshold)
        )
        self.notices = (reason,) if reason else ()
        if not self.complete:
            self.notices += (
                f"Some rows were cut short by the limit. Raise {setting(self._threshold)} or "
                f"{setting('limit')}, or lower k.",
            )

    def __len__(self) -> int:
        return self._table.height

    def frame(self, rows: Longs) -> pl.DataFrame:
        return self._table[rows]

    def flat(self, rows: Longs) -> pl.DataFrame:
        return self.frame(rows)

    def titles(self, rows: Longs) -> pl.Series:
        return self.frame(rows)["k"]

    def title_ranks(self) -> Longs:
        return np.array([self.log.clock.ticks_in(k) for k in self._table["k"]])

    def headline(self) -> str:
        threshold = f"{self._threshold} = {getattr(self.search, self._threshold)}"
        return f"Mined at {counted(len(self), 'value')} of k, with {threshold}."

    def sentence(self, row: int, job: Job) -> str:
        cells = self._table.row(row, named=True)
        frequent = counted(cells["frequent"], f"frequent {method_of(self.search).noun[:-1]}")
        cut = "" if cells["complete"] else " before the limit was reached"
        return f"k = {cells['k']} gave {frequent}{cut}, {cells['maximal']:,} of them maximal."

    def figure(self, rows: Longs, job: Job) -> Markup:
        table = self.frame(rows[np.argsort(self.title_ranks()[rows])])
        shown = dict.fromkeys([*self.columns[:2], self.columns[-1]])
        series = {column.title: table[column.name].to_numpy() for column in shown}
        return lines(table["k"].to_list(), series, "Largest gap, k", "Patterns")


def run_sweep(inputs: Inputs, gaps: Gaps, job: Job) -> Sweep:
    if len(gaps.k) > MOST_GAPS:
        raise InputError(f"A sweep takes at most {MOST_GAPS:,} values of k.")
    if is_command() and any("," in k for k in gaps.k):  # there, 1,2 is likelier a list
        raise InputError("Put spaces between the gaps, and a point in a decimal: 0.01 0.02.")
    log, given = inputs.log, replace(inputs.search, top=None, chance=False)
    middle = gaps.k[len(gaps.k) // 2] if gaps.k else given.k
    search, reason = suggest(log, replace(given, k=middle), job)
    ks = gaps.k or sweeping.usual_ks(mine(log, replace(search, max_size=1), job))
    table = sweeping.sweep(log, search, ks, inputs.quality, job)
    return Sweep(log, replace(search, k=given.k), table, reason)


_GAPS = Group.of(
    "sweeping",
    Gaps,
    k=("GAP...", "the largest gaps to compare (default: some around the suggested one)"),
)
_THRESHOLDS = replace(THRESHOLDS, title="quality (the defaults are the paper's 0.8, 0.8 and 0.5)")
ANALYSIS = Analysis(_GAPS, run_sweep, (PARALLEL, SEARCH.without("k", "top", "chance"), _THRESHOLDS))
