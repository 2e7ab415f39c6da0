"""`didyoumean install`, `uninstall` and `doctor`"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sidecar.cli.connection import ApiKey, ClusterCa, ClusterCert, ClusterKey, SidecarToken
from sidecar.cli.options import CLUSTER, DATA, INDEX, AsJson, option
from sidecar.errors import UserError

if TYPE_CHECKING:
    from sidecar.cluster.connection import Cluster
    from sidecar.deploy.plan import Plan
    from sidecar.deploy.survey import Survey

app = typer.Typer()

DryRun = Annotated[bool, option("dry-run", "Say what would change, and change nothing.")]


@app.command()
def install(
    cluster: Annotated[str, CLUSTER],
    index: Annotated[str, INDEX],
    template: Annotated[bool, option("template", "Accept a name that matches no index yet.")] = False,
    dry_run: DryRun = False,
    json: AsJson = False,
    api_key: ApiKey = None,
    cluster_ca: ClusterCa = None,
    cluster_cert: ClusterCert = None,
    cluster_key: ClusterKey = None,
) -> None:
    """Have the plugin correct the searches on an index, alias or pattern."""
    from sidecar.cluster.connection import Cluster
    from sidecar.deploy.attach import installing

    target = Cluster.parse(cluster, api_key, cluster_ca, cluster_cert, cluster_key)
    _carry_out(target, index, lambda survey: installing(survey, index, future=template), dry_run, json)


@app.command()
def uninstall(
    cluster: Annotated[str, CLUSTER],
    index: Annotated[str, INDEX],
    dry_run: DryRun = False,
    json: AsJson = False,
    api_key: ApiKey = None,
    cluster_ca: ClusterCa = None,
    cluster_cert: ClusterCert = None,
    cluster_key: ClusterKey = None,
) -> None:
    """Undo `install`."""
    from sidecar.cluster.connection import Cluster
    from sidecar.deploy.attach import uninstalling

    target = Cluster.parse(cluster, api_key, cluster_ca, cluster_cert, cluster_key)
    _carry_out(target, index, lambda survey: uninstalling(survey, index), dry_run, json)


def _carry_out(
    cluster: "Cluster", index: str, make: "Callable[[Survey], Plan]", dry_run: bool, json: bool
) -> None:
    import msgspec

    from sidecar.cluster.failures import connected
    from sidecar.deploy.survey import Survey

    with connected(cluster, index, f"change what is installed for {index}") as client:
        plan = make(survey := Survey(client))
        for change in plan.changes if dry_run else plan.carry_out(survey):
            if not json:
                typer.echo(f"{'Would' if dry_run else 'Done:'} {change.what}")
    if json:
        typer.echo(msgspec.json.encode({"dry_run": dry_run, "changes": plan.changes, "notes": plan.notes}))
    else:
        for line in plan.notes if plan.changes else ["Nothing to change.", *plan.notes]:
            typer.echo(line)


@app.command()
def doctor(
    cluster: Annotated[str, CLUSTER],
    index: Annotated[str, INDEX],
    query: Annotated[
        str | None, option("query", "The application's search body, or a file that holds it.", "JSON")
    ] = None,
    grpc: Annotated[str, option("grpc", "The sidecar.", "HOST:PORT")] = "127.0.0.1:50051",
    proxy: Annotated[
        str | None,
        option("proxy", "Its proxy. Default: 127.0.0.1:9201, unless the plugin is attached.", "HOST:PORT"),
    ] = None,
    token: SidecarToken = None,
    data: Annotated[Path | None, DATA] = None,
    json: AsJson = False,
    sidecar_ca: Annotated[
        Path | None, option("sidecar-ca", "The CA of a sidecar that has TLS.", "PEM")
    ] = None,
    sidecar_cert: Annotated[
        Path | None, option("sidecar-cert", "A client certificate for it.", "PEM")
    ] = None,
    sidecar_key: Annotated[Path | None, option("sidecar-key", "That certificate's key.", "PEM")] = None,
    api_key: ApiKey = None,
    cluster_ca: ClusterCa = None,
    cluster_cert: ClusterCert = None,
    cluster_key: ClusterKey = None,
) -> None:
    """Check everything from the cluster to a corrected typo. Exits 1 if a check fails."""
    import msgspec

    from sidecar.client import Client
    from sidecar.cluster.connection import Cluster
    from sidecar.deploy.doctor import Doctor
    from sidecar.serve.address import Address
    from sidecar.serve.token import stored
    from sidecar.tls import Tls

    target = Cluster.parse(cluster, api_key, cluster_ca, cluster_cert, cluster_key)
    tls = Tls(sidecar_ca, sidecar_cert, sidecar_key) if sidecar_ca or sidecar_cert else None
    url = (
        f"{'https' if tls else 'http'}://{Address.parse((proxy or ':9201').rpartition('//')[2].rstrip('/'))}"
    )
    front = Cluster(url, target.headers, tls or Tls())
    body, findings = query and _inline(query), []
    with Client(
        str(Address.parse(grpc)), token=token or (stored(data) if data else None), tls=tls, timeout=10
    ) as sidecar:
        for finding in Doctor(target, index, sidecar, front, by_proxy=proxy is not None).findings(body):
            findings.append(finding)
            if not json:
                typer.echo(f"{finding.state:5}{finding.check:10}{finding.detail}")
    healthy = all(each.state != "fail" for each in findings)
    if json:
        typer.echo(msgspec.json.encode({"healthy": healthy, "findings": findings}))
    raise typer.Exit(0 if healthy else 1)


def _inline(query: str) -> str:
    if query.lstrip().startswith("{"):
        return query
    try:
        return Path(query.removeprefix("@")).read_text(encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise UserError(f"--query must be JSON, or a UTF-8 file that holds it: {error}") from None
