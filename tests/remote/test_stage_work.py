"""Recipes and profiles over `<db>.<table> --stage S`."""

import contextlib
import io
import json
from datetime import date

import pyarrow.parquet
from remote_support import table_of_csv

import sqlgen
from sqlgen.engines.trino import Trino
from sqlgen.sql.relation import Relation
from sqlgen.sql.types import BIGINT, VARCHAR
from sqlgen.stages import landing
from sqlgen.stages.differences import same

PROD = ("--stage", "prod")
ABOUT_THE_RUN = ("jobName", "jobRunId", "location", "startedOn", "writtenOn")
SALES = """id,Item,price,sold on,code
1,tea,"1,250.50",2024-03-05,007
2,cup,4.5,2024-03-06,008
3,,,,
4,crème,4.5,2024-03-06,010
"""
STEPS = [
    {"Action": {"Operation": "UPPER_CASE", "Parameters": {"sourceColumn": "Item"}}},
    {"Action": {"Operation": "REMOVE_MISSING", "Parameters": {"sourceColumn": "price"}}},
]
CLEANED = [
    (1, "TEA", 1250.5, date(2024, 3, 5), "007"),
    (2, "CUP", 4.5, date(2024, 3, 6), "008"),
    (4, "CRÈME", 4.5, date(2024, 3, 6), "010"),
]


def sales(project, text=SALES):
    project.write("sales.csv", text)
    project.write("recipe.json", json.dumps(STEPS))
    table_of_csv(project.trino, f"{project.db}_raw.sales", project.root / "sales.csv")
    return f"{project.db}_raw.sales"


def test_a_recipe_runs_remotely_into_a_new_table(either_project, cli):
    project = either_project
    command = ("recipe", "run", "recipe.json", sales(project), *PROD, "-o", f"{project.db}.cleaned")
    outcome = cli(*command)
    assert outcome.code == 0, outcome.err
    assert "Wrote 3 rows" in outcome.err
    assert "Scanned" in outcome.err
    assert project.rows("cleaned") == CLEANED
    assert [
        tuple(row.values()) for row in sqlgen.recipe.run("recipe.json", "sales.csv").to_pylist()
    ] == CLEANED
    again = cli(*command)
    assert (again.code, project.rows("cleaned")) == (2, CLEANED)
    assert "exists, and is never replaced" in again.err


def test_a_result_is_unloaded_or_fetched(project, cli, bucket, monkeypatch):
    command = ("recipe", "run", "recipe.json", sales(project), *PROD)
    assert cli(*command, "-o", "s3://lake/out/").code == 0
    [file] = bucket.objects.all()
    unloaded = pyarrow.parquet.read_table(io.BytesIO(file.get()["Body"].read()))
    assert sorted(tuple(row.values()) for row in unloaded.to_pylist()) == CLEANED
    assert "is not empty" in cli(*command, "-o", "s3://lake/out/").err
    assert cli(*command, "--order-by", "id DESC").out.splitlines()[1] == "4,CRÈME,4.5,2024-03-06,010"
    monkeypatch.setattr(landing, "MOST_FETCHED_ROWS", 2)
    too_many = cli(*command, "-o", "out.csv")
    assert (too_many.code, (project.root / "out.csv").exists()) == (1, False)
    assert "-o <db>.<table>" in too_many.err
    assert "there is no table" in cli("recipe", "run", "recipe.json", f"{project.db}.nothing", *PROD).err


def test_trino_unloads_partitions_into_a_folder(trino_url, db, tmp_path):
    engine = Trino(trino_url, catalog="awsdatacatalog", scratch_database=db)
    rows = Relation.values({"Part": VARCHAR, "n": BIGINT}, [("a", 1), ("b", 2)])
    assert landing.land(engine, rows, f"file://{tmp_path}/out/", partition_by=["part"]) == 2
    assert pyarrow.parquet.read_table(tmp_path / "out").to_pylist() == [
        {"n": 1, "part": "a"},
        {"n": 2, "part": "b"},
    ]
    assert engine.query(f"SHOW TABLES FROM {db}").rows == []


def test_a_local_stage_serves_alike(project, cli):
    project.write("recipe.json", json.dumps(STEPS))
    project.write(f"raw/{project.db}/sales.csv", SALES)
    project.view("sales", {"Item": {"type": "string"}, "price": {"type": "double"}})
    command = ("recipe", "run", "recipe.json", f"{project.db}.sales", "--stage", "dev", "-o", "mine.cleaned")
    assert "sqlgen run --stage dev" in cli(*command).err
    sqlgen.run()
    assert cli(*command).code == 0
    assert sqlgen.query("SELECT Item FROM mine.cleaned")["Item"].to_pylist() == ["TEA", "CUP", "CRÈME"]


def test_the_remote_profile_equals_the_local_one(either_project, bucket):
    project = either_project
    lines = [
        f"{n},{['tea', 'cup', '', 'Crème brûlée'][n % 4]},{n**3 % 97 / 4 if n % 9 else ''},"
        f"2024-03-{n % 28 + 1:02},{str(n % 3 == 0).lower()},user{n % 50}@example.com"
        for n in [*range(120), 7, 7]
    ]
    table = sales(project, "\n".join(["id,item,price,day,paid,email", *lines]))
    config = {"EntityDetectorConfiguration": {"EntityTypes": ["EMAIL"]}}
    local = sqlgen.profile(project.root / "sales.csv", config).to_databrew()
    with contextlib.chdir(project.root):
        remote = sqlgen.profile(table, config, stage="prod").to_databrew()
    assert (remote["sampleSize"], remote["duplicateRowsCount"]) == (122, 2)
    assert [column["type"] for column in remote["columns"]] == [
        "int",
        "string",
        "double",
        "date",
        "boolean",
        "string",
    ]
    for ours, theirs in zip(local["columns"], remote["columns"], strict=True):
        assert [key for key in ours | theirs if not same(ours.get(key), theirs.get(key))] == []
    assert same({**local, **dict.fromkeys(ABOUT_THE_RUN)}, {**remote, **dict.fromkeys(ABOUT_THE_RUN)})
    assert (project.names("_scratch"), list(bucket.objects.all())) == (set(), [])


def test_a_mistake_in_a_query_is_the_callers(either_project, cli):
    assert cli("query", "SELECT mistyped", *PROD).code == 2
