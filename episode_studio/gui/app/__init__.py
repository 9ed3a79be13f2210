"""Starts the window, or says plainly why it cannot start."""

import ctypes
import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

CANNOT_START = 2
_WITHOUT_WINDOW = "The commands work without a window: see episode-studio --help."
_INSTALL = (
    "On Debian or Ubuntu, install what Qt needs with:\n"
    "  sudo apt install libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 "
    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)


def run(paths: Sequence[str | os.PathLike[str]] = ()) -> int:
    """Show the window on these files, or on one project, and give the exit status."""
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        return _refuse(
            "there is no display. Start it from a desktop session, or connect with ssh -X."
        )
    try:
        from PySide6 import QtCore, QtWidgets
    except ImportError as error:
        return _refuse(f"a library is missing ({error}).\n{_INSTALL}")

    warnings: list[str] = []

    def hold_or_leave(kind: QtCore.QtMsgType, _: Any, message: str) -> None:
        if kind != QtCore.QtMsgType.QtFatalMsg:
            warnings.append(message)
            return
        plugins = QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath)
        # Qt would abort as soon as this function returned.
        os._exit(_refuse(_why_no_platform(Path(plugins), warnings)))

    earlier_handler = QtCore.qInstallMessageHandler(hold_or_leave)
    application = QtWidgets.QApplication.instance() or QtWidgets.QApplication(["episode-studio"])
    QtCore.qInstallMessageHandler(earlier_handler)
    assert isinstance(application, QtWidgets.QApplication)

    gc.disable()  # building the window leaves little garbage, and the session collects its own

    from episode_studio.gui.app.session import run_session

    return run_session(application, [os.fspath(path) for path in paths])


def _why_no_platform(plugins: Path, warnings: list[str]) -> str:
    platform = os.environ.get("QT_QPA_PLATFORM") or "xcb"
    if sys.platform == "linux" and platform == "xcb":
        try:  # Qt blames libxcb-cursor0 whichever library is missing; the loader names it
            ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))
        except OSError as error:
            return f"a library is missing ({error}).\n{_INSTALL}"
        return (
            f"the display {os.environ.get('DISPLAY', '')!r} does not answer. "
            "Start it from a desktop session, or connect with ssh -X."
        )
    cause = warnings[0] if warnings else "no reason given"
    return f"Qt cannot use this display ({cause}). Check QT_QPA_PLATFORM."


def _refuse(cause: str) -> int:
    print(f"Cannot open the window: {cause}\n{_WITHOUT_WINDOW}", file=sys.stderr, flush=True)
    return CANNOT_START
