import os
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def need():
    """Skip a test whose surroundings are missing, except in CI, where that is a failure."""

    def need(present, what):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")

    return need


@pytest.fixture(scope="session")
def shared(need):
    need(SHARED.is_dir(), "the reference data in ../shared/data")
    return SHARED
