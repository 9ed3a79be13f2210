"""The data and the settings behind a run, for whoever reads its export later."""

from typing import TYPE_CHECKING, Any

from episode_studio import __version__
from episode_studio.analyses import ANALYSES
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import PREPARING
from episode_studio.model.kinds import method_of
from episode_studio.options import Option
from episode_studio.run.project import Project

if TYPE_CHECKING:  # `info` needs the facts of a log, and should not wait for the compiler
    from episode_studio.run.running import Run

Facts = list[tuple[str, str]]

_TITLES = {
    "k": "Largest gap, k",
    "min_fr": "Fewest occurrences, min_fr",
    "min_sup": "Fewest cases, min_sup",
    "max_size": "Most events in a pattern",
    "min_conf": "Lowest confidence, conf",
    "min_coh": "Lowest cohesion, coh",
    "min_conf_b": "Lowest backward confidence, conf_b",
    "any": "One threshold is enough",
    "where": "Condition",
    "maximal": "Maximal only",
    "closed": "Closed only",
    "significant": "Significant only",
    "starred": "Starred only",
    "chance": "Tested against chance",
    "sort": "Sorted by",
}
MADE_WITH = ("Made with", f"Episode Studio {__version__}")


def data_notices(project: Project, log: EventLog) -> list[str]:
    """What was done to the data on the way from its files to the prepared `log`."""
    if len(log) == len(project.log):
        return list(project.notices)
    change = f"{len(project.log):,} events were read; after preparing there are {len(log):,}."
    return [*project.notices, change]


def header_of(run: "Run") -> dict[str, Any]:
    """What stands beside the rows in JSON and Parquet. `parameters` are keywords of the API."""
    search = {"kind": run.project.search.kind} if run.findings.search is not None else {}
    values = PREPARING.changed(run.project.preparation) | _own_settings(run)
    return {
        "complete": run.findings.complete,
        **run.findings.totals(),
        "parameters": search | {"ties": run.log.ties} | {o.keyword: v for o, v in values.items()},
        "notices": [*run.findings.notices, *data_notices(run.project, run.log)],
    }


def data_facts(log: EventLog) -> Facts:
    zone = "" if log.clock.lacks else " UTC"
    suffix = zone if log.clock.is_date else f" {log.clock.unit or ''}".rstrip()
    first, last = (log.clock.time_text(tick) + suffix for tick in log.time_range)
    return [
        *(("File", file.name) for file in log.source.files),
        ("Events", f"{len(log):,}"),
        ("Event types", f"{len(log.label_names):,}"),
        ("Cases", f"{log.all_case_count:,}"),
        *([] if log.clock.is_order else [("First event", first), ("Last event", last)]),
        ("Events at the same time", log.ties.replace("row-order", "follow in row order")),
    ]


def preparation_facts(project: Project) -> Facts:
    return _facts(PREPARING.changed(project.preparation))


def setting_facts(run: "Run") -> Facts:
    search = run.findings.search
    aim = ANALYSES[run.name].title if search is None else method_of(search).description
    cut = "cut short, so others may be missing; every number given is true"
    return [
        ("Looking for", aim),
        *_facts(_own_settings(run)),
        ("Complete search", "yes" if run.findings.complete else f"no: {cut}"),
    ]


def _own_settings(run: "Run") -> dict[Option, Any]:
    from episode_studio.run.settings import keywords_of

    return keywords_of(run.project, run.name)


def _facts(values: dict[Option, Any]) -> Facts:
    return [
        (
            _TITLES.get(option.keyword, option.keyword.replace("_", " ").capitalize()),
            "yes" if value is True else text,
        )
        for option, value in values.items()
        for text in ([", ".join(value)] if option.takes_a_list else option.typed(value))
    ]
