"""The settings of a prediction."""

from dataclasses import dataclass

from episode_studio.options import Group


@dataclass(frozen=True)
class PredictionParameters:
    target: tuple[str, ...] = ()
    horizon: str | None = None  # None: suggested
    split: str = "70%"


OPTIONS = Group.of(
    "predicting",
    PredictionParameters,
    target=("LABEL", "the event to be warned of; repeat for more"),
    horizon=("GAP", "an alert is right if a target follows this soon (default: suggested)"),
    split=("TIME|P%", "rules are chosen before this point and scored after it (default: 70%)"),
)
