"""What the test against chance made of an episode, in plain words."""

import math
from collections.abc import Mapping

from episode_studio.model.columns import p_text
from episode_studio.model.settings import SIGNIFICANCE_LEVEL


def against_chance(values: Mapping[str, float]) -> str:
    """`values` are the episode's columns. Empty if it was not tested or never occurs."""
    p = values.get("p", math.nan)
    if math.isnan(p) or values["fr"] == 0:
        return ""
    expected, lift = values["expected"], f"{values['lift']:,.12g}"
    if expected == 0:
        comparison = f"It never occurred in the random copies of the log (lift above {lift})"
    else:
        comparison = f"Random copies of the log hold about {expected:,.12g} (lift {lift})"
    if p <= SIGNIFICANCE_LEVEL:
        verdict = "significant"
    else:
        verdict = "not every step is beyond chance" if values["size"] > 2 else "not significant"
    level = "p < 0.001" if p < 0.001 else f"p = {p_text(p)}"
    return f"{comparison}; {verdict} ({level})."
