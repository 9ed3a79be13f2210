import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

# No deadline: an example's first call may compile a kernel.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public logs and benchmarks, which is not part of the project."""
    folder = os.environ.get("EPISODE_STUDIO_DATA")
    if not folder:
        pytest.skip("EPISODE_STUDIO_DATA is not set")
    return Path(folder)
