"""Options that several commands share. Each can also be a DIDYOUMEAN_* variable or a key in a TOML file."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sidecar.correct.suggestion import Policy


def option(name: str, help: str, metavar: str | None = None) -> Any:
    """The option `--name`, which is also the variable DIDYOUMEAN_NAME."""
    variable = "DIDYOUMEAN_" + name.upper().replace("-", "_")
    return typer.Option(f"--{name}", envvar=variable, help=help, metavar=metavar)


DATA = option("data", "The folder that holds snapshots and lists.", "DIR")
INDEX = option("index", "An index or alias.", "NAME")
CLUSTER = option("cluster", "The cluster, as http(s)://[USER:PASSWORD@]HOST:PORT.", "URL")

ClusterUrl = Annotated[str | None, CLUSTER]
Fields = Annotated[
    list[str] | None, option("field", "A field or column to learn from. Default: all text.", "F")
]
Docs = Annotated[Path | None, option("docs", "Documents: a text, CSV or JSON Lines file.", "FILE")]
LogFile = Annotated[Path | None, option("log", "A query log to learn from.", "FILE")]
PairsFile = Annotated[
    Path | None, option("pairs", "Real corrections to learn from: typed and meant.", "FILE")
]
QueryField = Annotated[
    str | None, option("query-field", "The log's column, key or URL parameter with the query.", "NAME")
]
EncodingNames = Annotated[
    list[str] | None,
    option("encoding", "Of one file or of all, such as gb18030 or shift_jis. Default: UTF-8.", "[FILE=]NAME"),
]
PolicyOption = Annotated[Policy, option("policy", "How readily to suggest.")]
AsJson = Annotated[bool, option("json", "Print JSON.")]
