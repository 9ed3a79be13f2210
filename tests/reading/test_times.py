import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from episode_studio.errors import InputError
from episode_studio.events.clock import Clock
from episode_studio.reading.problems import AmbiguousReading, BadRowsError
from episode_studio.reading.times import common_clock as one_clock
from episode_studio.reading.times.date_spellings import narrow_spelling_of, spelling_of
from episode_studio.reading.times.numbers import parse_number


def file_of(*times, heading="time"):
    return f"{heading}\tevent\n" + "".join(f"{time}\tA\n" for time in times)


@pytest.fixture
def times(events):
    def times(*written, heading="time", **options):
        return [time for time, _ in events(file_of(*written, heading=heading), **options)]

    return times


SPELLINGS_OF_ONE_MOMENT = """
2026-01-25 14:05:00
2026-01-25T14:05:00.000
2026-01-25 14:05
2026-1-25 14:5:0
2026/01/25 14:05:00
2026.01.25 14:05:00
2026-01-25T14:05:00Z
2026-01-25 14:05:00 UTC
2026-01-25T15:05:00+01:00
2026-01-25 19:35:00 +0530
2026-01-25 09:05:00-05
2026-01-25 14:05:00 +0000 UTC
2026-01-25 15:05:00 UTC+1
2026-01-25 09:05:00 EST
2026-01-25T15:05:00+01:00[Europe/Paris]
2026-01-25 14:05:00,000
2026-01-25 14:05:00:000
2026-01-25-14.05.00.000000
2026-01-25_14-05-00
2026:01:25 14:05:00
25-01-2026:14.05
[2026-01-25 14:05:00]
20260125T140500Z
20260125T150500+0100
20260125 140500
20260125-14:05:00
20260125140500
20260125140500000
202601251405
25/01/2026 14:05
25-01-2026 14:05:00
25.01.2026 14:05:00
25.1.26 14:05
25.01.2026, 14:05 Uhr
01/25/2026 02:05:00 PM
1/25/26 2:05 pm
1/25/2026, 2:05:00\u202fPM
1/25/2026 2:05p.m.
1/25/2026 2:05p
25 Jan 2026 14:05
25-JAN-26 14:05:00
25JAN2026:14:05:00
25/Jan/2026:07:05:00 -0700
Jan 25, 2026 2:05 PM
January 25th, 2026 at 2:05 PM
Sunday, 25 January 2026 14:05
Sun, 25 Jan 2026 14:05:00 GMT
Sun Jan 25 14:05:00 2026
Sun Jan 25 15:05:00 CET 2026
Sun Jan 25 2026 15:05:00 GMT+0100 (Central European Standard Time)
25. Januar 2026 14:05
25 janv. 2026 14h05
25 de enero de 2026 14:05
2026年1月25日 14:05:00
14:05:00 25/01/2026
""".strip().splitlines()


@pytest.mark.parametrize("written", SPELLINGS_OF_ONE_MOMENT)
def test_usual_spellings(written, times):
    assert times(written, written) == ["2026-01-25 14:05:00"] * 2


