"""The other analyses of a project, for a report that holds all that was looked at."""

from episode_studio.analyses import ANALYSES
from episode_studio.analyses.episodes import Mined
from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.run.running import Run, run


def other_runs(main: Run, job: Job) -> tuple[list[Run], list[str]]:
    """The runs, and a sentence for each analysis that could not be run."""
    result = main.findings.result if isinstance(main.findings, Mined) else None
    runs, refusals = [], []
    for name, entry in ANALYSES.items():
        if name in main.project.analyses and name != main.name:
            try:
                runs.append(run(main.project, name, main.log, job, result=result))
            except InputError as error:
                refusals.append(f"{entry.title} is left out of the report. {error}")
                continue
            if isinstance(findings := runs[-1].findings, Mined):
                result = findings.result
    return runs, refusals
