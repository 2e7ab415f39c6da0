"""Plan the changes that put the plugin's processor on an index's searches, and take it off again.

An index's own pipeline is edited in place. A copy would miss later edits, and a search over indices with
different default pipelines runs none, so that attaching a copy to one of them would drop its filters.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import quote

import msgspec

from sidecar.deploy.plugin import SOURCES, USE_THE_PROXY
from sidecar.deploy.survey import NAME, SETTING, Survey, listed
from sidecar.engine.search import Json
from sidecar.errors import UserError

_USERS = "installed_for"
"""In the processor: the indices and templates on whose account it is in somebody else's pipeline."""
_PER_REQUEST = 10
"""Index names in one URL, which the engine limits to 4 KiB."""


@dataclass(frozen=True, slots=True)
class Change:
    what: str
    method: str
    path: str
    body: Json | None = None


@dataclass(slots=True)
class Plan:
    changes: list[Change] = field(default_factory=list)
    """In an order that keeps searches working if it is cut short."""
    notes: list[str] = field(default_factory=list)

    def carry_out(self, survey: Survey) -> Iterator[Change]:
        for change in self.changes:
            survey.request(change.method, change.path, change.body)
            yield change


def installing(survey: Survey, name: str, *, future: bool) -> Plan:
    survey.require_the_plugin()
    plan, indices = Plan(), _ordinary(survey.behind(name), name)
    if not (indices or future):
        raise UserError(f"no index matches {name}")
    users = {index: survey.defaults.get(index) for index in indices}
    templates = {}
    for each in (_future_names(indices) or name.split(",")) if future else ():
        if not (found := survey.template_of(each)):
            raise UserError(f"no index template matches {each}: create one, or leave out --template")
        templates[found[0].path], users[found[0].path] = found
    bare = [index for index in indices if users[index] is None]
    _keep_other_pipelines_working(survey, plan, indices, bare)

    for pipeline in sorted({each or NAME for each in users.values()}):
        if pipeline == NAME and pipeline not in survey.pipelines:
            body = msgspec.json.decode((SOURCES / "pipeline.json").read_bytes())
            plan.changes.append(Change(f"create the search pipeline {NAME}", "PUT", _path(NAME), body))
        elif pipeline not in survey.pipelines:
            raise UserError(f"{name} has the default pipeline {pipeline}, which does not exist")
        elif pipeline != NAME or not survey.is_hooked(NAME):
            added = {user for user, chosen in users.items() if (chosen or NAME) == pipeline}
            plan.changes += _edit(survey, pipeline, _users(survey, pipeline) | added)
    plan.changes += _set_default(bare, NAME, f"make {NAME} the default pipeline of")
    for path, template in templates.items():
        if users[path] is None:
            what = f"make {NAME} the default pipeline in the template {template.name}"
            plan.changes.append(
                Change(what, "PUT", path, template.with_settings(template.settings | {SETTING: NAME}))
            )
    if not future and set(indices) != set(name.split(",")):
        plan.notes.append(f"A new index behind {name} will not have the pipeline. --template covers it too.")
    return plan


def uninstalling(survey: Survey, name: str) -> Plan:
    plan = Plan()
    if not survey.takes_the_plugin:
        return plan
    indices = survey.behind(name, expand_wildcards="all", ignore_unavailable="true")
    names = [*_future_names(indices), *name.split(",")]
    templates = [each for each in survey.templates if any(map(each.covers, names))]
    for template in templates:
        if (settings := template.settings).pop(SETTING, None) == NAME:
            what = f"take the default pipeline out of the template {template.name}"
            plan.changes.append(Change(what, "PUT", template.path, template.with_settings(settings)))
    attached = [index for index in indices if survey.defaults.get(index) == NAME]
    plan.changes += _set_default(attached, None, "unset the default pipeline of")

    leaving = {*indices, *(each.path for each in templates)}
    staying = {index: chosen for index, chosen in survey.defaults.items() if index not in leaving}
    others = {each.path: each for each in survey.templates if each.path not in leaving}
    remaining = {index for index, chosen in staying.items() if chosen == NAME}
    remaining |= {path for path, each in others.items() if each.settings.get(SETTING) == NAME}
    if NAME in survey.pipelines and not remaining:
        plan.changes += _remove_own(survey)
    for pipeline in sorted(filter(survey.is_hooked, survey.pipelines.keys() - {NAME})):
        recorded = _users(survey, pipeline)
        if recorded or pipeline in map(survey.defaults.get, indices):
            users = {user for user in recorded if staying.get(user) == pipeline or user in others}
            plan.changes += _edit(survey, pipeline, users)
            remaining |= users
        else:
            remaining.add(_path(pipeline))
    if remaining:
        plan.notes.append(f"Keep the plugin on the nodes: it is still used by {listed(remaining)}.")
    return plan


