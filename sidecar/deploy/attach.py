"""Plan `install` and `uninstall`, which record and erase name patterns."""

from hashlib import sha256

from sidecar.cluster import patterns
from sidecar.cluster.mapping import matches
from sidecar.cluster.survey import NAME, Survey, listed
from sidecar.deploy.old_pipeline import OldPipeline
from sidecar.deploy.plan import Change, Plan
from sidecar.deploy.plugin import USE_THE_PROXY
from sidecar.errors import UserError


def installing(survey: Survey, names: str, *, future: bool) -> Plan:
    """With `future`, a name need not match an index yet."""
    parts = patterns.parse(names)
    plan = Plan(notes=_require_the_plugin(survey))
    indices = survey.behind(",".join(parts), ignore_unavailable="true")
    for part in () if future else parts:
        if not any(patterns.covering([part], *each) for each in indices.items()):
            raise UserError(f"no index matches {part}: add --template if there is none yet")
    old, recorded = OldPipeline(survey, parts), patterns.recorded(survey)
    wanted = dict.fromkeys([*parts, *old.template_patterns])
    plan.changes += [_recording(each) for each in wanted if each not in recorded]
    plan.changes += old.removal()
    aliases = {alias for part in parts if part in indices for alias in indices[part]["aliases"]}
    if aliases and not aliases & {*wanted, *recorded}:
        plan.notes.append(f"To follow a reindex, install for an alias too: {listed(aliases)}.")
    return plan


def uninstalling(survey: Survey, names: str) -> Plan:
    parts, plan = patterns.parse(names), Plan()
    if not survey.takes_the_plugin:
        return plan
    indices = survey.behind(",".join(parts), ignore_unavailable="true")
    for pattern, template in patterns.recorded(survey).items():
        covered = {index for index, each in indices.items() if patterns.covering([pattern], index, each)}
        only_these = covered and "*" not in pattern and covered == survey.behind(pattern).keys()
        if only_these or any(matches(part, pattern) for part in parts):
            plan.changes.append(_erasing(pattern, template))
        elif covered:
            plan.notes.append(
                f"Searches on {listed(covered)} are still corrected, because of {pattern}: "
                "uninstall that, or give `serve` a --mode that is off for them."
            )
    old = OldPipeline(survey, parts)
    plan.changes += old.removal()
    if old.still_hooked:
        plan.notes.append(
            f"Keep the plugin on the nodes while a search pipeline names it: {listed(old.still_hooked)}."
        )
    return plan


def _require_the_plugin(survey: Survey) -> list[str]:
    """Notes on the nodes that lack it."""
    if not survey.takes_the_plugin:
        release = " ".join(survey.release)
        raise UserError(f"the plugin needs OpenSearch 3, and this is {release}: {USE_THE_PROXY}")
    advice = "Make it with `didyoumean plugin build`, install it on every node and restart them"
    if outdated := survey.nodes_where("outdated"):
        raise UserError(f"the plugin on {listed(outdated)} is from an earlier release. {advice}")
    lacking = survey.nodes_where("missing")
    if not survey.nodes_where("current"):
        raise UserError(
            f"the plugin is missing on {listed(lacking)}. {advice}. On a managed cluster, {USE_THE_PROXY}"
        )
    return (
        [f"Searches sent to {listed(lacking)} go uncorrected until the plugin is there."] if lacking else []
    )


def _recording(pattern: str) -> Change:
    path = f"/_component_template/{NAME}-{sha256(pattern.encode()).hexdigest()[:12]}"
    return Change(
        f"correct searches on {pattern}", "PUT", path, {"template": {}, "_meta": {patterns.KEY: pattern}}
    )


def _erasing(pattern: str, template: str) -> Change:
    return Change(f"stop correcting searches on {pattern}", "DELETE", f"/_component_template/{template}")
