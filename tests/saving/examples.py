"""A project with every field set, and texts that other programs like to misread."""

from dataclasses import replace

import numpy as np
import polars as pl

from episode_studio.events.clock import Clock
from episode_studio.events.ordering import build_log
from episode_studio.events.preparing import Preparation
from episode_studio.events.source import Source, SourceFile
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Heading, Quality, Search, Shape
from episode_studio.reading.options import ReadOptions
from episode_studio.run.project import Project

AWKWARD = (
    "=SUM(A1)",
    "+1+1",
    "-x",
    "--",
    "@cmd",
    "'quoted",
    "<b>x</b>",
    "<r><t>x</t></r>",
    "</style><script>alert(1)</script>",
    "a,b",
    "x → y",
    "it's; ls",
    '$(ls) `ls` "q"',
    "a\\=b\\",
    "tab\there",
    "two\nlines",
    "\x1b[2Jred",
    "007",
    "NA",
    "http://example.invalid",
    "温度",
)


def project_of_format_1():
    """What version-1.episodes holds."""
    alarms = pl.DataFrame(
        {
            "day": ["2026-01-31", "2026-01-31", "never", "2026-01-31"],
            "hour": ["00:00:02.5", "00:00:00", None, "00:00:02.5"],
            "alarm": ["=SUM(A1)", "x → y", "skipped", "007"],
            "machine": ["NA", "NA", "NA", "NA"],
        }
    )
    faults = pl.DataFrame({"fault": ["007"], "machine": ["m2"], "cost": [1.5]})
    log = build_log(
        np.array([25, 0, 25, 70]),
        pl.Series(["=SUM(A1)", "x → y", "007", "007"]),
        pl.Series(["NA", "NA", "NA", "m2"]),
        rows=np.array([0, 1, 3, 4], np.int32),
        clock=Clock(decimals=1, origin=17698176000, unit="s", is_date=True),
        ties="row-order",
        source=Source(
            (SourceFile("alarms.csv", alarms, ("day", "hour")), SourceFile("faults.xlsx", faults))
        ),
    )
    serial = Pattern.of("serial", ["x → y", "007"])
    reading = ReadOptions(
        time=("day", "hour"),
        event=("alarm",),
        case=("machine",),
        time_format="year-first",
        time_unit="s",
        ties="row-order",
        encoding="cp1252",
        delimiter=";",
        header_row=2,
        skip_bad_rows=True,
        no_end=True,
        no_state=True,
    )
    return Project(
        log,
        paths=("/logs/alarms.csv", "/logs/faults.xlsx"),
        read_options=(
            reading,
            ReadOptions(
                sheet=("2026",),
                no_time=True,
                no_case=True,
                no_end=True,
                no_state=True,
                ties="simultaneous",
            ),
        ),
        preparation=Preparation(
            keep_rows=(("machine", "NA"),),
            leave_out=("007",),
            start="2026-01-31",
            end="2026-02-01 12:00",
            cases=("NA",),
            rename=(("x → y", "z"),),
            collapse="1s",
        ),
        search=Search(
            kind="parallel",
            k="2.5s",
            min_fr=1,
            min_sup="5%",
            max_size=4,
            counting="head",
            min_gap="0.1",
            max_span="1min",
            top=7,
            min_size=2,
            starts_with="z",
            ends_with="007",
            no_repeats=True,
            chance=True,
            seed=3,
            limit=1000,
            threads=1,
        ),
        quality=Quality(0.55, 0.8, 0.5, True, "size > 1", True, True, True),
        marks=Marks(
            frozenset({serial, Pattern.of("parallel", ["007", "007"])}),
            {serial: "Check\nthis: 温度", Pattern("sequences", (("007", "z"), ("z",))): "<b>"},
        ),
        analyses={"episodes": {}},
        view={"timeline": {"start": 2**62 + 1, "pinned": ["007"]}, "tab": None},
        shape=Shape(2, 3, ("z",), "z", "007", True),
        rules=True,
    )


def full_project():
    """What version-2.episodes holds."""
    old = project_of_format_1()
    motif = Pattern("motif", (("007", "z"), ("=SUM(A1)",)))
    return replace(
        old,
        log=replace(old.log, ends=old.log.times + np.arange(4), empty_cases=2),
        stamps=("120 1769817600000000000", ""),
        notices=("alarms.csv: skipped 1 row.",),
        preparation=replace(
            old.preparation,
            ends_as_events=True,
            split_at="1h",
            keep_cases_with=("z",),
            leave_out_cases_with=("007 -> z",),
            pattern_gap="1min",
            residue=True,
        ),
        analyses={"sweep": {"k": ["1s", "2s"]}, "rules": {"sort": "fr:asc", "starred": True}},
        marks=Marks(old.marks.stars | {motif}, old.marks.notes, {motif: "The trip"}),
        heading=Heading("January", "Fix <the> pump."),
        view={"tab": "rules"},
    )
