"""Matches a pattern against millions of lines.

Patterns are slow, and most lines differ only in their digits. So every digit, hexadecimal ones
too, is set to 0, which leaves a line's *shape*, and only the distinct shapes are matched. That
tells where the fields lie in every line of the shape, and what its template is.
"""

import io
import re

import numpy as np
import polars as pl

from episode_studio.events.arrays import Bytes
from episode_studio.events.source import coded_text, texts_by_code
from episode_studio.events.threads import in_threads
from episode_studio.job import Job
from episode_studio.reading import limits
from episode_studio.reading.formats.text_file import Text, scanned_lines

BLOCK_BYTES = 2 * 1024 * 1024  # memory for larger ones is not reused, and fresh memory is slow
_PART_BYTES = 512 * 1024  # these fit the cache, and threads seldom have to wait for the GIL
SHAPE = pl.col("shape").to_physical()  # its index among the distinct ones
_SHAPES_A_SLICE = 20_000
_HEX_LETTERS_IN_A_ROW = 4  # on each side of a digit; more only make a few more shapes


def plain(block: bytes) -> bytes:
    """Without a terminal's colours, no-break spaces, or the zero bytes that a crash leaves."""
    if b"\x1b" in block:
        block = re.sub(rb"\x1b\[[0-9;]*[mK]", b"", block)
    if b"\xc2" in block:
        block = block.replace("\xa0".encode(), b" ")
    return block.replace(b"\0", b"") if b"\0" in block else block


def lines_and_shapes(text: Text, job: Job, whole: bool) -> tuple[pl.DataFrame, pl.Series]:
    """Each line's `text` and `shape`, and the distinct shapes."""
    shape_type, hex_letters = coded_text(), _hex_letters(text.head)

    def cut(block: bytes) -> pl.DataFrame:
        block = plain(block)
        shapes = scanned_lines(_zeroed(block, hex_letters)).cast(shape_type)
        texts, shapes_of_texts = pl.collect_all([scanned_lines(block), shapes])
        return pl.DataFrame({"text": texts.to_series(), "shape": shapes_of_texts.to_series()})

    pieces, count = [], 0
    for piece in in_threads(cut, text.line_blocks(BLOCK_BYTES, job, whole=whole), spare=2):
        pieces.append(piece)
        limits.LINES.check(count := count + piece.height)
    lines = pl.concat(pieces)
    return lines, texts_by_code(lines["shape"])


def _hex_letters(head: str) -> bytes:
    """`a` if ids such as `3fa9c2` are common, and `A` if such as `3FA9C2` are."""
    head = head[:20_000]
    # Beside a digit, a capital may also be part of a time: `10:00AM`, or the level in `E0312`.
    letters = "a" if re.search(r"(?m)[0-9][AP]M|^[IWEF][0-9]", head) else "aA"
    ids = {a: re.findall(f"[0-9][{a}-{chr(ord(a) + 5)}]+[0-9]", head) for a in letters}
    return bytes(ord(a) for a in letters if 10 * len(ids[a]) > head.count("\n"))


def _zeroed(block: bytes, hex_letters: bytes) -> bytes:
    copy = io.BytesIO(block)  # can be written to, and then gives its bytes without another copy
    codes = np.frombuffer(copy.getbuffer(), np.uint8)
    for start in range(0, len(codes), _PART_BYTES):
        _zero_in_place(codes[start : start + _PART_BYTES], hex_letters)
    del codes
    return copy.getvalue()


def _zero_in_place(codes: Bytes, hex_letters: bytes) -> None:
    nine = np.uint8(ord("9"))
    np.subtract(nine, codes, out=codes)  # the digits are now the least bytes, and 0 their greatest
    for first in hex_letters:  # a word with a digit is masked, whatever its letters are
        digits = np.packbits(codes < 10)  # a bit for each byte, which makes an eighth of the work
        letters = np.packbits(np.uint8((ord("9") - first) % 256) - codes < 6)
        for _ in range(_HEX_LETTERS_IN_A_ROW):
            beside = digits // 2 | digits * 2
            beside[1:] |= digits[:-1] * 128
            beside[:-1] |= digits[1:] // 128
            digits |= beside & letters
        codes *= np.unpackbits(~digits, count=len(codes))
    np.clip(codes, np.uint8(9), np.uint8(255), out=codes)
    np.subtract(nine, codes, out=codes)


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
