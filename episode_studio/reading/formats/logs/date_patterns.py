"""Finds the dates in a line of text, and makes a pattern for others that are spelled alike.

A date is the longest stretch around a clock that would be read as one in a table's cell. Its
pattern has, in place of each of its parts, the pattern of that kind of part.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, islice, product, takewhile

from episode_studio.reading.times.date_spellings import (
    DAYS_CALLED,
    FILLERS,
    MONTH_CALLED,
    OFFSET_OF_ZONE,
    ORDERS,
    WEEKDAYS,
    spelling_of,
)

# These patterns must mean the same to Python and to polars, and treat all digits alike.
_ZONE = f"(?:{'|'.join(OFFSET_OF_ZONE)})"
_OFFSET = r"(?:Z|[+-]\d\d(?::?\d\d)?| [+-]\d\d:?\d\d)?"
CLOCK = r"\d\d?:(?:\d\d?:\d\d?(?:[.,:]\d+)?|\d\d)(?: ?[AP]M\b)?"
DATE = r"\d{1,4}[-/._](?:\d\d?|[A-Za-zÀ-ÿ]{3,9}\.?)[-/._]\d{1,4}"
HALF = r"(?:[AP]M\b|[ap]m\b|[ap]\. ?m\.|[上下]午|午[前後]|오[전후])"
_BARE_HOURS = r" [+-]\d\d"  # an offset, as `date` writes some
_SMALL_NUMBER = r"\d\d?(?:st|nd|rd|th)?"
_MONTH, _WEEKDAY = (rf"(?i:{'|'.join(each)})\.?" for each in (MONTH_CALLED, [*DAYS_CALLED, "mar"]))
_COMPACT = r"\d{8}", rf"\d{{6}}(?:\.\d+)?{_OFFSET}"
_OF_THE_DAY = (
    rf"(?:(?:{WEEKDAYS})[a-z]*,? )?{DATE}(?:[T_:-]|,? +| - ){CLOCK}{_OFFSET}",
    rf"{DATE}[T_ -]\d\d[-._]\d\d[-._]\d\d(?:\.\d+)?",
    DATE,
    r"\d{4}",
)
_PARTS = (
    *_OF_THE_DAY,
    *_COMPACT,
    CLOCK + _OFFSET,
    r"\d\d?[时時h]\d\d?(?:[分m]\d\d?[秒s])?",
    _SMALL_NUMBER,
    r" [+-]\d{4}",
    _BARE_HOURS,
    rf"{_ZONE}\b(?:[+-]\d\d?(?::?\d\d)?)?",
    rf" ?(?:\({_ZONE}\)|\([^()]+ Time\)|\[[A-Z][a-z]+/[A-Za-z_]+\])",
    HALF,
    "(?:星期|周).",
    " +",
)
_ANY_PART = "|".join(rf"({part})" + r"(?!\d)" * ("\\d" in part) for part in _PARTS)
_PART_OR_OTHER = rf"[ap]m[-_.]\w|{_ANY_PART}|\d+|[^\W\d_\u2e80-\uffef]+|."  # `pm-1` is a host
_NO_YEAR = r"(?!19|20)\d{4}"
ANCHOR = r"\d[:时時h]\d|(?<=\d[T_ -])\d\d[-._]\d\d[-._]\d\d|klo \d|\d{6}[T_ -]+\d{6}"
_MOST_CLOCKS = 12  # in one line
_REACH = 14  # parts, on each side of a clock

Part = tuple[str, str]  # a text, and its pattern


def leading_day(line: str) -> str | None:
    """The pattern of the date without a clock that starts the line."""
    parts = _parts_of(line[:80])
    for end in range(_reach_in(parts), 0, -1):
        text, pattern = _joined(parts[:end])
        if not text.isdigit() and re.fullmatch("[^M]+", _date_codes(parts[:end])):
            return pattern
    return None


def dates_in(line: str) -> list[Part]:
    """Those with a time of day."""
    parts = _parts_of(line)
    ends = list(accumulate(len(text) for text, _ in parts))
    dates: list[list[Part]] = []
    for anchor in islice(re.finditer(ANCHOR, line), _MOST_CLOCKS):
        at = bisect_left(ends, anchor.end())
        left, right = _reach_in(parts[at::-1]), _reach_in(parts[at:])
        spans = [parts[at - a : at + b + 1] for a, b in product(range(left), range(right))]
        dates += islice(filter(_is_date_and_clock, sorted(spans, key=len, reverse=True)), 1)
    return list(dict.fromkeys(map(_joined, dates)))


def _parts_of(line: str) -> list[Part]:
    return [(each[0], _pattern_of(each)) for each in re.finditer(_PART_OR_OTHER, line)]


def _reach_in(parts: Sequence[Part]) -> int:
    """How many of the first ones a time could hold."""
    return len(list(takewhile(lambda part: part[1], parts[:_REACH])))


def _joined(parts: Sequence[Part]) -> Part:
    return "".join(text for text, _ in parts), "".join(pattern for _, pattern in parts)


def _pattern_of(found: re.Match[str]) -> str:
    """Empty for what no time holds."""
    text = found[0]
    if found.lastindex:
        return "" if re.fullmatch(_NO_YEAR, text) else _PARTS[found.lastindex - 1]
    if text.lower() == "mar":  # also Tuesday
        return f"(?:{_MONTH}|{_WEEKDAY})"
    if text.lower() in MONTH_CALLED:
        return _MONTH
    if text.lower() in DAYS_CALLED:
        return _WEEKDAY
    if text == ".":  # after a month, it may already have been taken
        return r"\.?"
    is_mark = len(text) == 1 and not text.isdigit()
    return re.escape(text) if is_mark or text in FILLERS else ""


def _date_codes(parts: Sequence[Part]) -> str:
    """As `strptime` takes them. Empty unless the parts are a date, with nothing around it."""
    first, last = parts[0][0], parts[-1][0]
    is_bare = first[0].isalnum() and first != "T" and not re.fullmatch("[ -/:-~]| +", last)
    is_day = (each in _OF_THE_DAY + _COMPACT or _MONTH in each for _, each in parts)
    text = re.sub("[0-9]", "1", _joined(parts)[0])  # so that answers are reused
    spelling = spelling_of(text, ORDERS[0]) if is_bare and any(is_day) else None
    return spelling.pattern if spelling else ""


def _is_date_and_clock(parts: Sequence[Part]) -> bool:
    """A cell holds nothing but its date. In a line, an id beside one could pass for a part."""
    has_weekday = _WEEKDAY in parts[0][1] and _MONTH in _joined(parts[1:])[1]
    if parts[-1][1] == _SMALL_NUMBER or (parts[-1][1] == _BARE_HOURS and not has_weekday):
        return False
    codes = _date_codes(parts)
    # A short year between spaces, a compact day after the clock, or a year after it.
    doubtful = r"%d %b %y|%M.* %[yY]%m" + ("" if has_weekday else r"|%[db].*%M.*%[yY]")
    return "%M" in codes and not re.search(doubtful, codes)
