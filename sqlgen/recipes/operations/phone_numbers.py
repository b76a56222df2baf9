"""Writing phone numbers in a standard form, with Google's numbering rules."""

from functools import lru_cache

from ...entities.checks import as_written
from ...errors import SpecError
from ...sql.expression import Expr, literal, python_call, sql
from ...sql.python_functions import register
from ...sql.relation import Relation
from ...sql.types import VARCHAR
from ..definition import Category
from ..parameters import COLUMN, Parameter, one_of
from ..step import Step
from ..values import as_text

_REASON = "it needs each country's numbering rules, which Athena does not have"
operation = Category("column_formatting", athena_lacks=_REASON)


@lru_cache(maxsize=4096)
def _format(text: str, region: str, form: str) -> str:
    import phonenumbers

    try:
        number = phonenumbers.parse(text, region.strip().upper() or None)
    except phonenumbers.NumberParseException:
        return text
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return text
    return phonenumbers.format_number(number, getattr(phonenumbers.PhoneNumberFormat, form))


def _read_region(text: str, _: Relation) -> str:
    from phonenumbers import SUPPORTED_REGIONS

    if text.strip().upper() not in SUPPORTED_REGIONS:
        raise SpecError(
            f"{text!r} is not a region code", hint="Use ISO 3166's two letters, such as US or GB."
        )
    return text


_FORMAT = register("format_phone_number", _format, (VARCHAR, VARCHAR, VARCHAR), VARCHAR)


@operation(
    "FORMAT_PHONE_NUMBER",
    "Rewrites each number whose length is possible in its country; anything else stays as it is. A number "
    "without a country code takes the row's `defaultRegionColumn`, or else `defaultRegion`. E164 drops "
    "extensions.",
    sourceColumn=COLUMN,
    phoneNumberFormat=one_of("E164", "INTERNATIONAL", "NATIONAL", "RFC3966").optional("E164"),
    defaultRegion=Parameter("region code", _read_region).optional(""),
    defaultRegionColumn=COLUMN.optional(),
)
def format_phone_number(step: Step) -> Relation:
    region = literal(step["defaultRegion"])
    if step["defaultRegionColumn"]:
        given = as_text(step.column("defaultRegionColumn"))
        region = sql("coalesce(nullif(x, ''), default_)", x=given, default_=region)
    text, form = as_written(step.column()), step["phoneNumberFormat"]
    formatted = python_call(_FORMAT, VARCHAR, [text, region, literal(form)], athena_lacks=_REASON)
    return step.replace(_with_shortcut(text, region, formatted) if form == "E164" else formatted)


def _with_shortcut(text: Expr, region: Expr, formatted: Expr) -> Expr:
    """A plainly written North American number needs no rules, and the library takes 20 times as long."""
    digits = "substr(plain, length(plain) - 9)"
    return sql(
        f"IF(region IN ('US', 'CA') AND regexp_like(x, shape), '+1' || {digits}, formatted)",
        region=region,
        x=text,
        shape=r"\A(?:\+?1[-. ]?)?(?:[2-9]\d\d|\([2-9]\d\d\))[-. ]?\d{3}[-. ]?\d{4}\z",
        plain=sql("translate(x, '()-. ', '')", x=text),
        formatted=formatted,
    )
