"""How each kind of column is compared, as Splink settings."""

from math import log2
from typing import Any, Literal, NamedTuple

from sqlgen.sql.quoting import Dialect
from sqlgen.sql.types import DOUBLE, VARCHAR

from . import expressions as x
from .columns import Kind
from .records import Layout

Settings = dict[str, Any]
Standing = Literal["same", "near", "swapped", "far"]
DEFAULT_PRIOR = 0.0001  # Splink's, that two random records match
FOR_FREQUENCIES = 200  # records; in fewer, a value is common because it is duplicated
_FILLERS = "('and', 'at', 'by', 'for', 'from', 'in', 'new', 'of', 'on', 'the', 'to', 'with')"


class Level(NamedTuple):
    """`m` and `u` are where estimates start, and what a table of a few rows falls back on."""

    label: str
    condition: str  # Athena SQL
    m: float
    u: float
    standing: Standing = "near"


def levels(layout: Layout, slot: str) -> list[Level]:
    """From missing, through the closest agreement, to none.

    Stored models hold these conditions, and are translated for Athena by looking them up here. So a level
    may be added, but a change to one needs a new version of the model format.

    The test for a missing value uses the similarity, since DuckDB computes an expression once for all the
    branches of a CASE only if the first has it.
    """
    kind, left, right = layout.slots[slot].kind, f"{slot}_l", f"{slot}_r"
    missing, equal = f"{left} IS NULL OR {right} IS NULL", f"{left} = {right}"
    moved = " OR ".join(
        f"length({slot}_{a}) > 3 AND strpos(whole_{b}, {slot}_{a}) > 0" for a, b in ("lr", "rl")
    )
    if kind == "category":
        between = [Level("equal", equal, 0.9, 0.3, "same")]
    elif kind == "number":
        gap, size = f"abs({left} - {right})", f"greatest(abs({left}), abs({right}))"
        between = [
            Level("equal", equal, 0.5, 0.01, "same"),
            Level("within 2%", f"{gap} <= 0.02e0 * {size}", 0.15, 0.02),
            Level("within 15%", f"{gap} <= 0.15e0 * {size}", 0.15, 0.08),
            Level("within 40%", f"{gap} <= 0.4e0 * {size}", 0.1, 0.2, "far"),
        ]
    elif kind in ("text", "long"):
        cosine = x.cosine(f"{slot}_tokens")
        missing = f"{cosine} IS NULL"
        swapped = f"{cosine} >= 0.4e0 AND {_has_own_word(slot, *'lr')} AND {_has_own_word(slot, *'rl')}"
        by_word = slot in layout.word_by_word
        partly: Standing = "near" if by_word else "far"  # without a swap, one text just says more
        between = [
            Level("equal", equal, 0.42, 0.004, "same"),
            *[Level("alike, but a word is swapped", swapped, 0.03, 0.004, "swapped")] * by_word,
            Level("85% alike", f"{cosine} >= 0.85e0", 0.15, 0.001, "same"),
            *[Level("within the other record", moved, 0.03, 0.001)] * (kind == "text"),
            Level("70% alike", f"{cosine} >= 0.70e0", 0.12, 0.001),
            Level("55% alike", f"{cosine} >= 0.55e0", 0.1, 0.002, partly),
            Level("40% alike", f"{cosine} >= 0.40e0", 0.08, 0.005, partly),
            Level("20% alike", f"{cosine} >= 0.20e0", 0.06, 0.03, "far"),
        ]
    else:
        edits = f"if({equal}, 0, levenshtein_distance({left}, {right}))"
        longer = f"if(length({left}) > length({right}), length({left}), length({right}))"
        missing = f"{edits} IS NULL"
        inside = f"strpos({left}, {right}) > 0 OR strpos({right}, {left}) > 0"
        between = [
            Level("equal", equal, 0.7, 0.004, "same"),
            Level("one edit apart", f"{edits} <= 1 AND {longer} > 1", 0.1, 0.004),
            Level("two edits apart", f"{edits} <= 2 AND {longer} > 3", 0.05, 0.008),
            Level("one inside the other", inside, 0.03, 0.005),
            Level("within the other record", moved, 0.01, 0.001),
            Level("70% alike", f"10 * {edits} <= 3 * {longer}", 0.02, 0.005),
            Level("50% alike", f"2 * {edits} <= {longer}", 0.03, 0.04, "far"),
        ]
    rest = Level("different", "ELSE", 1 - sum(v.m for v in between), 1 - sum(v.u for v in between), "far")
    return [Level("missing", missing, 0, 0), *between, rest]


