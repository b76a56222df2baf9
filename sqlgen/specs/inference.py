"""A column spec that fits every row of a source."""

import json
import logging
import re
import unicodedata
from dataclasses import replace

from ..engines.duckdb import DuckDB
from ..io.atomic import Location
from ..io.candidates import candidates, looks_like_date, looks_numeric
from ..io.conversions import is_iso
from ..io.dataset import Dataset
from ..io.inference import infer
from ..io.options import ReadOptions
from ..io.reader import read_unconverted
from ..io.text_types import TextType
from ..names import claim_name
from ..sql.athena_rules import name_problem
from ..sql.expression import Expr, sql
from ..sql.macros import Verbatim, builtin_library
from ..sql.relation import Relation
from ..sql.types import BIGINT, BOOLEAN, DOUBLE, INTEGER, VARCHAR, Type
from .checks import find_misfits
from .compiler import Cleaning
from .model import TYPES, ColumnSpec
from .pooled_checks import count_if_few, find_pooled_misfits

log = logging.getLogger("sqlgen")

_SAMPLE_ROWS = 200
_NEARLY_ALL = 0.9
_YES_NO = "(?i:yes|no|y|n|true|false)"
_CURRENCY = r"\h*\p{Sc}\h*"
_YEAR_FIRST = re.compile(r"%Y([-/])%m\1%d(?:[ T]%H:%M(?::%S(?:\.%f)?)?(?:Z|%z| UTC)?)?")
_UNSETTLED = {
    "date_order": 'dates, but day and month could be either way round: set type: date and a format, such as "%d/%m/%Y"',
    "decimal": 'numbers, but the decimal mark is not clear: set type: double and decimal: "." or ","',
}
_ADVICE = {
    r"[-+]?[0-9][0-9.,]*\s?%": "percentages: to drop the %, set type: double and clean_actions: [keep_only_numbers]",
    r"[0-3]?\d([-/.])[0-3]?\d\1\d\d( .*)?": (
        'dates with a year of two digits: set a type and a format, such as "%m/%d/%y", in which 68 is 2068'
    ),
}


def infer_spec(engine: DuckDB, source: Location, options: ReadOptions) -> str:
    """The YAML of a spec under which no cell falls to a default."""
    data, found = read_unconverted(engine, [source], options, quiet=True)
    rows = data.relation
    columns = {name: _column(name, type_, found.get(name)) for name, type_ in rows.schema.items()}
    sure = {name for name, text_type in found.items() if _needs_no_settings(text_type)}

    untyped = {name: _without_na(rows[name]) for name in found if found[name] == TextType()}
    samples = _samples(engine, rows, untyped) if untyped else {}
    notes = {}
    if hopeful := [name for name, sample in samples.items() if _is_mostly_typed(sample)]:
        selected = rows.select({name: rows[name] for name in hopeful})
        texts = Dataset(f"({selected.sql_for(engine)})", selected.schema).load(engine).relation
        laxer, needs, values = _read_laxly(engine, texts, hopeful, options)
        found |= laxer
        columns |= {name: _column(name, VARCHAR, laxer[name], needs[name]) for name in hopeful}
        unread = {name: values[name] for name in hopeful if laxer[name] == TextType()}
        notes = _near_misses(engine, texts, unread, needs, options) if unread else {}
    if data.choices["format"] == "CSV":  # a workbook's own numbers have a point, whatever its text has
        settled = _settled_by_others(engine, rows, found, options)
        found |= settled
        columns |= {name: _column(name, VARCHAR, text_type) for name, text_type in settled.items()}
    doubtful = [column for name, column in columns.items() if name not in sure and column.type != VARCHAR]
    columns |= {name: _column(name, VARCHAR, None) for name in _not_converting(engine, rows, doubtful)}

    taken = {name.lower() for name in columns}
    for name in filter(name_problem, columns):
        plain = re.sub(r"\W+", "_", name).strip("_").encode()[:240].decode(errors="ignore")
        columns[name] = replace(columns[name], name=claim_name(plain or "column", taken))
    for name in (name for name in columns if columns[name].type == VARCHAR and name not in notes):
        if note := _advice(rows.schema[name], found.get(name, TextType()), samples.get(name, [])):
            notes[name] = note
    for name, note in notes.items():
        log.info("%r stays text: %s", name, note)
    return "\n".join(_yaml(column, notes.get(name)) for name, column in columns.items())


