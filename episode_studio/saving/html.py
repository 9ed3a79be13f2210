"""Tables as text cells, and the templates that set them in a report or a notebook."""

from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from episode_studio.model.columns import MISSING, number_text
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


def text_table(table: pl.DataFrame, most: int) -> TextTable:
    rows = list(zip(*map(cell_texts, table.head(most)), strict=True))
    headings = [name.replace("_", " ").capitalize() for name in table.columns]
    is_text = [not kind.is_numeric() for kind in table.dtypes]
    return TextTable(headings, is_text, rows, table.height, [False] * len(rows))


def rows_table(run: "Run", most: int) -> TextTable:
    """The first listed rows, each under its title and with its declared columns."""
    findings, table = run.findings, run.table(slice(most), flat=True)
    titles = findings.titles(run.rows[:most])
    if "name" in table.columns:
        titles = (table["name"] + ": ").fill_null("") + titles
    if "starred" in table.columns:
        titles = table["starred"].replace_strict({True: "★ ", False: ""}) + titles
    columns = [titles, *(each.texts(table, findings.log.clock) for each in findings.columns)]
    p = table["p"].fill_null(0) if "p" in table.columns else pl.zeros(table.height, eager=True)
    return TextTable(
        [findings.row_name.capitalize(), *(each.name for each in findings.columns)],
        [True, *[False] * len(findings.columns)],
        list(zip(*columns, strict=True)),
        len(run),
        (p > SIGNIFICANCE_LEVEL).to_list(),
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
