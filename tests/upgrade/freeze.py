"""Store one of everything, from invented data, and pack it up for the tests of later releases.

    PYTHONPATH=RELEASE python tests/upgrade/freeze.py CLUSTER_URL EMPTY_REDIS_URL OUT.tar.xz

`format-1.tar.xz` was written so by commit 3a40866, whose modules this imports. It is never written again.
"""

import base64
import json
import subprocess
import sys
import tarfile
import tempfile
import time
from dataclasses import replace
from itertools import count
from pathlib import Path

import urllib3
from redis import Redis

TITLES = [
    *["Leather wallet", "Copper kettle", "Wireless mouse", "Linen curtain", "Coffee grinder", "Zorbex lamp"],
    *["蓝牙耳机", "不锈钢保温杯", "電子レンジ", "バックアップ 手順"],
]
LOG = """query,count,time
leather wallet,12,2026-12-01T10:00:00Z
leather wallet,3,2026-12-02T10:00:00Z
蓝牙耳机,7,2026-12-02T11:00:00Z
marzipan teapot,2,
ann.lee@example.com,1,
"""
PAIRS = "typed\tmeant\tcount\ncopper kdl\tcopper kettle\t40\nlinen krtn\tlinen curtain\t25\n"


def run(*arguments):
    """The lists record the host of each change, so it is given a plain name."""
    code = "import socket; socket.gethostname = lambda: 'host'; from sidecar.cli.main import main; main()"
    subprocess.run([sys.executable, "-P", "-c", code, *map(str, arguments)], check=True)


def snapshots(data, cluster, scratch):
    for name, text in {"docs.txt": "\n".join(TITLES), "log.csv": LOG, "pairs.tsv": PAIRS}.items():
        (scratch / name).write_text(text)
    learnt = ["--data", data, "--log", scratch / "log.csv", "--pairs", scratch / "pairs.tsv"]
    run("build", "--index", "from-file", "--docs", scratch / "docs.txt", *learnt)
    for number, title in enumerate(TITLES):
        document = {"title": title, "note": "unread"}
        urllib3.request("PUT", f"{cluster}/from-cluster/_doc/{number}?refresh", json=document, timeout=60)
    run("build", "--index", "from-cluster", "--cluster", cluster, "--field", "title", *learnt)
    urllib3.request("DELETE", f"{cluster}/from-cluster", timeout=60)


def models(data):
    from sidecar.models.material import Material
    from sidecar.models.presets import PRESETS
    from sidecar.models.train import Plan, train

    for presets in PRESETS.values():
        sizes = {"width": 16, "heads": 2, "encoder_layers": 1, "decoder_layers": 1, "pair_slots": 16}
        presets["tiny"] = replace(presets["small"], **sizes, vocabulary=160, batch_tokens=256)
    material = Material(TITLES, {}, ["en", "zh", "ja"])
    train(data, "from-file", material, Plan(10, "tiny"), lambda *_: None, count().__next__)


def lists(*where):
    run("whitelist", "add", "zorbix", "Big Co", "--note", "brands", *where)
    run("whitelist", "add", "ketle", "--index", "from-file", "--expires", "2099-01-01", *where)
    run("whitelist", "add", "gone", *where)
    run("whitelist", "remove", "gone", *where)
    run("pinned", "add", "billfold", "leather wallet", *where)
    run("blocked", "add", "mose", "mouse", *where)
    run("never-suggest", "add", "grinder", *where)


def journal(redis, data, *where):
    from sidecar.quality.events import Offer, Search
    from sidecar.quality.feedback import feedback
    from sidecar.quality.journal import Journal
    from sidecar.quality.store import open_store

    journal, offer = Journal(open_store(redis, data)), Offer("leather wallet", 0.99, "spelling")
    journal.count("from-file", searches=50, empty=3)
    journal.record(Search(index="from-file", typed="leather walet", offers=(offer,), first_hit=TITLES[0]))
    journal.record(Search(index="from-file", typed="marzipan teapot"))
    journal.record(Search(index="from-file", typed="ann.lee@example.com"))
    about = {"typed": "leather walet", "suggested": offer.text, "key": "search-1"}
    journal.hear([feedback("accept", **about), feedback("click", position=1, **about)])
    journal.hear([feedback("complaint", **about)])
    journal.flush()
    run("audit", "show", *where)
    run("audit", "judge", 1, "right", *where)


if __name__ == "__main__":
    cluster, redis, out = sys.argv[1:]
    with tempfile.TemporaryDirectory() as kept, tempfile.TemporaryDirectory() as scratch:
        data = Path(kept, "data")
        snapshots(data, cluster, Path(scratch))
        models(data)
        for url, where in ((None, ["--data", data]), (redis, ["--redis", redis])):
            lists(*where)
            journal(url, data, *where)
        client = Redis.from_url(redis)
        dumps = {key.decode(): base64.b64encode(client.dump(key)).decode() for key in client.scan_iter()}
        Path(kept, "redis.json").write_text(json.dumps(dumps))
        Path(kept, "time").write_text(str(time.time()))
        with tarfile.open(out, "w:xz") as archive:
            archive.add(kept, ".")
