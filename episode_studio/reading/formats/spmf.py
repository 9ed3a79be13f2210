"""SPMF's sequences (`1 2 -1 3 -1 -2`, perhaps with `<time>`) and streams (`1 2|time`)."""

import re
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools, Longs
from episode_studio.events.source import coded
from episode_studio.job import Job
from episode_studio.reading.formats.table import Pieces, Table
from episode_studio.reading.formats.text_file import Text
from episode_studio.reading.options import ReadOptions

BLOCK_BYTES = 256 * 1024  # so that the arrays of its words fit the processor's cache
_FIRST_ROWS = 5000
_DATA_LINE = re.compile(r"^[ \t]*[^\s#%@].*", re.MULTILINE)
_SEQUENCE_LINE = re.compile(r"(^-2|^-1\s+-2|\s-1\s+-2|\s-1\s.*\s-[12])( +SUtility:.*)?$")
# The dimensions before a -3, and utilities: `1[5] -1 -2 SUtility:5`.
_EXTRAS = re.compile(rb"(?m)^[0-9* ]+ -3 |\[-?[0-9.]+\]| +SUtility:.*")
_COMMENT = re.compile(rb"(?m)^[ \t]*(?:@ITEM=([^=\n]+)=(.*\S)|[#%@]).*")
_STREAM_LINE = re.compile(r"[0-9][0-9 \t]*\|\s*-?[0-9]+")


def is_spmf(head: str) -> bool:
    data = [found[0].strip() for found in islice(_DATA_LINE.finditer(head), 50)]
    if not data:  # the names of the items fill the head
        return head.startswith("@CONVERTED_FROM_TEXT")
    if all(" #SUP: " in line for line in data):
        raise InputError("This is a list of patterns in SPMF's format, and not a log of events.")
    form = _STREAM_LINE.fullmatch if _STREAM_LINE.fullmatch(data[0]) else _SEQUENCE_LINE.search
    return 2 * sum(bool(form(line) or line.count(" -1 ") > 100) for line in data) >= len(data)


def read_spmf(text: Text, job: Job, *, whole: bool) -> Table:
    reader, blocks = _Reader(), text.line_blocks(BLOCK_BYTES, job)
    for block in blocks:
        reader.add(block)
        if not whole and reader.pieces.height > _FIRST_ROWS:
            break
    return replace(reader.table(), is_whole=next(blocks, None) is None)


class _Words:
    """The words of some lines, among which a line's end and the mark before a time count too.

    Plain numbers, as nearly all items are, never become text.
    """

    def __init__(self, block: bytes, before_time: bytes) -> None:
        self._block = b"".join([b"  ", block, b"\n "])
        codes = np.frombuffer(self._block, np.uint8)
        is_mark = (codes == ord("\n")) | (codes == ord(before_time))
        is_letter = (codes > ord(" ")) & ~is_mark
        if before_time == b"<" and before_time in block:
            is_letter &= codes != ord(">")
        self._letters = codes * is_letter.view(np.uint8)
        self._lasts = np.flatnonzero((is_letter[:-1] > is_letter[1:]) | is_mark[:-1])
        # The first letters of the words that have several.
        firsts = self._letters[1:-1] * (is_letter[2:] > is_letter[:-2]).view(np.uint8)
        self._has_padding = (firsts == ord("0")).any()  # as 02, which is not 2
        # A word's kind is its last byte, plus 128 if only a minus comes before that.
        kinds = codes * (codes < 128).view(np.uint8)
        kinds[2:] += (firsts == ord("-")).view(np.uint8) * np.uint8(128)
        kinds = kinds.take(self._lasts)
        self.ends_itemset, self.ends_sequence = kinds == 128 + ord("1"), kinds == 128 + ord("2")
        self.ends_line, is_before_time = kinds == ord("\n"), kinds == ord(before_time)
        is_text = ~(self.ends_line | is_before_time)
        self.is_time = is_text & np.roll(is_before_time, 1)
        self.is_item = is_text & ~self.is_time

    def cells(self, words: Longs) -> pl.Series:
        lasts, numbers = self._lasts.take(words), np.zeros(len(words), np.int32)
        is_within = np.ones(len(words), np.bool_)
        for place in range(0 if self._has_padding else 10):
            letters = self._letters.take(lasts - place, mode="clip")
            is_within &= letters > 0
            if not is_within.any():
                return pl.Series(numbers)
            digits = (letters - np.uint8(ord("0"))) * is_within.view(np.uint8)
            if digits.max() > 9:
                break
            numbers += digits * np.int32(10**place)
        gaps = np.flatnonzero(self._letters == 0)
        firsts = gaps[np.searchsorted(gaps, lasts) - 1] + 1
        cuts = pl.lit(self._block).bin.slice(pl.Series(firsts), pl.Series(lasts + 1 - firsts))
        return pl.select(cuts.cast(pl.String)).to_series()

    def times(self, items: Longs, ends_group: Bools) -> pl.Series:
        """For each item, the time in its group of words; null if that has none."""
        groups, times = np.cumsum(ends_group, dtype=np.int32), np.flatnonzero(self.is_time)
        of_group = np.full(groups[-1] + 1, len(times), np.uint32)
        of_group[groups.take(times)] = np.arange(len(times))
        return self.cells(times).extend_constant(None, 1).gather(of_group.take(groups.take(items)))


