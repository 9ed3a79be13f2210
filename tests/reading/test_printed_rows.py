"""One small log, printed in the ways that scripts print, gives the events of its clean table."""

import json
import random
from datetime import datetime, timedelta

import numpy as np
import pytest

from episode_studio.errors import InputError
from episode_studio.reading.problems import AmbiguousReading

USERS = ["ann", "bob", "cy", "dee", "eve", "flo", "gus", "hal"]
STEPS = ["Log in", "Add 2 to cart", "Pay, by card", "Café's menu"]
KEYED = [
    "Time: {t}, User: {u}, Event: {m}",
    "Timestamp: {t} - User ID: {u} - Event Type: {m}",
    "Event: {m} | User: {u} | Time: {t}",
    "Time: {t} User: {u} Action: {m}",
    "time:{t}\tuser:{u}\tevent:{m}",
    "time={t};user={u};event={m};",
    "ts = {t}, user = {u}, event = {m}, value = {n}",
    'ts="{t}" user={u} event="{m}" v={n}',
    "{t} action={m} user={u}",
    "{t},user={u},action={m}",
    "[{t}] User: {u}, Action: {m}, Value: {n}",
    "{t} - shop - INFO - User: {u} - Action: {m}",
    "{t} [INFO] User: {u} | Event: {m}",
    '{t} INFO {{"user": "{u}", "n": {n}, "event": "{m}"}}',
    "{{'time': '{t}', 'user': {u!r}, 'event': {m!r}, 'ok': True}},",
    "{{time={t}, user={u}, event={m}}}",
    "Click(time='{t}', user={u!r}, event={m!r})",
    "Time: {t}\nUser: {u}\nEvent: {m}\n",
    "User = {u}\nEvent = {m}\nTime = {t}\n--------",
    "- time: {t}\n  user: {u}\n  event: {m}",
]
PLACED = [
    *(f"{{t}}{mark}{{u}}{mark}{{m}}" for mark in (" - ", "::", " || ", "#", "~", " -> ", " / ")),
    "{u} - {m} - {t}",
    "('{t}', {u!r}, {m!r})",
    "['{t}', {u!r}, {m!r}, None],",
]


def rows(spelling, count=160):
    draw = random.Random(0)
    for n in range(count):
        user, time = draw.choice(USERS), datetime(2026, 3, 14) + timedelta(seconds=417 * n)
        written = f"{time:{spelling}}" if spelling else f"{417 * n}.5"
        yield {"t": written, "u": user, "m": draw.choice(STEPS), "n": draw.randrange(99)}


def printed(line, spelling="%F %T"):
    return "".join(line.format(**row) + "\n" for row in rows(spelling))


def clean(spelling="%F %T"):
    return "time,case,event\n" + printed('{t},{u},"{m}"', spelling)


@pytest.mark.parametrize("spelling", ["%F %T", "%FT%TZ", "%d/%m/%Y %H:%M:%S", None])
@pytest.mark.parametrize("line", KEYED)
def test_keys_are_headings(line, spelling, events):
    assert events(printed(line, spelling)) == events(clean(spelling))


@pytest.mark.parametrize("spelling", ["%F %T", "%d/%m/%Y %H:%M:%S", None])
@pytest.mark.parametrize("line", PLACED)
def test_cells_in_fixed_places_get_the_question_of_a_table(line, spelling, events):
    with pytest.raises(AmbiguousReading) as asked:
        events(printed(line, spelling))
    answers = (events(printed(line, spelling), **each.options) for each in asked.value.candidates)
    assert events(clean(spelling)) in answers


def test_a_title_may_stand_above_them(events):
    assert events("Shop log\n" + printed("{t}#{u}#{m}"), event="3", case="2") == events(clean())


def test_a_whole_printed_list(events):
    records = [{"time": row["t"], "user": row["u"], "event": row["m"]} for row in rows("%F %T")]
    assert events(repr(records)) == events(clean())
    tuples = repr([tuple(each.values()) for each in records])
    assert events(tuples, event="3", case="2") == events(clean())


