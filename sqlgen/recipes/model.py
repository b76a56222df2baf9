"""A recipe as it was written, whatever the shape of its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import SpecError


@dataclass(frozen=True)
class Condition:
    name: str
    column: str
    value: str | None = None


@dataclass(frozen=True)
class RecipeStep:
    operation: str
    parameters: Mapping[str, str] = field(default_factory=dict)  # lower-camel keys; lists and objects as JSON
    conditions: Sequence[Condition] = ()

    def to_plain(self) -> dict[str, Any]:
        """As DataBrew's JSON download has it."""
        plain: dict[str, Any] = {"Action": {"Operation": self.operation, "Parameters": dict(self.parameters)}}
        if self.conditions:
            plain["ConditionExpressions"] = [
                {"Condition": test.name, "TargetColumn": test.column}
                | ({} if test.value is None else {"Value": test.value})
                for test in self.conditions
            ]
        return plain


@dataclass(frozen=True)
class Recipe:
    steps: Sequence[RecipeStep]
    origin: str = "recipe"  # the file, for messages

    def place_of(self, number: int) -> str:
        return f"{self.origin}, step {number} ({self.steps[number - 1].operation})"

    def up_to(self, number: int | None) -> Recipe:
        if number is not None and not 0 <= number <= len(self.steps):
            raise SpecError(f"there is no step {number}", hint=f"The recipe has {len(self.steps)}.")
        return Recipe(self.steps[:number], self.origin)
