"""The views of what was found, in a tab for each question."""
# ruff: noqa: E501 (a view reads best on one line)

from dataclasses import dataclass


@dataclass(frozen=True)
class ViewEntry:
    """What is known of a view without importing it."""

    name: str  # as a project saves it
    tab: str  # views with the same tab share it
    title: str
    tip: str
    keys: str
    maker: str  # its module in this package, and its class

    @property
    def menu_text(self) -> str:
        return self.tab if self.title == "Table" else self.title


# fmt: off
VIEWS = (
    ViewEntry("summary", "Summary", "Summary", "A few motifs that explain the log", "Ctrl+1", "summary.tab:SummaryTab"),
    ViewEntry("episodes", "Episodes", "Table", "Every frequent pattern", "Ctrl+2", "episodes.table:PatternTable"),
    ViewEntry("map", "Episodes", "Map", "The patterns plotted by two columns", "Ctrl+Shift+M", "episodes.map_view:MapView"),
    ViewEntry("sweep", "Episodes", "Sweep", "How the number of patterns depends on k", "Ctrl+Shift+K", "episodes.sweep_view:SweepView"),
    ViewEntry("ask", "Episodes", "Ask", "Count any pattern, frequent or not", "Ctrl+K", "episodes.ask_view:AskView"),
    ViewEntry("rules", "Rules", "Rules", "What follows an event, or what leads to it", "Ctrl+3", "rules.view:RuleView"),
    ViewEntry("links", "Links", "Links", "What sets off what, from roots to effects", "Ctrl+4", "links.view:LinksTab"),
    ViewEntry("predict", "Predict", "Predict", "What warns of an event, scored on the later part of the log", "Ctrl+5", "prediction.view:PredictionTab"),
    ViewEntry("compare", "Compare", "Compare", "What differs between two groups, periods or files", "Ctrl+6", "comparison.view:ComparisonTab"),
)
# fmt: on
