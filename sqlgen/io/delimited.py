"""Delimited text. DuckDB reads it with every guess of its own turned off, once all rows are known to fit."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import compress, groupby

from ..engines.duckdb import DuckDB
from ..errors import DataError
from ..names import claim_name
from ..sql.quoting import quote_name, quote_text
from ..wording import counted
from .column_types import column_names
from .csv_layout import Layout, find_layout
from .csv_rows import open_text
from .csv_tidying import Checked, tidied
from .footers import ends_in_total, has_footer, totals_lines, without_last_lines
from .limits import MAX_ROW_BYTES
from .options import ReadOptions
from .scan import NO_NULLS, Scan
from .sources import SourceFile, reading
from .survey import survey

log = logging.getLogger("sqlgen")


def scan_delimited(
    engine: DuckDB, files: Sequence[SourceFile], options: ReadOptions, *, for_inference: bool
) -> tuple[list[Scan], dict[str, str]]:
    """Scans of UTF-8 files with every column as text, and the choices made for the first."""

    def checked(alike: list[SourceFile], layout: Layout) -> Checked | None:
        if not _is_plain(alike, layout):
            return None
        if for_inference and (evidence := survey(engine, alike, layout, options)):
            used = {index for index, column in enumerate(evidence) if column.values}
            return Checked(alike, layout, used, evidence=evidence)
        return _as_they_are(engine, alike, layout)

    tables = list(_tables(engine, files, options))
    found = []
    for layout, run in groupby(tables, lambda table: table[1]):
        alike = [file for file, _ in run]
        if len(alike) > 1 and (together := checked(alike, layout)):
            found.append(together)
            continue
        for file in alike:
            with reading(file.name):
                own = layout if file is alike[0] or layout.skip else find_layout(file, options)
                found.append(checked([file], own) or tidied(engine, file, own, options))
    _, first = tables[0]
    choices = {
        "delimiter": first.dialect.delimiter,
        "header": "yes" if first.has_header else "no",
        "skip_rows": str(first.skip),
    }
    return list(map(_scan, found)), choices


def _tables(
    engine: DuckDB, files: Sequence[SourceFile], options: ReadOptions
) -> Iterator[tuple[SourceFile, Layout]]:
    """Each file without its footer, and its layout. A file that starts with the last one's header shares it."""
    is_labelled = bool(options.skip_footer) and any(ends_in_total(f, options.skip_footer or 0) for f in files)
    for _, alike in groupby(files, _first_line):
        layout = None
        for whole in alike:
            with reading(whole.name):
                file = without_last_lines(engine, whole, options.skip_footer or 0)
                if layout is None or layout.skip or layout.units or not layout.has_header:
                    layout = find_layout(file, options)
                    _log_guesses(file, layout, options)
                if options.skip_footer and not has_footer(
                    whole, layout, options, is_labelled_elsewhere=is_labelled
                ):
                    file = whole
                elif options.skip_footer is None and (lines := totals_lines(file, layout, options)):
                    file = without_last_lines(engine, file, lines)
                    layout = find_layout(file, options)
            yield file, layout


def _log_guesses(file: SourceFile, layout: Layout, options: ReadOptions) -> None:
    if layout.titles:
        title = layout.dialect.delimiter.join(layout.titles[0].cells[: layout.titles[0].extent])
        lines = counted(layout.skip, "line")
        log.info(
            "%s: skipped %s above the table%s (see --skip-rows)",
            file.name,
            lines,
            f", from {title[:60]!r}" * options.show_cells,
        )
    if layout.units:
        units = " ".join(filter(None, layout.units.cells))
        log.info("%s: skipped a row of units, %.60r (--skip-rows %d keeps it)", file.name, units, layout.skip)
    if not layout.has_header and options.header is None:
        log.info("%s: the first row looks like data, not column names (see --header)", file.name)


def _first_line(file: SourceFile) -> str:
    with reading(file.name), open_text(file.path) as text:
        return text.readline(MAX_ROW_BYTES)


def _scan(checked: Checked) -> Scan:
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
    evidence = dict(zip(names, checked.evidence[start:end], strict=False))
    return Scan(
        "read_csv",
        tuple(checked.files),
        arguments,
        tuple(names),
        tuple(margin),
        evidence,
        skip=checked.layout.skip,
    )


def _arguments(checked: Checked, names: list[str]) -> str:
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


def _as_they_are(engine: DuckDB, files: list[SourceFile], layout: Layout) -> Checked | None:
    """The files themselves, if one scan finds nothing that DuckDB would refuse or misread, and no row to skip."""
    checked = Checked(files, layout)
    names = [f"c{index}" for index in range(layout.fields)]
    unnamed = [i for i, header in enumerate(layout.headers) if layout.has_header and not header.strip()]
    call = Scan("read_csv", tuple(files), _arguments(checked, names) + NO_NULLS).call
    # Only a row whose first cell is empty or starts with a space can be blank.
    suspect, unwanted = "c0 < '!'", _is_blank(names)
    if layout.has_header and layout.fields > 1:
        headers = list(map(quote_text, layout.headers))
        suspect += f" OR c1 = {headers[1]}"
        unwanted += (
            f" OR (contains(c0, {headers[0]}) AND [{', '.join(names[1:])}] = [{', '.join(headers[1:])}])"
        )
    findings = [f"bool_or({suspect})", *(f"bool_or(NOT {_is_blank([names[index]])})" for index in unnamed)]
    try:
        has_suspects, *used = engine.query(f"SELECT {', '.join(findings)} FROM {call}").rows[0]
        if has_suspects and engine.query(f"FROM {call} WHERE ({suspect}) AND ({unwanted}) LIMIT 1").rows:
            return None
    except DataError:
        return None
    checked.used = set(compress(unnamed, used))
    return checked


def _is_plain(files: list[SourceFile], layout: Layout) -> bool:
    if layout.units or layout.dialect.padded or len(layout.headers) != layout.fields:
        return False
    if re.search(r"[\r\n]", "".join(layout.headers)):
        return False
    # In one column, DuckDB would take a final empty line for a missing value.
    return all(
        _starts_plainly(file, layout.skip) and (layout.fields > 1 or not _ends_in_empty_line(file))
        for file in files
    )


def _starts_plainly(file: SourceFile, skip: int) -> bool:
    """DuckDB takes the first line break for the file's, and counts lines with quotes differently."""
    with open_text(file.path) as text:
        *above, first = (text.readline() for _ in range(skip + 1))
    endings = {line[len(line.rstrip("\r\n")) :] for line in (*above, first)}
    return len(endings) == 1 and first.count('"') % 2 == 0 and '"' not in "".join(above)


def _ends_in_empty_line(file: SourceFile) -> bool:
    with file.path.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, 2) - 4))
        return stream.read().splitlines()[1:][-1:] == [b""]


def _is_blank(columns: list[str]) -> str:
    return rf"regexp_full_match(concat({', '.join(columns)}), '\s*')"