def test_spellings_may_be_mixed(times):
    mixed = [each for each in SPELLINGS_OF_ONE_MOMENT if not each.startswith(("1/", "01/"))]
    assert set(times(*mixed, time_zone="UTC")) == {"2026-01-25 14:05:00"}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2026-01-25", "2026-01-25 00:00:00"),
        ("20260125", "2026-01-25 00:00:00"),
        ("2026-03", "2026-03-01 00:00:00"),
        ("Sept 5, 2026", "2026-09-05 00:00:00"),
        ("Jan 5 2026 12:30 AM", "2026-01-05 00:30:00"),
        ("Jan 5 2026 12 PM", "2026-01-05 12:00:00"),
        ("01.02.2026", "2026-02-01 00:00:00"),
        ("03/03/2026", "2026-03-03 00:00:00"),
        ("1500-01-01", "1500-01-01 00:00:00"),
        ("9999-12-31 23:59:59.123456789", "9999-12-31 23:59:59.123456789"),
        ("1969-12-31 23:59:59.9999999", "1969-12-31 23:59:59.9999999"),
        ("2026-01-25 00:00:00.0000000025", "2026-01-25 00:00:00.000000002"),
        ("2026-01-25 00:00:00.9999999995", "2026-01-25 00:00:01"),
        ("14:05", "14:05:00"),
        ("2:05:01.5 PM", "14:05:01.5"),
        ("12:05 am", "00:05:00"),
        ("25:00:00", "25:00:00"),
        ("05:01.5", "00:05:01.5"),
        ("1 days 00:00:01", "24:00:01"),
        ("1769349900", "2026-01-25 14:05:00"),
        ("1769349900.25", "2026-01-25 14:05:00.25"),
        ("1769349900123", "2026-01-25 14:05:00.123"),
        ("1769349900123456789", "2026-01-25 14:05:00.123456789"),
        ("1.7693499e9", "2026-01-25 14:05:00"),
        ("39761.123456789", "39761.123456789"),
        ("15 ms", "15"),
        ("2026-01-25 24:00:00", "2026-01-26 00:00:00"),
        ("2026-01-25T24:00:00.000+01:00", "2026-01-25 23:00:00"),
        ("10:00:01:5", "10:00:01.005"),
        ("20260125-0:1:9:6", "2026-01-25 00:01:09.006"),
        ("45:10", "00:45:10"),
        ("-1.5", "-1.5"),
        ("−1,5", "-1.5"),
        ("1e-3", "0.001"),
        ("1,234.5", "1234.5"),
        ("1.234,5", "1234.5"),
        ("1.234.567", "1234567"),
        ("1 234", "1234"),
        ("0,125", "0.125"),
        ("0.001131454339884499", "0.001131454"),
    ],
)
def test_other_times(written, meant, times):
    assert times(written) == [meant]


@pytest.mark.parametrize(
    ("written", "heading", "clock"),
    [
        (["0.04", "0.07"], "time", Clock(2, 4)),
        (["1.000", "2.000"], "time", Clock(0)),
        (["-2", "5.5"], "time_s", Clock(1, -20, "s")),
        (["0", "5"], "Time (ms)", Clock(0, 0, "ms")),
        (["0", "5"], "Time (d)", Clock(0, 0, "d")),
        (
            ["1769349900123456", "1769349900123457"],
            "time_usec",
            Clock(0, 1769349900123456, "us", True),
        ),
        (["0", "5"], "elapsedMinutes", Clock(0, 0, "min")),
        (["1769349900123", "1769349900124"], "ts", Clock(0, 1769349900123, "ms", True)),
        (["1769349900", "1769349901"], "time_us", Clock(0, 1769349900, "us")),
        (["1970-01-02 00:00:00.000", "1970-01-03"], "time", Clock(0, 86400, "s", True)),
        (["1970-01-01 00:00:01.50", "1970-01-03"], "time", Clock(1, 15, "s", True)),
        (["0.123456789", "1e11"], "time", Clock(7, 1234568)),
        (["0", "1e20"], "time", Clock(-2)),
    ],
)
def test_the_clock(written, heading, clock, read):
    assert read(file_of(*written, heading=heading)).log.clock == clock


def slow_ticks(numbers):
    for decimals in range(9, -30, -1):
        rounded = [round(Fraction(number) * Fraction(10) ** decimals) for number in numbers]
        if max(rounded) - min(rounded) < 2**63:
            return [each / Fraction(10) ** decimals for each in rounded]
    raise AssertionError("the span fits no unit")


@settings(max_examples=120)
@given(
    st.lists(
        st.builds(
            lambda whole, fraction: Decimal(f"{whole}.{fraction}"),
            st.integers(-(10**12), 10**12) | st.integers(-3, 3),
            st.text("0459", min_size=1, max_size=20),
        ),
        min_size=1,
        max_size=6,
    )
)
def test_numbers_are_exact_and_round_half_to_even(read, monkeypatch, numbers):
    monkeypatch.setattr(one_clock, "_SLICE_ROWS", 2)
    log = read(file_of(*numbers), time_format="number").log
    found = [(log.clock.origin + int(tick)) * log.clock.tick for tick in log.times]
    assert found == sorted(slow_ticks(numbers))
    assert log.times.min() >= 0


