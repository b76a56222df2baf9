import pytest
from sqlgen.matching.clustering import CERTAIN, FORCED, cluster
from sqlgen.matching.workspace import Local

from sqlgen.sql.types import BIGINT


def clique(nodes, p=0.99):
    return [(a, b, p) for a in nodes for b in nodes if a < b]


@pytest.mark.parametrize(
    ("links", "tags", "expected"),
    [
        (clique(range(4)) + clique(range(4, 8)) + [(3, 4, 0.9)], [], [{0, 1, 2, 3}, {4, 5, 6, 7}]),
        (
            clique(range(4)) + clique(range(4, 8)) + [(n, n + 4, 0.8) for n in range(4)] + [(0, 5, 0.8)],
            [],
            [{0, 1, 2, 3}, {4, 5, 6, 7}],
        ),
        ([(0, 1, 0.9), (1, 2, 0.8)], [], [{0, 1, 2}]),
        (clique(range(3), 0.45), [], []),
        (clique(range(40), 0.7), [], [set(range(40))]),
        ([(0, 1, 0.99), (1, 2, 0.98), (2, 3, 0.6)], [(0, 1, 1), (2, 1, 2)], [{0, 1}, {2, 3}]),
        ([(n, n + 1, FORCED / CERTAIN) for n in range(20)], [], [set(range(21))]),
    ],
    ids=["one link does not chain", "nor do a few", "chain of three", "weak", "ties", "kept apart", "forced"],
)
def test_average_link(duck, links, tags, expected):
    space = Local(duck)

    def table(names, rows):
        return space.constants("test", dict.fromkeys(names.split(), BIGINT), rows)

    members = cluster(
        space,
        table("l r p", [(a, b, round(p * CERTAIN)) for a, b, p in links]),
        table("node size", [(n, 1) for n in range(40)]),
        table("node scope label", tags) if tags else None,
        0.5,
    )
    found = space.rows(f"SELECT list(node) FROM {members} GROUP BY grp HAVING count(*) > 1 ORDER BY grp")
    assert [set(nodes) for (nodes,) in found] == expected
