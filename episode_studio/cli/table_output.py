"""Gives the table of `count`, `info` or `generate` in the form that was asked for."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from episode_studio.cli.parsing import Request
from episode_studio.cli.readable import show_table
from episode_studio.cli.streams import output
from episode_studio.errors import InputError
from episode_studio.saving.atomic import atomic_path
from episode_studio.saving.tables import write_csv, write_json, write_parquet

_SUFFIXES = (".csv", ".json", ".parquet")


def suffix_of(request: Request) -> str:
    if request.output is not None:
        return Path(request.output).suffix.lower()
    return f".{request.format or 'table'}"


def check_table_path(request: Request) -> None:
    if request.output is not None and suffix_of(request) not in _SUFFIXES:
        raise InputError(f"Cannot write {request.output}: end its name in {', '.join(_SUFFIXES)}.")


def give(
    request: Request, table: pl.DataFrame, key: str | None, header: Mapping[str, Any], *title: str
) -> None:
    """For people, the table comes under `title`; in JSON, under `key` (if any) after `header`."""
    suffix = suffix_of(request)
    if suffix == ".table":
        show_table([table], title)
        return
    with output() if request.output is None else _file(request.output) as file:
        if suffix == ".csv":
            write_csv(file, [table])
        elif suffix == ".parquet":
            write_parquet(file, [table], header)
        elif key is None:
            file.write(json.dumps(header).encode() + b"\n")
        else:
            write_json(file, [table], key, header)


@contextmanager
def _file(path: str) -> Iterator[BinaryIO]:
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        yield file
