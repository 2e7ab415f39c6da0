"""The admin over gRPC."""

from functools import partial
from typing import Any

import grpc
import msgspec
from google.protobuf.json_format import ParseDict
from google.protobuf.message import Message

from sidecar.errors import Conflict, Unavailable, UserError
from sidecar.serve.admin.calls import Admin
from sidecar.serve.token import TOKEN_NEEDED, is_authorized
from sidecar.serve.v1 import admin_pb2 as pb

_STATUS = {Unavailable: grpc.StatusCode.UNAVAILABLE, Conflict: grpc.StatusCode.ABORTED}


def add_admin_service(server: grpc.aio.Server, admin: Admin, token: str) -> str:
    """Returns the service's full name, for reflection."""

    async def call(method: str, request: Message, context: grpc.aio.ServicerContext[Any, Any]) -> Message:
        if not is_authorized(dict(context.invocation_metadata() or ()).get("authorization"), token):
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, TOKEN_NEEDED)
        try:
            answer = await admin.call(method, request)
        except UserError as error:
            await context.abort(_STATUS.get(type(error), grpc.StatusCode.INVALID_ARGUMENT), str(error))
        response: Message = getattr(pb, f"{method}Response")()
        return ParseDict(msgspec.to_builtins(answer), response)

    service = pb.DESCRIPTOR.services_by_name["AdminService"]
    handlers: dict[str, Any] = {
        method: grpc.unary_unary_rpc_method_handler(
            partial(call, method),
            getattr(pb, f"{method}Request").FromString,
            getattr(pb, f"{method}Response").SerializeToString,
        )
        for method in service.methods_by_name
    }
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service.full_name, handlers)])
    return str(service.full_name)
