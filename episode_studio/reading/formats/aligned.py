"""Text whose cells are set apart by spaces."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import polars as pl

from episode_studio.reading.formats.header import RULE, find_top
from episode_studio.reading.formats.table import Damaged, surplus
from episode_studio.reading.formats.text_file import lines_in
from episode_studio.reading.roles.clues import look_of, names_a_role

# Each pattern matches one cell.
_WORD = r'"[^"]*"|\[[^\]]*\]\S*|\S+'
_WORD_OR_DATE = r"\d[-/.\d]{5,9} \d\d?:\d\d\S*(?: [AP]M\b)?|" + _WORD
_BETWEEN_GAPS = r"\S+(?:[ \xa0]\S+)*"
# A number or a time with a word close behind it, or two numbers.
_ONE_SPACE_BETWEEN_CELLS = r"(^|\s\s)[-\d.,:]+\]? [^\d\s]|:\d\d \w{3}|(^|\s)\d+ [\d.]+(\s|$)"
_COMMENT = "^(?:#|;|// )"
# In quotes or brackets, or a time with a mark behind it.
_WRAPPED = r'^"(.*)"$|^\[ *([^\]]*)\]$|^([-/.\dT ]+:[\d:.,Z]+|\d{10,})[:>]$'


class Aligned:
    """Cuts lines into words, at wide gaps or at fixed places, whichever gives a steady table."""

    name = "text in columns"
    delimiter = "space"

    def __init__(self, lines: Sequence[str], header_row: int | None) -> None:
        header = _header_line(lines, header_row)
        self._lay_out(lines, header, header_row)
        if header and not self.top.header:  # it was a message with words such as `event` in it
            self._lay_out(lines, None, header_row)

    def _lay_out(self, lines: Sequence[str], header: str | None, header_row: int | None) -> None:
        filled = [line for line in lines if line.strip() and not re.match(RULE, line)]
        body = [line for line in filled if not re.match(_COMMENT, line)] or filled or [""]
        body = body[len(body) // 3 :]
        self._starts: list[int] = []
        self._pattern = _steady_pattern(body, header)
        if self._pattern is None and header is not None:
            below = [line for line in filled[filled.index(header) + 1 :] if line[0] != "#"]
            self._starts = _column_starts(header, below)
        most = None
        if self._pattern is None and not self._starts:
            self._pattern = _WORD_OR_DATE if header and not _splits_time(header) else _WORD
            most = len(header.split()) if header else _columns_before_message(body)
        self.top = find_top([self._cells(line, most) for line in lines], header_row)
        self.first_line = self.top.data_index
        self.has_message = most is not None  # a last column of any number of words

    def cut(self, block: bytes, names: list[str]) -> tuple[pl.DataFrame, Damaged]:
        lines = lines_in(block)
        line, width = pl.col("line"), len(names)
        if self._pattern is None:
            ends = [*self._starts[1:], None]
            cells = [
                line.str.slice(start, end and end - start)
                for start, end in zip(self._starts, ends, strict=True)
            ]
            is_damaged = pl.any_horizontal(
                line.str.slice(start - 1, 2).str.contains(r"\S\S") for start in self._starts[1:]
            )
        else:
            words = line.str.extract_all(self._pattern)
            cells = [words.list.get(index, null_on_oob=True) for index in range(width - 1)]
            cells.append(words.list.slice(width - 1).list.join(" "))
            is_damaged = (words.list.len() > width) & (not self.has_message)
        # Comments stay whole, so that they are known as such.
        is_comment = line.str.contains(_COMMENT) & (width > 1)
        columns = {"\ndamaged": is_damaged}
        for name, cell in zip(names, cells, strict=False):
            cell = pl.when(is_comment).then(line if name == names[0] else None).otherwise(cell)
            columns[name] = (
                cell.str.strip_chars().str.replace(_WRAPPED, "${1}${2}${3}").replace("", None)
            )
        frame = lines.to_frame().lazy().select(c.alias(n) for n, c in columns.items()).collect()
        rows = frame.drop_in_place("\ndamaged").arg_true()
        if self._pattern is None:
            return frame, {row: ("not in line with the columns", lines[row]) for row in rows}
        return frame, dict.fromkeys(rows, surplus(width))

    def _cells(self, line: str, most: int | None) -> list[str]:
        line = re.sub(rf"(?i){_COMMENT}\s*(fields:)?\s*", "#", line)
        if self._pattern is None:
            return [line[start:end] for start, end in pairwise([*self._starts, None])]
        cells = [re.sub(_WRAPPED, r"\1\2\3", cell) for cell in re.findall(self._pattern, line)]
        return cells if most is None else [*cells[: most - 1], " ".join(cells[most - 1 :])]


def _header_line(lines: Sequence[str], header_row: int | None) -> str | None:
    """The line above the data that names most roles."""
    if header_row is not None:
        line = lines[header_row - 1] if 0 < header_row <= len(lines) else ""
        return line if line.strip() and not re.match(RULE, line) else None
    best, most_named = None, 0
    for line in lines[:30]:
        words = line.split()
        if all(look_of(word) == "text" for word in words) and len(words) > 1:
            named = min(sum(map(names_a_role, words)), 2)
            if named >= max(most_named, 1):
                best, most_named = line, named
        elif words and best and not re.match(RULE, line) and most_named == 2:
            break
    is_first = best is not None and lines.index(best) < 3
    return best if most_named == 2 or is_first else None


def _splits_time(header: str) -> bool:
    return {"date", "time"} <= set(re.findall(r"\w+", header.lower()))


def _steady_pattern(body: Sequence[str], header: str | None) -> str | None:
    """The first pattern that cuts nearly all lines, and the header, into equally many cells."""
    patterns = [_WORD, _WORD_OR_DATE, _BETWEEN_GAPS]
    if not any(re.search(_ONE_SPACE_BETWEEN_CELLS, line) for line in body):
        patterns.insert(0, patterns.pop())
    for pattern in patterns:
        width, count = Counter(len(re.findall(pattern, line)) for line in body).most_common(1)[0]
        heading = re.sub(r"(?i)^#\s*(fields:)?", "", header or "")
        lacking = width - len(re.findall(pattern, heading))
        # R and pandas put no heading over the numbers of the rows, but quote or indent the first.
        has_row_numbers = all(re.match(r'"?[0-9]+"?\s', line) for line in body)
        suits_header = (
            header is None
            or lacking == 0
            or (lacking == 1 and heading[0] in '" ' and has_row_numbers)
        )
        share = 1 if pattern != _BETWEEN_GAPS or header else 0.9
        if width > 1 and suits_header and count >= share * len(body):
            return pattern
    return None


def _column_starts(header: str, lines: Sequence[str]) -> list[int]:
    """Where each column starts, if blank strips run down through header and rows."""
    if not any("  " in line for line in (header, *lines)):
        return []
    used = {index for line in (header, *lines) for index, char in enumerate(line) if char != " "}
    starts = [index for index in sorted(used) if index - 1 not in used]
    spans = pairwise([*starts, len(header)])
    # A strip inside a cell, such as between date and time, has no heading on one side.
    headed = [start for start, end in spans if header[start:end].strip()]
    kept = [0]
    for left, right in pairwise(headed):
        between = [start for start in starts if left < start <= right]
        cut = max(between, key=lambda start: start - max(i for i in used if i < start))
        if any(line[left:cut].strip() for line in lines) and any(
            line[cut:].strip() for line in lines
        ):
            kept.append(cut)
    return kept if len(kept) > 1 else []


def _columns_before_message(body: Sequence[str]) -> int:
    """In lines of many lengths, the last column is a message of several words."""
    rows = sorted((re.findall(_WORD, line) for line in body), key=len)[len(body) // 10 :]
    width = 0
    for number, cells in enumerate(zip(*rows, strict=False), 1):
        if sum(look_of(cell) != "text" or cell.isupper() for cell in cells) >= 0.9 * len(cells):
            width = number
    return width + 1
