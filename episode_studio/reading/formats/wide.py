"""A table with a row for each case and a column for each period, whose cells are the labels."""

import re
from dataclasses import replace
from itertools import groupby, pairwise

import polars as pl

from episode_studio.errors import InputError
from episode_studio.reading.formats.table import Table, check_size, distinct_names, tidy_text
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.problems import AmbiguousReading, Candidate
from episode_studio.reading.roles.clues import TIME_WORDS, look_of, weight_of
from episode_studio.reading.roles.columns import find_column
from episode_studio.reading.times.date_spellings import MONTH_CALLED

# Judged by no more rows than any head holds, so that the preview and the whole file agree.
_FIRST_ROWS = 100
_FEWEST_PERIODS = 3
_MANY_PERIODS = 8  # beside a column of dates, fewer are rather details of an event


def with_a_row_for_each_event(table: Table, options: ReadOptions) -> Table:
    """The table itself, unless it has a column for each period."""
    is_given = options.layout == "wide"
    named = [find_column(name, table.frame.columns) for name in options.time + options.event]
    is_settled = options.layout or table.found.event or (named and all(named))
    if not is_given and (is_settled or not table.has_header):
        return table
    periods = _numbered_alike(table.frame.columns)
    if is_given and len(periods) < 2:
        periods = [name for name in table.frame.columns[1:] if name not in options.case]
        if not periods:
            raise InputError("A table with a column for each period needs several columns.")
    if is_given or _holds_labels(table.frame.head(_FIRST_ROWS), periods):
        return _unpivoted(table, periods)
    return table


def _numbered_alike(names: list[str]) -> list[str]:
    """The most headings that differ only in numbers and months, such as `Jan.21` and `Feb.21`."""

    def stem(name: str) -> tuple[str, ...]:
        parts = re.findall(r"[0-9]+|[^\W\d_]+|.", name)
        return tuple(
            "0" if part.isdigit() or part.lower() in MONTH_CALLED else part for part in parts
        )

    runs = (list(run) for _, run in groupby(sorted(names, key=stem), stem))
    longest = max(runs, key=len, default=[])
    # With a single number to go by, that gives the order, however the columns were sorted.
    numbered = [re.fullmatch(r"(\D*)([0-9]{1,9})\D*", name) for name in longest]
    order = {found.string: int(found[2]) for found in numbered if found}
    is_counted = all(numbered) and len({found[1] for found in numbered if found}) == 1
    return sorted(longest, key=order.__getitem__) if is_counted else longest


def _holds_labels(frame: pl.DataFrame, periods: list[str]) -> bool:
    if len(periods) < _FEWEST_PERIODS:
        return False
    others = {other.name: tidy_text(other).drop_nulls() for other in frame.drop(periods)}
    values = [name for name, cells in others.items() if len(cells) and look_of(cells[0]) != "text"]
    named = max((weight_of(name, TIME_WORDS) for name in values), default=0)
    has_dates = named > 3 or any(
        cells.n_unique() > 1 and look_of(cells[0]) == "time" for cells in others.values()
    )
    if named > 4 or (has_dates and len(periods) < _MANY_PERIODS):
        return False
    labels = [set(tidy_text(frame[name]).drop_nulls()) for name in periods]
    every = set().union(*labels)
    looks = set(map(look_of, every))
    is_shared = 2 * sum(bool(a & b) for a, b in pairwise(labels)) >= len(labels) - 1
    if not is_shared or "time" in looks or len(every) < 2:
        return False
    if looks == {"number"} and (len(every) > 30 or not all(map(str.isdigit, every))):
        return False  # measurements
    if looks == {"number"} or has_dates:
        raise AmbiguousReading(
            f"The cells under {periods[0]} to {periods[-1]} could be a state for each period.",
            [
                Candidate("A column for each period", "a case in each row", {"layout": "wide"}),
                Candidate("A row for each event", "a label in one column", {"layout": "rows"}),
            ],
        )
    return True


def _unpivoted(table: Table, periods: list[str]) -> Table:
    frame = table.frame
    check_size(frame.height * len(periods), frame.width - len(periods) + 4)
    others = frame.drop(periods)
    names = distinct_names([*others.columns, "row", "step", "period", "event"])
    row, step, period, event = names[-4:]
    parts = (
        pl.DataFrame({step: number, period: name, event: tidy_text(frame[name])})
        for number, name in enumerate(periods, 1)
    )
    cells = pl.concat(part.with_row_index(row, offset=1) for part in parts)
    cells = cells.drop_nulls().sort(row, maintain_order=True)
    rows = cells[row] - 1
    # The first column names the cases if it can. The rows' numbers always can.
    first = frame.to_series()
    has_names = first.name in others and first.drop_nulls().n_unique() == frame.height
    case = first.name if has_names else row
    found = replace(table.found, time=(step,), event=(event,), case=(case,), layout="wide")
    return replace(
        table,
        frame=cells.hstack(others[rows]) if others.width else cells,
        found=replace(found, no_end=True, no_state=True),
        damaged={at: table.damaged[rows[at]] for at in rows.is_in(list(table.damaged)).arg_true()},
        counts_steps=True,
        counts_cases=not has_names,
        empty_cases=frame.height - rows.n_unique(),
        notices=(*table.notices, f"read {periods[0]} to {periods[-1]} as a column for each period"),
    )