@settings(max_examples=40)
@given(
    st.lists(st.datetimes(datetime(1971, 1, 1), datetime(2060, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S.%f", "%d %B %Y %I:%M:%S.%f %p", "%a %b %d %X,%f %Y"]),
)
def test_dates_come_back_as_written(read, moments, pattern):
    log = read(file_of(*(moment.strftime(pattern) for moment in moments))).log
    since = [(log.clock.origin + int(tick)) * log.clock.tick * 10**6 for tick in log.times]
    assert [datetime(1970, 1, 1) + timedelta(microseconds=int(s)) for s in since] == sorted(moments)


@pytest.mark.parametrize(
    ("written", "readings"),
    [
        (
            ["01/02/2026", "03/02/2026"],
            {"day-first": "2026-02-01 00:00:00", "month-first": "2026-01-02 00:00:00"},
        ),
        (
            ["17/06/09 20:10", "17/06/10 20:10"],
            {"day-first": "2009-06-17 20:10:00", "year-first": "2017-06-09 20:10:00"},
        ),
        (["12.500", "999"], {"number": "12.5", "decimal-comma": "12500"}),
        (["1,234", "999"], {"number": "1234", "decimal-comma": "1.234"}),
        (
            ["23:59:00", "00:01:00"],
            {"running-days": "23:59:00", "one-day": "23:59:00"},
        ),
    ],
)
def test_ambiguous_times_are_asked_about(written, readings, times):
    with pytest.raises(AmbiguousReading, match=f"time_format='{next(iter(readings))}'") as caught:
        times(*written)
    assert [each.options["time_format"] for each in caught.value.candidates] == list(readings)
    assert {name: times(*written, time_format=name)[0] for name in readings} == readings


def test_milliseconds_after_a_colon_are_a_count(times):
    assert times("20260125-0:1:9:606", "20260125-0:1:9:61")[1] == "2026-01-25 00:01:09.061"


def test_times_of_day_may_pass_midnight(times):
    assert times("23:59", "00:01", time_format="running-days")[1] == "24:01:00"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("23:59:51 23:59:50 00:00:05", "23:59:51 23:59:50 24:00:05"),
        ("23:59:58 00:00:01 23:59:59 00:00:02", "23:59:58 24:00:01 23:59:59 24:00:02"),
        ("09:00:00 17:00:00 09:10:00", "09:00:00 17:00:00 33:10:00"),
        ("00:03:00 00:02:00 00:01:00 23:59:00", "24:03:00 24:02:00 24:01:00 23:59:00"),
    ],
    ids=["a late row", "a late row across midnight", "office hours", "newest first"],
)
def test_midnight_is_noticed(written, meant, times):
    with pytest.raises(AmbiguousReading, match="running-days"):
        times(*written.split())
    assert times(*written.split(), time_format="running-days") == meant.split()


def test_a_new_case_or_shuffled_rows_are_no_midnight(events, times):
    content = "case,time,event\nx,08:00,A\nx,22:00,B\ny,07:00,A\ny,09:00,B\n"
    assert events(content, case="case")[2][0] == "07:00:00"
    hours = [f"{hour % 24:02}:00:00" for hour in random.Random(0).sample(range(96), 96)]
    assert times(*hours) == hours


@pytest.mark.parametrize(
    ("heading", "meant"),
    [("Time (mm:ss)", "00:12:30"), ("time [min:s]", "00:12:30"), ("Time (hh:mm)", "12:30:00")],
)
def test_a_heading_tells_minutes_from_hours(heading, meant, times):
    assert times("12:30", heading=heading) == [meant]


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/New_York", "Australia/Sydney"])
@pytest.mark.parametrize("step", [1, -1])
def test_a_year_of_local_times_comes_back_in_utc(zone, step, times):
    start = datetime(2026, 1, 1, tzinfo=UTC)
    moments = [start + timedelta(minutes=25 * index) for index in range(21_000)][::step]
    written = [f"{each.astimezone(ZoneInfo(zone)):%F %T}" for each in moments]
    with pytest.raises(AmbiguousReading, match=zone):
        times(*written)
    assert times(*written, time_zone=zone.lower()) == [f"{each:%F %T}" for each in moments]


def test_a_step_back_on_another_night_is_only_disorder(times):
    assert len(times("2026-10-18 02:59:50", "2026-10-18 02:00:05", "2026-10-18 02:10:00")) == 3


def test_rows_in_no_order_do_not_ask_when_the_clocks_go_back(read):
    days = random.Random(0).sample(range(300), 300)
    written = [f"{datetime(2026, 1, 1, 12) + timedelta(day)}" for day in days]
    log = read(file_of(*written, "2026-10-25 02:50:00", "2026-10-25 02:10:00")).log
    assert len(log) == 302


def test_a_time_that_the_clocks_skip_is_a_bad_row(times):
    with pytest.raises(BadRowsError, match="row 2: unreadable time"):
        times("2026-03-29 01:59", "2026-03-29 02:30", time_zone="Europe/Berlin")


@pytest.mark.parametrize("zone", ["Europe/Berlin", "UTC+02:00", "+2"])
def test_local_times_beside_times_with_an_offset(zone, read):
    written = ["2026-06-01 10:00:00+02:00", "2026-06-01 10:00:05.5"]
    for content in (file_of(*written), [file_of(each) for each in written]):
        with pytest.raises(AmbiguousReading, match=r"time_zone='UTC\+02:00'"):
            read(content)
        assert read(content, time_zone=zone).log.times.tolist() == [0, 55]


@pytest.mark.parametrize(("written", "zone"), [("2026-06-01 10:00", "Berlin"), ("10:00", "UTC")])
def test_a_zone_that_cannot_be_used_is_refused(written, zone, times):
    with pytest.raises(InputError, match="time_zone"):
        times(written, time_zone=zone)


def test_one_row_anywhere_settles_the_order(times):
    written = ["01/02/2026 10:00"] * 30_000
    written[17_777] = "01/13/2026 10:00"
    assert times(*written)[0] == "2026-01-02 10:00:00"


def test_two_digit_years_come_last_unless_the_file_suggests_otherwise(times):
    assert times("24/12/25", "25/12/25") == ["2025-12-24 00:00:00", "2025-12-25 00:00:00"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("Date,Time,Event\n2008-11-09,00:36:15,A\n", {}),
        ("Time,Event,Date\n12:36:15 AM,A,9 Nov 2008\n", {}),
        ("2008-11-09,00:36:15,A\n", {}),
        ("Date,Time,Event\n39761,00:36:15,A\n", {}),
        ("time,offset,event\n2008-11-09 01:36:15,+01:00,A\n", {}),
        ("LineId,Date,Time,Pid,EventId\n1,081109,003615,148,A\n", {}),
        ("LineId,Date,Time,Pid,EventId\n1,81109,3615,148,A\n2,81109,103615,148,A\n", {}),
        ("081109 003615 148 A\n", {"event": "4"}),
        ("a,b,c\n20081109,003615,A\n", {"time": ("a", "b")}),
        ("second,minute,hour,day,month,year,event\n15,36,0,9,11,2008,A\n", {}),
        ("Year,Month,Day,Time,Event\n2008,Nov,9,00:36:15,A\n", {}),
        (
            "date,time,event\n09|11|08,00h36m15,A\n",
            {"time": ("1", "2"), "time_format": "%d|%m|%y %Hh%Mm%S"},
        ),
        ("date,event\n39761.0251736111,A\n", {}),
        ("t,event\n39761.0251736111,A\n", {}),
        ("t,event\n39761.0251736111,A\n39761.1234567,B\n", {"time_format": "excel"}),
    ],
)
def test_times_over_several_columns_and_from_spreadsheets(content, options, events):
    assert events(content, **options)[0] == ("2008-11-09 00:36:15", "A")