class _Reader:
    def __init__(self) -> None:
        self.pieces = Pieces()
        self._names: dict[str, str] = {}
        self._sequence_count = self._empty_count = 0
        self._is_stream = self._has_end_marks = self._has_extras = False
        self._open_rows = range(0)  # of a last line that lacks its -2

    def add(self, block: bytes) -> None:
        if any(mark in block for mark in b"#%@"):
            names = _COMMENT.findall(block)
            self._names.update((item.decode(), name.decode()) for item, name in names if item)
            block = _COMMENT.sub(b"", block)
        first_line = block.lstrip().partition(b"\n")[0]
        if not self.pieces.height:
            self._is_stream = bool(re.match(rb"[0-9 \t]+\|", first_line))
        if self._is_stream:
            self.pieces.add(_stream(_Words(block, b"|")))
            return
        if _EXTRAS.search(first_line):
            block, self._has_extras = _EXTRAS.sub(b"", block), True
        self.pieces.add(self._sequences(_Words(block, b"<")))

    def table(self) -> Table:
        frame = self.pieces.joined().rechunk()
        if frame.is_empty():
            return Table(frame, "SPMF")
        if self._names or frame["item"].dtype == pl.String:
            frame = frame.with_columns(coded(frame["item"].cast(pl.String).replace(self._names)))
        if self._is_stream:
            found = ReadOptions(time=("time",), event=("item",), no_case=True)
            return Table(frame, "SPMF stream", found)
        is_timed = "time" in frame
        found = ReadOptions(("time" if is_timed else "itemset",), ("item",), ("sequence",))
        cut_short = ("its sequence has no -2, so the file looks truncated", "")
        return Table(
            frame,
            "SPMF sequences",
            replace(found, no_end=True, no_state=True),
            damaged=dict.fromkeys(self._open_rows if self._has_end_marks else (), cut_short),
            counts_steps=not is_timed,
            counts_cases=True,
            empty_cases=self._empty_count,
            notices=("passed over the utilities or dimensions",) * self._has_extras,
        )

    def _sequences(self, words: _Words) -> pl.DataFrame:
        is_item = words.is_item & ~(words.ends_itemset | words.ends_sequence)
        items = np.flatnonzero(is_item)
        # The end of a line ends its sequence, marked or not.
        is_end = words.ends_sequence | words.ends_line
        ends = np.flatnonzero(words.ends_sequence | (is_end > np.roll(is_end, 1)))
        sizes = np.diff(np.cumsum(is_item, dtype=np.int32).take(ends), prepend=0)
        itemsets = np.cumsum(words.ends_itemset, dtype=np.int32)
        earlier = np.append(np.int32(0), itemsets[ends])[:-1]
        numbers = np.arange(1, len(ends) + 1, dtype=np.int32) + self._sequence_count
        columns = {
            "sequence": pl.Series(numbers.repeat(sizes)),
            "itemset": pl.Series(itemsets.take(items) - (earlier - 1).repeat(sizes)),
            "item": words.cells(items),
        }
        if words.is_time.any():
            columns["time"] = words.times(items, words.ends_itemset | is_end)
        self._has_end_marks |= bool(words.ends_sequence.any())
        if len(ends):
            end = self.pieces.height + len(items)
            self._open_rows = range(end - sizes[-1] * words.ends_line[ends[-1]], end)
        self._sequence_count += len(ends)
        self._empty_count += int((sizes == 0).sum())
        return pl.DataFrame(columns)


def _stream(words: _Words) -> pl.DataFrame:
    items = np.flatnonzero(words.is_item)
    words.is_time &= np.roll(words.ends_line, -1)  # or else the line is damaged
    return pl.DataFrame({"item": words.cells(items), "time": words.times(items, words.ends_line)})
