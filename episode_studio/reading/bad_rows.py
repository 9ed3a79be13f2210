"""Finds the rows that give no event, and says why."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from episode_studio.events.arrays import Bools
from episode_studio.reading.drafts import Draft, with_rows
from episode_studio.reading.problems import BadRows
from episode_studio.reading.times.common_clock import Times

_MOST_EXAMPLES = 1000
_TOTALS = ("total", "totals", "grand total", "sum", "summe", "gesamt")


def find_bad_rows(
    drafts: Sequence[Draft], labels: pl.Series, times: Times | None
) -> tuple[Bools, BadRows | None]:
    """Which rows of all the files are good, and an account of the others."""
    has_label = np.ones(len(labels), np.bool_)  # quicker than unpacking polars' bits
    has_label[labels.is_null().arg_true()] = False
    is_good = has_label & (True if times is None else times.readable)
    examples: list[tuple[str, int, str, str]] = []
    count = total = 0
    for each, rows in with_rows(drafts):
        own, start = is_good[rows], rows.start
        damaged = {
            r: why for r, why in each.table.damaged.items() if r not in each.harmless_surplus
        }
        if _ends_with_a_total(each, labels[rows]):
            damaged[len(own) - 1] = ("looks like a total", "")
        own[list(damaged)] = False
        bad, height, numbers = np.flatnonzero(~own), len(own), each.table.row_column
        if numbers is not None:  # a row of the file is reported once, whatever events it holds
            bad = bad[each.table.frame[numbers].gather(bad).is_first_distinct().to_numpy()]
            height = each.table.frame[numbers].n_unique() + each.table.empty_cases
        count, total = count + len(bad), total + height
        for row in bad[: _MOST_EXAMPLES - len(examples)].tolist():
            if row in damaged:
                problem, value = damaged[row]
            elif times is None or times.readable[start + row]:
                problem, value = "no event", ""
            else:
                value = _cells(each, row, each.options.time)
                problem = "unreadable time" if value else "no time"
            value = value or _cells(each, row, each.table.frame.columns[:8])
            number = row + 1 if numbers is None else each.table.frame[row, numbers]
            examples.append((each.name, number, problem, value[:80]))
    if not examples:
        return is_good, None
    frame = pl.DataFrame(examples, ["file", "row", "problem", "value"], orient="row")
    return is_good, BadRows(count, total, frame)


def _ends_with_a_total(each: Draft, labels: pl.Series) -> bool:
    """A sheet's last row may add the times up, and would then pass for an event."""
    last = str(labels[-1])
    is_grid = each.table.found.header_row is not None
    return is_grid and last.lower().rstrip(":") in _TOTALS and labels.is_in([last]).sum() == 1


def _cells(each: Draft, row: int, columns: Sequence[str]) -> str:
    cells = (each.table.frame[name][row] for name in columns)
    return " ".join(text for cell in cells if cell is not None and (text := str(cell).strip()))
