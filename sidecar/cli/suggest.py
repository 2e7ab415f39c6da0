"""`didyoumean suggest`: correct queries with no server. The snapshot stands in for the engine."""

import json as jsonlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sidecar.cli.local import corrector_from, rules_from, speeding_up, typed_lines
from sidecar.cli.options import DATA, INDEX, AsJson, Docs, EncodingNames, Fields, LogFile, PolicyOption
from sidecar.correct.suggestion import Policy, Suggestion

if TYPE_CHECKING:
    from sidecar.correct.corrector import Corrector
    from sidecar.correct.rules import Rules

app = typer.Typer()


@app.command()
def suggest(
    queries: Annotated[
        list[str] | None, typer.Argument(metavar="[QUERY]...", help="Default: standard input.")
    ] = None,
    docs: Docs = None,
    field: Fields = None,
    log: LogFile = None,
    encoding: EncodingNames = None,
    data: Annotated[Path | None, DATA] = None,
    index: Annotated[str | None, INDEX] = None,
    policy: PolicyOption = Policy.BALANCED,
    json: AsJson = False,
) -> None:
    """Correct queries against a file or a snapshot, with no server."""
    corrector = corrector_from(docs, field, log, encoding, data, index)
    rules = rules_from(data, index)
    for query, suggestions in answers(corrector, queries or typed_lines(), rules, policy):
        typer.echo(_as_json(query, suggestions or []) if json else as_text(query, suggestions))


def answers(
    corrector: "Corrector",
    queries: Iterable[str],
    rules: "Rules | None" = None,
    policy: Policy = Policy.BALANCED,
) -> Iterator[tuple[str, list[Suggestion] | None]]:
    """Each query with its suggestions, or None if it has hits."""
    from sidecar.correct.rules import NO_RULES
    from sidecar.text.fold import encodable

    for query in speeding_up(queries):
        query = encodable(query)  # an argument's stray bytes cannot be printed
        found = corrector.rescue(query, rules=rules or NO_RULES, policy=policy)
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
