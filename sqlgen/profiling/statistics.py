"""DataBrew's column statistics: what each applies to, its parameters, its measures and its figures."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from .measured import Measured

Kind = Literal["number", "string", "boolean", "temporal", "other", "nested"]
Figures = dict[str, Any]

ALL = 2**62  # a list size of "ALL"


@dataclass(frozen=True)
class Parameter:
    setting: str  # its name in the measures
    form: Literal["size", "bins", "threshold"]
    default: float | None


@dataclass(frozen=True)
class Statistic:
    kinds: tuple[Kind, ...]
    needs: tuple[str, ...]
    figures: Callable[[Measured], Figures]  # None for a figure that is not defined
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    of_values: bool = False  # describes text itself, where the others describe its length


def _listed(pairs: list[tuple[Any, int]]) -> list[Figures]:
    return [{"value": value, "count": count} for value, count in pairs]


def _entropy(series: Measured) -> float | None:
    total = series.present
    terms = (values * n / total * math.log(total / n) for n, values in series.spectrum.items())
    return math.fsum(terms) if total else None


def _shape(series: Measured, order: int) -> float | None:
    """Skewness or excess kurtosis, from population moments as Spark has them."""
    if not series.varies:
        return None
    shift, second, third, fourth = (series[f"sum_{power}"] / series.size for power in (1, 2, 3, 4))
    variance = second - shift**2
    if order == 3:
        return float((third - 3 * shift * second + 2 * shift**3) / variance**1.5)
    return float((fourth - 4 * shift * third + 6 * shift**2 * second - 3 * shift**4) / variance**2 - 3)


def _percentiles(series: Measured) -> Figures:
    return {f"percentile{percent}": series.placed(f"p{percent}") for percent in (5, 25, 75, 95)}


def _outliers(series: Measured) -> Figures:
    figures: Figures = {"zScoreOutliersCount": series["outlier_rows"] or 0}
    if series.settings["mild_threshold"] is not None:
        figures["zScoreMildOutliersCount"] = series["mild_rows"] or 0
    figures["zScoreOutliersSample"] = [
        {"value": series.shown(value), "zScore": series.z_score(value)}
        for value, _ in series["outliers"] or ()
    ]
    return figures


def _buckets(edges: list[Any], tally: Mapping[int | None, int]) -> list[Figures]:
    """`edges` are the low ones. The largest value lies on the last high edge, and belongs below it."""
    counts = [0] * len(edges)
    for index, count in tally.items():
        counts[min(index or 0, len(edges) - 1)] += count
    return [
        {"bucket": [low, high], "count": count}
        for low, high, count in zip(edges, [*edges[1:], "inf"], counts, strict=True)
    ]


def _value_distribution(series: Measured) -> list[Figures]:
    low, high, bins = series.low, series.high, int(series.settings["bins"])
    if not series.varies:
        only = series.shown(low)
        return (
            [{"bucket": [float(only) if isinstance(only, int) else only] * 2, "count": series.size}]
            if series.size
            else []
        )
    if series.is_whole:
        width, wider = divmod(high - low, bins)
        steps = (index * width + max(0, index - bins + wider) for index in range(bins))
        edges = [series.shown(low + step) for step in (steps if width else range(wider + 1))]
        return _buckets(edges, series["whole_bins"])
    step = (high - low) / bins
    return (
        _buckets([low + index * step for index in range(bins)], series["num_bins"]) if step < math.inf else []
    )


def _z_score_distribution(series: Measured) -> list[Figures]:
    if not series.varies or series.high - series.low == math.inf:
        return []
    low, high, bins = series.z_score(series.low), series.z_score(series.high), int(series.settings["z_bins"])
    edges = [low + index * (high - low) / bins for index in range(1, bins)]
    return _buckets(["-inf", *edges], series["z_score_bins"])


def _one(
    attribute: str, kinds: tuple[Kind, ...], needs: str, figure: Callable[[Measured], Any], **more: Any
) -> Statistic:
    return Statistic(kinds, tuple(needs.split()), lambda series: {attribute: figure(series)}, **more)


def _sample_size(setting: str, default: int) -> dict[str, Parameter]:
    return {"sampleSize": Parameter(setting, "size", default)}


_NUMBER: tuple[Kind, ...] = ("number",)
_SIZED: tuple[Kind, ...] = (*_NUMBER, "string")
_ORDERED: tuple[Kind, ...] = (*_SIZED, "temporal")
_SCALAR: tuple[Kind, ...] = (*_ORDERED, "boolean", "other")
_POWERS = "sum_1 sum_2 sum_3 sum_4"

# In the order of DataBrew's result.
STATISTICS: dict[str, Statistic] = {
    "DISTINCT_VALUES_COUNT": _one(
        "distinctValuesCount", _SCALAR, "spectrum", lambda s: s.spectrum.total(), of_values=True
    ),
    "UNIQUE_VALUES_COUNT": _one(
        "uniqueValuesCount", _SCALAR, "spectrum", lambda s: s.spectrum[1], of_values=True
    ),
    "ENTROPY": _one("entropy", _SCALAR, "spectrum", _entropy, of_values=True),
    "MOST_COMMON_VALUES": _one(
        "mostCommonValues",
        _SCALAR,
        "common",
        lambda s: _listed(s.common()[: s.settings["common_size"]]),
        parameters=_sample_size("common_size", 50),
        of_values=True,
    ),
    "MISSING_VALUES_COUNT": _one(
        "missingValuesCount", (*_SCALAR, "nested"), "", lambda s: s.missing, of_values=True
    ),
    "KURTOSIS": _one("kurtosis", _NUMBER, _POWERS, lambda s: _shape(s, 4)),
    "MAX": _one("max", _ORDERED, "most_whole most_num", lambda s: s.shown(s.high)),
    "MEAN": _one("mean", _SIZED, "shift whole_sum", lambda s: s.mean),
    "MIN": _one("min", _ORDERED, "least_whole least_num", lambda s: s.shown(s.low)),
    "SKEWNESS": _one("skewness", _NUMBER, _POWERS, lambda s: _shape(s, 3)),
    "STANDARD_DEVIATION": _one("standardDeviation", _SIZED, "deviation", lambda s: s["deviation"]),
    "SUM": _one("sum", _NUMBER, "whole_sum rough_sum", lambda s: s.sum),
    "ZEROS_COUNT": _one("zerosCount", _NUMBER, "zeros", lambda s: s["zeros"] or 0),
    "VARIANCE": _one(
        "variance", _NUMBER, "deviation", lambda s: s["deviation"] and s["deviation"] * s["deviation"]
    ),
    "RANGE": _one("range", _NUMBER, "low high", lambda s: s.high - s.low if s.size else None),
    "PERCENTILES": Statistic(
        _NUMBER, ("p5", "p25", "p50", "p75", "p95", "whole_p25", "whole_p50", "whole_p75"), _percentiles
    ),
    "MEDIAN": _one("median", _SIZED, "p50", lambda s: s.placed("p50")),
    "INTER_QUARTILE_RANGE": _one(
        "interquartileRange", _NUMBER, "p25 p75", lambda s: s["p75"] - s["p25"] if s.size else None
    ),
    "MODE": _one("mode", _SIZED, "common", lambda s: s.shown(s["common"][0][0]) if s.size else None),
    "MINIMUM_VALUES": _one(
        "minimumValues",
        _NUMBER,
        "smallest",
        lambda s: _listed(s.listing("smallest")),
        parameters=_sample_size("smallest_size", 5),
    ),
    "MAXIMUM_VALUES": _one(
        "maximumValues",
        _NUMBER,
        "largest",
        lambda s: _listed(s.listing("largest")),
        parameters=_sample_size("largest_size", 5),
    ),
    "VALUE_DISTRIBUTION": _one(
        "valueDistribution",
        _ORDERED,
        "whole_bins num_bins",
        _value_distribution,
        parameters={"binNumber": Parameter("bins", "bins", 20)},
    ),
    "OUTLIER_DETECTION": Statistic(
        _SIZED,
        ("outlier_rows", "mild_rows", "outliers"),
        _outliers,
        {
            "threshold": Parameter("threshold", "threshold", 3),
            "mildThreshold": Parameter("mild_threshold", "threshold", None),
            **_sample_size("outliers_size", 50),
        },
    ),
    "Z_SCORE_DISTRIBUTION": _one(
        "zScoreDistribution",
        _NUMBER,
        "z_score_bins shift deviation",
        _z_score_distribution,
        parameters={"binNumber": Parameter("z_bins", "bins", 20)},
    ),
    "MEDIAN_ABSOLUTE_DEVIATION": _one(
        "medianAbsoluteDeviation", _NUMBER, "median_distance", lambda s: s["median_distance"]
    ),
}
DATASET_STATISTICS = ("CORRELATION", "DUPLICATE_ROWS_COUNT")
DEFAULT_SETTINGS = {
    parameter.setting: parameter.default
    for statistic in STATISTICS.values()
    for parameter in statistic.parameters.values()
}
