"""`didyoumean install`, `uninstall` and `doctor`"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sidecar.cli import options
from sidecar.cli.commands import Commands
from sidecar.cli.local import inline_query
from sidecar.cli.options import option
from sidecar.cli.output import print_json
from sidecar.cluster.connection import Cluster
from sidecar.serve.address import Address
from sidecar.tls import Tls

if TYPE_CHECKING:
    from sidecar.cluster.survey import Survey
    from sidecar.deploy.plan import Plan

app = Commands()


@app.command()
def install(
    cluster: Annotated[str, options.CLUSTER],
    index: Annotated[str, options.INDEX],
    template: Annotated[bool, option("template", "Accept a name that matches no index yet.")] = False,
    dry_run: options.DryRun = False,
    json: options.AsJson = False,
    access: options.ClusterAccess = options.URL_ONLY,
) -> None:
    """Have the plugin correct the searches on an index, alias or pattern."""
    from sidecar.deploy.attach import installing

    target = Cluster.parse(cluster, *access)
    _carry_out(target, index, lambda survey: installing(survey, index, future=template), dry_run, json)


@app.command()
def uninstall(
    cluster: Annotated[str, options.CLUSTER],
    index: Annotated[str, options.INDEX],
    dry_run: options.DryRun = False,
    json: options.AsJson = False,
    access: options.ClusterAccess = options.URL_ONLY,
) -> None:
    """Undo `install`."""
    from sidecar.deploy.attach import uninstalling

    target = Cluster.parse(cluster, *access)
    _carry_out(target, index, lambda survey: uninstalling(survey, index), dry_run, json)


def _carry_out(
    cluster: Cluster, index: str, make: Callable[[Survey], Plan], dry_run: bool, json: bool
) -> None:
    from sidecar.cluster.failures import connected
    from sidecar.cluster.survey import Survey

    with connected(cluster, index, f"change what is installed for {index}") as client:
        plan = make(survey := Survey(client))
        for change in plan.changes if dry_run else plan.carry_out(survey):
            if not json:
                typer.echo(f"{'Would' if dry_run else 'Done:'} {change.what}")
    if json:
        print_json({"dry_run": dry_run, "changes": plan.changes, "notes": plan.notes})
    else:
        for line in plan.notes if plan.changes else ["Nothing to change.", *plan.notes]:
            typer.echo(line)


@app.command()
def doctor(
    cluster: Annotated[str, options.CLUSTER],
    index: Annotated[str, options.INDEX],
    query: Annotated[
        str | None, option("query", "The application's search body, or a file that holds it.", "JSON")
    ] = None,
    grpc: Annotated[str, option("grpc", "The sidecar.", "HOST:PORT")] = "127.0.0.1:50051",
    proxy: Annotated[
        str | None,
        option("proxy", "Its proxy. Default: 127.0.0.1:9201, unless the plugin is attached.", "HOST:PORT"),
    ] = None,
    token: options.SidecarToken = None,
    data: options.DataFolder = None,
    json: options.AsJson = False,
    sidecar_ca: Annotated[
        Path | None, option("sidecar-ca", "The CA of a sidecar that has TLS.", "PEM")
    ] = None,
    sidecar_cert: Annotated[
        Path | None, option("sidecar-cert", "A client certificate for it.", "PEM")
    ] = None,
    sidecar_key: Annotated[Path | None, option("sidecar-key", "That certificate's key.", "PEM")] = None,
    access: options.ClusterAccess = options.URL_ONLY,
) -> None:
    """Check everything from the cluster to a corrected typo. Exits 1 if a check fails."""
    from sidecar.client import Client
    from sidecar.deploy.doctor import Doctor
    from sidecar.serve.token import stored

    target = Cluster.parse(cluster, *access)
    tls = Tls(sidecar_ca, sidecar_cert, sidecar_key) if sidecar_ca or sidecar_cert else None
    url = (
        f"{'https' if tls else 'http'}://{Address.parse((proxy or ':9201').rpartition('//')[2].rstrip('/'))}"
    )
    front = Cluster(url, target.headers, tls or Tls())
    body, findings = query and inline_query(query), []
    with Client(
        str(Address.parse(grpc)), token=token or (stored(data) if data else None), tls=tls, timeout=10
    ) as sidecar:
        for finding in Doctor(target, index, sidecar, front, by_proxy=proxy is not None).findings(body):
            findings.append(finding)
            if not json:
                typer.echo(f"{finding.state:5}{finding.check:10}{finding.detail}")
    healthy = all(each.state != "fail" for each in findings)
    if json:
        print_json({"healthy": healthy, "findings": findings})
    raise typer.Exit(0 if healthy else 1)