def test_a_month_and_day_beside_a_time(events):
    assert events("Date,Time,Event\n03-17,16:13:38,A\n") == [("03-17 16:13:38", "A")]


def test_labels_that_look_like_dates_are_not_the_time(events):
    assert events("time,event\n1,May 1\n2,March 2\n") == [("1", "May 1"), ("2", "March 2")]


def test_a_column_of_milliseconds(events):
    assert (
        events("date,time,ms,event\n2026-01-25,10:00:00,5,A\n")[0][0] == "2026-01-25 10:00:00.005"
    )


@pytest.mark.parametrize(
    ("days", "apart"),
    [
        (["Feb,28", "Mar,1"], 1),
        (["Feb,28", "Feb,29", "Mar,1"], 2),
        (["Dec,31", "Jan,2"], 2),
        (["Jan,14", "Feb,3", "Oct,1"], 260),
        (["Mar,1", "Jul,1", "Nov,1", "Feb,1", "Apr,1"], 396),
        (["Dec,31", "Feb,29"], 60),
    ],
)
def test_dates_without_a_year(days, apart, read):
    log = read("Month,Date,Time,EventId\n" + "".join(f"{day},10:00:00,A\n" for day in days)).log
    assert log.rows.tolist() == list(range(len(days)))
    assert log.times[-1] - log.times[0] == apart * 86_400


