"""Chooses the time, the event and the case together, and asks unless one reading is likely."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from episode_studio.reading.formats.table import Table
from episode_studio.reading.options import ROLES, ReadOptions
from episode_studio.reading.problems import AmbiguousReading, Candidate
from episode_studio.reading.roles.clues import REMARK_WORDS
from episode_studio.reading.roles.evidence import ALWAYS, Names, Sample, follows_from, group_alike
from episode_studio.reading.roles.length_roles import with_length_roles
from episode_studio.reading.roles.scoring import Reading, Scoring
from episode_studio.wording import counted

_DATE_AND_CLOCK = r"[0-9][-/. ][0-9]{2,4},?[T ]+[0-9]{1,2}:[0-9]{2}"
_MOST_CANDIDATES = 4
_PLAUSIBLE = 0.1  # as likely as the best reading
_SURE = 0.55  # of the plausible readings' chance; one that has so much is taken without a question


def choose_roles(
    tables: Sequence[Table], given: ReadOptions
) -> tuple[ReadOptions, AmbiguousReading | None]:
    """The roles for tables that have the same columns, and a question if others would do as well.

    The event is left empty if no column will do.
    """
    found = tables[0].found
    known = with_roles_of_format(given, tables[0])
    is_settled = (known.time or known.no_time) and known.event and (known.case or known.no_case)
    if is_settled and found.no_end and found.no_state and found.layout != "log":
        return replace(known, no_time=not known.time, no_case=not known.case), None
    sample = Sample([table.frame for table in tables], tables[0].has_header, given)
    scoring = Scoring(sample, known, tables[0])
    likely, is_sure = _likely_readings(scoring)
    best = likely[0]
    if not given.event and found.layout == "log" and _is_chat(sample, best):
        best, is_sure = replace(best, event=("source",)), True
    options = replace(known, **vars(best), no_time=not best.time, no_case=not best.case)
    options = replace(options, templates=given.templates or best.event in scoring.templates)
    if not best.event:
        return options, None
    is_named = given.event or sample[best.event[0]].event_hint > 3
    if not (best.time or known.no_time or is_named) and (hidden := _hidden_time(sample)):
        text = (
            f"Times stand inside other text, as in {hidden[:80]!r}. To be read, they need a column."
        )
        by_order = Candidate("By the order of the rows", "no times", {"no_time": True})
        return options, AmbiguousReading(text, [by_order])
    options, about_pairing = with_length_roles(sample, options, found)
    # Whoever names the time and the event is told of the case, but not stopped for it.
    is_sure |= bool(given.event and (given.time or given.no_time))
    return options, about_pairing if is_sure else _question(scoring, likely)


def with_roles_of_format(given: ReadOptions, table: Table) -> ReadOptions:
    found = table.found
    return replace(
        given,
        time=() if given.no_time else given.time or found.time,
        event=given.event or found.event,
        case=() if given.no_case else given.case or found.case,
        no_time=given.no_time or (found.no_time and not given.time),
        no_case=given.no_case or (found.no_case and not given.case),
    )


def _hidden_time(sample: Sample) -> str | None:
    """A cell of text with a time in it, if there are many, as in a layout that is not read."""
    for column in sample.columns(without=()):
        is_text = column.look == "text" and not column.words & REMARK_WORDS
        if is_text and column.share(_DATE_AND_CLOCK) > (0.1 if sample.width <= 2 else 0.9):
            return next(each for each in column.values if re.search(_DATE_AND_CLOCK, each))
    return None


def _is_chat(sample: Sample, reading: Reading) -> bool:
    """Hardly any message of a raw log is like another, so only their senders can recur."""
    has_senders = "source" in sample.names and sample["source"].kinds > 1 and len(sample) >= 100
    return has_senders and reading.case != ("source",) and sample[reading.event[0]].variety > 0.8


def _likely_readings(scoring: Scoring) -> tuple[list[Reading], bool]:
    """The best first, and whether it is sure. Those that give much the same count as one."""
    points = scoring.ranked()
    first, most = next(iter(points.items()))
    odds = {each: math.exp(own - most) for each, own in points.items()}
    odds = {each: own for each, own in odds.items() if own >= _PLAUSIBLE}
    shares: dict[Reading, float] = {}
    for reading in (each for each in odds if each.event and len(shares) <= _MOST_CANDIDATES):
        alike = next((each for each in shares if _are_alike(scoring, each, reading)), reading)
        shares[alike] = shares.get(alike, 0) + odds[reading] / sum(odds.values())
        if shares[alike] >= _SURE:
            return _with_plain_time(scoring, alike)
    return sorted(shares, key=lambda each: -shares[each])[:_MOST_CANDIDATES] or [first], False


def _with_plain_time(scoring: Scoring, reading: Reading) -> tuple[list[Reading], bool]:
    """What is plainly a time is never dropped without a question."""
    for time in () if reading.time else filter(None, scoring.times):
        column = scoring.sample[time[0]]
        if column.is_date or column.is_called_time or (column.is_countdown and column.time_hint):
            return [reading, replace(reading, time=time)], False
    return [reading], True


def _are_alike(scoring: Scoring, one: Reading, other: Reading) -> bool:
    sample = scoring.sample
    labels = [scoring.labels(each.event) for each in (one, other)]
    if not (group_alike(*labels) and _cases_alike(sample, one.case, other.case)):
        return False
    if one.time == other.time or len(sample) <= 2:
        return True
    if not (one.time and other.time):  # only a counter is as good as row order
        return sample[(one.time or other.time)[0]].counts_rows
    cases = sample.codes(one.case)
    first, second = (np.argsort(sample.order(each.time, cases)) for each in (one, other))
    return bool(np.corrcoef(first, second)[0, 1] > 0.9)


def _cases_alike(sample: Sample, one: Names, other: Names) -> bool:
    """Neither a user nor a user's sessions would mislead."""
    first, second = sample.codes(one), sample.codes(other)
    are_nested = max(follows_from(first, second), follows_from(second, first)) >= ALWAYS
    return are_nested or group_alike(first, second)


