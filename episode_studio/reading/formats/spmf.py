"""SPMF's sequences (`1 2 -1 3 -1 -2`, perhaps with `<time>`) and streams (`1 2|time`)."""

import re
from dataclasses import replace
from itertools import islice
from typing import Literal

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.source import coded_text
from episode_studio.job import Job
from episode_studio.reading.formats.table import Pieces, Table
from episode_studio.reading.formats.text_file import BLOCK_BYTES, Text, lines_in
from episode_studio.reading.options import ReadOptions

Form = Literal["sequences", "stream"]

_FIRST_BYTES = 3 * 1024 * 1024  # most files are smaller, and are then read only once
_DATA_LINE = re.compile(r"^[ \t]*[^\s#%@].*", re.MULTILINE)
_ENDS_SEQUENCE = re.compile(r"(?:^|\s)-1\s+-2$|^-2$")
# The dimensions before a -3, and utilities: `1[5] -1 -2 SUtility:5`.
_EXTRAS = r"^[0-9* ]+ -3 |\[-?[0-9.]+\]| +SUtility:.*"
_STREAM_LINE = re.compile(r"[0-9][0-9 \t]*\|\s*-?[0-9]+")


def spmf_form(head: str) -> Form | None:
    data = [found[0].strip() for found in islice(_DATA_LINE.finditer(head), 50)]
    if data and all(" #SUP: " in line for line in data):
        raise InputError("This is a list of patterns in SPMF's format, and not a log of events.")
    data = [line.partition(" SUtility:")[0].strip() for line in data]
    if not data:  # the names of the items fill the head
        return "sequences" if head.startswith("@CONVERTED_FROM_TEXT") else None
    if 2 * sum(bool(_STREAM_LINE.fullmatch(line)) for line in data) >= len(data):
        return "stream" if _STREAM_LINE.fullmatch(data[0]) else None
    is_sequence = [
        bool(_ENDS_SEQUENCE.search(line[-40:]))
        or (line.endswith((" -2", " -1")) and line.count(" -1 ") > 0)
        or line.count(" -1 ") > 100
        for line in data
    ]
    return "sequences" if 2 * sum(is_sequence) >= len(data) else None


def read_spmf(text: Text, form: Form, job: Job, *, whole: bool) -> Table:
    reader = _Reader(form)
    blocks = text.line_blocks(BLOCK_BYTES if whole else _FIRST_BYTES, job)
    for block in blocks:
        reader.add(block)
        if not whole and reader.has_items:
            return replace(reader.table(), is_whole=next(blocks, None) is None)
    return reader.table()


class _Reader:
    def __init__(self, form: Form) -> None:
        self._form = form
        self._pieces = Pieces()
        self._item_type = coded_text()
        self._names: dict[str, str] = {}
        self._sequence_count = 0
        self._has_end_marks = False
        self._has_extras = False
        self._open_rows = range(0)  # of a last line that lacks its -2

    @property
    def has_items(self) -> bool:
        return self._pieces.height > 0

    def add(self, block: bytes) -> None:
        lines = lines_in(block).str.strip_chars()
        is_comment = lines.str.contains("^[#%@]")
        if is_comment.any():
            named = lines.filter(is_comment).str.extract_groups("^@ITEM=([^=]+)=(.+)$")
            self._names.update(named.struct.unnest().drop_nulls().iter_rows())
        lines = lines.filter(~is_comment & (lines != ""))
        if lines.is_empty():
            return
        if not self.has_items and lines.head(1).str.contains(r"^[0-9 \t]+\|").all():
            self._form = "stream"
        lines = lines.str.replace_all("\t", " ", literal=True) if b"\t" in block else lines
        if self._form == "sequences" and lines.head(1).str.contains(_EXTRAS).all():
            lines, self._has_extras = lines.str.replace_all(_EXTRAS, ""), True
        self._pieces.add(self._stream(lines) if self._form == "stream" else self._sequences(lines))

    def table(self) -> Table:
        frame = self._pieces.joined()
        if frame.is_empty():
            return Table(frame, "SPMF")
        if self._names:
            items = pl.col("item").cast(pl.String)
            frame = frame.with_columns(items.replace(self._names).cast(coded_text()))
        if self._form == "stream":
            found = ReadOptions(time=("time",), event=("item",), no_case=True)
            return Table(frame, "SPMF stream", found)
        is_timed = "time" in frame
        found = ReadOptions(("time" if is_timed else "itemset",), ("item",), ("sequence",))
        empty = self._sequence_count - frame["sequence"].n_unique()
        cut_short = ("its sequence has no -2, so the file looks truncated", "")
        return Table(
            frame,
            "SPMF sequences",
            found,
            damaged=dict.fromkeys(self._open_rows if self._has_end_marks else (), cut_short),
            counts_steps=not is_timed,
            counts_cases=True,
            empty_cases=empty,
            notices=("passed over the utilities or dimensions",) * self._has_extras,
        )

    def _stream(self, lines: pl.Series) -> pl.DataFrame:
        parts = lines.str.splitn("|", 2).struct.rename_fields(["item", "time"]).struct.unnest()
        items = parts.with_columns(pl.col("item").str.split(" ")).explode("item")
        return items.filter(pl.col("item") != "").cast({"item": self._item_type})

    def _sequences(self, lines: pl.Series) -> pl.DataFrame:
        split = lines.str.split(" ")
        tokens = split.explode()
        ends_itemset = (tokens == "-1").to_numpy()
        ends_sequence = (tokens == "-2").to_numpy().copy()
        is_time = tokens.str.starts_with("<").to_numpy()
        items = np.flatnonzero(
            ~(ends_itemset | ends_sequence | is_time) & (tokens != "").to_numpy()
        )
        self._has_end_marks |= bool(ends_sequence.any())
        is_open = not ends_sequence[-1]
        # The end of a line ends its sequence, marked or not.
        ends_sequence[split.list.len().cum_sum().to_numpy() - 1] = True
        ends = np.flatnonzero(ends_sequence)
        sequences = np.searchsorted(ends, items)
        itemsets_before = np.concatenate([[0], np.cumsum(ends_itemset, dtype=np.int32)])
        starts = np.concatenate([[0], ends[:-1] + 1])[sequences]
        frame = pl.DataFrame(
            {
                "sequence": (sequences + self._sequence_count + 1).astype(np.int32),
                "itemset": (itemsets_before[items] - itemsets_before[starts] + 1).astype(np.int32),
                "item": tokens.gather(items).cast(self._item_type),
            }
        )
        if is_time.any():
            marks = np.maximum.accumulate(np.where(is_time, np.arange(len(tokens)), 0))[items]
            is_own = is_time[marks] & (marks >= starts)
            is_own &= itemsets_before[marks] == itemsets_before[items]
            times = tokens.gather(marks).str.strip_chars("<>")
            frame = frame.with_columns(time=pl.when(pl.Series(is_own)).then(times))
        end = self._pieces.height + frame.height
        self._open_rows = range(end - is_open * int((sequences == len(ends) - 1).sum()), end)
        self._sequence_count += len(ends)
        return frame
