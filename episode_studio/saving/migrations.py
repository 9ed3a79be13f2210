"""Brings the JSON document of an older project up to the present format."""

from typing import Any

_TABS_OF_FORMAT_1 = ("episodes", "rules", "map", "sweep", "ask")
_SORT_KEYS_OF_FORMAT_1 = {"item": "pattern", "star": "starred"}


def from_format_1(document: dict[str, Any]) -> None:
    """What does not have the expected shape is left for the checks that follow."""
    match document:
        case {"settings": {"read_options": list(read_options), "view": dict(view)} as settings}:
            for options in read_options:
                if isinstance(options, dict):
                    _read_as_format_1_did(options)
            settings["analyses"] = {"episodes": _sort_of(view.get("table"))}
            if order := _sort_of(view.get("rules")):
                settings["analyses"]["rules"] = order
            if view.get("tab") in range(len(_TABS_OF_FORMAT_1)):
                view["tab"] = _TABS_OF_FORMAT_1[int(view["tab"])]


def _read_as_format_1_did(options: dict[str, Any]) -> None:
    """Such a project's files were read without the guesses that are now made."""
    options["sheet"] = [] if options.get("sheet") is None else [options["sheet"]]
    options.setdefault("ties", "simultaneous")
    options |= {"no_case": not options.get("case"), "no_end": True, "no_state": True}


def _sort_of(table_view: object) -> dict[str, str]:
    match table_view:
        case {"order": [str(column), bool(descending)]}:
            key = _SORT_KEYS_OF_FORMAT_1.get(column, column)
            return {"sort": f"{key}:{'desc' if descending else 'asc'}"}
    return {}
