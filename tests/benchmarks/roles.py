"""How often logs whose roles are known are read rightly, asked about, or misread.

python -m tests.benchmarks.roles FOLDER [--fit]

Each `*.truth` file in the folder has lines of `file;time;event;case`. There `+` joins columns, `|`
parts answers that are equally right, `-` is no column and `*` is any.

`--fit` first moves the weights in `resources/role_weights.json` so that the right readings get
likelier. The weights stay near those that the file had, and keep their signs. Afterwards run the
tests, and count on other logs than those that were fitted.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.reading.drafts import table_of
from episode_studio.reading.options import ROLES, ReadOptions
from episode_studio.reading.roles.choosing import choose_roles, with_roles_of_format
from episode_studio.reading.roles.evidence import Sample
from episode_studio.reading.roles.points import WEIGHTS
from episode_studio.reading.roles.scoring import Scoring
from episode_studio.resource_files import RESOURCES

STEPS, STEP_SIZE, PULL_BACK = 2000, 0.005, 1.2


def known_logs(folder):
    for listing in sorted(folder.glob("*.truth")):
        for line in listing.read_text(encoding="utf-8").splitlines():
            name, *truth = line.split(";")
            yield name, table_of(folder / name, ReadOptions(), Job(), whole=True), truth


def is_right(reading, truth):
    def accepts(answers, names):
        ways = [set(each.casefold().split("+")) for each in answers.split("|")]
        return {"*"} in ways or ({name.casefold() for name in names} or {"-"}) in ways

    return all(map(accepts, truth, (getattr(reading, role) for role in ROLES)))


def verdict(table, truth):
    try:
        options, question = choose_roles([table], ReadOptions())
    except InputError:
        return "refused"
    if question or not options.event:
        return "asked" if question else "refused"
    return "right" if is_right(options, truth) else "wrong"


def fit(logs):
    """Gradient descent on the log of the chance that each log's right readings have together."""
    names = [(group, name) for group, own in WEIGHTS.items() for name in own]
    examples = []
    for _, table, truth in logs:
        sample = Sample([table.frame], table.has_header, ReadOptions())
        scoring = Scoring(sample, with_roles_of_format(ReadOptions(), table), table)
        readings = list(scoring.ranked())
        clues = [
            {(group, name): own[name] for group, own in scoring.clues_for(each) for name in own}
            for each in readings
        ]
        rows = np.array([[own.get(name, 0) for name in names] for own in clues], np.float64)
        if any(are_right := [is_right(each, truth) for each in readings]):
            examples.append((rows, np.array(are_right)))
    weights = earlier = np.array([WEIGHTS[group][name] for group, name in names])
    for _ in range(STEPS):
        slope = PULL_BACK * (weights - earlier)
        for rows, are_right in examples:
            odds = np.exp(rows @ weights - (rows @ weights).max())
            slope += (odds / odds.sum() - odds * are_right / (odds @ are_right)) @ rows
        weights = weights - STEP_SIZE * slope
        weights *= weights * earlier > 0
    for (group, name), weight in zip(names, weights.tolist(), strict=True):
        WEIGHTS[group][name] = round(weight, 2)
    (RESOURCES / "role_weights.json").write_text(json.dumps(WEIGHTS, indent=2) + "\n")


def main(words):
    if not words:
        sys.exit(__doc__)
    logs = list(known_logs(Path(words[0])))
    if "--fit" in words:
        fit(logs)
    verdicts = {name: verdict(table, truth) for name, table, truth in logs}
    for name, own in verdicts.items():
        if own != "right":
            print(f"{own:<9}{name}")
    print(", ".join(f"{count} {own}" for own, count in Counter(verdicts.values()).most_common()))


if __name__ == "__main__":
    main(sys.argv[1:])
