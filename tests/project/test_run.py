import csv
import json
from datetime import date

import duckdb
import pyarrow
import pyarrow.parquet as pq
import pytest
from project_support import STAGES, built, write_project

import sqlgen
from sqlgen.project.stage import load_stage
from sqlgen.project.views import compile_views

ORDERS = {
    "config/shop/orders.yaml": (
        "id: {type: int, conversion_required: true}\nn: {type: int, default: 0}\nnote: {type: string}"
    ),
    "raw/shop/orders.csv": "id,n,note\n1,5,NA\n2,five,\n3,1.5,nan\n4,five,\n",
}
LARGE = {
    "sqlgen.yaml": STAGES + "views:\n  a.large: shop.orders\n",
    "config/a/large.yaml": "id: {type: string, rename: order}",
}


def rows(folder, view):
    return built(folder, f"FROM {view}").rows


def test_run_reports_defaults_null_columns_and_rejects(cli, tmp_path):
    write_project(tmp_path, ORDERS)
    result = cli("run", "--rejects", "bad", "--show_null_columns", "--out", "out", "-v")
    assert result.code == 0
    assert "n: 3 cells are not int, such as '1.5', 'five'; set to the default, 0" in result.out
    assert "null columns: note" in result.out
    assert pq.read_table("out/shop/orders.parquet")["n"].to_pylist() == [5, 0, 0, 0]
    rejected = list(csv.DictReader((tmp_path / "bad/shop/orders.csv").read_text().splitlines()))
    assert [(row["id"], row["reject_reason"]) for row in rejected] == [
        ("2", "n is not int: five"),
        ("3", "n is not int: 1.5"),
        ("4", "n is not int: five"),
    ]
    write_project(tmp_path, {"raw/shop/orders.csv": "id,n,note\n1,5,x\n"})
    cli("run", "--rejects", "bad")
    assert (tmp_path / "bad/shop/orders.csv").read_text() == "id,n,note,reject_reason\n"


def test_several_views_can_be_chosen(cli, tmp_path):
    names = ("a.x", "a.y", "b.x", "c.x")
    files = {f"config/{name.replace('.', '/')}.yaml": "n: {type: int}" for name in names}
    files |= {f"raw/{name.replace('.', '/')}.csv": "n\n1\n" for name in names}
    write_project(tmp_path, files)
    assert cli("run", "--view", "y", "--view", "b.x", "--out", "out").code == 0
    assert sorted(f"{path.parent.name}.{path.stem}" for path in tmp_path.glob("out/*/*")) == ["a.y", "b.x"]
    assert [str(report.name) for report in sqlgen.run(db=["a", "c"], view="x")] == ["a.x", "c.x"]
    with pytest.raises(sqlgen.SpecError, match="no view matches"):
        sqlgen.run(view=[])


def test_views_build_in_dependency_order_and_any_client_can_read_them(tmp_path, monkeypatch):
    write_project(tmp_path / "it's here", ORDERS | LARGE)
    monkeypatch.chdir(tmp_path / "it's here/config")
    assert [str(report.name) for report in sqlgen.run(view="large")] == ["shop.orders", "a.large"]
    monkeypatch.chdir(tmp_path)
    with duckdb.connect("it's here/build/dev.duckdb") as plain:
        assert plain.sql('SELECT "order" FROM a.large').fetchall() == [("1",), ("2",), ("3",), ("4",)]


def test_what_needs_python_is_stored_as_a_table(tmp_path):
    spec = "note: {type: string, clean_actions: [{regex_extract: '(?<=n)a.*'}]}"
    write_project(tmp_path, ORDERS)
    sqlgen.run(folder=tmp_path)
    write_project(tmp_path, {"config/shop/orders.yaml": spec, "config/shop/wide.yaml": "é: {type: int}"})
    (tmp_path / "raw/shop/wide.csv").write_text("é\n1\n", encoding="utf-16")
    sqlgen.run(folder=tmp_path)
    with duckdb.connect(tmp_path / "build/dev.duckdb") as plain:
        assert plain.sql("FROM shop.orders").fetchall() == [(None,), (None,), ("an",), (None,)]
        assert plain.sql("FROM shop.wide").fetchall() == [(1,)]


