"""Numbers as features: rescaled, unskewed, or cut into ranges."""

import math
from itertools import pairwise

from ...errors import SpecError
from ...sql.expression import Expr, literal, sql
from ...sql.relation import Relation
from ..arithmetic import logarithm
from ..definition import Category
from ..parameters import COLUMN, FLAG, LIST, NAME, NUMBER, one_of, read_number
from ..step import Step
from ..values import doubles, finite

operation = Category("data_science")

SKEW_PARAMETERS = {"skewFunction": one_of("LOG", "ROOT", "SQUARE"), "value": NUMBER.optional()}
SKEW_CHOICES = (
    "`value` is the base of LOG (e by default) or the degree of ROOT (2 by default)."
    " Where there is no real result, it is null."
)


def z_score(rows: Relation, number: Expr) -> Expr:
    mean, spread = (rows.total(sql(f"{name}(x)", x=finite(number))) for name in ("avg", "stddev_samp"))
    return sql("(x - mean) / nullif(spread, 0e0)", x=number, mean=mean, spread=spread)


def unskewed(step: Step, number: Expr) -> Expr:
    function, value = step["skewFunction"], step["value"]
    if function == "SQUARE":
        return sql("power(x, 2)", x=number)
    if function == "ROOT":
        degree = 2 if value is None else value
        if degree <= 0:
            raise SpecError(f"value: the degree of a root must be above 0, not {degree}")
        root = {2: "sqrt(abs(x))", 3: "cbrt(abs(x))"}.get(degree, "power(abs(x), n)")
        negative = f"-{root}" if degree % 2 == 1 else "NULL"
        return sql(f"CASE WHEN x >= 0 THEN {root} WHEN x < 0 THEN {negative} END", x=number, n=1 / degree)
    return logarithm(number, value)


@operation(
    "SKEWNESS",
    f"Adds the logarithm, root or square of each number. {SKEW_CHOICES}",
    sourceColumn=COLUMN,
    **SKEW_PARAMETERS,
    targetColumn=NAME,
)
def skewness(step: Step) -> Relation:
    return step.add(unskewed(step, doubles(step.column())))


@operation(
    "SCALE",
    "Adds the numbers rescaled: MIN_MAX to 0..1, SCALE_BETWEEN to `lowerBound`..`upperBound` (names of"
    " our choosing), MEAN_NORMALIZATION as the distance from the mean over the range, and Z_SCORE by"
    " the sample standard deviation. A constant column gives null.",
    sourceColumn=COLUMN,
    strategy=one_of("MIN_MAX", "SCALE_BETWEEN", "MEAN_NORMALIZATION", "Z_SCORE"),
    lowerBound=NUMBER.optional(),
    upperBound=NUMBER.optional(),
    targetColumn=NAME,
)
def scale(step: Step) -> Relation:
    rows, number, strategy = step.rows, doubles(step.column()), step["strategy"]
    bounds = step["lowerBound"], step["upperBound"]
    if strategy == "SCALE_BETWEEN" and (None in bounds or bounds[0] >= bounds[1]):
        raise SpecError("SCALE_BETWEEN needs a lowerBound, and an upperBound above it")
    if strategy != "SCALE_BETWEEN" and bounds != (None, None):
        raise SpecError(f"{strategy} takes no bounds", hint="Use the strategy SCALE_BETWEEN.")
    if strategy == "Z_SCORE":
        return step.add(z_score(rows, number))
    low, high, mean = (rows.total(sql(f"{name}(x)", x=finite(number))) for name in ("min", "max", "avg"))
    origin = mean if strategy == "MEAN_NORMALIZATION" else low
    share = sql("(x - origin) / nullif(high - low, 0e0)", x=number, origin=origin, low=low, high=high)
    if strategy == "SCALE_BETWEEN":
        share = sql("a + x * (b - a)", x=share, a=float(bounds[0]), b=float(bounds[1]))
    return step.add(share)


@operation(
    "BINARIZATION",
    "Adds 1 for a number above the threshold and 0 for the others, or the reverse with `flip`."
    " A cell that is not a number gives null.",
    sourceColumn=COLUMN,
    threshold=NUMBER,
    flip=FLAG,
    targetColumn=NAME,
)
def binarization(step: Step) -> Relation:
    return step.add(
        sql(
            "CASE WHEN x > threshold THEN above WHEN x <= threshold THEN 1 - above END",
            x=doubles(step.column()),
            threshold=float(step["threshold"]),
            above=int(not step["flip"]),
        )
    )


@operation(
    "BUCKETIZATION",
    "Adds the name of the range that each number is in, or null. A range includes its lower end, and the last"
    " one also its upper end. `percentage` is each range's share of the rows, by exact quantiles.",
    sourceColumn=COLUMN,
    bucketNames=LIST,
    splits=LIST.optional(),
    percentage=NUMBER.optional(),
    targetColumn=NAME,
)
def bucketization(step: Step) -> Relation:
    number, names = doubles(step.column()), [str(name) for name in step["bucketNames"]]
    if bool(step["splits"]) == (step["percentage"] is not None):
        raise SpecError("it needs either splits or percentage")
    low, *inner, high = _splits(step, len(names)) if step["splits"] else _quantiles(step, number, len(names))
    branches = " ".join(f"WHEN x < edge{n} THEN name{n}" for n in range(len(inner)))
    bucket = sql(
        f"CASE WHEN x < low THEN NULL {branches} WHEN x <= high THEN top END",
        x=number,
        low=low,
        high=high,
        top=names[-1],
        **{f"edge{n}": edge for n, edge in enumerate(inner)},
        **{f"name{n}": name for n, name in enumerate(names)},
    )
    return step.add(bucket)


def _splits(step: Step, buckets: int) -> list[Expr]:
    texts = [str(split).strip() for split in step["splits"]]
    edges = [float(t if t.lstrip("+-").lower() in ("inf", "infinity") else read_number(t)) for t in texts]
    if not buckets or len(edges) != buckets + 1:
        raise SpecError(f"{buckets} bucketNames need {buckets + 1} splits, not {len(edges)}")
    if any(low >= high for low, high in pairwise(edges)):
        raise SpecError(f"the splits must rise, and they are {', '.join(texts)}")
    return [literal(edge) for edge in edges]


def _quantiles(step: Step, number: Expr, buckets: int) -> list[Expr]:
    share = step["percentage"] / 100
    if not 0 < share <= 1 or abs(buckets - 1 / share) >= 1:
        raise SpecError(f"a percentage of {step['percentage']} does not make {buckets} buckets")
    known = finite(number)
    inner = [step.rows.quantile(known, share * n) for n in range(1, buckets)]
    return [literal(-math.inf), *inner, literal(math.inf)]
