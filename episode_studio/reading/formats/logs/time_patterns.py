"""Learns from a log's lines how it spells its times.

The time is the longest stretch around a clock that would be read as a date in a table's cell. Its
pattern has, in place of each of its parts, the pattern of that kind of part.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, product, takewhile

from episode_studio.reading.formats.logs.line_format import MOST
from episode_studio.reading.times.date_spellings import (
    DAYS_CALLED,
    FILLERS,
    MONTH_CALLED,
    OFFSET_OF_ZONE,
    ORDERS,
    spelling_of,
)

BULLET = " *(?:[-*•] +)?"
EPOCH = r"\d{10}(?:\.\d+|\d{3})?\b"

# These patterns must mean the same to Python and to polars, and treat all digits alike.
_ZONE = f"(?:{'|'.join(OFFSET_OF_ZONE)})"
_OFFSET = r"(?:Z|[+-]\d\d(?::?\d\d)?| [+-]\d\d:?\d\d)?"
_CLOCK = r"\d\d?:(?:\d\d?:\d\d?(?:[.,:]\d+)?|\d\d)(?: ?[AP]M\b)?"
_DATE = r"\d{1,4}[-/._]\d\d?[-/._]\d{1,4}"
_HALF = r"(?:[AP]M\b|[ap]m\b|[ap]\. ?m\.|[上下]午|午[前後]|오[전후])"
_SMALL_NUMBER = r"\d\d?"
_MONTH, _WEEKDAY = (rf"(?i:{'|'.join(each)})\.?" for each in (MONTH_CALLED, [*DAYS_CALLED, "mar"]))
_OF_THE_DAY = (rf"{_DATE}(?:[T_:-]|,? +| - ){_CLOCK}{_OFFSET}", _DATE, r"\d{8}", r"\d{4}")
_PARTS = (
    *_OF_THE_DAY,
    _CLOCK + _OFFSET,
    rf"\d{{6}}(?:\.\d+)?{_OFFSET}",
    r"\d\d?[时時h]\d\d?(?:[分m]\d\d?[秒s])?",
    _SMALL_NUMBER,
    r"\.\d{3,}",
    r" [+-]\d\d(?:\d\d)?",
    rf"{_ZONE}\b(?:[+-]\d\d?(?::?\d\d)?)?",
    rf" ?(?:\({_ZONE}\)|\([^()]+ Time\)|\[[A-Z][a-z]+/[A-Za-z_]+\])",
    _HALF,
    r"(?:st|nd|rd|th)\b",
    "(?:星期|周).",
    " +",
)
_ANY_PART = "|".join(rf"({part})" + r"(?!\d)" * ("\\d" in part) for part in _PARTS)
_PART_OR_OTHER = _ANY_PART + r"|\d+|[^\W\d_\u2e80-\uffef]+|."
_NO_PART = r"(?!19|20)\d{4}| [+-][1-9]\d"  # more likely an id or a value than a year or an offset
_ANCHOR = r"\d[:时時h]\d|(?<=\d[T_ -])\d\d[-._]\d\d[-._]\d\d|klo \d|\d{6}[T_ -]+\d{6}"
_WITHOUT_A_DATE = (
    rf"(?:\d\d[-/.]?\d\d |\d\d/\d\d-){_CLOCK}",
    rf"\d\d?:\d\d:\d\d(?:[.,:]\d+)? ?{_HALF}",
    r"\d\d?:\d\d?:\d\d?(?:[.,:]\d+)?(?: ?[AP]M\b)?",
    EPOCH,
)
_MINUTE = rf"\d\d?[:h]\d\d(?:m\d\ds)?(?: ?{_HALF})?"
_NUMBER = r"\+?\d+(?:\.\d+)?(?: ?(?:[mu]?s|sec|min)\b)?"
_OPENING = BULLET + r"(?P<opening>\[? *(?:[tT] ?= ?)?)"
_SAMPLE_LINES, _MOST_SPELLINGS, _REACH = 15, 3, 14  # the last in parts, on each side of the clock

Part = tuple[str, str]  # a text, and its pattern


def time_patterns(lines: Sequence[str]) -> list[str]:
    """The likeliest first."""
    lines = [line for line in lines if re.search(_ANCHOR, line)]
    votes = Counter(filter(None, map(_first_date_in, lines[:: len(lines) // _SAMPLE_LINES | 1])))
    dates = [pattern for pattern, _ in votes.most_common(_MOST_SPELLINGS)]
    # A new version of a program may write them differently.
    either = [f"(?:{'|'.join(sorted(dates, key=len, reverse=True))})"] * (len(dates) > 1)
    return [*dates, *either, *_WITHOUT_A_DATE]


def leading_time(lines: Sequence[str]) -> str | None:
    """The pattern of a day, a minute or a rising number that starts the lines, unlike a cell."""
    days = Counter(filter(None, map(_leading_day, lines[:: len(lines) // _SAMPLE_LINES | 1])))
    for time in (*(pattern for pattern, _ in days.most_common(1)), _MINUTE, _NUMBER):
        start = re.compile(rf"{_OPENING}(?P<time>{time})(?P<mark>[\]:] | [-–—] | (?![\s\d]))")
        found = filter(None, map(start.match, lines))
        times = [e["time"] for e in found if e["opening"] or e["mark"] != " " or " " in e["time"]]
        if len(times) >= max(MOST * (len(lines) - 2), 3):  # a title or two are allowed for
            return time if time != _NUMBER or _rise(times) else None
    return None


def _rise(texts: Sequence[str]) -> bool:
    """Unlike the numbers of cases, or of the lines themselves."""
    numbers = [float(re.sub(r"[^\d.]", "", each)) for each in texts]
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    return sum(step < 0 for step in steps) <= 0.05 * len(steps) and {*steps} not in ({0}, {1})


def _leading_day(line: str) -> str | None:
    found = re.finditer(_PART_OR_OTHER, re.sub(f"^{_OPENING}", "", line[:80]))
    parts = list(takewhile(lambda part: part[1], ((each[0], _pattern_of(each)) for each in found)))
    spans = (parts[:end] for end in range(min(len(parts), _REACH), 0, -1))
    day = next((span for span in spans if _is_date(span, has_clock=False)), [])
    is_number = "".join(text for text, _ in day).isdigit()
    return None if is_number or _first_date_in(line) else "".join(pattern for _, pattern in day)


def _first_date_in(line: str) -> str | None:
    found = list(re.finditer(_PART_OR_OTHER, line))
    parts = [(each[0], _pattern_of(each)) for each in found]
    for anchor in list(re.finditer(_ANCHOR, line))[:3]:
        at = next(index for index, each in enumerate(found) if each.end() >= anchor.end())
        left, right = (
            len(list(takewhile(lambda part: part[1], side[:_REACH])))
            for side in (parts[at::-1], parts[at:])
        )
        spans = [parts[at - a : at + b + 1] for a, b in product(range(left), range(right))]
        if date := next(filter(_is_date, sorted(spans, key=len, reverse=True)), None):
            return "".join(pattern for _, pattern in date)
    return None


def _pattern_of(found: re.Match[str]) -> str:
    """Empty for what no time holds."""
    text = found[0]
    if found.lastindex:
        return "" if re.fullmatch(_NO_PART, text) else _PARTS[found.lastindex - 1]
    if text.lower() == "mar":  # also Tuesday
        return f"(?:{_MONTH}|{_WEEKDAY})"
    if text.lower() in MONTH_CALLED or text.lower() in DAYS_CALLED:
        return _MONTH if text.lower() in MONTH_CALLED else _WEEKDAY
    is_mark = len(text) == 1 and not text.isdigit()
    if text == ".":  # after a month, it may already have been taken
        return r"\.?"
    return re.escape(text) if is_mark or text in FILLERS else ""


def _is_date(parts: Sequence[Part], *, has_clock: bool = True) -> bool:
    (first, _), (last, ending) = parts[0], parts[-1]
    is_whole = first[0].isalnum() and first != "T" and not (has_clock and ending == _SMALL_NUMBER)
    is_whole &= bool(last.strip()) and (len(last) > 1 or last.isdigit() or not last.isascii())
    has_day = any(each in _OF_THE_DAY or _MONTH in each or "{6}" in each for _, each in parts)
    text = re.sub("[0-9]", "1", "".join(text for text, _ in parts))  # so that answers are reused
    spelling = spelling_of(text, ORDERS[0]) if is_whole and has_day else None
    return spelling is not None and ("%M" in spelling.pattern) == has_clock
