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
    """The words of some lines. Plain numbers, as nearly all are, never become text."""

    def __init__(self, block: bytes, marks: bytes) -> None:
        """The `marks` part words as spaces do. The first of them comes before a time."""
        self._block = b"".join([b" ", block, b"\n", b" " * 9])
        self._codes = np.frombuffer(self._block, np.uint8)
        is_in_word = self._codes > ord(" ")
        for mark in marks if marks[0] in block else ():
            is_in_word &= self._codes != mark
        edges = np.flatnonzero(is_in_word[1:] != is_in_word[:-1])
        self._before = edges[::2].copy()  # where the byte before each word lies
        self._lengths = edges[1::2] - self._before
        self._firsts = self._codes[1:].take(self._before)
        self.is_time = self._codes.take(self._before) == marks[0]
        self.ends_line = np.zeros(len(self._before), np.bool_)
        counts = np.searchsorted(self._before, np.flatnonzero(self._codes == ord("\n")))
        self.ends_line[counts[counts > 0] - 1] = True

    def end_marks(self) -> tuple[Bools, Bools]:
        """Which words are -1, and which -2."""
        is_mark = (self._firsts == ord("-")) & (self._lengths == 2)
        seconds = self._codes[2:].take(self._before)
        return is_mark & (seconds == ord("1")), is_mark & (seconds == ord("2"))

    def cells(self, words: Longs) -> pl.Series:
        before, lengths = self._before.take(words), self._lengths.take(words)
        longest = lengths.max(initial=0)
        is_padded = (self._firsts.take(words) == ord("0")) & (lengths > 1)  # 02 is not 2
        is_plain = longest < 10 and not is_padded.any()
        numbers, last = np.zeros(len(words), np.int32), before + lengths
        for place in range(longest * is_plain):
            digits = self._codes.take(last - place, mode="clip") - np.uint8(ord("0"))
            digits *= lengths > place
            is_plain &= digits.max() < 10
            numbers += digits * np.int32(10**place)
        if is_plain:
            return pl.Series(numbers)
        cuts = pl.lit(self._block).bin.slice(pl.Series(before + 1), pl.Series(lengths))
        return pl.select(cuts.cast(pl.String)).to_series()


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
            words = _Words(re.sub(rb"\|[ \t]+", b"|", block), b"|")
        else:
            if _EXTRAS.search(first_line):
                block, self._has_extras = _EXTRAS.sub(b"", block), True
            words = _Words(block, b"<>")
        if words.ends_line.any():
            self.pieces.add(_stream(words) if self._is_stream else self._sequences(words))

    def table(self) -> Table:
        frame = self.pieces.joined()
        if frame.is_empty():
            return Table(frame, "SPMF")
        items = frame["item"].cast(pl.String).replace(self._names) if self._names else frame["item"]
        frame = frame.with_columns(coded(items))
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
        (ends_itemset, ends_sequence), is_time = words.end_marks(), words.is_time
        items = np.flatnonzero(~(ends_itemset | ends_sequence | is_time))
        # The end of a line ends its sequence, marked or not.
        ends = np.flatnonzero(ends_sequence | words.ends_line)
        sizes = np.diff(np.searchsorted(items, ends, side="right"), prepend=0)
        itemsets = np.cumsum(ends_itemset, dtype=np.int32)
        earlier = np.append(np.int32(0), itemsets[ends[:-1]])
        numbers = np.arange(1, len(ends) + 1, dtype=np.int32) + self._sequence_count
        columns = {
            "sequence": pl.Series(numbers.repeat(sizes)),
            "itemset": pl.Series(itemsets.take(items) - (earlier - 1).repeat(sizes)),
            "item": words.cells(items),
        }
        if is_time.any():
            ends_group = ends_itemset | ends_sequence | words.ends_line
            columns["time"] = _times(words, items, is_time, ends_group)
        self._has_end_marks |= bool(ends_sequence.any())
        end = self.pieces.height + len(items)
        self._open_rows = range(end if ends_sequence[-1] else end - sizes[-1], end)
        self._sequence_count += len(ends)
        self._empty_count += int((sizes == 0).sum())
        return pl.DataFrame(columns)


def _stream(words: _Words) -> pl.DataFrame:
    is_time = words.is_time & words.ends_line
    items = np.flatnonzero(~is_time)
    times = _times(words, items, is_time, words.ends_line)
    return pl.DataFrame({"item": words.cells(items), "time": times})


def _times(words: _Words, items: Longs, is_time: Bools, ends_group: Bools) -> pl.Series:
    """For each item, the time in its group of words; null if that has none."""
    groups, times = np.cumsum(ends_group, dtype=np.int32) - ends_group, np.flatnonzero(is_time)
    of_group = np.full(groups[-1] + 1, len(times), np.uint32)
    of_group[groups[times]] = np.arange(len(times))
    return words.cells(times).extend_constant(None, 1).gather(of_group.take(groups.take(items)))
