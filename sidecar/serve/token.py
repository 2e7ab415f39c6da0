"""The one token that guards the admin API, and the correction API beyond loopback."""

import os
import secrets
from pathlib import Path

from filelock import FileLock

from sidecar.errors import UserError

_SHORTEST = 16


def kept(data: Path) -> str:
    """Empty if the data folder has none."""
    try:
        return (data / "token").read_text(errors="replace").strip()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise UserError(f"cannot read {data / 'token'} ({error.strerror}): give --token") from error


def provide(given: str, data: Path) -> tuple[str, bool]:
    """The token that was given, or else the one kept in the data folder, and whether it was made just now."""
    if token := given or kept(data):
        if len(token) < _SHORTEST or not (token.isascii() and token.isprintable()) or " " in token:
            raise UserError(
                f"the token must be {_SHORTEST} or more printable ASCII characters, with no space"
            )
        return token, False
    try:
        data.mkdir(parents=True, exist_ok=True)
        with FileLock(data / "token.lock"):  # Replicas that start together must agree.
            if token := kept(data):
                return token, False
            with os.fdopen(os.open(data / "token", os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
                file.write(token := secrets.token_urlsafe(32))
            return token, True
    except OSError as error:
        raise UserError(f"cannot keep a token in {data} ({error.strerror}): give one with --token") from error
