"""Which tables a folder holds."""

import re
from collections import defaultdict
from pathlib import Path

from ..engines.duckdb import DuckDB
from ..names import folded_name
from .formats import FORMATS, split_ending
from .options import ReadOptions
from .reader import read, without_messages
from .sources import MONTH, is_hidden


def tables_in(engine: DuckDB, source: str, options: ReadOptions) -> list[str]:
    """A source for each. Entries whose names differ only in numbers, months or ids are one table."""
    folder = Path(source).expanduser()
    by_kind: dict[str, list[Path]] = defaultdict(list)
    for entry in sorted(folder.iterdir()) if folder.is_dir() else ():
        if not is_hidden(entry.name) and any(map(_is_data, [entry, *entry.rglob("*")])):
            by_kind[_kind(entry.name)].append(entry)
    if len(by_kind) <= 1:
        return [source]
    tables = []
    for entries in by_kind.values():
        if len(entries) == 1 and _has_several_formats(entries[0]):
            tables += tables_in(engine, str(entries[0]), options)
        else:
            tables += _as_pattern(entries) if _share_a_column(engine, entries, options) else map(str, entries)
    return tables


def _has_several_formats(folder: Path) -> bool:
    return len({FORMATS[split_ending(path.name)[0]] for path in folder.rglob("*") if _is_data(path)}) > 1


def _is_data(path: Path) -> bool:
    return split_ending(path.name)[0] in FORMATS


def _kind(name: str) -> str:
    """What is left of a name without its numbers, months, ids, ending and partition value."""
    return re.sub(
        r"[0-9a-f-]{8,}|[^a-z\x80-\U0010ffff]+", "", re.sub(MONTH, "", re.split("[.=]", name.lower())[0])
    )


def _share_a_column(engine: DuckDB, entries: list[Path], options: ReadOptions) -> bool:
    """table1.csv and table2.csv may have nothing in common."""
    if len(entries) == 1:
        return True
    with without_messages():  # they come when the tables are read
        first, last = (
            read(engine, entry, options, infer_types=False).schema for entry in (entries[0], entries[-1])
        )
    return not set(map(folded_name, first)).isdisjoint(map(folded_name, last))


def _as_pattern(entries: list[Path]) -> list[str]:
    """orders_1.csv and orders_2.csv give orders_*.csv, unless that matches something else too."""
    folder = entries[0].parent
    start = re.split("[0-9]", entries[0].name)[0]
    pattern = f"{start}*{''.join(entries[0].suffixes[-1:])}"
    if len(entries) > 1 and sorted(folder.glob(pattern)) == entries:
        return [str(folder / pattern)]
    return list(map(str, entries))
