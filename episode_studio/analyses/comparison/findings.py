"""The differences between two sides."""

import math
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from episode_studio.analyses.base import Findings, Table, occurrences_of
from episode_studio.analyses.comparison.figure import RateAxis, rates_figure
from episode_studio.analyses.comparison.parameters import ComparisonParameters
from episode_studio.analyses.comparison.searching import Difference
from episode_studio.analyses.comparison.sides import THE_REST
from episode_studio.analyses.comparison.tallies import Pool, Tally
from episode_studio.drawing.markup import Markup
from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.events.clock import LONGEST_GAP, SECONDS_IN
from episode_studio.events.occurrences import Occurrences
from episode_studio.job import Job
from episode_studio.model.columns import Column, number_text
from episode_studio.model.pattern import Pattern
from episode_studio.wording import counted

_UNIT_NAMES = {"d": "day", "h": "hour", "min": "minute", "s": "second"}
_PERIODS_A_SIDE = 5  # the fewest of the unit in which rates are given
_LOOK_BEYOND = 4  # gaps, when delays are shown
_SCHEMA = pl.Schema(
    {
        "steps": pl.List(pl.List(pl.String)),
        "change": pl.String(),
        "k": pl.Float64(),
        "counts": pl.List(pl.Int64),
        "count_1": pl.Int64(),
        "count_2": pl.Int64(),
        **dict.fromkeys(("rate_1", "rate_2", "ratio", "low", "high", "p"), pl.Float64()),
        "variants": pl.List(pl.String),
    }
)


