"""How long the admin's calls take with a million whitelist entries and a full journal.

Run it with: PYTHONPATH=. python benchmarks/admin.py
"""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from sidecar.lists.editor import Editor
from sidecar.lists.entries import ListKind, make_entry
from sidecar.quality.events import EmptySearch, ShownOffer
from sidecar.quality.journal import Journal
from sidecar.quality.location import open_store
from sidecar.quality.store import SEARCHES

sys.path.insert(0, "tests")
from support import Sidecar, run

ENTRIES = 1_000_000
PAGE = {"kind": "whitelist", "limit": 25}
CALLS: dict[str, tuple[str, dict[str, Any]]] = {
    "first page": ("ListEntries", PAGE),
    "last page": ("ListEntries", {**PAGE, "offset": ENTRIES - 25}),
    "search the list": ("ListEntries", {**PAGE, "search": "abc"}),
    "report": ("GetReport", {"days": 90}),
    "causes": ("GetCauses", {}),
    "audit": ("GetAudit", {}),
}


def fill(data: Path) -> None:
    chance = random.Random(1)

    def word(length: int) -> str:
        return "".join(chance.choices(ascii_lowercase, k=length))

    run("build", "--data", data, "--index", "shop", "--docs", "sidecar/cli/catalog.txt").check_returncode()
    Editor(None, data).add(make_entry(ListKind.WHITELIST, word(11)) for _ in range(ENTRIES))
    journal = Journal(open_store(None, data))
    for number in range(1, SEARCHES.entries + 1):
        journal.record(
            EmptySearch(
                index="shop", typed=f"{word(6)} lamp", offers=(ShownOffer("desk lamp"),) * (number % 2)
            )
        )
        if not number % 10_000:
            journal.flush()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        fill(data := Path(folder))
        with Sidecar(data) as sidecar:
            sidecar.wait_until_ready()
            headers = {"Authorization": f"Bearer {(data / 'token').read_text()}"}
            for title, (method, request) in CALLS.items():
                seconds = []
                for _ in range(5):
                    start = time.perf_counter()
                    sidecar.admin.ok("POST", f"/v1/{method}", request, headers)
                    seconds.append(time.perf_counter() - start)
                print(f"{title:<16} median {statistics.median(seconds):.3f} s, slowest {max(seconds):.3f} s")


if __name__ == "__main__":
    main()
