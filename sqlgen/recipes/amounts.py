"""Numbers with a unit: a currency, which can be taken off, or a percent sign, which leaves a doubt."""

from ..sql.currencies import CURRENCY_CODES
from ..sql.expression import Expr, sql

CURRENCY = rf"(?:[A-Z]{{0,2}}\p{{Sc}}|{CURRENCY_CODES})"
UNIT = f"(?:{CURRENCY}|%)"
WHOLE_NEGATIVE = r"\([1-9][0-9]*\)|[1-9][0-9]*-"  # or a code, unless the column holds amounts

_SPACES = " \xa0\u202f"
_OPENING = f"[-+(\u2212\u2013{_SPACES}]*"
_CLOSING = f"[-){_SPACES}]*"
_NUMBER = f"[.,]?[0-9][-0-9.,)'\u2019{_SPACES}]*[A-Za-z]{{0,8}}[.]?"  # and a word, such as a multiplier
_DASHED = "(?:\u2013 ?|- )[0-9][0-9.,]*"  # a negative number, or an item of a list
_DOUBTFUL = (
    rf"\A{_OPENING}(?:{UNIT}{_OPENING}{_NUMBER}|{_NUMBER} ?{UNIT}|{_DASHED}|{WHOLE_NEGATIVE}){_CLOSING}\z"
)
_DOUBT = (
    " (9 is a digit, x a letter). A percentage, a multiplier, a currency that the first rows did not show and"
    " an unusual minus, as in (45), have no sure value. Rewrite such cells in a step before, as with REPLACE_TEXT,"
    " or remove their rows."
)


def without_unit(text: Expr, unit: str) -> Expr:
    """`unit` is a pattern. Between digits it stays, since `5€50` is not 550."""
    shape = rf"\A({_OPENING}){unit}[{_SPACES}]*|[{_SPACES}]*{unit}({_CLOSING})\z"
    return sql("regexp_replace(x, shape, '$1$2')", x=text, shape=shape)


def refusal_of_doubtful(text: Expr, subject: str) -> Expr:
    """NULL, or a failure for an amount that was not read: to count it as null would spoil a total."""
    form = (
        "regexp_replace(regexp_replace(x, '[0-9]', '9'), '[A-Za-z]', 'x')"  # a step may be about to mask it
    )
    return sql(
        f"IF(regexp_like(x, shape), fail(opening || {form} || doubt))",
        x=text,
        shape=_DOUBTFUL,
        opening=f"{subject} has a cell of the form ",
        doubt=_DOUBT,
    )