@pytest.mark.parametrize(
    ("written", "pattern", "meant"),
    [
        ("01/02/2026 10:00:00.5", "%m/%d/%Y %H:%M:%S.%f", "2026-01-02 10:00:00.5"),
        ("01/02/2026 10:00:00,5", "%d/%m/%Y %H:%M:%S,%f", "2026-02-01 10:00:00.5"),
        ("2026-01-02 10:00 CET", "%Y-%m-%d %H:%M %Z", "2026-01-02 09:00:00"),
        ("2026-01-02 10:00Z", "%Y-%m-%d %H:%M%z", "2026-01-02 10:00:00"),
        ("2026-032 10", "%Y-%j %H", "2026-02-01 10:00:00"),
        ("2026-03", "%Y-%m", "2026-03-01 00:00:00"),
        ("2026", "%Y", "2026-01-01 00:00:00"),
        ("03.12 10:00", "%d.%m %H:%M", "12-03 10:00:00"),
        ("86400", "%s", "1970-01-02 00:00:00"),
        ("100005", "%H%M%S", "10:00:05"),
        ("12:30", "%M:%S", "00:12:30"),
        ("86400", "epoch", "1970-01-02 00:00:00"),
        ("1769349900", "number", "1769349900"),
    ],
)
def test_a_given_format(written, pattern, meant, times):
    assert times(written, time_format=pattern) == [meant]


@pytest.mark.parametrize(
    "options", [{"time_format": "iso"}, {"time_format": "%Q"}, {"time_unit": "weeks"}]
)
def test_a_wrong_format_or_unit_is_refused(options, times):
    with pytest.raises(InputError, match=r"time.format|time_unit"):
        times("5", **options)


@pytest.mark.parametrize(
    "written",
    ["2026-02-30", "0001-01-01", "2026-01-25 25:00", "2026-01-25 10:00 XYZ", "10:00", "7"],
)
def test_what_is_no_date_is_a_bad_row(written, times):
    with pytest.raises(BadRowsError, match="row 2: unreadable time"):
        times("2026-01-25", written, "2026-01-26")


@pytest.mark.parametrize("written", ["nan", "inf", "1e99", "1,2,3", "1.2.3", "-", "NA"])
def test_what_is_no_number_is_a_bad_row(written, times):
    with pytest.raises(BadRowsError, match="row 2: unreadable time"):
        times("1.5", written, "2.5")


