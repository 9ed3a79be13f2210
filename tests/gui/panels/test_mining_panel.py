import threading
from dataclasses import replace

import numpy as np
import pytest

from episode_studio.events.clock import Clock
from episode_studio.gui.panels.counting import PICTURED_EVENTS, WAYS
from episode_studio.gui.state import mining_jobs
from episode_studio.model.settings import Listing, Quality, Search
from episode_studio.run.project import Project
from episode_studio.saving.project_file import save_project
from tests.gui.driving import column, occurrences
from tests.gui.user import wait_until
from tests.logs import log_of


@pytest.fixture
def at(user, tmp_path):
    """`at("A1 B2", k="2", min_fr=1)` gives the user at that log, with every option unfolded."""

    def open_log(text, clock=None, **search):
        save_project(
            Project(log_of(text, clock=clock), search=Search(**search)).with_listing(
                "episodes", Listing("strength")
            ),
            tmp_path / "log.episodes",
        )
        user.drop(tmp_path / "log.episodes")
        user.click(user.views.mining.more.header)
        return user

    return open_log


def counts(user, name="fr"):
    return dict(zip(user.rows, map(int, column(user.views["episodes"].grid, name)), strict=True))


@pytest.mark.parametrize("way", WAYS)
def test_each_counting_counts_as_its_picture_shows(at, way):
    events = " ".join(f"{label}{time}" for time, label in enumerate(PICTURED_EVENTS))
    user = at(events, k="3", min_fr=1)
    user.click(user.views.mining.counting.buttons[way])
    user.mine()
    assert counts(user)["A → B"] == len(WAYS[way].links)
    assert ("coh" in user.views["episodes"].grid.rows.names) == (way == "non-redundant")
    user.pick("A → B")
    assert tuple(map(tuple, occurrences(user.state))) == WAYS[way].links


def test_the_rarer_settings_reach_the_miner(at):
    user = at("A1 B2 C4 A11 B13 C15 A21 A22", k="2", min_fr=1)
    user.mine(min_gap="1")
    assert counts(user)["A → B"] == 1
    user.mine(min_gap="", starts_with="A", ends_with="C")
    assert user.rows == ["A → B → C"]
    assert user.views.mining.more.header.text() == "More options (2 set)"
    user.click(user.views.mining.no_repeats)
    user.mine(ends_with="", max_size="2")
    assert user.rows == ["A → B", "A"]


def test_top_n_takes_the_place_of_the_threshold(at):
    user = at("A1 B2 C3 A11 B12 A21 B22 C23", k="1", min_fr=1)
    user.choose("Keep", "The top N")
    assert not user.views.mining.fields["min_fr"].isVisible()
    user.mine(top="1")
    assert counts(user) == {"A → B": 3}


def test_changing_the_kind_keeps_what_it_lacks_for_later(at):
    user = at("A1 B2 | B1 A2 | A1 B9", k="2", min_fr=1, min_gap="0", starts_with="A")
    user.click(user.views.quality.thresholds["conf"].switch)
    user.click("Parallel")
    user.mine()
    assert counts(user)["{A, B}"] == 2
    user.click("Serial")
    user.mine()
    assert user.state.project.quality.min_conf == 0.8
    user.click(user.views.quality.thresholds["conf"].switch)
    user.click(user.views.mining.counted.buttons["cases"])
    user.mine(min_sup="2")
    assert counts(user, "sup")["A → B"] == 2
    user.click("Occurrences")
    assert (user.state.project.search.k, user.state.project.search.min_fr) == ("2", 1)


def test_thresholds_outlast_a_change_of_quality_under_a_kind_that_lacks_them(at):
    user = at("A1 B2 A11 B12", k="2", min_fr=1)
    for index in ("conf", "coh"):
        user.click(user.views.quality.thresholds[index].switch)
    for name in ("Parallel", "Mine", "Maximal", "Serial", "Mine"):
        user.click(user.views.mining.mine if name == "Mine" else name)
    assert user.state.project.quality == Quality(min_conf=0.8, min_coh=0.8, maximal=True)


