"""`didyoumean plugin build`"""

from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.commands import Commands
from sidecar.cli.options import option

app = Commands()
plugin = app.group("plugin", "The OpenSearch 3 plugin.")


@plugin.command()
def build(
    home: Annotated[
        Path, option("opensearch-home", "The node's folder, with lib/ and modules/ in it.", "DIR")
    ],
    out: Annotated[Path, option("out", "The zip to write.", "FILE")] = Path("didyoumean-plugin.zip"),
) -> None:
    """Make the plugin's zip for the release that your nodes run."""
    from sidecar.deploy.plugin import build_plugin

    release = build_plugin(home, out)
    typer.echo(f"Built {out} for OpenSearch {release}. On each node, run this and then restart it:")
    typer.echo(f"  bin/opensearch-plugin install --batch {out.absolute().as_uri()}")
