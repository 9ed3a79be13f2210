"""What differs between two sides of a log, beyond chance and beyond each side's size."""

from dataclasses import replace

from episode_studio.analyses.base import Analysis, Inputs
from episode_studio.analyses.comparison.findings import Comparison
from episode_studio.analyses.comparison.folding import fold
from episode_studio.analyses.comparison.parameters import OPTIONS, ComparisonParameters
from episode_studio.analyses.comparison.searching import doubtful_labels, find_differences
from episode_studio.analyses.comparison.sides import find_sides
from episode_studio.analyses.comparison.tallies import Pool
from episode_studio.job import Job
from episode_studio.mining.suggestion.suggest import suggest_k
from episode_studio.model.settings import Search

_PATHWAY_EVENTS = 50  # in a mean case, up to which order alone is worth a search


def compare(inputs: Inputs, parameters: ComparisonParameters, job: Job) -> Comparison:
    job.report("Dividing the log")
    sides = find_sides(inputs, parameters, job)
    job.check()
    pool = Pool(sides, job)
    suggested = suggest_k(pool.log, Search(k=parameters.k), job).search.k
    gap = pool.log.clock.ticks_in(suggested or "0", "The largest gap, k,")
    are_pathways = sides.size == "cases" and len(pool.log) <= _PATHWAY_EVENTS * pool.log.case_count
    gaps: list[int | None] = [None, gap] if parameters.k is None and are_pathways else [gap]
    differences = find_differences(pool, gaps, job)
    job.report("Gathering the variants")
    rows, beyond = fold(pool, differences, gap, job)
    notices = list(sides.notices)
    if beyond:
        notices.append(f"Only the clearest are listed; {beyond:,} more differ too.")
    elif doubtful := doubtful_labels(pool, rows):
        counts = ", ".join(
            "{} ({:,.0f} against {:,.0f})".format(
                pool.log.label_names[each.labels[0]], *each.counts
            )
            for each in doubtful
        )
        causes = "chance or the cases' lengths" if sides.is_first_cut_short else "chance"
        notices.append(f"Uneven, but {causes} could explain it: {counts}.")
    if len(gaps) > 1:
        notices.append(f"Patterns were tried with gaps up to {suggested}, and with any gap.")
    elif parameters.k is None:
        notices.append(f"Suggested k = {suggested}.")
        parameters = replace(parameters, k=suggested)
    return Comparison(pool, rows, parameters, tuple(notices))


ANALYSIS = Analysis(OPTIONS, compare)
