"""A table with a row for each case: its labels in a column for each period, or all in one cell."""

import re
from dataclasses import replace
from itertools import groupby, pairwise

import polars as pl
import polars.selectors as cs

from episode_studio.errors import InputError
from episode_studio.reading.formats.sequences import Lines, between_steps
from episode_studio.reading.formats.table import (
    Table,
    all_match,
    check_size,
    distinct_names,
    tidy_text,
)
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.problems import AmbiguousReading, Candidate
from episode_studio.reading.roles.clues import EVENT_WORDS, TIME_WORDS, look_of, weight_of
from episode_studio.reading.roles.columns import find_column
from episode_studio.reading.times.date_spellings import MONTH_CALLED

# Judged by no more rows than any head holds, so that the preview and the whole file agree.
_FIRST_ROWS = 100
_FEWEST_PERIODS = 3
_MANY_PERIODS = 8  # beside a column of dates, fewer are rather details of an event


def with_a_row_for_each_event(table: Table, options: ReadOptions) -> Table:
    """The table itself, unless it has a row for each case."""
    is_given = options.layout == "wide"
    named = [find_column(name, table.frame.columns) for name in options.time + options.event]
    is_settled = options.layout or table.found.event or (named and all(named))
    if is_settled and not is_given:
        return table
    head, periods = table.frame.head(_FIRST_ROWS), _numbered_alike(table.frame.columns)
    if table.has_header and _holds_labels(head, periods, is_given=is_given):
        return _unpivoted(table, periods)
    events = {name for name in head.columns if weight_of(name, EVENT_WORDS) >= 3}
    for cells in head.select(cs.string() | cs.categorical()).cast(pl.String):
        may_be = is_given or events <= {cells.name}  # beside an event, a sequence is a detail
        if may_be and (delimiter := between_steps(_unbracketed(cells), is_sure=is_given)):
            if not is_given and (delimiter in (" ", "-") or _times_in(head)[1]):
                raise _question(f"Each cell under {cells.name} could be a sequence of events.")
            return _parted(table, cells.name, delimiter)
    if not is_given:
        return table
    if len(periods) < 2:
        periods = [name for name in head.columns[1:] if name not in options.case]
    if not periods:
        raise InputError("A table with a column for each period needs several columns.")
    return _unpivoted(table, periods)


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


def _times_in(frame: pl.DataFrame) -> tuple[int, bool]:
    """How plainly a column of values is called the time, and whether any seems to date the rows."""
    columns = {each.name: tidy_text(each).drop_nulls() for each in frame}
    values = [name for name, cells in columns.items() if len(cells) and look_of(cells[0]) != "text"]
    named = max((weight_of(name, TIME_WORDS) for name in values), default=0)
    has_dates = any(c.n_unique() > 1 and look_of(c[0]) == "time" for c in columns.values())
    return named, has_dates or named > 3


def _holds_labels(frame: pl.DataFrame, periods: list[str], *, is_given: bool) -> bool:
    if len(periods) < _FEWEST_PERIODS:
        return False
    named, has_dates = _times_in(frame.drop(periods))
    if named > 4 or (has_dates and len(periods) < _MANY_PERIODS):
        return False
    labels = [set(tidy_text(frame[name]).drop_nulls()) for name in periods]
    every = set().union(*labels)
    looks = set(map(look_of, every))
    is_shared = 2 * sum(bool(a & b) for a, b in pairwise(labels)) >= len(labels) - 1
    if not is_shared or "time" in looks or len(every) < 2:
        return False
    are_whole = all(each.removesuffix(".0").isdigit() for each in every)
    if looks == {"number"} and (len(every) > 30 or not are_whole):
        return False  # measurements
    if not is_given and (looks == {"number"} or has_dates):
        raise _question(
            f"The cells under {periods[0]} to {periods[-1]} could be a state for each period."
        )
    return True


def _question(text: str) -> AmbiguousReading:
    wide = Candidate("A row for each case", "several events in each row", {"layout": "wide"})
    rows = Candidate("A row for each event", "a label in one column", {"layout": "rows"})
    return AmbiguousReading(text, [wide, rows])


def _unbracketed(texts: pl.Series) -> pl.Series:
    """pandas writes a list as `['view', 'pay']`."""
    if not all_match(texts, r"^(\[.*\]|\(.*\))$"):
        return texts
    return texts.str.replace_all(r"^.'?|'?,?.$", "").str.replace_all("'?, '?", ",")


def _parted(table: Table, column: str, delimiter: str) -> Table:
    cells = Lines(delimiter, False, 0).cells(_unbracketed(table.frame[column].cast(pl.String)))
    check_size(cells.height, table.frame.width + 2)
    steps = cells.select(row="line", step=pl.int_range(1, pl.len() + 1).over("line"), event="event")
    return _long(table, steps, [column], f"read each cell under {column} as a sequence")


def _unpivoted(table: Table, periods: list[str]) -> Table:
    frame = table.frame
    check_size(frame.height * len(periods), frame.width - len(periods) + 4)
    parts = (
        pl.DataFrame({"step": number, "period": name, "event": tidy_text(frame[name])})
        for number, name in enumerate(periods, 1)
    )
    cells = pl.concat(part.with_row_index("row") for part in parts)
    cells = cells.drop_nulls().sort("row", maintain_order=True)
    notice = f"read {periods[0]} to {periods[-1]} as a column for each period"
    return _long(table, cells, periods, notice)


def _long(table: Table, cells: pl.DataFrame, used: list[str], notice: str) -> Table:
    """`cells` starts with each event's `row` in the table and its step, and ends with its label."""
    if eventless := table.damaged.keys() - set(cells["row"] if table.damaged else ()):
        reported = pl.DataFrame({"row": list(eventless)}, {"row": cells["row"].dtype})
        cells = pl.concat([cells, reported], how="diagonal").sort("row", maintain_order=True)
    frame, others, rows = table.frame, table.frame.drop(used), cells["row"]
    cells = cells.with_columns(rows + 1)
    cells.columns = distinct_names([*others.columns, *cells.columns])[others.width :]
    row, step, *_, event = cells.columns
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
        row_column=row,
        counts_steps=True,
        counts_cases=not has_names,
        empty_cases=frame.height - rows.n_unique(),
        notices=(*table.notices, notice),
    )
