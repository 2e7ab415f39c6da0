"""How a snapshot was built from a cluster, so that it can be built again once the index has changed."""

import hashlib
from pathlib import Path
from typing import Literal

import msgspec
from opensearchpy import exceptions

from sidecar.cluster.connection import MODE_HEADER, Cluster
from sidecar.cluster.failures import connected
from sidecar.errors import UserError

_FILE = "recipe.json"


class Fingerprint(msgspec.Struct, frozen=True):
    indices: str
    """Changes when an alias moves, or an index is made anew."""
    documents: str
    """Changes with every write that searches can see."""


class Origin(msgspec.Struct, frozen=True):
    index: str
    fields: list[str] = []
    fingerprint: Fingerprint = Fingerprint("", "")
    """The index's fingerprint just before it was read."""
    seconds: float = 0
    """How long the build took."""
    format: Literal[1] = 1

    def save(self, version: Path) -> None:
        (version / _FILE).write_bytes(msgspec.json.encode(self))

    @staticmethod
    def of(version: Path) -> Origin | None:
        """None for a snapshot that was built from a file."""
        try:
            return msgspec.json.decode((version / _FILE).read_bytes(), type=Origin)
        except FileNotFoundError:
            return None
        except (OSError, msgspec.DecodeError) as error:
            raise UserError(f"{version / _FILE} is damaged ({error}): build the snapshot again") from error


def fingerprint(cluster: Cluster, index: str) -> Fingerprint:
    """From a search, which unlike `_stats` takes no right beyond reading, and is cached until a write.

    Raises UserError if there is nothing to learn from, which spares a sidecar the start of a build.
    """
    search = {"size": 0, "track_total_hits": True, "aggs": {"writes": {"sum": {"field": "_seq_no"}}}}
    with connected(cluster, index, f"read {index}") as client:
        settings = client.indices.get_settings(index=index, name="index.uuid")
        whole = {"allow_partial_search_results": "false"}
        reply = client.search(index=index, body=search, params=whole, headers={MODE_HEADER: "off"})
        if not isinstance(reply, dict) or "hits" not in reply:
            raise exceptions.SerializationError
    if not reply["hits"]["total"]["value"]:
        raise UserError(f"{index} holds no documents" if settings else f"no index matches {index}")
    return Fingerprint(_digest(settings), _digest([reply["hits"]["total"], reply.get("aggregations")]))


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:16]
