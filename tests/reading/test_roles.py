"""The choice of columns from their cells, the questions, and clocks that start again."""

import random
import re
import tomllib
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import combinations

import numpy as np
import polars as pl
import pytest

from episode_studio.errors import InputError
from episode_studio.reading.formats.table import Table
from episode_studio.reading.load import load
from episode_studio.reading.notices import columns_in_use
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.problems import AmbiguousReading
from episode_studio.reading.roles.clues import Heading
from episode_studio.reading.roles.evidence import Sample, follows_from
from episode_studio.reading.roles.points import WEIGHTS, points_of
from episode_studio.reading.roles.scoring import Scoring
from episode_studio.reading.roles.words import words_of
from episode_studio.resource_files import RESOURCES

STEPS = ["Ontvangen", "Getoetst", "Beoordeeld", "Besloten", "Gemeld", "Betaald"]
PEOPLE = ["Anna", "Bram", "Cees", "Dirk", "Eva", "Floor", "Guus", "Hanna"]


def process(cases=200, seed=0):
    """A row for each step of each case, under headings that are in no list of words."""
    draw, rows = random.Random(seed), []
    for case in range(cases):
        opened = time = 1_700_000_000 + 3000 * case
        for step in (each for each in STEPS if draw.random() < 0.85):
            time += draw.randrange(1, 20_000)
            rows.append((1000 + case, step, draw.choice(PEOPLE), time, opened))
    frame = pl.DataFrame(rows, ["eset", "lepes", "wie", "wanneer", "geopend"], orient="row")
    return frame.with_columns(pl.from_epoch("wanneer"), pl.from_epoch("geopend"))


def roles(source, **options):
    chosen = load([source], ReadOptions(**options)).options[0]
    return ",".join("+".join(each) for each in (chosen.time, chosen.event, chosen.case))


def candidates(sources, **options):
    with pytest.raises(AmbiguousReading) as caught:
        load(sources, ReadOptions(**options))
    return caught.value.candidates


def answered(sources, candidate):
    return load(sources, ReadOptions(**candidate.options)).log


