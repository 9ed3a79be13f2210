"""What sets off what: the links between labels that no other link explains.

`search` leads through the steps: `screening` names each label's candidates, `terms` gives them a
shape, `direction` tests that, `causes` keeps those that the label's rate needs, `faint` adds weak
links with the help of the clear ones, and `pairs` says which event set off which. `findings` is
the result as the fronts see it.
"""

from episode_studio.analyses.base import Analysis, Inputs
from episode_studio.analyses.links.findings import OPTIONS, LinkParameters, Links
from episode_studio.analyses.links.search import search_links
from episode_studio.analyses.links.series import Series
from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.mining.resolved_search import MOST_THREADS, usable_cores
from episode_studio.wording import setting


def find_links(inputs: Inputs, parameters: LinkParameters, job: Job) -> Links:
    log, threads = inputs.log, parameters.threads
    if threads is None:
        threads = usable_cores()
    elif not 1 <= threads <= MOST_THREADS:
        raise InputError(f"{setting('threads')} must be from 1 to {MOST_THREADS}; got {threads}.")
    parameters.asked_pairs(log)  # a mistyped label is refused before the work, not after it
    job.report("Looking for bursts and timers")
    return Links(log, search_links(Series.of(log, job), threads, job), parameters)


ANALYSIS = Analysis(OPTIONS, find_links)
