"""The commands that read or add to a sidecar's journal: `report`, `causes`, `audit` and `feedback`."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sidecar.cli.connection import ApiKey, ClusterCa, ClusterCert, ClusterKey
from sidecar.cli.editing import editor_for, whoami
from sidecar.cli.local import corrector_from, speeding_up
from sidecar.cli.options import AsJson, EncodingNames, option
from sidecar.cli.reports import Top, show
from sidecar.errors import UserError
from sidecar.quality import text

if TYPE_CHECKING:
    from sidecar.correct.corrector import Corrector
    from sidecar.correct.rules import Rules
    from sidecar.quality.store import JournalStore

app = typer.Typer()
audit = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Judge a weekly sample of corrections.")
feedback = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Clicks and complaints.")
app.add_typer(audit, name="audit")
app.add_typer(feedback, name="feedback")

DATA = option("data", "The sidecar's data folder.", "DIR")
Data = Annotated[Path | None, DATA]
Redis = Annotated[str | None, option("redis", "The sidecar's Redis, if it has one.", "URL")]
Index = Annotated[str, option("index", "One index, by its snapshot's name. Default: all.", "NAME")]
Days = Annotated[int, option("days", "How many days to look back.", "N")]
JournalDays = Annotated[
    int | None,
    option("journal-days", "How long the journal keeps queries. 0 keeps counts only. Default: 30.", "N"),
]
Week = Annotated[str, option("week", "An ISO week, or a date in it. Default: this one.", "WEEK")]


@app.command()
def report(
    redis: Redis = None, data: Data = None, index: Index = "", days: Days = 7, json: AsJson = False
) -> None:
    """Is it helping? The zero-result rate, acceptance, first-hit clicks and complaints."""
    from sidecar.quality.report import report

    found = report(_store(redis, data), days, index)
    show(found, text.report_lines(found), json)


@app.command()
def causes(
    data: Annotated[Path, DATA],
    redis: Redis = None,
    index: Index = "",
    days: Days = 7,
    top: Top = 10,
    json: AsJson = False,
) -> None:
    """Sort the zero-hit queries that got no suggestion by likely cause."""
    from sidecar.lists.live import rules_in
    from sidecar.quality import causes

    @cache
    def scope(name: str) -> tuple[list["Corrector"], "Rules"]:
        return [corrector_from(None, None, None, None, data, name)], rules_in(data, name)

    queries, diagnoses = causes.unrescued(_store(redis, data), days, index), {}
    for name, typed in speeding_up(causes.busiest(queries)):
        try:
            diagnoses[name, typed] = causes.diagnose(*scope(name), typed)
        except UserError as error:
            diagnoses[name, typed] = causes.Diagnosis("unknown", str(error))
    found = causes.grouped(queries, diagnoses)
    show(found, text.causes_lines(found, top), json)


@audit.command("show")
def sample(redis: Redis = None, data: Data = None, week: Week = "", json: AsJson = False) -> None:
    """Print a week's sample. This week's is drawn on first sight."""
    from sidecar.quality.audit import sample

    found = sample(_store(redis, data), week)
    show(found, text.audit_lines(found), json)


@audit.command()
def judge(
    number: Annotated[int, typer.Argument(metavar="NUMBER", show_default=False)],
    verdict: Annotated[str, typer.Argument(metavar="right|wrong|unsure", show_default=False)],
    remedy: Annotated[
        str, option("remedy", "With wrong: block the pair, or whitelist the term.", "block|whitelist")
    ] = "",
    redis: Redis = None,
    data: Data = None,
    week: Week = "",
    json: AsJson = False,
) -> None:
    """Give the verdict on one correction of the sample."""
    from sidecar.quality.audit import judge

    found = judge(_store(redis, data), editor_for(redis, data), week, number, verdict, remedy, whoami())
    show(found, text.audit_lines(found, only=number), json)


@feedback.command("import")
def load(
    source: Annotated[str, typer.Argument(metavar="FILE|URL", show_default=False)],
    redis: Redis = None,
    data: Data = None,
    encoding: EncodingNames = None,
    journal_days: JournalDays = None,
    api_key: ApiKey = None,
    cluster_ca: ClusterCa = None,
    cluster_cert: ClusterCert = None,
    cluster_key: ClusterKey = None,
    json: AsJson = False,
) -> None:
    """Count the User Behavior Insights events in a file or a cluster. Safe to repeat."""
    from sidecar.logs.read import Log
    from sidecar.quality.feedback import import_ubi

    store, access = _store(redis, data, journal_days), (api_key, cluster_ca, cluster_cert, cluster_key)
    log = Log(source, encoding, access=access)
    found = import_ubi(store, log.events())
    if summary := log.bad.summary():
        typer.echo(summary, err=True)
    show(found, text.import_lines(found), json)


def _store(redis: str | None, data: Path | None, days: int | None = None) -> "JournalStore":
    from sidecar.quality.location import open_store

    return open_store(redis, data, days=days, existing=True)
