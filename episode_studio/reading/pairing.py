"""Joins the rows that start, acknowledge and end one event, as for alarms or on and off."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from episode_studio.events.arrays import Bools, Ints, Longs
from episode_studio.events.ordering import in_order
from episode_studio.reading.formats.table import tidy_text
from episode_studio.reading.roles.clues import words_of
from episode_studio.wording import counted

# The part that a row plays. A completion, unlike an end, is an event even if nothing started it.
ALONE, START, BETWEEN, END, COMPLETION = range(5)

# A state with words of several parts, such as `cleared, acknowledged`, has the first of them.
_WORDS = {
    COMPLETION: "complete completed completion finish finished done abort aborted failed",
    END: "0 0.0 - false off end ended stop stopped clear cleared clr reset rtn return returned "
    "normal ok inactive deactivated resolved restored recovered gone going outgoing out close "
    "closed absent not geht gegangen gehend aus ende fin",
    BETWEEN: "ack acked acknowledge acknowledged confirmed shelved suspend resume schedule assign "
    "reassign quittiert acquitté",
    START: "1 1.0 + true on start started begin raise raised set active activated alarm alm "
    "triggered firing occurred came come coming incoming in open opened present kommt gekommen "
    "kommend ein début inicio",
}
_PART_CALLED = {word: part for part, words in _WORDS.items() for word in words.split()}


@dataclass(frozen=True)
class Cycle:
    """How the states of rows that are ordered by key and time go round."""

    parts: Longs  # of each row
    starts: tuple[str, ...]
    ends: tuple[str, ...]
    turns: int  # steps from a start or an end to the next, under keys that have both
    regularity: float  # the share of those that go from one to the other


@dataclass(frozen=True)
class Pairs:
    is_event: Bools  # for each row
    end_rows: Longs  # for each row, the row that ends its event, or else itself
    notice: str


def are_states(distinct: pl.Series) -> bool:
    """Whether the values are words for starting and ending, with at most one in four unknown."""
    parts = [_part_called(value) for value in distinct]
    has_both = START in parts and (END in parts or COMPLETION in parts)
    return has_both and parts.count(None) <= len(parts) // 4


def names_a_start(cells: pl.Series) -> bool:
    return START in map(_part_called, tidy_text(cells).drop_nulls())


def cycle_of(states: pl.Series, keys: Longs) -> Cycle:
    """Unknown states get their parts from their places: the start is what mostly comes first."""
    distinct = states.drop_nulls().unique().cast(pl.String).sort()
    codes = states.cast(pl.String).cast(pl.Enum(distinct)).to_physical().cast(pl.Int64)
    numbers = codes.fill_null(len(distinct)).to_numpy()
    known = [_part_called(value) for value in distinct]
    is_unknown = np.array([*(part is None for part in known), False])
    part_of = np.array([*(part or BETWEEN for part in known), ALONE])
    is_first = np.diff(keys, prepend=-1) != 0

    def name_the_commonest(part: int, rows: Bools) -> None:
        counts = np.bincount(numbers[rows], minlength=len(part_of)) * is_unknown
        if counts.any():
            part_of[counts.argmax()], is_unknown[counts.argmax()] = part, False

    if START not in part_of:
        name_the_commonest(START, is_first)
    if not (part_of >= END).any():
        name_the_commonest(END, np.roll(is_first | (part_of[numbers] == START), -1))
    parts = part_of[numbers]
    key_of = np.cumsum(is_first) - 1
    is_end = parts >= END
    counts = (parts == START) | is_end
    counts &= _any_in_group(parts == START, key_of) & _any_in_group(is_end, key_of)
    # Two different ends in a row, such as cleared and then reset, are one.
    counts[1:] &= ~(is_end[1:] & is_end[:-1] & (numbers[1:] != numbers[:-1]) & ~is_first[1:])
    is_step = np.diff(key_of[counts]) == 0
    alternates = np.diff(is_end[counts])[is_step]
    return Cycle(
        parts,
        tuple(distinct.filter(part_of[:-1] == START)),
        tuple(distinct.filter(part_of[:-1] >= END)),
        len(alternates),
        float(alternates.mean()) if len(alternates) else 0,
    )


def pair_rows(states: pl.Series, labels: Ints, cases: Ints, ticks: Longs) -> Pairs:
    """A start is ended by a later row of its label and case."""
    rows = np.arange(len(ticks))
    steps = np.diff(ticks)
    is_newest_first = (steps < 0).sum() > 4 * (steps > 0).sum()
    order = in_order([cases, labels, ticks, rows[::-1] if is_newest_first else rows])
    order = rows if order is None else order
    is_first = (np.diff(cases[order], prepend=-1) != 0) | (np.diff(labels[order], prepend=-1) != 0)
    keys = np.cumsum(is_first) - 1
    cycle = cycle_of(states.gather(order), keys)
    parts = cycle.parts
    starts, ends = _matched(parts, keys)
    is_start, is_paired = parts == START, np.zeros(len(rows), np.bool_)
    is_paired[starts] = is_paired[ends] = True
    # A label that never starts, such as a plain message, has nothing to be paired with.
    has_start = _any_in_group(is_start, labels[order])
    is_passing = (parts == BETWEEN) & _any_in_group(parts == COMPLETION, keys)
    is_event = is_start | (parts == ALONE) | (~is_paired & (parts == COMPLETION))
    is_event |= ~has_start & ~is_passing
    latest_start = np.maximum.accumulate(np.where(is_start, rows, -1))
    has_begun = (latest_start >= 0) & (keys[latest_start] == keys)
    is_left_out = ~is_event & ~has_begun & ~is_passing
    remarks = {
        "{} never ended, and got no length": is_start & ~is_paired,
        "{} with no start counted by itself": is_event & ~is_start,
        "{} in between or after an end taken as part of a pair": ~is_event
        & ~is_paired
        & ~is_left_out,
        "{} left out, as the start is not in the file": is_left_out,
    }
    notice = (
        f"Paired rows of the same event type and case, from {_either(cycle.starts)} to "
        f"{_either(cycle.ends)}: {counted(len(starts), 'pair')}"
    )
    for remark, is_meant in remarks.items():
        if count := int(is_meant.sum()):
            notice += "; " + remark.format(counted(count, "row"))
    pairs = Pairs(np.empty_like(is_event), rows.copy(), notice + ".")
    pairs.is_event[order] = is_event
    pairs.end_rows[order[starts]] = order[ends]
    return pairs


def _matched(parts: Longs, keys: Longs) -> tuple[Longs, Longs]:
    """The places of the starts that have an end, and of those ends.

    Where every start has its end, the first to start is the first to end. Elsewhere an end was
    lost or repeated, which would shift all later pairs, so an end takes the start just before it.
    """
    places = np.flatnonzero((parts == START) | (parts >= END))
    is_start, keys = parts[places] == START, keys[places]
    steps = np.where(is_start, 1, -1)
    totals = np.cumsum(steps)
    running = totals - (totals - steps)[np.searchsorted(keys, keys)]
    is_last = np.diff(keys, append=-1) != 0
    is_even = ~_any_in_group((running < 0) | (is_last & (running != 0)), keys)
    adjacent = np.flatnonzero(~is_even & is_start & ~is_last & ~np.roll(is_start, -1))
    starts = np.concatenate([places[is_even & is_start], places[adjacent]])
    return starts, np.concatenate([places[is_even & ~is_start], places[adjacent + 1]])


def _any_in_group(holds: Bools, groups: Longs | Ints) -> Bools:
    """For each row, whether it holds for any row of the same group."""
    found: Bools = np.bincount(groups, holds)[groups] > 0
    return found


def _part_called(state: str) -> int | None:
    parts = {_PART_CALLED.get(word) for word in (state.lower(), *words_of(state))}
    return next((part for part in _WORDS if part in parts), None)


def _either(states: tuple[str, ...]) -> str:
    return " or ".join(repr(state) for state in states[:4]) or "nothing"
