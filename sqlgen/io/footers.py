"""Lines below a table: those that the user names, or a row of totals."""

import csv
import logging
import math
import mmap
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from ..engines.duckdb import DuckDB
from ..errors import DataError
from ..sql.currencies import CURRENCY_CODES
from ..wording import counted
from .csv_layout import Layout
from .csv_rows import Row, read_rows
from .options import ReadOptions
from .sources import SourceFile

log = logging.getLogger("sqlgen")

_TOTAL = (
    r"(grand |sub-? ?)?totals?( général| general| geral)?|totaa?le?|totalt|sum|suma|summa"
    r"|(gesamt|end)?summe|gesamt(ergebnis)?|insgesamt|razem|итого|合計|合计"
)
_LABEL = re.compile(rf"(?i)({_TOTAL})( \(.*\))? ?:?")
_LOOSE_LABEL = re.compile(rf"(?i)\b({_TOTAL})\b")  # "Total for March", but also "Total Wine"
_CURRENCY = f"[$€£¥]|{CURRENCY_CODES}"
_AMOUNT = re.compile(rf"[-+\u2212(]?({_CURRENCY})? ?-?[0-9][0-9.,'\s]*(- ?)?({_CURRENCY}|%)? ?[-)]?")
_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_BLANK = ' \t,;|"'
_MOST_NOTES = 5  # lines of one cell, below the totals


@dataclass
class _Total:
    """A cell that may be the sum of those above it, which are added up with either decimal mark."""

    text: str
    sums: dict[str, float] = field(default_factory=lambda: {".": 0.0, ",": 0.0})
    plain_sum: float = 0.0  # as a spreadsheet adds, which leaves out typed text such as € 20
    last: str = ""

    def add(self, cell: str) -> None:
        self.last = cell
        if _PLAIN.fullmatch(cell):
            self.plain_sum += float(cell)
        if _AMOUNT.fullmatch(cell):
            for mark in self.sums:
                self.sums[mark] += _number(cell, mark)

    @property
    def is_right(self) -> bool:
        """As far as it is printed. That 3 follows 1 and 2 is no sum, but a count."""
        if self.text.isdecimal() and self.last.isdecimal() and int(self.text) == int(self.last) + 1:
            return False
        for mark, found in (*self.sums.items(), (".", self.plain_sum)):
            places = len(re.sub(r"\D", "", self.text.partition(mark)[2]))
            wanted = _number(self.text, mark)
            if wanted and math.isclose(found, wanted, rel_tol=1e-9, abs_tol=0.51 * 10**-places):
                return True
        return False


def without_last_lines(engine: DuckDB, file: SourceFile, count: int) -> SourceFile:
    """A copy without the last `count` lines that hold a value."""
    if not count:
        return file
    start = next((start for start, _ in islice(_lines_from_end(file), count - 1, None)), 0)
    if not start:
        raise DataError(
            f"nothing is left without the last {counted(count, 'line')}", hint="Lower --skip-footer."
        )
    copy = shutil.copyfile(file.path, engine.scratch_file())
    os.truncate(copy, start)
    return file.copied_to(copy)


def ends_in_total(file: SourceFile, count: int) -> bool:
    """Whether one of its last lines starts with such a label."""
    return any(_LOOSE_LABEL.match(line.lstrip(_BLANK)) for _, line in islice(_lines_from_end(file), count))


def has_footer(
    file: SourceFile, layout: Layout, options: ReadOptions, *, is_labelled_elsewhere: bool
) -> bool:
    """--skip-footer holds for every file. One that ends in data has none, if the others' footers say what they are."""
    count = options.skip_footer or 0
    *_, first, above = (line for _, line in islice(_lines_from_end(file), count + 1))
    cells, cells_above = (_cells(line, layout.dialect.delimiter) for line in (first, above))
    is_like_data = _kinds(cells) == _kinds(cells_above) and not _LOOSE_LABEL.search(first)
    if (
        is_like_data
        and is_labelled_elsewhere
        and not (ends_in_total(file, count) or _has_a_sum(file, layout, cells, count))
    ):
        log.info("%s: read to its end, as it has no row of totals like the other files", file.name)
        return False
    log.log(
        logging.WARNING if is_like_data else logging.INFO,
        "%s: --skip-footer left out %s, from %s%s",
        file.name,
        counted(count, "line"),
        options.shown(first[:60]),
        ", which looks like a row of data" * is_like_data,
    )
    return True


def _has_a_sum(file: SourceFile, layout: Layout, cells: list[str], count: int) -> bool:
    totals = _as_totals(cells)
    place = next((index for index in range(len(cells)) if index not in totals), 0)
    above, _ = _add_up(_table_rows(file, layout), totals, place, cells[place], count)
    return above > 1 and any(total.is_right for total in totals.values())


