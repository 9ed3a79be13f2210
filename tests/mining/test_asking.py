import pytest
from hypothesis import given
from hypothesis import strategies as st

from episode_studio.errors import InputError
from episode_studio.events.generator import generate
from episode_studio.mining.filters.quality import select
from episode_studio.mining.mine import mine
from episode_studio.mining.queries.asking import ask
from episode_studio.mining.queries.occurrences import typical_delay
from episode_studio.mining.queries.rule_exceptions import find_exceptions
from episode_studio.mining.queries.sentences import rule_sentence, sentence
from episode_studio.mining.sweep import frequency_by_k, sweep, usual_ks
from episode_studio.model.pattern import Pattern, Rule, parse_pattern
from episode_studio.model.settings import Quality, Search
from tests.logs import log_of

LOG = log_of("A1 B2 C3 A10 B12 C13 A20 B21 A30 D31")


def serial(labels):
    return Pattern.of("serial", labels)


@pytest.mark.parametrize(
    ("labels", "quality", "reason"),
    [
        ("AB", Quality(), None),
        ("AD", Quality(), "Its fr is 1, below min_fr = 2."),
        ("DA", Quality(), "It never occurs."),
        ("AZ", Quality(), "The log has no event 'Z'."),
        ("AB", Quality(min_conf=0.8), "Its conf is 0.75, below 0.8."),
        ("AB", Quality(where="fr > 3"), "It fails the condition fr > 3."),
        ("AB", Quality(maximal=True), "It is not maximal: it is contained in A → B → C."),
        (
            "A",
            Quality(min_coh=0),
            "With a single step it has no indexes, so it fails any threshold.",
        ),
    ],
)
def test_why_a_pattern_is_not_in_the_table(labels, quality, reason):
    result = mine(LOG, Search(k="2", min_fr=2))
    assert ask(result, quality, serial(labels)).reason == reason


def test_an_infrequent_episode_has_the_values_that_mining_would_give_it():
    strict, loose = (mine(LOG, Search(k="2", min_fr=min_fr)) for min_fr in (4, 1))
    answer = ask(strict, Quality(), serial("ABC"))
    assert answer.values == loose.values(loose.find(serial("ABC")))
    assert answer.occurrences.tolist() == [[0, 1, 2], [3, 4, 5]]


def test_why_a_sequence_is_not_closed():
    result = mine(log_of("A1 B2 C2 | A1 B2 C2"), Search(kind="sequences", min_sup="2"))
    answer = ask(result, Quality(closed=True), Pattern("sequences", (("B", "C"),)))
    assert answer.reason == "It is not closed: A → {B, C} is in as many cases."


def test_sentences():
    result = mine(LOG, Search(k="2", min_fr=2))

    def said(pattern):
        return sentence(result, pattern, result.values(result.find(pattern)))

    assert said(serial("A")) == "A occurred 4 times."
    assert said(serial("AB")) == "A was followed by B within 2 in 3 of 4 times (75%)."
    assert rule_sentence(result, Rule(serial("ABC"), 1)) == (
        "A was followed by B, then C (within 2 at each step) in 2 of 4 times (50%)."
    )
    assert typical_delay(result, serial("AB")) == 1


def test_what_never_occurs_is_not_compared_with_chance():
    result = mine(LOG, Search(k="2", min_fr=2, chance=True))
    answer = ask(result, Quality(), serial("DA"))
    assert (
        sentence(result, answer.pattern, answer.values) == "D, then A, occurred within 2, 0 times."
    )


def test_a_follower_that_was_already_counted_is_no_exception():
    result = mine(log_of("A1 A2 B3 A9"), Search(k="2", min_fr=1))
    found = find_exceptions(result, Rule(serial("AB"), 1))
    assert (found.not_followed.tolist(), found.already_counted.tolist()) == ([[3]], [[1]])


def test_the_exceptions_of_a_sequence_rule_are_cases():
    result = mine(log_of("A1 B2 | B1 A2 | B1"), Search(kind="sequences", min_sup="1"))
    found = find_exceptions(result, Rule(Pattern.of("sequences", "AB"), 1))
    assert result.log.cases_of(found.not_followed[:, 0]).tolist() == [1]


def test_a_sweep_gives_what_separate_runs_give():
    log = generate()
    table = sweep(log, Search(min_fr=20), ["0.01", "0.02"])
    result = mine(log, Search(k="0.02", min_fr=20))
    row = table.row(1, named=True)
    assert row["frequent"] == len(result) > table["frequent"][0]
    assert row["coh+conf_b"] == len(select(result, Quality(None, 0.8, 0.5, maximal=True)))
    assert usual_ks(result) == ["5ms", "10ms", "15ms", "0.02", "30ms"]


def test_frequency_by_k():
    ticks, counts = frequency_by_k(mine(LOG, Search(k="2", min_fr=2)), serial("AB"))
    assert dict(zip(ticks, counts, strict=True)) == {1: 2, 2: 3, 3: 3, 5: 3, 10: 3, 15: 3}


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("A B", ("A", "B")),
        ("A->B → A", ("A", "B", "A")),
        ("ER Triage", ("ER Triage",)),
        ("ER Triage, A", ("ER Triage", "A")),
        ('"x → y" A', ("x → y", "A")),
    ],
)
def test_typed_episodes(text, labels):
    assert parse_pattern(text, "serial", ["A", "B", "ER Triage", "x → y"]).labels == labels


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "at least one"), ("{A", "braces"), ("{A, A}", "only once"), ("ER Triag", "'ER Triage'")],
)
def test_mistyped_episodes(text, message):
    with pytest.raises(InputError, match=message):
        parse_pattern(text, "serial", ["A", "B", "ER Triage"])


names = st.text('ab →,{}"->', min_size=1, max_size=4)


@given(st.lists(st.sets(names, min_size=1, max_size=2), min_size=1, max_size=3))
def test_a_printed_pattern_reads_back(steps):
    pattern = Pattern("sequences", tuple(tuple(sorted(step)) for step in steps))
    assert parse_pattern(str(pattern), "sequences", pattern.labels) == pattern


@given(st.text('AB →,{}"->\n', max_size=30))
def test_any_text_is_a_pattern_or_a_plain_error(text):
    try:
        assert set(parse_pattern(text, "sequences", ["A", "B"]).labels) <= {"A", "B"}
    except InputError as error:
        assert str(error).endswith((".", "?"))
