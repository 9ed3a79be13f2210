"""The logs that open in one click. They are generated, so nothing large is shipped."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import polars as pl

from episode_studio.events.clock import Clock
from episode_studio.events.generator import Model, generate
from episode_studio.events.log import EventLog
from episode_studio.events.ordering import build_log
from episode_studio.events.source import Source, SourceFile

_DAY = 86_400
_PUMPS = 12
_ALARMS_A_DAY = {
    "Door open": 1.5,
    "Filter clogged": 0.5,
    "Flow low": 0.5,
    "Lost signal": 2.0,
    "Motor hot": 0.3,
    "Oil low": 0.35,
    "Power dip": 0.8,
    "Pump tripped": 0.1,
    "Tank high": 1.2,
    "Vibration": 0.6,
}
_FAULTS = (("Oil low", "Vibration", "Motor hot", "Pump tripped"), ("Filter clogged", "Flow low"))


@dataclass(frozen=True)
class Example:
    title: str
    line: str
    icon: str
    make: Callable[[], EventLog]


def _pump_alarms() -> EventLog:
    rates = tuple((alarm, rate / _DAY) for alarm, rate in _ALARMS_A_DAY.items())
    pumps = [
        generate(Model(rates, _FAULTS, 60, 540, reliability=0.85, length=28 * _DAY, seed=seed))
        for seed in range(_PUMPS)
    ]
    start = int(datetime(2026, 3, 2, tzinfo=UTC).timestamp())
    clock = Clock(origin=start, unit="s", is_date=True)
    seconds = np.concatenate([pump.times // 10**pump.clock.decimals for pump in pumps])
    table = pl.DataFrame(
        {
            "time": clock.time_texts(seconds),
            "alarm": [pump.label_names[label] for pump in pumps for label in pump.labels],
            "pump": [f"Pump {n + 1:02}" for n, pump in enumerate(pumps) for _ in range(len(pump))],
        }
    )
    return build_log(
        seconds,
        table["alarm"],
        table["pump"],
        rows=np.arange(len(seconds), dtype=np.int32),
        clock=clock,
        ties="simultaneous",
        source=Source((SourceFile("generated", table, ("time",)),)),
    )


EXAMPLES = {
    "chains": Example(
        "Two chains in noise",
        "Two chains of events hide among 14 event types, as in the Fminevent paper.",
        "chart-timeline-variant",
        generate,
    ),
    "pumps": Example(
        "Pump alarms",
        "Four weeks of alarms from 12 pumps. What happens before a pump trips?",
        "bell-ring-outline",
        _pump_alarms,
    ),
}
