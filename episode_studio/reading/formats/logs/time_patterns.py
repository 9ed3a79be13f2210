"""Learns from a log's lines how it spells its times.

The time is the longest stretch around a clock that would be read as a date in a table's cell. Its
pattern has, in place of each of its parts, the pattern of that kind of part.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise, product, takewhile

from episode_studio.reading.times.date_spellings import (
    DAYS_CALLED,
    FILLERS,
    MONTH_CALLED,
    OFFSET_OF_ZONE,
    ORDERS,
    WEEKDAYS,
    spelling_of,
)

BULLET = " *(?:[-*•] +)?"
EPOCH = r"\d{10}(?:\.\d+|\d{3})?\b"

# These patterns must mean the same to Python and to polars, and treat all digits alike.
_ZONE = f"(?:{'|'.join(OFFSET_OF_ZONE)})"
_OFFSET = r"(?:Z|[+-]\d\d(?::?\d\d)?| [+-]\d\d:?\d\d)?"
_CLOCK = r"\d\d?:(?:\d\d?:\d\d?(?:[.,:]\d+)?|\d\d)(?: ?[AP]M\b)?"
_DATE = r"\d{1,4}[-/._](?:\d\d?|[A-Za-zÀ-ÿ]{3,9}\.?)[-/._]\d{1,4}"
_HALF = r"(?:[AP]M\b|[ap]m\b|[ap]\. ?m\.|[上下]午|午[前後]|오[전후])"
_SMALL_NUMBER = r"\d\d?(?:st|nd|rd|th)?"
_MONTH, _WEEKDAY = (rf"(?i:{'|'.join(each)})\.?" for each in (MONTH_CALLED, [*DAYS_CALLED, "mar"]))
_COMPACT = r"\d{8}", rf"\d{{6}}(?:\.\d+)?{_OFFSET}"
_OF_THE_DAY = (
    rf"(?:(?:{WEEKDAYS})[a-z]*,? )?{_DATE}(?:[T_:-]|,? +| - ){_CLOCK}{_OFFSET}",
    rf"{_DATE}[T_ -]\d\d[-._]\d\d[-._]\d\d(?:\.\d+)?",
    _DATE,
    r"\d{4}",
)
_PARTS = (
    *_OF_THE_DAY,
    *_COMPACT,
    _CLOCK + _OFFSET,
    r"\d\d?[时時h]\d\d?(?:[分m]\d\d?[秒s])?",
    _SMALL_NUMBER,
    r" [+-]\d\d(?:\d\d)?",
    rf"{_ZONE}\b(?:[+-]\d\d?(?::?\d\d)?)?",
    rf" ?(?:\({_ZONE}\)|\([^()]+ Time\)|\[[A-Z][a-z]+/[A-Za-z_]+\])",
    _HALF,
    "(?:星期|周).",
    " +",
)
_ANY_PART = "|".join(rf"({part})" + r"(?!\d)" * ("\\d" in part) for part in _PARTS)
_PART_OR_OTHER = rf"[ap]m[-_.]\w|{_ANY_PART}|\d+|[^\W\d_\u2e80-\uffef]+|."  # `pm-1` is a host
_NO_PART = r"(?!19|20)\d{4}| [+-][1-9]\d"  # more likely an id or a value than a year or an offset
_ANCHOR = r"\d[:时時h]\d|(?<=\d[T_ -])\d\d[-._]\d\d[-._]\d\d|klo \d|\d{6}[T_ -]+\d{6}"
WITHOUT_A_DATE = (
    rf"(?:\d\d[-/.]?\d\d |\d\d/\d\d-){_CLOCK}",
    rf"\d\d?:\d\d:\d\d(?:[.,:]\d+)? ?{_HALF}",
    r"\d\d?:\d\d?:\d\d?(?:[.,:]\d+)?(?: ?[AP]M\b)?",
    EPOCH,
)
_MINUTE = rf"\d{{1,3}}[:h]\d\d(?:m\d\ds)?(?: ?{_HALF})?"
_DIGITS = r"\+?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d\d?)?"
_NUMBER = _DIGITS + r"(?: ?(?:[mu]?s|sec|min)\b)?"
_OPENING = BULLET + r"(?P<opening>\[? *(?:[tT] ?= ?)?)"
_SAMPLE_LINES, _MOST_SPELLINGS, _MOST_CLOCKS = 20, 6, 12
_REACH = 14  # parts, on each side of a clock

Part = tuple[str, str]  # a text, and its pattern


def time_patterns(lines: Sequence[str]) -> list[str]:
    """The likeliest first."""
    texts = defaultdict(list)
    for line in _some_of([line for line in lines if re.search(_ANCHOR, line)]):
        for text, pattern in _dates_in(line):
            texts[pattern].append(text)
    dates = sorted(texts, key=lambda each: -len({*texts[each]}))[:_MOST_SPELLINGS]
    # Beside a time that moves on, one that hardly does is the name of a run or a file.
    dates[1:] = [each for each in dates[1:] if 4 * len({*texts[each]}) > len(texts[each])]
    # A new version of a program may write them differently.
    return [*dates, *[_either(dates)] * (len(dates) > 1), *WITHOUT_A_DATE]


def leading_time(lines: Sequence[str]) -> str | None:
    """The pattern of a day, a minute or a rising number that starts the lines, unlike a cell."""
    days = {*filter(None, map(_leading_day, _some_of(lines)))}
    for time in (*[_either(days)] * bool(days), _MINUTE, _NUMBER):
        mark = r"(?P<mark>[\]:] | [-–—] | (?![\s\d]))"
        no_other = rf"(?!.*?(\d:\d\d|{_DATE}))"
        start = re.compile(f"{_OPENING}(?P<time>{time}){mark}{no_other}")
        found = filter(None, map(start.match, lines))
        times = [e["time"] for e in found if e["opening"] or e["mark"] != " " or " " in e["time"]]
        if len(times) >= max(0.6 * (len(lines) - 2), 3):  # some lines are titles, or name a time
            return time if time != _NUMBER or _rise(times) else None
    return None


def _either(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(sorted(patterns, key=lambda each: (-len(each), each)))})"


def _some_of(lines: Sequence[str]) -> list[str]:
    """Rather those that start an entry. Every nth line could be the same line of each entry."""
    lines = [line for line in lines if not line[0].isspace()] or lines
    return random.Random(0).sample(lines, min(len(lines), _SAMPLE_LINES))


def _rise(texts: Sequence[str]) -> bool:
    """Unlike the numbers of cases."""
    numbers = [float(re.findall(_DIGITS, each)[0].replace(",", "")) for each in texts]
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    return sum(step < 0 for step in steps) <= 0.05 * len(steps) and any(steps)


def _leading_day(line: str) -> str | None:
    found = re.finditer(_PART_OR_OTHER, re.sub(f"^{_OPENING}", "", line[:80]))
    parts = list(takewhile(lambda part: part[1], ((each[0], _pattern_of(each)) for each in found)))
    for end in range(min(len(parts), _REACH), 0, -1):
        text, pattern = _joined(parts[:end])
        if not text.isdigit() and re.fullmatch("[^M]+", _date_codes(parts[:end])):
            return pattern
    return None


def _dates_in(line: str) -> list[Part]:
    found = list(re.finditer(_PART_OR_OTHER, line))
    parts = [(each[0], _pattern_of(each)) for each in found]
    dates: list[list[Part]] = []
    for anchor in islice(re.finditer(_ANCHOR, line), _MOST_CLOCKS):
        at = next(index for index, each in enumerate(found) if each.end() >= anchor.end())
        left, right = (
            len(list(takewhile(lambda part: part[1], side[:_REACH])))
            for side in (parts[at::-1], parts[at:])
        )
        spans = [parts[at - a : at + b + 1] for a, b in product(range(left), range(right))]
        dates += islice(filter(_is_date_and_clock, sorted(spans, key=len, reverse=True)), 1)
    return list(dict.fromkeys(map(_joined, dates)))


def _joined(parts: Sequence[Part]) -> Part:
    return "".join(text for text, _ in parts), "".join(pattern for _, pattern in parts)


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
    codes = "" if parts[-1][1] == _SMALL_NUMBER else _date_codes(parts)
    has_weekday = _WEEKDAY in parts[0][1] and _MONTH in _joined(parts[1:])[1]
    doubtful = r"%d %b %y|%M.* %[yY]%m" + ("" if has_weekday else r"|%[db].*%M.*%[yY]")
    return "%M" in codes and not re.search(doubtful, codes)
