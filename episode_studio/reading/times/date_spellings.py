"""Works out, from one example, how a date is spelled."""

import re
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

ORDERS = ("day-first", "month-first", "year-first")
# Dates without a year are read into a leap year, so that 29 February exists.
STAND_IN_YEAR = 1972

COMPACT_YEAR, COMPACT_DAY = "(19[7-9]|20[0-9])[0-9]", "(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])"
UTC_OFFSET = "^(UTC|GMT)?[+-][01][0-9]:(00|30|45)$"  # alone in a cell

Rewrite = tuple[str, str]  # a pattern that means the same to Python and to polars; its replacement

_MONTHS = {
    "Jan": "january янв января januar jänner janvier janv enero ene gennaio gen januari janeiro",
    "Feb": "february фев февраля februar février févr fév febrero febbraio februari fevereiro fev",
    "Mar": "march мар марта märz mär mrz mars marzo maart mrt março",
    "Apr": "april апр апреля avril avr abril abr aprile",
    "May": "май мая mai mayo maggio mag mei maio maj",
    "Jun": "june июн июня juni juin junio giugno giu junho",
    "Jul": "july июл июля juli juillet juil julio luglio lug julho",
    "Aug": "august авг августа août agosto ago augustus",
    "Sep": "september сен сентября sept septembre septiembre settembre set setembro",
    "Oct": "october окт октября oktober okt octobre octubre ottobre ott outubro out",
    "Nov": "november ноя ноября novembre noviembre novembro",
    "Dec": "december дек декабря dezember dez décembre déc diciembre dic dicembre dezembro",
}
MONTHS, WEEKDAYS = "|".join(_MONTHS), "Mon|Tue|Wed|Thu|Fri|Sat|Sun"  # as patterns
MONTH_CALLED = {word: month for month, words in _MONTHS.items() for word in words.split()} | {
    month.lower(): month for month in _MONTHS
}
_DAYS = (
    "mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday "
    "sunday mo di mi do fr sa so montag dienstag mittwoch donnerstag freitag samstag sonntag "
    "lun mer jeu ven sam dim lundi mardi mercredi jeudi vendredi samedi dimanche "
    "mié jue vie sáb dom lunes martes miércoles jueves viernes sábado domingo "
    "gio sab lunedì martedì mercoledì giovedì venerdì sabato domenica seg ter qua qui sex "
    "ma wo vr za zo maandag dinsdag woensdag donderdag vrijdag zaterdag zondag пн вт ср чт пт сб вс"
)
DAYS_CALLED = _DAYS.split()  # all but `mar`, which is also a month
FILLERS = ("at", "on", "of", "de", "um", "à", "klo", "Uhr", "T", "@", "-")  # between a date's parts
_ZONES = {
    "": "IST",  # India's, Ireland's or Israel's, so the time is taken as it stands
    "+0000": "UTC GMT UT WET",
    "+0100": "CET MEZ BST WEST",
    "+0200": "CEST MESZ EET SAST",
    "+0300": "EEST MSK",
    "+0500": "PKT",
    "+0700": "WIB ICT",
    "+0800": "SGT HKT AWST PHT MYT",
    "+0900": "JST KST",
    "+1000": "AEST",
    "+1100": "AEDT",
    "+1200": "NZST",
    "+1300": "NZDT",
    "-0300": "BRT",
    "-0400": "EDT",
    "-0500": "EST CDT",
    "-0600": "CST MDT",
    "-0700": "MST PDT",
    "-0800": "PST",
}
OFFSET_OF_ZONE = {zone: offset for offset, zones in _ZONES.items() for zone in zones.split()}

