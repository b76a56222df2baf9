"""DataBrew's statistics worked out with NumPy and SciPy, and small tables to profile."""

import math
from collections import Counter
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pyarrow
import pytest
from scipy import stats

import sqlgen
from sqlgen.profiling.config import load_profile_config
from sqlgen.profiling.profiler import profile_relation
from sqlgen.profiling.recorder import Recorder
from sqlgen.sql.relation import Relation
from sqlgen.sql.types import parse_type

NAN, INF = math.nan, math.inf
AWKWARD = {
    "plain": ("integer", [3, 1, 4, 1, 5, 9, 2, 6, 5, 35, None, 0]),
    'Odd "name"': ("double", [0.5, NAN, INF, -INF, INF, -0.0, 0.0, None, 2.25, 2.25, -7.0, 1e-3]),
    "one_giant": ("double", [1e15, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.15, 0.25]),
    "near_1e9": ("double", [1e9 + step / 1024 for step in (1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 2)]),
    "huge": ("bigint", [9 * 10**18 + step for step in (0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89)]),
    "n": (
        "bigint",
        [-(2**63), 2**63 - 1, 10**18, -(10**18), 3 * 10**18, None, None, None, None, None, None, None],
    ),
    "text": (
        "varchar",
        ["a", "", None, "é", "😀😀", "a", " ", "it's", "<b>", "longer than the others", "A", ""],
    ),
    "flag": ("boolean", [True, False, None, True] * 3),
    "constant": ("integer", [7] * 12),
    "nothing": ("double", [None] * 12),
    "no_text": ("varchar", [None, ""] * 6),
}
OTHER_TYPES = {
    "day": ("date", [date(2024, 2, 29), date(1900, 1, 1), None, date(2024, 2, 29)]),
    "moment": ("timestamp", [datetime(2024, 1, 1, 12, 0, 0, 250000), datetime(1969, 12, 31), None, None]),
    "price": ("decimal(10,2)", [Decimal("0.10"), Decimal("0.20"), Decimal("0.10"), None]),
    "long": ("decimal(30,0)", [10**25, 10**25 + 1, 10**25, None]),
    "single": ("real", [0.1, 0.1, 2.5, None]),
    "bytes": ("varbinary", [b"\xff", b"\xff", b"a", None]),
    "tags": ("array(varchar)", [["a"], ["a", None], None, []]),
    "place": ("row(city varchar, zip integer)", [{"city": "x", "zip": 1}, None, None, None]),
    "scores": ("map(varchar, integer)", [{"a": 1}, {"a": 2}, {}, None]),
}


def relation_of(table):
    schema = {name: parse_type(type_) for name, (type_, _) in table.items()}
    return Relation.values(schema, list(zip(*(values for _, values in table.values()), strict=True)))


def profile_on(engine, table, config=None):
    return profile_relation(engine, relation_of(table), load_profile_config(config))


def athena_statements(rows, config):
    recorder = Recorder()
    profile_relation(recorder, rows, config)
    return recorder.statements


def profile_of(columns, config=None, **options):
    return sqlgen.profile(pyarrow.table(columns), config, **options)


def overriding(**parameters):
    overrides = [{"Statistic": name, "Parameters": given} for name, given in parameters.items()]
    return {"ColumnStatisticsConfigurations": [{"Statistics": {"Overrides": overrides}}]}


def expected_figures(values, type_, *, bins=20, threshold=3.0):
    present = [value for value in values if value is not None and value != "" and value == value]
    counts = Counter(present)
    figures = {
        "distinctValuesCount": len(counts),
        "uniqueValuesCount": list(counts.values()).count(1),
        "missingValuesCount": len(values) - len(present),
        "mostCommonValues": _listed(sorted(counts.items(), key=_commonest_first)[:50]),
    }
    if present:
        figures["entropy"] = stats.entropy(list(counts.values()))
    if type_ == "boolean":
        return figures
    numbers = [len(text) for text in present] if type_ == "varchar" else list(filter(math.isfinite, present))
    described = _numeric(numbers, type_ != "double", bins, threshold)
    if type_ == "varchar":
        kept = (
            "max",
            "mean",
            "min",
            "standardDeviation",
            "median",
            "mode",
            "valueDistribution",
            "zScoreOutliers",
        )
        described = {
            key: figure for key, figure in described.items() if key in kept or key.startswith(kept[-1])
        }
    return figures | described


def assert_figures(found, expected):
    assert found.keys() == expected.keys()
    for key in expected:
        assert _leaves(found[key]) == [_about(leaf, key) for leaf in _leaves(expected[key])], key


