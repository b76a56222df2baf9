"""Limits on data, set well above real use. docs/files.md lists them."""

from ..errors import DataError

MAX_COLUMNS = 20_000
MAX_ROW_BYTES = 32 * 1024 * 1024
MAX_NESTING = 64
MAX_SHEET_BYTES = 2 * 1024**3  # of a workbook's part, unpacked


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(
            f"{columns:,} columns are over the limit of {MAX_COLUMNS:,}",
            hint="Check the delimiter and the line endings.",
        )