_DAY = r"^(\d{8}|\d{6}|\d{1,4}[-/. ]\w{1,3}[-/. ]\d{1,4})[T_ -]"
DECIMAL_COMMA: Rewrite = (r"(\d:\d\d?:\d\d?)(?:,(\d)|:(\d{3}))", "${1}.${2}${3}")
_REWRITES: tuple[Rewrite, ...] = (
    (r"([\dZ])(\[[A-Za-z_/]+\]| \([A-Za-z ]+\))$", "${1}"),  # a zone's name after its offset
    (r"^[\s\[']+|[\s\]']+$", ""),
    (r"\s\s+|[^\S ]", " "),
    (rf"(?i)(^| )\(?(?:{'|'.join(DAYS_CALLED)}|星期.|周.)\.?\)?,? ", "${1}"),
    (r"(?i)^mar\.?,? ((?:\d+ )?[^\W\d]{3})", "${1}"),
    (r"(:\d\d), ", "${1} "),
    (r"(\d)(st|nd|rd|th)\b", "${1}"),
    (f" ({'|'.join(FILLERS)}) ", " "),
    (r"(\d)[时時h](\d\d?)[分m](\d\d?)[秒s]$", "${1}:${2}:${3}"),
    (r"^(\d{4})_(\d\d)_(\d\d)", "${1}-${2}-${3}"),
    (r"(\d+)[年년] ?(\d+)[月월] ?(\d+)[日일] ?", "${1}-${2}-${3} "),
    (r" (?:上午|午前|오전) ?([\d:.]+)$", " ${1} AM"),
    (r" (?:下午|午後|오후) ?([\d:.]+)$", " ${1} PM"),
    (r" (Uhr)?$", ""),
    (r"^(\d{4}):(\d\d):(\d\d) ", "${1}-${2}-${3} "),  # cameras
    (r"([-/A-Za-z]\d{4}):", "${1} "),  # web servers and SAS
    (r"(:\d\d) (\d{4}) ([+-]\d{4})$", "${1}${3} ${2}"),  # git
    (r"^(\d{4}-\d\d)$", "${1}-01"),
    (r"^(\d\d)(\d\d) (\d\d:\d\d:)", "${1}-${2} ${3}"),  # Google's logs
    (r"^(\d{14})(\d{3})$", "${1}.${2}"),
    (r"^(\d{8})(\d{4})", "${1} ${2}"),
    (_DAY + r"(\d\d)(\d\d)(\d\d)", "${1} ${2}:${3}:${4}"),
    (_DAY + r"(\d\d?)[-._ ](\d\d?)[-._ ](\d\d?)\b", "${1} ${2}:${3}:${4}"),
    (_DAY + r"(\d\d)(\d\d)(Z?)$", "${1} ${2}:${3}${4}"),
    (_DAY + r"(\d\d?)[-. h](\d\d?)$", "${1} ${2}:${3}"),
    (_DAY + r"(\d\d?)$", "${1} ${2}:00"),
    (r"(\d:\d\d?:\d\d?):(\d)$", "${1}.00${2}"),  # after a colon, a count of milliseconds
    (r"(\d:\d\d?:\d\d?):(\d\d)$", "${1}.0${2}"),
    DECIMAL_COMMA,
    (r"(\d) ?[aA](\.? ?[mM]\b\.?|$)", "${1} AM"),
    (r"(\d) ?[pP](\.? ?[mM]\b\.?|$)", "${1} PM"),
    (r" (\d\d?) ([AP]M)", " ${1}:00 ${2}"),
    (r"(UTC|GMT) ?([+-])", "${2}"),
    (r"([+-]\d\d:?\d\d) [A-Z]{3,5}$", "${1}"),
    (r"(:\d\d[.\d]* ?[+-])(\d(:\d\d)?)$", "${1}0${2}"),
)
_END_OF_DAY: Rewrite = (r"([ T])24:00((?::00(?:\.0+)?)?)($|[ Z+-])", "${1}00:00${2}${3}")
_CLOCK = re.compile(
    r"(?<!\d)\d\d?:\d\d?(?P<seconds>:\d\d?(\.\d+)?)?(?P<half> [AP]M)?"
    r"(?:(?P<space> ?)(?P<offset>[Zz]|[+-]\d\d(?::?\d\d)?))?(?![\d:])"
)
# What each code of a pattern takes in a date that is not rewritten. Any other takes two digits.
_TAKES = {
    "%Y": r"\d{4}",
    "%b": MONTHS,
    "%.f": r"(?:[.,:]\d+)?",
    "%p": "[AP]M",
    "%#z": rf"Z|[+-]\d\d(?::?\d\d)?|{'|'.join(OFFSET_OF_ZONE)}",
}
# The ways in which a date's parts may stand: whatever the file's order, and in each order.
_FIELDS = (
    *("%Y %m %d", "%Y %b %d", "%b %d %Y", "%d %b %Y", "%b %d %y", "%d %b %y"),
    *("%b %d", "%d %b", "%Y%m%d", "%y%m%d"),
)
_DAY_FIRST, _MONTH_FIRST = ("%d %m %Y", "%d %m %y", "%d %m"), ("%m %d %Y", "%m %d %y", "%m %d")
_FIELDS_BY_ORDER = dict(zip(ORDERS, (_DAY_FIRST, _MONTH_FIRST, ("%y %m %d",)), strict=True))
# A part's look: a month's name, or its count of digits. Any other part has up to two.
_LOOK = {"%b": "M", "%Y": "4", "%y%m%d": "6", "%Y%m%d": "8"}


@dataclass(frozen=True)
class Spelling:
    """Rewrites that bring a date into a form which the pattern then reads."""

    pattern: str
    rewrites: tuple[Rewrite, ...] = ()
    offset_minutes: int = 0  # of a zone that the pattern spells out
    length: int | None = None  # in bytes, if a text of any other could be misread

    @property
    def lacks_year(self) -> bool:
        return not re.search("%-?[YyGFDxc+]", self.pattern)

    def microseconds(self, texts: pl.Series) -> pl.Series:
        """Since 1970 in UTC; null for a text that is spelled otherwise."""
        if self.length and (is_other := texts.str.len_bytes() != self.length).any():
            texts = texts.set(is_other.fill_null(False), None)
        for old, new in self.rewrites:
            texts = texts.str.replace_all(old, new)
        pattern = self.pattern
        if self.lacks_year:
            texts, pattern = f"{STAND_IN_YEAR} " + texts, f"%Y {pattern}"
        repeats = 2 * texts.head(1000).n_unique() < min(len(texts), 1000)
        moments = texts.str.to_datetime(pattern, time_unit="us", strict=False, cache=repeats)
        # %Y also takes "26" for the year 26, and year 1 is how databases write "no date".
        earliest = -970 * 365 * 86_400 * 10**6
        since = moments.to_physical()
        if (since < earliest).any():
            since = since.set((since < earliest).fill_null(False), None)
        return since - self.offset_minutes * 60 * 10**6 if self.offset_minutes else since