def _has_own_word(slot: str, side: str, other: str) -> str:
    """Whether a word is nowhere in the other record, not even mistyped or shortened.

    Duplicates add, drop and reorder words. Variants, such as a black and a white kettle, swap them.
    """

    def holds(end: str, word: str) -> str:
        return f"strpos(' ' || {slot}_words_{end} || ' ', ' ' || {word} || ' ') > 0"

    is_there = f"if(length(a) < 3, {holds(other, 'a')}, strpos(whole_{other}, a) > 0)"
    shortened = f"""substr(a, 1, 1) = substr(b, 1, 1) AND NOT {holds(side, "b")}
        AND (substr(a, length(a)) = substr(b, length(b)) OR starts_with(a, b) OR starts_with(b, a))"""
    mistyped = "length(a) > 3 AND length(b) > 3 AND levenshtein_distance(a, b) <= 1"
    is_like = f"a = b OR NOT regexp_like(a || b, '[0-9]') AND ({shortened} OR {mistyped})"
    # With `if`, DuckDB goes through the other's words only for the few that are not there as they are.
    return f"""any_match(split({slot}_words_{side}, ' '), a -> if({is_there} OR a IN {_FILLERS}, false,
        none_match(split({slot}_words_{other}, ' '), b -> {is_like})))"""


def standings(layout: Layout, slot: str) -> list[str]:
    """Of a column's levels, by Splink's number for them."""
    return [level.standing for level in levels(layout, slot)[:0:-1]]


def spelled(level: Level, kind: Kind, dialect: Dialect) -> str:
    if level.condition == "ELSE":
        return level.condition
    return x.spell(level.condition, dialect, DOUBLE if kind == "number" else VARCHAR)


def estimated_levels(settings: Settings) -> list[dict[str, Any]]:
    """The levels that have an m and a u, of every comparison."""
    return [level for comparison in settings["comparisons"] for level in ranked_levels(comparison)]


def adjusted_columns(settings: Settings) -> list[str]:
    """The columns whose weight depends on how common a value is."""
    names = (level.get("tf_adjustment_column") for level in estimated_levels(settings))
    return list(dict.fromkeys(filter(None, names)))


def ranked_levels(comparison: dict[str, Any]) -> list[dict[str, Any]]:
    """A comparison's levels by Splink's number for them: 0 is the last, and missing values have none."""
    return [level for level in reversed(comparison["comparison_levels"]) if not level.get("is_null_level")]


def bits(level: dict[str, Any]) -> float:
    return log2(level["m_probability"] / level["u_probability"])


def initial_settings(layout: Layout, term_frequencies: bool) -> Settings:
    comparisons = []
    for slot, column in layout.slots.items():
        entries: list[dict[str, Any]] = []
        for level in levels(layout, slot):
            condition = spelled(level, column.kind, "duckdb")
            entry: dict[str, Any] = {"sql_condition": condition, "label_for_charts": level.label}
            if level.label == "missing":
                entry["is_null_level"] = True
            else:
                entry |= {"m_probability": level.m, "u_probability": level.u}
            if level.label == "equal" and term_frequencies:
                entry |= {"tf_adjustment_column": slot, "disable_tf_exact_match_detection": True}
            entries.append(entry)
        comparisons.append(
            {"output_column_name": slot, "comparison_description": column.name, "comparison_levels": entries}
        )
    return {
        "link_type": "dedupe_only",
        "unique_id_column_name": "id",
        "probability_two_random_records_match": DEFAULT_PRIOR,
        "comparisons": comparisons,
    }
