"""The commands that read or add to a sidecar's journal: `report`, `causes`, `audit` and `feedback`."""

from functools import cache
from pathlib import Path
from typing import Annotated

from sidecar.cli import options
from sidecar.cli.commands import Commands
from sidecar.cli.editing import Stores, whoami
from sidecar.cli.local import Local, speeding_up
from sidecar.cli.options import argument, option
from sidecar.cli.output import show
from sidecar.errors import UserError
from sidecar.quality import audit, report, text
from sidecar.quality.feedback import import_ubi

app = Commands()
auditing = app.group("audit", "Judge a weekly sample of corrections.")
feedback = app.group("feedback", "Clicks and complaints.")

Index = Annotated[str, option("index", "One index, by its snapshot's name. Default: all.", "NAME")]
Days = Annotated[int, option("days", "How many days to look back.", "N")]
Week = Annotated[str, option("week", "An ISO week, or a date in it. Default: this one.", "WEEK")]


@app.command("report")
def show_report(stores: Stores, index: Index = "", days: Days = 7, json: options.AsJson = False) -> None:
    """Is it helping? The zero-result rate, acceptance, first-hit clicks and complaints."""
    from sidecar.tuning.store import gains

    found = report.report(stores.journal(), days, index, gains(stores.data) if stores.data else ())
    show(found, text.report_lines(found), json)


@app.command()
def causes(
    data: Annotated[Path, options.DATA],
    redis: options.RedisUrl = None,
    index: Index = "",
    days: Days = 7,
    top: options.Top = 10,
    json: options.AsJson = False,
) -> None:
    """Sort the zero-hit queries that got no suggestion by likely cause."""
    from sidecar.quality import causes

    opened = cache(lambda name: Local(data=data, index=name).open())
    queries, diagnoses = causes.unrescued(Stores(redis, data).journal(), days, index), {}
    for name, typed in speeding_up(causes.busiest(queries)):
        try:
            corrector, rules = opened(name)
            diagnoses[name, typed] = causes.diagnose([corrector], rules, typed)
        except UserError as error:
            diagnoses[name, typed] = causes.Diagnosis("unknown", str(error))
    found = causes.grouped(queries, diagnoses)
    show(found, text.causes_lines(found, top), json)


@auditing.command("show")
def sample(stores: Stores, week: Week = "", json: options.AsJson = False) -> None:
    """Print a week's sample. This week's is drawn on first sight."""
    found = audit.sample(stores.journal(), week)
    show(found, text.audit_lines(found), json)


@auditing.command()
def judge(
    number: Annotated[int, argument("NUMBER")],
    verdict: Annotated[str, argument("right|wrong|unsure")],
    stores: Stores,
    remedy: Annotated[
        str, option("remedy", "With wrong: block the pair, or whitelist the term.", "block|whitelist")
    ] = "",
    week: Week = "",
    json: options.AsJson = False,
) -> None:
    """Give the verdict on one correction of the sample."""
    found = audit.judge(stores.journal(), stores.editor(), week, number, verdict, remedy, whoami())
    show(found, text.audit_lines(found, only=number), json)


@feedback.command("import")
def load(
    source: Annotated[str, argument("FILE|URL")],
    stores: Stores,
    encoding: options.EncodingNames = None,
    journal_days: options.JournalDays = None,
    access: options.ClusterAccess = options.URL_ONLY,
    json: options.AsJson = False,
) -> None:
    """Count the User Behavior Insights events in a file or a cluster. Safe to repeat."""
    from sidecar.logs.read import Log

    store, log = stores.journal(journal_days), Log(source, encoding, access=access)
    found = import_ubi(store, log.events(), stores.editor())
    log.bad.warn()
    show(found, text.import_lines(found), json)