def _needs_no_settings(found: TextType) -> bool:
    """Whether a spec's plain conversion takes every text of this type."""
    return found.type != VARCHAR and (found == TextType(found.type) or is_iso(found))


def _not_converting(engine: DuckDB, rows: Relation, columns: list[ColumnSpec]) -> list[str]:
    if not columns:
        return []
    cleaning = Cleaning(rows, columns, builtin_library())
    is_small = count_if_few(engine, rows) is not None
    misfits = find_pooled_misfits(engine, [cleaning])[0] if is_small else find_misfits(engine, cleaning)[1]
    return [found.column.source for found in misfits]


def _without_na(cell: Expr) -> Expr:
    return sql("nullif(x, '')", x=builtin_library().call("remove_na", cell))


def _samples(engine: DuckDB, rows: Relation, cells: dict[str, Expr]) -> dict[str, list[str]]:
    """The values in the first rows."""
    sample = engine.query(f"{rows.select(cells).sql_for(engine, ordered=False)} LIMIT {_SAMPLE_ROWS}").rows
    return {name: [row[index].strip() for row in sample if row[index]] for index, name in enumerate(cells)}


def _is_mostly_typed(values: list[str]) -> bool:
    """Whether a text column is worth another pass, which one that starts with plain words is not."""

    def looks_typed(value: str) -> bool:
        bare = "".join(c for c in value[:100] if unicodedata.category(c) not in ("Sc", "Zs"))
        return not bare or looks_numeric(bare) or looks_like_date(value) or bool(re.fullmatch(_YES_NO, value))

    return sum(map(looks_typed, values)) >= _NEARLY_ALL * len(values)


def _settled_by_others(
    engine: DuckDB, rows: Relation, found: dict[str, TextType], options: ReadOptions
) -> dict[str, TextType]:
    """Columns like `1,200`, once amounts like `$1,200.50` have shown the decimal mark."""
    marks = {text_type.decimal for text_type in found.values() if text_type.type == DOUBLE}
    unsettled = {name: rows[name] for name, text_type in found.items() if text_type.unsettled == "decimal"}
    if len(marks) != 1 or not unsettled:
        return {}
    again = infer(engine, rows.select(unsettled), replace(options, decimal=marks.pop()), quiet=True)
    return {name: text_type for name, text_type in again.items() if text_type.type != VARCHAR}


def _advice(stored: Type, found: TextType, sample: list[str]) -> str | None:
    """For a column that stays text, where a person would have expected another type."""
    if found.unsettled:
        return _UNSETTLED[found.unsettled]
    if stored.children:
        return f"a spec has no {stored.name} type, so this is JSON text"
    fitting = (advice for shape, advice in _ADVICE.items() if all(map(re.compile(shape).fullmatch, sample)))
    return next(fitting, None) if sample else None


def _read_laxly(
    engine: DuckDB, rows: Relation, names: list[str], options: ReadOptions
) -> tuple[dict[str, TextType], dict[str, list[str]], dict[str, Expr]]:
    """Text columns once more, without N/A and currency signs: their types, the actions needed, the cells."""
    values = {name: _without_na(rows[name]) for name in names}
    tests = {  # without DISTINCT, which takes seconds on hundreds of columns
        "remove_na": "bool_or(raw <> '' AND x IS NULL)",
        "read_amount": r"min(regexp_extract(x, '\p{Sc}')) = max(regexp_extract(x, '\p{Sc}'))",
        "yes_no": rf"bool_and(regexp_like(x, '\A *{_YES_NO} *\z'))"
        " AND min(parse_boolean(x)) < max(parse_boolean(x))",
    }
    asked = {
        (name, key): sql(test, x=values[name], raw=rows[name])
        for name in names
        for key, test in tests.items()
    }
    totals = rows.group_by({}, {f"n{index}": value for index, value in enumerate(asked.values())})
    answers = dict(zip(asked, engine.query(totals.sql_for(engine)).rows[0], strict=True))

    needs = {name: [key for key in ("remove_na", "read_amount") if answers[name, key]] for name in names}
    for name in (name for name in names if "read_amount" in needs[name]):
        values[name] = sql("regexp_replace(x, sign)", x=values[name], sign=_CURRENCY)
    changed = {name: values[name] for name in names if needs[name]}
    found = dict.fromkeys(names, TextType()) | (
        infer(engine, rows.select(changed), options, quiet=True) if changed else {}
    )
    return found | {name: TextType(BOOLEAN) for name in names if answers[name, "yes_no"]}, needs, values


