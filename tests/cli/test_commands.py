import csv
import errno
import io
import json
import os
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numba
import polars as pl
import pytest

from episode_studio import __version__
from episode_studio.cli import COMMANDS, main
from episode_studio.mining.mine import mine
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Search
from episode_studio.reading.times.interpreting import TIME_FORMATS
from episode_studio.run.project import Project
from episode_studio.saving.project_file import save_project
from tests.logs import log_of

MINE = "mine example.csv -k 20ms --min-fr 20"


def episodes(ended):
    return {"".join(row["events"]): row for row in ended.json["episodes"]}


@pytest.mark.parametrize(
    ("log", "k", "episode", "fr"),
    [
        ("A1 A2 B3 B4", 2, "A B", 2),
        ("A1 A2 A3 A4 A5", 1, "A A", 2),
        ("A1 B2 B4 C7", 3, "A B C", 1),
        ("A1 B2 C3 B5 D8 C9", 4, "A B C D", 0),
        ("A1 B2 C3", 1, "A B C", 1),
        ("A1 B2 C3", 1, "A C", 0),
        ("A1 B1", 1, "A B", 0),
        ("A1 B1", 1, "A B --parallel", 1),
        ("A1 B4 A5 B7 A9 A10 C14 C15", 5, "A B A C", 1),
        ("A1 A2 B4 A5 B6 A8 B9 A11 A13", 5, "A B A", 2),
        ("A1 B2 B4 C6", 2, "A B C --parallel", 0),
        ("A1 C2 B3 B4 D6", 2, "A B C D --parallel", 1),
        ("A1 B2 C3 B11 C12 A13 C21 A22 B23", 1, "A B C --parallel", 3),
        ("A1 B2 C3 B11 C12 A13 C21 A22 B23", 1, "C A --parallel", 2),
        ("B1 A2 B4 A5 B7 C8 C10", 4, "A B C", 2),
        ("B1 A2 B4 A5 B7 C8 C10", 4, "A B C --parallel", 1),
        ("A1 B1", 1, "A B --ties row-order", 1),
        ("A1 A2 B3 B4", 2, "A B --counting non-overlapped", 1),
        ("A1 A2 B3", 2, "A B --counting head --max-span 2", 2),
        ("A1 B2 A5 B7", 2, "'A -> B' --min-gap 1", 1),
    ],
)
def test_the_traps_through_count(run, log_file, log, k, episode, fr):
    counted = run(f"count -k {k} --format json --episode {episode}", log_file(log)).json
    assert counted["fr"] == len(counted["occurrences"]) == fr


def test_count_gives_the_numbers_of_data_rows(run, log_file):
    path = log_file("B4 A1 B3 A2")
    assert run("count -k 2 --episode A B --format json", path).json["occurrences"] == [
        [2, 3],
        [4, 1],
    ]
    assert run("count -k 2 --episode A B", path).out.startswith("A → B: fr = 2\n")
    table = pl.read_csv(io.StringIO(run("count -k 2 --episode A B --format csv", path).out))
    assert table["row"].to_list() == [2, 3, 4, 1]


@pytest.mark.parametrize("episode", ["A b", "'A -> b'", "'A b'", "b", "A b --parallel"])
def test_a_label_that_the_log_lacks_counts_zero_with_a_notice(run, log_file, episode):
    ended = run(f"count -k 2 --episode {episode} --format json", log_file("A1 B2"))
    assert (ended.json["fr"], ended.json["occurrences"]) == (0, [])
    assert "The log has no event 'b'. Did you mean 'B'?" in ended.err
    assert run(f"count log.csv -k 2 --episode {episode}").out.endswith("fr = 0\n")


def test_files_may_come_after_a_list(run, log_file):
    log_file("A1 A2 B3 B4")
    assert run("count --format json -k 2 --episode A B log.csv").json["fr"] == 2
    swept = run("sweep --format json --min-fr 1 -k 1 2 log.csv").json["sweep"]
    assert [row["k"] for row in swept] == ["1", "2"]


def test_a_format_may_repeat_the_extension(run, example, tmp_path):
    assert run("info example.csv --format json --output info.json").status == 0
    assert json.loads((tmp_path / "info.json").read_bytes())["types"] == 14


def test_a_file_that_is_named_twice_gets_a_notice(run, example):
    assert "more than once" in run("info example.csv ./example.csv").err


