"""The questions beyond the list of frequent episodes."""

from typing import Any

from episode_studio.api.keywords import Source
from episode_studio.api.logs import Log
from episode_studio.api.mining import fresh
from episode_studio.api.results import Found


def analyse(name: str, log: Log | Source, **keywords: Any) -> Found:
    """Run any analysis by the name of its command, such as "sweep", with its flags as keywords."""
    return fresh(log, name, keywords)
