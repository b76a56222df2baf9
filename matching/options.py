"""What can be asked of matching. Light to import."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlgen.errors import Problems
from sqlgen.io.atomic import Location

Keep = Literal["all", "duplicates", "one"]
KEEP_CHOICES = ("all", "duplicates", "one")


@dataclass(frozen=True, kw_only=True)
class MatchOptions:
    """An option left unset is taken from the model, if there is one."""

    key: str | None = None
    source_column: str | None = None
    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    labels: Sequence[Location] = ()
    enforce_labels: bool = False
    enforced_matches: Location | None = None
    precision_recall: float | None = None
    accuracy_cost: float | None = None

    def __post_init__(self) -> None:
        for name in ("columns", "ignore", "labels"):
            if not isinstance(value := getattr(self, name), list | tuple):
                object.__setattr__(self, name, (value,))
        problems = Problems()
        for name in ("precision_recall", "accuracy_cost"):
            if (value := getattr(self, name)) is not None and not 0 <= value <= 1:
                problems.add(f"the {name.replace('_', '-')} trade-off is from 0 to 1, not {value}")
        if self.enforce_labels and not self.labels:
            problems.add("there are no labels to enforce", hint="Name a label file too.")
        problems.raise_if_any()
