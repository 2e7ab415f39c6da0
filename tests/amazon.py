"""A stand-in for Amazon OpenSearch Service: a gateway that verifies SigV4 signatures, before the engine.

It follows the specification with `hmac` alone, so that it shares no code with the signers that it judges.
"""

import hmac
import json
import os
import re
from contextlib import contextmanager
from hashlib import sha256
from urllib.parse import quote, unquote

import pytest
from support import gateway

REGION = "eu-west-1"
SECRETS = {"SIDECARKEY": "made-up-secret-1", "APPKEY": "made-up-secret-2"}
SESSION_TOKEN = "made-up-session-token"
_AUTHORIZATION = re.compile(r"AWS4-HMAC-SHA256 Credential=(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)")


@contextmanager
def amazon(engine):
    """Each request that it has seen has `signer`: the access key, or None if it was refused."""

    def intercept(request):
        request.signer, refusal = _verdict(request)
        if refusal:
            return 403, {"Content-Type": "application/json"}, json.dumps(refusal).encode()
        passed = {
            k: v for k, v in request.headers.items() if k.lower() not in ("transfer-encoding", "expect")
        }
        path = re.sub("&X-Amz-[^&]*", "", request.path)
        reply = engine.send(request.method, path, request.body, passed, decode_content=False)
        reply.headers.discard("Transfer-Encoding")
        return reply.status, reply.headers, reply.data

    with gateway(engine.url, intercept) as front:
        yield front


@contextmanager
def made_up_credentials(key="SIDECARKEY"):
    """For this process and its children. No file, container or instance is asked for others."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
            patch.setenv(name, os.devnull)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_ACCESS_KEY_ID", key)
        patch.setenv("AWS_SECRET_ACCESS_KEY", SECRETS[key])
        patch.setenv("AWS_SESSION_TOKEN", SESSION_TOKEN)
        yield patch


def signature(request, credential, names, date):
    """With the canonical request."""
    path, params = _parts(request)
    query = sorted((quote(k, safe=""), quote(v, safe="")) for k, v in params if k != "X-Amz-Signature")
    values = (",".join(" ".join(v.split()) for v in request.headers.get_all(n, [])) for n in names.split(";"))
    canonical = "\n".join(
        [
            request.method,
            quote(path),
            "&".join(f"{key}={value}" for key, value in query),
            *(f"{name}:{value}" for name, value in zip(names.split(";"), values, strict=True)),
            "",
            names,
            sha256(request.body).hexdigest(),
        ]
    )
    key, day, *_ = credential.split("/")
    scope = [day, REGION, "es", "aws4_request"]
    text = "\n".join(["AWS4-HMAC-SHA256", date, "/".join(scope), sha256(canonical.encode()).hexdigest()])
    secret = f"AWS4{SECRETS.get(key)}".encode()
    for part in [*scope, text]:
        secret = hmac.digest(secret, part.encode(), "sha256")
    return secret.hex(), canonical


def _verdict(request):
    params = dict(_parts(request)[1])
    if found := _AUTHORIZATION.fullmatch(request.headers.get("Authorization", "")):
        credential, names, given, date = *found.groups(), request.headers["X-Amz-Date"]
    elif "X-Amz-Signature" in params:
        credential, names, given, date = (
            params[f"X-Amz-{name}"] for name in ("Credential", "SignedHeaders", "Signature", "Date")
        )
    else:
        return None, {"Message": f"User: anonymous is not authorized to perform: es:ESHttp{request.method}"}
    right, canonical = signature(request, credential, names, date)
    if given != right or "host" not in names.split(";"):
        return None, {"message": f"The signature does not match.\n\nThe canonical request:\n{canonical}"}
    return credential.partition("/")[0], None


def _parts(request):
    path, _, query = request.path.partition("?")
    pairs = (each.replace("+", " ").partition("=") for each in query.split("&") if each)
    return path, [(unquote(key), unquote(value)) for key, _, value in pairs]
