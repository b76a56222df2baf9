"""How two lists of columns differ, as a catalog sees them: letter case does not count."""

from typing import NamedTuple

from ..sql.types import Schema, Type


class ColumnChange(NamedTuple):
    name: str
    old: Type | None
    new: Type | None

    def __str__(self) -> str:
        if self.old and self.new:
            return f"~ {self.name}: {self.old} -> {self.new}"
        return f"+ {self.name} {self.new}" if self.new else f"- {self.name} {self.old}"

    def as_surprise(self) -> str:
        """Where the old columns were expected, and the new ones found."""
        if self.old and self.new:
            return f"{self.name!r} is {self.new}, not {self.old}"
        return f"{self.name!r} is {'new' if self.new else 'missing'}"


def column_changes(old: Schema, new: Schema) -> list[ColumnChange]:
    before, after = ({name.lower(): type_ for name, type_ in side.items()} for side in (old, new))
    changes = (ColumnChange(name, before.get(name), after.get(name)) for name in before | after)
    return [change for change in changes if _stored(change.old) != _stored(change.new)]


def _stored(type_: Type | None) -> str | None:
    return type_.sql("athena").lower() if type_ else None
