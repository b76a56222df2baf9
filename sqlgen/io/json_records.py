"""JSON and JSON Lines. Types come from the structure of every record, not from a sample."""

import json
import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import chain
from typing import Any

from ..engines.duckdb import DuckDB
from ..errors import DataError
from ..sql import types
from ..sql.quoting import quote_name, quote_text
from .column_types import column_names
from .csv_rows import open_text
from .limits import MAX_NESTING, MAX_ROW_BYTES
from .scan import Scan
from .sources import SourceFile, reading

# What json_group_structure gives: a dict for an object, a list of one for an array, else a type's name.
Shape = dict[str, Any] | list[Any] | str

_SCALARS = {
    "BOOLEAN": types.BOOLEAN,
    "BIGINT": types.BIGINT,
    "UBIGINT": types.BIGINT,
    "HUGEINT": types.BIGINT,
    "DOUBLE": types.DOUBLE,
}
_SAMPLE_RECORDS = 100
_MOST_FIELDS = 1000  # a nested object with more uses its keys as data, and stays JSON text
_LONG_NUMBER = r"[:,\[]\s*-?(\d{16}|[0.]*[1-9](\.?\d){17}|[\d.]+[eE][-+]?\d{3})"
_ARGUMENTS = f", compression = 'uncompressed', maximum_object_size = {MAX_ROW_BYTES}"


def scan_json(engine: DuckDB, files: Sequence[SourceFile]) -> Scan:
    """One scan of UTF-8 files, each an array of objects or a run of objects."""
    for file in files:
        with reading(file.name):
            _check_ends(file)
    shape, has_long_numbers = _survey(engine, files)
    if has_long_numbers or _needs_renaming(shape):
        files = [_rewrite(engine, file, shape) for file in files]
        shape, _ = _survey(engine, files)
    columns = ", ".join(
        f"{quote_name(name)}: {quote_text(_type(inner).sql('duckdb'))}" for name, inner in shape.items()
    )
    return Scan(
        "read_json", tuple(files), f"{_ARGUMENTS}, records = true, columns = {{{columns}}}", tuple(shape)
    )


def _check_ends(file: SourceFile) -> None:
    """DuckDB takes an array that is cut off after a comma for a whole one."""
    with file.path.open("rb") as stream:
        first = stream.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip()[:1]
        stream.seek(max(0, stream.seek(0, 2) - 4096))
        last = stream.read().rstrip()[-1:]
    if first not in b"[{":
        raise DataError("the file is not JSON", hint="If it is delimited text, end its name in .csv.")
    if first == b"[" and last not in b"]":
        raise _syntax_error(file) or DataError("the array is never closed", hint="The file may be cut off.")


def objects_in(files: Sequence[SourceFile]) -> str:
    return Scan("read_json_objects", tuple(files), _ARGUMENTS).call


def _survey(engine: DuckDB, files: Sequence[SourceFile]) -> tuple[dict[str, Any], bool]:
    where = files[0].name
    try:
        structure, has_long_numbers, stray = engine.query(
            f"SELECT json_group_structure(json), bool_or(regexp_matches(json, {quote_text(_LONG_NUMBER)})),"
            " min((file_index, left(json, 1))) FILTER (NOT starts_with(json, '{'))"
            f" FROM {objects_in(files)}"
        ).rows[0]
        shape = json.loads(structure or "{}")
    except RecursionError:
        raise _too_deep(where) from None
    except DataError as error:
        if "maximum_object_size" in str(error):
            raise DataError(
                f"a record is over the limit of {MAX_ROW_BYTES >> 20} MB",
                where=where,
                hint="Save the rows as the file's outermost array, or one on each line.",
            ) from None
        named = [file for file in files if f'"{file.path}"' in str(error)] or files
        raise next(
            filter(None, map(_syntax_error, named)), DataError(str(error), where=named[0].name)
        ) from None
    if stray:
        raise DataError(
            f"a record is not a JSON object, but {'an array' if stray[1] == '[' else 'a single value'}",
            where=files[stray[0]].name,
            hint='Give an array of objects, or one object a line: {"id": 1}.',
        )
    if not shape or not isinstance(shape, dict):
        raise DataError("the file holds no records with fields", where=where, hint="Export it again.")
    if _depth(shape) > MAX_NESTING:
        raise _too_deep(where)
    sample = engine.query(f"SELECT json FROM {objects_in(files)} LIMIT {_SAMPLE_RECORDS}").rows
    return _in_order(shape, [json.loads(text, parse_int=str) for (text,) in sample]), has_long_numbers


