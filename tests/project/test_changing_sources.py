import json

import duckdb
import pyarrow
import pytest
from project_support import built, write_project
from recipe_support import step

import sqlgen

SPEC = "id: {type: int}\namt: {type: double%s}\n"
FOLDER = {
    "sqlgen.yaml": "stages: {dev: {source: 'raw/{view}'}}",
    "raw/orders/1.csv": "id,amt\n1,5.5\n",
    "config/a/orders.yaml": SPEC % "",
}


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_column_that_a_batch_drops_or_renames_is_named(tmp_path, caplog, ending):
    def run_with(number, **cells):
        sqlgen.convert(pyarrow.Table.from_pylist([cells]), tmp_path / f"raw/orders/{number}.{ending}")
        sqlgen.run(folder=tmp_path)

    write_project(tmp_path, {name: text for name, text in FOLDER.items() if not name.startswith("raw")})
    run_with(1, id=1, amt=5.5)
    run_with(2, amt=6.5, id=2)
    assert not caplog.text
    run_with(3, id=3)
    assert f"3.{ending} lacks 'amt', which" in caplog.text
    with pytest.raises(
        sqlgen.DataError, match=r"3\.\w+ lacks the column 'amt' of .*[12]\.\w+, and has 'amount'"
    ):
        run_with(3, id=3, amount=7)


def test_a_renamed_column_does_not_pass_a_recipes_mask(tmp_path):
    mask = step("MASK_RANGE", sourceColumns=["ssn"], maskSymbol="#", firstN=3)
    files = {
        "sqlgen.yaml": FOLDER["sqlgen.yaml"],
        "raw/people/1.csv": "id,ssn\n1,111-22\n",
        "raw/people/2.csv": "id,note,ssn_no\n2,new,333-44\n",
        "config/a/people.recipe.json": json.dumps([mask.to_plain()]),
    }
    write_project(tmp_path, files)
    message = r"2\.csv lacks the column 'ssn' of .*, and has 'ssn_no', or 'note' instead"
    with pytest.raises(sqlgen.DataError, match=message):
        sqlgen.run(folder=tmp_path)
    with pytest.raises(sqlgen.DataError, match=message):
        sqlgen.recipe.run([mask.to_plain()], tmp_path / "raw/people")
    joined = step("CUSTOM_EXPRESSION", expression="coalesce(`ssn`, `ssn_no`)", targetColumn="ssn")
    steps = [each.to_plain() for each in (joined, step("DELETE", sourceColumns=["ssn_no", "note"]), mask)]
    assert sqlgen.recipe.run(steps, tmp_path / "raw/people").to_pydict()["ssn"] == ["###-22", "###-44"]


@pytest.mark.parametrize(
    ("batch", "spec", "amount"),
    [
        ("id,amount\n2,7\n", SPEC % ", clean_actions: [coalesce: amount]", 7),
        ("id,amount\n2,7\n", SPEC % "" + "amount: {skip: true}", None),
        ("AMT,note,ID\n7,new,2\n", SPEC % "", 7),
        ("id\n2\n", SPEC % "", None),
    ],
)
def test_other_changes_of_a_batch_unite_by_name(tmp_path, batch, spec, amount):
    write_project(tmp_path, FOLDER | {"raw/orders/2.csv": batch, "config/a/orders.yaml": spec})
    sqlgen.run(folder=tmp_path)
    assert built(tmp_path, "FROM a.orders").rows == [(1, 5.5), (2, amount)]


def test_a_rename_is_found_across_a_batch_that_has_both_names(tmp_path):
    write_project(
        tmp_path,
        FOLDER | {"raw/orders/2.csv": "id,amt,amount\n2,7,7\n", "raw/orders/3.csv": "id,amount\n3,8\n"},
    )
    with pytest.raises(sqlgen.DataError, match=r"3\.csv lacks the column 'amt' of .*1\.csv"):
        sqlgen.run(folder=tmp_path)


def test_optional_keys_of_json_are_no_renames(tmp_path, caplog):
    files = {name: text for name, text in FOLDER.items() if not name.startswith("raw")}
    files["raw/orders/1.jsonl"] = '{"id": 1, "amt": 5.5}\n{"id": 2}\n'
    files["raw/orders/2.jsonl"] = '{"id": 3, "coupon": "x"}\n'
    write_project(tmp_path, files)
    sqlgen.run(folder=tmp_path)
    assert built(tmp_path, "FROM a.orders").rows == [(1, 5.5), (2, None), (3, None)]
    assert not caplog.text


