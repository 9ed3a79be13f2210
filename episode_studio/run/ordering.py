"""The order in which findings are listed."""

import numpy as np

from episode_studio.analyses.base import Findings
from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.mining.stable_order import stable_order
from episode_studio.model.marks import Marks
from episode_studio.wording import setting

_COUNTS = ("fr", "sup", "count")


def check_sort(findings: Findings, sort: str) -> None:
    key, _, way = sort.partition(":")
    if key not in (keys := _keys(findings)) or way not in ("", "asc", "desc"):
        raise InputError(
            f"{setting('sort')} must be one of {', '.join(keys)}, alone or with :asc or :desc "
            f"after it; got {sort[:60]!r}."
        )


def ordered(findings: Findings, sort: str | None, marks: Marks) -> Longs:
    """Every row, in the findings' own order or by `sort`.

    That is `frequency`, `strength`, `pattern`, `starred` or a column, best first unless `:asc` or
    `:desc` follows. Ties stay in the order of strength, and missing values come last either way.
    A saved order may name a column that these findings lack; it then waits, as other settings do.
    """
    if sort is None:
        return np.arange(len(findings))
    key, _, way = sort.partition(":")
    if key not in _keys(findings):
        key, way = "strength", ""
    columns = {column.name: column for column in findings.columns}
    rows = np.arange(len(findings)) if key == "frequency" else findings.strongest_first()
    if key == "frequency":
        key = next(name for name in _COUNTS if name in columns)
    if key == "strength":
        return rows[::-1] if way == "asc" else rows
    if key == "pattern":
        values = findings.title_ranks()
    elif key == "starred":
        values = np.isin(np.arange(len(findings)), findings.rows_of(list(marks.stars))[0])
    else:
        values = findings.values(key)
    least_first = key == "pattern" or (key in columns and columns[key].least_is_best)
    descends = way == "desc" if way else not least_first
    return rows[stable_order(values[rows], descends=descends)]


def _keys(findings: Findings) -> list[str]:
    names = [column.name for column in findings.columns]
    has_count = any(name in names for name in _COUNTS)
    return [*(["frequency"] if has_count else []), "strength", "pattern", "starred", *names]
