"""Lines that have only a time and a label."""

import re
from collections.abc import Sequence
from itertools import pairwise

import polars as pl

from episode_studio.reading.formats.delimited import rare_delimiter
from episode_studio.reading.formats.logs.line_format import (
    LineFormat,
    count_of,
    half_match,
    most_match,
)
from episode_studio.reading.formats.logs.templates import templates_of
from episode_studio.reading.pairing import are_states

_MARK = "[-–—:>=@]+"  # between a time and its label
CODE = r"[-+.]?[0-9A-Z][-_.,0-9A-Z]* "  # a cell of its own
# Nothing, cells, or another time.
_NO_LABEL = r'$|[,;]|[-/.\dT]*\d:\d\d|.*([\t|"]|  |[,;](\S|$)|(^| )\d+[-/.]\d+[-/.]\d+( |$))'


def labelled_lines(time: str, lines: Sequence[str]) -> LineFormat | None:
    """Lines of a time and one text, such as `10:05:00: Door open` or `Reset at 10:05:00`."""
    stamp, after = rf"([\[(<]?(?:[tT] ?= ?)? *)(?P<time>{time})", rf"([\])>]?(?: *{_MARK} |:)? *)"
    number = "[0-9]+[.)]?" if _are_numbered(lines) else "[0-9]+[.)]"
    time_first = rf"^( *(?:(?:[-*•]|{number}) +)?){stamp}{after}(?P<message>.*)"
    time_last = rf"^(?P<message>[^ ](?:.*?[^ ])??)((?: at| on| *{_MARK})? +){stamp}([\])>.]?)"
    pattern = time_last if half_match(lines, f"{time_last} *$") else time_first
    matches = list(map(re.compile(pattern).match, lines))
    found = [each for each in matches if each]
    others = [line for line, match in zip(lines, matches, strict=True) if not match]
    labels = [each["message"].strip() for each in found]
    if (
        not found
        or half_match(labels, _NO_LABEL)
        or count_of(others, r".*\d[-/.:]\d")
        or rare_delimiter(lines)
    ):
        return None
    words = [each.split() for each in labels if each]
    is_steady = len({len(each) for each in words}) == 1
    if is_steady and len(words[0]) > 1 and are_states({each[-1] for each in words}):
        return None  # as cells, they can be paired
    # With only spaces between them, they are a table's cells, unless they read as a phrase.
    marks = [each[0].replace(each["time"], "").replace(each["message"], "") for each in found]
    is_spelled_out = re.search(",|[a-z].* [0-9]{4}", found[0]["time"])  # too many cells for a time
    is_plain = most_match(marks, r"( *[0-9]+ )?[\[\]]* [\[\] ]*$") and not is_spelled_out
    is_phrase = is_steady and not others and most_match(labels, "[A-Z][a-z]+ [a-z]")
    has_further = not all(matches[matches.index(found[0]) :])
    is_other = pattern is time_first and (has_further or most_match(labels, CODE))
    if is_plain and not is_phrase and (is_steady or is_other):
        return None
    vary = len(set(labels)) > max(len(labels) / 3, templates_of(pl.Series(labels)).n_unique())
    if vary and is_steady and (len(labels) <= 30 or len(words[0]) <= 3):  # a sensor and its value
        return None
    return LineFormat(pattern, has_labels=True)


def _are_numbered(lines: Sequence[str]) -> bool:
    numbers = [int(each[1]) for line in lines if (each := re.match(" *([0-9]{1,9}) ", line))]
    return all(later == earlier + 1 for earlier, later in pairwise(numbers))
