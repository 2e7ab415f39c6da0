from pathlib import Path

import pytest

from sidecar.quality.journal import Journal
from sidecar.quality.location import open_store
from sidecar.quality.store import JournalStore


@pytest.fixture(params=["redis", "file"])
def where(request: pytest.FixtureRequest, tmp_path: Path) -> tuple[str | None, Path]:
    return request.getfixturevalue("redis_url") if request.param == "redis" else None, tmp_path


@pytest.fixture
def store(where: tuple[str | None, Path]) -> JournalStore:
    return open_store(*where)


@pytest.fixture
def journal(store: JournalStore) -> Journal:
    return Journal(store)
