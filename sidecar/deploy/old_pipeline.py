"""Take indices off the default search pipeline through which release 0.1.0 attached the plugin.

It gave an index with no pipeline the pipeline `didyoumean`, also through templates. In an index's own
pipeline it put the processor, with the indices and templates that asked for it under `installed_for`.
"""

from collections.abc import Iterator
from functools import cached_property
from urllib.parse import quote

from sidecar.cluster.connection import Json
from sidecar.cluster.mapping import matches
from sidecar.cluster.survey import NAME, SETTING, Survey
from sidecar.deploy.plan import Change

_USERS = "installed_for"
_PER_REQUEST = 10
"""Index names in one URL, which the engine limits to 4 KiB."""


class OldPipeline:
    def __init__(self, survey: Survey, names: list[str]) -> None:
        self._survey = survey
        indices = survey.behind(",".join(names), expand_wildcards="all", ignore_unavailable="true")
        self._defaults = {index: each["settings"].get(SETTING) for index, each in indices.items()}
        self._names = [*names, *(each.get("data_stream", index) for index, each in indices.items())]
        self.still_hooked = set(filter(survey.is_hooked, survey.pipelines))
        """The pipelines that have the processor. `removal` takes out those that will not."""
        self._found = NAME in {*self.still_hooked, *self._defaults.values()} or any(
            map(self._users, self.still_hooked)
        )

    @property
    def template_patterns(self) -> list[str]:
        """The future indices that would lose the plugin with their template's pipeline."""
        users = {user for pipeline in self.still_hooked for user in self._users(pipeline)}
        return [
            pattern
            for path, body in self._templates.items()
            if self._is_leaving(body) and (path in users or _pipeline_of(body) == NAME)
            for pattern in body["index_patterns"]
        ]

    def removal(self) -> list[Change]:
        if not self._found:
            return []
        # A pipeline that the operator has added to stays the default, since it may now filter.
        own = self._survey.pipelines.get(NAME, {})
        added_to = any(NAME not in each for key in own if key.endswith("processors") for each in own[key])
        changes = [] if added_to else list(self._unset())

        path, hidden_too = f"/_all/_settings/{SETTING}", {"flat_settings": "true", "expand_wildcards": "all"}
        everywhere = self._survey.request("GET", path, None, **hidden_too)
        staying = {
            i: each["settings"].get(SETTING) for i, each in everywhere.items() if i not in self._defaults
        }
        templates = {path: body for path, body in self._templates.items() if not self._is_leaving(body)}
        if NAME in self.still_hooked and NAME not in {
            *staying.values(),
            *map(_pipeline_of, templates.values()),
        }:
            self.still_hooked.remove(NAME)
            deletion = Change(f"delete the search pipeline {NAME}", "DELETE", f"/_search/pipeline/{NAME}")
            changes.append(self._edit(NAME, set()) if added_to else deletion)
        for pipeline in sorted(self.still_hooked):
            users = self._users(pipeline)
            if (
                left := {each for each in users if staying.get(each) == pipeline or each in templates}
            ) != users:
                changes.append(self._edit(pipeline, left))
                self.still_hooked -= set() if left else {pipeline}
        return changes

    def _unset(self) -> Iterator[Change]:
        for path, body in self._templates.items():
            if self._is_leaving(body) and _pipeline_of(body) == NAME:
                what = f"take the default pipeline out of the template {path.rpartition('/')[2]}"
                yield Change(what, "PUT", path, _without_pipeline(body))
        indices = sorted(index for index, pipeline in self._defaults.items() if pipeline == NAME)
        for start in range(0, len(indices), _PER_REQUEST):
            some = indices[start : start + _PER_REQUEST]
            path = f"/{quote(','.join(some), safe=',')}/_settings"
            yield Change(f"unset the default pipeline of {', '.join(some)}", "PUT", path, {SETTING: None})

    def _edit(self, pipeline: str, users: set[str]) -> Change:
        body = dict(self._survey.pipelines[pipeline])
        processors = [{NAME: {_USERS: sorted(users)}}] if users else []
        processors += [each for each in body.pop("response_processors") if NAME not in each]
        body |= {"response_processors": processors} if processors else {}
        what = "keep the processor for others in" if users else "take the processor out of"
        path = f"/_search/pipeline/{quote(pipeline, safe='')}"
        return Change(f"{what} the search pipeline {pipeline}", "PUT", path, body)

    def _users(self, pipeline: str) -> set[str]:
        processors = self._survey.pipelines[pipeline]["response_processors"]
        return {user for each in processors for user in each.get(NAME, {}).get(_USERS, ())}

    @cached_property
    def _templates(self) -> dict[str, Json]:
        """By their paths. They are read only if there is a trace of that release."""
        if not self._found:
            return {}
        composable = self._survey.request("GET", "/_index_template")["index_templates"]
        found = {("_index_template", each["name"]): each["index_template"] for each in composable}
        found |= {
            ("_template", name): body for name, body in self._survey.request("GET", "/_template").items()
        }
        return {f"/{kind}/{quote(name, safe='')}": body for (kind, name), body in found.items()}

    def _is_leaving(self, template: Json) -> bool:
        patterns = template["index_patterns"]
        return any(matches(each, name) or matches(name, each) for each in patterns for name in self._names)


def _pipeline_of(template: Json) -> str | None:
    index = template.get("template", template).get("settings", {}).get("index", {})
    name: str | None = index.get("search", {}).get("default_pipeline")
    return name


def _without_pipeline(holder: Json, path: str = f"template.settings.{SETTING}") -> Json:
    """Nor any object that is empty without it. A legacy template has no `template` level."""
    key, _, rest = path.partition(".")
    if key not in holder:
        return _without_pipeline(holder, rest)
    inner = _without_pipeline(holder[key], rest) if rest else None
    return {name: value for name, value in holder.items() if name != key} | ({key: inner} if inner else {})
