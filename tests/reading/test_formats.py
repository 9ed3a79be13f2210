import gzip
import json
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from functools import partial

import openpyxl
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.reading.formats import json_text, text_file
from episode_studio.reading.formats.recognising import read_table
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.preview import Previewer
from episode_studio.reading.problems import AmbiguousReading, BadRowsError

EVENTS = [("1.5", "A", "x"), ("2", "007", "x"), ("3", "A", "y")]
RECORDS = [{"time": json.loads(t), "event": e, "case": c} for t, e, c in EVENTS]
BY_CASE = {
    case: [{"ts": r["time"], "type": r["event"]} for r in RECORDS if r["case"] == case]
    for case in "xy"
}
SESSIONS = [{"session": case, "events": events} for case, events in BY_CASE.items()]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


JSON_LAYOUTS = {
    "lines": lines(RECORDS),
    "lines with blanks and a bom": ("\n" + lines(RECORDS).replace("\n", "\r\n\r\n")).encode(
        "utf-8-sig"
    ),
    "packed lines": gzip.compress(lines(RECORDS).encode()),
    "lines under a comment": "// exported today\n" + lines(RECORDS),
    "array in a code fence": f"```json\n{json.dumps(RECORDS, indent=1)}\n```\n",
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2),
    "array with a record a line": "[" + ",\n".join(map(json.dumps, RECORDS)) + "]",
    "indented records in a row": "\n".join(json.dumps(each, indent=1) for each in RECORDS),
    "wrapped": json.dumps(
        {"exported_at": "2026-01-01", "data": {"rows": RECORDS}, "tags": [{"a": 1}]}
    ),
    "nested fields": lines(
        {"meta": {"time": r["time"]}, "event": {"name": r["event"]}, "user": {"id": r["case"]}}
        for r in RECORDS
    ),
    "lists that are not events": lines(
        r | {"tags": [{"k": 1}, {"k": 2}], "items": [1, 2]} for r in RECORDS
    ),
    "lists of events": lines([*SESSIONS, {"session": "z", "events": []}]),
    "lists in lists": json.dumps({"sessions": SESSIONS}),
    "lists by case": json.dumps(BY_CASE),
    "parallel lists": lines(
        {"case": case, "times": [e["ts"] for e in events], "events": [e["type"] for e in events]}
        for case, events in BY_CASE.items()
    ),
    "columns": json.dumps({key: [r[key] for r in RECORDS] for key in RECORDS[0]}),
    "rows": json.dumps([list(RECORDS[0]), *(list(r.values()) for r in RECORDS)]),
    **{
        f"pandas {orient}": pd.DataFrame(RECORDS).to_json(orient=orient)
        for orient in ("columns", "index", "split", "table")
    },
}


@pytest.mark.parametrize("content", JSON_LAYOUTS.values(), ids=JSON_LAYOUTS)
def test_json(content, events):
    assert events(content) == EVENTS


@pytest.mark.parametrize("layout", ["lines", "array", "wrapped"])
def test_json_longer_than_its_head(layout, events, monkeypatch):
    monkeypatch.setattr(text_file, "HEAD_BYTES", 700)
    monkeypatch.setattr(json_text, "_RECORDS_A_PIECE", 7)
    records = [{"time": i, "event": 'a"}]', "more": {"x": [i]}} for i in range(100)]
    records[-1]["late"] = 1
    content = {"lines": lines, "array": json.dumps, "wrapped": lambda r: json.dumps({"log": r})}
    assert events(content[layout](records)) == [(str(i), 'a"}]') for i in range(100)]


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "list"])
def test_the_preview_of_a_long_json_document_has_all_its_columns(orient, write, monkeypatch):
    monkeypatch.setattr(text_file, "HEAD_BYTES", 8000)
    frame = pd.DataFrame({"time": range(0, 21000, 7), "user": ["ann", "bob", "cy", "di"] * 750})
    frame["event"] = ["view", "add", "pay"] * 1000
    content = (
        json.dumps(frame.to_dict("list")) if orient == "list" else frame.to_json(orient=orient)
    )
    (preview,) = Previewer().previews([write(content)], [ReadOptions()], Job())
    assert preview.events.head(2).rows() == [("0", "view", "ann"), ("7", "add", "bob")]


