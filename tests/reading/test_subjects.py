"""Raw logs whose case is named only in a field or within the messages."""

import io
import random
import uuid
import zipfile
from datetime import datetime, timedelta

import pytest

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.preview import Previewer

STEPS = ("created", "payment accepted", "packed in the store", "shipped to the buyer", "delivered")
ORDERS = "{time} INFO Order {n} {step}"
# A line, the column of its case, and the case's name.
STYLES = [
    (ORDERS, "order", "{n}"),
    ("[{time}] Car {n}: {step}", "car", "{n}"),
    ("{time} - shop - INFO - {step} für order #{n}.", "order", "{n}"),
    ("{time} INFO [main] org.shop.Api - {step} (order_id={key})", "order_id", "{key}"),
    ("{time} INFO dfs.Node: block blk_-{n} {step} in {r} ms", "block", "blk_-{n}"),
    ("{time} ORD-{n} {step} in {r} ms", "ord", "{n}"),
    ("{time} INFO User {name} {step}", "user", "{name}"),
    ("{time} WARN {step} from 10.0.{n}.7:{r}", "address", "10.0.{n}.7"),
    ("{time} INFO {step} 订单{n} now", "订单", "{n}"),
    ("{time} INFO [{key}] {step} in {r} ms", "field 2", "[{key}]"),
    ("{time:%b %d, %Y %I:%M:%S %p} org.Shop run\nINFO: Box {n} {step}", "box", "{n}"),
    ("{time} INFO Order {n:,}: {step}", "order", "{n:,}"),
    ("{time} INFO Order 2024/{n} {step}", "order", "2024/{n}"),
    ("{time} INFO User ann+{n}@x.org {step}", "user", "ann+{n}@x.org"),
    ("{time} INFO Patient Ann X{name} {step}", "patient", "Ann X{name}"),
    ("{time} INFO New session {step}: session={key}", "session", "{key}"),
    ("{time} INFO Job {{{key}}} {step}", "job", "{key}"),
    ("{time} box app[{n}]: {step}", "process", "{n}"),
    ("[{time}] [{name}] {step}", "first word", "{name}"),
    ("{time} <{name}> {step}", "first word", "{name}"),
    ("{time} {name}: {step}", "source", "{name}"),
    ("{time} INFO {key} {step}", "first word", "{key}"),
]


def stories(count, at_once=8, noise=0.1, seed=0):
    """The values of each line, for orders of which several are under way."""
    chance, running, rows = random.Random(seed), [], []
    for index in range(count):
        while len(running) < at_once:
            name, key = "".join(chance.choices("ghiklmnop", k=7)), chance.getrandbits(128)
            own = {"n": 10 * index + len(running), "key": uuid.UUID(int=key), "name": name}
            running.append((own, list(STEPS)))
        own, steps = chance.choice(running)
        step = steps.pop(0)
        step = chance.choice(STEPS) if chance.random() < noise else step
        time = datetime(2026, 1, 5 + seed) + timedelta(seconds=7 * index)
        rows.append(own | {"time": time, "step": step, "r": chance.randint(1, 99)})
        running = [each for each in running if each[1]]
    return rows


def written(rows, line=ORDERS):
    return "".join(line.format(**row) + "\n" for row in rows)


@pytest.mark.parametrize(("line", "column", "name"), STYLES)
def test_the_subject_of_interleaved_stories_is_the_case(read, events, line, column, name):
    rows = stories(600)
    loaded = read(written(rows, line))
    assert f"guessed case = {column}" in loaded.notices[0]
    assert len(loaded.log.label_names) == len(STEPS)
    assert [case for *_, case in events(written(rows, line))] == [name.format(**r) for r in rows]


@pytest.mark.parametrize("how", [{"at_once": 1}, {"noise": 1}])
def test_a_subject_that_explains_nothing_is_only_offered(read, how):
    log = read(written(stories(600, **how))).log
    assert log.case_count == 1
    assert "order" in log.source.files[0].table


def test_threads_with_their_own_messages_are_no_cases(read):
    jobs = [
        ("opened the pool", "closed the pool"),
        ("sent a beat", "got a beat"),
        ("woke", "slept"),
    ]
    chance, turns, lines = random.Random(0), [0, 0, 0], []
    for row in stories(600):
        turns[thread := chance.randrange(3)] += 1
        lines.append(f"{row['time']} INFO [t-{thread}] {jobs[thread][turns[thread] % 2]}\n")
    assert read("".join(lines)).log.case_count == 1


def test_two_steps_are_enough(read):
    rows = [row for row in stories(900, noise=0) if row["step"] in STEPS[:2]]
    assert read(written(rows)).options[0].case == ("order",)


def test_a_counter_that_comes_round_is_no_case(read):
    epoch = [*(f"Batch {n}, loss 0.{n}" for n in range(25)), "Tested the model", "Saved it"]
    rows = [row | {"step": epoch[index % 27]} for index, row in enumerate(stories(600))]
    assert read(written(rows, "{time} INFO {step}")).log.case_count == 1


