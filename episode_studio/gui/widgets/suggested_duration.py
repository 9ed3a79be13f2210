"""A duration that is suggested unless the user types one."""

from episode_studio.events.clock import split_duration
from episode_studio.events.log import EventLog
from episode_studio.gui.widgets.fields import DurationField


class SuggestedDuration(DurationField):
    """While it is empty it shows the suggestion in grey, whose unit is the one offered."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.number.setFixedWidth(56)
        self._log: EventLog | None = None

    def show_setting(self, typed: str | None, suggested: str | None, log: EventLog | None) -> None:
        if log is not self._log:
            self._log = log
            self.set_log_unit(None if log is None else log.clock.unit)
        self.set_value(typed)
        if typed is None:
            number, unit = split_duration(suggested) if suggested else ("auto", None)
            self.number.setPlaceholderText(str(number))
            self.unit.setCurrentText(unit or self.unit.currentText())
