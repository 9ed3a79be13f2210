"""A quick look at files by their first rows, for choosing how to read them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.clock import Clock
from episode_studio.job import Job
from episode_studio.reading.drafts import Draft, draft, first_rows
from episode_studio.reading.formats.table import Table
from episode_studio.reading.load import Loaded, load_drafts, time_column, times_of
from episode_studio.reading.options import ReadOptions

SHOWN_ROWS = 200


@dataclass(frozen=True, eq=False)
class FilePreview:
    """As much as could be worked out for one file before any error."""

    table: Table | None = None
    draft: Draft | None = None
    events: pl.DataFrame | None = None  # of the first rows: `time`, `event`, `case`, if known
    time_meaning: str = ""
    clock: Clock | None = None
    error: InputError | None = None


class Previewer:
    """Reads a file again only if the options that changed affect its table."""

    def __init__(self) -> None:
        self._tables: dict[str, tuple[ReadOptions, Table]] = {}

    def preview(self, path: str, options: ReadOptions, job: Job) -> FilePreview:
        table = None
        try:
            table = self._table(path, options, job)
            return preview_of(draft(path, table, options), job)
        except InputError as error:
            return FilePreview(table, error=error)

    def _table(self, path: str, options: ReadOptions, job: Job) -> Table:
        layout = ReadOptions(
            layout=options.layout,
            templates=options.templates,
            no_templates=options.no_templates,
            sheet=options.sheet,
            encoding=options.encoding,
            delimiter=options.delimiter,
            header_row=options.header_row,
        )
        if path not in self._tables or self._tables[path][0] != layout:
            self._tables[path] = layout, first_rows(path, options, job)
        return self._tables[path][1]


def preview_of(made: Draft, job: Job) -> FilePreview:
    first = replace(made, table=replace(made.table, frame=made.table.frame.head(SHOWN_ROWS)))
    roles = [role for role in ("event", "case") if getattr(made.options, role)]
    events = pl.DataFrame({role: first.names(role).cast(pl.String) for role in roles})
    if not made.options.time:
        return FilePreview(made.table, made, events)
    try:
        column = time_column(made)
    except InputError as error:
        return FilePreview(made.table, made, events, error=error)
    times = times_of([replace(column, cells=column.cells.head(SHOWN_ROWS))], job)
    texts = times.clock.time_texts(times.ticks * times.readable).set(
        pl.Series(~times.readable), None
    )
    return FilePreview(
        made.table, made, pl.DataFrame([texts, *events]), column.meaning, times.clock
    )


def load_for_review(drafts: Sequence[Draft], job: Job, *, whole: bool) -> Loaded:
    """Loads past any bad rows, so that the user can see them and then agree or not."""
    lenient = [replace(each, options=replace(each.options, skip_bad_rows=True)) for each in drafts]
    if not whole:  # as if the files ended after their first rows
        lenient = [replace(each, table=replace(each.table, is_whole=True)) for each in lenient]
    loaded = load_drafts(lenient, job)
    skips = loaded.skipped is not None
    return replace(loaded, options=tuple(replace(o, skip_bad_rows=skips) for o in loaded.options))
