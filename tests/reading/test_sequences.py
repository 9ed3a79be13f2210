"""Several events in a row: a sequence on each line, lists, a column for each period."""

import pandas as pd
import pytest

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.reading.formats import sequences, text_file
from episode_studio.reading.formats.recognising import read_table
from episode_studio.reading.load import load
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.problems import AmbiguousReading, BadRowsError

SEQUENCES = ["1213", "32", "23312", "312"]


def expected(labels=str, name=str):
    return [
        (str(step), labels(label), name(case))
        for case, sequence in enumerate(SEQUENCES, 1)
        for step, label in enumerate(sequence, 1)
    ]


@pytest.mark.parametrize("between", [" ", ",", ", ", ";", "\t", " -> ", " > "])
@pytest.mark.parametrize("labels", [str, {"1": "view", "2": "add", "3": "pay"}.get])
def test_a_sequence_on_each_line(between, labels, events):
    lines = [between.join(map(labels, each)) for each in SEQUENCES]
    assert events("# clicks\n" + "\r\n".join(lines)) == expected(labels)


@pytest.mark.parametrize("top", ["sequence\n", "% Pages:\n\nfront news tech\n\n% Sequences:\n\n"])
def test_text_above_sequences_of_numbers(top, events):
    assert events(top + "".join(" ".join(each) + " \n" for each in SEQUENCES)) == expected()


def test_lines_that_are_named_padded_and_quoted(events):
    cells = [[f'"a, {label}"' for label in each] + [""] * (5 - len(each)) for each in SEQUENCES]
    content = "".join(f"u{n},{','.join(row)}\n" for n, row in enumerate(cells, 1))
    assert events(content) == expected("a, {}".format, "u{}".format)


def test_sequences_are_numbered_on_across_blocks(events, monkeypatch):
    monkeypatch.setattr(text_file, "HEAD_BYTES", 60)
    monkeypatch.setattr(sequences, "BLOCK_BYTES", 64)
    read = events("".join(" ".join(each) + "\n" for each in SEQUENCES) * 20)
    assert read[:14] == expected()
    assert (len(read), read[-1]) == (280, ("3", "2", "80"))


def test_lines_that_could_be_sets_are_asked_about(read):
    content = "1 3 4\n2 3 5\n1 2 3 5\n2 5\n1 2 3 5\n"
    with pytest.raises(AmbiguousReading, match=r"(?s)a sequence or a set.*layout='lines'"):
        read(content)
    assert read(content, layout="lines").log.case_count == 5


@pytest.mark.parametrize(
    "content",
    [
        "Send fine\nSend appeal to court\nPay fine\nAdd fine to fine\n" * 9,
        "".join(f"{time} {time % 3} {time % 4}\n" for time in range(40)),
        "".join(f"{time} {'pump is on' if time % 3 else 'pump off'}\n" for time in range(40)),
    ],
)
def test_tables_and_labels_of_several_words_are_no_sequences(content, write):
    table = read_table(write(content), ReadOptions(), Job(), whole=True)
    assert table.frame.height == content.count("\n")


def test_a_list_of_lists():
    log = load([[["B", {"A", 7}], [], ("A",)]]).log
    rows = log.describe(log.rows.argsort())
    assert sorted(zip(rows["case"], log.times[log.rows.argsort()], rows["event"], strict=True)) == [
        ("1", 1, "B"),
        ("1", 2, "7"),
        ("1", 2, "A"),
        ("3", 1, "A"),
    ]
    with pytest.raises(InputError, match="a list of labels for each case"):
        load([[["A"], 5]])


def test_a_layout_of_plain_text_is_refused_for_a_frame(read):
    with pytest.raises(InputError, match="is for plain text"):
        read(pd.DataFrame({"event": ["A"]}), layout="log")


def test_ragged_json_lists_of_numbers_are_sequences(events):
    assert events(str([list(map(int, each)) for each in SEQUENCES])) == expected()


def wide(headings, labels):
    rows = [[*map(labels, each), *[""] * (5 - len(each))] for each in SEQUENCES]
    return f"id,region,{headings}\n" + "".join(
        f"p{n},north,{','.join(row)}\n" for n, row in enumerate(rows, 1)
    )


@pytest.mark.parametrize(
    "headings",
    [
        "Nov.21,Dec.21,Jan.22,Feb.22,Mar.22",
        "t8,t9,t10,t11,t12",
        "week 1,week 2,week 3,week 4,week 5",
    ],
)
def test_a_column_for_each_period(headings, events, write):
    content = wide(headings, "s{}".format)
    assert events(content) == expected("s{}".format, "p{}".format)
    assert events(f"Panel of 2021\n\n{content}") == events(content)
    assert events(pd.read_csv(write(content))) == events(content)


def test_periods_go_by_their_numbers(events):
    assert [e[1] for e in events("id,t1,t10,t2\nx,A,C,B\ny,C,B,B\nz,B,A,A\n")][:3] == list("ABC")


def test_periods_in_a_file_longer_than_its_head(read, monkeypatch):
    monkeypatch.setattr(text_file, "HEAD_BYTES", 500)
    rows = "".join(f"{case},on,off,{'on' if case % 2 else 'off'}\n" for case in range(200))
    assert len(read("id,t1,t2,t3\n" + rows).log) == 600


