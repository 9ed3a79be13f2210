import json
from itertools import product
from statistics import median
from xml.etree import ElementTree

import numpy as np
import pytest

from episode_studio.analyses.base import Inputs
from episode_studio.analyses.periods import split_log
from episode_studio.analyses.prediction import PredictionParameters, predict, score_patterns
from episode_studio.analyses.prediction.choosing import Round, _tally_latest
from episode_studio.analyses.prediction.evidence import _tally
from episode_studio.analyses.prediction.matching import Matcher
from episode_studio.analyses.prediction.outcomes import Outcomes, Period, shares_within
from episode_studio.errors import Cancelled, InputError
from episode_studio.events.clock import LONGEST_GAP, Clock
from episode_studio.job import Job
from episode_studio.model.pattern import Pattern
from episode_studio.reading.load import load
from episode_studio.reading.options import ReadOptions
from tests.logs import log_of, log_of_columns, log_of_rows
from tests.planted.noise import log_of_seconds, noise_log
from tests.planted.sides import LENGTH, patients
from tests.planted.warnings import WARNINGS, lasting_label, warned_log, warned_rows


def predicted(log, *targets, job=None, **options):
    return predict(Inputs(log), PredictionParameters(targets or ("fail",), **options), job or Job())


def every_row(found):
    return np.arange(len(found))


def random_log(rng, ties="simultaneous"):
    labels = np.r_[0:3, rng.integers(3, size=15)]
    return log_of_columns(rng.integers(12, size=18), labels, rng.integers(2, size=18), ties=ties)


def naive_spans(log, steps):
    """By case and time of an occurrence's end, the shortest span."""
    cases, times = log.event_cases(), log.times
    order = times if log.ties == "simultaneous" else np.arange(len(log))
    step_of = [place for place, step in enumerate(steps) for _ in step]
    spans = {}
    for events in product(*(np.flatnonzero(log.labels == x) for step in steps for x in step)):
        pairs = product(zip(step_of, events, strict=True), repeat=2)
        in_order = all(order[a] < order[b] for (i, a), (j, b) in pairs if i < j)
        if in_order and len(set(events)) == len(events) and len({cases[e] for e in events}) == 1:
            key, span = (cases[events[0]], times[max(events)]), np.ptp(times[list(events)])
            spans[key] = min(span, spans.get(key, span))
    return spans


@pytest.mark.parametrize("ties", ["simultaneous", "row-order"])
@pytest.mark.parametrize(
    "steps",
    [
        ((0,),),
        ((0,), (0,)),
        ((0, 1),),
        ((0, 0),),
        ((0, 1), (2,)),
        ((1,), (0, 1)),
        ((0,), (1,), (0,)),
    ],
)
def test_alerts_are_the_ends_of_all_occurrences(steps, ties):
    for seed in range(15):
        log = random_log(np.random.default_rng(seed), ties)
        found = Matcher(log).match(steps)
        keys = zip(log.cases_of(found.alerts), log.times[found.alerts], strict=True)
        assert list(zip(keys, found.spans, strict=True)) == sorted(naive_spans(log, steps).items())


@pytest.mark.parametrize("seed", range(40))
def test_scores_follow_their_definition(seed):
    rng = np.random.default_rng(seed)
    log, horizon = random_log(rng, ["simultaneous", "row-order"][seed % 2]), rng.integers(1, 5)
    cases, times = log.event_cases(), log.times
    events = np.flatnonzero((log.labels > 0) & (rng.random(len(log)) < 0.7))
    score = Outcomes(Period(log, [0], False), horizon).score(events)

    alerts = {(cases[event], times[event]) for event in events}
    targets = [(cases[event], times[event]) for event in np.flatnonzero(log.labels == 0)]

    def warns(alert, target):
        return alert[0] == target[0] and 0 < target[1] - alert[1] <= horizon

    scored = [alert for alert in alerts if alert[1] + horizon <= times.max()]
    leads = [
        [target[1] - alert[1] for target in targets if warns(alert, target)] for alert in scored
    ]
    right = [min(each) for each in leads if each]
    assert (score.alerts, len(score.right)) == (len(scored), len(right))
    assert score.lead == (median(right) if right else None)
    assert score.is_warned.tolist() == [any(warns(a, target) for a in alerts) for target in targets]


