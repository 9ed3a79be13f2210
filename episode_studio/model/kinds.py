"""The kinds of pattern and the ways of counting them: what each is called, and what it allows."""

from dataclasses import dataclass

from episode_studio.model.columns import COLUMNS
from episode_studio.model.settings import Search
from episode_studio.wording import setting


@dataclass(frozen=True)
class Method:
    """A kind of pattern, counted in one way."""

    name: str
    title: str  # as it stands within a sentence
    description: str
    lacks: frozenset[str]  # keywords that do not apply, besides those that read a missing column
    noun: str = "episodes"
    labels_key: str = "events"
    count_name: str = "fr"
    threshold_name: str = "min_fr"
    default_max_size: int | None = 10
    needs_k: bool = True
    # The columns in which a rule has a value of its own, and not that of its whole pattern.
    rule_columns: tuple[str, ...] = ("conf",)


_SERIAL = "Serial episodes: events in a given order"
_OF_SEQUENCES = frozenset({"min_sup", "closed"})
_OF_ORDER = frozenset(
    {"rules", "min_gap", "starts_with", "ends_with", "show_starts_with", "show_ends_with"}
)

METHODS = {
    method.name: method
    for method in (
        Method("non-redundant", "non-redundant counting", _SERIAL, _OF_SEQUENCES | {"max_span"}),
        Method("non-overlapped", "non-overlapped counting", _SERIAL, _OF_SEQUENCES | {"max_span"}),
        Method("head", "head counting", _SERIAL, _OF_SEQUENCES, needs_k=False),
        Method(
            "parallel",
            "parallel episodes",
            "Parallel episodes: events close together in any order",
            _OF_SEQUENCES | _OF_ORDER | {"counting", "max_span"},
            default_max_size=5,
            rule_columns=(),
        ),
        Method(
            "sequences",
            "sequences over cases",
            "Sequential patterns, counted by the cases that hold them",
            frozenset({"min_fr", "counting"}),
            noun="patterns",
            labels_key="itemsets",
            count_name="sup",
            threshold_name="min_sup",
            default_max_size=None,
            needs_k=False,
            rule_columns=("conf", "lift"),
        ),
    )
}
# A condition may call the count by any of these names.
COUNT_NAMES = ("fr", "sup")
_COLUMN_READ_BY = {
    "min_conf": "conf",
    "min_coh": "coh",
    "min_conf_b": "conf_b",
    "significant": "p",
    "chance": "p",
}


def method_of(search: Search) -> Method:
    return METHODS[search.counting if search.kind == "serial" else search.kind]


def column_names(search: Search) -> tuple[str, ...]:
    """The columns that this search's patterns can have, in the order in which they are shown."""
    method = method_of(search).name
    return tuple(
        column.name
        for column in COLUMNS.values()
        if method in column.methods and (column.allows_min_gap or search.min_gap is None)
    )


def why_no_column(search: Search, name: str) -> str | None:
    """Why a condition cannot read this column of a search's patterns."""
    method = method_of(search)
    if name in column_names(search) or name in COUNT_NAMES:
        return None
    if name in method.rule_columns:
        return f"With {method.title}, only rules have a {name}."
    way = "a minimum gap" if method.name in COLUMNS[name].methods else method.title
    return f"There is no {name} with {way}."


def why_not(search: Search, keyword: str) -> str | None:
    """Why a setting does not apply to a search. The API refuses it, and the window hides it."""
    method = method_of(search)
    column = _COLUMN_READ_BY.get(keyword)
    if keyword not in method.lacks and column in (None, *column_names(search)):
        return None
    if column is not None and method.name in COLUMNS[column].methods:
        return f"There is no {column} with a minimum gap, so {setting(keyword)} does not apply."
    if keyword == "max_span" and search.kind == "serial":
        return f"For episodes, {setting(keyword)} applies only to {setting('counting', 'head')}."
    if search.kind == "parallel":
        return (
            f"{setting('parallel')} cannot be used with {setting(keyword)}. Parallel episodes have "
            "no order and one way of counting, and so no indexes, rules or test against chance."
        )
    if column is not None:
        what = "test against chance" if column == "p" else column
        return f"There is no {what} with {method.title}, so {setting(keyword)} does not apply."
    return f"{setting(keyword)} does not apply to {method.title}."
