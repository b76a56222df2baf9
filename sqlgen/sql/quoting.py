"""The one path by which names and text reach SQL. Both dialects quote alike."""

from typing import Literal, NamedTuple

from ..errors import SpecError

Dialect = Literal["athena", "duckdb"]

REFUSED = "not valid: "  # before a text, so that no engine's cast takes it


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_hive_name(name: str) -> str:
    """Athena reads DDL on tables and databases as Hive does."""
    return "`" + name.replace("`", "``") + "`"


def quote_text(text: str) -> str:
    quoted = "'" + text.replace("'", "''") + "'"
    if "\0" in text:  # DuckDB ends a statement at a NUL
        return "(" + quoted.replace("\0", "' || chr(0) || '") + ")"
    return quoted


class TableName(NamedTuple):
    database: str
    table: str
    catalog: str | None = None

    @classmethod
    def parse(cls, text: str) -> TableName:
        parts = [part.strip('"`') for part in text.split(".")]
        if len(parts) not in (2, 3) or not all(parts):
            raise SpecError(f"{text!r} is not a table name", hint="Write it as <db>.<table>.")
        return cls(parts[-2], parts[-1], *parts[:-2])

    @property
    def sql(self) -> str:
        return ".".join(quote_name(part) for part in (self.catalog, self.database, self.table) if part)

    def __str__(self) -> str:
        return ".".join(part for part in (self.catalog, self.database, self.table) if part)
