import pytest

from sidecar.lists.editor import Editor


@pytest.fixture(params=["file", "redis"])
def url(request):
    """The Redis that is the store, or None if the data folder is."""
    return request.getfixturevalue("redis_url") if request.param == "redis" else None


@pytest.fixture
def editor(url, tmp_path):
    return Editor(url, tmp_path / "data")
