"""Where in its lines a log has the time, and how it spells it."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from episode_studio.reading.formats.logs.date_patterns import (
    ANCHOR,
    CLOCK,
    DATE,
    HALF,
    dates_in,
    leading_day,
)
from episode_studio.reading.formats.logs.line_format import count_of

BULLET = " *(?:[-*•] +)?"
EPOCH = r"\d{10}(?:\.\d+|\d{3})?\b"
_WITHOUT_A_DATE = (
    rf"(?:\d\d[-/.]?\d\d |\d\d/\d\d-){CLOCK}",
    rf"\d\d?:\d\d:\d\d(?:[.,:]\d+)? ?{HALF}",
    r"\d\d?:\d\d?:\d\d?(?:[.,:]\d+)?(?: ?[AP]M\b)?",
    EPOCH,
)
_MINUTE = rf"\d{{1,3}}[:h]\d\d(?:m\d\ds)?(?: ?{HALF})?"
_DIGITS = r"\+?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d\d?)?"
_NUMBER = _DIGITS + r"(?: ?(?:[mu]?s|sec|min)\b)?"
_OPENING = BULLET + r"(?P<opening>\[? *(?:[tT] ?= ?)?)"
_SINCE_START = r"\d+\.(?:\d{6}|\d{3}s)\b"
GAP = r"[ \t|]"
# `[`, `<13>`, `time="`, `audit(`, or the letter of a level.
BEFORE_TIME = r"""(?: ?[^ \t|]*?(?:[\[({<>="@]|::) *|[IWEF*#])?"""
AFTER_TIME = rf"""(?:[\])}}"][,:]?{GAP}*|(?:[,:>]| ?[#:][0-9]+[\])]:?)?(?:{GAP}+|$)|:[A-Z]*:)"""
_SAMPLE_LINES, _MOST_SPELLINGS = 20, 6


def time_patterns(lines: Sequence[str]) -> list[str]:
    """The likeliest first."""
    texts = defaultdict(list)
    for line in _some_of([line for line in lines if re.search(ANCHOR, line)]):
        for text, pattern in dates_in(line):
            texts[pattern].append(text)
    dates = sorted(texts, key=lambda each: -len({*texts[each]}))[:_MOST_SPELLINGS]
    # Beside a time that moves on, one that hardly does is the name of a run or a file.
    dates[1:] = [each for each in dates[1:] if 4 * len({*texts[each]}) > len(texts[each])]
    # A new version of a program may write them differently.
    return [*dates, *[_either(dates)] * (len(dates) > 1), *_WITHOUT_A_DATE]


def leading_time(lines: Sequence[str]) -> str | None:
    """The pattern of a day, a minute or a rising number that starts the lines, unlike a cell."""
    starts = (re.sub(f"^{_OPENING}", "", line) for line in _some_of(lines))
    days = {*filter(None, map(leading_day, starts))}
    mark = r"(?P<mark>[\]:] | [-–—] | (?![\s\d]))"
    no_other = rf"(?!.*?(\d:\d\d|{DATE}))"
    for time in (*[_either(days)] * bool(days), _MINUTE, _NUMBER):
        start = re.compile(f"{_OPENING}(?P<time>{time}){mark}{no_other}")
        found = filter(None, map(start.match, lines))
        times = [each["time"] for each in found if _is_set_apart(each)]
        if len(times) >= max(0.6 * (len(lines) - 2), 3):  # some lines are titles, or name a time
            return time if time != _NUMBER or _rise(times) else None
    return None


def start_with_time(lines: Sequence[str], times: Sequence[str]) -> tuple[str, str] | None:
    """The pattern of the words before the time, and the time's own, that most lines match."""
    best, most = None, 0.0
    lines = lines[:: len(lines) // 100 + 1]
    for before in ("", rf"( ?)(?P<prefix>[^ \t|]+(?:{GAP}+[^ \t|]+){{0,15}}?)({GAP}+)"):
        for time in times if before else (*times, _SINCE_START):
            opening = r" ?[\[(] *" if time == _SINCE_START else BEFORE_TIME
            count = count_of(lines, f"{before}{opening}{time}(?:{AFTER_TIME}|:[^\\W\\d]{{3}})")
            margin = 1.2
            # Further lines, too, may mention a time, but hardly start with one or give its date.
            if before and best and not best[0]:
                margin = 5
            elif before and time in _WITHOUT_A_DATE:
                margin = 2
            if count > margin * most:
                best, most = (before, time), count
            if 1.2 * most >= len(lines):
                return best
    return best


def _is_set_apart(found: re.Match[str]) -> bool:
    """By a mark; or else it cannot be a cell between spaces, as `t=5` and `7 May 2026` cannot."""
    is_no_cell = bool(found["opening"]) or " " in found["time"]
    return found["mark"] != " " or (is_no_cell and "[" not in found["opening"])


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