def test_numbers_for_each_period_are_asked_about(events):
    content = wide("a1,a2,a3,a4,a5", str)
    with pytest.raises(AmbiguousReading, match="layout='wide'"):
        events(content)
    assert events(content, layout="wide") == expected(str, "p{}".format)


def test_numbered_columns_beside_a_time_are_no_periods(read):
    content = "time,event,tag1,tag2,tag3\n1,A,x,y,x\n2,B,y,x,y\n3,A,x,x,x\n"
    assert len(read(content).log) == len(read(content.replace("time", "date")).log) == 3


def test_a_damaged_row_of_periods_is_reported(read):
    with pytest.raises(BadRowsError, match="more than 7 cells"):
        read(wide("t1,t2,t3,t4,t5", "s{}".format) + "p5,south,s1,s1,s1,s1,s1,s2\n")


def test_years_as_headings_are_no_sequence(events):
    states = ["job", "school", "none", "job", "job", "school", "none"] * 5
    rows = "".join(f"{n},{','.join(states[n : n + 4])}\n" for n in range(20))
    assert events("id,2019,2020,2021,2022\n" + rows)[:2] == [
        ("1", "job", "0"),
        ("2", "school", "0"),
    ]


def in_cells(heading, between, beside="u{}"):
    cells = (between.join(f"s{label}" for label in each) for each in SEQUENCES)
    rows = (f'{beside.format(number)},"{cell}",7\n' for number, cell in enumerate(cells, 1))
    return f"id,{heading},count\n" + "".join(rows)


@pytest.mark.parametrize(
    ("heading", "between"),
    [("journey", " > "), ("x", "->"), ("trace", ","), ("x", " => "), ("x", " --> ")],
)
def test_a_sequence_in_each_cell(heading, between, events, write):
    content = in_cells(heading, between)
    assert events(content) == expected("s{}".format, "u{}".format)
    assert events(pd.read_csv(write(content))) == events(content)


def test_sequences_in_dated_rows_are_asked_about(events):
    content = in_cells("journey", " > ", "2026-01-2{}")
    with pytest.raises(AmbiguousReading, match="could be a sequence"):
        events(content)
    assert events(content, layout="wide") == expected("s{}".format, "2026-01-2{}".format)
    assert len(events(content, time="id", event="journey")) == len(SEQUENCES)


def test_a_trail_of_categories_and_a_pages_path_are_labels(read):
    trails = "".join(f"Home > {'AB'[n % 2]} > {'xyz'[n % 3]},u{n % 5}\n" for n in range(30))
    assert len(read("category,user\n" + trails).log) == 30
    assert len(read(in_cells("path", "-")).log) == len(SEQUENCES)


def test_periods_that_pandas_wrote_with_a_point_are_asked_about(events):
    with pytest.raises(AmbiguousReading, match="layout='wide'"):
        events(wide("a1,a2,a3,a4,a5", "{}.0".format))


@pytest.mark.parametrize("between", [" ", "-"])
def test_steps_with_only_a_space_or_a_hyphen_between_are_asked_about(between, events):
    with pytest.raises(AmbiguousReading, match="could be a sequence"):
        events(in_cells("Variant", between))
    assert events(in_cells("Variant", between), layout="wide") == expected(
        "s{}".format, "u{}".format
    )


@pytest.mark.parametrize("kind", [list, tuple])
def test_lists_as_pandas_writes_them(kind, events):
    lists = [kind(f"s{label}" for label in each) for each in [*SEQUENCES, "1"]]
    content = pd.DataFrame({"id": list("12345"), "trace": lists}).to_csv(index=False)
    assert events(content) == [*expected("s{}".format), ("1", "s1", "5")]


def test_a_sequence_beside_an_event_is_a_detail(read):
    rows = in_cells("variant", " > ").replace("id,", "activity,", 1)
    assert len(read(rows).log) == len(SEQUENCES)
    assert len(read("time,event,trace\n1,A,-\n2,B,->\n3,A,-\n").log) == 3


def test_a_funnel_is_a_sequence_if_the_heading_or_the_user_says_so(read):
    rows = "u1,view > add > pay\nu2,view > add\nu3,view\n"
    assert len(read("id,trace\n" + rows).log) == len(read("id,x\n" + rows, layout="wide").log) == 6


def test_a_damaged_row_without_steps_is_reported(read):
    with pytest.raises(BadRowsError, match="row 5: more than 3 cells"):
        read(in_cells("journey", " > ") + "u5,,1,2,3\n")


def test_the_options_that_were_found_give_the_same_sequences(read, write):
    content = in_cells("journey", " > ").replace("count", "score1,score2").replace(",7", ",7,8")
    first = read(content)
    assert load([write(content)], first.options).log.label_names == first.log.label_names
    assert read(content, layout="wide").log.label_names == ("s1", "s2", "s3")


def test_a_wide_table_counts_its_bad_rows_as_the_file_has_them(read):
    rows = [f"p{at}," + ("home,work,work", "work,home,home")[at % 2] for at in range(9)]
    rows[4] += ",home,work"
    skipped = read("\n".join(["id,t1,t2,t3", *rows, ""]), skip_bad_rows=True).skipped
    assert (skipped.count, skipped.total, len(skipped.lines(5))) == (1, 9, 1)
