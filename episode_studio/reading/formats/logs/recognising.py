"""Works out how a program writes the lines of its log, and whether they are rather a table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import polars as pl

from episode_studio.reading.formats.delimited import rare_delimiter
from episode_studio.reading.formats.header import RULE
from episode_studio.reading.formats.logs.fields import ADDRESS, LEVEL, after_the_time, are_messages
from episode_studio.reading.formats.logs.keyed_lines import keyed_messages, keyed_records
from episode_studio.reading.formats.logs.known_formats import JAVA_LEVEL, REQUEST, standard_formats
from episode_studio.reading.formats.logs.labelled_lines import CODE, labelled_lines
from episode_studio.reading.formats.logs.line_format import (
    MOST,
    LineFormat,
    count_of,
    half_match,
    most_match,
)
from episode_studio.reading.formats.logs.line_times import (
    AFTER_TIME,
    BEFORE_TIME,
    BULLET,
    EPOCH,
    leading_time,
    start_with_time,
    time_patterns,
)
from episode_studio.reading.formats.logs.templates import templates_of
from episode_studio.reading.roles.clues import look_of, names_a_role

_LEADING_VALUE = r"^([\[(]? *)(?P<prefix>[0-9](?:[-+0-9/.:T ]*[0-9Z])?)([\])]?[ \t,;:|-]+)"
_SAMPLE_LINES = 150


def line_format(lines: Sequence[str]) -> LineFormat | None:
    """None if the lines hold neither times nor keys."""
    lines = [line[:1000] for line in lines if line.strip()]
    unindented = _unindented(lines)
    times = time_patterns(lines)
    may_be_timed = [line for line in unindented if re.search(r"\d[:.\d]{3}", line)]
    found = start_with_time(may_be_timed, times)
    if found:
        return _with_time(lines, *found, times)
    keyed = _keyed_without_a_clock(lines)
    leading = None if keyed or rare_delimiter(lines) else leading_time(unindented)
    form = _with_time(lines, f"({BULLET})", leading, times) if leading else None
    return replace(form, may_be_case=True) if form else keyed


def _with_time(lines: list[str], before: str, time: str, times: list[str]) -> LineFormat | None:
    """`before` and `time` are patterns, and `times` all those that a time may have."""
    unindented = _unindented(lines)
    is_epoch, time = time == EPOCH, time.replace(r"\d", "[0-9]")
    # Once the time is known, it may have text right behind it.
    start = f"^{before}({BEFORE_TIME})(?P<time>{time})({AFTER_TIME}|:?)"
    places = [index for index, found in enumerate(map(re.compile(start).match, lines)) if found]
    fewest = min(2, len(unindented))
    for form in standard_formats(time):
        if count_of(lines, form.pattern) >= max(MOST * len(places), fewest):
            return form
    if records := keyed_records(lines, [each.replace(r"\d", "[0-9]") for each in times]):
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
    is_table = has_header or _has_time_as_a_cell(timed)
    unless_a_table = None if (are_most_timed or is_throughout) and not is_table else False
    below = ["".join(lines[index + 1 : index + 2]) for index in places]
    if most_match(below, f"({JAVA_LEVEL}): "):
        return LineFormat(f"{start}(?P<source>.*)(?P<message>)", has_message_below=True)
    has_further = not most_match(below[:-1], f"{start}|{RULE}")
    prefixes = [re.split(time, line)[0] for line in timed]
    if most_match(rests, "$"):  # the message is before the time, above it or below it
        if has_further and "<prefix>" in before and _say_something(prefixes):
            return LineFormat(start.replace("<prefix>", "<message>"), unless_a_table)
        is_above = _starts_with_a_message(lines, start)
        if is_above or has_further:
            pattern = f"{start}(?P<message>.*)"
            return LineFormat(
                pattern, unless_a_table, has_message_below=True, has_message_above=is_above
            )
    if not has_header and (keyed := keyed_messages(start, rests)):
        return keyed
    has_level = most_match(prefixes, rf"(.*(\s|::))?{LEVEL}(\s|::|$)")
    is_web = half_match(rests, f".*{REQUEST}")
    fields, messages, has_marks = after_the_time(rests, has_level)
    is_log = not is_table and (has_marks or (is_web and are_most_timed))
    is_log = is_log or (unless_a_table is None and are_messages(messages, rests))
    if not is_log and unless_a_table is None:
        if labelled := labelled_lines(time, lines):
            return labelled
        if not has_further and most_match(timed, f"[0-9]+ +{time} |(?>{time}) +{CODE}"):
            unless_a_table = False  # a cell before the label, as in `10:05 17 Add to cart`
    pattern = f"{start}{fields}(?P<message>.*)"
    return LineFormat(pattern, is_log or unless_a_table, is_web=is_web)


def _unindented(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if not line.startswith(("\t", "  "))]


def _keyed_without_a_clock(lines: Sequence[str]) -> LineFormat | None:
    if not half_match(lines, _LEADING_VALUE):
        return keyed_records(lines)
    rests = [line[each.end() :] for line in lines if (each := re.match(_LEADING_VALUE, line))]
    return keyed_messages(_LEADING_VALUE, rests)


def _say_something(prefixes: Sequence[str]) -> bool:
    """As `Backup started:` and `Backup ended at` do, but not the `Date:` before each time."""
    return templates_of(pl.Series(prefixes)).n_unique() > 1 and most_match(prefixes, r".*\w +\w")


def _starts_with_a_message(lines: Sequence[str], start: str) -> bool:
    """Whether times and messages alternate, and the line above the first time is no title."""
    lines = ["", *(line for line in lines if not re.match(RULE, line))]
    places = [index for index, found in enumerate(map(re.compile(start).match, lines)) if found]
    first, *others = templates_of(pl.Series([lines[index - 1] for index in places]))
    steps = [later - earlier for earlier, later in pairwise(places)]
    return first is not None and first in others and steps.count(2) >= MOST * len(steps)


def _has_header(above: Sequence[str]) -> bool:
    for line in [each for each in above if not re.match(RULE, each)][-2:]:
        words, has_gaps = re.findall(r"\w+", line), re.search(r"\w *(\t|\||  ) *\w|\w[,;]\w", line)
        is_plain = not re.match(r"\s|[-=*]{2}", line) and not any(map(str.isdigit, words))
        if is_plain and (has_gaps or sum(map(names_a_role, words)) > 1):
            return True
    return False


def _has_time_as_a_cell(lines: Sequence[str]) -> bool:
    """Alone between equally many commas or semicolons."""
    rows = [re.split("[,;](?! )", line) for line in lines]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    has_time = any(look_of(cell) == "time" and not re.match(ADDRESS, cell) for cell in rows[0])
    return width > 2 and has_time and count >= MOST * len(rows)
