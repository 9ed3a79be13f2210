"""Finds the column that a user names."""

from collections.abc import Sequence
from difflib import get_close_matches

from episode_studio.errors import InputError
from episode_studio.wording import setting


def find_column(reference: str, names: Sequence[str]) -> str | None:
    """By name, by name in any letter case, by the end of its dotted path, or by number."""
    if reference in names:
        return reference
    wanted = " ".join(reference.split()).casefold()
    alike = [name for name in names if name.casefold() == wanted]
    alike = alike or [name for name in names if name.casefold().endswith(f".{wanted}")]
    if alike:
        return min(alike, key=lambda name: name.count("."))
    is_number = wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(names)
    return names[int(wanted) - 1] if is_number else None


def no_such_columns(missing: Sequence[tuple[str, str]], names: Sequence[str]) -> InputError:
    """`missing` holds each column as it was named, with its role."""
    close = [name for reference, _ in missing for name in get_close_matches(reference, names, 1)]
    hint = f" Did you mean {' and '.join(map(repr, close))}?" if close else ""
    which = ", nor ".join(f"{reference!r} ({setting(role)})" for reference, role in missing)
    return InputError(f"There is no column {which}.{hint} {the_columns(names)}")


def the_columns(names: Sequence[str]) -> str:
    return f"The columns are: {listed([name[:40] for name in names], 20)}."


def listed(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