@pytest.mark.parametrize("seed", range(20))
def test_targets_are_found_around_each_event(seed):
    rng = np.random.default_rng(seed)
    log, gap = random_log(rng, ["simultaneous", "row-order"][seed % 2]), int(rng.integers(-4, 5))
    period, keys = Period(log, [0], False), list(zip(log.event_cases(), log.times, strict=True))
    targets = [keys[event] for event in period.targets]
    assert period.targets_beyond(gap).tolist() == [
        sum(target <= (case, time + gap) for target in targets) for case, time in keys
    ]
    weights, edges = rng.random(len(log)), np.array([1, 2, 5])
    _, *tallies = _tally(period, weights, edges)
    for sign, distances, tally in zip(
        (1, -1), (period.until_target, period.since_target), tallies, strict=True
    ):
        waits = [[sign * (t - time) for c, t in targets if c == case] for case, time in keys]
        expected = np.array([min((w for w in own if w > 0), default=LONGEST_GAP) for own in waits])
        assert distances.tolist() == expected.tolist()
        sums = [np.bincount(log.labels, weights * (expected <= edge)) for edge in edges]
        assert tally == pytest.approx(np.transpose(sums))


@pytest.mark.parametrize("seed", range(10))
def test_the_items_of_a_kind_share_their_unit(seed):
    units, kinds = np.random.default_rng(seed).integers(4, size=(2, 20), dtype=np.int32)
    items = list(zip(np.sort(units), kinds, strict=True))
    assert shares_within(np.sort(units), kinds).tolist() == [1 / items.count(x) for x in items]


@pytest.mark.parametrize("seed", range(20))
def test_a_round_counts_each_newly_warned_target_once(seed):
    rng = np.random.default_rng(seed)
    outcomes = Outcomes(Period(random_log(rng), [0], False), int(rng.integers(1, 5)))
    right = np.flatnonzero(outcomes.is_right)
    search = Round(outcomes, right[rng.random(len(right)) < 0.2])
    alerts = right[search.is_open[right]]
    added = outcomes.score(alerts).is_warned & ~search.before.is_warned
    assert search._warned(alerts, rng.integers(3, size=len(alerts))).sum() == added.sum()


@pytest.mark.parametrize("seed", range(10))
def test_the_latest_of_each_label_is_tallied(seed):
    rng = np.random.default_rng(seed)
    times, labels = np.sort(rng.integers(40, size=30)), rng.integers(4, size=30, dtype=np.int32)
    ends, durations = rng.integers(10, 31, 6), np.array([0, 3, 9, 40])
    own = ends[:, None] - rng.integers(1, 5, (6, 2))
    tally, expected = np.zeros((2, 4, 4), np.int32)
    _tally_latest(times, labels, ends - 10, ends, own, durations, np.full(4, -1), tally)
    for end, skipped in zip(ends, own, strict=True):
        latest = {labels[e]: times[e] for e in range(end - 10, end) if e not in skipped}
        for label, time in latest.items():
            expected[label, np.searchsorted(durations, times[end - 1] - time)] += 1
    assert tally.tolist() == expected.tolist()


@pytest.mark.parametrize("name", WARNINGS)
def test_planted_warnings_are_found_without_any_setting(name):
    warnings, expected = WARNINGS[name]
    found = predicted(warned_log(1, warnings))
    assert set(found.titles(every_row(found))) == expected
    totals = found.totals()
    assert totals["precision"] > 0.7 and totals["recall"] > 0.9 and totals["random_precision"] < 0.1
    assert 40 < totals["lead"] < 60 <= totals["horizon"]


@pytest.mark.parametrize(
    "family",
    [
        "steady",
        "daily",
        "bursty",
        "chatter",
        "loose-chatter",
        "timers",
        "storms",
        "clumped",
        "short-cases",
    ],
)
def test_noise_gives_no_rule(family):
    for seed in range(5):
        log = noise_log(family, seed)
        found = predicted(log, lasting_label(log))
        assert len(found) == 0 and "nothing warns" in found.headline()
        assert found.totals()["precision"] is None


