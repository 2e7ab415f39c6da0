"""The one token that guards the admin API, and the correction API beyond loopback."""

import secrets
from hmac import compare_digest
from pathlib import Path

from filelock import FileLock

from sidecar.errors import UserError
from sidecar.files.private import write_private

TOKEN_NEEDED = "this needs the sidecar's token, sent as `authorization: Bearer TOKEN`"
_SHORTEST = 16


def path_in(data: Path) -> Path:
    return data / "token"


def stored(data: Path) -> str:
    """Empty if the data folder has none."""
    try:
        return path_in(data).read_text(errors="replace").strip()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise UserError(f"cannot read {path_in(data)} ({error.strerror}): give --token") from error


def provide(given: str, data: Path) -> str:
    """The token that was given, or else the one kept in the data folder, which is made if need be."""
    if token := given or stored(data):
        if len(token) < _SHORTEST or not (token.isascii() and token.isprintable()) or " " in token:
            raise UserError(
                f"the token must be {_SHORTEST} or more printable ASCII characters, with no space"
            )
        return token
    try:
        data.mkdir(parents=True, exist_ok=True)
        with FileLock(data / "token.lock"):  # Replicas that start together must agree.
            if not stored(data):
                write_private(path_in(data), secrets.token_urlsafe(32).encode())
            return stored(data)
    except OSError as error:
        raise UserError(f"cannot keep a token in {data} ({error.strerror}): give one with --token") from error


def is_authorized(header: object, token: str) -> bool:
    """Whether the value of an `authorization` header holds the token. An empty token admits nobody."""
    scheme, _, given = str(header).partition(" ")
    same = compare_digest(given.strip().encode(errors="replace"), token.encode())
    return same and bool(token) and scheme.lower() == "bearer"
