"""Opens seeded mutations of a project under caps: python -m tests.saving.fuzzing FOLDER ROUNDS."""

import io
import json
import random
import resource
import sys
import zipfile
from pathlib import Path

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.saving.project_file import open_project, save_project

VALUES = [None, True, 0, -1, 3, 18, 2**31, 2**63, 10**37, 1.5, float("nan"), "", "d", [], {}, [[]]]
CELLS = [None, -1, 0, 1, 2, 5, 2**31 - 1, -(2**31)]


def with_bytes_changed(content, rng):
    start = rng.randrange(len(content))
    end = start + rng.choice([1, 1, 1, 4, 100])
    return (
        content[:start] + rng.randbytes(rng.choice([0, end - start, end - start])) + content[end:]
    )


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def with_a_value_changed(content, rng):
    document = json.loads(content)
    owner, key = rng.choice(list(places(document)))
    if rng.random() < 0.2:
        del owner[key]
    else:
        owner[key] = rng.choice(VALUES)
    return json.dumps(document)


def with_a_cell_changed(content, rng):
    table = pl.read_parquet(content)
    column = table[rng.choice(table.columns)]
    cell = pl.Series([rng.choice(CELLS)], dtype=pl.Int64).cast(column.dtype)
    table = table.with_columns(column.scatter(rng.randrange(table.height), cell))
    table.head(rng.choice([1, 9, 9, 9])).write_parquet(changed := io.BytesIO())
    return changed.getvalue()


def mutation(original, rng):
    if rng.random() < 0.4:
        return with_bytes_changed(original, rng)
    with zipfile.ZipFile(io.BytesIO(original)) as source:
        members = {name: source.read(name) for name in source.namelist()}
    name = rng.choice([*members, *["project.json"] * 4])
    change = with_a_value_changed if name.endswith(".json") else with_a_cell_changed
    members[name] = rng.choice([change, change, with_bytes_changed])(members[name], rng)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def use(project, folder):
    """What opens must be safe to index with, to show and to save again."""
    log = project.log
    order = []
    for case, (start, end) in enumerate(zip(log.case_starts, log.case_starts[1:], strict=False)):
        assert start < end
        order += [(case, log.times[event]) for event in range(start, end)]
    assert order == sorted(order) and len(order) == len(log)
    assert set(log.labels) == set(range(len(log.label_names)))
    assert log.describe(np.arange(len(log))).height == log.source.cells(log.rows).height
    log.clock.time_texts(log.times)
    save_project(project, folder / "again.episodes", since=None)


def main(folder, rounds):
    resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
    resource.setrlimit(resource.RLIMIT_CPU, (rounds // 20, rounds // 20))
    originals = [each.read_bytes() for each in sorted(Path(__file__).parent.glob("*.episodes"))]
    path, opened = folder / "fuzzed.episodes", 0
    for seed in range(rounds):
        path.write_bytes(mutation(originals[seed % len(originals)], random.Random(seed)))
        try:
            project = open_project(path)
        except InputError:
            continue
        use(project, folder)
        opened += 1
    print(opened, rounds - opened)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
