"""The case of each row: from its columns, its file and its recording."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Ints
from episode_studio.events.source import are_small_numbers, coded_text
from episode_studio.reading.drafts import Draft, joined_names, with_rows
from episode_studio.reading.formats.recognising import path_of
from episode_studio.reading.problems import AmbiguousReading, Candidate
from episode_studio.reading.restarts import are_overlaid, is_relative, overlap, recordings, restarts
from episode_studio.reading.times.common_clock import Times
from episode_studio.wording import counted, setting


def agreeing_on_cases(drafts: Sequence[Draft]) -> list[Draft]:
    """A file without cases takes the column of another's. If it has none, a guess is given up."""
    shared = next((each.options.case for each in drafts if each.options.case), ())
    drafts = [_with_case_column(each, shared) for each in drafts]
    lacking = [each.name for each in drafts if not each.options.case]
    if not lacking or all(each.options.case_per_file for each in drafts):
        return list(drafts)
    for each in drafts:
        if each.options.case and "case" not in each.guessed_roles:
            raise InputError(
                f"{each.name} has cases, but {lacking[0]} has none. Name its column with "
                f"{setting('case')}, or do without cases with {setting('no_case', True)}."
            )
    return [replace(each, options=replace(each.options, case=(), no_case=True)) for each in drafts]


def _with_case_column(draft: Draft, names: tuple[str, ...]) -> Draft:
    if draft.options.case or not names or "case" not in draft.guessed_roles:
        return draft
    used = draft.options.time + draft.options.event
    free = {name.casefold(): name for name in draft.table.frame.columns if name not in used}
    if not all(name.casefold() in free for name in names):
        return draft
    case = tuple(free[name.casefold()] for name in names)
    return replace(draft, options=replace(draft.options, case=case, no_case=False))


def cases_of(drafts: Sequence[Draft], times: Times | None) -> pl.Series | None:
    """None if the whole log is one case."""
    if not any(
        o.case or o.case_per_file or o.case_per_restart for o in (d.options for d in drafts)
    ):
        return None
    first = drafts[0].options
    if len(drafts) == len(first.case) == 1 and not (first.case_per_file or first.case_per_restart):
        numbers = _as_numbers(drafts[0].table.frame[first.case[0]])
        if are_small_numbers(numbers):  # these are their own codes
            return numbers.cast(pl.Int32)
    cases, files = [], _file_names(drafts)
    for index, (each, rows) in enumerate(with_rows(drafts)):
        parts = _file_of_rows(each, files[index], len(drafts)) if each.options.case_per_file else []
        if each.options.case:
            parts.append(each.names("case"))
            if each.table.counts_cases and len(drafts) > 1 and not each.options.case_per_file:
                # The first sequence of one file is not the first sequence of another.
                parts[-1] = (f"{index + 1}:" + parts[-1].cast(pl.String)).cast(coded_text())
        if each.options.case_per_restart and times is not None:
            parts.append(_recording_of_rows(times, rows))
        cases.append(parts[0] if len(parts) == 1 else joined_names(parts or [each.names("case")]))
    joined = concatenated(cases)
    return joined.fill_null("") if joined.has_nulls() else joined


def _as_numbers(cells: pl.Series) -> pl.Series:
    """Text as whole numbers, if that loses nothing of it, as it would of `007` or `+7`."""
    if cells.dtype != pl.String or cells.head(16).cast(pl.Int32, strict=False).has_nulls():
        return cells
    is_padded = (cells < "1") & (cells != "0")
    return cells if is_padded.any() else cells.cast(pl.Int32, strict=False)


def concatenated(names: Sequence[pl.Series]) -> pl.Series:
    if len(names) == 1:
        return names[0]
    shared = coded_text()
    return pl.concat([each.cast(pl.String).cast(shared) for each in names])


