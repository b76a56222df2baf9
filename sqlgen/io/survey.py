"""One pass over a large delimited file that checks its rows and proves its types.

The first lines propose a type for each column. Their patterns, joined by the delimiter, make one pattern for a
whole line, which costs a third of splitting the lines and testing each cell. Lines that do not match join the
sample. What this cannot prove is left to the slower checks, so it changes no result.
"""

import csv
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from ..engines.duckdb import DuckDB
from ..errors import DataError
from ..sql.quoting import quote_text
from ..sql.types import BIGINT, BOOLEAN, DOUBLE, INTEGER
from .candidates import Evidence, candidates, distinct_values
from .csv_layout import Layout
from .csv_rows import open_text
from .misfits import EXACT_DIGITS
from .options import ReadOptions
from .scan import NO_NULLS, Scan
from .sources import SourceFile
from .text_types import TextType, lossless_pattern

WORTHWHILE_BYTES = 2_000_000
_MOST_COLUMNS = 150  # past that, the pattern outgrows the memory that RE2 gives its automaton
_LINES_PER_ROUND = 200
_MOST_ROUNDS = 6

# Up to the first digit at which a number could be out of range.
_WHOLE_NUMBERS = {
    INTEGER: "0|-?(?:[1-9][0-9]{0,8}|1[0-9]{9})",
    BIGINT: "0|-?(?:[1-9][0-9]{0,17}|[1-8][0-9]{18})",
}
# Between them, the days that exist.
_CALENDAR = (
    {"%d": "(?:0?[1-9]|1[0-9]|2[0-8])"},
    {"%d": "(?:29|30)", "%m": "(?:0?[13-9]|1[0-2])"},
    {"%d": "31", "%m": "(?:0?[13578]|1[02])"},
    {"%d": "29", "%m": "0?2", "%Y": "(?:[1-9][0-9](?:0[48]|[2468][048]|[13579][26])|2000)"},
)


@dataclass
class _Column:
    values: set[str]
    type: TextType | None = None
    pattern: str | None = ""  # of a value, where None is any

    def takes(self, values: Collection[str]) -> bool:
        return self.pattern is None or all(map(re.compile(self.pattern).fullmatch, values))

    def propose(self, delimiter: str, options: ReadOptions) -> None:
        self.type = next((types[0] for types in candidates(self.values, options) if types), None)
        self.pattern = sure_pattern(self.type, self.values) if self.type else None
        spans_cells = self.type and delimiter in self.type.decimal + "".join(self.type.formats)
        if spans_cells or not (self.pattern and self.takes(self.values)):
            self.type = self.pattern = None


def survey(
    engine: DuckDB, files: Sequence[SourceFile], layout: Layout, options: ReadOptions
) -> list[Evidence] | None:
    """What each column holds, if every line is a row with the right number of cells, and none is to be skipped."""
    delimiter = layout.dialect.delimiter
    is_large = sum(file.path.stat().st_size for file in files) >= WORTHWHILE_BYTES
    if not (is_large and delimiter in "\t;,|" and 1 < layout.fields <= _MOST_COLUMNS):
        return None
    columns = [_Column(set()) for _ in range(layout.fields)]
    any_row, blank_row = re.compile(_line([None] * layout.fields, delimiter)), re.compile(_blank(delimiter))
    for _ in range(_MOST_ROUNDS):
        try:
            lines = _odd_lines(engine, files, layout, [column.pattern for column in columns])
        except DataError:
            return None
        if not all(any_row.fullmatch(line) and not blank_row.fullmatch(line) for line in lines):
            return None
        rows = list(csv.reader(lines, delimiter=delimiter))
        if any(map(layout.is_header, rows)):
            return None
        contradicted = []
        for index, column in enumerate(columns):
            if not column.takes(values := distinct_values(row[index] for row in rows)):
                column.values |= values
                column.type = None
                contradicted.append(column)
        if len(lines) < _LINES_PER_ROUND:  # then these are all the odd lines
            return [Evidence(frozenset(column.values), column.type) for column in columns]
        for column in contradicted:
            column.propose(delimiter, options)
    return None


def sure_pattern(text_type: TextType, values: Collection[str]) -> str | None:
    """A part of the type's own pattern, in which every text is sure to convert without loss."""
    if text_type.type == BOOLEAN:
        return "(?:[Tt]rue|TRUE|[Ff]alse|FALSE)"
    if text_type.formats:
        if not all("%m" in format_ for format_ in text_type.formats):
            return None
        return "|".join(
            lossless_pattern(format_, days) for format_ in text_type.formats for days in _CALENDAR
        )
    if text_type.negative != "-1":
        return None
    if text_type.type != DOUBLE:
        return _WHOLE_NUMBERS[text_type.type]
    # The digits that the sample does not use are shared between the two sides of the mark.
    sides = [value.lstrip("-").partition(text_type.decimal) for value in values]
    whole, fraction = (max(1, *(len(side[index]) for side in sides)) for index in (0, 2))
    if (spare := EXACT_DIGITS - whole - fraction) < 0:
        return None
    fraction += spare // 2
    whole = EXACT_DIGITS - fraction
    return f"-?(?:0|[1-9][0-9]{{0,{whole - 1}}})(?:[{text_type.decimal}][0-9]{{1,{fraction}}})?"


def _line(patterns: Sequence[str | None], delimiter: str) -> str:
    def cell(pattern: str | None) -> str:
        if pattern is None:
            return f'(?:[^"{delimiter}]*|"(?:[^"]|"")*")'
        padded = f" *(?:(?:{pattern}) *)?" if pattern else " *"
        return f'(?:{padded}|"{padded}")'

    return f"[{delimiter}]".join(map(cell, patterns))


def _blank(delimiter: str) -> str:
    return rf'[\s"{delimiter}]+'


def _odd_lines(
    engine: DuckDB, files: Sequence[SourceFile], layout: Layout, patterns: Sequence[str | None]
) -> list[str]:
    delimiter = layout.dialect.delimiter
    lines = Scan(
        "read_csv",
        tuple(files),
        ", auto_detect = false, delim = '\x01', quote = '', escape = '', comment = '', compression = 'none'"
        f", skip = {layout.skip}, header = {layout.has_header}, columns = {{line: 'VARCHAR'}}{NO_NULLS}",
    )
    repeated_header = ""
    if layout.has_header:
        with open_text(files[0].path) as text:
            header = next(islice(text, layout.skip, None)).rstrip("\r\n")
        repeated_header = f" WHEN ends_with(line, {quote_text(header)}) THEN true"
    select = (
        f"SELECT line FROM {lines.call} WHERE CASE{repeated_header}"
        f" WHEN NOT regexp_full_match(line, {quote_text(_line(patterns, delimiter))}) THEN line <> ''"
        f" WHEN line < '#' OR starts_with(line, {quote_text(delimiter)})"
        f" THEN regexp_full_match(line, {quote_text(_blank(delimiter))}) END LIMIT {_LINES_PER_ROUND}"
    )
    return [line for (line,) in engine.query(select).rows]
