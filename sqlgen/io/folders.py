"""Which tables a folder holds."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..engines.duckdb import DuckDB
from .formats import FORMATS, split_ending
from .options import ReadOptions
from .reader import read
from .sources import is_hidden

log = logging.getLogger("sqlgen")


def tables_in(engine: DuckDB, source: str, options: ReadOptions) -> list[str]:
    """A source for each. A folder is one table if its files have like names, or the same columns."""
    folder = Path(source).expanduser()
    by_kind: dict[str, list[Path]] = defaultdict(list)
    for entry in sorted(folder.iterdir()) if folder.is_dir() else ():
        if not is_hidden(entry.name) and any(map(_is_data, [entry, *entry.rglob("*")])):
            by_kind[_kind(entry.name)].append(entry)
    if len(by_kind) <= 1:
        return [source]
    with _without_messages():  # they come when the tables are read
        layouts = (_layout(engine, entries[0], options) for entries in by_kind.values())
        first = next(layouts)
        is_one_table = all(layout == first for layout in layouts)
    if is_one_table:
        log.info("%s: one table, as its files have the same columns. For one each, name the files.", source)
        return [source]
    return [table for entries in by_kind.values() for table in _as_pattern(entries)]


def _is_data(path: Path) -> bool:
    return split_ending(path.name)[0] in FORMATS


def _kind(name: str) -> str:
    """What is left of a name without its numbers, ids, ending and partition value."""
    return re.sub(r"[0-9a-f-]{8,}|[^a-z\x80-\U0010ffff]+", "", re.split("[.=]", name.lower())[0])


def _layout(engine: DuckDB, entry: Path, options: ReadOptions) -> tuple[str, set[str]]:
    data = read(engine, entry, options, infer_types=False)
    return data.choices["format"], {name.lower() for name in data.schema}


def _as_pattern(entries: list[Path]) -> list[str]:
    """orders_1.csv and orders_2.csv give orders_*.csv, unless that matches something else too."""
    folder = entries[0].parent
    start = re.split("[0-9]", entries[0].name)[0]
    pattern = f"{start}*{''.join(entries[0].suffixes[-1:])}"
    if len(entries) > 1 and sorted(folder.glob(pattern)) == entries:
        return [str(folder / pattern)]
    return list(map(str, entries))


@contextmanager
def _without_messages() -> Iterator[None]:
    def refuse(_: logging.LogRecord) -> bool:
        return False

    log.addFilter(refuse)
    try:
        yield
    finally:
        log.removeFilter(refuse)