def test_a_number_that_stays_in_the_label_is_no_case(read):
    rows = [row | {"n": row["n"] % 3} for row in stories(600)]
    log = read(written(rows, "{time}: Pump {n} {step}")).log
    assert (log.case_count, len(log.label_names)) == (1, 3 * len(STEPS))


@pytest.mark.parametrize("line", ["{time} {name}: {step}", "{time} ({name}) {step}"])
def test_a_few_names_that_are_set_apart_are_cases(read, line):
    chance, turns = random.Random(0), dict.fromkeys(["ann", "bob", "eve", "dan"], 0)
    rows = stories(300)
    for row in rows:
        turns[name := chance.choice(list(turns))] += 1
        row.update(name=name, step=STEPS[turns[name] % len(STEPS)])
    for text in (written(rows, line), [written(part, line) for part in (rows[:290], rows[290:])]):
        log = read(text).log
        assert (set(log.case_names), set(log.label_names)) == (set(turns), set(STEPS))
    assert "ann packed in the store" in read(text, event=("first word", "template")).log.label_names


def test_a_first_word_with_nothing_after_it_stays_the_label(read):
    text = written(stories(600), "{time} [{name}] {step}") + "2026-01-06 00:00:00 [bob] \n"
    assert "[bob]" in read(text).log.label_names


def test_devices_that_only_open_and_shut_stay_in_the_label(read):
    chance, turns = random.Random(0), dict.fromkeys(["Door", "Gate", "Hatch", "Lid"], 0)
    rows = stories(300)
    for row in rows:
        turns[name := chance.choice(list(turns))] += 1
        row.update(name=name, step=["was opened by hand", "is shut"][turns[name] % 2])
    log = read(written(rows, "{time} {name}: {step}")).log
    assert (log.case_count, len(log.label_names)) == (1, 8)


def test_a_first_word_that_explains_nothing_is_the_case_if_named(read):
    rows = [row | {"n": "abc"[index % 3]} for index, row in enumerate(stories(600, noise=1))]
    text = written(rows, "{time} [{n}] {step}")
    assert len(read(text).log.label_names) == 3 * len(STEPS)
    log = read(text, case="first word").log
    assert (set(log.case_names), set(log.label_names)) == ({*"abc"}, set(STEPS))


def test_a_subject_of_the_first_lines_alone_is_no_case(read):
    later = written(stories(1000, seed=1), "{time} INFO Disk {step}")
    assert read(written(stories(1000)) + later).log.case_count == 1


def test_lines_about_nothing_and_stack_traces_are_kept(read):
    text = written(stories(600)) + "2026-01-06 00:00:00 ERROR Disk full\n\tat Disk.write\n"
    loaded = read(text)
    assert (len(loaded.log), loaded.log.case_names[0]) == (601, "")
    assert "Put 1 event with no case" in loaded.notices[-1]


def test_the_preview_does_not_call_a_missing_case_unreadable(write):
    path = write("2026-01-04 00:00:00 ERROR Disk full\n" + written(rows := stories(600)))
    (preview,) = Previewer().previews([path], [ReadOptions()], Job())
    assert preview.events["case"].head(2).to_list() == ["", str(rows[0]["n"])]


def test_the_user_may_name_any_word_or_none(read):
    rows = stories(600)
    text = written(rows, ORDERS + " on belt {r}")
    assert read(text, no_case=True).log.case_count == 1
    assert set(read(text, case="belt").log.case_names) == {str(row["r"]) for row in rows}
    servers = written(rows, "{time} INFO Backup of server {name} {step}")
    assert set(read(servers, case="server").log.case_names) == {row["name"] for row in rows}
    with pytest.raises(InputError, match="no column 'lane'"):
        read(text, case="lane")


def test_naming_the_guessed_subject_changes_nothing(events):
    text = (
        written(stories(600), "{time} INFO Box {n} {step}") + "2026-01-06 00:00:00 INFO Box full\n"
    )
    assert events(text, case="box") == events(text)


def test_a_short_file_takes_the_subject_of_a_long_one(read):
    rows, few = stories(600), stories(4, seed=1)
    loaded = read([written(each, "{time} INFO Box {n} {step}") for each in (few, rows)])
    assert set(loaded.log.case_names) == {str(row["n"]) for row in rows + few}


@pytest.mark.parametrize("other", ["{time} INFO Pump {n} {step}", "{time} INFO Disk {step}"])
@pytest.mark.parametrize("way", [1, -1])
def test_files_with_different_subjects_have_no_case(read, other, way):
    files = [written(stories(600)), written(stories(600, seed=1), other)][::way]
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for number, text in enumerate(files):
            archive.writestr(f"{number}.log", text)
    assert read(files).log.case_count == read(packed.getvalue()).log.case_count == 1