def test_a_failed_run_leaves_the_earlier_views_and_outputs(cli, tmp_path):
    write_project(tmp_path, ORDERS | LARGE)
    assert cli("run", "--out", "out").code == 0
    exported = (tmp_path / "out/a/large.parquet").read_bytes()
    broken = ORDERS["config/shop/orders.yaml"].replace("default: 0", "conversion_required: true")
    write_project(tmp_path, {"config/shop/orders.yaml": broken, "config/a/large.yaml": "id: {type: int}"})
    result = cli("run", "--out", "out")
    assert result.code == 1
    assert "config/shop/orders.yaml:2: the column 'n' requires conversion" in result.err
    assert "'five'" in result.err
    assert rows(tmp_path, "a.large")[0] == ("1",)
    assert rows(tmp_path, "shop.orders")[1] == (2, 0, None)
    assert (tmp_path / "out/a/large.parquet").read_bytes() == exported


def test_a_bad_value_that_arrives_later_fails_the_query_by_name(cli, tmp_path):
    write_project(tmp_path, ORDERS)
    cli("run")
    write_project(tmp_path, {"raw/shop/orders.csv": "id,n,note\nx7,5,\n"})
    result = cli("query", "SELECT id FROM shop.orders")
    assert (result.code, result.out) == (1, "")
    assert "column id: not a valid int: x7" in result.err


def test_decimal_commas_fail_until_the_spec_says_which_mark_it_is(cli, tmp_path):
    write_project(
        tmp_path, {"config/a/v.yaml": "price: {type: double}", "raw/a/v.csv": "id;price\n1;1,250\n2;12,5\n"}
    )
    result = cli("run")
    assert result.code == 1
    assert "'price' has decimal commas, such as '12,5'" in result.err
    write_project(tmp_path, {"config/a/v.yaml": "price: {type: double, decimal: ','}"})
    assert cli("run").code == 0
    assert rows(tmp_path, "a.v") == [(1.25,), (12.5,)]


def test_a_table_of_the_users_is_never_replaced(cli, tmp_path):
    write_project(tmp_path, ORDERS)
    (tmp_path / "build").mkdir()
    with duckdb.connect(tmp_path / "build/dev.duckdb") as plain:
        plain.execute("CREATE SCHEMA shop; CREATE TABLE shop.orders AS SELECT 42")
    result = cli("run")
    assert result.code == 1
    assert "did not build" in result.err
    assert rows(tmp_path, "shop.orders") == [(42,)]


def test_no_output_replaces_a_source(cli, tmp_path):
    write_project(tmp_path, ORDERS)
    cli("run")
    for call in (
        ["run", "--out", "raw", "--format", "csv"],
        ["run", "--rejects", "raw"],
        ["query", "FROM shop.orders", "-o", "raw/shop/orders.csv"],
    ):
        assert cli(*call).code == 2
    assert (tmp_path / "raw/shop/orders.csv").read_text() == ORDERS["raw/shop/orders.csv"]


def test_query_reads_and_changes_nothing(cli, tmp_path):
    write_project(tmp_path, ORDERS)
    assert "sqlgen run" in cli("query", "SELECT 1").err
    cli("run")
    assert cli("query", "SELECT id FROM shop.orders ORDER BY id DESC LIMIT 2; -- last").out == "id\n4\n3\n"
    assert sqlgen.query("SELECT sum(n) AS n FROM shop.orders")["n"].to_pylist() == [5]
    for wrong in ("DROP VIEW shop.orders", "SELECT 1; SELECT 2", "SELECT nope FROM shop.orders", "SELEC"):
        assert cli("query", wrong).code == 2


