"""Expands the wildcards that a Windows shell leaves to the program."""

import glob
import os


def expanded(paths: list[str]) -> list[str]:
    """A name that is a file's own, or that matches nothing, stays as it is."""
    return [match for path in paths for match in _matches(path) or [path]]


def _matches(path: str) -> list[str]:
    if os.path.lexists(path) or not {"*", "?"} & set(path):
        return []
    return sorted(glob.glob(path.replace("[", "[[]")))  # noqa: PTH207 (Path wants a relative one)
