"""The rules that cut the frequent patterns in two."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from episode_studio.analyses.base import Analysis, Inputs, Table
from episode_studio.analyses.episodes import (
    NO_OPTIONS,
    Mined,
    NoParameters,
    events_of,
    filter_notices,
    of_this_kind,
    places_of,
)
from episode_studio.drawing.charts import MOST_BARS, ranked_bars
from episode_studio.drawing.markup import Markup
from episode_studio.events.arrays import Floats, Longs
from episode_studio.events.occurrences import Occurrences
from episode_studio.job import Job
from episode_studio.mining.queries.empty_lists import why_no_rules
from episode_studio.mining.queries.occurrences import occurrences_on
from episode_studio.mining.queries.rule_exceptions import find_exceptions
from episode_studio.mining.queries.sentences import rule_sentence
from episode_studio.mining.rules import Rules, find_rules
from episode_studio.model.catalogue import MINING
from episode_studio.model.columns import COLUMNS
from episode_studio.model.pattern import Pattern, Rule
from episode_studio.model.settings import Quality

# A delay takes a pass over the log, so only so many rules get one.
_TIMED_RULES = (20, 1_000)
_TIMED_EVENTS = 20_000_000


class RuleFindings(Mined):
    """Row i is rule i, the most confident first."""

    def __init__(self, rules: Rules, notices: Sequence[str] = ()) -> None:
        super().__init__(rules.result, [*rules.columns, "delay"], (*rules.notices, *notices))
        self.rules, self.noun, self.complete = rules, "rules", rules.complete
        self._timed = int(np.clip(_TIMED_EVENTS // len(self.log), *_TIMED_RULES))
        if len(rules) > self._timed:
            self.notices += (f"Delays are given for the {self._timed:,} strongest rules.",)

    def __len__(self) -> int:
        return len(self.rules)

    def rule(self, row: int) -> Rule:
        return self.rules.rule(row)

    def pattern(self, row: int) -> Pattern:
        return self.rule(row).whole

    def frame(self, rows: Longs) -> pl.DataFrame:
        return self.rules.take(rows).frame().with_columns(self._delay_column(rows))

    def titles(self, rows: Longs) -> pl.Series:
        pre, post = self.rules.take(rows).texts()
        return pre + " ⇒ " + post

    def flat(self, rows: Longs) -> pl.DataFrame:
        taken = self.rules.take(rows)
        sides = dict(zip(("pre", "post"), taken.texts(), strict=True))
        table = pl.DataFrame(sides | taken.columns, nan_to_null=True)
        return table.with_columns(self._delay_column(rows))

    def sentence(self, row: int, job: Job) -> str:
        return rule_sentence(self.result, self.rule(row), job)

    def figure(self, rows: Longs, job: Job) -> Markup:
        rows = rows[:MOST_BARS]
        return ranked_bars(self.titles(rows), self.flat(rows), COLUMNS["conf"], self.log.clock)

    def tables(self) -> dict[str, Table]:
        return {"exceptions": Table.of_occurrences("Exceptions", self, self._exceptions)}

    def values(self, name: str) -> NDArray[Any]:
        return self.delays if name == "delay" else self.rules.columns[name]

    def title_ranks(self) -> Longs:
        ranks = self.result.text_ranks.astype(np.int64)
        return ranks[self.rules.pre] * len(ranks) + ranks[self.rules.whole]

    def strongest_first(self) -> Longs:
        """Those whose pattern is at chance level come last."""
        if "p" not in self.result.columns:
            return np.arange(len(self))
        return np.argsort(self.result.is_at_chance[self.rules.whole], kind="stable")

    def rows_of(self, patterns: Sequence[Pattern]) -> tuple[Longs, Longs]:
        return places_of(self.result, self.rules.whole, patterns)

    def occurring_events(self, rows: Longs, job: Job) -> int:
        return events_of(self.result, self.rules.whole[rows])

    @cached_property
    def delays(self) -> Floats:
        """By row, the median time from the end of `pre` to the start of `post`."""
        delays, job, times = np.full(len(self), np.nan), Job(), self.log.times
        result, rows = self.result, self._timed_rows
        wholes = self.rules.whole[rows]
        for whole in np.unique(wholes):
            count = int(result.tree.count[whole])
            events = occurrences_on(result.indexed, result.pattern(whole), job, count)
            cutting = rows[wholes == whole]
            cuts = result.tree.size[self.rules.pre[cutting]]
            delays[cutting] = np.median(times[events[:, cuts]] - times[events[:, cuts - 1]], axis=0)
        tick = self.log.clock.tick
        return np.asarray(delays * tick.numerator / tick.denominator)

    @cached_property
    def _timed_rows(self) -> Longs:
        return self.strongest_first()[: self._timed].copy()

    def _delay_column(self, rows: Longs) -> pl.Series:
        """Rows that get no delay need not wait for the others'."""
        is_due = np.isin(self._timed_rows, rows).any()
        delays = self.delays[rows] if is_due else np.full(len(rows), np.nan)
        return pl.Series("delay", delays, nan_to_null=True)

    def _exceptions(self, row: int, job: Job) -> Occurrences:
        return Occurrences.of_rows(find_exceptions(self.result, self.rule(row), job).not_followed)


def list_rules(inputs: Inputs, _: NoParameters, job: Job) -> RuleFindings:
    result = inputs.mined(job)
    rules = find_rules(result, inputs.quality, job)
    why_empty = "" if len(rules) else why_no_rules(result, inputs.quality, job=job)
    return RuleFindings(rules, filter_notices(result, inputs.quality, why_empty))


def rules_cutting(
    inputs: Inputs, _: NoParameters, patterns: Sequence[Pattern], job: Job
) -> RuleFindings:
    """Of the filters, only the rules' own confidence applies."""
    result = inputs.mined(job)
    countable, notices = of_this_kind(result, patterns)
    rules = find_rules(result, Quality(min_conf=inputs.quality.min_conf), job)
    rows, places = places_of(result, rules.whole, countable)
    if ruleless := len(countable) - len(set(places.tolist())):
        notices.append(
            f"No rule comes from {ruleless:,} of the chosen patterns: a rule needs a frequent "
            "pattern of two steps or more, and must reach any threshold for conf."
        )
    return RuleFindings(rules.take(rows), notices)


ANALYSIS = Analysis(NO_OPTIONS, list_rules, MINING, rules_cutting)
