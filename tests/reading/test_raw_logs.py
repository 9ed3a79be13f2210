"""Programs' logs, in the styles in which the usual servers and libraries write them."""

import os
import random
import re
from datetime import datetime, timedelta
from itertools import permutations
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.reading.formats import text_file
from episode_studio.reading.formats.files import file_at
from episode_studio.reading.formats.logs import shapes
from episode_studio.reading.formats.logs.raw_log import read_alike
from episode_studio.reading.formats.logs.recognising import line_format
from episode_studio.reading.formats.logs.templates import templates_of
from episode_studio.reading.formats.recognising import read_table
from episode_studio.reading.options import ReadOptions

# strftime's codes, and {l}evel, its initial {i}, {p}rocess, {s}ource and {m}essage.
STYLES = {
    "syslog": "%b %e %T box {s}[{p}]: {m}",
    "syslog with a priority": "<13>%b %e %T box {s}[{p}]: {m}",
    "journal": "%FT%T+0000 box {s}[{p}]: {m}",
    "log4j": "%F %T,000 {l} [pool {p}] org.shop.{s}: {m}",
    "logback": "%T.000 [pool-{p}] {l:5} org.shop.{s} - {m}",
    "spring": "%F %T.000 {l:>5} {p} --- [{p:>9}] o.s.{s:12} : {m}",
    "python": "%F %T,000 - {s} - {l} - {m}",
    "level first": "{l:>5} [worker {p}] %F %T,000 {s}.java:{p} - {m}",
    "brackets": "[%F %T] [{l}] [{s}] {m}",
    "brackets in a row": "[%FT%T,000][{l:5}][o.e.{s}] {m}",
    "logcat": "%m-%d %T.000 {p:5} {p:5} {i} {s:8}: {m}",
    "logcat by time": "%m-%d %T.000 {i}/{s}({p:5}): {m}",
    "glog": "{i}%m%d %T.000000 {p:7} {s}.go:{p}] {m}",
    "apache errors": "[%a %b %d %T.000000 %Y] [{s}:error] [pid {p}] {m}",
    "nginx errors": "%Y/%m/%d %T [error] {p}#{p}: {m}",
    "postgres": "%F %T.000 UTC [{p}] LOG:  {m}",
    "ruby": "{i}, [%FT%T.000000 #{p}] {l:>5} -- : {m}",
    "windows": "%F %T, {l:20} {m}",
    "tomcat": "%d-%b-%Y %T.000 {l} [main] org.{s}.log {m}",
    "redis": "{p}:M %d %b %Y %T.000 * {m}",
    "bars": "%Y%m%d-%T:000|{s}|{p}|{m}",
    "bars and spaces": "%F %T.000 | {l:8} | {s}:run:{p} - {m}",
    "tabs": "%FT%T.000Z\t{l}\t{s}\t{m}",
    "compact": "%y%m%d %H%M%S {p} {l} dfs.{s}: {m}",
    "coloured": "\x1b[2m%F\xa0%T\x1b[0m \x1b[32m{l}\x1b[0m {m}\x1b[K",
    "RFC 5424": '<34>1 %FT%T.000Z box {s} {p} ID4 [origin ip="1"] {m}',
    "postgres with users": "%F %T UTC [{p}]: [1-1] user=ann,db=shop,app=psql LOG:  {m}",
    "double colons": "Main::{l}::%F %T,000::{m}",
    "braces": "3f{p} main@{{%F %T +0000}}: {m}",
    "many words first": "[pid: {p}|app: 0] 10.0.0.1 () {{3 vars in 6 bytes}} [%a %b %d %T %Y] {m}",
    "mysql": "%y%m%d %k:%M:%S [{l}] {m}",
    "bare": "%F %T {m}",
}
MESSAGES = {
    "Opened file <*> for <*> clients": "Opened file /var/x{0}/data.bin for {0} clients",
    "connection from <*> closed": "connection from 10.0.{0}.7:80{0} closed",
    "cache is full": "cache is full",
    "retry <*> of job=<*>, giving up": "retry {0} of job=ab{0}f, giving up",
}
START = datetime(2026, 3, 14, 8, 5)


