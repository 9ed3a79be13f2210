"""The data and the settings behind an export, for whoever reads it later."""

from typing import TYPE_CHECKING, Any

from episode_studio import __version__
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import PREPARING
from episode_studio.model.catalogue import run_options
from episode_studio.options import Option

if TYPE_CHECKING:  # `info` needs the facts of a log, and should not wait for the compiler
    from episode_studio.saving.listing import Listing

_KINDS = {
    "serial": "Serial episodes: events in a given order",
    "parallel": "Parallel episodes: events close together in any order",
    "sequences": "Sequential patterns, counted by the cases that hold them",
}
_NAMES = {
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
    "chance": "Tested against chance",
}


def parameters(listing: "Listing") -> dict[str, Any]:
    """The settings as keywords of the API."""
    return {"kind": listing.result.search.kind, "ties": listing.result.log.ties} | {
        option.keyword: value for option, value in _changed(listing).items()
    }


def data_facts(log: EventLog) -> list[tuple[str, str]]:
    zone = "" if log.clock.lacks else " UTC"
    suffix = zone if log.clock.is_date else f" {log.clock.unit or ''}".rstrip()
    first, last = (log.clock.time_text(tick) + suffix for tick in log.time_range)
    return [
        *(("File", file.name) for file in log.source.files),
        ("Events", f"{len(log):,}"),
        ("Event types", f"{len(log.label_names):,}"),
        ("Cases", f"{log.case_count:,}"),
        *([] if log.clock.is_order else [("First event", first), ("Last event", last)]),
        ("Events at the same time", log.ties.replace("row-order", "follow in row order")),
    ]


def setting_facts(listing: "Listing") -> list[tuple[str, str]]:
    facts = [("Looking for", _KINDS[listing.result.search.kind])]
    for option, value in _changed(listing).items():
        name = _NAMES.get(option.keyword, option.keyword.replace("_", " ").capitalize())
        facts += [(name, "yes" if value is True else text) for text in option.typed(value)]
    cut = "no: cut short, so others may be missing; every number given is true"
    facts.append(("Complete", "yes" if listing.complete else cut))
    return [*facts, ("Made with", f"Episode Studio {__version__}")]


def _changed(listing: "Listing") -> dict[Option, Any]:
    export = listing.export
    return PREPARING.changed(export.preparation) | run_options(
        listing.result.search, export.quality, export.shape, listing.noun == "rules"
    )
