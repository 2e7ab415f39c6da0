"""How each index is served. Hooks know none of this: the sidecar's answer tells them what to do."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from sidecar.cluster.mapping import matches
from sidecar.correct.suggestion import Codes, Policy
from sidecar.errors import UserError


class Mode(Enum):
    """In order, from the mode that changes a reply least."""

    OFF = "off"
    SHADOW = "shadow"
    SUGGEST = "suggest"
    REPLACE = "replace"


class Trigger(Enum):
    ZERO_HITS = "zero-hits"
    ALL_WORDS = "all-words"
    """A search also counts as empty when no document matches all its words."""


@dataclass(frozen=True, slots=True)
class Behaviour:
    mode: Mode = Mode.SUGGEST
    policy: Policy = Policy.BALANCED
    trigger: Trigger = Trigger.ZERO_HITS
    suggester: str = "did_you_mean"
    codes: Codes = Codes.KEEP
    recorded: bool = True

    @staticmethod
    def most_cautious(each: Sequence["Behaviour"]) -> "Behaviour":
        """For a search over several indices."""
        if not each:
            return Behaviour(Mode.OFF)
        return Behaviour(
            min((one.mode for one in each), key=list(Mode).index),
            max((one.policy for one in each), key=list(Policy).index),
            min((one.trigger for one in each), key=list(Trigger).index),
            each[0].suggester,
            min((one.codes for one in each), key=list(Codes).index),
        )

    def asked(self, header: str) -> "Behaviour":
        """Apply a caller's X-Didyoumean-Mode. Any value at all keeps the hits from being replaced."""
        if not (word := header.strip().lower()) or self.mode is Mode.OFF:
            return self
        if word == "test":
            return replace(self, mode=Mode.SUGGEST, recorded=False)
        lowest = {"off": Mode.OFF, "shadow": Mode.SHADOW}.get(word, Mode.SUGGEST)
        return replace(self, mode=min(self.mode, lowest, key=list(Mode).index))


@dataclass(frozen=True, slots=True)
class Behaviours:
    rules: Sequence[tuple[str, str, Any]] = ()
    """An index pattern, a field of Behaviour and its value. A later rule beats an earlier one."""

    @classmethod
    def parse(cls, **options: Sequence[str] | None) -> "Behaviours":
        """From the `[INDEX=]VALUE` options. One that names an index beats one that names none."""
        rules = [
            (pattern.strip(), name, _READERS[name](value.strip()))
            for name, given in options.items()
            for pattern, _, value in (each.rpartition("=") for each in given or ())
        ]
        return cls(sorted(rules, key=lambda rule: bool(rule[0])))

    def of(self, names: Collection[str]) -> Behaviour:
        """For the index that goes by these names."""
        return Behaviour(
            **{
                field: value
                for pattern, field, value in self.rules
                if not pattern or any(matches(pattern, name) for name in names)
            }
        )

    def named(self) -> list[str]:
        return [pattern for pattern, _, _ in self.rules if pattern]


def _choice(kind: type[Enum]) -> Callable[[str], Enum]:
    def read(text: str) -> Enum:
        try:
            return kind(text.lower().replace("_", "-"))
        except ValueError:
            choices = ", ".join(each.value for each in kind)
            raise UserError(f"--{kind.__name__.lower()} takes {choices}, and not {text!r}") from None

    return read


def _suggester(text: str) -> str:
    if not re.fullmatch(r"[\w.-]{1,100}", text):
        raise UserError("--suggester takes up to 100 letters, digits, dots, hyphens and underscores")
    return text


_READERS: dict[str, Callable[[str], object]] = {
    "mode": _choice(Mode),
    "codes": _choice(Codes),
    "policy": _choice(Policy),
    "trigger": _choice(Trigger),
    "suggester": _suggester,
}