def _about(leaf, key):
    if not isinstance(leaf, float):
        return leaf
    is_standardised = key in ("skewness", "kurtosis") or key.startswith("zScore")
    return pytest.approx(leaf, rel=1e-9, abs=1e-7 if is_standardised else 1e-300)


def _leaves(figure):
    if isinstance(figure, dict | list):
        return [
            leaf
            for item in (figure.values() if isinstance(figure, dict) else figure)
            for leaf in _leaves(item)
        ]
    return [figure]


def _commonest_first(pair):
    value, count = pair
    return -count, value in (INF, -INF), value


def _listed(pairs):
    names = {INF: "Infinity", -INF: "-Infinity"}
    return [{"value": names.get(value, value), "count": count} for value, count in pairs]


def _numeric(numbers, is_whole, bins, threshold):
    ordered = sorted(Counter(numbers).items())
    figures = {
        "zerosCount": numbers.count(0),
        "minimumValues": _listed(ordered[:5]),
        "maximumValues": _listed(ordered[::-1][:5]),
        "valueDistribution": [],
        "zScoreOutliersCount": 0,
        "zScoreOutliersSample": [],
        "zScoreDistribution": [],
    }
    if not numbers:
        return figures
    low, high = min(numbers), max(numbers)
    # NumPy's doubles need the same help as an engine's: spread is measured from one of the values.
    middle = sorted(numbers)[len(numbers) // 2]
    x = np.array([number - middle for number in numbers], dtype=float)
    figures |= {
        "min": low,
        "max": high,
        "range": high - low,
        "sum": sum(numbers) if is_whole else math.fsum(numbers),
        "mean": (sum(numbers) if is_whole else math.fsum(numbers)) / len(numbers),
        "mode": min(ordered, key=_commonest_first)[0],
        "median": middle + np.median(x),
        **{f"percentile{p}": np.percentile(np.array(numbers, float), p) for p in (5, 25, 75, 95)},
        "interquartileRange": _within_last_digits(stats.iqr(x), middle, is_whole),
        "medianAbsoluteDeviation": _within_last_digits(stats.median_abs_deviation(x), middle, is_whole),
        "valueDistribution": [{"bucket": [float(low)] * 2, "count": len(numbers)}],
    }
    if len(numbers) > 1:
        figures |= {"standardDeviation": x.std(ddof=1), "variance": x.var(ddof=1)}
    if low == high:
        return figures
    z = stats.zscore(x, ddof=1)
    outlying = {number: score for number, score in zip(numbers, z, strict=True) if abs(score) > threshold}
    farthest = sorted(outlying.items(), key=lambda pair: (-abs(pair[1]), pair[0]))[:50]
    even = list(np.linspace(float(low), float(high), bins + 1)[:-1])
    edges = _whole_edges(low, high, bins) if is_whole else even
    from_low = [number - low for number in numbers] if is_whole else numbers
    z_counts = _counts(from_low, np.linspace(0, float(high - low), bins + 1)[:-1] if is_whole else even)
    return figures | {
        "skewness": stats.skew(x),
        "kurtosis": stats.kurtosis(x),
        "zScoreOutliersCount": int((abs(z) > threshold).sum()),
        "zScoreOutliersSample": [{"value": value, "zScore": score} for value, score in farthest],
        "valueDistribution": _buckets(edges, _counts(numbers, edges)),
        "zScoreDistribution": _buckets(["-inf", *np.linspace(z.min(), z.max(), bins + 1)[1:-1]], z_counts),
    }


def _within_last_digits(spread, middle, is_whole):
    """A difference between quantiles of doubles is only as fine as they are."""
    return pytest.approx(spread, rel=1e-9, abs=0 if is_whole else 2 * math.ulp(middle))


def _whole_edges(low, high, bins):
    if high - low < bins:
        return list(range(low, high + 1))
    width, wider = divmod(high - low, bins)
    edges = [low]
    for step in [width] * (bins - wider) + [width + 1] * wider:
        edges.append(edges[-1] + step)
    return edges[:-1]


def _counts(numbers, edges):
    found = Counter(sum(edge <= number for edge in edges) - 1 for number in numbers)
    return [found[place] for place in range(len(edges))]


def _buckets(edges, counts):
    ends = zip(edges, [*edges[1:], "inf"], strict=True)
    return [{"bucket": list(bucket), "count": count} for bucket, count in zip(ends, counts, strict=True)]
