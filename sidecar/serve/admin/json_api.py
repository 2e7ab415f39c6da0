"""The admin over HTTP: admin.proto's calls as JSON, and one more that takes User Behavior Insights events."""

import msgspec
from google.protobuf import json_format

from sidecar.errors import UserError
from sidecar.serve.admin.calls import Admin
from sidecar.serve.v1 import admin_pb2 as pb

METHODS = [*pb.DESCRIPTOR.services_by_name["AdminService"].methods_by_name, "SendUbiEvents"]


async def answer(admin: Admin, method: str, body: bytes) -> object:
    if method == "SendUbiEvents":
        try:
            events = msgspec.json.decode(body)
        except (ValueError, RecursionError) as error:
            raise UserError(f"the body is not JSON: {error}") from None
        return await admin.call(method, events if isinstance(events, list) else [events])
    try:
        request = json_format.Parse(body or b"{}", getattr(pb, f"{method}Request")())
    except (json_format.ParseError, ValueError) as error:
        raise UserError(f"the body is not a {method}Request: {' '.join(str(error).split())[:300]}") from None
    return await admin.call(method, request)
