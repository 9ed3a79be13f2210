import numpy as np
import pytest

from episode_studio.analyses.periods import Spans, split_log, time_blocks, watched_spans
from episode_studio.events.clock import Clock
from tests.logs import log_of_columns


def test_a_few_stray_dates_do_not_carry_off_a_split():
    log = log_of_columns([0, 1, *range(10_000, 10_101)], ["A"] * 103)
    assert split_log(log, "50%").tick == 10_050
    assert watched_spans(log).lengths.tolist() == [101]


def test_a_share_of_a_long_log_is_split_at_a_whole_second():
    clock = Clock(decimals=3, origin=123, unit="s", is_date=True)
    log = log_of_columns([0, 10**8 + 777], ["A", "A"], clock=clock)
    assert log.clock.time_text(split_log(log, "50%").tick).startswith("1970-01-01 13:53:20")
    assert (log.clock.origin + split_log(log, "50%").tick) % 1000 == 0


@pytest.mark.parametrize("seed", range(10))
def test_each_event_lies_in_the_nearest_block_of_its_case(seed):
    rng = np.random.default_rng(seed)
    log = log_of_columns(rng.integers(60, size=30), ["A"] * 30, np.arange(30) % 3)
    spans = Spans(rng.uniform(0, 20, 3), rng.uniform(30, 60, 3))
    blocks, lengths = time_blocks(log, spans, 7.0)
    middles = [
        (case, middle)
        for case, (begin, end) in enumerate(zip(*spans, strict=True))
        for middle in np.linspace(begin, end, 2 * round((end - begin) / 7) + 1)[1::2]
    ]
    assert blocks.tolist() == [
        np.argmin([abs(middle - time) + 99 * (own != case) for own, middle in middles])
        for case, time in zip(log.event_cases(), log.times, strict=True)
    ]
    assert len(lengths) == len(middles) and lengths.sum() == pytest.approx(spans.lengths.sum())
