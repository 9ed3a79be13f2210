"""Where the open log came from, and the files that were opened lately."""

import json
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QSettings

from episode_studio.events.generator import Model
from episode_studio.gui.app.examples import EXAMPLES
from episode_studio.saving.checked_json import from_plain

_MOST_RECENT = 8


@dataclass(frozen=True)
class Origin:
    """Enough to open the same log again: files, a project, an example or a model."""

    paths: tuple[str, ...] = ()
    example: str | None = None
    model: Model | None = None

    @property
    def title(self) -> str:
        if self.paths:
            others = f" and {len(self.paths) - 1} more" if len(self.paths) > 1 else ""
            return Path(self.paths[0]).name + others
        return EXAMPLES[self.example].title if self.example in EXAMPLES else "Generated log"

    @property
    def stem(self) -> str:
        """The start of a name for a file that is made from this log."""
        return Path(self.paths[0]).stem if self.paths else self.title.lower().replace(" ", "-")


def recent() -> list[Origin]:
    """Newest first."""
    try:
        stored = json.loads(str(QSettings().value("recent", "[]")))
        groups = from_plain(tuple[tuple[str, ...], ...], stored, "recent")
    except ValueError:
        return []
    return [Origin(paths) for paths in groups if paths]


def remember(origin: Origin) -> None:
    if origin.paths:
        groups = [origin.paths, *(each.paths for each in recent() if each != origin)]
        QSettings().setValue("recent", json.dumps(groups[:_MOST_RECENT]))
