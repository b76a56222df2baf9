"""Finding and making column names."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from .errors import SpecError, suggest


class NoSuchColumn(SpecError):
    def __init__(self, name: str, columns: Collection[str]) -> None:
        super().__init__(f"there is no column {name!r}", hint=suggest(name, columns, "columns"))
        self.name = name


def table_spelling(name: str) -> str:
    """With no commas, line breaks or outer spaces, none of which a table's column may have on Athena."""
    # Trino cannot find a column with İ, whose lower case is two characters.
    return re.sub(r"\s*[,\x00-\x1f][,\s\x00-\x1f]*", " ", name).strip().replace("İ", "I")


@lru_cache(maxsize=16384)
def folded_name(name: str) -> str:
    return table_spelling(name).casefold()


def find_column(name: str, columns: Collection[str]) -> str:
    """The column that `name` means: itself, or the one that differs only in case, commas or outer spaces."""
    if name in columns:
        return name
    folded = folded_name(name)
    alike = [column for column in columns if folded_name(column) == folded]
    if len(alike) == 1:
        return alike[0]
    if alike:
        raise SpecError(f"{name!r} could mean {' or '.join(map(repr, alike))}", hint="Spell it exactly.")
    raise NoSuchColumn(name, columns)


def as_names(given: str | Sequence[str]) -> Sequence[str]:
    """To Python, one name is a sequence of letters."""
    return [given] if isinstance(given, str) else given


def claim_name(wanted: str, taken: set[str]) -> str:
    """`wanted`, numbered if need be. `taken` holds lower-cased names, as SQL ignores case, and gains it."""
    name, number = wanted, 1
    while name.lower() in taken:
        number += 1
        name = f"{wanted}_{number}"
    taken.add(name.lower())
    return name


def plain_name(text: str) -> str:
    """Lower-case letters, digits and _ alone. It may be empty."""
    return re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")


def table_name(text: str) -> str:
    """A plain name that every engine takes for a table. It may be empty."""
    name = plain_name(text)[:100]
    return f"t_{name}" if name[:1].isdigit() else name
