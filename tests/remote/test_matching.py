"""Matching in the remote engine."""

import json

import pyarrow
import pyarrow.parquet
import pytest
from matching_support import data, f1, ids, split

from sqlgen import matching

PROD = ("--stage", "prod")


def stored(project, table):
    return pyarrow.Table.from_pylist(project.trino.query(f"SELECT * FROM {project.db}.{table}").records())


def test_febrl3_matches_as_well_as_it_does_locally(project, cli, shared, bucket):
    records, truth = (
        pyarrow.parquet.read_table(shared / f"matching/data/febrl3/{name}.parquet")
        for name in ("records", "truth")
    )
    entities = dict(zip(truth["id"].to_pylist(), truth["entity"].to_pylist(), strict=True))
    table = project.raw_parquet("people", records)
    outcome = cli("match", "run", table, "--key", "id", *PROD, "-o", f"{project.db}.matched")
    assert outcome.code == 0, outcome.err
    result = stored(project, "matched")
    remote, local = f1(result, entities), f1(matching.run(records, key="id"), entities)
    assert (len(result), local > 0.99) == (len(records), True)
    assert remote == pytest.approx(local, abs=0.005)
    assert project.names("_scratch") == set()
    assert [file.key.split("/")[2:4] for file in bucket.objects.all()] == [[project.db, "matched"]]


def test_deploy_builds_the_matched_table_when_asked_and_a_batch_joins_it(project, cli, bucket):
    records, entities = split(data.people(data.duplicated(0.4), 400), 400)
    project.raw_parquet("people", records[:350])
    project.view("people", {name: {"type": "string"} for name in records.column_names})
    project.view("people", {"key": "id", "model": "../../model.json"}, ending="match.yaml")
    pyarrow.parquet.write_table(records, project.root / "all.parquet")
    assert cli("match", "train", "all.parquet", "--key", "id", "-o", "model.json").code == 0

    assert "people_matched is built with --match" in cli("deploy", *PROD).out
    assert project.names() == {"people"}
    built = cli("deploy", *PROD, "--match")
    assert built.code == 0, built.err
    first = stored(project, "people_matched")
    assert (len(first), f1(first, entities) > 0.9) == (350, True)
    assert "has the view's present rows" in cli("deploy", *PROD, "--match").out

    # A batch arrives, and then a record is deleted.
    pyarrow.parquet.write_table(records, project.root / "lake/people/part.parquet")
    grown = cli("deploy", *PROD)
    assert grown.code == 0 and "is stale: it lacks 50 rows" in grown.out
    pyarrow.parquet.write_table(records[1:], project.root / "lake/people/part.parquet")
    stale = cli("deploy", *PROD, "--match")
    assert stale.code == 1 and "holds 1 row that the view no longer gives and lacks 50 rows" in stale.err

    tables = f"{project.db}.people_matched", f"{project.db}.people"
    added = cli("match", "incremental", *tables, "--model", "model.json", *PROD, "-o", f"{project.db}.next")
    assert added.code == 0, added.err
    second = stored(project, "next")
    assert (len(second), f1(second, entities) > 0.9) == (400, True)
    assert len(ids(first).items() & ids(second).items()) >= 345  # a new record may join two groups
    assert project.names("_scratch") == set()
    project.trino.execute(f"DROP TABLE {tables[0]}")
    project.trino.execute(
        f"CREATE TABLE {tables[0]} AS SELECT v.*, n.match_id, n.match_confidence_score"
        f" FROM {tables[1]} v JOIN {project.db}.next n ON n.id = v.id"
    )
    assert "has the view's present rows" in cli("deploy", *PROD, "--match").out


@pytest.mark.parametrize("changed", ["people", "base"], ids=["the view", "a view that it reads"])
def test_a_matched_table_that_keeps_masked_values_fails_the_deploy(project, cli, changed):
    project.raw("base", id=["1", "2"], ssn=["000-00-0001", ""], seen=["2024-01-02 03:04:05.678", ""])
    spec = {"id": {"type": "string"}, "ssn": {"type": "string"}, "seen": {"type": "timestamp"}}
    project.view("base", spec)
    project.view("people", spec, source={"source": f"{project.db}.base"})
    project.view("reader", spec, source={"source": f"{project.db}.people"})
    project.view("people", {"key": "id"}, ending="match.yaml")
    assert cli("deploy", *PROD).code == 0
    project.trino.execute(
        f"CREATE TABLE {project.db}.people_matched AS"
        f" SELECT *, 1 AS match_id, 1e0 AS match_confidence_score FROM {project.db}.people"
    )
    assert cli("deploy", *PROD, "--match").code == 0

    mask = {"sourceColumns": '["ssn"]', "customValue": "0", "maskSymbol": "#"}
    steps = json.dumps([{"Action": {"Operation": "MASK_CUSTOM", "Parameters": mask}}])
    project.view(changed, steps, ending="recipe.json")
    assert ("people_matched will keep the old values" in cli("plan", *PROD).out) == (changed == "people")
    outcome = cli("deploy", *PROD)
    assert outcome.code == 1 and "people_matched is stale: it holds 1 row that" in outcome.err
    assert "skipped" not in outcome.out and project.rows("reader")[0][1] == "###-##-###1"
    assert cli("deploy", *PROD).code == 1


def test_the_clock_does_not_make_a_matched_table_stale(project, cli):
    project.raw("base", id=["1", "2"])
    project.view("base", {"id": {"type": "string"}})
    stamp = [{"Action": {"Operation": "NOW", "Parameters": {"targetColumn": "Loaded At"}}}]
    project.view("base", json.dumps(stamp), ending="recipe.json")
    spec = {"id": {"type": "string"}, "Loaded At": {"type": "timestamp", "rename": "loaded"}}
    project.view("people", spec, source={"source": f"{project.db}.base"})
    project.view("people", {"key": "id"}, ending="match.yaml")
    assert cli("deploy", *PROD).code == 0
    project.trino.execute(f"CREATE TABLE {project.db}.people_matched AS SELECT * FROM {project.db}.people")
    assert "has the view's present rows" in cli("deploy", *PROD, "--view", "people").out


def test_explaining_is_refused_before_any_work(project, cli):
    project.raw("people", id=["1", "2"], name=["Ada", "Ada"])
    outcome = cli("match", "explain", f"{project.db}_raw.people", "1", "2", "--key", "id", *PROD)
    assert outcome.code == 2 and "on this machine only" in outcome.err and "Training" not in outcome.err


def test_a_failure_midway_leaves_no_scratch_table(project, cli, front, bucket):
    records, _ = split(data.people(data.duplicated(0.4), 60), 60)
    created = []

    def fail_the_third(query):
        created.extend([query] * query.sql.startswith("CREATE TABLE"))
        if created[2:] == [query]:
            raise RuntimeError("Query exhausted resources at this scale factor")

    front.before_run = fail_the_third
    outcome = cli(
        "match", "run", project.raw_parquet("people", records), "--key", "id", *PROD, "-o", f"{project.db}.m"
    )
    assert (outcome.code, "exhausted resources" in outcome.err) == (1, True)
    assert (project.names(), project.names("_scratch"), list(bucket.objects.all())) == (set(), set(), [])
