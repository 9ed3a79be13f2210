"""What sets off what: the links between labels that no other link explains."""

from episode_studio.analyses.base import Analysis, Inputs
from episode_studio.analyses.links.findings import OPTIONS, LinkParameters, Links
from episode_studio.analyses.links.search import search_links
from episode_studio.analyses.links.series import Series
from episode_studio.job import Job
from episode_studio.mining.plan import usable_cores
from episode_studio.model.catalogue import SEARCH


def find_links(inputs: Inputs, parameters: LinkParameters, job: Job) -> Links:
    log = inputs.log
    parameters.asked_pairs(log)  # a mistyped label is refused before the work, not after it
    job.report("Looking for bursts and timers")
    threads = inputs.search.threads or usable_cores()
    return Links(log, search_links(Series.of(log, job), threads, job), parameters)


ANALYSIS = Analysis(OPTIONS, find_links, shares=(SEARCH.only("threads"),))
