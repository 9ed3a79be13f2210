"""A time that is read in a table's cell is read alike in a log's line."""

import random
from datetime import datetime, timedelta
from itertools import cycle

import pytest

TIMES = [datetime(2023, 2, 23) + timedelta(seconds=9001 * n) for n in range(120)]
LABELS = ["Door closed", "Alarm set", "Alarm ended by key", "Door opened"]
LINES = ["{} {}", "{} - {}", "[{}] INFO {}", "{};{}"]

# All an hour ahead of UTC: a spelling, the days from Monday, and February and March.
WITH_NAMES = [
    ("{w} {t.day:2} {m} {t:%T} CET {t.year}", "Mon Tue Wed Thu Fri Sat Sun", "Feb Mar"),
    ("{w} {t.day}. {m} {t:%T} CET {t.year}", "Mo Di Mi Do Fr Sa So", "Feb Mär"),
    ("{w}., {t:%d.%m.%Y %T} MEZ", "Mo Di Mi Do Fr Sa So", "- -"),
    ("{w}. {t:%d} {m} {t.year} {t:%T} CET", "lun mar mer jeu ven sam dim", "févr. mars"),
    ("{w} {m} {t.day:2} {t:%T} CET {t.year}", "lun mar mié jue vie sáb dom", "feb mar"),
    ("{w} {t.day} {m} {t.year}, {t:%T}, CET", "lun mar mer gio ven sab dom", "feb mar"),
    ("{w} {t:%d} {m} {t.year} {t:%T} +01", "seg ter qua qui sex sáb dom", "fev mar"),
    ("{w} {t:%d} {m} {t.year} {t:%T} CET", "Пн Вт Ср Чт Пт Сб Вс", "фев мар"),
    ("{t:%Y}年 {t:%m}月 {t:%d}日 星期{w} {t:%T} CET", "一 二 三 四 五 六 日", "- -"),
    ("{t.day}. {m} {t.year} um {t:%T} +0100", "- - - - - - -", "Februar März"),
    ("{t:%a %b %d %Y %T} GMT+0100 (Central European Standard Time)", "- - - - - - -", "- -"),
    ("{t:%F %T}.000 +0100 CET", "- - - - - - -", "- -"),
    ("{t:%F %T} UTC+1", "- - - - - - -", "- -"),
    ("{t:%FT%T}+01:00[Europe/Berlin]", "- - - - - - -", "- -"),
]
SPELLINGS = [
    "{t.month}/{t.day}/{t:%Y, %I:%M:%S}\u202f{t:%p}",
    "{t:%d/%m/%Y %I:%M:%S} {half}m",
    "{t:%d/%m/%Y %I:%M:%S} {half}. m.",
    "{t:%B} {t.day}th {t:%Y, %I:%M:%S} {half}m",
    "{t:%A, %B %d, %Y at %I:%M:%S %p}",
    "{t:%d-%b-%y %I.%M.%S.000000 %p}",
    "{t.year}年{t.month}月{t.day}日 {t:%H}时{t:%M}分{t:%S}秒",
    "{t.year}/{t.month}/{t.day} ({t:%A}) {t.hour}:{t.minute}:{t.second}",
    "{t.day}.{t.month}.{t.year} klo {t:%H.%M.%S}",
    "{t:%Y. %m. %d. %T}",
    "{t:%Y %b %d %T}",
    "{t:%b %d, %Y @ %T}",
    "{t:%F %Hh%Mm%Ss}",
    "{t:%F %T} (UTC)",
    "{t:%a %b %d %T} IST {t.year}",
]


def check(events, line, stamps, times):
    labels = random.Random(0).choices(LABELS, k=len(times))
    text = "".join(line.format(*each) + "\n" for each in zip(stamps, labels, strict=True))
    assert [(time[:19], label) for time, label in events(text)] == [
        (str(time), label) for time, label in zip(times, labels, strict=True)
    ]


@pytest.mark.parametrize("line", LINES)
@pytest.mark.parametrize(("spelling", "days", "months"), WITH_NAMES)
def test_names_and_zones(events, spelling, days, months, line):
    days, months = days.split(), months.split()
    stamps = [spelling.format(t=t, w=days[t.weekday()], m=months[t.month - 2]) for t in TIMES]
    check(events, line, stamps, [time - timedelta(hours=1) for time in TIMES])


