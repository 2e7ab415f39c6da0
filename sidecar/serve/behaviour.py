"""How each index is served. Hooks know none of this: the sidecar's answer tells them what to do."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from sidecar.cluster.mapping import matches
from sidecar.correct.suggestion import Codes, Policy
from sidecar.correct.visibility import Trigger as Trigger
from sidecar.errors import UserError


class Mode(Enum):
    """In order, from the mode that changes a reply least."""

    OFF = "off"
    SHADOW = "shadow"
    SUGGEST = "suggest"
    REPLACE = "replace"


@dataclass(frozen=True, slots=True)
class Behaviour:
    mode: Mode = Mode.SUGGEST
    policy: Policy = Policy.BALANCED
    trigger: Trigger = Trigger.ZERO_HITS
    suggester: str = "did_you_mean"
    codes: Codes = Codes.KEEP
    words_in_filter: tuple[str, ...] = ()
    """The fields on which a full-text filter holds the user's words."""
    recorded: bool = True

    @staticmethod
    def most_cautious(each: Sequence[Behaviour]) -> Behaviour:
        """For a search over several indices."""
        if not each:
            return Behaviour(Mode.OFF)
        return Behaviour(
            min((one.mode for one in each), key=list(Mode).index),
            max((one.policy for one in each), key=list(Policy).index),
            min((one.trigger for one in each), key=list(Trigger).index),
            each[0].suggester,
            min((one.codes for one in each), key=list(Codes).index),
            tuple(name for name in each[0].words_in_filter if all(name in e.words_in_filter for e in each)),
        )

    def asked(self, header: str) -> Behaviour:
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
    """An index pattern, a field of Behaviour and its value. A later rule beats an earlier one, or adds
    to its fields."""

    @classmethod
    def parse(cls, **options: Sequence[str] | None) -> Behaviours:
        """From the `[INDEX=]VALUE` options. One that names an index beats one that names none."""
        rules = [
            (pattern.strip(), name, _READERS[name](value.strip()))
            for name, given in options.items()
            for pattern, _, value in (each.rpartition("=") for each in given or ())
        ]
        return cls(sorted(rules, key=lambda rule: bool(rule[0])))

    def of(self, names: Collection[str]) -> Behaviour:
        """For the index that goes by these names."""
        values: dict[str, Any] = {}
        for pattern, field, value in self.rules:
            if not pattern or any(matches(pattern, name) for name in names):
                values[field] = values.get(field, ()) + value if isinstance(value, tuple) else value
        return Behaviour(**values)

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


def _fields(text: str) -> tuple[str, ...]:
    names = tuple(name.strip() for name in text.split(","))
    if not all(name.strip("*") for name in names):
        raise UserError("--words-in-filter takes the name of a field, as in products=search")
    return names


_READERS: dict[str, Callable[[str], object]] = {
    "mode": _choice(Mode),
    "codes": _choice(Codes),
    "policy": _choice(Policy),
    "trigger": _choice(Trigger),
    "suggester": _suggester,
    "words_in_filter": _fields,
}
