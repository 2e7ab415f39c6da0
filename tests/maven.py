"""Files from Maven Central, fetched once and kept beside the servers."""

import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock
from servers import installed

_COPY = "org.apache.maven.plugins:maven-dependency-plugin:2.8:copy"


def fetched(artifact: str, sha256: str) -> Path:
    """`artifact` is GROUP:NAME:VERSION:TYPE."""
    kept = installed().parent / f"{sha256}.{artifact.rpartition(':')[2]}"
    with FileLock(kept.with_name("maven.lock")):
        if not kept.exists():
            assert shutil.which("mvn"), f"the tests need Maven, to fetch {artifact}"
            with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
                options = [f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
                subprocess.run(["mvn", "--batch-mode", "--quiet", _COPY, *options], cwd=folder, check=True)
                [file] = Path(folder).glob(f"*{kept.suffix}")
                assert hashlib.sha256(file.read_bytes()).hexdigest() == sha256
                file.replace(kept)
    return kept
