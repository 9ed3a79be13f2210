"""Refuses, before any mining, the options that mining itself never sees together."""

from dataclasses import replace

from episode_studio.errors import InputError
from episode_studio.events.log import EventLog
from episode_studio.mining.plan import plan_search
from episode_studio.mining.selecting import check_quality, needs_chance
from episode_studio.mining.settings import Shape
from episode_studio.options.catalogue import THRESHOLDS
from episode_studio.saving.project import Project


def checked(project: Project, log: EventLog) -> Project:
    """The project, with the test against chance switched on if its quality needs it."""
    search, quality = project.search, project.quality
    if search.kind == "parallel":
        flags = [option.flag for option in THRESHOLDS.changed(quality)]
        flags += ["--rules"] * project.rules + ["--significant"] * quality.significant
        if flags:
            raise InputError(
                f"--parallel cannot be used with {' or '.join(flags)}: parallel episodes have no "
                "order, and so no indexes, rules or test against chance."
            )
    if project.rules and project.shape != Shape():
        raise InputError(
            "The --show options narrow a list of patterns, not of rules. "
            "Use --where, --starts-with or --ends-with."
        )
    check_quality(plan_search(log, search), quality)
    return replace(project, search=replace(search, chance=search.chance or needs_chance(quality)))
