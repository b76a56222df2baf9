"""A ruleset, with its check expressions parsed."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from .selector import Selector

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
TEXT_TESTS = ("STARTS_WITH", "ENDS_WITH", "CONTAINS", "MATCHES")

DATASET_STATISTICS = ("ROWS_COUNT", "COLUMNS_COUNT", "DUPLICATE_ROWS_COUNT", "DUPLICATE_ROWS_PERCENTAGE")
_COUNTED = ("MISSING_VALUES", "DUPLICATE_VALUES", "VALID_VALUES", "DISTINCT_VALUES", "UNIQUE_VALUES")
COLUMN_STATISTICS = (
    *(f"{name}_{unit}" for name in (*_COUNTED, "Z_SCORE_OUTLIERS") for unit in ("COUNT", "PERCENTAGE")),
    *("MIN", "MAX", "MEDIAN", "MEAN", "MODE", "STANDARD_DEVIATION", "ENTROPY", "SUM", "KURTOSIS"),
    *("SKEWNESS", "VARIANCE", "MEDIAN_ABSOLUTE_DEVIATION", "QUANTILE"),
)


class Column(NamedTuple):
    name: str


class Subject(NamedTuple):
    """The left side of a test."""

    column: str | None  # None for each selected column, or for the data set
    function: str | None = None  # LENGTH or a statistic
    parameter: float | None = None

    @property
    def is_statistic(self) -> bool:
        return self.function not in (None, "LENGTH")


@dataclass(frozen=True)
class Comparison:
    subject: Subject
    test: str  # one of COMPARISONS or TEXT_TESTS, or IN
    operands: Sequence[str | Column]  # one, except for IN
    negated: bool = False


@dataclass(frozen=True)
class Junction:
    word: Literal["AND", "OR"]
    parts: Sequence[Check]


Check = Comparison | Junction


def comparisons_in(check: Check) -> Iterator[Comparison]:
    if isinstance(check, Comparison):
        yield check
    else:
        for part in check.parts:
            yield from comparisons_in(part)


class Threshold(NamedTuple):
    """How many rows must satisfy a check."""

    symbol: str = ">="
    value: Decimal = Decimal(100)
    is_percentage: bool = True


@dataclass(frozen=True)
class Rule:
    name: str
    where: str  # for messages
    check: Check
    wording: str  # the expression with its values written in
    selectors: Sequence[Selector]
    threshold: Threshold
    definition: Mapping[str, Any]  # as DataBrew's API spells it

    @property
    def is_aggregate(self) -> bool:
        return next(comparisons_in(self.check)).subject.is_statistic


@dataclass(frozen=True)
class Ruleset:
    name: str
    rules: Sequence[Rule]  # without the disabled ones
    description: str = ""
    arn: str = ""
    last_modified: str = ""


Rules = Sequence[Ruleset]  # what a file holds: usually one