def test_files_share_one_clock(read):
    log = read([file_of("2026-01-25 14:05:01Z"), file_of("1769349900250")]).log
    assert (log.times.tolist(), log.clock) == ([0, 75], Clock(2, 176934990025, "s", True))
    with pytest.raises(InputError, match="cannot share one clock"):
        read([file_of("2026-01-25"), file_of("5")])


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("Date,Time,Millitm", "01/25/2026,14:05:00,5", "2026-01-25 14:05:00.005"),
        ("Date,Time,MSec", "2026-01-25,14:05:00,40", "2026-01-25 14:05:00.04"),
        ("sec,nsec", "1769349900,5000", "2026-01-25 14:05:00.000005"),
        ("Date,Heure", "25/01/2026,14h05", "2026-01-25 14:05:00"),
        ("Date,Time", "25.1.2026,14.05.10", "2026-01-25 14:05:10"),
        ("Date,Time", "25.1.2026,14.05", "2026-01-25 14:05:00"),
        ("Date,Time", "2026-01-25 00:00:00,14:05:00", "2026-01-25 14:05:00"),
        ("Date,Time", "1/25/2026 0:00,12/30/1899 14:05", "2026-01-25 14:05:00"),
        ("Date,Time", "2026-01-25,1900-01-01 14:05:00", "2026-01-25 14:05:00"),
        ("Date,Time", "2026-01-25,50700.5 s", "2026-01-25 14:05:00.5"),
        ("Time (UTC+2)", "2026-01-25 14:05:00", "2026-01-25 12:05:00"),
        ("Time (GMT-03:30)", "2026-01-25 14:05:00", "2026-01-25 17:35:00"),
        ("Time (UTC+2)", "2026-01-25 14:05:00Z", "2026-01-25 14:05:00"),
        ("time", "2026-01-25 오후 2:05:00", "2026-01-25 14:05:00"),
        ("time", "2026/1/25 上午12:05", "2026-01-25 00:05:00"),
        ("Date,Hour,Minute", "2026-01-25,14,5", "2026-01-25 14:05:00"),
        ("hour,minute,second", "14,5,7.5", "14:05:07.5"),
        ("day,time", "2,1:05", "49:05:00"),
        ("Date,Time", "2026-01-25,0.586805556", "2026-01-25 14:05:00"),
        ("Date,Time,AM/PM", "2026-01-25,2:05,PM", "2026-01-25 14:05:00"),
        ("Date,Time,ms", "2026-01-25,14:05:00,5.0", "2026-01-25 14:05:00.005"),
        ("Date,Time,Zone", "2026-01-25,14:05,CET", "2026-01-25 13:05:00"),
        ("Date,Time,Region", "2026-01-25,14:05,WEST", "2026-01-25 14:05:00"),
        ("date,wait_time", "2026-01-25,0.5", "2026-01-25 00:00:00"),
        ("time,us", "7,1", "7"),
        ("when", "9pm", "21:00:00"),
    ],
)
def test_no_part_of_a_time_is_left_out(header, cells, expected, events):
    assert events(f"{header},event\n{cells},A\n{cells},B\n") == [(expected, "A"), (expected, "B")]


def test_times_that_a_spreadsheet_rounded_are_pointed_out(read):
    assert "only six digits" in read("time,event\n1.76935E+12,A\n1.76936E+12,B\n").notices[0]


@given(
    st.lists(st.integers(-(10**17), 10**17) | st.integers(0, 10**15), min_size=1), st.integers(1, 9)
)
def test_decimals_are_exact_with_or_without_floats(wholes, decimals):
    texts = pl.Series([f"{Decimal(whole).scaleb(-decimals):f}" for whole in wholes])
    parsed, found = parse_number(texts, 9)
    assert [each * 10 ** (9 - found) for each in parsed] == [
        w * 10 ** (9 - decimals) for w in wholes
    ]


def test_more_decimals_far_down_are_kept():
    parsed, found = parse_number(pl.Series(["0.5"] * 100 + ["0.125"]), 9)
    assert Decimal(parsed[-1]).scaleb(-found) == Decimal("0.125")


def test_counted_days_leave_no_question_about_midnight(events):
    assert events("day,time,event\n3,23:00,A\n1,1:00,B\n") == [("95:00:00", "A"), ("25:00:00", "B")]


def test_a_part_that_is_not_joined_is_pointed_out(read):
    assert "left second out" in read("hour,second,event\n1,5,A\n2,7,B\n").notices[0]
    assert "left ms out" in read("timestamp,event,ms\n2026-01-25 14:05:00,A,7\n").notices[0]
    assert "left" not in read("timestamp,event,day\n2026-01-25 14:05:00,A,25\n").notices[0]


def test_a_minute_and_a_second_make_one_time(events):
    assert events("minuto,segundo,event\n1,5,A\n2,7,B\n") == [("00:01:05", "A"), ("00:02:07", "B")]