def _question(scoring: Scoring, readings: list[Reading]) -> AmbiguousReading:
    best = readings[0]
    open_roles = [role for role in ROLES if len({getattr(each, role) for each in readings}) > 1]
    events = {name for each in readings for name in each.event}
    events |= {name for each in readings for name in each.case if len(events) == 1}
    if len(events) == 2 and not any(scoring.sample[name].is_wording for name in events):
        both = tuple(name for name in scoring.sample.names if name in events)  # halves of a name
        readings = [*readings, Reading(best.time, both, () if events & {*best.case} else best.case)]
    text = f"The file does not tell which column is the {' and which the '.join(open_roles)}."
    text = text if open_roles else "No column clearly looks like the event."
    return AmbiguousReading(text, [_candidate(scoring, each, open_roles) for each in readings])


def _candidate(scoring: Scoring, reading: Reading, open_roles: list[str]) -> Candidate:
    """Its options settle the event and the case alike, so that no second question follows."""
    known = scoring.known
    options: dict[str, Any] = {}
    title = " + ".join(reading.event)
    title += f" for each {' + '.join(reading.case)}" if reading.case else " in one stream"
    if "time" in open_roles:
        options |= {"time": reading.time} if reading.time else {"no_time": True}
        title += f", by {' + '.join(reading.time) or 'row order'}"
    if "event" in open_roles or not known.event:
        options["event"] = reading.event
    if reading.event in scoring.templates:
        options["templates"] = True
    if not (known.case or known.no_case):
        options |= {"case": reading.case} if reading.case else {"no_case": True}
    return Candidate(title, _what_it_gives(scoring, reading), options)


def _what_it_gives(scoring: Scoring, reading: Reading) -> str:
    sample = scoring.sample
    cases = counted(sample.kinds_in_all_rows(reading.case) if reading.case else 1, "case")
    if reading.event in scoring.templates:
        return f"the messages' templates in {cases}"
    _, firsts, counts = np.unique(sample.codes(reading.event), True, return_counts=True)
    rows = sample.texts(reading.event)[firsts[np.argsort(-counts, kind="stable")[:3]]].rows()
    usual = (" ".join(filter(None, row)) for row in rows)
    quoted = (repr(label if len(label) <= 28 else label[:27] + "…") for label in usual)
    types = counted(sample.kinds_in_all_rows(reading.event), "type")
    return f"{types} in {cases}, such as {', '.join(quoted)}"
