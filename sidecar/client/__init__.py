"""A typed client for the sidecar's gRPC API. It imports none of the corrector.

with Client("127.0.0.1:50051") as sidecar:
    for suggestion in sidecar.correct("products", "leather walet"):
        print(suggestion.text, suggestion.score)
    opensearch = sidecar.wrap(OpenSearch(...))  # whose searches gain checked suggestions
"""

from collections.abc import Callable, Sequence
from typing import Any, Self

import grpc

from sidecar.client.link import Link
from sidecar.client.wrapping import wrapped
from sidecar.correct.suggestion import Edit, Matching, Suggestion
from sidecar.errors import UserError
from sidecar.query.limits import MAX_REPLY_BYTES
from sidecar.serve.v1 import didyoumean_pb2 as pb
from sidecar.serve.v1.didyoumean_pb2_grpc import DidYouMeanServiceStub
from sidecar.tls import Tls

__all__ = ["Client", "Edit", "Matching", "SidecarError", "Suggestion", "Tls"]

_MATCHING = {Matching.ANY_WORD: pb.MATCHING_ANY_WORD, Matching.PHRASE: pb.MATCHING_PHRASE}


class SidecarError(UserError):
    """A call failed. On a search's path, take it for "no suggestion"."""

    def __init__(self, address: str, code: grpc.StatusCode, details: str | None) -> None:
        super().__init__(f"the sidecar at {address}: {details}")
        self.address, self.code = address, code


class Client:
    """Safe to share between threads. It connects on first use, and again after a failure."""

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        token: str | None = None,
        tls: Tls | None = None,
        timeout: float = 1.0,
    ) -> None:
        """`Tls()` trusts the system's certificates. `timeout` is for each call, in seconds."""
        options = [
            ("grpc.max_reconnect_backoff_ms", 1000),
            ("grpc.enable_http_proxy", 0),
            ("grpc.max_receive_message_length", MAX_REPLY_BYTES),
        ]
        self._channel = (
            grpc.secure_channel(address, grpc.ssl_channel_credentials(*tls.pem()), options)
            if tls
            else grpc.insecure_channel(address, options)
        )
        self._stub, self._address, self._timeout = DidYouMeanServiceStub(self._channel), address, timeout
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._link = Link(self._stub, self._metadata, address)

    def wrap[T](self, client: T, *, deadline: float = 0.5) -> T:
        """A twin of an opensearch-py or elasticsearch-py client, sync or async, whose searches gain
        suggestions as they would through the proxy. The checks go out through the client, with its identity.

        `deadline` is the most seconds that this may add to a search. It never makes a search fail.
        """
        if not deadline > 0:
            raise ValueError("the deadline must be above 0 seconds")
        return wrapped(client, self._link, deadline)

    def correct(
        self, index: str, text: str, *, matching: Matching = Matching.ALL_WORDS
    ) -> Sequence[Suggestion]:
        """At most three, best first. They are NOT checked: they may hold any word of the index."""
        request = pb.CorrectRequest(
            index=index, text=text, matching=_MATCHING.get(matching, pb.MATCHING_ALL_WORDS)
        )
        return [
            Suggestion(
                each.text,
                each.score,
                each.reason,
                tuple(Edit(edit.start, edit.end, edit.replacement) for edit in each.edits),
                tuple(each.words),
                each.low_risk,
            )
            for each in self._call(self._stub.Correct, request).suggestions
        ]

    def rescue(self, request: pb.RescueRequest) -> pb.RescueResponse:
        """The bare call, for a hook of your own. Its candidates are NOT checked."""
        return self._call(self._stub.Rescue, request)

    def status(self, index: str) -> pb.StatusResponse:
        return self._call(self._stub.Status, pb.StatusRequest(index=index))

    def close(self) -> None:
        self._link.close()
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call[T](self, method: Callable[..., T], request: Any) -> T:
        try:
            return method(request, timeout=self._timeout, metadata=self._metadata)
        except grpc.RpcError as error:
            raise SidecarError(self._address, error.code(), error.details()) from None
