"""The menu that sorts, pins and hides lanes."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from episode_studio.drawing.titles import shortened
from episode_studio.gui.timeline.canvas import Canvas
from episode_studio.gui.timeline.lanes import LaneChoice, Sort

SORTS: dict[Sort, str] = {
    "motif": "Sort by finding and step",
    "count": "Sort by number of events",
    "name": "Sort by name",
    "first": "Sort by first event",
}
_LONGEST_ENTRY = 90


def menu_text(text: str) -> str:
    """Users' text for a menu, where & would mark a key and a tab a shortcut."""
    return shortened(text, _LONGEST_ENTRY).replace("&", "&&").replace("\t", " ")


def fill_lane_menu(menu: QMenu, canvas: Canvas, label: str | None = None) -> None:
    """Pinning and hiding act on `label`, or else on every lane that the search finds."""
    menu.clear()
    choice, scene = canvas.choice, canvas.scene
    if scene is None:
        return

    def offer(text: str, outcome: LaneChoice, checked: bool | None = None) -> None:
        action = menu.addAction(text, partial(canvas.choose, outcome))
        action.setCheckable(checked is not None)
        action.setChecked(bool(checked))
        action.setEnabled(checked is not None or outcome != choice)

    if label is not None:
        names, subject = [label], menu_text(label)
    else:
        found = np.flatnonzero(scene.names.matching(choice.search) & bool(choice.search))
        names, subject = [scene.log.label_names[each] for each in found], "the lanes found"
    named = frozenset(names)
    unpinned = tuple(name for name in choice.pinned if name not in named)
    if label in choice.pinned:
        offer(f"Unpin {subject}", replace(choice, pinned=unpinned))
    else:
        pinned = replace(choice, pinned=(*unpinned, *names), hidden=choice.hidden - named)
        offer(f"Pin {subject} to the top", pinned)
    offer(f"Hide {subject}", replace(choice, pinned=unpinned, hidden=choice.hidden | named))
    menu.addSeparator()
    offer("Unpin all lanes", replace(choice, pinned=()))
    hidden = f" ({len(choice.hidden):,})" if choice.hidden else ""
    offer(f"Show hidden lanes{hidden}", replace(choice, hidden=frozenset()))
    menu.addSeparator()
    has_motifs = bool(scene.overlay.lane_order)
    in_force = "count" if choice.sort == "motif" and not has_motifs else choice.sort
    for sort, text in SORTS.items():
        if has_motifs or sort != "motif":
            offer(text, replace(choice, sort=sort), in_force == sort)