def test_every_problem_is_reported_at_once_with_its_line(cli, tmp_path):
    spec = """
        id:
          type: integr
        n:
          type: int
          defualt: 1
          clean_actions: [remove_nas]
        note:
          type: date
          default: soon
        note:
          type: string
        nota:
          type: string
    """
    cycle = {f"config/c/{name}.yaml": "x: {type: int}" for name in "ab"}
    stages = STAGES + "views:\n  c.a: c.b\n  c.b: c.a\n"
    write_project(tmp_path, ORDERS | cycle | {"config/shop/orders.yaml": spec, "sqlgen.yaml": stages})
    result = cli("run")
    assert result.code == 2
    for expected in (
        "orders.yaml:2: unknown type 'integr'\n  Did you mean 'int'?",
        "orders.yaml:5: unknown key 'defualt' in the column 'n'\n  Did you mean 'default'?",
        "orders.yaml:6: unknown action 'remove_nas'\n  Did you mean 'remove_na'?",
        "orders.yaml:9: the default 'soon' is not of type date",
        "orders.yaml:10: 'note' is given twice, first on line 7",
        "orders.yaml:12: there is no column 'nota'\n  Did you mean 'note'?",
        "cycle: c.a -> c.b -> c.a",
    ):
        assert expected in result.err
    assert not (tmp_path / "build/dev.duckdb").exists()