def written(style, count=60):
    draw = random.Random(0)
    lines, labels = [], draw.choices(list(MESSAGES), k=count)
    for index, label in enumerate(labels):
        level = draw.choice(["INFO", "WARN", "ERROR"])
        line = (START + timedelta(seconds=index)).strftime(style)
        message = MESSAGES[label].format(draw.randint(1, 200))
        source = draw.choice(["Cart", "Stock"])
        lines.append(line.format(l=level, i=level[0], p=draw.randint(1, 9999), s=source, m=message))
    return lines, labels


def table_of(path, **options):
    return read_table(path, ReadOptions(**options), Job(), whole=True)


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_each_line_gets_its_time_and_its_template(style, events):
    lines, labels = written(style)
    read = events("\n".join(lines))
    assert [label for _, label in read] == labels
    assert [time[-8:] for time, _ in read] == [f"08:05:{second:02}" for second in range(60)]


def test_seconds_since_the_machine_started(events):
    content = "".join(f"[{n * 7.5:12.6f}] usb {n}: new device found\n" for n in range(1, 30))
    assert events(content)[2] == ("22.5", "usb <*>: new device found")


def test_further_lines_stay_with_their_event(read, monkeypatch):
    monkeypatch.setattr(text_file, "HEAD_BYTES", 3000)
    monkeypatch.setattr(shapes, "BLOCK_BYTES", 500)
    lines, _ = written(STYLES["log4j"])
    trace = "\nshop.Empty: since 2026-03-14 08:00:00 é" + "\n\tat shop.Cart.add(Cart.java:12)" * 9
    texts = [line + trace * (index % 3 == 0) for index, line in enumerate(lines)]
    loaded = read("Starting up\n" + "\n".join(texts).replace("\n", "\r\n"))
    assert loaded.log.source.files[0].table["text"].to_list() == texts
    assert "kept 200 further lines with the event above; passed over 1 title" in loaded.notices[0]


@pytest.mark.parametrize("style", ["syslog", "log4j", "logcat", "bars", "level first"])
def test_fields_found_by_shape_are_those_of_a_plain_match(style, write):
    lines = [line.replace("Cart", "Käse7") for line in written(STYLES[style])[0]]
    pattern = line_format(lines).pattern
    rows = table_of(write("\n".join(lines))).frame.drop("template", "text").to_dicts()
    for line, row in zip(lines, rows, strict=True):
        assert row == {
            k.replace("_", " "): v for k, v in re.match(pattern, line).groupdict().items()
        }


@pytest.mark.parametrize(("letters", "kind"), [("small", "a-z"), ("all", "a-zA-Z")])
def test_the_shape_of_a_line_against_a_plain_replacement(letters, kind):
    def zeroed(word):
        return re.sub("(?<![0-9])[TZ]|[^TZ]", "0", word[0])

    chance = random.Random(0)
    for size in range(0, 600, 7):
        text = "".join(chance.choices("azAZTk09 -é`{@[/:", [9] * 6 + [1] * 11, k=size))
        text = re.sub("([a-zA-Z]{31})[a-zA-Z]", r"\1 ", text)
        plainly = re.sub(f"[{kind}]*[0-9][{kind}0-9]*", zeroed, text)
        assert shapes._zeroed(text.encode(), letters).decode() == plainly


@pytest.mark.parametrize(
    "stamp", ["%FT%TZ INFO", "%F %I:%M:%S%p INFO", "I%m%d %T.000000 7 a.go:1]"]
)
def test_ids_of_any_letters_leave_few_shapes_and_the_times_whole(stamp, write, read):
    chance, start = random.Random(0), datetime(2026, 3, 14, 11)
    kinds = "abcdefghijklmnopqrstuvwxyz0123456789" + "ABCTZ" * ("T%" in stamp)
    ids = ("7" + "".join(chance.choices(kinds, k=15)) for _ in range(900))
    lines = (f"{start + timedelta(seconds=9 * n):{stamp}} paid {i}\n" for n, i in enumerate(ids))
    path = write("".join(lines))
    pattern = line_format(path.read_text().splitlines()).pattern
    text = text_file.Text(file_at(path), None)
    assert len(shapes.lines_and_shapes(text, pattern, Job(), True)[1]) < 100
    log = read(path).log
    assert (log.label_names, set(np.diff(log.times))) == (("paid <*>",), {9})


