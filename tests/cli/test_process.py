"""What only a real process shows: imports, signals, pipes and terminals."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

PROGRAM = [sys.executable, "-m", "episode_studio"]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and terminals")


def start(line, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen([*PROGRAM, *line.split()], env=ENVIRONMENT, **streams)


def modules_after(statements):
    script = f"import sys\n{statements}\nprint(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], env=ENVIRONMENT, text=True)
    return {name.split(".")[0] for name in output.splitlines()[-1].split()}


def test_the_package_imports_nothing_heavy():
    assert not {"numba", "numpy", "polars"} & modules_after("import episode_studio.cli")


def test_mining_and_a_report_import_no_qt(example):
    line = ["mine", "example.csv", "-k", "20ms", "--min-fr", "50", "-o", "report.html"]
    modules = modules_after(f"from episode_studio.cli import main; assert main({line}) == 0")
    assert "numba" in modules and not {"PySide6", "pyqtgraph"} & modules


@posix_only
def test_a_closed_pipe_ends_it_quietly(example):
    with start("mine example.csv -k 40ms --min-fr 20 --occurrences --format csv") as process:
        assert process.stdout.readline().startswith(b"pattern,")
        process.stdout.close()
        assert process.wait(60) == 141
        assert b"rror" not in process.stderr.read()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_behind_standard_output_gets_a_message():
    with Path("/dev/full").open("wb") as full, start("generate", stdout=full) as process:
        assert (
            process.stderr.read() == b"Error: Cannot write the output: No space left on device.\n"
        )
        assert process.wait(60) == 2


@posix_only
def test_a_terminal_shows_progress_and_ctrl_c_leaves_no_file(example):
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    with start("mine example.csv -k 50ms --min-fr 20 -o slow.xlsx", stderr=theirs) as process:
        os.close(theirs)
        seen = b""
        while not re.search(rb"Filling the sheet \w+ +\d+%", seen):
            seen += os.read(ours, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    with suppress(OSError):  # how Linux says that the other end has closed
        while more := os.read(ours, 1000):
            seen += more
    os.close(ours)
    assert b"Stopped." in seen and b"Traceback" not in seen
    assert list(example.parent.iterdir()) == [example]
