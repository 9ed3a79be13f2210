from episode_studio.analyses.periods import split_log
from tests.logs import log_of_columns


def test_a_few_stray_dates_do_not_carry_off_a_split():
    log = log_of_columns([0, 1, *range(10_000, 10_101)], ["A"] * 103)
    assert split_log(log, "50%").tick == 10_050