def _remove_own(survey: Survey) -> list[Change]:
    """Unless the operator has added to it since."""
    processors = [
        each for key, listing in survey.pipelines[NAME].items() if "processors" in key for each in listing
    ]
    if all(NAME in each for each in processors):
        return [Change(f"delete the search pipeline {NAME}", "DELETE", _path(NAME))]
    return _edit(survey, NAME, set())


def _ordinary(indices: dict[str, Json], name: str) -> dict[str, Json]:
    """Without the system's own indices, which a pattern may catch."""
    return {
        index: each
        for index, each in indices.items()
        if not index.startswith(".") or "data_stream" in each or "*" not in name or name.startswith(".")
    }


def _future_names(indices: dict[str, Json]) -> list[str]:
    return list(dict.fromkeys(each.get("data_stream", index) for index, each in indices.items()))


def _keep_other_pipelines_working(
    survey: Survey, plan: Plan, indices: dict[str, Json], bare: list[str]
) -> None:
    """A search over a bare index and one with a pipeline runs that pipeline, but will not afterwards."""
    others = {index: chosen for index, chosen in survey.defaults.items() if chosen != NAME}
    if not (bare and others):
        return
    aliases = {alias for index in bare for alias in indices[index]["aliases"]}
    aliased = survey.request("GET", "/_alias")
    together = [
        i for i in others if i in indices or aliases.intersection(aliased.get(i, {}).get("aliases", ()))
    ]
    if together:
        raise UserError(
            f"{listed(bare)} and {together[0]} are searched together, which would stop running the pipeline "
            f"{others[together[0]]}: make that the default pipeline of them all, or {USE_THE_PROXY}"
        )
    plan.notes.append(
        f"A search over both {listed(bare)} and an index with another default pipeline ({listed(others)}) "
        "will run no pipeline at all."
    )


def _users(survey: Survey, pipeline: str) -> set[str]:
    processors = survey.pipelines[pipeline].get("response_processors", ())
    return {user for each in processors for user in each.get(NAME, {}).get(_USERS, ())}


def _edit(survey: Survey, pipeline: str, users: set[str]) -> list[Change]:
    """The processor goes first, so that the others also see the hits of a replaced search."""
    old = survey.pipelines[pipeline]
    processors = [each for each in old.get("response_processors", ()) if NAME not in each]
    if users:
        processors.insert(0, {NAME: {_USERS: sorted(users)}})
    new = {key: value for key, value in old.items() if key != "response_processors"}
    new |= {"response_processors": processors} if processors else {}
    what = f"put the processor in the search pipeline {pipeline}, for {listed(users)}"
    if not users:
        what = f"take the processor out of the search pipeline {pipeline}"
    return [] if new == old else [Change(what, "PUT", _path(pipeline), new)]


def _set_default(indices: list[str], pipeline: str | None, what: str) -> Iterable[Change]:
    for start in range(0, len(indices), _PER_REQUEST):
        some = sorted(indices)[start : start + _PER_REQUEST]
        path = f"/{quote(','.join(some), safe=',')}/_settings"
        yield Change(f"{what} {', '.join(some)}", "PUT", path, {SETTING: pipeline})


def _path(pipeline: str) -> str:
    return f"/_search/pipeline/{quote(pipeline, safe='')}"
