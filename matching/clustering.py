"""Average-link clustering, in rounds of plain SELECTs.

Connected components would chain entities together through one doubtful pair. Here two groups merge when
some pair across them is a match and the pairs across them are likely enough on average.
"""

from math import exp

from . import expressions as x
from .workspace import Workspace

CERTAIN = 1_000_000  # probabilities are whole millionths, so that sums do not depend on their order
FORCED = 2 * CERTAIN
_NEIGHBOURS = 30  # a record is not expected to have been compared with more of a large group than this
_ESTABLISHED = 4  # records; a wrong merge of two such groups makes many wrong pairs, so it needs more


def match_threshold(precision_recall: float) -> float:
    """The probability above which a pair is a match."""
    return 1 / (1 + exp(-9 * (precision_recall - 0.5)))


def cluster(space: Workspace, links: str, nodes: str, tags: str | None, precision_recall: float) -> str:
    """(node, grp) for the linked ones of `nodes` (node, size). A group is named after its least node.

    `links` is (l, r, p). Groups that hold different labels of one scope in `tags` (node, scope, label)
    stay apart, unless a link between them is FORCED.
    """
    threshold = match_threshold(precision_recall)
    small, large = (round(CERTAIN * max(share * threshold, threshold**3 * 0.8)) for share in (0.45, 0.55))
    least_mean = f"CASE WHEN smaller < {_ESTABLISHED} THEN {small} ELSE {large} END"
    floor = round(CERTAIN * min(0.02, threshold / 2))
    edges = space.table(
        "edges",
        f"""
        SELECT a, b, CAST(sum(least(p, {CERTAIN})) AS bigint) AS total, max(p) AS peak
        FROM (SELECT l AS a, r AS b, p FROM {links} UNION ALL SELECT r, l, p FROM {links})
        WHERE p > {floor} AND a <> b GROUP BY a, b""",
    )
    members = space.table(
        "members", f"SELECT node, node AS grp, size FROM {nodes} WHERE node IN (SELECT a FROM {edges})"
    )
    while True:
        moves = space.table("moves", _moves(edges, members, tags, round(CERTAIN * threshold), least_mean))
        if not space.count(moves):
            space.drop(moves, edges)
            return members
        spent = moves, edges, members
        members = space.table(
            "members",
            f"""
            SELECT node, coalesce(target, grp) AS grp, size
            FROM {members} LEFT JOIN {moves} ON mover = grp""",
        )
        edges = space.table(
            "edges",
            f"""
            SELECT coalesce(ma.target, a) AS a, coalesce(mb.target, b) AS b,
              CAST(sum(total) AS bigint) AS total, max(peak) AS peak
            FROM {edges} LEFT JOIN {moves} ma ON ma.mover = a LEFT JOIN {moves} mb ON mb.mover = b
            WHERE coalesce(ma.target, a) <> coalesce(mb.target, b)
            GROUP BY 1, 2""",
        )
        space.drop(*spent)


def _moves(edges: str, members: str, tags: str | None, threshold: int, least_mean: str) -> str:
    """(mover, target) for one round: groups that are each other's best merge, and the near-certain follow."""
    allowed, tagged = "eligible", "false"
    if tags:
        held = f"(SELECT grp, scope, label FROM {tags} JOIN {members} USING (node))"
        allowed = f"""(
          SELECT eligible.* FROM eligible LEFT JOIN (
            SELECT DISTINCT e.a, e.b FROM eligible e JOIN {held} ta ON ta.grp = e.a
            JOIN {held} tb ON tb.grp = e.b AND tb.scope = ta.scope WHERE ta.label <> tb.label
          ) barred ON barred.a = eligible.a AND barred.b = eligible.b
          WHERE barred.a IS NULL OR strength = {FORCED})"""
        tagged = f"own.a IN (SELECT grp FROM {held})"
    return f"""
        WITH sizes AS (SELECT grp, CAST(sum(size) AS bigint) AS size FROM {members} GROUP BY grp),
        eligible AS (
          SELECT * FROM (
            SELECT a, b, least(sa.size, sb.size) AS smaller,
              CASE WHEN peak = {FORCED} THEN {FORCED} ELSE least({CERTAIN}, CAST(total AS double)
              / (least(sa.size, sb.size) * least(greatest(sa.size, sb.size), {_NEIGHBOURS}))) END AS strength
            FROM {edges} JOIN sizes sa ON sa.grp = a JOIN sizes sb ON sb.grp = b WHERE peak > {threshold}
          ) WHERE strength >= {least_mean}
        ),
        best AS (
          SELECT a, b, strength FROM (
            SELECT *, row_number() OVER (
              PARTITION BY a ORDER BY strength DESC, {x.scrambled("a + b")}, a + b
            ) AS place FROM {allowed}
          ) WHERE place = 1
        )
        SELECT mover, min(mover) OVER (PARTITION BY core) AS target FROM (
          SELECT own.a AS mover, least(other.a, other.b) AS core
          FROM best own JOIN best other ON other.a = own.b
          JOIN best back ON back.a = other.b AND back.b = other.a
          WHERE own.a = other.b OR own.strength = {FORCED}
            OR own.strength >= {max(threshold, round(0.95 * CERTAIN))} AND NOT ({tagged})
        )"""
