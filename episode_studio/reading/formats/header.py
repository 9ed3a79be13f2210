"""Tells titles, the header, rules and comments from the data, in text and in workbooks."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.clock import unit_called
from episode_studio.reading import limits
from episode_studio.reading.formats.table import distinct_names, passed_over, tidy_text
from episode_studio.reading.roles.clues import (
    EVENT_WORDS,
    ID_WORDS,
    KNOWN_WORDS,
    TIME_WORDS,
    look_of,
    names_a_role,
    weight_of,
)
from episode_studio.reading.roles.words import words_of
from episode_studio.wording import setting

TOP_ROWS = 300  # the header is looked for among these
RULE = r"^[-=+_|:~─━═┼┬┴├┤┌┐└┘│ ]*[-=_─━═]{2}[-=+_|:~─━═┼┬┴├┤┌┐└┘│ ]*$|^```[a-z]*$"
_COMMENT_MARK = re.compile(r"^(#\s*fields:?\s*|#+\s*|%\s+|//\s*)(?=\w|$)", re.IGNORECASE)

Row = Sequence[str]


@dataclass(frozen=True)
class Top:
    """What comes before the data."""

    header: tuple[str, ...]  # empty if there is none
    header_row: int  # from 1; 0 if there is none
    data_index: int
    width: int
    title_count: int
    is_commented: bool  # the header starts with #, and so no row of data does
    typed: Sequence[int]  # the columns that hold numbers or times

    def names_for(self, width: int) -> list[str]:
        return distinct_names([*self.header, *[""] * width][:width])

    @property
    def roles_named(self) -> int:
        return sum(map(names_a_role, self.header))

    @property
    def is_convincing(self) -> bool:
        return bool(self.typed) or self.roles_named > 0

    def notices(self, counts: Mapping[str, int]) -> tuple[str, ...]:
        return passed_over({"title row": self.title_count, **counts})


def find_top(rows: Sequence[Row], header_row: int | None = None) -> Top:
    """`header_row` counts the given rows from 1; 0 means no header, and None is to guess."""
    cells = {index: _trimmed(row) for index, row in enumerate(rows)}
    cells = {index: row for index, row in cells.items() if row and not is_rule(row)}
    if not cells:
        raise InputError("The file is empty: it has no rows.")
    body = [row for row in cells.values() if not row[0].startswith("#")] or list(cells.values())
    body = body[len(body) // 2 :][-40:]
    limits.COLUMNS.check(max(map(len, body)))
    typed = _typed_columns(body)
    if header_row and header_row - 1 not in cells:
        raise InputError(
            f"{setting('header_row')} is {header_row}, but that row is empty or too far down."
        )
    number = _header_number(cells, body, typed) if header_row is None else header_row
    header = tuple(_headings(cells[number - 1], body) if number else ())
    if not number:
        titles = [] if header_row == 0 else _titles(cells, body, typed)
        data_index = titles[-1] + 1 if titles else 0
    else:
        titles, data_index = [index for index in cells if index < number - 1], number
        if typed and _gives_units(cells.get(data_index, [])):
            titles.append(data_index)
            data_index += 1
        # Sorting a file, or joining two, leaves the header among the data.
        while header_row is None and titles and _is_like(cells[titles[-1]], body, typed):
            data_index = titles.pop()
    widths = sorted(len(row) for index, row in cells.items() if index >= data_index) or [0]
    # A header sets the width unless most rows are wider. Without one, a rare long row does not.
    width = max(1, len(header), widths[(len(widths) - 1) // 2 if header else len(widths) * 9 // 10])
    limits.COLUMNS.check(width)
    is_commented = bool(number and re.match("(?i)#fields|# ", cells[number - 1][0]))
    return Top(header, number, data_index, width, len(titles), is_commented, typed)


def is_rule(row: Row) -> bool:
    return bool(re.match(RULE, " ".join(row)))


def rows_without_data(frame: pl.DataFrame, top: Top) -> tuple[pl.Series, Counter[str]]:
    """Marks blank rows, rules, comments and repeats of the header; also counts the last two."""
    first, starts = pl.nth(0), frame.to_series()
    # A quick look at the first cell clears nearly every row.
    if not (starts.has_nulls() or (starts < "0").any() or (starts >= ":").any()):
        return pl.repeat(False, frame.height, eager=True), Counter()
    is_suspect = first.str.contains(r"^([\x00-/:-@\[-`{-~\u00a0─-╬]|$)").fill_null(True)
    if top.header:
        is_suspect |= first == top.header[0]
    suspects = frame.select(is_suspect).to_series()
    if not suspects.any():
        return suspects, Counter()
    cells = pl.DataFrame([tidy_text(column) for column in frame.filter(suspects)])
    line = pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)
    # `#12` may well be a label, so beside other cells a comment needs a space after its mark.
    is_alone = (line == first) & (frame.width > 1)
    starts_as_remark = first.str.contains(r"^(# |\([0-9]+ rows?( affected)?\)$|\x1a$)") | (
        (is_alone | top.is_commented) & first.str.contains("^(#|;|//)")
    )
    header = " ".join(cell for cell in top.header if cell)
    is_remark, is_header, is_empty = cells.select(
        remark=starts_as_remark.fill_null(False),
        header=(line == header) & (line != "") & (frame.width > 1 or " " in header),
        empty=(line == "") | line.str.contains(RULE),
    )
    if is_remark.any() and not top.is_commented:
        remarks = cells.filter(is_remark).fill_null("").rows()
        is_remark.scatter(is_remark.arg_true(), [not is_event(row, top.typed) for row in remarks])
    counts = Counter({"comment": int(is_remark.sum()), "repeated header": int(is_header.sum())})
    return suspects.scatter(suspects.arg_true(), is_remark | is_header | is_empty), counts


def is_event(row: Row, typed: Sequence[int]) -> bool:
    """Whether the row has values where rows of data do, whatever it starts with."""
    has_values = all(map(_is_value, _cells_in(row, typed)))
    return len(row) > 1 and (has_values if typed else all(row))


def _is_like(row: Row, body: Sequence[Row], typed: Sequence[int]) -> bool:
    """Whether the row is written just as some row of data is, but for its digits."""
    has_times = "time" in map(look_of, _cells_in(row, typed))
    is_data = bool(typed) and is_event(row, typed) and _filled(row) >= _usual_filled(body)
    is_timed = has_times and 0 in typed and not any(cell.endswith(":") for cell in row)
    return is_data and (is_timed or _shape(row) in map(_shape, body))


def _gives_units(row: Row) -> bool:
    """A second line of the header, such as `s` or `[ms]` under `time`."""
    is_unit = [re.fullmatch(r"-?|\(\D+\)|\[\D+\]", cell) or unit_called(cell) for cell in row]
    return bool(row) and (all(is_unit) or _is_called_units(row))


def _is_called_units(row: Row) -> bool:
    return row[0].lower() == "units" and not any(map(_is_value, row))


def _trimmed(row: Row) -> list[str]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _shape(row: Row) -> list[str]:
    """`m1` is much like `m2`."""
    return [re.sub("[0-9]+", "0", cell) for cell in row]


def _cells_in(row: Row, columns: Sequence[int]) -> list[str]:
    return [row[column] if column < len(row) else "" for column in columns]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_value(cell: str) -> bool:
    return look_of(cell) in ("number", "time")


def _typed_columns(body: Sequence[Row]) -> list[int]:
    columns = enumerate(zip_longest(*(row[:60] for row in body), fillvalue=""))
    return [index for index, column in columns if 2 * sum(map(_is_value, column)) >= len(body)]


def _usual_filled(body: Sequence[Row]) -> int:
    return Counter(map(_filled, body)).most_common(1)[0][0]


def _headings(row: Row, body: Sequence[Row]) -> list[str]:
    headings = [_COMMENT_MARK.sub("", row[0]), *row[1:]]
    width = Counter(map(len, body)).most_common(1)[0][0]
    if row[0].startswith("#") and not headings[0]:
        return headings[1:] if len(row) > width else list(row)
    return ["", *headings] if _lacks_heading_of_row_numbers(row, body) else headings


def _lacks_heading_of_row_numbers(header: Row, body: Sequence[Row]) -> bool:
    """As R writes its tables."""
    if not all(len(row) == len(header) + 1 and re.fullmatch("[0-9]{1,9}", row[0]) for row in body):
        return False
    times = [index for index, name in enumerate(header) if weight_of(name, TIME_WORDS) >= 4]
    is_counting = all(int(b[0]) == int(a[0]) + 1 for a, b in pairwise(body))
    return is_counting and all(_is_value(body[0][index + 1]) for index in times)


def _header_number(cells: dict[int, list[str]], body: Sequence[Row], typed: list[int]) -> int:
    """The header's row, from 1; 0 if there is none."""
    usual = _usual_filled(body)
    best: tuple[bool, int, bool, int] | None = None
    data_run, has_title = 0, False
    for index, row in cells.items():
        headings = _headings(row, body)
        values = sum(map(_is_value, _cells_in(headings, typed)))
        lists_fields = row[0].lower().startswith("#fields")  # web servers and Zeek
        if lists_fields or (index == 0 and _numbers_the_columns(row, body)):
            return index + 1
        named = sum(map(names_a_role, headings))
        # pandas leaves the heading of its index empty.
        has_index = named > 0 and not headings[0] and len(headings) == usual
        is_full = _filled(headings) + has_index >= max(min(2, usual), usual / 2)
        is_data = 2 * values > len(typed) or (values and not named)
        data_run = data_run + 1 if is_data and is_full else 0
        if data_run >= (3 if best else 12):  # a few rows such as `Rows: 120` may be titles
            break
        is_remark = row[0].startswith("#") and named < 1 + (":" in "".join(headings))  # `# unit: 7`
        if is_data or not is_full or is_remark or (best and _is_called_units(row)):
            continue
        if best and row == cells[best[-1]]:
            break
        # Above labels, `Start time` is one more, whereas `Alarm text` is a heading.
        known = KNOWN_WORDS if typed else EVENT_WORDS.keys() | ID_WORDS
        is_plain = named >= 2 or (len(row) == named == 1 and {*words_of(row[0])} <= known)
        if not is_plain and _recurs(index, cells):
            if not typed:
                break
            continue
        if not typed:
            is_under_title = is_plain and index - 1 not in cells and not _recurs(index, cells)
            if is_under_title or (not has_title and (is_plain or len(row) > 1)):
                return index + 1
            has_title = True  # or a label that comes only once
            continue
        has_headings = has_index or any(_cells_in(headings, typed))
        above = cells.get(index - 1, [])
        follows_data = _filled(above) >= usual and all(map(_is_value, _cells_in(above, typed)))
        if named >= 2 or (has_headings and not follows_data):
            # A row of types below the header may have `t` twice.
            are_distinct = len(set(filter(names_a_role, headings))) == named
            score = (_filled(headings) >= usual, min(named, 2), are_distinct, index)
            best = max(best or score, score)
    return best[-1] + 1 if best else 0


