"""How the lines of a log are written, and counting the lines that match a pattern."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from episode_studio.reading.formats.logs.keyed_values import Keys

MOST = 0.85  # of the lines, that must agree


@dataclass(frozen=True)
class LineFormat:
    """Matches the first line of each event. Its groups leave no gap and do not nest.

    The pattern must mean the same to Python and to polars, and treat all digits alike.
    """

    pattern: str
    is_log: bool | None = True  # False: rather a table. None: unless the lines make one
    event: str = "template"  # the column of the labels; empty if it is to be guessed
    may_be_case: bool = False  # what starts a line may rather name the sequence that follows
    is_web: bool = False  # the messages are mostly requests
    has_labels: bool = False  # the messages that recur are not masked
    has_message_below: bool = False  # the line with the time does not say what happened
    has_message_above: bool = False  # the two lines are swapped, so that it is below
    omits_same_time: bool = False  # an event without a time has that of the one above
    keys: Keys | None = None  # each gives a column
    time_key: str | None = None  # if the time is among them, and so they fill the whole line


UNTIMED = LineFormat(r"^(?P<message>[^ \t].*)")


def count_of(lines: Sequence[str], pattern: str) -> int:
    return sum(map(bool, map(re.compile(pattern).match, lines)))


def most_match(lines: Sequence[str], pattern: str) -> bool:
    return count_of(lines, pattern) >= MOST * len(lines)


def half_match(lines: Sequence[str], pattern: str) -> bool:
    return 2 * count_of(lines, pattern) > len(lines)
