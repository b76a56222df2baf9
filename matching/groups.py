"""From scored pairs to each record's `match_id` and confidence."""

from dataclasses import dataclass

from .clustering import CERTAIN, FORCED, cluster
from .workspace import Workspace

_NEGLIGIBLE = 50  # millionths


@dataclass(frozen=True)
class Groups:
    assigned: str  # (id, record_key, match_id, confidence)
    merges: str  # (retired_id, surviving_id)


def form_groups(
    space: Workspace,
    records: str,
    scores: str,
    *,
    earlier: str | None,
    is_batch: bool,
    forced: str | None,
    tags: str | None,
    precision_recall: float,
) -> Groups:
    """Groups for `records` (id, record_key, original, fresh), from `scores` (l, r, probability).

    `earlier` (record_key, previous, confidence) is a past result. Its groups stay whole, except for their
    fresh records, and its ids go to the groups that now hold their records. A row without a key is a
    retired id.
    """
    if earlier is None:
        blank = "record_key, id AS previous, CAST(id AS double) AS confidence"
        earlier = space.view("earlier", f"SELECT {blank} FROM {records} WHERE false")
    scored = f"SELECT l, r, CAST(floor(probability * {CERTAIN}) AS bigint) AS p FROM {scores}"
    if forced:
        scored += f" UNION ALL SELECT l, r, {FORCED} FROM {forced}"
    scored = f"(SELECT * FROM ({scored}) WHERE p > {_NEGLIGIBLE})"
    known = f"""(
        SELECT id, record_key, original, fresh, previous, confidence
        FROM {records} LEFT JOIN {earlier} USING (record_key))"""
    untouched = ""
    if is_batch:
        known, untouched = _split_untouched(space, known, scored)
    nodes = space.table(
        "nodes",
        f"""
        SELECT *, CASE WHEN fresh THEN id ELSE min(id) OVER (PARTITION BY previous, fresh) END AS node,
          count(*) OVER (PARTITION BY coalesce(previous, -id), fresh) AS earlier_size
        FROM {known}""",
    )
    links = space.table(
        "links",
        f"""
        SELECT s.l AS id_l, s.r AS id_r, a.node AS l, b.node AS r, p
        FROM {scored} s JOIN {nodes} a ON a.id = s.l JOIN {nodes} b ON b.id = s.r""",
    )
    sizes = space.view(
        "sizes",
        f"SELECT node, greatest(1, count(*) FILTER (WHERE id = original)) AS size FROM {nodes} GROUP BY node",
    )
    if tags:
        tags = space.table("tags", f"SELECT node, scope, label FROM {tags} JOIN {nodes} USING (id)")
    members = cluster(space, links, sizes, tags, precision_recall)
    grouped = space.table(
        "grouped",
        f"""
        SELECT n.*, coalesce(m.grp, leader.node) AS grp
        FROM {nodes} n JOIN {nodes} leader ON leader.id = CASE WHEN n.fresh THEN n.original ELSE n.id END
        LEFT JOIN {members} m ON m.node = leader.node""",
    )
    claims = _claims(space, grouped)
    assigned = space.table(
        "assigned",
        f"""
        SELECT id, record_key, match_id, c.confidence
        FROM {grouped} JOIN {_ids(space, grouped, claims, earlier)} USING (grp)
        JOIN {_confidence(space, grouped, links)} c USING (grp)""",
    )
    merges = space.table(
        "merges",
        f"SELECT previous AS retired_id, oldest AS surviving_id FROM {claims} WHERE previous <> oldest",
    )
    space.drop(nodes, links, members, grouped, claims)
    return Groups(f"(SELECT * FROM {assigned} UNION ALL {untouched})" if untouched else assigned, merges)


def _split_untouched(space: Workspace, known: str, scored: str) -> tuple[str, str]:
    """The records whose groups a batch can change, and a SELECT of the others as they were assigned."""
    known = space.table("known", f"SELECT * FROM {known}")
    touched = space.table(
        "touched",
        f"""
        SELECT DISTINCT previous FROM {known}
        WHERE previous IS NOT NULL AND (fresh OR id IN (
          SELECT l FROM {scored} UNION SELECT r FROM {scored} UNION SELECT original FROM {known} WHERE fresh
        ))""",
    )
    is_open = f"fresh OR previous IN (SELECT previous FROM {touched})"
    return (
        f"(SELECT * FROM {known} WHERE {is_open})",
        f"SELECT id, record_key, previous, coalesce(confidence, 1) FROM {known} WHERE NOT ({is_open})",
    )


def _claims(space: Workspace, grouped: str) -> str:
    """Each earlier id goes to one group: the one with its unchanged records, or else with most of them."""
    return space.table(
        "claims",
        f"""
        SELECT grp, previous, min(previous) OVER (PARTITION BY grp) AS oldest FROM (
          SELECT grp, previous, row_number() OVER (
            PARTITION BY previous ORDER BY count(*) FILTER (WHERE NOT fresh) DESC, count(*) DESC, grp
          ) AS place
          FROM {grouped} WHERE previous IS NOT NULL GROUP BY grp, previous
        ) WHERE place = 1""",
    )


def _ids(space: Workspace, grouped: str, claims: str, earlier: str) -> str:
    # New ids start above the number of records too, so as to avoid those that merges have retired.
    return space.view(
        "ids",
        f"""
        SELECT grp,
          coalesce(oldest, taken + row_number() OVER (PARTITION BY oldest IS NULL ORDER BY grp)) AS match_id
        FROM (SELECT DISTINCT grp FROM {grouped})
        LEFT JOIN (SELECT DISTINCT grp, oldest FROM {claims}) USING (grp)
        CROSS JOIN (SELECT greatest(coalesce(max(previous), 0), count(record_key)) AS taken FROM {earlier})""",
    )


def _confidence(space: Workspace, grouped: str, links: str) -> str:
    """How well a group's records fit it on average; for a lone record, how sure it is to be alone."""
    fits = space.view(
        "fits",
        f"""
        SELECT a.id, avg(CAST(least(p, {CERTAIN}) AS double)) FILTER (WHERE a.grp = b.grp) AS inside,
          max(p) AS nearest
        FROM (SELECT id_l, id_r, p FROM {links} UNION ALL SELECT id_r, id_l, p FROM {links}) k
        JOIN {grouped} a ON a.id = id_l JOIN {grouped} b ON b.id = id_r GROUP BY a.id""",
    )
    return space.view(
        "confidence",
        f"""
        SELECT grp, CASE
            WHEN NOT bool_or(fresh) AND count(confidence) > 0 THEN max(confidence)
            WHEN count(*) > 1 THEN floor(avg(floor(fit)) / 100 + 0.5e0) / 1e4
            ELSE floor(({CERTAIN} - coalesce(max(nearest), 0)) / 1e2 + 0.5e0) / 1e4
          END AS confidence
        FROM (
          SELECT grp, fresh, confidence, nearest, coalesce(
            CASE WHEN NOT fresh AND earlier_size > 1 THEN confidence * {CERTAIN} END, inside, {CERTAIN}
          ) AS fit
          FROM {grouped} LEFT JOIN {fits} USING (id)
        ) GROUP BY grp""",
    )
