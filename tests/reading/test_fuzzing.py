import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_damaged_files_load_or_are_refused_within_caps_on_time_and_memory():
    run = subprocess.run(
        [sys.executable, "-m", "tests.reading.fuzzing", "600"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert run.returncode == 0, run.stderr
    assert 200 < int(run.stdout) < 600
