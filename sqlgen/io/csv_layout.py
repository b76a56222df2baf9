"""Where the table is in a delimited file: its delimiter, its header, and the lines above it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from ..errors import DataError
from .csv_rows import Dialect, Row, open_text, read_rows
from .formats import split_ending
from .limits import check_width
from .options import ReadOptions
from .sources import SourceFile

_DELIMITERS = "\t;,|"  # a tie goes to the first: commas are the likelier to be part of a value
_SAMPLE_ROWS = 60
_MOST_TITLE_ROWS = 30
_KINDS = re.compile(
    r"(?P<year>(19|20)\d\d)"
    r"|(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T]\d\d?:.*)?)"
    r"|(?P<number>[-+]?[$€£]?[.,]?\d[\d.,]*([eE][-+]?\d+)?%?)"
    r"|(?P<email>[^@\s]+@[^@\s]+\.\w+)"
    r"|(?P<missing>(?i:n/?a|nan|null|none|-|\?|))"
)
_SYMBOL = r"[$€£¥%]|°[CF]?|EUR|USD|GBP|CHF|pcs|min|h|[kMmcµ]?(g|m[²³23]?|s|[lLVAW]|Wh|Pa|Hz)(/\w+)?"
_UNIT = re.compile(rf"{_SYMBOL}|\(({_SYMBOL})\)|\[\D{{1,12}}\]")


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    skip: int  # lines above the header, or above the first row where there is none
    has_header: bool
    headers: list[str]  # blank where there is no header
    fields: int  # in each data row; those past the headers are empty
    titles: list[Row]  # what was skipped without being asked
    units: Row | None = None  # a row of them below the header, which is skipped too

    def is_header(self, cells: list[str]) -> bool:
        """Files that were joined end to end repeat it, with their byte-order marks."""
        if not self.has_header or len(cells) < 2 or cells[1:] != self.headers[1:]:
            return False
        return cells[0].removeprefix("\ufeff").strip('"') == self.headers[0]


def find_layout(file: SourceFile, options: ReadOptions) -> Layout:
    with open_text(file.path) as text:
        first_line = text.readline(1000)
    if "\0" in first_line:
        raise DataError(
            "the file is not text: it holds NUL bytes",
            hint="For UTF-16 without a byte-order mark, give --encoding utf-16-le.",
        )
    if re.match(r"(?i)\s*<(!doctype|html|\?xml)", first_line):
        raise DataError("the file holds a web page or XML, not a table", hint="Export or download it again.")
    declared = re.fullmatch(r'(?i)"?sep=(.)"?[,;\t]*\s*', first_line)
    skip = max(options.skip_rows or 0, 1 if declared else 0)
    given = options.delimiter or (declared and declared[1])
    samples = {delimiter: _sample(file, delimiter, skip) for delimiter in given or _DELIMITERS}
    if not any(samples.values()):
        below = f" below line {skip}" if skip else ""
        raise DataError(f"the file is empty{below}", hint="Export it again, or remove it.")
    ranked = sorted((d for d in samples if samples[d]), key=lambda d: -_regularity(samples[d]))
    for delimiter in ranked:
        layout = _lay_out(samples[delimiter], delimiter, options)
        if given or len(layout.headers) > 1:
            return layout
    return _one_column(file, samples, options)


def _sample(file: SourceFile, delimiter: str, skip: int) -> list[Row]:
    rows = read_rows(file.path, file.name, Dialect(delimiter), skip, strict=False)
    return list(islice((row for row in rows if "".join(row.cells).strip()), _SAMPLE_ROWS))


def _regularity(rows: list[Row]) -> float:
    """The share of rows that split into the same number of cells."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.values(), default=0) / len(rows)


def _one_column(file: SourceFile, samples: dict[str, list[Row]], options: ReadOptions) -> Layout:
    """A comma below a header without one is a ragged row, unless it is a decimal mark."""
    split = [",".join(row.cells) for row in samples[","] if len(row.cells) > 1]
    are_numbers = split and all(re.fullmatch(r"-?[\d.]+,\d+", text) for text in split)
    delimiter = "\t" if split_ending(file.name)[0] == ".tsv" else ";" if are_numbers else ","
    if not samples[delimiter]:
        raise DataError("the file holds nothing but delimiters", hint="Export it again, or remove it.")
    return _lay_out(samples[delimiter], delimiter, options)


