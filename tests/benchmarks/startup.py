"""Whole processes on a small log, with and without compiled code on disk.

python -m tests.benchmarks.startup
"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.clock import best_of

PROGRAM = ["-m", "episode_studio"]
SCRIPT = "import episode_studio as es; es.mine('example.csv', k='20ms', min_fr=20).to_frame()"
WITHOUT_KERNELS = {
    "import episode_studio": ["-c", "import episode_studio"],
    **{line: PROGRAM + line.split() for line in ("--version", "mine --help", "info example.csv")},
}
WITH_KERNELS = {
    "es.mine(...) in a script": ["-c", SCRIPT],
    **{
        line: PROGRAM + line.split()
        for line in (
            "mine example.csv -k 20ms --min-fr 20",
            "mine example.csv --significant --maximal -o report.html",
            "count example.csv -k 20ms --episode L M N",
            "sequences example.csv --min-sup 1 --max-size 2 --rules",
        )
    },
}


def process(arguments, folder, cache):
    places = {"NUMBA_CACHE_DIR": str(cache), "PYTHONPATH": str(Path(__file__).parents[2])}
    line = [sys.executable, *arguments]
    subprocess.run(line, cwd=folder, env=os.environ | places, check=True, capture_output=True)


def main(folder):
    process([*PROGRAM, "generate", "-o", "example.csv"], folder, folder)
    print(f"{'':<58}{'first run':>10}{'warm':>9}")
    for index, (name, arguments) in enumerate((WITHOUT_KERNELS | WITH_KERNELS).items()):
        run = partial(process, arguments, folder, folder / f"cache-{index}")
        print(f"{name:<58}{best_of(1, run)[0]:8.2f} s{best_of(3, run)[0]:7.2f} s", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        main(Path(name))
