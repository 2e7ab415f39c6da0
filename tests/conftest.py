"""Real servers, started on first use.

For the tests that need no plugin, TEST_OPENSEARCH names a running node, and TEST_ENGINE another engine to
start: `elasticsearch` or `opensearch-2`.
"""

import os
from collections.abc import Iterator

import other_engines
import pytest
import servers
from hypothesis import settings
from redis import Redis
from secured import SecuredCluster, secured_cluster
from support import Engine

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ENGINE = os.environ.get("TEST_ENGINE")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if ENGINE:
        lacking = [item for item in items if not other_engines.can_run(ENGINE, item.nodeid)]
        config.hook.pytest_deselected(items=lacking)
        items[:] = [item for item in items if item not in lacking]


@pytest.fixture(scope="session")
def node() -> Iterator[servers.Node]:
    """It has the plugin, which calls two addresses. Its deadline is one that a busy machine does not miss."""
    sidecars = [f"127.0.0.1:{servers.free_port()}" for _ in range(2)]
    with servers.opensearch(sidecars=sidecars, settings={"didyoumean.deadline": "3s"}, brief=True) as node:
        yield node


@pytest.fixture(scope="session")
def secured(tmp_path_factory: pytest.TempPathFactory) -> Iterator[SecuredCluster]:
    """Two nodes with the security plugin and ours."""
    with secured_cluster(tmp_path_factory.mktemp("secured")) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def opensearch_url(request: pytest.FixtureRequest) -> Iterator[str]:
    if url := os.environ.get("TEST_OPENSEARCH"):
        yield url
    elif ENGINE:
        with other_engines.started(ENGINE) as url:
            yield url
    else:
        yield request.getfixturevalue("node").url


@pytest.fixture(scope="module")
def engine(opensearch_url: str) -> Iterator[Engine]:
    with Engine(opensearch_url) as engine:
        yield engine


@pytest.fixture(scope="session")
def _redis() -> Iterator[str]:
    with servers.redis() as url:
        yield url


@pytest.fixture
def redis_url(_redis: str) -> str:
    """An empty Redis."""
    with Redis.from_url(_redis) as client:
        client.flushall()
    return _redis
