"""Reports as plain text, for a terminal or a mail from cron."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sidecar.quality.audit import Audit, Item
    from sidecar.quality.causes import Causes
    from sidecar.quality.explanation import Explanation
    from sidecar.quality.feedback import Imported
    from sidecar.quality.replay import Replay
    from sidecar.quality.report import Figures, Report, Tuned


def printable(line: str) -> str:
    """Queries come from strangers, and a terminal obeys control characters."""
    return "".join(char if char.isprintable() or char == "\u3000" else ascii(char)[1:-1] for char in line)


def report_lines(report: Report) -> Iterator[str]:
    def column(f: Figures) -> list[str]:
        rates = f.zero_rate_before, f.zero_rate_after, f.acceptance, f.first_click_rate
        return [f"from {f.date}", f"{f.searches:,}", *map(_percent, rates), f"{f.complaints:,}"]

    total = report.total
    titles = ["", "Searches", "Zero results, before", "Zero results, after", "Suggestions accepted"]
    titles += ["First-hit clicks, corrected searches", "Complaints"]
    for title, now, before in zip(titles, column(total), column(report.previous), strict=True):
        yield f"{title:<38}{now:>15}{before:>18}"
    yield ""
    yield f"{total.suggested:,} searches got a suggestion, and {total.replaced:,} were replaced."
    if total.shadowed:
        rate = _percent(total.zero_rate_unshadowed)
        yield f"{total.shadowed:,} were shadowed. Had they been shown, the rate after would be {rate}."
    if total.unmatched:
        yield f"{total.unmatched:,} feedback events named no suggestion that was shown."
    if report.complained:
        yield from ["", "Most complained about"]
        yield from (f"{each.count:>9,}  {each.typed} → {each.suggested}" for each in report.complained)
    yield ""
    yield (
        _standing(report.audit)
        if report.audit
        else "No audit sample is fully judged: run didyoumean audit show."
    )
    yield from map(tuned_line, report.tunings)


def audit_lines(audit: Audit, only: int | None = None) -> Iterator[str]:
    def line(item: Item) -> str:
        remedy = f" ({item.remedy})" if item.remedy else ""
        return f"{item.number:>2}  {item.verdict or '?':<6}  {item.typed} → {item.suggested}{remedy}"

    for item in (each for each in audit.items if only in (None, each.number)):
        yield line(item)
        yield f"{'':12}first result in {item.index or 'any index'}: {item.first_hit or '(not recorded)'}"
    yield _standing(audit) if audit.items else f"There is no correction to judge in {audit.week}."
    if near := [each for each in audit.near_misses if only in (None, each.number)]:
        yield from ["", "Near misses, which were not shown. Tuning learns from their verdicts."]
        yield from (f"{line(each)}  (in {each.index or 'any index'})" for each in near)


def tuned_line(tuned: Tuned) -> str:
    day, gain = (
        time.strftime("%F", time.gmtime(tuned.time)),
        f"{tuned.errors_before:,} to {tuned.errors_after:,}",
    )
    return f"{tuned.index} was tuned on {day}. Errors on {tuned.labels:,} held-out labels went from {gain}."


def causes_lines(causes: Causes, top: int) -> Iterator[str]:
    sorted_out = sum(cause.searches for cause in causes.causes)
    rest = f" The busiest queries make up {sorted_out:,} of them." if sorted_out < causes.searches else ""
    yield f"{causes.searches:,} zero-hit searches are left with no suggestion.{rest}"
    for cause in causes.causes:
        yield from ["", f"{cause.title}: {cause.searches:,}. {cause.advice}"]
        yield from (f"{each.count:>9,}  {each.text}  ({each.evidence})" for each in cause.queries[:top])


def replay_lines(replay: Replay, top: int) -> Iterator[str]:
    empty = f"{replay.empty:,} of {replay.searches:,} searches found nothing"
    yield f"{empty}, and {replay.rescued:,} of those would get a suggestion."
    yield f"The zero-result rate would go from {replay.zero_rate_before:.1%} to {replay.zero_rate_after:.1%}."
    if replay.estimated:
        yield f"For {replay.estimated:,} the log gives no hits, so a hit is one document with all the words."
    if replay.rescues:
        yield from ["", "The busiest rescues. Read them: a wrong one lowers the rate too."]
        for each in replay.rescues[:top]:
            yield f"{each.count:>9,}  {each.text} → {' | '.join(each.suggestions)}  ({each.score:.2f})"
    yield ""
    yield from causes_lines(replay.remaining, top)


def explanation_lines(explanation: Explanation) -> Iterator[str]:
    if explanation.has_hits:
        yield f"{explanation.text} has hits, so it is left alone."
    elif explanation.cause:
        yield f"{explanation.text} gets no suggestion: {explanation.evidence}."
    elif shown := [each.text for each in explanation.verdicts if each.shown]:
        yield f"{explanation.text} → " + " | ".join(shown)
    else:
        yield f"{explanation.text} gets no suggestion."
    yield from (f"  {each.name:8}{each.detail}" for each in explanation.steps or ())
    for each in explanation.verdicts:
        result = "won " if each.shown else "lost"
        yield f"  {result}  {each.score:.2f}  {each.text} ({each.reason}): {each.why}"
        if each.factors:
            yield " " * 14 + ", ".join(f"{factor.name} {factor.log_odds:+.1f}" for factor in each.factors)


def import_lines(imported: Imported) -> Iterator[str]:
    before = imported.events - imported.counted - imported.unmatched
    yield (
        f"{imported.events:,} events name a suggestion: {imported.counted:,} counted, "
        f"{before:,} seen before, {imported.unmatched:,} about none that was shown."
    )
    if imported.problems:
        yield f"Skipped {len(imported.problems):,} more, such as {imported.problems[0]}."


def _standing(audit: Audit) -> str:
    line = f"Audit of {audit.week}: {audit.judged} of {len(audit.items)} judged, {audit.wrong} wrong."
    if found := audit.precision:
        line += f" Precision {found.share:.0%}, likely {found.low:.0%} to {found.high:.0%}."
    return f"ALERT. {line} Over 10% are wrong. {audit.recommendation}" if audit.alert else line


def _percent(rate: float | None) -> str:
    return "no data" if rate is None else f"{rate:.1%}"
