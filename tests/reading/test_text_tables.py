"""Text files as people save and type them."""

import bz2
import gzip
import lzma

import pytest

from episode_studio.errors import InputError
from episode_studio.reading.formats import delimited, text_file, text_table
from episode_studio.reading.problems import BadRowsError

CLEAN = "time,event\n1.5,A\n2,B\n3.25,A\n4,C\n"
EVENTS = [("1.5", "A"), ("2", "B"), ("3.25", "A"), ("4", "C")]
BODY = CLEAN.partition("\n")[2]

SAME_AS_CLEAN = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas, no header": BODY.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'time,event\n"1,5",A\n2,B\n"3,25",A\n4,C\n',
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "spaces, decimal commas, no header": "1,5 A\n2,0 B\n3,25 A\n4,0 C\n",
    "aligned": "time   event\n 1.5   A\n   2   B\n3.25   A\n   4   C\n",
    "aligned and ruled": "time  event\n----  -----\n1.5   A\n2     B\n3.25  A\n4     C\n",
    "aligned with tabs": "time\t\tevent\n1.5\t\tA\n2\t\t\tB\n3.25\tA\n4\t\t\tC\n",
    "aligned with tabs, a line of spaces": "time\t\tevent\n1.5\t\tA\n2\t\t\tB\n  \n3.25\tA\n4\tC\n",
    "times in the title": "Exported 2026-01-05 10:00:00\nLine 3\nSince 2026-01-01 00:00:00\n"
    + CLEAN,
    "times in comments": BODY.replace("\n", "\n# saved 2026-01-05 10:00:00\n"),
    "aligned, with comments": "; v 2\n"
    + BODY.replace(",", " ").replace("B\n", "B\n// so on\n; 5\n"),
    "aligned under a title": "Event log of line 3\n\n" + CLEAN.replace(",", "    "),
    "markdown": "| time | event |\n|---|:--|\n| 1.5 | A |\n| 2 | B |\n| 3.25 | A |\n| 4 | C |\n",
    "psql": " time | event\n------+------\n  1.5 | A\n 2 | B\n 3.25 | A\n 4 | C\n(4 rows)\n",
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "cr twice": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a bom": CLEAN.encode("utf-16-le"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "header among the data": CLEAN.replace("time,event\n1.5,A", "1.5,A\ntime,event"),
    "aligned, with spaces in headings": "Start time\t\tEvent name\n" + BODY.replace(",", " \t\t"),
    "title": "Alarms of line 3\nExported 2026-01-05, 10:00\n\n" + CLEAN,
    "padded title": "Alarms,\n,\n" + CLEAN,
    "settings above": "Plant,North\nRows,4\nRate,100\n" + CLEAN,
    "title, no header": "Alarms of line 3\n" + BODY,
    "title with an open quote": '"Alarms of line 3\n' + CLEAN,
    "ruled": "time,event\n----,-----\n" + BODY,
    "ruled in one piece": "time,event\n==========\n" + BODY + "==========\n",
    "no header": BODY,
    "units under the header": "time,event\n[s],-\n" + BODY,
    "code fence": f"```csv\n{CLEAN}```\n",
    "blank rows": "\n\n" + CLEAN.replace("\n", "\n\n") + "  \n,\n , \n",
    "stray spaces": " time , event \n 1.5 , A\n2,B \n3.25,\tA\n4\u00a0,\u00a0C\n",
    "spaces around quotes": 'time, "event"\n1.5, "A"\n"2" ,"B" \n3.25, "A"\n4, "C"\n',
    "all quoted": '"time","event"\n"1.5","A"\n"2","B"\n"3.25","A"\n"4","C"\n',
    "single quotes": "'time','event'\n'1.5','A'\n'2','B'\n'3.25','A'\n'4','C'\n",
    "single quotes around text": "n,time,event,note\n"
    "1,'1.5','A','a, b'\n2,'2','B','{\"x\":1,\"y\":2}'\n3,'3.25','A',NULL\n4,'4','C',''\n",
    "single quotes, saved again": "n,time,event,note\n"
    "1,'1.5','A',\"'a, b'\"\n2,'2','B','x'\n3,'3.25','A',NULL\n4,'4','C',''\n",
    "quotes as Python writes them": "'time','event','note'\n'1.5','A','a, b'\n"
    "'2','B',\"it's\"\n'3.25','A',''\n'4','C',''\n",
    "a list in a cell": "time,event,note\n" + BODY.replace("\n", ",\"['a','b','c','d']\"\n"),
    "zeek": "#path\tx\n#fields\tts\tevent\n#types\ttime\tstring\n"
    + BODY.replace(",", "\t")
    + "#close\t9\n",
    "times in brackets": "[  1.50] A\n[  2.00] B\n[  3.25] A\n[  4.00] C\n",
    "labels as formulas": 'time,event\n1.5,="A"\n2,="B"\n3.25,="A"\n4,="C"\n',
    "capitals": CLEAN.replace("time,event", "TIME,Event"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": "# made by a logger, v2\n" + CLEAN.replace("2,B\n", "2,B\n# restart, again\n#\n"),
    "commented header": "# " + CLEAN,
    "commented header and spaces": "# " + CLEAN.replace(",", " "),
    "header repeated": CLEAN.replace("2,B\n", "2,B\ntime,event\n"),
    "delimiter at the ends": CLEAN.replace("\n", ",\n"),
    "delimiter at the ends of data": "time,event\n" + BODY.replace("\n", ",\n"),
    "index column": ",time,event\n0,1.5,A\n1,2,B\n2,3.25,A\n3,4,C\n",
    "row names of R": '"time" "event"\n"1" 1.5 "A"\n"2" 2 "B"\n"3" 3.25 "A"\n"4" 4 "C"\n',
    "repeated and empty headings": "time,event,x,x,\n" + BODY.replace("\n", ",1,2,3\n"),
    "short rows": "time,event,note\n1.5,A\n2,B,seen\n3.25,A\n4,C\n",
    "line ends in quotes": 'time,event,note\n1.5,A,"a\n9,Z"\n2,B,\n3.25,A,"""\n"""\n4,C,\n',
    "stray quotes": 'time,event,note\n1.5,A,5" pipe\n2,B,x\n3.25,A,6" pipe\n4,C,y\n',
    "escaped quotes": 'time,event,note\n1.5,A,"a \\"b\\""\n2,B,x\n3.25,A,"\\""\n4,C,y\n',
    "commas in a last note": "time,event,note\n1.5,A,a b\n2,B,so, so\n3.25,A,c d\n4,C,e f\n",
    "foreign headings": CLEAN.replace("time,event", "idopont,esemeny"),
    "headings that look like patterns": "time,event,*,^a$\n" + BODY.replace("\n", ",1,2\n"),
    "end-of-file mark": CLEAN + "\x1a",
}


