import random

import pytest
from sql_support import rows_of, same

from sqlgen.errors import SpecError
from sqlgen.sql.expression import sql
from sqlgen.sql.quoting import TableName
from sqlgen.sql.relation import Relation, SortKey
from sqlgen.sql.types import BIGINT, DOUBLE, INTEGER, VARCHAR, array_of, row_of


def sample():
    return Relation.values(
        {"k": VARCHAR, "n": INTEGER}, [("b", 4), ("a", None), ("b", 1), (None, 10), ("a", 2)]
    )


def test_a_window_sees_the_rows_of_its_own_step(engine):
    rows = sample()
    rows = rows.with_columns({"before": rows.total(sql("count(*)"))})
    rows = rows.where(sql("n < 5", n=rows["n"]))
    rows = rows.with_columns({"after": rows.total(sql("count(*)")), "place": rows.row_number()}, after="k")
    rows = rows.where(sql("p > 1", p=rows["place"]))
    assert rows_of(engine, rows) == [("b", 3, 2, 1, 5), ("a", 3, 3, 2, 5)]


def test_whole_column_values(engine):
    rows = sample()
    values = {
        "median": rows.quantile(rows["n"], 0.5),
        "low": rows.quantile(rows["n"], 0.1),
        "top": rows.most_frequent(rows["k"]),
    }
    values["spread"] = rows.quantile(sql("abs(n - m)", n=rows["n"], m=values["median"]), 0.5)
    for statement in (rows.select(values).sql(engine.dialect), rows.select(values).sql_for(engine)):
        assert same(engine.query(statement).rows, [(3.0, 1.3, "a", 1.5)] * 5)


def test_sorting_keeps_the_order_of_ties_and_survives_renaming(engine):
    rows = sample()
    rows = rows.sort([SortKey(rows["k"], descending=True, nulls_first=True)]).select({"k": rows["n"]})
    assert rows_of(engine, rows) == [(10,), (4,), (1,), (None,), (2,)]
    assert rows_of(engine, rows.limit(2)) == [(10,), (4,)]


def test_groups_come_in_order_of_first_appearance(engine):
    rows = sample()
    grouped = rows.group_by({"k": rows["k"]}, {"n": sql("sum(n)", n=rows["n"])})
    assert rows_of(engine, grouped) == [("b", 5), ("a", 2), (None, 10)]


def test_join_and_union_keep_order(engine):
    names = Relation.values({"k": VARCHAR, "n": DOUBLE}, [("a", 0.5), ("z", 1.5), ("a", 2.5)])
    joined = sample().join(names, "FULL", lambda left, right: sql("a = b", a=left["k"], b=right["k"]))
    picked = joined.rows.select({"n": joined.left["n"], "m": joined.right["n"]})
    expected = [(4, None), (None, 0.5), (None, 2.5), (1, None), (10, None), (2, 0.5), (2, 2.5), (None, 1.5)]
    assert rows_of(engine, picked) == expected
    assert [n for _, n in rows_of(engine, names.union([sample()]))] == [0.5, 1.5, 2.5, 4, None, 1, 10, 2]


def test_unnest_keeps_rows_whole(engine):
    items = array_of(row_of({"a": INTEGER, "b c": VARCHAR}))
    given = Relation.values(
        {"id": INTEGER, "items": items}, [(1, [{"a": 2, "b c": "x"}, {"a": 1}]), (2, []), (3, None)]
    )
    rows, item, place = given.unnest(given["items"])
    picked = rows.select({"id": rows["id"], "text": sql('item."b c"', item=item), "place": place})
    assert rows_of(engine, picked) == [(1, "x", 1), (1, None, 2)]


def test_a_table_has_no_order():
    with pytest.raises(SpecError, match="--order-by"):
        Relation.table(TableName("db", "t"), {"n": INTEGER}).row_number()


def test_a_scan_keeps_its_order_through_windows_and_totals(duck):
    duck.query("CREATE TABLE t AS SELECT (i * 7919) % 300007 AS n FROM range(300000) r(i)")
    rows = Relation.scan("t", {"n": BIGINT}, ["rowid"])
    expected = [n for i in range(300000) if (n := i * 7919 % 300007) % 1000 in range(6)]
    kept = rows.where(sql("n % 1000 IN (0, 1, 2, 3, 4, 5)", n=rows["n"]))
    for extra in (
        kept["n"],
        kept.total(sql("max(n)", n=kept["n"])),
        kept.over(sql("count(*)"), partition_by=[kept["n"]]),
    ):
        wider = kept.with_columns({"extra": extra})
        for statement in (wider.sql("duckdb"), wider.sql_for(duck)):
            assert [row[0] for row in duck.query(statement).rows] == expected


def random_pipeline(seed, steps):
    """The same random steps on a relation and on Python lists."""
    chance = random.Random(seed)
    model = [[chance.choice([None, *map(float, range(20))]) for _ in "abc"] for _ in range(60)]
    rows = Relation.values(dict.fromkeys("abc", DOUBLE), model)
    for step in range(steps):
        to, of = chance.randrange(3), chance.randrange(3)
        target, source = rows["abc"[to]], rows["abc"[of]]
        kind = chance.choice(["fill", "lag", "mix", "mix", "filter", "sort"])
        if kind == "filter":
            rows = rows.where(sql("x IS DISTINCT FROM v", x=source, v=float(step % 40)))
            model = [row for row in model if row[of] != step % 40]
            continue
        if kind == "sort":
            rows = rows.sort([SortKey(source)])
            model.sort(key=lambda row, of=of: (row[of] is None, row[of] or 0))
            continue
        if kind == "fill":
            new = sql("coalesce(x, top)", x=target, top=rows.total(sql("max(x)", x=source)))
            top = max((row[of] for row in model if row[of] is not None), default=None)
            values = [top if row[to] is None else row[to] for row in model]
        elif kind == "lag":
            new = rows.over(sql("lag(x)", x=source), order_by=rows.required_order())
            values = [None, *(row[of] for row in model)]
        else:
            new = sql(
                "CASE WHEN x IS NULL THEN y WHEN x < y THEN x + 1 ELSE (x + y) % 23 END", x=target, y=source
            )
            pairs = [(row[to], row[of]) for row in model]
            values = [
                y if x is None else None if y is None else x + 1 if x < y else (x + y) % 23 for x, y in pairs
            ]
        rows = rows.with_columns({"abc"[to]: new})
        for row, value in zip(model, values, strict=False):
            row[to] = value
    return rows, [tuple(row) for row in model]


@pytest.mark.parametrize("seed", range(6))
def test_random_pipelines_match_a_python_model(engine, seed):
    rows, expected = random_pipeline(seed, 25)
    assert rows_of(engine, rows) == expected
    if engine.dialect == "duckdb":
        assert engine.query(rows.sql("duckdb")).rows == expected


def test_sql_grows_in_proportion_to_the_steps():
    def size(steps):
        rows = sample()
        for step in range(steps):
            rows = rows.with_columns({"k": sql("IF(k = '', k || k, upper(k))", k=rows["k"])})
            rows = rows.where(sql("length(k) <> n", k=rows["k"], n=step + 100))
        return len(rows.sql("duckdb"))

    assert size(400) < 4.5 * size(100)
