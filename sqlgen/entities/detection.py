"""Deciding which entity types a column holds.

Each distinct value gets a signature: two bits per form, for having its shape and for passing its check.
The decision needs only how many rows and values have each signature.
"""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..sql.expression import Expr, sql
from ..sql.quoting import quote_text
from ..sql.types import BIGINT, VARBINARY, VARCHAR, Type
from .checks import like, whole
from .forms import FORMS, Form

_SHAPED, _PASSED = 1, 2
_FORMS_PER_SIGNATURE = 31
# Not part of a longer code or of a decimal number.
_BEFORE, _AFTER = r"(?:\A|[^\w.\-]|(?:\A|\D)\.|(?:\A|\W)-)", r"(?:\z|[^\w.\-]|\.(?:\z|\D)|-(?:\z|\W))"


class Tally(NamedTuple):
    signature: int | None
    rows: int
    values: int  # distinct


class Finding(NamedTuple):
    entity_types: list[str]  # empty where the column holds none
    rows: int  # that hold any of them


@dataclass(frozen=True)
class Detector:
    """For one column. Make it with `detector_for`."""

    forms: tuple[Form, ...]

    def signature(self, value: Expr) -> Expr:
        """A bigint, 0 for most ordinary values. It costs them one comparison or one pattern."""
        bits = " + ".join(
            f"CASE WHEN {like(_pattern(form))} THEN {_bits(form, index)} ELSE 0 END"
            for index, form in enumerate(self.forms)
        )
        if value.type.is_temporal:
            return sql("CAST(IF(x IS NULL, 0, bits) AS bigint)", x=value, bits=_SHAPED | _PASSED)
        if value.type.is_number:
            least = 10 ** (min(form.digits for form in self.forms) - 1)
            digits = "to_text(parse_number(v, 'bigint'))"
            bits = f"element_at(transform(ARRAY[{digits}], x -> {bits}), 1)"
            return sql(f"CAST(IF(v >= {least}, {bits}, 0) AS bigint)", v=value)
        inside = "|".join(form.label + f"(?:{form.shape})" for form in self.forms if form.in_text)
        alone = "|".join(form.shape for form in self.forms if not form.in_text)
        any_shape = [f"{_BEFORE}(?:{inside}){_AFTER}"] * bool(inside) + [whole(alone)] * bool(alone)
        text = value if value.type == VARCHAR else sql("to_text(x)", x=value)
        return sql(f"CAST(IF({' OR '.join(map(like, any_shape))}, {bits}, 0) AS bigint)", x=text)

    def decide(self, tallies: Iterable[Tally], present: int) -> Finding:
        """`present` counts the column's rows that are not missing. Signature 0 may be left out."""
        counted = [(signature or 0, rows, values) for signature, rows, values in tallies]
        found, believed = [], 0
        for index, form in enumerate(self.forms):
            passed_bit = _PASSED << 2 * index
            shaped = sum(values for signature, _, values in counted if signature & _SHAPED << 2 * index)
            passed = sum(values for signature, _, values in counted if signature & passed_bit)
            passed_rows = sum(rows for signature, rows, _ in counted if signature & passed_bit)
            if (
                passed >= form.least_values
                and passed_rows >= form.least_share * present
                and (passed >= form.least_passing * shaped or _beats_luck(passed, shaped, form.luck))
            ):
                found.append(form.entity)
                believed |= passed_bit
        rows = sum(rows for signature, rows, _ in counted if signature & believed)
        return Finding(list(dict.fromkeys(found)), rows)


def detector_for(name: str, type_: Type, entity_types: Collection[str]) -> Detector | None:
    """None for a column that cannot hold any of these types, by its name and its type alone."""
    forms = [form for form in FORMS if form.entity in entity_types]
    if type_.is_temporal:
        return Detector((Form("DATE", ""),)) if "DATE" in entity_types else None
    if type_.is_number:
        most_digits = {"tinyint": 3, "smallint": 5, "integer": 10, "real": 7}.get(type_.name, 19)
        forms = [form for form in forms if 0 < form.digits <= most_digits]
    elif type_.children:  # as JSON
        forms = [form for form in forms if form.in_text]
    elif type_ not in (VARCHAR, VARBINARY):
        return None
    forms = sorted((form for form in forms if form.suits(name)), key=lambda form: bool(form.hint))
    return Detector(tuple(forms[:_FORMS_PER_SIGNATURE])) if forms else None


def _pattern(form: Form) -> str:
    return f"{_BEFORE}{form.label}({form.shape}){_AFTER}" if form.in_text else whole(form.shape)


def _bits(form: Form, index: int) -> str:
    shaped, passed = (f"CAST({bits << 2 * index} AS {BIGINT})" for bits in (_SHAPED, _SHAPED | _PASSED))
    if not form.check:
        return passed
    check = form.check
    if form.in_text:
        check = f"any_match(regexp_extract_all(x, {quote_text(_pattern(form))}, 1), x -> {check})"
    return f"IF({check}, {passed}, {shaped})"


def _beats_luck(passed: int, shaped: int, luck: float) -> bool:
    """Real ones among look-alikes: twice as many pass as by luck, and five standard deviations more."""
    expected = shaped * luck
    return passed >= max(2 * expected, expected + 5 * math.sqrt(expected) + 1)
