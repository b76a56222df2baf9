"""The statistics that AGG names. The profiler measures them, so a rule and a profile cannot disagree."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ..errors import SpecError
from ..names import claim_name
from ..profiling.config import ProfileConfig
from ..profiling.result import Profile
from ..profiling.statistics import STATISTICS
from ..sql.relation import Relation
from .grammar import read_decimal
from .model import COMPARISONS, Comparison, Subject
from .row_checks import read_moment

Figure = int | float | Decimal | Fraction | datetime | None

_MISSING = ("MISSING_VALUES_COUNT", "missingValuesCount")
_DISTINCT = ("DISTINCT_VALUES_COUNT", "distinctValuesCount")
# Per statistic of a rule: the profile's statistics, each with its figure.
_SOURCES = {
    "MISSING_VALUES": [_MISSING],
    "VALID_VALUES": [_MISSING],
    "DISTINCT_VALUES": [_DISTINCT],
    "DUPLICATE_VALUES": [_MISSING, _DISTINCT],
    "UNIQUE_VALUES": [("UNIQUE_VALUES_COUNT", "uniqueValuesCount")],
    "Z_SCORE_OUTLIERS": [("OUTLIER_DETECTION", "zScoreOutliersCount")],
    "STANDARD_DEVIATION": [("STANDARD_DEVIATION", "standardDeviation")],
    "MEDIAN_ABSOLUTE_DEVIATION": [("MEDIAN_ABSOLUTE_DEVIATION", "medianAbsoluteDeviation")],
}
_QUANTILES = {
    0.25: ("PERCENTILES", "percentile25"),
    0.5: ("MEDIAN", "median"),
    0.75: ("PERCENTILES", "percentile75"),
}


class Measurement:
    """What to ask of the profiler for these subjects, and how to read its answer."""

    def __init__(self, rows: Relation, subjects: Iterable[Subject]) -> None:
        self.width = len(rows.columns)
        self.names: dict[tuple[str, float | None], str] = {}
        wanted: dict[str, list[str]] = {}
        counts_duplicates = False
        taken = {name.lower() for name in rows.columns}
        for subject in subjects:
            counts_duplicates |= _measure(subject) == "DUPLICATE_ROWS"
            if subject.column is not None:
                # A profile has one outlier threshold per column, so each further one gets a copy.
                key = column, threshold = subject.column, _threshold(subject)
                if key not in self.names:
                    self.names[key] = claim_name(column, taken) if threshold else column
                wanted.setdefault(self.names[key], []).extend(name for name, _ in _sources(subject))
        read = {name: rows.columns[column] for (column, _), name in self.names.items()}
        self.is_needed = bool(read) or counts_duplicates
        self.rows = rows.with_columns(read) if counts_duplicates or not read else rows.select(read)
        self.config = ProfileConfig.only(
            wanted,
            dataset=["DUPLICATE_ROWS_COUNT"] * counts_duplicates,
            settings={name: {"threshold": z} for (_, z), name in self.names.items() if z},
        )

    def figure(self, subject: Subject, row_count: int, profile: Profile | None) -> Figure:
        """None where it is not defined, as is the mean of no values."""
        measure = _measure(subject)
        if profile is None or measure in ("ROWS", "COLUMNS"):
            return row_count if measure == "ROWS" else self.width
        found: list[Any] = [profile.duplicate_rows]
        if subject.column is not None:
            figures = profile.column(self.names[subject.column, _threshold(subject)]).figures
            found = [figures.get(key) for _, key in _sources(subject)]
        if None in found:
            return None
        figure = row_count - sum(found) if measure in ("VALID_VALUES", "DUPLICATE_VALUES") else found[0]
        if str(subject.function).endswith("_PERCENTAGE"):
            return Fraction(100 * figure, row_count or 1)
        return read_moment(figure) if isinstance(figure, str) else figure


def describes_length(subject: Subject) -> bool:
    """Whether, for a text column, it describes the lengths of the text."""
    return subject.column is not None and not STATISTICS[_sources(subject)[0][0]].of_values


def bounds_of(check: Comparison, *, is_time: bool) -> list[Any]:
    """What the statistic is compared with."""
    bounds = [(read_moment if is_time else read_decimal)(str(text)) for text in check.operands]
    if None in bounds:
        wanted = "a date such as 2024-01-31" if is_time else "a number"
        given = check.operands[bounds.index(None)]
        raise SpecError(f"{check.subject.function} is compared with {given!r}, which is not {wanted}")
    return bounds


def holds(check: Comparison, figure: Figure) -> bool:
    if figure is None:
        return False
    bounds = bounds_of(check, is_time=isinstance(figure, datetime))
    if isinstance(figure, float):  # the double nearest to 0.1 equals "0.1"
        bounds = list(map(float, bounds))
    compare = COMPARISONS.get(check.test, COMPARISONS["=="])
    return any(compare(figure, bound) for bound in bounds) != check.negated


def _measure(subject: Subject) -> str:
    return str(subject.function).removesuffix("_COUNT").removesuffix("_PERCENTAGE")


def _threshold(subject: Subject) -> float | None:
    return subject.parameter if _measure(subject) == "Z_SCORE_OUTLIERS" else None


def _sources(subject: Subject) -> list[tuple[str, str]]:
    measure = _measure(subject)
    if measure == "QUANTILE":
        return [_QUANTILES[subject.parameter or 0]]
    return _SOURCES.get(measure, [(measure, measure.lower())])