def _near_misses(
    engine: DuckDB, rows: Relation, cells: dict[str, Expr], needs: dict[str, list[str]], options: ReadOptions
) -> dict[str, str]:
    """For text columns in which nine cells in ten have one type, the settings that would give it."""
    proposed = []
    for name, values in _samples(engine, rows, cells).items():
        for alike in (list(filter(test, values)) for test in (looks_like_date, looks_numeric)):
            readings = {types[0] for types in candidates(alike, options) if types} if alike else set()
            if len(readings) == 1 and len(alike) >= _NEARLY_ALL * len(values):
                proposed.append(_column(name, VARCHAR, readings.pop(), needs[name]))
                break
    count, misfits = find_misfits(engine, Cleaning(rows, proposed, builtin_library()))
    return {
        found.column.source: f"all but {found.count:,} of its cells fit {{{', '.join(_settings(found.column))}}}"
        for found in misfits
        if count - found.count >= _NEARLY_ALL * count
    }


def _column(name: str, stored: Type, found: TextType | None, actions: list[str] | None = None) -> ColumnSpec:
    if found is None or found.type == VARCHAR:
        widened = INTEGER if stored.is_integer and stored != BIGINT else DOUBLE if stored.is_float else stored
        return ColumnSpec(
            name, name, widened if widened in TYPES.values() or stored.name == "decimal" else VARCHAR
        )
    actions = list(actions or ())
    is_plain = found.negative == "-1" and found.thousands in (None, ".", ",")
    if found.type.is_number and not is_plain and "read_amount" not in actions:
        actions.append("read_amount")
    formats = () if all(map(_YEAR_FIRST.fullmatch, found.formats)) else found.formats
    decimal = found.decimal if found.decimal == "," or found.thousands == "," else None
    return ColumnSpec(
        name, name, found.type, actions=tuple(map(Verbatim, actions)), formats=formats, decimal=decimal
    )


def _yaml(column: ColumnSpec, note: str | None) -> str:
    first, *rest = _settings(column)
    return (
        "\n  ".join([f"{yaml_text(column.source)}:", first + (f"  # {note}" if note else ""), *rest]) + "\n"
    )


def _settings(column: ColumnSpec) -> list[str]:
    lines = [f"type: {column.type_name}"]
    if column.name != column.source:
        lines.append(f"rename: {yaml_text(column.name)}")
    if column.formats:
        lines.append(f"format: {json.dumps(column.formats if column.formats[1:] else column.formats[0])}")
    if column.decimal:
        lines.append(f'decimal: "{column.decimal}"')
    if column.actions:
        lines.append(f"clean_actions: [{', '.join(map(str, column.actions))}]")
    return lines


def yaml_text(text: str) -> str:
    """Quoted unless every YAML reader takes it for this text."""
    is_word = re.fullmatch(r"(?i)y|n|yes|no|on|off|true|false|null", text)
    if re.fullmatch(r"[A-Za-z_][\w./-]*", text) and not is_word:
        return text
    escaped = "".join(
        c if c.isprintable() and c != "\\" else c.encode("unicode_escape").decode() for c in text
    )
    return '"' + escaped.replace('"', '\\"') + '"'
