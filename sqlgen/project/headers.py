"""Guards against an export whose columns have changed, where reading on would give wrong rows."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import islice, permutations
from pathlib import Path

from ..engines.base import Engine
from ..errors import DataError
from ..io.dataset import Dataset
from ..names import folded_name
from ..sql.quoting import TableName, quote_text

Marks = Mapping[str, tuple[int, str]]  # per file, the line of its header and that line's digest

_NOTE = "sqlgen reads by position: "


def refuse_renamed_columns(headers: Mapping[str, Sequence[str]], named: Collection[str]) -> None:
    """Files unite by column name, so a column that one of them renames would be empty for its rows."""
    known = set(map(folded_name, named))
    layouts: dict[frozenset[str], tuple[str, Sequence[str]]] = {}
    for file, names in headers.items():
        layouts.setdefault(frozenset(map(folded_name, names)), (file, names))
    for (own, (file, names)), (others, (other_file, other_names)) in permutations(layouts.items(), 2):
        missed, unknown = (others - own) & known, own - others - known
        lost = [name for name in other_names if folded_name(name) in missed]
        gained = [name for name in names if folded_name(name) in unknown]
        if lost and gained:
            raise DataError(
                f"{file} lacks the column {lost[0]!r} of {other_file}, and has {gained[0]!r} instead",
                hint=f"If they are the same, give {lost[0]!r} the action `coalesce: {gained[0]}`."
                f" If not, add {gained[0]!r} to the spec, with `skip: true`.",
            )


def header_marks(data: Dataset) -> Marks:
    """A stored view reads a CSV file's columns by position, whatever its header says by then."""
    if not data.durable or data.choices.get("header") != "yes":
        return {}
    line = int(data.choices["skip_rows"])
    return {str(file.path): (line, _digest(str(file.path), line)) for file, _ in data.headers}


def store_marks(engine: Engine, view: TableName, marks: Iterable[Marks]) -> None:
    if merged := {path: mark for each in marks for path, mark in each.items()}:
        engine.query(f"COMMENT ON VIEW {view.sql} IS {quote_text(_NOTE + json.dumps(merged))}")


def refuse_changed_headers(engine: Engine, query: str) -> None:
    """Of the views that the query names, and those that they name in turn."""
    for view, note in _notes_of_views_in(engine, query).items():
        for path, (line, digest) in json.loads(note.removeprefix(_NOTE)).items():
            with suppress(OSError):  # DuckDB says so, if that view is read
                if _digest(path, line) != digest:
                    raise DataError(
                        f"the header has changed since {view} was built",
                        where=path,
                        hint=f"Build it again with `sqlgen run --view {view}`.",
                    )


def _notes_of_views_in(engine: Engine, query: str) -> dict[str, str]:
    unread = engine.query(
        "SELECT schema_name, view_name, sql, comment FROM duckdb_views() WHERE NOT internal"
    ).rows
    notes, texts = {}, [query]
    while texts:
        text = texts.pop().lower().replace('"', "")
        for row in list(unread):
            database, view, definition, note = row
            if (name := f"{database}.{view}".lower()) in text and re.search(rf"\b{re.escape(name)}\b", text):
                unread.remove(row)
                texts.append(definition)
                notes[f"{database}.{view}"] = note or ""
    return {view: note for view, note in notes.items() if note.startswith(_NOTE)}


def _digest(path: str, line: int) -> str:
    with Path(path).open(encoding="utf-8", errors="replace") as file:
        return sha256("".join(islice(file, line, line + 1)).strip().encode()).hexdigest()[:16]
