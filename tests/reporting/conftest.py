import pytest

from app.runtime import Runtime
from app.settings import Settings
from tests.reporting.tracker import Tracker


@pytest.fixture
def runtime(db, clock, tmp_path):
    """Reports never call GitHub, so these tests do without the fake."""
    return Runtime(Settings(data_dir=tmp_path, model_dir=tmp_path), db, clock)


@pytest.fixture
def tracker(runtime):
    return Tracker(runtime)
