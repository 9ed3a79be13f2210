"""Find the recurring patterns in a log of events.

import episode_studio as es

log = es.load("alarms.csv")
result = es.mine(log, k="30s", min_fr=20)
result.to_frame()
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from episode_studio.errors import InputError

if TYPE_CHECKING:
    from episode_studio.api.analyses import analyse, compare, find_links, predict, summarize
    from episode_studio.api.counts import Count, count
    from episode_studio.api.logs import Log, generate, load, prepare
    from episode_studio.api.mining import mine, mine_sequences, sweep
    from episode_studio.api.results import Found, SavedRun, open_project

__version__ = "0.2.0"
__all__ = [
    "Count",
    "Found",
    "InputError",
    "Log",
    "SavedRun",
    "analyse",
    "compare",
    "count",
    "find_links",
    "generate",
    "load",
    "mine",
    "mine_sequences",
    "open_project",
    "predict",
    "prepare",
    "summarize",
    "sweep",
]
_HOMES = {
    "counts": ("Count", "count"),
    "logs": ("Log", "generate", "load", "prepare"),
    "analyses": ("analyse", "compare", "find_links", "predict", "summarize"),
    "mining": ("mine", "mine_sequences", "sweep"),
    "results": ("Found", "SavedRun", "open_project"),
}


def __getattr__(name: str) -> Any:
    # On first use, so that the window and `--help` do not wait for the compiler to be imported.
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"episode_studio.api.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
