"""Files unite by column name, so a column that one of them renames or drops is empty for its rows."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise, permutations, product

from ..engines.duckdb import DuckDB
from ..errors import DataError
from ..names import folded_name
from .json_records import objects_in
from .scan import Scan

log = logging.getLogger("sqlgen")


def check_columns(engine: DuckDB, scans: Sequence[Scan], named: Collection[str], advice: str) -> None:
    """Refuse a file that seems to have renamed a `named` column. `advice` has gaps for its `old` and `new` name."""
    known = set(map(folded_name, named))
    files = [(file, {folded_name(n): n for n in names}) for file, names in _columns_by_file(engine, scans)]
    layouts: dict[tuple[str, ...], tuple[str, dict[str, str]]] = {}
    for file, own in files:
        layouts.setdefault(tuple(own.values()), (file, own))

    def lost_from(had: Mapping[str, str], has: Mapping[str, str]) -> list[str]:
        return [name for key, name in had.items() if key not in has and key in known]

    for (file, own), (other_file, others) in permutations(reversed(layouts.values()), 2):
        lost = lost_from(others, own)
        unknown = [name for key, name in own.items() if key not in others and key not in known]
        if lost and unknown:
            old, new = max(product(lost, unknown), key=lambda names: SequenceMatcher(None, *names).ratio())
            more = "".join(f", or {name!r}" for name in unknown[:5] if name != new)
            raise DataError(
                f"{file} lacks the column {old!r} of {other_file}, and has {new!r}{more} instead",
                hint=advice.format(old=old, new=new),
            )
    for (earlier, had), (last, has) in pairwise(files[-2:]):
        if (lost := lost_from(had, has)) and has.keys() <= had.keys():
            log.warning("%s lacks %s, which %s has", last, ", ".join(map(repr, lost)), earlier)


def _columns_by_file(engine: DuckDB, scans: Sequence[Scan]) -> Iterator[tuple[str, list[str]]]:
    """A JSON key that only some records of a file have is optional, so no file of that scan lacks it."""
    for scan in scans:
        if scan.function == "read_csv" or len(scan.files) == 1:
            yield from ((file.name, list(scan.columns)) for file in scan.files)
            continue
        held: dict[str, set[str]] = {}
        optional = set()
        for path, name, is_in_every_row in engine.query(_names_query(scan)).rows:
            held.setdefault(path, set()).add(name)
            if not is_in_every_row:
                optional.add(name)
        for file in scan.files:
            if own := held.get(str(file.path)):
                own |= optional
                yield file.name, [column for column in scan.columns if column.lower() in own]


def _names_query(scan: Scan) -> str:
    if scan.function != "read_json":
        return f"SELECT file_name, lower(name), TRUE FROM parquet_schema({scan.paths})"
    shapes = (
        f"SELECT filename, json_keys(json) AS keys, count(*) AS n FROM {objects_in(scan.files)} GROUP BY ALL"
    )
    names = f"SELECT filename, unnest(keys) AS name, n, sum(n) OVER (PARTITION BY filename) AS total FROM ({shapes})"
    return f"SELECT filename, lower(name), sum(n) >= max(total) FROM ({names}) GROUP BY ALL"
