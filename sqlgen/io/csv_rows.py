"""Delimited text, row by row in Python: for samples, small files, and files that need tidying."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple, TextIO

from ..errors import DataError
from .limits import MAX_ROW_BYTES

Quoting = Literal["doubled", "backslash", "none"]  # how a quote inside a quoted cell is written


@dataclass(frozen=True)
class Dialect:
    delimiter: str = ","
    quoting: Quoting = "doubled"
    padded: bool = False  # `a, b, c`


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())

    @property
    def extent(self) -> int:
        """The number of cells, without the empty ones at the end."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip()), 0)


class StrayQuoteError(DataError):
    """A quote that another dialect might explain."""


def open_text(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", newline="")


def read_rows(path: Path, name: str, dialect: Dialect, skip: int, *, strict: bool = True) -> Iterator[Row]:
    """The rows after the first `skip` lines."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    with open_text(path) as file:
        lines: Iterator[str] = islice(_bounded_lines(file, name), skip, None)
        if dialect.quoting == "backslash":  # any other backslash, as in a path, is kept
            lines = (re.sub(r'(\\["\\])|\\', lambda match: match[1] or r"\\", text) for text in lines)
        reader = csv.reader(
            lines,
            delimiter=dialect.delimiter,
            quoting=csv.QUOTE_NONE if dialect.quoting == "none" else csv.QUOTE_MINIMAL,
            escapechar="\\" if dialect.quoting == "backslash" else None,
            skipinitialspace=dialect.padded,
            strict=strict,
        )
        line = skip + 1
        try:
            for cells in reader:
                yield Row(line, cells)
                line = skip + reader.line_num + 1
        except csv.Error as error:
            raise _explain(str(error), f"{name}:{line}") from None


def _bounded_lines(file: TextIO, name: str) -> Iterator[str]:
    number = 0
    while line := file.readline(MAX_ROW_BYTES + 1):
        number += 1
        if len(line) > MAX_ROW_BYTES:
            raise row_too_long(f"{name}:{number}")
        yield line


def row_too_long(where: str) -> DataError:
    return DataError(
        f"the row is over the limit of {MAX_ROW_BYTES >> 20} MB",
        where=where,
        hint="Look for a quote that is never closed.",
    )


def _explain(reason: str, where: str) -> DataError:
    if "field limit" in reason:
        return row_too_long(where)
    if "end of data" in reason:
        return DataError(
            "a quote opens in this row and is never closed",
            where=where,
            hint="The file may be cut off. If not, close the quote.",
        )
    return StrayQuoteError(
        "text follows a closing quote in this row",
        where=where,
        hint='Put the whole cell in quotes, and double each quote inside it: "5"" disk".',
    )