@pytest.mark.parametrize("line", ["mine", "sequences", "info", "sweep", "count --episode L"])
@pytest.mark.parametrize("reset", ["", "--reset"])
def test_no_command_overwrites_the_source_of_a_project(run, example, line, reset):
    assert run("mine example.csv -k 20ms --min-fr 50 -o work.episodes").status == 0
    before = example.read_bytes()
    ended = run(f"{line} {reset} -o example.csv", "work.episodes")
    assert ended.status == 2 and "input files" in ended.err and example.read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("suffix", [".html", ".xlsx", ".episodes"])
def test_the_name_of_a_file_need_not_be_text(run, log_file, monkeypatch, suffix):
    monkeypatch.setattr("sys.stderr", io.StringIO())  # the real one escapes what it cannot encode
    log_file("A1 B2").rename(name := os.fsdecode(b"caf\xe9.csv"))
    assert run(f"mine -k 1 --min-fr 1 -o out{suffix}", name).status == 0


def test_a_renamed_project_is_known_by_its_content(run, example, tmp_path):
    run("mine example.csv -k 20ms --min-fr 50 -o work.episodes")
    expected = run("mine work.episodes --format json").json
    (tmp_path / "work.episodes").rename(tmp_path / "work.zip")
    assert run("mine work.zip --format json").json == expected


def test_flags_take_the_place_of_saved_settings_that_they_exclude(run, example):
    plain = "-k 20ms --min-fr 50 --format json"
    expected = run(f"mine example.csv {plain}").json
    run("mine example.csv --counting head --max-span 30ms --top 5 -o head.episodes")
    assert run(f"mine head.episodes --counting non-redundant {plain}").json == expected
    run("sequences example.csv --min-sup 1 --max-size 1 -o cases.episodes")
    assert "patterns" in run("mine cases.episodes --format json").json
    assert run(f"mine cases.episodes {plain}").json == expected


def test_a_clash_with_a_saved_setting_says_how_to_drop_it(run, example):
    run("mine example.csv -k 20ms --min-fr 50 --min-conf 0.9 -o work.episodes")
    assert "--reset" in run("mine work.episodes --parallel").err
    assert "--reset" not in run("mine work.episodes -k soon").err


