import pytest

from episode_studio.mining.measures import cohesion


@pytest.fixture(autouse=True)
def masks_on_short_logs(monkeypatch):
    """Only long logs use them otherwise, and the slow twins need short ones."""
    monkeypatch.setattr(cohesion, "_LEAST_FOR_MASKS", 0)