def test_each_time_scale_is_one_click(at):
    delays = ((0, "A"), (2, "B"), (3_000, "C"), (3_400, "D"))
    starts = np.cumsum(np.random.default_rng(0).integers(20_000, 90_000, 150))
    shifts = np.random.default_rng(1).integers(0, 15_000, 150)
    events = (
        f"{x}{t + d + s * (d > 9)}" for t, s in zip(starts, shifts, strict=True) for d, x in delays
    )
    user = at(" ".join(events))
    scales = user.views.mining.scales.gaps
    for gap in (scales[0], scales[-1]):
        user.click(f"Time scale {gap.text}")
        assert user.state.episodes.result.resolved.k == gap.ticks
        assert ("A → B" in user.rows, "C → D" in user.rows) == (True, gap is scales[-1])


def test_k_has_a_unit_only_if_the_log_has_one(at):
    user = at("A0 B90", clock=Clock(unit="s"), k="2", min_fr=1)
    user.choose("Unit of Largest gap, k", "min")
    user.press("Ctrl+Return")
    assert user.state.episodes.result.resolved.k == 120
    user.mine(k="1.5 h")
    assert user.state.episodes.result.resolved.k == 5400


def test_a_result_is_marked_stale_until_the_settings_match_again(at):
    user = at("A1 B3", k="2", min_fr=1)
    assert not user.views.mining.fields["k"].unit.isVisible()
    user.type("Largest gap, k", "1")
    assert user.notice.startswith("Out of date")
    user.click("Mine again")
    assert user.rows == ["A", "B"]
    user.state.work.undo_stack.undo()
    assert (user.find("Largest gap, k").text(), user.state.episodes.is_stale) == ("2", True)
    user.state.work.undo_stack.redo()
    assert not user.state.episodes.is_stale


def test_the_old_result_stays_stale_until_the_new_one_is_shown(at, monkeypatch):
    user, filter_result, may_go_on = (
        at("A1 B3", k="2", min_fr=1),
        mining_jobs.filtered,
        threading.Event(),
    )
    monkeypatch.setattr(
        mining_jobs, "filtered", lambda *args: may_go_on.wait() and filter_result(*args)
    )
    user.type("Largest gap, k", "1")
    user.press("F5", wait=False)
    wait_until(lambda: not user.state.episodes.miner.busy)
    meanwhile = ("A → B" in user.rows, user.state.episodes.is_stale)
    may_go_on.set()
    user.settle()
    assert meanwhile == (True, True)
    assert ("A → B" in user.rows, user.state.episodes.is_stale) == (False, False)


def test_a_bad_setting_is_explained_in_place(at):
    user = at("A1 B3", k="2", min_fr=1)
    user.mine(k="soon")
    assert "The largest gap, k, must be a number" in user.notice
    assert "earlier settings" in user.notice
    user.mine(k="3")
    assert user.notice == "3 frequent episodes, but none beats chance."


def test_a_result_cut_short_says_what_to_change(at):
    user = at("A1 B2 C3 D4 E5 F6", k="9", min_fr=1, limit=10)
    assert user.notice.startswith("Incomplete")
    assert "min_fr" in user.notice
    assert user.views.tabs.notices.property("role") == "warning"


def test_mining_shows_progress_and_can_be_stopped(at, qtbot, monkeypatch):
    user, mine = at("A1 B3", k="2", min_fr=1), mining_jobs.mine

    def slow(project, log, may_begin, job):
        job.report("Growing", 0.5)
        while not job.cancelled:
            threading.Event().wait(0.002)
        return replace(mine(project, log, may_begin, type(job)()), complete=False)

    monkeypatch.setattr(mining_jobs, "mine", slow)
    progress, pages = user.views.tabs.notices.progress, user.views.tabs.pages
    height = pages.height()
    user.click(user.views.mining.mine, wait=False)
    qtbot.waitUntil(lambda: progress.isVisible() and progress.stage.text() == "Growing")
    qtbot.wait(20)
    assert pages.height() == height  # the table does not jump
    user.click(progress.button)
    assert not user.state.episodes.result.complete
    assert not progress.isVisible()


def test_a_typed_unit_shows_in_the_box_at_once(at):
    user = at("A0 B90", clock=Clock(unit="s"), k="2d", min_fr=1)
    user.type("Largest gap, k", "1h")
    assert user.views.mining.fields["k"].unit.currentText() == "h"
    assert user.state.project.search.k == "1h"
