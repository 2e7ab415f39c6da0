"""The files of a source tree that are the project's own: not ignored, hidden, vendored or secret."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from sidecar.errors import UserError

_NOT_OURS = {"node_modules", "vendor", "third_party", "site-packages", "__pycache__", "venv"}
_SECRET = re.compile(
    r"\.(?:env|pem|key|p12|pfx|jks|keystore|kdbx|tfvars)$|^id_(?:rsa|dsa|ecdsa|ed25519)"
    r"|^(?:secrets?|credentials?)(?:\.|$)",
    re.IGNORECASE,
)

_Rules = list[tuple[str, GitIgnoreSpec]]
"""Each folder's own, outermost first."""


def source_files(root: Path) -> Iterator[Path]:
    """In order. A folder that cannot be read is an error, or a rerun would retire its terms."""
    try:
        yield from [root] if root.is_file() else _walk(root, _inherited(root))
    except OSError as error:
        raise UserError(f"cannot read {error.filename}: {error.strerror}") from None


def _inherited(root: Path) -> _Rules:
    """What the repository around `root` ignores."""
    folders = [root, *root.parents]
    top = next((i for i, folder in enumerate(folders) if (folder / ".git").exists()), None)
    if top is None:
        return []
    rules = _rules(folders[top], ".git/info/exclude")
    return rules + [rule for folder in folders[top:0:-1] for rule in _rules(folder)]


def _rules(folder: Path, name: str = ".gitignore") -> _Rules:
    if not (file := folder / name).is_file():
        return []
    kept = []
    for line in file.read_text("utf-8-sig", "replace").splitlines():
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError, re.error:
            continue  # as git does
        kept.append(line)
    return [(f"{folder}{os.sep}", GitIgnoreSpec.from_lines(kept))]


def _walk(folder: Path, rules: _Rules) -> Iterator[Path]:
    rules = rules + _rules(folder)
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.is_symlink() or _SECRET.search(entry.name):
            continue
        if entry.is_dir():
            if entry.name not in _NOT_OURS and not _is_ignored(entry.path + "/", rules):
                yield from _walk(Path(entry.path), rules)
        elif entry.is_file() and not _is_ignored(entry.path, rules):
            yield Path(entry.path)


def _is_ignored(path: str, rules: _Rules) -> bool:
    """The innermost rule that matches the path decides."""
    verdicts = (spec.check_file(path.removeprefix(folder)).include for folder, spec in reversed(rules))
    return next((verdict for verdict in verdicts if verdict is not None), False)
