"""A column of numbers: its name, its meaning, how it is written, and where it exists."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import polars as pl

from episode_studio.events.clock import Clock

# An index is a share that is written 0.667, a percent is one that is written 67%. A duration is a
# number in the log's own unit.
Form = Literal["count", "index", "percent", "number", "p", "duration"]

MISSING = "–"


@dataclass(frozen=True)
class Column:
    name: str  # the key in JSON, frames and conditions
    title: str
    meaning: str
    form: Form = "number"
    # Where this other column is 0, the value is only known to be at least so much.
    is_bound_without: str | None = None
    # For the columns of mined patterns alone:
    methods: frozenset[str] = frozenset()  # keys of `kinds.METHODS`
    allows_min_gap: bool = True
    measure: str | None = None  # the module of `mining.measures` that works it out

    @property
    def full_title(self) -> str:
        """Plain words first, then the symbol unless they spell it: `Confidence, conf`."""
        spells_it = self.name.replace("_", " ") in self.title.lower().split("-")[0].split(" by ")
        return self.title if spells_it else f"{self.title}, {self.name}"

    @property
    def least_is_best(self) -> bool:
        return self.form == "p"

    def text(self, row: Mapping[str, float | None], clock: Clock) -> str:
        """This column's cell of a row, for people."""
        value = row[self.name]
        if value is None or math.isnan(value):
            return MISSING
        if math.isinf(value):
            return "∞"
        if self.is_bound_without is not None and row.get(self.is_bound_without) == 0:
            return f"> {number_text(value)}"
        if self.form == "duration":
            return clock.duration_text(value / float(clock.tick))
        return _WRITERS[self.form](value)

    def texts(self, table: pl.DataFrame, clock: Clock) -> pl.Series:
        """`text` for each row of a table, worked out once for equal rows."""
        read = table.select(
            name for name in (self.name, self.is_bound_without) if name in table.columns
        )
        distinct = read.unique()
        texts = pl.Series([self.text(row, clock) for row in distinct.to_dicts()], dtype=pl.String)
        written = distinct.with_columns(_text=texts)
        cells = read.join(written, read.columns, "left", nulls_equal=True, maintain_order="left")
        return cells["_text"].alias(self.name)


def percent_text(share: float) -> str:
    """Whole percents; rounding never makes some into none, nor most into all."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "<1%" if share < 0.5 else ">99%"
    return f"{share:.0%}"


def number_text(value: float) -> str:
    """Three digits at most, and no zeros after them that would pass for precision."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{math.ceil(round(p * 1000, 6)) / 1000:.3f}"


_WRITERS = {
    "count": "{:,.0f}".format,
    "index": "{:.3f}".format,
    "percent": percent_text,
    "number": number_text,
    "p": p_text,
}

_SERIAL = frozenset({"non-redundant", "non-overlapped", "head"})
_ORDERED = _SERIAL | {"sequences"}

# The columns of mined patterns and of their rules, in the order in which they are shown.
COLUMNS = {
    column.name: column
    for column in (
        Column(
            "size",
            "Size",
            "The number of events in the pattern.",
            "count",
            methods=_ORDERED | {"parallel"},
        ),
        Column(
            "fr",
            "Frequency",
            "The number of its counted occurrences.",
            "count",
            methods=_SERIAL | {"parallel"},
        ),
        Column(
            "sup",
            "Support",
            "The number of cases that hold it.",
            "count",
            methods=frozenset({"sequences"}),
        ),
        Column(
            "conf",
            "Confidence",
            "Its count as a share of that of its beginning.",
            "index",
            methods=_ORDERED,
            measure="confidence",
        ),
        Column(
            "coh",
            "Cohesion",
            "How often its events, when they come together, keep this order.",
            "index",
            methods=frozenset({"non-redundant"}),
            allows_min_gap=False,
            measure="cohesion",
        ),
        Column(
            "conf_b",
            "Backward confidence",
            "Its count as a share of that of its steps after the first.",
            "index",
            methods=_ORDERED - {"head"},
            measure="backward_confidence",
        ),
        Column(
            "expected",
            "Expected by chance",
            "Its mean count in random copies of the log, which keep each label's busy spells.",
            methods=_SERIAL,
        ),
        Column(
            "lift",
            "Lift",
            "How many times as often it occurs as chance would have it.",
            is_bound_without="expected",
            methods=_SERIAL,
        ),
        Column(
            "p",
            "p-value",
            "How easily chance explains it, allowing for the whole search.",
            "p",
            methods=_SERIAL,
        ),
        Column("delay", "Typical delay", "The median time to the step that follows.", "duration"),
    )
}