@pytest.mark.parametrize("content", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_gives_the_same_events_and_row_numbers_as_a_clean_file(content, events, read):
    assert events(content) == EVENTS
    assert read(content).log.rows.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("encoding", "label"),
    [("cp1252", "Störung Kühlung"), ("cp932", "ポンプ異常停止"), ("cp1251", "Ошибка насоса")],
)
def test_other_encodings(encoding, label, events):
    assert events(f"time,event\n1,{label}\n2,{label}\n".encode(encoding))[0] == ("1", label)


def test_an_encoding_that_shows_only_far_down(read):
    content = "time,event\n" + "1,A\n" * 80_000 + "2,Störung der Kühlung\n"
    assert read(content.encode("cp1252")).log.label_names == ("A", "Störung der Kühlung")


def test_a_rare_code_page_does_not_win_over_a_common_one(read):
    content = "time,event\n" + "1,Operator’s stop\n2,Pump stop\n" * 100
    assert read(content.encode("cp1252")).log.label_names[0] == "Operator’s stop"


def test_a_named_encoding_wins(events):
    assert events("time,event\n1,č\n".encode("cp1250"), encoding="cp1250") == [("1", "č")]
    with pytest.raises(InputError, match=r"not valid utf-8.*name its encoding"):
        events("time,event\n1,č\n".encode("cp1250"), encoding="utf-8")


def test_labels_and_cases_are_text(read):
    log = read("time,event,case\n1,007,NA\n2,7,null\n3,7.0,NA\n4,NA,01\n5,#1,1\n").log
    assert log.label_names == ("#1", "007", "7", "7.0", "NA")
    assert log.case_names.to_list() == ["01", "1", "NA", "null"]


def test_a_label_may_start_with_a_hash(events):
    assert events("event,time\n#1,1\n#2,2\nB,3\n") == [("1", "#1"), ("2", "#2"), ("3", "B")]