@pytest.mark.parametrize(("pattern", "step"), [("%H%M%S", 7), ("%H%M", 420)])
def test_a_clock_without_colons_is_no_count(pattern, step, events):
    moments = [datetime(2026, 1, 1, 9, 58) + timedelta(seconds=step * i) for i in range(60)]
    content = "time,event\n" + "".join(f"{int(each.strftime(pattern))},A\n" for each in moments)
    assert [time for time, _ in events(content)] == [f"{each:%H:%M:%S}" for each in moments]
    assert events(content, time_format="number")[0][0] == moments[0].strftime(pattern).lstrip("0")
    assert events("time,event\n" + "".join(f"{958 + 7 * i},A\n" for i in range(60)))[0][0] == "958"


def test_dates_as_git_writes_them(events):
    assert events("time,event\nMon Mar 10 09:47:45 2025 +0100,A\n") == [
        ("2025-03-10 08:47:45", "A")
    ]


@pytest.mark.parametrize(
    "style",
    [
        "%y%m%d %H%M%S",
        "%Y%m%dT%H%M%SZ",
        "%F %T,%3f",
        "%F %T:%3f",
        "%F-%H.%M.%S.%6f",
        "%d/%b/%Y:%T -0330",
        "%a %b %d %T %Y",
        "%b %d, %Y %I:%M:%S %p",
        "[%F %T CET]",
        "%m%d %T.%6f",
    ],
)
def test_a_narrow_spelling_reads_the_same_without_rewrites(style):
    seconds = pl.Series(random.Random(0).sample(range(1_700_000_000, 1_800_000_000), 200))
    texts = (seconds * 1001).cast(pl.Datetime("ms")).dt.to_string(style)
    narrow, wide = (of(texts[0], "month-first") for of in (narrow_spelling_of, spelling_of))
    assert not narrow.rewrites
    assert narrow.microseconds(texts).to_list() == wide.microseconds(texts).drop_nulls().to_list()


def test_seconds_since_1970_may_start_before_1998_but_not_at_zero(read):
    for first, is_date in [(8 * 10**8, True), (0, False)]:
        rows = "".join(f"{time},A\n" for time in range(first, 2 * 10**9, 10**8))
        assert read("time,event\n" + rows).log.clock.is_date == is_date


def test_the_notice_tells_minutes_from_hours(read):
    assert "as minutes and seconds" in read("time,event\n00:10,A\n45:10,B\n").notices[0]


@pytest.mark.parametrize("clock", ["%H%M%S", "%H:%M:%S"])
def test_a_compact_day_and_its_clock_are_joined_without_a_header(clock, events):
    moments = [datetime(2026, 1, 30, 9) + timedelta(seconds=7919 * row) for row in range(40)]
    rows = (f"x,y,z,{each:%Y%m%d},{each:{clock}},{'AB'[each.second % 2]}\n" for each in moments)
    assert [time for time, _ in events("".join(rows))] == [f"{each:%F %T}" for each in moments]


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("1:47p", "13:47:00"),
        ("10H 18M 49S", "10:18:49"),
        ("PT10H18M", "10:18:00"),
        ("10 hours 5 sec", "10:00:05"),
        ("615 min", "10:15:00"),
    ],
)
def test_times_of_day_with_letters(written, time, times):
    assert times("10h 0m 1s", written)[1] == time


def test_durations_in_mixed_units(read):
    lengths = {"1h 20m": 4800, "45m": 2700, "1d 2h": 93_600, "90 min": 5400, "3s": 3}
    rows = (f"2026-01-2{day} 10:00,stop,{each}\n" for day, each in enumerate(lengths))
    log = read("time,event,duration\n" + "".join(rows)).log
    assert (log.ends - log.times).tolist() == list(lengths.values())


def test_parts_that_pandas_wrote_with_a_point(events):
    rows = "2026.0,1.0,25.0,14.0,5.0,A\n2026.0,1.0,26.0,0.0,30.0,B\n"
    content = "year,month,day,hour,minute,event\n" + rows
    assert events(content) == [("2026-01-25 14:05:00", "A"), ("2026-01-26 00:30:00", "B")]


def test_milliseconds_that_get_a_point_only_far_down(events):
    rows = "".join(f"{second},5,A\n" for second in range(2500))
    assert events(f"time,ms,event\n{rows}2500,12.0,B\n")[-1] == ("2500.012", "B")
