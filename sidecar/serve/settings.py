"""What `serve` was asked to do, and what each of its processes is told."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sidecar.cluster.connection import Cluster
from sidecar.indexing.schedule import TrainingSchedule
from sidecar.serve.address import Address
from sidecar.serve.behaviour import Behaviours
from sidecar.tls import Tls


@dataclass(frozen=True, slots=True)
class Settings:
    data: Path
    indices: Sequence[str]
    fields: Sequence[str]
    """For the snapshots that `serve` has to build."""
    cluster: Cluster | None
    redis_url: str | None = field(repr=False)
    grpc: Address
    proxy: Address
    admin: Address
    deadline: float
    """The most seconds that a correction, with its checks, may add to a search."""
    behaviours: Behaviours
    token: str = field(repr=False)
    """If empty, the one in the data folder."""
    tls: Tls
    """For the ports that the sidecar listens on."""
    proxy_tls: Tls
    """What the proxy shows to the cluster, which is never the sidecar's own certificate."""
    workers: int
    refresh_seconds: float
    training: TrainingSchedule
    journal_days: int | None
    """How long the journal keeps texts. None for the default."""


@dataclass(frozen=True, slots=True)
class CorrectorSettings:
    settings: Settings
    socket: str
    """A gRPC address for the proxy alone."""
    admin_descriptor: int | None
    """Only the first corrector has the admin port. It is also the one that builds snapshots."""


@dataclass(frozen=True, slots=True)
class ProxySettings:
    """It holds none of the sidecar's credentials."""

    descriptor: int
    cluster: Cluster
    tls: Tls
    correctors: Sequence[str]
    deadline: float
