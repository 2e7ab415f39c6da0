"""Whitelist terms from a source tree: the names of the project, of its files, and in them."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path

from sidecar.errors import UserError
from sidecar.lists.harvest.names import names_in
from sidecar.lists.harvest.tree import source_files
from sidecar.lists.harvest.words import is_listed, is_ordinary

_SHORTEST, _SHORTEST_PART, _LONGEST = 3, 4, 64
_FILES_FOR_A_POOL = 200
_NAME = re.compile(r"[^\W\d]\w*(?:[-.]\w+)*")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_KEY = re.compile(
    r"(?:AKIA|ASIA)[A-Z0-9]{16}|AIza|(?:gh[pousr]|github_pat|[sr]k_live|[sr]k_test)_|(?:xox[abp]|glpat|sk)-"
)
_HASH = re.compile(r"(?=[a-f]*\d)[0-9a-f]{8,}", re.IGNORECASE)


def terms_in_tree(root: Path, progress: Callable[[int, int], None]) -> dict[str, str]:
    """Each term, with the first file that has it."""
    files = list(source_files(root))
    if not files:  # an unmounted volume must not retire every term
        raise UserError(f"{root} holds no files to harvest")
    top = root.parent if root.is_file() else root
    places = {root.stem if root.is_file() else root.name: "."}
    with ExitStack() as stack:
        if len(files) < _FILES_FOR_A_POOL:
            found: Iterator[set[str]] = map(names_in, files)
        else:
            pool = ProcessPoolExecutor(mp_context=get_context("spawn"))
            stack.callback(pool.shutdown, cancel_futures=True)
            found = pool.map(names_in, files, chunksize=16)
        for done, (file, names) in enumerate(zip(files, found, strict=True), 1):
            path = file.relative_to(top)
            place = path.as_posix()
            for name in [*path.parts[:-1], file.name.partition(".")[0], file.stem, *sorted(names)]:
                places.setdefault(name, place)
            progress(done, len(files))
    terms: dict[str, tuple[str, str]] = {}
    for name, place in places.items():
        for term in _terms(name):
            terms.setdefault(term.lower(), (term, place))
    return dict(terms.values())


def _terms(name: str) -> Iterator[str]:
    """`ZephyrixClient` gives itself and `Zephyrix`, which is what people search for."""
    name = name.strip("_")
    parts = _PART.findall(name) if name.isascii() else []
    shortest = _SHORTEST if name.isascii() else 2
    if shortest <= len(name) <= _LONGEST and _NAME.fullmatch(name) and not _looks_secret(name, parts):
        if not is_ordinary(name):
            yield name
        for part in parts if len(parts) > 1 else ():
            # A part that English has, be it only as a typo (`recieveAll`), is no name.
            if len(part) >= _SHORTEST_PART and part.isalpha() and not is_listed(part):
                yield part


def _looks_secret(name: str, parts: list[str]) -> bool:
    """A key or a hash: it has a known form, or falls into many tiny parts."""
    random = len(name) >= 16 and len(parts) >= 6 and sum(map(len, parts)) < 3 * len(parts)
    return random or bool(_KEY.match(name) or _HASH.search(name))
