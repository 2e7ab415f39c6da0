"""`explain --cluster`: this process stands in for the sidecar and the hook."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from sidecar.cli.local import Local
from sidecar.cluster.connection import Cluster, Json
from sidecar.cluster.failures import connected
from sidecar.cluster.schema import Schema
from sidecar.cluster.survey import Survey
from sidecar.correct.corrector import Corrector
from sidecar.correct.rules import Rules
from sidecar.quality.explanation import Explanation
from sidecar.serve.behaviour import Behaviours
from sidecar.serve.corrector.trace import trace
from sidecar.serve.scope import Scope


def all_words(text: str) -> Json:
    """A search for plain words, each of which may be in any field."""
    return {
        "query": {"simple_query_string": {"query": text, "default_operator": "and", "flags": "WHITESPACE"}}
    }


def explain_on(
    cluster: Cluster, local: Local, corrector: Corrector, rules: Rules, behaviours: Behaviours, body: Json
) -> Explanation:
    index = local.index or ""
    with connected(cluster, index, f"read the mapping of {index}") as client:
        indices = Survey(client).behind(index)
    names = [index, *indices, *(alias for each in indices.values() for alias in each["aliases"])]
    behaviour = replace(behaviours.of(names), policy=local.policy)

    async def run(job: Callable[[], object]) -> object:
        return job()

    scope = Scope([corrector], rules, Schema.of(indices.values()), behaviour)
    return asyncio.run(trace(cluster, index, body, scope, run))
