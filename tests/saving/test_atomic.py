import errno
import os
import signal
import stat
import subprocess
import sys

import pytest

from episode_studio.errors import Cancelled, InputError
from episode_studio.run.project import Project
from episode_studio.saving.atomic import atomic_path, check_writable, remove_unfinished
from episode_studio.saving.project_file import open_project, save_project
from tests.logs import log_of

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals or permissions")


def write(path, text, inputs=()):
    with atomic_path(path, inputs) as temporary:
        temporary.write_text(text)


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "work.csv"
    path.write_text("old")
    return path


def test_the_old_file_stays_until_the_new_one_is_whole(old):
    with atomic_path(old) as temporary:
        temporary.write_text("new")
        assert (old.read_text(), temporary.suffix) == ("old", ".csv")
    assert old.read_text() == "new"
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), InputError), (Cancelled(), Cancelled)],
)
def test_a_fault_in_mid_write_leaves_only_the_old_file(old, fault, raised):
    with pytest.raises(raised), atomic_path(old) as temporary:
        temporary.write_text("half")
        raise fault
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


def test_a_write_that_is_abandoned_leaves_only_the_old_file(old):
    with pytest.raises(InputError), atomic_path(old):
        remove_unfinished()
        assert list(old.parent.iterdir()) == [old]
    assert old.read_text() == "old"


def test_a_disk_that_fails_only_when_flushed_is_noticed(old, monkeypatch):
    def fail(_):
        raise OSError(errno.EDQUOT, "Disk quota exceeded")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match=r"work\.csv: Disk quota exceeded"):
        write(old, "new")
    assert old.read_text() == "old"


def test_an_input_is_never_overwritten_under_any_name(old, tmp_path):
    (tmp_path / "folder").mkdir()
    os.link(old, tmp_path / "link.csv")
    for name in (old, tmp_path / "folder" / ".." / old.name, tmp_path / "link.csv"):
        with pytest.raises(InputError, match="one of the input files"):
            write(name, "new", [tmp_path / "gone.csv", old])
    assert old.read_text() == "old"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("none/a.csv", "folder does not exist"), (".", "a folder"), ("x" * 300, "Cannot write")],
)
def test_a_place_that_cannot_be_written_is_named(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write(tmp_path / name, "new")


@posix_only
def test_a_read_only_folder_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, _: path != tmp_path)  # root may write anywhere
    with pytest.raises(InputError, match="its folder is read-only"):
        check_writable(tmp_path / "new.csv")


def test_a_link_to_itself_is_refused(tmp_path):
    (path := tmp_path / "loop.csv").symlink_to("loop.csv")
    with pytest.raises(InputError, match="Cannot write"):
        check_writable(path)


def test_permissions_and_links_are_kept(old, tmp_path):
    old.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(old)
    write(link, "new")
    assert link.is_symlink()
    assert (old.read_text(), stat.S_IMODE(old.stat().st_mode)) == ("new", 0o600)


def save_in_a_process(path, preamble):
    script = f"""
import os, resource, signal, sys
from episode_studio.events.generator import Model, generate
from episode_studio.job import Job
from episode_studio.run.project import Project
from episode_studio.saving.project_file import save_project
project, job = Project(generate(Model(length=100))), None
{preamble}
save_project(project, sys.argv[1], job)
"""
    return subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)


@posix_only
def test_a_kill_in_mid_save_leaves_the_old_project_whole(tmp_path):
    save_project(Project(log_of("A1 B2")), path := tmp_path / "work.episodes")
    kill = "job = Job(lambda _, done: done > 0.5 and os.kill(os.getpid(), signal.SIGKILL))"
    assert save_in_a_process(path, kill).returncode == -signal.SIGKILL
    assert max(each.stat().st_size for each in tmp_path.glob(".saving-*")) > 10_000
    assert len(open_project(path).log) == 2


@posix_only
def test_a_write_that_the_system_refuses_half_way_leaves_the_old_project_whole(tmp_path):
    save_project(Project(log_of("A1 B2")), path := tmp_path / "work.episodes")
    ended = save_in_a_process(path, "resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))")
    assert ended.stderr.splitlines()[-1].endswith("work.episodes: File too large.")
    assert len(open_project(path).log) == 2
    assert list(tmp_path.iterdir()) == [path]
