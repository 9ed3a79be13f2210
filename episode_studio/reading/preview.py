"""A quick look at files by their first rows, for choosing how to read them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.clock import Clock
from episode_studio.job import Job
from episode_studio.reading.drafts import Draft, drafts_of, table_of, with_all_rows
from episode_studio.reading.flags import READING
from episode_studio.reading.formats.table import Table
from episode_studio.reading.load import Loaded, load_drafts, time_column
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.times.zones import times_of

SHOWN_ROWS = 200
# The options that decide a file's rows and columns, whatever their roles.
TABLE_OPTIONS = READING.only("layout", "sheet", "encoding", "delimiter", "header_row")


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
        self._tables: dict[tuple[object, ...], Table] = {}

    def previews(
        self, paths: Sequence[str], options: Sequence[ReadOptions], job: Job, *, whole: bool = False
    ) -> list[FilePreview]:
        keys: list[tuple[object, ...]] = [
            (path, *TABLE_OPTIONS.changed(given).items())
            for path, given in zip(paths, options, strict=True)
        ]
        self._tables = known = {key: self._tables[key] for key in keys if key in self._tables}
        errors = {}
        for key, path, given in zip(keys, paths, options, strict=True):
            try:
                known[key] = known.get(key) or table_of(path, given, job, whole=False)
            except InputError as error:
                errors[key] = error
        try:
            if not errors:
                drafts = drafts_of(paths, [known[key] for key in keys], options)
                drafts = with_all_rows(drafts, job) if whole else drafts
                known.update(zip(keys, (each.table for each in drafts), strict=True))
                return [_preview_of(each, job) for each in drafts]
        except InputError as error:
            errors = dict.fromkeys(keys, error)
        return [FilePreview(known.get(key), error=errors.get(key)) for key in keys]


def load_for_review(drafts: Sequence[Draft], job: Job) -> Loaded:
    """Loads the rows that the drafts have, past any bad ones, for the user to agree or not."""
    lenient = [replace(each, options=replace(each.options, skip_bad_rows=True)) for each in drafts]
    loaded = load_drafts(lenient, job)
    skips = loaded.skipped is not None
    return replace(loaded, options=tuple(replace(o, skip_bad_rows=skips) for o in loaded.options))


def _preview_of(draft: Draft, job: Job) -> FilePreview:
    first = replace(draft, table=replace(draft.table, frame=draft.table.frame.head(SHOWN_ROWS)))
    roles = [role for role in ("event", "case", "state") if getattr(draft.options, role)]
    events = pl.DataFrame({role: first.names(role).cast(pl.String) for role in roles})
    events = events.with_columns(pl.col("^case$").fill_null(""))  # a row needs no case
    preview = FilePreview(draft.table, draft, events, error=draft.question)
    if not draft.options.time:
        return preview
    try:
        column = time_column(draft)
        times = times_of([replace(column, cells=column.cells.head(SHOWN_ROWS))], job)
    except InputError as error:
        return replace(preview, error=draft.question or error)
    texts = times.clock.time_texts(times.ticks * times.readable)
    events = pl.DataFrame([texts.set(pl.Series(~times.readable), None), *events])
    return replace(preview, events=events, time_meaning=column.meaning, clock=times.clock)
