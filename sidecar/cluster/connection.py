"""A cluster's address, kept apart from its credentials so that it is safe to print and to hand on."""

import logging
import re
import ssl
import warnings
from base64 import b64encode
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote_to_bytes, urlsplit

from sidecar.errors import UserError
from sidecar.tls import Tls

if TYPE_CHECKING:
    from opensearchpy import OpenSearch, Urllib3AWSV4SignerAuth

Json = dict[str, Any]

MODE_HEADER = "X-Didyoumean-Mode"
"""How a caller asks for less than the index's mode. A URL parameter or `ext` would be a 400."""
CONNECT_SECONDS = 2
"""Of several nodes, one that takes no connection or answers no probe in this time is passed over."""

_last_live: dict[tuple[str, ...], str] = {}
"""For each cluster, the node that answered last, so that a hung one is not waited for each time."""


@dataclass(frozen=True, slots=True)
class Cluster:
    url: str
    """With no credentials and no trailing slash."""
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    """The sidecar's own credentials, as is its certificate. They never go on a caller's request or check."""
    tls: Tls = field(default_factory=Tls)
    others: tuple[str, ...] = ()
    """The URLs of the cluster's other nodes."""
    aws_region: str = ""
    """If set, the sidecar signs its own requests with SigV4."""

    @property
    def urls(self) -> tuple[str, ...]:
        return self.url, *self.others

    @classmethod
    def parse(
        cls,
        url: str,
        api_key: str | None = None,
        ca: Path | None = None,
        cert: Path | None = None,
        key: Path | None = None,
        aws_region: str | None = None,
    ) -> Cluster:
        """`url` may name several nodes, with commas between. Credentials in one hold for all."""
        urls, credentials = zip(*map(_split, re.split(r",\s*(?=https?://)", url)), strict=True)
        if len({each.partition(":")[0] for each in urls}) > 1 or len({*credentials} - {""}) > 1:
            raise UserError("the cluster's nodes must have the same scheme and the same credentials")
        if (ca or cert) and urls[0].startswith("http:"):
            raise UserError("a CA or a client certificate needs an https:// cluster")
        tls = Tls(ca, cert, key)
        tls.client()
        headers, region = _headers(max(credentials), api_key), (aws_region or "").strip().lower()
        if region and headers:
            raise UserError("--aws-region signs with AWS credentials, so give no --api-key or USER:PASSWORD@")
        if region and not re.fullmatch(r"[a-z]+(-[a-z]+)+-\d+", region):
            raise UserError("--aws-region takes a region's name, such as us-east-1")
        cluster = cls(urls[0], headers, tls, urls[1:], region)
        cluster._signer()  # which says now if there are no credentials
        return cluster

    def ssl(self) -> ssl.SSLContext | None:
        return self.tls.client() if self.url.startswith("https:") else None

    def client(self, timeout: float = 60) -> OpenSearch:
        """It never retries: a repeated scroll request could skip the page whose reply was lost."""
        from opensearchpy import OpenSearch, exceptions

        # The client logs each failure with a traceback. Here every failure becomes one line instead.
        logging.getLogger("opensearch").disabled = True
        warnings.filterwarnings("ignore", category=exceptions.OpenSearchWarning)
        return OpenSearch(
            self.live_url(),
            headers=self.headers,
            http_auth=self._signer(),
            ssl_context=self.ssl(),
            timeout=timeout,
            max_retries=0,
        )

    def prepare_get(self, target: str) -> tuple[str, dict[str, str]]:
        """The URL and headers for a GET of the sidecar's own by another HTTP client. It may block."""
        url, sign = self.live_url() + target, self._signer()
        return url, sign("GET", url, None) if sign else self.headers

    def live_url(self) -> str:
        """The URL of a node that answers. With several nodes it probes them, which blocks."""
        if not self.others:
            return self.url
        tls, last = self.ssl(), _last_live.get(self.urls)
        nodes = sorted(self.urls, key=lambda url: url != last)
        _last_live[self.urls] = live = next((url for url in nodes if is_up(url, tls)), self.url)
        return live

    def _signer(self) -> Urllib3AWSV4SignerAuth | None:
        if not self.aws_region:
            return None
        from sidecar.cluster.aws import signer

        return signer(self.aws_region)


def is_up(url: str, tls: ssl.SSLContext | None) -> bool:
    """Whether the node replies to a request, be it with a refusal. A gateway's 502 to 504 is not the node's.

    It asks for OPTIONS, which needs no credentials. The security plugin would count a GET without them as a
    failed login, and could block this host.
    """
    from http.client import HTTPConnection, HTTPException, HTTPSConnection

    parts = urlsplit(url)
    try:
        if tls:
            connection: HTTPConnection = HTTPSConnection(parts.netloc, timeout=CONNECT_SECONDS, context=tls)
        else:
            connection = HTTPConnection(parts.netloc, timeout=CONNECT_SECONDS)
        with closing(connection):
            connection.request("OPTIONS", f"{parts.path}/")
            return connection.getresponse().status not in (502, 503, 504)
    except OSError, HTTPException, UnicodeError:
        return False


def _split(url: str) -> tuple[str, str]:
    """A node's URL, and the credentials that were in it."""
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
    return f"{parts.scheme}://{host}{parts.path.rstrip('/')}", credentials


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
