"""Options that several commands share. Each can also be a DIDYOUMEAN_* variable or a key in a TOML file."""

from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from sidecar.correct.suggestion import Codes, Policy


def option(name: str, help: str, metavar: str | None = None) -> Any:
    """The option `--name`, which is also the variable DIDYOUMEAN_NAME."""
    variable = "DIDYOUMEAN_" + name.upper().replace("-", "_")
    return typer.Option(f"--{name}", envvar=variable, help=help, metavar=metavar)


def argument(metavar: str, help: str | None = None) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False)


DATA = option("data", "The folder that holds snapshots and lists.", "DIR")
INDEX = option("index", "An index or alias.", "NAME")
CLUSTER = option("cluster", "The cluster, as http(s)://[USER:PASSWORD@]HOST:PORT.", "URL")
_TOP = option("top", "How many queries to print of each kind. --json has them all.", "N")
_TOP.min = 0

DataFolder = Annotated[Path | None, DATA]
RedisUrl = Annotated[str | None, option("redis", "The Redis that holds the lists and the journal.", "URL")]
SidecarToken = Annotated[
    str | None, option("token", "The sidecar's token. Default: the one in --data.", "TOKEN")
]
JournalDays = Annotated[
    int | None,
    option("journal-days", "How long the journal keeps queries. 0 keeps counts only. Default: 30.", "N"),
]
DryRun = Annotated[bool, option("dry-run", "Say what would change, and change nothing.")]
Top = Annotated[int, _TOP]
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
CodesOption = Annotated[Codes, option("codes", "Whether to mend slips in the letters of codes and names.")]
AsJson = Annotated[bool, option("json", "Print JSON.")]


class ClusterAccess(NamedTuple):
    """What `Cluster.parse` takes after the URL."""

    api_key: Annotated[str | None, option("api-key", "An API key for the cluster.", "KEY")] = None
    ca: Annotated[Path | None, option("cluster-ca", "The CA of the cluster's certificate.", "PEM")] = None
    cert: Annotated[Path | None, option("cluster-cert", "A client certificate for the cluster.", "PEM")] = (
        None
    )
    key: Annotated[Path | None, option("cluster-key", "Its key, if that is a file of its own.", "PEM")] = None
    aws_region: Annotated[
        str | None, option("aws-region", "Sign requests for Amazon OpenSearch Service there.", "REGION")
    ] = None


URL_ONLY = ClusterAccess()
