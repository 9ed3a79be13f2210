import threading

from episode_studio.errors import InputError
from episode_studio.gui import worker
from episode_studio.gui.worker import Worker


def until_cancelled(started, value="partial"):
    def work(job):
        started.set()
        while not job.cancelled:
            threading.Event().wait(0.001)
        return value

    return work


def refuse(job):
    raise InputError("No such column.")


def test_the_job_runs_elsewhere_and_its_value_arrives_here(settle):
    seen, runner = [], Worker()
    runner.run(
        lambda job: threading.get_ident(), lambda it: seen.extend([it, threading.get_ident()])
    )
    assert runner.busy
    settle()
    assert seen[0] != seen[1] == threading.get_ident()
    assert not runner.busy


def test_a_new_run_silences_the_old(settle):
    seen, started, runner = [], threading.Event(), Worker()
    runner.run(until_cancelled(started), seen.append)
    started.wait()
    runner.run(lambda job: "new", seen.append)
    settle()
    assert seen == ["new"]


def test_stop_keeps_a_partial_value_and_cancel_drops_it(settle):
    seen, runner = [], Worker()
    for end in (runner.stop, runner.cancel):
        started = threading.Event()
        runner.run(until_cancelled(started, end.__name__), seen.append)
        started.wait()
        end()
        settle()
    assert seen == ["stop"]


def test_progress_is_passed_on(settle):
    seen, runner = [], Worker()
    runner.progress.connect(lambda *report: seen.append(report))
    runner.run(lambda job: job.report("Reading", 0.5), lambda _: None)
    settle()
    assert seen == [("Reading", 0.5)]


def test_bad_input_goes_to_the_caller_or_else_to_the_window(qtbot, settle):
    seen, runner = [], Worker()
    runner.run(refuse, seen.append, lambda error: seen.append(str(error)))
    settle()
    assert seen == ["No such column."]
    with qtbot.waitSignal(worker.courier.refused) as refusal:
        runner.run(refuse, seen.append)
        settle()
    assert refusal.args == ["No such column."]


def test_a_fault_is_raised_on_the_gui_thread(qtbot, settle):
    runner = Worker()
    with qtbot.captureExceptions() as faults:
        runner.run(lambda job: 1 / 0, print)
        settle()
    assert [kind for kind, *_ in faults] == [ZeroDivisionError]
    assert not runner.busy


def test_nothing_arrives_after_joining(settle):
    seen, started, runner = [], threading.Event(), Worker()
    runner.run(until_cancelled(started), seen.append)
    started.wait()
    worker.join_all()
    settle()
    assert seen == []
    assert not runner.busy


def test_a_held_job_starts_once_the_window_has_had_its_turn(settle, monkeypatch):
    monkeypatch.setattr(worker, "_LONGEST_HOLD_SECONDS", 60)
    started, runner = threading.Event(), Worker()
    worker.hold_new_jobs()
    runner.run(lambda job: started.set(), lambda _: None)
    assert not started.wait(0.05)
    settle()
    assert started.is_set()
