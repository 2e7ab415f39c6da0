"""What a mapping says: which fields are text, and where in a document their values come from."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

_TEXT_TYPES = {"text", "match_only_text", "search_as_you_type", "annotated_text"}


@dataclass(frozen=True, slots=True)
class Field:
    is_text: bool
    sources: tuple[str, ...]
    """Paths in `_source`: its own (or a multi-field's parent), then those of fields copied to it."""
    nested: str
    """The path of the nested object that holds it, if one does."""
    indexed: bool
    analyzers: tuple[str, str] = ("default", "default_search")
    """The names of those for indexing and for searching."""


def mapped_fields(mappings: Mapping[str, Any]) -> dict[str, Field]:
    """The leaf fields of one index, by the names that a query would use."""
    leaves = list(_leaves(mappings, "", ""))
    copied: dict[str, list[str]] = {}
    for name, spec, _ in leaves:
        for target in spec.get("copy_to", ()):
            copied.setdefault(target, []).append(name)
    fields = {}
    for name, spec, nested in leaves:
        sources = (name, *copied.get(name, ()))
        for suffix, own in [("", spec), *((f".{key}", sub) for key, sub in spec.get("fields", {}).items())]:
            searching = own.get("search_analyzer", own.get("analyzer", "default_search"))
            analyzers = own.get("analyzer", "default"), searching
            is_text, indexed = own["type"] in _TEXT_TYPES, own.get("index", True)
            fields[name + suffix] = Field(is_text, sources, nested, indexed, analyzers)
    for name, spec, nested in leaves:
        if spec["type"] == "alias" and spec["path"] in fields:
            fields[name] = replace(fields[spec["path"]], nested=nested)
    return fields


def matches(pattern: str, name: str) -> bool:
    """The engine's patterns for fields and indices, in which only `*` is special."""
    if "*" not in pattern:
        return pattern == name
    first, *middle, last = map(re.escape, pattern.split("*"))
    return re.fullmatch(first + "".join(f"(?>.*?{part})" for part in middle) + f".*{last}", name) is not None


def _leaves(node: Mapping[str, Any], prefix: str, nested: str) -> Iterator[tuple[str, Any, str]]:
    for key, spec in node.get("properties", {}).items():
        kind, name = spec.get("type", "object"), prefix + key
        if kind in ("object", "nested"):
            if spec.get("enabled", True):
                yield from _leaves(spec, name + ".", name if kind == "nested" else nested)
        else:
            yield name, spec, nested
