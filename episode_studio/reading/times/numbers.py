"""Times written as numbers, read exactly."""

import numpy as np
import polars as pl

from episode_studio.reading.formats.table import tidy_text
from episode_studio.reading.times.common_clock import rounded

_EXCEL_1970 = 25_569


def parse_number(cells: pl.Series, decimals: int) -> tuple[pl.Series, int]:
    """Numbers with a decimal point, perhaps with commas or spaces between thousands."""
    if cells.dtype.is_integer():
        return cells.cast(pl.Int128) if cells.dtype == pl.UInt64 else cells, 0
    # A float becomes its shortest spelling, which is what its author sees and means.
    texts = cells.cast(pl.String)
    if not texts.head(16).cast(pl.Int64, strict=False).has_nulls():
        whole = texts.cast(pl.Int64, strict=False)
        if whole.null_count() == texts.null_count():
            return whole, 0
    if quick := _through_floats(texts, decimals):
        return quick
    numbers = scaled(texts, decimals)
    if numbers.null_count() > texts.null_count():
        failed = numbers.is_null().arg_true()
        numbers = numbers.scatter(failed, scaled(_plain(texts.gather(failed), ".", ","), decimals))
    return numbers, decimals


def parse_decimal_comma(cells: pl.Series, decimals: int) -> tuple[pl.Series, int]:
    return scaled(_plain(cells, ",", "."), decimals), decimals


def parse_excel_days(cells: pl.Series, _decimals: int) -> tuple[pl.Series, int]:
    """A spreadsheet's days since 1899 as seconds since 1970, to its own precision of 1 ms."""
    days = pl.lit(scaled(tidy_text(cells).str.replace(",", ".", literal=True), 15))
    is_before_year_10000 = days.is_between(0, pl.lit(3 * 10**21, pl.Int128))
    since = pl.when(is_before_year_10000).then(days - pl.lit(_EXCEL_1970 * 10**15, pl.Int128))
    return rounded(pl.select(since * 86_400).to_series(), 12), 3


def _through_floats(texts: pl.Series, most_decimals: int) -> tuple[pl.Series, int] | None:
    """Faster, and as exact: no two numbers of up to 15 digits have the same float."""
    decimals = max((len(text.partition(".")[2]) for text in texts.head(64).drop_nulls()), default=0)
    if decimals > most_decimals or (texts.str.len_bytes() > 16).any():
        return None
    floats = texts.cast(pl.Float64, strict=False).to_numpy()
    scale = 10.0**decimals
    if not np.abs(floats).max(initial=0) < 1e15 / scale:  # also if a cell is missing
        return None
    whole = np.rint(floats * scale)
    is_exact = np.array_equal(whole / scale, floats)
    return (pl.Series(whole.astype(np.int64)), decimals) if is_exact else None


def scaled(texts: pl.Series, decimals: int) -> pl.Series:
    # This cast works on the digits, and rounds a half to the even side.
    return texts.cast(pl.Decimal(38, decimals), strict=False).to_physical()


def _plain(cells: pl.Series, point: str, between_thousands: str) -> pl.Series:
    """Numbers as a program would write them; null for those that do not follow the style."""
    texts = tidy_text(cells).str.replace("−", "-", literal=True)
    separator = rf"[{between_thousands}\s'’]"
    if texts.str.contains(separator).any():
        whole = rf"([1-9][0-9]{{0,2}}({separator}[0-9]{{2,3}})*{separator}[0-9]{{3}}|[0-9]*)"
        fits = texts.str.contains(rf"^[+-]?{whole}([{point}][0-9]*)?([eE][+-]?[0-9]+)?$")
        texts = texts.set(~fits.fill_null(False), None).str.replace_all(separator, "")
    return texts.str.replace(point, ".", literal=True)
