import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from episode_studio.errors import InputError
from episode_studio.events.clock import LONGEST_GAP, Clock


@pytest.mark.parametrize(
    ("clock", "text", "ticks"),
    [
        (Clock(2), "0.03", 3),
        (Clock(2), "0,035", 3),
        (Clock(0), "1e3", 1000),
        (Clock(3, unit="s"), "250ms", 250),
        (Clock(0, unit="s"), " 1,5 Min ", 90),
        (Clock(0, unit="ms"), "2h", 7_200_000),
        (Clock(1, unit="h"), "1d", 240),
        (Clock(9, unit="s"), "1e20d", LONGEST_GAP),
    ],
)
def test_typed_durations(clock, text, ticks):
    assert clock.ticks_in(text) == ticks


@pytest.mark.parametrize("text", ["", "-1", "nan", "inf", "5m", "1,000", "1e999999999", "3 s s"])
def test_durations_that_are_refused(text):
    with pytest.raises(InputError, match="must be a number"):
        Clock(unit="s").ticks_in(text)


@given(st.text("0123456789.,e+- smhd", max_size=200))
def test_any_text_is_a_duration_or_a_plain_error(text):
    try:
        assert 0 <= Clock(9, unit="s").ticks_in(text) <= LONGEST_GAP
    except InputError as error:
        assert "must be a number" in str(error)


def test_times_are_written_exactly():
    ticks = np.array([0, 1400, 1500, 10**12])
    assert Clock(3, -1500).time_texts(ticks).to_list() == ["-1.5", "-0.1", "0", "999999998.5"]
    epoch = Clock(0, 1_659_304_800_025_000_001, "ns", is_date=True)
    assert epoch.time_text(0) == "2022-07-31 22:00:00.025000001"


@pytest.mark.parametrize(
    ("ticks", "text"), [(20, "20 ms"), (90_000, "1.5 min"), (86_400_000, "24 h"), (0, "0 s")]
)
def test_durations_are_shown_in_a_readable_unit(ticks, text):
    assert Clock(3, unit="s").duration_text(ticks) == text