def test_printed_lists_of_labels_are_sequences(read):
    log = read("['a', 'b', \"c's\"]\n['b', 'a']\n('a',)\n").log
    assert (log.case_count, log.label_names) == (3, ("a", "b", "c's"))


def test_a_delimiter_of_several_marks_can_be_named_and_may_stand_in_quotes(events):
    content = 'time <> event\n1 <> "a <> b"\n2 <> c\n'
    assert events(content, delimiter=" <> ") == [("1", "a <> b"), ("2", "c")]


def test_marks_inside_the_cells_of_a_table_part_nothing(events):
    lines = (f"{n},line - press - {'jam' if n % 3 else 'stop'}\n" for n in range(30))
    assert events("".join(lines))[:2] == [("0", "line - press - stop"), ("1", "line - press - jam")]


def test_a_short_row_after_the_first_lines_is_reported(read):
    with pytest.raises(InputError, match="1 of 801 rows cannot be read"):
        read(5 * printed("{t} - {u} - {m}") + "2026-03-15 10:00:00 - Reset\n", event="3", case="2")


def test_lines_without_the_keys_are_events_too(read):
    content = "2026-03-13 09:00:00 - Server 7 started\n" + printed("{t} - User: {u}, Action: {m}")
    log = read(content).log
    assert (len(log), set(log.label_names)) == (161, {*STEPS, "Server <*> started"})


def test_a_key_that_only_some_lines_have_spoils_no_other(events):
    extras = ["", ", Note: late", ", Item count: 3"]
    lines = (
        f"{row['t']} Action: {row['m']}{extras[row['n'] % 9 // 4]}, User: {row['u']}\n"
        for row in rows("%F %T")
    )
    assert events("".join(lines)) == events(clean())


def test_keyed_states_are_paired(read):
    lines = (
        f"Time: 10:{n:02}:00, Alarm: {('Jam', 'Leak', 'Heat')[n // 2 % 3]}, State: {state}\n"
        for n, state in enumerate(["ON", "OFF"] * 30)
    )
    log = read("".join(lines)).log
    assert (len(log), log.label_names) == (30, ("Heat", "Jam", "Leak"))
    assert np.unique(log.ends - log.times) * log.clock.tick == [60]


def test_a_sentence_before_the_keys_stays_the_label(read):
    log = read(printed("{t} INFO {m} for the basket user={u} error={n}")).log
    assert "Log in for the basket user=<*> error=<*>" in log.label_names


def test_padded_keys_and_drawn_tables(events):
    padded = "Time    : {t}\nUser    : {u}\nAction  : {m}\n"
    assert events(printed(padded)) == events(clean())
    drawn = "┌──┬──┐\n│ Time │ User │ Event │\n├──┼──┤\n" + printed("│ {t} │ {u:3} │ {m:14} │")
    assert events(drawn + "└──┴──┘\n") == events(clean())


def test_an_object_of_times_and_their_labels(events):
    labels = {row["t"]: row["m"] for row in rows("%F %T")}
    assert events(json.dumps(labels)) == list(labels.items())


@pytest.mark.parametrize(
    ("top", "line", "cause"),
    [
        ("", "INSERT INTO log (ts, event) VALUES ('{t}', '{u}');", "an SQL script"),
        ("BEGIN:VCALENDAR\n", "BEGIN:VEVENT\nSUMMARY:{m}\nEND:VEVENT", "iCalendar"),
        ("<rows>\n", "<row><time>{t}</time><event>{m}</event></row>", "XML, but not XES"),
        ("tag,place\n", "{u},in the hall at {t}", "Times stand inside other text"),
        ("Time,Event,,Time,Event\n", "{t},{u},,{t},{n}", "side by side"),
    ],
)
def test_a_layout_that_is_not_read_is_named(top, line, cause, read):
    with pytest.raises(InputError, match=cause):
        read(top + printed(line, "%FT%T"))


