"""Check digits, as templates for `sql` over the text `x`. None fails on text of another shape."""

from ..sql.expression import Expr, sql
from ..sql.quoting import quote_text

DIGITS = "regexp_replace(x, '[^0-9]')"


def as_written(value: Expr) -> Expr:
    """As text, without the fraction that a code gains from being stored as a double."""
    if value.type.is_number and not value.type.is_integer:
        return sql("coalesce(to_text(parse_number(x, 'bigint')), to_text(x))", x=value)
    return sql("to_text(x)", x=value)


def whole(pattern: str) -> str:
    """The pattern, for a cell that holds nothing else but blanks."""
    return rf"\A[\s\x{{a0}}]*(?:{pattern})[\s\x{{a0}}]*\z"


def like(pattern: str, text: str = "x") -> str:
    """For our own patterns only: they become part of the template."""
    return f"regexp_like({text}, {quote_text(pattern)})"


def _of_number(digits: str, formula: str) -> str:
    """A lambda names the number `n`, and unlike a CTE it is computed only where a CASE reaches it."""
    return f"element_at(transform(ARRAY[_cast({digits}, 'bigint')], n -> {formula}), 1)"


def luhn(digits: str, length: int) -> str:
    # For a digit d, d * 11 / 5 ends in the same digit as the digit sum of 2d.
    terms = (f"n / {10**place} % 10{' * 11 / 5' * (place % 2)}" for place in range(length))
    return _of_number(digits, f"({' + '.join(terms)}) % 10 = 0")


CARD_NETWORKS = {
    "Visa": r"4\d{12}(?:\d{3}){0,2}",
    "Mastercard": r"(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}",
    "American Express": r"3[47]\d{13}",
    "Discover": r"(?:6011|64[4-9]\d|65\d\d)\d{12,15}",
    "JCB": r"35(?:2[89]|[3-8]\d)\d{12,15}|(?:2131|1800)\d{11}",
    "Diners Club": r"3(?:0[0-5]|[689]\d)\d{11}(?:\d{2,5})?",
    "UnionPay": r"62\d{14,17}",
    "Maestro": r"(?:5018|5020|5038|5893|6304|6759|676[1-3])\d{9,15}",
}
CARD = f"IF({like(whole('|'.join(CARD_NETWORKS.values())), DIGITS)}, {luhn(DIGITS, 19)}, FALSE)"
NPI = luhn(f"'80840' || {DIGITS}", 15)
DEA = _of_number(
    f"substr({DIGITS}, -7)",
    "(n / 1000000 + n / 10000 + n / 100 + 2 * (n / 100000 + n / 1000 + n / 10)) % 10 = n % 10",
)
IBAN = (
    "reduce(regexp_extract_all(regexp_replace(upper(x), '(?s)\\A\\W*(\\w{4})(.*)', '$2$1'), '[0-9A-Z]'), 0,"
    " (r, c) -> IF(c < 'A', r * 10 + codepoint(c) - 48, r * 100 + codepoint(c) - 55) % 97, r -> r) = 1"
)
