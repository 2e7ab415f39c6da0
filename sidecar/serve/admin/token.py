"""The bearer token that callers present."""

from hmac import compare_digest

NEEDED = "this needs the sidecar's token, sent as `authorization: Bearer TOKEN`"


def presented(header: object, token: str) -> bool:
    """Whether the value of an `authorization` header holds the token. An empty token admits nobody."""
    scheme, _, given = str(header).partition(" ")
    same = compare_digest(given.strip().encode(errors="replace"), token.encode())
    return same and bool(token) and scheme.lower() == "bearer"
