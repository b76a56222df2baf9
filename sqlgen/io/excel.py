"""A workbook's sheet, as delimited text."""

import csv
import logging
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, filterfalse
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..engines.duckdb import DuckDB
from ..errors import DataError, SpecError, suggest
from .excel_cells import CellWriter
from .excel_codes import as_shown, code_cells
from .limits import MAX_SHEET_BYTES
from .options import ReadOptions
from .sources import SourceFile, reading
from .text_types import Spellings

log = logging.getLogger("sqlgen")

_VALUELESS = {
    "error cells (such as #N/A)": re.compile(rb' t="e"[ >]'),
    "formulas that were never calculated": re.compile(rb'<f(?<!t="str"><f)>[^<]*</f>(<v ?/>|<v></v>)?</c>'),
}
_COVER_NAME = re.compile(r"(?i)read[ _-]?me|cover( page| sheet)?|about|instructions|introduction|deckblatt")


def sheet_as_csv(
    engine: DuckDB, file: SourceFile, options: ReadOptions, spellings: Spellings
) -> tuple[SourceFile, str]:
    """A comma-separated copy, in which line N is row N, and the sheet's name."""
    copy = engine.scratch_file()
    with reading(file.name), _explained():
        has_formulas = _inspect_parts(file)
        # From a stream, calamine goes by the content; from a path, by an ending that copies lack.
        with file.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheet = _choose_sheet(workbook, file.name, options.sheet)
            if sheet.start is None:
                raise DataError(f"the sheet {sheet.name!r} is empty", hint="Choose another with --sheet.")
            with copy.open("w", encoding="utf-8", newline="") as out:
                out.write("\r\n" * sheet.start[0])
                cells = CellWriter(options.decimal or ".", spellings, has_formulas)
                csv.writer(out).writerows(cells.texts(_rows(file, sheet)))
    return file.copied_to(copy), sheet.name


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (CalamineError, ParseError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(
            f"the workbook cannot be read: {error}",
            hint="It may be cut off, locked with a password, or no workbook. Save it again as .xlsx.",
        ) from None


def _inspect_parts(file: SourceFile) -> bool:
    """Refuse what would not fit in memory, and mention the cells that calamine gives as empty.

    Gives whether a sheet has formulas, which only xlsx shows.
    """
    if not zipfile.is_zipfile(file.path):
        return False
    with zipfile.ZipFile(file.path) as archive:
        if any(part.file_size > MAX_SHEET_BYTES for part in archive.infolist()):
            raise DataError(
                f"unpacked, a sheet is over the limit of {MAX_SHEET_BYTES >> 30} GB", hint="Save it as CSV."
            )
        sheets = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/sheet"))
        found, has_formulas = set[str](), False
        for xml in sheets:
            found |= {what for what, pattern in _VALUELESS.items() if pattern.search(xml)}
            has_formulas |= b"</f>" in xml
    if found:
        log.warning("%s: the workbook has %s, which are read as NULL", file.name, " and ".join(sorted(found)))
    return has_formulas


def _choose_sheet(workbook: CalamineWorkbook, file_name: str, wanted: str | int | None) -> CalamineSheet:
    load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is None:
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        filled = (sheet for sheet in map(load, visible) if sheet.start is not None)
        if (first := next(filled, None)) is None:
            raise DataError("the workbook is empty", hint="Export it again, or remove it.")
        chosen = next(filterfalse(_is_cover, chain([first], filled)), first)
        if len(visible) > 1:
            others = [repr(name) for name in visible if name != chosen.name]
            listed = ", ".join(others[:5] + ["..."] * (len(others) > 5))
            log.info("%s: reading the sheet %r, not %s (see --sheet)", file_name, chosen.name, listed)
        return chosen
    by_key = {str(index): name for index, name in enumerate(names)}
    if isinstance(wanted, str):  # a sheet may be called 2024
        by_key |= {name.strip().casefold(): name for name in names}
    if (name := by_key.get(str(wanted).strip().casefold())) is None:
        hint = suggest(str(wanted), names, "sheets") + " Positions count from 0."
        raise SpecError(f"there is no sheet {wanted!r}", hint=hint)
    return load(name)


def _rows(file: SourceFile, sheet: CalamineSheet) -> list[list[Any]]:
    rows: list[list[Any]] = sheet.to_python()
    if sheet.start and zipfile.is_zipfile(file.path):
        top, left = sheet.start
        with zipfile.ZipFile(file.path) as archive:
            for row, column, mask in code_cells(archive, sheet.name):
                if 0 <= row - top < len(rows) and 0 <= column - left < len(rows[0]):
                    cell = rows[row - top][column - left]
                    if type(cell) in (int, float) and cell >= 0 and cell % 1 == 0:
                        rows[row - top][column - left] = as_shown(int(cell), mask)
    return rows


def _is_cover(sheet: CalamineSheet) -> bool:
    """A few lines of prose, in front of the data."""
    if sheet.width <= 2 and _COVER_NAME.fullmatch(sheet.name.strip()) and sheet.height <= 30:
        return True
    if sheet.width > 1 or sheet.height > 10:
        return False
    return sheet.height == 1 or str(sheet.to_python()[0][0]).strip().count(" ") > 1