def _as_totals(cells: list[str]) -> dict[int, _Total]:
    return {index: _Total(cell) for index, cell in enumerate(cells) if _AMOUNT.fullmatch(cell)}


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]


def _kinds(cells: list[str]) -> list[bool]:
    return [bool(_AMOUNT.fullmatch(cell)) for cell in cells]


def totals_lines(file: SourceFile, layout: Layout, options: ReadOptions) -> int:
    """How many lines at the end are a row of totals and the notes below it.

    Such a row says that it is a total, and adds up. Where it does only one of the two, the user must decide.
    """
    count, line, cells = _last_row(file, layout.dialect.delimiter)
    totals = _as_totals(cells)
    filled = [index for index, cell in enumerate(cells) if cell]
    words = [index for index in filled if index not in totals]
    place = filled[0] if words else 0  # of the label, or of the gap where it would be
    if not totals or (cells[place] and not _LOOSE_LABEL.match(cells[place])):
        return 0
    above, number = _add_up(_table_rows(file, layout), totals, place, cells[place], count)
    if not above:
        return 0

    where, is_labelled = f"{file.name}:{number}", _LABEL.fullmatch(cells[place])
    right, has_only_amounts = sum(total.is_right for total in totals.values()), len(words) <= 1
    is_all_sums = has_only_amounts and right == len(totals)
    if is_labelled and (is_all_sums or (right and above > 1)):
        notes = f", and {counted(count - 1, 'line')} below it" * (count > 1)
        log.info(
            "%s: left out the row of totals, %s%s (see --skip-footer)", where, options.shown(line[:60]), notes
        )
        return count
    if is_labelled and has_only_amounts:
        doubt = "is labelled as totals, but is not the sum of the rows above"
    elif is_all_sums and above > 1:
        doubt = "may be totals, as it is the sum of the rows above"
    else:
        return 0
    raise DataError(
        f"this row {doubt}: {options.shown(line[:80])}",
        where=where,
        hint=f"Give --skip-footer {count} if every file ends so, or --skip-footer 0 to read it as data.",
    )


def _add_up(
    rows: Iterator[Row], totals: Mapping[int, _Total], place: int, label: str, footer: int
) -> tuple[int, int]:
    """Add the rows above the labelled one to the totals. Gives their number, and its line.

    None count if the label also comes earlier, as in statistics, where "Total" is one of a column's values.
    """
    for above, row in enumerate(rows):
        if row.cells[place : place + 1] == [label]:
            is_last = len(list(islice(rows, footer))) == footer - 1
            return above if is_last else 0, row.line
        for index, total in totals.items():
            total.add("".join(row.cells[index : index + 1]))
    return 0, 0  # the line is the header, or the end of a quoted cell


def _last_row(file: SourceFile, delimiter: str) -> tuple[int, str, list[str]]:
    """The last line with several values: its place from the end, its text and its cells."""
    for count, (_, line) in enumerate(islice(_lines_from_end(file), _MOST_NOTES + 1), 1):
        cells = _cells(line, delimiter)
        if sum(map(bool, cells)) > 1 or any(map(_AMOUNT.fullmatch, cells)):
            return count, line, cells
        if len(cells) > 1 and " " not in "".join(cells):  # a note is a phrase, so this is a row
            break
    return 0, "", []


def _table_rows(file: SourceFile, layout: Layout) -> Iterator[Row]:
    rows = read_rows(file.path, file.name, layout.dialect, layout.skip, strict=False)
    stripped = (Row(row.line, [cell.strip() for cell in row.cells]) for row in rows)
    return islice((row for row in stripped if any(row.cells)), layout.has_header, None)


def _lines_from_end(file: SourceFile) -> Iterator[tuple[int, str]]:
    """Each line that holds more than delimiters, and the byte at which it starts."""
    with file.path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = len(data)
        while end > 0:
            start = data.rfind(b"\n", 0, end) + 1
            start = max(start, data.rfind(b"\r", start, end) + 1)
            if data[start:end].strip(_BLANK.encode()):
                yield start, data[start:end].decode()
            end = start - 1


def _number(text: str, mark: str) -> float:
    """NaN where the mark cannot be the decimal one."""
    text = re.sub(_CURRENCY, "", text)  # the dot of `Rs.` is no mark
    if text.count(mark) > 1:
        return math.nan
    magnitude = float(re.sub(f"[^0-9{mark}]", "", text).replace(mark, "."))
    return -magnitude if re.search(r"[-\u2212(]", text) else magnitude
