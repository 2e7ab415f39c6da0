"""`didyoumean suggest`: correct queries with no server. The snapshot stands in for the engine."""

import json as jsonlib
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sidecar.cli.build import learn
from sidecar.cli.options import DATA, INDEX, Docs, Encoding, Fields, Json, Log
from sidecar.errors import UserError

if TYPE_CHECKING:
    from sidecar.corpus.snapshot import Snapshot
    from sidecar.correct.suggestion import Suggestion

_INTERPRETED_SECONDS = 1.0

app = typer.Typer()


@app.command()
def suggest(
    queries: Annotated[
        list[str] | None, typer.Argument(metavar="[QUERY]...", help="Default: standard input.")
    ] = None,
    docs: Docs = None,
    field: Fields = None,
    log: Log = None,
    encoding: Encoding = "utf-8",
    data: Annotated[Path | None, DATA] = None,
    index: Annotated[str | None, INDEX] = None,
    json: Json = False,
) -> None:
    """Correct queries against a file or a snapshot, with no server."""
    from sidecar.corpus import store
    from sidecar.corpus.snapshot import Snapshot
    from sidecar.lists.file import whitelist_terms

    if docs:
        snapshot = learn(docs, field or [], log, encoding)
    elif not (data and index):
        raise UserError("name the documents with --docs FILE, or a snapshot with --data DIR --index NAME")
    elif folder := store.current(data, index):
        snapshot = Snapshot.open(folder)
    else:
        raise UserError(f"{data} holds no snapshot of {index}: make one with didyoumean build")
    terms = whitelist_terms(data, index or "") if data else []
    for query, suggestions in answers(snapshot, queries or typed_lines(), terms):
        typer.echo(_as_json(query, suggestions or []) if json else as_text(query, suggestions))


def typed_lines() -> Iterator[str]:
    for line in sys.stdin.buffer:
        yield line.decode("utf-8-sig", "replace").rstrip("\r\n")


def answers(
    snapshot: "Snapshot", queries: Iterable[str], whitelisted: Iterable[str] = ()
) -> Iterator[tuple[str, "list[Suggestion] | None"]]:
    """Each query with its suggestions, or None if it has hits."""
    import time

    from sidecar.correct.corrector import Corrector
    from sidecar.correct.guard import Whitelist
    from sidecar.correct.rules import Rules
    from sidecar.kernels import compile_kernels

    corrector, rules, spent = Corrector(snapshot), Rules(Whitelist(whitelisted)), 0.0
    for query in queries:
        if spent > _INTERPRETED_SECONDS:
            compile_kernels()
        started = time.monotonic()
        query = query.encode(errors="replace").decode()  # an argument's stray bytes cannot be printed
        found = None if corrector.has_hits(query) else corrector.correct(query, rules=rules)
        spent += time.monotonic() - started
        yield query, found


def as_text(query: str, suggestions: "list[Suggestion] | None") -> str:
    if not suggestions:
        return f"{query}\t({'has hits' if suggestions is None else 'no suggestion'})"
    return f"{query}\t" + "\t".join(
        f"→ {each.text} ({each.score:.2f}, {each.reason})" for each in suggestions
    )


def _as_json(query: str, suggestions: "list[Suggestion]") -> str:
    listed = [
        {
            "text": each.text,
            "score": round(each.score, 4),
            "reason": each.reason,
            "edits": [*map(asdict, each.edits)],
        }
        for each in suggestions
    ]
    return jsonlib.dumps({"query": query, "suggestions": listed}, ensure_ascii=False)
