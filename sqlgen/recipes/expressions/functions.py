"""The functions that an expression may call: DataBrew's tests, and Spark's commonest."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...errors import SpecError, suggest
from ...sql.expression import Expr, Literal, sql
from ...sql.functions.dates import from_mysql
from ...sql.types import DATE, DOUBLE, INTEGER, TIMESTAMP, VARCHAR, Type
from .. import arithmetic
from ..date_formats import format_date, from_epoch, split_java_format
from ..step import Step
from ..texts import CAPITAL_WORDS
from ..time_zones import from_utc, read_zone, to_utc
from ..values import in_common_type, is_missing, type_named
from . import operators
from .operators import constant_text

_KINDS = {"text": VARCHAR, "int": INTEGER, "double": DOUBLE, "date": DATE, "timestamp": TIMESTAMP}


class Function(NamedTuple):
    kinds: list[str]  # what each argument is converted to; a last `...` repeats the one before
    build: Callable[..., Expr]  # takes the step and the arguments

    def kinds_for(self, count: int) -> list[str] | None:
        if self.kinds[-1:] == ["..."] and count >= len(self.kinds) - 1:
            return (self.kinds[:-1] + self.kinds[-2:-1] * count)[:count]
        return self.kinds if count == len(self.kinds) else None


FUNCTIONS: dict[str, list[Function]] = {}


def call(step: Step, name: str, args: Sequence[Expr]) -> Expr:
    if name not in FUNCTIONS:
        raise SpecError(
            f"the function {name}() is not supported", hint=suggest(name, sorted(FUNCTIONS), "functions", 200)
        )
    for function in FUNCTIONS[name]:
        if (kinds := function.kinds_for(len(args))) is not None:
            return function.build(step, *(_as_kind(step, *pair) for pair in zip(args, kinds, strict=True)))
    forms = " or ".join(f"{name}({', '.join(function.kinds)})" for function in FUNCTIONS[name])
    raise SpecError(f"{name}() does not take {len(args)} arguments", hint=f"It is called as {forms}.")


def _as_kind(step: Step, value: Expr, kind: str) -> Expr:
    if kind == "number":
        return arithmetic.widened(value)
    return step.convert(value, _KINDS[kind]) if kind in _KINDS else value


def _define(names: str, kinds: str, build: str | Callable[..., Expr]) -> None:
    """`build` is a function, or portable SQL over the arguments x, y and z."""

    def fill(_step: Step, *args: Expr) -> Expr:
        return sql(str(build), **dict(zip("xyz", args, strict=False)))

    for name in names.split():
        FUNCTIONS.setdefault(name, []).append(
            Function(kinds.split(), fill if isinstance(build, str) else build)
        )


def _is_valid(step: Step, value: Expr, name: Expr) -> Expr:
    wanted = constant_text(name, "the type of isValid").lower()
    if wanted in ("array", "map", "struct") or value.type.children:
        return sql("x IS NOT NULL AND fits", x=value, fits=value.type.name == wanted.replace("struct", "row"))
    return sql("NOT (a OR b)", a=is_missing(value), b=step.is_invalid(value, type_named(wanted)))


# DataBrew's tests
_define("contains", "text text", "strpos(x, y) > 0")
_define("startswith", "text text", "starts_with(x, y)")
_define("endswith", "text text", "ends_with(x, y)")
_define("matches regexp_like", "text pattern", "regexp_like(x, y)")
_define("isbetween", "any any any", operators.between)
_define("ismissing", "any", lambda _, x: is_missing(x))
_define("isvalid", "any type", _is_valid)


def _extreme(place: int) -> Callable[..., Expr]:
    """Spark skips nulls."""
    template = "element_at(array_sort(filter(ARRAY[items], item -> item IS NOT NULL)), place)"
    return lambda step, *args: sql(template, items=operators.comparable(step, args), place=place)


# Choosing
_define("if", "any any any", lambda _, test, yes, no: operators.choose([(test, yes)], no))
_define("coalesce", "any ...", lambda _, *args: sql("coalesce(items)", items=in_common_type(*args)))
_define("nvl ifnull", "any any", lambda step, *args: call(step, "coalesce", args))
_define("nvl2", "any any any", lambda _, x, y, z: operators.choose([(sql("x IS NOT NULL", x=x), y)], z))
_define(
    "nullif",
    "any any",
    lambda step, x, y: sql("IF(same, NULL, x)", same=operators.compare(step, x, "=", y), x=x),
)
_define("isnull", "any", "x IS NULL")
_define("isnotnull", "any", "x IS NOT NULL")
_define("isnan", "double", "coalesce(is_nan(x), FALSE)")
_define("greatest", "any ...", _extreme(-1))
_define("least", "any ...", _extreme(1))


# Numbers
_define("abs", "any", lambda _, x: sql("abs(x)", x=arithmetic.negatable(x)))
_define("round", "number", "round(x)")
_define("round", "number int", "try(round(x, y))")
_define("floor", "number", "_cast(floor(x), 'bigint')")
_define("ceil ceiling", "number", "_cast(ceil(x), 'bigint')")
_define("sign signum", "double", "sign(x)")
_define("pow power", "double double", "power(x, y)")
_define("mod", "any any", lambda _, x, y: arithmetic.remainder(x, y))
_define("ln log", "double", "ln(IF(x > 0, x))")
_define("log", "double double", "ln(IF(y > 0, y)) / ln(IF(x > 0, x))")
_define("pi", "", "pi()")
_define("atan2", "double double", "atan2(x, y)")
for _name in ("log10", "log2"):
    _define(_name, "double", f"{_name}(IF(x > 0, x))")
for _name in ("sqrt", "cbrt", "exp", "atan", "degrees", "radians"):
    _define(_name, "double", f"{_name}(x)")
for _name in ("sin", "cos", "tan"):
    _define(_name, "double", f"{_name}(IF(is_finite(x), x))")


def _extract(_step: Step, text: Expr, pattern: Expr, group: Expr | None = None) -> Expr:
    """Spark gives the first group, and empty text without a match."""
    template = "IF(x IS NOT NULL, coalesce(regexp_extract(x, shape, n), ''))"
    return sql(template, x=text, shape=pattern, n=group or 1)


def _substring(_step: Step, text: Expr, start: Expr, size: Expr | None = None) -> Expr:
    """Spark takes a start of 0 as 1, and counts the size from a start that lies before the text."""
    if isinstance(start, Literal) and (start.value or 0) > 0:
        return sql("substr(x, a, n)" if size else "substr(x, a)", x=text, a=start, n=size)
    first = sql("IF(a < 0, length(x) + a + 1, greatest(a, 1))", x=text, a=start)
    template = "substr(x, greatest(a, 1), n + least(a - 1, 0))" if size else "substr(x, greatest(a, 1))"
    return sql(template, x=text, a=first, n=size)


def _pad(side: str) -> str:
    return f"IF(z = '', substr(x, 1, y), {side}(x, greatest(IF(y <= 100000, y), 0), nullif(z, '')))"


# Text
_define("lower lcase", "text", "lower(x)")
_define("upper ucase", "text", "upper(x)")
_define("initcap", "text", CAPITAL_WORDS)
_define("length len char_length", "text", "CAST(length(x) AS integer)")
for _name in ("trim", "ltrim", "rtrim"):
    _define(_name, "text", f"{_name}(x, ' ')")
for _name in ("lpad", "rpad"):
    _define(_name, "text int text", _pad(_name))
_define("concat", "text ...", lambda _, *parts: sql("concat(parts)", parts=parts))
_define("concat_ws", "text text ...", lambda _, *parts: sql("concat_ws(parts)", parts=parts))
_define("substr substring", "text int", _substring)
_define("substr substring", "text int int", _substring)
_define("left", "text int", "substr(x, 1, y)")
_define("right", "text int", "substr(x, greatest(length(x) - y, 0) + 1)")
_define("replace", "text text", "replace(x, y)")
_define("replace", "text text text", "replace(x, y, z)")
_define("translate", "text text text", "translate(x, y, z)")
_define("reverse", "text", "reverse(x)")
_define("instr", "text text", "CAST(strpos(x, y) AS integer)")
_define("locate", "text text", "CAST(strpos(y, x) AS integer)")
_define("regexp_replace", "text pattern text", "regexp_replace(x, y, z)")
_define("regexp_extract", "text pattern", _extract)
_define("regexp_extract", "text pattern int", _extract)
_define("split", "text pattern", "regexp_split(x, y)")
_define("md5", "text", "lower(to_hex(md5(to_utf8(x))))")

# Arrays and maps
_define("size cardinality", "array", "CAST(coalesce(cardinality(x), -1) AS integer)")
_define("element_at", "array any", "element_at(x, y)")
_define("array_contains", "array any", "contains(x, y)")
_define("array_join", "array text", "array_join(transform(x, item -> to_text(item)), y)")
_define("array", "any ...", lambda _, *items: sql("ARRAY[items]", items=in_common_type(*items)))


def _format(_step: Step, moment: Expr, format_: Expr | None = None) -> Expr:
    text = constant_text(format_, "a date format") if format_ else "yyyy-MM-dd HH:mm:ss"
    return format_date(moment, split_java_format(text))


def _parser(target: Type) -> Callable[..., Expr]:
    def parse(_step: Step, value: Expr, format_: Expr) -> Expr:
        codes = "".join(piece.code for piece in split_java_format(constant_text(format_, "a date format")))
        return sql(f"parse_{target}(x, codes)", x=value, codes=from_mysql(codes))

    return parse


def _seconds(moment: Expr) -> Expr:
    return sql("CAST(floor(to_unixtime(x)) AS bigint)", x=moment)


def _between_zones(move: Callable[[Expr, str | int], Expr]) -> Callable[..., Expr]:
    return lambda _, moment, zone: move(moment, read_zone(constant_text(zone, "a time zone")))


# Dates
for _name in ("year", "quarter", "month", "day", "hour", "minute", "second"):
    _define(_name, "timestamp", f"CAST({_name}(x) AS integer)")
_define("dayofmonth", "timestamp", "CAST(day(x) AS integer)")
_define("dayofweek", "timestamp", "CAST(day_of_week(x) % 7 + 1 AS integer)")
_define("dayofyear", "timestamp", "CAST(day_of_year(x) AS integer)")
_define("weekofyear", "timestamp", "CAST(week(x) AS integer)")
_define("current_date", "", "current_date")
_define("current_timestamp now", "", "now()")
_define("last_day", "date", "last_day_of_month(x)")
_define("datediff", "date date", "CAST(date_diff('day', y, x) AS integer)")
_define("timestampdiff", "unit timestamp timestamp", "date_diff(x, y, z)")
_define("date_trunc", "text timestamp", "date_trunc(x, y)")
_define("date_add", "date int", lambda _, day, n: operators.shift(day, "day", n))
_define("date_sub", "date int", lambda _, day, n: operators.shift(day, "day", operators.negate(n)))
_define("add_months", "date int", lambda _, day, n: operators.shift(day, "month", n))
_define("date_format", "timestamp format", _format)
_define("to_date date", "date", "x")
_define("to_date", "any format", _parser(DATE))
_define("to_timestamp timestamp", "any", lambda step, x: cast(step, x, TIMESTAMP))
_define("to_timestamp", "any format", _parser(TIMESTAMP))
_define("unix_timestamp", "timestamp", lambda _, x: _seconds(x))
_define("unix_timestamp", "any format", lambda *args: _seconds(_parser(TIMESTAMP)(*args)))
_define("from_unixtime", "double", lambda step, x: _format(step, from_epoch(x)))
_define("from_unixtime", "double format", lambda step, x, y: _format(step, from_epoch(x), y))
_define("from_utc_timestamp", "timestamp zone", _between_zones(from_utc))
_define("to_utc_timestamp", "timestamp zone", _between_zones(to_utc))


def cast(step: Step, value: Expr, target: Type) -> Expr:
    """A number is a timestamp's seconds since 1970."""
    return from_epoch(value) if value.type.is_number and target == TIMESTAMP else step.convert(value, target)


for _name in ("string", "int", "bigint", "float", "double", "boolean"):
    _define(_name, "any", lambda step, x, name=_name: step.convert(x, type_named(name)))
