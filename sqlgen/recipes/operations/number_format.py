"""Writing numbers as text."""

from dataclasses import replace

from ...errors import SpecError
from ...sql.expression import Expr, sql
from ...sql.relation import Relation
from ...sql.types import DOUBLE
from ..definition import Category
from ..parameters import COLUMN, LEFTOVER, TEXT, Parameter, one_of, whole_number
from ..step import Step
from ..values import as_number, as_text, convert

operation = Category("column_formatting")

_UNITS = {"THOUSAND": (1e3, "K"), "MILLION": (1e6, "M"), "BILLION": (1e9, "B"), "TRILLION": (1e12, "T")}


def _or_null(parameter: Parameter) -> Parameter:
    """DataBrew writes null for a setting that is off."""
    return replace(
        parameter,
        read=lambda text, rows: None if text == "null" else parameter.read(text, rows),
        required=False,
    )


def _read_separator(text: str, _: Relation) -> str:
    if text not in (",", ".", " ", "'", "\\"):
        raise SpecError(f"{text!r} is not allowed", hint="It is a comma, a full stop, a space, ' or \\.")
    return text


@operation.using("conversion")(
    "NUMBER_FORMAT",
    "Rewrites numbers as text. Halves round away from zero; without `decimalPlaces` no digit is dropped. "
    "`numericAbbreviatedUnit` divides the number, and `numericUnitAbbreviation` (by default K, M, B or T) "
    "follows it with no space. Text that is not a number becomes null.",
    sourceColumn=COLUMN,
    decimalPlaces=_or_null(whole_number(0, 18)),
    numericDecimalSeparator=_or_null(one_of(".", ",")),
    numericThousandSeparator=_or_null(Parameter("comma, full stop, space, ' or \\", _read_separator)),
    numericAbbreviatedUnit=_or_null(one_of(*_UNITS)),
    numericUnitAbbreviation=_or_null(TEXT),
    numericFormatType=LEFTOVER,
)
def number_format(step: Step) -> Relation:
    thousands = step["numericThousandSeparator"]
    point = step["numericDecimalSeparator"] or ("," if thousands == "." else ".")
    if point == thousands:
        raise SpecError(f"{point!r} cannot separate both the thousands and the decimals")
    number, suffix = as_number(step.column()), step["numericUnitAbbreviation"]
    if step["numericAbbreviatedUnit"]:
        size, letter = _UNITS[step["numericAbbreviatedUnit"]]
        number = sql("x / size", x=convert(number, DOUBLE), size=size)
        suffix = letter if suffix is None else suffix
    text = _digits(number, step["decimalPlaces"])
    if thousands:
        text = _with_commas(text)
    if thousands not in (None, ",") or point != ".":
        text = sql("translate(x, ',.', marks)", x=text, marks=(thousands or ",") + point)
    return step.replace(sql("x || suffix", x=text, suffix=suffix) if suffix else text)


def _digits(number: Expr, places: int | None) -> Expr:
    if places is None:
        return as_text(number)
    # Narrow decimals are much faster. A number too large for any is written as it is.
    attempts = (
        f"to_text(TRY_CAST(x AS decimal({digits}, {places})))" for digits in (18, 38) if digits > places
    )
    return sql(f"coalesce({', '.join(attempts)}, to_text(x))", x=number)


def _with_commas(text: Expr) -> Expr:
    """Padded to whole groups of three, since DuckDB's patterns cannot look ahead."""
    whole = sql("split_part(ltrim(x, '-'), '.', 1)", x=text)
    groups = sql("trim(regexp_replace(lpad(x, (length(x) + 2) / 3 * 3, ' '), '...', '$0,'), ' ,')", x=whole)
    return sql(
        "IF(regexp_like(x, '\\A-?[0-9]{4,}(?:[.]|\\z)'), IF(starts_with(x, '-'), '-', '') || grouped || "
        "IF(strpos(x, '.') > 0, substr(x, strpos(x, '.')), ''), x)",
        x=text,
        grouped=groups,
    )
