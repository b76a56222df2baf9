"""Reading the parts of a ruleset or a profile configuration."""

import json
import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..errors import Problems, suggest


@dataclass(frozen=True)
class Entry:
    """A value and the path to it. What is wrong with it is added to `problems`, and reading goes on."""

    value: Any
    file: str
    path: str
    problems: Problems

    @property
    def where(self) -> str:
        return f"{self.file}, {self.path}" if self.path else self.file

    @property
    def is_empty(self) -> bool:
        """Whether it is an object in which nothing is set."""
        return isinstance(self.value, Mapping) and all(value is None for value in self.value.values())

    def complain(self, message: str, hint: str = "") -> None:
        self.problems.add(message, where=self.where, hint=hint)

    def refuse(self, expected: str) -> None:
        self.complain(f"expected {expected}, not {json.dumps(self.value, default=str)[:80]}")

    def keys(self, *known: str, ignored: Collection[str] = ()) -> dict[str, Entry]:
        """The entries that are set, by the known spelling of their keys: the CDK and gcloud have others."""
        if not isinstance(self.value, Mapping):
            self.refuse(f"an object with {', '.join(known)}" if known else "an object")
            return {}
        spelled = {_folded(key): key for key in (*ignored, *known)}
        entries = {}
        for key, value in self.value.items():
            if value is None:
                continue
            entry = replace(self, value=value, path=f"{self.path}.{key}".lstrip("."))
            if _folded(key) not in spelled:
                entry.complain(f"unknown key {key!r}", suggest(str(key), known, "keys"))
            elif spelled[_folded(key)] in entries:
                entry.complain(f"{key!r} is given twice")
            else:
                entries[spelled[_folded(key)]] = entry
        return entries

    def only(self, key: str) -> Entry:
        """The one entry that an object must have."""
        entries = self.keys(key)
        if self.is_empty:
            self.complain(f"{key} is missing")
        return entries.get(key) or replace(self, value=[], problems=Problems())

    def items(self) -> Iterator[Entry]:
        """A lone value counts as a list of one."""
        if not isinstance(self.value, list | tuple):
            yield self
            return
        for index, value in enumerate(self.value):
            yield replace(self, value=value, path=f"{self.path}[{index}]")

    def text(self) -> str:
        if isinstance(self.value, str | int | float):
            return str(self.value)
        self.refuse("a single value")
        return ""

    def word(self, choices: Collection[str], plural: str) -> str | None:
        if (word := self.text().strip().upper()) in choices:
            return word
        self.complain(f"{self.value!r} is not one of the {plural}", suggest(word, choices, plural))
        return None

    def number(self, least: float, most: float, expected: str, *, whole: bool) -> Any:
        try:
            number = float(str(self.value))
        except ValueError:
            number = math.nan
        if least <= number <= most and (number.is_integer() or not whole):
            return int(number) if whole else number
        return self.refuse(expected)


def _folded(key: object) -> str:
    return str(key).replace("_", "").lower()
