"""What the selection asks to have drawn, and the place among it that was stepped to."""

from episode_studio.gui.state import State
from episode_studio.gui.timeline.links import Stop
from episode_studio.gui.timeline.scene import Highlight


def highlights_of(state: State) -> tuple[Highlight, ...]:
    """The occurrences of each selected pattern, then the two kinds of exception to a rule."""
    rule, exceptions = state.rule, state.exceptions
    highlights = [
        Highlight(str(rule if rule and not number else pattern), pattern.labels, found, number)
        for number, (pattern, found) in enumerate(
            zip(state.selection, state.occurrences, strict=False)
        )
    ]
    if rule is not None and exceptions is not None:
        labels = rule.pre.labels
        highlights += [
            Highlight("not followed", labels, exceptions.not_followed, "danger"),
            Highlight("follower already counted", labels, exceptions.already_counted, "good"),
        ]
    return tuple(each for each in highlights if isinstance(each.look, int) or len(each.occurrences))


def stop_of(state: State, highlights: tuple[Highlight, ...]) -> Stop | None:
    highlight = next((each for each in highlights if each.occurrences is state.stops), None)
    if highlight is None or state.current is None or state.result is None:
        return None
    events = highlight.occurrences[state.current]
    if state.rule is None or state.stepping == "occurrences":
        return Stop(highlight, events)
    post = state.rule.post
    ending = "did not follow" if state.stepping == "not_followed" else "was already counted"
    return Stop(highlight, events, (state.result.plan.k or 0) * len(post.steps), f"{post} {ending}")
