"""Joins the rows that start, acknowledge and end one event, as for alarms or on and off."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from episode_studio.events.arrays import Bools, Ints, Longs
from episode_studio.events.ordering import in_order
from episode_studio.events.source import texts_by_code
from episode_studio.reading.formats.table import tidy_text
from episode_studio.reading.roles.words import words_of
from episode_studio.wording import counted

# The part that a row plays. A completion, unlike an end, is an event even if nothing started it.
ALONE, START, BETWEEN, END, COMPLETION = range(5)
Parts = np.typing.NDArray[np.int8]

# A state with words of several parts, such as `cleared, acknowledged`, has the first of them.
_WORDS = {
    COMPLETION: "complete completed completion finish finished done abort aborted failed",
    END: "0 0.0 - false off end ended stop stopped clear cleared clr reset rtn return returned "
    "normal ok inactive deactivated resolved restored recover recovered gone going outgoing "
    "out close closed absent aus",
    BETWEEN: "ack acked acknowledge acknowledged confirmed shelved suspend resume schedule assign "
    "reassign",
    START: "1 1.0 + true on start started begin raise raised set active activated alarm alm "
    "triggered generated firing occurred came come coming incoming in open opened present ein",
    ALONE: "point",
}
_PART_CALLED = {word: part for part, words in _WORDS.items() for word in words.split()}


@dataclass(frozen=True)
class Pairs:
    is_event: Bools  # for each row
    starts: Longs  # the rows that have an end
    ends: Longs  # and the rows that end them
    notice: str


def are_states(distinct: Iterable[str]) -> bool:
    """Whether the values are words for starting and ending, with at most one in four unknown."""
    parts = [_part_called(value) for value in distinct]
    has_both = START in parts and (END in parts or COMPLETION in parts)
    return has_both and parts.count(None) <= len(parts) // 4


def names_a_start(cells: pl.Series) -> bool:
    return START in map(_part_called, tidy_text(cells).drop_nulls())


def parts_of(states: pl.Series, is_first: Bools) -> tuple[Parts, dict[str, int]]:
    """The part of each row, and of each state. The rows come by group, and within each by time.

    Unknown states get their parts from their places: the start is what mostly comes first.
    """
    codes = states.to_physical()
    names = texts_by_code(states).to_list()
    numbers = codes.fill_null(len(names)).to_numpy()
    is_used = np.bincount(numbers, minlength=len(names) + 1)[:-1] > 0
    known = [
        _part_called(name) if used else BETWEEN for name, used in zip(names, is_used, strict=True)
    ]
    is_unknown = np.array([*(part is None for part in known), False])
    part_of = np.array([*(BETWEEN if part is None else part for part in known), ALONE], np.int8)

    def name_the_commonest(part: int, rows: Bools) -> None:
        counts = np.bincount(numbers[rows], minlength=len(part_of)) * is_unknown
        if counts.any():
            code = min(np.flatnonzero(counts == counts.max()), key=names.__getitem__)
            part_of[code], is_unknown[code] = part, False

    if START not in part_of:
        name_the_commonest(START, is_first)
    if not (part_of >= END).any():
        name_the_commonest(END, np.roll(is_first | (part_of[numbers] == START), -1))
    return part_of.take(numbers), dict(zip(names, part_of[:-1].tolist(), strict=True))


def turns_of(states: pl.Series, parts: Parts, is_first: Bools) -> Bools:
    """For each step from a start or an end to the next, whether it goes from one to the other."""
    is_end, is_start = parts >= END, parts == START
    counts = (
        (is_start | is_end) & _any_in_group(is_start, is_first) & _any_in_group(is_end, is_first)
    )
    # Two different ends in a row, such as cleared and then reset, are one.
    differs = np.diff(states.to_physical().fill_null(0).to_numpy()) != 0
    counts[1:] &= ~(is_end[1:] & is_end[:-1] & differs & ~is_first[1:])
    turns: Bools = np.diff(is_end[counts])[np.diff(np.cumsum(is_first)[counts]) == 0]
    return turns


def pair_rows(states: pl.Series, labels: Ints, cases: Ints, ticks: Longs) -> Pairs:
    """A start is ended by a later row of its label and case."""
    rows = np.arange(len(ticks), dtype=np.int32)
    keys = cases.astype(np.int64) * (labels.max(initial=0) + 1) + labels
    falls, rises = (np.count_nonzero(each(ticks[1:], ticks[:-1])) for each in (np.less, np.greater))
    order = in_order([keys, ticks, rows[::-1] if falls > 4 * rises else rows])
    order = np.arange(len(rows)) if order is None else order
    is_first = np.diff(keys.take(order), prepend=-1) != 0
    parts, part_of = parts_of(states.gather(order), is_first)
    starts, ends = _matched(parts, is_first)
    is_start, is_paired = parts == START, np.zeros(len(rows), np.bool_)
    is_paired[starts] = is_paired[ends] = True
    # A label that never starts, such as a plain message, has nothing to be paired with.
    firsts = np.flatnonzero(is_first)
    own_labels = labels[order[firsts]]
    has_start = np.isin(own_labels, own_labels[np.logical_or.reduceat(is_start, firsts)])
    has_start = has_start.repeat(np.diff(firsts, append=len(rows)))
    is_passing = (parts == BETWEEN) & _any_in_group(parts == COMPLETION, is_first)
    is_event = is_start | (parts == ALONE) | (~is_paired & (parts == COMPLETION))
    is_event |= ~has_start & ~is_passing
    has_begun = is_start.take(np.maximum.accumulate(rows * (is_start | is_first)))
    is_left_out = ~is_event & ~has_begun & ~is_passing
    remarks = {
        "{} never ended, and got no length": is_start & ~is_paired,
        "{} with no start counted by itself": is_event & ~is_start,
        "{} in between or after an end taken as part of a pair": ~(
            is_event | is_paired | is_left_out
        ),
        "{} left out, as the start is not in the file": is_left_out,
    }
    notice = (
        f"Paired rows of the same event type and case, from {_either(part_of, START)} to "
        f"{_either(part_of, END, COMPLETION)}: {counted(len(starts), 'pair')}"
    )
    for remark, is_meant in remarks.items():
        if count := int(np.count_nonzero(is_meant)):
            notice += "; " + remark.format(counted(count, "row"))
    pairs = Pairs(np.empty_like(is_event), order.take(starts), order.take(ends), notice + ".")
    pairs.is_event[order] = is_event
    return pairs


def _matched(parts: Parts, is_first: Bools) -> tuple[Longs, Longs]:
    """The places of the starts that have an end, and of those ends.

    Where every start has its end, the first to start is the first to end. Elsewhere an end was
    lost or repeated, which would shift all later pairs, so an end takes the start just before it.
    """
    is_start, is_end, firsts = parts == START, parts >= END, np.flatnonzero(is_first)
    still_open = np.cumsum(is_start.view(np.int8) - is_end, dtype=np.int32)
    lasts = np.append(firsts, len(parts))[1:] - 1
    before = np.append(0, still_open[lasts])[:-1]
    is_even = (np.minimum.reduceat(still_open, firsts) >= before) & (still_open[lasts] == before)
    is_even = is_even.repeat(lasts + 1 - firsts)
    places = np.flatnonzero(~is_even & (is_start | is_end | is_first))
    begins = is_start[places]
    adjacent = np.flatnonzero(begins[:-1] & ~begins[1:] & ~is_first[places[1:]])
    starts = np.append(np.flatnonzero(is_even & is_start), places[adjacent])
    return starts, np.append(np.flatnonzero(is_even & is_end), places[adjacent + 1])


def _any_in_group(holds: Bools, is_first: Bools) -> Bools:
    """For each row, whether it holds for any row of the same group."""
    if not holds.any():
        return holds
    firsts = np.flatnonzero(is_first)
    found: Bools = np.logical_or.reduceat(holds, firsts)
    return found.repeat(np.diff(firsts, append=len(holds)))


def _part_called(state: str) -> int | None:
    parts = {_PART_CALLED.get(state.lower())}
    for before, word in pairwise(("", *words_of(state))):
        own = _PART_CALLED.get(word)
        if before == "not":  # `not cleared` has begun, and `not present` is over
            own = END if own in (START, None) else START
        parts.add(own)
    return next((part for part in _WORDS if part in parts), None)


def _either(part_of: dict[str, int], *parts: int) -> str:
    states = sorted(state for state, part in part_of.items() if part in parts)
    return " or ".join(repr(state) for state in states[:4]) or "nothing"