def _numbers_the_columns(row: Row, body: Sequence[Row]) -> bool:
    """Whether its numbers count on, as those of data do not: pandas heads columns that have no
    names with 0, 1, 2..., and a table of periods may have 15, 16, 17... for ages or weeks."""

    def counted(cells: Row) -> int:
        numbers = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,4}", cell)]
        return len(numbers) * all(b == a + 1 for a, b in pairwise(numbers))

    if "0" in row[:2] and counted(row) == _filled(row) > 1:
        columns = zip(*(other for other in body if other is not row), strict=False)
        return not row[0] or any(not any(map(str.isdigit, column)) for column in columns)
    has_words = any(look_of(cell) == "text" for cell in row)
    return has_words and len(body) >= 5 and counted(row) >= 5 > max(map(counted, body))


def _recurs(index: int, cells: dict[int, list[str]]) -> bool:
    """Whether the row shares a cell with a later one, as data does and a header does not."""
    row = cells[index]
    later = (other for position, other in cells.items() if position > index and other != row)
    shape = _shape(row)
    pairs = (pair for other in later for pair in zip(shape, _shape(other), strict=False))
    shares = any(a and a == b for a, b in pairs)
    return shares or (len(row) == 1 and list(cells.values()).count(row) > 1)


def _titles(cells: dict[int, list[str]], body: Sequence[Row], typed: list[int]) -> list[int]:
    """In a file with no header: the first rows, if they are comments or lone cells of text."""
    titles = []
    for index, row in cells.items():
        is_lone = _filled(row) == 1 < _usual_filled(body) and row[0] and not _is_value(row[0])
        is_comment = row[0].startswith("# ") and not (typed and is_event(row, typed))
        is_title = is_lone and (_is_setting(row[0], cells) or not _recurs(index, cells))
        if not (is_comment or is_title):
            break
        titles.append(index)
    return titles


def _is_setting(text: str, cells: dict[int, list[str]]) -> bool:
    """Such as `Version=25`, unless a row of data has it as its label."""
    in_data = (len(row) > 1 and text in row for row in cells.values())
    return bool(re.match(r"#\D|[^ =]+=", text)) and not any(in_data)
