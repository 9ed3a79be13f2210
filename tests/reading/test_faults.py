"""Small files that each stand for a way in which real ones are misread."""

import json
import shlex
from pathlib import Path

import pytest

from episode_studio.cli import main

FOLDER = Path(__file__).parents[1] / "faults"
CASES = [json.loads(line) for line in (FOLDER / "reading.jsonl").read_text("utf-8").splitlines()]


def observed(key, result):
    if key == "rows":
        return len(result["patterns"])
    if key == "labels":
        return sorted(row["event"] for row in result["labels"])
    return result[key]


@pytest.mark.parametrize("case", CASES, ids=[case["run"].split()[1] for case in CASES])
def test_a_file_is_read_rightly_or_asked_about(case, request, capsys, monkeypatch):
    words = shlex.split(case["run"])
    if words[1].startswith("../data/"):
        words[1] = str(request.getfixturevalue("data") / words[1].removeprefix("../data/"))
    monkeypatch.chdir(FOLDER)
    status = main([*words, "--format", "json"])
    out, err = capsys.readouterr()
    if status == 2 and "may_refuse" in case:
        assert case["may_refuse"] in err
        return
    if status == 2 and "may_ask" in case:
        flags = case["may_ask"].split()
        assert flags[0] in err
        status = main([*words, *flags, "--format", "json"])
        out, err = capsys.readouterr()
    assert status == 0, err
    for key, wanted in case["want"].items():
        got = observed(key, json.loads(out))
        is_range = isinstance(wanted, list) and key != "labels"
        assert wanted[0] <= got <= wanted[1] if is_range else got == wanted, case["fault"]
