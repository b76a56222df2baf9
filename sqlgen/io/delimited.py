"""Delimited text. DuckDB reads it with every guess of its own turned off, once all rows are known to fit."""

import csv
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..engines.duckdb import DuckDB
from ..errors import DataError
from ..names import claim_name
from ..sql.quoting import quote_name, quote_text
from .column_types import column_names
from .csv_layout import Layout, find_layout
from .csv_rows import Dialect, QuoteError, Quoting, Row, open_text, read_rows, row_too_long
from .limits import MAX_ROW_BYTES
from .options import ReadOptions
from .scan import Scan
from .sources import SourceFile

log = logging.getLogger("sqlgen")

_DUCKDB_ROW_BYTES = 2_000_000  # its default; a higher limit costs memory in every scan


@dataclass
class _Checked:
    """A file that DuckDB reads correctly."""

    file: SourceFile
    layout: Layout
    used: set[int] = field(default_factory=set)  # columns without a header that hold a value
    long_rows: bool = False


def scan_delimited(engine: DuckDB, file: SourceFile, options: ReadOptions) -> tuple[Scan, dict[str, str]]:
    """A scan of a UTF-8 file with every column as text, and the choices made."""
    layout = find_layout(file, options)
    if layout.titles:
        title = layout.dialect.delimiter.join(layout.titles[0].cells[: layout.titles[0].extent])
        log.info(
            "%s: skipped %d line(s) above the table, from %.60r (see --skip-rows)",
            file.name,
            layout.skip,
            title,
        )
    if not layout.has_header and options.header is None:
        log.info("%s: the first row looks like data, not column names (see --header)", file.name)
    checked = _as_it_is(engine, file, layout) or _tidied(engine, file, layout)
    _note_totals(checked.file)
    choices = {
        "delimiter": layout.dialect.delimiter,
        "header": "yes" if layout.has_header else "no",
        "skip_rows": str(layout.skip),
    }
    return _scan(checked), choices


def _note_totals(file: SourceFile) -> None:
    """No row is dropped on a guess, but a spreadsheet's last line would double every sum."""
    with file.path.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, 2) - 4096))
        _, *lines = stream.read().rstrip().splitlines() or [b""]
    if lines and re.match(rb'(?i)[",;|\t]*(grand )?totals?:?"?[,;|\t]', lines[-1]):
        log.warning("%s: the last row looks like a row of totals, and is read as data", file.name)


def _scan(checked: _Checked) -> Scan:
    """Leaves out the margins of a spreadsheet: columns at either side with no header and no value."""
    headers = checked.layout.headers
    if checked.layout.has_header:
        held = [index for index, header in enumerate(headers) if header.strip() or index in checked.used]
        start, end = held[0], held[-1] + 1
    else:
        start, end = 0, len(headers)
    names = column_names(headers[start:end])
    taken = {name.lower() for name in names}
    margin = [claim_name("margin", taken) for _ in range(checked.layout.fields - len(names))]
    arguments = _arguments(checked, [*margin[:start], *names, *margin[start:]])
    return Scan("read_csv", (checked.file,), arguments, tuple(names), tuple(margin))


def _arguments(checked: _Checked, names: list[str]) -> str:
    layout = checked.layout
    columns = ", ".join(f"{quote_name(name)}: 'VARCHAR'" for name in names)
    return (
        f", auto_detect = false, delim = {quote_text(layout.dialect.delimiter)}, quote = '\"', escape = '\"'"
        f", comment = '', compression = 'none', skip = {layout.skip}, header = {str(layout.has_header).lower()}"
        + (
            f", max_line_size = {MAX_ROW_BYTES}, buffer_size = {2 * MAX_ROW_BYTES}"
            if checked.long_rows
            else ""
        )
        + f", columns = {{{columns}}}"
    )


