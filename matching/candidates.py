"""The pairs worth scoring: each record looks up its rarest keys, and keeps those who share most of them."""

from itertools import combinations

from . import expressions as x
from .records import Layout
from .workspace import Steps

_RECORDS_AT_ONCE = 100_000


def find_candidates(
    steps: Steps,
    layout: Layout,
    records: str,
    effort: float,
    fresh: int | None = None,
    total: int | None = None,
) -> str:
    """(l, r, place) with l < r and at least one of them fresh. Place 1 is a record's nearest.

    `effort` is the accuracy-cost trade-off. `fresh` and `total` count the records, where that is known.
    """
    if not layout.descriptive:
        return steps.table("candidates", f"SELECT id AS l, id AS r, id AS place FROM {records} WHERE false")
    index = index_keys(steps, layout, records, effort, fresh, total)
    count = 1 + (fresh or 0) // _RECORDS_AT_ONCE if steps.dialect == "duckdb" else 1
    pairs = look_up(steps, layout, index, effort, *(f"id % {count} = {part}" for part in range(count)))
    steps.drop(index)
    return pairs


def index_keys(
    steps: Steps, layout: Layout, records: str, effort: float, fresh: int | None, total: int | None
) -> str:
    """A row for each `id` and each `token` of its record that is rare enough to look up."""
    source = ", source" if layout.source_column else ""

    # When a few records join very many, repeated keys are removed last, once most keys have been dropped.
    is_batch = fresh != total
    is_small_batch = fresh is not None and total is not None and total > max(10 * fresh, _RECORDS_AT_ONCE)
    tokens = x.spell(_keys(layout) if is_small_batch else f"_token_set({_keys(layout)})", steps.dialect)
    size = f"CAST({x.spell('cardinality(tokens)', steps.dialect)} AS integer) AS size"

    def keys_of(condition: str) -> str:
        listed = f"(SELECT id{source}, fresh, {tokens} AS tokens FROM {records}{condition})"
        keys = x.unnested(f"id{source}, fresh, {size}", "tokens", listed, steps.dialect)
        return f"SELECT * FROM ({keys}) WHERE token <> ''"

    wanted = f" AND token IN (SELECT token FROM ({keys_of(' WHERE fresh')}))" if is_batch else ""
    keys = steps.table("keys", keys_of("") + wanted)
    # The rows of the join that one record may cause. Small tables can afford more.
    budget = f"{_scale(effort):.3f} * greatest(150, 2.5e6 / total)"
    index = steps.table(
        "postings",
        f"""
        SELECT {"DISTINCT " * is_small_batch}id{source}, fresh, size, token, holders, budget, weight
        FROM {keys} JOIN (
          SELECT token, CAST(holders AS integer) AS holders, CAST(floor({budget}) AS integer) AS budget,
            CAST(floor(16 * ln(1 + CAST(total AS double) / holders)) AS integer) AS weight
          FROM (SELECT token, count(*) AS holders FROM {keys} GROUP BY token)
          CROSS JOIN (SELECT count(*) AS total FROM {records})
          WHERE holders <= {budget}
        ) USING (token)""",
    )
    steps.drop(keys)
    return index


def look_up(steps: Steps, layout: Layout, index: str, effort: float, *chosen: str) -> str:
    """The candidates that some records find. Each of `chosen` is a condition on `id`, and they run in turn."""
    parts = [_nearest(steps, layout, index, _scale(effort), condition) for condition in chosen]
    united = " UNION ALL ".join(f"SELECT * FROM {part}" for part in parts)
    pairs = steps.table(
        "candidates",
        f"SELECT least(l, r) AS l, greatest(l, r) AS r, min(place) AS place FROM ({united}) GROUP BY 1, 2",
    )
    steps.drop(*parts)
    return pairs


def _scale(effort: float) -> float:
    return float(4 ** (2 * effort - 1))


def _nearest(steps: Steps, layout: Layout, index: str, scale: float, chosen: str) -> str:
    probes = steps.view(
        "probes",
        f"""
        SELECT *, CAST(sum(weight) OVER (PARTITION BY id) AS integer) AS whole
        FROM (
          SELECT *, sum(holders - 1) OVER (
            PARTITION BY id ORDER BY holders, token ROWS UNBOUNDED PRECEDING
          ) AS spent
          FROM {index} WHERE fresh AND {chosen}
        )
        WHERE spent <= budget""",
    )
    across = " AND coalesce(a.source <> b.source, true)" if layout.source_column else ""
    overlaps = steps.view(
        "shared_keys",
        f"""
        SELECT a.id AS l, b.id AS r, CAST(sum(a.weight) AS integer) AS shared,
          max(a.whole) AS whole, max(b.size) AS size
        FROM {index} b JOIN {probes} a ON a.token = b.token
        WHERE a.holders > 1 AND b.holders > 1 AND a.id <> b.id{across}
        GROUP BY a.id, b.id""",
    )
    places = round((12 if layout.is_textual else 8) * scale)
    # Close neighbours do not use up a record's places, so an entity of many records is covered whole.
    return steps.table(
        "nearest",
        f"""
        SELECT l, r, place
        FROM (
          SELECT l, r, row_number() OVER (PARTITION BY l ORDER BY shared / sqrt(size) DESC, r) AS place,
            sum(CASE WHEN 100 * shared >= 27 * whole THEN 1 ELSE 0 END) OVER (PARTITION BY l) AS near
          FROM {overlaps}
        )
        WHERE place <= least(near, {round(60 * scale)}) + {places}""",
    )


def _keys(layout: Layout) -> str:
    """Whole values and words, wherever they stand; the starts of two columns together; parts of text."""
    slots, described = layout.slots, layout.descriptive
    stems = [
        slot if column.kind in ("code", "category") else f"substr({slot}, 1, 4)"
        for slot, column in slots.items()
        if column.paired
    ]
    combined = [f"{a} || '{chr(65 + n)}' || {b}" for n, (a, b) in enumerate(combinations(stems, 2))]
    phrases = [f"nullif({slot}, {slot}_words)" for slot in described]  # a lone word is among the words
    lists = [
        f"ARRAY[{', '.join(phrases + combined)}]",
        f"split(concat_ws(' ', {', '.join(f'{slot}_words' for slot in described)}), ' ')",
    ]
    for slot in described:
        is_text = slots[slot].kind == "text" and layout.is_textual
        if not slots[slot].derived and (is_text or len(stems) < 4):
            # In a large table every short run is common, while a run across two words is still rare.
            lists.append(f"_grams(coalesce(substr({slot}, 1, 150), ''), {5 if layout.word_parts else 10})")
    return f"concat({', '.join(lists)})"
