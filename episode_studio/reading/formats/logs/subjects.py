"""What the lines of a raw log are about, such as the car in `Car 5: parked`, or a request's id.

That is the case if nearly all lines name one, and each is then easier to foresee from the one
before it, as happens where the stories of several cars or requests are interleaved.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from episode_studio.events.arrays import Longs
from episode_studio.events.source import coded_text, texts_by_code
from episode_studio.reading.formats.logs.line_format import MOST
from episode_studio.reading.formats.logs.shapes import cells_at
from episode_studio.reading.formats.table import Table
from episode_studio.reading.roles.clues import CASE_WORDS, weight_of
from episode_studio.reading.roles.columns import find_column
from episode_studio.reading.roles.evidence import follows_from

# These patterns treat all digits alike, since they are also matched against shapes.
_EDGE = r"(?-u:\b)"
_LETTER = r"[\w&&[^\u2E80-\uFFEF]]"  # Chinese and Japanese put no spaces around values
_NAME = rf"\p{{L}}+(?:[ _]?(?i:id|no){_EDGE})?"
_OPENING = r"""["'\[({]?"""
_MARK = f"(?:[ =:#№]+{_OPENING}|[_-])"
_REST = rf"(?:[-.:/+@]*{_LETTER}|,[0-9])*"  # so that `1,005` and `2024/17` stay whole
_TOKEN, _ID = f"{_LETTER}{_REST}", f"-?(?:{_LETTER}+[-.:/+@]*)*[0-9]{_REST}"
_FULL_NAME = r"\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)+"
_ADDRESS = r"[0-9]+(?:\.[0-9]+){3}"
_FIRST_WORD = "first word"  # a subject if it is set apart, as in `[ann] Paid`, or is an id
_SET_APART = r"^(?:[\[(<][^ ]+[\])>]:?|[^ ]+:) +"
_FIRST_LINES, _MOST_WORDS = 1000, 5
_LEAST_GAIN = 0.1  # in foresight, which runs from 0 to 1
_MOST_TIE = 0.3  # how far the label may follow from the subject


def with_subjects(
    table: Table, given: Sequence[str], events: pl.DataFrame, groups: pl.DataFrame, head_lines: int
) -> Table:
    """`events` has each row's text and shape, and `groups` the parts of each shape."""
    # The head alone decides, so that a preview has the same columns as the whole.
    words, case = _subjects_in(table.frame.head(min(head_lines, _FIRST_LINES)))
    frame = table.frame

    def column(word: str, *, takes_words: bool) -> pl.Series:
        if word == _FIRST_WORD:
            return _values(word, frame["message"])
        values = _values_by_shape(word, events, groups, takes_words=takes_words)
        return (
            _values(word, frame["message"], takes_words=takes_words) if values is None else values
        )

    for word in (*words, *map(str, given)):
        if find_column(word, frame.columns) is None:
            # Ids come first, since a project names the case that was once guessed.
            values = column(word, takes_words=False)
            if word not in words and 2 * values.count() <= len(values):
                values = column(word, takes_words=True)
            frame = frame.with_columns(values) if values.count() else frame
    table = replace(table, frame=frame)
    case = _FIRST_WORD if _FIRST_WORD in given else None if table.found.case else case
    return (case and _with_case(table, case)) or table


def with_one_subject(logs: Sequence[Table]) -> list[Table]:
    """The case of one log is that of all, or else none has any: order 3 is not pump 3."""
    for name in sorted({name for each in logs for name in each.found.case}):
        alike = list(filter(None, (_with_case(each, name) for each in logs)))
        if len(alike) == len(logs):
            return alike
    return [replace(each, found=replace(each.found, case=(), no_case=True)) for each in logs]


def _with_case(table: Table, name: str) -> Table | None:
    """That column, or else the value after that word, is the case if nearly all rows have it."""
    frame = table.frame
    values = frame[name] if name in frame else _values(name, frame["message"])
    if values.count() < MOST * len(values):
        return None
    frame = frame.with_columns(values, _labels_beside(name, frame["template"]))
    return replace(table, frame=frame, found=replace(table.found, case=(name,), no_case=False))


def _labels_beside(subject: str, templates: pl.Series) -> pl.Series:
    if subject != _FIRST_WORD:
        return templates
    rests = texts_by_code(templates).str.replace(rf"{_SET_APART}(\S)", "${1}").cast(coded_text())
    return rests.gather(templates.to_physical()).alias(templates.name)


def _subjects_in(first_rows: pl.DataFrame) -> tuple[list[str], str | None]:
    """The columns, or words of the messages, that are worth offering, and the case if one is."""
    gains = {}
    for values in _candidates(first_rows):
        texts = _labels_beside(values.name, first_rows["template"]).filter(values.is_not_null())
        labels, cases = _codes(texts), _codes(values.drop_nulls())
        do_recur = 2 * len(cases) > len(values) and 2 <= cases.max() < 0.9 * len(cases)
        # `Door: open` and `Gate: shut` are better kept whole.
        only_switch = values.name == _FIRST_WORD and texts.n_unique() <= 3
        if do_recur and not only_switch and _share_their_labels(cases, labels):
            gain = _foresight(labels, cases) - _foresight(labels, np.zeros_like(cases))
            gains[values.name] = gain * (len(cases) >= MOST * len(values))
    least = max(_LEAST_GAIN, 2 / math.sqrt(max(first_rows.height, 1)))  # chance gives no more
    case = max((name for name in gains if gains[name] > least), key=gains.__getitem__, default=None)
    return [name for name in gains if name == case or _is_called_case(name)], case


def _foresight(labels: Longs, cases: Longs) -> float:
    """How far each label follows from the one before it in its case."""
    order = np.argsort(cases, kind="stable")
    is_first = np.diff(cases[order], prepend=-1) != 0
    return follows_from(labels[order], np.where(is_first, 0, np.roll(labels[order], 1) + 1))


def _values(word: str, messages: pl.Series, *, takes_words: bool = False) -> pl.Series:
    """Null where the word has no value."""
    if word == _FIRST_WORD:
        firsts = messages.cast(pl.String).str.extract(f"{_SET_APART}|^{_ID} ", 0)
        return firsts.str.strip_chars("[(<>)]: ").alias(word)
    before, patterns = _patterns(word, takes_words)
    # Without groups, polars matches several times faster.
    found = (pl.lit(messages.cast(pl.String)).str.extract(each, 0) for each in patterns)
    return pl.select(pl.coalesce(found).str.replace(f"^{before}", "").alias(word)).to_series()


def _values_by_shape(
    word: str, events: pl.DataFrame, groups: pl.DataFrame, *, takes_words: bool
) -> pl.Series | None:
    """Several times faster. None if no shape has any, as where the messages are on a line below."""
    values = _values(word, groups["message"], takes_words=takes_words)
    if not values.count():
        return None
    through = (
        pl.col("message").str.extract(f"^.*?{p}", 0) for p in _patterns(word, takes_words)[1]
    )
    fields = groups.columns[: groups.get_column_index("message")]
    end = pl.sum_horizontal(each.str.len_chars() for each in (pl.col(fields), pl.coalesce(through)))
    start = groups.select(end - values.str.len_chars()).to_series().cast(pl.Int64)
    cells = cells_at(values, start, groups["message"].is_not_null())
    return events.select(cells.alias(word)).to_series()


def _patterns(word: str, takes_words: bool) -> tuple[str, list[str]]:
    """Of what stands before the value; and of both together, the surer first."""
    if word == "address":
        return "", [_ADDRESS]
    name = _EDGE * word.isascii() + f"(?i:{re.escape(word)})"
    with_digit, with_any = f"{name}{_MARK}?{_ID}", f"{name}{_MARK}(?:{_FULL_NAME}|{_TOKEN})"
    if not (takes_words or _is_called_case(word)):
        return f"{name}{_MARK}?", [with_digit]
    return f"{name}{_MARK}?", [with_digit, rf"{name} ?[=:] ?{_OPENING}{_TOKEN}", with_any]


def _is_called_case(word: str) -> bool:
    """Then its value needs no digit, as in `user ann`."""
    return weight_of(word, CASE_WORDS) > 3


def _candidates(rows: pl.DataFrame) -> Iterator[pl.Series]:
    """The fields of the lines, and the values after the words that most messages have."""
    yield from (each for each in rows if re.fullmatch("process|prefix|source|field .*", each.name))
    messages = rows["message"].cast(pl.String)
    few = messages.gather_every(len(messages) // 60 | 1)  # odd, since two kinds may alternate
    words = few.str.extract_all(_NAME).list.eval(pl.element().str.to_lowercase()).list.unique()
    counts = words.explode().drop_nulls().alias("word").value_counts()
    usual = counts.filter(2 * pl.col("count") > len(few)).sort("count", "word", descending=True)
    for word in ("address", *usual["word"].head(_MOST_WORDS), _FIRST_WORD):
        if find_column(word, rows.columns) is None and 2 * _values(word, few).count() > len(few):
            yield _values(word, messages)


def _share_their_labels(cases: Longs, labels: Longs) -> bool:
    """As orders do, but not a program's threads, each of which has its own messages."""
    pairs = np.unique(labels * len(cases) + cases)
    is_shared = np.bincount(pairs // len(cases)) > 1
    return bool(is_shared[labels].mean() >= MOST) and follows_from(labels, cases) <= _MOST_TIE


def _codes(cells: pl.Series) -> Longs:
    return np.unique(cells.hash().to_numpy(), return_inverse=True)[1]