def test_a_web_server_log(events):
    line = '{} - - [14/Mar/2026:08:05:0{} +0100] "{}" 200 {} "-" "Toy/2.0 (Desk; 2)"\n'
    visits = [("10.0.0.1", 1, "GET /pots/58?x=1 HTTP/1.1", 5), ("::1", 2, "POST / HTTP/2", "-")]
    assert events("".join(line.format(*each) for each in visits)) == [
        ("2026-03-14 07:05:01", "GET /pots/<*>", "10.0.0.1"),
        ("2026-03-14 07:05:02", "POST /", "::1"),
    ]


@pytest.mark.parametrize(
    "style",
    [
        '[%d/%b/%Y %T] "GET /pots/{p} HTTP/1.1" 200 {p}',
        '[GIN] %Y/%m/%d - %T | 200 | {p}µs | ::1 | GET "/pots/{p}"',
        '%b %e %T box haproxy[{p}]: in out/a 1/0/{p} 200 "GET /pots/{p}?a HTTP/1.1"',
    ],
)
def test_requests_in_other_styles(style, read):
    assert read("\n".join(written(style)[0])).log.label_names == ("GET /pots/<*>",)


def test_values_between_chinese_words():
    assert templates_of(pl.Series(["用户17登录失败"]))[0] == "用户<*>登录失败"


def test_each_of_several_hosts_is_a_case(events):
    content = "Jun  9 15:16:01 ash su[19]: check pass\nJun 14 15:16:04 oak kernel: restart\n"
    assert events(content) == [
        ("06-09 15:16:01", "check pass", "ash"),
        ("06-14 15:16:04", "restart", "oak"),
    ]


@pytest.mark.parametrize(
    "row",
    [
        "{time} Pump {n} trip",
        "{time} E{n} on",
        "{time}\t{n} Pump trip\tM1",
        "{time} M{n} jammed {i}.5 0.{i} {i} fine",
        "{n},9,{time},0 days 00:20:00,stopped after {time} hours",
        "{time},WARN,Pump {n} trip,M1",
        "{time}\tWARN\tPump {n} trip\tM1",
    ],
)
def test_a_table_without_a_header_keeps_its_numbers(row, write):
    rows = [row.format(time=START + timedelta(seconds=i), n=i % 5, i=i) for i in range(100)]
    assert "template" not in table_of(write("\n".join(rows))).frame


def test_a_log_without_times_is_read_when_asked_for(events):
    content = "opened 5 files\n  a.txt\nclosed 4 files\n"
    assert events(content, layout="log") == [("1", "opened <*> files"), ("2", "closed <*> files")]


NAMES = ["ann", "bob", "cy", "di", "ed", "flo"]


def test_many_words_in_one_place_are_masked_and_a_few_are_not():
    messages = [f"login of {name} failed" for name in NAMES] + ["valve is open", "valve is shut"]
    assert templates_of(pl.Series([*messages, None])).to_list() == [
        *["login of <*> failed"] * 6,
        *messages[6:],
        None,
    ]


def test_files_that_are_read_together_agree_on_templates(write):
    tables = [
        table_of(write("".join(f"{START} INFO login of {name} failed\n" for name in names), name))
        for name, names in [("a", NAMES), ("b", NAMES[:2])]
    ]
    assert read_alike(tables)[1].frame["template"][0] == "login of <*> failed"


@pytest.mark.skipif("EPISODE_STUDIO_DATA" not in os.environ, reason="needs the public logs")
@pytest.mark.parametrize("name", ["HDFS", "Hadoop", "Linux", "OpenSSH", "Proxifier", "Zookeeper"])
def test_grouping_accuracy_on_public_logs(name):
    folder = Path(os.environ["EPISODE_STUDIO_DATA"]) / "raw"
    frame = table_of(folder / f"{name}.log.gz").frame
    frame = frame.with_columns(kind=pl.Series((folder / f"{name}.kinds.txt").read_text().split()))
    sizes = [pl.len().over(by) for by in ("kind", "template", ["kind", "template"])]
    assert frame.select(((sizes[0] == sizes[2]) & (sizes[1] == sizes[2])).mean()).item() >= 0.85


