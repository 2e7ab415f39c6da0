"""What `serve` was asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sidecar.engine.cluster import Cluster
from sidecar.serve.address import Address


@dataclass(frozen=True, slots=True)
class Settings:
    data: Path
    indices: Sequence[str]
    cluster_url: str | None = field(repr=False)
    redis_url: str | None = field(repr=False)
    grpc: Address
    proxy: Address
    admin: Address
    deadline: float
    """The most seconds that a correction, with its checks, may add to a search."""

    @property
    def cluster(self) -> Cluster | None:
        return Cluster.parse(self.cluster_url) if self.cluster_url else None
