"""What a reader should look at first."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from ...rules.model import comparisons_in
from ...wording import counted
from ..measured import INFINITIES
from ..result import ColumnProfile, Profile
from .wording import cell, figure, percent

MUCH_MISSING = 0.05
STRONG_CORRELATION = 0.8
# A bell curve has 0.27% of its rows beyond three deviations, and hardly one in a billion beyond six.
MANY_OUTLIERS, FAR_OUTLIER = 0.01, 6


class Note(NamedTuple):
    columns: tuple[str, ...]
    text: str


class Topic(NamedTuple):
    title: str
    label: str  # on a column
    is_serious: bool
    notes: list[Note]


def topics(profile: Profile) -> list[Topic]:
    """Those with anything to say, and in each the worst first."""
    columns, rows = profile.columns, profile.rows
    personal = [
        Note((column.name,), f"{', '.join(column.entity_types)} in {counted(column.entity.rows, 'row')}")
        for column in columns
        if column.entity and column.entity_types
    ]
    repeats = profile.duplicate_rows
    repeated = (
        [Note((), f"{counted(repeats, 'row')} ({percent(repeats / rows)}) repeat another")] if repeats else []
    )
    found = [
        Topic("Failed rules", "failed rule", True, list(_failed_rules(profile))),
        Topic("Personal data", "PII", True, personal),
        Topic("No rows", "", True, [] if rows else [Note((), "There is nothing to describe.")]),
        Topic("Duplicate rows", "", False, repeated),
        Topic("Missing values", "missing", False, list(_missing(columns, rows))),
        Topic("Constant columns", "constant", False, list(_constant(columns, rows))),
        Topic("Not finite", "not finite", False, list(_not_finite(columns))),
        Topic("Outliers", "outliers", False, list(_outlying(columns, rows))),
        Topic("Correlated columns", "correlated", False, list(_correlated(columns))),
    ]
    return [topic for topic in found if topic.notes]


def _failed_rules(profile: Profile) -> Iterator[Note]:
    for result in profile.validation.results() if profile.validation else ():
        named = dict.fromkeys(test.subject.column for test in comparisons_in(result.rule.check))
        for outcome in result.outcomes:
            if not outcome.passed:
                columns = tuple(filter(None, [outcome.column] if outcome.column else named))
                yield Note(columns, f"{result.rule.name}: {outcome.finding}")


def _missing(columns: list[ColumnProfile], rows: int) -> Iterator[Note]:
    for column in sorted(columns, key=lambda column: -column.figures.get("missingValuesCount", 0)):
        missing = column.figures.get("missingValuesCount", 0)
        if missing and missing >= MUCH_MISSING * rows:
            text = (
                "has no values"
                if missing == rows
                else f"{percent(missing / rows)} ({counted(missing, 'row')})"
            )
            yield Note((column.name,), text)


def _constant(columns: list[ColumnProfile], rows: int) -> Iterator[Note]:
    for column in columns:
        if column.figures.get("distinctValuesCount") == 1 and rows > 1:
            common = column.figures.get("mostCommonValues")
            yield Note((column.name,), f"only {cell(common[0]['value'])}" if common else "has one value")


def _not_finite(columns: list[ColumnProfile]) -> Iterator[Note]:
    for column in columns:
        odd = [
            f"{name} in {counted(column.special[name], 'row')}"
            for name in ("NaN", *INFINITIES)
            if name in column.special
        ]
        if odd and "missingValuesCount" in column.figures:
            yield Note((column.name,), ", ".join(odd))


def _outlying(columns: list[ColumnProfile], rows: int) -> Iterator[Note]:
    outlying = [
        column for column in columns if column.kind == "number" and column.figures.get("zScoreOutliersCount")
    ]
    for column in sorted(
        outlying, key=lambda column: -abs(column.figures["zScoreOutliersSample"][0]["zScore"])
    ):
        outliers, farthest = column.figures["zScoreOutliersCount"], column.figures["zScoreOutliersSample"][0]
        if outliers >= MANY_OUTLIERS * rows or abs(farthest["zScore"]) >= FAR_OUTLIER:
            reach = f"{figure(farthest['value'])} (z = {farthest['zScore']:.1f})"
            text = f"{counted(outliers, 'row')}, as far as {reach}"
            yield Note((column.name,), text)


def _correlated(columns: list[ColumnProfile]) -> Iterator[Note]:
    correlations = {column.name: column.correlations for column in columns if column.correlations}
    pairs = {(one, other): correlations[one].get(other, 0) for one, other in combinations(correlations, 2)}
    for pair in sorted(pairs, key=lambda pair: -abs(pairs[pair])):
        if abs(pairs[pair]) >= STRONG_CORRELATION:
            yield Note(pair, f"r = {pairs[pair]:.2f}")