@pytest.mark.parametrize("digits", ["x", "X"])
@pytest.mark.parametrize("start", ["2026-01-05 10:00:00 INFO", "Dec 5, 2026 10:00:00AM ERROR"])
def test_hexadecimal_ids_change_no_template_and_no_field(start, digits, read):
    draw = random.Random(0)
    messages = [
        f"{draw.choice(['added', 'feed'])} {draw.getrandbits(40):{digits}}7 face-1 decade"
        for _ in range(300)
    ]
    log = read("".join(f"{start} {each}\n" for each in messages)).log
    assert log.source.files[0].table["message"].to_list() == messages
    assert log.label_names == ("added <*> decade", "feed <*> decade")


def test_an_entry_of_java_util_logging_has_two_lines(read):
    entry = "Mar 10, 2026 6:00:0{} AM org.shop.Cart run\n{}: Paid order {}\n"
    log = read("".join(entry.format(n, "INFO", 7 * n) for n in range(9))).log
    assert (len(log), log.label_names) == (9, ("Paid order <*>",))


def test_one_line_that_names_a_process_makes_no_syslog(read):
    lines = [f"2026-01-05 10:00:{n:02} login failed for 10.0.0.{n}\n" for n in range(40)]
    log = read("".join(lines) + "2026-01-05 10:01:00 box mail[7]: stopped\n").log
    assert log.case_count == 1
    assert "login failed for <*>" in log.label_names


def test_the_second_of_two_words_is_masked_if_it_takes_very_many_values(read):
    names = [a + b for a in ("lib", "py", "node", "go") for b in "abcdefghij"]
    content = "".join(f"2026-01-05 10:00:00 INFO install {name} 1.2\n" for name in names)
    assert read(content).log.label_names == ("install <*>",)


def test_an_entry_may_have_a_line_for_each_key(read, events):
    entry = "\nStart-Date: 2026-01-0{0}  10:00:00\n{1}\nEnd-Date: 2026-01-0{0}  10:02:00\n"
    middles = [*["Commandline: apt upgrade", "Commandline: apt clean"] * 3, "Remove: lib2"]
    content = "".join(entry.format(*each) for each in enumerate(middles, 1))
    assert events(content)[-2:] == [
        ("2026-01-06 10:00:00", "apt clean"),
        ("2026-01-07 10:00:00", "Remove: <*>"),
    ]
    log = read(content).log
    assert set((log.ends - log.times) * log.clock.tick) == {120}


def test_git_log(events):
    entry = "commit 3f{0}\nAuthor: Ann\nDate:   Mon Jan {0} 10:00:00 2026 +0100\n\n    {1}\n\n"
    assert events(entry.format(12, "Mend it") + 2 * entry.format(5, "Start"))[:2] == [
        ("2026-01-12 09:00:00", "Mend it"),
        ("2026-01-05 09:00:00", "Start"),
    ]


def test_a_slow_query_is_labelled_by_its_statement(read):
    entry = "# Time: 2026-01-05T10:00:0{0}Z\n# Rows: 1\nSET timestamp=176760720{0};\nSELECT {0};\n"
    assert read("".join(map(entry.format, range(5)))).log.label_names == ("SELECT <*>;",)


def test_a_few_lines_that_make_no_table_are_a_raw_log(events):
    content = "260105 03:03:57  mysqld started\n260105  3:04:00 [Note] ready on port 3306\nV: 5\n"
    assert events(content + "260105 03:04:01  mysqld ended\n")[1:] == [
        ("2026-01-05 03:04:00", "[Note] ready on port <*>"),
        ("2026-01-05 03:04:01", "mysqld ended"),
    ]


def test_lines_of_uneven_length_after_a_process_are_no_table(read):
    texts = ["Accepted 127.0.0.1:5352{}", "2 clients connected, 98736{} bytes", "DB {}: 1 key"]
    lines = (
        f"[651] 19 Oct 09:35:{n:02}.252 - {texts[n % 7 // 3].format(n % 2)}\n" for n in range(60)
    )
    assert read("".join(lines)).log.label_names[0] == "<*> clients connected, <*> bytes"


