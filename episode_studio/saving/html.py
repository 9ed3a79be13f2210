"""Tables as text cells, and the templates that set them in a report or a notebook."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from episode_studio.drawing.titles import compact
from episode_studio.events.clock import Clock
from episode_studio.model.columns import MISSING, Column, number_text
from episode_studio.model.settings import SIGNIFICANCE_LEVEL
from episode_studio.resource_files import RESOURCES

if TYPE_CHECKING:
    import jinja2

    from episode_studio.run.running import Run


class TextTable(NamedTuple):
    headings: list[str]
    is_text: list[bool]  # by column; the others hold numbers
    rows: list[tuple[str, ...]]
    height: int  # with the rows that were left out
    is_weak: list[bool]  # by row: at chance level
    declared: Sequence[Column]  # the columns whose meaning can be given


def render(template: str, **values: Any) -> str:
    """Every value is escaped unless it is `Markup`."""
    return _environment().get_template(template).render(**values)


def cell_texts(column: pl.Series) -> pl.Series:
    """For a column that has no declared form."""
    if column.dtype == pl.Boolean:
        return column.replace_strict({True: "yes", False: "no"}, return_dtype=pl.String)
    if column.dtype.is_float():
        texts = {value: number_text(value) for value in column.drop_nans().drop_nulls().unique()}
        return column.replace_strict(texts, default=MISSING, return_dtype=pl.String)
    return column.cast(pl.String).fill_null(MISSING if column.dtype.is_numeric() else "")


def written(table: pl.DataFrame, columns: Sequence[Column], clock: Clock) -> pl.DataFrame:
    """The table with its declared columns as text."""
    present = (column for column in columns if column.name in table.columns)
    return table.with_columns(column.texts(table, clock) for column in present)


def marked_titles(table: pl.DataFrame, titles: pl.Series) -> pl.Series:
    """The titles of some listed rows, after the star and the name that each has in their table."""
    if "name" in table.columns:
        titles = (table["name"] + ": ").fill_null("") + titles
    if "starred" in table.columns:
        stars = table["starred"].replace_strict({True: "★ ", False: ""}, return_dtype=pl.String)
        titles = stars + titles
    return titles


def short_titles(run: "Run", places: slice) -> pl.Series:
    return pl.Series(map(compact, run.findings.titles(run.rows[places])), dtype=pl.String)


def text_table(
    table: pl.DataFrame, most: int, clock: Clock, columns: Sequence[Column] = ()
) -> TextTable:
    titles = {column.name: column.title for column in columns}
    return TextTable(
        [titles.get(name) or name.replace("_", " ").capitalize() for name in table.columns],
        [not column.dtype.is_numeric() for column in table],
        list(zip(*map(cell_texts, written(table.head(most), columns, clock)), strict=True)),
        table.height,
        [False] * min(most, table.height),
        [column for column in columns if column.name in table.columns],
    )


def rows_table(run: "Run", most: int) -> TextTable:
    """The first listed rows, each under its title and with its declared columns."""
    findings, table = run.findings, run.table(slice(most), flat=True)
    titles = marked_titles(table, short_titles(run, slice(most))).alias(findings.row_name)
    shown = table.select(
        titles, *findings.word_columns, *(column.name for column in findings.columns)
    )
    p = table["p"].fill_null(0) if "p" in table.columns else pl.zeros(table.height, eager=True)
    return text_table(shown, most, findings.log.clock, findings.columns)._replace(
        height=len(run), is_weak=(p > SIGNIFICANCE_LEVEL).to_list()
    )


@cache
def _environment() -> "jinja2.Environment":
    import jinja2

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
