"""Loads seeded, damaged files. Anything but a log or an InputError ends it with a traceback.

python -m tests.reading.fuzzing [FILES [FIRST_SEED]]
"""

import io
import random
import resource
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import xlsxwriter

from episode_studio.errors import InputError
from episode_studio.reading.load import load
from episode_studio.reading.options import ReadOptions

SPMF = [
    b"1 2 -1 3 -1 -2\n3 -1 1 -1 -2\n4 -1 -2\n",
    b"@CONVERTED_FROM_TEXT\n@ITEM=1=apple\n<0> 1 2 -1 <5> 3 -1 -2\n<1> 3 -1 -2\n",
    b"# stream\n1 2|1\n3|2\n1|7\n",
]
OTHERS = [
    b'Title\ntime,event,case\n2026-01-25 10:00:00.5+01:00,"A",x\n25/01/2026 2:00 PM,B,y\n',
    b"Date;Time;Alarm\n13.01.26;10:00;A\n14.01.26;23:59:01,5;B\n",
    b"time   event    machine\n----   -----\n 1,5   Pump on  M 1\n   2   Off      M 2\n",
    b"Jun  9 15:16:01 combo su[1]: a b\nDec 31 15:16:02 combo su[2]: c\n",
    b"Date,Time (UTC+2),ms,AM/PM,event\n2026-01-25 00:00,2:05:01,5,PM,A\n46047,0.5,5.0,AM,B\n",
    b",day,hour,minute,event\n0,1,9,5,A\n1,2,23,59,B\n",
    b"1.5\t3\n2e3\t4\n",
    b'{"id":1,"events":[{"ts":1769349900123,"type":"a"}]}\n{"id":2,"events":[]}\n',
    b'{"columns":["t","e"],"data":[[1,"a"],[2,"b"]]}',
    b'[["time","event"],[1,"a"],[2,{"b":[]}]]',
    b'<log><trace><event><string key="concept:name" value="A"/></event></trace></log>',
    b'<log><global><int key="a b" value="1"/></global><classifier keys="a b"/>'
    b"<trace><event/></trace><trace/></log>",
    b'{"a":[{"t":1,"event":"x"}],"b":[{"t":2,"event":"y"}]}\n{"a":[],"b":[{"t":3}]}\n',
    b"2026-03-14 08:00:00,120 INFO [a b] x.Y: got 5\n\tat x\n"
    b"2026-03-14 08:00:01,120 WARN [c] z: no\n",
    b'::1 - - [14/Mar/2026:08:05:00 +0000] "GET /a/5 HTTP/1.1" 200 5\n' * 2,
    b"a b a c\nb c\nc c a b a\n",
    b"id,t1,t2,t3\nx,a,b,a\ny,b,b,\nz,a,a,b\n",
    b"time,event\n2026-10-25 02:59:50,A\n2026-10-25 02:00:05,B\n2026-10-25 03:00Z,C\n",
    b"time,event\n23:59:50,A\n00:00:05:7,B\n",
]
OPTIONS = [
    *[{}] * 8,
    *({"layout": each} for each in ("lines", "wide", "log")),
    {"time_zone": "Europe/Berlin"},
    {"time_format": "running-days"},
]
PIECES = [
    *b'-1 -2 <5> < | @ITEM= = # " , ; : . [ ] { } null 1e99 00 % * \\ \xff \xc3\xa9 \0'.split(),
    *(b" ", b"\n", b"\r", b"\t", b"9" * 30, b" -1" * 2000, b"\n" * 2000, "٣²".encode()),
]


def workbook_members():
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        for first in (1, 5):
            sheet = book.add_worksheet()
            sheet.write_row("A1", ["case", "time", "event"])
            sheet.merge_range("A2:A3", "x")
            sheet.write_column("B2", [first, 40.5], book.add_format({"num_format": "[h]:mm"}))
            sheet.write_column("C2", ["A", "B"])
    with zipfile.ZipFile(packed) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def damaged_file(draw, book):
    sound = draw.choice(SPMF + OTHERS)
    match draw.randrange(12):
        case 0:
            return damaged(draw, zipped({"a.txt": sound}))
        case 1:
            return zipped({"a.txt": sound, "b.txt": damaged(draw, sound)})
        case 2:
            name = draw.choice([each for each in book if "sheet" in each or "workbook" in each])
            return zipped(book | {name: damaged(draw, book[name])})
    return damaged(draw, sound)


def damaged(draw, sound):
    content = bytearray(sound)
    for _ in range(draw.randint(1, 5)):
        start = draw.randint(0, len(content))
        end = start + draw.choice([0, 0, 0, 1, 3, 20, 1000])
        content[start:end] = draw.choice([b"", content[:start][-20:], *PIECES])
    return bytes(content)


def main(count=600, first_seed=0):
    resource.setrlimit(resource.RLIMIT_DATA, (4 * 2**30, 4 * 2**30))
    loaded, book = 0, workbook_members()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log"
        for seed in range(first_seed, first_seed + count):
            draw, start = random.Random(seed), time.process_time()
            path.write_bytes(damaged_file(draw, book))
            try:
                log = load([path], ReadOptions(skip_bad_rows=True, **draw.choice(OPTIONS))).log
                assert log.times.min() >= 0
                assert log.describe(log.rows.argsort()).height == len(log) > 0
                loaded += 1
            except InputError:
                pass
            except BaseException as error:
                error.add_note(f"seed {seed}: {path.read_bytes()[:300]!r}")
                raise
            assert time.process_time() - start < 5, f"seed {seed} is slow"
    print(loaded)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
