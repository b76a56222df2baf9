"""Copies of delimited files that DuckDB would refuse or misread, made row by row."""

import csv
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..engines.duckdb import DuckDB
from ..errors import DataError
from ..wording import counted
from .candidates import Evidence
from .csv_layout import Layout
from .csv_rows import Dialect, Quoting, Row, StrayQuoteError, read_rows, row_too_long
from .limits import MAX_ROW_BYTES
from .options import ReadOptions
from .sources import SourceFile

log = logging.getLogger("sqlgen")

_OTHER_QUOTING = {
    "backslash": "a backslash escapes a quote here, so the whole file is read that way",
    "none": "a quote is part of the text here, so all the file's quotes are kept",
}
_DUCKDB_ROW_BYTES = 2_000_000  # its default; a higher limit costs memory in every scan


@dataclass
class Checked:
    """Files of one layout, which DuckDB reads correctly."""

    files: Sequence[SourceFile]
    layout: Layout
    used: set[int] = field(default_factory=set)  # columns without a header that hold a value
    long_rows: bool = False
    evidence: Sequence[Evidence] = ()  # for each column, if the files were surveyed


def tidied(engine: DuckDB, file: SourceFile, layout: Layout, options: ReadOptions) -> Checked:
    """A copy with one kind of line ending, and no blank rows or repeated headers. It reports a faulty row."""
    try:
        return _rewrite(engine, file, layout, options)
    except StrayQuoteError as error:
        # Tab-separated files often use no quoting at all, so that a cell may start with a quote.
        others: list[Quoting] = ["backslash", "none"] if layout.dialect.delimiter == "\t" else ["backslash"]
        for quoting in others:
            with suppress(DataError):
                checked = _rewrite(
                    engine, file, replace(layout, dialect=replace(layout.dialect, quoting=quoting)), options
                )
                log.info("%s: %s", error.problems[0].where, _OTHER_QUOTING[quoting])
                return checked
        raise


def _rewrite(engine: DuckDB, file: SourceFile, layout: Layout, options: ReadOptions) -> Checked:
    width = len(layout.headers)
    plain = replace(layout, dialect=Dialect(), skip=0, fields=width)
    copy = file.copied_to(engine.scratch_file())
    checked = Checked((copy,), plain)
    unseen = {index for index, header in enumerate(layout.headers) if not header.strip()}
    with copy.path.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_ALL)
        if layout.has_header:
            writer.writerow([""] * width)
        for line, cells in _data_rows(file, layout, options):
            size = writer.writerow(cells[:width])
            if size * 4 > _DUCKDB_ROW_BYTES:
                checked.long_rows = True
                if len('","'.join(cells).encode()) >= MAX_ROW_BYTES:
                    raise row_too_long(f"{file.name}:{line}")
            if unseen and (found := {index for index in unseen if cells[index].strip()}):
                checked.used |= found
                unseen -= found
    return checked


def _data_rows(file: SourceFile, layout: Layout, options: ReadOptions) -> Iterator[Row]:
    rows = read_rows(file.path, file.name, layout.dialect, layout.skip)
    if layout.has_header:
        next(rows)
    if units := layout.units:
        rows = (row for row in rows if row.line != units.line)
    width = len(layout.headers)
    gaps = blank = repeats = 0
    for row in rows:
        cells = row.cells
        if width == 1 and len(cells) <= 1:
            # In one column, an empty line between two values is how a missing value is saved.
            if not cells:
                gaps += 1
                continue
            yield from [Row(row.line, [""])] * gaps
            gaps = 0
        elif not (cells and cells[0].strip()) and not "".join(cells).strip():
            blank += len(cells) > 1
            continue
        elif layout.is_header(cells):
            repeats += 1
            continue
        if len(cells) != layout.fields or (width < layout.fields and row.extent > width):
            raise _ragged(file, layout, row, options)
        yield row
    if blank:
        log.info("%s: skipped %s with no value in any cell", file.name, counted(blank, "row"))
    if repeats:
        log.info("%s: skipped %s of the header", file.name, counted(repeats, "repeat"))


def _ragged(file: SourceFile, layout: Layout, row: Row, options: ReadOptions) -> DataError:
    count, delimiter = len(row.cells), layout.dialect.delimiter
    model = "the header" if layout.has_header else "the first row"
    expected = len(layout.headers) if row.extent > len(layout.headers) else layout.fields
    cause = (
        f"Put quotes around a value that holds {delimiter!r}."
        if count > expected
        else "Complete or remove the row. If it is the last, the file may be cut off; for a footer, give --skip-footer."
    )
    return DataError(
        f"this row has {counted(count, 'cell')} and {model} (line {layout.skip + 1})"
        f" has {expected}: {options.shown(delimiter.join(row.cells)[:80])}",
        where=f"{file.name}:{row.line}",
        hint=f"{cause} If the layout was misjudged, give --delimiter or --skip-rows.",
    )
