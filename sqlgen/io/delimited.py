"""Delimited text. DuckDB reads it with every guess of its own turned off, once all rows are known to fit."""

import csv
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import compress

from ..engines.duckdb import DuckDB
from ..errors import DataError
from ..names import claim_name
from ..sql.quoting import quote_name, quote_text
from ..wording import counted
from .column_types import column_names
from .csv_layout import Layout, find_layout
from .csv_rows import Dialect, Quoting, Row, StrayQuoteError, open_text, read_rows, row_too_long
from .limits import MAX_ROW_BYTES
from .options import ReadOptions
from .scan import Scan
from .sources import SourceFile

log = logging.getLogger("sqlgen")

_OTHER_QUOTING = {
    "backslash": "a backslash escapes a quote here, so the whole file is read that way",
    "none": "a quote is part of the text here, so all the file's quotes are kept",
}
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
            "%s: skipped %s above the table, from %.60r (see --skip-rows)",
            file.name,
            counted(layout.skip, "line"),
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


def _last_lines(file: SourceFile) -> list[bytes]:
    with file.path.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, 2) - 4096))
        return stream.read().splitlines()[1:]


def _note_totals(file: SourceFile) -> None:
    """No row is dropped on a guess, but a spreadsheet's last line would double every sum."""
    last = next(filter(None, reversed(_last_lines(file))), b"")
    if re.match(rb'(?i)[",;|\t]*(grand )?totals?:?"?[,;|\t]', last):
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
        f", comment = '', compression = 'none', skip = {layout.skip}, header = {layout.has_header}"
        + (
            f", max_line_size = {MAX_ROW_BYTES}, buffer_size = {2 * MAX_ROW_BYTES}"
            if checked.long_rows
            else ""
        )
        + f", columns = {{{columns}}}"
    )


def _as_it_is(engine: DuckDB, file: SourceFile, layout: Layout) -> _Checked | None:
    """The file itself, if one scan finds nothing that DuckDB would refuse or misread."""
    if not _is_plain(file, layout):
        return None
    checked = _Checked(file, layout)
    names = [f"c{index}" for index in range(layout.fields)]
    unnamed = [i for i, header in enumerate(layout.headers) if layout.has_header and not header.strip()]
    # With empty text as NULL, DuckDB would let a row with an extra, empty cell pass.
    call = Scan("read_csv", (file,), _arguments(checked, names) + ", nullstr = 'sqlgen: no such cell'").call
    # Only a row whose first cell is empty or starts with a space can be blank.
    findings = ["bool_or(c0 < '!')", *(f"bool_or(NOT {_is_blank([names[index]])})" for index in unnamed)]
    try:
        may_be_blank, *used = engine.query(f"SELECT {', '.join(findings)} FROM {call}").rows[0]
        if (
            may_be_blank
            and engine.query(f"SELECT 1 FROM {call} WHERE c0 < '!' AND {_is_blank(names)} LIMIT 1").rows
        ):
            return None
    except DataError:
        return None
    checked.used = set(compress(unnamed, used))
    return checked


def _is_plain(file: SourceFile, layout: Layout) -> bool:
    """DuckDB takes the first line break for the file's, and skips every row if the header's differs."""
    with open_text(file.path) as text:
        *above, first = (text.readline() for _ in range(layout.skip + 1))
    endings = {line[len(line.rstrip("\r\n")) :] for line in (*above, first)}
    return (
        len(endings) == 1
        and first.count('"') % 2 == 0
        and not re.search(r"[\r\n]", "".join(layout.headers))
        and '"' not in "".join(above)  # it would count these lines differently
        and not layout.dialect.padded
        and len(layout.headers) == layout.fields
        and (layout.fields > 1 or _last_lines(file)[-1:] != [b""])  # it would take this for a missing value
    )


def _is_blank(columns: list[str]) -> str:
    return rf"regexp_full_match(concat({', '.join(columns)}), '\s*')"


def _tidied(engine: DuckDB, file: SourceFile, layout: Layout) -> _Checked:
    """A plain copy, without blank rows and with one kind of line ending. A faulty row is reported here."""
    try:
        return _rewrite(engine, file, layout)
    except StrayQuoteError as error:
        # Tab-separated files often use no quoting at all, so that a cell may start with a quote.
        others: list[Quoting] = ["backslash", "none"] if layout.dialect.delimiter == "\t" else ["backslash"]
        for quoting in others:
            with suppress(DataError):
                checked = _rewrite(
                    engine, file, replace(layout, dialect=replace(layout.dialect, quoting=quoting))
                )
                log.info("%s: %s", error.problems[0].where, _OTHER_QUOTING[quoting])
                return checked
        raise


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
        log.info("%s: skipped %s with no value in any cell", file.name, counted(blank, "row"))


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
        f"this row has {counted(count, 'cell')} and {model} (line {layout.skip + 1})"
        f" has {expected}: {delimiter.join(row.cells)[:80]!r}",
        where=f"{file.name}:{row.line}",
        hint=f"{cause} If the layout was misjudged, give --delimiter or --skip-rows.",
    )
