"""What a cluster has now: its release, its nodes' plugins, its indices and its search pipelines."""

from functools import cached_property
from typing import Any, Literal
from urllib.parse import quote

from opensearchpy import OpenSearch, exceptions

from sidecar.cluster.connection import Json
from sidecar.errors import UserError

NAME = "didyoumean"
"""Of the plugin and of its processor."""
SETTING = "index.search.default_pipeline"

PluginState = Literal["current", "outdated", "missing"]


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

    def nodes_where(self, state: PluginState) -> list[str]:
        return [name for name, each in self._nodes.items() if each == state]

    @cached_property
    def _nodes(self) -> dict[str, PluginState]:
        """Those that take searches, which a dedicated cluster manager does not."""
        reply = self.request("GET", "/_nodes/plugins")
        nodes: dict[str, PluginState] = {
            f"{node['name']} ({key[:6]})": _plugin_state(node)
            for key, node in reply["nodes"].items()
            if node.get("roles") != ["cluster_manager"]
        }
        if reply["_nodes"]["failed"]:
            nodes["a node that did not answer"] = "missing"
        return nodes

    def behind(self, name: str, **params: str) -> dict[str, Json]:
        """The indices that a name stands for, with their settings, mappings and aliases."""
        if not name or (name.startswith("_") and name != "_all"):
            raise UserError(f"{name!r} is not the name of an index")
        return self.request("GET", f"/{quote(name, safe=',*')}", None, flat_settings="true", **params)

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


def _plugin_state(node: Json) -> PluginState:
    """A plugin that only has the processor says nothing of an action filter."""
    for plugin in node.get("plugins", ()):
        if plugin["name"] == NAME:
            return "current" if "action filter" in plugin.get("description", "") else "outdated"
    return "missing"


def listed(names: Any) -> str:
    names = sorted(names)
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
