"""One call of a DuckDB reader, and several of them united by column name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched, groupby

from duckdb.sqltypes import DuckDBPyType

from ..sql.quoting import quote_name, quote_text
from .candidates import Evidence
from .sources import SourceFile

# For checks of delimited text. With empty text as NULL, DuckDB lets a row with an extra, empty cell pass.
NO_NULLS = ", nullstr = 'sqlgen: no such cell'"


@dataclass(frozen=True)
class Scan:
    function: str
    files: tuple[SourceFile, ...]
    arguments: str = ""
    columns: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()  # columns that the reader gives beside those
    evidence: Mapping[str, Evidence] = field(default_factory=dict, compare=False)  # by column, if surveyed
    types: Mapping[str, DuckDBPyType] = field(
        default_factory=dict, compare=False
    )  # where the files state them
    skip: int = 0  # the lines above the header of delimited text

    @property
    def paths(self) -> str:
        """DuckDB takes every path as a pattern."""
        literal = (re.sub(r"[*?\[]", r"[\g<0>]", str(file.path)) for file in self.files)
        return f"[{', '.join(map(quote_text, literal))}]"

    @property
    def call(self) -> str:
        """DuckDB would find partitions anywhere in a path, even above the source's folder."""
        return f"{self.function}({self.paths}, hive_partitioning = false{self.arguments})"


def partition_columns(scans: Sequence[Scan]) -> list[str]:
    """The `column=value` folders' columns. Where the files hold such a column, theirs counts."""
    held = {column.lower() for scan in scans for column in scan.columns}
    keys = {key.lower(): key for scan in scans for file in scan.files for key in file.partitions}
    return [key for folded, key in keys.items() if folded not in held]


def unite(scans: Sequence[Scan]) -> tuple[str, list[str]]:
    """A FROM item for all the files in order, and its columns."""
    keys = partition_columns(scans)
    names: dict[str, str] = {}
    for scan in scans:
        for name in (*scan.columns, *keys):
            names.setdefault(name.lower(), name)
    merged = [
        replace(alike, files=tuple(file for scan in run for file in scan.files))
        for alike, run in groupby(scans, lambda scan: replace(scan, files=()))
    ]
    if keys and "file_index" in names:  # a column hides DuckDB's own
        merged = [replace(scan, files=(file,)) for scan in merged for file in scan.files]
    if len(merged) == 1 and not keys and not merged[0].unwanted:
        return merged[0].call, list(names.values())
    selects = [_select(scan, keys) for scan in merged]
    while len(selects) > 1:  # as a balanced tree, since DuckDB limits depth
        selects = [" UNION ALL BY NAME ".join(f"({s})" for s in pair) for pair in batched(selects, 2)]
    return f"({selects[0]})", list(names.values())


def _select(scan: Scan, keys: list[str]) -> str:
    items = ["*" + (f" EXCLUDE ({', '.join(map(quote_name, scan.unwanted))})" if scan.unwanted else "")]
    for key in keys:
        found = [{k.lower(): v for k, v in file.partitions.items()}.get(key.lower()) for file in scan.files]
        values = ", ".join("NULL" if value is None else quote_text(value) for value in found)
        index = "CAST(file_index AS BIGINT) + 1" if len(found) > 1 else "1"
        items.append(f"CAST([{values}] AS VARCHAR[])[{index}] AS {quote_name(key)}")
    return f"SELECT {', '.join(items)} FROM {scan.call}"