def test_a_warning_of_a_regular_target_is_not_taken_for_a_second_timer():
    rows = [
        (x, 1000 * turn + time, 0) for turn in range(100) for x, time in (("A", 0), ("fail", 10))
    ]
    found = predicted(log_of_rows(rows))
    assert found.sentence(0, Job()) == (
        "A warned of 30 of 30 “fail” events, typically 10 ahead, with no false alert."
    )
    assert "tends to recur after 1,000" in found.notices[-1]


@pytest.mark.parametrize("family", ["schedules", "polls", "noisy-timers"])
def test_jobs_that_share_a_beat_do_not_warn_of_each_other(family):
    for seed in range(3):
        log = noise_log(family, seed)
        assert len(predicted(log, lasting_label(log))) == 0


def test_a_warning_that_tells_more_than_the_beat_is_kept():
    rng = np.random.default_rng(0)
    draws = rng.random((3, 600))
    fails = draws[0] < 0.3
    turns = {
        ("poll", 0): draws[1] < 0.8,
        ("A", 2): draws[2] < 0.05 + 0.75 * fails,
        ("fail", 9): fails,
    }
    rows = [
        (x, 1000 * turn + time, 0)
        for (x, time), own in turns.items()
        for turn in np.flatnonzero(own)
    ]
    found = predicted(log_of_rows(rows))
    assert list(found.titles(every_row(found))) == ["A"]


@pytest.mark.parametrize(("family", "seed"), [("chatter", 6), ("chatter", 55), ("clumped", 556)])
def test_a_few_lucky_hits_at_a_tiny_horizon_give_no_rule(family, seed):
    log = noise_log(family, seed)
    assert len(predicted(log, lasting_label(log))) == 0


def test_the_horizon_is_no_shorter_than_the_step_of_the_times():
    rng = np.random.default_rng(0)
    frames = rng.integers(600, size=3000)
    log = log_of_seconds([(f"e{rng.integers(5)}", frame / 30, 0) for frame in frames])
    assert predicted(log, "e0").totals()["horizon"] >= 1 / 30


def test_a_warning_that_stops_at_the_split_scores_badly():
    found = predicted(warned_log(0, [["A"]], until=0.7 * LENGTH))
    assert str(found.pattern(0)) == "A"
    assert found.totals()["precision"] < 0.1 and found.totals()["recall"] < 0.1


def test_the_later_part_has_no_say_in_the_rules():
    earlier = [
        row for row in warned_rows(np.random.default_rng(0), [["A", "B"]]) if row[1] < 70_000
    ]
    chosen = []
    for seed, warnings in enumerate(([["A", "B"]], [["C"]], [["B"], ["e1", "e2"]])):
        later = [
            row for row in warned_rows(np.random.default_rng(seed), warnings) if row[1] > 70_000
        ]
        found = predicted(log_of_seconds(earlier + later), split="70000")
        chosen.append(
            (found.frame(every_row(found)).select("steps", "within").rows(), found.parameters)
        )
    assert chosen[0][0] and chosen[0] == chosen[1] == chosen[2]


def test_row_order_changes_nothing():
    rng = np.random.default_rng(0)
    rows = [(x, round(time), case) for x, time, case in warned_rows(rng, [["A"], ["B", "C"]])]
    first, second = (
        predicted(log_of_rows(each))
        for each in (rows, [rows[i] for i in rng.permutation(len(rows))])
    )
    assert len(first) == 2 and first.frame(every_row(first)).equals(second.frame(every_row(second)))


def test_short_cases_go_whole_to_one_side():
    def changed(number, labels):
        return f"p{number}", [*labels, "fail"] if labels[-1] == "transfer" else labels

    log = patients(np.random.default_rng(0), changed)
    is_later = split_log(log, "70%").is_later
    assert set(log.case_names.gather(log.event_cases()[is_later])) == {
        f"p{n}" for n in range(280, 400)
    }
    assert set(np.add.reduceat(is_later, log.case_starts[:-1]) / np.diff(log.case_starts)) == {0, 1}
    assert predicted(log).headline().startswith("In the last 120 cases, 1 rule warned of")


