"""The statistics that AGG names. The profiler measures them, so a rule and a profile cannot disagree."""

import math
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ..engines.base import Engine
from ..errors import SpecError
from ..names import claim_name
from ..rules.grammar import read_decimal
from ..rules.model import COMPARISONS, Comparison, Subject
from ..rules.row_checks import read_moment
from ..sql.relation import Relation
from .config import ProfileConfig
from .measured import INFINITIES
from .profiler import profile_relation
from .result import ColumnProfile, Profile
from .statistics import DEFAULT_SETTINGS, STATISTICS

Figure = int | float | Decimal | Fraction | datetime | None

# The last digits of a sum of doubles depend on the order of adding, and must not decide a rule.
_ROUNDING = 1e-13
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
    """The figures of subjects whose columns are spelled exactly."""

    def __init__(
        self,
        engine: Engine,
        rows: Relation,
        subjects: Iterable[Subject],
        known: Profile | None,
        is_columnar: bool,
    ) -> None:
        """What the `known` profile of these rows has is not measured again."""
        self.width = len(rows.columns)
        self.row_count = known.rows if known else None
        self._found: dict[Subject, list[Any]] = {}
        columns = {column.name: column for column in known.columns} if known else {}
        lacking = []
        for subject in dict.fromkeys(subjects):
            if _measure(subject) == "DUPLICATE_ROWS" and known and _has_all_duplicates(known):
                self._found[subject] = [known.duplicate_rows]
            elif subject.column in columns and _has(columns[subject.column], subject):
                self._found[subject] = _read(columns[subject.column], subject)
            elif _measure(subject) not in ("ROWS", "COLUMNS"):
                lacking.append(subject)
        if lacking:
            self._profile(engine, rows, lacking, is_columnar)

    def _profile(self, engine: Engine, rows: Relation, subjects: list[Subject], is_columnar: bool) -> None:
        names: dict[tuple[str, float | None], str] = {}
        wanted: dict[str, list[str]] = {}
        taken = {name.lower() for name in rows.columns}
        for subject in subjects:
            if subject.column is not None:
                # A profile has one outlier threshold per column, so each further one gets a copy.
                key = column, threshold = subject.column, _threshold(subject)
                if key not in names:
                    names[key] = claim_name(column, taken) if threshold else column
                wanted.setdefault(names[key], []).extend(name for name, _ in _sources(subject))
        counts_duplicates = any(subject.column is None for subject in subjects)
        read = {name: rows.columns[column] for (column, _), name in names.items()}
        config = ProfileConfig.only(
            wanted,
            dataset=["DUPLICATE_ROWS_COUNT"] * counts_duplicates,
            settings={name: {"threshold": z} for (_, z), name in names.items() if z},
        )
        rows = rows.with_columns(read) if counts_duplicates else rows.select(read)
        profile = profile_relation(engine, rows, config, is_columnar=is_columnar)
        self.row_count = profile.rows
        columns = {column.name: column for column in profile.columns}
        for subject in subjects:
            if subject.column is None:
                self._found[subject] = [profile.duplicate_rows]
            else:
                self._found[subject] = _read(columns[names[subject.column, _threshold(subject)]], subject)

    def figure(self, subject: Subject, row_count: int) -> Figure:
        """None where it is not defined, as is the mean of no values."""
        measure = _measure(subject)
        if measure in ("ROWS", "COLUMNS"):
            return row_count if measure == "ROWS" else self.width
        found = self._found[subject]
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
        if check.subject.function not in ("MIN", "MAX", "MODE"):  # which are values, and not worked out
            figure = next((b for b in bounds if math.isclose(figure, b, rel_tol=_ROUNDING)), figure)
    compare = COMPARISONS.get(check.test, COMPARISONS["=="])
    return any(compare(figure, bound) for bound in bounds) != check.negated


def _has_all_duplicates(profile: Profile) -> bool:
    """A rule compares rows in every column, also in those that a profile may not read."""
    config = profile.config
    return profile.duplicate_rows is not None and not (config.include_fields or config.exclude_fields)


def _has(column: ColumnProfile, subject: Subject) -> bool:
    usual = DEFAULT_SETTINGS["threshold"]
    is_alike = (_threshold(subject) or usual) == column.choice.settings.get("threshold", usual)
    return all(
        name in column.statistics and (is_alike or name != "OUTLIER_DETECTION")
        for name, _ in _sources(subject)
    )


def _read(column: ColumnProfile, subject: Subject) -> list[Any]:
    figures = column.figures_with(INFINITIES)  # or `MAX <= 100` would pass a column that holds infinity
    if column.type.name == "decimal" and abs(figures.get("sum", math.inf)) < 10 ** (15 - column.type.scale):
        figures["sum"] = Decimal(str(figures["sum"]))  # rounded to its scale, so every digit counts
    found = (figures.get(key) for _, key in _sources(subject))
    return [None if isinstance(figure, float) and math.isnan(figure) else figure for figure in found]


def _measure(subject: Subject) -> str:
    return str(subject.function).removesuffix("_COUNT").removesuffix("_PERCENTAGE")


def _threshold(subject: Subject) -> float | None:
    return subject.parameter if _measure(subject) == "Z_SCORE_OUTLIERS" else None


def _sources(subject: Subject) -> list[tuple[str, str]]:
    measure = _measure(subject)
    if measure == "QUANTILE":
        return [_QUANTILES[subject.parameter or 0]]
    return _SOURCES.get(measure, [(measure, measure.lower())])
