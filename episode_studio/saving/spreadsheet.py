"""Delimited text that a spreadsheet reads as values, never as formulas."""

import polars as pl

# A leading apostrophe is itself guarded, so that removing one always gives the text back.
_NEEDS_GUARD = r"^(?:\s*[=+\-@＝＋－＠]|['\t\r])"
_NUMBER = r"^-[0-9]+(?:[.,][0-9]+)?$"


def delimited(table: pl.DataFrame, separator: str, *, header: bool) -> str:
    """The rows of a table, with an apostrophe before each text that could run as a formula."""
    text = pl.col(pl.String)
    is_risky = text.str.contains(_NEEDS_GUARD) & ~text.str.contains(_NUMBER)
    guarded = pl.when(is_risky).then("'" + text).otherwise(text).name.keep()
    return table.with_columns(guarded).write_csv(separator=separator, include_header=header)
