"""Dataplex's DataProfileResult, in protobuf's JSON: 64-bit integers are strings."""

import json
from typing import Any

from ...sql.types import Type
from ..measured import INFINITIES
from ..result import ColumnProfile, Profile
from . import json_number

_BIGQUERY_TYPES = {
    **dict.fromkeys(("tinyint", "smallint", "integer", "bigint"), "INTEGER"),
    **dict.fromkeys(("real", "double"), "FLOAT"),
    **dict.fromkeys(("row", "map", "array"), "RECORD"),
    "varchar": "STRING",
    "varbinary": "BYTES",
    "timestamptz": "TIMESTAMP",
}


def dataplex_result(profile: Profile) -> dict[str, Any]:
    result: dict[str, Any] = {
        "rowCount": str(profile.rows),
        "profile": {"fields": [field_result(column, profile.rows) for column in profile.columns]},
        "scannedData": {},
    }
    if profile.export:
        result["postScanActionsResult"] = {"bigqueryExportResult": profile.export._asdict()}
    return result


def field_result(column: ColumnProfile, rows: int) -> dict[str, Any]:
    """To Dataplex only null is missing: empty text and NaN are values."""
    figures, special = column.figures, column.special
    info: dict[str, Any] = {}
    if "missingValuesCount" in figures:
        info["nullRatio"] = special.get("null", 0) / max(1, rows)
    if "distinctValuesCount" in figures:
        distinct = figures["distinctValuesCount"] + ("empty" in special) + ("NaN" in special)
        info["distinctRatio"] = distinct / max(1, rows)
    if column.top_values is not None:
        info["topNValues"] = [
            {"value": value_text(value), "count": str(count), "ratio": count / rows}
            for value, count in column.top_values
        ]
    if column.kind == "string":
        key, details = "stringProfile", _lengths(column, rows)
    elif column.type.is_integer:
        key, details = "integerProfile", _integers(column)
    else:
        key, details = "doubleProfile", _doubles(column) if column.kind == "number" else {}
    if details := {name: json_number(figure) for name, figure in details.items() if figure is not None}:
        info[key] = details
    is_repeated = column.type.name in ("array", "map")
    item = column.type.children[0] if column.type.name == "array" else column.type
    mode = "REPEATED" if is_repeated else "NULLABLE"
    return {"name": column.name, "type": _type_name(item), "mode": mode, "profile": info}


def value_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _type_name(type_: Type) -> str:
    if type_.name == "decimal":
        return "NUMERIC" if type_.scale <= 9 and type_.precision - type_.scale <= 29 else "BIGNUMERIC"
    return _BIGQUERY_TYPES.get(type_.name, type_.name.upper())


def _lengths(column: ColumnProfile, rows: int) -> dict[str, Any]:
    low, high, mean = (column.figures.get(key) for key in ("min", "max", "mean"))
    if empty := column.special.get("empty", 0):
        texts = rows - column.special.get("null", 0)
        low = 0 if "MIN" in column.statistics else None
        high = high or 0 if "MAX" in column.statistics else None
        mean = (mean or 0) * (texts - empty) / texts if "MEAN" in column.statistics else None
    return {"minLength": _int64(low), "maxLength": _int64(high), "averageLength": mean}


def _integers(column: ColumnProfile) -> dict[str, Any]:
    figures, quartiles = column.figures, column.whole_quartiles
    return {
        "average": figures.get("mean"),
        "standardDeviation": figures.get("standardDeviation"),
        "min": _int64(figures.get("min")),
        "quartiles": quartiles and list(map(str, quartiles)),
        "max": _int64(figures.get("max")),
    }


def _doubles(column: ColumnProfile) -> dict[str, Any]:
    figures = column.figures_with(("NaN", *INFINITIES))
    quartiles = [figures.get(key) for key in ("percentile25", "median", "percentile75")]
    return {
        "average": figures.get("mean"),
        "standardDeviation": figures.get("standardDeviation"),
        "min": figures.get("min"),
        "quartiles": None if None in quartiles else quartiles,
        "max": figures.get("max"),
    }


def _int64(number: int | None) -> str | None:
    return None if number is None else str(number)
