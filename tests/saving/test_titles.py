import pytest

from episode_studio.drawing.titles import compact, fitted, shortened, told_apart

LONG = "Connection {}: HMI_Connection_1 Station 192.168.1.70 Rack 0 Slot 1"


@pytest.mark.parametrize(
    ("title", "short"),
    [
        ("A → A → A → A", "A ×4"),
        ("A → B → B → A", "A → B ×2 → A"),
        ("A → A ⇒ A → A → A", "A ×2 ⇒ A ×3"),
        ("{A, A, B}", "{A ×2, B}"),
        ("{A, B} → {A, B}", "{A, B} ×2"),
        ('"x → x" → "x → x" → "say ""a, a"""', '"x → x" ×2 → "say ""a, a"""'),
        ("A (60%, ×4) → {B (60%, ×4), C}", "A (60%, ×4) → {B (60%, ×4), C}"),
    ],
)
def test_what_repeats_stands_once(title, short):
    assert compact(title) == short


def test_long_labels_give_way_before_short_ones_and_before_any_step():
    title = fitted(f"{LONG.format('lost')} → Pump tripped → {LONG.format('made')}", 90)
    first, second, third = title.split(" → ")
    assert len(title) <= 90 and second == "Pump tripped"
    assert first.startswith("Connection lost") and third.startswith("Connection made")


@pytest.mark.parametrize("most", range(1, 12))
def test_a_shortened_text_is_no_longer_than_asked(most):
    assert len(shortened("abcdefghij", most)) == min(most, 10)


def test_long_names_that_start_alike_begin_where_they_differ():
    lost, found = LONG.format("lost"), LONG.format("found")
    names = told_apart([lost, found, lost, "ER Triage", "ER Registration"])
    assert [name[:7] for name in names] == ["…lost: ", "…found:", "…lost: ", "ER Tria", "ER Regi"]
    assert told_apart([lost, lost]) == [lost, lost]
