import pytest


@pytest.fixture
def settings(settings):
    """With no public URL, so that the fake sends a browser back to the server on loopback."""
    return settings.model_copy(update={"public_url": None})
