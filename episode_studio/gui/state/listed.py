"""A run with what its table needs, all worked out in a worker."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

if TYPE_CHECKING:
    from episode_studio.run.project import Project
    from episode_studio.run.running import Run


@dataclass(frozen=True, eq=False)
class Listed:
    run: Run
    values: dict[str, NDArray[Any]]  # by column, then by row of the findings
    places: NDArray[Any] | None = None  # by row, its index into `values`, if that is another

    @staticmethod
    def of(run: Run) -> Listed:
        from episode_studio.analyses.episodes import Episodes  # not loaded at start-up

        if isinstance(run.findings, Episodes):  # saves copying millions of values
            return Listed(run, run.findings.result.columns, run.findings.nodes)
        # Each rule's delay takes a pass over the log; the tree times only those in view.
        slow = "delay" if run.name == "rules" else None
        names = [column.name for column in run.findings.columns if column.name != slow]
        return Listed(run, {name: run.findings.values(name) for name in names})


def order_of(project: Project, analysis: str) -> tuple[object, ...]:
    """All that the order of an analysis's rows depends on."""
    sort = project.listing(analysis).sort or ""
    return sort, sort.startswith("starred") and project.marks.stars


def as_listed_in(project: Project, run: Run) -> Run:
    """The same rows, with the project's marks and heading and in its order."""
    marked = replace(run.project, marks=project.marks, heading=project.heading)
    return replace(run, project=marked).sorted_by(project.listing(run.name).sort)
