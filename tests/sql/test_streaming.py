import pytest

from sqlgen.sql.expression import sql
from sqlgen.sql.relation import Relation
from sqlgen.sql.types import BIGINT

ROWS = 400_000  # several row groups, so that threads could mix them


@pytest.mark.parametrize("is_sorted_too", [False, True])
def test_neighbours_in_file_order(duck, tmp_path, is_sorted_too):
    path = tmp_path / "n.parquet"
    duck.query(f"COPY (SELECT i * 7919 % {ROWS + 9} AS n FROM range({ROWS}) r(i)) TO '{path}'")
    rows = Relation.scan(f"'{path}'", {"n": BIGINT}, ["file_row_number"])
    rows = rows.where(sql("n % 3 > 0", n=rows["n"]))
    beside = {
        way: rows.over(sql(f"{way}(n, 2)", n=rows["n"]), order_by=rows.order) for way in ("lag", "lead")
    }
    if is_sorted_too:
        beside["alike"] = rows.over(sql("count(*)"), partition_by=[rows["n"]])
    statement = rows.with_columns({"place": rows.row_number(), **beside}).sql_for(duck)
    kept = [n for i in range(ROWS) if (n := i * 7919 % (ROWS + 9)) % 3]
    expected = zip(kept, range(1, ROWS), [None, None, *kept], [*kept[2:], None, None], strict=False)
    assert [row[:4] for row in duck.query(statement).rows] == list(expected)
    assert ("ORDER BY" in statement) == is_sorted_too


def test_neighbours_that_are_joined_back_to_wide_files(duck, tmp_path):
    others = [f"c{n}" for n in range(10)]
    for part in (0, 1):
        cells = f"SELECT i AS n, {', '.join(f'0 AS {name}' for name in others)}"
        numbers = f"range({part * ROWS // 2}, {(part + 1) * ROWS // 2}) r(i)"
        duck.query(f"COPY ({cells} FROM {numbers}) TO '{tmp_path}/{part}.parquet' (ROW_GROUP_SIZE 10000)")
    schema = dict.fromkeys(["n", *others], BIGINT)
    rows = Relation.scan(f"'{tmp_path}/*.parquet'", schema, ["file_index", "file_row_number"])
    rows = rows.where(sql("n % 3 > 0", n=rows["n"]))
    deep = rows["n"]
    for _ in range(30):  # its window stands in a later SELECT, after the first join
        deep = sql("n + 1", n=deep)
    above, below = (
        rows.over(sql(call, n=n), order_by=rows.order)
        for call, n in (("lag(n)", rows["n"]), ("lead(n)", deep))
    )
    statement = rows.with_columns({"above": above, "below": below}, after="n").sql_for(duck)
    kept = [n for n in range(ROWS) if n % 3]
    expected = zip(kept, [None, *kept], [*(n + 30 for n in kept[1:]), None], strict=False)
    assert [row[:3] for row in duck.query(statement).rows] == list(expected)
    assert (statement.count(" JOIN "), statement.count("OVER ()")) == (2, 1)
