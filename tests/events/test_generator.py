import numpy as np
import pytest

from episode_studio.errors import InputError
from episode_studio.events.generator import Model, generate


def test_the_seed_decides():
    assert np.array_equal(generate(Model(seed=3)).times, generate(Model(seed=3)).times)
    assert len(generate(Model(seed=3))) != len(generate(Model(seed=4)))


def test_the_default_model_has_the_fitted_rates():
    log = generate(Model(length=1000))
    rates = dict(zip(log.label_names, log.label_counts / 1000, strict=True))
    expected = {"A": 6, "L": 12, "M": 17.4, "N": 22.53, "H": 27.4}
    assert {label: rates[label] for label in expected} == pytest.approx(expected, rel=0.04)


def test_each_event_triggers_the_next_after_the_delay():
    model = Model((("A", 0.01),), (("A", "B"),), 2, 2, reliability=1, length=1000)
    log = generate(model)
    assert set(log.times[log.labels == 1] - log.times[log.labels == 0]) == {2_000_000}


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Model(chains=(("A", "B", "A"),)), "loop"),
        (Model(length=1e9), "limit"),
        (Model(reliability=2), "between 0 and 1"),
        (Model(shortest_delay=1), "shortest first"),
        (Model(rates=(("A", float("nan")),)), "rate"),
        (Model(rates=(), chains=()), "no events"),
    ],
)
def test_bad_models_are_named(model, message):
    with pytest.raises(InputError, match=message):
        generate(model)
