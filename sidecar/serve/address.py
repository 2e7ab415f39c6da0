"""Listening addresses."""

import os
import socket
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple

from sidecar.errors import UserError

BACKLOG = 2048


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Address:
        """HOST:PORT. Without a host it is loopback, never every interface."""
        host, _, port = text.rpartition(":")
        if not (port.isascii() and port.isdigit() and len(port) <= 5 and int(port) < 65536):
            raise UserError(f"{text} is not HOST:PORT")
        return cls(host.strip("[]") or "127.0.0.1", int(port))

    @classmethod
    def of(cls, listener: socket.socket) -> Address:
        return cls(*listener.getsockname()[:2])

    def listen(self, purpose: str) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            return socket.create_server(self, family=family, backlog=BACKLOG)
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
            raise UserError(f"cannot listen on {self} for {purpose}: {reason}") from error

    def is_loopback(self) -> bool:
        with suppress(ValueError):
            return ip_address(self.host).is_loopback
        return self.host == "localhost"

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
