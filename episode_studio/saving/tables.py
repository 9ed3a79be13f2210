"""Tables as CSV, JSON and Parquet, written piece by piece to a binary file."""

import json
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import Any, BinaryIO

import polars as pl

# A leading apostrophe is itself guarded, so that removing one always gives the text back.
_NEEDS_GUARD = r"^(?:\s*[=+\-@＝＋－＠]|['\t\r])"
_NUMBER = r"^-[0-9]+(?:[.,][0-9]+)?$"


def write_csv(file: BinaryIO, pieces: Iterable[pl.DataFrame], separator: str = ",") -> None:
    """An apostrophe goes before each text that a spreadsheet could run as a formula."""
    text = pl.col(pl.String)
    is_risky = text.str.contains(_NEEDS_GUARD) & ~text.str.contains(_NUMBER)
    guarded = pl.when(is_risky).then("'" + text).otherwise(text).name.keep()
    for index, piece in enumerate(pieces):
        rows = piece.with_columns(guarded)
        file.write(rows.write_csv(separator=separator, include_header=index == 0).encode())


def write_json(
    file: BinaryIO, pieces: Iterable[pl.DataFrame], key: str, header: Mapping[str, Any]
) -> None:
    """One object: the entries of `header`, then the rows as a list under `key`, one a line."""
    file.write(json.dumps({**header, key: []}).removesuffix("]}").encode())
    separator = b"\n"
    for piece in pieces:
        if piece.height:
            # A line break within a text is escaped, so those that are left end the rows.
            file.write(separator + piece.write_ndjson().encode()[:-1].replace(b"\n", b",\n"))
            separator = b",\n"
    file.write(b"\n]}\n")


def write_parquet(
    file: BinaryIO, pieces: Iterable[pl.DataFrame], header: Mapping[str, Any]
) -> None:
    content = BytesIO()  # polars would report a full disk as an error of its own
    pl.concat(pieces).write_parquet(content, metadata={"episode_studio": json.dumps(header)})
    file.write(content.getbuffer())
