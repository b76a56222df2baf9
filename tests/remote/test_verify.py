"""`sqlgen verify`, and the example project from end to end."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from remote_support import Project, stage_settings, table_of_csv

import sqlgen
from sqlgen.stages.differences import Difference, differences

CHECKOUT = Path(__file__).parents[2]
PROD = ("--stage", "prod")


@pytest.fixture
def example(tmp_path, db, trino, trino_url, front, kind):
    """The example project and its raw tables, with `db` before the name of each database."""
    databases = "|".join(folder.name for folder in (CHECKOUT / "config").iterdir())
    text = re.sub(rf"\b({databases})\.(?=\w)", rf"{db}_\1.", (CHECKOUT / "sqlgen.yaml").read_text())
    settings = yaml.safe_load(text)
    settings["stages"]["prod"] = {
        "source": settings["stages"]["prod"]["source"],
        **stage_settings(kind, trino_url, db),
    }
    (tmp_path / "sqlgen.yaml").write_text(yaml.dump(settings))
    for parent in ("config", "fixtures/raw"):
        for folder in (CHECKOUT / parent).iterdir():
            shutil.copytree(folder, tmp_path / parent / f"{db}_{folder.name}")
    for file in tmp_path.glob("fixtures/raw/*/*.csv"):
        table_of_csv(trino, f"{file.parent.name}_raw.{file.stem}", file)


def test_the_example_deploys_verifies_and_is_not_replaced(example, cli, trino, front, bucket, db, kind):
    local = sqlgen.run()
    first = cli("deploy", *PROD, "--full")
    assert first.code == 0, first.err
    assert first.out.count("created ") == len(local) >= 3
    for view in local:
        select = f"SELECT * FROM {view.name.sql}"
        expected = [tuple(row.values()) for row in sqlgen.query(select).to_pylist()]
        assert len(expected) == view.rows > 0
        assert differences(list(view.schema), expected, trino.query(select).rows) == []

    verified = cli("verify", *PROD)
    assert verified.code == 0, verified.out + verified.err
    assert sorted(verified.out.splitlines()) == sorted(f"same     {v.name}: {v.rows} rows" for v in local)
    assert trino.query(f"SHOW TABLES FROM {db}_scratch").rows == []
    assert not list(bucket.objects.all())

    assert [outcome.status for outcome in sqlgen.deploy("prod").outcomes] == ["unchanged"] * len(local)
    assert front.view_versions.total() == (len(local) if kind == "athena" else 0)


def test_a_cell_that_differs_is_shown(project, cli, front):
    project.raw("people", id=["1", "2", "3"], name=["Ada", "", "Cy"])
    project.view("people", {"id": {"type": "int"}, "name": {"type": "string", "default": "nobody"}})

    def disagree(query):
        query.sql = query.sql.replace("'nobody'", "'Nobody'")

    front.before_run = disagree
    outcome = cli("verify", *PROD)
    assert outcome.code == 1
    assert outcome.out.splitlines() == [
        f"differs  {project.db}.people: 3 rows",
        "  name: DuckDB has 'nobody', prod has 'Nobody' (the row with id=2)",
    ]
    assert project.names() == project.names("_scratch") == set()


def test_random_columns_are_left_out_and_a_failure_leaves_no_scratch(project, cli, bucket):
    project.raw("dice", id=["1", "2", "x"])
    project.view("dice", {"id": {"type": "string"}})
    copy = {"Operation": "DUPLICATE", "Parameters": {"sourceColumn": "id", "targetColumn": "dealt"}}
    deal = {"Operation": "SHUFFLE_ROWS", "Parameters": {"sourceColumns": '["dealt"]'}}
    roll = {"Operation": "RANDOM", "Parameters": {"targetColumn": "roll"}}
    project.view(
        "dice", json.dumps([{"Action": action} for action in (copy, deal, roll)]), ending="recipe.json"
    )
    project.view("strict", {"id": {"type": "int", "conversion_required": True}}, source=f"{project.db}.dice")
    outcome = cli("verify", *PROD)
    assert outcome.out.splitlines() == [
        f"same     {project.db}.dice: 3 rows",
        "  not compared, since every run differs: dealt, roll",
        f"failed   {project.db}.strict",
    ]
    assert (outcome.code, "strict.yaml" in outcome.err) == (1, True)
    assert (project.names("_scratch"), list(bucket.objects.all())) == (set(), [])


def test_rows_are_paired_whatever_their_order():
    nan = float("nan")
    local = [(1, "a", 0.1 + 0.2), (2, "b", nan), (2, "b", nan), (3, "c", 1.0), (4, "", 2.0)]
    remote = [(4, None, 2.0), (3, "c", 1.00001), (2, "b", nan), (2, "b", nan), (1, "a", 0.3), (1, "a", 0.3)]
    assert differences(["id", "t", "x"], local, remote) == [
        Difference({"id": 3, "t": "c", "x": 1.0}, {"id": 3, "t": "c", "x": 1.00001}, ["x"]),
        Difference({"id": 4, "t": "", "x": 2.0}, {"id": 4, "t": None, "x": 2.0}, ["t"]),
        Difference(None, {"id": 1, "t": "a", "x": 0.3}, []),
    ]


def test_a_catalog_that_does_not_exist_is_named(tmp_path, db, trino, trino_url):
    project = Project(tmp_path, db, trino, stage_settings("trino", trino_url, db) | {"catalog": "absent"})
    project.view("people", {"id": {"type": "int"}})
    with pytest.raises(sqlgen.DataError, match="Catalog 'absent' does not exist"):
        sqlgen.verify("prod", folder=tmp_path)