def _lay_out(rows: list[Row], delimiter: str, options: ReadOptions) -> Layout:
    check_width(max(len(row.cells) for row in rows))
    start = 0 if options.skip_rows is not None else _count_titles(rows, options.header)
    first, body = rows[start], rows[start + 1 :]
    has_header = options.header if options.header is not None else not _is_data(first, body)
    padded = len(first.cells) > 1 and all(
        cell.startswith(" ") for row in (first, *body[:1]) for cell in row.cells[1:2]
    )
    headers = first.cells if has_header else [""] * len(first.cells)
    if padded:
        headers = [header.strip().removeprefix('"').removesuffix('"') for header in headers]
    fields = len(headers)
    if has_header and len(widths := {len(row.cells) for row in body}) == 1:
        # A delimiter ends the header alone, or every row but the header.
        (width,) = widths
        if first.extent <= width and all(row.extent <= len(headers) for row in body):
            fields = width
    units = body[0] if has_header and options.skip_rows is None and _starts_with_units(body) else None
    dialect = Dialect(delimiter, padded=padded)
    return Layout(dialect, first.line - 1, has_header, headers[:fields], fields, rows[:start], units)


def _starts_with_units(body: list[Row]) -> bool:
    """Whether the first row holds nothing but the likes of `kg` and `[EUR]`, each above numbers."""
    cells = [cell.strip() for cell in body[0].cells] if body else []
    said = [cell for cell in cells if _kind(cell) != "missing"]
    if not (said and all(map(_UNIT.fullmatch, said))):
        return False
    places = [index for index, cell in enumerate(cells) if cell in said]
    below = {_kind(row.cells[index]) for row in body[1:20] for index in places if index < len(row.cells)}
    return _votes(body[0], body[1:])[0] == len(said) and not below & {"date", "email"}


def _count_titles(rows: list[Row], header: bool | None) -> int:
    """Rows above the table. Unless they clearly are titles, they are left to be the header or an error."""
    start = widest = 0
    half = max(row.filled for row in rows) / 2
    for index, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if row.extent > widest:
            if index and row.filled > half and _are_titles(rows[:index], row, rows[index + 1 :], header):
                start = index
            widest = row.extent
        elif row.extent == widest and all(map(_is_remark, rows[:index])) and not _is_remark(row):
            for_header, for_data = _votes(row, rows[index + 1 :])
            if for_header > for_data and all(_kind(cell) in ("text", "missing") for cell in row.cells):
                start = index
    return start


def _is_remark(row: Row) -> bool:
    """`# exported today, by us` or `Account:,123`, which may have as many cells as the table."""
    first, *others = row.cells
    return first.startswith("# ") or (first.endswith(":") and not any(cell.endswith(":") for cell in others))


def _are_titles(above: list[Row], row: Row, below: list[Row], header: bool | None) -> bool:
    is_set_apart = row.line > above[-1].line + 1
    # A lone word is likelier the header of one column.
    is_phrase = len(above) > 1 or len(above[0].cells) > 1 or " " in above[0].cells[0].strip()
    if header is False:
        return (is_set_apart or is_phrase) and all(len(title.cells) == 1 for title in above)
    for_header, for_data = _votes(row, below)
    if for_header > for_data or _is_numbered(row):
        return True
    if for_data or not any(len(other.cells) >= row.extent for other in below or [row]):
        return False
    # All is text, so two cells over three may as well be a header that lacks a name.
    are_short = all(title.extent <= max(1, row.filled // 2) for title in above)
    return are_short and (is_set_apart or is_phrase)


def _is_data(first: Row, body: list[Row]) -> bool:
    for_header, for_data = _votes(first, body)
    return for_data > 0 and for_header == 0 and not _is_numbered(first)


def _is_numbered(row: Row) -> bool:
    """Headers that count up: pandas' `0,1,2`, or `country,2019,2020`."""
    numbers = [int(cell) for cell in row.cells if cell.isdecimal() and len(cell) <= 4]
    if len(numbers) < 2 or numbers != list(range(numbers[0], numbers[0] + len(numbers))):
        return False
    if numbers[0] == 0 and len(numbers) == row.filled:
        return True
    return not row.cells[0].isdecimal() and (numbers[0] > 1900 or (numbers[0] == 1 and len(numbers) > 2))


def _votes(first: Row, body: Sequence[Row]) -> tuple[int, int]:
    """How many columns of numbers, dates or addresses start with something else, and how many do not."""
    for_header = for_data = 0
    for index, cell in enumerate(first.cells):
        kinds = Counter(_kind(row.cells[index]) for row in body[:20] if index < len(row.cells))
        del kinds["missing"]
        kind = _kind(cell)
        if kind == "missing" or kinds["text"] * 2 >= kinds.total():
            continue
        if (kind != "text" and kind in kinds) or (kind == "number" and "year" in kinds):
            for_data += 1
        else:
            for_header += 1
    return for_header, for_data


def _kind(cell: str) -> str:
    match = _KINDS.fullmatch(cell.strip()) if len(cell) < 100 else None
    return str(match.lastgroup) if match else "text"
