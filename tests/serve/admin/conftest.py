"""One real sidecar, on OpenSearch and a Redis of its own, for all the admin's tests."""

import time
from collections.abc import Iterator
from pathlib import Path

import pytest
import servers
from browsing import chromium, signed_in
from playwright.sync_api import Browser, Page, expect
from redis import Redis
from servers import wait_for
from support import Engine, Sidecar, match

import sidecar.cli
from sidecar.corpus.store import index_folder
from sidecar.correct.rank import trees
from sidecar.lists.edit import ListEdit
from sidecar.lists.editor import Editor
from sidecar.quality.journal import Journal
from sidecar.quality.location import open_store
from sidecar.quality.report import Tuned
from sidecar.tuning.store import Tuning, Tunings, TuningStore

CATALOG = Path(sidecar.cli.__file__).with_name("catalog.txt").read_text().splitlines()
MARKUP = "Teapot <img src=x onerror=alert(1)> <b>bold</b>"


class Shop(Sidecar):
    def __init__(
        self, data: Path, cluster: str, index: str, redis: str, *arguments: object, grpc: str = ""
    ) -> None:
        super().__init__(
            data, "--cluster", cluster, "--index", index, "--redis", redis, *arguments, grpc=grpc
        )
        self.index, self.redis = index, redis
        self.editor, self.journal = Editor(redis, None), Journal(open_store(redis, None))

    @property
    def token(self) -> str:
        return (self.data / "token").read_text()

    def post(self, method: str, body: object):
        return self.admin.send("POST", f"/v1/{method}", body, {"Authorization": f"Bearer {self.token}"})

    def call(self, method: str, **request: object) -> dict:
        reply = self.post(method, request)
        assert reply.status == 200, reply.data
        return reply.json()

    def search(self, text: str, **options: object) -> list[str]:
        return self.suggestions(self.index, match(text, **options))

    def store_a_tuning(self) -> None:
        """It has the shipped trees, so it changes no answer."""
        measures, forest = trees.shipped()
        arrays = [(str(each.dtype), each.tobytes()) for each in forest]
        tunings = Tunings(kept=[Tuning(Tuned(self.index, time.time(), 200, 30, 20), measures, arrays, {})])
        TuningStore(self.redis).change(index_folder(self.data, self.index), lambda _: tunings)

    def await_figures(self, **figures: int) -> dict:
        wait_for(lambda: figures.items() <= self.call("GetReport")["total"].items(), 30)
        return self.call("GetReport")["total"]


@pytest.fixture(scope="package")
def _shop(opensearch_url: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Shop]:
    engine, data = Engine(opensearch_url), tmp_path_factory.mktemp("shop")
    index = engine.index([*CATALOG, MARKUP])
    with servers.redis() as redis, Shop(data, engine.url, index, redis, "--log-format", "json") as shop:
        shop.wait_until_ready()
        yield shop
    engine.send("DELETE", f"/{index}")


@pytest.fixture
def shop(_shop: Shop) -> Iterator[Shop]:
    """With empty lists and an empty journal. A test waits for the figures of any search that it makes."""
    yield _shop
    edit = ListEdit()
    for entry in _shop.editor.entries(None, everything=True):
        edit.set(entry, None)
    _shop.editor.change(lambda: edit, "clear", "the tests")
    with Redis.from_url(_shop.redis) as client:
        for key in client.keys("didyoumean:{journal}:*"):
            client.delete(key)


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser: Browser, shop: Shop) -> Iterator[Page]:
    with signed_in(browser, shop.admin.url, shop.token) as page:
        expect(page.get_by_text("No searches in this period")).to_be_visible()
        yield page
