"""The calls of admin.proto. Each answers with plain data that has the fields of its response message."""

from collections.abc import Awaitable
from typing import Any

from sidecar.serve.admin.health_calls import HealthCalls
from sidecar.serve.admin.list_calls import ListCalls
from sidecar.serve.admin.quality_calls import QualityCalls
from sidecar.serve.admin.query_calls import QueryCalls
from sidecar.serve.admin.served import Served
from sidecar.serve.admin.upkeep import Upkeep


class Admin:
    def __init__(self, served: Served) -> None:
        self.upkeep = upkeep = Upkeep(served.journal)
        self._groups = (
            HealthCalls(served, upkeep),
            QueryCalls(served),
            ListCalls(served),
            QualityCalls(served, upkeep),
        )

    def call(self, method: str, request: Any) -> Awaitable[object]:
        [group] = [each for each in self._groups if hasattr(each, method)]
        answer: Awaitable[object] = getattr(group, method)(request)
        return answer
