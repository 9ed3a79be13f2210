"""Every line of a file is an event, part of one, or reported. Files are generated with every kind
of line that could be mistaken for another."""

import json
import random
import re

import pytest

from episode_studio.errors import InputError
from episode_studio.reading.formats import delimited, text_file, text_table
from episode_studio.reading.formats.logs import shapes

LABELS = ["Pump on", "D", "s", "# 1 trip", "#2", "// cut", "-x-", "time", "Total flow", "é"]
NOTES = ["", "ok", '5" pipe', '"red', 'tv 55"', "'", "# no", '"one\ntwo"', '"a ""b"""']


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(text_file, "HEAD_BYTES", 1500)
    monkeypatch.setattr(delimited, "_LENIENT_BYTES", 300)
    for reader in (text_table, shapes):
        monkeypatch.setattr(reader, "BLOCK_BYTES", 900)


def accounted_for(loaded):
    """The lines in rows, which are events or listed as bad, and the lines that notices count."""
    table = loaded.log.source.files[0].table
    assert len(loaded.log) + (loaded.skipped.count if loaded.skipped else 0) == table.height
    inner = sum(str(cell).count("\n") for row in table.iter_rows() for cell in row)
    passed = re.findall(r"passed over ([^;]*)", " ".join(loaded.notices))
    counts = re.findall(r"(\d+) (?:title row|comment|repeated header)", " ".join(passed))
    return table.height + inner + sum(map(int, counts))


def times_read(loaded):
    return {int(text) for text in loaded.log.clock.time_texts(loaded.log.times)}


@pytest.mark.parametrize("seed", range(60))
def test_delimited_text(seed, read):
    draw = random.Random(seed)
    between, order = draw.choice(",;\t|"), draw.choice([(0, 1, 2), (1, 0, 2), (1, 2, 0)])

    def row(*cells):
        return between.join(str(cells[index]) for index in order)

    header = row("time", "event", "note")
    lines = [*draw.sample(["Line 3", "# exported", f"Rows{between}4"], draw.randint(0, 3)), header]
    notes, sound = draw.sample(NOTES, 3) + ["x"] * 9, set()
    for time in range(draw.choice([8, 40, 200])):
        note = draw.choice(notes)
        lines.append(row(time, draw.choice(LABELS), note))
        sound |= {time} if note != '"red' else set()
        lines += draw.choice([[""], ["# restart"], [header], [row("?", "A", "")], *[[]] * 30])
    content = "\n".join(lines)
    loaded = read(content, time="time", event="event", no_case=True, skip_bad_rows=True)
    assert times_read(loaded) >= sound
    assert accounted_for(loaded) == len(re.findall("(?m)^.+", content)) - 1


@pytest.mark.parametrize("seed", range(10))
def test_raw_logs(seed, read):
    draw = random.Random(seed)
    lines = ["Starting"] * draw.randint(0, 2)
    further = [
        "",
        "\tat a.B(B.java:1)",
        "# note",
        "2026-03-14 08:0",
        'said "',
        "Caused by: 10:00:00",
    ]
    for second in range(draw.choice([10, 59])):
        lines.append(f"2026-03-14 08:00:{second:02} INFO {draw.choice(LABELS + NOTES[:7])}")
        lines += draw.sample(further, draw.choice([0, 0, 0, 1, 4]))
    loaded = read("\n".join(lines))
    assert len(loaded.log) == second + 1
    assert accounted_for(loaded) == sum(map(bool, lines))


@pytest.mark.parametrize("seed", range(10))
def test_json_lines_with_several_lists(seed, read):
    draw, times = random.Random(seed), iter(range(10**6))
    lines = []
    for session in range(draw.choice([3, 60])):
        lists = {
            name: [{"t": next(times), "event": "A"} for _ in range(draw.randint(not session, 3))]
            for name in draw.sample(["clicks", "orders", "mails"], 3)
        }
        lines += [json.dumps({"session": session, **lists}), *["{broken"] * (draw.random() < 0.05)]
    loaded = read("\n".join(lines), time="t", event="event", skip_bad_rows=True)
    assert times_read(loaded) == set(range(next(times)))
    assert (loaded.skipped.count if loaded.skipped else 0) == lines.count("{broken")


ONE_COLUMN = "Door open\nPump trip\nDoor open\nValve shut\nPump trip\n"


@pytest.mark.parametrize("first", ["Start time", "Event log cleared", "Machine fault"])
def test_a_first_label_with_the_word_of_a_role_is_no_header(first, read):
    log = read(f"{first}\n{ONE_COLUMN}").log
    assert len(log) == 6
    assert first in log.label_names


def test_the_heading_of_a_single_column_is_reported(read):
    loaded = read(f"Alarm text\n{ONE_COLUMN}")
    assert len(loaded.log) == 5
    assert "took 'Alarm text' for a heading" in loaded.notices[0]


def test_a_title_may_stand_apart_above_the_heading_of_a_single_column(read):
    loaded = read(f"Plant report\n\nAlarm text\n{ONE_COLUMN}")
    assert len(loaded.log) == 5
    assert "1 title row" in loaded.notices[0]
    assert len(read(f"Power on\nAlarm\n{ONE_COLUMN}").log) == 7


def test_a_setting_in_a_comment_is_no_header(read):
    rows = "".join(f"{7 * row}.5 {row * row % 5}\n" for row in range(60))
    loaded = read(f"# signal: left\n# gain: 3\n{rows}")
    assert loaded.options[0].event == ("column 2",)
    assert "found no header" in loaded.notices[0]


def test_a_column_of_bare_times_holds_no_labels(read):
    with pytest.raises(InputError, match="No column looks like the event"):
        read("".join(f"{900 * row + row % 7}\n" for row in range(60)))


@pytest.mark.parametrize("between", [",", ", ", "; "])
def test_a_table_inside_single_cells_is_refused(between, read):
    rows = [("time", "event"), *((str(n), "AB"[n % 2]) for n in range(9))]
    with pytest.raises(InputError, match="single cell"):
        read("".join(f'"{between.join(row)}"\n' for row in rows))


def test_a_short_row_does_not_hide_a_table_inside_single_cells(read):
    with pytest.raises(InputError, match="single cell"):
        read('"time,event,case"\n"1,A,x"\n"2,B"\n"3,A,x"\n"4,B,y"\n')


def test_steps_have_no_time_zone(read):
    with pytest.raises(InputError, match="needs whole dates"):
        read("1 -1 2 -1 -2\n1 -1 2 -1 -2\n", time_zone="Europe/Paris")


def test_a_first_label_with_a_comma_between_words_of_roles_is_no_table(read):
    assert len(read(f'"Start time, event lost"\n{ONE_COLUMN}').log) == 6