@pytest.mark.parametrize(
    "content",
    [
        "time                 event         machine\n"
        "2026-01-05 10:00:00  Pump on       M 1\n"
        "2026-01-05 10:00:07  Valve closed  M 1\n"
        "2026-01-05 10:00:09  Off           M 2\n",
        "               time        event machine\n"
        "2026-01-05 10:00:00      Pump on     M 1\n"
        "2026-01-05 10:00:07 Valve closed     M 1\n"
        "2026-01-05 10:00:09          Off     M 2\n",
        "time                 note  event         machine\n"
        "2026-01-05 10:00:00        Pump on       M 1\n"
        "2026-01-05 10:00:07  late  Valve closed  M 1\n"
        "2026-01-05 10:00:09        Off           M 2\n",
        "time event machine\n"
        '2026-01-05 10:00:00 "Pump on" "M 1"\n'
        '2026-01-05 10:00:07 "Valve closed" "M 1"\n'
        '2026-01-05 10:00:09 Off "M 2"\n',
    ],
)
def test_aligned_columns_with_spaces_in_their_cells(content, events):
    assert events(content) == [
        ("2026-01-05 10:00:00", "Pump on", "M 1"),
        ("2026-01-05 10:00:07", "Valve closed", "M 1"),
        ("2026-01-05 10:00:09", "Off", "M 2"),
    ]


@pytest.mark.parametrize("header", ["", "time event\n"])
def test_the_last_of_spaced_columns_may_have_several_words(header, events):
    content = header + "1 pump on\n2 off\n3 pump on\n4 valve is shut\n"
    assert [label for _, label in events(content)] == ["pump on", "off", "pump on", "valve is shut"]


def test_right_aligned_numbers_may_be_one_space_apart(events):
    content = " 04 19970101  2   29.33\n 04 19970118 12  129.73\n 21 19970802  1    4.96\n"
    assert events(content, time="2", event="3", case="1")[1] == ("1997-01-18 00:00:00", "12", "04")


def test_aligned_columns_without_a_header(events):
    assert events("1   Pump on     x\n2   Valve shut  x\n") == [
        ("1", "Pump on"),
        ("2", "Valve shut"),
    ]


@pytest.mark.parametrize("header", ["", "event\n"])
def test_one_column_is_timed_by_its_order(header, events, read):
    content = header + "Pump on\nValve shut\nPump on\n"
    assert events(content) == [("1", "Pump on"), ("2", "Valve shut"), ("3", "Pump on")]
    assert read(content).log.clock.is_order


def test_the_layout_can_be_given(events):
    assert events("x\n0:1\n5:A\n", delimiter=":", header_row=2, time="0") == [("5", "A")]
    assert events("a,b\nc,d\n", header_row=0, event="2") == [("1", "b"), ("2", "d")]


@pytest.mark.parametrize("header", ["", "time,event\n"])
@pytest.mark.parametrize("first", ["oops,A", ",A", "1,"])
def test_a_bad_first_row_is_not_taken_for_a_title(header, first, read):
    with pytest.raises(BadRowsError, match="row 1:"):
        read(f"{header}{first}\n{BODY}")


def test_a_row_that_starts_like_a_comment_is_an_event_if_it_has_a_time(events):
    rows = "# 1 Pump trip,1\nOpen,2\n# checked, all well\n# 2 Pump trip,3\nOpen,4\n"
    for header in ("alarm,time\n", ""):
        assert [time for time, _ in events(header + rows)] == ["1", "2", "3", "4"]


def test_a_first_event_is_not_a_line_of_units(events):
    assert [label for _, label in events("event\nD\nC\nS\n")] == ["D", "C", "S"]


def test_two_stray_quotes_swallow_no_rows(read):
    content = 'time,event,query\n1,A,"red\n2,B,x\n3,C,y\n4,D,tv 55"\n5,E,z\n'
    assert len(read(content.replace(",", "\t")).log) == 5
    with pytest.raises(BadRowsError, match=r"1 of 5 rows.*\n.*row 1: a quote is never closed"):
        read(content)


def test_a_cell_of_several_lines_may_hold_delimiters(read):
    assert len(read('time,event,note\n1,A,"one\ntwo, three, four"\n2,B,x\n3,C,y\n').log) == 3


def test_an_open_quote_costs_one_row(read):
    loaded = read('time,event\n1,A\n2,"B\n3,C\n4,"D"\n5,"E', skip_bad_rows=True)
    assert loaded.log.label_names == ("A", "C", "D")
    assert loaded.skipped.examples["row"].to_list() == [2, 5]


def test_a_closing_total_is_not_an_event(read):
    with pytest.raises(BadRowsError, match="row 3: looks like a total"):
        read("event,time\nA,1\nB,2\nTotal,3\n")
    assert len(read("event,time\nTotal,1\nB,2\nTotal,3\n").log) == 3


def test_one_column_before_an_empty_one(read):
    assert read("A,\nB,\nA,\n").log.label_names == ("A", "B")


