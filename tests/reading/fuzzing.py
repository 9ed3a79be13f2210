"""Loads seeded, damaged files. Anything but a log or an InputError ends it with a traceback.

python -m tests.reading.fuzzing [FILES [FIRST_SEED]]
"""

import random
import resource
import sys
import tempfile
from pathlib import Path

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
]
PIECES = [
    *b'-1 -2 <5> < | @ITEM= = # " , ; : . [ ] { } null 1e99 00 % * \\ \xff \xc3\xa9 \0'.split(),
    *(b" ", b"\n", b"\r", b"\t", b"9" * 30, b" -1" * 2000, b"\n" * 2000, "٣²".encode()),
]


def damaged(seed):
    draw = random.Random(seed)
    content = bytearray(draw.choice(SPMF if seed % 2 else OTHERS))
    for _ in range(draw.randint(1, 5)):
        start = draw.randint(0, len(content))
        end = start + draw.choice([0, 0, 0, 1, 3, 20, 1000])
        content[start:end] = draw.choice([b"", content[:start][-20:], *PIECES])
    return content


def main(count=600, first_seed=0):
    resource.setrlimit(resource.RLIMIT_DATA, (4 * 2**30, 4 * 2**30))
    loaded = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log"
        for seed in range(first_seed, first_seed + count):
            path.write_bytes(damaged(seed))
            try:
                log = load([path], ReadOptions(skip_bad_rows=True)).log
                assert log.times.min() >= 0
                assert log.describe(log.rows.argsort()).height == len(log) > 0
                loaded += 1
            except InputError:
                pass
            except BaseException as error:
                error.add_note(f"seed {seed}: {path.read_bytes()[:300]!r}")
                raise
    print(loaded)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
