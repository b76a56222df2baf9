"""Mathematical functions."""

from .. import operators
from ..terms import Term, cast_plainly, coerce, constant, spell
from ..types import BOOLEAN, DOUBLE, decimal
from .registry import Call, define, rule

for name in ("sqrt", "cbrt", "exp", "ln", "log2", "log10", "sin", "cos", "tan", "atan", "degrees", "radians"):
    define(name, "double", DOUBLE)
define("power pow", "double, double", DOUBLE)
define("atan2", "double, double", DOUBLE)
define("log", "double, double", DOUBLE, "(ln({1}) / ln({0}))")
define("pi", "", DOUBLE)
define("e", "", DOUBLE, "exp(1e0)")
define("nan", "", DOUBLE, "CAST('NaN' AS DOUBLE)")
define("infinity", "", DOUBLE, "CAST('Infinity' AS DOUBLE)")
define("is_nan", "double", BOOLEAN, "isnan")
define("is_finite", "double", BOOLEAN, "isfinite")
define("is_infinite", "double", BOOLEAN, "isinf")
define("abs", "number", None)


@rule("mod", "number, number")
def mod(call: Call) -> Term:
    return operators.arithmetic(call.args[0], "%", call.args[1])


@rule("random rand", "")
def random(call: Call) -> Term:
    call.translation.is_volatile = True
    return spell(DOUBLE, "random()", None)


@rule("sign", "number")
def sign(call: Call) -> Term:
    number = call.args[0]
    if number.type.is_float:
        local = f"CASE WHEN isnan({{0}}) THEN {{0}} ELSE CAST(sign({{0}}) AS {number.type.sql('duckdb')}) END"
        return spell(number.type, "sign({0})", local, number)
    type_ = number.type if number.type.is_integer else decimal(1, 0)
    return spell(type_, "sign({0})", f"CAST(sign({{0}}) AS {type_.sql('duckdb')})", number)


@rule("floor ceil ceiling truncate round", "number")
def to_whole(call: Call) -> Term:
    number = call.args[0]
    if number.type.is_integer:
        return number
    whole = spell(
        number.type, f"{call.name}({{0}})", f"{call.name.replace('truncate', 'trunc')}({{0}})", number
    )
    if number.type.is_float:
        return whole
    digits = number.type.precision - number.type.scale + (call.name != "truncate" and number.type.scale > 0)
    return cast_plainly(whole, decimal(max(1, digits), 0))


@rule("round", "number, int")
def round_to(call: Call) -> Term:
    """Halves go away from zero. A double is scaled first, so 2.675 gives 2.68."""
    number, places = call.args
    if number.type.is_float:
        known = places.is_constant and places.value is not None and abs(places.value) < 300
        scale = constant(10.0 ** abs(places.value)) if known else call.expand("power(10, p)", p=places)
        up, down = "/*" if known and places.value < 0 else "*/"
        scaled = f"{{0:p}} {up} {{1}}"
        rest = "ELSE" if known else "WHEN {1:p} IS NOT NULL THEN"
        formula = f"CASE WHEN abs({scaled}) < 4e15 THEN round({scaled}) {down} {{1}} {rest} {{0}} END"
        rounded = spell(DOUBLE, formula, None, coerce(number, DOUBLE), scale)
        return rounded if number.type == DOUBLE else cast_plainly(rounded, number.type)
    call.constant(1, "number of places")
    type_ = number.type
    if not type_.is_integer:
        type_ = decimal(min(38, type_.precision + 1), type_.scale)
    return cast_plainly(spell(type_, "round({0}, {1})", None, coerce(number, type_), places), type_)
