"""Parquet files and pandas or polars frames, whose columns come with types."""

import os
from typing import Any

import polars as pl

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.reading.formats.files import File
from episode_studio.reading.formats.nesting import LIST_NAME, Spread, lists_of_events, unread_lists
from episode_studio.reading.formats.table import (
    Pieces,
    Table,
    check_size,
    compact_schema,
    distinct_names,
)
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.times.common_clock import DECIMALS_OF_SECOND

_FIRST_ROWS = 5000
_ROWS_A_PIECE = 2_000_000

# Or else polars refuses a zone such as +05:30. The times are stored in UTC whatever their zone.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")


def read_parquet(file: File, options: ReadOptions, job: Job, *, whole: bool) -> Table:
    pieces = Pieces()
    try:
        source = file.path.resolve() if file.path else file.content()
        scan = pl.scan_parquet(source, glob=False, hive_partitioning=False)
        height = scan.select(pl.len()).collect().item()
        check_size(height, len(scan.collect_schema()))
        first = scan.head(_FIRST_ROWS).collect()
        spread = _lists_to_spread(scan, options)
        first = _flat(first, spread)
        notices = unread_lists(first) if spread else ()
        if not whole or height <= _FIRST_ROWS:
            return Table(first, "Parquet", is_whole=height <= _FIRST_ROWS, notices=notices)
        schema = compact_schema(first, options)
        # Within the scan, text is coded several times faster than after it.
        texts = scan.select(pl.col(pl.String)).collect_schema()
        scan = scan.cast({name: schema[name] for name in texts if name in schema})
        for start in range(0, height, _ROWS_A_PIECE):
            job.check()
            job.report(f"Reading {file.name}", start / height)
            pieces.add(_flat(scan.slice(start, _ROWS_A_PIECE).collect(), spread).cast(schema))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"The Parquet file is truncated or damaged ({reason}).") from None
    return Table(pieces.joined(), "Parquet", notices=notices)


def read_frame(frame: Any, options: ReadOptions) -> Table:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    elif hasattr(frame, "reset_index"):
        frame = _from_pandas(frame.to_frame() if frame.ndim == 1 else frame)
    elif not isinstance(frame, pl.DataFrame):
        raise InputError(
            f"Expected a path, a frame or a list of lists; got {type(frame).__name__}."
        )
    frame = _flat(frame, _lists_to_spread(frame.lazy(), options))
    check_size(frame.height, frame.width)
    return Table(frame, "frame")


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, since polars' own conversion needs pyarrow and refuses mixed columns."""
    if frame.index.dtype.kind == "f" and frame.index.name is None:
        frame = frame.rename_axis("t")  # unlike whole numbers, these do not count the rows
    if any(frame.index.names) or frame.index.dtype.kind in "Mm":
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    names = distinct_names(map(str, frame.columns))
    for name, (_, cells) in zip(names, frame.items(), strict=True):
        if getattr(cells.dtype, "tz", None) is not None:
            moments = cells.dt.tz_convert(None).dt.as_unit("ns" if cells.dt.unit == "ns" else "us")
            columns.append(pl.Series(name, moments.to_numpy()).dt.replace_time_zone("UTC"))
            continue
        array = cells.to_numpy()
        if array.dtype.kind in "iub" or (cells.dtype.kind in "fMm" and array.dtype.kind != "O"):
            is_in_seconds = array.dtype.str.endswith("[s]")  # a unit that polars lacks
            array = array.astype(f"{array.dtype.kind}8[ms]") if is_in_seconds else array
            columns.append(pl.Series(name, array, nan_to_null=True))
            continue
        values = cells.astype(object).where(cells.notna(), None).tolist()
        if any(isinstance(value, list | dict) for value in values[:100]):
            columns.append(pl.Series(name, values, strict=False))
        else:
            texts = [None if value is None else str(value) for value in values]
            columns.append(pl.Series(name, texts, pl.String))
    return pl.DataFrame(columns)


def _lists_to_spread(scan: pl.LazyFrame, options: ReadOptions) -> Spread:
    schema = scan.collect_schema()
    if not any(kind.is_nested() for kind in schema.values()):
        return {}
    # A rare list of events may be empty in all the first rows.
    filled = [
        scan.filter(pl.col(name).list.len() > 0).head(1)
        for name, kind in schema.items()
        if isinstance(kind, pl.List) and isinstance(kind.inner, pl.Struct)
    ]
    sample = pl.concat([scan.head(100), *filled]).collect()
    first = pl.DataFrame([cells if cells.dtype.is_nested() else _plain(cells) for cells in sample])
    return lists_of_events(first.to_dicts(), options)


def _flat(frame: pl.DataFrame, spread: Spread) -> pl.DataFrame:
    while True:
        structs = [name for name, kind in frame.schema.items() if isinstance(kind, pl.Struct)]
        lists = [cells.name for cells in frame if cells.name in spread and cells.dtype.is_nested()]
        if structs:
            frame = frame.unnest(structs, separator=".")
        elif any(spread[name] != name for name in lists):
            target, others = spread[lists[0]], frame.drop(lists)
            each = [
                others.with_columns(
                    frame[name].alias(target), pl.lit(name).alias(f"{target}.{LIST_NAME}")
                )
                for name in lists
            ]
            inner = {path: to for path, to in spread.items() if to != target} | {target: target}
            return pl.concat([_flat(one, inner) for one in each], how="diagonal_relaxed")
        elif lists:
            frame = frame.explode(lists, empty_as_null=False, keep_nulls=False)
            spread = {path: to for path, to in spread.items() if path not in lists}
        else:
            names = distinct_names(frame.columns)
            return pl.DataFrame([_plain(c).alias(n) for c, n in zip(frame, names, strict=True)])


def _plain(cells: pl.Series) -> pl.Series:
    """The column in a type that can be shown as text."""
    if isinstance(cells.dtype, pl.BaseExtension):
        return _plain(cells.ext.storage())
    if isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone:
        return cells.to_physical().cast(pl.Datetime(cells.dtype.time_unit, "UTC"))
    if cells.dtype.is_nested() or cells.dtype == pl.Object:
        texts = [None if cell is None else str(cell) for cell in cells.to_list()]
        return pl.Series(texts, dtype=pl.String)
    if isinstance(cells.dtype, pl.Duration):
        per_second = 10 ** DECIMALS_OF_SECOND[cells.dtype.time_unit]
        seconds = pl.select(pl.lit(cells.to_physical()).cast(pl.Decimal(38, 9)) / per_second)
        digits = seconds.to_series().cast(pl.String)
        return digits.str.strip_chars_end("0").str.strip_suffix(".") + " s"
    if cells.dtype == pl.Binary:
        texts = [cell and cell.decode(errors="backslashreplace") for cell in cells]
        return pl.Series([text or None for text in texts], dtype=pl.String)
    return cells.fill_nan(None) if cells.dtype.is_float() else cells
