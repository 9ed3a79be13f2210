import os
import subprocess
import sys
from pathlib import Path

import pytest

from episode_studio.run.warmup import compile_kernels

SCRIPT = """
from episode_studio.compiling import kernel

@kernel
def double(number):
    return 2 * number

print(double(21), sum(double.stats.cache_hits.values()))
"""


@pytest.fixture
def run(tmp_path):
    (script := tmp_path / "doubling.py").write_text(SCRIPT)
    folders = {"NUMBA_CACHE_DIR": tmp_path / "cache", "PYTHONPATH": Path(__file__).parents[1]}
    environment = os.environ | {name: str(folder) for name, folder in folders.items()}
    return lambda: subprocess.check_output([sys.executable, script], env=environment).split()


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_an_emptied_cache_is_filled_again(run, tmp_path, suffix):
    assert run() == [b"42", b"0"]
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(b"")
    assert [run(), run()] == [[b"42", b"0"], [b"42", b"1"]]


def test_a_cache_that_cannot_be_written_is_done_without(run, tmp_path):
    run()
    (path,) = tmp_path.rglob("*.nbi")
    path.unlink()
    path.mkdir()  # unlike a mode, this stops the administrator too
    assert run() == [b"42", b"0"]


def test_every_stored_kernel_runs_without_setting_up_the_compiler():
    """A kernel that calls `np.searchsorted` or `sum` would bring its slowest part back."""
    compile_kernels()
    script = (
        "import sys; from episode_studio.run.warmup import compile_kernels; compile_kernels(); "
        "print('numba.np.arraymath' in sys.modules)"
    )
    said = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[1])
    assert said.split() == [b"False"]
