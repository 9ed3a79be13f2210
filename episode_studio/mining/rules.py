"""Rules from the prefix tree, generated with IMSR_PreTree's pruning."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from episode_studio.compiling import kernel
from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools, Bytes, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.filters.conditions import Condition, parse_condition
from episode_studio.mining.filters.quality import selected, with_both_counts
from episode_studio.mining.measures.independence import log_chances
from episode_studio.mining.result import Columns, Result
from episode_studio.mining.stable_order import stable_order
from episode_studio.mining.tree import ROOT, Tree, find_child
from episode_studio.model.pattern import Rule
from episode_studio.model.settings import Quality
from episode_studio.wording import setting

_RULES_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Rules:
    """Rule i says that the pattern of node pre[i] goes on to that of node whole[i]."""

    result: Result
    pre: Ints
    whole: Ints
    post: Ints  # the node of the steps that follow `pre`, or MISSING
    columns: Columns
    complete: bool
    notices: tuple[str, ...]
    visited: int  # the nodes whose confidence was worked out

    def __len__(self) -> int:
        return len(self.pre)

    def take(self, indexes: ArrayLike) -> "Rules":
        rows = np.asarray(indexes, np.int64)
        columns: Columns = {name: column[rows] for name, column in self.columns.items()}
        return replace(
            self, pre=self.pre[rows], whole=self.whole[rows], post=self.post[rows], columns=columns
        )

    def rule(self, index: int) -> Rule:
        cut = len(self.result.pattern(self.pre[index]).steps)
        return Rule(self.result.pattern(self.whole[index]), cut)

    def texts(self) -> tuple[pl.Series, pl.Series]:
        speller = self.result.speller
        return speller.texts(self.pre), speller.texts(self.whole, after=self.pre)

    def frame(self) -> pl.DataFrame:
        """A row for each rule, under the names that JSON uses."""
        speller = self.result.speller
        sides = {"pre": speller.lists(self.pre), "post": speller.lists(self.whole, after=self.pre)}
        return pl.DataFrame(sides | self.columns, nan_to_null=True)


def find_rules(result: Result, quality: Quality, job: Job | None = None) -> Rules:
    """The rules, most confident first.

    `quality.min_conf`, and `conf` and `lift` in its condition, read the rule's own columns. The
    rest of the quality selects the whole pattern.
    """
    if not result.has_rules:
        raise InputError("Parallel episodes have no rules: their counts can rise with size.")
    job = job or Job()
    job.report("Generating rules")
    tree, limit = result.tree, result.search.limit
    wholes = selected(result, quality, job, rules=True)
    columns_of = _RuleColumns(result, wholes, job)
    found, visited = np.empty((0, 3), np.int32), 0
    condition = condition_on_rules(result, quality)
    for some in [wholes] if condition is None else _in_batches(tree, wholes):
        most = limit + 1 if condition is None else int(tree.size[some].sum())
        batch, seen = generate_rules(tree, some, quality.min_conf or 0.0, most, job)
        if condition is not None:
            of_wholes: Columns = {name: each[batch[:, 1]] for name, each in result.columns.items()}
            batch = batch[condition.holds(with_both_counts(of_wholes | columns_of(batch)))]
        found, visited = np.concatenate([found, batch]) if len(found) else batch, visited + seen
        if len(found) > limit:
            break
    notices: tuple[str, ...] = ()
    if len(found) > limit:
        remedy = f"Raise {setting('min_conf')}."
        notices = (f"Incomplete: stopped at the limit of {limit:,} rules. {remedy}",)

    found = found[:limit]
    found = found.take(stable_order(tree.count[found[:, 1]], descends=True), axis=0)
    conf = tree.count[found[:, 1]] / tree.count[found[:, 0]]
    found = found.take(stable_order(conf, descends=True), axis=0)
    pre, whole, post = np.ascontiguousarray(found.T)
    complete = result.complete and not notices
    return Rules(result, pre, whole, post, columns_of(found), complete, notices, visited)


def condition_on_rules(result: Result, quality: Quality) -> Condition | None:
    """The quality's condition, if it can tell apart the rules that cut one pattern."""
    condition = parse_condition(quality.where) if quality.where else None
    own = set(result.resolved.method.rule_columns)
    return condition if condition is not None and condition.names & own else None


def _in_batches(tree: Tree, wholes: Bools) -> Iterator[Bools]:
    """The patterns in parts, so that rules which will fail a condition never fill the memory."""
    batch = np.cumsum(tree.size * wholes, dtype=np.int64) // _RULES_AT_ONCE
    return (wholes & (batch == number) for number in np.unique(batch[wholes]))


class _RuleColumns:
    """Works out the columns of rules that cut these patterns."""

    def __init__(self, result: Result, wholes: Bools, job: Job) -> None:
        self._result = result
        self._log_chances = None
        if result.search.kind == "sequences" and result.resolved.bounds_time:
            self._log_chances = log_chances(result.indexed, result.tree, wholes, job)

    def __call__(self, rules: Ints) -> Columns:
        result, (pre, whole, post) = self._result, rules.T
        counts = result.tree.count[whole]
        conf = counts / result.tree.count[pre]
        columns: Columns = {result.count_name: counts, "conf": conf}
        if self._log_chances is not None:
            columns["lift"] = conf * np.exp(self._log_chances[pre] - self._log_chances[whole])
        elif result.search.kind == "sequences":
            columns["lift"] = conf / (result.tree.counts_at(post) / result.log.all_case_count)
        return columns


def generate_rules(
    tree: Tree, wholes: Bools, min_conf: float, most: int, job: Job
) -> tuple[Ints, int]:
    """A row of nodes (pre, whole, post) for each rule, and the number of nodes visited."""
    found = np.empty((min(most, int(tree.size[wholes].sum(dtype=np.int64))), 3), np.int32)
    visited = np.zeros(1, np.int64)
    count = _generate(
        *(tree.item, tree.count, tree.child_starts, wholes, tree.with_ancestors(wholes), min_conf),
        *(np.empty((len(tree) + 1, 2), np.int32), found, visited, job.stop_flag),
    )
    job.check()
    return found[:count], int(visited[0])


@kernel
def _generate(
    items: Ints,
    counts: Ints,
    child_starts: Ints,
    wholes: Bools,
    leads_on: Bools,
    min_conf: float,
    stack: Ints,
    found: Ints,
    visited: Longs,
    stop: Bytes,
) -> int:
    """With each node as `pre`, walk the subtrees of its steps.

    Counts never rise downward, so the first node below min_conf ends its whole subtree.
    """
    made = 0
    for pre in range(len(items)):
        stack[0, 0], stack[0, 1] = pre, ROOT
        height = 1
        while height and not stop[0]:
            height -= 1
            node, post = stack[height, 0], stack[height, 1]
            for child in range(child_starts[node + 1], child_starts[node + 2]):
                if not leads_on[child] or (node == pre and items[child] & 1):
                    continue
                visited[0] += 1
                if counts[child] / counts[pre] < min_conf:
                    continue
                longer_post = find_child(items, child_starts, post, items[child])
                stack[height, 0], stack[height, 1] = child, longer_post
                height += 1
                if wholes[child]:
                    found[made, 0], found[made, 1], found[made, 2] = pre, child, longer_post
                    made += 1
                    if made == len(found):
                        return made
    return made
