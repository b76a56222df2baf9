"""Numbers that lie far from the others."""

from ...errors import SpecError
from ...sql.expression import Expr, literal, sql
from ...sql.relation import Relation
from ..definition import Category
from ..parameters import COLUMN, FLAG, NAME, NUMBER, TEXT, one_of
from ..step import Step
from ..summaries import MODE_TYPE, column_statistic
from ..values import doubles, finite
from .flags import FLAG_PARAMETERS, add_flag
from .repairs import blank, custom_value, overwritten
from .scaling import SKEW_CHOICES, SKEW_PARAMETERS, unskewed, z_score

operation = Category("outliers")

_DETECTION = {
    "sourceColumn": COLUMN,
    "outlierStrategy": one_of("Z_SCORE", "MODIFIED_Z_SCORE", "IQR"),
    "threshold": NUMBER.optional(3),
}
_PERCENTILES = {"minValue": NUMBER.optional(), "maxValue": NUMBER.optional()}
_TRIMMING = "With `trimValue`, only those below the `minValue` percentile or above the `maxValue` one count."
_STATISTICS = ("MODE", "AVERAGE", "MEDIAN", "SUM", "MAX")
_TRIMMED_BY_DEFAULT = ("NULL", "MODE", "WINSORIZE_VALUES")
_MAD_PER_DEVIATION = 0.6745  # of a normal distribution: Iglewicz and Hoaglin's factor


def _is_outlier(step: Step, number: Expr) -> Expr:
    """Never NULL."""
    rows, known, limit = step.rows, finite(number), float(step["threshold"])
    if limit < 0:
        raise SpecError(f"threshold: {step['threshold']} is below 0")
    if step["outlierStrategy"] == "IQR":
        return sql(
            "coalesce(x < low - n * (high - low) OR x > high + n * (high - low), FALSE)",
            x=number,
            low=rows.quantile(known, 0.25),
            high=rows.quantile(known, 0.75),
            n=limit,
        )
    if step["outlierStrategy"] == "Z_SCORE":
        score = z_score(rows, number)
    else:
        gap = sql("abs(x - median)", x=number, median=rows.quantile(known, 0.5))
        usual = rows.quantile(finite(gap), 0.5)
        score = sql("factor * gap / nullif(usual, 0e0)", factor=_MAD_PER_DEVIATION, gap=gap, usual=usual)
    return sql("coalesce(abs(score) > n, FALSE)", score=score, n=limit)


def _percentiles(step: Step, number: Expr, defaults: tuple[int, int]) -> list[Expr]:
    low, high = (
        given if step[key] is None else step[key] for key, given in zip(_PERCENTILES, defaults, strict=True)
    )
    if not 0 <= low <= high <= 100:
        raise SpecError(f"minValue and maxValue are rising percentiles from 0 to 100, not {low} and {high}")
    known = finite(number)
    return [step.rows.quantile(known, percent / 100) for percent in (low, high)]


def _trimmed(step: Step, number: Expr, outlier: Expr) -> Expr:
    if step["minValue"] is None and step["maxValue"] is None:
        return outlier
    low, high = _percentiles(step, number, (0, 100))
    return sql("outlier AND (x < low OR x > high)", outlier=outlier, x=number, low=low, high=high)


@operation(
    "FLAG_OUTLIERS",
    "Adds a column that marks the numbers whose score is above `threshold`. Z_SCORE uses the sample"
    " standard deviation. MODIFIED_Z_SCORE is 0.6745 times the distance from the median, in median absolute"
    " deviations. IQR counts interquartile ranges beyond the exact quartiles. A cell that is not a number"
    " is no outlier, and a deviation of 0 gives none. The other outlier steps judge in the same way.",
    **_DETECTION,
    **FLAG_PARAMETERS,
)
def flag_outliers(step: Step) -> Relation:
    return add_flag(step, _is_outlier(step, doubles(step.column())))


@operation(
    "REMOVE_OUTLIERS",
    f"Drops the rows of outliers, or with CLEAR makes their cells null. {_TRIMMING}",
    **_DETECTION,
    removeType=one_of("DELETE_ROWS", "CLEAR"),
    trimValue=FLAG,
    **_PERCENTILES,
)
def remove_outliers(step: Step) -> Relation:
    cell, number = step.column(), doubles(step.column())
    outlier = _is_outlier(step, number)
    if step["trimValue"]:
        outlier = _trimmed(step, number, outlier)
    if step["removeType"] == "DELETE_ROWS":
        return step.remove_rows(outlier)
    return step.replace(overwritten(cell, outlier, literal(None)))


@operation(
    "REPLACE_OUTLIERS",
    "Overwrites outliers. A mode, mean, median, total or maximum is that of the numbers that are not"
    f" outliers. WINSORIZE_VALUES caps outliers at the two percentiles, 5 and 95 by default. {_TRIMMING} It"
    " is on by default for the NULL, MODE and WINSORIZE types.",
    **_DETECTION,
    replaceType=one_of(
        "WINSORIZE_VALUES", *(f"REPLACE_WITH_{name}" for name in ("CUSTOM", "EMPTY", "NULL", *_STATISTICS))
    ),
    modeType=MODE_TYPE,
    value=TEXT.optional(),
    trimValue=FLAG.optional(),
    **_PERCENTILES,
)
def replace_outliers(step: Step) -> Relation:
    cell, number = step.column(), doubles(step.column())
    outlier, kind = _is_outlier(step, number), step["replaceType"].removeprefix("REPLACE_WITH_")
    if kind in _STATISTICS:
        others = sql("IF(NOT outlier AND n IS NOT NULL, x)", outlier=outlier, n=number, x=cell)
        value = column_statistic(step.rows, kind, others, step["modeType"])
    elif kind == "WINSORIZE_VALUES":
        low, high = _percentiles(step, number, (5, 95))
        value = sql("least(greatest(x, low), high)", x=number, low=low, high=high)
    elif kind == "CUSTOM":
        if step["value"] is None:
            raise SpecError("REPLACE_WITH_CUSTOM needs a value")
        value = custom_value(step, cell, step["value"])
    else:
        value = blank(cell) if kind == "EMPTY" else literal(None)
    if step["trimValue"] or (step["trimValue"] is None and kind in _TRIMMED_BY_DEFAULT):
        outlier = _trimmed(step, number, outlier)
    return step.replace(overwritten(cell, outlier, value))


@operation(
    "RESCALE_OUTLIERS_WITH_Z_SCORE",
    "Adds a copy of the numbers in which each outlier is replaced by its z-score.",
    **_DETECTION,
    targetColumn=NAME,
)
def rescale_with_z_score(step: Step) -> Relation:
    number = doubles(step.column())
    return step.add(overwritten(number, _is_outlier(step, number), z_score(step.rows, number)))


@operation(
    "RESCALE_OUTLIERS_WITH_SKEW",
    "Adds a copy of the numbers in which each outlier is replaced by its logarithm, root or square."
    f" {SKEW_CHOICES}",
    **_DETECTION,
    **SKEW_PARAMETERS,
    targetColumn=NAME,
)
def rescale_with_skew(step: Step) -> Relation:
    number = doubles(step.column())
    return step.add(overwritten(number, _is_outlier(step, number), unskewed(step, number)))
