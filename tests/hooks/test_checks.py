"""checks.toml through the proxy's check loop and the plugin's. Each gets the answer twice, as a hook may."""

import asyncio
import os
import subprocess
import tomllib
import zipfile
from pathlib import Path

import msgspec
import pytest
import servers

from sidecar.deploy.plugin import build_plugin
from sidecar.serve.hook.checking import Checks
from sidecar.serve.v1 import didyoumean_pb2 as pb

HERE = Path(__file__).parent
DATA = tomllib.loads((HERE / "checks.toml").read_text(encoding="utf-8"))
VECTORS = DATA["vector"] | {
    f"{word!r} in {text!r}": {
        "candidates": [[{"word": word}]],
        "replies": {"first": [text]},
        "sent": ["first"],
        **({"passed": {"0": text}} if holds else {"failed": [word]}),
    }
    for text, word, holds in DATA["literal"]
}


def answer_of(vector):
    def attempt(name):
        limits = {"full_page": 2, "max_reply_bytes": vector.get("max_reply_bytes", 10_000)}
        return pb.Attempt(body=name.encode(), **limits)

    def check(given):
        return pb.Check(
            word=given["word"],
            attempts=map(attempt, given.get("attempts", ["first"])),
            fallback=attempt("fallback"),
            premise=given.get("premise", given["word"]),
        )

    return pb.RescueResponse(
        candidates=[pb.Candidate(checks=map(check, each)) for each in vector.get("candidates", [])],
        premises=map(check, vector.get("premises", [])),
        must_be_empty=vector.get("must_be_empty", "").encode(),
    )


def page(hits):
    hits = [{"fields": {"title": [hit]}} if isinstance(hit, str) else dict(hit) for hit in hits]
    for hit in hits:
        hit["inner_hits"] = {name: page(inner) for name, inner in hit.get("inner_hits", {}).items()}
    return {"hits": {"hits": hits}}


def replies_of(vector):
    shards = {"total": 1, "successful": 1, "failed": 0}
    return {
        name: msgspec.json.encode(
            {"error": "failed", "status": reply}
            if isinstance(reply, int)
            else {
                "took": 1,
                "timed_out": name in vector.get("timed_out", []),
                "_shards": shards,
                **page(reply),
            }
        )
        for name, reply in vector["replies"].items()
    }


def expected(name):
    vector = VECTORS[name]
    return {
        "passed": vector.get("passed", {}),
        "failed": vector.get("failed", []),
        "sent": sorted(vector["sent"]),
    }


@pytest.mark.parametrize("name", VECTORS)
def test_the_proxy(name):
    answer, replies, sent = answer_of(VECTORS[name]), replies_of(VECTORS[name]), []

    async def search(bodies):
        sent.extend(body.decode() for body in bodies)
        return [msgspec.Raw(replies[body.decode()]) for body in bodies]

    checks = Checks(search)
    asyncio.run(checks.findings(answer))
    passed, failed = asyncio.run(checks.findings(answer))
    passed = {str(position): text for position, text in passed.items()}
    assert {"passed": passed, "failed": failed, "sent": sorted(sent)} == expected(name)


@pytest.fixture(scope="module")
def by_the_plugin(tmp_path_factory):
    """All the vectors in one JVM, with the jar that `plugin build` makes. It takes no running node."""
    folder, prefix = tmp_path_factory.mktemp("plugin"), servers.installed()
    home, jdk = prefix / "libexec/opensearch", prefix / "lib/jvm/bin"
    build_plugin(home, folder / "plugin.zip")
    with zipfile.ZipFile(folder / "plugin.zip") as plugin:
        plugin.extractall(folder)
    class_path = os.pathsep.join(map(str, [folder, folder / "*", home / "lib/*"]))
    subprocess.run(
        [jdk / "javac", "-proc:none", "-cp", class_path, "-d", folder, HERE / "RunChecks.java"], check=True
    )
    given = {
        name: {"answer": answer_of(vector).SerializeToString(), "replies": replies_of(vector)}
        for name, vector in VECTORS.items()
    }
    command = [jdk / "java", "-XX:TieredStopAtLevel=1", "-cp", class_path, "didyoumean.RunChecks"]
    result = subprocess.run(command, input=msgspec.json.encode(given), stdout=subprocess.PIPE, check=True)
    return msgspec.json.decode(result.stdout)


@pytest.mark.parametrize("name", VECTORS)
def test_the_plugin(name, by_the_plugin):
    assert by_the_plugin[name] == expected(name)
