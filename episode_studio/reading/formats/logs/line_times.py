"""Where in its lines a log has the time."""

from collections.abc import Sequence

from episode_studio.reading.formats.logs.line_format import count_of
from episode_studio.reading.formats.logs.time_patterns import WITHOUT_A_DATE

_SINCE_START = r"\d+\.(?:\d{6}|\d{3}s)\b"
GAP = r"[ \t|]"
# `[`, `<13>`, `time="`, `audit(`, or the letter of a level.
BEFORE_TIME = r"""(?: ?[^ \t|]*?(?:[\[({<>="@]|::) *|[IWEF*#])?"""
AFTER_TIME = rf"""(?:[\])}}"][,:]?{GAP}*|(?:[,:>]| ?[#:][0-9]+[\])]:?)?(?:{GAP}+|$)|:[A-Z]*:)"""


def start_with_time(lines: Sequence[str], times: Sequence[str]) -> tuple[str, str] | None:
    """The pattern of the words before the time, and the time's own, that most lines match."""
    best, most = None, 0.0
    lines = lines[:: len(lines) // 100 + 1]
    for before in ("", rf"( ?)(?P<prefix>[^ \t|]+(?:{GAP}+[^ \t|]+){{0,15}}?)({GAP}+)"):
        for time in times if before else (*times, _SINCE_START):
            opening = r" ?[\[(] *" if time == _SINCE_START else BEFORE_TIME
            count = count_of(lines, f"{before}{opening}{time}(?:{AFTER_TIME}|:[^\\W\\d]{{3}})")
            # Further lines, too, may mention a time, but hardly start with one or give its date.
            margin = 5 if best and not best[0] else 2 if time in WITHOUT_A_DATE else 1.2
            if count > (margin if before else 1.2) * most:
                best, most = (before, time), count
            if 1.2 * most >= len(lines):
                return best
    return best