def _as_it_is(engine: DuckDB, file: SourceFile, layout: Layout) -> _Checked | None:
    """The file itself, if one scan finds nothing that DuckDB would refuse or misread."""
    with open_text(file.path) as text:
        above = "".join(text.readline() for _ in range(layout.skip))
    has_line_break = any("\n" in header or "\r" in header for header in layout.headers)
    # DuckDB counts lines wrongly past a quote, and takes the first line break it sees for the file's.
    if '"' in above or has_line_break or layout.dialect.padded or len(layout.headers) != layout.fields:
        return None
    checked = _Checked(file, layout)
    names = [f"c{index}" for index in range(layout.fields)]
    unnamed = [i for i, header in enumerate(layout.headers) if layout.has_header and not header.strip()]
    # With empty text as NULL, DuckDB would let a row with an extra, empty cell pass.
    call = Scan("read_csv", (file,), _arguments(checked, names) + ", nullstr = chr(10)").call

    def count_blank(columns: list[str]) -> str:
        return f"count(*) FILTER (trim(concat({', '.join(columns)})) = '')"

    try:
        counts = ["count(*)", count_blank(names[:1]), *(count_blank([names[index]]) for index in unnamed)]
        rows, blank, *empty = engine.query(f"SELECT {', '.join(counts)} FROM {call}").rows[0]
        if blank and engine.query(f"SELECT {count_blank(names)} FROM {call}").rows[0][0]:
            return None
    except DataError:
        return None
    checked.used = {index for index, count in zip(unnamed, empty, strict=True) if count < rows}
    return checked


def _tidied(engine: DuckDB, file: SourceFile, layout: Layout) -> _Checked:
    """A plain copy, without blank rows and with one kind of line ending. A faulty row is reported here."""
    # Tab-separated files often use no quoting at all, so that a cell may start with a quote.
    others: list[Quoting] = ["backslash", "none"] if layout.dialect.delimiter == "\t" else ["backslash"]
    try:
        return _rewrite(engine, file, layout)
    except QuoteError as error:
        for quoting in others:
            try:
                return _rewrite(
                    engine, file, replace(layout, dialect=replace(layout.dialect, quoting=quoting))
                )
            except DataError:
                continue
        raise error from None


def _rewrite(engine: DuckDB, file: SourceFile, layout: Layout) -> _Checked:
    width = len(layout.headers)
    plain = replace(layout, dialect=Dialect(), skip=0, fields=width)
    checked = _Checked(file.copied_to(engine.scratch_file()), plain)
    unseen = {index for index, header in enumerate(layout.headers) if not header.strip()}
    with checked.file.path.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_ALL)
        if layout.has_header:
            writer.writerow([""] * width)
        for line, cells in _data_rows(file, layout):
            size = writer.writerow(cells[:width])
            if size * 4 > _DUCKDB_ROW_BYTES:
                checked.long_rows = True
                if len('","'.join(cells).encode()) >= MAX_ROW_BYTES:
                    raise row_too_long(f"{file.name}:{line}")
            if unseen and (found := {index for index in unseen if cells[index].strip()}):
                checked.used |= found
                unseen -= found
    return checked


def _data_rows(file: SourceFile, layout: Layout) -> Iterator[Row]:
    rows = read_rows(file.path, file.name, layout.dialect, layout.skip)
    if layout.has_header:
        next(rows)
    width, gaps, blank = len(layout.headers), 0, 0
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
        if len(cells) != layout.fields or (width < layout.fields and row.extent > width):
            raise _ragged(file, layout, row)
        yield row
    if blank:
        log.info("%s: skipped %d row(s) with no value in any cell", file.name, blank)


def _ragged(file: SourceFile, layout: Layout, row: Row) -> DataError:
    count, delimiter = len(row.cells), layout.dialect.delimiter
    model = "the header" if layout.has_header else "the first row"
    expected = len(layout.headers) if row.extent > len(layout.headers) else layout.fields
    cause = (
        f"Put quotes around a value that holds {delimiter!r}."
        if count > expected
        else "Complete or remove the row; if it is the last, the file may be cut off or end in a footer."
    )
    return DataError(
        f"this row has {count} cell{'' if count == 1 else 's'} and {model} (line {layout.skip + 1})"
        f" has {expected}: {delimiter.join(row.cells)[:80]!r}",
        where=f"{file.name}:{row.line}",
        hint=f"{cause} If the layout was misjudged, give --delimiter or --skip-rows.",
    )
