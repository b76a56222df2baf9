"""CAST and TRY_CAST. The engines take different text, so text is checked against a pattern first."""

from ..errors import SpecError
from .quoting import REFUSED
from .terms import Term, cast_plainly, coerce, constant, spell
from .types import BOOLEAN, DATE, DOUBLE, TIMESTAMP, UNKNOWN, VARCHAR, Type, decimal

_BLANK = r"[\t-\r ]*"
_UNSIGNED = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
_YEAR = "(?:[1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])"  # DuckDB prints the year 0 as 0001 (BC)
_DAY = _YEAR + "-[0-9]{1,2}-[0-9]{1,2}"
_TIME = r"(?: (?:[01]?[0-9]|2[0-3]):[0-5]?[0-9](?::[0-5]?[0-9](?:\.[0-9]{1,12})?)?)?"
_TAKEN_BY_BOTH = {
    "integer": r"[+-]?[0-9]+",
    "float": rf"{_BLANK}[+-]?(?:{_UNSIGNED}(?:[eE][+-]?[0-9]+)?|Infinity|NaN){_BLANK}",
    "decimal": rf"[+-]?{_UNSIGNED}",
    "boolean": r"[tT](?:[rR][uU][eE])?|[fF](?:[aA][lL][sS][eE])?|[01]",
    "date": f"{_BLANK}{_DAY}{_BLANK}",
    "timestamp": _DAY + _TIME,
}


def cast(term: Term, target: Type, *, lenient: bool = False) -> Term:
    source, keyword = term.type, "TRY_CAST" if lenient else "CAST"
    if source == target:
        return term
    if source == UNKNOWN:
        return coerce(term, target)
    if target == VARCHAR:
        return _to_varchar(term)
    if source == VARCHAR:
        return _from_varchar(term, target, lenient)
    if source.is_float and target.is_integer:  # DuckDB would round halves to even
        return cast_plainly(spell(source, "round({0})", None, term), target, keyword)
    if source.is_float and target.name == "decimal":
        # Athena rounds the shortest digits that print the double; DuckDB rounds the double itself.
        printed = spell(VARCHAR, "{0}", "CAST({0} AS VARCHAR)", coerce(term, DOUBLE))
        return cast_plainly(printed, target, keyword)
    if source.name == "decimal" and target == DOUBLE and source.precision > 15:
        return cast_plainly(cast_plainly(term, VARCHAR), target)  # from text, both find the nearest double
    if source.is_number and target.is_number and term.is_constant and target == DOUBLE:
        return coerce(term, target)
    if _agree(source, target):
        return cast_plainly(term, target, keyword)
    raise _refused(source, target)


def _agree(source: Type, target: Type) -> bool:
    if source in (target, UNKNOWN) or (source.is_temporal and target.is_temporal):
        return True
    if source.children and source.name == target.name and source.field_names == target.field_names:
        pairs = list(zip(source.children, target.children, strict=True))
        return all(_agree(a, b) and (b.is_float or not a.is_float) for a, b in pairs)
    return all(type_.is_number or type_ == BOOLEAN for type_ in (source, target))


def _refused(source: Type, target: Type) -> SpecError:
    hint = (
        "Use to_text(x), which prints alike on both."
        if target == VARCHAR and source.name != "varbinary"
        else ""
    )
    return SpecError(
        f"a cast from {source} to {target} does not give the same on Athena and in DuckDB", hint=hint
    )


def _to_varchar(term: Term) -> Term:
    source = term.type
    if source == TIMESTAMP:
        return spell(VARCHAR, "CAST({0} AS VARCHAR)", "strftime({0}, '%Y-%m-%d %H:%M:%S.%g')", term)
    if source.name == "decimal" and source.precision == source.scale:  # DuckDB would print .5
        return cast_plainly(coerce(term, decimal(min(38, source.scale + 1), source.scale)), VARCHAR)
    if source.is_integer or source.name == "decimal" or source in (BOOLEAN, DATE):
        return cast_plainly(term, VARCHAR)
    raise _refused(source, VARCHAR)


def _from_varchar(term: Term, target: Type, lenient: bool) -> Term:
    kind = "integer" if target.is_integer else "float" if target.is_float else target.name
    if kind not in _TAKEN_BY_BOTH:
        raise _refused(VARCHAR, target)
    # `fail` cannot stand inside TRY, so a strict cast fails by being given text that no engine takes.
    rest = "END" if lenient else f"ELSE '{REFUSED}' || {{0:p}} END"
    checked = spell(
        VARCHAR,
        "CASE WHEN regexp_like({0}, {1}) THEN {0} " + rest,
        "CASE WHEN regexp_matches({0}, {1}) THEN {0} " + rest,
        term,
        constant(rf"\A(?:{_TAKEN_BY_BOTH[kind]})\z"),
    )
    converted = cast_plainly(checked, target, "TRY_CAST" if lenient else "CAST")
    return to_milliseconds(converted) if target == TIMESTAMP else converted


def to_milliseconds(timestamp: Term) -> Term:
    """Round half up, as a cast to Athena's timestamp does."""
    rounded = "date_trunc('millisecond', {0:p} + INTERVAL 500 MICROSECOND)"
    return spell(TIMESTAMP, "{0:p}", rounded, timestamp)
