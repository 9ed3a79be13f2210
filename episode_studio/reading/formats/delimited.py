"""Text whose cells lie between commas, semicolons, tabs, bars or other marks."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np
import polars as pl

from episode_studio.reading import limits
from episode_studio.reading.formats.header import find_top, is_event, is_rule
from episode_studio.reading.formats.table import Damaged, Pieces, surplus
from episode_studio.reading.roles.clues import look_of

# In order of preference: a file with semicolons often has decimal commas in every row.
DELIMITERS = ("\t", ";", "|", ",")
_RARE_DELIMITER = r"::|\|\||[#~^§¦│┃║]| (?:-+>?|[/:>*–—]) "
_STAND_IN = "\x1f"  # for a delimiter of several bytes, which neither polars nor csv takes
_DECLARED = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)
_LENIENT_BYTES = 256 * 1024

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES.most))


class Delimited:
    """A way of cutting lines into cells, and the top of the file that follows from it."""

    name = "delimited text"
    has_message = False

    def __init__(self, lines: Sequence[str], delimiter: str, header_row: int | None) -> None:
        self.delimiter = delimiter
        self._mark = _STAND_IN if len(delimiter.encode()) > 1 else delimiter
        lines = [line.replace(delimiter, self._mark) for line in lines]
        self._quote, self._has_inner_quotes = _quotes_in(lines, self._mark)
        # One entry a line, so that rows and lines have the same numbers.
        self._rows: list[list[str]] = []
        for cells, line_count, _ in _records(lines, self._mark, self._quote, _are_alike):
            self._rows += [cells, *[[]] * (line_count - 1)]
        if _DECLARED.match(lines[0]):
            self._rows[0] = []
        self.top = find_top(self._rows, header_row)
        self.first_line = self.top.data_index
        while self.first_line < len(lines) and not self._rows[self.first_line]:
            self.first_line += 1
        rows = self._rows[self.first_line :]
        self._data = [row for row in rows if "".join(row).strip() and not is_rule(row)]

    @property
    def fit(self) -> tuple[bool, float, bool]:
        """Greater for a delimiter that explains the file better."""
        widths = Counter(len(row) for row in self._data if not row[0].startswith("#"))
        if self.top.width < 2 or 2 * widths[1] > widths.total():
            return False, 0, False
        filled = {sum(map(bool, row)) for row in self._data}
        if (
            self.delimiter == "\t"
            and len(widths) > 1
            and len(filled) == 1
            and "" in self.top.header[1:]
        ):
            return False, 0, False  # runs of tabs that line the columns up
        agreeing = max(widths.values(), default=1) / max(widths.total(), 1)
        has_header = len(self.top.header) > 1
        return self.top.is_convincing, 1 if has_header else round(agreeing, 1), has_header

    def cut(self, block: bytes, names: list[str]) -> tuple[pl.DataFrame, Damaged]:
        if self._mark == self.delimiter:
            frame, damaged = self._cut(block, names)
        else:
            frame, damaged = self._cut(
                block.replace(self.delimiter.encode(), _STAND_IN.encode()), names
            )
            frame = frame.select(pl.all().str.replace_all(_STAND_IN, self.delimiter, literal=True))
        if self._has_inner_quotes:
            frame = frame.select(pl.all().str.replace("(?s)^'(.*)'$", "${1}").replace("", None))
        return frame, damaged

    def _cut(self, block: bytes, names: list[str]) -> tuple[pl.DataFrame, Damaged]:
        frame = self._cut_quickly(block, names)
        if frame is not None:
            return frame, {}
        # Halving keeps the slow way to the stretch that needs it.
        middle = end_of_records(block[: block.find(b"\n", len(block) // 2) + 1])
        if len(block) > _LENIENT_BYTES and len(block) // 4 < middle < len(block) * 3 // 4:
            halves = Pieces()
            for half in (block[:middle], block[middle:]):
                halves.add(*self._cut(half, names))
            return halves.joined(), halves.damaged
        return self._cut_leniently(block, names)

    def is_cut_short(self, last_block: bytes) -> bool:
        """Whether the file ends in the middle of a row, when all rows at its start are full."""
        if last_block.endswith(b"\n") or len(self._data) <= 10:
            return False
        last_line = last_block[last_block.rfind(b"\n") + 1 :].decode()
        is_short = last_line.count(self.delimiter) + 1 < min(map(len, self._data[:-1]))
        return is_short and last_line.count(self._quote) % 2 == 0

    def _cut_quickly(self, block: bytes, names: list[str]) -> pl.DataFrame | None:
        """None if the block is not strictly well formed."""
        has_quotes = self._quote.encode() in block
        if has_quotes and _has_loose_quotes(block, self._mark):
            return None
        widest = max(map(len, self._data), default=0)
        # For the empty cells that follow a delimiter at the end of each line.
        spare = [f"\n{index}" for index in range(min(widest - len(names), 50))]
        try:
            frame = pl.read_csv(
                # polars would take a block that starts with `x^` for a packed one.
                b"\n" + block if block.startswith(b"x") else block,
                has_header=False,
                separator=self._mark,
                quote_char=self._quote if has_quotes else None,
                schema=dict.fromkeys(names + spare, pl.String),
                missing_columns="insert",
            )
        except pl.exceptions.PolarsError:
            return None
        if any(frame[name].count() for name in spare) or (
            has_quotes and self._may_hide_rows(frame, block)
        ):
            return None
        return frame.drop(spare)

    def _may_hide_rows(self, frame: pl.DataFrame, block: bytes) -> bool:
        """Whether lines are missing, or a cell of several lines has the delimiters of a row."""
        line_ends = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        inner = line_ends + (not block.endswith(b"\n")) - frame.height
        for cells in frame if inner else ():
            long = cells.filter(cells.str.contains("\n", literal=True))
            if (long.str.count_matches(self._mark, literal=True) >= self.top.width - 1).any():
                return True
            inner -= int(long.str.count_matches("\n", literal=True).sum())
        return inner != 0

    def _are_rows(self, rows: list[list[str]]) -> bool:
        if not self.top.typed:
            return _are_alike(rows)
        full = [row for row in rows[1:] if len(row) == len(rows[0]) >= self.top.width]
        return any(is_event([cell.strip('"') for cell in row], self.top.typed) for row in full)

    def _cut_leniently(self, block: bytes, names: list[str]) -> tuple[pl.DataFrame, Damaged]:
        width = len(names)
        rows: list[list[str]] = []
        damaged: Damaged = {}
        lines = lines_of(block.decode())
        for cells, _, is_open in _records(lines, self._mark, self._quote, self._are_rows):
            if is_open:
                damaged[len(rows)] = ("a quote is never closed", self.delimiter.join(cells))
            while len(cells) > width and not cells[-1].strip():
                cells.pop()
            if len(cells) > width:
                if self.delimiter != " - ":  # that is also a dash in a message
                    damaged.setdefault(len(rows), surplus(width))
                cells[width - 1 :] = [self.delimiter.join(cells[width - 1 :])]
            rows.append(cells + [""] * (width - len(cells)))
        frame = pl.DataFrame(rows, dict.fromkeys(names, pl.String), orient="row")
        return frame.select(pl.all().replace("", None)), damaged


def lines_of(text: str, most: int | None = None) -> list[str]:
    lines = text.removesuffix("\n").split("\n", most or -1)[:most]
    return [line.removesuffix("\r") for line in lines]


def end_of_records(block: bytes) -> int:
    """Where a block of whole lines can end without cutting through a quoted cell."""
    end = len(block)
    for _ in range(limits.LINES_IN_A_CELL if b'"' in block else 0):
        start = block.rfind(b"\n", 0, max(end - 1, 0)) + 1
        if block.count(b'"', start, end) % 2:
            # Stray quotes further up may have upset the count, so the line's own look comes first.
            before, _, after = block[start:end].replace(b'""', b"").rpartition(b'"')
            is_clear = before[-1:].isalnum() or after[:1].isalnum()
            opens = after[:1].isalnum() if is_clear else block.count(b'"') % 2
            return start if opens else len(block)
        end = start
    return len(block)


def best_delimited(lines: Sequence[str], header_row: int | None) -> Delimited | None:
    """None if no delimiter makes a table of the lines."""
    if declared := _DECLARED.match(lines[0]):
        return Delimited(lines, declared[1], header_row)
    rare = rare_delimiter(lines)
    if rare and (table := Delimited(lines, rare, header_row)).top.is_convincing:
        return table
    present = [each for each in DELIMITERS if any(each in line for line in lines)]
    if _commas_are_decimal(lines):
        present = [each for each in present if each != ","]
    tried = [Delimited(lines, delimiter, header_row) for delimiter in present]
    return max((each for each in tried if each.fit[1] > 0), key=lambda each: each.fit, default=None)


def rare_delimiter(lines: Sequence[str]) -> str | None:
    """A mark, such as `::` or ` - `, that cuts the lines into three or more cells, a time whole."""
    lines = [line for line in lines if line.strip() and not is_rule([line])]
    last = "".join(lines[-1:])
    for mark in dict.fromkeys(re.findall(_RARE_DELIMITER, last)):
        counts = [line.count(mark) for line in lines]
        counts = counts[next(at for at, count in enumerate(counts) if count or at > 9) :]  # titles
        is_steady = (
            min(counts) > 1
            and len(counts) > len(lines) / 2
            and counts.count(min(counts)) >= 0.9 * len(counts)
        )
        has_cell = "time" in map(look_of, last.split(mark)) or not re.search(r"\d:\d\d", last)
        if is_steady and has_cell:
            rests = [re.sub(r"(?<=:\d\d),(?=\d)", "", line).replace(mark, "") for line in lines]
            if not any(all(each in rest for rest in rests[-len(counts) :]) for each in DELIMITERS):
                return str(mark)
    return None


def _quotes_in(lines: Sequence[str], delimiter: str) -> tuple[str, bool]:
    """The quote that guards a delimiter, and whether cells stand in single quotes besides."""
    between = re.escape(delimiter)
    if any(re.fullmatch(f"'.*'{between}'.*'", line) for line in lines[:5]):
        return "'", False
    # A database puts them around text, and none around numbers.
    quoted = re.compile(f"""(?:^|(?<={between}))('.*?'|".*?")(?={between}|$)""")
    if not any(sum(c[0] == "'" for c in quoted.findall(line[:2000])) > 1 for line in lines[:5]):
        return '"', False
    guards = {
        cell[0] for line in lines for cell in quoted.findall(line[:2000]) if delimiter in cell
    }
    return ("'", False) if guards == {"'"} else ('"', True)


def _commas_are_decimal(lines: Sequence[str]) -> bool:
    """As in `1,5 Alarm`, `Alarm   1,5` and `10:00:00,123 INFO`, with no commas in a header."""
    with_comma = [line for line in lines if "," in line and not line.startswith("#")]
    pattern = re.compile(r"^[^,]*\d,\d+\]?\s+[^\s,]|^[^,]*(\s\s|[^\d\s]\s)[-\d]+,\d+\s*$")
    is_decimal = [bool(pattern.match(line)) for line in with_comma]
    has_header = bool(with_comma) and not re.search(r"\d,\d", with_comma[0])
    are_even = len(counts := {line.count(",") for line in with_comma}) == 1 and min(counts) > 2
    return sum(is_decimal) > 0.9 * len(with_comma) and not (has_header or are_even)


def _has_loose_quotes(block: bytes, delimiter: str) -> bool:
    """A space before an opening quote, or a backslash before an inner one."""
    pattern = rf'(?m)(^|{re.escape(delimiter)}) +"|\\"'
    return bool(pl.Series([block]).cast(pl.String).str.contains(pattern)[0])


def _are_alike(rows: list[list[str]]) -> bool:
    """Whether nearly all lines, cut at every delimiter, have as many cells as the first."""
    widths = [len(row) for row in rows if row != [""]]
    return len(widths) > 1 and widths[0] > 1 and widths.count(widths[0]) > 0.5 * len(widths)


def _records(
    lines: Sequence[str], delimiter: str, quote: str, are_rows: Callable[[list[list[str]]], bool]
) -> Iterator[tuple[list[str], int, bool]]:
    """Each record's cells, the lines it takes, and whether it leaves a quote open.

    A quote is a stray one if it is never closed, or if the lines up to the next are rows. It then
    costs its own line alone, and not even that between tabs, where quotes are often plain text.
    """
    index = 0
    while index < len(lines):
        line = lines[index].replace("\r", " ")
        if quote not in line:
            yield line.split(delimiter) if line else [], 1, False
            index += 1
            continue
        following = (f"{lines[i]}\n" for i in range(index, len(lines)))
        reader = csv.reader(
            islice(following, limits.LINES_IN_A_CELL),
            delimiter=delimiter,
            quotechar=quote,
            skipinitialspace=True,
            strict=True,
        )
        try:
            cells, line_count, is_open = next(reader), reader.line_num, False
            spanned = lines[index : index + line_count]
            is_sound = line_count == 1 or not are_rows([each.split(delimiter) for each in spanned])
        except csv.Error:
            is_sound = False
        if not is_sound:
            loose = csv.reader(
                [line.replace('\\"', '""') + "\n"],
                delimiter=delimiter,
                quotechar=quote,
                skipinitialspace=True,
            )
            cells, line_count = next(loose), 1
            is_open = cells[-1].endswith("\n")
            cells[-1] = cells[-1].removesuffix("\n")
            if is_open and delimiter == "\t":
                cells, is_open = line.split(delimiter), False
        yield cells, line_count, is_open
        index += line_count