def test_a_title_above_times_and_labels_is_no_heading(events):
    lines = (f"2026-01-14 08:0{n}:00  {['Reset', 'High level alarm'][n % 2]}\n" for n in range(8))
    assert events("Event log\n" + "".join(lines))[1] == ("2026-01-14 08:01:00", "High level alarm")


@pytest.mark.parametrize("line", ["{time} {user} {step}\n", "{user} {time} {step}\n"])
def test_a_number_before_the_label_is_a_cell(read, line):
    steps = ["Log in", "Add to cart", "Pay", "Log out"]
    users = random.Random(0).choices(range(12), k=300)
    turns = [users[:n].count(user) + (n % 7 == 0) for n, user in enumerate(users)]
    lines = (
        line.format(
            time=f"2026-03-14 1{n // 60}:{n % 60:02}:00", user=user, step=steps[turns[n] % 4]
        )
        for n, user in enumerate(users)
    )
    log = read("".join(lines)).log
    assert (set(log.label_names), log.case_count) == (set(steps), 12)


def test_a_label_before_its_time_may_start_with_a_number(read):
    labels = ["7 Pump stop", "12 Reset"]
    lines = (f"{labels[n % 2]} 2026-01-14 08:0{n}:00\n" for n in range(8))
    assert set(read("".join(lines)).log.label_names) == set(labels)


def test_a_new_version_may_write_the_time_differently(events):
    old, new = "260105  3:04:0{} [Note] up\n", "2026-01-06 03:04:0{} [Note] down\n"
    read = events("".join(style.format(n) for style in (old, new) for n in range(5)))
    assert read[4:6] == [("2026-01-05 03:04:04", "up"), ("2026-01-06 03:04:00", "down")]


def test_an_id_of_ten_digits_in_a_few_lines_is_no_time(write):
    content = "".join(
        f"a long wait\nthread {1799514464 + n} has it\nno readers\n" for n in range(40)
    )
    assert "time" not in table_of(write(content)).frame


def test_a_chat_has_a_column_for_the_sender(write):
    draw = random.Random(0)
    said = (" ".join(draw.choices([*NAMES, "see", "you", "soon"], k=6)) for _ in range(60))
    lines = [f"20/03/2026, 15:{n:02} - Ann {'BC'[n % 2]}: {text}" for n, text in enumerate(said)]
    assert set(table_of(write("\n".join(lines))).frame["source"]) == {"Ann B", "Ann C"}


def test_addresses_of_both_kinds_share_a_template():
    hosts = ["10.0.0.1", "::ffff:10.0.0.1", "2001:db8:abcd::1", "<ann@a.org>"]
    assert set(templates_of(pl.Series([f"from {host}" for host in hosts]))) == {"from <*>"}


def test_a_few_long_sentences_that_differ_are_messages(read):
    line = "2026-01-05 10:00:0{0} login from host {0} failed since the password was wrong\n"
    assert len(read("".join(map(line.format, range(8)))).log.label_names) == 1


def test_a_time_and_a_word_before_a_wide_gap_are_not_one_cell(read):
    line = "2026-01-05 10:00:0{0}.17 Logon       Error: 18456, State: 8.\n"
    line += "2026-01-05 10:00:0{0}.17 Logon       Login failed.\n"
    assert len(read("".join(map(line.format, range(4)))).log.label_names) == 2


def test_an_audit_record_is_labelled_by_its_type(events):
    line = "node={} type={} msg=audit(1767607200.25{}:7): pid=12 uid=0 res=ok\n"
    records = [("ash", "SYSCALL", 0), ("ash", "PATH", 0), ("oak", "USER_LOGIN", 1)]
    assert events("".join(line.format(*each) for each in records)) == [
        ("2026-01-05 10:00:00.25", "SYSCALL", "ash"),
        ("2026-01-05 10:00:00.25", "PATH", "ash"),
        ("2026-01-05 10:00:00.251", "USER_LOGIN", "oak"),
    ]


