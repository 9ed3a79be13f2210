"""Every number and claim that is put into words, checked against the events themselves."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from episode_studio.events.clock import Clock
from episode_studio.mining.filters.quality import select
from episode_studio.mining.mine import mine
from episode_studio.mining.queries.asking import ask
from episode_studio.mining.queries.sentences import rule_sentence
from episode_studio.model.pattern import Pattern, Rule, parse_pattern
from episode_studio.model.settings import Quality, Search
from tests.logs import log_of
from tests.mining.support import any_search, mined, rows, stepped_episodes
from tests.reference import naive

FOLLOWED = re.compile(
    r"(?P<pre>.+?),? was followed by (?P<post>[A-D](?:(?:, then| with) [A-D])*)(?P<bounds>.*) "
    r"in (?P<followed>\d+) of (?:its )?(?P<of>\d+) (?P<unit>time|case)s? \((?P<percent>\d+)%\)\."
    r"(?: With (?P<why>.+), fr is (?P<fr>\d+) \(conf (?P<conf>\d+)%\)\.)?"
)
OCCURRED = re.compile(
    r"(?P<what>.+?),? occurred(?P<bounds>.*?),? (?:(?P<times>\d+) times?|"
    r"in (?P<cases>\d+) of (?P<of>\d+) cases?)(?:, with no event used twice)?\."
    r"(?: With simultaneous ones counted once, fr is (?P<fr>\d+)\.)?"
)


def steps_in(words):
    return tuple(tuple(step.split(" with ")) for step in words.split(", then "))


def bounds_in(words):
    patterns = {
        "min_gap": r"after more than (\d+)",
        "k": r"within (\d+)(?! of the start)",
        "max_span": r"within (\d+) of the start",
    }
    return {name: int(m[1]) for name, each in patterns.items() if (m := re.search(each, words))}


def within_span(twin, steps):
    def span(each):
        return twin.events[each[-1]][1] - twin.events[each[0]][1]

    return [each for each in naive.serial_occurrences(twin, steps) if span(each) <= twin.max_span]


def counted(twin, options, steps):
    if options.get("kind") == "sequences":
        return {twin.events[each[0]][2] for each in within_span(twin, steps)}
    return naive.COUNTINGS[options["counting"]](twin, steps)


def check(text, twin, options):
    """Reads the sentence alone, as a user would, and looks it up in the events."""
    said = FOLLOWED.fullmatch(text) or OCCURRED.fullmatch(text)
    assert said, text
    if "any order" in text:
        assert bounds_in(said["bounds"]) == {"k": twin.k}
        assert int(said["times"]) == len(naive.parallel(twin, re.findall("[A-D]", said["what"])))
        return
    pre = steps_in(said["pre"] if said.re is FOLLOWED else said["what"])
    whole = pre + steps_in(said["post"]) if said.re is FOLLOWED else pre
    if len(whole) > 1:
        names = ("k", "min_gap", "max_span")
        assert bounds_in(said["bounds"]) == {
            n: options[n] for n in names if options.get(n) is not None
        }
    if said.re is OCCURRED:
        if said["cases"]:
            assert int(said["of"]) == len({case for _, _, case in twin.events})
            assert int(said["cases"]) == len(counted(twin, options, whole))
        elif len(whole) == len(whole[0]) == 1:
            assert int(said["times"]) == sum(event[0] == whole[0][0] for event in twin.events)
        if said["times"] and "counting" in options:
            assert int(said["fr"] or said["times"]) == len(counted(twin, options, whole))
        return

    before, wholes = counted(twin, options, pre), within_span(twin, whole)
    if said["unit"] == "case":
        followed = len(counted(twin, options, whole))
    elif options["counting"] == "head":
        starts = {twin.events[each[0]][1:] for each in wholes}
        followed = sum(twin.events[each[0]][1:] in starts for each in before)
    else:
        followed = sum(any(each == other[: len(each)] for other in wholes) for each in before)
    count = len(counted(twin, options, whole))
    assert (int(said["followed"]), int(said["of"])) == (followed, len(before))
    assert int(said["percent"]) == pytest.approx(100 * followed / len(before), abs=0.5001)
    assert (said["fr"] is None) == (count == followed)
    if said["fr"]:
        assert int(said["fr"]) == count
        assert int(said["conf"]) == pytest.approx(100 * count / len(before), abs=0.5001)
        assert said["why"].startswith("other events") == (count > followed)


def pattern_for(result, steps):
    if result.search.kind == "parallel":
        return Pattern.of("parallel", sum(steps, ()))
    return Pattern(result.search.kind, steps)


@settings(max_examples=150)
@given(rows(cases="abc", latest=9), st.booleans(), any_search(), stepped_episodes, st.data())
def test_every_sentence_is_true(rows, row_order, options, steps, data):
    result, twin = mined(rows, row_order, max_size=3, **options)
    found = result.pattern(data.draw(st.sampled_from(result.nodes.tolist())))
    for pattern in (found, result.pattern(result.nodes[-1]), pattern_for(result, steps)):
        check(ask(result, Quality(), pattern).sentence, twin, options)
        for cut in range(1, len(pattern.steps)):
            check(rule_sentence(result, Rule(pattern, cut)), twin, options)


@settings(max_examples=200)
@given(rows(cases="abc", latest=6), any_search(), stepped_episodes, st.data())
def test_every_reason_for_a_missing_pattern_is_true(rows, options, steps, data):
    threshold = data.draw(st.integers(1, 3))
    options |= {"min_sup": str(threshold)} if "min_sup" in options else {"min_fr": threshold}
    quality = Quality(maximal=data.draw(st.booleans()))
    if options.get("kind") != "parallel":
        ends = st.none() | st.sampled_from(sorted({row[0] for row in rows}))
        options |= {"starts_with": data.draw(ends), "ends_with": data.draw(ends)}
        quality = Quality(min_conf=data.draw(st.none() | st.just(0.6)), maximal=quality.maximal)
    result, twin = mined(rows, max_size=3, **options)
    listed = {result.pattern(node) for node in select(result, quality)}

    def count(pattern):
        if pattern.kind == "parallel":
            return len(naive.parallel(twin, pattern.labels))
        return len(counted(twin, options, pattern.steps))

    def read(text):
        return parse_pattern(text, result.search.kind, twin.labels)

    claims = {
        r"The log has no event '(.)'\.": lambda p, label: label not in twin.labels,
        r"It never occurs\.": lambda p: count(p) == 0,
        r"Mining lists only .*": lambda p: p.kind == "serial" and len(p) > len(p.steps),
        r"Its \w+ is (\d+), below min_\w+ = (\d+)\.": (
            lambda p, own, least: count(p) == int(own) < int(least) == threshold
        ),
        r"It has (\d+) events, and the max size is 3\.": lambda p, size: len(p) == int(size) > 3,
        r".* that start with (.)\.": lambda p, label: label not in p.steps[0],
        r".* that end with (.)\.": lambda p, label: label not in p.steps[-1],
        r"One of its labels is itself below .*": (
            lambda p: min(count(read(label)) for label in p.labels) < threshold
        ),
        r"With a single step .*": lambda p: len(p.steps) == 1,
        r"Its conf is (.*), below 0.6\.": (
            lambda p, conf: abs(float(conf) - count(p) / count(Rule(p, -1).pre)) < 0.001
        ),
        r"It is not maximal: it is contained in (.*)\.": (
            lambda p, other: read(other) in listed and naive.contains(read(other).steps, p.steps)
        ),
    }
    for pattern in (pattern_for(result, steps), *map(result.pattern, result.nodes[:8])):
        reason = ask(result, quality, pattern).reason
        assert (reason is None) == (pattern in listed)
        if reason is not None:
            ((said, holds),) = [(m, f) for c, f in claims.items() if (m := re.fullmatch(c, reason))]
            assert holds(pattern, *said.groups()), reason


@pytest.mark.parametrize(
    ("text", "k", "episode", "expected"),
    [
        (
            "A1 A2 B3 A9",
            "2",
            "A B",
            "A was followed by B within 2 in 2 of 3 times (67%). "
            "With no event used twice, fr is 1 (conf 33%).",
        ),
        (
            "A1 B1 C2 A5 C6",
            "2",
            "{A, B} -> C",
            "A with B was followed by C within 2 in 1 of 1 time (100%).",
        ),
        (
            " ".join(f"A{10 * n} B{10 * n + 1}" for n in range(300)) + " A9000",
            "1",
            "A B",
            "A was followed by B within 1 in 300 of 301 times (>99%).",
        ),
    ],
    ids=["both numbers", "simultaneous labels", "nearly all"],
)
def test_wording(text, k, episode, expected):
    result = mine(log_of(text), Search(k=k, min_fr=1, max_size=1))
    assert ask(result, Quality(), parse_pattern(episode, "serial", "ABC")).sentence == expected


@pytest.mark.parametrize(("k", "said"), [("5400", "1.5 h"), ("3601s", "3601s")])
def test_a_bound_is_never_rounded_into_another(k, said):
    result = mine(log_of("A1 B3602", clock=Clock(unit="s")), Search(k=k, min_fr=1))
    assert f"within {said} in 1 of 1" in ask(result, Quality(), Pattern.of("serial", "AB")).sentence


def test_a_value_is_never_rounded_up_to_the_threshold_that_it_missed():
    result = mine(log_of("A1 B2 A11 B12 A21"), Search(k="1", min_fr=1))
    reason = ask(result, Quality(min_conf=0.667), Pattern.of("serial", "AB")).reason
    assert reason == "Its conf is 0.6667, below 0.667."


@settings(max_examples=200)
@given(rows(most=8, cases="abc", latest=9), st.booleans(), any_search(), st.integers(1, 4))
def test_every_notice_about_an_empty_result_is_true(rows, row_order, options, threshold):
    loose, twin = mined(rows, row_order, max_size=2, **options)
    options |= {"min_sup": str(threshold)} if "min_sup" in options else {"min_fr": threshold}
    result, _ = mined(rows, row_order, max_size=2, **options)
    if result.tree.size[result.nodes].max(initial=0) == 2:
        return
    opening, cause = result.notices[0].split(": ", 1)
    assert opening == ("Only single events were found" if len(result) else "Nothing was found")
    size = 2 if len(result) else 1
    counts = loose.tree.count[loose.nodes[loose.tree.size[loose.nodes] == size]]
    cases = [case for _, _, case in twin.events]
    if best := re.search(r"is (\d+), but the best .* reaches (\d+)", cause):
        assert int(best[2]) == counts.max() < threshold == int(best[1])
    elif "has a label or a count below" in cause:
        assert options["counting"] == "head"
    else:
        assert len(counts) == 0
        assert ("every case has a single" in cause) <= (len(set(cases)) == len(cases))
        moments = {event[1:] for event in twin.events}
        assert ("share one time" in cause) <= (len(moments) == len(set(cases)))


def test_a_percentage_says_what_count_it_comes_to():
    result = mine(log_of("A1 B2 | A1 B2 | C1"), Search(kind="sequences", min_sup="50%"))
    assert result.notices == ("min_sup = 50% comes to 2 of 3 cases.",)
