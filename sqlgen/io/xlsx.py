"""Writing a workbook."""

import math
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import xlsxwriter

from ..engines.duckdb import DuckDB
from ..errors import DataError

MAX_ROWS, MAX_COLUMNS, MAX_CELL = 1_048_575, 16_384, 32_767  # Excel's own
_OTHER_FORMAT = "Write Parquet or CSV instead."


def write_xlsx(engine: DuckDB, select_sql: str, path: Path) -> int:
    """Text is never a formula, and a value that Excel would change is written as text."""
    table = engine.fresh_name("sheet")
    create = f"CREATE TEMPORARY TABLE {table} AS FROM ({select_sql}) LIMIT {MAX_ROWS + 1}"
    count = int(engine.query(create).rows[0][0])
    names = list(engine.column_types(table))
    if count > MAX_ROWS or len(names) > MAX_COLUMNS:
        raise DataError(
            f"a sheet holds at most {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns", hint=_OTHER_FORMAT
        )
    options = {"constant_memory": True, "tmpdir": str(engine.scratch), "use_zip64": True}
    try:
        with xlsxwriter.Workbook(path, options) as workbook:
            sheet = _Sheet(workbook, names)
            for number, row in enumerate(engine.stream(f"FROM {table}"), 1):
                for column, value in enumerate(row):
                    if value is not None:
                        sheet.put(number, column, value)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None
    engine.query(f"DROP TABLE {table}")
    return count


class _Sheet:
    def __init__(self, workbook: Any, names: list[str]) -> None:
        self.names = names
        self.cells = workbook.add_worksheet()
        self.day = workbook.add_format({"num_format": "yyyy-mm-dd"})
        self.moment = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self.cells.freeze_panes(1, 0)
        self.cells.set_column(0, len(names) - 1, 19)  # a narrower column shows a timestamp as ####
        for column, name in enumerate(names):
            self.put(0, column, name)

    def put(self, row: int, column: int, value: object) -> None:
        if isinstance(value, bool):
            self.cells.write_boolean(row, column, value)
        elif isinstance(value, int | float | Decimal) and _is_excel_number(value):
            self.cells.write_number(row, column, _AllDigits(value))
        elif isinstance(value, date) and _is_excel_date(value):
            self.cells.write_datetime(
                row, column, value, self.moment if isinstance(value, datetime) else self.day
            )
        else:
            self._put_text(row, column, str(value))

    def _put_text(self, row: int, column: int, text: str) -> None:
        if len(text) > MAX_CELL:
            raise DataError(
                f"{self.names[column]!r} in row {row} is longer than a cell's {MAX_CELL:,} characters",
                hint=_OTHER_FORMAT,
            )
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take it for its own markup, and write it unescaped.
            self.cells.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            self.cells.write_string(row, column, text)


class _AllDigits(float):
    """XlsxWriter formats a number with 16 digits, and some doubles need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).upper().removesuffix(".0")


def _is_excel_number(value: float | Decimal) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return len(str(abs(value)).replace(".", "").lstrip("0")) <= 15


def _is_excel_date(value: date) -> bool:
    """Excel's calendar is wrong before March 1900, and it keeps milliseconds."""
    return (value.year, value.month) >= (1900, 3) and getattr(value, "microsecond", 0) % 1000 == 0
