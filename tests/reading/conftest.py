import pytest

from episode_studio.reading.load import load
from episode_studio.reading.options import ReadOptions


@pytest.fixture
def write(tmp_path):
    def write(content, name="log.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    """Loads text or bytes as a file, or else a path, a frame or a list of such things."""

    def read(content, **options):
        contents = content if isinstance(content, list) else [content]
        sources = [
            write(each, f"log{index or ''}.csv") if isinstance(each, str | bytes) else each
            for index, each in enumerate(contents)
        ]
        for role in {"time", "event", "case", "end_time", "duration", "state", "sheet"} & set(
            options
        ):
            options[role] = (options[role],) if isinstance(options[role], str) else options[role]
        return load(sources, ReadOptions(**options))

    return read


@pytest.fixture
def events(read):
    """The loaded events in the order of their rows, as (time, label) or (time, label, case)."""

    def events(content, **options):
        loaded = read(content, **options)
        log = loaded.log
        order = log.rows.argsort()
        rows = log.describe(order)
        cases = [rows["case"]] if loaded.options[0].case else []
        return list(zip(log.clock.time_texts(log.times[order]), rows["event"], *cases, strict=True))

    return events
