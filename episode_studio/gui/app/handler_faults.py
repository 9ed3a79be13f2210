"""Keeps a fault in an event handler from ending the process.

PySide6 (6.11 and 6.12, on Python 3.11) crashes if a built-in error such as an IndexError leaves
a handler that Qt ran from within a Python call, as `show()` runs `resizeEvent`.
"""

import sys
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

from PySide6.QtWidgets import QWidget


def guard_event_handlers() -> None:
    """Send faults in the handlers of our widget classes, as loaded so far, to the hook."""
    for widget in _kinds_of(QWidget):
        if widget.__module__.startswith("episode_studio."):
            for name, handler in list(vars(widget).items()):
                if name.lower().endswith("event") and not hasattr(handler, "__wrapped__"):
                    setattr(widget, name, _guarded(handler))


def _kinds_of(base: type) -> Iterator[type]:
    kinds: list[type] = base.__subclasses__()
    for kind in kinds:
        yield kind
        yield from _kinds_of(kind)


def _guarded(handler: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    @wraps(handler)
    def guarded(widget: Any, event: Any) -> Any:
        try:
            return handler(widget, event)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return False

    return guarded
