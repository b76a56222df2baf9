"""What is asked of an engine about a series of values. Each measure is defined here once, for every plan.

A series is counted first, into one row per distinct value: the value, in the slot `txt`, `whole` or `num`
that suits it, and its count `n`. A measure is portable SQL over those, the series' settings and
other measures.
"""

import re
from dataclasses import dataclass
from functools import cache

from ..sql.types import BIGINT, DOUBLE, VARCHAR

SLOTS = {"txt": VARCHAR, "whole": BIGINT, "num": DOUBLE}
SETTINGS = {
    **dict.fromkeys(("common_size", "smallest_size", "largest_size", "outliers_size"), BIGINT),
    **dict.fromkeys(("threshold", "mild_threshold", "bins", "z_bins"), DOUBLE),
}
# Values that are counted apart, and that no measure sees.
SPECIAL = (
    "CASE WHEN txt = '' THEN 'empty' WHEN is_nan(num) THEN 'NaN' WHEN is_infinite(num)"
    " THEN IF(num < 0e0, '-Infinity', 'Infinity')"
    " WHEN txt IS NULL AND whole IS NULL AND num IS NULL THEN 'null' END"
)


@dataclass(frozen=True)
class Formula:
    """A name for an expression of each value."""

    value: str


@dataclass(frozen=True)
class Constant(Formula):
    """One that is the same for the whole series."""


@dataclass(frozen=True)
class Total:
    """An aggregate of the series."""

    value: str


@dataclass(frozen=True)
class Running:
    """The count of rows up to and with this value, in the order of `key`, which lies from `low` to `high`."""

    key: str
    low: str
    high: str


@dataclass(frozen=True)
class Ranked(Total):
    """An aggregate that needs only the values at the two ranks around `share`, in a running count."""

    running: str
    share: float


@dataclass(frozen=True)
class Tally:
    """The sum of `weight` for each `key`."""

    key: str
    weight: str = "n"
    slot: str | None = None  # if it suits only the series in one slot


@dataclass(frozen=True)
class Listing:
    """The first `size` values and their counts: by `most` descending, then by the value."""

    size: str
    most: str = ""
    where: str = "TRUE"
    is_descending: bool = False  # by the value


Measure = Formula | Total | Running | Tally | Listing


def _quantile(key: str, running: str, share: float) -> Ranked:
    """Interpolated at the rank share * (size - 1), from 0."""
    rank = f"({share}e0 * (size - 1))"
    below, above = (f"min(IF({running} > CAST({way}{rank} AS bigint), {key}))" for way in ("floor", "ceil"))
    return Ranked(f"{below} + ({above} - {below}) * max({rank} - floor{rank})", running, share)


def _nearest_whole(share: float) -> Ranked:
    return Ranked(f"min(IF(upto >= CAST(ceil({share}e0 * size) AS bigint), whole))", "upto", share)


def _even_bins(bins: str, slot: str | None = None) -> Tally:
    """Settled against the nearest edge itself, so that rounding cannot put a value on its wrong side."""
    step = f"((high - low) / {bins})"
    edge = f"round((x - low) / {step})"
    return Tally(f"TRY_CAST({edge} AS integer) - CAST(x < low + {edge} * {step} AS integer)", slot=slot)


MEASURES: dict[str, Measure] = {
    "size": Total("sum(n)"),
    "spectrum": Tally("n", weight="1"),  # how many values occur once, twice, and so on
    "common": Listing("common_size", most="n"),
    "smallest": Listing("smallest_size"),
    "largest": Listing("largest_size", is_descending=True),
    "least_whole": Total("min(whole)"),
    "most_whole": Total("max(whole)"),
    "least_num": Total("min(num)"),
    "most_num": Total("max(num)"),
    "whole_sum": Total("sum(CAST(whole AS decimal(19, 0)) * n)"),
    "rough_sum": Total("sum(coalesce(num, CAST(whole AS double)) * n)"),
    "zeros": Total("sum(IF(whole = 0 OR num = 0e0, n))"),
    # Whole numbers are measured from the end nearest to zero, as a double cannot tell 1e18 from 1e18 + 1.
    "origin": Constant(
        "CASE WHEN least_whole > 0 THEN least_whole WHEN most_whole < 0 THEN most_whole ELSE 0 END"
    ),
    "x": Formula("coalesce(num, CAST(whole - origin AS double))"),
    "low": Constant("coalesce(least_num, CAST(least_whole - origin AS double))"),
    "high": Constant("coalesce(most_num, CAST(most_whole - origin AS double))"),
    # Powers are summed around the mean, or a small variance would cancel, and scaled, or they could overflow.
    "rough_mean": Constant("rough_sum / size - origin"),
    "centre": Constant(
        "CASE WHEN rough_mean < low THEN low WHEN rough_mean < high THEN rough_mean ELSE high END"
    ),
    "unit": Constant("IF(low < high, power(2, floor(log2(high / 2 - low / 2))), 1e0)"),
    "u": Formula("x / unit - centre / unit"),
    **{f"sum_{power}": Total(f"sum(n{' * u' * power})") for power in (1, 2, 3, 4)},
    "shift": Constant("unit * (sum_1 / size)"),  # from the centre to the mean, which no double holds
    "deviation": Constant("unit * sqrt(abs(sum_2 - sum_1 * sum_1 / size) / nullif(size - 1, 0))"),
    "abs_z": Formula("abs(x - centre - shift) / nullif(deviation, 0e0)"),
    "outlier_rows": Total("sum(IF(threshold < abs_z, n))"),
    "mild_rows": Total("sum(IF(mild_threshold < abs_z AND abs_z <= threshold, n))"),
    "outliers": Listing("outliers_size", most="abs_z", where="coalesce(mild_threshold, threshold) < abs_z"),
    "upto": Running("x", "low", "high"),
    **{f"p{percent}": _quantile("x", "upto", percent / 100) for percent in (5, 25, 50, 75, 95)},
    **{f"whole_p{percent}": _nearest_whole(percent / 100) for percent in (25, 50, 75)},
    "distance": Formula("abs(x - p50)"),
    "nearer": Running("distance", "0e0", "high - low"),
    "median_distance": _quantile("distance", "nearer", 0.5),
    # DataBrew's bins for whole numbers are `width` wide, but for the last few, which are one wider.
    "width": Constant("floor((high - low) / bins)"),
    "narrow_bins": Constant("bins - (high - low) % bins"),
    "whole_bins": Tally(
        "TRY_CAST(floor(CASE WHEN width < 1e0 THEN x - low"
        " WHEN x - low < narrow_bins * width THEN (x - low) / width"
        " ELSE (x - low + narrow_bins) / (width + 1) END) AS integer)",
        slot="whole",
    ),
    "num_bins": _even_bins("bins", slot="num"),
    "z_score_bins": _even_bins("z_bins"),
}


@cache
def with_inputs(names: frozenset[str]) -> tuple[str, ...]:
    """The measures, and all that they rest on. Each comes after its inputs."""
    wanted = set(names)
    for name in reversed(MEASURES):
        if name in wanted:
            wanted.update(inputs(name))
    return tuple(name for name in MEASURES if name in wanted)


@cache
def inputs(name: str) -> frozenset[str]:
    """The other measures that a measure names."""
    templates = repr(tuple(vars(MEASURES[name]).values()))
    return frozenset(used for used in names_in(templates) if used in MEASURES)


@cache
def names_in(template: str) -> tuple[str, ...]:
    words = dict.fromkeys(re.findall(r"[a-z]\w*", template))
    return tuple(word for word in words if word == "n" or word in SLOTS | SETTINGS or word in MEASURES)
