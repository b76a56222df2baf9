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
