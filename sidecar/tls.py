"""PEM files for one end of a connection."""

import ssl
from dataclasses import dataclass
from pathlib import Path

from sidecar.errors import UserError


@dataclass(frozen=True, slots=True)
class Tls:
    ca: Path | None = None
    """The CA of the other end's certificate. A server that has one demands a certificate of each client."""
    cert: Path | None = None
    key: Path | None = None
    """Unless it is in `cert`."""

    def client(self) -> ssl.SSLContext:
        return self._context(ssl.Purpose.SERVER_AUTH)

    def server(self) -> ssl.SSLContext | None:
        """None for plain text."""
        if not (self.cert or self.key or self.ca):
            return None
        if not self.cert:
            raise UserError("TLS on the listeners needs --tls-cert")
        context = self._context(ssl.Purpose.CLIENT_AUTH)
        context.verify_mode = ssl.CERT_REQUIRED if self.ca else ssl.CERT_NONE
        return context

    def pem(self) -> tuple[bytes | None, bytes | None, bytes | None]:
        """The CA, the key and the certificate, as gRPC takes them."""
        self.client()  # which names a bad file, where gRPC would only fail to connect
        paths = self.ca, self.key or self.cert, self.cert
        ca, key, cert = (path.read_bytes() if path else None for path in paths)
        return ca, key, cert

    def _context(self, purpose: ssl.Purpose) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(purpose, cafile=self.ca)
        except OSError as error:
            raise UserError(f"cannot use {self.ca} as a CA: {_reason(error)}") from None
        if self.key and not self.cert:
            raise UserError(f"the key {self.key} needs its certificate")
        try:
            if self.cert:
                context.load_cert_chain(self.cert, self.key, password="")
        except OSError as error:
            raise UserError(f"cannot use {self.cert} with its key: {_reason(error)}") from None
        return context


def _reason(error: OSError) -> str:
    is_content = isinstance(error, ssl.SSLError)
    return "it must be PEM, and a key must match and have no password" if is_content else str(error.strerror)
