"""The options by which commands reach the cluster and the sidecar."""

from pathlib import Path
from typing import Annotated

from sidecar.cli.options import option

ApiKey = Annotated[str | None, option("api-key", "An API key for the cluster.", "KEY")]
ClusterCa = Annotated[Path | None, option("cluster-ca", "The CA of the cluster's certificate.", "PEM")]
ClusterCert = Annotated[Path | None, option("cluster-cert", "A client certificate for the cluster.", "PEM")]
ClusterKey = Annotated[Path | None, option("cluster-key", "Its key, if that is a file of its own.", "PEM")]
SidecarToken = Annotated[
    str | None, option("token", "The sidecar's token. Default: the one in --data.", "TOKEN")
]