@pytest.mark.parametrize("odd", [0, 5, 9])
def test_json_records_under_keys_may_have_further_fields(odd, events):
    records = {f"id{n}": {"time": n, "event": "ab"[n % 2]} for n in range(10)}
    records[f"id{odd}"]["note"] = "late"
    assert events(json.dumps(records)) == [(str(n), "ab"[n % 2]) for n in range(10)]


def test_json_numbers_stay_as_written(events):
    content = '{"t": 1769349900.123456789, "e": 1.50}\n{"t": 1769349901, "e": true}\n'
    assert events(content, event="e") == [
        ("2026-01-25 14:05:00.123456789", "1.50"),
        ("2026-01-25 14:05:01", "true"),
    ]


def test_json_columns_are_named_by_their_path_or_its_end(events):
    assert events(lines(SESSIONS), time="events.ts", event="type", case="session") == EVENTS


def test_json_lists_of_labels_are_cases(events):
    assert events('[["A", "B"], ["B"]]') == [("1", "A", "1"), ("2", "B", "1"), ("1", "B", "2")]


@pytest.mark.parametrize("as_source", [lines, pl.DataFrame])
def test_a_second_list_of_events_is_read_too(as_source, events):
    clicks, orders = [{"t": 1, "event": "A"}], [{"t": 2, "event": "Buy", "sum": 5}]
    records = [{"session": 1, "clicks": clicks * 2, "orders": orders}]
    records += [{"session": 2, "clicks": clicks, "orders": []}]
    expected = [("1", "A", "1"), ("1", "A", "1"), ("1", "A", "2"), ("2", "Buy", "1")]
    assert sorted(events(as_source(records), event="event", case="session")) == expected
    assert events(as_source(records), event="list", case="session")[0][1] == "clicks"


@pytest.mark.parametrize("as_source", [lines, partial(pl.DataFrame, infer_schema_length=None)])
def test_a_list_of_events_that_is_empty_at_first(as_source, events, monkeypatch):
    monkeypatch.setattr(json_text, "_RECORDS_A_PIECE", 350)
    records = [{"id": n, "clicks": [{"t": n, "event": "A"}], "orders": []} for n in range(400)]
    records[-1]["orders"] = [{"t": 400, "event": "Buy"}]
    read = events(as_source(records), time="t", event=("list", "event"), no_case=True)
    assert (len(read), read[0], read[-1]) == (401, ("0", "clicks A"), ("400", "orders Buy"))


def test_a_list_of_another_kind_is_named_and_not_read(read):
    record = {"events": [{"t": 1, "event": "A"}] * 2, "players": [{"birth_date": "1991-10-02"}]}
    loaded = read(json.dumps(record))
    assert len(loaded.log) == 2
    assert "did not read the list players" in loaded.notices[0]


def test_a_broken_json_line_is_a_bad_row(read):
    with pytest.raises(BadRowsError, match="row 4: not valid JSON"):
        read(lines(RECORDS) + '{"time": 4, "ev')


XES = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!-- a comment -->
<x:log xmlns:x="http://www.xes-standard.org/">
  <x:global scope="event"><x:date key="time:timestamp" value="1970-01-01T00:00:00Z"/></x:global>
  <x:string key="concept:name" value="the log"/>
  <x:trace>
    <x:event>
      <x:string key="concept:name" value="Prüfung &amp; more">
        <x:string key="concept:name" value="inner"/>
      </x:string>
      <x:date key="time:timestamp" value="2026-03-29T01:30:00.000+01:00"/>
      <x:list key="parts">
        <x:values><x:int key="p" value="1"/><x:int key="p" value="2"/></x:values>
      </x:list>
    </x:event>
    <x:event>
      <x:date key="time:timestamp" value="2026-03-29T03:30:00+02:00"/>
      <x:string key="concept:name" value="B"/>
    </x:event>
    <x:string key="concept:name" value="007"/>
  </x:trace>
  <x:trace/>
  <x:trace>
    <x:string key="concept:name" value="007"/>
    <x:event><x:string key="concept:name" value="B"/>
    <x:date key="time:timestamp" value="2026-03-30T00:00:00Z"/></x:event>
  </x:trace>
