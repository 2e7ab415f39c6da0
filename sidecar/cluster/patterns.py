"""The name patterns whose searches the plugin corrects. The plugin's twin of this is Installed.java.

Each is in the `_meta` of an empty component template of its own. That is in the cluster's state, means
nothing to a node without the plugin, and lets two `install` commands run at once. A cluster setting would be
archived by such a node.
"""

from collections.abc import Iterable

from sidecar.cluster.connection import Json
from sidecar.cluster.mapping import matches
from sidecar.cluster.survey import Survey
from sidecar.errors import UserError

KEY = "didyoumean_pattern"


def parse(names: str) -> list[str]:
    parts = ["*" if part == "_all" else part for part in map(str.strip, names.split(","))]
    for part in parts:
        if not part or part[0] in "_-<" or ":" in part:
            raise UserError(f"{part!r} is not an index, an alias or a pattern with * on this cluster")
    return list(dict.fromkeys(parts))


def recorded(survey: Survey) -> dict[str, str]:
    """Each pattern, with the name of the component template that holds it."""
    templates = survey.request("GET", "/_component_template")["component_templates"]
    return {
        pattern: each["name"]
        for each in templates
        if isinstance(pattern := each["component_template"].get("_meta", {}).get(KEY), str)
    }


def covering(patterns: Iterable[str], index: str, details: Json) -> list[str]:
    """Those that match the index, an alias of it or its data stream. `*` does not match a leading dot."""
    names = [index, *details["aliases"], *filter(None, [details.get("data_stream")])]
    return [
        pattern
        for pattern in patterns
        if any(matches(pattern, name) and (pattern.startswith(".") or name[0] != ".") for name in names)
    ]
