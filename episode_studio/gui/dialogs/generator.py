"""Asks for the model of a generated log."""

import re
from fractions import Fraction
from functools import partial
from statistics import mode

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QWidget

from episode_studio.errors import InputError
from episode_studio.events.clock import SECONDS_IN, split_duration
from episode_studio.events.generator import Model, generate
from episode_studio.events.log import EventLog
from episode_studio.gui.dialogs.prompts import dialog_buttons, form_in
from episode_studio.gui.widgets import described, text_label
from episode_studio.gui.widgets.progress import Progress
from episode_studio.gui.worker import Worker

_FIELDS = {
    "labels": ("Labels", "The event types, with spaces or commas between them"),
    "rate": ("Rate, per second", "How often each label fires on its own"),
    "rates": ("Other rates", "Labels that have a rate of their own, such as E=12"),
    "chains": ("Chains, one a line", "Each event of a label triggers the next label"),
    "shortest_delay": ("Shortest delay", "The least time from a cause to its effect"),
    "longest_delay": ("Longest delay", "The most time from a cause to its effect"),
    "reliability": ("Reliability", "The share of causes that trigger their effect, from 0 to 1"),
    "length": ("Length", "How long the log runs, such as 5s or 2h"),
    "seed": ("Seed", "The same seed gives the same log"),
}


class GeneratorDialog(QDialog):
    generated = Signal(object, object)  # the model and its log

    def __init__(self, model: Model, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Generate a log")
        self._worker = Worker(self)
        self.chains = QPlainTextEdit(tabChangesFocus=True)
        self.chains.setMaximumHeight(72)
        self.fields = {key: QLineEdit() for key in _FIELDS if key != "chains"}
        self.problem = text_label(role="danger", wrap=True)
        self.finished.connect(self._worker.cancel)

        form = form_in(self)
        intro = "Plant chains of events in random noise, and see whether mining finds them."
        form.addRow(text_label(intro, "muted"))
        for key, (name, tip) in _FIELDS.items():
            form.addRow(name, described(self.fields.get(key, self.chains), name, tip))
        form.addRow(self.problem)
        form.addRow(Progress(self._worker, self._worker.cancel, "Stop generating"))
        form.addRow(dialog_buttons(self, "Generate", self._generate))
        self._show(model)

    def _show(self, model: Model) -> None:
        usual = mode([rate for _, rate in model.rates] or [0.0])
        texts = {
            "labels": " ".join(label for label, _ in model.rates),
            "rate": f"{usual:.12g}",
            "rates": " ".join(f"{name}={rate:.12g}" for name, rate in model.rates if rate != usual),
            "shortest_delay": f"{model.shortest_delay:.12g} s",
            "longest_delay": f"{model.longest_delay:.12g} s",
            "reliability": f"{model.reliability:.12g}",
            "length": f"{model.length:.12g} s",
            "seed": str(model.seed),
        }
        for key, text in texts.items():
            self.fields[key].setText(text)
        self.chains.setPlainText("\n".join(" → ".join(chain) for chain in model.chains))

    def _generate(self) -> None:
        self.problem.clear()
        try:
            model = self._model()
        except InputError as error:
            self._refuse(error)
            return
        self._worker.run(lambda _: generate(model), partial(self._finish, model), self._refuse)

    def _model(self) -> Model:
        typed = {key: field.text().strip() for key, field in self.fields.items()}
        rates = dict.fromkeys(_words(typed["labels"]), _number(typed["rate"], "The rate"))
        for entry in _words(re.sub(r"\s*=\s*", "=", typed["rates"])):
            label, _, rate = entry.rpartition("=")
            if not label:
                raise InputError(f"Write a label's own rate as E=12; got {entry[:60]!r}.")
            rates[label] = _number(rate, f"The rate of {label}")
        if not re.fullmatch("[0-9]{1,18}", typed["seed"]):
            raise InputError("The seed must be a whole number, 0 or more.")
        chains = (_words(line) for line in self.chains.toPlainText().splitlines())
        return Model(
            rates=tuple(rates.items()),
            chains=tuple(chain for chain in chains if chain),
            shortest_delay=_seconds(typed["shortest_delay"], "The shortest delay"),
            longest_delay=_seconds(typed["longest_delay"], "The longest delay"),
            reliability=_number(typed["reliability"], "The reliability"),
            length=_seconds(typed["length"], "The length"),
            seed=int(typed["seed"]),
        )

    def _refuse(self, error: InputError) -> None:
        self.problem.setText(str(error))

    def _finish(self, model: Model, log: EventLog) -> None:
        self.accept()
        self.generated.emit(model, log)


def _words(text: str) -> tuple[str, ...]:
    return tuple(filter(None, re.split(r"[\s,→]+|->", text)))


def _number(text: str, name: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{name} must be a number, such as 0.5; got {text[:60]!r}.") from None


def _seconds(text: str, name: str) -> float:
    number, unit = split_duration(text, name)
    return float(Fraction(number) * SECONDS_IN[unit or "s"])