def test_tables_and_occurrences_agree_with_the_scores():
    log = warned_log(0, [["A"], ["B", "C"]], reliability=0.8)
    found = predicted(log)
    rows, totals = every_row(found), json.loads(json.dumps(found.totals(), allow_nan=False))
    tables = {name: table.make(rows, Job()) for name, table in found.tables().items()}
    assert len(tables["alerts"]) == totals["alerts"]
    assert (tables["alerts"]["outcome"] == "wrong").sum() == totals["false_alerts"] > 0
    assert tables["alerts"]["lead"].median() == pytest.approx(totals["lead"])
    assert tables["missed"]["event"].to_list() == ["fail"] * (totals["targets"] - totals["warned"])
    assert tables["curve"].row(-1)[1:] == (totals["alerts"], totals["precision"], totals["recall"])
    assert totals["false_alerts_per_case_month"] == pytest.approx(
        totals["false_alerts"] / (5 * 0.3 * LENGTH / 86_400 / 30.44), rel=0.02
    )
    for row in rows:
        occurrences = found.occurrences(row, Job())
        assert len(occurrences) == found.frame(rows)["alerts"][int(row)]
        assert (
            tuple(log.label_names[x] for x in log.labels[occurrences[0]])
            == found.pattern(row).labels
        )
        assert log.times[occurrences.events].min() >= found.split.tick
    assert len(ElementTree.fromstring(found.figure(rows, Job())).findall("circle")) == 2


def test_given_patterns_are_scored_up_to_their_target():
    given = [
        Pattern.of("serial", labels)
        for labels in (["A", "B", "fail"], ["e1"], ["fail", "A"], ["?"])
    ]
    inputs = Inputs(warned_log(0, [["A", "B"]]))
    found = score_patterns(inputs, PredictionParameters(("fail",)), given, Job())
    assert [found.pattern(0), found.pattern(1)] == given[:2]
    good, useless = found.frame(every_row(found))["precision"]
    assert good > 0.85 and useless < 0.1
    assert "fail → A; ?" in found.notices[-1]


@pytest.mark.parametrize("seed", range(30))
def test_tiny_logs_are_scored_or_refused(seed):
    rng = np.random.default_rng(seed)
    times = rng.integers(rng.integers(1, 60), size=60) * 10 ** rng.integers(15)
    columns = times, rng.choice(["A", "B", "fail"], 60), rng.integers(rng.integers(1, 20), size=60)
    try:
        found = predicted(log_of_columns(*columns, clock=Clock(unit="s")))
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert 0 <= found.totals()["random_precision"] <= 1


EARLY = " ".join(f"A{time} T{time + 1}" for time in range(0, 60, 10))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (EARLY, {"target": ()}, "Name the event"),
        (EARLY, {"target": ("t",)}, "Did you mean 'T'"),
        (EARLY, {"target": ("A", "T")}, "Every event"),
        ("A1 T2 A5 T9", {}, "too rare to predict: the log has 2 events"),
        (EARLY + " A300 A500 A700 A900", {}, "All 6 events of 'T' fall before the split"),
        (EARLY, {"split": "1"}, "leaves none of the 6"),
        (EARLY, {"split": "99"}, "no events after it"),
        (EARLY, {"split": "100%"}, "between 0% and 100%"),
        (EARLY, {"split": "45", "horizon": "0"}, "shorter than"),
        (EARLY, {"split": "45", "horizon": "1e30"}, "longer than the earlier part"),
    ],
)
def test_a_refusal_names_its_cause(text, options, message):
    with pytest.raises(InputError, match=message):
        predict(Inputs(log_of(text)), PredictionParameters(**{"target": ("T",)} | options), Job())


def test_it_can_be_cancelled():
    job = Job(lambda stage, _: stage == "Choosing rules" and job.cancel())
    with pytest.raises(Cancelled):
        predicted(warned_log(0, [["A"]]), job=job)


def test_two_errors_together_warn_of_a_failure_in_the_maintenance_log(data):
    log = load([data / "logs/PdM_errors.csv", data / "logs/PdM_failures.csv"], ReadOptions()).log
    for horizon in ("24h", None):
        found = predicted(log, "comp2", horizon=horizon)
        first = found.frame(every_row(found)).row(0, named=True)
        assert first["steps"] == [["error2", "error3"]]
        assert first["precision"] >= 0.95 and first["lead"] == 86_400