</x:log>""".encode("latin-1")


@pytest.mark.parametrize("content", [XES, gzip.compress(XES), XES.replace(b"x:", b"")])
def test_xes(content, events, read):
    assert events(content) == [
        ("2026-03-29 00:30:00", "Prüfung & more", "007"),
        ("2026-03-29 01:30:00", "B", "007"),
        ("2026-03-30 00:00:00", "B", "007 (2)"),
    ]
    first = read(content).log.source.files[0].table.row(0, named=True)
    assert (first["concept:name.concept:name"], first["parts.p"]) == ("inner", "1, 2")


def test_a_global_default_does_not_hide_a_missing_time(read):
    with pytest.raises(BadRowsError, match="row 3: no time"):
        read(XES.replace(b'<x:date key="time:timestamp" value="2026-03-30T00:00:00Z"/>', b""))


def test_xes_with_a_classifier_and_without_traces_or_times(events):
    event = '<event><string key="the task" value="{}"/><string key="step" value="go"/></event>'
    content = f"""<log><classifier name="c" keys="'the task' step"/>{event * 2}</log>"""
    assert events(content.format("B", "A")) == [("1", "B go"), ("2", "A go")]


def xes(*traces, top=""):
    def attribute(name):
        return "" if name is None else f'<string key="concept:name" value="{name}"/>'

    time = '<date key="time:timestamp" value="2026-01-25T00:00:00Z"/>'
    return "<log>{}{}</log>".format(
        top,
        "".join(
            f"<trace>{attribute(name)}"
            + "".join(f"<event>{attribute(label)}{time}</event>" for label in labels)
            + "</trace>"
            for name, labels in traces
        ),
    )


def test_xes_keeps_its_order_at_equal_times(read):
    assert read(xes(("x", "CAB"))).log.ties == "row-order"
    assert read(xes(("x", "CAB")), ties="simultaneous").log.ties == "simultaneous"


def test_a_made_up_name_of_a_trace_meets_no_real_one(read):
    names = ["a", "a", "a (2)", None, "trace 4", "a"]
    assert read(xes(*((name, "A") for name in names))).log.case_count == 6


def test_empty_traces_and_sequences_are_counted(write):
    for content in (xes(("x", "A"), ("y", ""), ("z", "")), "1 -1 -2\n-2\n-2\n"):
        assert read_table(write(content), ReadOptions(), Job(), whole=True).empty_cases == 2


def test_a_global_default_fills_in_a_label(read):
    top = '<global scope="event"><string key="concept:name" value="?"/></global>'
    assert read(xes(("x", ["A", None]), top=top)).log.label_names == ("?", "A")


def test_a_classifier_with_a_space_in_its_key(read):
    top = '<global><string key="concept:name" value="?"/></global><classifier keys="Task name"/>'
    content = xes(("x", "AB"), top=top)
    assert read(
        content.replace('<event><string key="concept:name', '<event><string key="Task name')
    ).log.label_names == ("A", "B")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook(tmp_path, events, read):
    path = workbook(
        tmp_path / "misnamed.csv",
        Notes=[["Read me"], ["The data is on the next sheet"]],
        Log=[
            [],
            [None, "Alarms"],
            [None, "When", "Alarm", "Machine"],
            [None, datetime(2026, 1, 2, 3, 4, 5, 250_000), "007", 1],
            [],
            [None, "2026-01-03 10:00", 7, 1],
            [None, datetime(2026, 1, 4), 7.5, 1],
        ],
        Split=[["Date", "Time", "Event"], [date(2026, 1, 2), time(3, 4, 5), "A"]],
    )
    assert events(path) == [
        ("2026-01-02 03:04:05.25", "007", "1"),
        ("2026-01-03 10:00:00", "7", "1"),
        ("2026-01-04 00:00:00", "7.5", "1"),
    ]
    assert events(path, header_row=3) == events(path)
    assert "read the sheet Log, and not Notes, Split" in read(path).notices[0]
    assert events(path, sheet="split") == events(path, sheet="3") == [("2026-01-02 03:04:05", "A")]
    with pytest.raises(InputError, match="The sheets are: Notes, Log, Split"):
        read(path, sheet="Other")


def test_numbers_and_durations_in_a_workbook(tmp_path, events):
    path = workbook(
        tmp_path / "book.xlsx",
        Numbers=[["t", "e"], [0.07, "A"], [1e-9, "B"], [123456.789012345, "A"]],
        Durations=[["t", "e"], [timedelta(hours=1), "A"], [timedelta(hours=25, seconds=1), "B"]],
    )
    assert [t for t, _ in events(path, sheet="1")] == ["0.07", "0.000000001", "123456.789012345"]
    assert [t for t, _ in events(path, sheet="2")] == ["01:00:00", "25:00:01"]


@pytest.mark.parametrize("is_from_1904", [False, True])
def test_times_of_day_and_long_durations_from_either_day_zero(is_from_1904, tmp_path, events):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"date_1904": is_from_1904}) as book:
        day, clock, hours = (
            book.add_format({"num_format": f}) for f in ("d/m/yy", "h:mm", "[h]:mm")
        )
        sheet = book.add_worksheet()
        sheet.write_row("B1", ["Date", "Time", "Event", "Running"])
        for row, days in enumerate([0.5, 59.25, 60.25, 400], 1):
            sheet.write_datetime(row, 1, date(2026, 1, row), day)
            sheet.write_number(row, 2, 0.375, clock)
            sheet.write_string(row, 3, "A")
            sheet.write_number(row, 4, days, hours)
    path = tmp_path / "a.xlsx"
    assert events(path, time=("Date", "Time"), no_case=True)[1][0] == "2026-01-02 09:00:00"
    hours = [time for time, _ in events(path, time="Running", no_case=True)]
    assert hours == ["12:00:00", "1422:00:00", "1446:00:00", "9600:00:00"]


def test_merged_cells_are_filled_down_and_blank_ones_are_not(tmp_path, events):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Cover")
        sheet = book.add_worksheet()
        sheet.merge_range("B2:D2", "Visits")
        sheet.write_row("B3", ["Patient", "Time", "Event"])
        sheet.merge_range("B4:B6", "P1")
        for row in range(3, 7):
            sheet.write_row(row, 2, [row, "A"])
    assert [case for *_, case in events(tmp_path / "a.xlsx", case="Patient")] == ["P1"] * 3 + [""]


def month(first):
    return [["time", "event"], [first, "A"], [first + 1, "B"]]


def test_sheets_with_one_header_are_one_table(tmp_path, read):
    path = workbook(
        tmp_path / "a.xlsx",
        Jan=month(1),
        Key=[["A", "on"]],
        Feb=month(3),
        Mar=[["Time", "Event", "Note"], *month(5)[1:]],
    )
    loaded = read(path, no_case=True)
    assert loaded.log.times.tolist() == [1, 2, 3, 4, 5, 6]
    assert "read the sheets Jan, Feb, Mar, and not Key" in loaded.notices[0]
    assert read(path, sheet=("Jan", "4"), case="sheet").log.case_names.to_list() == ["Jan", "Mar"]


def test_a_sheet_that_repeats_another_is_asked_about(tmp_path, read):
    path = workbook(tmp_path / "a.xlsx", All=month(1) + month(3)[1:], Filtered=month(3))
    with pytest.raises(AmbiguousReading, match="sheet='All'"):
        read(path)


def archive(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return path


def test_an_archive_of_one_file_in_any_format(tmp_path, events):
    book = workbook(tmp_path / "b", S=[list(RECORDS[0]), *map(list, EVENTS)]).read_bytes()
    for content in (
        lines(RECORDS),
        gzip.compress(lines(RECORDS).encode()),
        parquet(tmp_path),
        book,
    ):
        members = {"data/log.x": content, "README.txt": "?" * 9999, "__MACOSX/._log.x": "?"}
        assert events(archive(tmp_path / "a.zip", members)) == EVENTS


def test_an_archive_of_several_files(tmp_path, read):
    members = {"a.csv": "time,event\n1,A\n", "b.csv": "time,event\n2,B\n", "a.png": "?"}
    loaded = read(archive(tmp_path / "a.zip", members), no_case=True)
    assert loaded.log.label_names == ("A", "B")
    assert "read the files a.csv, b.csv, and not a.png" in loaded.notices[0]
    path = archive(tmp_path / "a.zip", members | {"c.csv": "code,meaning\n1,on\n"})
    with pytest.raises(AmbiguousReading, match="different tables"):
        read(path)
    assert read(path, sheet=("b.csv",)).log.label_names == ("B",)


def test_parquet_with_an_offset_for_a_zone_and_an_extension_column(tmp_path, events):
    frame = pd.DataFrame({"time": pd.to_datetime(["2026-01-25 14:05+05:30"]), "event": ["A"]})
    frame.assign(month=pd.Period("2026-01"), tags=[["x"]]).to_parquet(tmp_path / "a")
    assert events(tmp_path / "a", no_case=True) == [("2026-01-25 08:35:00", "A")]


@pytest.mark.parametrize("records", [RECORDS, SESSIONS])
def test_parquet_and_frames(records, tmp_path, events):
    frame = pl.DataFrame(json.loads(json.dumps(records), parse_int=float))
    frame.write_parquet(tmp_path / "log [1].data")
    assert events(tmp_path / "log [1].data") == EVENTS
    assert events(frame) == events(frame.lazy()) == events(pd.DataFrame(records)) == EVENTS


def test_a_long_parquet_file(tmp_path, read):
    pl.select(time=pl.int_range(9000), event=pl.lit("A")).write_parquet(tmp_path / "log.parquet")
    assert read(tmp_path / "log.parquet").log.times.tolist() == list(range(9000))


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        (datetime(2026, 1, 2, 3, 4, 5, 6), "2026-01-02 03:04:05.000006"),
        (datetime.fromisoformat("2026-01-02T03:00+02:00"), "2026-01-02 01:00:00"),
        (date(2026, 1, 2), "2026-01-02 00:00:00"),
        (time(3, 4), "03:04:00"),
        (timedelta(seconds=1.5), "1.5"),
        (0.07, "0.07"),
        (1769349900123456789, "2026-01-25 14:05:00.123456789"),
    ],
)
@pytest.mark.parametrize("make", [pl.DataFrame, pd.DataFrame])
def test_typed_times(make, cell, meant, events, read):
    frame = make({"time": [cell], "event": [7]})
    assert events(frame) == [(meant, "7")]
    assert read(frame).log.source.cells(read(frame).log.rows)["event"].to_list() == ["7"]


def test_pandas_with_an_index_gaps_and_mixed_columns(events):
    index = pd.date_range(datetime(2026, 1, 1, tzinfo=UTC), periods=3, freq="D", unit="s")
    frame = pd.DataFrame({"event": [1, None, 2], "note": ["a", 1, None]}, index=index)
    assert events(frame, skip_bad_rows=True) == [
        ("2026-01-01 00:00:00", "1"),
        ("2026-01-03 00:00:00", "2"),
    ]
    kinds = pd.DataFrame({"time": pd.array([1, 2], "Int64"), "event": pd.Categorical(["b", "a"])})
    assert events(kinds) == [("1", "b"), ("2", "a")]


def zipped(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("README.md", "Nothing here")
    return (tmp_path / "a.zip").read_bytes()


def with_a_stray_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "time")
        sheet.write("XFD1048576", "x")
    return (tmp_path / "a.xlsx").read_bytes()


def parquet(tmp_path):
    pl.DataFrame(RECORDS).write_parquet(tmp_path / "a")
    return (tmp_path / "a").read_bytes()


UNREADABLE = {
    "empty": (b"", "is empty"),
    "blank": (b"\n \r\n", "is empty"),
    "only a header": (b"time,event\n", "no rows under the header"),
    "empty array": (b"[]", "no rows"),
    "empty xes": (b"<log/>", "no rows"),
    "binary": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "binary"),
    "prose": (
        b"This is not a log of events\nbut only a note that somebody left here\n",
        "the event",
    ),
    "html": (b"<!DOCTYPE html><html></html>", "not XES"),
    "stray cell": (with_a_stray_cell, "furthest filled row"),
    "quoted rows": (b'"time,event"\n"1,A"\n"2,B"\n', "single cell"),
    "zip": (zipped, "holds no data"),
    "sqlite": (b"SQLite format 3\0" + bytes(200), "SQLite"),
    "ocel 1": ('{"ocel:global-log": {}, "ocel:events": {"e0": {}}}', "OCEL"),
    "ocel 2": ('{"objectTypes": [], "eventTypes": [], "events": []}', "OCEL"),
    "ocel 2 in xml": ('<?xml version="1.0"?>\n<log>\n<object-types>', "OCEL"),
    "tar": (b"a.csv".ljust(257, b"\0") + b"ustar\0" + bytes(300), "tar archive"),
    "evtx": (b"ElfFile\0" + bytes(99), "EVTX"),
    "cut gzip": (gzip.compress(lines(RECORDS).encode())[:-12], "truncated"),
    "damaged gzip": (b"\x1f\x8b" + b"x" * 40, "damaged"),
    "cut json": (json.dumps(RECORDS)[:-9], "truncated"),
    "wrong json": ('[{"a": 1,\n"b" 2}]', "not valid.*line 2"),
    "cut xes": (XES[:-200], "truncated"),
    "wrong xes": (b"<log><trace></log>", "not well-formed"),
    "entities": (b'<!DOCTYPE log [<!ENTITY a "b">]><log/>', "entities"),
    "cut parquet": (lambda folder: parquet(folder)[:-20], "truncated"),
    "cut workbook": (lambda f: workbook(f / "b", S=[[1]]).read_bytes()[:-99], "truncated"),
    "deep json": ("[" * 5000 + "]" * 5000, "nesting"),
    "deep lists": ('{"event": "A", "tags": ' + "[" * 70 + "]" * 70 + "}", "nesting"),
    "deep fields": ('{"a":' * 70 + "1" + "}" * 70, "nesting"),
    "deep xes": ("<log>" + '<list key="a">' * 70, "nesting"),
    "wide": (",".join(map(str, range(3000))) + "\n", "2,000 columns"),
}


@pytest.mark.parametrize(("content", "cause"), UNREADABLE.values(), ids=UNREADABLE)
def test_an_unreadable_file_gets_its_cause_named(content, cause, read, tmp_path):
    with pytest.raises(InputError, match=f"^log.csv: .*{cause}"):
        read(content(tmp_path) if callable(content) else content)


def test_what_is_not_a_file(read, tmp_path):
    for source, cause in [(tmp_path, "folder"), (tmp_path / "x", "not exist"), (5, "got int")]:
        with pytest.raises(InputError, match=cause):
            read(source)


def test_a_series_and_an_index_of_floats(events):
    assert events(pd.Series(["A", "B"], index=[0.1 + 0.2, 7.5])) == [("0.3", "A"), ("7.5", "B")]


def test_xes_with_start_and_complete_pairs_them(read):
    event = '<event><string key="concept:name" value="A"/><string key="{}" value="{}"/></event>'
    both = "".join(event.format("lifecycle:transition", each) for each in ("start", "complete"))
    content = f"<log><trace>{both}</trace></log>"
    assert "from 'start' to 'complete': 1 pair." in read(content).notices[-1]
    apart = read(content, event=("concept:name", "lifecycle:transition"))
    assert apart.log.label_names == ("A complete", "A start")


@pytest.mark.parametrize(("names", "cases"), [(("clicks", "orders"), 1), (("ann", "bob"), 2)])
def test_lists_are_named_after_their_cases_or_their_kind(names, cases, read):
    lists = {
        name: [{"ts": 2 * n + i, "type": "AB"[i]} for i in (0, 1)] for n, name in enumerate(names)
    }
    log = read(json.dumps(lists)).log
    assert (len(log), log.case_count) == (4, cases)


@pytest.mark.parametrize("name", ["events", "actions", "activities", "items", "labels", "steps"])
def test_a_list_of_labels_in_each_record_is_its_events(name, read):
    records = [{"user": 1, name: ["A", "B"]}, {"user": 2, name: ["B", "C", "A"]}]
    log = read(json.dumps(records)).log
    assert (len(log), log.case_count, log.label_names) == (5, 2, ("A", "B", "C"))
