"""Every command of the window, declared once. The menus and the shortcut sheet are made from it."""
# ruff: noqa: E501 (a command reads best on one line)

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from episode_studio.gui.tabs import VIEWS

Need = Literal["nothing", "log", "untested", "selection", "job", "earlier", "files"]


@dataclass(frozen=True)
class Command:
    name: str
    text: str
    tip: str
    keys: str = ""  # with spaces between alternatives
    needs: Need = "nothing"


@dataclass(frozen=True)
class Submenu:
    """Its owner fills it."""

    name: str
    text: str


# fmt: off
MENUS: dict[str, list[Command | Submenu | None]] = {  # None draws a line
    "&File": [
        Command("open", "&Open…", "Open logs or a project", "Ctrl+O"),
        Submenu("recent", "Open &recent"),
        Submenu("examples", "Open e&xample"),
        Command("generate", "&Generate a log…", "Plant chains of events in noise", "Ctrl+G"),
        None,
        Command("apply", "Apply to &new data…", "Read other files in the same way, with these settings, stars and notes", "", "log"),
        Command("then_and_now", "&Then and now", "The starred patterns in the earlier data and in the new", "", "earlier"),
        None,
        Command("save", "&Save project", "Keep events, settings, stars and notes in one file", "Ctrl+S", "log"),
        Command("save_as", "Save project &as…", "Save the project under another name", "Ctrl+Shift+S", "log"),
        Command("export", "&Export…", "Write this tab's rows to a table or a report", "Ctrl+E", "log"),
        Submenu("figures", "Save &figure"),
        None,
        Command("close", "&Close log", "Go back to the welcome page", "Ctrl+W", "log"),
        Command("quit", "&Quit", "Close the window", "Ctrl+Q"),
    ],
    "&Edit": [
        Command("undo", "&Undo", "Take back the last change", "Ctrl+Z"),
        Command("redo", "&Redo", "Make the change again", "Ctrl+Shift+Z Ctrl+Y"),
        None,
        Command("copy", "&Copy table", "Copy the selected rows, or all, for a spreadsheet", "Ctrl+C", "log"),
        Command("copy_command", "Copy as co&mmand", "Copy a command line that gives this result", "Ctrl+Shift+C", "log"),
        Command("copy_python", "Copy as &Python", "Copy Python that gives this result", "Ctrl+Shift+P", "log"),
        None,
        Command("star", "&Star or unstar", "Mark the selected patterns, or take the mark off", "Ctrl+D", "selection"),
        Command("deselect", "Select &nothing", "Clear the selection", "Ctrl+Shift+A", "selection"),
    ],
    "&Mine": [
        Command("mine", "&Mine", "Find the frequent patterns", "Ctrl+Return F5", "log"),
        Command("suggest", "&Suggest and mine", "Choose k and the threshold from the data", "Ctrl+Shift+Return", "log"),
        Command("chance", "Compare with &chance", "Work out expected count, lift and p", "", "untested"),
        Command("stop", "S&top", "End the mining and keep what it has found", "Ctrl+.", "job"),
        None,
        Command("columns", "Change co&lumns…", "Read the files again in another way; settings and stars stay", "", "files"),
        Command("prepare", "&Prepare the log…", "Keep some rows, times or cases; collapse repeats", "Ctrl+P", "log"),
    ],
    "&View": [
        *(Command(f"show_{view.name}", view.menu_text, view.tip, view.keys, "log") for view in VIEWS),
        Command("show_timeline", "Time&line", "Move the keyboard to the timeline", "Ctrl+T", "log"),
        None,
        Submenu("timeline", "&In the timeline"),
        None,
        Command("whole_window", "&Whole window", "Give the window to the part that has the keyboard, or take it back", "F11 Ctrl+Shift+F", "log"),
        Command("sidebar", "Side &bar", "Hide or show the side bar", "Ctrl+B", "log"),
        Command("reset_layout", "R&eset layout", "Give every part its usual size", "", "log"),
        Submenu("theme", "&Theme"),
    ],
    "&Help": [
        Command("help", "&Essentials", "What is counted, and how to use the window", "F1"),
        Command("shortcuts", "&Shortcuts", "List every key", "Ctrl+/"),
        Command("about", "&About", "Version and methods"),
    ],
}
# fmt: on

COMMANDS = {
    entry.name: entry
    for entries in MENUS.values()
    for entry in entries
    if isinstance(entry, Command)
}


def build_menus(
    window: QWidget, add_menu: Callable[[str], QMenu], calls: Mapping[str, Callable[[], object]]
) -> tuple[dict[str, QAction], dict[str, QMenu]]:
    """The actions and the empty submenus, by name."""
    actions, submenus = {}, {}
    for title, entries in MENUS.items():
        menu = add_menu(title)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Submenu):
                submenus[entry.name] = menu.addMenu(entry.text)
            else:
                action = actions[entry.name] = QAction(entry.text, window, statusTip=entry.tip)
                action.setShortcuts([QKeySequence(keys) for keys in entry.keys.split()])
                action.triggered.connect(lambda _=False, call=calls[entry.name]: call())
                menu.addAction(action)
    return actions, submenus
