import io
import json
import math
from datetime import date, datetime

import pyarrow
import pyarrow.parquet as pq
import pytest
import sqlglot
from project_support import built
from remote_support import Project, stage_settings

import sqlgen
from sqlgen.rules.selector import Selector

EVENT = {"id": 7, "user": {"firstName": "Zoë", "home": {"zip": "02134"}}, "tags": ["a"]}


def write_sources(project):
    project.write(f"raw/{project.db}/orders.csv", 'Sample export\n\nid;"Amount, USD"\n1;$5.50\n2;\n')
    amount = {"type": "double", "rename": "amount", "clean_actions": ["keep_only_numbers"]}
    project.view("orders", {"id": {"type": "int"}, "Amount, USD": amount})
    project.write(f"raw/{project.db}/events.jsonl", json.dumps(EVENT))
    fields = {"user.firstName": "name", "user.home.zip": "zip"}
    project.view("events", {path: {"type": "string", "rename": name} for path, name in fields.items()})
    project.view("ids", {"id": {"type": "bigint"}}, source=f"{project.db}.orders")
    sqlgen.run(folder=project.root)


def test_uploaded_sources_give_the_local_rows_on_trino(tmp_path, db, trino, trino_url):
    project = Project(tmp_path, db, trino, stage_settings("trino", trino_url, db))
    write_sources(project)
    for statement in sqlgen.upload(tmp_path / "the lake", "prod", folder=tmp_path):
        trino.execute(statement)
    assert project.names("_raw") == {"orders", "events"}
    for _ in ("from the local record", "from the stage's own"):
        sqlgen.deploy("prod", folder=tmp_path)
        assert project.rows("orders") == [(1, 5.5), (2, None)]
        assert project.rows("events") == [("Zoë", "02134")]
        sqlgen.record("prod", folder=tmp_path)


def test_a_batch_with_a_new_column_goes_live_by_the_hints(tmp_path, db, trino, trino_url):
    def upload_and_deploy():
        for statement in sqlgen.upload(tmp_path / "lake", "prod", folder=tmp_path):
            trino.execute(statement)
        sqlgen.deploy("prod", folder=tmp_path)

    project = Project(tmp_path, db, trino, stage_settings("trino", trino_url, db))
    project.write(f"raw/{db}/orders.csv", "amount\n1\n")
    project.view("orders", {"amount": {"type": "int"}})
    upload_and_deploy()
    project.write(f"raw/{db}/orders.csv", "amount,euros\n1,\n,2\n")
    project.view("orders", {"amount": {"type": "int", "clean_actions": [{"coalesce": "euros"}]}})
    with pytest.raises(sqlgen.DataError, match="drop the table and declare it again"):
        upload_and_deploy()
    trino.execute(f"DROP TABLE {db}_raw.orders")
    upload_and_deploy()
    assert project.rows("orders") == [(1,), (2,)]


def test_a_deploy_that_outgrows_its_record_says_so(tmp_path, db, trino, trino_url):
    project = Project(tmp_path, db, trino, stage_settings("trino", trino_url, db))
    project.view("orders", "[]", ending="recipe.json")
    project.write(f"raw/{db}/orders.csv", "id,amount\n1,5\n")
    for statement in sqlgen.upload(tmp_path / "lake", "prod", folder=tmp_path):
        trino.execute(statement)
    sqlgen.record("prod", folder=tmp_path)
    project.write(f"raw/{db}/orders.csv", "id,amount\n1,5\n2,N/A\n")
    sqlgen.upload(tmp_path / "lake", "prod", folder=tmp_path)
    with pytest.raises(sqlgen.DataError, match="sqlgen record --stage prod"):
        sqlgen.deploy("prod", folder=tmp_path)
    sqlgen.record("prod", folder=tmp_path)
    sqlgen.deploy("prod", folder=tmp_path)
    assert project.rows("orders") == [(1, "5"), (2, "N/A")]


def test_for_athena_the_files_go_to_s3_and_the_statements_are_hives(tmp_path, bucket, cli):
    project = Project(tmp_path, "shop", None, {"engine": "athena"})
    write_sources(project)
    result = cli("upload", f"s3://{bucket.name}/raw", "--stage", "prod")
    assert result.code == 0, result.err
    _, *tables = sqlglot.parse(result.out, "hive")
    declared = {}
    for table in tables:
        folder = table.find(sqlglot.exp.LocationProperty).name.removeprefix(f"s3://{bucket.name}/")
        [stored] = bucket.objects.filter(Prefix=folder)
        rows = pq.read_table(io.BytesIO(stored.get()["Body"].read())).to_pylist()
        declared[table.this.this.name] = {c.name: c.kind.sql("duckdb") for c in table.this.expressions}, rows
    assert declared["orders"] == (
        {"id": "TEXT", "Amount USD": "TEXT"},
        [{"id": "1", "Amount USD": "$5.50"}, {"id": "2", "Amount USD": None}],
    )
    user = 'STRUCT("firstName" TEXT, "home" STRUCT("zip" TEXT))'
    assert declared["events"] == ({"id": "BIGINT", "user": user, "tags": "TEXT[]"}, [EVENT])


