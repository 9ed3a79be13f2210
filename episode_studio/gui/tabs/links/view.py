"""The links as a graph beside a table, narrowed to one label or to what joins two."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QSlider, QStackedWidget

from episode_studio.analyses.links.explaining import joining_links, nearest_pairs
from episode_studio.analyses.links.findings import ROOT_COLUMNS, Links
from episode_studio.analyses.links.layout import MOST_ARROWS, Layout
from episode_studio.events.arrays import Bools, Longs
from episode_studio.events.occurrences import Occurrences
from episode_studio.gui.inspector.view import Page
from episode_studio.gui.state import Selected, State
from episode_studio.gui.state.listed import Listed
from episode_studio.gui.tabs.analysis_tab import AnalysisTab
from episode_studio.gui.tabs.links.delays_plot import DelaysPlot
from episode_studio.gui.tabs.links.drawing import Drawing
from episode_studio.gui.tabs.links.graph_plot import GraphPlot
from episode_studio.gui.widgets import described, text_label
from episode_studio.gui.widgets.fields import LabelField, Switch
from episode_studio.gui.widgets.grid.findings import FindingRows
from episode_studio.gui.widgets.grid.rows import Rows
from episode_studio.gui.widgets.grid.view import Grid
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.model.pattern import Pattern

_LEAST_GRAPH_WIDTH, _NUMBERS_WIDTH, _LEAST_TABLE_HEIGHT = 480, 290, 135  # pixels


class LinksTab(AnalysisTab):
    analysis = "links"
    question = "What sets off what, once all other links are allowed for?"
    row_title = "Link"
    selects_first = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._arranger = Worker(self)
        self._most_drawn: int | None = None  # None: as many as can be read
        self._table_width = 0  # what it needs, to stand beside the graph
        self._arranged: object = None  # what the graph was last asked to show
        self.lists = Switch(
            {
                "links": ("Links", "List the links"),
                "roots": ("Roots", "List the labels by how much of the log they set off"),
            }
        )
        self.first = LabelField("Find a label", "Show only the links of labels with this text.")
        self.second = LabelField("Second label", "With a label on the left: what joins the two?")
        tip = "Follow the label's links to their ends."
        self.chains = described(QCheckBox("Chains"), "Chains", tip)
        self.strength = QSlider(Qt.Orientation.Horizontal)
        described(self.strength, "Links drawn", "Draw only this many of the strongest links.")
        self.drawn, self.answer = text_label(role="muted"), text_label(wrap=True)
        self.roots = described(Grid(picks_many=False), "Roots", "Click a root to see its chains.")
        self.graph, self.delays = GraphPlot(), DelaysPlot(state, lambda: self.findings)
        self.pages.append(Page(self.delays, "Delays", "Its delays against the background", True))
        self._place_parts()

        self.lists.edited.connect(self._show_list)
        for signal in (self.first.edited, self.second.edited, self.chains.clicked):
            signal.connect(self._narrow)
        self.strength.valueChanged.connect(self._set_most_drawn)
        self.roots.picked.connect(self._follow_root)
        self.graph.link_clicked.connect(lambda row: self.select_rows(np.array([row])))
        self.graph.label_clicked.connect(self._toggle_label)
        self.graph.resized.connect(self._arrange)
        state.selection.changed.connect(self._arrange)

    def make_rows(self, listed: Listed) -> FindingRows:
        rows, links = super().make_rows(listed), listed.run.findings
        assert isinstance(links, Links)
        return replace(rows, ids=rows.ids[self._wanted(links)[rows.ids]])

    def shown_rows(self) -> Longs | None:
        return self.grid.ids.astype(np.int64) if self.first.value() else None

    def show_findings(self) -> None:
        links: Links | None = self.findings
        for field in (self.first, self.second):
            field.offer(() if links is None else links.log.label_names)
        self.roots.show_rows(None if links is None else _root_rows(links))
        titles = links.titles(np.arange(min(len(links), 9))).to_list() if links else []
        widest = max(map(self.fontMetrics().horizontalAdvance, titles), default=0)
        self._table_width = _NUMBERS_WIDTH + min(max(widest, 140), 400)
        self._share_room()

    def show_parameters(self) -> None:
        links: Links | None = self.findings
        pair, text = None if links is None else self._pair(links), str(self.first.value() or "")
        self.second.setEnabled(bool(text))
        self.chains.setEnabled(bool(text) and not pair)
        self.grid.message = "No links join these labels." if pair else "No link has such a label."
        answer = links.about(*pair) if links is not None and pair else ""
        self.answer.setText(answer)
        self.answer.setVisible(bool(answer))
        self._arrange()

    def legend(self, findings: Links) -> str:
        return "Arrows: delay · ×triggers"

    def saved_view(self) -> dict[str, Any]:
        texts = {"first": self.first.text(), "second": self.second.text()}
        return texts | {"chains": self.chains.isChecked(), "drawn": self._most_drawn}

    def restore_view(self, view: dict[str, Any]) -> None:
        for field, text in ((self.first, view.get("first")), (self.second, view.get("second"))):
            field.setText(text if isinstance(text, str) else "")
        self.chains.setChecked(view.get("chains") is True)
        drawn = view.get("drawn")
        self._most_drawn = min(drawn, MOST_ARROWS) if isinstance(drawn, int) and drawn > 0 else None
        self.invalidate()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._has_room(event.oldSize().width()) != self._has_room(self.width()):
            self._share_room()

    def _place_parts(self) -> None:
        self.first.setPlaceholderText("Find a label")
        self.second.setPlaceholderText("Ask about a pair")
        for field in (self.first, self.second):
            field.setClearButtonEnabled(True)
        self.strength.setMinimum(1)
        self.strength.setMinimumWidth(70)
        self.drawn.setMinimumWidth(self.fontMetrics().horizontalAdvance("88 of 88 drawn"))
        self.answer.setContentsMargins(8, 3, 8, 3)
        parts = (self.lists, self.first, text_label("→"), self.second, self.chains, self.strength)
        for part in (*parts, self.drawn):
            self.controls.addWidget(part, part in (self.first, self.second, self.strength))
        self._tables = QStackedWidget()
        self._tables.addWidget(self.grid)
        self._tables.addWidget(self.roots)
        self.panes.addWidget(self._tables)
        self.panes.insertWidget(0, self.graph)
        self.panes.setCollapsible(1, True)
        self.panes.setStretchFactor(0, 1)
        self.column.addWidget(self.answer)

    def _has_room(self, width: int) -> bool:
        return width >= self._table_width + _LEAST_GRAPH_WIDTH

    def _share_room(self) -> None:
        """The graph stands beside the table if there is room, and else above it."""
        if self._has_room(self.width()):
            way, room, table = Qt.Orientation.Horizontal, self.width(), self._table_width
        else:
            room = self.height() - 70  # less the controls and the headline
            way, table = Qt.Orientation.Vertical, max(room * 2 // 5, _LEAST_TABLE_HEIGHT)
        self.panes.setOrientation(way)
        self.panes.setSizes([max(room - table, _LEAST_TABLE_HEIGHT), table])

    def _show_list(self, name: str) -> None:
        self._tables.setCurrentWidget(self.grid if name == "links" else self.roots)

    def _pair(self, links: Links) -> tuple[int, int] | None:
        first, second = (
            links.log.label_index(each.text().strip()) for each in (self.first, self.second)
        )
        return None if first is None or second is None else (first, second)

    def _wanted(self, links: Links) -> Bools:
        """By row, whether the typed labels leave it on show."""
        text, names = self.first.text().strip(), links.log.label_names
        if not text:
            return np.ones(len(links), np.bool_)
        if pair := self._pair(links):
            pairs = set(joining_links(links.graph, *pair))
        elif (label := links.log.label_index(text)) is not None:
            pairs = links.graph.around(label, whole_chains=self.chains.isChecked())
        else:
            matches: Bools = np.array([text.casefold() in name.casefold() for name in names])
            return matches[links.causes] | matches[links.effects]
        return np.array([(link.cause, link.effect) in pairs for link in links.links], np.bool_)

    def _narrow(self) -> None:
        self.invalidate()
        links: Links | None = self.findings
        if links is not None and (pair := self._pair(links)) and pair[0] != pair[1]:
            row = links.row_of(*pair)
            self.select_rows(np.array([] if row is None else [row], np.int64))
            if row is None:
                self.state.selection.show(self.analysis, partial(_unlinked, links, *pair))

    def _toggle_label(self, label: int) -> None:
        name = self.findings.log.label_names[label]
        self._look_at("" if self.first.text() == name and not self.second.text() else name)

    def _follow_root(self, rows: Longs) -> None:
        if len(rows):
            self.chains.setChecked(True)
            self._look_at(self.findings.log.label_names[self.findings.roots[rows[0]].label])

    def _look_at(self, name: str) -> None:
        self.first.setText(name)
        self.second.clear()
        self._narrow()

    def _set_most_drawn(self, count: int) -> None:
        self._most_drawn = count
        self._arrange()

    def _arrange(self) -> None:
        """Lay the graph out anew if it is to hold other links. A selected link is always drawn."""
        links: Links | None = self.findings
        rows, drawing = np.sort(self.grid.ids), self.graph.drawing
        chosen = set(self.chosen_rows()[:20].tolist()) & set(rows.tolist())
        self.graph.set_chosen(chosen)
        room = QRectF(self.graph.rect())
        asked = links, rows.tolist(), self._most_drawn, room.width() // 60, room.height() // 60
        is_drawn = drawing is not None and chosen <= {arrow.row for arrow in drawing.layout.arrows}
        if asked == self._arranged and is_drawn:
            return
        self._arranged = asked
        self.strength.setEnabled(len(rows) > 1)
        if links is None or not len(rows):
            self._arranger.cancel()
            self.graph.show_drawing(None)
            self.drawn.clear()
            return
        most, needed = self._most_drawn, np.array(list(chosen), np.int64)
        size = max(room.width(), 100), max(room.height(), 100)

        def arrange(job: Job) -> Layout:
            if most is None:
                return links.readable_layout(rows, needed, *size)
            return links.layout(np.append(rows[:most], needed), *size)

        self._arranger.run(arrange, partial(self._draw, links, len(rows)))

    def _draw(self, links: Links, listed: int, layout: Layout) -> None:
        self.graph.show_drawing(Drawing(links, layout))
        self.graph.set_chosen(set(self.chosen_rows().tolist()))
        self.drawn.setText(f"{len(layout.arrows):,} of {listed:,} drawn")
        with QSignalBlocker(self.strength):
            self.strength.setMaximum(min(listed, MOST_ARROWS))
            self.strength.setValue(self._most_drawn or len(layout.arrows))


def _root_rows(links: Links) -> Rows:
    labels = [Pattern.of("serial", [links.log.label_names[root.label]]) for root in links.roots]
    return Rows.of_table(links.log, "Root", labels, links.root_frame(), ROOT_COLUMNS)


def _unlinked(links: Links, first: int, second: int, job: Job) -> list[Selected]:
    pattern = Pattern.of("serial", [links.log.label_names[label] for label in (first, second)])
    pairs = Occurrences.of_rows(nearest_pairs(links.log, first, second))
    a, b = pattern.labels
    marked = f"Each {a} is shown with the next {b}, unless another {a} comes first."
    sentence = f"{links.about(first, second)} {marked}"
    return [Selected(f"{pattern} (no link)", pairs, pattern.steps, sentence=sentence)]
