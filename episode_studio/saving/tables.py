"""Tables as CSV, JSON and Parquet, written piece by piece to a binary file.

polars writes to memory first, since it would report a full disk as an error of its own.
"""

import json
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import Any, BinaryIO

import polars as pl

from episode_studio.events.threads import in_threads

# A leading apostrophe is itself guarded, so that removing one always gives the text back.
_NEEDS_GUARD = r"^(?:\s*[=+\-@＝＋－＠]|['\t\r])"
_NUMBER = r"^-[0-9]+(?:[.,][0-9]+)?$"


def write_csv(file: BinaryIO, pieces: Iterable[pl.DataFrame], separator: str = ",") -> None:
    """An apostrophe goes before each text or heading that a spreadsheet could run as a formula."""

    def lines(numbered: tuple[int, pl.DataFrame]) -> memoryview:
        index, piece = numbered
        texts = [_guarded(column) for column in piece if column.dtype == pl.String]
        content = BytesIO()
        rows = piece.with_columns(texts)
        rows.columns = _guarded(pl.Series(rows.columns, dtype=pl.String)).to_list()
        rows.write_csv(content, separator=separator, include_header=index == 0)
        return content.getbuffer()

    for each in in_threads(lines, enumerate(pieces)):
        file.write(each)


def _guarded(texts: pl.Series) -> pl.Series:
    risky = texts.str.contains(_NEEDS_GUARD).arg_true()
    risky = risky.filter(~texts.gather(risky).str.contains(_NUMBER))
    return texts.clone().scatter(risky, "'" + texts.gather(risky)) if len(risky) else texts


def write_json(
    file: BinaryIO, pieces: Iterable[pl.DataFrame], key: str, header: Mapping[str, Any]
) -> None:
    """One object: the entries of `header`, then the rows as a list under `key`, one a line."""
    file.write(json.dumps({**header, key: []}).removesuffix("]}").encode())
    separator = b"\n"
    for lines in in_threads(_json_lines, (piece for piece in pieces if piece.height)):
        file.writelines((separator, lines))
        separator = b",\n"
    file.write(b"\n]}\n")


def _json_lines(piece: pl.DataFrame) -> memoryview:
    content = BytesIO()
    piece.write_ndjson(content)
    # A line break within a text is escaped, so those that are left end the rows.
    return memoryview(content.getvalue().replace(b"\n", b",\n"))[:-2]


def write_parquet(
    file: BinaryIO, pieces: Iterable[pl.DataFrame], header: Mapping[str, Any]
) -> None:
    content = BytesIO()
    pl.concat(pieces).write_parquet(content, metadata={"episode_studio": json.dumps(header)})
    file.write(content.getbuffer())
