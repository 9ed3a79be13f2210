import numpy as np
import pytest

from episode_studio.mining.chance.rhythms import Rhythms
from tests.logs import log_of_columns
from tests.planted.noise import noise_log


@pytest.mark.parametrize(
    ("family", "bursts"), [("bursty", 400), ("chatter", 160), ("loose-chatter", 160)]
)
def test_each_burst_opens_once(family, bursts):
    assert Rhythms(noise_log(family, 0)).opens_burst.sum() == pytest.approx(bursts, rel=0.1)


@pytest.mark.parametrize("family", ["steady", "daily", "storms", "clumped", "uneven-cases"])
def test_what_all_labels_do_together_is_neither_burst_nor_timer(family):
    rhythms = Rhythms(noise_log(family, 0))
    assert not rhythms.burst_gap.any()
    assert not rhythms.timers.period.any()


def test_a_timer_is_found_though_it_skips_turns_or_writes_bursts():
    periods = Rhythms(noise_log("schedules", 0)).timers.period
    assert set(np.rint(periods / 1000)) <= {120, 240, 600}
    periods = Rhythms(noise_log("timed-bursts", 0)).timers.period
    assert ((periods > 800_000) & (periods < 1_000_000)).all()


def test_a_common_label_in_a_log_without_times_is_no_timer():
    labels = np.random.default_rng(0).choice(2, 1000, p=[0.8, 0.2])
    assert not Rhythms(log_of_columns(np.arange(1000), labels)).timers.period.any()