def test_surplus_cells_make_a_bad_row(read):
    with pytest.raises(BadRowsError, match="row 2: more than 2 cells"):
        read("time,event\n1,A\n2,5,B\n3,C\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_ends_of_blocks_change_nothing(encoding, events, read, monkeypatch):
    monkeypatch.setattr(text_file, "HEAD_BYTES", 1000)
    monkeypatch.setattr(text_table, "BLOCK_BYTES", 1001)
    monkeypatch.setattr(delimited, "_LENIENT_BYTES", 100)
    notes = ['"two\r\nlines"', "", "é", '"a,b"']
    rows = [f"{i},x{i % 7}é,{notes[i % 4]}\r\n" + "\r\n" * (i % 50 == 0) for i in range(2000)]
    rows[1500] = "1500,5,x,y\r\n"
    content = ("Title\r\ntime,event,note\r\n" + "".join(rows)).encode(encoding)
    expected = [(str(i), f"x{i % 7}é") for i in range(2000) if i != 1500]
    assert events(content, skip_bad_rows=True) == expected
    assert read(content, skip_bad_rows=True).skipped.examples["row"].to_list() == [1501]


def test_a_printed_frame_has_no_heading_over_its_index(events):
    assert events("  time event\n1  0.5     A\n2  7.5     B\n") == [("0.5", "A"), ("7.5", "B")]


@pytest.mark.parametrize(("first", "count"), [("Alarm raised", 5), ("Alarm text", 3)])
def test_a_lone_first_cell_that_recurs_is_a_label_unless_it_is_all_heading(first, count, read):
    assert len(read(f"{first}\nDoor open\nPump on\n{first}\nDoor open\n").log) == count


def test_a_number_before_a_day_is_no_decimal_under_headings_with_digits(read):
    rows = (f"N{row},{row + 1} February 2023,{'ab'[row % 2]},x\n" for row in range(20))
    loaded = read("id,date,event,actor1\n" + "".join(rows))
    assert (loaded.options[0].time, loaded.log.label_names) == (("date",), ("a", "b"))


def test_a_cell_that_starts_with_a_number_makes_no_decimal_comma(read):
    rows = "".join(f"2021-10-{day},{day} de octubre,{'AB'[day % 2]},x\n" for day in range(10, 30))
    log = read(rows, time="1", event="3").log
    assert (len(log), log.label_names) == (20, ("A", "B"))


def test_a_row_of_types_below_the_header_is_not_the_header(read):
    rows = "".join(f"2026-01-2{n}\t2026-01-2{n}\t{'AB'[n % 2]}\n" for n in range(8))
    loaded = read("start\tposted time\tevent\nt\tt\td\n" + rows, skip_bad_rows=True)
    assert (loaded.options[0].event, len(loaded.log), loaded.skipped.count) == (("event",), 8, 1)


def test_a_header_may_repeat_a_name_below_a_title_that_names_roles(read):
    rows = "".join(f"{n},{'AB'[n % 2]},1,2\n" for n in range(8))
    assert len(read("Exported,Date,User,Machine\ntime,event,value,value\n" + rows).log) == 8


def test_settings_above_a_table_without_a_header_are_titles(read):
    top = "Version=25\n#-----\n# Name: fly\n#-----\nAnswer.1=N/A\nAnswer.2=4\n\n#BEGIN DATA\n"
    loaded = read(top + "".join(f"{900 + 70 * at}, {'gfw'[at % 3]}\n" for at in range(30)))
    assert len(loaded.log) == 30 and "7 title rows" in " ".join(loaded.notices)


def test_a_row_that_is_called_units_belongs_to_the_header(read):
    rows = "".join(
        f",2021-03-0{day},{['storm', 'fire', 'theft'][day % 3]}\n" for day in range(1, 9)
    )
    loaded = read("variables,date,cause\nUnits,day of the year,\n" + rows)
    assert len(loaded.log) == 8 and "1 title row" in " ".join(loaded.notices)
    assert loaded.options[0].event == ("cause",)


def test_headings_in_brackets_under_a_title_are_no_units(read):
    rows = "".join(f"{at},{['storm', 'fire', 'theft'][at % 3]}\n" for at in range(30))
    assert read("Exported by,Anna\n[Time],[Event]\n" + rows).options[0].event == ("[Event]",)


def test_a_label_that_looks_like_a_setting_is_no_title(read):
    rows = "".join(f"door={['open', 'shut'][at % 2]},{at}\n" for at in range(30))
    with pytest.raises(InputError, match="2 of 32 rows"):
        read("door=open\ndoor=shut\n" + rows)
