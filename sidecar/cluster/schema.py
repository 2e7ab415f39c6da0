"""The fields of the indices that a search covers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sidecar.cluster.analyzers import Analyzers
from sidecar.cluster.mapping import Field, mapped_fields, matches

_GENERATED = re.compile(r"\._(?:index_prefix|\dgram)$")


@dataclass(frozen=True, slots=True)
class Schema:
    """With no fields, nothing is known, and every field is taken to be text."""

    fields: Mapping[str, Field] = field(default_factory=dict)
    default_fields: Sequence[str] = ("*",)
    prefixed: frozenset[str] = frozenset()
    """The fields in which the beginning of a word finds the word."""
    lenient: frozenset[str] = frozenset()
    """Those whose analyzers may match a word that no document has."""

    @classmethod
    def of(cls, indices: Iterable[Mapping[str, Any]]) -> Schema:
        """From the values of a reply to `GET /INDEX?flat_settings`."""
        fields: dict[str, Field] = {}
        defaults: list[str] = []
        prefixed, lenient = set(), set()
        for index in indices:
            analyzers = Analyzers(index["settings"])
            for name, each in mapped_fields(index["mappings"]).items():
                if each.is_text or name not in fields:
                    fields[name] = each
                if each.is_text and analyzers.indexes_prefixes(each.analyzers[0]):
                    prefixed.add(name)
                if each.is_text and any(map(analyzers.is_lenient, each.analyzers)):
                    lenient.add(name)
            default = index["settings"].get("index.query.default_field", "*")
            defaults += default.split(",") if isinstance(default, str) else default
        return cls(fields, tuple(dict.fromkeys(defaults or ["*"])), frozenset(prefixed), frozenset(lenient))

    def searched(self, patterns: Sequence[str], nested: str) -> list[str]:
        """The fields in which a clause looks for words. Empty if it only compares values: `tenant: acme`."""
        names: list[str] = []
        for pattern in patterns or self.default_fields:
            pattern = pattern.partition("^")[0]
            if "*" in pattern and self.fields:
                names += [
                    name
                    for name, each in self.fields.items()
                    if each.is_text and each.indexed and each.nested == nested and matches(pattern, name)
                ]
            else:
                names.append(pattern)
        # A name that is not in the mapping may have been added since the mapping was read.
        has_text = any(name not in self.fields or self.fields[name].is_text for name in names)
        return list(dict.fromkeys(names)) if has_text else []

    def with_copied(self, names: Sequence[str]) -> list[str]:
        """Add the fields that `copy_to` fills these from, since OpenSearch returns nothing for the copy.

        Nor does it for the sub-fields of `search_as_you_type`, so their parent stands for them.
        """
        names = [_GENERATED.sub("", name) for name in names]
        copied = (source for name in names if name in self.fields for source in self.fields[name].sources[1:])
        return list(dict.fromkeys([*names, *copied]))
