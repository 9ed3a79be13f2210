"""Logs whose truth is known, and what the test against chance makes of them."""

from episode_studio.events.generator import Model, generate
from episode_studio.mining.filters.quality import select
from episode_studio.mining.mine import mine
from episode_studio.model.settings import Quality, Search

CHAINS = {tuple("LMN"), tuple("EFGH")}


def significant(log, **search):
    result = mine(log, Search(**search), significant=True)
    return {result.pattern(node).labels for node in select(result, Quality(significant=True))}


def raises_an_alarm(log, **search):
    """Whether any episode of two different labels is significant."""
    return any(len(set(labels)) > 1 for labels in significant(log, **search))


def on_the_example(seeds, **search):
    """For how many seeds both chains are significant, and the share that holds other labels."""
    found = [significant(generate(Model(seed=seed)), **search) for seed in seeds]
    episodes = [labels for each in found for labels in each]
    strays = sum(not set(labels) <= set("LMNEFGH") for labels in episodes)
    return sum(each >= CHAINS for each in found), strays / len(episodes)
