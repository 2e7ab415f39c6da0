"""Files that only their owner may read: they hold documents, queries or secrets."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def make_private(path: Path) -> None:
    """Take away the rights of the group and of others, where this process and the file system can."""
    with suppress(OSError):
        if is_open(path) and not path.is_symlink():
            path.chmod(stat.S_IMODE(path.stat().st_mode) & ~0o077)


def is_open(path: Path) -> bool:
    with suppress(OSError):
        return bool(path.stat().st_mode & 0o077)
    return False


def provide_private(path: Path) -> None:
    """For a file that a library is about to open or create."""
    if not path.exists():
        path.touch(0o600)
    make_private(path)


def write_private(path: Path, content: bytes) -> None:
    """In one step, so that a crash leaves the old content or the new."""
    draft = path.with_name(f".{path.name}.next")
    draft.unlink(missing_ok=True)
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
