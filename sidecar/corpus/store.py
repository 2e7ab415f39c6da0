"""Where snapshots live: `DATA/snapshots/INDEX/VERSION/`, with the file `current` naming the one to use.

Models are kept the same way on a shelf of their own, `DATA/models/`, and so outlive a rebuild.
"""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from sidecar.errors import UserError


def index_folder(data: Path, index: str, shelf: str = "snapshot") -> Path:
    """Any name is safe: it is never more than one new folder under `data`."""
    digest = hashlib.sha256(index.encode(errors="surrogatepass")).hexdigest()[:12]
    return data / f"{shelf}s" / f"{re.sub(r'[^a-zA-Z0-9_-]', '_', index)[:64]}-{digest}"


def current(data: Path, index: str, shelf: str = "snapshot") -> Path | None:
    """The folder of the index's latest snapshot, if it has one. Cheap enough to poll."""
    folder = index_folder(data, index, shelf)
    try:
        return folder / (folder / "current").read_text()
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise UserError(f"cannot read the {shelf} of {index}: {error}") from error


@contextmanager
def publishing(data: Path, index: str, shelf: str = "snapshot") -> Iterator[Path]:
    """An empty folder, which becomes the current snapshot in one step if the block succeeds.

    The version before it stays, for readers that are opening it just then. Older ones are removed: a reader
    that still maps their files keeps them until it lets go.
    """
    folder = index_folder(data, index, shelf)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            previous = current(data, index, shelf)
            version = folder / f"v{time.time_ns()}"
            version.mkdir()
            try:
                yield version
                (folder / "next").write_text(version.name)
                for path in [*version.iterdir(), folder / "next"]:
                    with path.open("rb+") as file:
                        os.fsync(file.fileno())
            except BaseException:
                shutil.rmtree(version, ignore_errors=True)
                raise
            (folder / "next").replace(folder / "current")
            for old in set(folder.glob("v*")) - {version, previous}:
                shutil.rmtree(old, ignore_errors=True)
    except OSError as error:
        raise UserError(f"cannot write the {shelf} of {index} under {data}: {error.strerror}") from error
