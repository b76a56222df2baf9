"""Codes that a workbook stores as numbers, and shows with leading zeros: 2134 in the format `00000`.

calamine gives no formats, so these are looked up in the xlsx file's own parts.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

_STYLES = "xl/styles.xml"
_CODE_MASK = re.compile("000[-0]*|00[- 0]{7,}")  # `00` pads hours, and `00 000` groups an amount
_CELL = re.compile(rb'<(?:\w+:)?c\b(?=[^>]* r="([A-Z]+)([0-9]+)")[^>]* s="([0-9]+)"')


def code_cells(archive: ZipFile, sheet: str) -> Iterator[tuple[int, int, str]]:
    """The row and the column, both from 0, and the mask of each cell with such a format."""
    if _STYLES in archive.namelist() and (masks := _masks_by_style(archive)):
        for cell in _CELL.finditer(archive.read(_part_of(archive, sheet))):
            if mask := masks.get(int(cell[3])):
                column = sum((letter - ord("@")) * 26**place for place, letter in enumerate(cell[1][::-1]))
                yield int(cell[2]) - 1, column - 1, mask


def as_shown(number: int, mask: str) -> str:
    """2134 in `00000-0000` is 00000-2134. Digits that the mask has no room for go in front."""
    room = mask.count("0")
    digits = str(number).zfill(room)
    return digits[:-room] + mask.replace("0", "{}").format(*digits[-room:])


def _masks_by_style(archive: ZipFile) -> dict[int, str]:
    styles = fromstring(archive.read(_STYLES))
    formats = {
        entry.get("numFmtId"): re.sub(r'[\\"]|;@$', "", entry.get("formatCode", ""))
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (formats.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {index: mask for index, mask in enumerate(used) if _CODE_MASK.fullmatch(mask)}


def _part_of(archive: ZipFile, sheet: str) -> str:
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    attributes = next(entry.attrib for entry in sheets if entry.get("name") == sheet)
    link = next(value for key, value in attributes.items() if key.endswith("}id"))
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
    return str(PurePosixPath("/xl", target)).lstrip("/")