def test_each_file_is_guarded_at_the_line_of_its_own_header(tmp_path):
    write_project(tmp_path, FOLDER | {"raw/orders/2.csv": "Export of May\n\nid,amt\n2,7\n"})
    sqlgen.run(folder=tmp_path)
    write_project(tmp_path, {"raw/orders/2.csv": "Export of June\n\nid,amt\n3,8\n"})
    assert built(tmp_path, "FROM a.orders").rows == [(1, 5.5), (3, 8)]
    write_project(tmp_path, {"raw/orders/2.csv": "Export of May\n\namt,id\n8,3\n"})
    with pytest.raises(sqlgen.DataError, match=r"2\.csv: the header has changed"):
        sqlgen.query("FROM a.orders", folder=tmp_path)


@pytest.mark.parametrize("small_bytes", [0, 1000])
def test_a_query_shows_new_rows_but_refuses_columns_that_moved(tmp_path, monkeypatch, small_bytes):
    monkeypatch.setattr("sqlgen.project.headers._SMALL_BYTES", small_bytes)

    def rows_after(text):
        write_project(tmp_path, {"raw/orders/1.csv": text.encode()})
        return sqlgen.query("FROM a.orders", folder=tmp_path).to_pydict()

    write_project(tmp_path, FOLDER | {"raw/orders/1.csv": "Export of March\n\nid,amt\n1,5.5\n"})
    stages = FOLDER["sqlgen.yaml"] + "\nviews: {b.ids: a.orders}"
    write_project(tmp_path, {"sqlgen.yaml": stages, "config/b/ids.yaml": "id: {type: int}"})
    sqlgen.run(folder=tmp_path)
    assert rows_after("Export of April\n\nid,amt\n1,5.5\n2,7\n") == {"id": [1, 2], "amt": [5.5, 7]}
    assert rows_after("\ufeffSaved by Excel\r\n\r\nid,amt\r\n4,2\r\n") == {"id": [4], "amt": [2]}
    assert rows_after('"May, final"\r\n\r\nid,amt\r\n4,"2\n"\r\n') == {"id": [4], "amt": [2]}
    for title in ("A longer\ntitle\n\n", "Other line breaks\r\n\r\n", '"An open quote\n\n'):
        with pytest.raises(sqlgen.DataError, match="header has changed"):
            rows_after(f"{title}id,amt\n4,2\n")
    moved = "Export of May\n\namt,id\n9,3\n"
    with pytest.raises(sqlgen.DataError, match=r"header has changed since a\.orders"):
        rows_after(moved)
    with pytest.raises(sqlgen.DataError, match=r"header has changed since a\.orders"):
        sqlgen.query('FROM "b"."IDS"', folder=tmp_path)
    with duckdb.connect(tmp_path / "build/dev.duckdb", read_only=True) as other_client:
        for query in (
            "FROM a.orders LIMIT 1",
            "SELECT id FROM a.orders WHERE amt > 2",
            "SELECT sum(id) FROM b.ids",
        ):
            with pytest.raises(duckdb.Error, match=r"1\.csv: the header has changed"):
                other_client.execute(query).fetchall()
    assert sqlgen.query("SELECT 1 AS orders", folder=tmp_path).num_rows == 1
    sqlgen.run(folder=tmp_path)
    assert rows_after(moved) == {"id": [3], "amt": [9]}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("amt: {type: date, format: '%M/%d/%Y'}", "a day but no month"),
        ("amt: {type: date, format: '%Y-%M'}", "minutes but no hour"),
        ("amt: {type: decimal(10,2)}", "Put the type in quotes"),
        ("amt:\n  type: int\nclean_actions: [trim]", "Indent it under its column"),
    ],
)
def test_slips_in_a_spec_are_named(tmp_path, spec, message):
    write_project(tmp_path, FOLDER | {"config/a/orders.yaml": spec})
    with pytest.raises(sqlgen.SpecError, match=message):
        sqlgen.run(folder=tmp_path)


@pytest.mark.parametrize("small_bytes", [0, 1000])
def test_the_guard_leaves_an_export_parallel(tmp_path, monkeypatch, small_bytes):
    monkeypatch.setattr("sqlgen.project.headers._SMALL_BYTES", small_bytes)
    write_project(tmp_path, FOLDER | {"raw/orders/1.csv": "Export of March\n\nid,amt\n1,5.5\n"})
    sqlgen.run(folder=tmp_path)
    with duckdb.connect(tmp_path / "build/dev.duckdb", read_only=True, config={"threads": 2}) as client:
        [(_, plan)] = client.execute("EXPLAIN (FORMAT json) COPY a.orders TO 'unwritten.parquet'").fetchall()
    assert json.loads(plan)[0]["name"] == "BATCH_COPY_TO_FILE"  # COPY_TO_FILE keeps order with one thread
