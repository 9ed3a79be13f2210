"""The questions that can be put to a log. Each is one module or package, and one entry here."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from episode_studio.analyses.base import Analysis


@dataclass(frozen=True)
class Entry:
    """What is known of an analysis without importing it, which would import the compiler."""

    name: str  # its command, its tab, and its key in a project
    title: str
    purpose: str  # follows its command in the help
    module: str  # holds its `ANALYSIS`
    function: str | None = None  # of the API, if it has one besides `es.analyse`

    @property
    def analysis(self) -> "Analysis[Any]":
        analysis: Analysis[Any] = import_module(f"{__name__}.{self.module}").ANALYSIS
        return analysis


# In the order of the help and of a report.
ANALYSES = {
    entry.name: entry
    for entry in (
        Entry(
            "summary",
            "Summary",
            "describe a log by a few motifs, with no settings",
            "summary.findings",
            "summarize",
        ),
        Entry(
            "links",
            "Links",
            "find which labels set off which, and the root causes",
            "links",
            "find_links",
        ),
        Entry(
            "predict",
            "Prediction",
            "find the rules that warn of an event, and score them on later data",
            "prediction",
            "predict",
        ),
        Entry(
            "compare",
            "Comparison",
            "find what differs between two groups, periods or files",
            "comparison",
            "compare",
        ),
        Entry("episodes", "Episodes", "find the episodes that recur in a log", "episodes"),
        Entry("rules", "Rules", "list what follows once a pattern has begun", "rules"),
        Entry(
            "sweep",
            "Sweep",
            "compare the numbers of patterns at several largest gaps",
            "sweep",
            "sweep",
        ),
    )
}
MINED = ("episodes", "rules")  # listed by the commands `mine` and `sequences`, not by their own
