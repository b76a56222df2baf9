"""The guard in a stored view against a CSV file whose header has changed since."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..engines.base import Engine
from ..sql.quoting import TableName, quote_name, quote_text
from ..sql.types import Schema

if TYPE_CHECKING:
    from ..io.dataset import Dataset
    from ..io.sources import SourceFile

_SMALL_BYTES = 1_000_000
_MOST_REPEATS = 100  # in a pattern of DuckDB's
_TITLE = r'(?:[^\r\n"]|"[^\r\n"]*")*'
_AS_LINES = (
    "auto_detect = false, header = false, delim = chr(31), quote = '', escape = '', comment = ''"
    ", compression = 'none', strict_mode = false, ignore_errors = true, buffer_size = 2097152"
    ", columns = {line: 'VARCHAR'}"
)


def changed_headers(engine: Engine, data: Dataset) -> str:
    """A query for those of the CSV files whose header is no longer today's. Empty for other sources."""
    if not data.durable or data.choices.get("header") != "yes":
        return ""
    headers = " UNION ALL ".join(_header_queries(data))
    marks = engine.query(f"SELECT md5(concat(path, line)) FROM ({headers}) ORDER BY 1").rows
    known = ", ".join(quote_text(mark) for (mark,) in marks)
    return f"SELECT path FROM ({headers}) WHERE md5(concat(path, line)) NOT IN ({known})"


def _header_queries(data: Dataset) -> Iterator[str]:
    """A query for each file would cost more than reading small ones whole.

    After mixed line breaks or an open quote in a title, DuckDB reads no rows and says nothing. That is no header.
    """
    from ..io.scan import Scan

    small: dict[int, list[SourceFile]] = {}  # by the lines above their header
    for scan, file in [(each, file) for each in data.scans for file in each.files]:
        if file.path.stat().st_size < _SMALL_BYTES and scan.skip <= _MOST_REPEATS:
            small.setdefault(scan.skip, []).append(file)
            continue
        lines = Scan("read_csv", (file,), f", skip = {scan.skip}, {_AS_LINES}").call
        header = f"(FROM {lines} LIMIT 1)"
        if scan.skip:
            header = f"IF((SELECT true FROM {replace(scan, files=(file,)).call} LIMIT 1), {header}, NULL)"
        yield f"SELECT {quote_text(str(file.path))} AS path, {header} AS line"
    for skip, files in small.items():
        line = quote_text(rf"^\x{{feff}}?(?:[^\r\n]*(?:\r\n?|\n)){{{skip}}}([^\r\n]*)")
        plain = "|".join(
            rf"^(?:{_TITLE}{end}){{{skip}}}[^\r\n]*(?:{end}|$)" for end in (r"\r\n", r"\n", r"\r")
        )
        header = f"IF(regexp_matches(content, {quote_text(plain)}), regexp_extract(content, {line}, 1), NULL)"
        texts = f"read_text({Scan('read_text', tuple(files)).paths})"
        yield f"SELECT filename AS path, {header} AS line FROM {texts}"


def guarded(view: TableName, select: str, schema: Schema, changed: Sequence[str]) -> str:
    """A stored view reads CSV columns by position, so it fails for every client once a header has changed.

    The guard is a first branch without rows. Each of its cells is the error, or DuckDB could prune it.
    """
    if not changed:
        return select
    advice = (
        f": the header has changed since {view} was built. Build it again with `sqlgen run --view {view}`."
    )
    failure = f"IF(path = '', path, error(path || {quote_text(advice)}))"
    cells = ", ".join(
        f"CAST(failure AS {type_.sql('duckdb')}) AS {quote_name(name)}" for name, type_ in schema.items()
    )
    # After a bare LIMIT, DuckDB would keep the rows' order by using one thread.
    guard = f"SELECT {failure} AS failure FROM ({' UNION ALL '.join(changed)} ORDER BY path LIMIT 1)"
    return f"SELECT {cells}\nFROM ({guard})\nUNION ALL (\n{select}\n)"
