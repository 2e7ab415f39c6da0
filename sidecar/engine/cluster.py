"""A cluster's address, kept apart from its credentials so that it is safe to print and to hand on."""

import logging
import ssl
import warnings
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote_to_bytes, urlsplit

from sidecar.errors import UserError
from sidecar.tls import Tls

if TYPE_CHECKING:
    from opensearchpy import OpenSearch


@dataclass(frozen=True, slots=True)
class Cluster:
    url: str
    """With no credentials and no trailing slash."""
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    """The sidecar's own credentials, as is its certificate. They never go on a caller's request or check."""
    tls: Tls = field(default_factory=Tls)

    @classmethod
    def parse(
        cls,
        url: str,
        api_key: str | None = None,
        ca: Path | None = None,
        cert: Path | None = None,
        key: Path | None = None,
    ) -> "Cluster":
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
        if (ca or cert) and parts.scheme == "http":
            raise UserError("a CA or a client certificate needs an https:// cluster")
        credentials, _, host = parts.netloc.rpartition("@")
        tls = Tls(ca, cert, key)
        tls.client()
        return cls(f"{parts.scheme}://{host}{parts.path.rstrip('/')}", _headers(credentials, api_key), tls)

    def ssl(self) -> ssl.SSLContext | None:
        return self.tls.client() if self.url.startswith("https:") else None

    def client(self, timeout: float = 60) -> "OpenSearch":
        """It never retries: a repeated scroll request could skip the page whose reply was lost."""
        from opensearchpy import OpenSearch, exceptions

        # The client logs each failure with a traceback. Here every failure becomes one line instead.
        logging.getLogger("opensearch").disabled = True
        warnings.filterwarnings("ignore", category=exceptions.OpenSearchWarning)
        return OpenSearch(
            self.url, headers=self.headers, ssl_context=self.ssl(), timeout=timeout, max_retries=0
        )


def _headers(credentials: str, api_key: str | None) -> dict[str, str]:
    if not api_key:
        basic = b64encode(unquote_to_bytes(credentials)).decode()
        return {"authorization": f"Basic {basic}"} if credentials else {}
    if credentials:
        raise UserError("give either --api-key or USER:PASSWORD@ in the cluster's URL, not both")
    key = api_key.strip().removeprefix("ApiKey ")
    if not (key.isascii() and key.isprintable()):
        raise UserError("the API key must be printable ASCII")
    # Elasticsearch hands a key out both encoded and as an id with a secret.
    return {"authorization": "ApiKey " + (b64encode(key.encode()).decode() if ":" in key else key)}
