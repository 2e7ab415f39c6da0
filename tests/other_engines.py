"""What `make test-engines` runs on: Elasticsearch, OpenSearch 2, and Lucene's language analyzers."""

import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import urllib3
from maven import fetched
from servers import free_port, installed, opensearch, wait_for

from sidecar.deploy.servers import QUICK_START, running, unprivileged

ELASTICSEARCH = "8.19.21"
_SERVER = (
    f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{ELASTICSEARCH}:zip",
    "215d5f3dbf0609a149f6218a9e47b6ae2df34ebbff3c5754e35f15a5e5393c8a",
)
_ANALYZERS = {
    "org.apache.lucene:lucene-analysis-kuromoji:10.3.2:jar": (
        "d729a1d2066338f01f66ddeb94ff2173cdc8ba34b09af89dd82aed5714a594fc"
    ),
    "org.apache.lucene:lucene-analysis-smartcn:10.3.2:jar": (
        "28d4f4f1d31562b40a66473fd44df71d36a25f149124f1cf8fbd442a278ae1b5"
    ),
}

LACKS = {
    "elasticsearch": {
        "search templates are a module that this distribution lacks": "emplate|header_line|no_check_means",
        "so are `search_as_you_type` and `join`": "not_in_the_source|child_documents",
        "only OpenSearch has search pipelines": "search_pipeline",
    },
    "opensearch-2": {"it has no `combined_fields` query": "combined_fields"},
}
"""Why an engine cannot run some of the tests, and a pattern that finds them by their ids."""


def can_run(engine: str, test: str) -> bool:
    return not any(re.search(pattern, test) for pattern in LACKS[engine].values())


@contextmanager
def started(engine: str) -> Iterator[str]:
    """The URL of a new, empty node."""
    if engine == "elasticsearch":
        with elasticsearch() as url:
            yield url
    else:
        with opensearch(release="2.19", brief=True) as node:
            yield node.url


@contextmanager
def elasticsearch(password: str = "", settings: Mapping[str, object] = {}) -> Iterator[str]:
    """Elastic's smallest distribution, which is the server and its security with few other modules.

    With a `password` for the user `elastic`, security is on.
    """
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="didyoumean-elasticsearch-") as name:
        with zipfile.ZipFile(fetched(*_SERVER)) as archive:
            archive.extractall(name)
        home = Path(name, f"elasticsearch-{ELASTICSEARCH}")
        for program in (home / "bin").iterdir():
            program.chmod(0o755)
        _plugin(home / "plugins/modules", "MissingModules", home, f"elasticsearch.version={ELASTICSEARCH}")
        (home / "tmp").mkdir()
        environment = {
            "PATH": os.defpath,
            "ES_JAVA_HOME": str(installed() / "lib/jvm"),
            "ES_JAVA_OPTS": "-Xms768m -Xmx768m" + QUICK_START,
            "ES_TMPDIR": str(home / "tmp"),
        }
        if password:
            add = [home / "bin/elasticsearch-keystore", "add", "--stdin", "--force", "bootstrap.password"]
            subprocess.run(add, input=password, env=environment, text=True, capture_output=True, check=True)
        chosen = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": 0,
            "cluster.routing.allocation.disk.threshold_enabled": "false",
            "xpack.security.enabled": str(bool(password)).lower(),
            **settings,
        }
        command = [home / "bin/elasticsearch", *(f"-E{key}={value}" for key, value in chosen.items())]
        options = {"env": environment, "cwd": home, **unprivileged(Path(name))}
        with running(command, port, home / "output.log", **options) as launcher:
            url = f"http://127.0.0.1:{port}"
            headers = urllib3.make_headers(basic_auth=f"elastic:{password}" if password else None)
            health = f"{url}/_cluster/health?wait_for_status=green"
            try:
                wait_for(lambda: urllib3.request("GET", health, headers=headers, timeout=60).status == 200)
                yield url
            finally:
                launcher.terminate()  # Unlike a kill, this waits for its child, which is the server.
                launcher.wait()


def language_analyzers(folder: Path) -> Path:
    """A plugin for OpenSearch 3.5 with `kuromoji` and `smartcn`, unpacked in the folder."""
    (folder := folder / "analyzers").mkdir()
    for artifact in _ANALYZERS.items():
        shutil.copy(fetched(*artifact), folder)
    _plugin(folder, "Analyzers", installed() / "libexec/opensearch", "opensearch.version=3.5.0")
    return folder


def _plugin(folder: Path, name: str, home: Path, version: str) -> None:
    """Compile the class of this name in tests/engines, against the engine in `home` and the folder's jars."""
    folder.mkdir(exist_ok=True)
    path, jdk = os.pathsep.join([str(home / "lib/*"), str(folder / "*")]), installed() / "lib/jvm/bin"
    source = Path(__file__).parent / f"engines/{name}.java"
    with tempfile.TemporaryDirectory() as classes:
        subprocess.run([jdk / "javac", "-proc:none", "-cp", path, "-d", classes, source], check=True)
        subprocess.run([jdk / "jar", "cf", folder / "plugin.jar", "-C", classes, "."], check=True)
    lines = [f"name={folder.name}", f"classname=testplugin.{name}", "description=For tests", "version=1"]
    (folder / "plugin-descriptor.properties").write_text("\n".join([*lines, "java.version=21", version]))