@pytest.mark.parametrize(
    ("title", "line"),
    [
        ("", "(17676072{n:02}.000100) can0 {id}#{n:02X}FF"),
        ("", " (0{n:02}.000100)  can0  {id}   [2]  {n:02X} FF"),
        ("", " (2026-01-05 10:00:{n:02}.000100)  can0  {id}   [2]  {n:02X} FF"),
        ("date Mon Jan 5 10:00:00 2026\nbase hex\n", "  {n}.0001 1  {id}   Rx   d 2 {n:02X} FF"),
    ],
)
def test_a_can_frame_is_labelled_by_its_id(title, line, events):
    ids = ["0C9", "1A4", "7DF"] * 20
    read = events(title + "\n".join(line.format(n=n, id=each) for n, each in enumerate(ids)))
    assert [label for _, label in read] == ids
    assert read[59][0].endswith("59.0001")


def test_mysql_leaves_out_a_time_that_has_not_changed(events):
    query = "# User@Host: ann @ ash\n# Query_time: 2.5\nuse shop;\nSET timestamp=1767607200;\n{};\n"
    slow = "mysqld, Version: 5\nTime    Id Command    Argument\n# Time: 260105 10:00:00\n"
    slow += query.format("SELECT 1") + query.format("COMMIT") + "# Time: 260105 10:00:07\n"
    general = "260105 10:00:00\t    4 Query\tSELECT 1\n\t\t    4 Quit\t\n"
    general += "260105 10:00:07\t    5 Init DB\tshop\n"
    times = ["2026-01-05 10:00:00", "2026-01-05 10:00:00", "2026-01-05 10:00:07"]
    for content, labels in [
        (slow + query.format("SELECT 2"), ["SELECT <*>;", "COMMIT;", "SELECT <*>;"]),
        (general, ["Query SELECT <*>", "Quit", "Init DB shop"]),
    ]:
        assert events(content) == list(zip(times, labels, strict=True))


@pytest.mark.parametrize(
    "style",
    [
        'time="%FT%TZ" level={l} msg="{m}" logger={s}',
        'msg="{m}" caller={s}.go:{p} level={l} ts=%FT%TZ',
        '%F %T component={s} message="{m}" err="no {s}"',
        '{{"logger": "{s}", "level": "{l}", "msg": "{m}", "line": {p}, "time": "%F %T"}}',
        '{{"time": "%F %T", "name": "{s}", "module": "{s}{l}", "levelname": "{l}", "msg": "{m}"}}',
    ],
)
def test_named_fields_are_labelled_by_the_template_of_their_message(style, events):
    lines, labels = written(style, count=40)
    assert [label for _, label in events("\n".join(lines))] == labels


@pytest.mark.parametrize(
    ("first", "second", "labels"),
    [
        ("msg=up", "err=gone", ("err=gone", "up")),
        ("op=jam obj=o{}", "op=stop obj=o{}", ("op=jam obj=<*>", "op=stop obj=<*>")),
        ('event=jam msg="at {}"', 'event=stop msg="at {}"', ("jam", "stop")),
    ],
)
def test_the_message_is_not_all_that_may_name_an_event(first, second, labels, read):
    lines = (f"2026-01-05T10:00:{n:02} {second if n % 3 else first}\n".format(n) for n in range(60))
    assert read("".join(lines)).log.label_names == labels


def test_keys_without_a_message_take_roles_as_columns_do(events):
    rows = [(f"10:00:{n:02}", ["log in", "view", "pay"][n % 3], f"u{n // 6}") for n in range(60)]
    lines = (f'date=2026-01-05 time={t} user_id={u} action="{a}" ms=7\n' for t, a, u in rows)
    assert events("".join(lines)) == [(f"2026-01-05 {t}", a, u) for t, a, u in rows]


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("{t} client 10.0.0.{n} was denied a query", "client <*> was denied a query"),
        ("{t} wall filter: 5,,block,10.0.0.{n},80", "wall filter: <*>,,block,<*>"),
        ("{t:%m/%d-%T.%f} a scan of ports from 10.0.0.{n}", "a scan of ports from <*>"),
        ("#176760720{n}\nmake test", "make test"),
    ],
)
def test_a_log_without_levels_is_no_table(line, label, read):
    lines = (line.format(t=START + timedelta(seconds=n), n=n % 3) for n in range(20))
    log = read("\n".join(lines)).log
    assert (len(log), log.label_names) == (20, (label,))


