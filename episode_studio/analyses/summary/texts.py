"""A motif in short notation, and in plain words."""

import numpy as np

from episode_studio.analyses.summary.motif import Motif
from episode_studio.model.columns import percent_text
from episode_studio.model.pattern import label_text
from episode_studio.wording import all_of, counted

_MOST_LABELS_SPOKEN = 8


def title(motif: Motif) -> str:
    """Such as `A → {B, C (60%)} → D (×4)`."""
    labels = [
        label_text(name) + (f" ({remark})" if remark else "")
        for name, remark in zip(motif.names, motif.remarks, strict=True)
    ]
    steps = motif.by_step(labels)
    return " → ".join(step[0] if len(step) == 1 else "{" + ", ".join(step) + "}" for step in steps)


def sentence(motif: Motif) -> str:
    log, events = motif.log, len(motif.occurrences.events)
    size = f"{counted(events, 'event')}, {percent_text(events / len(log))} of the log"
    span = log.clock.duration_text(motif.typical_span)
    lasting = "" if log.clock.is_order or motif.typical_span == 0 else f", typically over {span}"
    if motif.is_burst:
        return (
            f"Outside other motifs, {motif.names[0]} comes in {counted(len(motif), 'burst')} of "
            f"{motif.repeats[0]:,.1f} events on average{lasting}. They hold {size}."
        )
    hold = "holds" if len(motif) == 1 else "hold"
    often = f"Its {counted(len(motif), 'occurrence')} {hold} {size}."
    complete = np.count_nonzero((motif.firsts >= 0).all(axis=1))
    if complete < len(motif):
        some = f"{complete:,}" if complete else "none"
        often += f" Every label is there in {some} of the {len(motif):,}."
    spoken = [
        f"{name} (in {percent_text(share)})" if is_optional else name
        for name, share, is_optional in zip(
            motif.names, motif.shares, motif.is_optional, strict=True
        )
    ]
    steps = motif.by_step(spoken)
    if len(motif.labels) > _MOST_LABELS_SPOKEN:
        way = "together" if len(steps) == 1 else f"in {len(steps)} steps"
        return f"In this motif, {len(motif.labels)} labels come {way}{lasting}. {often}"
    if len(steps) == 1:
        return f"In this motif, {all_of(steps[0])} come together{lasting}. {often}"
    later = [
        all_of(step) + (text and (f" about {text} later" if delay else " typically at once"))
        for step, delay, text in zip(steps[1:], motif.delays, motif.delay_texts, strict=True)
    ]
    verb = "is" if len(steps[0]) == 1 else "are"
    return f"In this motif, {all_of(steps[0])} {verb} followed by {', then '.join(later)}. {often}"