@pytest.mark.parametrize(
    ("files", "call", "message"),
    [
        ({}, "run --view order", "Did you mean 'orders'"),
        ({}, "run --db sohp", "no database matches"),
        ({}, "run --view order --view orders", "no view matches 'order'"),
        ({}, "run --stage prod --stage dev", "--stage is given 2 times"),
        ({}, "profile raw/shop/orders.csv --rules a.json --rules b.json", "--rules is given 2 times"),
        ({}, "match run raw/shop/orders.csv --key n --key=id", "--key is given 2 times"),
        ({"sqlgen.yaml": STAGES + "config: []"}, "run", "config"),
        ({"sqlgen.yaml": STAGES + "config: [config, raw]"}, "run", "config"),
        ({"sqlgen.lock": '{"format_version": 1, "stages": {"dev": []}}'}, "run", "not as sqlgen wrote it"),
        ({}, "run --stage prd", "Did you mean 'prod'"),
        ({}, "run --stage prod", "sqlgen deploy"),
        ({"config/shop/b.yaml": "x: {type: int}"}, "run", "raw/shop/b.*"),
        ({"config/shop/orders.yml": "x: {type: int}"}, "run", "defines the same"),
        ({"config/shop/orders.yaml": ""}, "run", "no columns"),
        ({"config/shop/orders.yaml": "id: int"}, "run", "Write `type: int`"),
        ({"config/shop/orders.yaml": "id: {type: int, default: 1.5}"}, "run", "not of type int"),
        ({"config/shop/orders.yaml": "id: {type: date, format: dd/MM/yyyy}"}, "run", "strftime"),
        ({"config/shop/orders.yaml": "id: {type: int, clean_actions: [replace]}"}, "run", "'old'"),
        ({"config/shop/orders.yaml": "id: {type: int, clean_actions: [coalesce: nn]}"}, "run", "no column 'nn'"),
        ({"config/shop/orders.yaml": "id: {type: int}\nn: {type: int, rename: ID}"}, "run", "two columns"),
        ({"config/shop/orders.yaml": "a: " + "[" * 99 + "]" * 99}, "run", "limit of 64 levels"),
        ({"config/shop/orders.yaml": "a: &a0 [x]\n"
          + "".join(f"b{n}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9))},
         "run", "aliases"),
        ({"config/shop/orders.yaml": "id: {type: int, rename: 'a,b'}"}, "generate --stage prod", "no comma"),
        ({"config/shop/a-b.yaml": "id: {type: int}"}, "generate --stage prod", "cannot name"),
        ({"config/shop/orders.yaml": "".join(f"c{n}: {{type: timestamp}}\n" for n in range(900))},
         "generate --stage prod", "262,144"),
        ({"sqlgen.yaml": "stages:\n  dev:\n    source: ${NO_SUCH_VARIABLE}/x.csv"}, "run",
         "sqlgen.yaml:3: the environment variable"),
        ({"macros/m.sql": "{% macro convert_to_int(field) %}\n{% if %}{% endmacro %}"}, "run", "macros/m.sql:2"),
        ({"macros/m.sql": "{% macro to(field) %}{{ field.__class__.__mro__ }}{% endmacro %}",
          "config/shop/orders.yaml": "id: {type: int, clean_actions: to}"}, "run", "unsafe"),
        ({"macros/m.sql": "{% macro to(field) %}soundex({{ field }}){% endmacro %}",
          "config/shop/orders.yaml": "id: {type: int, clean_actions: to}"}, "run",
         "in the macro to, macros/m.sql"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)  # fmt: skip
def test_a_wrong_call_or_spec_is_exit_2(cli, tmp_path, files, call, message):
    write_project(tmp_path, ORDERS | files)
    result = cli(*call.split())
    assert (result.code, message in result.err) == (2, True), result.err
    assert not list(tmp_path.glob("build/**/*.sql"))


def test_generate_for_duckdb_writes_views_that_run(cli, tmp_path):
    write_project(tmp_path, ORDERS | LARGE)
    assert cli("generate", "--out", "sql").code == 0
    with duckdb.connect() as plain:
        plain.execute("CREATE SCHEMA shop; CREATE SCHEMA a")
        for name in ("shop/orders", "a/large"):
            plain.execute((tmp_path / f"sql/{name}.sql").read_text())
        assert plain.sql('SELECT max("order") FROM a.large').fetchall() == [("4",)]


def test_a_recipe_compiles_offline_from_the_lock(cli, tmp_path):
    step = {"Operation": "ONE_HOT_ENCODING", "Parameters": {"sourceColumn": "kind"}}
    recipe = {
        "config/a/v.recipe.json": json.dumps([{"Action": step}]),
        "raw/a/v.csv": "day,kind\n2024-03-05,x\n",
    }
    write_project(tmp_path, recipe)
    assert "sqlgen.lock" in cli("generate", "--stage", "prod").err
    assert cli("run").code == 0
    assert rows(tmp_path, "a.v")[0][0] == date(2024, 3, 5)
    (tmp_path / "raw/a/v.csv").unlink()
    assert cli("generate", "--stage", "prod").code == 0


def test_a_failed_rule_fails_the_run(cli, tmp_path):
    rule = {"Name": "small", "CheckExpression": ":c < :v", "SubstitutionMap": {":c": "`n`", ":v": "5"}}
    write_project(
        tmp_path, ORDERS | {"config/shop/orders.rules.json": json.dumps({"Name": "r", "Rules": [rule]})}
    )
    result = cli("run")
    assert result.code == 1
    assert "small" in result.err


def test_profile_and_match_files_build_reports_and_a_table_that_views_can_read(cli, tmp_path):
    names = "".join(
        f"{n},{name}\n" for n, name in enumerate(["sample bakery", "sample bakery", "demo tools"])
    )
    files = {
        "sqlgen.yaml": STAGES + "views:\n  a.ids: a.firms_matched\n",
        "raw/a/firms.csv": "id,name\n" + names,
        "config/a/firms.yaml": "id: {type: int}\nname: {type: string}",
        "config/a/firms.profile.json": "{}",
        "config/a/firms.match.yaml": "key: id",
        "config/a/ids.yaml": "match_id: {type: bigint}",
    }
    write_project(tmp_path, files)
    for _ in range(2):
        assert cli("run").code == 0
    assert json.loads((tmp_path / "build/reports/a/firms.profile.json").read_text())["sampleSize"] == 3
    [first, second, third] = rows(tmp_path, "a.ids")
    assert first == second != third


@pytest.mark.parametrize(("repeats", "is_exported"), [(1, False), (4000, False), (4000, True)])
def test_misfits_are_counted_per_column_in_small_and_large_sources(tmp_path, repeats, is_exported):
    source = {f"n{index}": ["1", "x" * index, "2"] * repeats for index in range(7)}
    source |= {"day": ["2024-01-01", "soon", "later"] * repeats, "spare": ["5", "?", "5"] * repeats}
    spec = "".join(f"n{index}: {{type: int}}\n" for index in range(1, 7))
    spec += "spare: {type: string, clean_actions: [upper]}\n"
    spec += "day: {type: date, default: 2000-01-01}\nn0: {type: int, clean_actions: [coalesce: spare]}"
    write_project(tmp_path, {"config/a/v.yaml": spec, "raw/a/v.parquet": source})
    [report] = sqlgen.run(folder=tmp_path, out=tmp_path / "out" if is_exported else None)
    assert (
        not is_exported
        or pq.read_table(tmp_path / "out/a/v.parquet")["n1"].to_pylist() == [1, None, 2] * repeats
    )
    assert report.rows == 3 * repeats
    assert {found.column.name: (found.count, found.examples) for found in report.misfits} == {
        **{f"n{index}": (repeats, ["x" * index]) for index in range(1, 7)},
        "day": (2 * repeats, ["later", "soon"]),
        "n0": (repeats, ["?"]),
    }


@pytest.mark.parametrize("settings", ["type: double", "type: int, decimal: ., conversion_required: true"])
def test_a_large_export_appears_only_if_the_checks_pass(tmp_path, settings):
    write_project(
        tmp_path, {"config/a/v.yaml": f"n: {{{settings}}}", "raw/a/v.parquet": {"n": ["1"] * 20000 + ["1,5"]}}
    )
    with pytest.raises(sqlgen.DataError, match=r"v\.yaml:1: .*'1,5'"):
        sqlgen.run(folder=tmp_path, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_second_data_set_may_be_named_source(cli, tmp_path):
    parameters = {
        "joinKeys": '[{"key": "id", "value": "code"}]',
        "joinType": "INNER_JOIN",
        "secondaryDatasetName": "source",
    }
    files = {
        "sqlgen.yaml": STAGES + "views:\n  shop.sales: {with: {source: '{db}.codes'}}\n",
        "config/shop/sales.recipe.json": json.dumps(
            [{"Action": {"Operation": "JOIN", "Parameters": parameters}}]
        ),
        "raw/shop/sales.csv": "id\n1\n",
    }
    write_project(tmp_path, files)
    (tmp_path / "build").mkdir()
    with duckdb.connect(tmp_path / "build/dev.duckdb") as database:
        database.execute("CREATE SCHEMA shop; CREATE TABLE shop.codes AS SELECT 1 AS code")
    assert cli("run").code == 0
    [view] = compile_views(load_stage("prod", tmp_path))
    assert list(view.schema) == ["id", "code"]


@pytest.mark.parametrize("settings", ["", "views: {a.v: {order_by: [n DESC, row]}}"])
def test_an_export_of_several_row_groups_counts_each_misfit_once_and_keeps_its_order(tmp_path, settings):
    cells = ["$1", "", "x", None, "2-3"] * 60_000
    spec = "row: {type: int}\nn: {type: double, clean_actions: [trim, keep_only_numbers]}"
    write_project(tmp_path, {"sqlgen.yaml": STAGES + settings, "config/a/v.yaml": spec, "raw/a/.keep": ""})
    source = pyarrow.table({"row": list(map(str, range(len(cells)))), "n": cells})
    pq.write_table(source, tmp_path / "raw/a/v.parquet", row_group_size=50_000)
    [report] = sqlgen.run(folder=tmp_path, out=tmp_path / "out")
    assert [(found.count, found.examples) for found in report.misfits] == [(120_000, ["2-3", "x"])]
    rows = sorted(range(len(cells)), key=lambda row: bool(settings and row % 5))
    assert pq.read_table(tmp_path / "out/a/v.parquet").to_pydict() == {
        "row": rows,
        "n": [None if row % 5 else 1.0 for row in rows],
    }


def test_misfits_of_a_column_that_the_recipe_hides_show_only_their_form(cli, tmp_path):
    steps = [{"Action": {"Operation": "DELETE", "Parameters": {"sourceColumns": '["born"]'}}}]
    files = {
        "config/a/v.yaml": "n: {type: int}\nborn: {type: date}",
        "config/a/v.recipe.json": json.dumps(steps),
        "raw/a/v.csv": "n,born\n1,2001-02-03\ntwo,3 Feb 1961\n",
    }
    write_project(tmp_path, files)
    shown = cli("run").out
    assert "such as 'two'" in shown
    assert "born: 1 cell is not date, of the form '9 xxx 9999'" in shown
