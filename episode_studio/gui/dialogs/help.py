"""Pages to read inside the program: the essentials, the shortcuts and the credits."""

from collections.abc import Mapping
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from episode_studio.gui import theme
from episode_studio.gui.dialogs.fault import versions
from episode_studio.gui.widgets import column_in
from episode_studio.resource_files import RESOURCES


class Page(QDialog):
    def __init__(self, parent: QWidget, title: str, html: str, size: tuple[int, int]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text = QTextBrowser()
        self.text.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.text.setAccessibleName(title)
        self.text.document().setDocumentMargin(18)
        self.text.document().setDefaultStyleSheet(
            f"h3 {{ margin-top: 16px; margin-bottom: 4px; color: {theme.colour('accent').name()} }}"
            "p { margin-top: 4px; margin-bottom: 4px } td { padding: 2px 14px 2px 0 }"
        )
        self.text.setHtml(html)
        column = column_in(self)
        column.addWidget(self.text)
        self.resize(*size)


def essentials(parent: QWidget) -> Page:
    html = (RESOURCES / "essentials.html").read_text(encoding="utf-8")
    return Page(parent, "Essentials", html, (660, 620))


def shortcut_sheet(parent: QWidget, groups: Mapping[str, list[tuple[list[str], str]]]) -> Page:
    html = ""
    for title, rows in groups.items():
        html += f"<h3>{escape(title)}</h3><table>"
        for keys, text in rows:
            typed = " or ".join(f"<b>{escape(key)}</b>" for key in keys)
            html += f'<tr><td width="210">{typed}</td><td>{escape(text)}</td></tr>'
        html += "</table>"
    return Page(parent, "Shortcuts", html, (520, 620))


def about(parent: QWidget) -> Page:
    html = (
        "<h2>Episode Studio</h2><p>Find, see and export the recurring patterns in a log of events."
        "</p><p>Episodes and their quality follow Fminevent, and rules follow IMSR_PreTree. "
        f"The program is free software under the MIT licence.</p><p>{escape(versions())}</p>"
    )
    return Page(parent, "About", html, (460, 230))
