"""What is found in logs whose links are known, and what is said of it."""

from itertools import combinations, pairwise
from unittest.mock import Mock
from xml.etree import ElementTree

import numpy as np
import pytest

from episode_studio.analyses.base import Inputs
from episode_studio.analyses.links import causes, find_links
from episode_studio.analyses.links.explaining import delays_between, joining_links
from episode_studio.analyses.links.findings import LinkParameters
from episode_studio.analyses.links.layout import BOX_HEIGHT, lay_out
from episode_studio.errors import Cancelled, InputError
from episode_studio.job import Job
from tests.logs import log_of, log_of_columns
from tests.planted import noise
from tests.planted.links import FAMILIES, Family, linked_log, planted_log, published_log, score


def links_of(log, threads=1, job=None, **parameters):
    return find_links(Inputs(log), LinkParameters(threads=threads, **parameters), job or Job())


def pairs_of(found):
    return {found.pattern(row).labels for row in range(len(found))}


def table_of(found):
    return found.frame(np.arange(len(found)))


def log_with(others=2000, seed=0, **times):
    """These labels' times, among unrelated events in ten million ticks."""
    rng = np.random.default_rng(seed)
    times |= {name: rng.uniform(0, 1e7, others // 2) for name in "XY"}
    labels = np.repeat(list(times), [len(each) for each in times.values()])
    return log_of_columns(np.concatenate(list(times.values())), labels)


@pytest.fixture(scope="module")
def tree():
    links = [("A", "B", 0.8, 30), ("B", "C", 0.5, 60), ("A", "D", 0.4, 5)]
    return links_of(linked_log(links, {"A": 1000, "B": 200, "C": 100, "D": 100, "E": 500}, cases=3))


def test_neither_a_chain_nor_a_common_cause_makes_a_link(tree):
    rows = table_of(tree).to_dicts()
    assert [(row["from"], row["to"]) for row in rows] == [("A", "B"), ("B", "C"), ("A", "D")]
    assert [row["triggers"] for row in rows] == pytest.approx([0.8, 0.5, 0.4], abs=0.04)
    assert [row["share"] for row in rows] == pytest.approx([0.8, 0.83, 0.8], abs=0.04)
    assert [row["delay"] for row in rows] == pytest.approx([30, 60, 5], rel=0.05)


def test_the_numbers_are_those_of_the_pairs(tree):
    log, effects = tree.log, []
    for row, values in enumerate(table_of(tree).to_dicts()):
        pairs = tree.occurrences(row, Job()).events.reshape(-1, 2)
        cause, effect = (log.label_index(values[end]) for end in ("from", "to"))
        assert (log.labels[pairs] == [cause, effect]).all()
        assert (log.cases_of(pairs[:, 0]) == log.cases_of(pairs[:, 1])).all()
        assert values["pairs"] == len(pairs)
        assert values["triggers"] == len(pairs) / log.label_counts[cause]
        assert values["delay"] == pytest.approx(
            np.quantile(np.diff(log.times[pairs]), 0.5, method="higher") / 1000
        )
        assert (
            f"{len(pairs):,} of the {log.label_counts[effect]:,} events of {values['to']}"
            in tree.sentence(row, Job())
        )
        effects += pairs[:, 1].tolist()
    assert len(set(effects)) == len(effects) == round(tree.totals()["explained"] * len(log))


def test_roots_are_ranked_by_all_that_follows_from_them(tree):
    first, second = tree.totals()["roots"]
    assert (first["root"], first["spontaneous"], second["root"]) == ("A", 1000, "B")
    assert first["sets_off"] == pytest.approx(800 + 400 + 400, rel=0.06)
    assert first["sets_off"] + second["sets_off"] == tree.sizes.sum()
    assert f"A sets off the most, directly or not: {first['sets_off']:,} events." in tree.headline()


@pytest.mark.parametrize(
    ("pair", "words", "joining"),
    [
        ("AB", "A sets off B, typically", ["AB"]),
        ("AC", "links lead from A to C through B. That way accounts for 4", ["AB", "BC"]),
        ("CA", "links lead from A to C through B.", ["AB", "BC"]),
        ("BA", "it runs the other way, from A to B.", ["AB"]),
        ("DC", "both follow A", ["AD", "AB", "BC"]),
        ("AE", "no links join the two", []),
        ("AA", "two different labels", []),
    ],
)
def test_any_pair_is_explained(tree, pair, words, joining):
    assert words in tree.explain(*pair)
    links = joining_links(tree.graph, *map(tree.log.label_index, pair))
    assert ["ABCDE"[a] + "ABCDE"[b] for a, b in links] == joining


def test_pairs_can_be_asked_about_in_the_parameters(tree):
    found = links_of(tree.log, explain=("A -> C",))
    answer = {"from": "A", "to": "C", "explanation": tree.explain("A", "C")}
    assert found.totals()["explanations"] == [answer]
    for text, words in [("A", "two labels"), ("A B C", "two labels"), ("A -> Z", "'Z'")]:
        with pytest.raises(InputError, match=words):
            links_of(tree.log, explain=(text,))


def test_the_histogram_counts_every_pair_of_a_case(tree):
    log = tree.log
    edges, background, linked = delays_between(log, 0, 1, tree.delays_of(0), 5e6)
    causes, effects = (np.flatnonzero(log.labels == label) for label in (0, 1))
    same_case = log.cases_of(causes)[:, None] == log.cases_of(effects)
    delays = (log.times[effects] - log.times[causes][:, None])[same_case]
    assert (background + linked == np.histogram(delays, edges - 0.5)[0]).all()
    assert linked.sum() == tree.sizes[0]


def test_labels_may_set_off_each_other():
    links = [("A", "B", 0.4, 30), ("B", "A", 0.4, 30)]
    assert pairs_of(links_of(linked_log(links, {"A": 600, "B": 600, "C": 900}))) == {
        ("A", "B"),
        ("B", "A"),
    }


@pytest.mark.parametrize("jitter", [0, 20])
def test_labels_that_only_share_their_times_are_together(jitter):
    rng = np.random.default_rng(1)
    times = rng.integers(100, 1e7, 300)
    found = links_of(log_with(**{name: times + rng.normal(0, jitter, 300) for name in "CDE"}))
    assert (len(found), found.totals()["together"]) == (0, [["C", "D", "E"]])
    assert "they come together" in found.explain("C", "E")


def test_labels_that_come_together_stay_unlinked_beside_a_link():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        causes, shared = rng.uniform(0, 1e7, 500), rng.uniform(0, 1e7, 100)
        pair = {name: shared + rng.normal(0, 20, 100) for name in "CD"}
        log = log_with(A=causes, B=causes + rng.uniform(5, 60, 500), **pair)
        assert pairs_of(links_of(log)) == {("A", "B")}


def test_a_group_holds_no_link():
    times = np.random.default_rng(1).integers(100, 1e7, 300)
    rng = np.random.default_rng(2)
    found = links_of(log_with(A=times, B=times + 5, C=times + rng.integers(-200, 200, 300)))
    assert ("A", "B") in pairs_of(found)
    assert not any({"A", "B"} <= set(group) for group in found.totals()["together"])


def test_a_cause_that_adds_nothing_to_another_is_explained():
    times = np.random.default_rng(1).integers(0, 1e7, 600)
    found = links_of(log_with(A=times[:200], B=times[:200] + 50, C=times))
    assert pairs_of(found) == {("A", "B")}
    assert "B does come after C, but C adds too little to its link from A" in found.explain(
        "C", "B"
    )


@pytest.mark.parametrize("unit", [1, 1000])
def test_two_effects_at_fixed_delays_are_not_linked(unit):
    rng = np.random.default_rng(1)
    times = rng.integers(0, 1e7 * unit, 300)
    first, second = (times[rng.random(300) < 0.7] + delay * unit for delay in (50, 110))
    assert pairs_of(links_of(log_with(A=times, B=first, C=second))) == {("A", "B"), ("A", "C")}


@pytest.mark.parametrize("unit", [1, 1000])
def test_labels_that_always_follow_at_fixed_delays_are_a_chain(unit):
    times = np.random.default_rng(1).integers(0, 1e7 * unit, 300)
    log = log_with(**{name: times + 37 * step * unit for step, name in enumerate("DBAC")})
    assert pairs_of(links_of(log)) == {("D", "B"), ("B", "A"), ("A", "C")}


def test_a_rare_cause_of_a_very_common_label_is_found():
    rng = np.random.default_rng(1)
    times, common = rng.integers(0, 1e7, 40), rng.integers(0, 1e7, 100_000)
    log = log_with(A=times, B=np.append(common, times + rng.integers(5, 10, 40)))
    assert pairs_of(links_of(log)) == {("A", "B")}


def test_links_are_found_within_very_long_bursts():
    rng = np.random.default_rng(1)
    times = (np.arange(40)[:, None] * 250_000 + rng.uniform(0, 20_000, (40, 400))).ravel()
    effects = rng.choice(times, 3000, replace=False) + rng.uniform(3, 6, 3000)
    assert pairs_of(links_of(log_with(A=times, B=effects))) == {("A", "B")}


def test_chance_meetings_with_bursts_are_not_modelled(monkeypatch):
    rng, stretch = np.random.default_rng(1), np.arange(40_000) // 50
    in_burst = stretch % 10 == 5
    gaps = rng.exponential(np.where(in_burst, 1, 1000))
    labels = np.where(in_burst, stretch // 10 % 20, rng.integers(0, 20, len(gaps)))
    spy = Mock(wraps=causes.cause_term)
    monkeypatch.setattr(causes, "cause_term", spy)
    assert len(links_of(log_of_columns(np.cumsum(gaps), labels))) == 0
    assert spy.call_count < 20  # of 380 pairs


def test_a_dozen_close_pairs_are_enough():
    times = np.random.default_rng(2).uniform(0, 1e7, 12)
    assert pairs_of(links_of(log_with(A=times, B=times + np.arange(40, 52)))) == {("A", "B")}


def test_clear_links_teach_the_delays_of_a_faint_one():
    rng = np.random.default_rng(1)
    common, rare = rng.uniform(0, 1e7, 500), rng.uniform(0, 1e7, 40)
    faint = {"C": rare, "D": np.append(rare[:6] + rng.uniform(5, 60, 6), rng.uniform(0, 1e7, 200))}
    assert pairs_of(links_of(log_with(**faint))) == set()
    clear = {"A": common, "B": common + rng.uniform(5, 60, 500)}
    assert pairs_of(links_of(log_with(**faint, **clear))) == {("A", "B"), ("C", "D")}


def test_a_chain_gives_its_direction_to_a_pair_that_shows_none():
    rng = np.random.default_rng(1)
    first, second = rng.uniform(0, 1e7, (2, 400))
    middle = np.append(first[:100] + rng.uniform(5, 60, 100), second)
    near_first = first[-40:] + rng.uniform(-60, 60, 40)
    last = np.append(second[:200] + rng.uniform(5, 60, 200), near_first)
    assert pairs_of(links_of(log_with(A=first, C=last))) == set()
    found = pairs_of(links_of(log_with(A=first, B=middle, C=last)))
    assert found == {("A", "B"), ("B", "C"), ("A", "C")}


@pytest.mark.parametrize(("name", "seed"), [("clumped", 20), ("clumped", 21), ("polls", 22)])
def test_real_links_let_no_noise_in(name, seed):
    rng = np.random.default_rng(seed)
    rows, chain = noise.FAMILIES[name](rng), [("e0", "e1"), ("e1", "e2"), ("e2", "e3")]
    for cause, effect in chain:
        causes = [time for label, time, _ in rows if label == cause and rng.random() < 0.3]
        rows += [(effect, time + 5 * rng.lognormal(0, 0.5), 0) for time in causes]
    assert pairs_of(links_of(noise.log_of_seconds(rows))) == set(chain)


def test_a_timer_can_be_a_cause_and_two_timers_on_one_clock_are_no_link():
    rng, beats = np.random.default_rng(3), np.arange(1000) * 10_000
    first, second = (beats[rng.random(1000) < 0.7] for _ in range(2))
    assert pairs_of(links_of(log_with(A=first, B=first + 50, C=second + 3000))) == {("A", "B")}


def test_short_cases_without_times_have_links():
    rng = np.random.default_rng(4)
    cases = ["AB" + rng.choice(["CE", "DF"]) for _ in range(200)]
    log = log_of_columns(np.tile(np.arange(4), 200), list("".join(cases)), np.arange(800) // 4)
    assert pairs_of(links_of(log)) >= {("A", "B"), ("C", "E"), ("D", "F")}


def test_many_long_cases_on_a_fine_clock_do_not_overflow():
    rng = np.random.default_rng(5)
    starts = rng.integers(0, 2**61, 300)
    times = np.concatenate(
        [starts, starts + rng.integers(10**9, 2 * 10**9, 300), rng.integers(0, 2**61, 300)]
    )
    log = log_of_columns(times, np.repeat(list("ABX"), 300), np.tile(np.arange(300), 3))
    assert table_of(links_of(log)).select("from", "to", "pairs").rows() == [("A", "B", 300)]


@pytest.mark.parametrize("text", ["A1", "A1 A2 A3 A4", "A1 B1 A1 B1 A1 B1", "A1 B2|B1|A7 A7 A7"])
def test_tiny_logs_have_no_links(text):
    found = links_of(log_of(text))
    assert found.headline() == "No label was found to set off another."
    assert table_of(found).columns == ["from", "to", "triggers", "share", "delay", "pairs"]
    assert found.figure(np.arange(0), Job()) is None
    assert [len(table.make(np.arange(0), Job())) for table in found.tables().values()] == [0, 0]


@pytest.mark.parametrize("name", [name for name in FAMILIES if name != "wide"])
def test_planted_links_are_found(name):
    log, true = planted_log(FAMILIES[name], 1)
    assert score(true, pairs_of(links_of(log))) >= 0.9


@pytest.mark.parametrize("name", noise.FAMILIES)
def test_noise_has_no_links(name):
    found = links_of(noise.noise_log(name, 1))
    assert (len(found), found.together) == (0, [])


def test_published_graphs_are_found(data):
    names = ["pcic_18V", "pcic21_sample_1", "pcic21_sample_3", "pcic21_sample_4", "spikes_ren20"]
    logs = [published_log(data, name) for name in names]
    scores = [score(true, pairs_of(links_of(log))) for log, true in logs]
    assert scores[0] >= 0.66 and np.mean(scores) >= 0.83


def test_threads_and_the_order_of_rows_change_nothing():
    log, _ = planted_log(FAMILIES["coarse-clock"], 2)
    order = np.random.default_rng(0).permutation(len(log))
    names = np.array(log.label_names)[log.labels]
    shuffled = log_of_columns(log.times[order], names[order], ties="row-order", clock=log.clock)
    one, other = links_of(log), links_of(shuffled, threads=3)
    assert len(one) > 25
    assert table_of(one).equals(table_of(other))
    assert one.totals() == other.totals()
    with pytest.raises(InputError, match="threads"):
        links_of(log, threads=0)


def test_a_cancel_stops_the_search(tree):
    job = Job(lambda stage, _: job.cancel() if stage == "Looking for links" else None)
    with pytest.raises(Cancelled):
        links_of(tree.log, job=job)


@pytest.mark.parametrize(
    ("room", "down"), [((9000, 900), False), ((900, 150), False), ((600, 3000), True)]
)
def test_the_layout_runs_from_causes_to_effects_and_nothing_overlaps(room, down):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        more = {tuple(sorted(rng.choice(14, 2, replace=False).tolist())) for _ in range(12)}
        pairs = [*sorted({*pairwise(range(10)), *more}), (9, 2)]  # the last closes a cycle
        arrows = {row: (*pair, "30 s · ×0.5") for row, pair in enumerate(pairs)}
        layout = lay_out(arrows, [f"label {10**n}" for n in range(14)], *room)
        boxes = {box.label: box for box in layout.boxes}
        texts = [(box.x, box.y, box.width, BOX_HEIGHT) for box in layout.boxes]
        texts += [(*arrow.caption_at, 6 * len(arrow.caption), 12) for arrow in layout.arrows]
        for a, b in combinations(texts, 2):
            assert abs(a[0] - b[0]) > (a[2] + b[2]) / 2 or abs(a[1] - b[1]) > (a[3] + b[3]) / 2
        assert sorted(arrow.row for arrow in layout.arrows) == list(arrows)
        for row, points, _, _, runs_down in layout.arrows:
            assert runs_down == down
            cause, effect = (boxes[label] for label in pairs[row])
            assert all(a[down] <= b[down] for a, b in pairwise(points)) == (pairs[row] != (9, 2))
            for box, (x, y) in ((cause, points[0]), (effect, points[-1])):
                on_the_edge = max(abs(x - box.x) / box.width, abs(y - box.y) / BOX_HEIGHT)
                assert on_the_edge == pytest.approx(0.5)
            assert all(0 < x < layout.width and 0 < y < layout.height for x, y in points)


def test_the_figure_fits_a_page_and_says_what_it_leaves_out():
    found = links_of(planted_log(Family(labels=40, links=70, chances=(0.2, 0.4)), 1)[0])
    figure = ElementTree.fromstring(found.figure(np.arange(len(found)), Job()))
    drawn = len(figure.findall("path"))
    assert float(figure.get("viewBox").split()[2]) < 1200 and 20 <= drawn < len(found)
    assert f"Of {len(found)} links, the {drawn} with the most pairs" in figure[-1].text


def test_labels_stay_text_in_the_figure():
    found = links_of(linked_log([("<a&>", "B", 0.9, 10)], {"<a&>": 200, "C": 200}))
    texts = [
        text.text for text in ElementTree.fromstring(found.figure(np.arange(1), Job())).iter("text")
    ]
    assert {"<a&>", "B"} < set(texts)


def test_a_link_of_very_few_pairs_is_not_stated_as_a_fact(tree, monkeypatch):
    monkeypatch.setattr("episode_studio.analyses.links.findings.FEWEST_PAIRS", tree.sizes[0])
    assert " sets off " in tree.sentence(0, Job())
    assert " may set off " in tree.sentence(len(tree) - 1, Job())
