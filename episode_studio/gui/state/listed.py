"""A run with what its table needs, all worked out in a worker."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

if TYPE_CHECKING:
    from episode_studio.run.running import Run


@dataclass(frozen=True, eq=False)
class Listed:
    run: Run
    values: dict[str, NDArray[Any]]  # by column, then by row of the findings

    @staticmethod
    def of(run: Run) -> Listed:
        # Each rule's delay takes a pass over the log; the tree times only those in view.
        slow = "delay" if run.name == "rules" else None
        names = [column.name for column in run.findings.columns if column.name != slow]
        return Listed(run, {name: run.findings.values(name) for name in names})
