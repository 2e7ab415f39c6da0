"""Whether the plugin corrects the searches of an index, and what to do if it does not."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from sidecar.cluster import patterns
from sidecar.cluster.connection import Json
from sidecar.cluster.survey import NAME, SETTING, Survey, listed

State = Literal["ok", "warn", "fail"]


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    state: State
    detail: str


class Attachment:
    def __init__(self, index: str, indices: dict[str, Json], *, by_proxy: bool) -> None:
        """`indices` are those behind `index`. With `by_proxy`, searches may do without the plugin."""
        self._index, self._indices, self._by_proxy = index, indices, by_proxy
        self.is_attached = False
        """Known once the findings have been read."""

    def findings(self, survey: Survey) -> Iterator[Finding]:
        if not survey.takes_the_plugin:
            yield Finding(
                "plugin", "ok", "this release takes no plugin, so searches must go through the proxy"
            )
            return
        missing, outdated = survey.nodes_where("missing"), survey.nodes_where("outdated")
        defaults = {name: each["settings"].get(SETTING) for name, each in self._indices.items()}
        has_it = bool(outdated or survey.nodes_where("current"))
        advice = f"run `didyoumean install --index {self._index}`"
        if outdated:
            yield Finding(
                "plugin", "fail", f"it is from an earlier release on {listed(outdated)}: replace it"
            )
        elif missing and has_it:
            yield Finding("plugin", "fail", f"it is missing on {listed(missing)}: install it there")
        else:
            absent = "no node has it, so searches must go through the proxy"
            yield Finding("plugin", "ok", "every node has it" if has_it else absent)

        # A search runs a default pipeline only if no index that it is on has another.
        pipelines = set(defaults.values()) - {None, "_none"}
        hooked = set(filter(survey.is_hooked, pipelines))
        by_pipeline = len(pipelines) == 1 and bool(hooked)
        recorded = patterns.recorded(survey)
        asked = patterns.parse(self._index)
        covering = {
            name: patterns.covering(recorded, name, each)
            for name, each in self._indices.items()
            if patterns.covering(asked, name, each)  # `*` also stands for the system's own indices.
        }
        self.is_attached = has_it and (by_pipeline or any(covering.values()))
        lost = [
            name for name, by in covering.items() if not (by or (by_pipeline and defaults[name] in hooked))
        ]
        if (NAME in pipelines and NAME not in survey.pipelines) or (hooked and missing):
            cure = advice if has_it else f"run `didyoumean uninstall --index {self._index}`"
            yield Finding("install", "fail", f"searches fail where their default pipeline cannot run: {cure}")
        elif not has_it:
            return
        elif lost:
            state: State = "warn" if self._by_proxy and len(lost) == len(covering) else "fail"
            yield Finding("install", state, f"it is not installed for {listed(lost)}: {advice}")
        elif all(covering.values()):
            names = {pattern for each in covering.values() for pattern in each}
            yield Finding("install", "ok", f"it is installed for {listed(names)}")
        else:
            detail = (
                f"only the default pipeline {listed(hooked)} attaches it, which a reindex loses: {advice}"
            )
            yield Finding("install", "warn", detail)
