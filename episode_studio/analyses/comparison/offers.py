"""The divisions of a log that are worth offering to someone who has not yet chosen one."""

from typing import NamedTuple

import numpy as np
import polars as pl

from episode_studio.analyses.comparison.parameters import ComparisonParameters
from episode_studio.analyses.comparison.sides import column_values
from episode_studio.analyses.periods import case_bounds, has_short_cases
from episode_studio.events.log import EventLog
from episode_studio.job import Job

_MOST_VALUES = 30  # of a column that describes the cases
_MOST_CHANGING_VALUES = 8
_FIRST_ROWS = 10_000
_LATE = 0.95  # of the log's time; a few hours of a new month are not the last month


class Offer(NamedTuple):
    text: str
    parameters: ComparisonParameters


def offers_for(log: EventLog, job: Job) -> dict[str, list[Offer]]:
    """Under their headings."""
    pairs, single_values = _columns(log, job)
    return {
        "Earlier against later": _periods(log),
        "Cases with an event against those without": _labels(log),
        "The two values of a column": pairs,
        "One value against the rest": single_values,
    }


def _periods(log: EventLog) -> list[Offer]:
    offers = [Offer("First half against second half", ComparisonParameters(split="50%"))]
    first, last = log.time_range
    if has_short_cases(log):  # they go by their starts
        last = int(case_bounds(log)[0].max())
    if log.clock.is_date and log.clock.lacks is None:
        opening, late = map(log.clock.time_text, (first, first + int(_LATE * (last - first))))
        for name, start in (("month", late[:7] + "-01"), ("day", late[:10])):
            if start > opening:
                text = f"Earlier against the last {name} (from {start})"
                return [Offer(text, ComparisonParameters(split=start)), *offers]
    return offers


def _labels(log: EventLog) -> list[Offer]:
    count = len(log.label_names)
    pairs = pl.Series(log.event_cases().astype(np.int64) * count + log.labels).unique()
    cases = np.bincount(pairs.to_numpy() % count, minlength=count).tolist()
    return [
        Offer(
            f"With {name}  ({having:,} of {log.case_count:,})",
            ComparisonParameters(cases_with=name),
        )
        for name, having in zip(log.label_names, cases, strict=True)
        if having < log.case_count and log.case_count > 2
    ]


def _columns(log: EventLog, job: Job) -> tuple[list[Offer], list[Offer]]:
    pairs, single_values = [], []
    sample = log.source.cells(log.rows[:_FIRST_ROWS])
    for column in log.source.column_names:
        job.check()
        if sample[column].n_unique() > _MOST_VALUES + 1:
            continue
        values, changes = column_values(log, column)
        known = values.drop_nulls().unique().sort().to_list()
        most = _MOST_CHANGING_VALUES if changes else _MOST_VALUES
        if not 2 <= len(known) <= most or tuple(known) == log.label_names:
            continue
        if len(known) == 2:
            text = f"{column}: {known[0]} against {known[1]}"
            pairs.append(Offer(text, ComparisonParameters(by=column)))
        else:
            texts = [f"{column}={value}" for value in known]
            single_values += [Offer(text, ComparisonParameters(by=text)) for text in texts]
    return pairs, single_values
