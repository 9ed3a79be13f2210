"""Times written as dates."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import polars as pl

from episode_studio.errors import InputError
from episode_studio.reading.formats.table import tidy_text
from episode_studio.reading.times.common_clock import DECIMALS_OF_SECOND
from episode_studio.reading.times.date_spellings import (
    DECIMAL_COMMA,
    OFFSET_OF_ZONE,
    Rewrite,
    Spelling,
    narrow_spelling_of,
    spelling_of,
)

DAY_SECONDS = 86_400
DATE_CODES = "%-?[YyGdejmbBFDxc+]"
_MOST_SPELLINGS = 60
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)


def parse_dates(
    cells: pl.Series, decimals: int, *, order: str, lacks_year: bool
) -> tuple[pl.Series, int]:
    """Dates in any of the usual spellings, which may differ from row to row."""
    texts = cells.cast(pl.String)
    moments = pl.repeat(None, len(texts), dtype=pl.Int64, eager=True)
    tried: set[Spelling] = set()

    def candidates() -> Iterator[Spelling | None]:
        # Nearly always two rows show every spelling, and the rest need no look.
        yield narrow_spelling_of(texts[0] or "", order)
        for spelling_like in (narrow_spelling_of, spelling_of):
            yield spelling_like(texts.filter(moments.is_null()).drop_nulls()[0], order)
        yield from islice(spellings_in(texts.filter(moments.is_null()), order), _MOST_SPELLINGS)

    for spelling in candidates() if texts.count() else ():
        if spelling is None or spelling in tried or spelling.lacks_year != lacks_year:
            continue
        if tried:
            failed = moments.is_null().arg_true()
            moments = moments.scatter(failed, spelling.microseconds(texts.gather(failed)))
        else:
            moments = spelling.microseconds(texts)
        tried.add(spelling)
        if moments.null_count() == texts.null_count():
            break
    if not any(re.search("%[.9]f", spelling.pattern) for spelling in tried):
        return moments, 6
    return _with_all_digits(moments, texts, decimals)


def spellings_in(texts: pl.Series, order: str) -> Iterator[Spelling]:
    """The spellings that occur, the most usual first."""
    cells = texts.drop_nulls().to_list()
    shapes = [cell.encode().translate(_DIGITS_TO_ZERO) for cell in cells]
    examples = dict(zip(reversed(shapes), reversed(cells), strict=True))
    usual = (examples[shape] for shape, _ in Counter(shapes).most_common(1000))
    found = dict.fromkeys(spelling_of(example, order) for example in usual)
    return (spelling for spelling in found if spelling is not None)


def typed_spelling(pattern: str) -> Spelling:
    """The user's pattern, in which Python's way of writing fractions and zones works too."""
    rewrites: list[Rewrite] = [DECIMAL_COMMA] if re.search("[,:]%f", pattern) else []
    if "%Z" in pattern:
        rewrites += [(rf"\b{zone}\b", offset) for zone, offset in OFFSET_OF_ZONE.items()]
    ours = re.sub("%:?z|%Z", "%#z", re.sub("[.,:]%f", "%.f", pattern))
    if not re.search(DATE_CODES, ours):  # only a time of day
        rewrites.append(("^", "1970-01-01 "))
        ours = "%F " + ours
    elif not re.search("%-?[dejFDxc+]", ours):  # no day: the first of the month, or of the year
        has_month = re.search("%-?[mbB]", ours)
        rewrites.append(("^", "01 " if has_month else "01 01 "))
        ours = ("%d " if has_month else "%d %m ") + ours
    if "%M" in ours and not re.search("%-?[HIkl]", ours):
        rewrites.append(("$", " 00"))
        ours += " %H"
    if re.search("%-?[HI]", ours) and "%M" not in ours:
        rewrites.append(("$", " 00"))
        ours += " %M"
    spelling = Spelling(ours, tuple(rewrites))
    try:
        spelling.microseconds(pl.Series(["0"]))
    except pl.exceptions.PolarsError as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"The time format {pattern!r} cannot be used: {reason}") from None
    return spelling


def parse_spelled(cells: pl.Series, decimals: int, *, spelling: Spelling) -> tuple[pl.Series, int]:
    texts = tidy_text(cells)
    return _with_all_digits(spelling.microseconds(texts), texts, decimals)


def parse_typed(cells: pl.Series, _decimals: int) -> tuple[pl.Series, int]:
    """A column that is already of dates, of times of day or of durations since midnight."""
    if cells.dtype == pl.Date:
        return cells.to_physical().cast(pl.Int64) * DAY_SECONDS, 0
    unit = getattr(cells.dtype, "time_unit", "ns")
    return cells.to_physical(), DECIMALS_OF_SECOND[unit]


def _with_all_digits(moments: pl.Series, texts: pl.Series, decimals: int) -> tuple[pl.Series, int]:
    """Adds what lies beyond microseconds. Nanoseconds in 64 bits would wrap in the year 2262."""
    if not texts.str.contains("[.,][0-9]{7}").any():
        return moments, 6
    digits = pl.lit(texts).str.extract("[.,]([0-9]{7,})")
    wide = pl.lit(moments).cast(pl.Int128)
    decimals = max(decimals, 6)
    exact = (
        pl.when(digits.is_null())
        .then(wide * 10 ** (decimals - 6))
        .otherwise(
            (pl.lit(moments) // 10**6).cast(pl.Int128) * 10**decimals
            + fraction_ticks(digits, decimals)
        )
    )
    return pl.select(exact).to_series(), decimals


def fraction_ticks(digits: pl.Expr, decimals: int) -> pl.Expr:
    return ("0." + digits.fill_null("0")).cast(pl.Decimal(38, decimals)).to_physical()
