"""Real servers, for the tests and by hand.

`python tests/servers.py [OPENSEARCH_PORT REDIS_PORT [SIDECAR]]` starts Redis, and a node whose plugin calls
SIDECAR (127.0.0.1:50051).
"""

import os
import random
import signal
import sys

from sidecar.deploy.servers import (
    Node,
    installed,
    listening,
    opensearch,
    redis,
    redis_process,
    wait_for,
)

__all__ = ["Node", "free_port", "installed", "listening", "opensearch", "redis", "redis_process", "wait_for"]

_FIRST_PORT = 10_000 + 5_000 * (int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 4)
_PORTS = random.SystemRandom().sample(range(_FIRST_PORT, _FIRST_PORT + 5_000), 5_000)


def free_port() -> int:
    """A test may bind it much later, so it is one that neither the system nor another worker hands out."""
    while listening(port := _PORTS.pop()):
        pass
    return port


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    signal.signal(signal.SIGINT, lambda *_: sys.exit())
    port, redis_port, sidecar = [*sys.argv[1:], *["9200", "6379", "127.0.0.1:50051"][len(sys.argv) - 1 :]]
    with opensearch(int(port), sidecars=[sidecar]) as node, redis(int(redis_port)) as redis_url:
        print(node.url, redis_url, f"(process {os.getpid()} in {node.home}; Ctrl-C stops both)", flush=True)
        signal.pause()