@pytest.mark.parametrize("line", LINES)
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings(events, spelling, line):
    check(events, line, [spelling.format(t=t, half="ap"[t.hour // 12]) for t in TIMES], TIMES)


@pytest.mark.parametrize("line", LINES[:3])
@pytest.mark.parametrize("codes", ["%T on %d/%m/%Y", "%Y%m%d_%H%M%S", "%Y_%m_%d_%H_%M_%S"])
def test_spellings_that_a_table_needs_a_heading_for(events, codes, line):
    check(events, line, [format(t, codes) for t in TIMES], TIMES)


@pytest.mark.parametrize("line", ["{}: {}", "{} - {}", "[{}] {}", "[{}] INFO {}", "- {}: {}"])
@pytest.mark.parametrize(
    "spelling",
    [
        *("{d:%F}", "{d:%b %d, %Y}", "{d:%a %d %B %Y}", "{d.day}. {d.month}. {d.year}"),
        *("{t:%H:%M}", "{t:%Hh%M}", "{t:%I:%M %p}", "{t.hour}:{t.minute}:{t.second}"),
        *("{n}", "{n}.25", "{n}000 ms", "{n}000000"),
    ],
)
def test_a_day_a_minute_or_a_number_that_starts_the_lines(events, spelling, line):
    draw, start = random.Random(0), TIMES[0]
    rows = [
        (spelling.format(n=n, d=start + timedelta(n), t=start + timedelta(0, 367 * n)), label)
        for n, label in zip(sorted(draw.sample(range(1, 200), 120)), cycle(LABELS))
    ]
    table = "time;event\n" + "".join("{};{}\n".format(*row) for row in rows)
    assert events("".join(line.format(*row) + "\n" for row in rows)) == events(table)


def test_rising_numbers_before_sequences_name_their_cases(read):
    draw = random.Random(0)
    steps = (draw.choices(["view", "add", "pay"], k=draw.randint(2, 7)) for _ in TIMES)
    log = read("".join(f"{1000 + 3 * n}: {' '.join(each)}\n" for n, each in enumerate(steps))).log
    assert (log.case_count, len(log.label_names)) == (len(TIMES), 3)


def test_a_label_that_starts_like_a_zone_is_none(events):
    labels = cycle(["WEST gate open", "NORTH gate open", "EAST gate shut", "SOUTH gate shut"])
    rows = [(str(time), label) for time, label in zip(TIMES, labels, strict=False)]
    assert events("".join(f"{time} {label}\n" for time, label in rows), layout="log") == rows


def test_a_zone_with_several_meanings_is_the_one_that_is_named(events):
    text = "time,event\n2023-02-23 10:00:00 IST,on\n"
    assert events(text, time_zone="Asia/Kolkata") == [("2023-02-23 04:30:00", "on")]


def test_a_rising_case_is_not_the_time_of_a_table(events):
    rows = [(str(t.date()), LABELS[n % 4], str(1000 + n // 4)) for n, t in enumerate(TIMES)]
    assert events("".join(f"{case} - {label} - {day}\n" for day, label, case in rows)) == events(
        "".join(f"{case};{label};{day}\n" for day, label, case in rows)
    )


def test_the_words_before_a_time_label_an_entry_of_several_lines(events):
    said = ["Backup started:", "Backup failed at", "Backup started:", "Backup was done at"]
    output = ["", "3 files changed\n", "retried at 10:00:00\n", "no route\n", "sent\n"]
    rows = [(str(time), label) for time, label in zip(TIMES, cycle(said), strict=False)]
    text = "".join(f"{label} {time}\n{more}" for (time, label), more in zip(rows, cycle(output)))
    text += "pushed at 2023-03-08 10:00:00\n"
    assert events(text)[:-1] == rows


def test_a_compact_day_is_not_also_its_own_clock(read):
    assert len(read("".join(f"{t:%y%m%d} {'ABC'[t.hour % 3]}\n" for t in TIMES[::2])).log) == 60


def test_numbers_that_do_not_rise_are_no_times(read):
    draw = random.Random(0)
    text = "".join(f"{draw.randrange(9)}: {draw.choice(LABELS)}\n" for _ in TIMES)
    assert read(text).log.clock.is_order


@pytest.mark.parametrize(
    "line",
    [
        "{t:%F %T} A {m}",
        "{t:%F %T} T {m}",
        "{t:%F %T} -05 {m}",
        "{t:%F %T} +0000 INFO {m}",
        "{t:%F %T}Z (main) {m}",
        "{t:%b %d %T} 17 {m}",
        "{t:%b %d %T} 4711 {m}",
        "4711 {t:%b %d %T} {m}",
        "17 {t:%F %T} {m}",
        "{t:%m-%d %T}  2044  2965 I {m}",
        "{t:%b %d %T} 2048 {m}",
        "5 {t:%b %d %T} INFO {m}",
        "node-5 {t:%b %d %T} INFO {m}",
        "20230101_120000 {t:%F %T} INFO {m}",
        "b8:27:eb:12:34:51 {t:%F %T} INFO {m}",
        "{t:%b %d %T} pm-1 sshd[3]: {m}",
        "{t:%T} 120315 INFO {m}",
        "{t:%F %T} ERROR {m}" + "\n    at run (app.js:31:64)" * 2,
    ],
)
def test_what_stands_beside_a_time_is_no_part_of_it(read, line):
    text = "".join(line.format(t=t, m=LABELS[n % 4]) + "\n" for n, t in enumerate(TIMES))
    days = "running-days" if line.startswith("{t:%T}") else None
    cells = read(text, layout="log", time_format=days).log.source.files[0].table["time"]
    stamp = line[line.index("{t:") : line.index("}") + 1]
    assert cells.str.strip_chars_end("Z").str.strip_suffix(" +0000").to_list() == [
        stamp.format(t=t) for t in TIMES
    ]
