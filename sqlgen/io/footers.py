"""Lines below a table: those that the user names, or a row of totals."""

import csv
import logging
import math
import mmap
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from ..engines.duckdb import DuckDB
from ..errors import DataError
from ..wording import counted
from .csv_layout import Layout
from .csv_rows import Row, read_rows
from .sources import SourceFile

log = logging.getLogger("sqlgen")

_LABEL = re.compile(
    r"(?i)(grand |sub-? ?)?totals?( général| general| geral| \(.*\))?|totaa?le?|totalt|sum|suma|summa"
    r"|(gesamt|end)?summe|gesamt(ergebnis)?|insgesamt|razem|итого|合計|合计"
)
_AMOUNT = re.compile(r"[-\u2212(]?[$€£¥]? ?-?[0-9][0-9.,'\s]*[$€£¥%]?[-)]?")
_CHOICE = "Give --skip-footer 1 to leave the row out, or --skip-footer 0 to read it as data."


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


def ends_in_totals(file: SourceFile, layout: Layout) -> bool:
    """Whether the last row says that it is a total, and adds up. With one sign of the two, the user must say."""
    line = next((line for _, line in _lines_from_end(file)), "")
    cells = [cell.strip() for cell in next(csv.reader([line], delimiter=layout.dialect.delimiter), [])]
    amounts = {index: cell for index, cell in enumerate(cells) if _AMOUNT.fullmatch(cell)}
    words = {index: cell for index, cell in enumerate(cells) if cell and index not in amounts}
    label = next((index for index in islice(words, 1) if _LABEL.fullmatch(cells[index].rstrip(" :"))), None)
    if not amounts or (label is None and (words or cells[0])):
        return False

    above: dict[int, list[str]] = defaultdict(list)
    last: Row | None = None
    rows = read_rows(file.path, file.name, layout.dialect, layout.skip, strict=False)
    for row in islice((row for row in rows if row.filled), layout.has_header, None):
        for index, cell in enumerate(last.cells if last else ()):
            if index in amounts or index == label:
                above[index].append(cell.strip())
        last = row
    if last is None or not above or last.filled != len(amounts) + len(words):
        return False  # the line is the header, the only row, or the end of a quoted cell
    if label is not None and cells[label] in above[label]:
        return False  # as in statistics, where it is one of the column's values

    sums = [index for index, cell in amounts.items() if _is_sum(cell, above[index])]
    where = f"{file.name}:{last.line}"
    if label is not None and sums:
        log.info("%s: left out the row of totals, %.60r (see --skip-footer)", where, line)
        return True
    if label is not None and len(words) == 1:
        raise DataError(
            f"the last row looks like totals, but is not the sum of the rows above: {line[:80]!r}",
            where=where,
            hint=_CHOICE,
        )
    if label is None and len(sums) == len(amounts) and len(above[sums[0]]) > 2:
        raise DataError(
            f"the last row has no label, and is the sum of the rows above: {line[:80]!r}",
            where=where,
            hint=_CHOICE,
        )
    return False


def _lines_from_end(file: SourceFile) -> Iterator[tuple[int, str]]:
    """Each line that holds more than delimiters, and the byte at which it starts."""
    with file.path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = len(data)
        while end > 0:
            start = data.rfind(b"\n", 0, end) + 1
            start = max(start, data.rfind(b"\r", start, end) + 1)
            if data[start:end].strip(b' \t,;|"'):
                yield start, data[start:end].decode()
            end = start - 1


def _is_sum(total: str, cells: list[str]) -> bool:
    """With either decimal mark, and as far as the total is printed."""
    for mark in ".,":
        try:
            wanted = _number(total, mark)
            found = math.fsum(_number(cell, mark) for cell in cells if _AMOUNT.fullmatch(cell))
        except (ValueError, OverflowError):
            continue
        places = len(re.sub(r"\D", "", total.partition(mark)[2]))
        if wanted and math.isclose(found, wanted, rel_tol=1e-12, abs_tol=0.51 * 10**-places):
            return True
    return False


def _number(text: str, mark: str) -> float:
    magnitude = float(re.sub(f"[^0-9{mark}]", "", text).replace(mark, "."))
    return -magnitude if re.search(r"[-\u2212(]", text) else magnitude
