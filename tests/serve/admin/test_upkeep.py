"""The journal's background work, when its store fails."""

import asyncio

from sidecar.quality.events import EmptySearch
from sidecar.quality.journal import Journal, searches
from sidecar.quality.location import open_store
from sidecar.serve.admin.upkeep import Upkeep


def test_it_outlives_the_store_and_writes_the_rest_when_it_stops(tmp_path, caplog):
    journal = Journal(open_store(None, data := tmp_path / "not-yet"))
    upkeep = Upkeep(journal)

    async def until(troubled: bool) -> None:
        while bool(upkeep.problem) != troubled:  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    async def scenario() -> None:
        journal.record(EmptySearch(index="shop", typed="first"))
        task = asyncio.create_task(upkeep.run())
        await until(troubled=True)
        data.mkdir()
        await until(troubled=False)
        journal.record(EmptySearch(index="shop", typed="last"))
        task.cancel()
        await asyncio.wait([task])

    with caplog.at_level("INFO", "didyoumean"):
        asyncio.run(asyncio.wait_for(scenario(), 60))
    assert [each.typed for each in searches(journal.store, 1)] == ["last", "first"]
    assert [record.event for record in caplog.records] == ["journal_down", "journal_up"]
