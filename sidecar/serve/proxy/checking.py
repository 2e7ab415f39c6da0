"""Run the candidates' checks, as proto/didyoumean/v1 describes. Each round is one `_msearch`."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

import msgspec

from sidecar.engine.literal import pages, shows
from sidecar.engine.search import Json
from sidecar.serve.v1 import didyoumean_pb2 as pb


class _Step(NamedTuple):
    candidate: int
    check: pb.Check
    attempts: Sequence[pb.Attempt]
    """The one to run now, and those that may follow."""
    fell_back: bool = False


async def passing(
    candidates: Sequence[pb.Candidate], run: Callable[[list[bytes]], Awaitable[list[msgspec.Raw]]]
) -> list[pb.Candidate]:
    steps = [_Step(n, check, check.attempts) for n, each in enumerate(candidates) for check in each.checks]
    failed: set[int] = set()
    while steps:
        following = []
        for step, raw in zip(steps, await run([step.attempts[0].body for step in steps]), strict=True):
            reply, (attempt, *later) = msgspec.json.decode(raw, type=Json), step.attempts
            if "error" in reply:
                # A cluster that is shedding load (429) is not asked again.
                if step.fell_back or reply.get("status") == 429:
                    failed.add(step.candidate)
                else:
                    following.append(step._replace(attempts=[step.check.fallback], fell_back=True))
            elif not shows(reply, step.check.word):
                full = any(len(page) >= attempt.full_page for page in pages(reply))
                if later and full and len(raw) <= attempt.max_reply_bytes:
                    following.append(step._replace(attempts=later))
                else:
                    failed.add(step.candidate)
        steps = [step for step in following if step.candidate not in failed]
    return [each for n, each in enumerate(candidates) if n not in failed]
