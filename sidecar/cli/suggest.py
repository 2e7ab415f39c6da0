"""`didyoumean suggest`: correct queries with no server. The snapshot stands in for the engine."""

import json as jsonlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.commands import Commands
from sidecar.cli.local import Local, speeding_up, typed_lines
from sidecar.cli.options import AsJson, LogFile
from sidecar.correct.suggestion import Suggestion
from sidecar.text.fold import encodable

app = Commands()


@app.command()
def suggest(
    queries: Annotated[
        list[str] | None, typer.Argument(metavar="[QUERY]...", help="Default: standard input.")
    ] = None,
    *,
    local: Local,
    log: LogFile = None,
    json: AsJson = False,
) -> None:
    """Correct queries against a file or a snapshot, with no server."""
    for query, suggestions in suggestions_for(local, queries or typed_lines(), log):
        typer.echo(_as_json(query, suggestions or []) if json else as_text(query, suggestions))


def suggestions_for(
    local: Local, queries: Iterable[str], log: Path | None = None
) -> Iterator[tuple[str, list[Suggestion] | None]]:
    """Each query with its suggestions, or None if it has hits."""
    corrector, rules = local.open(log)
    for query in speeding_up(queries):
        query = encodable(query)  # an argument's stray bytes cannot be printed
        found = corrector.rescue(query, rules=rules, policy=local.policy)
        yield query, None if not found and corrector.has_hits(query) else found


def as_text(query: str, suggestions: list[Suggestion] | None) -> str:
    if not suggestions:
        return f"{query}\t({'has hits' if suggestions is None else 'no suggestion'})"
    return f"{query}\t" + "\t".join(
        f"→ {each.text} ({each.score:.2f}, {each.reason})" for each in suggestions
    )


def _as_json(query: str, suggestions: list[Suggestion]) -> str:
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
