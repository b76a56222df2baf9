"""What re-weighting sees of a pair. Splink's weights count each column alone; these can be combined anew."""

from collections.abc import Iterable, Mapping
from math import log

from sqlgen.sql.quoting import Dialect

from . import expressions as x
from .records import Layout

BITS = 5  # Splink's weights are divided by this, which brings all features to a like size
LEAD_LIMIT = 4
NO_RIVAL = -8

# A pair's rivals are each record's other candidates from the same source.
MARGINS = {
    "offset": "1",
    "lead": f"greatest(-{LEAD_LIMIT}, least({LEAD_LIMIT}, odds - strongest))",
    "lead_on_one_side": f"greatest(-{LEAD_LIMIT}, least({LEAD_LIMIT}, odds - weakest))",
    "is_best": "CASE WHEN odds > strongest + 1e-9 THEN 1 ELSE 0 END",
}


def evidence_sql(layout: Layout, dialect: Dialect) -> str:
    """Each vector's cosine, and how unequal its two lengths are, to follow `l, r, w0, w1, ...`."""
    return "".join(
        f",\n  {x.spell(x.cosine(name), dialect)} AS {name}_cosine,"
        f" abs(ln({name}_norm_l / {name}_norm_r)) AS {name}_imbalance"
        for name in layout.vectors
    )


def feature_sql(layout: Layout, comparisons: int) -> dict[str, str]:
    features = {"intercept": "1"}
    for n in range(comparisons):
        features[f"c{n}_agreement"] = f"greatest(w{n}, 0) / {BITS}"
        features[f"c{n}_disagreement"] = f"least(w{n}, 0) / {BITS}"
        features[f"c{n}_missing"] = f"CASE WHEN w{n} = 0 THEN 1 ELSE 0 END"
    for name in layout.vectors:
        features[f"{name}_cosine"] = f"4 * coalesce({name}_cosine, 0)"
        features[f"{name}_missing"] = f"CASE WHEN {name}_cosine IS NULL THEN 1 ELSE 0 END"
        features[f"{name}_imbalance"] = f"4 * coalesce({name}_cosine * {name}_imbalance, 0)"
    return features


def splink_weights(slots: Iterable[str], prior: float) -> dict[str, float]:
    """The weights that give Splink's own probability from these comparisons."""
    weights = {f"{slot}_{part}": BITS * log(2) for slot in slots for part in ("agreement", "disagreement")}
    return {"intercept": log(prior / max(1 - prior, 1e-12))} | weights


def double(value: float) -> str:
    return f"{value:.17e}"


def weighted_sum(features: Mapping[str, str], weights: Mapping[str, float]) -> str:
    terms = [f"{double(weight)} * ({features[name]})" for name, weight in weights.items() if weight]
    return "\n  + ".join(terms) or "0e0"
