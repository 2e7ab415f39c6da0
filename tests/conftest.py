"""Real servers, started on first use. TEST_OPENSEARCH names a running node to use instead."""

import os
from collections.abc import Iterator

import pytest
import servers
from hypothesis import settings
from redis import Redis
from support import Engine

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def opensearch_url() -> Iterator[str]:
    if url := os.environ.get("TEST_OPENSEARCH"):
        yield url
    else:
        with servers.opensearch() as node:
            yield node.url


@pytest.fixture(scope="module")
def engine(opensearch_url: str) -> Iterator[Engine]:
    engine = Engine(opensearch_url)
    yield engine
    for name in engine.created:
        engine.send("DELETE", f"/{name}")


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
