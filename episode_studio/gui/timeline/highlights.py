"""What the selection asks to have drawn, and the place among it that was stepped to."""

import numpy as np

from episode_studio.gui.state.selection import Selection
from episode_studio.gui.timeline.links import Stop
from episode_studio.gui.timeline.scene import Highlight


def highlights_of(selection: Selection) -> tuple[Highlight, ...]:
    """The occurrences of each selected finding, then the two kinds of exception to a rule."""
    highlights = [
        Highlight(
            each.name, each.labels, each.occurrences, n if each.colour is None else each.colour
        )
        for n, each in enumerate(selection.items)
    ]
    if selection.rule is not None and selection.first is not None:
        labels, exceptions = selection.rule.pre.labels, selection.first.exceptions
        highlights += [
            Highlight("not followed", labels, exceptions["not_followed"], "danger"),
            Highlight("follower already counted", labels, exceptions["already_counted"], "good"),
        ]
    return tuple(each for each in highlights if isinstance(each.look, int) or len(each.occurrences))


def stop_of(selection: Selection, highlights: tuple[Highlight, ...]) -> Stop | None:
    highlight = next((each for each in highlights if each.occurrences is selection.stops), None)
    if highlight is None or selection.current is None or selection.first is None:
        return None
    events = np.sort(highlight.occurrences[selection.current])
    if selection.rule is None or selection.stepping == "occurrences":
        return Stop(highlight, events)
    post = selection.rule.post
    ending = "did not follow" if selection.stepping == "not_followed" else "was already counted"
    return Stop(highlight, events, (selection.first.k or 0) * len(post.steps), f"{post} {ending}")