@pytest.mark.parametrize(
    "line",
    [
        "{t} User: {u}, IPv4: 10.0.0.{n}, Action: {m}, Größe: {n}",
        "{t} user={u} app.io/pod=p{n} action={m}",
        '{t} query="set event = {n} x" event="{m}" user={u}',
        '{t} INFO {{"ctx": {{"event": "x", "user": "y"}}, "event": "{m}", "user": "{u}"}}',
        "{t} INFO [user={u}] [action={m}]",
    ],
)
def test_a_value_is_taken_from_its_own_key_and_ends_at_any_other(line, events):
    assert events(printed(line)) == events(clean())


def test_escapes_of_json_are_undone(events):
    lines = (
        f"{row['t']} {json.dumps({'user': row['u'], 'event': row['m']})}\n" for row in rows("%F %T")
    )
    assert events("".join(lines)) == events(clean())


@pytest.mark.parametrize(
    "line", ["{t} INFO [type=audit user={u}] Order {n} was paid", "{t} INFO [name=a n=7] - Paid"]
)
def test_keys_before_a_message_do_not_replace_it(line, read):
    assert read(printed(line)).log.label_names in [("Order <*> was paid",), ("Paid",)]


def test_a_message_keeps_its_colons(read):
    log = read(printed("Time: {t}, Message: Stopped, reason: {u}" + "\nTime: {t}, Message: Ok")).log
    assert log.label_names == ("Ok", "Stopped, reason: <*>")


def test_a_record_is_an_event_wherever_its_time_stands(read):
    odd = "retry=1 ts=2026-03-13T10:00:00 event=Crash user=ann\nPATH=/usr/bin\n"
    loaded = read(odd + printed("time={t} user={u} event={m}", "%FT%T"))
    assert (len(loaded.log), set(loaded.log.label_names)) == (161, {*STEPS, "Crash"})
    assert "kept 1 further line" in loaded.notices[0]


def test_an_entry_that_lacks_its_first_key_is_reported(read):
    content = (
        printed("User: {u}\nTime: {t}\nEvent: {m}\n") + "Time: 2026-03-16 10:00:00\nEvent: Pay"
    )
    with pytest.raises(InputError, match="row 160: it has Event twice"):
        read(content)


def test_how_long_a_step_took_is_not_when_it_happened(read):
    assert read(printed('level=info msg="{m}" time={n}ms')).options[0].no_time


@pytest.mark.parametrize("label", ["Pump #1 trip on line #{}", "Home > Shop > {}"])
def test_marks_inside_a_label_part_nothing(label, read):
    lines = (f"{row['t']}: {label.format(row['n'] % 3)}\n" for row in rows("%F %T"))
    assert read("".join(lines)).log.label_names == tuple(map(label.format, range(3)))


def test_a_message_may_hold_the_dash_that_parts_the_cells(events):
    content = 5 * printed("{t} - {u} - {m}") + "2026-03-15 10:00:00 - ann - Pay - again\n"
    assert events(content, event="3", case="2")[-1][1] == "Pay - again"


@pytest.mark.parametrize("title", ["", "Shop log\n"])
@pytest.mark.parametrize("line", ["{m}\n{t}", "{m}\n{t}\n", "{m}\n[{t}]\n-----", "{t}\n{m}\n"])
def test_a_label_on_its_own_line_goes_with_its_own_time(events, line, title):
    expected = [(row["t"], row["m"].replace("2", "<*>")) for row in rows("%F %T")]
    assert events(title + printed(line)) == expected


def test_escaped_letters_in_a_message_stay_in_its_label(events):
    said = dict(zip(STEPS, ["登录", "加入购物车", "Tür zu", "Café"], strict=True))
    lines = [(row["t"], f"{said[row['m']]} {row['n']}", row["u"]) for row in rows("%F %T")]
    text = "".join(f"{t} INFO {json.dumps({'msg': m, 'user': u})}\n" for t, m, u in lines)
    expected = [(t, m.rpartition(" ")[0] + " <*>", u) for t, m, u in lines]
    assert events(text + "2026-03-15 00:00:00 INFO Server stopped\n")[:-1] == expected