STEP = pl.col("lepes").replace_strict(STEPS, range(6))
DISTRACTIONS = {
    "nothing": pl.lit(None).alias("leeg"),
    "a constant": pl.lit("Loket").alias("type"),
    "a level": pl.lit(pl.Series(["INFO", "WARN"])).gather(pl.int_range(pl.len()) % 2).alias("kind"),
    "a coarse class": pl.when(STEP < 3)
    .then(pl.lit("Vroeg"))
    .otherwise(pl.lit("Laat"))
    .alias("type"),
    "a code": (STEP + 7000).alias("event_id"),
    "a place that follows from the step": (STEP // 2).alias("machine"),
    "an id for each row": pl.int_range(pl.len()).alias("session_id"),
    "a time spent": (pl.int_range(pl.len()) * 7 % 90).alias("time_spent"),
}


@pytest.mark.parametrize("order", ["eset", "wanneer"])
@pytest.mark.parametrize("distraction", DISTRACTIONS)
def test_the_cells_tell_the_roles(distraction, order):
    frame = process().sort(order, maintain_order=True)
    assert roles(frame.select(DISTRACTIONS[distraction], pl.all())) == "wanneer,lepes,eset"


def test_words_that_mislead():
    frame = process()
    stops = frame.select("wanneer", trip_id="eset", stop_reason="lepes", wie=STEP % 2)
    assert roles(stops) == "wanneer,stop_reason,trip_id"
    flagged = frame.select("wanneer", "lepes", participant=pl.int_range(pl.len()) // 50 % 2)
    assert roles(flagged) == "wanneer,lepes,"
    days = frame.select("lepes", "eset", napja=pl.col("wanneer").dt.to_string("%Y%m%d"))
    assert roles(days.sort("lepes").with_columns(case="eset").drop("eset")) == "napja,lepes,case"
    match = frame.select(
        "lepes", formation=pl.lit("4-3-3"), time=pl.col("wanneer").dt.to_string("%T")
    )
    assert roles(match.sort("time")) == "time,lepes,"


def test_a_time_far_to_the_right_in_a_deep_path_is_found():
    fillers = [pl.lit("x").alias(f"a.b.c{index}") for index in range(70)]
    frame = process(20).select(*fillers, event="lepes", **{"liveData.event.timeStamp": "wanneer"})
    assert roles(frame).startswith("liveData.event.timeStamp,event")


def test_ages_as_headings_are_periods(write):
    rows = (
        f"{row},{row % 7}.5,slow," + ",".join("ab"[(row + age) % 3 > 0] for age in range(8))
        for row in range(20)
    )
    path = write("id,weight,study_time,15,16,17,18,19,20,21,22\n" + "\n".join(rows))
    assert (len(load([path]).log), load([path]).log.case_count) == (160, 20)


def test_a_case_whose_rows_lie_far_apart_is_found(write):
    count = 60_000
    rows = (f"{row % (count // 2)},{'AB'[row >= count // 2]},{row}\n" for row in range(count))
    log = load([write("order_id,activity,time\n" + "".join(rows))]).log
    assert log.case_count == count // 2


def test_messages_that_hardly_repeat_are_labelled_by_their_templates():
    text = pl.format("{} na {} ms voor {}", "lepes", pl.int_range(pl.len()), "eset")
    frame = process().select("wanneer", msg=text)
    loaded = load([frame])
    assert len(loaded.log.label_names) == len(STEPS)
    assert columns_in_use(loaded.options) == "Time: wanneer · Event: templates of msg · Case: none"
    assert len(load([frame], ReadOptions(no_templates=True)).log.label_names) == frame.height


def test_a_table_s_own_column_called_template_can_be_masked():
    text = pl.format("{} na {} ms", "lepes", pl.int_range(pl.len()))
    frame = process().select("wanneer", template=text)
    options = ReadOptions(event=("template",), templates=True)
    assert len(load([frame], options).log.label_names) == len(STEPS)


def test_a_question_names_its_candidates_and_each_answer_settles_it():
    draw = random.Random(0)
    rows = [(time, draw.choice(STEPS), draw.choice(PEOPLE[:5])) for time in range(300)]
    frame = pl.DataFrame(rows, ["time", "wat", "wie"], orient="row")
    asked = candidates([frame])
    assert list(dict.fromkeys(each.options["event"] for each in asked)) == [("wat",), ("wie",)]
    for each in asked:
        log = answered([frame], each)
        assert each.gives.startswith(f"{len(log.label_names)} types in {log.case_count} case")


def test_the_only_time_is_not_dropped_without_a_question():
    frame = process().select("lepes", case="eset", date="geopend")
    assert [each.options.get("no_time") for each in candidates([frame])] == [True, None]


def test_following_is_a_count_of_pairs():
    draw = np.random.default_rng(0)
    for _ in range(30):
        effect, cause = draw.integers(4, size=(2, 25))
        pairs = list(combinations(range(25), 2))
        chance = np.mean([effect[a] == effect[b] for a, b in pairs])
        given = np.mean([effect[a] == effect[b] for a, b in pairs if cause[a] == cause[b]])
        assert follows_from(effect, cause) == pytest.approx((given - chance) / (1 - chance))


def recording(seed, **constants):
    draw = random.Random(seed)
    rows = [(1.5 * step + draw.random(), draw.choice("ABC")) for step in range(30)]
    frame = pl.DataFrame(rows, ["time", "event"], orient="row")
    return frame.with_columns(**{name: pl.lit(value) for name, value in constants.items()})


@pytest.mark.parametrize("flag", ["case_per_file", "case_per_restart"])
def test_recordings_are_never_overlaid_without_a_word(flag):
    sources = [recording(seed) for seed in range(3)]
    sources = sources if flag == "case_per_file" else [pl.concat(sources)]
    apart, together = candidates(sources, time=("time",), event=("event",))
    assert (apart.options, apart.gives) == ({flag: True}, "3 cases")
    assert np.diff(answered(sources, apart).case_starts).tolist() == [30, 30, 30]
    overlaid = load(sources, ReadOptions(**together.options))
    assert overlaid.log.case_count == 1
    assert "Laid 3 recordings over each other" in overlaid.notices[-1]


def test_a_column_that_tells_recordings_apart_is_the_case():
    parts = [recording(seed, deel=seed) for seed in range(3)]
    assert roles(pl.concat(parts)) == "time,event,deel"
    assert load(parts).log.case_count == 3
    halves = [
        recording(2 * game + half, game_id=game, deel=half) for game in (1, 2) for half in (0, 1)
    ]
    assert roles(pl.concat(halves)) == "time,event,game_id+deel"


def test_what_is_on_one_clock_raises_no_question():
    one = recording(0)
    dates = one.with_columns(pl.from_epoch(pl.col("time").cast(pl.Int64) + 1_700_000_000))
    for sources in (
        [one.sort("event", "time")],
        [one.sample(fraction=1, shuffle=True, seed=0)],
        [one, one.with_columns(pl.col("time") + 100)],
        [one.with_columns(pl.col("time") + 100), one],
        [one, one.with_columns(pl.col("event") + "2")],
        [pl.concat([dates, dates])],
    ):
        assert load(sources).log.case_count == 1


def test_files_of_the_same_name_are_told_apart_by_their_folders(tmp_path):
    paths = [tmp_path / folder / "events.csv" for folder in ("ann", "bob")]
    for seed, path in enumerate(paths):
        path.parent.mkdir()
        recording(seed).write_csv(path)
    log = load(paths, ReadOptions(case_per_file=True)).log
    assert log.case_names.to_list() == ["ann/events.csv", "bob/events.csv"]


def test_a_file_with_one_event_in_each_case_shares_the_cases_of_another():
    errors = process(30).select("wanneer", event="lepes", machine="eset")
    failures = errors.unique("machine").select("wanneer", "machine", failure=pl.lit("Stuk"))
    assert load([errors, failures]).log.case_count == 30


def test_all_missing_columns_are_named():
    options = ReadOptions(time=("tijd",), event=("lepes",), state=("stand",))
    with pytest.raises(InputError, match=r"no column 'tijd' .*time.*, nor 'stand' .*state"):
        load([process(3)], options)
    with pytest.raises(InputError, match="contradict"):
        load([process(3)], replace(options, no_state=True))


def test_names_that_look_the_same_are_one():
    names = [
        "Café on",
        "Cafe\u0301\u00a0on",
        "\x1b[32mCafé on\x1b[0m",
        "Café on\0",
        "\u200bCafé on ",
    ]
    assert load([pl.DataFrame({"event": names})]).log.label_names == ("Café on",)


def stops(count=400):
    """Independent faults of twelve machines, so that no order of events tells the case."""
    draw = random.Random(0)
    rows = [(900 * row, draw.choice(STEPS), draw.randrange(101, 113)) for row in range(count)]
    frame = pl.DataFrame(rows, ["wanneer", "wat", "waar"], orient="row")
    return frame.with_columns(pl.from_epoch(pl.col("wanneer") + 1_700_000_000))


def test_numbers_that_may_name_cases_are_asked_about_and_the_answer_keeps_the_time():
    answers = [roles(stops(), **each.options) for each in candidates([stops()])]
    assert answers == ["wanneer,wat,", "wanneer,wat,waar"]


def test_under_known_headings_only_uneven_numbers_may_name_cases():
    frame = stops(3000).rename({"wat": "event"})
    assert roles(frame) == "wanneer,event,"
    uneven = frame.filter((pl.col("waar") % 2 == 0) | (pl.int_range(pl.len()) % 3 == 0))
    assert candidates([uneven])[1].options["case"] == ("waar",)


def test_a_clock_that_may_count_down_is_asked_about():
    rows = [(f"{left // 60}:{left % 60:02}", STEPS[left % 6]) for left in range(720, 0, -7)]
    frame = pl.DataFrame(rows, ["time", "event"], orient="row")
    assert [each.options.get("no_time") for each in candidates([frame])] == [True, None]
    assert roles(frame.reverse()) == "time,event,"


def test_the_name_of_something_else_is_not_the_event():
    frame = process().select("wanneer", case="eset", new_value="lepes", updater_name="wie")
    assert roles(frame) == "wanneer,new_value,case"


def test_measurements_and_counters_are_no_cases():
    heights = np.random.default_rng(0).normal(60, 2, 400).astype(int)
    for numbers in (heights, np.arange(400) // 40 * 3):
        frame = stops().with_columns(waar=numbers)
        assert not load([frame], ReadOptions(("wanneer",), ("wat",))).options[0].case


def test_an_end_under_an_unknown_heading_is_told_by_its_cells():
    seconds = np.random.default_rng(0).integers(1, 3000, 400)
    later = pl.col("wanneer") + pl.duration(seconds=pl.Series(seconds))

    def lengths(**column):
        log = load([stops().select("wat", "wanneer", **column).sort(*column)]).log
        return None if log.ends is None else (log.ends - log.times).tolist()

    assert lengths(tot=later) == seconds.tolist()
    assert lengths(lengte=pl.lit(pl.Series(seconds * 10**9).cast(pl.Time))) == seconds.tolist()
    laps = {name: pl.Series(seconds * 10**9).cast(pl.Time) for name in ("ronde", "beste")}
    assert load([stops().select("wat", "wanneer", **laps)]).log.ends is None
    assert lengths(tot=pl.col("wanneer") + pl.duration(hours=2)) is None
    assert lengths(server_time=later) is None


@pytest.mark.parametrize(
    ("name", "states"), [("entity_id", ("on", "off")), ("wat", ("Příchod", "Kvitace", "Odchod"))]
)
def test_a_column_that_goes_round_for_each_name_is_not_the_event(name, states):
    rows = [
        (time + timedelta(seconds=step), label, state)
        for time, label, _ in stops().sort("wat", "wanneer").rows()
        for step, state in enumerate(states)
    ]
    frame = pl.DataFrame(rows, ["wanneer", name, "state"], orient="row")
    log = load([frame]).log
    assert (len(log), len(log.label_names)) == (400, len(STEPS))


@pytest.mark.parametrize(
    ("heading", "words"),
    [
        ("Auftragsnummer", ("order", "number")),
        ("idveiculo", ("id", "vehicle")),
        ("itemid", ("item", "id")),
        ("復旧日時", ("cleared", "timestamp")),
        ("Descrição", ("description",)),
        ("EVENTMSGTYPE", ("event", "msg", "type")),
        ("observationtype", ("observation", "type")),
        ("labresultoffset", ("labresult", "offset")),
        ("発生要因", ("occurred", "reason")),
        ("android", ("android",)),
        ("UNACK", ("unack",)),
        ("tstart", ("t", "start")),
        ("Time (d)", ("time", "d")),
        ("datetime", ("datetime",)),
        ("candidate", ("candidate",)),
    ],
)
def test_joined_words_are_parted(heading, words):
    assert words_of(heading) == words


def test_the_new_state_names_a_change():
    frame = process().select("wanneer", case="eset", from_status=STEP - 1, to_status=STEP)
    assert roles(frame) == "wanneer,to_status,case"


def test_sentences_that_never_repeat_are_no_labels():
    texts = [" ".join(words) for words in combinations(PEOPLE, 3)]
    with pytest.raises(InputError, match="No column looks like the event"):
        load([stops(len(texts)).select("wanneer", wat=pl.Series(texts))])


def test_a_large_file_gets_its_roles_from_all_its_rows_too(write, monkeypatch):
    path = write(process(3000).write_csv())
    monkeypatch.setattr("episode_studio.reading.load._LARGE_BYTES", 0)
    assert roles(path) == "wanneer,lepes,eset"
    assert len(load([path]).log) == process(3000).height


def test_a_follow_up_lies_at_its_end():
    draw, rows = random.Random(0), []
    for patient in range(100):
        start = 0
        for _ in range(draw.choice([1, 1, 2, 3])):
            stop = start + draw.randrange(1, 900)
            rows.append((patient, start, stop, draw.choice(["relapse", "remission", "death"])))
            start = stop
    assert roles(pl.DataFrame(rows, ["id", "start", "stop", "event"], orient="row")) == (
        "stop,event,id"
    )


def test_a_case_in_words_under_an_unknown_heading_is_told_by_the_order_of_events():
    names = [" ".join(pair) for pair in combinations(PEOPLE, 2)]
    name = pl.col("eset").replace_strict(range(1000, 1028), names)
    frame = process(28).select("wanneer", klager=name, event="lepes").sort("wanneer")
    assert roles(frame) == "wanneer,event,klager"


def test_cells_that_say_na_are_no_recurring_name():
    titles = [f"Taart {a} {b}" for a, b in combinations(PEOPLE + STEPS, 2)]
    frame = process(30).select("wanneer", "lepes", case="eset").head(2 * len(titles))
    cells = [titles[row // 2] if row % 2 else "NA" for row in range(frame.height)]
    assert roles(frame.insert_column(0, pl.Series("naam", cells))) == "wanneer,lepes,case"


def test_the_senders_of_a_chat_are_its_events(write):
    draw = random.Random(0)
    texts = (draw.choices(PEOPLE + STEPS, k=draw.randrange(2, 12)) for _ in range(120))
    lines = (
        f"20/03/2025, {10 + row // 60}:{row % 60:02} - {PEOPLE[row % 3]}: {' '.join(words)}\n"
        for row, words in enumerate(texts)
    )
    path = write("".join(lines), "chat.txt")
    senders, messages = (load([path], ReadOptions(event=e)).log for e in ((), ("template",)))
    assert senders.label_names == tuple(PEOPLE[:3])
    assert len(messages) == len(senders) == 120
    assert "guessed event = source" in load([path]).notices[0]


def test_a_duration_that_is_not_used_is_pointed_out():
    frame = stops().select("wanneer", event="wat", duration="waar")
    assert "did not take duration for lengths" in load([frame]).notices[0]
    assert "did not take" not in load([frame], ReadOptions(no_end=True)).notices[0]


def test_a_time_that_many_rows_share_is_not_fixed_within_their_cases(read):
    rows = (f"2026-01-01 10:00:0{n // 400},alarm {n * n % 11},m{n % 7 % 2}\n" for n in range(4000))
    assert read("time,event,case\n" + "".join(rows)).options[0].time == ("time",)


def test_years_that_count_on_for_each_label_are_no_row_numbers():
    rows = [(step, year) for step in STEPS for year in range(1950, 2020)]
    frame = pl.DataFrame(rows, ["wat", "year"], orient="row").with_columns(n=pl.col("year") % 7 / 2)
    assert roles(frame) == "year,wat,"


def test_two_columns_of_the_same_names_are_asked_about():
    draw, teams = random.Random(0), [f"Club {a}{b}" for a in "abc" for b in "abcdef"]
    rounds = [[(teams[n], teams[(n + day) % 18]) for n in range(18)] for day in range(1, 18)]
    pairs = [pair for each in rounds * 3 for pair in draw.sample(each, 18)]
    frame = pl.DataFrame(pairs, ["thuis", "uit"], orient="row").hstack(stops(len(pairs))[:, :1])
    assert candidates([frame])[0].options.get("no_case")


def test_a_measurement_that_a_heading_names_is_no_case():
    assert roles(process().select("wanneer", "lepes", distance="eset")) == "wanneer,lepes,"


def test_alarms_in_json_keep_their_numbers(read):
    line = '{{"time": {0}, "severity": "{1}", "message": "Pump {2} trip"}}\n'
    content = "".join(line.format(7 * n, ["high", "low"][n % 2], n % 5) for n in range(100))
    assert len(read(content).log.label_names) == 5


def follow_ups():
    """Each patient's own details are repeated beside each of their outcomes."""
    draw, rows = random.Random(0), []
    for patient in range(120):
        ward = f"Afdeling van {draw.choice(PEOPLE)}"
        joined, age, start = 1_700_000_000 + 86_400 * patient, draw.randrange(20, 90), 0
        for _ in range(draw.choice([1, 2, 3, 4])):
            stop = start + draw.randrange(1, 900)
            rows.append((patient, ward, joined, age, start, stop, draw.randrange(3)))
            start = stop
    names = ["id", "waar", "sinds", "age", "tstart", "tstop", "status"]
    return pl.DataFrame(rows, names, orient="row").with_columns(pl.from_epoch("sinds"))


@pytest.mark.parametrize("without", ["age", "sinds"])
def test_the_details_of_a_subject_are_neither_the_time_nor_the_event(without):
    assert roles(follow_ups().drop(without)) == "tstop,status,id"


def test_a_class_that_the_file_is_sorted_by_is_not_taken_for_the_case_unasked():
    kinds = np.random.default_rng(0).choice(PEOPLE[:5], 400)
    frame = stops().select("wanneer", fajta=kinds, cause="wat").sort("fajta", "cause", "wanneer")
    frame = frame.select("fajta", "cause", "wanneer")
    assert {each.options.get("case") for each in candidates([frame])} == {("fajta",), None}


def test_one_of_two_parties_is_not_taken_for_the_case_unasked():
    holders = [f"P{each}" for each in np.random.default_rng(0).integers(10, 30, 401)]
    frame = stops().select("wanneer", event="wat", from_id=pl.Series(holders[:-1]))
    assert roles(frame) == "wanneer,event,from_id"
    frame = frame.with_columns(to_id=pl.Series(holders[1:]))
    assert candidates([frame])[0].options.get("no_case")


def test_a_column_that_is_nearly_constant_is_not_the_event():
    kind = (
        pl.when(pl.int_range(pl.len()) % 40 == 0).then(pl.lit("stream")).otherwise(pl.lit("gram"))
    )
    frame = stops().select("wanneer", fajta=kind, wat=pl.format("k{}", pl.col("waar") % 3))
    assert roles(frame, no_case=True) == "wanneer,wat,"


def test_the_case_alone_does_not_settle_between_events_that_look_alike():
    draw, rows = random.Random(0), []
    for row in range(150):
        visit = row // 5
        page = f"/{PEOPLE[visit % 8]}/{visit}/{draw.randrange(8)}".lower()
        answer = draw.choices(["OK", "Found", "Gone"], [8, 1, 1])[0]
        rows.append((1_700_000_000 + row, f"v{visit}", page, *[0] * 12, answer))
    names = ["time", "visit", "uri", *(f"n{letter}" for letter in "abcdefghijkl"), "status"]
    frame = pl.DataFrame(rows, names, orient="row")
    assert [each.options["event"] for each in candidates([frame])[:2]] == [("status",), ("uri",)]


def test_a_place_is_not_the_event():
    places = np.random.default_rng(0).choice(PEOPLE, 400)
    assert roles(stops().select("wanneer", district=places, wat="wat"), no_case=True) == (
        "wanneer,wat,"
    )


def test_dots_that_stand_for_spaces_make_no_path():
    frame = stops().select("wanneer", "wat", **{"Alarm.Raised": pl.format("A{}", "waar")})
    assert roles(frame, no_case=True) == "wanneer,Alarm.Raised,"


def test_visits_of_mostly_one_event_do_not_displace_the_patient():
    draw = np.random.default_rng(0)
    patients = np.arange(3000) // 15
    visits = np.cumsum((draw.random(3000) < 0.9) | (np.arange(3000) % 15 == 0))
    columns = {
        "date": pl.from_epoch(pl.Series(1_700_000_000 + 40_000 * np.arange(3000))),
        "patient": [f"p{each}" for each in patients],
        "encounter": [f"e{each}" for each in visits],
        "description": draw.choice(STEPS, 3000),
    }
    assert roles(pl.DataFrame(columns)) == "date,description,patient"


def test_an_outcome_is_not_the_event_beside_a_finer_name():
    draw = np.random.default_rng(0)
    columns = {
        "time": pl.from_epoch(pl.Series(1_700_000_000 + 600 * np.arange(3000))),
        "job": draw.choice(["build", "unit tests", "lint", "deploy", "package", "scan"], 3000),
        "result": draw.choice(["success", "failed", "skipped"], 3000, p=[0.85, 0.1, 0.05]),
    }
    assert roles(pl.DataFrame(columns), no_case=True) == "time,job,"


def test_spikes_listed_by_neuron_for_each_stretch_of_time_are_one_recording():
    draw = np.random.default_rng(0)
    rows = [
        (time, neuron)
        for start in (0, 1000)
        for neuron in range(8)
        for time in np.sort(draw.uniform(start + 700 * (neuron % 2), start + 1000, 12)).round(2)
    ]
    frame = pl.DataFrame(rows, ["time", "neuron"], orient="row")
    assert load([frame]).log.case_count == 1
    assert candidates([pl.concat([frame, frame])])[0].options == {"case_per_restart": True}


def test_the_sensor_is_the_event_although_a_few_give_numbers(read):
    draw, lines = random.Random(0), []
    for visit in range(400):
        sensor = f"M{visit * visit % 23:03}"
        cells = [(sensor, "ON"), (sensor, "OFF"), *[("T001", draw.randrange(15, 30))] * (visit % 2)]
        lines += (f"{1_700_000_000 + 9 * visit + n}\t{a}\t{b}\n" for n, (a, b) in enumerate(cells))
    assert read("".join(lines)).options[0].event == ("column 2",)


def test_the_moment_of_an_invoice_is_kept_by_taking_the_customer_for_the_case():
    draw = random.Random(0)
    customers = [draw.randrange(12_000, 12_060) for _ in range(400)]
    rows = [
        (536_000 + number, item, 1_700_000_000 + 900 * number, customer)
        for number, customer in enumerate(customers)
        for item in draw.sample(STEPS + PEOPLE, 5)
    ]
    frame = pl.DataFrame(rows, ["InvoiceNo", "Item", "InvoiceDate", "CustomerID"], orient="row")
    assert roles(frame) == "InvoiceDate,Item,CustomerID"


def test_every_weight_belongs_to_a_clue(monkeypatch, write):
    seen = set()

    def noting(role, own):
        seen.update((role, name) for name in own)
        return points_of(role, own)

    monkeypatch.setattr("episode_studio.reading.roles.scoring.points_of", noting)
    later = process().with_columns(klaar=pl.col("wanneer") + pl.duration(seconds=STEP + 1))
    parts = pl.DataFrame({"year": [2026], "month": [1], "day": [2], "event": ["A"]})
    unreadable = process(3).select(event="lepes", time=pl.lit("soon"), patient=pl.lit("P1"))
    program = write(process(3).select(msg="lepes", level=pl.lit("info")).write_ndjson())
    named = later.rename({"wanneer": "start", "klaar": "end"})
    for source in (later, named, parts, unreadable, program, follow_ups()):
        with suppress(InputError):
            load([source])
    weighted = {(role, name) for role, own in WEIGHTS.items() for name in own}
    assert weighted <= seen


@pytest.mark.parametrize(
    "headings",
    [
        ("Estado del pedido", "Número de pedido", "Operador"),
        ("Situação do chamado", "Código do chamado", "Responsável"),
        ("Auftragsstatus", "Auftragsnummer", "Bearbeiter"),
        ("Статус заявки", "Номер заявки", "Исполнитель"),
        ("工单状态", "工单编号", "操作员"),
    ],
)
def test_headings_in_other_languages_count_as_their_english_does(headings):
    status, number, operator = (Heading(each, lambda: False) for each in headings)
    assert (status.event_hint, status.case_hint) == (3, 0)
    assert (number.event_hint, number.case_hint) == (0, 4)
    assert operator.words == {"operator"}


def test_an_incident_is_the_event_if_its_cells_are_words_and_else_the_case():
    frame = process().select("wanneer", "wie", incident="lepes")
    assert roles(frame, no_case=True) == "wanneer,incident,"
    assert roles(process().select("wanneer", "lepes", incident="eset")) == "wanneer,lepes,incident"


def test_every_word_of_the_glossary_can_be_met_and_means_a_known_word():
    glossary = tomllib.loads((RESOURCES / "glossary.toml").read_text(encoding="utf-8"))
    english = set(re.findall("[a-z]+", (RESOURCES / "heading_words.toml").read_text()))
    for part in glossary.values():
        for meaning, words in part.items():
            assert meaning in english
            assert {word: words_of(word) for word in words.split()} == dict.fromkeys(
                words.split(), (meaning,)
            )


@pytest.mark.parametrize("heading", ["GazeEventDuration", "error_count", "Valor del evento"])
def test_a_measure_of_the_event_is_not_called_the_event(heading):
    assert Heading(heading, lambda: False).event_hint == 0


@pytest.mark.parametrize(
    "times",
    [
        {"start_time": pl.col("wanneer").dt.truncate("3h")},
        {"date": pl.col("wanneer").dt.truncate("10m"), "start_time": pl.col("wanneer")},
    ],
)
def test_a_named_start_is_the_time_beside_a_finer_end_or_a_rounded_date(times):
    end = pl.col("wanneer") + pl.duration(seconds=pl.int_range(pl.len()) % 50)
    frame = process().select("lepes", **times, end_time=end)
    chosen = load([frame], ReadOptions(no_case=True)).options[0]
    assert (chosen.time, chosen.end_time) == (("start_time",), ("end_time",))


def test_english_words_are_not_parted_by_chance():
    text = """usec usecs useconds post cast newest oldest prevent closest tissue dialog diameter
    storage context timeline identity append catalog pattern message manage update validate"""
    assert [word for word in text.split() if len(words_of(word)) > 1] == []


@pytest.mark.parametrize("heading", ["Action Taken", "alarm_received", "Delay Code"])
def test_other_words_beside_the_event_make_no_measure(heading):
    assert Heading(heading, lambda: False).event_hint >= 4


@pytest.mark.parametrize(
    "names", ["annee mois jour heure minute", "año mes dia hora minuto", "年 月 日 時 分"]
)
def test_the_parts_of_a_time_in_other_languages(names):
    moment = pl.col("wanneer").dt
    parts = moment.year(), moment.month(), moment.day(), moment.hour(), moment.minute()
    frame = process().select(**dict(zip(names.split(), parts, strict=True)), evento="lepes")
    assert roles(frame) == f"{names.replace(' ', '+')},evento,"
    minutes = process()["wanneer"].dt.epoch("s").to_numpy() // 60
    assert np.ptp(load([frame]).log.times) == np.ptp(minutes) * 60


def test_unnamed_parts_of_a_date_leave_a_code_and_a_finer_time_alone():
    moment = pl.col("wanneer").dt
    code = pl.col("lepes").replace_strict(STEPS, range(len(STEPS)))
    frame = process().with_columns(ev=moment.year(), honap=moment.month(), nap=moment.day())
    frame = frame.select("ev", "honap", "nap", kod=code, stamp=moment.epoch("s"))
    assert roles(frame.drop("stamp")) == "ev+honap+nap,kod,"
    assert roles(frame.rename({"stamp": "mikor"})).startswith("mikor,")


def test_the_hour_of_a_date_in_parts_is_not_the_event(tmp_path):
    draw, path = random.Random(0), tmp_path / "log.csv"
    moments = (process()["wanneer"][0] + timedelta(seconds=3511 * n) for n in range(100))
    rows = (
        f"{each:%Y,%m,%d,%H,%M},{draw.choice([each.second, ''])},"
        f"{draw.choice(['open', 'close', 'start', 'stop'])}\n"
        for each in moments
    )
    path.write_text("".join(rows))
    assert {each.options["event"] for each in candidates([path])} == {("column 7",)}


def test_unnamed_parts_of_a_date_take_their_clock_from_anywhere_and_yield_to_a_named_time():
    moment = pl.col("wanneer").dt
    parts = {"ev": moment.year(), "honap": moment.month(), "nap": moment.day()}
    frame = process().select(time=moment.to_string("%T"), event="lepes", **parts)
    assert roles(frame) == "ev+honap+nap+time,event,"
    counted = frame.drop("time").with_columns(tick=pl.int_range(pl.len()) * 3)
    assert load([counted], ReadOptions(no_case=True)).options[0].time == ("tick",)


@pytest.mark.parametrize("heading", ["Hora", "hour"])
def test_dates_under_the_heading_of_an_hour_are_the_time(heading):
    frame = process().select(pl.col("wanneer").dt.to_string("%F").alias(heading), evento="lepes")
    assert roles(frame) == f"{heading},evento,"


def test_an_id_that_never_recurs_is_not_the_event():
    draw = random.Random(0)
    ids = [f"C{draw.getrandbits(60):x}" for _ in range(100)]
    frame = pl.DataFrame(
        {"time": range(100), "event_id": ids, "aru": draw.choices(range(5), k=100)}
    )
    assert roles(frame) == "time,aru,"


def test_two_subjects_who_are_seen_in_turn_are_no_state():
    rows = [
        (f"P{subject}", 100 * visit + 2 * place + subject, step)
        for subject in (1, 2)
        for visit in range(8)
        for place, step in enumerate(STEPS)
    ]
    frame = pl.DataFrame(rows, ["subject", "time", "event"], orient="row")
    assert load([frame], ReadOptions(no_case=True)).options[0].state == ()


def scoring_of(frame):
    sample = Sample([frame.cast(pl.String)], True, ReadOptions())
    return Scoring(sample, ReadOptions(), Table(frame, "frame"))


def visits(days=40):
    """Five events a day, the newest first, with a start and an end."""
    draw = random.Random(0)
    starts = [1_700_000_000 + 17_280 * at + draw.randrange(60) * 60 for at in range(5 * days)][::-1]
    ends = [start + draw.randrange(1, 200) * 60 for start in starts]
    steps = draw.choices(STEPS[:4], k=len(starts))
    frame = pl.DataFrame({"lepes": steps, "van": starts, "tot": ends})
    return frame.with_columns(pl.from_epoch("van"), pl.from_epoch("tot"))


@pytest.mark.parametrize(
    ("names", "part", "days"),
    [
        ("hétfő kedd szerda csütörtök péntek szombat vasárnap", pl.col("van").dt.weekday() - 1, 40),
        ("tél tavasz nyár ősz kikelet szüret", (pl.col("van").dt.month() - 1) // 2, 900),
    ],
)
def test_a_column_that_follows_from_the_calendar_is_not_the_event(names, part, days):
    calendar = pl.lit(pl.Series(names.split())).gather(part).alias("nap")
    assert roles(visits(days).select("van", calendar, "lepes")) == "van,lepes,"


def test_a_duration_is_not_an_earlier_time():
    length = (pl.datetime(2000, 1, 1) + (pl.col("tot") - pl.col("van"))).dt.strftime("%H:%M")
    frame = visits(12).select(activity="lepes", Duration=length, From="van", To="tot")
    frame = frame.with_columns(pl.col("From", "To").dt.strftime("%F %H:%M"))
    assert roles(frame) == "From,activity,"
    assert "after another time" not in scoring_of(frame).times[("From",)]


def test_a_stand_in_for_never_is_not_an_earlier_time():
    never = pl.when(pl.int_range(pl.len()) % 5 == 0).then(pl.datetime(1899, 12, 30))
    frame = visits().select(TimeIn="van", TimeSeen=never.otherwise("van"), alarm="lepes")
    assert "after another time" not in scoring_of(frame).times[("TimeIn",)]


def test_the_number_of_a_message_is_not_the_case():
    alarms = pl.col("lepes").replace_strict(STEPS[:4], [32, 47, 75, 91])
    states = pl.Series(random.Random(1).choices(["$352", "$354", "$360", "$362", "$371"], k=200))
    frame = visits().sort("lepes", maintain_order=True)
    frame = frame.select(ID=alarms, StateID=states, time="van", MessageText="lepes")
    assert ("ID",) not in scoring_of(frame).cases
    assert roles(frame) == "time,MessageText,"


def test_an_empty_column_changes_nothing(write):
    draw = random.Random(0)
    rows = "".join(f"{2801 + 20 * draw.randrange(20)},{33 + 7 * at}\n" for at in range(60))
    assert roles(write("id,time,reset\n" + rows)) == roles(write("id,time\n" + rows)) == "time,id,"


def test_the_time_that_remains_does_not_turn_a_game_around(write):
    rows = (f"{STEPS[at * at % 5]},0:{2 - at // 60:02}:{59 - at % 60:02}\n" for at in range(80))
    path = write("action,TimeRemaining\n" + "".join(rows))
    assert candidates([path])[0].options["no_time"]


def test_users_on_a_weekly_rota_are_still_the_cases():
    user = pl.lit(pl.Series(PEOPLE)).gather(pl.col("van").dt.weekday())
    assert roles(visits().select(time="van", event="lepes", user=user)) == "time,event,user"


def test_seconds_that_remain_are_not_set_aside_without_a_question(write):
    rows = (f"{900 - 7 * at},{STEPS[at * at % 5]}\n" for at in range(80))
    assert candidates([write("seconds_remaining,event\n" + "".join(rows))])[0].options["no_time"]
