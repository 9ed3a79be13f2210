"""Runs the ```python and ```console examples of the manual, a page at a time, in a new folder."""

import re
import shlex
from itertools import takewhile
from pathlib import Path
from textwrap import dedent

import pytest

from episode_studio.analyses import ANALYSES
from episode_studio.cli import COMMANDS, main
from episode_studio.events.preparing import PREPARING
from episode_studio.model.catalogue import GENERATING
from episode_studio.reading.flags import READING
from episode_studio.run.settings import groups_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^ *```(python|console)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def commands_in(block):
    """The arguments of each `episode-studio` line that does not open the window.

    Where lines have a `$`, the others are output. Installing, testing and benchmarks are skipped.
    """
    lines = block.replace("\\\n", " ").splitlines()
    prompted = [line[2:] for line in lines if line.startswith("$ ")]
    for line in prompted or lines:
        if line.startswith("episode-studio "):
            _, *words = shlex.split(line, comments=True)
            words = list(takewhile(lambda word: word not in ("|", ">", "&&"), words))
            if words and words[0] in (*COMMANDS, "--version", "--help"):
                yield words


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["generate", "-o", "example.csv"]) == 0
    names = {}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(dedent(block), page.name, "exec"), names)
            continue
        for words in commands_in(dedent(block)):
            assert main(words) == 0, (words, capsys.readouterr().err)


def test_only_commands_are_picked_from_a_console_block():
    block = (
        "$ pip install .\n$ episode-studio a.csv\n$ episode-studio info 'a b' \\\n -o c | less\nout"
    )
    assert list(commands_in(block)) == [["info", "a b", "-o", "c"]]


def test_every_option_is_in_the_manual():
    manual = (ROOT / "docs/command-line.md").read_text("utf-8")
    groups = [READING, PREPARING, GENERATING, *(g for name in ANALYSES for g in groups_of(name))]
    flags = {option.flag for group in groups for option in group.options}
    assert flags - set(re.findall(r"-[-a-z]+", manual)) == set()
