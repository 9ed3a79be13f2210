"""Chooses the time, the event and the case together, and asks unless one reading is likely."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from episode_studio.events.arrays import Longs
from episode_studio.reading.formats.table import Table
from episode_studio.reading.options import ROLES, ReadOptions
from episode_studio.reading.problems import AmbiguousReading, Candidate
from episode_studio.reading.roles.evidence import Sample, joined
from episode_studio.reading.roles.length_roles import with_length_roles
from episode_studio.reading.roles.scoring import Reading, Scoring
from episode_studio.wording import counted

_MOST_CANDIDATES = 4
# The chance of a reading that is taken without a question, and of one whose case hardly looks it.
_SURE, _VERY_SURE = 0.7, 0.85
_FAR_BEHIND = 3  # points, past which a reading is not offered


def choose_roles(
    tables: Sequence[Table], given: ReadOptions
) -> tuple[ReadOptions, AmbiguousReading | None]:
    """The roles for tables that have the same columns, and a question if others would do as well.

    The event is left empty if no column will do.
    """
    found = tables[0].found
    known = replace(
        given,
        time=() if given.no_time else given.time or found.time,
        event=given.event or found.event,
        case=() if given.no_case else given.case or found.case,
        no_time=given.no_time or (found.no_time and not given.time),
        no_case=given.no_case or (found.no_case and not given.case),
    )
    is_settled = (known.time or known.no_time) and known.event and (known.case or known.no_case)
    if is_settled and found.no_end and found.no_state and found.layout != "log":
        return replace(known, no_time=not known.time, no_case=not known.case), None
    sample = Sample([table.frame for table in tables], tables[0].has_header, given)
    scoring = Scoring(sample, known, tables[0])
    likely, is_sure = _likely_readings(scoring)
    best = likely[0]
    options = replace(known, **vars(best), no_time=not best.time, no_case=not best.case)
    options = replace(options, templates=given.templates or best.event in scoring.templates)
    if not given.event and found.layout == "log" and _is_chat(sample, best):
        likely, is_sure = [replace(best, event=("source",)), best], False
    if not best.event:
        return options, None
    options, about_pairing = with_length_roles(sample, options, found)
    # Whoever names the time and the event is told of the case, but not stopped for it.
    is_sure |= bool(given.event and (given.time or given.no_time))
    return options, about_pairing if is_sure else _question(scoring, likely)


def _is_chat(sample: Sample, reading: Reading) -> bool:
    """Hardly any message of a raw log is like another, so their senders may be the events."""
    has_senders = "source" in sample.names and sample["source"].kinds > 1 and len(sample) >= 100
    return has_senders and reading.case != ("source",) and sample[reading.event[0]].variety > 0.8


def _likely_readings(scoring: Scoring) -> tuple[list[Reading], bool]:
    """The best first, and whether it is sure. Those that give much the same count as one."""
    points = scoring.ranked()
    most = max(points.values())
    whole = sum(math.exp(own - most) for own in points.values())
    chances: dict[Reading, float] = {}
    for reading, own in points.items():
        if own < most - _FAR_BEHIND or len(chances) > _MOST_CANDIDATES:
            break
        alike = next((each for each in chances if _are_alike(scoring, each, reading)), reading)
        chances[alike] = chances.get(alike, 0) + math.exp(own - most) / whole
        is_hunch = alike.case and scoring.cases[alike.case] < 1 and not scoring.known.case
        if chances[alike] >= (_VERY_SURE if is_hunch else _SURE) and not scoring.is_weak(alike):
            return [alike], True
    likely = sorted(chances, key=chances.__getitem__, reverse=True)
    unseen = [e for e in scoring.ties(likely[0]) if all(e != each.event for each in likely)]
    likely += [replace(likely[0], event=each) for each in unseen]
    return likely[:_MOST_CANDIDATES], False


def _are_alike(scoring: Scoring, one: Reading, other: Reading) -> bool:
    sample = scoring.sample
    labels = [scoring.labels(each.event) for each in (one, other)]
    cases = [sample.codes(each.case) for each in (one, other)]
    if not (_group_alike(*labels) and _group_alike(*cases)):
        return False
    if one.time == other.time or len(sample) <= 2:
        return True
    if not (one.time and other.time):  # only a counter is as good as row order
        return sample[(one.time or other.time)[0]].counts_rows
    first, second = (np.argsort(sample.order(each.time, cases[0])) for each in (one, other))
    return bool(np.corrcoef(first, second)[0, 1] > 0.9)


def _group_alike(one: Longs, other: Longs) -> bool:
    kinds = [pl.Series(each).n_unique() for each in (one, other, joined(one, other))]
    return kinds[2] <= 1.1 * min(kinds)


def _question(scoring: Scoring, readings: list[Reading]) -> AmbiguousReading:
    best = readings[0]
    open_roles = [role for role in ROLES if len({getattr(each, role) for each in readings}) > 1]
    events = {name for each in readings for name in each.event}
    if len(events) == 2 and not any(scoring.sample[name].is_wording for name in events):
        both = tuple(name for name in scoring.sample.names if name in events)  # halves of a name
        readings = [*readings, Reading(best.time, both, () if events & {*best.case} else best.case)]
    text = f"The file does not tell which column is the {' and which the '.join(open_roles)}."
    is_weak = not open_roles or scoring.is_weak(best)
    return AmbiguousReading(
        "No column looks like the event." if is_weak else text,
        [_candidate(scoring, each, open_roles) for each in readings],
    )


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
