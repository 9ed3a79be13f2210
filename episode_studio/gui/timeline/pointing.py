"""Points at events with the keys, as the mouse does by hovering."""

import numpy as np

from episode_studio.events.arrays import Ints
from episode_studio.gui.timeline.canvas import Canvas
from episode_studio.gui.timeline.frame import Frame


def point_along(canvas: Canvas, by: int) -> None:
    """At the next or the previous time in the lane."""
    if (frame := canvas.frame()) is None or (events := canvas.pointed_at) is None:
        _begin(canvas)
        return
    log, index = frame.scene.log, frame.scene.events.index
    label = int(log.labels[events[0]])
    lane = index.lane(label)
    place = lane.searchsorted(log.times[events[0]]) + (len(events) if by > 0 else -1)
    if 0 <= place < len(lane):
        _go(canvas, frame, index.at(label, lane[place]))


def point_across(canvas: Canvas, by: int) -> None:
    """At the nearest event of the next or the previous lane that has any."""
    if (frame := canvas.frame()) is None or (events := canvas.pointed_at) is None:
        _begin(canvas)
        return
    log, index, labels = frame.scene.log, frame.scene.events.index, frame.lanes.labels[::by]
    beyond = labels[np.argmax(labels == log.labels[events[0]]) + 1 :]
    share = frame.viewport.share(int(log.times[events[0]]))
    for label in beyond[index.counts[beyond] > 0][:1].tolist():
        _go(canvas, frame, index.nearest(label, frame.viewport, share, np.inf))


def _begin(canvas: Canvas) -> None:
    """At the occurrence that was stepped to, or else in the middle of the first lane on show."""
    if (frame := canvas.frame()) is None:
        return
    log, index = frame.scene.log, frame.scene.events.index
    if canvas.stop is not None and frame.row_of(log.labels[canvas.stop.events[0]]) is not None:
        first = canvas.stop.events[0]
        _go(canvas, frame, index.at(log.labels[first], log.times[first]))
        return
    for label in frame.labels[index.counts[frame.labels] > 0][:1].tolist():
        _go(canvas, frame, index.nearest(label, frame.viewport, 0.5, np.inf))


def _go(canvas: Canvas, frame: Frame, events: Ints) -> None:
    label, tick = frame.scene.log.labels[events[0]], int(frame.scene.log.times[events[0]])
    if not 0 <= canvas.viewport.share(tick) <= 1:
        canvas.move_to(canvas.viewport.centred(tick))
    if frame.row_of(label) is None:
        canvas.scroll_to(int(np.argmax(frame.lanes.labels == label)) - len(frame.labels) // 2)
    canvas.setFocus()
    canvas.point_at(events)
