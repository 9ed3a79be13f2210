"""Roles, merging, bad rows, limits and cancelling."""

import gzip

import polars as pl
import pytest

from episode_studio.errors import Cancelled, InputError
from episode_studio.job import Job
from episode_studio.reading import limits
from episode_studio.reading.load import load
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.problems import BadRowsError
from episode_studio.wording import spoken_by


@pytest.fixture(autouse=True)
def flags():
    with spoken_by("command"):
        yield


CELLS = {
    "d": lambda i: f"2026-01-{i % 28 + 1:02} 10:00:00",
    "n": lambda i: str(i),  # a row's number
    "t": lambda i: str(i * 7 + i % 3),
    "f": lambda i: f"{i * 37 % 50}.{i}5",  # a measurement
    "w": lambda i: "abcde"[i % 5],
    "k": lambda i: str(i % 4),
    "m": lambda i: str(i // 10),
    "u": lambda i: f"text number {i}",
    "c": lambda i: "same",
    "9": lambda i: "9",
}


def table(header, kinds):
    return "\n".join([header, *(",".join(CELLS[kind](i) for kind in kinds) for i in range(40))])


@pytest.mark.parametrize(
    ("header", "kinds", "roles"),
    [
        ("event_id,event_type,owner_id,created_at", "nwkd", "created_at,event_type,owner_id"),
        ("alarm_id,device_id,end_time,start_time", "kmtt", "start_time,alarm_id,device_id"),
        (
            "case:concept:name,concept:name,time:timestamp",
            "kwd",
            "time:timestamp,concept:name,case:concept:name",
        ),
        ("Resource,Case ID,Activity,Complete", "wkwd", "Complete,Activity,Case ID"),
        ("LineId,Time,Level,Content,EventId,EventTemplate", "ndwuww", "Time,EventTemplate,"),
        ("birth_date,patient,visit_date,diagnosis,age", "dkdwk", "visit_date,diagnosis,patient"),
        ("response_time,timestamp,user_agent,action,user", "ftwwk", "timestamp,action,user"),
        ("id,name,value,t", "nwff", "t,name,"),
        ("neuron,spike_time", "kf", "spike_time,neuron,"),
        ("eventTime,eventName,sessionId", "twk", "eventTime,eventName,sessionId"),
        ("Zeitstempel,Meldung,Maschine", "dwm", "Zeitstempel,Meldung,Maschine"),
        ("x,y,z", "uwd", "z,y,"),
        ("x,y,z", "cwt", "z,y,"),
        ("case,activity", "kw", ",activity,case"),
        ("case,activity,cost", "kwf", ",activity,case"),
        ("id,activity,user", "nwk", ",activity,user"),
        (
            "patientunitstayid,labresultoffset,labname",
            "ktw",
            "labresultoffset,labname,patientunitstayid",
        ),
        ("subject_id,icd_code,icd_version", "kw9", ",icd_code,subject_id"),
        ("case:id,case:opened,activity", "kdw", ",activity,case:id"),
        ("sid,eid,item", "mkw", "eid,item,sid"),
        ("sequenceID,eventID,items", "mkw", "eventID,items,sequenceID"),
        ("subject_id,charttime,itemid", "mfk", "charttime,itemid,subject_id"),
        ("time,electrode", "tk", "time,electrode,"),
        (",event", "dw", "column 1,event,"),
        (",0,1", "ntw", "0,1,"),
        ("0,1", "tw", "0,1,"),
    ],
)
def test_roles_are_guessed(header, kinds, roles, read):
    loaded = read(table(header, kinds))
    options = loaded.options[0]
    assert ",".join("+".join(role) for role in (options.time, options.event, options.case)) == roles
    assert f"event = {options.event[0]}" in loaded.notices[0]


@pytest.mark.parametrize(
    "content",
    [
        table("time,pressure", "tf"),
        table("time,machine", "tw"),
        table("timestamp,user_id,amount", "dkf"),
        table("timestamp,temperature,comment", "dkw"),
        table("time,A,B", "tkk"),
        "0.1\n0.25\n0.7\n",
    ],
)
def test_an_unrelated_column_is_not_taken_for_the_event(content, read):
    with pytest.raises(InputError, match=r"(?s)No column (clearly )?looks like the event.*--event"):
        read(content)
    assert len(read(content, event="1", no_time=True).log) > 1


def test_zero_and_one_above_numbers_are_data(events):
    assert events("0,1\n5,2\n7,1\n9,1\n")[0] == ("0", "1")


def test_a_last_row_that_is_cut_short(read):
    content = table("time,event,note", "twc")
    assert len(read(content).log) == 40
    with pytest.raises(BadRowsError, match="row 41: the file ends in the middle"):
        read(content + "\n500,ab")


def test_too_many_lines_are_refused_before_they_are_cut(read, monkeypatch):
    monkeypatch.setattr(limits, "LINES", limits.Limit(100_000, "lines"))
    assert len(read("time,event\n" + "1,A\n" * 99_999).log) == 99_999
    with pytest.raises(InputError, match="The limit is 100,000 lines"):
        read("time,event\n" + "1,A\n" * 110_000)


LOG = "time,event,machine,state\n2,A,m1,on\n1,B,m1,\n1,A,m2,off\n"


def test_the_case_is_guessed_even_if_time_and_event_are_given(read):
    assert read(LOG).log.case_count == read(LOG, event="event").log.case_count == 2
    assert read(LOG, no_case=True).log.case_count == 1
    loaded = read(LOG, time="TIME", event="2")
    assert (loaded.log.case_count, loaded.notices) == (2, ("log.csv: guessed case = machine.",))


def test_the_resolved_options_give_the_same_log_without_guesses(read, write):
    first = read(LOG)
    again = load([write(LOG)], first.options)
    assert (again.options, again.notices) == (first.options, ())
    assert again.log.rows.tolist() == first.log.rows.tolist()


def test_a_label_over_several_columns(read):
    assert read(LOG, event=("event", "state")).log.label_names == ("A off", "A on", "B")


def test_without_times_each_case_is_timed_by_its_rows(events):
    assert events(LOG, no_time=True) == [("1", "A", "m1"), ("2", "B", "m1"), ("1", "A", "m2")]


def test_ties(read):
    assert read(LOG, no_case=True).log.rows.tolist() == [2, 1, 0]
    assert read(LOG, no_case=True, ties="row-order").log.rows.tolist() == [1, 2, 0]


def test_a_missing_column_is_named(read):
    with pytest.raises(InputError, match=r"no column 'evnt' \(--event\). Did you mean 'event'"):
        read(LOG, event="evnt")


@pytest.mark.parametrize(
    "options", [{}, {"event": ("errorID", "failure")}, {"event": "errorID"}, {"case": "machine"}]
)
def test_files_merge_though_their_columns_differ(options, events, read):
    files = ["time,machine,errorID\n2,1,e1\n4,1,e2\n", "failure;Machine;Time\nc1;1;2,5\nc1;1;9\n"]
    assert events(files, **options) == [
        ("2", "e1", "1"),
        ("4", "e2", "1"),
        ("2.5", "c1", "1"),
        ("9", "c1", "1"),
    ]
    log = read(files, **options).log
    assert log.describe(log.rows.argsort()[2:3]).row(0) == ("c1", "1", "2,5", "log1.csv", 1)


def test_files_that_do_not_go_together(read):
    assert read([LOG, "time,event\n1,A\n"]).log.case_count == 1
    with pytest.raises(InputError, match=r"log1.csv has none.*--no-case"):
        read([LOG, "time,event\n1,A\n"], case="machine")
    with pytest.raises(InputError, match=r"log1.csv: No column looks like the time"):
        read([LOG, "event\nA\n"])


BAD = "Title\ntime,event,note\n1,A,a\n\nsoon,B,b\n,C,c\n4, ,d\n5,E,e\n"


def test_bad_rows_stop_the_load(read):
    with pytest.raises(BadRowsError, match=r"(?s)3 of 5 rows.*--skip-bad-rows") as caught:
        read(BAD)
    assert caught.value.rows.examples.rows() == [
        ("log.csv", 2, "unreadable time", "soon"),
        ("log.csv", 3, "no time", "C c"),
        ("log.csv", 4, "no event", "4 d"),
    ]


def test_skipped_rows_keep_their_numbers(read):
    loaded = read(BAD, skip_bad_rows=True)
    assert loaded.log.rows.tolist() == [0, 4]
    assert loaded.log.source.cells(loaded.log.rows)["note"].to_list() == ["a", "e"]
    assert loaded.notices[-1].startswith("Skipped 3 rows: log.csv, row 2")


def test_a_file_of_only_bad_rows_cannot_be_skipped(read):
    with pytest.raises(BadRowsError, match="--time-format"):
        read("time,event\nsoon,A\nlater,B\n", skip_bad_rows=True)


def test_an_empty_event_column_is_not_replaced_by_another(read):
    with pytest.raises(BadRowsError, match="no event"):
        read("time,event,note\n1,,a\n2,,a\n")


def test_events_without_a_case_are_kept(read):
    loaded = read("time,event,case\n1,A,\n2,B,x\n3,B,x\n", case="case")
    assert loaded.log.case_names.to_list() == ["", "x"]
    assert "1 event with no case" in loaded.notices[-1]


@pytest.mark.parametrize("name", ["EVENTS", "LABELS", "CELLS", "TEXT_BYTES", "LINE_BYTES"])
def test_limits(name, read, monkeypatch):
    monkeypatch.setattr(limits, name, limits.Limit(2, "things"))
    content = gzip.compress(b"time,event\n1,A\n2,B\n3," + b"C" * 300_000)
    with pytest.raises(InputError, match="The limit is 2 things"):
        read(content)


def test_progress_and_cancel(write):
    path = write("time,event\n" + "1,A\n" * 100_000)
    stages = []
    load([path], ReadOptions(), Job(lambda stage, _: stages.append(stage)))
    assert list(dict.fromkeys(stages)) == [
        "Reading log.csv",
        "Reading the times",
        "Ordering the events",
    ]
    job = Job(lambda *_: job.cancel())
    with pytest.raises(Cancelled):
        load([path], ReadOptions(), job)


PUBLIC_LOGS = [
    ("pcic_18V_Alarm.csv", (34_838, 18, 55), "start_timestamp", "alarm_id"),
    ("PdM_errors.csv PdM_failures.csv", (4_680, 9, 100), "datetime", "errorID"),
    ("sepsis.csv", (15_214, 16, 1_050), "Complete Timestamp", "Activity"),
    ("songbird_spikes.txt", (3_336, 74, 1), "column 2", "column 1"),
    ("tdminer_sample_stream.csv", (11_272, 25, 1), "column 2", "column 1"),
    ("roadtraffic100traces.xes", (390, 10, 100), "time:timestamp", "concept:name"),
    ("a12f0n00.xes.gz", (6_186, 12, 1_000), "", "concept:name"),
    ("wtphm_event_data.csv", (5_604, 104, 2), "time_on", "code"),
    ("OrdonezA_Sensors.txt", (409, 12, 1), "Start time", "Location"),
    ("otto_train.jsonl", (862, 3, 20), "events.ts", "events.type"),
    ("marketplace_event_log.xlsx", (19_012, 4, 1_502), "created_at", "event_type"),
]


@pytest.mark.parametrize(("names", "counts", "time", "event"), PUBLIC_LOGS)
def test_public_logs_need_no_options(names, counts, time, event, data):
    loaded = load([data / "logs" / name for name in names.split()])
    assert (len(loaded.log), len(loaded.log.label_names), loaded.log.case_count) == counts
    assert ("".join(loaded.options[0].time), *loaded.options[0].event) == (time, event)


def test_the_wincc_log(data, read):
    log = read(data / "logs" / "wincc_Alarm_log0.csv", event="MsgNumber", no_state=True).log
    assert (len(log), len(log.label_names), log.case_count) == (2_301, 34, 1)
    assert log.clock.time_text(log.times[log.rows.argmin()]) == "2025-12-04 10:13:02"
    loaded = read(data / "logs" / "wincc_Alarm_log0.csv")
    raised = loaded.log.source.column("StateAfter").eq("1").sum()
    assert (loaded.options[0].event, len(loaded.log)) == (("MsgText",), raised)


@pytest.mark.parametrize("other", ["007", "+7", "7.0", "x", "10", "0"])
def test_cases_that_are_numbers_keep_their_spelling(other, read):
    rows = [f"{time},A,{case}\n" for time, case in enumerate(["7"] * 20 + [other, "8"])]
    log = read("time,event,case\n" + "".join(rows), case="case").log
    assert log.case_names.to_list() == sorted(["7", other, "8"])


def test_labels_that_are_numbers_give_the_log_that_their_texts_give():
    codes = [10, 9, 10, 100, 9, 100] * 20
    states = ["on", "on", "off", "on", "off", "off"] * 20
    numbers = pl.DataFrame({"time": range(120), "event": codes, "state": states})
    texts = numbers.cast({"event": pl.String})
    one, other = (load([each]).log for each in (numbers, texts))
    assert one.label_names == other.label_names == ("10", "100", "9")
    assert one.labels.tolist() == other.labels.tolist() == [0, 2, 1] * 20
    assert one.ends.tolist() == other.ends.tolist()


def test_a_case_column_is_parted_by_file_or_by_recording(read):
    rows = "1,a,7\n2,b,8\n30,a,7\n"
    one, twice = f"time,event,user\n{rows}", f"time,event,user\n{rows}{rows}"
    by_file = read([one, one], case="user", case_per_file=True).log
    assert list(by_file.case_names) == ["log.csv 7", "log.csv 8", "log1.csv 7", "log1.csv 8"]
    by_recording = read(twice, case="user", case_per_restart=True).log
    assert list(by_recording.case_names) == ["7 #1", "7 #2", "8 #1", "8 #2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ties": "random"}, "--ties takes simultaneous or row-order"),
        ({"header_row": -1}, "--header-row counts from 1"),
        ({"layout": "tall"}, "--layout takes one of"),
        ({"state": ("time", "event")}, "--state takes one column"),
    ],
)
def test_an_option_that_means_nothing_is_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read("time,event\n1,a\n", **options)


def test_text_that_is_coded_to_save_memory_reads_the_same(events, monkeypatch):
    rows = (f"2026-01-0{n // 60 + 1},10:{n % 60:02},{'abc'[n % 3]},u{n % 7}\n" for n in range(300))
    content = "date,time,event,user\n" + "".join(rows)
    plain = events(content)
    monkeypatch.setattr("episode_studio.reading.formats.text_table._SMALL_BYTES", 0)
    assert events(content) == plain
    assert plain[61] == ("2026-01-02 10:01:00", "b", "u5")