def test_lines_in_an_unknown_form_are_no_labels(read):
    entries = (f"go {''.join(name)}\nall done\n" for name in permutations("abcde"))
    with pytest.raises(InputError, match=r"No column looks like the event.*layout='log'"):
        read("".join(entries))


def test_a_colon_ends_the_fields(read):
    lines = [f"{START} [{n}]:LOG: {n} rows sent to 10.0.0.{n}\n" for n in range(40)]
    log = read("".join(lines) + f"{START} [7]:LOG: listening on 10.0.0.1\n").log
    assert "listening on <*>" in log.label_names


def test_keys_and_values_without_times_go_by_the_order_of_the_lines(read):
    messages = ["job done", "cache miss", "retry later"] * 9
    log = read("".join(f'level=info msg="{m}" took={n}ms\n' for n, m in enumerate(messages))).log
    assert [log.label_names[label] for label in log.labels] == messages


def test_a_message_with_the_words_of_headings_does_not_cut_the_others_into_columns(read):
    messages = ["Disk is full", "Event broker time is up", "Caught a signal, so shutting down now"]
    lines = (
        f"[{1_700_000_000 + 60 * n}] {messages[n * n % 5 % 3 + (n % 7 == 0)]}\n" for n in range(60)
    )
    assert set(read("".join(lines)).log.label_names) == set(messages)


def after_times(texts, mark, spelling="%F %T"):
    times = (START + timedelta(minutes=7 * n) for n in range(len(texts)))
    return "".join(
        f"{time:{spelling}}{mark}{text}\n" for time, text in zip(times, texts, strict=True)
    )


@pytest.mark.parametrize("mark", [": ", ":", " - ", " -> ", "> ", " – "])
@pytest.mark.parametrize("spelling", ["%F %T", "%d.%m.%Y %H:%M", "%T", "%a %b %d %T %Y"])
def test_a_mark_after_the_time_is_part_of_neither_it_nor_the_label(mark, spelling, read):
    draw = random.Random(0)
    for names in ["Door open", "Door shut", "Pump trip"], ["Pump 3 trip", "Pump 4 trip", "Reset"]:
        labels = draw.choices(names, k=60)
        log = read(after_times(labels, mark, spelling)).log
        assert [log.label_names[label] for label in log.labels] == labels
        assert (log.times[-1] - log.times[0]) * log.clock.tick == 59 * 7 * 60


@pytest.mark.parametrize(
    "line",
    [
        *("{label} at {time}", "{label}: {time}", "{label} ({time})", "{label} {time}"),
        *("{label},{time}", "({time}) {label}", "<{time}> {label}", "[{time}]{label}"),
        *("{time} {label}", "- {time} {label}", "{n}. {time} {label}", "{time}, {label}"),
        "{n} {time} {label}",
    ],
)
@pytest.mark.parametrize("spelling", ["%F %T", "%m/%d/%Y %I:%M %p", "%F %T.%f"])
def test_a_label_stays_whole_on_either_side_of_its_time(line, spelling, read):
    draw = random.Random(0)
    for names in ["Door open", "Door shut", "Pump trip"], ["Pump 3 trip", "Pump 4 trip", "Reset"]:
        labels = draw.choices(names, k=60)
        times = (datetime(2026, 3, 14) + timedelta(minutes=7 * n) for n in range(60))
        rows = enumerate(zip(times, labels, strict=True), 1)
        lines = (line.format(n=n, time=f"{time:{spelling}}", label=own) for n, (time, own) in rows)
        log = read("\n".join(lines)).log
        assert [log.label_names[label] for label in log.labels] == labels
        assert (log.times[-1] - log.times[0]) * log.clock.tick == 59 * 7 * 60