def _in_order(shape: Any, values: list[Any]) -> Any:
    """Keys as the first records give them, and later ones by name. DuckDB's order depends on its threads."""
    if isinstance(shape, list):
        return [_in_order(shape[0], [item for value in values if isinstance(value, list) for item in value])]
    if isinstance(shape, str):
        return shape
    objects = [value for value in values if isinstance(value, dict)]
    keys = dict.fromkeys(chain(*objects, sorted(shape)))
    return {key: _in_order(shape[key], [item[key] for item in objects if key in item]) for key in keys}


def _too_deep(where: str) -> DataError:
    return DataError(f"the nesting is over the limit of {MAX_NESTING} levels", where=where)


def _children(shape: Shape) -> list[Shape]:
    return list(shape.values()) if isinstance(shape, dict) else shape if isinstance(shape, list) else []


def _depth(shape: Shape) -> int:
    depth, level = 0, [shape]
    while level := [child for item in level for child in _children(item)]:
        depth += 1
    return depth


def _type(shape: Shape) -> types.Type:
    if isinstance(shape, list):
        return types.array_of(_type(shape[0]))
    if isinstance(shape, str):
        return _SCALARS.get(shape, types.VARCHAR)
    if not 0 < len(shape) <= _MOST_FIELDS:
        return types.VARCHAR
    return types.row_of({name: _type(inner) for name, inner in shape.items()})


def _needs_renaming(shape: Shape, is_record: bool = True) -> bool:
    if isinstance(shape, dict):
        if not is_record and len(shape) > _MOST_FIELDS:
            return False
        if column_names(shape) != list(shape):
            return True
    return any(_needs_renaming(child, False) for child in _children(shape))


def _rewrite(engine: DuckDB, file: SourceFile, shape: dict[str, Any]) -> SourceFile:
    """A copy in which keys are distinct names, and a number that its type would change is text."""
    names: dict[int, dict[str, str]] = {}

    def exact(value: Any, part: Shape) -> Any:
        if isinstance(value, dict):
            if not isinstance(part, dict) or (part is not shape and len(part) > _MOST_FIELDS):
                return {key: exact(inner, "JSON") for key, inner in value.items()}
            if id(part) not in names:
                names[id(part)] = dict(zip(part, column_names(part), strict=True))
            return {names[id(part)][key]: exact(inner, part[key]) for key, inner in value.items()}
        if isinstance(value, list):
            return [exact(item, part[0] if isinstance(part, list) else "JSON") for item in value]
        if isinstance(value, int) and abs(value) >= (2**53 if part == "DOUBLE" else 2**63):
            return str(value)
        return value

    copy = engine.scratch_file()
    with copy.open("w", encoding="utf-8") as out:
        for (text,) in engine.stream(f"SELECT json FROM {objects_in([file])}"):
            record = json.loads(text, parse_float=_float_or_text, parse_int=_integer_or_text)
            out.write(json.dumps(exact(record, shape)) + "\n")
    return file.copied_to(copy)


def _float_or_text(text: str) -> float | str:
    number, written = float(text), Decimal(text)
    digits = len(written.as_tuple().digits)
    return number if written in (Decimal(repr(number)), Decimal(f"{number:.{digits - 1}e}")) else text


def _integer_or_text(text: str) -> int | str:
    return int(text) if len(text) <= 20 else text


def _syntax_error(file: SourceFile) -> DataError | None:
    """The line and the cause. DuckDB gives a record's number, and often the wrong one."""

    def error(reason: str, line: int) -> DataError:
        return DataError(
            f"this is not valid JSON: {reason}",
            where=f"{file.name}:{line}",
            hint="Correct that line. If it is the last, the file may be cut off.",
        )

    try:
        with open_text(file.path) as text:
            first = next((line for line in text if line.strip()), "")
            text.seek(0)
            is_lines = re.fullmatch(r"\s*\{.*\S.*\s*", first)
            for number, part in enumerate(text if is_lines else [text.read(8 * MAX_ROW_BYTES)]):
                try:
                    if part.strip():
                        json.loads(part.rstrip())
                except json.JSONDecodeError as fault:
                    return error(
                        f"{fault.msg.removesuffix(' at')} at column {fault.colno}", number + fault.lineno
                    )
    except RecursionError:
        return _too_deep(file.name)
    return None