def codes_of(names: pl.Series | None, count: int) -> Ints:
    if names is None:
        return np.zeros(count, np.int32)
    codes = names.to_physical()
    return ((codes + 1).fill_null(0) if codes.has_nulls() else codes).to_numpy().view(np.int32)


def check_clocks(
    drafts: Sequence[Draft], times: Times, cases: pl.Series | None, labels: pl.Series
) -> list[str]:
    """Asks before it lays recordings over each other. If the cases were given, it only says so."""
    if not is_relative(times) or times.clock.is_order:
        return []
    paths = [path for each in drafts if (path := path_of(each.source))]
    if len(set(paths)) < len(paths):  # a file that is named twice has one clock
        return []
    files = _overlapping_files(drafts, times)
    parts = recordings(times) if files is None else files
    if parts is None:
        return []
    case_codes = codes_of(cases, len(parts))
    if not are_overlaid(parts, case_codes, labels, times.ticks):
        is_merged = files is not None and cases is None
        return ["The files' times overlap, and were taken to be on one clock."] * is_merged
    what = counted(int(np.count_nonzero(np.bincount(parts + 1)[1:])), "recording")
    apart = "case_per_restart" if files is None else "case_per_file"
    if all("case" not in each.guessed_roles or getattr(each.given, apart) for each in drafts):
        return [f"Laid {what} over each other. {setting(apart, True)} keeps them apart."]
    if files is None:
        row = int(np.flatnonzero(np.diff(parts))[0]) + 1
        question = f"The clock starts again after row {row:,}, as if there were {what}."
    else:
        question = "The files' times overlap and have no date, as if each had its own clock."
    case = drafts[0].options.case
    pairs = pl.DataFrame([parts, case_codes]).n_unique()
    raise AmbiguousReading(
        question,
        [
            Candidate("Separate recordings", counted(pairs, "case"), {apart: True}),
            Candidate(
                "One clock",
                f"{counted(len(np.unique(case_codes)), 'case')}, with the recordings overlaid",
                {"case": case} if case else {"no_case": True},
            ),
        ],
    )


def _overlapping_files(drafts: Sequence[Draft], times: Times) -> Ints | None:
    """Each row's file, sheet or member of an archive, if the times of two of them overlap."""
    if len(drafts) == 1 and drafts[0].table.part_column is None:
        return None
    names = _file_names(drafts)
    own = (joined_names(_file_of_rows(*each, 2)) for each in zip(drafts, names, strict=True))
    files = codes_of(concatenated(list(own)), len(times.ticks))
    starts = np.flatnonzero(np.diff(files[times.readable], prepend=-1))
    return files if overlap(times.ticks[times.readable], starts) else None


def _file_names(drafts: Sequence[Draft]) -> list[str]:
    """Namesakes, such as the `events.tsv` of each subject, are told apart by their folders."""
    counts = Counter(each.name for each in drafts)
    names = [
        each.name
        if counts[each.name] == 1 or (path := path_of(each.source)) is None
        else f"{path.absolute().parent.name.encode(errors='replace').decode()}/{each.name}"
        for each in drafts
    ]
    if len(set(names)) == len(names):
        return names
    return [f"{name} {number}" for number, name in enumerate(names, 1)]


def _file_of_rows(draft: Draft, name: str, file_count: int) -> list[pl.Series]:
    table = draft.table
    files = pl.repeat(name, table.frame.height, dtype=coded_text(), eager=True)
    if table.part_column is None:
        return [files]
    return [files] * (file_count > 1) + [table.frame[table.part_column].cast(coded_text())]


def _recording_of_rows(times: Times, rows: slice) -> pl.Series:
    is_restart = np.zeros(rows.stop - rows.start, np.bool_)
    is_restart[times.readable[rows]] = restarts(times.ticks[rows][times.readable[rows]])
    numbers = pl.Series(np.cumsum(is_restart) + 1).cast(pl.String)
    return ("#" + numbers.str.zfill(len(numbers[-1]))).cast(coded_text())
