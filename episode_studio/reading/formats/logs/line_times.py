"""Where in its lines a log has the time, and how it spells it."""

import re
from collections.abc import Sequence

from episode_studio.reading.formats.logs.line_format import count_of
from episode_studio.reading.times.date_spellings import DAYS_CALLED, MONTH_CALLED, OFFSET_OF_ZONE

_CLOCK = r"\d\d?:(?:\d\d?:\d\d?(?:[.,:]\d+)?|\d\d)(?: ?[AP]M\b)?"
_ZONE = rf"(?:Z|[+-]\d\d(?::?\d\d)?| [+-]\d\d:?\d\d|,? (?:{'|'.join(OFFSET_OF_ZONE)})\b)?"
EPOCH = r"\d{10}(?:\.\d+|\d{3})?\b"
_SINCE_START = r"\d+\.(?:\d{6}|\d{3}s)\b"
_BEFORE_A_NUMBER = r"\b([^\W\d]{2,10})[-/., ]+(?=\d|[^\W\d]{3,10}\.? +\d)"  # or before `May 7`
GAP = r"[ \t|]"
# `[`, `<13>`, `time="`, `audit(`, or the letter of a level.
BEFORE_TIME = r"""(?: ?[^ \t|]*?(?:[\[({<>="]|::) *|[IWEF*#])?"""
AFTER_TIME = rf"""(?:[\])}}"][,:]?{GAP}*|(?:[,:>]| ?[#:][0-9]+[\])]:?)?(?:{GAP}+|$)|:[A-Z]*:)"""


def time_patterns(lines: Sequence[str]) -> list[str]:
    """The more complete first."""
    # Long lists are slow to compile, so each is cut short unless the lines use it.
    words = set(re.findall(_BEFORE_A_NUMBER, "\n".join(lines).lower()))
    month, weekday = (
        f"(?i:{'|'.join(names[:1] if words.isdisjoint(names) else names)})"
        for names in ([*MONTH_CALLED], [*DAYS_CALLED, "mar"])
    )
    weekday += r"\.?,? +"
    date = rf"\d{{1,4}}[-/.](?:\d\d?|{month})[-/.]\d{{1,4}}"
    day_and_month = rf"(?:{month}\.? +\d\d?,?|\d\d?\.? {month}\.?)"
    clock = rf"{_CLOCK}(?: [+-]\d\d(?::?\d\d)?\b|{_ZONE})"  # `date` writes some zones as -03
    with_year = (
        rf"(?:{weekday})?{date}(?:[T_:-]|,? +| - ){_CLOCK}{_ZONE}",
        rf"{date}[T_ -]\d\d[-.]\d\d[-.]\d\d(?:\.\d+)?",
        rf"{weekday}{day_and_month} (?:{clock} \d{{4}}(?: [+-]\d{{4}})?|\d{{4}},? {clock})",
        rf"{_CLOCK},? {date}",
        rf"(?:\d{{8}}|\d{{6}})(?:[T-]| +)(?:{_CLOCK}|\d{{6}}(?:\.\d+)?){_ZONE}",
    )
    return [
        *with_year,
        rf"(?:{weekday})?{day_and_month}(?: \d{{4}},?)?(?: at| um| à)? {_CLOCK}{_ZONE}",
        f"(?:{'|'.join(with_year)})",  # a new version of a program may write them differently
        rf"(?:\d\d[-/.]?\d\d |\d\d/\d\d-){_CLOCK}",
        r"\d\d?:\d\d:\d\d(?:[.,:]\d+)?(?: ?[AP]M\b)?",
        EPOCH,
    ]


def start_with_time(lines: Sequence[str], times: Sequence[str]) -> tuple[str, str] | None:
    """The pattern of the words before the time, and the time's own, that most lines match."""
    best, most = None, 0.0
    lines = lines[:: len(lines) // 100 + 1]
    for before in ("", rf"( ?)(?P<prefix>[^ \t|]+(?:{GAP}+[^ \t|]+){{0,15}}?)({GAP}+)"):
        for time in times if before else (*times, _SINCE_START):
            opening = r" ?[\[(] *" if time == _SINCE_START else BEFORE_TIME
            count = count_of(lines, f"{before}{opening}{time}(?:{AFTER_TIME}|:[^\\W\\d]{{3}})")
            # Further lines, too, may mention a time, but hardly start with one.
            if count > (5 if before and best and not best[0] else 1.2) * most:
                best, most = (before, time), count
            if 1.2 * most >= len(lines):
                return best
    return best