@pytest.mark.parametrize(
    ("header", "line", "labels"),
    [
        ("Tid Bruker Handling\n", "{time:%FT%T} {name} {step}", ("pay", "view")),
        ("", "{time:%F %T} {name} {state}", ("Ann", "Bob", "Cy")),
        ("", "{time:%F %T} -{n}.5 {step}", ("pay", "view")),
        ("", "{time:%T} - {time:%H:%M}:59 {step}", ("pay", "view")),
        ("", "08:00:27:a1:b2:c1 [{time:%F %T}] INFO {step}", ("pay", "view")),
    ],
)
def test_cells_beside_a_time_make_no_single_label(header, line, labels, read):
    draw = random.Random(0)
    cells = (
        {"n": n, "time": START + timedelta(minutes=n), "state": ("on", "off")[n % 2]}
        | {"name": ("Ann", "Bob", "Cy")[n // 20], "step": draw.choice(["view", "pay"])}
        for n in range(60)
    )
    log = read(header + "".join(line.format(**each) + "\n" for each in cells)).log
    assert log.label_names == labels
    assert np.ptp(log.times) * log.clock.tick >= 58 * 60


def test_a_remark_after_the_time_costs_no_event(read):
    times = (f"{START + timedelta(minutes=n):%F %T}{' (by hand)' * (n == 7)}" for n in range(60))
    log = read("".join(f"Pump stop at {time}\n" for time in times)).log
    assert (len(log), log.label_names) == (60, ("Pump stop",))


def test_texts_that_recur_stay_whole_and_others_are_masked_wherever_they_start(read):
    trips = ["Pump 3 trip", "Pump 4 trip"] * 300
    orders = [f"Order {n} was paid" for n in range(50)]
    labels = ("Order <*> was paid", "Pump 3 trip", "Pump 4 trip")
    assert read(after_times(trips + orders, ": ")).log.label_names == labels
    one, other = after_times(trips + orders[:5], ": "), after_times(orders + trips[:20], ": ")
    assert read([one, other], case_per_file=True).log.label_names == labels
    event = read(one).options[0].event
    assert "Order <*> was paid" in read(after_times(orders, ": "), event=event).log.label_names


def test_the_word_before_bars_and_details_is_what_happened(read):
    texts = [f"{('ENTRY', 'EXIT')[n % 2]:8} | face={n}a7 | img=/a/b/{n}.jpg" for n in range(40)]
    labels = read(after_times(texts, " - ")).log.label_names
    assert labels == ("ENTRY | face=<*> | img=<*>", "EXIT | face=<*> | img=<*>")


def test_the_clock_may_stand_before_the_date(events):
    lines = (f"[{23 - n}:15:03 {20 + n}/10/2026] [INFO] Gate open\n" for n in range(8))
    assert events("".join(lines))[1] == ("2026-10-21 22:15:03", "Gate open")


def test_a_banner_is_no_header(events):
    banner = "--- SESSION START TIME ---\n"
    lines = (f"{2 * banner}[2026-01-05 10:00:0{n}] [INFO] Pump is idle\n" for n in range(8))
    assert events("".join(lines))[-1] == ("2026-01-05 10:00:07", "Pump is idle")


def test_messages_before_their_times_are_masked(read):
    lines = (f"User {n} logged in at {START + timedelta(minutes=n):%F %T}\n" for n in range(60))
    assert read("".join(lines)).log.label_names == ("User <*> logged in",)


def test_what_varies_behind_a_mark_is_masked_or_gets_a_column(read):
    bans = [f"Ban 10.0.0.{n}" if n % 20 else "The jail has started" for n in range(60)]
    assert read(after_times(bans, ": ")).log.label_names == ("Ban <*>", "The jail has started")
    steps = after_times(["ann view", "ann pay", "bob view"] * 9, ": ", "%FT%T")
    assert read(steps, time=("1",), case=("2",), event=("3",)).log.label_names == ("pay", "view")
    trips = after_times(["Pump 3 trip", "Pump 4 trip"] * 9, ": ")
    assert read(trips, templates=True).log.label_names == ("Pump <*> trip",)
    with pytest.raises(InputError, match="No column looks like the event"):
        read(after_times([f"0.{n}7" for n in range(60)], ": "))