class Comparison(Findings):
    noun, word_columns = "differences", ("change",)

    def __init__(
        self,
        pool: Pool,
        differences: Sequence[Difference],
        parameters: ComparisonParameters,
        notices: tuple[str, ...],
    ) -> None:
        self._pool, self._differences = pool, differences
        self.sides, self.log = pool.sides, pool.sides.log
        self.parameters, self.notices = parameters, notices
        self._scale, self.rate_unit = _rate_unit(pool)
        self._records = [self._record(each) for each in differences]
        first, second = self.side_titles = self.sides.titles
        has_delays = any(each.tally.unhurried is not None for each in differences)
        count = "Its occurrences" + " (only the quick ones, if its speed differs)" * has_delays
        rate = f"{count} {self.rate_unit}"
        self.columns = (
            Column("count_1", "Count 1", f"{count} on side 1: {first}.", "count"),
            Column("count_2", "Count 2", f"{count} on side 2: {second}.", "count"),
            Column("rate_1", "Rate 1", f"{rate} on side 1: {first}."),
            Column("rate_2", "Rate 2", f"{rate} on side 2: {second}."),
            Column("ratio", "Ratio", "Rate 1 divided by rate 2.", is_bound_without="count_2"),
            Column("low", "Low", "The lower end of the ratio's 95% interval."),
            Column("high", "High", "The upper end of the ratio's 95% interval, if it has one."),
            Column("p", "p-value", "How easily chance explains it, given all that was tried.", "p"),
        )

    def __len__(self) -> int:
        return len(self._differences)

    def _pattern_of(self, tally: Tally) -> Pattern:
        names = self.log.label_names
        return Pattern("serial", tuple(tuple(names[x] for x in step) for step in tally.steps))

    def pattern(self, row: int) -> Pattern:
        return self._pattern_of(self._differences[row].tally)

    def titles(self, rows: Longs) -> pl.Series:
        return pl.Series([str(self.pattern(row)) for row in rows.tolist()], dtype=pl.String)

    def gap(self, row: int) -> int | None:
        """The largest from step to step, in ticks, if its counting had one."""
        tally = self._differences[row].tally
        return tally.gap if len(tally.steps) > 1 else None

    def _record(self, difference: Difference) -> dict[str, Any]:
        tally, pool = difference.tally, self._pool
        counts, rates = [int(count) for count in tally.counts], tally.rates * self._scale
        low, high = pool.units.ratio_interval(pool.units.counts(tally.lasts))
        has_gap = tally.gap is not None and len(tally.steps) > 1
        return {
            "steps": [list(step) for step in self._pattern_of(tally).steps],
            "change": self._change(tally),
            "k": float((tally.gap or 0) * self.log.clock.tick) if has_gap else None,
            "counts": counts,
            "count_1": counts[0],
            "count_2": counts[1],
            "rate_1": rates[0],
            "rate_2": rates[1],
            # With none on the second side, the ratio is above what one would give.
            "ratio": tally.rates[0] * pool.sizes[1] / max(counts[1], 1),
            "low": low,
            "high": high if math.isfinite(high) else None,
            "p": difference.p,
            "variants": [str(self._pattern_of(each)) for each in difference.variants],
        }

    def _change(self, tally: Tally) -> str:
        is_alone = tally.counts.min() == 0
        if self.sides.split_tick is None:
            word = "quicker" if tally.unhurried else "only" if is_alone else "more"
            return f"{word} on side {tally.side + 1}"
        if tally.unhurried is not None:
            return ("slower", "quicker")[tally.side]
        return (("gone", "new") if is_alone else ("less frequent", "more frequent"))[tally.side]

    def frame(self, rows: Longs) -> pl.DataFrame:
        return pl.DataFrame([self._records[row] for row in rows.tolist()], _SCHEMA)

    def flat(self, rows: Longs) -> pl.DataFrame:
        words = self.frame(rows).select("change", "k", pl.col("variants").list.join("; "))
        return super().flat(rows).hstack(words)

    def totals(self) -> dict[str, Any]:
        pool = self._pool
        return {
            "sides": list(self.sides.names),
            "cases": [log.case_count for log in pool.logs],
            "events": [len(log) for log in pool.logs],
            "rate_unit": self.rate_unit,
            "evidence": "cases" if pool.units.cases is None else "blocks of time",
        }

    def _on(self, side: int) -> str:
        """The side, as the end of a sentence such as "It is more frequent …"."""
        sides, name = self.sides, self.sides.names[side]
        if sides.split_tick is not None:
            return name + " on" * side
        if sides.column is not None:
            return "elsewhere" if name == THE_REST else f"where {sides.column} is {name}"
        return f"in the cases {name}" if sides.is_first_cut_short else f"in {name}"

    def sentence(self, row: int, job: Job) -> str:
        tally, variants = self._differences[row].tally, self._records[row]["variants"]
        clock, high = self.log.clock, tally.side
        subject = str(self.pattern(row))
        if tally.unhurried is not None:
            medians = [np.median(each) for each in self._delays_by_side(tally.unhurried)]
            quick, slow = (clock.duration_text(medians[side]) for side in (high, 1 - high))
            quicker, every = tally.counts.astype(int), tally.unhurried.counts.astype(int)
            return (
                f"{subject} typically takes {quick} {self._on(high)}, and {slow} "
                f"{self._on(1 - high)}. It takes at most {clock.duration_text(tally.gap or 0)} in "
                f"{quicker[high]:,} of {every[high]:,} occurrences against {quicker[1 - high]:,} "
                f"of {every[1 - high]:,}."
            )
        if len(tally.steps) > 1 and tally.gap is not None:
            subject += f", with gaps up to {clock.duration_text(tally.gap)},"
        more, fewer = (int(tally.counts[side]) for side in (high, 1 - high))
        if fewer == 0:
            text = f"{subject} occurs {counted(more, 'time')} {self._on(high)}"
            text += f", and never {self._on(1 - high)}."
        else:
            rates = [number_text(tally.rates[side] * self._scale) for side in (high, 1 - high)]
            text = (
                f"{subject} is {number_text(tally.rates.max() / tally.rates.min())} times as "
                f"frequent {self._on(high)} as {self._on(1 - high)}: {rates[0]} against {rates[1]} "
                f"{self.rate_unit} ({more:,} and {fewer:,} in all)."
            )
        if variants:
            further = f" and {len(variants) - 3} more" * (len(variants) > 3)
            text += f" Differing with it: {'; '.join(variants[:3])}{further}."
        return text

    def headline(self) -> str:
        pool, sizes = self._pool, []
        for log, size in zip(pool.logs, pool.sizes, strict=True):
            text = f"{number_text(len(log) / size * self._scale)} events {self.rate_unit}"
            if self.sides.size == "cases":
                text = f"{counted(log.case_count, 'case')} and {text}"
            sizes.append(counted(len(log), "event") if self.sides.size == "events" else text)
        causes = "chance, the cases' lengths" if self.sides.is_first_cut_short else "chance"
        found = (
            f"{counted(len(self), 'difference')} {'stands' if len(self) == 1 else 'stand'} out"
            if len(self)
            else f"No label or pattern differs by more than {causes} and the general activity "
            "explain"
        )
        first, second = self.side_titles
        return f"Side 1 ({first}) has {sizes[0]}; side 2 ({second}) has {sizes[1]}. {found}."

    def occurrences(self, row: int, job: Job) -> Occurrences:
        tally = self._differences[row].tally
        return self._occurrences_of(tally, tally.events)

    def side_occurrences(self, row: int) -> list[Occurrences]:
        """For a row about a delay, the slower occurrences too."""
        tally = self._differences[row].tally
        return [
            self._occurrences_of(tally, each) for each in self._by_side(tally.unhurried or tally)
        ]

    def _occurrences_of(self, tally: Tally, events: Ints) -> Occurrences:
        rows = self._pool.places[events]
        return occurrences_of(tally.steps, rows[np.argsort(rows[:, 0], kind="stable")])

    def _by_side(self, tally: Tally) -> list[Ints]:
        is_second = tally.events[:, 0] >= self._pool.first_count
        return [tally.events[~is_second], tally.events[is_second]]

    def _delays_by_side(self, tally: Tally) -> list[Longs]:
        return [self._pool.delays(events).sum(axis=1) for events in self._by_side(tally)]

    def durations(self, row: int, job: Job) -> list[Longs]:
        """By side, the ticks from first step to last, also of occurrences too slow to count."""
        tally = self._differences[row].tally
        tally = tally.unhurried or tally
        if len(tally.steps) > 1 and tally.gap is not None:
            wider = self._pool.tally(tally.steps, min(tally.gap * _LOOK_BEYOND, LONGEST_GAP), job)
            # A wider gap also lets in chance meetings, which would bury the counted ones.
            if wider.counts[tally.side] <= 1.25 * tally.counts[tally.side]:
                tally = wider
        return self._delays_by_side(tally)

    def label_rates(self) -> Floats:
        """[side, label]"""
        return np.asarray(self._pool.label_counts / self._pool.sizes[:, None] * self._scale)

    def rates(self, rows: Longs) -> Floats:
        """[side, row]"""
        return self.frame(rows).select("rate_1", "rate_2").to_numpy().T

    @cached_property
    def axis(self) -> RateAxis:
        return RateAxis(self.label_rates(), self._scale / self._pool.sizes)

    def tables(self) -> dict[str, Table]:
        return {"labels": Table("Every label on both sides", self._label_table, is_short=False)}

    def _label_table(self, rows: Longs, job: Job) -> pl.DataFrame:
        (count_1, count_2), (rate_1, rate_2) = self._pool.label_counts, self.label_rates()
        labels = pl.DataFrame({"label": self.log.label_names})
        table = labels.with_columns(count_1=count_1, count_2=count_2, rate_1=rate_1, rate_2=rate_2)
        return table.filter(pl.col("count_1") + pl.col("count_2") > 0)

    def figure(self, rows: Longs, job: Job) -> Markup:
        titles = [f"{title}: {self.rate_unit}" for title in self.side_titles]
        return rates_figure(self.axis, self.label_rates(), self.rates(rows), titles)


def _rate_unit(pool: Pool) -> tuple[float, str]:
    """The size for which rates are given, and its name."""
    if pool.sides.size != "time":
        return (1.0, "per case") if pool.sides.size == "cases" else (100.0, "per 100 events")
    clock = pool.log.clock
    several = max(log.case_count for log in pool.logs) > 1
    longest = max(float(spans.lengths.max()) for spans in pool.sides.spans)
    room = longest * float(clock.tick) / _PERIODS_A_SIDE
    if clock.unit is None:
        power = Decimal(1).scaleb(math.floor(math.log10(room)))
        one, many = ("event", "events") if clock.is_order else ("unit of time", "units of time")
        name = one if power == 1 else f"{power:,f} {many}"
        return float(power) / float(clock.tick), f"per {name}{' of a case' * several}"
    fitting = (unit for unit in _UNIT_NAMES if SECONDS_IN[unit] <= room * SECONDS_IN[clock.unit])
    unit = next(fitting, "s")
    ticks = SECONDS_IN[unit] / SECONDS_IN[clock.unit] / clock.tick
    return float(ticks), f"per {'case per ' * several}{_UNIT_NAMES[unit]}"
