import json
import re
import shlex
from dataclasses import dataclass

import pytest

from episode_studio.cli import main


@dataclass
class Ended:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder. Paths come after the line, to need no quotes."""
    monkeypatch.chdir(tmp_path)

    def run(line, *paths):
        command, *words = shlex.split(line)
        status = main([command, *map(str, paths), *words])
        return Ended(status, *capsys.readouterr())

    return run


@pytest.fixture
def example(run, tmp_path):
    assert run("generate -o example.csv").status == 0
    return tmp_path / "example.csv"


@pytest.fixture
def log_file(tmp_path):
    def write(text):
        rows = [f"{time},{label}\n" for label, time in re.findall(r"([A-Z])(\d+)", text)]
        (path := tmp_path / "log.csv").write_text("".join(["time,event\n", *rows]))
        return path

    return write
