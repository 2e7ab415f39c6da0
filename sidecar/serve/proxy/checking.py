"""Run the candidates' checks, as proto/didyoumean/v1 describes. Each round is one `_msearch`."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

import msgspec

from sidecar.engine.literal import holding, pages
from sidecar.engine.replies import emptiness
from sidecar.engine.search import Json
from sidecar.serve.v1 import didyoumean_pb2 as pb


class _Step(NamedTuple):
    candidate: int
    check: pb.Check
    attempts: Sequence[pb.Attempt]
    """The one to run now, and those that may follow."""
    fell_back: bool = False


async def evidence(
    answer: pb.RescueResponse, run: Callable[[list[bytes]], Awaitable[list[msgspec.Raw]]]
) -> dict[int, str]:
    """By the position of each candidate that passes, a text that holds its first changed word."""
    candidates = answer.candidates
    steps = [_Step(n, check, check.attempts) for n, each in enumerate(candidates) for check in each.checks]
    texts: dict[int, str] = {}
    failed: set[int] = set()
    gate = [answer.must_be_empty] if answer.must_be_empty else []
    while steps:
        # The checks for the words of one candidate are often the same search.
        bodies = list(dict.fromkeys([*gate, *(step.attempts[0].body for step in steps)]))
        replies = dict(zip(bodies, await run(bodies), strict=True))
        if gate and not emptiness(replies[gate.pop()]):
            return {}
        following = []
        for step in steps:
            attempt, *later = step.attempts
            reply = msgspec.json.decode(replies[attempt.body], type=Json)
            if "error" in reply:
                # A cluster that is shedding load (429) is not asked again.
                if step.fell_back or reply.get("status") == 429:
                    failed.add(step.candidate)
                else:
                    following.append(step._replace(attempts=[step.check.fallback], fell_back=True))
            elif (text := holding(reply, step.check.word)) is not None:
                if step.check == candidates[step.candidate].checks[0]:
                    texts[step.candidate] = text
            else:
                full = any(len(page) >= attempt.full_page for page in pages(reply))
                if later and full and len(replies[attempt.body]) <= attempt.max_reply_bytes:
                    following.append(step._replace(attempts=later))
                else:
                    failed.add(step.candidate)
        steps = [step for step in following if step.candidate not in failed]
    return {position: texts[position] for position in sorted(texts.keys() - failed)}
