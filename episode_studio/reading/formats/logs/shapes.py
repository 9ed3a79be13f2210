"""Matches a pattern against millions of lines.

Patterns are slow, and most lines differ only in their numbers and ids. So every digit, and every
letter of an id, is set to 0, which leaves a line's *shape*, and only the distinct shapes are
matched. That tells where the fields lie in every line of the shape, and what its template is.
"""

import io
import re
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from episode_studio.events.arrays import Bools, Bytes
from episode_studio.events.source import coded_text, texts_by_code
from episode_studio.events.threads import in_threads
from episode_studio.job import Job
from episode_studio.reading import limits
from episode_studio.reading.formats.text_file import Text, lines_in, scanned_lines

BLOCK_BYTES = 2 * 1024 * 1024  # memory for larger ones is not reused, and fresh memory is slow
_PART_BYTES = 1024 * 1024  # these fit the cache, and threads seldom have to wait for the GIL
SHAPE = pl.col("shape").to_physical()  # its index among the distinct ones
_SHAPES_A_SLICE = 20_000

Bits = NDArray[np.uint64]
Letters = Literal["none", "small", "all"]  # those that are set to 0 in a word with a digit


def plain(block: bytes) -> bytes:
    """Without a terminal's colours, no-break spaces, or the zero bytes that a crash leaves."""
    if b"\x1b" in block:
        block = re.sub(rb"\x1b\[[0-9;]*[mK]", b"", block)
    for space in ("\xa0".encode(), "\u202f".encode()):
        block = block.replace(space, b" ") if space[:1] in block else block
    return block.replace(b"\0", b"") if b"\0" in block else block


def lines_and_shapes(
    text: Text, pattern: str, job: Job, whole: bool
) -> tuple[pl.DataFrame, pl.Series]:
    """Each line's `text` and `shape`, and the distinct shapes."""
    shape_type, letters = coded_text(), _letters_in_ids(text.head, pattern)

    def cut(block: bytes) -> pl.DataFrame:
        block = plain(block)
        shapes = scanned_lines(_zeroed(block, letters)).cast(shape_type)
        texts, shapes_of_texts = pl.collect_all([scanned_lines(block), shapes])
        return pl.DataFrame({"text": texts.to_series(), "shape": shapes_of_texts.to_series()})

    pieces, count = [], 0
    for piece in in_threads(cut, text.line_blocks(BLOCK_BYTES, job, whole=whole), spare=2):
        pieces.append(piece)
        limits.LINES.check(count := count + piece.height)
    lines = pl.concat(pieces)
    return lines, texts_by_code(lines["shape"])


def _letters_in_ids(head: str, pattern: str) -> Letters:
    """Those that are worth setting to 0, if the fields of a line are still found where they lie.

    Beside a digit, a capital may also be part of a time: `10:00AM`, or the level in `E0312`.
    """
    block = plain(head[:20_000].encode())

    def places(shapes: pl.Series) -> pl.DataFrame:
        return shapes.str.extract_groups(pattern).struct.unnest().select(pl.all().str.len_chars())

    best: Letters = "none"
    shapes = lines_in(_zeroed(block, best))
    for letters in ("small", "all"):
        fewer = lines_in(_zeroed(block, letters))
        is_worth_it = 10 * (shapes.n_unique() - fewer.n_unique()) > len(shapes)
        if is_worth_it and places(fewer).equals(places(shapes)):
            best, shapes = letters, fewer
    return best


def _zeroed(block: bytes, letters: Letters) -> bytes:
    copy = io.BytesIO(block)  # can be written to, and then gives its bytes without another copy
    codes = np.frombuffer(copy.getbuffer(), np.uint8)
    for start in range(0, len(codes), _PART_BYTES):
        _zero_in_place(codes[start : start + _PART_BYTES], letters)
    del codes
    return copy.getvalue()


def _zero_in_place(codes: Bytes, letters: Letters) -> None:
    nine = np.uint8(ord("9"))
    kept = None if letters == "none" else _outside_ids(codes, letters)
    np.subtract(nine, codes, out=codes)  # the digits are now the least bytes, and 0 their greatest
    if kept is not None:
        codes *= kept
    np.clip(codes, np.uint8(9), np.uint8(255), out=codes)
    np.subtract(nine, codes, out=codes)


def _outside_ids(codes: Bytes, letters: Letters) -> Bytes:
    """0 in the words that have a digit, which are masked whatever their letters; else 1."""
    small = codes | np.uint8(32) if letters == "all" else codes
    digits, runs = _bits(codes - ord("0") < 10), _bits(small - ord("a") < 26)
    ids = digits.copy()
    for shifted in (_later, _earlier):
        run = runs.copy()
        for step in (1, 2, 4, 8, 16):  # to 31 letters in a row; more only make a few more shapes
            ids |= shifted(ids, step) & run
            run &= shifted(run, step)
    if letters == "all":  # as in 2026-01-05T10:00Z
        ids &= ~(_later(digits, 1) & _bits((codes == ord("T")) | (codes == ord("Z"))))
    return np.unpackbits((~ids).view(np.uint8), count=len(codes), bitorder="little")


def _bits(flags: Bools) -> Bits:
    """Packed, which makes an eighth of the work."""
    packed = np.packbits(flags, bitorder="little")
    return np.append(packed, np.zeros(-len(packed) % 8, np.uint8)).view("<u8")


def _later(bits: Bits, step: int) -> Bits:
    moved: Bits = bits << np.uint64(step)
    moved[1:] |= bits[:-1] >> np.uint64(64 - step)
    return moved


def _earlier(bits: Bits, step: int) -> Bits:
    moved: Bits = bits >> np.uint64(step)
    moved[:-1] |= bits[1:] << np.uint64(64 - step)
    return moved


def matched(shapes: pl.Series, pattern: str, job: Job) -> pl.DataFrame:
    slices = (shapes.slice(at, _SHAPES_A_SLICE) for at in range(0, len(shapes), _SHAPES_A_SLICE))
    matched = []
    for piece in in_threads(lambda each: each.str.extract_groups(pattern), slices):
        job.check()
        matched.append(piece)
    return pl.concat(matched).struct.unnest()


def cells_at(
    part: pl.Series, start: pl.Series, is_event: pl.Series, *, to_the_end: bool = False
) -> pl.Expr:
    """What each line has where its shape has `part`."""

    def of_lines(of_shapes: pl.Series) -> pl.Expr:
        """A constant if it can be, since polars cuts at a fixed place without copying."""
        distinct = of_shapes.cast(pl.Int64).filter(is_event).unique()
        return pl.lit(distinct[0]) if len(distinct) == 1 else pl.lit(of_shapes).gather(SHAPE)

    if not part.str.contains("0", literal=True).any():  # without digits, a shape is the text itself
        return pl.lit(part.cast(coded_text())).gather(SHAPE)
    count = None if to_the_end else of_lines(part.str.len_chars().fill_null(0))
    cells = pl.col("text").str.slice(of_lines(start), count)
    cells = cells.replace("", None) if part.filter(is_event).has_nulls() else cells
    return cells.cast(coded_text()) if part.name in ("client", "host") else cells
