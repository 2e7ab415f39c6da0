"""A cluster's address, kept apart from its credentials so that it is safe to print and to hand on."""

from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import unquote_to_bytes, urlsplit

from sidecar.errors import UserError


@dataclass(frozen=True, slots=True)
class Cluster:
    url: str
    """With no credentials and no trailing slash."""
    headers: dict[str, str] = field(repr=False)
    """The sidecar's own credentials. They never go on a caller's request or check."""

    @classmethod
    def parse(cls, url: str) -> "Cluster":
        # The URL is not echoed: in a malformed one, any part may be the password.
        malformed = UserError(
            "the cluster must be http(s)://[USER:PASSWORD@]HOST:PORT, with the password percent-encoded"
        )
        try:
            parts = urlsplit(url)
            port = parts.port
        except ValueError:
            raise malformed from None
        if parts.scheme not in ("http", "https") or not parts.hostname or port == 0:
            raise malformed
        if parts.query or parts.fragment or "@" in parts.path:
            raise malformed
        credentials, _, host = parts.netloc.rpartition("@")
        headers = {"authorization": "Basic " + b64encode(unquote_to_bytes(credentials)).decode()}
        return cls(f"{parts.scheme}://{host}{parts.path.rstrip('/')}", headers if credentials else {})
