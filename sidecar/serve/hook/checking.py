"""Run an answer's checks, as proto/didyoumean/v1 describes. Each round is one `_msearch`."""

from collections.abc import Awaitable, Callable, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec

from sidecar.cluster.connection import Json
from sidecar.query.literal import holding, pages
from sidecar.query.replies import emptiness
from sidecar.serve.v1 import didyoumean_pb2 as pb


class Findings(NamedTuple):
    passed: dict[int, str]
    """By the position of each candidate that passes, a text that holds its first changed word."""
    failed: list[str]
    """The premises to ask again with."""


class _Step(NamedTuple):
    number: int
    attempts: Sequence[pb.Attempt]
    """The one to run now, and those that may follow."""
    fell_back: bool = False


class Checks:
    """Runs the checks of one search. Replies are kept between the sidecar's answers: none is sent twice."""

    def __init__(self, run: Callable[[list[bytes]], Awaitable[list[msgspec.Raw]]]) -> None:
        self._run = run
        self._replies: dict[bytes, msgspec.Raw] = {}

    async def findings(self, answer: pb.RescueResponse) -> Findings:
        checks = [*(check for each in answer.candidates for check in each.checks), *answer.premises]
        steps = [_Step(number, check.attempts) for number, check in enumerate(checks)]
        texts: list[str | None] = [None] * len(checks)
        gate = [answer.must_be_empty] if answer.must_be_empty else []
        while steps:
            await self._send([*gate, *(step.attempts[0].body for step in steps)])
            if gate and not emptiness(self._replies[gate.pop()]):
                return Findings({}, [])
            following = []
            for step in steps:
                check, (attempt, *later) = checks[step.number], step.attempts
                reply = msgspec.json.decode(raw := self._replies[attempt.body], type=Json)
                if "error" not in reply:
                    texts[step.number] = text = holding(reply, check.word)
                    full = any(len(page) >= attempt.full_page for page in pages(reply))
                    if text is None and later and full and len(raw) <= attempt.max_reply_bytes:
                        following.append(step._replace(attempts=later))
                elif reply.get("status") == 429:  # A cluster that is shedding load is not asked again.
                    return Findings({}, [])
                elif not step.fell_back:
                    following.append(step._replace(attempts=[check.fallback], fell_back=True))
            steps = following
        passed, left = {}, iter(texts)
        for position, candidate in enumerate(answer.candidates):
            if None not in (own := list(islice(left, len(candidate.checks)))):
                passed[position] = own[0] or ""
        return Findings(
            passed, [check.premise for check, text in zip(checks, texts, strict=True) if text is None]
        )

    async def _send(self, bodies: list[bytes]) -> None:
        if new := [body for body in dict.fromkeys(bodies) if body not in self._replies]:
            self._replies.update(zip(new, await self._run(new), strict=True))


async def rounds(
    ask: Callable[[pb.RescueRequest], Awaitable[pb.RescueResponse]], request: pb.RescueRequest, checks: Checks
) -> list[tuple[pb.RescueResponse, Findings]]:
    """Ask and check, and ask again while checks fail. Only the last answer's candidates may be shown."""
    found = []
    while True:
        answer = await ask(request)
        found.append((answer, findings := await checks.findings(answer)))
        if not (findings.failed and request.asks_left):
            return found
        request.failed_premises.extend(findings.failed)
        request.asks_left -= 1
