"""A text file, packed or not and in any encoding, as blocks of UTF-8."""

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import IO, Any

import polars as pl

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.reading import limits
from episode_studio.reading.formats.files import File
from episode_studio.wording import setting

HEAD_BYTES = 256 * 1024
BLOCK_BYTES = 8 * 1024 * 1024
# For readers that work in Python, so that they notice a cancel soon.
SMALL_BLOCK_BYTES = 1024 * 1024

# Rare code pages would win over these on files with few accented letters.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "big5", "cp949"),
)
_PACKINGS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


class Text:
    def __init__(self, file: File, encoding: str | None) -> None:
        self.file = file
        self.encoding = encoding  # if not given, None for as long as only ASCII was seen
        self._is_given = encoding is not None
        try:
            "".encode(encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                f"There is no encoding {encoding!r}. Usual ones are utf-8, cp1252 and utf-16."
            ) from None

    @cached_property
    def raw_head(self) -> bytes:
        return next(self.raw_blocks(HEAD_BYTES, Job()), b"")

    @property
    def is_short(self) -> bool:
        """Whether `head` is all of it."""
        return len(self.raw_head) < HEAD_BYTES

    @cached_property
    def head(self) -> str:
        blocks = self._recoded(iter([self.raw_head]), is_all=self.is_short)
        return b"".join(blocks).decode()

    @property
    def head_lines(self) -> str:
        """The head without a last line that it cuts through."""
        return self.head if self.is_short else self.head[: self.head.rfind("\n") + 1]

    def raw_blocks(self, size: int, job: Job) -> Iterator[bytes]:
        total, unpacked = self.file.size, 0
        limits.TEXT_BYTES.check(total)
        packings = (unpack for mark, unpack in _PACKINGS.items() if re.match(mark, self.file.start))
        with self.file.open() as file:
            stream = next((unpack(file) for unpack in packings), file)
            try:
                while block := stream.read(size):
                    unpacked += len(block)
                    limits.TEXT_BYTES.check(unpacked)
                    job.check()
                    job.report(f"Reading {self.file.name}", file.tell() / max(total, 1))
                    yield block
            except EOFError:
                raise InputError("The packed file is truncated: it ends too early.") from None
            except (gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
                raise InputError(f"The packed file is damaged ({error}).") from None

    def blocks(self, size: int, job: Job) -> Iterator[bytes]:
        """UTF-8 without a byte order mark, in which a line feed ends every line."""
        return self._recoded(self.raw_blocks(size, job), is_all=True)

    def line_blocks(self, size: int, job: Job, *, whole: bool = True) -> Iterator[bytes]:
        """Blocks of whole lines: all of them, or those of the head."""
        if not whole or self.is_short:
            yield self.head_lines.encode()
            return
        rest = b""
        for block in self.blocks(size, job):
            end = block.rfind(b"\n") + 1
            if end:
                yield rest + memoryview(block)[:end]
            rest = block[end:] if end else rest + block
            limits.LINE_BYTES.check(len(rest))
        if rest:
            yield rest

    def _recoded(self, blocks: Iterator[bytes], *, is_all: bool) -> Iterator[bytes]:
        decoder = None
        line_end = None
        try:
            for block in blocks:
                if self.encoding is None and (not block.isascii() or b"\0" in block):
                    self.encoding = _encoding_of(block)
                if self.encoding is not None:
                    decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                    # Files that were joined end to end have byte order marks inside, too.
                    block = decoder.decode(block).replace("\ufeff", "").encode()
                line_end = line_end or (b"\r" if b"\r" in block and b"\n" not in block else b"\n")
                yield block.replace(b"\r", b"\n") if line_end == b"\r" else block
            if decoder is not None and is_all:
                decoder.decode(b"", final=True)
        except UnicodeError:
            state = "is not" if self._is_given else "starts as, but is not throughout,"
            raise InputError(
                f"The text {state} valid {self.encoding}. If the file is not truncated or "
                f"damaged, name its encoding with {setting('encoding')}."
            ) from None


def lines_in(block: bytes) -> pl.Series:
    return scanned_lines(block).collect().to_series()


def scanned_lines(block: bytes) -> pl.LazyFrame:
    # polars would take a block that starts with `x^` for a packed one.
    if block.startswith(b"x") or not block:
        return pl.scan_lines(b"\n" + block).slice(1)
    return pl.scan_lines(block)


def _encoding_of(block: bytes) -> str:
    import chardet

    found = chardet.detect(block, max_bytes=len(block), include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise InputError("This is a binary file, and not a workbook or a Parquet file.")
    return found
