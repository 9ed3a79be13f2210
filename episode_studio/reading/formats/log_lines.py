"""Works out how a program writes the lines of its log: where the time is, and what follows it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import polars as pl

from episode_studio.reading.formats.delimited import rare_delimiter
from episode_studio.reading.formats.header import RULE
from episode_studio.reading.formats.keyed_values import (
    MESSAGE_KEYS,
    OPENING,
    Keys,
    keys_in,
    keys_of,
)
from episode_studio.reading.formats.templates import templates_of
from episode_studio.reading.pairing import are_states
from episode_studio.reading.roles.clues import look_of, names_a_role
from episode_studio.reading.times.date_spellings import MONTHS, OFFSET_OF_ZONE, WEEKDAYS

# These patterns must mean the same to Python and to polars, and treat all digits alike.
_MONTH = f"(?:{MONTHS})[a-z]*"
_WEEKDAY = f"(?:{WEEKDAYS})[a-z]*,? "
_CLOCK = r"\d\d?:(?:\d\d?:\d\d?(?:[.,:]\d+)?|\d\d)(?: ?[AP]M\b)?"
_ZONE = rf"(?:Z|[+-]\d\d(?::?\d\d)?| [+-]\d\d:?\d\d| (?:{'|'.join(OFFSET_OF_ZONE)})\b)?"
_DATE = rf"\d{{1,4}}[-/.](?:\d\d?|{_MONTH})[-/.]\d{{1,4}}"
_WITH_YEAR = (  # the more complete first
    rf"(?:{_WEEKDAY})?{_DATE}(?:[T_:-]|,? +| - ){_CLOCK}{_ZONE}",
    rf"{_DATE}[T_ -]\d\d[-.]\d\d[-.]\d\d(?:\.\d+)?",
    rf"{_WEEKDAY}{_MONTH} +\d\d? {_CLOCK}{_ZONE} \d{{4}}(?: [+-]\d{{4}})?",
    rf"(?:\d{{8}}|\d{{6}})(?:[T-]| +)(?:{_CLOCK}|\d{{6}}(?:\.\d+)?){_ZONE}",
)
_EPOCH = r"\d{10}(?:\.\d+|\d{3})?\b"
_SINCE_START = r"\d+\.(?:\d{6}|\d{3}s)\b"
_TIMES = (
    *_WITH_YEAR,
    rf"(?:{_WEEKDAY})?(?:{_MONTH} +\d\d?,?|\d\d? {_MONTH})(?: \d{{4}},?)? {_CLOCK}{_ZONE}",
    f"(?:{'|'.join(_WITH_YEAR)})",  # a new version of a program may write them differently
    rf"(?:\d\d[-/.]?\d\d |\d\d/\d\d-){_CLOCK}",
    r"\d\d?:\d\d:\d\d(?:[.,:]\d+)?(?: ?[AP]M\b)?",
    _EPOCH,
)
_WORD = r"(?:\[(?:[^\[\]]|\[[^\]]*\])*\][^ \t|\[]*|[^ \t|]+)"  # brackets may hold spaces
_GAP = r"[ \t|]"
# `[`, `<13>`, `time="`, `audit(`, or the letter of a level.
_BEFORE_TIME = r"""(?: ?[^ \t|]*?(?:[\[({<>="]|::) *|[IWEF*#])?"""
_AFTER_TIME = rf"""(?:[\])}}"][,:]?{_GAP}*|(?:[,:>]| ?[#:][0-9]+[\])]:?)?(?:{_GAP}+|$)|:[A-Z]*:)"""
_MARK = "[-–—:>=@]+"  # between a time and its label
# Nothing, cells, or another time.
_NO_LABEL = r'$|[,;]|[-/.\dT]*\d:\d\d|.*([\t|"]|  |[,;](\S|$)|(^| )\d+[-/.]\d+[-/.]\d+( |$))'
_LEVELS = (
    "trace|debug|dbg|info|inf|information|notice|note|warn|warning|wrn|error|err|severe|fatal|crit"
    "|critical|alert|emerg|fine|verbose|log"
)
_LEVEL = rf"(\W*(\w+[=:.])?(?i:{_LEVELS})(\[\S*\])?\W*|[VDIWEF](/.*|{_GAP}*))"
# In brackets, a number, a mark or a dotted name, or anything up to a bar or a tab.
_FIELD = r"\[|([^A-Za-z]+|.*\]|\w+(\.\w+){2,}|.*[\t|]) *$"
_MARK_OF_A_LOG = rf"(?i)\[\d+\]|(\S+ )?\[({_LEVELS})\]"  # a process, or a level in no fixed place
_SYSLOG = (
    r"(?P<host>[^ ]+)( *)(?:(?P<source>[^ :\[][^:\[]{0,60}?)"
    r"(?:(\[)(?P<process>[0-9]+)(\][^:]{0,80}))?(:(?: |$)))?"
)
REQUEST = r'\b(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) +"?((?:/|https?://)[^ "?]*)'
_BEFORE_COLON = r"(?P<source>[^ :]+(?:::[^ :]+)*)( *:(?: +|$))"
_BEFORE_DASH = r"(?P<source>[^ ]+(?: [^ ]+)?)( - )"
_SENDER = r"(?P<source>[^:]{1,40})(: )"
_MYSQL_COMMANDS = "Connect|Quit|Query|Init DB|Prepare|Execute|Close stmt|Reset stmt|Field List|Ping"
_JAVA_LEVEL = "SEVERE|WARNING|INFO|CONFIG|FINE[A-Z]*"
# The first further line that is neither a comment nor, as in MySQL's logs, a setting.
MESSAGE_BELOW = (
    r"\n(?:(?:#.*|use \S+;|SET .*=[0-9]{10};)\n)*\s*"
    rf"(?:(?P<level>{_JAVA_LEVEL}): )?(?P<message>.*)"
)
_LEADING_VALUE = r"^([\[(]? *)(?P<prefix>[0-9](?:[-+0-9/.:T ]*[0-9Z])?)([\])]?[ \t,;:|-]+)"
_ADDRESS = r".*(\d+\.\d+\.\d+\.\d|0x\w|\w/\w+/\w)"
_SENTENCE = r".*([^\W\dA-Z_]{2}.* .*[^\W\d_]{2}|[^\W\dA-Z_]{4}.*<\*>|[\u2e80-\uffef]{2})"
_QUOTE = r""" *['"\[]?"""  # or whatever else may stand before a value
_SAMPLE_LINES = 150
_MOST_LINES_AN_ENTRY = 30
_MOST = 0.85  # of the lines, that must agree


@dataclass(frozen=True)
class LineFormat:
    """Matches the first line of each event. Its groups leave no gap and do not nest."""

    pattern: str
    is_log: bool | None = True  # False: rather a table. None: unless the lines make one
    event: str = "template"  # the column of the labels; empty if it is to be guessed
    is_web: bool = False  # the messages are mostly requests
    has_labels: bool = False  # the messages that recur are not masked
    has_message_below: bool = False  # the line with the time does not say what happened
    may_hold_labels: bool = False  # of any number of words, since each line starts with its time
    omits_same_time: bool = False  # an event without a time has that of the one above
    keys: Keys | None = None  # each gives a column
    time_key: str | None = None  # if the time is among them, and so they fill the whole line


UNTIMED = LineFormat(r"^(?P<message>[^ \t].*)")


def _standard_formats(time: str) -> Iterator[LineFormat]:
    """Those whose fields mean more than their look can tell."""
    yield LineFormat(  # web servers
        rf"^((?:[^ ]+ )??)(?P<client>[^ ]+)( [^ ]+ )(?P<user>[^ ]+)( \[)(?P<time>{time})"
        r'(\] "?)(?P<message>(?:[^"\\]|\\.)*)(?:(" )(?P<status>[0-9]{3}))?',
        is_web=True,
    )
    yield LineFormat(  # syslog by RFC 5424
        r"^(<[0-9]+>[0-9] )(?P<time>[^ ]+)( )(?P<host>[^ ]+)( )(?P<source>[^ ]+)( )"
        r"(?P<process>[^ ]+)( [^ ]+ (?:-|(?:\[[^\]]*\])+) ?)(?P<message>.*)"
    )
    yield LineFormat(  # Linux's auditd
        r"^(?:(node=)(?P<host>[^ ]+)( ))?(type=)(?P<type>[^ ]+)( msg=audit\()(?P<time>[^)]+)(:)"
        r"(?P<serial>[0-9]+)(\) ?: *)(?P<message>.*)",
        event="type",
    )
    yield LineFormat(  # candump
        r"^( *\()(?P<time>[^)]+)(\) +)(?P<bus>[^ ]+)( +(?:[RT]X [-BE ]{3} +)?)"
        r"(?P<id>[0-9A-F]{3,8})(#+| +\[[0-9]+\] *)(?P<message>.*)",
        event="id",
    )
    yield LineFormat(  # Vector's CAN traces (ASC)
        r"^( *)(?P<time>[0-9]+\.[0-9]+)( +)(?P<bus>[0-9]+)( +)(?P<id>[0-9A-F]+x?)( +[RT]x +)"
        r"(?P<message>.*)",
        event="id",
    )
    yield LineFormat(  # MySQL's slow queries
        r"^(# )(?:(Time: )(?P<time>[^#]*[^# ])|(User@Host: ))(?P<message>.*)",
        has_message_below=True,
        omits_same_time=True,
    )
    yield LineFormat(  # MySQL's general log
        r"^(?P<time>[0-9][^\t]*)?(\t\t? *)(?P<connection>[0-9]+)( )"
        rf"(?P<message>(?:{_MYSQL_COMMANDS})\b.*)",
        omits_same_time=True,
    )


def plain(block: bytes) -> bytes:
    """Without a terminal's colours, no-break spaces, or the zero bytes that a crash leaves."""
    if b"\x1b" in block:
        block = re.sub(rb"\x1b\[[0-9;]*[mK]", b"", block)
    if b"\xc2" in block:
        block = block.replace("\xa0".encode(), b" ")
    return block.replace(b"\0", b"") if b"\0" in block else block


def line_format(lines: Sequence[str]) -> LineFormat | None:
    """None if the lines hold neither times nor keys."""
    lines = [line[:1000] for line in lines if line.strip()]
    unindented = [line for line in lines if not line.startswith(("\t", "  "))]
    found = _start_with_time([line for line in unindented if re.search(r"\d[:.\d]{3}", line)])
    if found is None:
        rests = [line[each.end() :] for line in lines if (each := re.match(_LEADING_VALUE, line))]
        return _keyed(_LEADING_VALUE, rests) if _half(lines, _LEADING_VALUE) else _records(lines)
    before, time = found
    is_epoch, time = time == _EPOCH, time.replace(r"\d", "[0-9]")
    # Once the time is known, it may have text right behind it.
    start = f"^{before}({_BEFORE_TIME})(?P<time>{time})({_AFTER_TIME}|:?)"
    places = [index for index, found in enumerate(map(re.compile(start).match, lines)) if found]
    fewest = min(2, len(unindented))
    for form in _standard_formats(time):
        if _count(lines, form.pattern) >= max(_MOST * len(places), fewest):
            return form
    if records := _records(lines, [each.replace(r"\d", "[0-9]") for each in _TIMES]):
        return records
    if len(places) < fewest:
        return None
    are_most_timed = 2 * len(places) + is_epoch > len(unindented)
    # Otherwise the times may well be in a title, or be ids of ten digits.
    is_throughout = len(places) > 2 and 3 * places[-1] > len(lines) and not is_epoch
    places = places[:: len(places) // _SAMPLE_LINES + 1]
    timed = [lines[index] for index in places]
    rests = [re.sub(start, "", line) for line in timed]
    has_header = _has_header(lines[: places[0]])
    is_table = has_header or _has_time_as_a_cell(timed) or _most(rests, "[,;][^ ]")
    unless_a_table = None if (are_most_timed or is_throughout) and not is_table else False
    below = ["".join(lines[index + 1 : index + 2]) for index in places]
    if _most(below, f"({_JAVA_LEVEL}): "):
        return LineFormat(f"{start}(?P<source>.*)(?P<message>)", has_message_below=True)
    has_further = not _most(below[:-1], f"{start}|{RULE}")
    if has_further and _most(rests, "$"):
        return LineFormat(f"{start}(?P<message>.*)", unless_a_table, has_message_below=True)
    if not has_header and (keyed := _keyed(start, rests)):
        return keyed
    prefixes = [re.split(time, line)[0] for line in timed]
    has_level = _most(prefixes, rf"(.*(\s|::))?{_LEVEL}(\s|::|$)")
    is_web = _half(rests, f".*{REQUEST}")
    fields, messages, has_marks = _after_the_time(rests, has_level)
    is_log = not is_table and (has_marks or (is_web and are_most_timed))
    is_log = is_log or (unless_a_table is None and _are_messages(messages, rests))
    if not is_log and unless_a_table is None and (labelled := _labelled(time, lines)):
        return labelled
    pattern = f"{start}{fields}(?P<message>.*)"
    is_bare = not has_further and _most(prefixes, r"[\W0-9]*$")
    return LineFormat(pattern, is_log or unless_a_table, is_web=is_web, may_hold_labels=is_bare)


def _labelled(time: str, lines: Sequence[str]) -> LineFormat | None:
    """Lines of a time and one text, such as `10:05:00: Door open` or `Reset at 10:05:00`."""
    stamp, after = rf"([\[(<]?)(?P<time>{time})", rf"([\])>]?(?: *{_MARK} |:)? *)"
    number = "[0-9]+[.)]?" if _are_numbered(lines) else "[0-9]+[.)]"
    time_first = rf"^( *(?:(?:[-*•]|{number}) +)?){stamp}{after}(?P<message>.*)"
    time_last = rf"^(?P<message>[^ ](?:.*?[^ ])??)((?: at| on| *{_MARK})? +){stamp}([\])>.]?)"
    pattern = time_last if _half(lines, f"{time_last} *$") else time_first
    matches = list(map(re.compile(pattern).match, lines))
    found = [each for each in matches if each]
    others = [line for line, match in zip(lines, matches, strict=True) if not match]
    labels = [each["message"].strip() for each in found]
    if (
        not found
        or _half(labels, _NO_LABEL)
        or _count(others, r".*\d[-/.:]\d")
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
    is_plain = _most(marks, r"( *[0-9]+ )?[\[\]]* [\[\] ]*$") and not is_spelled_out
    is_phrase = is_steady and not others and _most(labels, "[A-Z][a-z]+ [a-z]")
    if is_plain and not is_phrase and (is_steady or pattern is time_first):
        return None
    vary = len(set(labels)) > max(len(labels) / 3, templates_of(pl.Series(labels)).n_unique())
    if vary and is_steady and (len(labels) <= 30 or len(words[0]) <= 3):  # a sensor and its value
        return None
    return LineFormat(pattern, has_labels=True)


def _are_numbered(lines: Sequence[str]) -> bool:
    numbers = [int(each[1]) for line in lines if (each := re.match(" *([0-9]{1,9}) ", line))]
    return all(later == earlier + 1 for earlier, later in pairwise(numbers))


def _records(lines: Sequence[str], times: Sequence[str] = ()) -> LineFormat | None:
    """Nothing but keys and values. If the lines have times, one of `times` is a value."""
    fewest = len(lines) / _MOST_LINES_AN_ENTRY
    for mark in "=:":
        time = next((t for t in times if _count(lines, f".*?{mark}{_QUOTE}{t}") >= fewest), None)
        if times and time is None:
            continue
        in_lines = list(filter(None, (keys_of(line, mark) for line in lines)))
        alone = Counter(each[0] for each in in_lines if len(each) == 1)
        if len(alone) > 1 and alone.total() >= _MOST * len(in_lines):
            leading = next(key for key in alone if alone[key] >= _MOST * max(alone.values()))
            form = _a_line_for_each_key(lines, mark, leading)
        else:
            form = _a_line_for_each_record(lines, mark, time)
        if form:
            return form
    return None


def _a_line_for_each_key(lines: Sequence[str], mark: str, leading: str) -> LineFormat | None:
    first = f"[- ]*{Keys((leading,), mark).before_value()}"
    records = re.split(f"\n(?={first})", "\n".join(["", *lines]))[1:]
    keys = keys_in(records, mark)
    if not (keys and keys.for_event and len(keys.names) > 1 and len(records) > 1):
        return None
    return replace(_of_keys(f"^(?P<message>{first}.*)", keys), has_message_below=True)


def _a_line_for_each_record(lines: Sequence[str], mark: str, time: str | None) -> LineFormat | None:
    keys = keys_in(lines, mark)
    if keys is None or not _most(lines, OPENING + keys.before_any_value):
        return None
    for key in keys.names if time and len(keys.names) > 1 else ():
        usual = rf".*?\b{keys.before_value(key)}{_QUOTE}"
        if _half(lines, f"{usual}{time}"):
            # A line with a time is an event, even if that has another key or none.
            before = rf"|{usual}|[^ \t].*?{mark}{_QUOTE}"
            form = _of_keys(f"^({before})(?P<time>{time})(?P<message>.*)", keys)
            return replace(form, time_key=key)
    pattern = f"^(?P<message>{OPENING}{keys.before_any_value}.*)"
    return _of_keys(pattern, keys) if keys.for_event else None


def _keyed(start: str, rests: Sequence[str]) -> LineFormat | None:
    """If keys and values follow the time and its fields, and one is named like the event."""
    for keys in filter(None, (keys_in(rests, mark) for mark in "=:")):
        record = re.compile(rf"(?<![^\s,;|\]])(?! )(\{{['\"]|{OPENING}{keys.before_value()})")
        found = list(filter(None, map(record.search, rests)))
        stubs = [each.string[: each.start()].lstrip(",;") + "x" for each in found]
        if keys.for_event and len(found) > len(rests) / 2:
            fields = _after_the_time(stubs, False)[0]
            if _count(stubs, f"{fields}x$") > len(rests) / 2:
                own = keys_in([each.string[each.start() :] for each in found], keys.mark) or keys
                return _of_keys(f"{start}([,;]?){fields}(?P<message>.*)", own)
    return None


def _of_keys(pattern: str, keys: Keys) -> LineFormat:
    names = {name.lower() for name in keys.names}
    has_event = any(re.fullmatch("event[ _]?(type|name)?|activity", name) for name in names)
    is_message = not has_event and not names.isdisjoint(MESSAGE_KEYS)
    return LineFormat(pattern, event="template" * is_message, keys=keys)


def _after_the_time(rests: Sequence[str], has_level: bool) -> tuple[str, Sequence[str], bool]:
    """The pattern of the fields, the messages after them, and whether these are plainly a log's."""
    rows = [re.findall(f"{_WORD}{_GAP}*", rest[:300]) for rest in rests]
    places = [["".join(row[index : index + 1]) for row in rows] for index in range(10)]
    level = next((index for index in range(6) if _most(places[index], f"{_LEVEL}$")), -1)
    has_processes = _count(rests, r"[^ ]+ ([^ ]+\[[0-9]+\]|kernel): ")
    if has_processes and _half(rests, "[^ ]+ +[^ ]+: ") and level < 0:
        return _SYSLOG, rests, True
    fields = ""
    for index, (words, following) in enumerate(pairwise(places[:9])):
        if index > level and not (_most(words, _FIELD) and _most(following, ".")):
            break
        name = "level" if index == level else f"field_{index + 1}" * bool(_count(words, r".*\w"))
        fields += f"({f'?P<{name}>' if name else ''}{_WORD})({_GAP}*)"
        if index >= level and _most(words, r".*\w: *$"):  # a colon ends the fields
            break
    fields = f"(?:{fields})?"
    messages = [re.sub(f"^{fields}", "", rest) for rest in rests]
    has_level |= level >= 0
    # Without a level, `Door: open` is better kept whole, unless the texts differ as in a chat.
    is_chat = not has_level and len({re.sub("[0-9]", "", each) for each in messages}) > 30
    sources = [_BEFORE_COLON] * has_level + [_BEFORE_DASH] + [_SENDER] * is_chat
    fields += next((f"(?:{each})?" for each in sources if _most(messages, each)), "")
    has_level |= _half(rests, _MARK_OF_A_LOG)
    return fields, messages, has_level and _most(messages, ".") and not _have_cells(rests)


def _have_cells(rests: Sequence[str]) -> bool:
    """Between tabs or bars, or between equally many commas."""
    commas = max(rests[0].count(", "), 1)
    patterns = r".*[^\t|][\t|].*[^\t|][\t|]", f"([^,]*, ){{{commas}}}[^,]*$"
    return any(_most(rests, each) for each in patterns)


def _are_messages(texts: Sequence[str], rests: Sequence[str]) -> bool:
    """As opposed to a table's cells, or labels whose numbers count, such as `Pump 3 trip`."""
    templates = templates_of(pl.Series(texts, dtype=pl.String)).drop_nulls().to_list()
    are_long = _half(texts, r"(\S+ +){7}")
    distinct, many = len(set(texts)), max(0.7 * len(texts), 5 if are_long else 30)
    differ = distinct > many or distinct > max(2 * len(set(templates)), len(texts) / 5)
    words = rests[len(rests) // 2].split()
    is_steady = _most(rests, rf"([\w.:/-]*\w(\s+|$)){{{len(words)}}}$")
    if is_steady and len(words) > 4 and _half(words, r"\S*[0-9]"):  # mostly values
        return False
    if (is_steady and len(words) <= 5) or _have_cells(rests):
        return differ and _half(templates, _SENTENCE)
    return (differ or _half(rests, _ADDRESS)) and _half(templates, ".*([A-Za-z]{3}|[^ -~])")


def _has_header(above: Sequence[str]) -> bool:
    for line in [each for each in above if not re.match(RULE, each)][-2:]:
        words, has_gaps = re.findall(r"\w+", line), re.search(r"\w *(\t|\||  ) *\w|\w[,;]\w", line)
        is_plain = not line[0].isspace() and not any(map(str.isdigit, words))
        if is_plain and (has_gaps or sum(map(names_a_role, words)) > 1):
            return True
    return False


def _has_time_as_a_cell(lines: Sequence[str]) -> bool:
    """Alone between equally many commas or semicolons."""
    rows = [re.split("[,;](?! )", line) for line in lines]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    has_time = any(look_of(cell) == "time" and not re.match(_ADDRESS, cell) for cell in rows[0])
    return width > 2 and has_time and count >= _MOST * len(rows)


def _start_with_time(lines: Sequence[str]) -> tuple[str, str] | None:
    """The pattern of the words before the time, and the time's own, that most lines match."""
    best, most = None, 0.0
    lines = lines[:: len(lines) // 100 + 1]
    for before in ("", rf"( ?)(?P<prefix>[^ \t|]+(?:{_GAP}+[^ \t|]+){{0,15}}?)({_GAP}+)"):
        for time in _TIMES if before else (*_TIMES, _SINCE_START):
            opening = r" ?[\[(] *" if time == _SINCE_START else _BEFORE_TIME
            count = _count(lines, f"{before}{opening}{time}(?:{_AFTER_TIME}|:[^\\W\\d]{{3}})")
            # Further lines, too, may mention a time, but hardly start with one.
            if count > (5 if before and best and not best[0] else 1.2) * most:
                best, most = (before, time), count
            if 1.2 * most >= len(lines):
                return best
    return best


def _count(lines: Sequence[str], pattern: str) -> int:
    return sum(map(bool, map(re.compile(pattern).match, lines)))


def _most(lines: Sequence[str], pattern: str) -> bool:
    return _count(lines, pattern) >= _MOST * len(lines)


def _half(lines: Sequence[str], pattern: str) -> bool:
    return 2 * _count(lines, pattern) > len(lines)
