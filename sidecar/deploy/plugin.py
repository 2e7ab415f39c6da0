"""Build the plugin's zip against the jars of the node that will load it."""

import io
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path
from string import Template

from sidecar.errors import UserError
from sidecar.serve.v1 import didyoumean_pb2

USE_THE_PROXY = "point the application at the proxy of `didyoumean serve` instead"

_PACKAGE = Path(__file__).parents[1]
SOURCES = next(p for p in (_PACKAGE / "plugin-config", _PACKAGE.parent / "plugin-config") if p.is_dir())
"""Inside the package in a wheel, and beside it in a checkout."""
_GRPC = ("grpc-api", "grpc-core", "grpc-netty-shaded", "grpc-util", "guava", "failureaccess", "perfmark-api")
_JAVA = "21"
"""The plugin runs in the node's JVM, and this is the oldest that OpenSearch 3 runs on."""


def build_plugin(home: Path, out: Path) -> str:
    """Returns the OpenSearch version that it is for."""
    release = _release(home)
    libraries = _grpc_jars(home)
    descriptor = Template((SOURCES / "plugin-descriptor.properties").read_text()).substitute(
        version=version("didyoumean-sidecar"), opensearch_version=release
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as plugin:
        plugin.writestr("plugin-descriptor.properties", descriptor)
        plugin.writestr("didyoumean.jar", _compiled(home, libraries))
        for path in [SOURCES / "plugin-security.policy", *libraries]:
            plugin.writestr(path.name, path.read_bytes())
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(content.getvalue())
    except OSError as error:
        raise UserError(f"cannot write {out}: {error.strerror}") from error
    return release


def _release(home: Path) -> str:
    for jar in home.glob("lib/*search-[0-9]*.jar"):
        if found := re.match(r"(opensearch|elasticsearch)-((\d+)\.\d+\.\d+)", jar.name):
            engine, release, major = found.groups()
            if (engine, major) != ("opensearch", "3"):
                raise UserError(
                    f"the plugin needs OpenSearch 3, and this is {engine} {release}: {USE_THE_PROXY}"
                )
            return release
    raise UserError(f"{home} is not a node's home folder: it has no lib/opensearch-VERSION.jar")


def _grpc_jars(home: Path) -> list[Path]:
    """The node's own grpc-java, so that building takes no network."""
    jars = [next(home.glob(f"*/transport-grpc/{name}-[0-9]*.jar"), None) for name in _GRPC]
    if not all(jars):
        raise UserError(
            f"{home} has no grpc-java to copy: run `bin/opensearch-plugin install transport-grpc` there first"
        )
    return list(filter(None, jars))


def _javac(home: Path) -> str:
    """That of the JDK which the node runs on, if it can be found. conda-forge keeps it in lib/jvm."""
    jdks = [
        os.environ.get("OPENSEARCH_JAVA_HOME"),
        home / "jdk",
        home.resolve().parent.parent / "lib/jvm",
        os.environ.get("JAVA_HOME"),
    ]
    folders = [*(Path(jdk, "bin") for jdk in jdks if jdk), *os.get_exec_path()]
    if not (javac := shutil.which("javac", path=os.pathsep.join(map(str, folders)))):
        raise UserError(f"no javac found: set OPENSEARCH_JAVA_HOME to a JDK {_JAVA} or later")
    return javac


def _compiled(home: Path, libraries: list[Path]) -> bytes:
    class_path = os.pathsep.join(map(str, [*home.glob("lib/*.jar"), *libraries]))
    content, javac = io.BytesIO(), _javac(home)
    with tempfile.TemporaryDirectory() as classes, zipfile.ZipFile(content, "w") as jar:
        options = ["-J-XX:TieredStopAtLevel=1", "--release", _JAVA, "-proc:none", "-encoding", "UTF-8"]
        result = subprocess.run(
            [javac, *options, "-cp", class_path, "-d", classes, *SOURCES.glob("src/*/*.java")],
            capture_output=True,
            text=True,
        )
        if result.returncode:
            reason = next((line for line in result.stderr.splitlines() if "error" in line), "it failed")
            advice = f"OPENSEARCH_JAVA_HOME can name a JDK {_JAVA} or later"
            raise UserError(f"{javac} cannot build the plugin ({advice}): {reason}")
        for path in Path(classes).rglob("*.class"):
            jar.write(path, path.relative_to(classes))
        jar.writestr("didyoumean/contract.pb", didyoumean_pb2.DESCRIPTOR.serialized_pb)
    return content.getvalue()