def test_a_mask_sees_the_same_text_under_a_name_with_a_comma(tmp_path, db, trino, trino_url):
    project = Project(tmp_path, db, trino, stage_settings("trino", trino_url, db))
    project.write(f"raw/{db}/people.csv", '"Born, local"\n3/26/1968\n')
    mask = {"sourceColumns": '["Born, local"]', "maskSymbol": "#", "start": "-4"}
    steps = [{"Action": {"Operation": "MASK_RANGE", "Parameters": mask}}]
    project.view("people", json.dumps(steps), ending="recipe.json")
    sqlgen.run(folder=tmp_path)
    for statement in sqlgen.upload(tmp_path / "lake", "prod", folder=tmp_path):
        trino.execute(statement)
    sqlgen.deploy("prod", folder=tmp_path)
    assert project.rows("people") == [("3/26/####",)]


def test_awkward_parquet_gives_the_same_rows_in_both_stages(tmp_path, db, trino, trino_url):
    project = Project(tmp_path, db, trino, stage_settings("trino", trino_url, db))
    source = {
        "İl": ["a", "b"],
        "small": pyarrow.array([1.5, None], pyarrow.float32()),
        "odd": [math.nan, 0.5],
        "tags": [['😀"é\n'], [""]],
        "seen": [datetime(2023, 12, 31, 23, 59, 59, 999_999), datetime(2023, 12, 31)],
    }
    (tmp_path / "raw" / db).mkdir(parents=True)
    pq.write_table(pyarrow.table(source), tmp_path / f"raw/{db}/v.parquet")
    types = {"small": "double", "odd": "string", "tags": "string", "seen": "date"}
    project.view("v", {"İl": {"type": "string", "rename": "il"}} | {k: {"type": v} for k, v in types.items()})
    sqlgen.run(folder=tmp_path)
    for statement in sqlgen.upload(tmp_path / "lake", "prod", folder=tmp_path):
        trino.execute(statement)
    sqlgen.deploy("prod", folder=tmp_path)
    expected = [
        ("a", 1.5, "NaN", '["😀\\"é\\n"]', date(2024, 1, 1)),
        ("b", None, "0.5", '[""]', date(2023, 12, 31)),
    ]
    assert built(tmp_path, f"FROM {db}.v").rows == project.rows("v") == expected


def test_a_pattern_picks_columns_whose_capitals_a_catalog_has_dropped():
    assert Selector("Admit.*", is_regex=True).pick(["id", "admit date"]) == ["admit date"]
    assert Selector("[A-Z].*", is_regex=True).pick(["id", "Admit Date"]) == ["Admit Date"]


def test_names_that_a_table_could_not_tell_apart_are_refused(tmp_path):
    project = Project(tmp_path, "shop", None, {"engine": "athena"})
    project.view("sales", {"net, EUR": {"type": "int", "rename": "a"}, "net EUR": {"type": "int"}})
    with pytest.raises(sqlgen.SpecError, match="'net, EUR' would have the name of 'net EUR'"):
        sqlgen.generate("prod", folder=tmp_path)


def test_athena_cannot_read_a_local_folder(tmp_path):
    Project(tmp_path, "shop", None, {"engine": "athena"})
    with pytest.raises(sqlgen.SpecError, match="Name a folder on S3"):
        sqlgen.upload("lake", "prod", folder=tmp_path)


def test_nothing_is_uploaded_unless_every_view_passes_its_checks(tmp_path):
    project = Project(tmp_path, "shop", None, stage_settings("trino", "http://127.0.0.1:9", "shop"))
    for name, cell in (("good", "1"), ("worse", "x")):
        project.write(f"raw/shop/{name}.csv", f"n\n2\n{cell}\n")
        project.view(name, {"n": {"type": "int", "conversion_required": True}})
    with pytest.raises(sqlgen.DataError, match="1 cell is not int"):
        sqlgen.upload(tmp_path / "lake", "prod", folder=tmp_path)
    assert not (tmp_path / "lake").exists() and not (tmp_path / "build").exists()
