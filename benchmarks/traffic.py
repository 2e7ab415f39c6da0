"""What the hooks cost the traffic that they do not correct, and large requests that they do."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import made
import peers
from scale import own_megabytes
from searches import BARE, Row, in_turns
from servers import Node
from support import Engine, Http, Sidecar, match, ndjson, run


def measure(node: Node) -> dict[str, Row]:
    titles, rows = made.titles("en", 100_000), {}
    with Engine(node.url) as engine, TemporaryDirectory() as data:
        index, pages = peers.load(engine, titles), made.titles("en", 1000, seed=1, most_words=4000)
        long_index = peers.load(engine, pages)
        for name in (index, long_index):
            place = ["--cluster", node.url, "--index", name]
            run("build", "--data", data, *place).check_returncode()
            run("install", *place).check_returncode()
        with Sidecar(Path(data), "--cluster", node.url, grpc=node.sidecars[0]) as proxy:
            proxy.wait_until_ready()

            def compare(path: str, bodies: list[bytes]) -> Row:
                """Median milliseconds. No hook gets a body that another had, and the first half warms up."""

                def by(client: Http, headers: dict, share: int) -> Callable[[int], object]:
                    return lambda i: client.send("POST", path, bodies[3 * i + share], headers).data

                systems = {
                    "bare": by(engine, BARE, 0),
                    "plugin": by(engine, {}, 1),
                    "proxy": by(proxy, {}, 2),
                }
                _, times = in_turns(systems, [*range(len(bodies) // 3)])
                return {name: median(each[len(each) // 2 :]) for name, each in times.items()}

            def searches(texts: list[str]) -> list[bytes]:
                return [json.dumps({"query": match(text)}).encode() for text in texts]

            found = [" ".join(title.split()[:2]) for title in titles[:30_000]]
            rows["with hits"] = compare(f"/{index}/_search", searches(found))
            common = [json.dumps({"size": 2000, "query": {"match_all": {}}}).encode()] * 300
            rows["2,000 hits"] = compare(f"/{index}/_search", common)
            rows["typo in long documents"] = compare(
                f"/{long_index}/_search", searches(made.typos(pages, 900))
            )
            long = [made.slipped(" ".join(page.split()[:25]))[:250] for page in pages[:600]]
            rows["typo in 25 words"] = compare(f"/{long_index}/_search", searches(long))

            typos = made.typos(titles, 6000)
            batches = [
                ndjson(*(line for text in typos[i : i + 100] for line in ({}, {"query": match(text)})))
                for i in range(0, len(typos), 100)
            ]
            rows["_msearch of 100 typos"] = compare(f"/{index}/_msearch", batches)
            del rows["_msearch of 100 typos"]["plugin"]

            seconds, before = {"bare": 0.0, "proxy": 0.0}, own_megabytes(proxy.pid("the proxy"))
            for body in peers.bulks(titles * 3):
                for name, client in (("bare", engine), ("proxy", proxy)):
                    began = time.perf_counter()
                    assert client.send("POST", f"/{long_index}/_bulk", body).status == 200
                    seconds[name] += time.perf_counter() - began
            grown = own_megabytes(proxy.pid("the proxy")) - before
            rows["bulk of 300,000, seconds"] = {**seconds, "proxy_grew_mb": grown}
    return rows