def test_the_help_and_the_manual_name_every_time_format(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text("utf-8")
    text = run("info --help").out
    assert all(name in text and f"`{name}`" in manual for name in TIME_FORMATS)


def test_a_label_may_start_with_a_dash(run, tmp_path):
    (path := tmp_path / "log.csv").write_text("time,event\n1,-x\n2,--\n3,-5\n")
    line = "count -k 1 --format json --episode=-x --episode=-- --episode -5"
    assert run(line, path).json["occurrences"] == [[1, 2, 3]]


def test_the_readable_table(run, log_file):
    ended = run("mine -k 1 --min-fr 2", log_file("A1 B2 A5 B6 A9"))
    assert ended.out.splitlines() == [
        "size  fr   conf    coh  conf_b  episode",
        "────  ──  ─────  ─────  ──────  ───────",
        "   1   3      –      –       –  A",
        "   1   2      –      –       –  B",
        "   2   2  0.667  1.000   1.000  A → B",
    ]
    assert "3 episodes." in ended.err


def test_the_papers_thresholds_find_the_planted_chains(run, example):
    line = f"{MINE} --min-conf 0.8 --min-coh 0.8 --min-conf-b 0.5 --maximal --format json"
    assert {"LMN", "EFGH"} <= episodes(run(line)).keys()


def test_each_filter_means_what_it_says(run, example):
    every = episodes(run(f"{MINE} --format json"))
    long = {name: row for name, row in every.items() if len(name) > 1}
    for flags, wanted in {
        "--min-conf .9 --min-coh .9": [
            n for n, r in long.items() if min(r["conf"], r["coh"]) >= 0.9
        ],
        "--min-conf .9 --min-coh .9 --any": [
            n for n, r in long.items() if max(r["conf"], r["coh"]) >= 0.9
        ],
        "--where 'size = 3 and fr > 30'": [
            n for n, r in long.items() if len(n) == 3 and r["fr"] > 30
        ],
        "--max-size 2": [n for n in every if len(n) <= 2],
        "--min-size 3 --threads 1": [n for n in every if len(n) >= 3],
        "--starts-with E --ends-with H": [n for n in every if n[0] == "E" and n[-1] == "H"],
        "--no-repeats": [n for n in every if len(set(n)) == len(n)],
        "--show-contains F --show-min-size 2": [n for n in long if "F" in n],
    }.items():
        assert wanted and episodes(run(f"{MINE} {flags} --format json")) == {
            n: every[n] for n in wanted
        }


def test_top_takes_the_place_of_a_threshold(run, example):
    every = episodes(run(f"{MINE} --min-size 2 --format json"))
    last = sorted((row["fr"] for row in every.values()), reverse=True)[4]
    top = episodes(run("mine example.csv -k 20ms --top 5 --min-size 2 --format json"))
    assert top == {name: row for name, row in every.items() if row["fr"] >= last}


def test_chance(run, example):
    tested = episodes(run(f"{MINE} --chance --seed 1 --format json"))
    significant = episodes(run(f"{MINE} --significant --seed 1 --format json"))
    assert {"LMN", "EFGH"} <= significant.keys() < tested.keys()
    assert tested["LMN"]["lift"] > 1 and tested["LMN"]["p"] <= 0.05
    assert episodes(run(f"{MINE} --where 'p <= 0.05' --seed 1 --format json")) == significant


def test_settings_are_suggested_and_said_on_standard_error(run, example):
    ended = run("mine example.csv --format json")
    assert {"LMN", "EFGH"} <= episodes(ended).keys()
    assert ended.json["notices"][0] in ended.err


def test_rules(run, log_file):
    ended = run(
        "mine -k 1 --min-fr 1 --rules --min-conf 0.6 --format json", log_file("A1 B2 C3 A9")
    )
    assert ended.json["rules"] == [
        {"pre": ["B"], "post": ["C"], "fr": 1, "conf": 1.0, "delay": 1.0},
        {"pre": ["A", "B"], "post": ["C"], "fr": 1, "conf": 1.0, "delay": 1.0},
    ]


def test_sequences(run, tmp_path):
    (path := tmp_path / "db.txt").write_text("1 2 -1 3 -1 -2\n1 2 -1 3 -1 -2\n1 -1 -2\n")
    rows = run("sequences --min-sup 50% --closed --format json", path).json["patterns"]
    assert [(row["itemsets"], row["sup"]) for row in rows] == [
        ([["1"]], 3),
        ([["1", "2"], ["3"]], 2),
    ]
    line = "sequences --min-sup 2 --maximal --rules --min-conf 1 --format json"
    assert run(line, path).json["rules"] == [
        {"pre": [["1", "2"]], "post": [["3"]], "sup": 2, "conf": 1.0, "lift": 1.5, "delay": 1.0}
    ]


def test_sweep_counts_what_mine_finds(run, example):
    rows = run("sweep example.csv -k 10ms 20ms --min-fr 20 --format json").json["sweep"]
    assert [row["k"] for row in rows] == ["10ms", "20ms"]
    assert rows[1]["frequent"] == len(episodes(run(f"{MINE} --format json")))
    assert rows[1]["conf"] == len(episodes(run(f"{MINE} --min-conf 0.8 --maximal --format json")))
    assert len(run("sweep example.csv").out.splitlines()) > 4


def test_info(run, log_file):
    path = log_file("A1 B2 B4")
    facts = run("info --format json --leave-out A", path).json
    assert facts.items() >= {"events": 2, "types": 1, "cases": 1, "first": "2"}.items()
    assert run("info", path).out.splitlines()[-2:] == ["    2  B", "    1  A"]


def test_generate(run, example):
    assert run("generate").out == example.read_text() != run("generate --seed 1").out
    line = "generate --rates X=10 --chain X Y --reliability 1 --length 20 --shortest-delay 0.01"
    table = pl.read_csv(io.StringIO(run(f"{line} --longest-delay 0.01").out))
    xs, ys = (table.filter(event=label)["time_s"].head(100) for label in "XY")
    assert table.columns == ["time_s", "event"]
    assert (ys - xs).to_list() == pytest.approx([0.01] * 100, abs=2e-6)
    for name in ("log.json", "log.parquet"):
        run(f"generate -o {name}")
        assert run(f"info {name} --format json").json == run("info example.csv --format json").json
    assert ",Q\n" in run("generate --chain P Q").out


def test_a_result_cut_short_has_status_3(run, example):
    ended = run(f"{MINE} --limit 30 --maximal --format json")
    assert ended.status == 3 and '"complete": false' in ended.out
    assert "among those found" in ended.err
    assert run(f"{MINE} --max-size 2").status == 0
    assert run("sweep example.csv -k 20ms --min-fr 20 --limit 30").status == 3


def test_a_project_repeats_its_run_after_the_source_is_gone(run, example):
    line = f"{MINE} --leave-out A --rules --min-conf 0.8"
    rules = run(f"{line} --format json").json["rules"]
    assert run(f"{line} -o work.episodes").out == ""
    example.unlink()
    assert run("mine work.episodes --format json").json["rules"] == rules
    assert len(run("mine work.episodes --min-conf 0.5 --format json").json["rules"]) > len(rules)
    assert run("info work.episodes --format json").json["types"] == 13
    assert run("info work.episodes --reset --format json").json["types"] == 14
    episode = " ".join(rules[0]["pre"] + rules[0]["post"])
    assert (
        run(f"count work.episodes --episode {episode} --format json").json["fr"] == rules[0]["fr"]
    )
    assert "input" in run("mine work.episodes -o work.episodes").err
    assert "no reading options" in run("mine work.episodes --time t").err


def test_starred_patterns_are_listed_with_true_counts(run, tmp_path):
    rare = Pattern.of("serial", "BA")
    project = Project(log_of("A1 B2 A3 B4"), search=Search(k="1", min_fr=2))
    save_project(project, tmp_path / "plain.episodes")
    save_project(
        replace(project, marks=Marks(frozenset({rare}), {rare: "odd"})), tmp_path / "work.episodes"
    )
    shown = run("mine work.episodes --starred").out.splitlines()
    assert [" ".join(line.split()) for line in shown[2:]] == ["2 1 0.500 0.500 0.500 ★ B → A — odd"]
    assert "No pattern is starred" in run("mine plain.episodes --starred").err


def test_filters_that_leave_nothing_are_named(run, example):
    ended = run(f"{MINE} --min-coh 1 --show-min-size 9")
    assert (ended.status, ended.out) == (0, "")
    assert "nothing passes" in ended.err and "--show-min-size" in ended.err
    assert (
        ended.err.splitlines()[-1]
        in run(f"{MINE} --min-coh 1 --show-min-size 9 --format json").json["notices"]
    )


def test_files_and_standard_output_hold_the_same(run, example, tmp_path):
    for flags in ("", "--occurrences"):
        run(f"{MINE} {flags} -o out.csv")
        written = (tmp_path / "out.csv").read_text(encoding="utf-8-sig")
        assert written == run(f"{MINE} {flags} --format csv").out
    assert (
        len(run(f"{MINE} --occurrences").out.splitlines())
        == len(list(csv.reader(io.StringIO(written)))) + 1
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("mine none.csv", "none.csv"),
        ("mine", "FILE"),
        ("mine example.csv -k soon", "soon"),
        ("mine example.csv --starts-with -x", "--flag=VALUE"),
        ("mine example.csv -k=-5s", "not negative"),
        ("mine example.csv --min-fr 2.5", "--min-fr must be a whole number"),
        ("mine example.csv --min-fr 1e99999999", "--min-fr must be a whole number"),
        ("mine example.csv --min-fr 0", "min_fr"),
        ("mine example.csv --minfr 3", "Did you mean --min-fr?"),
        ("mine example.csv --min-conf 80", "from 0 to 1"),
        ("mine example.csv --min-conf nan", "--min-conf must be a number"),
        ("mine example.csv --parallel --rules", "--parallel cannot be used with --rules"),
        ("mine example.csv --parallel --min-coh 0", "--parallel cannot be used with --min-coh"),
        ("mine example.csv --parallel --significant", "--significant"),
        ("mine example.csv --parallel --min-gap 1ms", "Parallel"),
        ("mine example.csv --parallel --counting non-overlapped", "Parallel"),
        ("mine example.csv --counting other", "non-redundant or non-overlapped or head"),
        ("mine example.csv --counting non-overlapped --min-coh 0.5", "no coh"),
        ("mine example.csv --where '__import__(1)'", "condition"),
        ("mine example.csv --rules --show-min-size 3", "not of rules"),
        ("mine example.csv --rename A", "OLD=NEW"),
        ("mine example.csv --for other.csv --event 2", "not one of the files"),
        ("mine example.csv -o example.csv", "input"),
        ("mine example.csv -o out.doc", "end its name"),
        ("mine example.csv -o none/out.csv", "folder"),
        ("mine example.csv -o out.csv --format json", "does not fit"),
        ("mine example.csv work.episodes", "cannot be merged"),
        ("count example.csv -k 1", "--episode"),
        ("count example.csv -k soon --episode A Z", "soon"),
        ("count -k 1 --episode A B", "FILE"),
        ("mine example.csv --min-sup 3", "an option of: sequences"),
        ("count example.csv -k 1 --episode A \udcff", "not valid text"),
        ("generate --chain A", "two labels"),
        ("sequences example.csv --min-sup 200%", "min_sup"),
        ("sweep example.csv -k 1,2", "spaces"),
        ("info example.csv -o out.html", "end its name"),
        ("generate --rates A", "A=6"),
        ("generate --chain A B A", "loop"),
        ("mien example.csv", "Did you mean episode-studio mine?"),
        ("--min-fr 3", "needs a command"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(run, example, monkeypatch, line, cause):
    monkeypatch.setattr("episode_studio.mining.mine.mine", None)  # refused before any mining
    ended = run(line)
    assert (ended.status, ended.out, ended.err.count("Error: ")) == (2, "", 1)
    assert cause in ended.err.splitlines()[-1]


def test_labels_cannot_send_control_codes_to_a_terminal(run, tmp_path, monkeypatch):
    label = "\x1b]0;x\x07\x9b2J\u202e\nend"
    pl.DataFrame({"time": [1], "event": [label]}).write_parquet(path := tmp_path / "log.parquet")
    monkeypatch.setattr(sys.stdout.buffer, "isatty", lambda: True)
    for line in ("info", "mine -k 1 --min-fr 1", "info --format csv", "info --format json"):
        shown = run(line, path).out
        assert "\\u001b]0;x" in shown and shown.replace("\n", "").isprintable()
    assert "\x1b" not in run("info", tmp_path / "\x1b[2J.csv").err


def test_a_terminal_gets_a_screenful_and_is_told_so(run, example, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    ended = run(MINE)
    assert len(ended.out.splitlines()) == 52 and "first 50 rows" in ended.err


def test_a_run_that_compiles_says_so_once(run, example, monkeypatch):
    def mine_after_compiling(*arguments, **keywords):
        assert numba.njit(lambda: 1)() + numba.njit(lambda: 2)() == 3
        return mine(*arguments, **keywords)

    run(MINE)
    assert "Compiling" not in run(MINE).err
    monkeypatch.setattr("episode_studio.mining.mine.mine", mine_after_compiling)
    assert run(MINE).err.count("Compiling") == 1


def test_help_and_version(run):
    assert run("--version").out == f"episode-studio {__version__}\n"
    for command in COMMANDS:
        assert command in run("--help").out
        ended = run(f"{command} --help")
        assert ended.status == 0 and ended.out.startswith(f"usage: episode-studio {command}")
        assert ended.out.isascii()  # argparse writes in the console's encoding, whatever that is


def test_notices_never_stray_into_the_output_when_standard_error_is_closed(
    run, example, monkeypatch
):
    monkeypatch.setattr(sys, "stderr", None)
    assert run("info example.csv --format json").json["types"] == 14
    sys.stderr.close()


def test_files_without_a_command_open_the_window(run, example, monkeypatch):
    window = SimpleNamespace(run=lambda paths: 7 if paths == ["example.csv"] else 1)
    monkeypatch.setitem(sys.modules, "episode_studio.gui.app", window)
    assert run("example.csv").status == 7


def test_wildcards_are_expanded_as_a_shell_would(run, tmp_path):
    for name, time in (("a[1].csv", 1), ("a[2].csv", 5)):
        (tmp_path / name).write_text(f"time,event\n{time},A\n{time + 1},B\n")
    assert run("info a[?].csv --no-case --format json").json["events"] == 4
    assert run("info a[1].csv --format json").json["events"] == 2
    assert "b*.csv" in run("info b*.csv").err


def test_a_pipe_that_closes_as_on_windows_ends_it_quietly(capsys, monkeypatch):
    def refuse(_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys.stdout.buffer, "write", refuse)
    monkeypatch.setattr("episode_studio.cli.discard", lambda _: None)
    status = main(["generate"])
    monkeypatch.undo()
    assert status == 141
