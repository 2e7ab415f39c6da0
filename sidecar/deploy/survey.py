"""What a cluster has now: its release, its nodes' plugins, and who uses which search pipeline."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

from opensearchpy import OpenSearch, exceptions

from sidecar.deploy.plugin import USE_THE_PROXY
from sidecar.engine.mapping import matches
from sidecar.engine.search import Json
from sidecar.errors import UserError

NAME = "didyoumean"
"""Of the plugin, of its processor, and of the pipeline for indices that had none."""
SETTING = "index.search.default_pipeline"


@dataclass(frozen=True, slots=True)
class Template:
    kind: str
    """`_index_template`, or `_template` for a legacy one."""
    name: str
    body: Json

    @property
    def path(self) -> str:
        return f"/{self.kind}/{quote(self.name, safe='')}"

    @property
    def settings(self) -> Json:
        holder = self.body if self.kind == "_template" else self.body.get("template", {})
        return _flat(holder.get("settings", {}))

    def with_settings(self, settings: Json) -> Json:
        if self.kind == "_template":
            return {**self.body, "settings": settings}
        inner = _without_empty({**self.body.get("template", {}), "settings": settings}, "settings")
        return _without_empty({**self.body, "template": inner}, "template")

    def covers(self, name: str) -> bool:
        return any(matches(each, name) or matches(name, each) for each in self.body["index_patterns"])


class Survey:
    """Each thing is read once, when it is first needed."""

    def __init__(self, client: OpenSearch) -> None:
        self._client = client

    def request(self, method: str, path: str, body: Json | None = None, **params: str) -> Json:
        reply = self._client.transport.perform_request(method, path, params=params, body=body)
        if not isinstance(reply, dict):
            raise exceptions.SerializationError
        return reply

    @cached_property
    def release(self) -> tuple[str, str]:
        """The engine's name and version."""
        match self.request("GET", "/"):
            case {"version": {"number": str(number), **rest}}:
                return "OpenSearch" if rest.get("distribution") == "opensearch" else "Elasticsearch", number
        raise exceptions.SerializationError

    @property
    def takes_the_plugin(self) -> bool:
        return self.release[0] == "OpenSearch" and self.release[1].startswith("3.")

    @cached_property
    def nodes(self) -> dict[str, bool]:
        """Whether each node has the plugin. One that does not answer is taken not to."""
        reply = self.request("GET", "/_nodes/plugins")
        answered = {
            f"{node['name']} ({key[:6]})": any(plugin["name"] == NAME for plugin in node.get("plugins", ()))
            for key, node in reply["nodes"].items()
        }
        return answered | ({"a node that did not answer": False} if reply["_nodes"]["failed"] else {})

    def require_the_plugin(self) -> None:
        if not self.takes_the_plugin:
            raise UserError(
                f"the plugin needs OpenSearch 3, and this is {' '.join(self.release)}: {USE_THE_PROXY}"
            )
        if lacking := [name for name, has_it in self.nodes.items() if not has_it]:
            raise UserError(
                f"the plugin is missing on {listed(lacking)}. Make it with `didyoumean plugin build`, "
                f"install it on every node and restart them. On a managed cluster, {USE_THE_PROXY}"
            )

    def behind(self, name: str, **params: str) -> dict[str, Json]:
        """The indices that a name stands for, with their settings, mappings and aliases."""
        if not name or (name.startswith("_") and name != "_all"):
            raise UserError(f"{name!r} is not the name of an index")
        return self.request("GET", f"/{quote(name, safe=',*')}", None, flat_settings="true", **params)

    @cached_property
    def defaults(self) -> dict[str, str]:
        """The default pipeline of each index that has one."""
        reply = self.request(
            "GET", f"/_all/_settings/{SETTING}", flat_settings="true", expand_wildcards="all"
        )
        return {name: chosen for name, each in reply.items() if (chosen := pipeline_in(each["settings"]))}

    @cached_property
    def pipelines(self) -> dict[str, Json]:
        try:
            return self.request("GET", "/_search/pipeline")
        except exceptions.NotFoundError:
            return {}

    def is_hooked(self, pipeline: str | None) -> bool:
        return any(
            NAME in each for each in self.pipelines.get(pipeline or "", {}).get("response_processors", ())
        )

    @cached_property
    def templates(self) -> list[Template]:
        """The one that prevails comes first."""
        composable = self.request("GET", "/_index_template")["index_templates"]
        legacy = self.request("GET", "/_template")
        found = [Template("_index_template", each["name"], each["index_template"]) for each in composable]
        found += [Template("_template", name, body) for name, body in legacy.items()]
        return sorted(found, key=lambda t: (t.kind, -(t.body.get("priority") or t.body.get("order", 0))))

    def template_of(self, name: str) -> tuple[Template, str | None] | None:
        """The template that a new index of this name would get, and its default pipeline."""
        if not (covering := [each for each in self.templates if each.covers(name)]):
            return None
        first = covering[0]
        if first.kind == "_template":  # Legacy templates are merged.
            return first, next(filter(None, (pipeline_in(each.settings) for each in covering)), None)
        path = f"/_index_template/_simulate/{quote(first.name, safe='')}"  # adds its component templates
        return first, pipeline_in(_flat(self.request("POST", path)["template"].get("settings", {})))


def pipeline_in(settings: Json) -> str | None:
    name: str | None = settings.get(SETTING)
    return None if name == "_none" else name


def listed(names: Any) -> str:
    names = sorted(names)
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def _without_empty(holder: Json, key: str) -> Json:
    return {name: value for name, value in holder.items() if value or name != key}


def _flat(settings: Json, prefix: str = "") -> Json:
    """The API of index templates does not honour `flat_settings`."""
    flat: Json = {}
    for key, value in settings.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
