"""Where in its lines a log has the time, and how it spells it."""

from collections.abc import Sequence

from episode_studio.reading.formats.logs.line_format import count_of
from episode_studio.reading.times.date_spellings import MONTHS, OFFSET_OF_ZONE, WEEKDAYS

_MONTH = f"(?:{MONTHS})[a-z]*"
_WEEKDAY = f"(?:{WEEKDAYS})[a-z]*,? "
_CLOCK = r"\d\d?:(?:\d\d?:\d\d?(?:[.,:]\d+)?|\d\d)(?: ?[AP]M\b)?"
_ZONE = rf"(?:Z|[+-]\d\d(?::?\d\d)?| [+-]\d\d:?\d\d| (?:{'|'.join(OFFSET_OF_ZONE)})\b)?"
_DATE = rf"\d{{1,4}}[-/.](?:\d\d?|{_MONTH})[-/.]\d{{1,4}}"
_WITH_YEAR = (  # the more complete first
    rf"(?:{_WEEKDAY})?{_DATE}(?:[T_:-]|,? +| - ){_CLOCK}{_ZONE}",
    rf"{_DATE}[T_ -]\d\d[-.]\d\d[-.]\d\d(?:\.\d+)?",
    rf"{_WEEKDAY}{_MONTH} +\d\d? {_CLOCK}{_ZONE} \d{{4}}(?: [+-]\d{{4}})?",
    rf"{_CLOCK},? {_DATE}",
    rf"(?:\d{{8}}|\d{{6}})(?:[T-]| +)(?:{_CLOCK}|\d{{6}}(?:\.\d+)?){_ZONE}",
)
EPOCH = r"\d{10}(?:\.\d+|\d{3})?\b"
_SINCE_START = r"\d+\.(?:\d{6}|\d{3}s)\b"
TIMES = (
    *_WITH_YEAR,
    rf"(?:{_WEEKDAY})?(?:{_MONTH} +\d\d?,?|\d\d? {_MONTH})(?: \d{{4}},?)? {_CLOCK}{_ZONE}",
    f"(?:{'|'.join(_WITH_YEAR)})",  # a new version of a program may write them differently
    rf"(?:\d\d[-/.]?\d\d |\d\d/\d\d-){_CLOCK}",
    r"\d\d?:\d\d:\d\d(?:[.,:]\d+)?(?: ?[AP]M\b)?",
    EPOCH,
)
GAP = r"[ \t|]"
# `[`, `<13>`, `time="`, `audit(`, or the letter of a level.
BEFORE_TIME = r"""(?: ?[^ \t|]*?(?:[\[({<>="]|::) *|[IWEF*#])?"""
AFTER_TIME = rf"""(?:[\])}}"][,:]?{GAP}*|(?:[,:>]| ?[#:][0-9]+[\])]:?)?(?:{GAP}+|$)|:[A-Z]*:)"""


def start_with_time(lines: Sequence[str]) -> tuple[str, str] | None:
    """The pattern of the words before the time, and the time's own, that most lines match."""
    best, most = None, 0.0
    lines = lines[:: len(lines) // 100 + 1]
    for before in ("", rf"( ?)(?P<prefix>[^ \t|]+(?:{GAP}+[^ \t|]+){{0,15}}?)({GAP}+)"):
        for time in TIMES if before else (*TIMES, _SINCE_START):
            opening = r" ?[\[(] *" if time == _SINCE_START else BEFORE_TIME
            count = count_of(lines, f"{before}{opening}{time}(?:{AFTER_TIME}|:[^\\W\\d]{{3}})")
            # Further lines, too, may mention a time, but hardly start with one.
            if count > (5 if before and best and not best[0] else 1.2) * most:
                best, most = (before, time), count
            if 1.2 * most >= len(lines):
                return best
    return best
