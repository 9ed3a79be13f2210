"""Chooses the time, the event and the case together, and asks if two readings come close."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from episode_studio.events.arrays import Longs
from episode_studio.reading.formats.table import Table
from episode_studio.reading.options import ROLES, ReadOptions
from episode_studio.reading.problems import AmbiguousReading, Candidate
from episode_studio.reading.roles import clues
from episode_studio.reading.roles.evidence import Sample, joined
from episode_studio.reading.roles.length_roles import with_length_roles
from episode_studio.reading.roles.scoring import CLOSE, LIKELY_CASE, Reading, Scoring
from episode_studio.wording import counted

_MOST_CANDIDATES = 4
# An event column with fewer points has to be confirmed, or may be only half of the name.
_LIKELY_EVENT, _WHOLE_NAME = 1, 3
_VAGUE_TIME = 2  # a number with fewer points is mostly a counter, and as good as row order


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
    sample = Sample([table.frame for table in tables], tables[0].has_header, given)
    scoring = Scoring(sample, known, tables[0].part_column)
    ranked = scoring.ranked()
    best = ranked[0][1]
    options = replace(known, **vars(best), no_time=not best.time, no_case=not best.case)
    options = replace(options, templates=given.templates or scoring.is_templated(best.event))
    if not best.event:
        return options, None
    # Whoever names the time and the event is told of the case, but not stopped for it.
    is_settled = given.event and (given.time or given.no_time)
    question = None if is_settled else _question(scoring, ranked)
    options, about_pairing = with_length_roles(sample, options, found)
    return options, question or about_pairing


def _question(scoring: Scoring, ranked: Sequence[tuple[float, Reading]]) -> AmbiguousReading | None:
    most, best = ranked[0]
    is_weak = _has_weak_event(scoring, best)
    close = [best]
    for points, each in ranked[1:]:
        is_new = each.time == best.time and all(each.event != other.event for other in close)
        # Once the event is in question, the answer may well be a less likely column.
        is_open = is_weak or any(other.event != best.event for other in close)
        is_rival = points > most - ((4 if is_weak else 2) if is_open and is_new else CLOSE)
        if is_rival and each.event and not any(_are_alike(scoring, each, c) for c in close):
            close.append(each)
    if len(close) == 1 and not is_weak:
        return None
    close = close[:_MOST_CANDIDATES]
    open_roles = [role for role in ROLES if len({getattr(each, role) for each in close}) > 1]
    events = {name for each in close for name in each.event}
    if "event" in open_roles and len(events) == 2 and scoring.events[best.event] < _WHOLE_NAME:
        both = tuple(name for name in scoring.sample.names if name in events)
        close.append(Reading(best.time, both, () if events & {*best.case} else best.case))
    text = f"The file does not tell which column is the {' and which the '.join(open_roles)}."
    return AmbiguousReading(
        "No column looks like the event." if is_weak else text,
        [_candidate(scoring, each, names_time="time" in open_roles) for each in close],
    )


def _has_weak_event(scoring: Scoring, reading: Reading) -> bool:
    if scoring.known.event or scoring.events[reading.event] >= _LIKELY_EVENT:
        return False
    column = scoring.sample[reading.event[0]]
    gain = scoring.points(reading) - scoring.points(replace(reading, case=()))
    is_sure_case = scoring.known.case or gain >= LIKELY_CASE
    sure = reading.time + reading.event + (reading.case if is_sure_case else ())
    others = scoring.sample.columns(without=sure)
    is_only_text = column.look == "text" and not any(each.look == "text" for each in others)
    is_only_named = bool(column.words & clues.EVENT_WORDS.keys()) and len(scoring.events) == 2
    return bool(others) and not (is_only_text or is_only_named)


def _are_alike(scoring: Scoring, one: Reading, other: Reading) -> bool:
    """Whether two readings would give much the same patterns."""
    sample = scoring.sample
    labels = [scoring.labels(each.event) for each in (one, other)]
    cases = [sample.codes(each.case) for each in (one, other)]
    if not (_group_alike(*labels) and _group_alike(*cases)):
        return False
    if one.time == other.time or len(sample) <= 2:
        return True
    if not (one.time and other.time):
        return scoring.times[one.time or other.time] < _VAGUE_TIME
    first, second = (np.argsort(sample.order(each.time, cases[0])) for each in (one, other))
    return bool(np.corrcoef(first, second)[0, 1] > 0.9)


def _group_alike(one: Longs, other: Longs) -> bool:
    kinds = [len(np.unique(each)) for each in (one, other, joined(one, other))]
    return kinds[2] <= 1.1 * min(kinds)


def _candidate(scoring: Scoring, reading: Reading, *, names_time: bool) -> Candidate:
    """Its options settle the event and the case alike, so that no second question follows."""
    known = scoring.known
    options: dict[str, Any] = {}
    title = " + ".join(reading.event)
    title += f" for each {' + '.join(reading.case)}" if reading.case else " in one stream"
    if names_time:
        options |= {"time": reading.time} if reading.time else {"no_time": True}
        title += f", by {' + '.join(reading.time) or 'row order'}"
    if not known.event:
        options["event"] = reading.event
    if scoring.is_templated(reading.event):
        options["templates"] = True
    if not (known.case or known.no_case):
        options |= {"case": reading.case} if reading.case else {"no_case": True}
    return Candidate(title, _what_it_gives(scoring, reading), options)


def _what_it_gives(scoring: Scoring, reading: Reading) -> str:
    sample = scoring.sample
    cases = counted(sample.kinds_in_all_rows(reading.case) if reading.case else 1, "case")
    if scoring.is_templated(reading.event):
        return f"the messages' templates in {cases}"
    labels = scoring.labels(reading.event)
    _, firsts, counts = np.unique(labels, return_index=True, return_counts=True)
    rows = firsts[np.argsort(-counts, kind="stable")[:3]].tolist()
    usual = (" ".join(sample[name].cells[row] or "" for name in reading.event) for row in rows)
    quoted = (repr(label if len(label) <= 28 else label[:27] + "…") for label in usual)
    types = counted(sample.kinds_in_all_rows(reading.event), "type")
    return f"{types} in {cases}, such as {', '.join(quoted)}"