@lru_cache(maxsize=4096)
def spelling_of(example: str, order: str) -> Spelling | None:
    """`order` is one of ORDERS, and matters only where the example leaves it open."""
    if len(example) > 80:
        return None
    words = sorted(re.findall(r"[^\W\d_]+", example), key=len, reverse=True)  # mars before mar
    months = [(rf"{w}\.?", MONTH_CALLED[w.lower()]) for w in words if w.lower() in MONTH_CALLED]
    zones = [(rf"([\d ]){w}\b", "${1}" + OFFSET_OF_ZONE[w]) for w in words if w in OFFSET_OF_ZONE]
    text, needed = example, []
    for old, new in (*months, *_REWRITES, *zones):
        rewritten = re.sub(old, re.sub(r"\$\{(\d)\}", r"\\g<\1>", new), text)
        if rewritten != text:
            text = rewritten
            needed.append((old, new))
    if re.search(_END_OF_DAY[0], text):
        pattern = _pattern(re.sub(_END_OF_DAY[0], r"\g<1>00:00\2\3", text), order)
        only = (r"[ T]([01]?\d|2[0-3]):.*", "?")  # any other hour must not get a day added
        return None if pattern is None else Spelling(pattern, (*needed, only, _END_OF_DAY), -1440)
    pattern = _pattern(text, order)
    return None if pattern is None else Spelling(pattern, tuple(needed))


@lru_cache(maxsize=64)
def narrow_spelling_of(example: str, order: str) -> Spelling | None:
    """Only for dates with the example's punctuation, offset and count of decimals, but many times
    faster to read: all these are spelled out in the pattern, and nothing is rewritten."""
    spelling = spelling_of(example, order)
    if spelling is None or "%" in example:
        return spelling
    codes = re.findall("%[.#]?.", spelling.pattern)
    fields = "".join(rf"(\D*?)({_TAKES.get(code, '[0-9][0-9]?')})" for code in codes)
    found = re.fullmatch(rf"{fields}(\D*)", example)
    if found is None:
        return spelling
    pieces, offset = list(found.groups()), "Z"
    for index, code in zip(range(1, len(pieces), 2), codes, strict=True):
        text = pieces[index]
        if code == "%#z":
            offset = OFFSET_OF_ZONE.get(text, text)
        elif code == "%.f" and len(text) in (0, 4, 7, 10):
            pieces[index] = text and f"{text[0]}%{len(text) - 1}f"
        else:
            pieces[index] = code
    minutes = int(offset[1:3] or 0) * 60 + int(offset[3:].lstrip(":") or 0)
    narrow = Spelling(
        re.sub(f"^({WEEKDAYS})", "%a", "".join(pieces)),
        offset_minutes=-minutes if offset[0] == "-" else minutes,
        length=len(example.encode()) if spelling.rewrites else None,
    )
    one = pl.Series([example])
    is_same = narrow.microseconds(one)[0] == (spelling.microseconds(one)[0] or "unreadable")
    return narrow if is_same else spelling


def _pattern(text: str, order: str) -> str | None:
    clock = _CLOCK.search(text)
    if clock:
        text = f"{text[: clock.start()]}\n{text[clock.end() :]}"
    pieces = re.split(rf"([0-9]+|{MONTHS})", text)
    between, parts = pieces[::2], pieces[1::2]
    if not re.fullmatch(r"[-/., T_\n]*", "".join(between)):
        return None
    look = "".join(str(max(len(part), 2)) if part.isdigit() else "M" for part in parts)
    ways = map(str.split, (*_FIELDS, *_FIELDS_BY_ORDER[order]))
    fields = next((way for way in ways if look == "".join(_LOOK.get(f, "2") for f in way)), None)
    if fields is None or (look == "22" and not clock):
        return None
    date = "".join(a + b for a, b in zip(between, [*fields, ""], strict=True))
    return date.replace("\n", _clock_pattern(clock)) if clock else date


def _clock_pattern(clock: re.Match[str]) -> str:
    pattern = "%I:%M" if clock["half"] else "%H:%M"
    pattern += ":%S%.f" if clock["seconds"] else ""
    pattern += " %p" if clock["half"] else ""
    return pattern + (f"{clock['space']}%#z" if clock["offset"] else "")
